package reflection

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// The bits of AuxiliaryData.Flags that cache whether a struct compares by its bytes.
const (
	auxiliaryBitsChecked = 0x2
	auxiliaryBitwise     = 0x4
)

func canCompareBits(c call) {
	t := c.handleType(0)
	if t.IsInlineArray() {
		c.throwResource("System.NotSupportedException", "NotSupported_InlineArrayEqualsGetHashCode")
	}
	flags := uint32(auxiliaryBitsChecked)
	if isBitwise(t) {
		flags |= auxiliaryBitwise
		c.ReturnBool(true)
	}
	atomic.OrUint32(&native.At[abi.AuxiliaryData](t.Table().Auxiliary).Flags, flags)
}

// isBitwise reports whether equal values of a struct are just those with equal bytes.
func isBitwise(t *types.Type) bool {
	if overrides(t, "Equals", 1) || overrides(t, "GetHashCode", 0) {
		return false
	}
	covered := 0
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		kind := f.Type().Scalar()
		if kind.IsTraced() || kind.IsFloat() || kind == abi.Void && !isBitwise(f.Type()) {
			return false
		}
		covered += int(f.Type().Shape().Size)
	}
	return covered == t.FieldBytes()
}

// overrides reports whether the struct t has its own version of one of Object's methods.
func overrides(t *types.Type, name string, params int) bool {
	return t.Resolve(t.Loader().Known.Object.Method(name, params)).Owner == t
}

// A hashStrategy is the library's ValueTypeHashCodeStrategy.
type hashStrategy int

const (
	hashNothing hashStrategy = iota
	hashReference
	hashDouble
	hashSingle
	hashBytes
	hashOverride
)

// hashStrategy picks the first field that is not null, of the struct at an
// offset in the box, and says how to hash it.
func (c call) hashStrategy(t *types.Type, offset int) hashStrategy {
	for _, f := range t.Fields() {
		if f.IsStatic() {
			continue
		}
		at, field := offset+int(f.Offset()), f.Type()
		c.setInt(2, at)
		c.setInt(3, int(field.Shape().Size))
		switch kind := field.Scalar(); {
		case kind == abi.Ref:
			if c.get(1).Add(abi.FieldsOffset+at).Load() != 0 {
				return hashReference
			}
		case kind == abi.F64:
			return hashDouble
		case kind == abi.F32:
			return hashSingle
		case kind != abi.Void, isBitwise(field):
			return hashBytes
		case overrides(field, "GetHashCode", 0):
			c.Addr(4).Store(field.Handle())
			return hashOverride
		default:
			return c.hashStrategy(field, at)
		}
	}
	return hashNothing
}
