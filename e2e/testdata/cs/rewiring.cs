// Threads rewire one graph, and hide its nodes in every kind of place that can hold the only
// reference to one. Each node can tell whether it is intact, so the output has only verdicts.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Node
{
    public readonly Node[] Links;
    readonly int id;
    readonly byte[] payload;
    readonly string name;

    public Node(Random random)
    {
        id = random.Next();
        Links = new Node[random.Next(2000) == 0 ? 12_000 : 1 + random.Next(4)];
        int length = 1 + random.Next(random.Next(50) == 0 ? 3000 : 100);
        payload = random.Next(100) == 0 ? GC.AllocateArray<byte>(length, pinned: true) : new byte[length];
        payload[^1] = (byte)id;
        name = id.ToString();
    }

    public byte[] Payload => payload;

    public Node Checked() => payload[^1] == (byte)id && name == id.ToString() ? this : throw new InvalidOperationException("a node is damaged");
}

// A Will gives its node back when it dies.
sealed class Will(Node node)
{
    public static readonly ConcurrentQueue<Node> Inherited = new();
    public static int Made, Read;

    ~Will()
    {
        Inherited.Enqueue(node.Checked());
        Interlocked.Increment(ref Read);
    }
}

struct Pair { public long Before; public Node First, Second; }

static class Shelf<T> { public static Node Kept; public static Pair Paired; }

sealed class Worker(int seed)
{
    const int Places = 64;
    public static readonly Node[] Graph = new Node[3000];
    static readonly ConditionalWeakTable<Node, Node> attached = new();
    [ThreadStatic] static Node mine;

    readonly Random random = new(seed);
    readonly GCHandle[] handles = new GCHandle[Places];
    readonly (GCHandle Handle, nint Address)[] pins = new (GCHandle, nint)[Places];
    readonly DependentHandle[] pairs = new DependentHandle[Places];
    readonly Will[] wills = new Will[Places];
    readonly Pair[] blocks = new Pair[Places];
    readonly Func<Node>[] compiled = new Func<Node>[4];

    ref Node AnySlot()
    {
        ref Node slot = ref Graph[random.Next(Graph.Length)];
        for (int hops = random.Next(4); hops > 0 && Volatile.Read(ref slot) is { } node; hops--)
        {
            slot = ref node.Checked().Links[random.Next(node.Links.Length)];
        }
        return ref slot;
    }

    static Node Swap(ref Node place, Node node) => Interlocked.Exchange(ref place, node);

    // Hide stores a node somewhere, and returns what was there.
    Node Hide(Node node)
    {
        int i = random.Next(Places);
        switch (random.Next(12))
        {
            case 0: return Swap(ref mine, node);
            case 1: (Shelf<int>.Kept, node) = (node, Shelf<int>.Kept); return node;
            case 2: return Swap(ref Shelf<long>.Paired.Second, node);
            case 3: case 4: return InHandle(ref handles[i], node);
            case 5: return Pinned(ref pins[i], node);
            case 6: return InDependent(ref pairs[i], node);
            case 7: return Attached(node);
            case 8: return InWill(ref wills[i], node);
            case 9: return InBlock(i, node);
            case 10 when random.Next(400) == 0: return InCode(ref compiled[i % compiled.Length], node);
            default: return Swap(ref AnySlot(), node);
        }
    }

    Node InHandle(ref GCHandle handle, Node node)
    {
        var was = handle.IsAllocated ? (Node)handle.Target : null;
        if (handle.IsAllocated && random.Next(2) == 0)
        {
            handle.Target = node;
            return was;
        }
        if (handle.IsAllocated) handle.Free();
        handle = GCHandle.Alloc(node, (GCHandleType)random.Next(3));
        return was;
    }

    static Node Pinned(ref (GCHandle Handle, nint Address) pin, Node node)
    {
        if (pin.Handle.IsAllocated)
        {
            if (pin.Handle.AddrOfPinnedObject() != pin.Address) throw new InvalidOperationException("a pinned array has moved");
            pin.Handle.Free();
        }
        pin.Handle = GCHandle.Alloc(node.Payload, GCHandleType.Pinned);
        pin.Address = pin.Handle.AddrOfPinnedObject();
        return node;
    }

    Node InDependent(ref DependentHandle pair, Node node)
    {
        var (target, was) = pair.IsAllocated ? pair.TargetAndDependent : default;
        if (target != null && was == null) throw new InvalidOperationException("a dependent has died before its target");
        pair.Dispose();
        pair = new DependentHandle(AnySlot(), node);
        return (Node)(random.Next(2) == 0 ? was : target);
    }

    Node Attached(Node node)
    {
        Node key = AnySlot() ?? node;
        attached.TryGetValue(key, out Node was);
        attached.AddOrUpdate(key, node);
        return was;
    }

    static Node InWill(ref Will will, Node node)
    {
        will = new Will(node);
        Interlocked.Increment(ref Will.Made);
        return Will.Inherited.TryDequeue(out Node inherited) ? inherited : null;
    }

    Node InBlock(int i, Node node)
    {
        Node was = blocks[^1].First;
        Array.Copy(blocks, i, blocks, i + 1, Places - i - 1);
        blocks[i] = new Pair { First = node };
        return was;
    }

    static Node InCode(ref Func<Node> code, Node node)
    {
        Node was = code?.Invoke();
        code = Expression.Lambda<Func<Node>>(Expression.Constant(node)).Compile();
        return was;
    }

    public void Run(int steps)
    {
        for (int step = 0; step < steps; step++)
        {
            // Taking a node out leaves this thread with what may be the only reference to it.
            Node node = Swap(ref AnySlot(), null) ?? new Node(random);
            node = Hide(node.Checked()) ?? new Node(random);
            Swap(ref AnySlot(), node.Checked());
        }
        Array.Clear(wills);
    }
}

static class Program
{
    static void Main(string[] args)
    {
        int seed = args.Length > 0 ? int.Parse(args[0]) : 1, steps = args.Length > 1 ? int.Parse(args[1]) : 40_000;
        var threads = Enumerable.Range(0, 4).Select(i => new Thread(() => new Worker(4 * seed + i).Run(steps))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine($"the graph is intact: {Worker.Graph.Count(node => node?.Checked() != null) > Worker.Graph.Length / 4}");
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"every will was read once: {Will.Made > 0 && Will.Read == Will.Made}");
    }
}
