package certs

import (
	"crypto/x509"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

// octets is a string that the guest fills in, so as to have it printed as an extension.
type octets struct{ data []byte }

func bindExtensions(b *vm.Bindings) {
	b.Import("CryptoNative_X509GetExtCount", func(c *vm.Call) { c.ReturnInt(len(certificateOf(c).Extensions)) })
	b.Import("CryptoNative_X509GetExt", func(c *vm.Call) { lendElement(c, certificateOf(c).Extensions) })
	b.Import("CryptoNative_X509FindExtensionData", func(c *vm.Call) {
		if e := certificateOf(c).Extension(pki.OIDOfNumber(c.Int(1))); e != nil {
			c.Return(shim.Lend(c, shim.Bytes(e.Value)))
		}
	})
	b.Import("CryptoNative_X509ExtensionGetOid", lending(func(e *pki.Extension) shim.OID { return shim.OID(e.OID) }))
	b.Import("CryptoNative_X509ExtensionGetData", lending(func(e *pki.Extension) shim.Bytes { return shim.Bytes(e.Value) }))
	b.Import("CryptoNative_X509ExtensionGetCritical", func(c *vm.Call) { c.ReturnBool(shim.Get[*pki.Extension](c, 0).Critical) })

	b.Import("CryptoNative_Asn1OctetStringNew", func(c *vm.Call) { c.Return(shim.Open(c, new(octets))) })
	b.Import("CryptoNative_Asn1OctetStringSet", shim.Succeeding(func(c *vm.Call) {
		shim.Get[*octets](c, 0).data = slices.Clone(shim.Span(c, 1))
	}))
	b.Import("CryptoNative_Asn1OctetStringFree", shim.Destroy)
	b.Import("CryptoNative_X509ExtensionCreateByObj", func(c *vm.Call) {
		c.Return(shim.Open(c, &pki.Extension{OID: string(shim.Get[shim.OID](c, 0)), Critical: c.Bool(1), Value: shim.Get[*octets](c, 2).data}))
	})
	b.Import("CryptoNative_X509ExtensionDestroy", shim.Destroy)
	b.Import("CryptoNative_X509V3ExtPrint", func(c *vm.Call) {
		text, ok := shim.Get[*pki.Extension](c, 1).Format()
		_, _ = shim.Get[*shim.Buffer](c, 0).Write([]byte(text))
		c.ReturnBool(ok)
	})
}

func bindOIDs(b *vm.Bindings) {
	b.Import("CryptoNative_ObjTxt2Obj", func(c *vm.Call) {
		if id, err := x509.ParseOID(c.Addr(0).CString()); err == nil {
			c.Return(shim.Open(c, shim.OID(id.String())))
		}
	})
	b.Import("CryptoNative_Asn1ObjectFree", shim.Destroy)
	b.Import("CryptoNative_ObjObj2Txt", func(c *vm.Call) {
		dotted := string(shim.Get[shim.OID](c, 2))
		shim.PutText(shim.Span(c, 0), dotted)
		c.ReturnInt(len(dotted))
	})
	b.Import("CryptoNative_ObjTxt2Nid", func(c *vm.Call) { c.ReturnInt(pki.NumberOfOID(c.Addr(0).CString())) })
	// The class library never frees these handles, of which there is at most one for each name.
	returnKnown := func(c *vm.Call, dotted string) {
		if dotted != "" {
			c.Return(shim.Open(c, shim.OID(dotted)))
		}
	}
	b.Import("CryptoNative_ObjNid2Obj", func(c *vm.Call) { returnKnown(c, pki.OIDOfNumber(c.Int(0))) })
	b.Import("CryptoNative_GetObjectDefinitionByName", func(c *vm.Call) { returnKnown(c, pki.OIDOfName(c.Addr(0).CString())) })
	b.Import("CryptoNative_LookupFriendlyNameByOid", func(c *vm.Call) {
		if name := pki.NameOfOID(c.Addr(0).CString()); name != "" {
			c.Addr(1).Store(shim.ConstantText(c, name))
			c.ReturnInt(1)
		}
	})
}
