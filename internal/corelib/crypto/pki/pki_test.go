package pki

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"slices"
	"testing"
	"time"
)

// The tests that hold this package against .NET are in e2e/testdata/tls.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type samples struct {
	root, leaf, list []byte
	now              time.Time
}

func newSamples() samples {
	key, now := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	root := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Root"}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(time.Hour),
		BasicConstraintsValid: true, IsCA: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign, SubjectKeyId: []byte{1},
		PermittedDNSDomains: []string{"example"}, ExcludedEmailAddresses: []string{"other.example"},
	}
	leaf := &x509.Certificate{
		SerialNumber: big.NewInt(2), Subject: pkix.Name{CommonName: "Leaf"}, NotBefore: root.NotBefore, NotAfter: root.NotAfter,
		DNSNames: []string{"*.a.example"}, IPAddresses: []net.IP{net.IPv6loopback}, EmailAddresses: []string{"me@a.example"},
		CRLDistributionPoints: []string{"http://a.example/list"}, OCSPServer: []string{"http://a.example/ocsp"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	list := &x509.RevocationList{
		Number: big.NewInt(1), ThisUpdate: root.NotBefore, NextUpdate: root.NotAfter,
		RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: big.NewInt(3), RevocationTime: now, ReasonCode: 1}},
	}
	return samples{
		must(x509.CreateCertificate(nil, root, root, key.Public(), key)), must(x509.CreateCertificate(nil, leaf, root, key.Public(), key)),
		must(x509.CreateRevocationList(nil, list, root, key)), now,
	}
}

// accepted also does all else that can be done with a leaf.
func (s samples) accepted() bool {
	root, rootErr := ParseCertificate(s.root)
	leaf, leafErr := ParseCertificate(s.leaf)
	list, listErr := ParseCRL(s.list)
	if rootErr != nil || leafErr != nil || listErr != nil {
		return false
	}
	for _, e := range slices.Concat(leaf.Extensions, root.Extensions) {
		e.Format()
	}
	for kind := range urlNameType + 1 {
		leaf.NameOf(kind, false)
	}
	trust := Trust{Roots: []*Certificate{root}, At: s.now, CRLs: []*CRL{list}, RevocationDepth: 1}
	return leaf.MatchesHost("b.a.example") && trust.Verify(leaf, nil).Problems == nil
}

func TestNoDamagedByteIsAccepted(t *testing.T) {
	s := newSamples()
	if !s.accepted() {
		t.Fatal("the sound chain is refused")
	}
	for name, data := range map[string][]byte{"root": s.root, "leaf": s.leaf, "list": s.list} {
		for i, sound := range data {
			for _, damaged := range []byte{sound ^ 1, sound ^ 0x20, 0, 0x80} {
				data[i] = damaged
				if damaged != sound && s.accepted() {
					t.Errorf("the %s is accepted with %#x for %#x at %d", name, damaged, sound, i)
				}
			}
			data[i] = sound
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	if _, err := ParseBundle(slices.Repeat([]byte{0x30, 0x80}, 1<<20)); err == nil {
		t.Error("no error")
	}
}
