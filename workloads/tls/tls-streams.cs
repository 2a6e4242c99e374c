// Both ends of TLS 1.3 on loopback: full handshakes, small messages and large ones.
// With no arguments it does all three. Otherwise they are ecdsa or rsa, and the numbers of connections, of messages on each and of bytes in each.
using System;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading.Tasks;

if (args is [string algorithm, string connections, string messages, string size])
{
    await Run(algorithm, int.Parse(connections), int.Parse(messages), int.Parse(size));
    return;
}
await Run("ecdsa", 1000, 1, 100);
await Run("rsa", 500, 1, 100);
await Run("ecdsa", 1, 200_000, 100);
await Run("ecdsa", 1, 60_000, 16_384);

static async Task Run(string algorithm, int connections, int messages, int size)
{
    CertificateRequest request = algorithm == "rsa"
        ? new("CN=localhost", RSA.Create(2048), HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1)
        : new("CN=localhost", ECDsa.Create(ECCurve.NamedCurves.nistP256), HashAlgorithmName.SHA256);
    using X509Certificate2 certificate = request.CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
    var policy = new X509ChainPolicy { TrustMode = X509ChainTrustMode.CustomRootTrust, CustomTrustStore = { certificate }, RevocationMode = X509RevocationMode.NoCheck };
    var asClient = new SslClientAuthenticationOptions { TargetHost = "localhost", CertificateChainPolicy = policy, AllowTlsResume = false };
    var asServer = new SslServerAuthenticationOptions { ServerCertificateContext = SslStreamCertificateContext.Create(certificate, null, offline: true) };
    using var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();

    byte[] sent = new byte[size], buffer = new byte[size];
    long received = 0;
    for (int i = 0; i < connections; i++)
    {
        using var near = new TcpClient { NoDelay = true };
        near.Connect((IPEndPoint)listener.LocalEndpoint);
        using TcpClient far = listener.AcceptTcpClient();
        far.NoDelay = true;
        using SslStream client = new(near.GetStream()), server = new(far.GetStream());
        await Task.WhenAll(client.AuthenticateAsClientAsync(asClient), server.AuthenticateAsServerAsync(asServer));
        for (int j = 0; j < messages; j++)
        {
            server.Write(sent);
            received += client.ReadAtLeast(buffer, size);
        }
    }
    Console.WriteLine($"{algorithm}: {received} bytes on {connections} connections");
}
