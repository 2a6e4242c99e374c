package shim

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Bytes is the value behind the handle of an ASN.1 string, a name or a number.
type Bytes string

// Footprint is the size in memory.
func (b Bytes) Footprint() int { return len(b) }

// BytesOf returns the Bytes whose handle is an argument.
func BytesOf(c *vm.Call, arg int) []byte { return []byte(Get[Bytes](c, arg)) }

func bindStrings(b *vm.Bindings) {
	first := func(c *vm.Call) []byte { return BytesOf(c, 0) }
	b.Import("CryptoNative_GetAsn1StringBytes", func(c *vm.Call) { ReturnSized(c, first(c)) })
	b.Import("CryptoNative_GetX509NameRawBytes", func(c *vm.Call) { ReturnSized(c, first(c)) })
	BindEncoder(b, "CryptoNative_GetAsn1IntegerDerSize", "CryptoNative_EncodeAsn1Integer", first)
	BindEncoder(b, "CryptoNative_GetBigNumBytes", "CryptoNative_BigNumToBinary", first)
	b.Import("CryptoNative_BigNumDestroy", Destroy)
}

// PutText stores as much of text as fits in out with a final NUL, and returns how much that is.
func PutText(out []byte, text string) int {
	n := copy(out[:len(out)-1], text)
	out[n] = 0
	return n
}

type constants struct{ sync.Map }

// ConstantText returns a C string that lasts as long as the runtime. The text must be one of a fixed set.
func ConstantText(c *vm.Call, text string) native.Addr {
	all := vm.State[constants](c.Guest)
	address, ok := all.Load(text)
	if !ok {
		address, _ = all.LoadOrStore(text, c.CString(text))
	}
	return address.(native.Addr)
}

// An OID is the value behind the handle of an object identifier, in dotted form.
type OID string
