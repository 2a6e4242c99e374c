// Public keys, and the ciphers that come from outside Go's standard library.
using System;
using System.Linq;
using System.Security.Cryptography;
using static Shared.Testing;

byte[] message = Bytes(40), other = Bytes(41);
HashAlgorithmName[] hashes = [HashAlgorithmName.SHA1, HashAlgorithmName.SHA256, HashAlgorithmName.SHA512, HashAlgorithmName.SHA3_384, HashAlgorithmName.MD5];

using RSA rsa = RSA.Create(2048), rsaPublic = RSA.Create();
rsaPublic.ImportFromPem(rsa.ExportSubjectPublicKeyInfoPem());
foreach (HashAlgorithmName hash in hashes)
{
    foreach (RSASignaturePadding padding in new[] { RSASignaturePadding.Pkcs1, RSASignaturePadding.Pss })
    {
        byte[] signature = rsa.SignData(message, hash, padding);
        Show($"RSA {hash} {padding}", () => (rsaPublic.VerifyData(message, signature, hash, padding), rsaPublic.VerifyData(other, signature, hash, padding),
            rsaPublic.VerifyData(message, signature[1..], hash, padding), rsaPublic.VerifyHash(message, signature, hash, padding)));
    }
}
foreach (RSAEncryptionPadding padding in new[] { RSAEncryptionPadding.Pkcs1, RSAEncryptionPadding.OaepSHA1, RSAEncryptionPadding.OaepSHA384 })
{
    Show($"RSA {padding}", () => (Hex(rsa.Decrypt(rsaPublic.Encrypt(message, padding), padding)), rsa.Decrypt(rsa.Encrypt([], padding), padding).Length));
    Show("  too long", () => rsa.Encrypt(Bytes(250), padding));
    Show("  public half", () => rsaPublic.Decrypt(rsa.Encrypt(message, padding), padding));
}
Show("RSA damaged", () => rsa.Decrypt(Bytes(256), RSAEncryptionPadding.OaepSHA1));
Show("RSA short hash", () => rsa.SignHash(message, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
Show("RSA no private key", () => rsaPublic.ExportPkcs8PrivateKey());
Show("RSA encrypted PEM", () =>
{
    using RSA copy = RSA.Create();
    copy.ImportFromEncryptedPem(rsa.ExportEncryptedPkcs8PrivateKeyPem("secret", new(PbeEncryptionAlgorithm.Aes128Cbc, HashAlgorithmName.SHA256, 10)), "secret");
    return (copy.KeySize, copy.ToXmlString(true) == rsa.ToXmlString(true));
});
Show("RSA inconsistent", () => RSA.Create(rsa.ExportParameters(true) with { DP = rsa.ExportParameters(true).DQ }));
Show("RSA exponent 1", () => RSA.Create(rsa.ExportParameters(false) with { Exponent = [1] }).Encrypt(message, RSAEncryptionPadding.Pkcs1).Length);
Show("RSA 512", () => RSA.Create(512).SignData(message, HashAlgorithmName.SHA1, RSASignaturePadding.Pkcs1).Length);

foreach (ECCurve curve in new[] { ECCurve.NamedCurves.nistP256, ECCurve.NamedCurves.nistP384, ECCurve.NamedCurves.nistP521, ECCurve.CreateFromFriendlyName("secp224r1") })
{
    using ECDsa random = ECDsa.Create(curve);
    byte[] d = [0, .. Bytes((random.KeySize + 7) / 8 - 1)];
    using ECDsa key = ECDsa.Create(new ECParameters { Curve = curve, D = d }), spelt = ECDsa.Create(key.ExportExplicitParameters(false));
    byte[] signature = key.SignData(message, HashAlgorithmName.SHA384);
    Show($"{key.ExportParameters(false).Curve.Oid.Value}", () => (key.KeySize, Digest(key.ExportPkcs8PrivateKey()), Digest(spelt.ExportSubjectPublicKeyInfo())));
    Show("  verify", () => (spelt.VerifyData(message, signature, HashAlgorithmName.SHA384), key.VerifyData(other, signature, HashAlgorithmName.SHA384),
        random.VerifyData(message, signature, HashAlgorithmName.SHA384), key.VerifyHash(message[..0], key.SignHash(message[..0]))));
    Show("  public half", () => spelt.SignHash(message));
    Show("  off the curve", () => ECDsa.Create(key.ExportParameters(false) with { Q = new() { X = d, Y = d } }));
    Show("  mismatched", () => ECDsa.Create(random.ExportParameters(false) with { D = d }));
    using ECDiffieHellman alice = ECDiffieHellman.Create(key.ExportParameters(true)), bob = ECDiffieHellman.Create(curve);
    Show("  agree", () => (Digest(alice.DeriveRawSecretAgreement(alice.PublicKey)), alice.DeriveKeyMaterial(bob.PublicKey).SequenceEqual(bob.DeriveKeyMaterial(alice.PublicKey))));
}
Show("unknown curve", () => ECDsa.Create(ECCurve.CreateFromValue("1.2.3.4")));

using DSA dsa = DSA.Create(1024), dsaPublic = DSA.Create(dsa.ExportParameters(false));
byte[] dsaSignature = dsa.SignData(message, HashAlgorithmName.SHA256);
Show("DSA", () => (dsaPublic.KeySize, dsaPublic.VerifyData(message, dsaSignature, HashAlgorithmName.SHA256), dsaPublic.VerifyData(other, dsaSignature, HashAlgorithmName.SHA256)));
Show("DSA public half", () => dsaPublic.SignData(message, HashAlgorithmName.SHA1));

using var chaCha = new ChaCha20Poly1305(Bytes(32));
using var ccm = new AesCcm(Bytes(24));
foreach (int size in new[] { 0, 1, 40_000 })
{
    Authenticated("ChaCha20-Poly1305", chaCha.Encrypt, chaCha.Decrypt, size, nonceSize: 12, tagSize: 16);
    Authenticated("AES-CCM", ccm.Encrypt, ccm.Decrypt, size, nonceSize: 7, tagSize: 4);
    Authenticated("AES-CCM", ccm.Encrypt, ccm.Decrypt, size, nonceSize: 13, tagSize: 16);
}
foreach (int keySize in new[] { 5, 8, 16 })
{
    using RC2 rc2 = RC2.Create();
    rc2.Key = Bytes(keySize);
    byte[] text = rc2.EncryptCbc(message, Bytes(8));
    Show($"RC2 {keySize}", () => (Digest(text), Digest(rc2.EncryptEcb(message, PaddingMode.None)), Hex(rc2.DecryptCbc(text, Bytes(8)))));
}
foreach (string oid in "2.5.29.17 1.3.6.1.5.5.7.3.1 1.2.840.113549.1.7.2 1.3.101.112 1.2.3.4 nonsense".Split(' ')) Show(oid, () => new Oid(oid).FriendlyName);
foreach (string name in new[] { "serverAuth", "X509v3 Key Usage", "prime256v1", "Key Usage" }) Show(name, () => Oid.FromFriendlyName(name, OidGroup.All).Value);

void Authenticated(string name, Action<byte[], byte[], byte[], byte[], byte[]> encrypt, Action<byte[], byte[], byte[], byte[], byte[]> decrypt, int size, int nonceSize, int tagSize)
{
    byte[] nonce = Bytes(nonceSize), text = new byte[size], tag = new byte[tagSize], plain = new byte[size];
    encrypt(nonce, Bytes(size), text, tag, message);
    decrypt(nonce, text, tag, plain, message);
    Show($"{name} {size}", () => (Digest(text), Hex(tag), plain.SequenceEqual(Bytes(size))));
    Show("  other associated data", () => { decrypt(nonce, text, tag, plain, other); return "accepted"; });
}

static byte[] Bytes(int count) => Enumerable.Range(1, count).Select(i => (byte)(i * 37)).ToArray();
static string Hex(byte[] bytes) => Convert.ToHexString(bytes, 0, Math.Min(bytes.Length, 12));
static string Digest(byte[] bytes) => $"{bytes.Length}:{Hex(SHA256.HashData(bytes))}";
