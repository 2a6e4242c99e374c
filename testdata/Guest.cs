// The guest of the embedding tests.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Sockets;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;

namespace Guest;

public struct Point { public int X, Y; }
public record Order(string Name, double[] Prices, Point At, int? Priority, List<string> Tags);
public class Node { public Node Next; }

public class Counter(long count)
{
    public long Count => count;
    public virtual void Add(long n) => Interlocked.Add(ref count, n);
}

public static class Values
{
    public static int Add(int a, int b) => a + b;
    public static double Add(double a, double b) => a + b + 0.5;
    public static string Add(string a, string b) => a + "+" + b;
    public static double Mix(sbyte a, bool b, float c, ulong d) => a + (b ? 10 : 20) + c + d;
    public static byte[] Reverse(byte[] data) => data.Reverse().ToArray();
    public static int Sum(IEnumerable<int> numbers) => numbers.Sum();
    public static string[] Split(string text) => text.Split(' ');
    public static Point Flip(Point p) => new() { X = p.Y, Y = p.X };
    public static Order Double(Order o) => o with { Prices = [.. o.Prices.Select(p => 2 * p)], Priority = o.Priority + 1, Tags = [.. o.Tags, "doubled"] };
    public static object Echo(object o) => o;
    public static long CountOf(Counter c) => c.Count;
    public static Node Cycle() { var n = new Node(); n.Next = n; return n; }
    public static async Task<string> Later(string s) { await Task.Delay(1); return s + "!"; }
    public static async ValueTask<int> Fail() { await Task.Yield(); throw new FormatException("late"); }
    public static void Throw() => throw new InvalidOperationException("outer", new FormatException("inner"));
    static int Main(string[] args) { Console.WriteLine(Console.ReadLine() + string.Join(",", args)); return 7; }
}

public static class Calls
{
    [DllImport("host")] static extern int Twice(int n);
    [DllImport("host")] static extern string Shout(string s, byte[] buffer, out Point p);
    [DllImport("host")] static extern void Fail(int how);
    [DllImport("host")] static extern int Down(int n);
    static readonly object gate = new();

    public static long Loop(int n) { long sum = 0; for (int i = 0; i < n; i++) sum += Twice(i); return sum; }
    public static string Rich() { var b = new byte[2]; return $"{Shout("hi", b, out var p)} {b[1]} {p.Y}"; }
    public static string Catch(int how) { try { Fail(how); return "none"; } catch (Exception e) { return $"{e.GetType().Name}: {e.Message}"; } }
    public static int Nest(int n) { lock (gate) return n == 0 ? 0 : Down(n - 1) + 1; }
    public static int OnPool(int n) => Task.Run(() => Nest(n)).Result;
    public static string Map(Func<int, string> f) => string.Concat(Enumerable.Range(1, 3).Select(f));
    public static int Churn(int n, Func<string, int> f) => Enumerable.Range(0, n).Select(i => new string('x', 100 * i)).ToList().Sum(f);
}

public static class Outside
{
    public static string Read(string path) => File.ReadAllText(path);
    public static void Write(string path) => File.WriteAllText(path, "written");
    public static void Touch(string path) { using var h = File.OpenHandle(path); File.SetUnixFileMode(h, UnixFileMode.UserRead); }
    public static string[] List(string path) => [.. Directory.GetFiles(path).Order()];
    public static string Variable(string name) => Environment.GetEnvironmentVariable(name);
    public static void Socket() => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp).Dispose();
    public static void Start() => System.Diagnostics.Process.Start("/bin/true").WaitForExit();
}

public static class Faults
{
    public static void Spin() { for (;;) { } }
    public static void SpinInFinally() { try { try { throw new Exception(); } finally { for (;;) { } } } catch { } }
    public static int Recurse() => Recurse() + 1;
    public static void Allocate() { var all = new List<object>(); for (;;) try { all.Add(new byte[1000]); } catch (OutOfMemoryException) { } }
    public static void Malloc() { for (;;) try { Marshal.AllocHGlobal(1 << 20); } catch (OutOfMemoryException) { } }
    public static void Threads() { for (;;) new Thread(() => Thread.Sleep(-1)).Start(); }
    public static void Instantiate()
    {
        var made = new List<Type> { typeof(int) };
        for (int i = 0; ; i++)
            for (int j = 0; j <= i; j++) made.Add(typeof(KeyValuePair<,>).MakeGenericType(made[i], made[j]));
    }
    public static void FailFast() => Environment.FailFast("no more");
    public static void Exit() => Environment.Exit(3);
    public static void Unhandled() { new Thread(() => throw new Exception("lost")).Start(); Thread.Sleep(-1); }
    public static unsafe int Wild() => *(int*)0x7000_0000_0000;

    public static void Deadlock()
    {
        object a = new(), b = new();
        var both = new Barrier(2);
        void Take(object first, object second) { lock (first) { both.SignalAndWait(); lock (second) { } } }
        new Thread(() => Take(a, b)).Start();
        Take(b, a);
    }
}

// Each method leaves garbage among the old objects.
public static class Garbage
{
    public static int WeakReferences(int length, int count)
    {
        var ring = new WeakReference[length];
        for (int i = 0; i < count; i++) ring[i % length] = new WeakReference(ring);
        return ring.Count(weak => weak.Target == ring);
    }

    static object[] held;

    static void Hold(int length)
    {
        held = new object[length];
        for (int i = 0; i < length; i++) held[i] = new byte[200];
    }

    public static bool MallocAfter(int length, bool drop, int nativeBytes)
    {
        Hold(length);
        if (drop) held = null;
        return Marshal.AllocHGlobal(nativeBytes) != 0;
    }

    public static byte[] BytesAfter(int length, bool drop, int bytes)
    {
        Hold(length);
        var result = new byte[bytes];
        result[^1] = 1;
        GC.Collect();
        if (drop) held = null;
        return result;
    }

    // Leaves no handle free, and some with weak references that are dead.
    public static string[] UseUpHandles(int count)
    {
        var texts = Enumerable.Range(0, count).Select(n => n.ToString()).ToArray();
        var weak = new WeakReference[2 * count];
        for (int i = 0; i < weak.Length; i++) weak[i] = new WeakReference(texts);
        try { for (;;) GCHandle.Alloc(null); }
        catch (OutOfMemoryException) { }
        Array.Clear(weak);
        return texts;
    }

    public static bool Interns(int length)
    {
        string first = new('a', length), other = new string('a', length - 1) + 'b';
        return string.IsInterned(first) == null && (object)string.Intern(first) == first && string.IsInterned(other) == null &&
            (object)string.Intern(new string('a', length)) == first;
    }

    public static int BornOld(int nativeBytes, int length, int count)
    {
        Marshal.AllocHGlobal(nativeBytes);
        var ring = new object[length];
        int old = 0;
        for (int i = 0; i < count; i++)
            if (GC.GetGeneration(ring[i % length] = new byte[200]) == GC.MaxGeneration) old++;
        return old;
    }
}

public static class Emitter
{
    static readonly List<Func<string>> all = [];

    // Each method's literal takes 20 kB of the heap while it is kept, and three times that outside it.
    public static int Emit(int count, bool keep)
    {
        for (int i = 0; i < count; i++)
        {
            var method = new DynamicMethod("Text", typeof(string), null);
            method.GetILGenerator().Emit(OpCodes.Ldstr, $"{all.Count} {i}".PadRight(10_000));
            method.GetILGenerator().Emit(OpCodes.Ret);
            var text = method.CreateDelegate<Func<string>>();
            if (text() != null && keep) all.Add(text);
        }
        return all.Count;
    }

    // Each copy of this assembly runs once. The result is where the last one had a method.
    public static long LoadCopies(byte[] image, int count)
    {
        nint pointer = 0;
        for (int i = 0; i < count; i++)
        {
            var context = new AssemblyLoadContext(null, isCollectible: true);
            var add = context.LoadFromStream(new MemoryStream(image)).GetType("Guest.Values").GetMethod("Add", [typeof(int), typeof(int)]);
            add.Invoke(null, [1, 2]);
            pointer = add.MethodHandle.GetFunctionPointer();
            context.Unload();
        }
        return pointer;
    }

    public static unsafe int CallAfterCollecting(long pointer)
    {
        GC.Collect();
        return ((delegate*<int, int, int>)pointer)(1, 2);
    }
}

public enum Color : byte { Red, Green }
public class Animal { public string Name; public virtual string Feed(double n) => "double"; public string Feed(int n) => "int"; }
public class Dog : Animal { int age = -1; public int Age; public override string Feed(double n) => $"dog {age}"; }
public class Resource(string name) { ~Resource() => _ = name.Length; }
public struct Tally { public int N; public string Last; public int Bump(string by) { Last = by; return ++N; } }
public struct Wide { public string A, B, C, D, E; public long? F; }
public interface IMaker { static abstract int Make(); }

public static class Edges
{
    public static string Number(long n) => "long";
    public static string Number(double n) => "double";
    public static string Small(byte n) => "byte";
    public static string Small(double n) => "double";
    public static string Many(int[] a) => "int[]";
    public static string Many(double[] a) => "double[]";
    public static string Many(List<string> a) => "List<string>";
    public static string Shape(Point p) => "Point";
    public static string Shape(Animal a) => "Animal";
    public static string Loose(object o) => "object";
    public static string Loose(IComparable o) => "IComparable";

    public static int Year(DateTime t) => t.Year;
    public static DateTime Now() => DateTime.UtcNow;
    public static decimal Price(decimal d) => d;
    public static char Next(char c) => (char)(c + 1);
    public static Color?[] Colors(Color a, Color? b) => [a, b];
    public static Dog Older(Dog d) { d.Age++; return d; }
    public static Wide Swap(Wide w, Func<Wide, string, Wide> f) => f(w, w.A + w.B);
    public static double Lend(Action<double[]> f) { double[] a = [0.1]; f(a); return a[0]; }
    public static void Run(Action a) => a();
    public static T Same<T>(T value) => value;
    public static Task<string> NoTask() => null;
    public static async Task Done() => await Task.Yield();
    public static IEnumerable<int> Lazy() { yield return 4; }
    public static void Collect() { GC.Collect(); GC.WaitForPendingFinalizers(); }
    public static void MakeDirectory(string path) => Directory.CreateDirectory(path);
    public static string Where() => Environment.CurrentDirectory;
    public static void Chatter() => Parallel.Invoke(() => Say(Console.OpenStandardOutput()), () => Say(Console.OpenStandardError()));
    static void Say(Stream s) { for (int i = 0; i < 20; i++) s.WriteByte(1); }

    [DllImport("host")] static extern void Fill(int[] numbers, out Dog dog, ref Tally tally);
    public static string Filled() { var n = new int[2]; var t = new Tally { Last = "kept" }; Fill(n, out var d, ref t); return $"{n[1]} {d.Name} {t.N} {t.Last}"; }
}
