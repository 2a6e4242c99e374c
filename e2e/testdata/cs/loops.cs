// Counted loops are warmed up on bounds that fit, and then given some that do not.
// Each line shows the result or the exception, and what the loop had written by then.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

struct Triple { public int A, B, C; }

static class Loops
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Length = 100;
    static readonly int[] data = new int[Length];
    static readonly Triple[] triples = new Triple[Length];
    static readonly List<int> list = new(new int[Length]);
    static readonly int[,] square = new int[Length, 3];

    [MethodImpl(Apart)]
    static long Up(int[] a, int lo, int hi) { int i; for (i = lo; i < hi; i++) a[i] += i; return i; }

    [MethodImpl(Apart)]
    static long Down(Span<int> a, int lo, int hi) { int i; for (i = hi - 1; i > lo; i--) a[i] = a[i - 1] + 1; return i; }

    [MethodImpl(Apart)]
    static long Threes(int[] a, int lo, int hi) { int i; for (i = lo; i <= hi - 3; i += 3) a[i + 2] = a[i] - i; return i; }

    [MethodImpl(Apart)]
    static long Stride(int[] a, int step, int hi) { int i, turns = 0; for (i = 1; i <= hi; i += step) a[i] = checked(++turns * 10_000_000); return i; }

    [MethodImpl(Apart)]
    static long Column(int[] a, int width, int hi) { long s = 0; for (int i = 0; i < hi && i < 200; i++) s += a[i * width + 1]++; return s; }

    [MethodImpl(Apart)]
    static long Mirror(int[] a, int lo, int hi) { int j = Length - 1; for (int i = lo; i != hi; i++) a[j--] = i; return j; }

    [MethodImpl(Apart)]
    static long Structs(Triple[] t, int lo, int hi) { long s = 0; for (int i = lo; i < hi; i++) s += t[i].C += t[i].A + i; return s; }

    [MethodImpl(Apart)]
    static long Listed(List<int> l, int lo, int hi) { long s = 0; for (int i = lo; i < hi; i++) s += l[i] + 1; return s; }

    [MethodImpl(Apart)]
    static long Square(int[,] m, int lo, int hi) { long s = 0; for (int i = lo; i < hi; i++) s += m[i, 1] += i; return s; }

    [MethodImpl(Apart)]
    static long Divide(int[] a, int lo, int hi) { for (int i = lo; i < hi; i++) a[i] = 1000 / (i - 98); return 0; }

    [MethodImpl(Apart)]
    static long Caught(int[] a, int lo, int hi)
    {
        int i = lo;
        try { for (; i < hi; i++) a[i]--; }
        catch (IndexOutOfRangeException) { return -i; }
        return i;
    }

    // The rare path is a trap out of the fast copy.
    [MethodImpl(Apart)]
    static long Rare(int[] a, int lo, int hi)
    {
        long s = 0;
        for (int i = lo; i < hi; i++)
            if (i == 97) s = -s; else s += a[i] + i;
        return s;
    }

    [MethodImpl(Apart)]
    static long Signed(int lo, int hi) { long s = 0; for (int i = lo; i < hi; i++) s += i * 0x123456789ABL; return s; }

    // The counter wraps around, and only the check of the turns ends the loop.
    [MethodImpl(Apart)]
    static long Wraps(int[] a, int lo, int hi) { int turns = 0; for (int i = lo; i <= hi; i += 2) a[turns++] = i; return turns; }

    // One call, so the optimized code takes over in the inner loop. The last row is short.
    [MethodImpl(Apart)]
    static long Long(int[] a, int width)
    {
        for (int turn = 0; turn < 3000; turn++)
            for (int row = 0; row < (turn < 2999 ? 2 : 3); row++)
                for (int i = 0; i < width; i++)
                    a[row * width + i] += turn ^ i;
        return 0;
    }

    static string Outcome(Func<long> run)
    {
        for (int i = 0; i < Length; i++) data[i] = 3 * i;
        string result;
        try { result = run().ToString(); }
        catch (Exception e) { result = e.GetType().Name.Replace("Exception", ""); }
        uint hash = 0;
        foreach (int x in data) hash = hash * 31 + (uint)x;
        return $"{result}/{hash % 9973}";
    }

    static readonly (int, int)[] bounds =
    [
        (0, 100), (1, 99), (2, 99), (3, 99), (5, 6), (5, 7), (5, 5), (7, 2), (0, 101), (90, 150), (-1, 50), (-9, -2), (2, 48), (50, 3),
        (1 << 30, 50), (int.MaxValue - 9, int.MaxValue), (int.MinValue, int.MinValue + 9), (1, int.MaxValue), (int.MaxValue, 99),
    ];

    static void Show(string name, int usualLo, Func<int, int, long> loop, bool mayRunLong = false)
    {
        for (int i = 0; i < 1500; i++) loop(usualLo, 90);
        Console.Write(name);
        foreach (var (lo, hi) in bounds)
            if (!mayRunLong || (long)hi - lo < 1000)
                Console.Write(" " + Outcome(() => loop(lo, hi)));
        Console.WriteLine();
    }

    static void Main()
    {
        Show("up", 0, (lo, hi) => Up(data, lo, hi));
        Console.WriteLine($"null {Outcome(() => Up(null, 0, 0))} {Outcome(() => Up(null, 0, 50))}");
        Show("down", 0, (lo, hi) => Down(data, lo, hi));
        Show("threes", 0, (lo, hi) => Threes(data, lo, hi));
        Show("stride", 2, (step, hi) => Stride(data, step, hi));
        Show("column", 1, (width, hi) => Column(data, width, hi));
        Show("mirror", 0, (lo, hi) => Mirror(data, lo, hi));
        Show("structs", 0, (lo, hi) => Structs(triples, lo, hi));
        Show("listed", 0, (lo, hi) => Listed(list, lo, hi));
        Show("square", 0, (lo, hi) => Square(square, lo, hi));
        Show("divide", 0, (lo, hi) => Divide(data, lo, hi));
        Show("caught", 0, (lo, hi) => Caught(data, lo, hi));
        Show("rare", 0, (lo, hi) => Rare(data, lo, hi));
        Show("signed", -9, Signed, mayRunLong: true);
        Show("wraps", 0, (lo, hi) => Wraps(data, lo, hi));
        Console.WriteLine($"long {Outcome(() => Long(data, 45))}");
    }
}
