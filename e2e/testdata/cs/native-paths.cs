// Operations that stay in native code on their common paths: each is repeated so
// that caches fill, slots collide and allocation buffers run out.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;

class Shape
{
    public string Name = "shape";
    public virtual string Describe(int n) => "shape" + n;
    public virtual string Pick<T>() => "shape of " + typeof(T).Name;
    public Shape Copy() => (Shape)MemberwiseClone();
}

class Tagged<T> : Shape, IFormattable
{
    public override string Describe(int n) => typeof(T).Name + n;
    public override string Pick<U>() => typeof(T).Name + " of " + typeof(U).Name;
    public string ToString(string format, IFormatProvider provider) => format + typeof(T).Name;
}

class Mortal : Shape
{
    public static int Finalized;
    ~Mortal() => Finalized++;
}

struct Counter
{
    public int Start;
    public int Plus(int n) => Start + n;
}

enum Small : byte { One = 1 }

enum Wide { Two = 2 }

static class Program
{
    const int Turns = 3000;

    static string Attempt(Func<object> f)
    {
        try { return f()?.ToString(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static void Steady(string name, Func<object> f) =>
        Console.WriteLine($"{name}: {string.Join(" | ", Enumerable.Range(0, Turns).Select(_ => f().ToString()).Distinct())}");

    static void Delegates()
    {
        Shape[] shapes = [new Shape(), new Tagged<int>(), new Tagged<string>()];
        Steady("virtual", () => string.Join(",", shapes.Select(s => new Func<int, string>(s.Describe)(1))));
        Steady("generic virtual", () => string.Join(",", shapes.Select(s => new Func<string>(s.Pick<byte>)())));
        IFormattable[] formattables = [new Tagged<long>(), 255, Wide.Two];
        Steady("interface", () => string.Join(",", formattables.Select(f => new Func<string, IFormatProvider, string>(f.ToString)("X", null))));
        Steady("struct", () => new Func<int, int>(new Counter { Start = 40 }.Plus)(2));
        Console.WriteLine(Attempt(() => new Func<int, string>(((Shape)null).Describe)));
    }

    static void Types()
    {
        var types = new List<Type> { typeof(int), typeof(Shape), typeof(IFormattable), typeof(List<>).GetGenericArguments()[0] };
        for (int i = 0; types.Count < 700; i++)
        {
            types.Add(typeof(Tagged<>).MakeGenericType(types[i]));
            types.Add(types[i].MakeArrayType(2 + i % 3));
        }
        for (int round = 0; round < 2; round++)
            Console.WriteLine($"{types.Count(typeof(Shape).IsAssignableFrom)} shapes, {types.Count(t => t.ContainsGenericParameters)} open, " +
                $"{types.Count(t => t.IsInterface)} interface, ranks {types.Where(t => t.IsArray).Sum(t => t.GetArrayRank())}");
        object small = Small.One, wide = Wide.Two;
        Steady("unboxed", () => (byte)small + (int)wide + (int)(Wide)(object)4);
        for (int round = 0; round < 2; round++)
            Console.WriteLine($"{Attempt(() => (int)small)} {Attempt(() => (uint)wide)} {Attempt(() => (Wide)(object)null)}");
    }

    static void Allocations()
    {
        Steady("clone", () => new Tagged<int> { Name = 7.ToString() }.Copy() is var s ? s.Name + s.Describe(1) : "");
        foreach (int length in new[] { 0, 3, 4093, 4094, 5000 })
        {
            var words = Enumerable.Range(0, length).Select(i => i.ToString()).ToArray();
            Console.WriteLine($"clone of {length}: {Enumerable.Range(0, 20).All(_ => ((string[])words.Clone()).SequenceEqual(words))}");
        }
        var offset = Array.CreateInstance(typeof(short), [2, 3], [-1, 5]);
        Steady("bounds", () => ((Array)offset.Clone()).GetUpperBound(1));
        Steady("activated", () => ((Shape)Activator.CreateInstance(typeof(Tagged<byte>))).Describe(2));
        Steady("grid", () =>
        {
            var grid = new string[2, 3, 5];
            grid[1, 2, 4] = "last";
            return $"{grid.Length} {grid.GetLength(0)} {grid.GetLength(2)} {grid.GetLowerBound(1)} {grid.Cast<string>().Last()}";
        });
        foreach (var (rows, columns) in new[] { (0, 9), (9, 0), (181, 181), (0, 70000), (-1, 2), (2, -1), (65536, 65536) })
            Console.WriteLine($"{rows} by {columns}: {Attempt(() => new byte[rows, columns] is var a ? (a.Length, a.GetLength(1)) : default)}");
        CopyMortals();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"finalized: {Mortal.Finalized}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CopyMortals() => ((Shape)Activator.CreateInstance(typeof(Mortal))).Copy();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Remainders(double x, double y) => $"{x % y}/{(float)x % (float)y}";

    static int Depth() => RuntimeHelpers.TryEnsureSufficientExecutionStack() ? 1 + Depth() : 0;

    static void Main()
    {
        Delegates();
        Types();
        Allocations();

        double[] values = [0, -0.0, 0.1, -7.5, 360, 1e300, double.Epsilon * 3, double.PositiveInfinity, double.NaN];
        foreach (double x in values)
            Console.WriteLine($"{x} % _: {string.Join(" ", values.Select(y => Remainders(x, y)))}");

        Console.WriteLine($"stack for many calls: {Depth() > 1000}");

        var (stamp, ticks, date) = (Stopwatch.GetTimestamp(), Environment.TickCount64, DateTime.UtcNow);
        System.Threading.Thread.Sleep(30);
        double[] waited = [Stopwatch.GetElapsedTime(stamp).TotalMilliseconds, Environment.TickCount64 - ticks, (DateTime.UtcNow - date).TotalMilliseconds];
        Console.WriteLine($"clocks count milliseconds: {waited.All(ms => ms is > 15 and < 25000)}, from the epoch: {date.Year is > 2020 and < 2200}");
        Console.WriteLine($"timers that TickCount finds early: {Enumerable.Range(0, 24).Count(turn => FiresEarly(1 + turn % 6))}");
    }

    static bool FiresEarly(int milliseconds)
    {
        long due = Environment.TickCount64 + milliseconds;
        System.Threading.Tasks.Task.Delay(milliseconds).Wait();
        return Environment.TickCount64 < due;
    }
}
