// Methods that the compiler expands in line, called directly and through delegates.
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
using System.Threading;

enum Small : sbyte { Low = -3, High = 100 }
[Flags] enum Wide : ulong { One = 1, Top = 1UL << 63 }
record struct Halves(int Low, int High);
struct Plain { public int N; public string S; }
ref struct OnStack { }
class Animal { public override string ToString() => "animal"; }
class Cat : Animal { public override string ToString() => "cat"; }

static unsafe class Program
{
    static readonly long Settled = Hide(1L << 40);
    static readonly string Frozen = "frozen";

    [MethodImpl(MethodImplOptions.NoInlining)] static T Hide<T>(T value) => value;
    static void Say(string name, params object[] words) => Console.WriteLine(name + ": " + string.Join(" ", words));

    static string Thrown(Action action)
    {
        try { action(); return "nothing"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static bool IsNull<T>(T value) where T : allows ref struct => value == null;
    static int AsInt<T>(T value) => value is int n ? n : -1;
    static bool IsComparable<T>(T value) => value is IComparable;
    static string AsString(object o) => (string)o;

    static string Describe<T>() =>
        $"{typeof(T).IsValueType}/{typeof(T).IsEnum}/{typeof(T).IsPrimitive}/{typeof(T).IsGenericType}/" +
        $"{typeof(T) == typeof(int)}/{typeof(int?).IsAssignableFrom(typeof(T))}/{typeof(T).IsAssignableTo(typeof(IComparable))}/" +
        $"{RuntimeHelpers.IsReferenceOrContainsReferences<T>()}/{Unsafe.SizeOf<T>()}";

    static void Types()
    {
        Say("typeof", Describe<int>(), Describe<Small>(), Describe<int?>(), Describe<string>(), Describe<Plain>(), Describe<int[]>());
        object cat = Hide<object>(new Cat());
        Say("GetType", cat.GetType() == typeof(Cat), cat.GetType() == typeof(Animal), typeof(Cat) != cat.GetType(),
            Hide<int?>(3).GetType() == typeof(int), Thrown(() => Hide(Hide<int?>(null).GetType() == typeof(int))));
        Say("box", IsNull(1), IsNull<int?>(null), IsNull<int?>(1), IsNull(new OnStack()), AsInt(4), AsInt<int?>(5), AsInt<int?>(null),
            AsInt(6L), IsComparable(1), IsComparable(new Plain()), IsComparable<int?>(null));
        Say("unbox", (int?)Hide<object>(7), (int?)Hide<object>(null) == null, (sbyte)Hide<object>(Small.Low),
            Thrown(() => Hide((sbyte?)Hide<object>(Small.Low))), Thrown(() => Hide((int)Hide<object>(7u))));
        object either = Hide(true) ? cat : "text";
        Say("a cast on one path", Hide(false) ? AsString(either) : either.ToString());
        Say("enums", Hide(Wide.Top | Wide.One).HasFlag(Wide.Top), Hide(Wide.One).HasFlag(Wide.Top), Hide(Small.Low).GetHashCode(),
            Comparer<Small>.Default.Compare(Small.Low, Small.High), Comparer<Wide>.Default.Compare(Wide.Top, Wide.One),
            EqualityComparer<Small>.Default.Equals(Small.Low, Small.Low), EqualityComparer<Halves>.Default.Equals(new(1, 2), new(1, 3)));
        Say("read-only statics", Settled, Frozen.Length, string.Empty.Length);
    }

    static void Memory()
    {
        int[] numbers = { 1, 2, 3, 4, 5 };
        ref int first = ref MemoryMarshal.GetArrayDataReference(numbers), last = ref Unsafe.Add(ref first, Hide(4));
        GC.Collect();
        Say("Unsafe", last, Unsafe.Subtract(ref last, 1), Unsafe.Add(ref last, Hide(-2)), Unsafe.AddByteOffset(ref first, 4),
            Unsafe.ByteOffset(ref last, ref first), Unsafe.AreSame(ref first, ref numbers[0]), Unsafe.IsAddressLessThan(ref first, ref last),
            Unsafe.IsNullRef(ref Unsafe.NullRef<int>()), Unsafe.ReadUnaligned<Halves>(ref Unsafe.Add(ref Unsafe.As<int, byte>(ref first), 3)));
        Say("BitCast", Unsafe.BitCast<float, int>(Hide(1f)), Unsafe.BitCast<long, Halves>(Hide(-2L)), Unsafe.BitCast<byte, sbyte>(Hide((byte)200)),
            BitConverter.Int64BitsToDouble(Hide(1L << 62)), Thrown(() => Unsafe.BitCast<int, long>(1)));
        byte* bytes = stackalloc byte[8];
        Unsafe.InitBlock(bytes, 7, Hide(8u));
        Unsafe.CopyBlock(ref Unsafe.As<int, byte>(ref first), ref *bytes, 5);
        Unsafe.CopyBlock(null, null, Hide(0u));
        Say("blocks", numbers[0], numbers[1], Thrown(() => Unsafe.InitBlock(null, 1, Hide(100u))));
        object boxed = 1;
        Unsafe.Unbox<int>(boxed)++;
        ReadOnlySpan<long> constants = [1, -2, 3];
        Say("spans", boxed, constants[1], constants.Length, "abc"[Hide(2)], Thrown(() => Hide(numbers.AsSpan()[Hide(5)])),
            Thrown(() => Hide("abc"[Hide(-1)])), Thrown(() => Hide(Hide<string>(null).Length)));
        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        object[,] cats = new Cat[1, 1];
        Say("grids", grid[1, 2], Thrown(() => grid[0, Hide(3)]++), Thrown(() => cats[0, 0] = new Animal()));
    }

    static void Atomics()
    {
        sbyte small = -1;
        ushort word = 65535;
        long wide = 5;
        double real = 1.5;
        var holder = new string[] { "a" };
        Say("Interlocked", Interlocked.Exchange(ref small, (sbyte)-2), Interlocked.CompareExchange(ref small, (sbyte)3, (sbyte)-2), small,
            Interlocked.CompareExchange(ref word, (ushort)1, (ushort)2), Interlocked.Add(ref wide, 1L << 40), Interlocked.Exchange(ref real, 2),
            Interlocked.CompareExchange(ref holder[0], new string('b', 2), "a"), Thrown(() => Interlocked.Increment(ref Unsafe.NullRef<int>())));
        GC.Collect();
        Say("exchanged", holder[0]);
    }

    static void Numbers()
    {
        foreach (ulong n in new ulong[] { 0, 1, 0x80000000, 0xF0F0_0000_0000_0100 })
            Say("bits", BitOperations.PopCount(n), BitOperations.LeadingZeroCount(n), BitOperations.LeadingZeroCount((uint)n),
                BitOperations.TrailingZeroCount(n), BitOperations.TrailingZeroCount((int)n), BitOperations.Log2(n), BitOperations.Log2((uint)n),
                BitOperations.RotateRight(n, Hide(68)), BitOperations.RotateLeft((uint)n, 1), BinaryPrimitives.ReverseEndianness(n),
                Math.BigMul(n, n, out _), Math.BigMul((long)n, 3L, out _));
        foreach (decimal small in new[] { 3m, 4_000_000_000m, uint.MaxValue })
            Say("decimals", Hide(123456789012345678m) * small, small * Hide(1234567890.123456789012345m), Hide(decimal.MaxValue) / small);
        foreach (double x in new[] { -2.5, -0.4, 3.5, 1e30, double.NaN })
            Say("floats", Math.Round(x), Math.Floor(x), Math.Ceiling(x), MathF.Truncate((float)x), Math.Abs(x), Math.Sqrt(x),
                Math.FusedMultiplyAdd(x, x, -0.16));
        Say("estimates", Math.ReciprocalEstimate(Hide(4.0)), double.MultiplyAddEstimate(Hide(2.0), 3, 4), double.ConvertToIntegerNative<int>(Hide(-7.9)));
        Say("as methods", Hide<Func<double, double>>(Math.Sqrt)(9), Hide<Func<uint, int>>(BitOperations.PopCount)(7),
            Hide<Func<object, string>>(Unsafe.As<string>)("same"), Hide<Func<bool>>(RuntimeHelpers.IsReferenceOrContainsReferences<Plain>)());
    }

    static void Modes()
    {
        Vector128<float> one = Vector128.Create(1f);
        Say("comparison modes", Avx.Compare(one, one, Hide((FloatComparisonMode)31)).AsInt32(), Thrown(() => Avx.Compare(one, one, (FloatComparisonMode)32)),
            Thrown(() => Avx.CompareScalar(one, one, Hide((FloatComparisonMode)255))));
    }

    // The copies overlap both ways, and each length is a constant.
    static int Moved(int from, int to)
    {
        Span<byte> bytes = new byte[700];
        for (int i = 0; i < bytes.Length; i++) bytes[i] = (byte)i;
        Move(bytes, from, to, 1); Move(bytes[20..], from, to, 3); Move(bytes[40..], from, to, 7); Move(bytes[80..], from, to, 8);
        Move(bytes[120..], from, to, 15); Move(bytes[200..], from, to, 18); Move(bytes[300..], from, to, 33); Move(bytes[400..], from, to, 64);
        int hash = 0;
        foreach (byte b in bytes) hash = hash * 31 + b;
        return hash;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Move(Span<byte> bytes, int from, int to, int length) => bytes.Slice(from, length).CopyTo(bytes[to..]);

    // In a loop, so that the comparisons are inlined.
    static string Matches(string[] texts)
    {
        string found = "";
        foreach (string s in texts)
            found += s == "a" ? "1" : s == "abc" ? "3" : "abcdefg" == s ? "7" : s == "abcdefghijklmnop" ? "G" : s.AsSpan().StartsWith("abcde") ? "p" : "-";
        return found;
    }

    static void FewBytes()
    {
        Console.WriteLine($"moved {Moved(0, 2)} {Moved(5, 0)}");
        Console.WriteLine(Matches(Array.ConvertAll(",a,b,abc,abd,bbc,abcdefg,abcdefh,abcDefg,abcdefghijklmnop,abcdefghiJklmnop,abcd".Split(','), s => s == "" ? null : s)));
    }

    static void Main()
    {
        Types();
        Memory();
        Atomics();
        Numbers();
        Modes();
        FewBytes();
    }
}
