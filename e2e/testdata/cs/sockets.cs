// TCP, UDP and Unix domain sockets over loopback: blocking and async, options, errors and names.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

static class Sockets
{
    static readonly IPEndPoint AnyPort = new(IPAddress.Loopback, 0);

    static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text);
    static string Text(byte[] data, int count) => Encoding.UTF8.GetString(data, 0, count);
    static Socket Tcp() => new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
    static Socket Udp() => new(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);

    static void Fails(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": no exception"); }
        catch (SocketException e) { Console.WriteLine($"{what}: {e.SocketErrorCode} {e.NativeErrorCode}"); }
    }

    static (Socket, Socket) Pair()
    {
        using Socket listener = Tcp();
        listener.Bind(AnyPort);
        listener.Listen();
        Socket client = Tcp();
        client.Connect(listener.LocalEndPoint);
        return (client, listener.Accept());
    }

    // A collection neither waits for a thread that is in the kernel, nor misses what its frames refer to.
    static void CollectingMeanwhile()
    {
        var (client, server) = Pair();
        string received = "";
        var reader = new Thread(() =>
        {
            var (buffer, text) = (new byte[1], new StringBuilder());
            while (server.Receive(buffer) > 0) text.Append((char)buffer[0]);
            received = text.ToString();
        });
        reader.Start();
        foreach (byte letter in Bytes("collected"))
        {
            GC.Collect(0);
            client.Send([letter]);
        }
        client.Close();
        reader.Join();
        Console.WriteLine(received);
    }

    static void Blocking()
    {
        var (client, server) = Pair();
        var buffer = new byte[64];
        Console.WriteLine($"ends {client.LocalEndPoint.Equals(server.RemoteEndPoint)}, idle {server.Poll(1000, SelectMode.SelectRead)}");
        client.Send([Bytes("gathered "), Bytes("parts")]);
        List<Socket> readable = [client, server];
        Socket.Select(readable, null, null, -1);
        Console.WriteLine($"select {readable.Single() == server}, {server.Available} bytes, peek {Text(buffer, server.Receive(buffer, 3, SocketFlags.Peek))}");
        Console.WriteLine(Text(buffer, server.Receive([new ArraySegment<byte>(buffer, 0, 4), new ArraySegment<byte>(buffer, 4, 60)])));

        client.Send([7], SocketFlags.OutOfBand);
        Console.WriteLine($"urgent {server.Poll(-1, SelectMode.SelectError)} {server.Receive(buffer, SocketFlags.OutOfBand)} {buffer[0]}");
        server.ReceiveTimeout = 30;
        Fails("timeout", () => server.Receive(buffer));
        server.ReceiveTimeout = 0;
        client.Blocking = false;
        Fails("not blocking", () => client.Receive(buffer));
        client.Blocking = true;

        string file = Path.GetTempFileName();
        File.WriteAllText(file, "a file");
        client.SendFile(file, Bytes("<"), Bytes(">"), TransmitFileOptions.UseDefaultWorkerThread);
        File.Delete(file);
        client.Shutdown(SocketShutdown.Send);
        Console.WriteLine(new StreamReader(new NetworkStream(server)).ReadToEnd());
        Fails("after shutdown", () => client.Send(buffer));

        using var alias = new Socket(new SafeSocketHandle(server.Handle, ownsHandle: false));
        Console.WriteLine($"from handle {alias.AddressFamily} {alias.SocketType} {alias.ProtocolType} {alias.Blocking}");
    }

    static void Errors()
    {
        using Socket bound = Tcp(), other = Tcp(), listener = Tcp();
        bound.Bind(AnyPort);
        Fails("refused", () => Tcp().Connect(bound.LocalEndPoint));
        Fails("refused async", () => Tcp().ConnectAsync(bound.LocalEndPoint).GetAwaiter().GetResult());
        bound.Listen();
        Fails("in use", () => other.Bind(bound.LocalEndPoint));
        Fails("bad flags", () => Pair().Item1.Send([1], SocketFlags.Partial));
        Fails("not connected", () => other.Receive(new byte[1]));
        Fails("protocol", () => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Udp));
        Fails("family", () => new Socket(AddressFamily.AppleTalk, SocketType.Stream, ProtocolType.Unspecified));
        Console.WriteLine(new SocketException((int)SocketError.HostNotFound).Message);

        var (client, server) = Pair();
        client.LingerState = new(true, 0);
        client.Close();
        Fails("reset", () => server.Receive(new byte[1]));

        // A collection must not wait for a blocked thread, and closing must wake it.
        listener.Bind(AnyPort);
        listener.Listen();
        var waiter = new Thread(() =>
        {
            try { listener.Accept(); }
            catch (Exception e) when (e is SocketException or ObjectDisposedException) { Console.WriteLine("accept ended"); }
        });
        waiter.Start();
        Thread.Sleep(100);
        GC.Collect();
        listener.Dispose();
        waiter.Join();
    }

    static void Options()
    {
        using Socket tcp = Tcp(), udp = Udp();
        (tcp.NoDelay, tcp.Ttl, tcp.SendBufferSize, tcp.LingerState, tcp.SendTimeout) = (true, 9, 8192, new(true, 5), 2000);
        tcp.SetSocketOption(SocketOptionLevel.Tcp, SocketOptionName.TcpKeepAliveTime, 77);
        Console.WriteLine($"{tcp.NoDelay} {tcp.Ttl} {tcp.SendBufferSize} {tcp.LingerState.LingerTime} {tcp.SendTimeout} {tcp.ExclusiveAddressUse}");
        tcp.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.ReuseAddress, true);
        var idle = new byte[4];
        tcp.GetRawSocketOption(6, 4, idle);
        Console.WriteLine($"{tcp.ExclusiveAddressUse} {idle[0]} {tcp.GetSocketOption(SocketOptionLevel.Socket, SocketOptionName.Type)}");
        Console.Write($"{udp.DontFragment} ");
        (udp.DontFragment, udp.EnableBroadcast, udp.MulticastLoopback) = (true, true, false);
        Console.WriteLine($"{udp.DontFragment} {udp.EnableBroadcast} {udp.MulticastLoopback}");
        var group = new MulticastOption(IPAddress.Parse("239.1.2.3"), IPAddress.Loopback);
        foreach (var change in new[] { SocketOptionName.AddMembership, SocketOptionName.DropMembership, SocketOptionName.DropMembership })
            Fails(change.ToString(), () => udp.SetSocketOption(SocketOptionLevel.IP, change, group));
        Fails("unknown option", () => udp.SetSocketOption(SocketOptionLevel.Udp, SocketOptionName.NoChecksum, 1));
    }

    static async Task Datagrams()
    {
        using Socket a = Udp(), b = Udp();
        a.Bind(AnyPort);
        b.Bind(AnyPort);
        var buffer = new byte[4];
        var pending = b.ReceiveMessageFromAsync(buffer, AnyPort);
        a.SendTo(Bytes("too long"), b.LocalEndPoint);
        var got = await pending;
        Console.WriteLine($"{Text(buffer, got.ReceivedBytes)} {got.SocketFlags} {got.RemoteEndPoint.Equals(a.LocalEndPoint)} {got.PacketInformation.Address}");
        await b.SendToAsync(Array.Empty<byte>(), a.LocalEndPoint);
        EndPoint from = AnyPort;
        Console.WriteLine($"{a.ReceiveFrom(buffer, ref from)} {from.Equals(b.LocalEndPoint)}");
    }

    static async Task Streams(EndPoint endPoint)
    {
        using var listener = new Socket(endPoint.AddressFamily, SocketType.Stream, ProtocolType.Unspecified);
        listener.Bind(endPoint);
        listener.Listen();
        var data = new byte[2 << 20];
        new Random(1).NextBytes(data);
        async Task Echo()
        {
            using var stream = new NetworkStream(await listener.AcceptAsync(), ownsSocket: true);
            await stream.CopyToAsync(stream);
        }
        async Task<bool> Client()
        {
            using var socket = new Socket(endPoint.AddressFamily, SocketType.Stream, ProtocolType.Unspecified);
            await socket.ConnectAsync(listener.LocalEndPoint);
            var back = new byte[data.Length];
            await Task.WhenAll(socket.SendAsync(data), new NetworkStream(socket).ReadExactlyAsync(back).AsTask());
            return back.AsSpan().SequenceEqual(data);
        }
        Task servers = Task.WhenAll(Echo(), Echo(), Echo());
        Console.WriteLine($"{endPoint.AddressFamily} echo {string.Join(" ", await Task.WhenAll(Client(), Client(), Client()))}");
        await servers;
        try { await listener.AcceptAsync(new CancellationTokenSource(20).Token); }
        catch (OperationCanceledException) { Console.WriteLine("canceled"); }
    }

    static void Names()
    {
        foreach (string text in new[] { "1.2.3.4:258", "[fe80::1:2%7]:65535" })
        {
            SocketAddress address = IPEndPoint.Parse(text).Serialize();
            Console.WriteLine($"{address} {IPEndPoint.Parse(text).Create(address)}");
        }
        IPHostEntry entry = Dns.GetHostEntry("localhost", AddressFamily.InterNetwork);
        Console.WriteLine($"{entry.HostName.StartsWith("localhost")} {entry.AddressList[0]} {Dns.GetHostEntry(IPAddress.Loopback).HostName.StartsWith("localhost")}");
        NetworkInterface loopback = NetworkInterface.GetAllNetworkInterfaces().Single(i => i.NetworkInterfaceType == NetworkInterfaceType.Loopback);
        var own = loopback.GetIPProperties().UnicastAddresses[0];
        Console.WriteLine($"{loopback.Name} {loopback.OperationalStatus} {loopback.Speed} {loopback.GetPhysicalAddress()} {own.Address}/{own.PrefixLength} {IPAddress.Parse("fe80::1%lo")}");
        var (client, _) = Pair();
        IPGlobalProperties global = IPGlobalProperties.GetIPGlobalProperties();
        Console.WriteLine($"{global.GetUnicastAddresses().Any(a => a.Address.Equals(IPAddress.Loopback))} {global.DomainName != null}");
        Console.WriteLine(global.GetActiveTcpConnections().First(c => c.LocalEndPoint.Equals(client.LocalEndPoint) && c.RemoteEndPoint.Equals(client.RemoteEndPoint)).State);
        GC.KeepAlive(client);
    }

    static async Task Main()
    {
        CollectingMeanwhile();
        Blocking();
        Errors();
        Options();
        await Datagrams();
        await Streams(AnyPort);
        string dir = Environment.CurrentDirectory = Directory.CreateTempSubdirectory().FullName;
        await Streams(new UnixDomainSocketEndPoint("relative.sock"));
        await Streams(new UnixDomainSocketEndPoint("\0" + dir));
        Directory.Delete(dir, recursive: true);
        Names();
    }
}
