// Issuers, revocation lists and OCSP responses that are downloaded, from a server on loopback.
using System;
using System.Collections.Concurrent;
using System.Formats.Asn1;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using static Shared.Testing;

var pages = new ConcurrentDictionary<string, Func<string, byte[]>>();
var listener = new TcpListener(IPAddress.Loopback, 0);
listener.Start();
int downloads = 0, cases = 0;
new Thread(Serve) { IsBackground = true }.Start();

X509Certificate2 root = Issue("CN=Root", null, [Authority()]), stranger = Issue("CN=Root", null, [Authority()]);
X509Certificate2 middle = Issue("CN=Middle", root, [Authority()]);
X509Certificate2 orphan = Issue("CN=Leaf", middle, [new X509AuthorityInformationAccessExtension(null, [Publish(_ => middle.RawData)])]);
X509ChainPolicy noDownloads = Trusting(root);
noDownloads.DisableCertificateDownloads = true;
Show("issuer not downloaded", () => Verdict(orphan, noDownloads));
Show("issuer downloaded", () => Verdict(orphan, Trusting(root)));
Show("issuer remembered", () => Verdict(orphan, noDownloads));

Check("no source", Issue("CN=Leaf", root));
ByList("empty list", leaf => List(root));
ByList("listed", leaf => List(root, leaf));
ByList("another listed", leaf => List(root, middle));
ByList("list in PEM", leaf => Encoding.ASCII.GetBytes(PemEncoding.WriteString("X509 CRL", List(root, leaf))));
ByList("forged list", leaf => List(stranger));
ByList("forged listing", leaf => List(stranger, leaf));
ByList("another's list", leaf => List(middle));
ByList("stale list", leaf => List(root, days: -1));
ByList("no list", leaf => [1, 2, 3]);
X509Certificate2 revoked = null;
revoked = Issue("CN=Revoked", root, [Authority(), ListAt(() => List(root, revoked))]);
X509Certificate2 below = Issue("CN=Leaf", revoked, [ListAt(() => List(revoked))]);
foreach (X509RevocationFlag flag in Enum.GetValues<X509RevocationFlag>())
    Show($"revoked issuer, {flag}", () => Verdict(below, Checking(X509RevocationMode.Online, flag), revoked));
X509Certificate2 unfit = Issue("CN=Unfit", root, [Authority(), Usage(X509KeyUsageFlags.KeyCertSign)]);
Show("may not sign lists", () => Verdict(Issue("CN=Leaf", unfit, [ListAt(() => List(unfit))]), Checking(X509RevocationMode.Online, X509RevocationFlag.EndCertificateOnly), unfit));

const int Good = 0, Revoked = 1, Unknown = 2;
const string Responding = "1.3.6.1.5.5.7.3.9";
ByResponder("good", id => Response(id, Good, root));
ByResponder("revoked", id => Response(id, Revoked, root));
ByResponder("unknown", id => Response(id, Unknown, root));
ByResponder("stale response", id => Response(id, Good, root, days: -1));
ByResponder("forged response", id => Response(id, Good, stranger));
ByResponder("another's response", id => Response([.. id[..^1], (byte)~id[^1]], Good, root));
ByResponder("appointed responder", id => Response(id, Good, Issue("CN=Responder", root, [Purpose(Responding)])));
ByResponder("unappointed responder", id => Response(id, Good, Issue("CN=Responder", root)));
ByResponder("expired responder", id => Response(id, Good, Issue("CN=Responder", root, [Purpose(Responding)], toDay: -1)));
ByResponder("stranger's responder", id => Response(id, Good, Issue("CN=Responder", stranger, [Purpose(Responding)])));
ByResponder("no response", id => [0x30, 3, 10, 1, 3]);
foreach (int status in new[] { Good, Revoked }) Console.WriteLine($"stapled {status}: {await Stapled(status)}");

string Publish(Func<string, byte[]> page)
{
    string name = $"page{++cases}";
    pages[name] = page;
    return $"http://{listener.LocalEndpoint}/{name}";
}

void Serve()
{
    while (true)
    {
        using TcpClient client = listener.AcceptTcpClient();
        var reader = new StreamReader(client.GetStream());
        string[] path = reader.ReadLine().Split(' ')[1].Split('/', 3);
        while (reader.ReadLine() != "") { }
        Interlocked.Increment(ref downloads);
        byte[] body = pages[path[1]](Uri.UnescapeDataString(path[^1]));
        client.GetStream().Write([.. Encoding.ASCII.GetBytes($"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {body.Length}\r\n\r\n"), .. body]);
    }
}

X509ChainPolicy Checking(X509RevocationMode mode, X509RevocationFlag flag = X509RevocationFlag.ExcludeRoot)
{
    X509ChainPolicy policy = Trusting(root);
    (policy.RevocationMode, policy.RevocationFlag, policy.UrlRetrievalTimeout) = (mode, flag, TimeSpan.FromMinutes(1));
    return policy;
}

// Check asks online, and then sees what was kept for use offline.
void Check(string label, X509Certificate2 leaf)
{
    downloads = 0;
    Show(label, () => Verdict(leaf, Checking(X509RevocationMode.Online)));
    Show("  offline", () => $"{Verdict(leaf, Checking(X509RevocationMode.Offline))} after {downloads} downloads");
}

X509Extension ListAt(Func<byte[]> list) => CertificateRevocationListBuilder.BuildCrlDistributionPointExtension([Publish(_ => list())]);

void ByList(string label, Func<X509Certificate2, byte[]> list)
{
    X509Certificate2 leaf = null;
    leaf = Issue("CN=Leaf", root, [ListAt(() => list(leaf))]);
    Check(label, leaf);
}

static byte[] List(X509Certificate2 issuer, X509Certificate2 listed = null, int days = 1)
{
    var builder = new CertificateRevocationListBuilder();
    if (listed != null) builder.AddEntry(listed, Now.AddDays(-2), X509RevocationReason.KeyCompromise);
    return builder.Build(issuer.SubjectName, Signer(KeyOf(issuer)), 1, Now.AddDays(days), HashAlgorithmName.SHA256,
        X509AuthorityKeyIdentifierExtension.CreateFromSubjectKeyIdentifier(new byte[] { 1 }), Now.AddDays(-2));
}

X509Extension ResponderAt(Func<byte[], byte[]> respond) => new X509AuthorityInformationAccessExtension([Publish(request => respond(
    new AsnReader(Convert.FromBase64String(request), AsnEncodingRules.DER).ReadSequence().ReadSequence().ReadSequence().ReadSequence().ReadEncodedValue().ToArray()))], null);

void ByResponder(string label, Func<byte[], byte[]> respond) => Check(label, Issue($"CN=Leaf, O={label}", root, [ResponderAt(respond)]));

static byte[] Response(byte[] id, int status, X509Certificate2 responder, int days = 1)
{
    static byte[] Time(int days) => Wrap(0x18, Encoding.ASCII.GetBytes(Now.AddDays(days).UtcDateTime.ToString("yyyyMMddHHmmss'Z'")));
    byte[] verdict = status == Revoked ? Wrap(0xA1, Time(-2)) : [(byte)(0x80 + status), 0];
    byte[] data = Wrap(0x30, Wrap(0xA1, responder.SubjectName.RawData), Time(0), Wrap(0x30, Wrap(0x30, id, verdict, Time(-2), Wrap(0xA0, Time(days)))));
    X509SignatureGenerator signer = Signer(KeyOf(responder));
    byte[] basic = Wrap(0x30, data, signer.GetSignatureAlgorithmIdentifier(HashAlgorithmName.SHA256),
        Wrap(3, [0], signer.SignData(data, HashAlgorithmName.SHA256)), Wrap(0xA0, Wrap(0x30, responder.RawData)));
    return Wrap(0x30, [10, 1, 0], Wrap(0xA0, Wrap(0x30, Convert.FromHexString("06092B0601050507300101"), Wrap(4, basic))));
}

static byte[] Wrap(byte tag, params byte[][] parts)
{
    var writer = new AsnWriter(AsnEncodingRules.DER);
    writer.WriteOctetString(parts.SelectMany(part => part).ToArray());
    return [tag, .. writer.Encode()[1..]];
}

// The client stays offline, so only the server's staple can tell it anything. That comes once the server has downloaded it.
async Task<string> Stapled(int status)
{
    X509Certificate2 leaf = Issue($"CN=server, O=stapled {status}", root, [ResponderAt(id => Response(id, status, root))]);
    var server = new SslServerAuthenticationOptions { ServerCertificateContext = SslStreamCertificateContext.Create(leaf, [root]) };
    var flags = X509ChainStatusFlags.RevocationStatusUnknown;
    var client = new SslClientAuthenticationOptions { TargetHost = "server", AllowTlsResume = false };
    client.RemoteCertificateValidationCallback = (_, _, chain, _) =>
    {
        flags = chain.ChainStatus.Aggregate(X509ChainStatusFlags.NoError, (all, each) => all | each.Status);
        return true;
    };
    for (int tries = 0; tries < 100 && flags.HasFlag(X509ChainStatusFlags.RevocationStatusUnknown); tries++)
    {
        await Task.Delay(10 * tries);
        client.CertificateChainPolicy = Checking(X509RevocationMode.Offline);
        (SslStream near, SslStream far) = Pair();
        using (near) using (far) await Task.WhenAll(near.AuthenticateAsClientAsync(client), far.AuthenticateAsServerAsync(server));
    }
    return flags.ToString();
}
