// Certificates and TLS in an embedded guest.
using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;

public static class Certificates
{
    static readonly List<object> kept = [];

    static X509Certificate2 Issue(string name, X509Certificate2 issuer, X509Extension extension)
    {
        ECDsa key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        var request = new CertificateRequest(name, key, HashAlgorithmName.SHA256) { CertificateExtensions = { extension } };
        DateTimeOffset start = DateTimeOffset.UtcNow.AddDays(-1);
        return issuer == null ? request.CreateSelfSigned(start, start.AddDays(9)) : request.Create(issuer, start, start.AddDays(2), [1]);
    }

    static readonly X509Certificate2 root = Issue("CN=Root", null, X509BasicConstraintsExtension.CreateForCertificateAuthority());

    public static string RootPem() => root.ExportCertificatePem();

    public static int SystemRoots()
    {
        using var store = new X509Store(StoreName.Root, StoreLocation.LocalMachine, OpenFlags.ReadOnly);
        return store.Certificates.Count;
    }

    public static void Store()
    {
        using var store = new X509Store(StoreName.My, StoreLocation.CurrentUser, OpenFlags.ReadWrite);
        store.Add(root);
    }

    public static string Load(string path) => X509CertificateLoader.LoadCertificateFromFile(path).Subject;

    // ChainLength builds the chain of a leaf whose issuer is to be had only from a URL.
    public static int ChainLength(string url)
    {
        using var chain = new X509Chain { ChainPolicy = { RevocationMode = X509RevocationMode.NoCheck } };
        chain.Build(Issue("CN=Leaf", root, new X509AuthorityInformationAccessExtension(null, [url])));
        return chain.ChainElements.Count;
    }

    // StartHandshakes leaves each waiting for a server that never answers.
    public static void StartHandshakes(int count)
    {
        for (int i = 0; i < count; i++)
        {
            var stream = new SslStream(new Silence());
            _ = stream.AuthenticateAsClientAsync("host.example");
            kept.Add(stream);
        }
    }

    public static void Forget()
    {
        kept.Clear();
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    public static void LoadMany(int count, bool keep)
    {
        byte[] large = Issue("CN=Large", null, new X509Extension("1.2.3", new byte[100_000], false)).RawData;
        for (int i = 0; i < count; i++)
        {
            X509Certificate2 loaded = X509CertificateLoader.LoadCertificate(large);
            _ = (loaded.Subject, loaded.Extensions);
            if (keep) kept.Add(X509CertificateLoader.LoadCertificate(large));
            loaded.Dispose();
        }
    }

    sealed class Silence : MemoryStream
    {
        public override ValueTask<int> ReadAsync(Memory<byte> buffer, CancellationToken token) => new(new TaskCompletionSource<int>().Task);
    }
}
