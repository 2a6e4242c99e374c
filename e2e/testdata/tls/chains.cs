// What X509Chain says of each element, for each thing that can be wrong with one.
using System;
using System.Formats.Asn1;
using System.Linq;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using static Shared.Testing;

X509Certificate2 root = Issue("CN=Root", null, [Authority()]), middle = Issue("CN=Middle", root, [Authority()]), leaf = Issue("CN=Leaf", middle);
X509ChainPolicy trusted = Trusting(root);

Show("sound", () => Verdict(leaf, trusted, middle));
Show("only the root", () => Verdict(root, trusted));
Show("untrusted", () => Verdict(leaf, Trusting(), middle, root));
Show("self-signed", () => Verdict(Issue("CN=Alone", null), trusted));
Show("no issuer", () => Verdict(leaf, trusted));
Show("no root", () => Verdict(leaf, Trusting(), middle));
Show("trusted middle", () => Verdict(leaf, Trusting(middle)));
Show("the root's name", () => Verdict(Issue("CN=Root", null, [Authority()]), trusted));
Show("under the root's name", () => Verdict(Issue("CN=Leaf", Issue("CN=Root", null, [Authority()])), trusted));
Show("name in another case", () => Verdict(Issue("CN=Leaf", Issue("CN=\" ROOT \"", null, key: KeyOf(root))), trusted));
Show("expired", () => Verdict(Issue("CN=Leaf", root, toDay: -1), trusted));
Show("early", () => Verdict(Issue("CN=Leaf", root, fromDay: 1), trusted));
Show("far future", () => Verdict(Issue("CN=Leaf", root, toDay: 20_000), trusted));
foreach (int seconds in new[] { -1, 0 })
    Show($"at the end {seconds}", () => Verdict(leaf, With(p => { p.VerificationTime = Now.AddDays(10).AddSeconds(seconds).UtcDateTime; }), middle));
Show("wrong purpose", () => Verdict(Issue("CN=Leaf", root, [Purpose(ClientUsage)]), With(p => p.ApplicationPolicy.Add(new Oid(ServerUsage)))));
Show("unknown critical", () => Verdict(Issue("CN=Leaf", root, [new X509Extension("1.2.3", [5, 0], true)]), trusted));
Show("critical key identifier", () => Verdict(Issue("CN=Leaf", root, [new X509SubjectKeyIdentifierExtension([1], true)]), trusted));
Show("forged leaf", () => Verdict(Issue("CN=Leaf", middle, signer: Signer(NewKey())), trusted, middle));
Show("other algorithm", () => Verdict(Issue("CN=Leaf", middle, signer: Signer(RSA.Create(1024))), trusted, middle));

Under("expired issuer", Issue("CN=Middle", root, [Authority()], toDay: -1));
Under("forged issuer", Issue("CN=Middle", root, [Authority()], signer: Signer(NewKey())));
Under("no authority", Issue("CN=Middle", root, [new X509BasicConstraintsExtension(false, false, 0, true)]));
Under("malformed constraints", Issue("CN=Middle", root, [new X509Extension("2.5.29.19", [5, 0], true)]));
Show("malformed leaf", () => Verdict(Issue("CN=Leaf", root, [new X509Extension("2.5.29.17", [5, 0], false)]), trusted));
Show("no usage at all", () => Verdict(Issue("CN=Leaf", root, [Usage(X509KeyUsageFlags.None)]), trusted));
Under("no constraints", Issue("CN=Middle", root));
Under("only a usage", Issue("CN=Middle", root, [Usage(X509KeyUsageFlags.KeyCertSign)]));
Under("may not sign", Issue("CN=Middle", root, [Authority(), Usage(X509KeyUsageFlags.CrlSign)]));
Under("a usage among the unused bits", Issue("CN=Middle", root, [Authority(), new X509Extension("2.5.29.15", [3, 2, 7, 0x84], true)]));
Under("issuer's unknown critical", Issue("CN=Middle", root, [Authority(), new X509Extension("1.2.3", [5, 0], true)]));
X509Certificate2 rsaMiddle = Issue("CN=Middle", root, [Authority()], key: RSA.Create(1024));
Under("RSA", rsaMiddle);
Show("RSA-PSS", () => Verdict(Issue("CN=Leaf", rsaMiddle, signer: Signer(KeyOf(rsaMiddle), RSASignaturePadding.Pss)), trusted, rsaMiddle));
Root("root with no constraints", Issue("CN=Root", null));
Root("root with only a usage", Issue("CN=Root", null, [Usage(X509KeyUsageFlags.KeyCertSign)]));
Root("root that may not sign", Issue("CN=Root", null, [Authority(), Usage(X509KeyUsageFlags.DigitalSignature)]));
Root("expired root", Issue("CN=Root", null, [Authority()], toDay: -1));
Root("root with a wrong signature", Issue("CN=Root", null, [Authority()], signer: Signer(NewKey())));
foreach (int length in new[] { 0, 1, 2 })
{
    X509Certificate2 top = Issue("CN=Top", null, [Authority(length)]), upper = Issue("CN=Upper", top, [Authority(length)]), lower = Issue("CN=Lower", upper, [Authority(0)]);
    Show($"path length {length}", () => Verdict(Issue("CN=Leaf", lower), Trusting(top), upper, lower));
}

X509Certificate2 stale = Issue("CN=Middle", root, [Authority()], toDay: -1, key: KeyOf(middle));
Show("renewed issuer", () => Verdict(leaf, trusted, stale, middle));
X509Certificate2[] twins = [.. new byte[] { 1, 2 }.Select(id => Issue("CN=Twin", root, [Authority(), new X509SubjectKeyIdentifierExtension([id], false)]))];
Show("by key identifier", () => Verdict(Issue("CN=Leaf", twins[1], [X509AuthorityKeyIdentifierExtension.CreateFromCertificate(twins[1], true, false)]), trusted, twins));
Show("by serial number", () => Verdict(Issue("CN=Leaf", twins[1], [X509AuthorityKeyIdentifierExtension.CreateFromCertificate(twins[1], false, true)]), trusted, twins));
Show("cycle", () => Verdict(leaf, Trusting(), middle, Issue("CN=Root", middle, [Authority()], key: KeyOf(root))));

byte[] dns = Name(2, "example.com");
Constrain(dns, "CN=Leaf", "example.com", "A.Example.COM", "badexample.com", "example.org", "10.0.0.1");
Constrain(Name(2, ".example.com"), "CN=Leaf", "example.com", "a.example.com");
Constrain(dns, "CN=host.example.org", "a.example.com", "10.0.0.1");
Constrain(Name(1, "example.com"), "CN=Leaf", "me@example.com", "me@a.example.com");
Constrain(Name(1, "me@example.com"), "E=you@example.com", "a.example");
Constrain(Name(6, ".example.com"), "CN=Leaf", "https://a.example.com:1/x", "https://example.com/");
Constrain([0x87, 8, 10, 0, 0, 0, 255, 0, 0, 0], "CN=Leaf", "10.1.2.3", "11.1.2.3", "::1");
byte[] organization = new X500DistinguishedName("O=Example").RawData;
foreach (string subject in new[] { "CN=Leaf, O=example", "CN=Leaf, O=Other" }) Constrain([0xA4, (byte)organization.Length, .. organization], subject, "a.example");
Constrain([.. dns, 0x81, 1, 1], "CN=Leaf", "a.example.com");

X509ChainPolicy With(Action<X509ChainPolicy> change)
{
    X509ChainPolicy policy = trusted.Clone();
    change(policy);
    return policy;
}

void Under(string label, X509Certificate2 issuer) => Show(label, () => Verdict(Issue("CN=Leaf", issuer), trusted, issuer));
void Root(string label, X509Certificate2 top) => Show(label, () => Verdict(Issue("CN=Leaf", top), Trusting(top)));
static byte[] Name(int kind, string text) => [(byte)(0x80 + kind), (byte)text.Length, .. Encoding.ASCII.GetBytes(text)];

// Constrain tries each name under an authority that permits a subtree, and under one that excludes it.
void Constrain(byte[] subtree, string subject, params string[] names)
{
    foreach (int list in new[] { 0, 1 })
    {
        var writer = new AsnWriter(AsnEncodingRules.DER);
        using (writer.PushSequence())
        using (writer.PushSequence(new Asn1Tag(TagClass.ContextSpecific, list)))
            writer.WriteEncodedValue([0x30, (byte)subtree.Length, .. subtree]);
        X509Certificate2 issuer = Issue("CN=Middle", root, [Authority(), new X509Extension("2.5.29.30", writer.Encode(), true)]);
        foreach (string name in names) Show($"{(list == 0 ? "permit" : "exclude")} {subject} {name}", () => Verdict(Issue(subject, issuer, [Names(name)]), trusted, issuer));
    }
}
