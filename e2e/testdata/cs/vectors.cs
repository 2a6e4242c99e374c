// Calls every method of the x86 instruction sets and of the portable vector classes, by
// reflection and with many arguments, and prints a hash of the results for each name.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Vectors
{
    const int Rounds = 12, MemoryBytes = 1024;

    static readonly Type[] Lanes =
    [
        typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(int), typeof(uint),
        typeof(long), typeof(ulong), typeof(float), typeof(double),
    ];
    static readonly double[] Floats = [0, -0.0, 1, -1, 2.5, -3.5, 0.1, 3e9, -1e19, double.PositiveInfinity, double.NaN, 7, 100.25];
    static readonly long[] Integers = [0, 1, -1, 2, 3, 7, 127, 128, 255, 32768, int.MinValue, long.MinValue, long.MaxValue];
    static readonly byte* Memory = (byte*)NativeMemory.AlignedAlloc(MemoryBytes, 32);

    static ulong state, hash;

    static ulong Next() => (state = state * 6364136223846793005 + 1442695040888963407) >> 11;

    static void Mix(ulong bits) => hash = (hash ^ bits ^ bits >> 32) * 1099511628211;

    // Small numbers serve as indices and counts; the others are edges or arbitrary.
    static void Fill(byte* at, int bytes, Type lane, bool small)
    {
        for (int size = Marshal.SizeOf(lane), i = 0; i < bytes; i += size)
        {
            long bits = small ? (long)(Next() % 12) : Next() % 3 == 0 ? (long)(Next() * 7919) : Integers[Next() % 13];
            if (lane == typeof(float)) bits = BitConverter.SingleToInt32Bits(small ? bits : (float)Floats[Next() % 13]);
            if (lane == typeof(double)) bits = BitConverter.DoubleToInt64Bits(small ? bits : Floats[Next() % 13]);
            Buffer.MemoryCopy(&bits, at + i, size, size);
        }
    }

    static Type LaneOf(Type t) => t.IsGenericType ? t.GenericTypeArguments[0] : t.IsPrimitive ? t : typeof(float);

    static object Argument(ParameterInfo p, int round)
    {
        Type t = p.ParameterType;
        if (t.IsPointer) return Pointer.Box(Memory + MemoryBytes / 2, t);
        if (t.IsEnum) return Enum.ToObject(t, Next() % (ulong)Enum.GetValues(t).Length);
        if (p.Name == "scale") return (byte)(1 << round % 4);
        byte* bytes = stackalloc byte[64];
        Fill(bytes, RuntimeHelpers.SizeOf(t.TypeHandle), LaneOf(t), round % 3 == 0 || p.Name == "index");
        return RuntimeHelpers.Box(ref *bytes, t.TypeHandle);
    }

    sealed class Box { public byte First; }

    // Which NaN comes out depends on the order of operands, which a compiler may choose.
    static void MixValue(object value)
    {
        if (value is ITuple tuple)
        {
            for (int i = 0; i < tuple.Length; i++) MixValue(tuple[i]);
            return;
        }
        Type lane = LaneOf(value.GetType());
        var bytes = MemoryMarshal.CreateSpan(ref Unsafe.As<Box>(value).First, RuntimeHelpers.SizeOf(value.GetType().TypeHandle));
        if (lane == typeof(float))
            foreach (float x in MemoryMarshal.Cast<byte, float>(bytes)) Mix(float.IsNaN(x) ? 1 : BitConverter.SingleToUInt32Bits(x));
        else if (lane == typeof(double))
            foreach (double x in MemoryMarshal.Cast<byte, double>(bytes)) Mix(double.IsNaN(x) ? 1 : BitConverter.DoubleToUInt64Bits(x));
        else
            foreach (byte b in bytes) Mix(b);
    }

    static ulong Try(MethodInfo m)
    {
        (state, hash) = (1, 0);
        ParameterInfo[] parameters = m.GetParameters();
        Type pointee = parameters.FirstOrDefault(p => p.ParameterType.IsPointer)?.ParameterType.GetElementType();
        for (int round = 0; round < Rounds; round++)
        {
            if (pointee != null) Fill(Memory, MemoryBytes, pointee == typeof(void) ? typeof(byte) : pointee, false);
            object[] args = [.. parameters.Select(p => Argument(p, round))];
            if (round == 1 && args.Length == 2 && args[0].GetType() == args[1].GetType()) args[1] = args[0];
            try
            {
                if (m.Invoke(null, args) is { } result) MixValue(result);
            }
            catch (TargetInvocationException e)
            {
                Mix(e.InnerException is ArithmeticException ? 1 : (ulong)e.InnerException.GetType().Name.Length);
            }
            for (int i = 0; pointee != null && i < MemoryBytes; i += 8) Mix(*(ulong*)(Memory + i));
        }
        return hash;
    }

    static bool IsPlain(Type t) => !t.IsByRef && !t.IsByRefLike && !t.IsArray;

    // Some results differ between processors, or are left undefined.
    static bool IsDefined(string name) =>
        !name.Contains("Reciprocal") && !name.Contains("Unsafe") && !name.EndsWith("Native") && name != "CpuId";

    // The rest of the portable classes is the library's own code, made of these.
    static readonly string[] Portable = """
        Abs AddSaturate AndNot AsByte AsVector AsVector128 AsVector2 AsVector256 AsVector3 AsVector4 Ceiling ConditionalSelect
        ConvertToDouble ConvertToInt32 ConvertToSingle Create CreateScalar Dot Equals EqualsAll EqualsAny ExtractMostSignificantBits
        Floor FusedMultiplyAdd GetElement GetLower GetUpper GreaterThan GreaterThanAll GreaterThanOrEqual GreaterThanOrEqualAny
        LessThan LessThanOrEqual Load Max Min MultiplyAddEstimate Narrow Round Shuffle Sqrt Store SubtractSaturate Sum ToScalar
        ToVector256 Truncate WidenLower WidenUpper WithElement WithLower WithUpper
        """.Split((char[])null, StringSplitOptions.RemoveEmptyEntries);

    static IEnumerable<MethodInfo> Methods(Type t) =>
        t.IsGenericTypeDefinition ? Lanes.SelectMany(lane => Methods(t.MakeGenericType(lane))) :
        t.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly)
            .Where(m => IsDefined(m.Name) && m.GetParameters().All(p => IsPlain(p.ParameterType)))
            .Where(m => t.Namespace.EndsWith("X86") || t.IsGenericType || Portable.Contains(m.Name))
            .SelectMany(m => m.IsGenericMethodDefinition ? Lanes.Select(lane => m.MakeGenericMethod(lane)) : [m]);

    static void Main(string[] args)
    {
        Type[] sets =
        [
            typeof(X86Base), typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42), typeof(Avx),
            typeof(Avx2), typeof(Fma), typeof(Bmi1), typeof(Bmi2), typeof(Lzcnt), typeof(Popcnt), typeof(Aes), typeof(Pclmulqdq),
        ];
        Type[] portable = [typeof(Vector128), typeof(Vector128<>), typeof(Vector256), typeof(Vector256<>), typeof(Vector), typeof(Vector<>)];
        var methods = sets.Concat(sets.Select(t => t.GetNestedType("X64"))).Concat(portable).SelectMany(Methods);
        foreach (var group in methods.GroupBy(m => m.Name).OrderBy(g => g.Key, StringComparer.Ordinal))
        {
            // With an argument, each overload has a line of its own.
            if (args.Length != 0)
                foreach (MethodInfo m in group) Console.WriteLine($"{m.DeclaringType.Name} {m} {Try(m):x}");
            else
                Console.WriteLine($"{group.Key} {group.Count()} {group.Aggregate(0ul, (sum, m) => sum + Try(m)):x}");
        }
        foreach (Type lane in Lanes)
            typeof(Vectors).GetMethod(nameof(WithConstants)).MakeGenericMethod(lane).Invoke(null, null);
        Directly(Vector128.Create(1f, 4, 16, 64), Vector256.CreateSequence(10, 10), Vector256.CreateSequence<byte>(100, 1));
    }

    // Constant arguments choose other code than reflection does.
    public static void WithConstants<T>() where T : INumber<T>
    {
        var x = Vector128.CreateSequence(T.CreateTruncating(-3), T.CreateTruncating(5));
        var y = Vector256.CreateSequence(T.CreateTruncating(-70), T.CreateTruncating(9));
        Console.WriteLine($"{x[0]} {x[1]} {y[1]} {y[3]} {y.GetElement(Vector256<T>.Count - 1)} {x.WithElement(0, T.One)} {x.WithElement(1, T.One)}");
        Console.WriteLine($"{y.WithElement(2, T.Zero)} {y << 3} {y >> 3} {y >>> 67}");
        Console.WriteLine($"{x == Vector128<T>.Zero} {(y & ~y) == Vector256<T>.Zero} {(y & y) != Vector256<T>.Zero} {Vector128.CreateScalarUnsafe(x[1]).ToScalar()}");
        Console.WriteLine($"{Vector128.MinNative(x, Vector128<T>.One)} {Vector128.MaxNative(x, Vector128<T>.One)} {x.ToVector256Unsafe().GetLower()}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Directly(Vector128<float> floats, Vector256<int> ints, Vector256<byte> bytes)
    {
        Console.WriteLine(Vector128.Shuffle(floats, Vector128.Create(3, 4, -1, 0)));
        Console.WriteLine(Vector256.Shuffle(ints, Vector256.Create(7, 0, 8, 3, 4, 1, 6, -2)));
        Console.WriteLine(Vector256.Shuffle(ints.AsInt64(), Vector256.Create(1L, 0, 3, 3)).AsInt32());
        Console.WriteLine(Vector256.Shuffle(bytes, Vector256.Create(0x201F100F_00010203).AsByte()));
        Console.WriteLine($"{Avx2.Permute4x64(ints.AsInt64(), 0x1B).AsInt32()} {Sse41.Extract(floats, 2)} {Avx2.ShiftLeftLogical(ints, 200)}");
        Console.WriteLine($"{Vector128.Round(Sse.Reciprocal(floats) * 64)} {Vector128.Round(Sse.ReciprocalSqrtScalar(floats, floats) * 8)}");
        Console.WriteLine(X86Base.CpuId(1, 0).Ecx >> 28 & 1);
        Console.WriteLine(Vector4.Transform(new Vector4(1, 2, 3, 1), Matrix4x4.CreateTranslation(10, 20, 30) * Matrix4x4.CreateScale(2)));
        Console.WriteLine($"{Vector3.Cross(new(1, 2, 3), new(4, 5, 6))} {Vector2.Dot(new(1, 2), new(3, 4))} {new Quaternion(1, 2, 3, 4) * new Quaternion(0, 1, 0, 0)}");
    }
}
