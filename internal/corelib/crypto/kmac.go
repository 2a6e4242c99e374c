package crypto

import (
	"crypto/sha3"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/corelib/crypto/shim"
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/vm"
)

type kmacVariant struct {
	name   string
	cshake func(function, customization []byte) *sha3.SHAKE
}

var kmacVariants = []kmacVariant{{"KMAC128", sha3.NewCSHAKE128}, {"KMAC256", sha3.NewCSHAKE256}}

// kmac is the MAC that NIST SP 800-185 builds on cSHAKE.
type kmac struct {
	variant        *kmacVariant
	keyed, current sha3.SHAKE
	extendable     bool // the output does not depend on its length
}

func bindKMAC(b *vm.Bindings) {
	b.Import("CryptoNative_EvpMacFetch", func(c *vm.Call) {
		name := c.Addr(0).CString()
		handle := 1 + slices.IndexFunc(kmacVariants, func(v kmacVariant) bool { return v.name == name })
		shim.SetInt(c, 1, min(handle, 1)) // haveFeature
		c.ReturnInt(handle)
	})
	b.Ignore("::CryptoNative_EvpMacFree")
	b.Import("CryptoNative_EvpMacCtxNew", func(c *vm.Call) {
		c.Return(opaque.New(c.Thread, &kmac{variant: algorithmOf(c, 0, kmacVariants)}))
	})
	b.Import("CryptoNative_EvpMacCtxDup", func(c *vm.Call) { c.Return(opaque.New(c.Thread, new(*stateOf[*kmac](c)))) })
	b.Import("CryptoNative_EvpMacCtxFree", free[*kmac])
	b.Import("CryptoNative_EvpMacInit", shim.Succeeding(func(c *vm.Call) {
		stateOf[*kmac](c).start(shim.Span(c, 1), shim.Span(c, 3), c.Bool(5))
	}))
	b.Import("CryptoNative_EvpMacReset", shim.Succeeding(func(c *vm.Call) {
		k := stateOf[*kmac](c)
		k.current = k.keyed
	}))
	b.Import("CryptoNative_EvpMacUpdate", shim.Succeeding(func(c *vm.Call) { absorb(c, &stateOf[*kmac](c).current, 1) }))
	peek := shim.Succeeding(func(c *vm.Call) { stateOf[*kmac](c).sum(c, 1) })
	b.Import("CryptoNative_EvpMacCurrent", peek)
	b.Import("CryptoNative_EvpMacFinal", peek)
	b.Import("CryptoNative_EvpMacOneShot", shim.Succeeding(func(c *vm.Call) {
		k := kmac{variant: algorithmOf(c, 0, kmacVariants)}
		k.start(shim.Span(c, 1), shim.Span(c, 3), c.Bool(9))
		absorb(c, &k.current, 5)
		k.sum(c, 7)
	}))
}

func (k *kmac) start(key, customization []byte, extendable bool) {
	k.keyed, k.extendable = *k.variant.cshake([]byte("KMAC"), customization), extendable
	rate := k.keyed.BlockSize()
	prefix := slices.Concat(leftEncode(rate), leftEncode(8*len(key)), key)
	k.keyed.Write(prefix)
	k.keyed.Write(make([]byte, (rate-len(prefix)%rate)%rate))
	k.current = k.keyed
}

// sum fills the span at arg with the MAC of the data so far.
func (k *kmac) sum(c *vm.Call, arg int) {
	length, rest := 8*len(shim.Span(c, arg)), k.current
	if k.extendable {
		length = 0
	}
	encoded := leftEncode(length)
	rest.Write(append(encoded[1:], encoded[0]))
	squeeze(c, &rest, arg)
}

// leftEncode returns n in as few big-endian bytes as hold it, after their count.
func leftEncode(n int) []byte {
	count := max(1, (bits.Len(uint(n))+7)/8)
	return append([]byte{byte(count)}, binary.BigEndian.AppendUint64(nil, uint64(n))[8-count:]...)
}
