package crypto

import (
	"crypto"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"io"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

type digest struct {
	entryPoint string
	id         crypto.Hash
	size       int
	start      func() hash.Hash
}

var digests = []digest{
	{"CryptoNative_EvpMd5", crypto.MD5, md5.Size, md5.New},
	{"CryptoNative_EvpSha1", crypto.SHA1, sha1.Size, sha1.New},
	{"CryptoNative_EvpSha256", crypto.SHA256, sha256.Size, sha256.New},
	{"CryptoNative_EvpSha384", crypto.SHA384, sha512.Size384, sha512.New384},
	{"CryptoNative_EvpSha512", crypto.SHA512, sha512.Size, sha512.New},
	{"CryptoNative_EvpSha3_256", crypto.SHA3_256, 32, func() hash.Hash { return cloneableSHA3{sha3.New256()} }},
	{"CryptoNative_EvpSha3_384", crypto.SHA3_384, 48, func() hash.Hash { return cloneableSHA3{sha3.New384()} }},
	{"CryptoNative_EvpSha3_512", crypto.SHA3_512, 64, func() hash.Hash { return cloneableSHA3{sha3.New512()} }},
	{"CryptoNative_EvpShake128", 0, 16, func() hash.Hash { return &xof{*sha3.NewSHAKE128()} }},
	{"CryptoNative_EvpShake256", 0, 32, func() hash.Hash { return &xof{*sha3.NewSHAKE256()} }},
}

// cloneableSHA3 keeps hmac.New from swapping a SHA-3 for Go's inner one, which it cannot clone.
type cloneableSHA3 struct{ *sha3.SHA3 }

func bindHashes(b *vm.Bindings) {
	for i, d := range digests {
		b.Constant("::"+d.entryPoint, i+1)
	}
	b.Constant("::CryptoNative_GetMaxMdSize", sha512.Size)
	b.Import("CryptoNative_EvpMdSize", func(c *vm.Call) { c.ReturnInt(digestOf(c, 0).size) })
	b.Import("CryptoNative_EvpMdCtxCreate", func(c *vm.Call) { c.Return(opaque.New(c.Thread, digestOf(c, 0).start())) })
	b.Import("CryptoNative_EvpMdCtxCopyEx", cloneHash)
	b.Import("CryptoNative_EvpMdCtxDestroy", free[hash.Hash])
	b.Import("CryptoNative_EvpDigestReset", shim.Succeeding(resetHash))
	b.Import("CryptoNative_EvpDigestUpdate", shim.Succeeding(updateHash))
	b.Import("CryptoNative_EvpDigestCurrent", shim.Succeeding(readHash))
	b.Import("CryptoNative_EvpDigestFinalEx", shim.Succeeding(readHash))
	b.Import("CryptoNative_EvpDigestOneShot", shim.Succeeding(func(c *vm.Call) {
		h := digestOf(c, 0).start()
		absorb(c, h, 1)
		sum(c, h, 3)
	}))
}

func digestOf(c *vm.Call, arg int) *digest { return algorithmOf(c, arg, digests) }

// HashOf returns the fixed-size hash whose handle is an argument.
func HashOf(c *vm.Call, arg int) crypto.Hash {
	id := digestOf(c, arg).id
	if id == 0 {
		shim.Fail(c, "The hash algorithm has no fixed size.")
	}
	return id
}

func resetHash(c *vm.Call)  { stateOf[hash.Hash](c).Reset() }
func updateHash(c *vm.Call) { absorb(c, stateOf[hash.Hash](c), 1) }
func readHash(c *vm.Call)   { sum(c, stateOf[hash.Hash](c), 1) }

func cloneHash(c *vm.Call) {
	clone, err := stateOf[hash.Hash](c).(hash.Cloner).Clone()
	shim.Check(c, err)
	c.Return(opaque.New[hash.Hash](c.Thread, clone))
}

// absorb writes the span at arg to h.
func absorb(c *vm.Call, h io.Writer, arg int) {
	data := shim.Span(c, arg)
	shim.Work(c, len(data), func() { _, _ = h.Write(data) })
}

// sum stores h's value through the pointer at arg, and its size through the next.
func sum(c *vm.Call, h hash.Hash, arg int) {
	h.Sum(c.Addr(arg).Bytes(h.Size())[:0])
	shim.SetInt(c, arg+1, h.Size())
}

// An xof is a SHAKE, made a hash.Hash because the two share their entry points.
type xof struct{ sha3.SHAKE }

// stateBytes is the size of the Keccak state, of which BlockSize bytes are the rate.
const stateBytes = 200

func (x *xof) Size() int { return (stateBytes - x.BlockSize()) / 2 }

func (x *xof) Sum(b []byte) []byte {
	value, rest := make([]byte, x.Size()), x.SHAKE
	rest.Read(value)
	return append(b, value...)
}

func (x *xof) Clone() (hash.Cloner, error) { return &xof{x.SHAKE}, nil }

func bindXOFs(b *vm.Bindings) {
	peek := shim.Succeeding(func(c *vm.Call) {
		rest := asXOF(c, stateOf[hash.Hash](c)).SHAKE
		squeeze(c, &rest, 1)
	})
	b.Import("CryptoNative_EvpDigestCurrentXOF", peek)
	b.Import("CryptoNative_EvpDigestFinalXOF", peek)
	b.Import("CryptoNative_EvpDigestSqueeze", shim.Succeeding(func(c *vm.Call) {
		squeeze(c, asXOF(c, stateOf[hash.Hash](c)), 1)
		shim.SetInt(c, 3, 1) // haveFeature
	}))
	b.Import("CryptoNative_EvpDigestXOFOneShot", shim.Succeeding(func(c *vm.Call) {
		x := asXOF(c, digestOf(c, 0).start())
		absorb(c, x, 1)
		squeeze(c, x, 3)
	}))
}

func asXOF(c *vm.Call, h hash.Hash) *xof {
	x, ok := h.(*xof)
	if !ok {
		shim.Fail(c, "The hash algorithm has no extendable output.")
	}
	return x
}

// squeeze fills the span at arg from x.
func squeeze(c *vm.Call, x io.Reader, arg int) {
	out := shim.Span(c, arg)
	shim.Work(c, len(out), func() { _, _ = x.Read(out) })
}
