// Each case runs until it is hot with a rare path unseen, and then takes that path from inside inlined calls.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;

struct Tally
{
    public long Sum;
    public string Last;
    public Tally(int n, bool rare) { Sum = n; Last = "none"; if (rare) { Program.Churn(); Last = "new" + n; } }
    public void Add(int n, bool rare) { Sum += n; if (rare) { Program.Churn(); Last = "add" + Sum; } Sum++; }
}

struct Label
{
    static string latest;
    public string Text;
    public long Unused;
    [MethodImpl(MethodImplOptions.NoInlining)] public static Label Of(int n) => new() { Text = latest = new string('t', 1 + n % 5) };

    // On the rare path, only the byref leads to the struct while its text is moved.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool IsLatest(bool rare)
    {
        ref string text = ref Text;
        int length = text.Length;
        if (rare) Program.Churn();
        return length > 0 && ReferenceEquals(text, latest);
    }
}

// These methods keep the struct's address, though their signatures do not say so.
interface IPublished { void Publish(); }
unsafe struct Counter : IPublished
{
    public static Counter* Current;
    public long Count;
    public void Pin() { fixed (Counter* self = &this) Current = self; }
    public void Publish() => Keep(ref this);
    static void Keep(ref Counter counter) => Current = (Counter*)Unsafe.AsPointer(ref counter);
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Bump() => Current->Count++;
}

struct Large { public long A, B, C, D, E; public string Name; }

class Node
{
    public readonly int Value;
    public Node(int value, bool rare) { if (rare) { Program.Churn(); value = -value; } Value = value; }
}

interface IShape { double Area(); }
class Square : IShape { public double Side = 2; public virtual double Area() => Side * Side; }
class Cube : Square { public override double Area() => 6 * base.Area(); }
struct Dot : IShape { public float Size; public double Area() => Size; }

static class Program
{
    const int Warm = 20000;
    static readonly List<string> log = new();

    public static void Churn() => GC.Collect(0);

    // Each is optimized in the middle of its loop, when the address is out already.
    static long Pinned()
    {
        Counter counter = default;
        counter.Pin();
        long sum = 0;
        for (int i = 0; i < 200000; i++) { Counter.Bump(); sum += counter.Count; }
        return sum;
    }

    static long Published<T>() where T : struct, IPublished
    {
        T counter = default;
        counter.Publish();
        for (int i = 0; i < 200000; i++) Counter.Bump();
        return Count(counter);
    }

    static long Count<T>(T counter) => ((Counter)(object)counter).Count;

    // The enumerator of a list need not be made, until a rare path wants it or its place is taken by one that minds being disposed of.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Total(IEnumerable<int> items, bool fails, bool rare)
    {
        int sum = 0;
        foreach (int item in items) sum += Checked(item, fails) + Pick(item, rare);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Checked(int item, bool fails) => fails && item == 2 ? throw new InvalidOperationException() : item;

    static IEnumerable<int> Logged()
    {
        try { yield return 1; yield return 2; }
        finally { log.Add("disposed"); }
    }

    static void Run<T>(string name, Func<int, bool, T> body)
    {
        for (int i = 0; i < Warm; i++) body(i, false);
        Console.WriteLine($"{name}: {body(7, true)} {body(8, false)} {body(9, true)}");
    }

    static double Scale(double x, float y, sbyte z, bool rare) => rare ? x * y + z : x;
    static int Pick(int n, bool rare) { if (rare) { Churn(); return n * 100; } return n; }
    static int Twice(int n, bool rare) => Pick(n, rare) + Pick(n + 1, rare);
    static void Bump(ref int n, bool rare) { n++; if (rare) { Churn(); n += 10; } }
    static int Fail(int n, bool rare) => rare ? throw new InvalidOperationException("rare " + n) : n;
    static string Where(bool rare) => rare ? Callers() : "";
    [MethodImpl(MethodImplOptions.NoInlining)] static string Callers() => new StackTrace().FrameCount >= 3 ? "traced" : "lost";
    static string Outer(bool rare) => Where(rare) + ".";

    static Large Make(int n, bool rare)
    {
        var large = new Large { A = n, Name = "plain" };
        if (rare) { Churn(); large.Name = "made" + n; }
        large.E = n + 1;
        return large;
    }

    static int Guarded(int n, bool rare, bool fail, ref int cleanups)
    {
        try { return Pick(n, rare) + Fail(n, fail); }
        finally { cleanups += n; }
    }

    static long Spin(ref Tally tally, bool rare)
    {
        for (int i = 0, turns = rare ? 200000 : 2; i < turns; i++) tally.Sum += i;
        return tally.Sum;
    }

    static void Main()
    {
        Run("stack", (n, rare) => 0.5 * n + (n + 1L) * Scale(n / 4.0, 1.5f, (sbyte)-n, rare));
        Run("nested", (n, rare) => string.Concat(new string('x', n % 3), (n - Twice(n, rare)).ToString()));
        Run("this", (n, rare) => { var t = new Tally(n, false); t.Add(n, rare); t.Add(1, false); return t.Last + t.Sum; });
        Run("dead this", (n, rare) => { var label = Label.Of(n); return label.IsLatest(rare); });
        Run("new struct", (n, rare) => (n, new Tally(n, rare).Last));
        Run("new object", (n, rare) => n + new Node(n, rare).Value);
        Run("byrefs", (n, rare) =>
        {
            int[] cells = { n, 0 };
            ref int chosen = ref n % 2 == 0 ? ref n : ref cells[1];
            Bump(ref chosen, rare);
            Bump(ref n, rare);
            return n * 1000 + cells[1];
        });
        Run("result buffer", (n, rare) => { Large a = Make(n, false), b = Make(n + 1, rare); return a.Name + b.Name + (a.A + b.E); });
        Run("catch", (n, rare) =>
        {
            int stage = 1;
            try { stage = 2; stage += Fail(n, rare); }
            catch (InvalidOperationException e) when (stage == 2) { return e.Message + stage; }
            finally { if (rare) log.Add("finally " + stage); }
            return "fine" + stage;
        });
        Run("finally", (n, rare) =>
        {
            int cleanups = 0, sum = n * 3 + Guarded(n, rare, false, ref cleanups);
            try { sum += Guarded(n + 1, false, rare, ref cleanups); }
            catch (InvalidOperationException) { sum = -sum; }
            return (sum, cleanups);
        });
        Run("large struct", (n, rare) =>
        {
            var large = new Large { A = n, C = -n, Name = new string('y', 2) };
            large.E = Pick(n, rare);
            return large.Name + (large.A + large.B + large.C * 3 + large.E);
        });
        Run("trace", (n, rare) => Outer(rare));
        Run("switch", (n, rare) => (rare ? n - 4 : n % 3) switch { 0 => "a", 1 => "b", 2 => "c", 3 => "d", 4 => "e", _ => "other" });
        Run("long loop", (n, rare) => { var t = new Tally(n, false); return Spin(ref t, rare) + t.Sum; });

        IShape square = new Square(), cube = new Cube(), dot = new Dot { Size = 0.25f };
        Run("class", (n, rare) => n + (rare ? cube : square).Area());
        Run("classes", (n, rare) => n + (rare ? cube : n % 2 == 0 ? dot : square).Area());
        Run("null", (n, rare) => { try { return (rare ? null : square).Area(); } catch (NullReferenceException) { return -1; } });
        Run("cast", (n, rare) => (rare ? "text" : (object)dot) is IShape);
        Func<int, int> add = n => n + (int)square.Area(), both = add + Math.Abs;
        Run("delegate", (n, rare) => (rare ? both : add)(-n));
        Run("enumerator", (n, rare) =>
        {
            int sum = 0;
            foreach (int item in rare ? Enumerable.Range(0, n) : new List<int> { n, 1 }) sum += item;
            foreach (var pair in new Dictionary<int, string> { [n] = "n", [-1] = "m" }) sum += Pick(pair.Key, rare);
            return sum;
        });
        List<int> none = [], three = [1, 2, 3];
        Run("sometimes empty", (n, rare) => { try { return Total(n % 4 == 0 ? none : three, rare && n == 7, rare); } catch (InvalidOperationException) { return -1; } });
        Run("disposed", (n, rare) => { try { return Total(rare ? Logged() : three, rare && n == 7, false); } catch (InvalidOperationException) { return -1; } });
        Console.WriteLine(string.Join(", ", log));
        Console.WriteLine($"addresses kept: {Pinned()} {Published<Counter>()}");
    }
}
