// SslStream at both ends of a connection.
using System;
using System.IO;
using System.Linq;
using System.Net.Security;
using System.Security.Authentication;
using System.Security.Authentication.ExtendedProtection;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Threading.Tasks;
using static Shared.Testing;
using Client = System.Net.Security.SslClientAuthenticationOptions;
using Server = System.Net.Security.SslServerAuthenticationOptions;

AppContext.SetSwitch("System.Net.EnableSslKeyLogging", true);
Environment.SetEnvironmentVariable("SSLKEYLOGFILE", "keys.log");
X509Certificate2 root = Issue("CN=Root", null, [Authority()]), middle = Issue("CN=Middle", root, [Authority()]);
X509Certificate2 host = Issue("CN=Host", middle, [Names("host.example"), Purpose(ServerUsage)]), user = Issue("CN=User", root, [Purpose(ClientUsage)]);
X509Certificate2 rsaHost = Issue("CN=host.example", root, key: RSA.Create(2048));
SslApplicationProtocol h1 = SslApplicationProtocol.Http11, h2 = SslApplicationProtocol.Http2;
SslProtocols version = default;

foreach (SslProtocols each in new[] { SslProtocols.Tls12, SslProtocols.Tls13 })
{
    version = each;
    await Try("plain", (c, s) => { }, (c, s) => (c.SslProtocol, s.TargetHostName, c.RemoteCertificate.Subject, s.RemoteCertificate, c.IsMutuallyAuthenticated), size: 200_000);
    await Try("RSA", (c, s) => s.ServerCertificateContext = Context(rsaHost));
    await Try("by name", (c, s) => (s.ServerCertificateContext, s.ServerCertificateSelectionCallback) = (null, (_, name) => name == "host.example" ? rsaHost : null));
    await Try("protocol", (c, s) => (c.ApplicationProtocols, s.ApplicationProtocols) = ([h1, h2], [h2, h1]), Protocols);
    await Try("no common protocol", (c, s) => (c.ApplicationProtocols, s.ApplicationProtocols) = ([h1], [h2]));
    await Try("only the client's protocols", (c, s) => c.ApplicationProtocols = [h2], Protocols);
    await Try("only the server's protocols", (c, s) => s.ApplicationProtocols = [h2], Protocols);
    await Try("no common version", (c, s) => s.EnabledSslProtocols = (SslProtocols.Tls12 | SslProtocols.Tls13) & ~version);
    await Try("client's certificate", (c, s) => (c.ClientCertificates, s.ClientCertificateRequired) = ([user], true), Identities);
    await Try("  again", (c, s) => (c.ClientCertificates, s.ClientCertificateRequired) = ([user], true), (c, s) => s.RemoteCertificate.Subject);
    await Try("  not asked for", (c, s) => (c.ClientCertificates, c.AllowTlsResume) = ([user], false), Identities);
    await Try("  missing", (c, s) => s.ClientCertificateRequired = true);
    await Try("  of a server", (c, s) => (c.ClientCertificateContext, s.ClientCertificateRequired) = (Context(host), true));
    await Try("  chosen", (c, s) =>
    {
        s.ClientCertificateRequired = true;
        s.ServerCertificateContext = SslStreamCertificateContext.Create(host, [middle], true, SslCertificateTrust.CreateForX509Collection([root], true));
        c.AllowTlsResume = false;
        c.LocalCertificateSelectionCallback = (_, _, _, remote, issuers) => remote?.Subject == host.Subject && issuers is ["CN=Root"] ? user : null;
    }, Identities);
    await Try("callback refuses", (c, s) => c.RemoteCertificateValidationCallback = (_, _, _, _) => false);
    await Try("endpoint binding", (c, s) => { }, (c, s) => Binding(c, ChannelBindingKind.Endpoint).EndsWith(Convert.ToHexString(SHA256.HashData(host.RawData))));
    await Try("unique binding", (c, s) => c.AllowTlsResume = false, (c, s) => (Binding(c, ChannelBindingKind.Unique) == Binding(s, ChannelBindingKind.Unique), Binding(c, ChannelBindingKind.Unique).Length > 0));
    TlsCipherSuite[] chaCha = [TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256, TlsCipherSuite.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256];
    TlsCipherSuite[] aes = [TlsCipherSuite.TLS_AES_256_GCM_SHA384, TlsCipherSuite.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384];
    await Try("server's suites", (c, s) => s.CipherSuitesPolicy = new(aes), (c, s) => c.NegotiatedCipherSuite);
    await Try("both's suites", (c, s) => c.CipherSuitesPolicy = s.CipherSuitesPolicy = new(chaCha), (c, s) => s.NegotiatedCipherSuite);
    await Try("no common suite", (c, s) => (c.CipherSuitesPolicy, s.CipherSuitesPolicy) = (new(chaCha), new(aes)));
}

version = SslProtocols.None;
await Try("untrusted", (c, s) => c.CertificateChainPolicy = Trusting());
await Try("expired", (c, s) => s.ServerCertificateContext = Context(Issue("CN=host.example", root, toDay: -1)));
await Try("client's purpose", (c, s) => s.ServerCertificateContext = Context(Issue("CN=host.example", root, [Purpose(ClientUsage)])));
await Try("issued by a leaf", (c, s) => s.ServerCertificateContext = SslStreamCertificateContext.Create(Issue("CN=host.example", rsaHost), [rsaHost], true));
await Try("small key", (c, s) => s.ServerCertificateContext = Context(Issue("CN=host.example", root, key: RSA.Create(1024))));
#pragma warning disable SYSLIB0039 // the old version is the point
await Try("old version", (c, s) => c.EnabledSslProtocols = s.EnabledSslProtocols = SslProtocols.Tls11);
(string Subject, string[] Names, string[] Hosts)[] identities =
[
    ("CN=common.example", ["a.example", "*.b.example", "*.org", "x*.c.example", "*.*.d.example", "127.0.0.1"],
        ["A.EXAMPLE", "a.example.", "b.example", "x.b.example", "x.y.b.example", "x_y.b.example", "example.org", "xy.c.example", "x.y.d.example", "common.example", "127.0.0.1", "127.0.0.2"]),
    ("CN=*.common.example", ["::1"], ["x.common.example", "common.example", "::1"]),
    ("CN=127.0.0.1", ["bücher.example"], ["127.0.0.1", "bücher.example", ""]),
];
foreach ((string subject, string[] names, string[] hosts) in identities)
{
    SslStreamCertificateContext context = Context(Issue(subject, root, [Names(names)]));
    foreach (string name in hosts) await Try($"{subject} as '{name}'", (c, s) => (c.TargetHost, s.ServerCertificateContext) = (name, context));
}

// A client's policy may fail to get it the suite that it wants, but never lets it use another.
(SslStream strict, SslStream lax) = Pair();
var onlyChaCha = new Client { TargetHost = "host.example", CertificateChainPolicy = Trusting(root), CipherSuitesPolicy = new([TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256]) };
await Task.WhenAll(Refusal("client", strict, strict.AuthenticateAsClientAsync(onlyChaCha)), Refusal("server", lax, lax.AuthenticateAsServerAsync(rsaHost)));
Show("forbidden suite", () => strict.IsAuthenticated && strict.NegotiatedCipherSuite != TlsCipherSuite.TLS_CHACHA20_POLY1305_SHA256);
Show("logged", () => string.Join(" ", File.ReadLines("keys.log").Select(line => line.Split(' ')[0]).Where(label => label.StartsWith("CLIENT")).Distinct().Order()));

SslStreamCertificateContext Context(X509Certificate2 certificate) => SslStreamCertificateContext.Create(certificate, [middle], offline: true);
static object Protocols(SslStream client, SslStream server) => (client.NegotiatedApplicationProtocol, server.NegotiatedApplicationProtocol);
static object Identities(SslStream client, SslStream server) => (server.RemoteCertificate?.Subject, client.IsMutuallyAuthenticated, server.IsMutuallyAuthenticated);

// Try has the server send some bytes, the client send them back, and each shut down. It prints the side that refused, if one did.
async Task Try(string label, Action<Client, Server> configure, Func<SslStream, SslStream, object> describe = null, int size = 10)
{
    var client = new Client { TargetHost = "host.example", EnabledSslProtocols = version, CertificateChainPolicy = Trusting(root) };
    var server = new Server { ServerCertificateContext = Context(host), CertificateChainPolicy = Trusting(root) };
    configure(client, server);
    byte[] sent = RandomNumberGenerator.GetBytes(size);
    (SslStream near, SslStream far) = Pair();
    using (near)
    using (far)
    {
        string[] refusals = await Task.WhenAll(Refusal("client", near, near.AuthenticateAsClientAsync(client)), Refusal("server", far, far.AuthenticateAsServerAsync(server)));
        string refusal = refusals.FirstOrDefault(each => each.Contains("certificate")) ?? (refusals is ["", ""] ? null : "no handshake");
        if (refusal != null)
        {
            Console.WriteLine($"{version} {label}: {refusal}");
            return;
        }
        MemoryStream there = new(), back = new();
        await Task.WhenAll(Send(far, sent), near.CopyToAsync(there));
        await Task.WhenAll(Send(near, there.ToArray()), far.CopyToAsync(back));
        Show($"{version} {label}", () => $"{back.ToArray().SequenceEqual(sent)} {describe?.Invoke(near, far)}");
    }
}

static async Task Send(SslStream stream, byte[] data)
{
    await stream.WriteAsync(data);
    await stream.ShutdownAsync();
}

static async Task<string> Refusal(string side, SslStream stream, Task handshake)
{
    try
    {
        await handshake;
        return "";
    }
    catch (Exception e) when (e is AuthenticationException or IOException)
    {
        stream.Dispose();
        return $"{side}: {e.Message}";
    }
}
