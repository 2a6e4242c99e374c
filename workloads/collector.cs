// Habits of servers that try a collector. The arguments are a habit's name and its size. The output
// is a sum, which is the same on every runtime, and the longest stall in milliseconds, where that is timed.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Entry
{
    public const int Bytes = 280; // with its key, its value and its place in the cache
    public string Key;
    public byte[] Value;
    public long Stamp;
    public Entry Older, Newer;

    public static Entry Make(int key, int stamp) => new() { Key = "key" + key, Value = new byte[100 + stamp % 64], Stamp = stamp, Older = null, Newer = null };
}

sealed class Node
{
    public Node Left, Right;

    public static Node Tree(int depth) => depth == 0 ? new Node() : new Node { Left = Tree(depth - 1), Right = Tree(depth - 1) };
}

sealed class Resource
{
    static long finalized;
    public readonly byte[] Buffer = new byte[100];

    ~Resource() => Interlocked.Increment(ref finalized);
}

static class Collector
{
    static object sink;
    static long longestStall;

    // A cache of so many MiB has each entry replaced three times on average, at random.
    static long Churn(int mebibytes)
    {
        const int StepsPerReading = 64;
        int count = (int)(((long)mebibytes << 20) / Entry.Bytes);
        var cache = new Dictionary<int, Entry>();
        for (int key = 0; key < count; key++) cache[key] = Entry.Make(key, key);

        var random = new Random(1);
        long sum = 0, before = Stopwatch.GetTimestamp();
        for (int step = 0; step < 3 * count; step++)
        {
            int key = random.Next(count);
            sum += cache[key].Value.Length;
            cache[key] = Entry.Make(key, step);
            if (step % StepsPerReading == 0)
            {
                long now = Stopwatch.GetTimestamp();
                (longestStall, before) = (Math.Max(longestStall, now - before), now);
            }
        }
        return sum;
    }

    // Small buffers stay pinned, as for pending reads, among much garbage.
    static long Pins(int count)
    {
        var pins = new GCHandle[count];
        long sum = 0;
        for (uint step = 0; step < 10 * count; step++)
        {
            ref GCHandle pin = ref pins[step * 2654435761 % (uint)count];
            if (pin.IsAllocated)
            {
                sum += ((byte[])pin.Target)[0];
                pin.Free();
            }
            var buffer = new byte[64];
            buffer[0] = (byte)step;
            pin = GCHandle.Alloc(buffer, GCHandleType.Pinned);
            for (int i = 0; i < 20; i++) sink = new byte[200];
        }
        return sum;
    }

    // Threads wait, 30 frames deep, while one allocates.
    static long IdleThreads(int count)
    {
        var waiting = new CountdownEvent(count);
        var release = new ManualResetEventSlim();
        void Descend(int frames)
        {
            var held = new object();
            if (frames > 0)
            {
                Descend(frames - 1);
            }
            else
            {
                waiting.Signal();
                release.Wait();
            }
            GC.KeepAlive(held);
        }
        for (int i = 0; i < count; i++) new Thread(() => Descend(30)).Start();
        waiting.Wait();
        for (int i = 0; i < 30_000_000; i++) sink = new byte[64];
        release.Set();
        return count;
    }

    // Buffers of 128 KiB are all kept, and one in four of 256 KiB.
    static long LargeBuffers(int count)
    {
        var kept = new List<byte[]>();
        for (int i = 0; i < count; i++)
        {
            byte[] half = new byte[128 << 10], whole = new byte[256 << 10];
            half.AsSpan().Fill(1);
            whole.AsSpan().Fill(1);
            kept.Add(half);
            if (i % 4 == 0) kept.Add(whole);
        }
        return kept.Count;
    }

    // Objects with finalizers are made faster than one thread finalizes them.
    static long Finalizers(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += new Resource().Buffer.Length;
        return sum;
    }

    // Native memory comes and goes beside 32 MiB of objects.
    static long Pressure(int count)
    {
        Node kept = Node.Tree(19);
        for (int i = 0; i < count; i++)
        {
            GC.AddMemoryPressure(8 << 20);
            sink = Node.Tree(8);
            GC.RemoveMemoryPressure(8 << 20);
        }
        GC.KeepAlive(kept);
        return count;
    }

    // A monitor polls the collector's figures.
    static long Figures(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            sum += Math.Sign(GC.GetTotalMemory(false));
            sum += Math.Sign(GC.GetAllocatedBytesForCurrentThread());
            sum += Math.Sign(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes);
            GC.AddMemoryPressure(1000);
            GC.RemoveMemoryPressure(1000);
        }
        return sum;
    }

    static void Main(string[] args)
    {
        Func<int, long> habit = args[0] switch
        {
            "churn" => Churn,
            "pins" => Pins,
            "idle-threads" => IdleThreads,
            "large-buffers" => LargeBuffers,
            "finalizers" => Finalizers,
            "pressure" => Pressure,
            "figures" => Figures,
            _ => throw new ArgumentException($"no habit {args[0]}"),
        };
        long sum = habit(int.Parse(args[1]));
        Console.WriteLine(FormattableString.Invariant($"{sum} {1000.0 * longestStall / Stopwatch.Frequency}"));
    }
}
