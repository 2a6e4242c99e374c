// Work that is spread over threads gives the same totals every time.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO.Pipelines;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Channels;
using System.Threading.Tasks;
using System.Threading.Tasks.Dataflow;

static class Program
{
    static async Task Show<T>(string name, Func<Task<T>> f)
    {
        try { Console.WriteLine($"{name}: {await f()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType()}: {e.Message}"); }
    }

    static Task OnThreads(Action<int> work) =>
        Task.WhenAll(Enumerable.Range(0, 4).Select(i => Task.Factory.StartNew(() => work(i), TaskCreationOptions.LongRunning)));

    static async Task Main()
    {
        await Collections();
        await Pipelines();
        await Coordination();
    }

    static async Task Collections()
    {
        await Show("dictionary", async () =>
        {
            var counts = new ConcurrentDictionary<string, int>();
            await OnThreads(id => { for (int i = 0; i < 20_000; i++) { counts.AddOrUpdate($"k{i % 500}", 1, (_, n) => n + 1); if (i % 5000 == id) GC.Collect(i % 3); } });
            return (counts.Count, counts.Values.Sum());
        });
        await Show("bag, queue and stack", async () =>
        {
            IProducerConsumerCollection<object>[] all = [new ConcurrentBag<object>(), new ConcurrentQueue<object>(), new ConcurrentStack<object>()];
            long taken = 0;
            await OnThreads(_ => { for (int i = 0; i < 9000; i++) { all[i % 3].TryAdd(i); if (all[(i + 1) % 3].TryTake(out var o)) Interlocked.Add(ref taken, (int)o); } });
            return taken + all.SelectMany(c => c).Sum(o => (long)(int)o);
        });
        await Show("weak table", async () =>
        {
            var table = new ConditionalWeakTable<object, int[]>();
            int wrong = 0;
            await OnThreads(_ => { for (int i = 0; i < 5000; i++) { object key = new(); table.Add(key, [i]); if (!table.TryGetValue(key, out var v) || v[0] != i) wrong++; } });
            return wrong;
        });
        await Show("PLINQ", () => Task.Run(() => string.Join(" ", ParallelEnumerable.Range(0, 20_000).WithDegreeOfParallelism(4).GroupBy(n => n % 3).OrderBy(g => g.Key).Select(g => g.Sum()))));
        await Show("failing loop", () => Task.Run(() => Parallel.For(0, 100, i => { if (i == 50) throw new FormatException("fifty"); })));
    }

    static async Task Pipelines()
    {
        await Show("channel", async () =>
        {
            var channel = Channel.CreateBounded<int>(4);
            _ = Parallel.ForAsync(0, 2000, channel.Writer.WriteAsync).ContinueWith(_ => channel.Writer.Complete());
            return await channel.Reader.ReadAllAsync().Where(n => n % 2 == 0).SumAsync();
        });
        await Show("dataflow", async () =>
        {
            int sum = 0;
            var square = new TransformBlock<int, int>(n => n * n, new() { MaxDegreeOfParallelism = 3 });
            var add = new ActionBlock<int>(n => sum += n);
            square.LinkTo(add, new() { PropagateCompletion = true });
            for (int i = 0; i < 500; i++) square.Post(i);
            square.Complete();
            await add.Completion;
            return sum;
        });
        await Show("pipe", async () =>
        {
            var pipe = new Pipe();
            _ = Task.Run(async () => { for (int i = 0; i < 300; i++) await pipe.Writer.WriteAsync(new byte[1000]); pipe.Writer.Complete(); });
            var all = new System.IO.MemoryStream();
            await pipe.Reader.CopyToAsync(all);
            return all.Length;
        });
    }

    static async Task Coordination()
    {
        await Show("locks", async () =>
        {
            var (shared, gate, slim, spin, mutex) = (new ReaderWriterLockSlim(), new Lock(), new SemaphoreSlim(1), new SpinLock(), new Mutex());
            var counts = new int[6];
            await OnThreads(_ =>
            {
                for (int i = 0; i < 3000; i++)
                {
                    shared.EnterWriteLock(); counts[0]++; shared.ExitWriteLock();
                    lock (gate) counts[1]++;
                    lock (counts) counts[2]++;
                    slim.Wait(); counts[3]++; slim.Release();
                    bool held = false; spin.Enter(ref held); counts[4]++; spin.Exit();
                    mutex.WaitOne(); counts[5]++; mutex.ReleaseMutex();
                }
            });
            return string.Join(" ", counts);
        });
        await Show("barrier and lazy", async () =>
        {
            int made = 0;
            var (barrier, lazy, local) = (new Barrier(4), new Lazy<int>(() => ++made), new ThreadLocal<int>(trackAllValues: true));
            await OnThreads(_ => { for (int i = 0; i < 50; i++) { barrier.SignalAndWait(); local.Value += lazy.Value; } });
            return (made, barrier.CurrentPhaseNumber, local.Values.Sum());
        });
        await Show("context flows", async () => { var name = new AsyncLocal<string> { Value = "outer" }; await Task.Run(() => name.Value += " changed"); return await Task.Run(() => name.Value); });
        await Show("cancellation", async () => { using var source = new CancellationTokenSource(5); await Task.Delay(-1, source.Token); return 0; });
        await Show("timeout", () => new TaskCompletionSource<int>().Task.WaitAsync(TimeSpan.FromMilliseconds(5)));
        await Show("ticks", async () => { using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(1)); return await timer.WaitForNextTickAsync() && await timer.WaitForNextTickAsync(); });
        await Show("registered wait", () =>
        {
            var (signal, done) = (new AutoResetEvent(false), new TaskCompletionSource<bool>());
            ThreadPool.RegisterWaitForSingleObject(signal, (_, timedOut) => done.SetResult(timedOut), null, -1, true);
            signal.Set();
            return done.Task;
        });
    }
}
