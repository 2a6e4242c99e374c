// Every public static method of a top-level class is run on the CPU and in the
// simulator, with awkward arguments, and must give the same result, leave the
// same in its buffers and throw the same. A buffer has 64 elements.
using System;
using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

public static class Integers
{
    public static int Arithmetic(int a, int b) => (a + b) * (a - b) ^ (-a | ~b & 0x55AA);
    public static long Arithmetic(long a, long b) => (a + b) * (a - b) ^ (-a | ~b & 0x55AA55AA55AA);
    public static int Divide(int a, int b) => a / b;
    public static int Remainder(int a, int b) => a % b;
    public static uint Divide(uint a, uint b) => a / b + a % b * 3;
    public static long Divide(long a, long b) => a / b;
    public static long Remainder(long a, long b) => a % b;
    public static ulong Divide(ulong a, ulong b) => a / b + a % b * 3;
    public static int ByConstants(int a) => a / 7 + a % 10 * 3 + a / -8 + a % 16 + (int)((uint)a / 7 + (uint)a % 1000);
    public static long ByConstants(long a) => a / 7 + a % 10 * 3 + a / -8 + (long)((ulong)a / 7 + (ulong)a % 1000);
    public static int Shift(int a, int n) => (a << n) + (a >> n) * 3 + (a >>> n) * 5 + (a << 35);
    public static long Shift(long a, int n) => (a << n) + (a >> n) * 3 + (a >>> n) * 5 + (a >> 70);
    public static long Widen(int a, int b) => (long)a * b + ((long)a << 5) + (long)((ulong)(uint)a * (uint)b) + a * 3000000000L + ((long)(uint)b << 31) + (uint)a * -4L;
    public static int Narrow(long a) => (sbyte)a + (byte)(a >> 3) + (short)(a >> 5) + (ushort)(a >> 9) + (int)(a >> 20);
    public static sbyte Small(sbyte a, byte b, short c, char d, bool e) => (sbyte)(e ? a + b >> 1 : c - d >> 9);
    public static int Compare(int a, int b) => (a < b ? 1 : 0) | ((uint)a <= (uint)b ? 2 : 0) | (a == b ? 4 : 0) | (a >= b ? 8 : 0) | ((uint)a > (uint)b ? 16 : 0);
    public static int Compare(long a, long b) => a.CompareTo(b) * 4 + ((ulong)a).CompareTo((ulong)b);
    public static long Limits(int a, long b) => Math.Min(a, 5) + Math.Max(b, -3) + Math.Sign(b) + Math.Abs(a);
    public static int Clamp(int a, int b) => Math.Clamp(a, -1, b);
    public static long High(long a, long b) => Math.BigMul(a, b, out long low) ^ low ^ (long)Math.BigMul((ulong)a, (ulong)b, out _) * 3;
    public static long Wide(long a, long b) => (long)(((Int128)a * b + a) >> 50);
    public static int Bits(uint a) => BitOperations.PopCount(a) | BitOperations.LeadingZeroCount(a) << 8 | BitOperations.TrailingZeroCount(a) << 16 | BitOperations.Log2(a) << 24;
    public static int Bits(ulong a) => BitOperations.PopCount(a) | BitOperations.LeadingZeroCount(a) << 8 | BitOperations.TrailingZeroCount(a) << 16 | BitOperations.Log2(a) << 24;
    public static ulong Powers(uint a, ulong b) => BitOperations.RoundUpToPowerOf2(a) + BitOperations.RoundUpToPowerOf2(b) + (BitOperations.IsPow2(b) ? 1u : 0);
    public static uint Rotate(uint a, int n) => BitOperations.RotateLeft(a, n) + BitOperations.RotateRight(a, n) * 3 + BitOperations.RotateLeft(a, 7);
    public static ulong Rotate(ulong a, int n) => BitOperations.RotateLeft(a, n) + BitOperations.RotateRight(a, n) * 3 + BitOperations.RotateLeft(a, 40);
    public static long Swap(long a) => BinaryPrimitives.ReverseEndianness(a) + BinaryPrimitives.ReverseEndianness((int)a) + BinaryPrimitives.ReverseEndianness((short)a);
}

public static class Checked
{
    public static int Add(int a, int b) => checked(a + b);
    public static int Subtract(int a, int b) => checked(a - b);
    public static int Multiply(int a, int b) => checked(a * b);
    public static uint Add(uint a, uint b) => checked(a + b);
    public static uint Subtract(uint a, uint b) => checked(a - b);
    public static uint Multiply(uint a, uint b) => checked(a * b);
    public static long Add(long a, long b) => checked(a + b);
    public static long Subtract(long a, long b) => checked(a - b);
    public static long Multiply(long a, long b) => checked(a * b);
    public static ulong Add(ulong a, ulong b) => checked(a + b);
    public static ulong Subtract(ulong a, ulong b) => checked(a - b);
    public static ulong Multiply(ulong a, ulong b) => checked(a * b);
    public static int FromConstant(int a) => checked(5 - a + 7 * a);
    public static sbyte ToSByte(long a) => checked((sbyte)a);
    public static uint ToUInt(long a) => checked((uint)a);
    public static int ToInt(double a) => checked((int)a);
    public static ulong ToULong(float a) => checked((ulong)a);
}

public static class Floats
{
    public static float Unfused(float a, float b, float c) => a * b + c;
    public static double Unfused(double a, double b, double c) => a * b - c;
    public static float Fused(float a, float b, float c) => MathF.FusedMultiplyAdd(a, b, c);
    public static double Fused(double a, double b, double c) => Math.FusedMultiplyAdd(a, b, c);
    public static float Divide(float a, float b) => -a / MathF.Sqrt(MathF.Abs(b));
    public static double Divide(double a, double b) => -a / Math.Sqrt(Math.Abs(b));
    public static float Remainder(float a, float b) => a % b;
    public static double Remainder(double a, double b) => a % b;
    public static int Compare(float a, float b) => (a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0) | (!(a > b) ? 16 : 0) | (!(a >= b) ? 32 : 0);
    public static int Compare(double a, double b) => a > b ? 1 : a < b ? 2 : a == b ? 3 : !(a >= 1) ? 4 : 5;
    public static int Classify(double a) => (double.IsNaN(a) ? 1 : 0) | (double.IsInfinity(a) ? 2 : 0) | (double.IsNegative(a) ? 4 : 0) | (double.IsSubnormal(a) ? 8 : 0);
    public static double Min(double a, double b) => Math.Min(a, b);
    public static float Max(float a, float b) => MathF.Max(a, b);
    public static float CopySign(float a, float b) => MathF.CopySign(a, b);
    public static int Sign(double a) => Math.Sign(a);
    public static double Scale(double a, short n) => Math.ScaleB(a, n) + Math.ILogB(a);
    public static double Round(double a, byte how) => (how % 6) switch { 0 => Math.Round(a), 1 => Math.Floor(a), 2 => Math.Ceiling(a), 3 => Math.Truncate(a), 4 => Math.Round(a, MidpointRounding.AwayFromZero), _ => Math.Round(a, 2) };
    public static float Round(float a, byte how) => (how % 4) switch { 0 => MathF.Round(a), 1 => MathF.Floor(a), 2 => MathF.Ceiling(a), _ => MathF.Truncate(a) };
    public static float ThroughHalf(float a) => float.IsNaN(a) ? a : (float)(Half)a;
    public static int ToInt(float a) => (int)a;
    public static int ToInt(double a) => (int)a;
    public static uint ToUInt(float a) => (uint)a;
    public static uint ToUInt(double a) => (uint)a;
    public static long ToLong(float a) => (long)a;
    public static long ToLong(double a) => (long)a;
    public static ulong ToULong(float a) => (ulong)a;
    public static ulong ToULong(double a) => (ulong)a;
    public static int ToSmall(double a) => (byte)a + (short)a * 256;
    public static float ToFloat(long a, byte from) => (from % 4) switch { 0 => (float)a, 1 => (float)(ulong)a, 2 => (float)(int)a, _ => (float)(uint)a };
    public static double ToDouble(long a, byte from) => (from % 4) switch { 0 => (double)a, 1 => (double)(ulong)a, 2 => (double)(int)a, _ => (double)(uint)a };
    public static float ToFloat(double a) => (float)a;
    public static double ToDouble(float a) => a;
    public static long Bits(double a, float b) => BitConverter.DoubleToInt64Bits(a) + BitConverter.SingleToInt32Bits(b);
}

public static class Functions
{
    public static double Exp(double a) => Math.Exp(a);
    public static double Log(double a) => Math.Log(a);
    public static double Log2(double a) => Math.Log2(a);
    public static double Log10(double a) => Math.Log10(a);
    public static double Cbrt(double a) => Math.Cbrt(a);
    public static double Sin(double a) => Math.Sin(a);
    public static double Cos(double a) => Math.Cos(a);
    public static double Tan(double a) => Math.Tan(a);
    public static double Asin(double a) => Math.Asin(a);
    public static double Acos(double a) => Math.Acos(a);
    public static double Atan(double a) => Math.Atan(a);
    public static double Sinh(double a) => Math.Sinh(a);
    public static double Cosh(double a) => Math.Cosh(a);
    public static double Tanh(double a) => Math.Tanh(a);
    public static double Asinh(double a) => Math.Asinh(a);
    public static double Acosh(double a) => Math.Acosh(a);
    public static double Atanh(double a) => Math.Atanh(a);
    public static double Pow(double a, double b) => Math.Pow(a, b);
    public static double Atan2(double a, double b) => Math.Atan2(a, b);
    public static double Log(double a, double b) => Math.Log(a, b);
    public static double Remainder(double a, double b) => Math.IEEERemainder(a, b);
    public static double Others(double a, double b) => double.Hypot(a, b) + double.SinPi(a) + double.Exp2(b);
    public static (double, double) SinCos(double a) => Math.SinCos(a);
    public static (float, float, float, float) Single(float a, float b) => (MathF.Exp(a), MathF.Log(b), MathF.Pow(a, b), MathF.Atan2(a, b));
    public static void Waves(Span<float> s) { for (int i = 0; i < 4; i++) s[i] = MathF.Sin(s[i]) * MathF.Cos(s[i + 4]) + MathF.Tanh(s[i + 8]); }
}

public static class Control
{
    public static int Switch(int a)
    {
        switch (a)
        {
            case 0: return 10;
            case 1: case 2: return a * 7;
            case 3: a += 5; goto case 5;
            case 5: return a + 100;
            case 7: return -a;
            case 1000: return 1;
            default: return a / 2;
        }
    }

    public static long Swaps(byte n, long a, long b)
    {
        for (int i = 0; i < n; i++)
            (a, b) = (b, a + (i & 1));
        return a * 3 + b;
    }

    public static int Nested(byte n)
    {
        int sum = 0, last = 0;
        for (int i = 0; i < n % 20; i++)
            for (int j = i; ; j++)
            {
                last = sum;
                if (j % 3 == 1) continue;
                if (j > 12) break;
                sum += i * j;
            }
        return sum * 1000 + last;
    }

    public static int Finally(int a)
    {
        int x = 1;
        try
        {
            try { if (a > 5) return x; x = 100 / a; }
            finally { x += 3; }
        }
        finally { x *= 2; }
        return x;
    }

    public static int Fibonacci(byte n) => Fib(n % 12);
    static int Fib(int n) => n < 2 ? n : Fib(n - 1) + Fib(n - 2);

    public static bool Even(byte n) => IsEven(n % 50);
    [MethodImpl(NoInlining)] static bool IsEven(int n) => n == 0 || IsOdd(n - 1);
    [MethodImpl(NoInlining)] static bool IsOdd(int n) => n != 0 && IsEven(n - 1);

    public static double Arguments(sbyte a, ushort b, float c, long d) => Mixed(a, b, c, d, a < 0, 2.5) + Nothing();
    [MethodImpl(NoInlining)] static short Mixed(sbyte a, ushort b, float c, long d, bool e, double f) => (short)(e ? a + b + d : (int)(c * f));
    [MethodImpl(NoInlining)] static int Nothing() => 4;

    public static int Throws(int a)
    {
        if (a == 1) throw new InvalidOperationException();
        if (a == 2) throw new ArgumentException($"{a} is {a * 0.5:F2}", nameof(a));
        if (a == 3) Fail("three");
        if (a == 5) throw Made(a);
        if (a == 7) throw new Custom(a > 0 ? "plus" : "minus");
        if (a == 8) FailPlainly();
        ArgumentOutOfRangeException.ThrowIfNegative(a);
        return a;
    }
    static void Fail(string why) => throw new NotSupportedException(why);
    static void FailPlainly() => throw new TimeoutException();
    static Exception Made(int a) => new FormatException("bad " + a);
    class Custom(string message) : Exception(message);

    public static void WritesThenThrows(Span<int> to, int a)
    {
        if (a < 0)
        {
            to[0] = Math.Max(a, -5);
            throw new ArithmeticException("negative: " + a);
        }
        to[1] = a;
    }

    public static int Nullable(int a)
    {
        int? b = a > 0 ? a : null;
        return a % 2 == 0 ? b ?? 9 : b.Value;
    }

    static ReadOnlySpan<byte> Bytes => [3, 1, 4, 1, 5, 9, 2, 6];
    static ReadOnlySpan<double> Doubles => [0.5, -1e300, double.Epsilon];
    public static double Tables(int i) => Bytes[i] + Doubles[i % 3] + "text"u8[i & 3];
}

public static class Structs
{
    public record struct Pair(int A, double B);
    public struct Rgb { public byte R, G, B; }
    public struct Five { public byte A, B, C, D, E; }
    public struct Six { public float A, B, C, D, E, F; }
    public struct Seven { public short A, B, C, D, E, F, G; }
    public struct Large { public Six First; public float Weight; public Six Second; public short Tag; }
    public struct Float4 { public float X, Y, Z, W; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public struct Packed { public byte A; public long B; public short C; public double D; public Pair E; public Large F; }
    [StructLayout(LayoutKind.Explicit)]
    public struct Union { [FieldOffset(0)] public long Whole; [FieldOffset(1)] public short Odd; [FieldOffset(4)] public int High; }
    [InlineArray(100)] struct Hundred { int element; }
    public struct Empty { }

    [MethodImpl(NoInlining)] static T Same<T>(T value) => value;
    [MethodImpl(NoInlining)] static void Assign<T>(ref T to, in T from) => to = from;

    public static Pair PassPair(Pair p) => Same(p with { A = p.A + 1 });
    public static Rgb PassRgb(Rgb c, Empty e) { Same(e); return Same(c); }
    public static Five PassFive(byte pad, Five f) { f.C += pad; return Same(f); }
    public static Six PassSix(Six s) { s.E = s.A; return Same(s); }
    public static Seven PassSeven(Seven s) => Same(s);
    public static Large PassLarge(Large l) { l.Second = l.First; return Same(Same(l)); }
    public static Packed PassPacked(Packed p) { p.B += p.C; return Same(p); }
    public static long Overlay(long a) { var u = new Union { Whole = a }; u.Odd++; return Same(u).Whole + u.High; }
    public static long Tuple(int a, long b) { var (x, y, z) = Same((a, b, (byte)a)); return x + y * z; }
    public static bool Equal(Pair a, Pair b) => a.A.Equals(b.A) || a.B.Equals(b.B);

    public static void Kernel(byte a, Five f, short b, Large l, bool c, Packed p, Span<long> to) =>
        to[0] = a + f.E + b + l.Tag + (c ? p.B : p.E.A) + (long)l.Second.F;
    public static void CopyFive(Span<Five> s, byte i) { s[i % 64] = s[1]; Assign(ref s[3], s[5]); s[7] = default; }
    public static void CopySix(Span<Six> s, byte i) { s[i % 64] = s[1]; Assign(ref s[3], s[5]); s[7] = default; }
    public static void CopyLarge(Span<Large> s, byte i) { var l = s[1]; l.Weight = i; s[i % 64] = i > 9 ? l : s[2]; s[9] = default; s[11] = Same(s[13]); }
    public static void CopyPacked(Span<Packed> s, byte i)
    {
        s[i % 64].B += s[1].C;
        s[2].D = s[3].D;
        s[4].E.A = s[5].E.A;
        s[6].E = s[7].E;
        s[9].F = Same(s[10].F);
        s[11].F.First.C = s[12].F.Weight;
        s[13] = s[14];
        s[15].F = default;
    }
    public static void Scale(ReadOnlySpan<Float4> from, Span<Float4> to, float by, int i)
    {
        var v = from[i];
        to[i] = new Float4 { X = v.X * by, Y = v.Y * by, Z = v.Z * by, W = v.W * by };
    }

    public static int Inline(int i, int j)
    {
        var h = new Hundred();
        h[i] = 7;
        var copy = h;
        h[5] = 1;
        return copy[j] + h[j] + Same(copy)[5];
    }

    public ref struct Views { public int Count; public ReadOnlySpan<short> From; public Span<long> To; public unsafe int* Extra; }
    public static unsafe void ThroughViews(Views v) => v.To[v.Count & 63] = v.From[3] + v.Extra[2];

    public static float Vectors(Vector3 a, Vector3 b) => (a * 2 - b).Y + Same(a + b).Z;
    public static Vector3 Transform(Vector3 a, Matrix4x4 m, float t) => Vector3.Lerp(Vector3.Transform(a, m), a, t);
    public static void Vectors(Span<Vector4> s, Span<Vector2> t, int i) { s[i] = s[i] * 3 + s[1]; t[1] -= t[2]; }
    public static double Complexes(double a, double b) => (new Complex(a, b) * new Complex(b, 2) + 1).Imaginary;
}

public static class Generics
{
    interface IOperation<T> { T Apply(T a, T b); }
    struct Weighted(int weight) : IOperation<int> { public int Apply(int a, int b) => a * weight + b; }
    struct Larger<T> : IOperation<T> where T : IComparable<T> { public T Apply(T a, T b) => a.CompareTo(b) > 0 ? a : b; }

    static T Fold<T, TOperation>(ReadOnlySpan<T> values, TOperation operation) where TOperation : IOperation<T>
    {
        T result = values[0];
        foreach (T value in values[1..])
            result = operation.Apply(result, value);
        return result;
    }

    static T Sum<T>(ReadOnlySpan<T> values) where T : INumber<T>
    {
        T sum = T.Zero;
        foreach (T value in values)
            sum += value * T.CreateTruncating(3);
        return sum;
    }

    static int Size<T>(T value) => typeof(T) == typeof(int) ? (int)(object)value : Unsafe.SizeOf<T>();

    public static int Fold(ReadOnlySpan<int> values, int weight) => Fold(values, new Weighted(weight));
    public static long Largest(ReadOnlySpan<long> values) => Fold(values, new Larger<long>());
    public static short Sum(ReadOnlySpan<short> values) => Sum<short>(values);
    public static float Sum(ReadOnlySpan<float> values) => Sum<float>(values[..3]);
    public static int Sizes(int a) => Size(a) + Size(1.0);
    public static byte Saturate(double a) => byte.CreateSaturating(a);
}

public static unsafe class Memory
{
    public static int Index(ReadOnlySpan<sbyte> s, int i) => s[i] + s[^1];
    public static void Slice(Span<ushort> s, int start, int length) { foreach (ref ushort x in s.Slice(start, length)) x += 3; }
    public static void Copy(Span<byte> s, byte from, byte to) => s.Slice(from % 40, 24).CopyTo(s[(to % 48)..]);
    public static void Copy(Span<int> s, Span<int> t, int n) { s[..n].CopyTo(t); t[..8].CopyTo(t[3..]); }
    public static void Fill(Span<short> s, Span<long> t, byte n) { s[1..(n % 64 | 1)].Fill(n); s[3..6].Clear(); t[..n].Clear(); }
    public static void Reverse(Span<int> s, Span<float> t) { s.Reverse(); t[1..].Reverse(); }
    public static int Search(ReadOnlySpan<int> s, int x) => s.IndexOf(x) + (s.Contains(1) ? 100 : 0) + (s[..2].SequenceEqual(s[2..4]) ? 1000 : 0);
    public static long Unaligned(Span<byte> s, byte i) => BinaryPrimitives.ReadInt64BigEndian(s[i..]) + BitConverter.ToInt16(s[(i + 1)..]) + MemoryMarshal.Read<int>(s[3..]);
    public static void Unaligned(Span<byte> s, byte i, long a) { BinaryPrimitives.WriteInt64LittleEndian(s[i..], a); MemoryMarshal.Write(s[1..], 1.5f); }
    public static void Blocks(Span<byte> s, byte n) { Unsafe.CopyBlockUnaligned(ref s[1], ref s[20], 8); Unsafe.InitBlockUnaligned(ref s[33], n, n % 20u); Unsafe.InitBlock(ref s[55], 0, 7); }
    public static void Cast(Span<long> s, int i) => MemoryMarshal.Cast<long, short>(s)[i]++;

    public static void Pointers(double* to, float* from, byte n)
    {
        for (float* end = from + n % 64; from < end; from++)
            *to++ = *from + (end - from);
    }

    public static void Fixed(Span<int> s, byte n) { fixed (int* p = s[(n % 65)..]) p[0] = 5; }
    public static int Null(int a) { int x = 3; int* p = a > 0 ? &x : null; return p[0]; }

    public static int Stack(int i, int j)
    {
        Span<int> small = stackalloc int[8], large = stackalloc int[300];
        small[i] = 5;
        large[j] = 6;
        return small[j & 7] + large[i] + large[299];
    }

    [MethodImpl(NoInlining)] static void Increment(Span<int> s) => s[1]++;
    static ReadOnlySpan<int> Primes => [2, 3, 5, 7];

    public static void Spaces(Span<int> s, Span<int> t, byte which)
    {
        Span<int> own = stackalloc int[] { 1, 2, 3, 4 };
        Span<int> either = which % 2 == 0 ? s : own, global = which % 3 == 0 ? s : t;
        ReadOnlySpan<int> any = which % 5 == 0 ? Primes : either;
        Increment(own);
        Increment(s);
        either[2] += any[3];
        global[3] = own[1] + own[2];
    }

    public static void Interlock(Span<int> s, Span<long> t, int a)
    {
        int own = a;
        Interlocked.Add(ref own, 3);
        s[0] = Interlocked.Increment(ref s[1]) + Interlocked.Exchange(ref s[2], own) + Interlocked.CompareExchange(ref own, 1, 3) + own;
        t[0] = Interlocked.CompareExchange(ref t[1], 5, a > 0 ? t[1] : 0) + Interlocked.Or(ref t[2], a);
        Volatile.Write(ref s[3], Volatile.Read(ref s[4]) + Bump(ref own) + Bump(ref s[5]));
        Interlocked.MemoryBarrier();
    }
    [MethodImpl(NoInlining)] static int Bump(ref int x) => Interlocked.Decrement(ref x);
}

public static class Delegates
{
    delegate void Update(ref int x, in long by);

    static readonly Func<int, int> Square = x => x * x;

    static void Map<T>(Span<T> items, Func<T, T> f) { for (int i = 0; i < items.Length; i++) items[i] = f(items[i]); }
    static T Double<T>(T x) where T : INumber<T> => Apply(x, y => y + y);
    static T Apply<T>(T x, Func<T, T> f) => f(x);
    static int Negate(int x) => -x;
    [MethodImpl(NoInlining)] static int Twice(Func<int, int> f, int x) => f(f(x));

    public static void Lambda(Span<float> s) => Map(s, x => x * 2 + 1);
    public static void Method(Span<int> s) => Map(s, Negate);
    public static void Library(Span<double> s) => Map(s, Math.Floor);
    public static int Nested(int a) => Apply(a, x => Apply(x + 1, y => y * 3)) + Double(a) + Square(a);
    public static int Chosen(int a, int b) => Twice(a > b ? Negate : x => x / 7, a) + Twice(Square, b);
    public static int Null(int a) => Twice(a % 3 == 0 ? null : Negate, a);

    public static int Refs(int a, long b)
    {
        Update update = (ref int x, in long by) => x ^= (int)(by >> 3);
        update(ref a, b);
        return a;
    }
}

public static class Statics
{
    struct Range { public int Low; public long High; public double Step, A, B; }
    static class Size<T> { public static readonly int Bytes = Unsafe.SizeOf<T>(); }

    static readonly float Gain = 1f / 255;
    static readonly string Unused = Environment.MachineName;
    static readonly byte Shift = (byte)(Gain < 1 ? 3 : 4);
    static readonly double Semitone = Math.Pow(2, 1.0 / 12);
    static readonly Vector3 Up = Vector3.Normalize(new(1, 2, 2));
    static readonly Range Wide = new() { Low = -4, High = 1L << 40, Step = Semitone / 2 };

    public static double Numbers(int a) => (a >> Shift) * Gain * Semitone + Size<long>.Bytes + Size<short>.Bytes;
    public static double Structs(float a) => Up.Y * a + Up.Length() + Wide.Low + Wide.High * Wide.Step + Wide.A + Wide.B;
}
