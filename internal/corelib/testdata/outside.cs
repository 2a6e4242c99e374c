// Reports whether it can reach the network, other processes and their mutexes, or else blocks in every way that they allow.
#define TRACE
using System;
using System.Diagnostics;
using System.IO;
using System.IO.Pipes;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Threading;

static void Try(Func<object> action)
{
    try { Console.WriteLine(action()); }
    catch (SocketException e) { Console.WriteLine(e.SocketErrorCode); }
    catch (System.ComponentModel.Win32Exception e) { Console.WriteLine("errno " + e.NativeErrorCode); }
}

static Socket Listen()
{
    var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();
    return listener.Server;
}

static Socket Connect(Socket listener)
{
    GCHandle.Alloc(listener);
    var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
    socket.Connect(listener.LocalEndPoint);
    return socket;
}

if (Environment.GetEnvironmentVariable("SOCKETS") is string paths)
{
    foreach (string path in paths.Split(':'))
        Try(() =>
        {
            using Socket server = new(AddressFamily.Unix, SocketType.Stream, 0), client = new(AddressFamily.Unix, SocketType.Stream, 0);
            server.Bind(new UnixDomainSocketEndPoint(path));
            server.Listen();
            client.Connect(new UnixDomainSocketEndPoint(path));
            return File.Exists(path);
        });
    return;
}

if (Environment.GetEnvironmentVariable("MUTEX") is string name)
{
    var mutex = new Mutex(true, name, out bool created);
    GCHandle.Alloc(mutex);
    Console.WriteLine($"{created} {mutex.WaitOne(0)}");
    return;
}

if (Environment.GetEnvironmentVariable("BLOCK") == null)
{
    Trace.WriteLine("to nobody");
    Try(() => Listen().IsBound);
    Try(() => Dns.GetHostEntry("known.test") is var entry ? $"{entry.HostName} {entry.AddressList[0]}" : null);
    Try(() => Dns.GetHostEntry("unknown.test"));
    Try(() =>
    {
        using var child = Process.Start("/bin/sh", ["-c", "echo child; exit 3"]);
        child.WaitForExit();
        return child.ExitCode;
    });
    return;
}

var pipes = new[] { new AnonymousPipeServerStream(PipeDirection.In), new AnonymousPipeServerStream(PipeDirection.Out) };
GCHandle.Alloc(pipes);
Action[] blockers =
[
    () => Listen().Accept(),
    () => Listen().AcceptAsync().Wait(),
    () => Listen().Poll(-1, SelectMode.SelectRead),
    () => Connect(Listen()).Receive(new byte[1]),
    () => Connect(Listen()).Send(new byte[64 << 20]),
    () => new UdpClient(new IPEndPoint(IPAddress.Loopback, 0)).Client.Receive(new byte[1]),
    () => pipes[0].ReadByte(),
    () => pipes[1].Write(new byte[1 << 20]),
    () => Console.ReadLine(),
    () => Console.OpenStandardError().Write(new byte[1 << 20]),
    () => File.OpenRead("unwritten").ReadByte(),
    () => File.OpenWrite("unread"),
    () => Dns.GetHostEntry("slow.test"),
];
using var started = new CountdownEvent(blockers.Length);
foreach (Action block in blockers)
    new Thread(() => { started.Signal(); block(); Console.WriteLine("did not block"); }) { IsBackground = true }.Start();
started.Wait();
Thread.Sleep(1000);
GC.Collect();
