package ssl

import (
	"crypto"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/crypto/keys"
	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// options stands for an SSL_CTX. Each session starts with a copy of one, and adds to that.
type options struct {
	minVersion, maxVersion uint16
	// Each list of suites is nil unless the program has a policy.
	suites12, suites13 []uint16
	identity           tls.Certificate
	leaf               *pki.Certificate
	logsKeys           bool
	// These are shared by the sessions that may resume one another.
	ticketKeys *tls.Config
	tickets    tls.ClientSessionCache

	isServer     bool
	serverName   string
	protocols    []string
	asksClient   bool
	issuers      *x509.CertPool
	choosesLater bool // a client picks its certificate once it is asked for one
}

func (o *options) clone() options {
	copied := *o
	copied.identity.Certificate = slices.Clone(o.identity.Certificate)
	return copied
}

func (o *options) settings() *options { return o }

// optionsOf takes a context or a session.
func optionsOf(c *vm.Call) *options {
	return shim.Get[interface{ settings() *options }](c, 0).settings()
}

func bindContexts(b *vm.Bindings) {
	b.Import("CryptoNative_SslCtxCreate", func(c *vm.Call) { c.Return(shim.Open(c, new(options))) })
	b.Import("CryptoNative_SslCtxDestroy", shim.Destroy)
	b.Import("CryptoNative_SslCtxSetProtocolOptions", setVersions)
	b.Constant("::CryptoNative_SslCtxSetEncryptionPolicy", 1) // the lists of suites say the same
	b.Import("CryptoNative_GetOpenSslCipherSuiteName", nameSuite)
	b.Import("CryptoNative_SslCtxSetCiphers", setSuites)
	b.Import("CryptoNative_SslCtxSetKeylogCallback", func(c *vm.Call) { optionsOf(c).logsKeys = true })
	// The class library's own cache of a client's sessions stays empty, and so none of its callbacks is needed.
	b.Import("CryptoNative_SslCtxSetCaching", shim.Succeeding(func(c *vm.Call) {
		if o := optionsOf(c); c.Bool(1) {
			o.ticketKeys, o.tickets = new(tls.Config), tls.NewLRUClientSessionCache(c.Int(2))
		}
	}))
	b.Constant("::CryptoNative_SslCtxSetData", 1)
	b.Ignore("::CryptoNative_SslCtxSetAlpnSelectCb", "::CryptoNative_SslCtxSetDefaultOcspCallback")

	useCertificate := shim.Succeeding(func(c *vm.Call) {
		o := optionsOf(c)
		o.leaf = shim.Get[*pki.Certificate](c, 1)
		o.identity = tls.Certificate{Certificate: [][]byte{o.leaf.Raw}}
	})
	addIssuer := shim.Succeeding(func(c *vm.Call) {
		o := optionsOf(c)
		o.identity.Certificate = append(o.identity.Certificate, shim.Take[*pki.Certificate](c, 1).Raw)
	})
	b.Import("CryptoNative_SslCtxUseCertificate", useCertificate)
	b.Import("CryptoNative_SslUseCertificate", useCertificate)
	b.Import("CryptoNative_SslCtxUsePrivateKey", shim.Succeeding(usePrivateKey))
	b.Import("CryptoNative_SslUsePrivateKey", shim.Succeeding(usePrivateKey))
	b.Constant("::CryptoNative_SslCtxCheckPrivateKey", 1) // usePrivateKey has
	b.Import("CryptoNative_SslCtxAddExtraChainCert", addIssuer)
	b.Import("CryptoNative_SslAddExtraChainCert", addIssuer)
}

func bindOptions(b *vm.Bindings) {
	b.Ignore("::CryptoNative_SslSetConnectState", "::CryptoNative_SslSetPostHandshakeAuth")
	b.Import("CryptoNative_SslSetAcceptState", func(c *vm.Call) { optionsOf(c).isServer = true })
	b.Import("CryptoNative_SslSetTlsExtHostName", shim.Succeeding(func(c *vm.Call) { optionsOf(c).serverName = c.Addr(1).CString() }))
	b.Import("CryptoNative_SslSetAlpnProtos", func(c *vm.Call) { optionsOf(c).protocols = splitProtocols(shim.Span(c, 1)) })
	b.Import("CryptoNative_SslSetData", shim.Succeeding(func(c *vm.Call) {
		if o := optionsOf(c); o.isServer && c.Addr(1) != 0 {
			o.protocols = serverProtocols(c, c.Addr(1))
		}
	}))
	b.Import("CryptoNative_SslSetClientCertCallback", func(c *vm.Call) { optionsOf(c).choosesLater = c.Bool(1) })
	b.Import("CryptoNative_SslSetVerifyPeer", func(c *vm.Call) { optionsOf(c).asksClient = true })
	b.Import("CryptoNative_SslAddClientCAs", shim.Succeeding(func(c *vm.Call) {
		issuers := x509.NewCertPool()
		for _, handle := range native.Slice[native.Addr](c.Addr(1), c.Int(2)) {
			issuer := shim.ValueOf[*pki.Certificate](c, handle)
			issuers.AddCert(&x509.Certificate{Raw: issuer.Raw, RawSubject: issuer.Subject.Raw}) // only their names are used
		}
		optionsOf(c).issuers = issuers
	}))
	b.Import("CryptoNative_SslStapleOcsp", func(c *vm.Call) { optionsOf(c).identity.OCSPStaple = slices.Clone(shim.Span(c, 1)) })
}

// setVersions leaves an empty range if only versions before 1.2 are enabled.
func setVersions(c *vm.Call) {
	const systemDefault, tls12, tls13 = 0, 0xC00, 0x3000
	o, enabled := optionsOf(c), c.Int(1)
	o.minVersion, o.maxVersion = tls.VersionTLS13, tls.VersionTLS12
	if enabled == systemDefault || enabled&tls12 != 0 {
		o.minVersion = tls.VersionTLS12
	}
	if enabled == systemDefault || enabled&tls13 != 0 {
		o.maxVersion = tls.VersionTLS13
	}
}

// suites returns those that both Go and OpenSSL 3 have.
func suites() []*tls.CipherSuite {
	return slices.DeleteFunc(append(tls.CipherSuites(), tls.InsecureCipherSuites()...), func(s *tls.CipherSuite) bool {
		return strings.Contains(s.Name, "_RC4_") || strings.Contains(s.Name, "_3DES_")
	})
}

func nameSuite(c *vm.Call) {
	for _, suite := range suites() {
		if int(suite.ID) == c.Int(1) {
			shim.SetInt(c, 2, int(vm.Bool(slices.Contains(suite.SupportedVersions, tls.VersionTLS12))))
			c.Return(shim.ConstantText(c, suite.Name))
		}
	}
}

// setSuites reads lists of the names that nameSuite gave, or of OpenSSL's own for an EncryptionPolicy.
func setSuites(c *vm.Call) {
	const withoutEncryption, withOrWithout = "eNULL", "ALL:eNULL"
	listAt := func(arg int) (ids []uint16) {
		if c.Addr(arg) == 0 || c.Addr(arg).CString() == withOrWithout {
			return nil
		}
		ids = []uint16{}
		for _, suite := range suites() {
			if slices.Contains(strings.Split(c.Addr(arg).CString(), ":"), suite.Name) {
				ids = append(ids, suite.ID)
			}
		}
		return ids
	}
	o := optionsOf(c)
	o.suites12, o.suites13 = listAt(1), listAt(2)
	c.ReturnBool(c.Addr(1) == 0 || c.Addr(1).CString() != withoutEncryption)
}

func usePrivateKey(c *vm.Call) {
	const minRSABits = 2048 // OpenSSL's at its usual security level
	o, signer := optionsOf(c), keys.Signer(c, 1)
	public, err := o.leaf.Key.Key()
	shim.Check(c, err)
	if !signer.Public().(interface{ Equal(crypto.PublicKey) bool }).Equal(public) {
		shim.Fail(c, "The private key is not that of the certificate.")
	}
	if key, ok := public.(*rsa.PublicKey); ok && key.N.BitLen() < minRSABits {
		shim.Fail(c, "The certificate's key of %d bits is too small for TLS, which needs %d.", key.N.BitLen(), minRSABits)
	}
	o.identity.PrivateKey = signer
}

func splitProtocols(list cryptobyte.String) (protocols []string) {
	for name := cryptobyte.String(nil); list.ReadUint8LengthPrefixed(&name); {
		protocols = append(protocols, string(name))
	}
	return protocols
}

// serverProtocols reads the list behind a GC handle, which the class library meant for a callback in mid-handshake.
func serverProtocols(c *vm.Call, list native.Addr) []string {
	library := c.Method.Owner
	size := int(int32(c.Invoke(library.Method("GetAlpnProtocolListSerializedLength", 1), list.Load())))
	encoded := c.NewBytes(make([]byte, size))
	c.Keep(&encoded)
	c.Invoke(library.Method("SerializeAlpnProtocolList", 2), list.Load(), abi.Elements(encoded), native.Addr(size))
	return splitProtocols(vm.BytesIn(encoded))
}
