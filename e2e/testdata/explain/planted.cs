// Each method has one problem, on the line whose comment names the remark and some of its words.
// With FIXED defined, the same lines do the same work without it.
#pragma warning disable CS0162 // unreachable code
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

abstract class Shape { public abstract int Area(int scale); }
sealed class Square : Shape { public override int Area(int scale) => scale * scale; }
sealed class Strip : Shape { public override int Area(int scale) => scale + 1; }
sealed class Ring : Shape { public override int Area(int scale) => scale ^ 5; }
sealed class Dot : Shape { public override int Area(int scale) => 1; }
sealed class Point(int x, int y) { public readonly int X = x, Y = y; }

static class Planted
{
#if FIXED
    const bool Problems = false;
#else
    const bool Problems = true;
#endif
    const int Length = 256;
    static readonly int[] numbers = new int[Length], places = new int[Length];
    static readonly Shape[] shapes = new Shape[Length];
    static object kept;

    [MethodImpl(Problems ? NoInlining : AggressiveInlining)]
    static int Mix(int a, int b) => a * 31 + b;

    [MethodImpl(NoInlining)]
    static int Calls(int[] a)
    {
        int hash = 0;
        foreach (int n in a)
            hash = Mix(hash, n); // not-inlined: Planted.Mix is not inlined, because it is marked NoInlining
        return hash;
    }

    [MethodImpl(NoInlining)]
    static int Dispatches(Shape[] a)
    {
        int sum = 0;
        foreach (Shape shape in a)
            sum = shape.Area(sum) * 7; // not-devirtualized: Shape.Area is not devirtualized, because it meets more classes
        return sum;
    }

    [MethodImpl(NoInlining)]
    static int Objects(int[] a)
    {
        int sum = 0;
        foreach (int n in a)
        {
            var p = new Point(n, sum); // object-escapes: Point escapes to the heap, because it is stored in the static field Planted.kept
            if (Problems) kept = p;
            sum = p.X + p.Y * 3;
        }
        return sum;
    }

    [MethodImpl(Problems ? NoInlining : AggressiveInlining)]
    static int Unbox(object o) => (int)o;

    [MethodImpl(NoInlining)]
    static int Boxes(int[] a)
    {
        int sum = 0;
        foreach (int n in a)
            sum = Unbox(n + sum * 3); // box-escapes: boxed int escapes to the heap, because it is passed to Planted.Unbox, which is not inlined
        return sum;
    }

    [MethodImpl(NoInlining)]
    static int Checks(int[] a, int[] at)
    {
        int sum = 0;
        for (int i = 0; i < at.Length; i++)
            sum = sum * 3 + a[Problems ? at[i] : i]; // range-check: because the index is read from memory
        return sum;
    }

    [MethodImpl(NoInlining)]
    static int Loops(int[] a, int[] b)
    {
        for (int i = 1; i < a.Length; i++) // not-vectorized: The loop is not vectorized, because
            a[i] = (Problems ? a[i - 1] : b[i]) + 3;
        return 0;
    }

    [MethodImpl(NoInlining)]
    static int Guesses(int[] a, int limit)
    {
        int sum = 0;
        foreach (int n in a)
            if (limit < sum % 8) // guess-failed: because a branch went a way that it had never gone
                sum = Mix(sum, limit) & 255;
            else
                sum = (sum * 5 + n) & 255;
        return sum;
    }

    // Runs for a while by the processor's clock, so that each method has its share on any machine.
    static void Repeat(Func<int> work)
    {
        TimeSpan end = Environment.CpuUsage.TotalTime + TimeSpan.FromMilliseconds(250);
        for (int turn = 0; turn < 4 || Environment.CpuUsage.TotalTime < end; turn++)
            for (int i = 0; i < 2000; i++)
                work();
    }

    static void Main()
    {
        for (int i = 0; i < Length; i++)
        {
            places[i] = i * 7 % Length;
            shapes[i] = (Problems ? i % 4 : 0) switch { 0 => new Square(), 1 => new Strip(), 2 => new Ring(), _ => new Dot() };
        }
        Repeat(() => Calls(numbers));
        Repeat(() => Dispatches(shapes));
        Repeat(() => Objects(numbers));
        Repeat(() => Boxes(numbers));
        Repeat(() => Checks(numbers, places));
        Repeat(() => Loops(numbers, places));
        Repeat(() => Guesses(places, 8));
        Guesses(places, Problems ? -1 : 8);
        Console.WriteLine("done");
    }
}
