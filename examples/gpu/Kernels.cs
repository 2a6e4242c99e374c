using System;
using Ilk.Gpu;

public static class Kernels
{
    // y = a·x + y. Memory is the limit, so each thread starts eight loads before it waits for one.
    public static void Saxpy(float a, ReadOnlySpan<float> x, Span<float> y)
    {
        int stride = Grid.ThreadsX, i = Grid.ThreadX;
        for (; i < y.Length - 3 * stride; i += 4 * stride)
        {
            float x0 = x[i], x1 = x[i + stride], x2 = x[i + 2 * stride], x3 = x[i + 3 * stride];
            float y0 = y[i], y1 = y[i + stride], y2 = y[i + 2 * stride], y3 = y[i + 3 * stride];
            y[i] = a * x0 + y0;
            y[i + stride] = a * x1 + y1;
            y[i + 2 * stride] = a * x2 + y2;
            y[i + 3 * stride] = a * x3 + y3;
        }
        for (; i < y.Length; i += stride)
            y[i] = a * x[i] + y[i];
    }

    // Adds the values to total[0]: in each thread, then each warp, then each block. Blocks are whole warps.
    public static void Sum(ReadOnlySpan<int> values, Span<long> total)
    {
        int stride = Grid.ThreadsX, i = Grid.ThreadX;
        long sum = 0;
        for (; i < values.Length - 7 * stride; i += 8 * stride)
        {
            int a = values[i], b = values[i + stride], c = values[i + 2 * stride], d = values[i + 3 * stride];
            int e = values[i + 4 * stride], f = values[i + 5 * stride], g = values[i + 6 * stride], h = values[i + 7 * stride];
            sum += (long)a + b + c + d + e + f + g + h;
        }
        for (; i < values.Length; i += stride)
            sum += values[i];

        Span<long> warps = Block.Shared<long>(Warp.Size);
        sum = SumOfWarp(sum);
        if (Warp.Lane == 0)
            warps[ThreadIndex.X / Warp.Size] = sum;
        Block.Barrier();
        if (ThreadIndex.X >= Warp.Size)
            return;
        sum = SumOfWarp(Warp.Lane < BlockSize.X / Warp.Size ? warps[Warp.Lane] : 0);
        if (Warp.Lane == 0)
            Atomic.Add(ref total[0], sum);
    }

    static long SumOfWarp(long value)
    {
        for (int distance = Warp.Size / 2; distance > 0; distance /= 2)
            value += Warp.ShuffleDown(value, distance);
        return value;
    }

    const int Tile = 16;

    // c = a·b, where a is rows×inner and b is inner×columns. Blocks are Tile×Tile.
    public static void Multiply(ReadOnlySpan<float> a, ReadOnlySpan<float> b, Span<float> c, int rows, int inner, int columns)
    {
        Span<float> left = Block.Shared<float>(Tile * Tile), right = Block.Shared<float>(Tile * Tile);
        int x = ThreadIndex.X, y = ThreadIndex.Y, row = Grid.ThreadY, column = Grid.ThreadX;
        float sum = 0;
        for (int start = 0; start < inner; start += Tile)
        {
            left[y * Tile + x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
            right[y * Tile + x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
            Block.Barrier();
            for (int k = 0; k < Tile; k++)
                sum += left[y * Tile + k] * right[k * Tile + x];
            Block.Barrier();
        }
        if (row < rows && column < columns)
            c[row * columns + column] = sum;
    }

    // Adds to counts[b] how often the byte b occurs. Each block counts in shared memory first.
    public static void Histogram(ReadOnlySpan<byte> data, Span<int> counts)
    {
        Span<int> local = Block.Shared<int>(256);
        for (int i = ThreadIndex.X; i < local.Length; i += BlockSize.X)
            local[i] = 0;
        Block.Barrier();
        for (int i = Grid.ThreadX; i < data.Length; i += Grid.ThreadsX)
            Atomic.Add(ref local[data[i]], 1);
        Block.Barrier();
        for (int i = ThreadIndex.X; i < local.Length; i += BlockSize.X)
            Atomic.Add(ref counts[i], local[i]);
    }

    public struct View
    {
        public float Left, Top, Step;
        public int Width, Height, Limit;
    }

    // Counts, for each pixel, the turns until its point escapes.
    public static void Mandelbrot(View view, Span<int> turns)
    {
        int column = Grid.ThreadX, row = Grid.ThreadY;
        if (column >= view.Width || row >= view.Height)
            return;
        float re = view.Left + column * view.Step, im = view.Top + row * view.Step, x = 0, y = 0;
        int n = 0;
        for (; n < view.Limit && x * x + y * y <= 4; n++)
            (x, y) = (x * x - y * y + re, 2 * x * y + im);
        turns[row * view.Width + column] = n;
    }
}
