package certs

import (
	"fmt"
	"time"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

func bindOCSP(b *vm.Bindings) {
	b.Import("CryptoNative_X509ChainBuildOcspRequest", func(c *vm.Call) { c.Return(shim.Open(c, verifierOf(c).query(c.Int(1)))) })
	b.Import("CryptoNative_X509BuildOcspRequest", func(c *vm.Call) {
		c.Return(shim.Open(c, pki.OCSPQuery{Subject: certificateOf(c), Issuer: shim.Get[*pki.Certificate](c, 1)}))
	})
	shim.BindEncoder(b, "CryptoNative_GetOcspRequestDerSize", "CryptoNative_EncodeOcspRequest", func(c *vm.Call) []byte {
		return shim.Get[pki.OCSPQuery](c, 0).Request()
	})
	b.Import("CryptoNative_OcspRequestDestroy", shim.Destroy)
	// A response is read when it is judged.
	b.Import("CryptoNative_DecodeOcspResponse", func(c *vm.Call) { c.Return(shim.Open(c, shim.Bytes(shim.Span(c, 0)))) })
	b.Import("CryptoNative_OcspResponseDestroy", shim.Destroy)

	b.Import("CryptoNative_X509ChainHasStapledOcsp", func(c *vm.Call) {
		v := verifierOf(c)
		c.ReturnBool(isDefinite(v.judge(c, 0, v.leaf.Staple)))
	})
	b.Import("CryptoNative_X509ChainGetCachedOcspStatus", func(c *vm.Call) {
		c.ReturnInt(int(verifierOf(c).knownStatus(c, c.Addr(1).CString(), c.Int(2))))
	})
	b.Import("CryptoNative_X509ChainVerifyOcsp", func(c *vm.Call) {
		v, response, depth := verifierOf(c), shim.BytesOf(c, 2), c.Int(4)
		answer := v.judge(c, depth, response)
		if !answer.KeepUntil.IsZero() {
			_ = shim.WriteFile(c, v.cacheFile(c.Addr(3).CString(), depth), response) // the cache is optional
		}
		c.ReturnInt(int(answer.Code))
	})
	b.Import("CryptoNative_X509DecodeOcspToExpiration", checkStaple)
}

func isDefinite(a pki.OCSPAnswer) bool { return a.Code == pki.NoProblem || a.Code == pki.Revoked }

func (v *verifier) query(depth int) pki.OCSPQuery {
	return pki.OCSPQuery{Subject: v.chain.Certificates[depth], Issuer: v.chain.IssuerAt(depth)}
}

func (v *verifier) judge(c *vm.Call, depth int, response []byte) (answer pki.OCSPAnswer) {
	c.Blocking(func() { answer = v.query(depth).Judge(response, v.helpers.Certificates, v.trust.Roots, time.Now()) })
	return answer
}

// cacheFile has the name that .NET gives it.
func (v *verifier) cacheFile(folder string, depth int) string {
	subject := v.chain.Certificates[depth]
	return fmt.Sprintf("%s/%08x.%08x.ocsp", folder, subject.Issuer.Hash(), subject.Subject.Hash())
}

// knownStatus consults a staple and then the cache.
func (v *verifier) knownStatus(c *vm.Call, folder string, depth int) pki.Code {
	if stapled := v.judge(c, depth, v.chain.Certificates[depth].Staple); isDefinite(stapled) {
		return stapled.Code
	}
	if file := v.cacheFile(folder, depth); shim.FileExists(c, file) {
		response, _ := shim.ReadFile(c, file)
		if cached := v.judge(c, depth, response); !cached.KeepUntil.IsZero() {
			return cached.Code
		}
	}
	return pki.RevocationUnknown
}

// checkStaple tells a server whether a response is worth sending with its certificate, and until when.
func checkStaple(c *vm.Call) {
	response, query := shim.Span(c, 0), shim.Get[pki.OCSPQuery](c, 2)
	var issuers []*pki.Certificate
	for _, handle := range native.Slice[native.Addr](c.Addr(4), c.Int(5)) {
		issuers = append(issuers, shim.ValueOf[*pki.Certificate](c, handle))
	}
	var answer pki.OCSPAnswer
	c.Blocking(func() { answer = query.Judge(response, issuers, issuers, time.Now()) })
	if !answer.KeepUntil.IsZero() {
		*native.At[int64](c.Addr(6)) = answer.KeepUntil.Unix()
	}
	c.ReturnBool(isDefinite(answer))
}
