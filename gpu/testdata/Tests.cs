using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Ilk.Gpu;

public static unsafe class Tests
{
    static int InBlock => (ThreadIndex.Z * BlockSize.Y + ThreadIndex.Y) * BlockSize.X + ThreadIndex.X;

    public struct Place { public int X, Y, Z, BlockX, BlockY, BlockZ, Lane, GridZ; }

    public static void Places(Span<Place> places)
    {
        int block = (BlockIndex.Z * GridSize.Y + BlockIndex.Y) * GridSize.X + BlockIndex.X;
        places[block * BlockSize.X * BlockSize.Y * BlockSize.Z + InBlock] = new Place
        {
            X = ThreadIndex.X, Y = ThreadIndex.Y, Z = ThreadIndex.Z, Lane = Warp.Lane,
            BlockX = BlockIndex.X, BlockY = BlockIndex.Y, BlockZ = BlockIndex.Z, GridZ = Grid.ThreadsZ,
        };
    }

    public static void Count(ref long count) => Atomic.Add(ref count, 1);

    public static void Nothing() { }

    public static void Barriers(int n)
    {
        for (int i = 0; i < n; i++)
            Block.Barrier();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Rotate(int value, int live)
    {
        Span<int> own = stackalloc int[200];
        own[ThreadIndex.X % 200] = value;
        Span<int> tile = Block.Shared<int>(1024);
        tile[ThreadIndex.X] = value;
        Block.Barrier();
        int next = tile[(ThreadIndex.X + 1) % live];
        Block.Barrier();
        return next + own[ThreadIndex.X % 200] - value;
    }

    // The threads from live on return at once. The others wait first in a shallow frame, then in a deep one.
    public static void Rotations(Span<int> values, int live, int turns)
    {
        if (ThreadIndex.X >= live)
            return;
        int value = values[Grid.ThreadX];
        Block.Barrier();
        for (int i = 0; i < turns; i++)
            value = Rotate(value, live);
        values[Grid.ThreadX] = value;
    }

    static Span<T> Area<T>() where T : unmanaged => Block.Shared<T>(4);

    public static void Areas(Span<int> results)
    {
        Span<int> first = Block.Shared<int>(4), second = Block.Shared<int>(4);
        (first[0], second[0], Area<int>()[0], Area<uint>()[0]) = (1, 2, 3, 4);
        (results[0], results[1], results[2], results[3], results[4]) = (first[0], second[0], Area<int>()[0], (int)Area<uint>()[0], first.Length);
    }

    public struct Shuffled { public long Up; public double Down; public int Lane; public float Xor; }

    public static void Shuffles(Span<Shuffled> results, int by)
    {
        int i = Grid.ThreadX;
        results[i].Lane = Warp.Shuffle(i, by);
        results[i].Up = Warp.ShuffleUp(((long)i << 32) - i, by);
        results[i].Down = Warp.ShuffleDown(i / 3.0, by);
        results[i].Xor = Warp.ShuffleXor(i + 0.5f, by);
    }

    public static void Atomics(Span<int> ints, Span<long> longs, Span<float> floats, Span<double> doubles, Span<int> tickets)
    {
        int i = Grid.ThreadX;
        tickets[Atomic.Add(ref ints[0], 1)]++;
        Atomic.Min(ref ints[1], 5 - i);
        Atomic.Max(ref ints[2], i - 5);
        Atomic.And(ref ints[3], ~(1 << i % 8));
        Atomic.Or(ref ints[4], 1 << i % 8);
        Atomic.Xor(ref ints[5], i);
        Atomic.Add(ref ints[7], Atomic.Exchange(ref ints[6], 1));
        Atomic.Add(ref ints[9], Atomic.CompareExchange(ref ints[8], 1, 0));
        Fence.Block();

        long wide = (long)i << 32;
        Atomic.Add(ref longs[0], 1L << 32);
        Atomic.Min(ref longs[1], (5L << 32) - wide);
        Atomic.Max(ref longs[2], wide - (5L << 32));
        Atomic.And(ref longs[3], ~(1L << 32 + i % 8));
        Atomic.Or(ref longs[4], 1L << 32 + i % 8);
        Atomic.Xor(ref longs[5], wide);
        Atomic.Add(ref longs[7], Atomic.Exchange(ref longs[6], 1L << 32));
        Atomic.Add(ref longs[9], Atomic.CompareExchange(ref longs[8], 1L << 32, 0));
        Fence.Device();

        Atomic.Add(ref floats[1], Atomic.Add(ref floats[0], 1));
        Atomic.Add(ref floats[3], Atomic.Exchange(ref floats[2], 1));
        Atomic.Add(ref floats[5], Atomic.CompareExchange(ref floats[4], 1, 0));
        Atomic.Add(ref floats[6], float.NaN);
        Atomic.Add(ref doubles[1], Atomic.Add(ref doubles[0], 1));
        Atomic.Add(ref doubles[3], Atomic.Exchange(ref doubles[2], 1));
        Atomic.Add(ref doubles[5], Atomic.CompareExchange(ref doubles[4], 1, 0));
        Atomic.Add(ref doubles[6], double.NaN);
        Fence.System();
    }

    public enum Colour : short { Red, Green }
    public struct Mixed { public byte Small; public double Wide; public Colour Colour; }
    [InlineArray(3)] public struct Three { float element; }
    public struct Fixed { public fixed short Items[3]; public Three Three; }
    [StructLayout(LayoutKind.Explicit)] public struct Union { [FieldOffset(0)] public float Float; [FieldOffset(0)] public int Bits; }

    public static void Echo(bool flag, sbyte tiny, char letter, uint count, ulong big, float single, double wide, Colour colour,
        Mixed mixed, Fixed arrays, Union union, double* results, void* raw, ref Mixed copy)
    {
        (results[0], results[1], results[2], results[3]) = (flag ? 1 : 0, tiny, letter, count);
        (results[4], results[5], results[6], results[7]) = (big, single, wide, (int)colour);
        (results[8], results[9], results[10], results[11]) = (arrays.Items[2], arrays.Three[2], union.Bits, *(int*)raw);
        copy = mixed;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int At(Span<int> values, int index) => values[index];

    static int Inlined(Span<int> values, int index) => values[index] + 1;

    // One thread fails, between two barriers.
    public static void Fail(Span<int> values, int how, int thread, int big)
    {
        Block.Barrier();
        if (Grid.ThreadX == thread)
        {
            switch (how)
            {
                case 0: values[big] = 1; break;
                case 1: values[0] = At(values, big); break;
                case 2: values[0] = Inlined(values, big); break;
                case 3: values.Slice(big)[0] = 1; break;
                case 4: values[0] = big / values[1]; break;
                case 5: values[0] = checked(big * big); break;
                case 6: throw new InvalidOperationException("no");
                case 7: Block.Shared<int>(4)[big] = 1; break;
                case 8: values.Slice(1, big)[0] = values.Slice(2)[0]; break;
                case 9: for (int i = 0; i < big; i++) values[i] = 0; break;
                case 10: throw new ArgumentException($"{big / 3.0:F2} is too big for {thread}");
                case 11: ArgumentOutOfRangeException.ThrowIfNegative(-big); break;
                case 12: try { values[big + 1] = 1; } finally { values[0] = 1; } break;
            }
        }
        Block.Barrier();
        Atomic.Add(ref values[2], 1);
    }

    public static void Diverge(Span<int> values, int split, bool shuffle)
    {
        if (ThreadIndex.X < split)
        {
            Block.Barrier();
            values[0] = 1;
        }
        else if (shuffle)
            values[1] = Warp.ShuffleXor(1, 1);
        else
            Rotate(1, 1);
    }

    public static void Spin(Span<int> flag, bool barrier)
    {
        while (Volatile.Read(ref flag[0]) == 0)
            if (barrier)
                Block.Barrier();
    }

    public static void Poke(int* values, long index) => values[index] = 1;

    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
    public static void Recurse(ref int n) => n = Fibonacci(n);

    static int Endless(int n) => Endless(n + 1) ^ Endless(n + 2);
    public static void Overflow(ref int n) => n = Endless(n);

    public static void Allocate(Span<int> values) => values[0] = Make(values[0]).Length;
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int[] Make(int n) => new int[n];

    public static int Returns() => 1;
    public static void Generic<T>() { }
    public static void Twice(int a) { }
    public static void Twice(long a) { }
    public struct Pointing { public int* Address; }
    public static void Points(Pointing p) { }
}
