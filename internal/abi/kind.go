// Package abi states the layouts that generated code, the collector and the
// runtime agree on: values, objects, method tables and calls. What depends
// on the processor is in package target.
package abi

// Kind is the machine type of a scalar or vector.
type Kind uint8

// The kinds narrower than I32 exist only in memory. In a register they are
// extended to I32.
const (
	Void Kind = iota
	I8
	U8
	I16
	U16
	I32
	I64
	F32
	F64
	Ref   // an object, or null
	ByRef // any address; it keeps alive the object it points into, if there is one
	V128
	V256
	KindCount
)

var kinds = [KindCount]struct {
	name string
	size int32
}{
	Void: {"void", 0}, I8: {"i8", 1}, U8: {"u8", 1}, I16: {"i16", 2}, U16: {"u16", 2},
	I32: {"i32", 4}, I64: {"i64", 8}, F32: {"f32", 4}, F64: {"f64", 8},
	Ref: {"ref", 8}, ByRef: {"byref", 8}, V128: {"v128", 16}, V256: {"v256", 32},
}

func (k Kind) String() string { return kinds[k].name }

// Size is the number of bytes that k takes in memory.
func (k Kind) Size() int32 { return kinds[k].size }

// IsSmall reports whether k is narrower than any register value.
func (k Kind) IsSmall() bool { return k >= I8 && k <= U16 }

// Widened is the kind that k has in a register.
func (k Kind) Widened() Kind {
	if k.IsSmall() {
		return I32
	}
	return k
}

// IsFloat reports whether k is a floating-point scalar.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsVector reports whether k has lanes.
func (k Kind) IsVector() bool { return k == V128 || k == V256 }

// IsTraced reports whether the collector must know of values of kind k.
func (k Kind) IsTraced() bool { return k == Ref || k == ByRef }

// InVectorRegister tells the two register files apart.
func (k Kind) InVectorRegister() bool { return (1<<F32|1<<F64|1<<V128|1<<V256)>>k&1 != 0 }

// Part is one scalar within a value.
type Part struct {
	Offset int32
	Kind   Kind
}

// MaxParts is the most registers that one value travels in.
const MaxParts = 4

// Shape is what the machine knows of a type's values.
type Shape struct {
	Size, Align int32
	// Parts, at most MaxParts of them, hold all of the value but its padding.
	// It is nil for a value that is only ever copied as memory.
	Parts []Part
	// Traced lists every Ref and ByRef, by rising offset.
	Traced []Part
}

// InMemory reports whether values travel by copying memory, not as Parts.
func (s *Shape) InMemory() bool { return s.Parts == nil }

var scalars = func() (shapes [KindCount]Shape) {
	for k := I8; k < KindCount; k++ {
		shapes[k] = Shape{Size: k.Size(), Align: k.Size(), Parts: []Part{{Kind: k}}}
		if k.IsTraced() {
			shapes[k].Traced = shapes[k].Parts
		}
	}
	return shapes
}()

// Shape returns the shape of one value of kind k, or nil for Void.
func (k Kind) Shape() *Shape {
	if k == Void {
		return nil
	}
	return &scalars[k]
}
