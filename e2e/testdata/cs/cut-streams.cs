// What cut, damaged and live streams give. The samples were packed by C's zlib and Brotli,
// so every runtime reads the same bytes. A line's number sums up the outcomes of all its cases.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Text;

// Gives a few bytes for each read. A live one throws where it would have to wait.
class Source(byte[] data, int most, bool live = false) : MemoryStream(data)
{
    public override int Read(byte[] buffer, int offset, int count) =>
        live && Position == Length ? throw new TimeoutException() : base.Read(buffer, offset, Math.Min(count, most));
}

static class CutStreams
{
    // Dynamic, fixed and stored blocks, with a partial, a sync and a full flush between them.
    const string Gzip = "H4sIAAAAAAACAzyQsQ3EMAwD+5/CI1iyLNsDfREg+Ob3BwKRUjoSDMVz7uv3bb1d/9Y/d2gJLdQa2qhH6ENt+MZpZhidNB5mZLJQz84O43nshNm5IpiXXgAk" +
        "0EoBIZZNGdzOq0KUk4tCmKIRJ1ulANJdXSANrcuH7PV2UFlRKajMKuWv2dlVUE3NywqquXJXQeVFpaDyNwXVyu4jgIDOA3PhJkOCCmavMdhVlgYGAAAAAP//" +
        "AB4A4f/IycrLzM3Oz9DR0tPU1dbX2Nna29zd3t/g4eLj5OUAAAD//0tMHAWjgPoAAF29wkwuBAAA";
    const string Zlib = "eJw1j8ENwCAMA/+dghFwgBQG6gOp6qf7S23i5Gcr2D7u/Vyllv2WetymYRrUYrpTN9OLuvsbpRlmZNComRaX0+ORmWY0ypaZGSvwedQEIIHk1SHQI4nG7WgF" +
        "UVYsgjBJAyVbXh1IZmYdqUk2L7Ln352qJ5X8VB8UTVCE";
    const string Raw = "ABQA6/9saW5lIDAgaXMgMApsaW5lIDEgaQAAAP//y8nMS1UwUMgsVjDgygGxDUFsQwjbCMQ2gbCNQWxLCNsErMYMwjEFcYxMIRwzEMcYKmMO1m7JBQA=";
    // Two meta-blocks with a flush between them, and words from the built-in dictionary.
    const string Brotli = "C68A+I3EOBbyxJlQcmP7neWYgEhaaXNQ2ekzR59dPDApYFNqUqJmAQukcP0rlIUXHKIxPYcfBhMNSYcfH5uYy/ImfATIiqq23ZzuhVlpTCf+7rHbspfwCGtA" +
        "1lRd0zs6/f48A+EEAF7CpYUpBBhFwsbYPIq0wxor+b2iYxfA+FEN";

    static Stream Reader(string format, Stream from) => format switch
    {
        "gzip" => new GZipStream(from, CompressionMode.Decompress),
        "zlib" => new ZLibStream(from, CompressionMode.Decompress),
        "raw" => new DeflateStream(from, CompressionMode.Decompress),
        _ => new BrotliStream(from, CompressionMode.Decompress),
    };

    // Every read's bytes, and how the last one ended.
    static string Reads(string format, Source source, int readSize, bool peeks = false)
    {
        var seen = new StringBuilder();
        using Stream reader = Reader(format, source);
        var buffer = new byte[readSize];
        try
        {
            for (int n; (n = reader.Read(buffer, 0, readSize)) > 0;)
            {
                seen.Append(Encoding.Latin1.GetString(buffer, 0, n)).Append('|');
                if (peeks) reader.Read(buffer, 0, 0);
            }
        }
        catch (Exception e) { seen.Append(e.GetType().Name); }
        return seen.ToString();
    }

    static void Report(string title, IEnumerable<string> outcomes)
    {
        uint digest = 0;
        int failures = 0;
        foreach (string outcome in outcomes)
        {
            foreach (char c in outcome) digest = digest * 31 + c;
            if (outcome.EndsWith("Exception", StringComparison.Ordinal)) failures++;
        }
        Console.WriteLine($"  {title}: {digest:X8}, {failures} throw");
    }

    static byte[] Flip(byte[] packed, int at)
    {
        byte[] damaged = [.. packed];
        damaged[at] ^= (byte)(1 << at % 8);
        return damaged;
    }

    static void Try(string format, byte[] packed)
    {
        Console.WriteLine(format);
        IEnumerable<int> places = Enumerable.Range(0, packed.Length);
        Report("cut", places.Select(at => Reads(format, new(packed[..at], 8192), 4096)));
        Report("cut, in pieces", places.Select(at => Reads(format, new(packed[..at], 13), 50)));
        Report("live", places.Select(at => Reads(format, new(packed[..at], 8192, live: true), 100, peeks: true)));
        Report("damaged", places.Select(at => Reads(format, new(Flip(packed, at), 8192), 100)));
        Report("damaged, in pieces", places.Select(at => Reads(format, new(Flip(packed, at), 9), 4096)));
        Report("followed", Enumerable.Range(1, 30).Select(n => Reads(format, new([.. packed, .. packed, 1, 2, 3], n * n), 4096)));
    }

    static void Main()
    {
        Try("gzip", Convert.FromBase64String(Gzip));
        Try("zlib", Convert.FromBase64String(Zlib));
        Try("raw", Convert.FromBase64String(Raw));
        Try("brotli", Convert.FromBase64String(Brotli));
    }
}
