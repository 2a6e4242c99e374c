// The habits of code that serves many requests at once.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security.Principal;
using System.Threading;
using System.Threading.Tasks;

namespace Service;

public static class Ambient
{
    static readonly AsyncLocal<string> user = new();

    public static string Describe() =>
        $"{user.Value}|{Thread.CurrentPrincipal?.Identity.Name}|{CultureInfo.CurrentCulture.Name}|{SynchronizationContext.Current != null}";

    public static string LogIn(string name)
    {
        user.Value = name;
        Thread.CurrentPrincipal = new GenericPrincipal(new GenericIdentity(name), null);
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        SynchronizationContext.SetSynchronizationContext(new SynchronizationContext());
        return Describe();
    }

    static readonly AsyncLocal<int> number = new();
    public static int Swap(int n) { int old = number.Value; number.Value = n; return old; }
    public static string Around(Func<string> nested) { user.Value = "outer"; return $"{nested()} {Flow.Who()}"; }
}

public static class Flow
{
    [DllImport("host")] internal static extern string Who();
    static readonly TaskCompletionSource signal = new();
    static ExecutionContext saved;

    public static async Task<string> Everywhere()
    {
        var seen = new List<string> { Who() };
        await Task.Delay(1);
        seen.Add(Who());
        seen.Add(await Task.Run(Who));
        var thread = new Thread(() => seen.Add(Who()));
        thread.Start();
        thread.Join();
        return string.Join(" ", seen);
    }

    public static async Task<string> AfterSignal() { Control.Arrive(); await signal.Task; return Who(); }
    public static string Signal() { signal.SetResult(); return Who(); }
    public static void Save() => saved = ExecutionContext.Capture();
    public static string InSaved() { string who = null; ExecutionContext.Run(saved, _ => who = Who(), null); return who; }
}

// The tests learn from Control how far calls have got, and let them go on.
public static class Control
{
    static int arrived, left;
    internal static readonly TaskCompletionSource gate = new(TaskCreationOptions.RunContinuationsAsynchronously);
    internal static volatile bool open;

    public static void Arrive() => Interlocked.Increment(ref arrived);
    public static void Leave() => Interlocked.Increment(ref left);
    public static int Arrived() => Volatile.Read(ref arrived);
    public static int Left() => Volatile.Read(ref left);
    public static void Open() { open = true; gate.SetResult(); }
}

public static class Slow
{
    public static async Task<int> Await(int n) { Control.Arrive(); await Control.gate.Task; Control.Leave(); return n; }
    public static void Block() { Control.Arrive(); Control.gate.Task.Wait(); Control.Leave(); }
    public static void Sleep() { Control.Arrive(); while (!Control.open) Thread.Sleep(10); Control.Leave(); }
    public static void Compute() { Control.Arrive(); while (!Control.open) { } Control.Leave(); }
    public static void Initialize() => _ = new Initializer();
    public static void InGo(Action f) { Control.Arrive(); f(); Block(); }
    class Initializer { static Initializer() => Block(); }

    public static async Task AwaitToken(CancellationToken token)
    {
        Control.Arrive();
        try { await Task.Delay(-1, token); } finally { Control.Leave(); }
    }

    public static void PollToken(CancellationToken token)
    {
        token.Register(() => throw new InvalidOperationException("from a callback"));
        Control.Arrive();
        while (!token.IsCancellationRequested) { }
        Control.Leave();
    }

    static CancellationToken kept;
    public static void KeepToken(CancellationToken token) => kept = token;
    public static bool KeptIsCancelled() => kept.IsCancellationRequested;

    // A pool thread that waits for a task has the pool start another at once.
    public static async Task<int> Fan(int n)
    {
        var done = new TaskCompletionSource();
        var all = Task.WhenAll(Enumerable.Range(0, n).Select(_ => Task.Run(() => { done.Task.Wait(); return 1; })));
        Thread.Sleep(300);
        done.SetResult();
        return (await all).Sum();
    }
}

public static class Runaway
{
    [MethodImpl(MethodImplOptions.NoInlining)] static void Forever() { for (;;) { } }
    public static void Spin() { Control.Arrive(); Forever(); }
    public static async Task SpinLater() { await Task.Yield(); Spin(); }
    public static async Task Hop() { Control.Arrive(); for (;;) { await Task.Yield(); Work(100_000); } }
    public static void Leave() => Task.Run(Forever);
    public static void LeaveUnmarked() => ThreadPool.UnsafeQueueUserWorkItem(_ => Forever(), null);
    public static long Work(int n) { long sum = 0; for (int i = 0; i < n; i++) sum += (long)i * i % 7; return sum; }
}

// The first call starts a thread that then serves all.
public static class Worker
{
    static readonly System.Collections.Concurrent.BlockingCollection<TaskCompletionSource> jobs = [];

    static Worker() => new Thread(() =>
    {
        foreach (var job in jobs.GetConsumingEnumerable()) { Runaway.Work(1_000_000); job.SetResult(); }
    }).Start();

    public static Task Ask() { var job = new TaskCompletionSource(); jobs.Add(job); return job.Task; }
}

public class RuleException(int code) : Exception("broken") { public int Code => code; }

public static class Failing
{
    [MethodImpl(MethodImplOptions.NoInlining)] static void Check(int code) => throw new RuleException(code);
    public static void Burden(int bytes) => throw new Exception { Data = { ["request"] = new byte[bytes] } };
    public static int Apply(int code) { Check(code); return 0; }
    public static async Task Wrap(Action f)
    {
        await Task.Yield();
        try { f(); } catch (Exception e) { GC.Collect(); throw new InvalidOperationException("wrapped", e); }
    }
}

public static class Surroundings
{
    public static string Data(string name) => AppContext.GetData(name) as string;
    public static string Names() => string.Join("\n",
        Environment.MachineName, Environment.ProcessPath, AppContext.BaseDirectory, string.Concat(Environment.GetCommandLineArgs()),
        typeof(object).Assembly.Location, typeof(Surroundings).Assembly.Location, typeof(Surroundings).Module.FullyQualifiedName,
        RuntimeEnvironment.GetRuntimeDirectory());
    public static string Location() => typeof(Surroundings).Assembly.Location;
}
