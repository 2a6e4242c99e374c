// Uses what a host has granted, as an ordinary program does.
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;

public static class Granted
{
    public static string Files()
    {
        Directory.CreateDirectory("a/b/gone");
        Directory.SetCurrentDirectory("a/b");
        Directory.Delete("gone");
        File.WriteAllText("first", "text");
        using (var handle = File.OpenHandle("first", access: FileAccess.Write))
        {
            File.SetUnixFileMode(handle, (UnixFileMode)0b110_100_000);
            File.SetLastWriteTimeUtc(handle, new DateTime(2001, 2, 3, 0, 0, 0, DateTimeKind.Utc));
        }
        File.Copy("first", "copy");
        File.Move("first", "moved");
        File.CreateSymbolicLink("link", "moved");
        string names = string.Join(',', Directory.GetFiles(".").Select(Path.GetFileName).Order());
        return $"{Directory.GetCurrentDirectory()} {names} {new FileInfo("link").LinkTarget} {File.ReadAllText("link")} {Lock("moved")}";
    }

    static string Lock(string name)
    {
        using var held = File.Open(name, FileMode.Open, FileAccess.Read, FileShare.None);
        try { return File.ReadAllText(name); } catch (IOException) { return "locked"; }
    }

    public static async Task<string> Network(int echoPort)
    {
        using var client = new TcpClient(AddressFamily.InterNetwork);
        await client.ConnectAsync(await Dns.GetHostAddressesAsync("localhost", AddressFamily.InterNetwork), echoPort);
        string echo = await Pass("echo", client.Client, client.Client);

        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using var caller = new TcpClient(AddressFamily.InterNetwork);
        caller.Connect((IPEndPoint)listener.LocalEndpoint);
        using var accepted = await listener.AcceptSocketAsync();

        using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
        udp.Connect((IPEndPoint)udp.Client.LocalEndPoint);
        return $"{echo} {await Pass("accepted", caller.Client, accepted)} {await Pass("datagram", udp.Client, udp.Client)}";
    }

    static async Task<string> Pass(string text, Socket from, Socket to)
    {
        var buffer = new byte[100];
        await from.SendAsync(Encoding.UTF8.GetBytes(text));
        return Encoding.UTF8.GetString(buffer, 0, await to.ReceiveAsync(buffer));
    }

    public static long Compute(int count)
    {
        var random = new Random(1);
        var groups = Enumerable.Range(0, count).Select(_ => random.Next()).GroupBy(n => n % 1000);
        return groups.Sum(group => (long)group.Order().ElementAt(group.Count() / 2));
    }

    public static byte[] Zeros(int length) => new byte[length];

    public static string Machine() =>
        $"{RuntimeInformation.RuntimeIdentifier} {Environment.OSVersion} {Environment.ProcessorCount} {Environment.MachineName} {GC.GetGCMemoryInfo().TotalAvailableMemoryBytes}";
}
