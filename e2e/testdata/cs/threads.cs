// Threads, monitors and wait handles, under allocation that keeps moving the objects they use.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static object sink;

    static void Fails(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": no exception"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static Thread Start(ThreadStart body)
    {
        var thread = new Thread(body);
        thread.Start();
        return thread;
    }

    static T Elsewhere<T>(Func<T> f)
    {
        T result = default;
        Start(() => result = f()).Join();
        return result;
    }

    static void Lifetime()
    {
        using var go = new ManualResetEvent(false);
        int id = 0;
        var thread = new Thread(() => { id = Environment.CurrentManagedThreadId; go.WaitOne(); }) { Name = "worker" };
        Console.WriteLine($"main is {Thread.CurrentThread.ManagedThreadId}; {thread.ThreadState}, {thread.Priority}");
        Fails("join before start", thread.Join);
        thread.Start();
        while (thread.ThreadState != ThreadState.WaitSleepJoin) Thread.Yield();
        Console.WriteLine($"alive {thread.IsAlive}, joined {thread.Join(1)}, same id {id == thread.ManagedThreadId}");
        go.Set();
        thread.Join();
        Console.WriteLine(thread.ThreadState);
        Fails("restart", thread.Start);
        Fails("dead", () => thread.IsBackground = true);

        Thread sleeper = Start(() => Fails("sleep", () => Thread.Sleep(Timeout.Infinite)));
        sleeper.Interrupt();
        sleeper.Join();
    }

    static void Monitors()
    {
        object gate = new();
        int count = 0;
        Enumerable.Range(0, 4).Select(_ => Start(() =>
        {
            for (int i = 0; i < 2000; i++)
                lock (gate)
                {
                    int seen = count;
                    if (i % 500 == 0) GC.Collect(0);
                    sink = new byte[100];
                    count = seen + 1;
                }
        })).ToList().ForEach(t => t.Join());
        Console.WriteLine("count " + count);

        for (int i = 0; i < 300; i++) Monitor.Enter(gate);
        Console.WriteLine($"deep: pulsed {Monitor.Wait(gate, 1)}, taken elsewhere {Elsewhere(() => Monitor.TryEnter(gate, 5))}");
        for (int i = 0; i < 299; i++) Monitor.Exit(gate);
        Console.WriteLine("still entered " + Monitor.IsEntered(gate));
        Monitor.Exit(gate);
        Fails("exit", () => Monitor.Exit(gate));
        Fails("pulse", () => Monitor.Pulse(gate));

        var queue = new Queue<int>();
        int total = 0;
        Thread consumer = Start(() =>
        {
            for (int i = 0; i < 200; i++)
                lock (queue)
                {
                    while (queue.Count == 0) Monitor.Wait(queue);
                    total += queue.Dequeue();
                    Monitor.PulseAll(queue);
                }
        });
        for (int i = 0; i < 200; i++)
            lock (queue)
            {
                while (queue.Count == 3) Monitor.Wait(queue);
                queue.Enqueue(i);
                Monitor.Pulse(queue);
            }
        consumer.Join();
        Console.WriteLine("consumed " + total);
    }

    static void WaitHandles()
    {
        using var once = new AutoResetEvent(true);
        using var slots = new Semaphore(1, 2);
        using var mutex = new Mutex();
        Console.WriteLine($"event {once.WaitOne(0)} {once.WaitOne(1)}, any {WaitHandle.WaitAny([once, slots])}, had {slots.Release(2)}");
        Fails("release", () => slots.Release());
        Console.WriteLine($"all {WaitHandle.WaitAll([once, slots], 1)} {WaitHandle.SignalAndWait(once, slots)} {WaitHandle.WaitAll([once, slots], 1)}");
        Fails("duplicate", () => WaitHandle.WaitAll([once, once], 0));
        Fails("not the owner", mutex.ReleaseMutex);
        Elsewhere(mutex.WaitOne);
        Fails("abandoned", () => mutex.WaitOne());
        Console.WriteLine("taken elsewhere " + Elsewhere(() => mutex.WaitOne(1)));
        mutex.ReleaseMutex();
        Fails("named event", () => new EventWaitHandle(false, EventResetMode.AutoReset, "name"));
    }

    static async Task Pool()
    {
        int[] squares = await Task.WhenAll(Enumerable.Range(1, 20).Select(i => Task.Run(async () => { await Task.Delay(i % 3); return i * i; })));
        long sum = 0;
        Parallel.For(0, 1000, i => Interlocked.Add(ref sum, i));
        Console.WriteLine($"{squares.Sum()} {sum} {await Task.Run(() => Thread.CurrentThread.IsThreadPoolThread && Thread.CurrentThread.IsBackground)}");
    }

    static void Main()
    {
        Lifetime();
        Monitors();
        WaitHandles();
        Pool().Wait();
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exiting");
        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        Start(() => { Thread.Sleep(20); Console.WriteLine("a foreground thread outlives Main"); });
    }
}
