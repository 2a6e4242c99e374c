package certs

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

const crlLabel = "X509 CRL"

func bindFormats(b *vm.Bindings) {
	b.Import("CryptoNative_DecodeX509", decoding(pki.ParseCertificate, fromSpan))
	b.Import("CryptoNative_ReadX509AsDerFromBio", decoding(pki.ParseCertificate, fromBuffer))
	b.Import("CryptoNative_PemReadX509FromBio", decoding(pki.ParseCertificate, fromPEM("CERTIFICATE", "X509 CERTIFICATE")))
	b.Import("CryptoNative_PemReadX509FromBioAux",
		decoding(pki.ParseCertificate, fromPEM("CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE")))

	b.Import("CryptoNative_DecodePkcs7", decoding(pki.ParseBundle, fromSpan))
	b.Import("CryptoNative_D2IPkcs7Bio", decoding(pki.ParseBundle, fromBuffer))
	b.Import("CryptoNative_PemReadBioPkcs7", decoding(pki.ParseBundle, fromPEM("PKCS7", "PKCS #7 SIGNED DATA", "CERTIFICATE")))
	b.Import("CryptoNative_Pkcs7Destroy", shim.Destroy)
	b.Import("CryptoNative_GetPkcs7Certificates", shim.Succeeding(func(c *vm.Call) {
		bundle := shim.Get[*pki.Bundle](c, 0)
		if !bundle.IsSigned {
			shim.Fail(c, "The PKCS#7 message is of a kind that has no certificates.")
		}
		c.Addr(1).Store(shim.Lend(c, &Stack{bundle.Certificates}))
	}))
	b.Import("CryptoNative_Pkcs7CreateCertificateCollection", func(c *vm.Call) {
		c.Return(shim.Open(c, &pki.Bundle{IsSigned: true, Certificates: stackAt(c, 0)}))
	})
	shim.BindEncoder(b, "CryptoNative_GetPkcs7DerSize", "CryptoNative_EncodePkcs7", func(c *vm.Call) []byte {
		return shim.Get[*pki.Bundle](c, 0).Encode()
	})

	b.Import("CryptoNative_DecodeX509Crl", decoding(pki.ParseCRL, fromSpan))
	b.Import("CryptoNative_PemReadBioX509Crl", decoding(pki.ParseCRL, fromPEM(crlLabel)))
	b.Import("CryptoNative_X509CrlDestroy", shim.Destroy)
	b.Import("CryptoNative_GetX509CrlNextUpdate", func(c *vm.Call) {
		if text := shim.Get[*pki.CRL](c, 0).NextUpdate.Text; text != "" {
			c.Return(shim.Lend(c, shim.Bytes(text)))
		}
	})
	b.Import("CryptoNative_PemWriteBioX509Crl", func(c *vm.Call) {
		text := pem.EncodeToMemory(&pem.Block{Type: crlLabel, Bytes: shim.Get[*pki.CRL](c, 1).Raw})
		c.ReturnBool(shim.WriteFile(c, shim.Get[*shim.Buffer](c, 0).Path, text) == nil)
	})
}

// A source gives the bytes that a call is to decode.
type source func(c *vm.Call) ([]byte, error)

// decoding binds a function that returns null for what it cannot read, after which the class library tries another format.
func decoding[T any](parse func([]byte) (T, error), from source) vm.Func {
	return func(c *vm.Call) {
		var value T
		data, err := from(c)
		if err == nil {
			shim.Work(c, len(data), func() { value, err = parse(data) })
		}
		shim.ReturnOpened(c, value, err)
	}
}

func fromSpan(c *vm.Call) ([]byte, error) { return shim.Span(c, 0), nil }

func fromBuffer(c *vm.Call) (data []byte, _ error) {
	shim.Get[*shim.Buffer](c, 0).Consume(func(unread []byte) int {
		data = unread[:pki.ElementSize(unread)]
		return len(data)
	})
	return data, nil
}

// fromPEM skips to the next block with one of the labels.
func fromPEM(labels ...string) source {
	return func(c *vm.Call) ([]byte, error) {
		var block *pem.Block
		shim.Get[*shim.Buffer](c, 0).Consume(func(unread []byte) int {
			for rest := unread; ; {
				block, rest = pem.Decode(bytes.TrimPrefix(rest, []byte("\uFEFF")))
				if block == nil || slices.Contains(labels, block.Type) {
					return len(unread) - len(rest)
				}
			}
		})
		if block == nil {
			return nil, fmt.Errorf("the data has no %s in PEM", labels[0])
		}
		return block.Bytes, nil
	}
}
