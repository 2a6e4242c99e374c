// zlib's streaming contract, as streams, archives and web sockets use it.
// Compressed bytes vary with the library, so only what they mean is printed.
using System;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Net.WebSockets;
using System.Text;

// Gives at most a few bytes for each read.
class Trickle(byte[] data, int most) : MemoryStream(data)
{
    public override int Read(byte[] buffer, int offset, int count) => base.Read(buffer, offset, Math.Min(count, most));
}

static class Compression
{
    static readonly byte[] Text = Encoding.ASCII.GetBytes(string.Concat(Enumerable.Range(0, 6000).Select(i => $"line {i} is {i * i % 1009}\n")));

    static Stream Writer(string format, Stream to, ZLibCompressionOptions options) => format switch
    {
        "gzip" => new GZipStream(to, options, true),
        "zlib" => new ZLibStream(to, options, true),
        _ => new DeflateStream(to, options, true),
    };

    static Stream Reader(string format, Stream from) => format switch
    {
        "gzip" => new GZipStream(from, CompressionMode.Decompress),
        "zlib" => new ZLibStream(from, CompressionMode.Decompress),
        _ => new DeflateStream(from, CompressionMode.Decompress),
    };

    static byte[] Pack(string format, byte[] data, ZLibCompressionOptions options = null)
    {
        var packed = new MemoryStream();
        using (Stream writer = Writer(format, packed, options ?? new())) writer.Write(data);
        return packed.ToArray();
    }

    static string Unpack(string format, byte[] packed, byte[] expected, int readSize = 8192, int sourceSize = 8192)
    {
        var output = new MemoryStream();
        using Stream reader = Reader(format, new Trickle(packed, sourceSize));
        var buffer = new byte[readSize];
        try { for (int n; (n = reader.Read(buffer, 0, readSize)) > 0;) output.Write(buffer, 0, n); }
        catch (InvalidDataException) { return "invalid"; }
        return output.ToArray().SequenceEqual(expected) ? "same" : $"{output.Length} other bytes";
    }

    static void Streams(string format)
    {
        byte[] packed = Pack(format, Text), small = Text[..300];
        Console.WriteLine(format + " levels: " + string.Join(" ", new[] { 0, 1, 6, 9 }.Select(level =>
        {
            byte[] bytes = Pack(format, Text, new() { CompressionLevel = level });
            return $"{bytes.Length < Text.Length}/{Unpack(format, bytes, Text)}";
        })));
        Console.WriteLine("  strategies: " + string.Join(" ", Enum.GetValues<ZLibCompressionStrategy>()
            .Select(s => Unpack(format, Pack(format, small, new() { CompressionStrategy = s }), small))));
        Console.WriteLine($"  by bytes: {Unpack(format, Pack(format, small), small, 1, 1)} {Unpack(format, packed, Text, 100_000, 77)}");
        Console.WriteLine($"  empty: {Unpack(format, Pack(format, []), [])} {Unpack(format, [], [])}");
        Console.WriteLine($"  then junk: {Unpack(format, [.. packed, 1, 2, 3], Text)}");
        Console.WriteLine($"  twice: {Unpack(format, [.. packed, .. packed], [.. Text, .. Text])}");
        Console.WriteLine($"  not packed: {Unpack(format, [0x07, 0x41, 0x42], [])}");

        var open = new MemoryStream();
        using Stream writer = Writer(format, open, new());
        writer.Write(small);
        writer.Flush();
        long flushed = open.Length;
        writer.Flush();
        Console.WriteLine($"  flushed: {Unpack(format, open.ToArray(), small)}, again adds {open.Length - flushed}");
        if (format == "raw") return;

        Console.WriteLine($"  header: {Convert.ToHexString(packed, 0, format == "gzip" ? 10 : 2)}");
        Console.WriteLine($"  short trailer: {Unpack(format, packed[..^3], Text)}");
        packed[^1] ^= 1;
        Console.WriteLine($"  wrong trailer: {Unpack(format, packed, Text)}");
    }

    static void Members()
    {
        byte[] members = [.. Pack("gzip", Text[..10]), .. Pack("gzip", []), .. Pack("gzip", Text[10..50])];
        Console.WriteLine("members: " + string.Join(" ", new[] { 1, 2, 7, 8192 }.Select(n => Unpack("gzip", members, Text[..50], 16, n))));
        var copy = new MemoryStream();
        Reader("gzip", new MemoryStream(members)).CopyTo(copy);
        Console.WriteLine("copied: " + copy.Length);
        // This header has an extra field, a name, a comment and its own checksum.
        byte[] described = Convert.FromHexString("1F8B081E000000000003020001026E00630093F3CB48CDC9C9070086A6103605000000");
        Console.WriteLine("described: " + Unpack("gzip", described, "hello"u8.ToArray()));
    }

    static void Archive()
    {
        var file = new MemoryStream();
        using (var zip = new ZipArchive(file, ZipArchiveMode.Create, true))
            foreach (CompressionLevel level in Enum.GetValues<CompressionLevel>())
                using (Stream entry = zip.CreateEntry(level.ToString(), level).Open()) entry.Write(Text, 0, 1000 * (int)level);
        using (var zip = new ZipArchive(file, ZipArchiveMode.Update, true))
        using (Stream entry = zip.GetEntry("Fastest").Open())
        {
            entry.Seek(0, SeekOrigin.End);
            entry.Write(Text);
        }
        foreach (ZipArchiveEntry entry in new ZipArchive(file).Entries)
            Console.WriteLine($"{entry.Name} {entry.Crc32:X8} {new StreamReader(entry.Open()).ReadToEnd().Length}");
    }

    static void Messages(int windowBits, bool keepsContext)
    {
        var wire = new MemoryStream();
        WebSocket Socket(bool server) => WebSocket.CreateFromStream(wire, new()
        {
            IsServer = server,
            DangerousDeflateOptions = new() { ServerMaxWindowBits = windowBits, ServerContextTakeover = keepsContext },
        });
        int[] sizes = [5, 0, 300, Text.Length, 300];
        WebSocket sender = Socket(true), receiver = Socket(false);
        foreach (int size in sizes) sender.SendAsync(Text[..size], WebSocketMessageType.Binary, true, default).Wait();
        wire.Position = 0;
        Console.WriteLine($"web socket {windowBits} {keepsContext}: " + string.Join(" ", sizes.Select(size =>
        {
            var message = new MemoryStream();
            var buffer = new byte[1000];
            WebSocketReceiveResult part;
            do
            {
                part = receiver.ReceiveAsync(buffer, default).Result;
                message.Write(buffer, 0, part.Count);
            } while (!part.EndOfMessage);
            return message.ToArray().SequenceEqual(Text[..size]);
        })));
    }

    static void Main()
    {
        foreach (string format in new[] { "raw", "zlib", "gzip" }) Streams(format);
        Members();
        Archive();
        Messages(15, true);
        Messages(9, false);
    }
}
