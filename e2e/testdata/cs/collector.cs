// Threads that start, end, pin, resurrect and hold interior pointers and handles of every kind,
// while another keeps collecting. Each checks its own objects, so the output has only verdicts.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

// A Box can tell whether it is intact.
sealed class Box(int id)
{
    public readonly int Id = id;
    public int Counter;
    readonly int[] twin = [~id];
    public bool Is(int id) => Id == id && twin[0] == ~id;
}

struct Entry { public long Before; public Box Box; public int After; }

sealed class Phoenix(int id, int lives)
{
    public static readonly ConcurrentQueue<Phoenix> Risen = new();
    public static int Deaths;
    public readonly Box Box = new(id);
    public int Lives = lives;
    public GCHandle Short, Long;
    public bool Tracked;

    ~Phoenix()
    {
        Tracked = Short.Target == null && Long.Target == this;
        Interlocked.Increment(ref Deaths);
        Risen.Enqueue(this);
    }
}

sealed class Counted
{
    public static int Runs;
    public Counted Other;
    ~Counted()
    {
        Interlocked.Increment(ref Runs);
        if (Other != null) GC.SuppressFinalize(Other);
    }
}

static class Program
{
    static int rounds = 300;
    static object sink;
    static volatile bool finished;
    [ThreadStatic] static Box mine;
    static Entry staticEntry;
    static Box staticBox;
    static readonly GCHandle constantHandle = GCHandle.Alloc(null);
    static readonly DependentHandle constantPair = new(typeof(Program), null);

    static void Check(bool ok, [CallerArgumentExpression(nameof(ok))] string what = "")
    {
        if (!ok) throw new InvalidOperationException(what);
    }

    static void Churn(int i)
    {
        sink = new byte[i * 37 % 9000];
        if (i % 64 == 0) GC.Collect(0);
        if (i % 4 == 0) Thread.Yield();
    }

    static Thread Start(ThreadStart body)
    {
        var thread = new Thread(body);
        thread.Start();
        return thread;
    }

    static unsafe void Pinning()
    {
        var held = new Queue<(GCHandle Handle, nint Address, int Id)>();
        for (int i = 0; i < rounds; i++)
        {
            int[] array = i % 5 == 0 ? GC.AllocateArray<int>(1 + i % 50, pinned: true) : new int[1 + i % 50];
            array[0] = i;
            var handle = GCHandle.Alloc(array, GCHandleType.Pinned);
            held.Enqueue((handle, handle.AddrOfPinnedObject(), i));
            var box = new Box(i);
            fixed (int* counter = &box.Counter)
            {
                Churn(i);
                *counter = i;
            }
            Check(box.Is(i) && box.Counter == i);
            while (held.Count > (rounds - i) % 100)
            {
                var (oldest, address, id) = held.Dequeue();
                Check(oldest.AddrOfPinnedObject() == address && *(int*)address == id);
                oldest.Free();
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref Entry Inside(int length, int id)
    {
        var entries = new Entry[length];
        entries[0].Box = new Box(id);
        return ref entries[length - 1];
    }

    static void InteriorPointers()
    {
        for (int i = 0; i < rounds; i++)
        {
            int length = i % 50 == 0 ? 12_000 + i : 2 + i % 9;
            ref Entry last = ref Inside(length, i);
            ref Entry past = ref Unsafe.Add(ref Inside(3, -i), 1);
            ReadOnlySpan<char> tail = (i + " and more").AsSpan()[^4..];
            Churn(i);
            last.Box = new Box(i + 1);
            Churn(i + 1);
            Check(last.Box.Is(i + 1) && Unsafe.Subtract(ref last, length - 1).Box.Is(i));
            Check(Unsafe.Subtract(ref past, 3).Box.Is(-i) && tail is "more");
        }
    }

    static void LargeArrays()
    {
        var random = new Random(1);
        Box[] boxes = new Box[11_000];
        int[] ids = new int[boxes.Length];
        for (int i = 1; i <= rounds; i++)
        {
            int at = random.Next(boxes.Length - 600), to = random.Next(boxes.Length - 600);
            for (int j = 0; j < 4; j++) boxes[at + 150 * j] = new Box(ids[at + 150 * j] = i);
            Array.Copy(boxes, at, boxes, to, 600);
            Array.Copy(ids, at, ids, to, 600);
            Churn(i);
            if (i % 30 != 0) continue;
            for (int j = 0; j < boxes.Length; j++) Check(boxes[j]?.Is(ids[j]) ?? ids[j] == 0);
            int length = random.Next(9_000, 70_000);
            Array.Resize(ref boxes, length);
            Array.Resize(ref ids, length);
        }
    }

    // Handles grow old while what they hold is replaced by new objects.
    static void Retargeting()
    {
        var kept = new Box[40];
        var handles = kept.Select((_, i) => GCHandle.Alloc(null, (GCHandleType)(i % 3))).ToArray();
        var pairs = kept.Select(_ => new DependentHandle(kept, null)).ToArray();
        var weak = kept.Select(_ => new WeakReference<Box>(null)).ToArray();
        for (int i = 0; i < rounds; i++)
        {
            int n = i % kept.Length;
            if (kept[n] is Box old) Check(handles[n].Target == old && weak[n].TryGetTarget(out Box same) && same == old && ((Box)pairs[n].Dependent).Is(-old.Id));
            weak[n].SetTarget(kept[n] = new Box(i));
            handles[n].Target = kept[n];
            pairs[n].Dependent = new Box(-i);
            Churn(i);
        }
        foreach (GCHandle handle in handles) handle.Free();
        foreach (DependentHandle pair in pairs) pair.Dispose();
        GC.KeepAlive(kept);
    }

    static void Statics()
    {
        for (int i = 0; i < rounds; i++)
        {
            GCHandle handle = constantHandle;
            DependentHandle pair = constantPair;
            (handle.Target, pair.Dependent, staticEntry.Box, staticBox) = (new Box(i), new Box(i), new Box(i), new Box(i));
            Churn(i);
            Check(((Box)handle.Target).Is(i) && ((Box)pair.Dependent).Is(i) && staticEntry.Box.Is(i) && staticBox.Is(i));
        }
    }

    // Each key is kept alive only as the value of the one before.
    static void DependentChains()
    {
        var table = new ConditionalWeakTable<Box, Box>();
        for (int i = 0; i < rounds; i += 10)
        {
            Box head = new(0);
            for (int id = 1; id < 12; id++)
            {
                Box before = new(id);
                table.Add(before, head);
                head = before;
                Churn(i + id);
            }
            for (int id = 11; id > 0; id--) Check(head.Is(id) && table.TryGetValue(head, out head));
        }
    }

    // The handles are freed by another thread than the one that made them, which has ended.
    static void BriefThreads()
    {
        for (int i = 0; i < rounds; i += 10)
        {
            int id = i;
            var handles = new ConcurrentBag<GCHandle>();
            var threads = Enumerable.Range(0, 3).Select(_ => Start(() =>
            {
                mine = new Box(id);
                for (int j = 0; j < 25; j++) handles.Add(GCHandle.Alloc(mine));
                Churn(id);
                Check(mine.Is(id));
                sink = new Counted();
            })).ToList();
            threads.ForEach(thread => thread.Join());
            Check(handles.Select(GCHandle.ToIntPtr).Distinct().Count() == 75);
            foreach (GCHandle handle in handles)
            {
                Check(((Box)handle.Target).Is(id));
                handle.Free();
            }
        }
    }

    // Of three objects one is finalized never, one once and one twice; of the pair, only the first to run.
    static void Registrations()
    {
        for (int i = 0; i < rounds; i++)
        {
            Counted never = new(), once = new(), twice = new(), pair = new() { Other = new() };
            pair.Other.Other = pair;
            Churn(i);
            GC.SuppressFinalize(never);
            GC.SuppressFinalize(once);
            GC.ReRegisterForFinalize(once);
            GC.ReRegisterForFinalize(twice);
        }
    }

    static void Resurrection()
    {
        for (int i = 0; i < rounds; i++)
        {
            var bird = new Phoenix(i, 1 + i % 3);
            (bird.Short, bird.Long) = (GCHandle.Alloc(bird, GCHandleType.Weak), GCHandle.Alloc(bird, GCHandleType.WeakTrackResurrection));
            Churn(i);
            GC.KeepAlive(bird);
            Revive();
        }
    }

    static void Revive()
    {
        while (Phoenix.Risen.TryDequeue(out Phoenix bird))
        {
            Check(bird.Tracked && bird.Box.Is(bird.Box.Id));
            if (--bird.Lives == 0) continue;
            bird.Short.Target = bird;
            GC.ReRegisterForFinalize(bird);
        }
    }

    static void Main(string[] args)
    {
        Action[] jobs = [Pinning, InteriorPointers, LargeArrays, Retargeting, Statics, DependentChains, BriefThreads, Registrations, Resurrection];
        if (args.Length > 0) rounds = int.Parse(args[0]);
        Thread collector = Start(() =>
        {
            for (int i = 0; !finished; i++)
            {
                GC.Collect(i % 4 == 0 ? 2 : 0);
                Thread.Sleep(1);
            }
        });
        foreach (var (job, thread) in jobs.Select(job => (job, Start(job.Invoke))).ToList())
        {
            thread.Join();
            Console.WriteLine(job.Method.Name + " held");
        }
        finished = true;
        collector.Join();
        sink = null;
        for (int life = 0; life < 5; life++)
        {
            Start(Revive).Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Console.WriteLine("deaths of each phoenix, on average: " + (double)Phoenix.Deaths / rounds);
        Console.WriteLine("finalizers in each round: " + (double)Counted.Runs / rounds);
    }
}
