// What the programs in the folder above share: certificates made on the spot, and a way to print outcomes. It is appended to each.
namespace Shared
{
    using System;
    using System.Linq;
    using System.Net;
    using System.Net.Security;
    using System.Net.Sockets;
    using System.Runtime.InteropServices;
    using System.Security.Authentication.ExtendedProtection;
    using System.Security.Cryptography;
    using System.Security.Cryptography.X509Certificates;
    using System.Threading;

    public static class Testing
    {
        public static readonly DateTimeOffset Now = DateTimeOffset.FromUnixTimeSeconds(DateTimeOffset.UtcNow.ToUnixTimeSeconds());
        public const string ServerUsage = "1.3.6.1.5.5.7.3.1", ClientUsage = "1.3.6.1.5.5.7.3.2";
        static int lastSerial = 1000;

        // Show prints a value, or the kind of exception. OpenSSL's own kind counts as its base.
        public static void Show(string label, Func<object> value)
        {
            try { Console.WriteLine($"{label}: {value()}"); }
            catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name.Replace("OpenSsl", "")}"); }
        }

        public static ECDsa NewKey() => ECDsa.Create(ECCurve.NamedCurves.nistP256);
        public static X509Extension Authority(int pathLength = -1) => new X509BasicConstraintsExtension(true, pathLength >= 0, Math.Max(0, pathLength), true);
        public static X509Extension Usage(X509KeyUsageFlags flags) => new X509KeyUsageExtension(flags, true);
        public static X509Extension Purpose(string oid) => new X509EnhancedKeyUsageExtension([new Oid(oid)], false);

        public static X509Extension Names(params string[] names)
        {
            var builder = new SubjectAlternativeNameBuilder();
            foreach (string name in names)
            {
                if (IPAddress.TryParse(name, out IPAddress address)) builder.AddIpAddress(address);
                else if (name.Contains("://")) builder.AddUri(new Uri(name));
                else if (name.Contains('@')) builder.AddEmailAddress(name);
                else builder.AddDnsName(name);
            }
            return builder.Build();
        }

        public static X509SignatureGenerator Signer(AsymmetricAlgorithm key, RSASignaturePadding padding = null) => key is RSA rsa
            ? X509SignatureGenerator.CreateForRSA(rsa, padding ?? RSASignaturePadding.Pkcs1)
            : X509SignatureGenerator.CreateForECDsa((ECDsa)key);

        public static AsymmetricAlgorithm KeyOf(X509Certificate2 certificate) => (AsymmetricAlgorithm)certificate.GetRSAPrivateKey() ?? certificate.GetECDsaPrivateKey();

        // Issue makes a certificate with its private key, whatever the issuer's right to that. It is self-signed if there is no issuer.
        public static X509Certificate2 Issue(string subject, X509Certificate2 issuer, X509Extension[] extensions = null,
            int fromDay = -10, int toDay = 10, AsymmetricAlgorithm key = null, X509SignatureGenerator signer = null)
        {
            key ??= NewKey();
            var request = new CertificateRequest(new X500DistinguishedName(subject), new PublicKey(key), HashAlgorithmName.SHA256);
            foreach (X509Extension extension in extensions ?? []) request.CertificateExtensions.Add(extension);
            X509Certificate2 issued = request.Create(issuer?.SubjectName ?? request.SubjectName, signer ?? Signer(issuer == null ? key : KeyOf(issuer)),
                Now.AddDays(fromDay), Now.AddDays(toDay), BitConverter.GetBytes(Interlocked.Increment(ref lastSerial)).Reverse().ToArray());
            return key is RSA rsa ? issued.CopyWithPrivateKey(rsa) : issued.CopyWithPrivateKey((ECDsa)key);
        }

        public static X509ChainPolicy Trusting(params X509Certificate2[] roots)
        {
            var policy = new X509ChainPolicy { TrustMode = X509ChainTrustMode.CustomRootTrust, RevocationMode = X509RevocationMode.NoCheck };
            policy.CustomTrustStore.AddRange(roots);
            return policy;
        }

        // Pair returns the two ends of a connection on loopback.
        public static (SslStream Client, SslStream Server) Pair()
        {
            using var listener = new TcpListener(IPAddress.Loopback, 0);
            listener.Start();
            var client = new TcpClient { NoDelay = true };
            client.Connect((IPEndPoint)listener.LocalEndpoint);
            TcpClient server = listener.AcceptTcpClient();
            server.NoDelay = true;
            return (new SslStream(client.GetStream()), new SslStream(server.GetStream()));
        }

        public static string Binding(SslStream stream, ChannelBindingKind kind)
        {
            using ChannelBinding binding = stream.TransportContext.GetChannelBinding(kind);
            byte[] bytes = new byte[binding.Size];
            Marshal.Copy(binding.DangerousGetHandle(), bytes, 0, bytes.Length);
            return Convert.ToHexString(bytes);
        }

        // Verdict builds a chain, and lists each element's flags.
        public static string Verdict(X509Certificate2 leaf, X509ChainPolicy policy, params X509Certificate2[] helpers)
        {
            using var chain = new X509Chain { ChainPolicy = policy.Clone() };
            chain.ChainPolicy.ExtraStore.AddRange(helpers);
            return chain.Build(leaf) + string.Concat(chain.ChainElements.Select(element =>
                $" [{element.Certificate.GetNameInfo(X509NameType.SimpleName, false)}" +
                string.Concat(element.ChainElementStatus.Select(status => $"; {status.Status} ({status.StatusInformation})")) + "]"));
        }
    }
}
