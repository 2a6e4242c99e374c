// A line's comment bounds its share of the run, in percent, and names where most of that goes.
// Each kind of work takes the same time, by the processor's clock. The bounds of time leave room for a busy machine.
#pragma warning disable CS0649 // fields that only take room
using System;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;

sealed class Small { public long A; }
sealed class Large { public long A, B, C; }

static class Costs
{
    static object kept;
    static ulong divisor = 12345;
    static readonly byte[] from = new byte[1500], to = new byte[1500], message = new byte[100_000];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Divide()
    {
        ulong n = ulong.MaxValue;
        for (int i = 0; i < 2000; i++)
        {
            n = ~(n / divisor); // time: 8 to 40 itself
            n ^= (uint)i;
        }
        divisor = n % 2 + 12345;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Copy()
    {
        for (int i = 0; i < 2000; i++)
            Array.Copy(from, to, from.Length); // time: 8 to 40 Array.Copy
    }

    // The runtime does this in Go.
    static void Hash() => SHA512.HashData(message); // time: 8 to 40 SHA512.HashData

    // The two small objects take 64 bytes together, so buffers of one size would always end at the same one.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate()
    {
        for (int i = 0; i < 2000; i++)
        {
            kept = new Small(); // allocation: 15 to 23 Small
            kept = new Large(); // allocation: 27 to 35 Large
        }
        kept = new byte[2000 * 64]; // allocation: 46 to 54 byte[]
    }

    static void Repeat(Action work)
    {
        TimeSpan end = Environment.CpuUsage.TotalTime + TimeSpan.FromMilliseconds(400);
        for (int turn = 0; turn < 20 || Environment.CpuUsage.TotalTime < end; turn++)
            for (int i = 0; i < 20; i++)
                work();
    }

    static int Main(string[] args)
    {
        foreach (Action work in new Action[] { Divide, Copy, Hash, Allocate })
            Repeat(work);
        Console.WriteLine("done");
        return args.Length;
    }
}
