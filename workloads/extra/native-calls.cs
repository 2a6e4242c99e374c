// Calls small functions of the C library with blittable arguments, so that the time is that of getting there and back.
using System;
using System.Runtime.InteropServices;

static unsafe class Program
{
    record struct Division(long Quotient, long Remainder);

    [DllImport("libc")] static extern int abs(int n);
    [DllImport("libc")] static extern Division ldiv(long a, long b);
    [DllImport("libc")] static extern nint strnlen(byte[] text, nint most);
    [DllImport("libm.so.6")] static extern double copysign(double magnitude, double sign);

    const int Calls = 100_000;

    static long Integers(int from)
    {
        long total = 0;
        for (int i = 0; i < Calls; i++)
            total += abs(from - i);
        return total;
    }

    static long Floats(int from)
    {
        double total = 0;
        for (int i = 0; i < Calls; i++)
            total += copysign(1, from - i);
        return (long)total;
    }

    static long Structs(int from)
    {
        long total = 0;
        for (int i = 0; i < Calls; i++)
            total += ldiv(from + i, 7).Remainder;
        return total;
    }

    static long Arrays(byte[] text)
    {
        long total = 0;
        for (int i = 0; i < Calls; i++)
            total += strnlen(text, i & 15);
        return total;
    }

    static long Pointers(delegate* unmanaged<long, long> function, int from)
    {
        long total = 0;
        for (int i = 0; i < Calls; i++)
            total += function(from - i);
        return total;
    }

    static void Main()
    {
        var labs = (delegate* unmanaged<long, long>)NativeLibrary.GetExport(NativeLibrary.Load("libc"), "labs");
        byte[] text = [.. "native code\0"u8];
        long total = 0;
        for (int round = 0; round < 600; round++)
            total += Integers(round) + Floats(round) + Structs(round) + Arrays(text) + Pointers(labs, round);
        Console.WriteLine(total);
    }
}
