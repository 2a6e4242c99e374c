// Calls every public method of the numeric types on awkward and random values, and prints a digest for each type.
// With an argument it also prints each call.
using System;
using System.Buffers.Binary;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Program
{
    const int Calls = 48;

    static readonly Type[] Swept =
    [
        typeof(Math), typeof(MathF), typeof(BitOperations), typeof(BinaryPrimitives), typeof(BitConverter), typeof(Convert),
        typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long), typeof(ulong),
        typeof(nint), typeof(nuint), typeof(Half), typeof(float), typeof(double), typeof(decimal), typeof(Int128), typeof(UInt128),
        typeof(BigInteger), typeof(Complex), typeof(TimeSpan), typeof(System.Threading.Interlocked),
    ];

    // Results that depend on the platform's C library or processor, or that are seeded at random.
    static readonly string[] Unstable = ["Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Exp", "Log", "Pow", "Cbrt", "Root", "Estimate", "Native", "Hash", "Polar", "Phase"];

    static ulong state;

    static ulong Next() => (state = state * 6364136223846793005 + 1442695040888963407) ^ state >> 29;

    static long Integer() => (Next() % 6) switch
    {
        0 => (long)(Next() % 5) - 2,
        1 => (1L << (int)(Next() % 64)) - (long)(Next() % 2),
        2 => (long)Next() >> (int)(Next() % 64),
        3 => (uint)Next() | 0x80000000,
        4 => (long)(Next() % 30),
        _ => (long)Next(),
    };

    static double Real() => (Next() % 12) switch
    {
        0 => new[] { double.NaN, -0.0, 0, double.PositiveInfinity, double.NegativeInfinity, double.Epsilon }[Next() % 6],
        < 4 => Integer(),
        < 8 => (Integer() % 1000) / 4.0,
        _ => Math.ScaleB(Integer(), (int)(Next() % 200) - 130),
    };

    static object Make(Type t) => t.IsByRef ? Make(t.GetElementType()) : t.Name switch
    {
        "Boolean" => Integer() > 0,
        "SByte" => (sbyte)Integer(), "Byte" => (byte)Integer(), "Int16" => (short)Integer(), "UInt16" => (ushort)Integer(), "Char" => (char)Integer(),
        "Int32" => (int)Integer(), "UInt32" => (uint)Integer(), "Int64" => Integer(), "UInt64" => (ulong)Integer(),
        "IntPtr" => (nint)Integer(), "UIntPtr" => (nuint)Integer(),
        "Half" => (Half)Real(), "Single" => (float)Real(), "Double" => Real(),
        "Decimal" => new decimal((int)Integer(), Next() % 2 == 0 ? 0 : (int)Integer(), Next() % 3 == 0 ? (int)Integer() : 0, Next() % 2 == 0, (byte)(Next() % 29)),
        "Int128" => (Int128)Integer() * Integer(), "UInt128" => (UInt128)(ulong)Integer() * (ulong)Integer(),
        "BigInteger" => (BigInteger)Integer() * Integer() * Integer() + Integer(),
        "Complex" => new Complex(Real(), Real()), "TimeSpan" => new TimeSpan(Integer()),
        "MidpointRounding" => (MidpointRounding)(Next() % 5),
        _ => null,
    };

    static bool IsSwept(MethodInfo m) =>
        !m.IsGenericMethod && !m.ReturnType.IsByRefLike && m.GetParameters().All(p => Make(p.ParameterType) != null) &&
        (m.Name.Contains("Single") || m.Name == "Log2" && Make(m.ReturnType) is not (double or float or Half) || !Unstable.Any(m.Name.Contains)) &&
        !(m.DeclaringType == typeof(BigInteger) && m.GetParameters().Skip(1).Any(p => p.ParameterType == typeof(int)));

    static string Call(MethodInfo m)
    {
        object self = m.IsStatic ? null : Make(m.DeclaringType);
        object[] args = [.. m.GetParameters().Select(p => Make(p.ParameterType))];
        object result;
        try { result = m.Invoke(self, BindingFlags.DoNotWrapExceptions, null, args, null); }
        catch (Exception e) { result = e.GetType().Name; }
        return $"{self} ({string.Join(", ", args)}) {(result is Array items ? string.Join(" ", items.Cast<object>()) : result)}";
    }

    static uint Digest(uint digest, string text) => text.Aggregate(digest, (d, c) => (d ^ c) * 16777619);

    static void Main(string[] args)
    {
        foreach (var type in Swept)
        {
            var methods = type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance | BindingFlags.DeclaredOnly)
                .Where(IsSwept).OrderBy(m => m.ToString(), StringComparer.Ordinal).ToList();
            uint digest = 0;
            foreach (var m in methods)
            {
                state = Digest(1, m.ToString());
                for (int i = 0; i < Calls; i++)
                {
                    string line = Call(m);
                    digest = Digest(digest, line);
                    if (args.Length > 0)
                        Console.WriteLine($"{type.Name} {m}: {line}");
                }
            }
            Console.WriteLine($"{type.Name}: {digest:x8}");
        }
    }
}
