// Loops that are vectorized, and loops that must not be. Each runs over slices of many lengths and
// overlaps, and the output is a hash of its results, its exceptions and the memory that it leaves.
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;

struct Pixel { public byte R, G, B; }

struct Vertex { public int X, Y, Z; }

sealed class Canvas
{
    public int Width, Height, Total;
    public byte[] Pixels;
    public float Gain = 1.5f;
}

// Every loop in this class is vectorized.
static unsafe class Fast
{
    public static int[] Squares;
    public static int Top;
    static int total;

    public static void Add(Span<int> a, Span<int> b) { for (int i = 0; i < a.Length; i++) a[i] += b[i]; }
    public static void Copy(Span<byte> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) a[i] = b[i]; }
    public static void CopyDown(Span<short> a, Span<short> b) { for (int i = a.Length - 1; i >= 0; i--) a[i] = (short)(b[i] + 1); }
    public static void Reverse(Span<ushort> a, Span<ushort> b) { for (int i = 0; i < a.Length; i++) a[i] = b[b.Length - 1 - i]; }
    public static void Both(Span<long> a, Span<long> b) { for (int i = 0; i < a.Length; i++) (a[i], b[i]) = (b[i] * 3, a[i] >> 5); }
    public static void Widen(Span<double> a, Span<sbyte> b) { for (int i = 0; i < a.Length; i++) a[i] = b[i] / 3.0 + i; }
    public static void Narrow(Span<byte> a, Span<float> b) { for (int i = 0; i < a.Length; i++) a[i] = (byte)Math.Clamp(b[i] * 100, 0, 255); }
    public static void Saturate(Span<int> a, Span<double> b) { for (int i = 0; i < a.Length; i++) a[i] = (int)(b[i] * 1e8); }
    public static void Round(Span<short> a, Span<float> b) { for (int i = 0; i < a.Length; i++) a[i] = (short)MathF.Round(b[i] * 30); }
    public static void Relu(Span<float> a, Span<float> b) { for (int i = 0; i < a.Length; i++) a[i] = MathF.Max(0, MathF.Min(b[i], a[i])); }
    public static void Divide(Span<int> a, Span<short> b) { for (int i = 0; i < a.Length; i++) a[i] = a[i] % 7 + 1000 / b[i]; }
    public static void Checked(Span<int> a, Span<sbyte> b) { for (int i = 0; i < a.Length; i++) a[i] = checked(a[i] + b[i]); }
    public static void Upper(Span<char> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) a[i] = b[i] is >= 97 and <= 122 ? (char)(b[i] - 32) : (char)b[i]; }
    public static void Gate(Span<byte> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) if (b[i] < 100) a[i] = 0; }
    public static void Keep(Span<double> a, Span<int> b) { for (int i = 0; i < a.Length; i++) if (b[i] > 0) a[i] = -a[i]; }
    public static void Lookup(Span<int> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) a[i] = Squares[b[i]] >> 2; }
    public static void LookupIn(Span<int> a, Span<int> b) { for (int i = 0; i < a.Length; i++) a[i] = b[a[i] & 31] + 1; }
    public static void Neighbours(Span<int> a, Span<int> b) { for (int i = 1; i < b.Length - 1; i++) a[i] = (b[i - 1] + 2 * b[i] + b[i + 1]) / 4; }
    public static void Stereo(Span<short> a, Span<short> b) { for (int i = 0; i < b.Length / 2; i++) { a[2 * i] = b[i]; a[2 * i + 1] = (short)-b[i]; } }
    public static void Pack(Span<int> a, Span<Pixel> b) { for (int i = 0; i < a.Length; i++) a[i] = b[i].R << 16 | b[i].G << 8 | b[i].B; }
    public static void Luma(Span<byte> a, Span<Pixel> b) { for (int i = 0; i < a.Length; i++) a[i] = (byte)(0.299 * b[i].R + 0.587 * b[i].G + 0.114 * b[i].B); }
    public static void Unpack(Span<Pixel> a, Span<uint> b) { for (int i = 0; i < a.Length; i++) a[i] = new() { R = (byte)(b[i] >> 16), G = (byte)(b[i] >> 8), B = (byte)b[i] }; }
    public static void Rotate(Span<uint> a, Span<uint> b) { for (int i = 0; i < a.Length; i++) a[i] = BitOperations.RotateLeft(b[i], 5) % 10; }
    public static void Swap(Span<long> a, Span<long> b) { for (int i = 0; i < a.Length; i++) a[i] = BinaryPrimitives.ReverseEndianness(b[i]); }
    public static void Mix(Span<short> a, Span<short> b) { for (int i = 0; i < a.Length; i++) a[i] = (short)Math.Clamp(a[i] + b[i], short.MinValue, short.MaxValue); }
    public static void Darken(Span<byte> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) a[i] = (byte)Math.Max(a[i] - b[i], 0); }
    public static void Average(Span<byte> a, Span<byte> b) { for (int i = a.Length - 1; i >= 0; i--) a[i] = (byte)((a[i] + b[i]) / 2); }
    public static void Clip(Span<byte> a, Span<int> b) { for (int i = 0; i < a.Length; i++) a[i] = (byte)Math.Clamp(b[i] / (1 << 20), 0, 255); }
    public static void Pan(Span<float> a, Span<float> b) { for (int i = 0; i < a.Length - 1; i += 2) { float left = b[i], right = b[i + 1]; a[i] = left * 3 + right; a[i + 1] = left - right; } }
    public static void Turn(Span<Vertex> a, Span<Vertex> b) { for (int i = 0; i < a.Length; i++) a[i] = new() { X = b[i].Y * 3, Y = b[i].X + b[i].Z, Z = -b[i].X }; }
    public static void Reorder(Span<byte> a, Span<byte> b) { for (int i = 0; i < a.Length - 3; i += 4) (a[i], a[i + 1], a[i + 2], a[i + 3]) = (b[i + 2], b[i + 1], b[i], b[i + 3]); }
    public static void Invert(Span<byte> a, Span<byte> b) { for (int i = 0; i < a.Length - 3; i += 4) { a[i] ^= 255; a[i + 1] ^= 255; a[i + 2] ^= 255; } }
    public static void Dim(Span<Pixel> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) if (b[i] > 20) { a[i].R >>= 1; a[i].G >>= 2; a[i].B >>= 3; } }
    public static void Curve(Span<short> a, Span<short> b) { for (int i = 0; i < a.Length; i++) a[i] = (short)((b[a[i] & 63] * 3 + a[i] * 5 + i) / 9); }

    public static void Window(Span<byte> a, Span<byte> b)
    {
        for (int i = 11; i < a.Length - 11; i++)
        {
            int sum = 0;
            for (int y = -1; y <= 1; y++)
                for (int x = -1; x <= 1; x++)
                    sum += b[i + y * 10 + x] * Squares[y * 3 + x + 4];
            a[i] = (byte)(sum / 204);
        }
    }

    public static void Pointers(Span<float> a, Span<float> b)
    {
        int n = Math.Min(a.Length, b.Length);
        fixed (float* first = a, second = b)
            for (float* p = first, q = second; p < first + n; p++, q++) *p = *q * 2;
    }

    public static long Sum(Span<byte> a, Span<int> b) { long sum = 0; for (int i = 0; i < a.Length; i++) sum += (long)a[i] * b[i]; return sum; }
    public static long Bytes(Span<byte> a, Span<byte> b) { long sum = 0; foreach (byte x in a) sum += x; return sum; }
    public static int Products(Span<short> a, Span<short> b) { int sum = 0; for (int i = 0; i < a.Length; i++) sum += a[i] * b[i]; return sum; }
    public static int Distance(Span<int> a, Span<int> b) { int sum = 0; for (int i = 0; i < a.Length; i++) sum += Math.Abs(a[i] - b[i]); return sum; }
    public static long Even(Span<int> a, Span<int> b) { long sum = 0; foreach (int x in a) if (x % 4 == 0) sum += x; return sum; }
    public static int Delta(Span<short> a, Span<short> b) { short last = -5; for (int i = 0; i < a.Length; i++) { short x = b[i]; a[i] = (short)(x - last); last = x; } return last; }
    public static float Delay(Span<float> a, Span<float> b) { float x = 1, y = 2; for (int i = a.Length - 1; i >= 0; i--) { float z = a[i]; a[i] = x - y; (x, y) = (y, z); } return x - y; }
    public static int Runs(Span<byte> a, Span<byte> b) { int n = 0, last = 0; foreach (byte x in a) { if (x != last) n++; last = x; } return n + 1000 * last; }
    public static int Parity(Span<byte> a, Span<byte> b) { byte sum = 0; foreach (byte x in a) sum ^= x; return sum; }
    public static int Same(Span<char> a, Span<char> b) { int n = 0; for (int i = 0; i < a.Length; i++) if (a[i] == b[i]) n++; return n; }
    public static int Find(Span<short> a, Span<short> b) { for (int i = 0; i < a.Length; i++) if (a[i] == 7) return i; return -1; }
    public static int Differ(Span<byte> a, Span<byte> b) { int i = 0; while (i < a.Length && a[i] == b[i]) i++; return i; }
    public static float Peak(Span<float> a, Span<float> b) { float most = -1; foreach (float x in a) if (x > most) most = x; return most; }
    public static double Least(Span<double> a, Span<double> b) { double least = 0; foreach (double x in a) least = Math.Min(least, x); return least; }
    public static uint Most(Span<uint> a, Span<uint> b) { uint most = 0; foreach (uint x in a) most = Math.Max(most, x); return most; }
    public static int Static(Span<int> a, Span<int> b) { total = 0; for (int i = 0; i < a.Length; i++) total += b[i] & 255; return total; }

    // These counters wrap around, so only the end of a stops them.
    public static int ToTop(Span<int> a, Span<int> b) { int sum = 0, j = 0; for (int i = int.MaxValue - a.Length + 1; i <= Top; i++) sum += a[j++]; return sum; }
    public static int ToZero(Span<int> a, Span<int> b) { int sum = 0, j = 0; for (uint i = (uint)(3 * b.Length - 1); i > 1; i -= 3) sum += a[j++]; return sum; }

    public static int List(List<int> a) { int sum = 0; for (int i = 0; i < a.Count; i++) sum += a[i]; return sum; }
    public static int Each(List<int> a) { int most = 0; foreach (int x in a) most = Math.Max(most, x); return most; }
    public static int Text(string a) { int n = 0; foreach (char c in a) if (c == 'e' || c == '\n') n++; return n; }

    public static void Fields(Canvas c)
    {
        for (int y = 0; y < c.Height; y++)
            for (int x = 0; x < c.Width; x++)
                c.Pixels[y * c.Width + x] = (byte)Math.Min(255, c.Pixels[y * c.Width + x] * c.Gain + (x ^ y));
    }

    public static void Field(Canvas c) { for (int i = 0; i < c.Pixels.Length; i++) c.Total += c.Pixels[i]; }

    public static void Grid(int[,] to, int[,] from)
    {
        for (int y = 0; y < from.GetLength(0); y++)
            for (int x = 1; x < from.GetLength(1); x++)
                to[y, x] = from[y, x] - from[y, x - 1];
    }
}

// These are once a profile shows that their conditions seldom hold.
static class Rare
{
    public static int Best(Span<int> a, Span<int> b) { int best = 0; for (int i = 1; i < a.Length; i++) if (a[i] > a[best]) best = i; return best; }
    public static int Collect(Span<byte> a, Span<byte> b) { int n = 0; for (int i = 0; i < a.Length; i++) if (a[i] == 7) b[n++] = (byte)i; return n; }

    public static long Range(Span<short> a, Span<short> b)
    {
        int low = 0, high = 0;
        long sum = 0;
        for (int i = 0; i < a.Length; i++)
        {
            if (a[i] < a[low]) low = i;
            sum += b[i];
            if (a[i] > a[high]) high = i;
        }
        return sum + low * 1000L + high;
    }
}

// No loop in this class is.
static unsafe class Slow
{
    public static long Digits(Span<byte> a, Span<byte> b) { long n = 0; for (int i = 0; i < a.Length; i++) n = 10 * n + a[i] - '0'; return n; }
    public static int Shifted(Span<int> a, Span<int> b) { int h = 1; for (int i = 0; i < a.Length; i++) h = h << 1 ^ a[i] ^ b[i]; return h; }
    public static int Alternate(Span<int> a, Span<int> b) { int n = 1; for (int i = 0; i < a.Length; i++) n = a[i] - n + b[i]; return n; }
    public static int Wrapped(Span<byte> a, Span<byte> b) { int n = 1; for (int i = 0; i < a.Length; i++) n = (byte)(n + a[i]) + b[i]; return n; }
    public static int Kadane(Span<sbyte> a, Span<sbyte> b) { int n = 0; for (int i = 0; i < a.Length; i++) n = Math.Max(n + a[i], 0) + b[i] + 1; return n; }
    public static float Rounds(Span<float> a, Span<float> b) { float sum = 0; foreach (float x in a) sum += x; return sum; }
    public static void Prefix(Span<int> a, Span<int> b) { for (int i = 1; i < a.Length; i++) a[i] += a[i - 1]; }
    public static int Hash(Span<byte> a, Span<byte> b) { int hash = 0; foreach (byte x in a) hash = hash * 31 + x; return hash; }
    public static void Histogram(Span<int> a, Span<byte> b) { foreach (byte x in b) a[x & 15]++; }
    public static void Sine(Span<double> a, Span<byte> b) { for (int i = 0; i < a.Length; i++) a[i] = Math.Round(Math.Sin(b[i]), 3); }

    public static void Tangled(Span<int> a, Span<byte> b)
    {
        for (int i = 0; i < a.Length; i++)
        {
            int x = b[i];
            if (x % 2 != 0) goto twice;
        more:
            x += 3;
        twice:
            x *= 2;
            if (x < 500) goto more;
            a[i] = x;
        }
    }

    // Only the zero shows how far the memory goes.
    public static int Sentinel(Span<byte> a, Span<byte> b)
    {
        fixed (byte* p = a)
            for (int i = 0; i < a.Length; i++)
                if (p[i] == 0) return i;
        return -1;
    }
}

static class Program
{
    const int Longest = 140_000;
    static readonly int[] Lengths = [100, 0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 64, 65, 250];
    static readonly int[] Gaps = [2048, 0, 1, 2, 3, 4, 8, 15, 16, 31, 32, 33, 60, -1, -2, -4, -8, -15, -31, -32, -33];
    static readonly double[] Floats = [0, -0.0, 1, -1, 2.5, -3.5, 0.1, 3e9, -1e19, double.PositiveInfinity, double.NaN];
    static readonly int[] Edges = [0, 7, -1, int.MaxValue, int.MinValue];

    static ulong state = 1, hash;

    static int Next(int bound) => (int)(((state = state * 6364136223846793005 + 1442695040888963407) >> 33) % (uint)bound);

    static void Mix(ulong bits) => hash = (hash ^ bits ^ bits >> 32) * 1099511628211;

    // Edges come in some runs only, or few loops would get far.
    static void Fill<T>(Span<T> items, bool edges) where T : struct
    {
        double Number() => edges && Next(20) == 0 ? Floats[Next(Floats.Length)] : Next(2000) / 100.0 - 10;
        if (typeof(T) == typeof(float))
            foreach (ref float x in MemoryMarshal.Cast<T, float>(items)) x = (float)Number();
        else if (typeof(T) == typeof(double))
            foreach (ref double x in MemoryMarshal.Cast<T, double>(items)) x = Number();
        else
            foreach (ref int x in MemoryMarshal.Cast<T, int>(items)) x = edges && Next(20) == 0 ? Edges[Next(Edges.Length)] : Next(int.MaxValue) - (1 << 30);
    }

    // Which NaN comes out depends on the order of operands, which a compiler may choose.
    static void MixAll<T>(Span<T> items) where T : struct
    {
        if (typeof(T) == typeof(float))
            foreach (float x in MemoryMarshal.Cast<T, float>(items)) Mix(float.IsNaN(x) ? 1 : BitConverter.SingleToUInt32Bits(x));
        else if (typeof(T) == typeof(double))
            foreach (double x in MemoryMarshal.Cast<T, double>(items)) Mix(double.IsNaN(x) ? 1 : BitConverter.DoubleToUInt64Bits(x));
        else
            foreach (byte x in MemoryMarshal.AsBytes(items)) Mix(x);
    }

    delegate R Loop<A, B, R>(Span<A> a, Span<B> b);
    delegate void Loop<A, B>(Span<A> a, Span<B> b);

    static void Function<A, B, R>(MethodInfo m) where A : struct where B : struct where R : struct
    {
        var loop = m.CreateDelegate<Loop<A, B, R>>();
        Over<A, B>((a, b) => MixAll<R>([loop(a, b)]));
    }

    static void Procedure<A, B>(MethodInfo m) where A : struct where B : struct => Over(m.CreateDelegate<Loop<A, B>>());

    // Slices of one type lie in one array, some elements apart. The second is sometimes too short.
    static void Over<A, B>(Loop<A, B> loop) where A : struct where B : struct
    {
        void Once(int length, int gap, int lacking)
        {
            var (first, second) = (new A[length + 100], new B[length + 100]);
            Span<B> b = gap < 100 && first is B[] same ? same.AsSpan(40 + gap) : second;
            Fill<A>(first, Next(3) == 0);
            Fill<B>(second, Next(3) == 0);
            try { loop(first.AsSpan(40, length), b[..(length - lacking)]); }
            catch (Exception e) { Mix((ulong)e.GetType().Name.Length); }
            MixAll<A>(first);
            MixAll<B>(second);
        }
        Once(Longest, Gaps[0], 0);
        for (int i = 0; i < 3 * Lengths.Length; i++)
            Once(Lengths[i % Lengths.Length], Gaps[i < Lengths.Length ? 0 : Next(Gaps.Length)], 0);
        foreach (int gap in Gaps)
            Once(100 + Next(32), gap, Next(4) == 0 ? Next(100) : 0);
    }

    static void Show(string name)
    {
        Console.WriteLine($"{name} {hash:x}");
        hash = 0;
    }

    static void Main()
    {
        Fast.Top = int.MaxValue;
        Fast.Squares = [.. Enumerable.Range(0, 256).Select(i => i * i)];
        var loops = new[] { typeof(Fast), typeof(Rare), typeof(Slow) }.SelectMany(t => t.GetMethods(BindingFlags.Public | BindingFlags.Static));
        foreach (MethodInfo m in loops.Where(m => m.GetParameters()[0].ParameterType.IsByRefLike).OrderBy(m => m.Name, StringComparer.Ordinal))
        {
            Type[] types = [.. m.GetParameters().Select(p => p.ParameterType.GenericTypeArguments[0]), .. m.ReturnType == typeof(void) ? [] : new[] { m.ReturnType }];
            typeof(Program).GetMethod(types.Length == 2 ? nameof(Procedure) : nameof(Function), BindingFlags.NonPublic | BindingFlags.Static)
                .MakeGenericMethod(types).Invoke(null, [m]);
            Show(m.Name);
        }

        for (int round = 0; round < 60; round++)
        {
            List<int> list = [.. Enumerable.Range(0, Next(500)).Select(_ => Next(100000))];
            Mix((ulong)(Fast.List(list) + Fast.Each(list) + Fast.Text(string.Concat(list.Select(n => (char)(n % 128))))));
            var canvas = new Canvas { Width = 30 + Next(50), Height = 20, Pixels = new byte[1500] };
            int[,] grid = new int[5, 40 + round], other = round % 3 == 0 ? grid : new int[5, 70];
            Fill<byte>(canvas.Pixels, false);
            Fill(MemoryMarshal.CreateSpan(ref grid[0, 0], grid.Length), true);
            try { Fast.Fields(canvas); Fast.Grid(other, grid); }
            catch (IndexOutOfRangeException) { Mix(1); }
            Fast.Field(canvas);
            Mix((ulong)canvas.Total);
            MixAll<byte>(canvas.Pixels);
            MixAll(MemoryMarshal.CreateSpan(ref other[0, 0], other.Length));
        }
        Show("objects");

        // These loops are entered by optimized code in the middle of a turn of the outer ones.
        const int Side = 300;
        int[] cells = new int[Side * Side], next = new int[Side * Side];
        Fill<int>(cells, false);
        long changed = 0;
        for (int step = 0; step < 8; step++, (cells, next) = (next, cells))
            for (int y = 1; y < Side - 1; y++)
                for (int x = 1; x < Side - 1; x++)
                {
                    int i = y * Side + x, around = (cells[i - 1] & 1) + (cells[i + 1] & 1) + (cells[i - Side] & 1) + (cells[i + Side] & 1);
                    next[i] = around == 1 || around == 2 ? 1 : 0;
                    changed += next[i] ^ cells[i] & 1;
                }
        Console.WriteLine(changed);
    }
}
