package metadata

// An ElementType starts a type in a signature (ECMA-335 II.23.1.16).
type ElementType uint8

// The element types. A comment lists what follows each in a signature.
const (
	ElemEnd         ElementType = 0x00
	ElemVoid        ElementType = 0x01
	ElemBoolean     ElementType = 0x02
	ElemChar        ElementType = 0x03
	ElemI1          ElementType = 0x04
	ElemU1          ElementType = 0x05
	ElemI2          ElementType = 0x06
	ElemU2          ElementType = 0x07
	ElemI4          ElementType = 0x08
	ElemU4          ElementType = 0x09
	ElemI8          ElementType = 0x0A
	ElemU8          ElementType = 0x0B
	ElemR4          ElementType = 0x0C
	ElemR8          ElementType = 0x0D
	ElemString      ElementType = 0x0E
	ElemPtr         ElementType = 0x0F // type
	ElemByRef       ElementType = 0x10 // type
	ElemValueType   ElementType = 0x11 // token
	ElemClass       ElementType = 0x12 // token
	ElemVar         ElementType = 0x13 // number
	ElemArray       ElementType = 0x14 // type, shape
	ElemGenericInst ElementType = 0x15 // ElemClass or ElemValueType, token, count, types
	ElemTypedByRef  ElementType = 0x16
	ElemI           ElementType = 0x18
	ElemU           ElementType = 0x19
	ElemFnPtr       ElementType = 0x1B // method signature
	ElemObject      ElementType = 0x1C
	ElemSZArray     ElementType = 0x1D // type
	ElemMVar        ElementType = 0x1E // number
	ElemCModReqd    ElementType = 0x1F // token, type
	ElemCModOpt     ElementType = 0x20 // token, type
	ElemSentinel    ElementType = 0x41 // the first variable argument's type
	ElemPinned      ElementType = 0x45 // type
)

// The codes that only the value of a custom attribute has (ECMA-335 II.23.3).
const (
	SerialType     ElementType = 0x50
	SerialBoxed    ElementType = 0x51
	SerialField    ElementType = 0x53
	SerialProperty ElementType = 0x54
	SerialEnum     ElementType = 0x55
	SerialNull     ElementType = 0xFF // in place of a string
)

// FixedSize returns the bytes in a primitive whose size is the same on every target, or else 0.
func (e ElementType) FixedSize() int {
	switch e {
	case ElemBoolean, ElemI1, ElemU1:
		return 1
	case ElemChar, ElemI2, ElemU2:
		return 2
	case ElemI4, ElemU4, ElemR4:
		return 4
	case ElemI8, ElemU8, ElemR8:
		return 8
	}
	return 0
}

// A CallConv is the first byte of a signature: a kind and flags.
type CallConv uint8

// The kinds of signature, then the flags.
const (
	CallDefault     CallConv = 0x0
	CallCdecl       CallConv = 0x1
	CallStdcall     CallConv = 0x2
	CallThiscall    CallConv = 0x3
	CallFastcall    CallConv = 0x4
	CallVarArg      CallConv = 0x5
	CallField       CallConv = 0x6
	CallLocals      CallConv = 0x7
	CallProperty    CallConv = 0x8
	CallUnmanaged   CallConv = 0x9
	CallGenericInst CallConv = 0xA

	CallGeneric      CallConv = 0x10
	CallHasThis      CallConv = 0x20
	CallExplicitThis CallConv = 0x40
)

// Kind returns c without its flags.
func (c CallConv) Kind() CallConv { return c & 0xF }

// HasThis reports whether the method takes an instance.
func (c CallConv) HasThis() bool { return c&CallHasThis != 0 }

const (
	// MaxSigDepth is how deeply the types of a signature may nest.
	MaxSigDepth = 512
	// MaxVariables is how many parameters, or locals, an instruction can tell apart.
	MaxVariables = 0xFFFF
)

// A SigReader is a cursor over a signature or another blob. Copying it saves its position.
// Its methods panic with a *FormatError at malformed or missing bytes.
type SigReader struct {
	img  *Image
	data []byte
}

// Sig returns a cursor at the start of one of the image's blobs.
func (img *Image) Sig(blob []byte) SigReader { return SigReader{img, blob} }

// Image returns the image that gives the signature's tokens their meaning.
func (r *SigReader) Image() *Image { return r.img }

// Len returns the number of unread bytes.
func (r *SigReader) Len() int { return len(r.data) }

// Rest returns the unread bytes.
func (r *SigReader) Rest() []byte { return r.data }

func (r *SigReader) fail() { r.img.Failf("a signature is truncated or malformed") }

// Peek returns the next byte without reading it.
func (r *SigReader) Peek() ElementType {
	if len(r.data) == 0 {
		r.fail()
	}
	return ElementType(r.data[0])
}

// Byte reads a byte.
func (r *SigReader) Byte() byte {
	if len(r.data) == 0 {
		r.fail()
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// Elem reads an element type.
func (r *SigReader) Elem() ElementType { return ElementType(r.Byte()) }

// Accept reads the next byte if it is e, and reports whether it did.
func (r *SigReader) Accept(e ElementType) bool {
	if len(r.data) == 0 || r.data[0] != byte(e) {
		return false
	}
	r.data = r.data[1:]
	return true
}

// Bytes reads n bytes.
func (r *SigReader) Bytes(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.fail()
	}
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Uint16 reads a little-endian number of two bytes.
func (r *SigReader) Uint16() uint16 { return u16(r.Bytes(2)) }

// Uint32 reads a little-endian number of four bytes.
func (r *SigReader) Uint32() uint32 { return u32(r.Bytes(4)) }

// decodeUint decodes a compressed integer (ECMA-335 II.23.2). The width is 0 if b starts with none.
func decodeUint(b []byte) (v uint32, width int) {
	switch {
	case len(b) >= 1 && b[0] < 0x80:
		return uint32(b[0]), 1
	case len(b) >= 2 && b[0] < 0xC0:
		return uint32(b[0]&0x3F)<<8 | uint32(b[1]), 2
	case len(b) >= 4 && b[0] < 0xE0:
		return uint32(b[0]&0x1F)<<24 | uint32(b[1])<<16 | uint32(b[2])<<8 | uint32(b[3]), 4
	}
	return 0, 0
}

// Uint reads a compressed unsigned integer.
func (r *SigReader) Uint() uint32 {
	v, width := decodeUint(r.data)
	if width == 0 {
		r.fail()
	}
	r.data = r.data[width:]
	return v
}

// Int reads a compressed signed integer.
func (r *SigReader) Int() int32 {
	before := len(r.data)
	v := r.Uint()
	if v&1 == 0 {
		return int32(v >> 1)
	}
	bias := [...]int32{1: 1 << 6, 2: 1 << 13, 4: 1 << 28}
	return int32(v>>1) - bias[before-len(r.data)]
}

// Count reads the number of items that follow. It never exceeds the unread bytes, so it is safe to allocate by.
func (r *SigReader) Count() int {
	n := int(r.Uint())
	if n > len(r.data) {
		r.fail()
	}
	return n
}

// Token reads a reference to an existing TypeDef, TypeRef or TypeSpec.
func (r *SigReader) Token() Token {
	tok := r.img.decode(TypeDefOrRef, r.Uint())
	if tok == 0 {
		r.fail()
	}
	return tok
}

// SerString reads a string of a custom attribute or marshalling descriptor. It reports false for null.
func (r *SigReader) SerString() (string, bool) {
	if r.Accept(SerialNull) {
		return "", false
	}
	return aliasString(r.Bytes(r.Count())), true
}

// CustomMod reads a custom modifier, if one is next.
func (r *SigReader) CustomMod() (modifier Token, required, ok bool) {
	if required = r.Accept(ElemCModReqd); required || r.Accept(ElemCModOpt) {
		return r.Token(), required, true
	}
	return 0, false, false
}

// SkipCustomMods reads past any custom modifiers.
func (r *SigReader) SkipCustomMods() {
	for r.Accept(ElemCModReqd) || r.Accept(ElemCModOpt) {
		r.Token()
	}
}

// A MethodHeader starts a method or property signature. The return type follows it, then the parameters.
type MethodHeader struct {
	Conv          CallConv
	GenericParams int
	Params        int
}

// MethodHeader reads the start of a method or property signature.
func (r *SigReader) MethodHeader() MethodHeader {
	h := MethodHeader{Conv: CallConv(r.Byte())}
	if kind := h.Conv.Kind(); kind == CallField || kind == CallLocals || kind > CallUnmanaged {
		r.img.Failf("expected a method signature, found one of kind 0x%X", uint8(kind))
	}
	if h.Conv&CallGeneric != 0 {
		if h.GenericParams = int(r.Uint()); h.GenericParams > 0xFFFF {
			r.fail()
		}
	}
	h.Params = r.variables("parameters")
	return h
}

// FieldHeader reads the start of a field signature. The field's type follows.
func (r *SigReader) FieldHeader() { r.expect(CallField) }

// LocalsHeader reads the start of a method's locals and returns how many types follow.
func (r *SigReader) LocalsHeader() int {
	r.expect(CallLocals)
	return r.variables("locals")
}

func (r *SigReader) variables(what string) int {
	n := r.Count()
	if n > MaxVariables {
		r.img.Failf("a method has more than %d %s", MaxVariables, what)
	}
	return n
}

// InstantiationHeader reads the start of a MethodSpec's blob and returns how many types follow.
func (r *SigReader) InstantiationHeader() int {
	r.expect(CallGenericInst)
	return r.Count()
}

func (r *SigReader) expect(kind CallConv) {
	if found := CallConv(r.Byte()).Kind(); found != kind {
		r.img.Failf("expected a signature of kind 0x%X, found one of kind 0x%X", uint8(kind), uint8(found))
	}
}

// ArrayRank reads the shape that follows the element type of an ElemArray, and returns its rank.
func (r *SigReader) ArrayRank() int {
	rank := int(r.Uint())
	for range 2 { // sizes, then lower bounds
		for range r.Count() {
			r.Uint()
		}
	}
	return rank
}

// SkipType reads past one type, with any modifiers and sentinel before it.
func (r *SigReader) SkipType() { r.skipType(0) }

// TypeBytes is SkipType, returning the bytes it read.
func (r *SigReader) TypeBytes() []byte {
	start := r.data
	r.skipType(0)
	return start[:len(start)-len(r.data)]
}

func (r *SigReader) skipType(depth int) {
	if depth >= MaxSigDepth {
		r.img.Failf("a signature is nested more than %d deep", MaxSigDepth)
	}
	switch e := r.Elem(); e {
	case ElemVoid, ElemBoolean, ElemChar, ElemI1, ElemU1, ElemI2, ElemU2, ElemI4, ElemU4, ElemI8, ElemU8,
		ElemR4, ElemR8, ElemString, ElemTypedByRef, ElemI, ElemU, ElemObject:
	case ElemValueType, ElemClass:
		r.Token()
	case ElemVar, ElemMVar:
		r.Uint()
	case ElemCModReqd, ElemCModOpt:
		r.Token()
		r.skipType(depth + 1)
	case ElemPtr, ElemByRef, ElemSZArray, ElemSentinel, ElemPinned:
		r.skipType(depth + 1)
	case ElemArray:
		r.skipType(depth + 1)
		r.ArrayRank()
	case ElemGenericInst:
		r.skipType(depth + 1)
		for range r.Count() {
			r.skipType(depth + 1)
		}
	case ElemFnPtr:
		for range r.MethodHeader().Params + 1 {
			r.skipType(depth + 1)
		}
	default:
		r.img.Failf("a signature has the unknown element type 0x%02X", uint8(e))
	}
}
