// What a program can see of the collector: finalizers in bulk, memory pressure, its figures, and long copies around it.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Job(Action work)
{
    ~Job() => work();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon(int count, Action work)
    {
        for (int i = 0; i < count; i++) _ = new Job(work);
    }

    static void Settle()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AbandonRegisteredTwice(int count, Action work)
    {
        for (int i = 0; i < count; i++) GC.ReRegisterForFinalize(new Job(work));
    }

    static void Finalizers()
    {
        int runs = 0;
        Abandon(1000, () => { if (++runs % 300 == 0) GC.Collect(); });
        Settle();
        Console.WriteLine($"finalizers that collect: {runs}");

        runs = 0;
        AbandonRegisteredTwice(300, () => runs++);
        Settle();
        Console.WriteLine($"registered twice: {runs}");

        // The first finalizer waits for a lock that is held by the thread that makes more.
        var gate = new object();
        runs = 0;
        lock (gate)
        {
            for (int round = 0; round < 5; round++)
            {
                Abandon(20_000, () => { lock (gate) runs++; });
                GC.Collect(0);
            }
        }
        Settle();
        Console.WriteLine($"behind a lock: {runs}");

        runs = 0;
        Abandon(10, () => { Abandon(1000, () => runs++); GC.Collect(0); });
        Settle();
        Settle();
        Console.WriteLine($"made by finalizers: {runs}");
    }

    static void Pressure()
    {
        int before = GC.CollectionCount(2);
        for (int i = 0; i < 10_000; i++)
        {
            GC.AddMemoryPressure(100_000);
            GC.RemoveMemoryPressure(100_000);
        }
        Console.WriteLine($"pressure that is removed costs few collections: {GC.CollectionCount(2) - before < 50}");

        bool released = false;
        Abandon(1, () => Volatile.Write(ref released, true));
        long added = 0;
        for (; !Volatile.Read(ref released); added += 50 << 20)
        {
            GC.AddMemoryPressure(50 << 20);
            Thread.Sleep(1);
        }
        GC.RemoveMemoryPressure(Math.Max(added, 1));
        Console.WriteLine("pressure that stays has finalizers run");
    }

    static void Figures()
    {
        byte[] large = new byte[10 << 20], pinned = GC.AllocateArray<byte>(50_000, pinned: true);
        GC.Collect();
        GCMemoryInfo full = GC.GetGCMemoryInfo(GCKind.FullBlocking);
        GCGenerationInfo[] parts = full.GenerationInfo.ToArray();
        Console.WriteLine($"blocking: generation {full.Generation}, concurrent {full.Concurrent}, promoted {full.PromotedBytes > large.Length}");
        Console.WriteLine($"large and pinned: {parts[3].SizeBeforeBytes >= large.Length} {parts[3].SizeAfterBytes >= large.Length} {parts[4].SizeAfterBytes >= pinned.Length}");
        Console.WriteLine($"sums: {parts.Sum(p => p.SizeAfterBytes) == full.HeapSizeBytes} {parts.Sum(p => p.FragmentationAfterBytes) == full.FragmentedBytes}");
        Console.WriteLine($"in order: {full.FragmentedBytes < full.HeapSizeBytes && full.HeapSizeBytes <= full.TotalCommittedBytes}");
        Console.WriteLine($"pauses: {full.PauseDurations[0] > TimeSpan.Zero && full.PauseDurations[0] <= GC.GetTotalPauseDuration()} {full.PauseDurations[1]}");
        Console.WriteLine($"shares: {full.PauseTimePercentage is > 0 and <= 100} {full.HighMemoryLoadThresholdBytes > 0}");

        GC.Collect(0);
        GCMemoryInfo young = GC.GetGCMemoryInfo(GCKind.Ephemeral);
        Console.WriteLine($"young: {young.Generation < 2} {young.Index > full.Index} {GC.GetGCMemoryInfo().Index >= young.Index}");
        GC.KeepAlive(large);
        GC.KeepAlive(pinned);
    }

    static void LongBlocks()
    {
        const int Length = (3 << 20) + 5;
        bool done = false;
        var collector = new Thread(() => { for (; !Volatile.Read(ref done); Thread.Sleep(1)) GC.Collect(0); });
        collector.Start();
        var original = new byte[Length];
        new Random(1).NextBytes(original);
        foreach (int shift in new[] { 1, 77, (1 << 20) + 3 })
        {
            byte[] up = (byte[])original.Clone(), down = (byte[])original.Clone();
            Array.Copy(up, 0, up, shift, Length - shift);
            Array.Copy(down, shift, down, 0, Length - shift);
            Console.WriteLine($"shifted by {shift}: {up.AsSpan(shift).SequenceEqual(original.AsSpan(..^shift))} {down.AsSpan(..^shift).SequenceEqual(original.AsSpan(shift))}");
        }
        Unsafe.InitBlockUnaligned(ref original[0], 7, Length);
        Array.Clear(original, 2, Length - 5);
        Console.WriteLine($"filled and cleared: {original.AsSpan().Count((byte)7)} {original.AsSpan().Count((byte)0)}");
        try { Unsafe.CopyBlockUnaligned(ref Unsafe.NullRef<byte>(), ref original[0], (uint)original.Length); }
        catch (NullReferenceException) { Console.WriteLine("a null block throws"); }
        Volatile.Write(ref done, true);
        collector.Join();
    }

    static void Main()
    {
        Finalizers();
        Pressure();
        Figures();
        LongBlocks();
    }
}
