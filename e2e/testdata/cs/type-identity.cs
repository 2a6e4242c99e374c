// What is particular to a type: the bytes of its values, padding included, and its GUID.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Narrow { public byte A; public int B; }
struct Wide { public bool A; public double B; }
struct Trailing { public long A; public float B; }
struct Nested { public short A; public Narrow B; public byte C; }

namespace Named
{
    class Outer<T> { public struct Inner { } public interface IInner { T Get(); } }
    [Guid("12345678-9abc-def0-1234-56789abcdef0")] class Marked { }
    interface IEmpty { }

    unsafe interface IVaried
    {
        static int Count;
        string Name { get; }
        void Numbers(bool a, char b, sbyte c, byte d, short e, ushort f, uint g, long h, ulong i, float j, double k, nint l, nuint m);
        List<Guid>[] Shapes(ref object a, out int[,] b, in Narrow c, void* d, delegate*<int, void> e, int f = 1);
        void Generic<T>();
        [ComVisible(false)] void Hidden();
        internal void Internal();
        static void Static() { }
    }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Pass<T>(T value) => value;

    static void Copy<TBits, T>(TBits bits) where TBits : struct where T : struct
    {
        T value = Unsafe.BitCast<TBits, T>(bits);
        T[] array = [value];
        object box = value;
        T read = MemoryMarshal.Read<T>(MemoryMarshal.AsBytes(new ReadOnlySpan<TBits>(in bits)));
        Console.Write(typeof(T).Name + ":");
        foreach (T copy in new[] { value, Pass(value), array[0], (T)box, read })
            Console.Write(" " + Unsafe.BitCast<T, TBits>(copy).Equals(bits));
        Console.WriteLine();
    }

    static void Main()
    {
        const long word = 0x1122334455667788;
        UInt128 pair = new(word, 0x99aabbccddeeff01);
        Copy<long, Narrow>(word);
        Copy<long, KeyValuePair<byte, int>>(word);
        Copy<UInt128, Wide>(pair);
        Copy<UInt128, Trailing>(pair);
        Copy<UInt128, Nested>(pair);
        Console.WriteLine(Unsafe.BitCast<Narrow, long>(Pass(new Narrow { A = 1, B = 2 })).ToString("x"));
        Console.WriteLine(Unsafe.BitCast<(int, byte), long>(Pass<(int, byte)>(default)));

        foreach (Type type in new[]
        {
            typeof(Program), typeof(Named.Outer<>), typeof(Named.Outer<int>.Inner), typeof(Named.Outer<int>.IInner), typeof(Named.Marked),
            typeof(Named.IEmpty), typeof(Named.IVaried), typeof(int), typeof(Uri), typeof(IDisposable), typeof(IList<>), typeof(int[]), typeof(int*),
        })
        {
            Console.WriteLine($"{type}: {type.GUID}");
        }
    }
}
