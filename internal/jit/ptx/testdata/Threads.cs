// Kernels whose threads work together. threads_test.go has what each must give.
using System;
using System.Runtime.CompilerServices;
using Ilk.Gpu;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Threads
{
    public static void Indices(Span<int> to)
    {
        int i = (Grid.ThreadZ * Grid.ThreadsY + Grid.ThreadY) * Grid.ThreadsX + Grid.ThreadX;
        to[i] = Warp.Lane << 24 | BlockIndex.Z << 20 | BlockIndex.Y << 16 | BlockIndex.X << 12 | ThreadIndex.Z << 8 | ThreadIndex.Y << 4 | ThreadIndex.X;
    }

    [MethodImpl(NoInlining)] static Span<int> Scratch() => Block.Shared<int>(64);
    [MethodImpl(NoInlining)] static void Wait() => Block.Barrier();
    static Span<T> Area<T>(int length) where T : unmanaged => Block.Shared<T>(length);

    // The barriers sit in a short loop and after a join, where copying them would pay.
    public static void Scan(Span<int> values)
    {
        int i = ThreadIndex.X;
        Scratch()[i] = values[Grid.ThreadX];
        Wait();
        for (int step = 1; step < 64; step *= 2)
        {
            bool adds = i >= step;
            int before = adds ? Scratch()[i - step] : 0;
            Block.Barrier();
            if (adds)
                Scratch()[i] += before;
            Block.Barrier();
        }
        values[Grid.ThreadX] = Scratch()[i];
    }

    public static void Join(Span<int> values)
    {
        int i = ThreadIndex.X, odd = 0;
        if (i % 2 == 1)
        {
            Area<int>(64)[i] = values[i];
            odd = 1;
        }
        Block.Barrier();
        if (odd == 0)
            values[i] = Area<int>(32 + 32)[i + 1];
    }

    // The threads past the end never come to the barrier.
    public static void Reverse(Span<int> values)
    {
        int i = ThreadIndex.X;
        if (i >= values.Length)
            return;
        Span<short> area = Area<short>(128);
        area[i] = (short)values[i];
        Fence.Block();
        Block.Barrier();
        values[i] = area[values.Length - 1 - i];
    }

    public static void Shuffles(Span<int> values)
    {
        int i = ThreadIndex.X;
        values[i] = Warp.Shuffle(i, 35) | Warp.ShuffleUp(i, 2) << 8 | (int)Warp.ShuffleDown((double)i, 3) << 16 | (int)Warp.ShuffleXor((float)i, 5) << 24;
    }

    [MethodImpl(NoInlining)] static int Count(ref int counter) => Atomic.Add(ref counter, 1);

    public static void Atomics(Span<int> ints, Span<long> longs, Span<float> floats, Span<double> doubles)
    {
        int i = Grid.ThreadX, own = 0;
        Span<int> counter = Block.Shared<int>(1);
        if (ThreadIndex.X == 0)
            counter[0] = 0;
        Block.Barrier();
        Count(ref own);
        Atomic.Max(ref own, -1);
        Atomic.Add(ref ints[0], Count(ref counter[0]) + own);
        Count(ref ints[1]);
        Atomic.Min(ref ints[2], 5 - i);
        Atomic.Max(ref ints[3], 5 - i);
        Atomic.Or(ref ints[4], 1 << i % 20);
        Atomic.Xor(ref ints[5], i * i);
        Atomic.And(ref ints[6], ~(1 << i % 4));
        Atomic.Add(ref longs[0], (long)i << 32);
        Atomic.Min(ref longs[1], -(long)i << 32);
        Atomic.Add(ref floats[0], 0.5f);
        Atomic.Add(ref floats[1], Atomic.Exchange(ref floats[2], 2f));
        Atomic.Add(ref doubles[0], i);
        for (double seen = 0, was; (was = Atomic.CompareExchange(ref doubles[1], seen + 3, seen)) != seen;)
            seen = was;
        // A lock works, since the threads of a warp take turns.
        while (Atomic.CompareExchange(ref ints[7], 1, 0) != 0) { }
        Fence.Device();
        ints[8] += 2;
        Fence.System();
        Atomic.Exchange(ref ints[7], 0);
    }

    static int Tail(Span<int> values, int from) => values.Slice(from).Length;
    [MethodImpl(NoInlining)] static int Outer(Span<int> values, int from) => Tail(values, from) + 1;

    public static void Fails(Span<int> values)
    {
        int i = Grid.ThreadX, length = Outer(values, i == 70 ? 1000 : i);
        Block.Barrier();
        values[i] = length;
    }

    static int Depth(int n) => n == 0 ? 0 : Depth(n - 1) * 2 % 1001 + 1;
    public static void Recurses(Span<int> values) => values[1] = Depth(values[0]);

    public struct Float4 { public float X, Y, Z, W; }

    public static void Wide(float a, ReadOnlySpan<Float4> x, Span<Float4> y)
    {
        int i = Grid.ThreadX;
        if (i >= y.Length)
            return;
        Float4 p = x[i], q = y[i];
        y[i] = new Float4 { X = a * p.X + q.X, Y = a * p.Y + q.Y, Z = a * p.Z + q.Z, W = a * p.W + q.W };
    }

    public static void Größe(Span<int> values) => values[0] = 1;
}
