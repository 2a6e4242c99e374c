// Prints the median pause of a young and of a full collection, in milliseconds, with as many
// MiB live as the argument says. Handles, finalizable objects and types with a static field
// grow in step with the heap; the work between two young collections does not.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class Node { public Node Left, Right; public object Payload; } // 40 bytes

sealed class Finalizable { ~Finalizable() => Pauses.Sink = null; }

static class Holder<A, B, C, D>
{
    static readonly object value;
    static Holder() => Pauses.Sink = value = new object();
}

static class Pauses
{
    const int TreeDepth = 7, TreesPerMiB = 100, TypesPerMiB = 25;
    const int Survivors = 10_000, GarbagePerSurvivor = 3, OldStores = 100;
    const int YoungGenerations = 1; // .NET keeps cards dirty until their targets leave generation 1 too
    public static object Sink;
    static readonly List<Node> trees = new();
    static readonly ConditionalWeakTable<Node, object> table = new();
    static readonly Random random = new(1);

    static Node Tree(int depth) => depth == 0 ? new Node() : new Node { Left = Tree(depth - 1), Right = Tree(depth - 1) };

    static void Build(int mebibytes)
    {
        for (int i = 0; i < mebibytes * TreesPerMiB; i++)
        {
            Node tree = Tree(TreeDepth);
            trees.Add(tree);
            GCHandle.Alloc(tree.Left);
            tree.Left.Payload = new WeakReference(tree);
            tree.Right.Payload = new Finalizable();
            table.Add(tree, new object());
        }
        Type[] digits = [typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long), typeof(ulong), typeof(char), typeof(bool)];
        for (int i = 0; i < mebibytes * TypesPerMiB; i++)
        {
            Type holder = typeof(Holder<,,,>).MakeGenericType(digits[i % 10], digits[i / 10 % 10], digits[i / 100 % 10], digits[i / 1000 % 10]);
            RuntimeHelpers.RunClassConstructor(holder.TypeHandle);
        }
    }

    static void Work()
    {
        Node list = null;
        for (int i = 0; i < Survivors; i++)
        {
            for (int j = 0; j < GarbagePerSurvivor; j++) Sink = new Node();
            list = new Node { Left = list };
        }
        for (int i = 0; i < OldStores; i++) trees[random.Next(trees.Count)].Payload = new Node();
        Sink = list;
    }

    static double MedianPause(int generation, int count)
    {
        var pauses = new double[count];
        for (int i = 0; i < count; i++)
        {
            Work();
            long start = Stopwatch.GetTimestamp();
            GC.Collect(generation);
            pauses[i] = Stopwatch.GetElapsedTime(start).TotalMilliseconds;
        }
        Array.Sort(pauses);
        return pauses[count / 2];
    }

    static void Main(string[] args)
    {
        Build(int.Parse(args[0]));
        double full = MedianPause(GC.MaxGeneration, 7), young = MedianPause(YoungGenerations, 201);
        Console.WriteLine(FormattableString.Invariant($"{young} {full}"));
    }
}
