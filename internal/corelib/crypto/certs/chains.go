package certs

import (
	"math"
	"slices"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/crypto/pki"
	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A verifier stands for an X509_STORE_CTX. The class library runs it again each
// time that it has found more certificates or revocation lists.
type verifier struct {
	trust   *pki.Trust
	leaf    *pki.Certificate
	helpers *Stack

	chain   *pki.Chain
	problem pki.Problem
	// listener, if set, is the address of a variable that holds the WorkingChain to tell of each problem.
	listener native.Addr
}

func trustOf(c *vm.Call) *pki.Trust   { return shim.Get[*pki.Trust](c, 0) }
func verifierOf(c *vm.Call) *verifier { return shim.Get[*verifier](c, 0) }

func bindChains(b *vm.Bindings) {
	b.Import("CryptoNative_X509ChainNew", func(c *vm.Call) {
		c.Return(shim.Open(c, &pki.Trust{Roots: append(stackAt(c, 0), stackAt(c, 1)...)}))
	})
	b.Import("CryptoNative_X509StoreDestroy", shim.Destroy)
	b.Func(shim.Library+"Interop+Crypto::X509StoreSetVerifyTime", setTime)
	b.Import("CryptoNative_X509StoreAddCrl", shim.Succeeding(func(c *vm.Call) {
		trustOf(c).CRLs = append(trustOf(c).CRLs, shim.Get[*pki.CRL](c, 1))
	}))
	b.Import("CryptoNative_X509StoreSetRevocationFlag", shim.Succeeding(func(c *vm.Call) {
		const endCertificateOnly = 0
		trustOf(c).RevocationDepth = math.MaxInt
		if c.Int(1) == endCertificateOnly {
			trustOf(c).RevocationDepth = 1
		}
	}))

	b.Import("CryptoNative_X509StoreCtxCreate", func(c *vm.Call) { c.Return(shim.Open(c, new(verifier))) })
	b.Import("CryptoNative_X509StoreCtxDestroy", shim.Destroy)
	b.Import("CryptoNative_X509StoreCtxInit", shim.Succeeding(func(c *vm.Call) {
		*verifierOf(c) = verifier{trust: shim.Get[*pki.Trust](c, 1), leaf: shim.Get[*pki.Certificate](c, 2), helpers: shim.Get[*Stack](c, 3)}
	}))
	b.Import("CryptoNative_X509StoreCtxReset", shim.Succeeding(func(c *vm.Call) { verifierOf(c).listener = 0 }))
	b.Import("CryptoNative_X509StoreCtxSetVerifyCallback", shim.Succeeding(func(c *vm.Call) { verifierOf(c).listener = c.Addr(2) }))
	b.Import("CryptoNative_X509VerifyCert", verify)
	b.Import("CryptoNative_X509StoreCtxRebuildChain", verify)
	b.Import("CryptoNative_X509StoreCtxGetError", func(c *vm.Call) { c.ReturnInt(int(verifierOf(c).problem.Code)) })
	b.Import("CryptoNative_X509StoreCtxGetErrorDepth", func(c *vm.Call) { c.ReturnInt(verifierOf(c).problem.Depth) })
	b.Import("CryptoNative_X509VerifyCertErrorString", func(c *vm.Call) { c.Return(shim.ConstantText(c, pki.Code(c.Int(0)).String())) })
	b.Import("CryptoNative_X509StoreCtxGetCurrentCert", func(c *vm.Call) {
		v := verifierOf(c)
		c.Return(shim.Open(c, v.chain.Certificates[v.problem.Depth]))
	})
	b.Import("CryptoNative_X509StoreCtxGetChain", func(c *vm.Call) { c.Return(shim.Open(c, &Stack{verifierOf(c).chain.Certificates})) })
	b.Import("CryptoNative_X509StoreCtxGetSharedUntrusted", lending(func(v *verifier) *Stack { return v.helpers }))
	b.Import("CryptoNative_X509StoreCtxCommitToChain", shim.Succeeding(func(c *vm.Call) {
		v := verifierOf(c)
		v.helpers.Certificates = slices.Clone(v.chain.Certificates[1:])
	}))
}

// setTime has the class library convert a local time, since the time zone is the guest's.
func setTime(c *vm.Call) {
	const ticksMask, ticksPerSecond = 1<<62 - 1, 10_000_000
	trust := shim.ValueOf[*pki.Trust](c, c.FieldOf(c.Object(0), "handle").Load())
	dateTime := c.CoreType("System.DateTime")
	ticks := c.Invoke(dateTime.Method("ToUniversalTime", 0), c.Boxed(1, dateTime)+abi.FieldsOffset) & ticksMask
	trust.At = time.Unix(time.Time{}.Unix()+int64(ticks/ticksPerSecond), 0)
}

func verify(c *vm.Call) {
	v := verifierOf(c)
	v.chain = shim.Slowly(c, func() (*pki.Chain, error) {
		chain := v.trust.Verify(v.leaf, v.helpers.Certificates)
		return chain, chain.Unsupported
	})
	if v.listener != 0 {
		v.tell(c)
	}
	v.problem = append(slices.Clip(v.chain.Problems), pki.Problem{})[0]
	c.ReturnBool(v.problem.Code == pki.NoProblem)
}

// tell calls the listener for each problem, and only on this run.
func (v *verifier) tell(c *vm.Call) {
	listener := v.listener
	v.listener = 0
	class := shim.Class(c, "Microsoft.Win32.SafeHandles", "SafeX509StoreCtxHandle")
	borrowed := c.New(class)
	c.Keep(&borrowed)
	c.Invoke(class.Method(".ctor", 2), borrowed, c.Addr(0), vm.Bool(false))
	for _, v.problem = range v.chain.Problems {
		c.Invoke(c.TypeOf(listener.Load()).Method("VerifyCallback", 1), listener.Load(), borrowed)
	}
}
