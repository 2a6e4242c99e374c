// Brotli's contract, as its encoder, decoder, stream and HttpClient use it.
// Compressed bytes vary with the library, so only what they mean is printed.
using System;
using System.Buffers;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Sockets;
using System.Text;

static class Brotli
{
    static readonly byte[] Text = Encoding.ASCII.GetBytes(string.Concat(Enumerable.Range(0, 500).Select(i => $"line {i} is {i * i % 1009}\n")));

    static byte[] Pack(byte[] data, int quality = 5, int window = 22)
    {
        var packed = new byte[BrotliEncoder.GetMaxCompressedLength(data.Length)];
        return BrotliEncoder.TryCompress(data, packed, out int size, quality, window) ? packed[..size] : null;
    }

    static bool Holds(byte[] packed, byte[] data)
    {
        var output = new MemoryStream();
        using (var reader = new BrotliStream(new MemoryStream(packed), CompressionMode.Decompress)) reader.CopyTo(output);
        return output.ToArray().SequenceEqual(data);
    }

    static void AtOnce()
    {
        Console.WriteLine("qualities: " + string.Join(" ", Enumerable.Range(0, 12).Select(quality => Holds(Pack(Text, quality), Text))));
        Console.WriteLine("better is smaller: " + (Pack(Text, 11).Length < Pack(Text, 0).Length));
        Console.WriteLine("windows: " + string.Join(" ", new[] { 10, 17, 18, 24 }.Select(window => Pack(Text, 5, window)[0] & (window > 17 ? 0xF : 0x7F))));
        Console.WriteLine("bounds: " + string.Join(" ", new[] { 0, 1, 16383, 16384, 1 << 30 }.Select(BrotliEncoder.GetMaxCompressedLength)));
        Console.WriteLine($"empty: {Convert.ToHexString(Pack([]))} {BrotliEncoder.TryCompress([], [], out int size)} {size}");
        var noise = new byte[70_000];
        new Random(1).NextBytes(noise);
        Console.WriteLine($"noise: {Holds(Pack(noise, 0, 10), noise)} {BrotliEncoder.TryCompress(noise, new byte[noise.Length], out size, 2, 22)} {size}");

        byte[] packed = Pack(Text), room = new byte[Text.Length];
        Console.WriteLine($"exact room: {BrotliDecoder.TryDecompress(packed, room, out size)} {size}");
        Console.WriteLine($"less room: {BrotliDecoder.TryDecompress(packed, room.AsSpan(1), out size)} {size}");
        Console.WriteLine($"then junk: {BrotliDecoder.TryDecompress([.. packed, 1, 2], room, out size)} {size}");
        Console.WriteLine($"cut: {BrotliDecoder.TryDecompress(packed.AsSpan(0, 50), room, out _)} {BrotliDecoder.TryDecompress([], room, out size)} {size}");
    }

    static void InSteps()
    {
        using var encoder = new BrotliEncoder(4, 20);
        using var decoder = new BrotliDecoder();
        byte[] packed = new byte[Text.Length], room = new byte[Text.Length];
        Console.WriteLine($"compress: {encoder.Compress(Text.AsSpan(0, 1000), packed, out int read, out int written, false)} {read} {written}");
        Console.WriteLine($"flush into 5: {encoder.Flush(packed.AsSpan(0, 5), out written)} {written}");
        Console.WriteLine($"input during a flush: {encoder.Compress(Text, room, out read, out _, false)} {read}");
        Console.WriteLine($"flush: {encoder.Flush(packed.AsSpan(5), out written)}");
        int flushed = 5 + written;
        Console.WriteLine($"flush again: {encoder.Flush(room, out written)} {written}");
        Console.WriteLine($"decompress: {decoder.Decompress(packed.AsSpan(0, flushed), room, out read, out written)} {flushed - read} {written}");

        Console.WriteLine($"finish: {encoder.Compress(Text.AsSpan(1000), packed, out read, out int rest, true)} {read}");
        Console.WriteLine($"after the end: {encoder.Flush(room, out written)} {written} {encoder.Compress(Text, room, out read, out _, true)} {read}");
        OperationStatus status = decoder.Decompress(packed, room.AsSpan(1000, 10), out int first, out written);
        Console.WriteLine($"decompress into 10: {status} {written}");
        status = decoder.Decompress(packed.AsSpan(first), room.AsSpan(1010), out read, out written);
        Console.WriteLine($"decompress with junk: {status} {rest - first - read} {written} {room.SequenceEqual(Text)}");
        Console.WriteLine($"after the end: {decoder.Decompress(packed, room, out read, out written)} {read} {written}");
        Console.WriteLine($"not packed: {new BrotliDecoder().Decompress([0x11, 0xFF, 0xFF], room, out read, out written)} {read} {written}");
    }

    static void Streams()
    {
        foreach (CompressionLevel level in Enum.GetValues<CompressionLevel>())
        {
            var packed = new MemoryStream();
            var writer = new BrotliStream(packed, level);
            writer.Write(Text, 0, 100);
            writer.Flush();
            bool flushed = Holds(packed.ToArray(), Text[..100]);
            writer.Write(Text.AsSpan(100));
            writer.Dispose();
            Console.WriteLine($"{level}: {flushed} {Holds(packed.ToArray(), Text)}");
        }
    }

    static void Download()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using var client = new HttpClient(new SocketsHttpHandler { AutomaticDecompression = DecompressionMethods.Brotli, UseProxy = false });
        var body = client.GetByteArrayAsync($"http://{listener.LocalEndpoint}/");
        using TcpClient peer = listener.AcceptTcpClient();
        var request = new StreamReader(peer.GetStream());
        while (request.ReadLine() is { Length: > 0 }) { }
        byte[] packed = Pack(Text);
        peer.GetStream().Write([.. Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\nContent-Length: {packed.Length}\r\n\r\n"), .. packed]);
        Console.WriteLine("downloaded: " + body.Result.SequenceEqual(Text));
    }

    static void Main()
    {
        AtOnce();
        InSteps();
        Streams();
        Download();
    }
}
