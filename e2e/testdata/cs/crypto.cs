// Hashes, MACs, key derivation and symmetric ciphers, through each way of calling them.
using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;

static class Crypto
{
    static byte[] Bytes(int count, int seed = 0) => Enumerable.Range(seed, count).Select(i => (byte)(i * 37 + (i >> 8))).ToArray();
    static string Hex(byte[] bytes) => Convert.ToHexString(bytes, 0, Math.Min(bytes.Length, 12));
    static string Digest(byte[] bytes) => $"{bytes.Length}:{Hex(SHA256.HashData(bytes))}";

    static string Outcome(Func<object> action)
    {
        try { return action().ToString(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    static string Incremental(IncrementalHash hash)
    {
        using (hash)
        {
            hash.AppendData(Bytes(100));
            using IncrementalHash clone = hash.Clone();
            string early = Hex(hash.GetCurrentHash());
            hash.AppendData(Bytes(40_000));
            clone.AppendData(Bytes(1));
            return $"{hash.HashLengthInBytes} {early} {Hex(hash.GetHashAndReset())} {Hex(hash.GetHashAndReset())} {Hex(clone.GetHashAndReset())}";
        }
    }

    static void Hashes()
    {
        foreach (string id in "MD5 SHA1 SHA256 SHA384 SHA512 SHA3-256 SHA3-384 SHA3-512".Split(' '))
        {
            var name = new HashAlgorithmName(id);
            Console.WriteLine($"{id} {Digest(CryptographicOperations.HashData(name, Bytes(1000)))} {Hex(CryptographicOperations.HashData(name, ReadOnlySpan<byte>.Empty))}");
            Console.WriteLine("  hash " + Incremental(IncrementalHash.CreateHash(name)));
            Console.WriteLine("  hmac " + Incremental(IncrementalHash.CreateHMAC(name, Bytes(200))));
            Console.WriteLine("  keys " + string.Join(" ", new[] { 0, 16, 64, 129 }.Select(n => Hex(CryptographicOperations.HmacData(name, Bytes(n), Bytes(n, 1))))));
            Console.WriteLine("  hkdf " + Digest(HKDF.DeriveKey(name, Bytes(22), 150, Bytes(13), Bytes(10))) + " " + Hex(HKDF.Extract(name, Bytes(5))));
            Console.WriteLine("  pbkdf2 " + Outcome(() => Digest(Rfc2898DeriveBytes.Pbkdf2(Bytes(9), Bytes(8, 1), 10, name, 100)))
                + " " + Outcome(() => Digest(Rfc2898DeriveBytes.Pbkdf2(Bytes(0), Bytes(0), 1, name, 0))));
            Console.WriteLine("  sp800-108 " + Outcome(() => Digest(SP800108HmacCounterKdf.DeriveBytes(Bytes(32), name, "label", "context", 70))));
        }
    }

    static void Extendable()
    {
        Console.WriteLine($"shake {Digest(Shake128.HashData(Bytes(300), 500))} {Digest(Shake256.HashData(Bytes(0), 1))}");
        using var shake = new Shake256();
        shake.AppendData(Bytes(10));
        using Shake256 clone = shake.Clone();
        Console.WriteLine($"  {Hex(shake.GetCurrentHash(8))} {Hex(shake.GetHashAndReset(12))} {Hex(shake.GetHashAndReset(12))}");
        // .NET can read in pieces only with OpenSSL 3.3 or later.
        try { Console.WriteLine("  " + Hex([.. clone.Read(4), .. clone.Read(8)])); }
        catch (PlatformNotSupportedException) { Console.WriteLine("  " + Hex(clone.GetCurrentHash(12))); }

        foreach (int size in new[] { 16, 163, 300 })
            Console.WriteLine($"kmac {Digest(Kmac128.HashData(Bytes(size), Bytes(50), 32))} {Digest(Kmac256.HashData(Bytes(size), Bytes(50), 64, Bytes(5)))} "
                + $"{Digest(KmacXof128.HashData(Bytes(size), Bytes(0), 300))} {Digest(KmacXof256.HashData(Bytes(size), Bytes(50), 20, Bytes(5)))}");
        using var kmac = new Kmac128(Bytes(32), Bytes(3));
        kmac.AppendData(Bytes(10));
        using Kmac128 copy = kmac.Clone();
        kmac.AppendData(Bytes(10));
        Console.WriteLine($"  {Hex(kmac.GetCurrentHash(16))} {Hex(kmac.GetHashAndReset(32))} {Hex(kmac.GetHashAndReset(32))} {Hex(copy.GetHashAndReset(32))}");
    }

    static byte[] Streamed(ICryptoTransform transform, byte[] data)
    {
        var output = new MemoryStream();
        using (var stream = new CryptoStream(output, transform, CryptoStreamMode.Write))
            foreach (byte[] chunk in data.Chunk(23)) stream.Write(chunk);
        return output.ToArray();
    }

    static void Cipher(string name, SymmetricAlgorithm cipher, int keyBytes, params int[] feedbackBits)
    {
        byte[] data = Bytes(101);
        cipher.Key = Bytes(keyBytes, 3);
        cipher.IV = Bytes(cipher.BlockSize / 8, 7);
        Console.WriteLine($"{name}-{keyBytes} {Digest(cipher.EncryptEcb(data, PaddingMode.ANSIX923))} {Digest(cipher.EncryptCbc(Bytes(40_000), cipher.IV))} {Digest(cipher.EncryptCfb(data, cipher.IV))}");
        foreach (var (mode, feedback) in feedbackBits.Select(bits => (CipherMode.CFB, bits)).Append((CipherMode.ECB, 8)).Append((CipherMode.CBC, 8)))
        {
            (cipher.Mode, cipher.FeedbackSize) = (mode, feedback);
            using ICryptoTransform encryptor = cipher.CreateEncryptor(), decryptor = cipher.CreateDecryptor();
            byte[] secret = Streamed(encryptor, data), inPlace = secret[..48];
            bool reusable = encryptor.TransformFinalBlock(data, 0, data.Length).SequenceEqual(secret);
            bool restored = Streamed(decryptor, secret).SequenceEqual(data);
            encryptor.TransformBlock(inPlace, 0, inPlace.Length, inPlace, 0);
            Console.WriteLine($"  {mode}{feedback} {Digest(secret)} {reusable} {restored} {Hex(inPlace[^8..])}");
        }
        Console.WriteLine($"  {Outcome(() => cipher.DecryptCbc(Bytes(32), cipher.IV))} {Outcome(() => cipher.DecryptCbc(Bytes(31), cipher.IV))}");
    }

    static void Gcm(int keyBytes, int tagBytes)
    {
        using var gcm = new AesGcm(Bytes(keyBytes), tagBytes);
        foreach (var (length, associated) in new[] { (0, 0), (0, 5), (33, 0), (40_000, 20) })
        {
            byte[] nonce = Bytes(12, length), text = Bytes(length), tag = new byte[tagBytes];
            Span<byte> Text() => length == 0 ? default : text;
            string Open(byte[] aad) => Outcome(() => { gcm.Decrypt(nonce, Text(), tag, Text(), aad); return text.SequenceEqual(Bytes(length)); });
            gcm.Encrypt(nonce, Text(), Text(), tag, Bytes(associated));
            Console.Write($"gcm {Digest(text)} {Hex(tag)} {Open(Bytes(associated))}");
            gcm.Encrypt(nonce, Text(), Text(), tag, Bytes(associated));
            Console.WriteLine($" {Open(Bytes(associated + 1))} cleared {text.All(b => b == 0)}");
        }
    }

    static void Main()
    {
        Hashes();
        Extendable();
        foreach (int size in new[] { 16, 24, 32 }) Cipher("aes", Aes.Create(), size, 8, 128);
        Cipher("3des", TripleDES.Create(), 24, 8, 64);
        Console.WriteLine("two keys " + Digest(Streamed(TripleDES.Create().CreateEncryptor(Bytes(16), Bytes(8)), Bytes(50))));
        Cipher("des", DES.Create(), 8, 8);
        Gcm(16, 12);
        Gcm(24, 14);
        Gcm(32, 16);
        Console.WriteLine("random " + RandomNumberGenerator.GetBytes(40_000).Distinct().Count());
    }
}
