// The events of sockets reach their waiters whatever the thread pool is doing: spinning, busy, blocked or asleep.
using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

using var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
int offPool = 0;

long[] sums = Task.WhenAll(Enumerable.Range(0, 8).Select(_ => Pair()).ToArray().Select(pair => Task.Run(() => Converse(pair, 400)))).Result;
Console.WriteLine($"echoed {sums.Sum()}, with {offPool} continuations off the pool");

// The only worker that is awake has just polled, and goes on to long work.
var (near, far) = Pair();
ThreadPool.SetMinThreads(2, 2);
for (int round = 0; round < 20; round++) Task.Run(AnswerWhileComputing).Wait();
Console.WriteLine("answered while a worker computed");

// A blocking call on a socket that has been used asynchronously waits for an event too.
ThreadPool.SetMinThreads(1, 1);
ThreadPool.SetMaxThreads(1, 1);
for (int round = 0; round < 20; round++) Task.Run(ReceiveOnOnlyWorker).Wait();
Console.WriteLine("received with no worker free");

Thread.Sleep(50);
Console.WriteLine($"echoed {Converse((near, far), 10).Result} after a rest");

(Socket, Socket) Pair()
{
    var client = new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
    client.Connect(listener.LocalEndpoint);
    return (client, listener.AcceptSocket());
}

async Task<byte> Pass(Socket from, Socket to, byte value)
{
    byte[] buffer = new byte[1];
    Task received = to.ReceiveAsync(buffer).ContinueWith(_ =>
    {
        if (!Thread.CurrentThread.IsThreadPoolThread) Interlocked.Increment(ref offPool);
    }, TaskContinuationOptions.ExecuteSynchronously);
    await Task.Run(() => from.Send([value]));
    await received;
    return buffer[0];
}

async Task<long> Converse((Socket Near, Socket Far) pair, int messages)
{
    long sum = 0;
    for (int i = 0; i < messages; i++) sum += await Pass(pair.Far, pair.Near, await Pass(pair.Near, pair.Far, (byte)i));
    return sum;
}

async Task AnswerWhileComputing()
{
    await Converse((near, far), 5);
    Task answer = far.ReceiveAsync(new byte[1]);
    near.Send([1]);
    while (!answer.IsCompleted) { }
}

async Task ReceiveOnOnlyWorker()
{
    await Converse((near, far), 5);
    bool done = false;
    var receiver = new Thread(() => Volatile.Write(ref done, far.Receive(new byte[1]) == 1));
    receiver.Start();
    while (receiver.ThreadState != ThreadState.WaitSleepJoin) { }
    near.Send([1]);
    while (!Volatile.Read(ref done)) { }
}
