package certs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/vm"
)

const x509Namespace = "System.Security.Cryptography.X509Certificates"

// A Stack is a list of certificates that the guest holds.
type Stack struct{ Certificates []*pki.Certificate }

// stackAt returns the certificates of an argument, which may be null.
func stackAt(c *vm.Call, arg int) []*pki.Certificate {
	if c.Addr(arg) == 0 {
		return nil
	}
	return slices.Clip(shim.Get[*Stack](c, arg).Certificates)
}

func push(c *vm.Call, certificates ...*pki.Certificate) {
	s := shim.Get[*Stack](c, 0)
	s.Certificates = append(s.Certificates, certificates...)
	c.ReturnInt(1)
}

// lendElement returns the element that the second argument picks, or null.
func lendElement[T any](c *vm.Call, list []T) {
	if i := c.Int(1); 0 <= i && i < len(list) {
		c.Return(shim.Lend(c, list[i]))
	}
}

// Names is a list of distinguished names that the guest holds.
type Names struct{ Encoded []shim.Bytes }

func bindStacks(b *vm.Bindings) {
	b.Import("CryptoNative_NewX509Stack", func(c *vm.Call) { c.Return(shim.Open(c, new(Stack))) })
	b.Import("CryptoNative_RecursiveFreeX509Stack", shim.Destroy)
	b.Import("CryptoNative_PushX509StackField", func(c *vm.Call) { push(c, shim.Take[*pki.Certificate](c, 1)) })
	b.Import("CryptoNative_X509StackAddMultiple", func(c *vm.Call) { push(c, stackAt(c, 1)...) })
	b.Import("CryptoNative_GetX509StackFieldCount", func(c *vm.Call) { c.ReturnInt(len(stackAt(c, 0))) })
	b.Import("CryptoNative_GetX509StackField", func(c *vm.Call) { lendElement(c, stackAt(c, 0)) })
	b.Import("CryptoNative_GetX509NameStackFieldCount", func(c *vm.Call) { c.ReturnInt(len(shim.Get[*Names](c, 0).Encoded)) })
	b.Import("CryptoNative_GetX509NameStackField", func(c *vm.Call) { lendElement(c, shim.Get[*Names](c, 0).Encoded) })
}

// rootFiles is where distributions keep their bundle of roots.
var rootFiles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

func bindStores(b *vm.Bindings) {
	b.Func(shim.Library+"Interop+Crypto::GetX509RootStoreFile", func(c *vm.Call) {
		file := shim.Variable(c, "SSL_CERT_FILE")
		if file == 0 {
			file = c.NewString(rootFiles[max(0, slices.IndexFunc(rootFiles, func(f string) bool { return shim.FileExists(c, f) }))])
		}
		c.Return(file)
	})
	b.Func(shim.Library+"Interop+Crypto::GetX509RootStorePath", func(c *vm.Call) {
		folders := shim.Variable(c, "SSL_CERT_DIR")
		c.Addr(0).Bytes(1)[0] = byte(vm.Bool(folders == 0)) // isDefault
		if folders == 0 {
			folders = c.NewString("/etc/ssl/certs")
		}
		c.Return(folders)
	})
	b.Func(shim.Library+"System.IO.PersistedFiles::GetUserFeatureDirectory", userDirectory)
	b.Import("CryptoNative_X509StackAddDirectoryStore", func(c *vm.Call) { push(c, readUserStore(c, c.Addr(1).CString())...) })
}

// userDirectory gives a guest that has no home, as an embedded one need not, stores
// and caches that stay empty. The class library would refuse to build any chain.
func userDirectory(c *vm.Call) {
	home := vm.GoString(c.Invoke(c.Method.Owner.Method("GetHomeDirectory", 0)))
	c.Return(c.NewString(path.Join(cmp.Or(home, "/dev/null"), ".dotnet/corefx", vm.GoString(c.Object(0)), vm.GoString(c.Object(1)))))
}

// readUserStore returns the certificate of each PKCS#12 file in a folder. It skips what it cannot read.
func readUserStore(c *vm.Call, folder string) (found []*pki.Certificate) {
	var files []string
	_ = shim.Attempt(c, func() {
		for _, file := range abi.References(c.Invoke(c.CoreMethod("System.IO.Directory", "GetFiles", 1), c.NewString(folder))) {
			files = append(files, vm.GoString(file))
		}
	})
	for _, file := range files {
		if strings.EqualFold(path.Ext(file), ".pfx") {
			_ = shim.Attempt(c, func() { found = append(found, readPKCS12(c, file)) })
		}
	}
	return found
}

func readPKCS12(c *vm.Call, file string) *pki.Certificate {
	text, base := c.Loader.Known.String, shim.Class(c, x509Namespace, "X509Certificate")
	load := shim.Class(c, x509Namespace, "X509CertificateLoader").FindMethod("LoadPkcs12FromFile",
		text, text, shim.Class(c, x509Namespace, "X509KeyStorageFlags"), shim.Class(c, x509Namespace, "Pkcs12LoaderLimits"))
	loaded := c.Invoke(load, c.NewString(file), 0, 0, 0)
	c.Keep(&loaded)
	certificate := shim.ValueOf[*pki.Certificate](c, c.Invoke(base.Method("get_Handle", 0), loaded))
	c.Invoke(base.Method("Dispose", 0), loaded)
	return certificate
}
