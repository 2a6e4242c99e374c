// ControlledExecution.Run is stopped by its token, under the rules for aborting a thread.
#pragma warning disable SYSLIB0046
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    static readonly SemaphoreSlim reached = new(0);
    static CancellationTokenSource source;
    static string log;
    static volatile bool never = false;
    static long turns;

    // The action is canceled a little after it releases the semaphore. It gets a
    // new thread, since .NET can break into a thread's loop only once.
    static void Try(string name, Action action, bool canceled = false)
    {
        (log, source) = ("", new CancellationTokenSource());
        if (canceled) source.Cancel();
        var thread = new Thread(() =>
        {
            try { ControlledExecution.Run(action, source.Token); log += " returned"; }
            catch (OperationCanceledException e) { log += e.CancellationToken == source.Token ? " canceled" : " canceled by another"; }
            Thread.Sleep(1);
            Console.WriteLine($"{name}:{log}");
        });
        thread.Start();
        if (!canceled) reached.Wait();
        Thread.Sleep(30);
        source.Cancel();
        thread.Join();
    }

    static void Spin() { while (!never) turns++; }

    static void OutlastCancel()
    {
        reached.Release();
        while (!source.IsCancellationRequested) Thread.Sleep(5);
        Thread.Sleep(50);
    }

    class Slow
    {
        static Slow() { OutlastCancel(); log += " initialized"; }
        public static void Use() { }
    }

    // Nothing but an abort can throw in the try.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static void BareLoop()
    {
        long count = 0;
        reached.Release();
        try { while (!never) count++; }
        finally { log += $" finally {count > 0}"; }
    }

    static void Main()
    {
        Try("loop", () => { reached.Release(); Spin(); });
        Try("beforehand", () => log += " ran", canceled: true);
        Try("by itself", () => { reached.Release(); source.Cancel(); log += " went on"; });
        Try("sleep", () => { reached.Release(); while (!never) Thread.Sleep(100); });
        object gate = new();
        Try("monitor", () => { lock (gate) { reached.Release(); while (!never) Monitor.Wait(gate, 100); } });
        Console.WriteLine($"unlocked: {Monitor.TryEnter(gate)}");
        Try("bare loop", BareLoop);
        Try("caught", () =>
        {
            try
            {
                try { reached.Release(); Spin(); }
                catch (ThreadAbortException e) { log += " " + e.Message; }
                turns = -1;
            }
            catch (Exception e) when (e is ThreadAbortException) { log += $" again {turns != -1}"; }
            log += " went on";
        });
        Try("in finally", () =>
        {
            try { log += " try"; }
            finally { OutlastCancel(); log += " finished"; }
            Spin();
        });
        Try("in catch", () =>
        {
            try { throw new FormatException(); }
            catch (FormatException) { OutlastCancel(); log += " finished"; }
            Spin();
        });
        Try("in initializer", () => { Slow.Use(); Spin(); });
        Try("replaced", () =>
        {
            try
            {
                try { reached.Release(); Spin(); }
                catch (ThreadAbortException) { throw new FormatException(); }
            }
            catch (FormatException) { log += " other"; }
            Spin();
        });

        ControlledExecution.Run(() => log = "uncanceled", new CancellationTokenSource().Token);
        Console.WriteLine(log);
    }
}
