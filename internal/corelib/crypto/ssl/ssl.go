// Package ssl gives SslStream its TLS, with crypto/tls. The class library moves
// the bytes, and judges the peer's certificate once the handshake is over.
package ssl

import (
	"crypto/tls"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/crypto/certs"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the entry points for TLS.
func Bind(b *vm.Bindings) {
	b.Ignore("::CryptoNative_EnsureLibSslInitialized")
	b.Constant("::CryptoNative_SslV2_3Method", 1)
	b.Constant("::CryptoNative_Tls13Supported", 1)
	b.Import("CryptoNative_SslRenegotiate", func(c *vm.Call) {
		shim.Unsupported(c, "asking for a client's certificate after the TLS handshake")
	})
	b.Func("[System.Net.Security]Interop+OpenSsl::ConfigureSignatureAlgorithms", func(c *vm.Call) {
		shim.Unsupported(c, "turning off AllowRsaPssPadding or AllowRsaPkcs1Padding")
	})
	bindContexts(b)
	bindOptions(b)
	bindTraffic(b)
	bindOutcome(b)
}

func sessionOf(c *vm.Call) *session { return shim.Get[*session](c, 0) }

func bindTraffic(b *vm.Bindings) {
	b.Import("CryptoNative_SslCreate", func(c *vm.Call) { c.Return(shim.Open(c, &session{options: optionsOf(c).clone()})) })
	b.Import("CryptoNative_SslDestroy", shim.Destroy)
	b.Import("CryptoNative_SslSetBio", func(c *vm.Call) {
		// The guest goes on using the buffers, but leaves it to the session to free them.
		s := sessionOf(c)
		s.in, s.out = shim.Get[*shim.Buffer](c, 1), shim.Get[*shim.Buffer](c, 2)
		shim.Lend(c, s.in)
		shim.Lend(c, s.out)
		shim.Close(c, c.Addr(1))
		shim.Close(c, c.Addr(2))
	})
	b.Import("CryptoNative_SslDoHandshake", func(c *vm.Call) {
		s := sessionOf(c)
		var r result
		c.Blocking(func() { r = s.handshake() })
		logKeys(c, s)
		r.store(c, 1)
	})
	b.Import("CryptoNative_SslRead", func(c *vm.Call) { sessionOf(c).read(shim.Span(c, 1)).store(c, 3) })
	b.Import("CryptoNative_SslWrite", func(c *vm.Call) { sessionOf(c).write(shim.Span(c, 1)).store(c, 3) })
	// The alert reaches the peer only if the program asked for it, since the class library then empties the buffer.
	b.Import("CryptoNative_SslShutdown", shim.Succeeding(func(c *vm.Call) { sessionOf(c).closeWrite() }))
	b.Ignore("::CryptoNative_SslSetQuietShutdown", "::CryptoNative_SslCtxSetQuietShutdown")
}

// store returns a result as OpenSSL does, with its status through a pointer argument.
func (r result) store(c *vm.Call, arg int) {
	shim.SetInt(c, arg, int(r.status))
	c.ReturnInt(r.count)
	if r.status != done {
		c.ReturnInt(-1)
	}
	if r.status == failed {
		shim.Report(c, r.err)
	}
}

func logKeys(c *vm.Call, s *session) {
	if !s.logsKeys {
		return
	}
	text := make([]byte, s.loggedKeys.Len())
	s.loggedKeys.Fill(text)
	for line := range strings.Lines(string(text)) {
		data := c.NewBytes([]byte(strings.TrimSpace(line)))
		c.Invoke(shim.Class(c, "", "SslKeyLogger").Method("WriteLineRaw", 1), abi.Elements(data), native.Addr(abi.Length(data)))
	}
}

func outcomeOf(c *vm.Call) outcome {
	s := sessionOf(c)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outcome
}

func bindOutcome(b *vm.Bindings) {
	b.Import("CryptoNative_IsSslStateOK", func(c *vm.Call) { c.ReturnBool(outcomeOf(c).phase == established) })
	b.Import("CryptoNative_IsSslRenegotiatePending", func(c *vm.Call) { c.ReturnBool(outcomeOf(c).phase == renegotiating) })
	b.Import("CryptoNative_SslSessionReused", func(c *vm.Call) { c.ReturnBool(outcomeOf(c).resumed) })
	b.Import("CryptoNative_SslGetVersion", func(c *vm.Call) {
		c.Return(shim.ConstantText(c, strings.Replace(tls.VersionName(outcomeOf(c).version), " ", "v", 1)))
	})
	b.Import("CryptoNative_SslGetCurrentCipherId", shim.Succeeding(func(c *vm.Call) { shim.SetInt(c, 1, int(outcomeOf(c).suite)) }))
	// The protocol is always one that the program itself has listed.
	b.Import("CryptoNative_SslGet0AlpnSelected", func(c *vm.Call) {
		protocol := outcomeOf(c).protocol
		c.Addr(1).Store(shim.ConstantText(c, protocol))
		shim.SetInt(c, 2, len(protocol))
	})
	b.Import("CryptoNative_SslGetFinished", uniqueBinding)
	b.Import("CryptoNative_SslGetPeerFinished", uniqueBinding)

	b.Import("CryptoNative_SslGetPeerCertificate", func(c *vm.Call) {
		if peer := outcomeOf(c).peer; peer != nil {
			c.Return(shim.Open(c, peer[0]))
		}
	})
	b.Import("CryptoNative_SslGetPeerCertChain", func(c *vm.Call) {
		chain := outcomeOf(c).peer
		if chain != nil && sessionOf(c).isServer {
			chain = chain[1:] // as OpenSSL has it
		}
		c.Return(shim.Lend(c, &certs.Stack{Certificates: chain}))
	})
	b.Import("CryptoNative_SslGetClientCAList", func(c *vm.Call) {
		c.Return(shim.Lend(c, &certs.Names{Encoded: outcomeOf(c).authorities}))
	})
	// The class library asks only whether a client has shown a certificate, now or in the session that it resumed.
	identified := func(c *vm.Call) { c.ReturnBool(outcomeOf(c).identified) }
	b.Import("CryptoNative_SslGetCertificate", identified)
	b.Import("CryptoNative_SslGetSession", func(c *vm.Call) { c.Return(c.Addr(0)) })
	b.Import("CryptoNative_SslSessionGetData", identified)
}

// uniqueBinding gives the Finished message that the class library is after, whichever side sent it.
func uniqueBinding(c *vm.Call) {
	binding := outcomeOf(c).unique
	if binding == nil {
		shim.Unsupported(c, "ChannelBindingKind.Unique for a TLS 1.2 session that was resumed with no extended master secret")
	}
	c.ReturnInt(copy(shim.Span(c, 1), binding))
}
