// Loading, reading, exporting and storing certificates. HOME is an empty folder, and so is the working one.
using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using static Shared.Testing;

using ECDsa fixedKey = ECDsa.Create(new ECParameters { Curve = ECCurve.NamedCurves.nistP256, D = Enumerable.Repeat((byte)7, 32).ToArray() });
X509Certificate2 root = Issue("CN=Root, O=Example", null, [Authority(2)], key: RSA.Create(2048));
var principal = new SubjectAlternativeNameBuilder();
principal.AddUserPrincipalName("user@corp.example");
X509Certificate2 leaf = Issue("CN=Grüße, OU=Unit, E=old@example.com, C=DE", root, key: fixedKey, extensions:
[
    Names("a.example", "*.b.example", "10.0.0.1", "fe80::1", "me@example.com", "https://example.com/me"),
    Usage(X509KeyUsageFlags.DigitalSignature | X509KeyUsageFlags.KeyAgreement | X509KeyUsageFlags.DecipherOnly),
    new X509EnhancedKeyUsageExtension([new Oid(ServerUsage), new Oid("1.2.3")], false),
    Authority(0),
    new X509SubjectKeyIdentifierExtension(new PublicKey(fixedKey), false),
    X509AuthorityKeyIdentifierExtension.Create(new byte[] { 1, 2 }, root.SubjectName, new byte[] { 0, 200, 4 }),
    new X509AuthorityInformationAccessExtension(["http://127.0.0.1/ocsp"], ["http://127.0.0.1/root.cer"]),
    CertificateRevocationListBuilder.BuildCrlDistributionPointExtension(["http://127.0.0.1/a.crl", "http://127.0.0.1/b.crl"]),
    new X509Extension("2.5.29.32", Convert.FromHexString("301E301406022A03300E300C06082B06010505070201160030060604551D2000"), false),
    new X509Extension("2.5.29.18", principal.Build().RawData, false),
    new X509Extension("1.2.3.4", [5, 0], true),
]);

Show("fields", () => (leaf.Subject, leaf.Issuer, leaf.Version, leaf.SerialNumber, leaf.SignatureAlgorithm.FriendlyName, leaf.GetKeyAlgorithm(), leaf.GetKeyAlgorithmParametersString()));
Show("derived", () => (leaf.NotAfter == Now.AddDays(10).LocalDateTime, leaf.Thumbprint == Convert.ToHexString(SHA1.HashData(leaf.RawData)), leaf.GetPublicKeyString()[..16]));
foreach (X509Extension extension in leaf.Extensions) Show($"{extension.Oid.FriendlyName} {extension.Critical}", () => extension.Format(true));
Show("only a key's identifier", () => X509AuthorityKeyIdentifierExtension.CreateFromSubjectKeyIdentifier(new byte[] { 1, 2 }).Format(false));
Show("malformed", () => new X509Extension("2.5.29.17", [48, 3, 1], false).Format(false));
foreach (X509NameType type in Enum.GetValues<X509NameType>()) Show($"{type}", () => (leaf.GetNameInfo(type, false), leaf.GetNameInfo(type, true)));
foreach (string subject in new[] { "O=Org, OU=Unit, C=DE", "O=Org", "L=Town, C=DE", "CN=First, CN=Second" })
    Show(subject, () => Issue(subject, null).GetNameInfo(X509NameType.SimpleName, false));
Show("keys", () => (leaf.GetECDsaPublicKey().VerifyHash(leaf.GetCertHash(), leaf.GetECDsaPrivateKey().SignHash(leaf.GetCertHash())), leaf.GetECDiffieHellmanPublicKey().KeySize, root.GetRSAPublicKey().KeySize));
Show("wrong key", () => X509CertificateLoader.LoadCertificate(leaf.RawData).CopyWithPrivateKey(NewKey()));

X509Certificate2Collection both = [leaf, root];
string pem = leaf.ExportCertificatePem();
(string, byte[])[] files =
[
    ("DER", leaf.RawData), ("DER and more", [.. leaf.RawData, 1, 2]), ("cut short", leaf.RawData[..^1]), ("PEM", Encoding.UTF8.GetBytes(pem)),
    ("PEM as saved", Encoding.UTF8.GetBytes("\uFEFF" + pem.Replace("\n", "\r\n") + "\r\n")),
    ("PEM after a key", Encoding.UTF8.GetBytes($"text\n{fixedKey.ExportPkcs8PrivateKeyPem()}\n{pem}\n")),
    ("PKCS#7", both.Export(X509ContentType.Pkcs7)), ("PKCS#7 PEM", Encoding.UTF8.GetBytes(both.ExportPkcs7Pem())),
    ("PKCS#7 BER", [0x30, 0x80, .. both.Export(X509ContentType.Pkcs7)[4..], 0, 0]),
    ("PKCS#12", both.Export(X509ContentType.Pkcs12)), ("noise", [1, 2, 3]),
];
foreach ((string name, byte[] data) in files)
{
    File.WriteAllBytes("file", data);
    Show(name, () => (X509Certificate2.GetCertContentType(data), X509Certificate2.GetCertContentType("file")));
    Show("  one", () => (X509CertificateLoader.LoadCertificate(data).Equals(leaf), X509CertificateLoader.LoadCertificateFromFile("file").Equals(leaf)));
#pragma warning disable SYSLIB0057 // only this takes every format
    Show("  all", () => { X509Certificate2Collection all = []; all.Import(data); all.Import("file"); return List(all); });
}
Show("missing file", () => X509CertificateLoader.LoadCertificateFromFile("missing"));
byte[] pfx = both.ExportPkcs12(Pkcs12ExportPbeParameters.Pbes2Aes256Sha256, "secret");
Show("password", () => List(X509CertificateLoader.LoadPkcs12Collection(pfx, "secret")));
Show("wrong password", () => X509CertificateLoader.LoadPkcs12(pfx, "guess"));
Show("PEM with its key", () => X509Certificate2.CreateFromPem(root.ExportCertificatePem(), root.GetRSAPrivateKey().ExportRSAPrivateKeyPem()).HasPrivateKey);
byte[] request = new CertificateRequest("CN=Asking", fixedKey, HashAlgorithmName.SHA384).CreateSigningRequest();
Show("signing request", () => CertificateRequest.LoadSigningRequest(request, HashAlgorithmName.SHA256).SubjectName.Name);

// The machine's roots are read once, at the first chain. SSL_CERT_FILE is roots.pem and SSL_CERT_DIR is roots.
X509Certificate2 inFile = Issue("CN=In a file", null, [Authority()]), inFolder = Issue("CN=In a folder", null, [Authority()]);
X509Certificate2 middle = Issue("CN=Middle", root, [Authority()]);
File.WriteAllText("roots.pem", inFile.ExportCertificatePem());
Directory.CreateDirectory("roots");
File.WriteAllText("roots/any name", inFolder.ExportCertificatePem());
var system = new X509ChainPolicy { RevocationMode = X509RevocationMode.NoCheck };
foreach (X509Certificate2 issuer in new[] { inFile, inFolder, middle }) Show("system trust", () => Verdict(Issue("CN=Leaf", issuer), system));
using (var machine = new X509Store(StoreName.Root, StoreLocation.LocalMachine, OpenFlags.ReadOnly)) Show("machine's roots", () => List(machine.Certificates));
using var roots = new X509Store(StoreName.Root, StoreLocation.CurrentUser, OpenFlags.ReadWrite);
using var authorities = new X509Store(StoreName.CertificateAuthority, StoreLocation.CurrentUser, OpenFlags.ReadWrite);
authorities.Add(middle);
roots.Add(X509CertificateLoader.LoadCertificate(root.RawData));
Show("user's stores", () => List(authorities.Certificates.Find(X509FindType.FindBySubjectName, "middle", false)) + Verdict(Issue("CN=Leaf", middle), system));
roots.Remove(root);
Show("removed", () => Verdict(Issue("CN=Leaf", middle), system));

static string List(X509Certificate2Collection all) => string.Concat(all.Select(c => $"({c.GetNameInfo(X509NameType.SimpleName, false)} {c.HasPrivateKey}) "));
