// Plain array loops, as people write them. loops.c has the same ones. The argument names a loop,
// and the output is a checksum of its results and the microseconds that its rounds took, warm-up included.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;

struct Rgba { public byte R, G, B, A; }

sealed class Image(int width, int height, byte[] pixels)
{
    readonly int width = width, height = height;
    public readonly byte[] Pixels = pixels;

    public void Blur(Image to)
    {
        for (int y = 1; y < height - 1; y++)
            for (int x = 1; x < width - 1; x++)
                to.Pixels[y * width + x] = (byte)((Pixels[(y - 1) * width + x] + Pixels[y * width + x - 1] + 4 * Pixels[y * width + x] +
                    Pixels[y * width + x + 1] + Pixels[(y + 1) * width + x]) / 8);
    }

    public void Edges(Image to)
    {
        for (int y = 1; y < height - 1; y++)
            for (int x = 1; x < width - 1; x++)
            {
                int i = y * width + x;
                int across = Pixels[i + 1] - Pixels[i - 1], down = Pixels[i + width] - Pixels[i - width];
                to.Pixels[i] = (byte)Math.Min(255, Math.Abs(across) + Math.Abs(down));
            }
    }
}

static class Loops
{
    const int N = 1 << 14, Side = 128;

    static void Mix(float[] bus, float[] track, float gain)
    {
        for (int i = 0; i < bus.Length; i++)
            bus[i] = bus[i] * 0.5f + track[i] * gain;
    }

    static void Gain(Span<short> to, ReadOnlySpan<short> from, int gain)
    {
        for (int i = 0; i < from.Length; i++)
            to[i] = (short)Math.Clamp(from[i] * gain >> 8, short.MinValue, short.MaxValue);
    }

    static void Quantize(short[] to, float[] from, float gain)
    {
        for (int i = 0; i < from.Length; i++)
            to[i] = (short)(Math.Clamp(from[i] * gain, -1f, 1f) * 32767f);
    }

    static void Fade(float[] to, short[] from, float step)
    {
        for (int i = 0; i < to.Length; i++)
            to[i] = from[i] / 32768f * (i * step);
    }

    static void Filter(float[] to, float[] from, float a, float b, float c)
    {
        for (int i = 2; i < to.Length; i++)
            to[i] = a * from[i] + b * from[i - 1] + c * from[i - 2];
    }

    static void Downmix(short[] mono, short[] stereo)
    {
        for (int i = 0; i < stereo.Length / 2; i++)
            mono[i] = (short)((stereo[2 * i] + stereo[2 * i + 1]) / 2);
    }

    static int Peak(short[] samples)
    {
        int peak = 0;
        foreach (int sample in samples)
            peak = Math.Max(peak, Math.Abs(sample));
        return peak;
    }

    static long Energy(short[] samples)
    {
        long sum = 0;
        for (int i = 0; i < samples.Length; i++)
            sum += samples[i] * samples[i];
        return sum;
    }

    static void Brighten(byte[] to, byte[] from, int amount)
    {
        for (int i = 0; i < from.Length; i++)
        {
            int level = from[i] + amount;
            to[i] = (byte)(level > 255 ? 255 : level < 0 ? 0 : level);
        }
    }

    static void Blend(byte[] to, byte[] over, byte[] under, byte alpha)
    {
        for (int i = 0; i < to.Length; i++)
            to[i] = (byte)((over[i] * alpha + under[i] * (255 - alpha)) / 255);
    }

    static void Threshold(byte[] to, byte[] from, byte level)
    {
        for (int i = 0; i < from.Length; i++)
            if (from[i] > level)
                to[i] = 255;
            else
                to[i] = 0;
    }

    static void Grey(byte[] to, byte[] rgb)
    {
        for (int i = 0; i < rgb.Length / 3; i++)
            to[i] = (byte)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);
    }

    static void Tint(Span<Rgba> pixels, byte red)
    {
        foreach (ref Rgba p in pixels)
            p = new Rgba { R = (byte)((p.R + red) >> 1), G = (byte)(255 - p.G), B = (byte)(p.B + 3), A = p.A };
    }

    static int Difference(byte[] a, byte[] b)
    {
        int sum = 0;
        for (int i = 0; i < a.Length; i++)
            sum += Math.Abs(a[i] - b[i]);
        return sum;
    }

    static void Multiply(double[] c, double[] a, double[] b, int n)
    {
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++)
            {
                double factor = a[i * n + k];
                for (int j = 0; j < n; j++)
                    c[i * n + j] += factor * b[k * n + j];
            }
    }

    static void Relax(float[,] to, float[,] from)
    {
        for (int y = 1; y < from.GetLength(0) - 1; y++)
            for (int x = 1; x < from.GetLength(1) - 1; x++)
                to[y, x] = 0.25f * (from[y - 1, x] + from[y + 1, x] + from[y, x - 1] + from[y, x + 1]);
    }

    static void Shorten(int[][] distance)
    {
        int n = distance.Length;
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++)
            {
                int first = distance[i][k];
                for (int j = 0; j < n; j++)
                    if (first + distance[k][j] < distance[i][j])
                        distance[i][j] = first + distance[k][j];
            }
    }

    static int Dot(int[] a, int[] b)
    {
        int sum = 0;
        for (int i = 0; i < a.Length; i++)
            sum += a[i] * b[i];
        return sum;
    }

    static int CountBetween(int[] values, int low, int high)
    {
        int count = 0;
        foreach (int value in values)
            if (value >= low && value < high)
                count++;
        return count;
    }

    static int Spread(int[] values)
    {
        int least = int.MaxValue, most = int.MinValue;
        foreach (int value in values)
        {
            if (value < least) least = value;
            if (value > most) most = value;
        }
        return most - least;
    }

    static void Knapsack(int[] best, int weight, int worth)
    {
        for (int room = best.Length - 1; room >= weight; room--)
            best[room] = Math.Max(best[room], best[room - weight] + worth);
    }

    static void Palette(int[] to, byte[] from, int[] colors)
    {
        for (int i = 0; i < from.Length; i++)
            to[i] = colors[from[i]];
    }

    static void Scramble(uint[] to, uint seed)
    {
        for (int i = 0; i < to.Length; i++)
        {
            uint x = ((uint)i + seed) * 2654435761;
            to[i] ^= x ^ x >> 15;
        }
    }

    static uint state = 1;
    static int Next() => (int)((state = state * 1664525 + 1013904223) >> 16);

    static T[] Filled<T>(int length, Func<T> next)
    {
        var array = new T[length];
        for (int i = 0; i < length; i++)
            array[i] = next();
        return array;
    }

    static uint Hash<T>(uint hash, Span<T> items) where T : struct
    {
        foreach (byte b in MemoryMarshal.AsBytes(items))
            hash = hash * 31 + b;
        return hash;
    }

    static void Main(string[] args)
    {
        byte[] bytes = Filled(N, () => (byte)Next()), under = Filled(N, () => (byte)Next()), pixels = new byte[N];
        short[] samples = Filled(N, () => (short)Next()), shorts = new short[N];
        float[] wave = Filled(N, () => (short)Next() / 32768f), floats = new float[N];
        int[] values = Filled(N, Next), weights = Filled(N, Next), ints = new int[N];
        double[] matrix = Filled(N, () => Next() / 65536.0), doubles = new double[N];
        int[][] distance = Filled(Side, () => Filled(Side, Next));
        uint[] words = new uint[N];
        float[,] grid = new float[Side, Side], relaxed = new float[Side, Side];
        Buffer.BlockCopy(wave, 0, grid, 0, 4 * N);
        Image image = new(Side, Side, bytes), filtered = new(Side, Side, pixels);
        uint sum = 0;
        (int rounds, Action<int> round) = args[0] switch
        {
            "mix" => (60000, (Action<int>)(r => Mix(floats, wave, 0.25f))),
            "gain" => (40000, r => Gain(shorts, samples, 200 + r % 200)),
            "quantize" => (30000, r => Quantize(shorts, wave, 1.25f)),
            "fade" => (40000, r => Fade(floats, samples, 1f / N)),
            "filter" => (40000, r => Filter(floats, wave, 0.25f, 0.5f, 0.125f)),
            "downmix" => (60000, r => Downmix(shorts, samples)),
            "peak" => (60000, r => sum += (uint)Peak(samples)),
            "energy" => (60000, r => sum += (uint)Energy(samples)),
            "brighten" => (40000, r => Brighten(pixels, bytes, r % 100 - 50)),
            "blend" => (30000, r => Blend(pixels, bytes, under, (byte)r)),
            "threshold" => (150000, r => Threshold(pixels, bytes, (byte)r)),
            "grey" => (80000, r => Grey(pixels, bytes)),
            "tint" => (100000, r => Tint(MemoryMarshal.Cast<byte, Rgba>(bytes.AsSpan()), (byte)r)),
            "difference" => (160000, r => sum += (uint)Difference(bytes, under)),
            "blur" => (20000, r => image.Blur(filtered)),
            "edges" => (15000, r => image.Edges(filtered)),
            "multiply" => (400, r => Multiply(doubles, matrix, matrix, Side)),
            "relax" => (20000, r => Relax(relaxed, grid)),
            "shorten" => (300, r => Shorten(distance)),
            "dot" => (60000, r => sum += (uint)Dot(values, weights)),
            "count" => (30000, r => sum += (uint)CountBetween(values, r % 1000, 40000)),
            "spread" => (60000, r => sum += (uint)Spread(values)),
            "knapsack" => (40000, r => Knapsack(ints, 100 + weights[r % N] % 1000, values[r % N] % 1000)),
            "palette" => (60000, r => Palette(ints, bytes, values)),
            "scramble" => (50000, r => Scramble(words, (uint)r)),
            _ => throw new ArgumentException($"There is no loop {args[0]}."),
        };
        var watch = Stopwatch.StartNew();
        for (int r = 0; r < rounds; r++)
            round(r);
        watch.Stop();
        sum = Hash<float>(Hash<short>(Hash<byte>(Hash<byte>(sum, bytes), pixels), shorts), floats);
        sum = Hash<int>(Hash<uint>(Hash<double>(Hash<int>(sum, ints), doubles), words), distance[Side - 1]);
        Console.WriteLine($"{Hash(sum, MemoryMarshal.CreateSpan(ref relaxed[0, 0], N))} {watch.Elapsed.TotalMicroseconds:F0}");
    }
}
