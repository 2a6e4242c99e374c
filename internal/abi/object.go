package abi

import "github.com/ilk/ilk/internal/native"

// An object's address is that of its method table pointer. A header word lies
// just before it and counts toward its size, so the next object is at address+size.
// The class library fixes all of this but the header.
const (
	HeaderBytes    = 8
	HashOffset     = -8 // uint32; zero until the first request
	LockOffset     = -4 // uint32; zero when unlocked
	FieldsOffset   = 8  // also a boxed value
	LengthOffset   = 8  // of an array or string, uint32; an array's next four bytes are zero
	CharsOffset    = 12
	ElementsOffset = 16 // of a vector; other arrays keep lengths, then lower bounds, here

	ObjectAlign    = 8
	MinObjectBytes = 24
	// LargeObjectBytes is the size from which an object may be born old. Any
	// smaller one is young until the next safepoint.
	LargeObjectBytes = native.LargeObjectBytes
	// NullPageBytes bounds the offsets at which an access through null is sure to fault.
	NullPageBytes = 32 << 10
	// MaxArrayLength is Array.MaxLength.
	MaxArrayLength = 0x7FFFFFC7
)

// Offsets in a delegate. Invoking one calls Code with Target in place of the delegate.
const (
	DelegateTarget          = 8
	DelegateMethodBase      = 16
	DelegateCode            = 24
	DelegateAux             = 32
	DelegateInvocationList  = 40
	DelegateInvocationCount = 48
)

// Object is the address of a guest object. Zero is null.
type Object = native.Addr

// TableOf returns o's method table.
func TableOf(o Object) *MethodTable { return native.At[MethodTable](o.Load()) }

// Length returns the number of elements of an array or string.
func Length(o Object) int { return int(*native.At[uint32](o + LengthOffset)) }

// Chars views a string's text.
func Chars(o Object) []uint16 { return native.Slice[uint16](o+CharsOffset, Length(o)) }

// Elements returns the address of the first element of an array of any rank.
func Elements(o Object) native.Addr { return o.Add(int(TableOf(o).BaseSize) - HeaderBytes) }

// References views the elements of an array of objects. A store through it skips the write barrier.
func References(array Object) []Object { return native.Slice[Object](Elements(array), Length(array)) }

// SizeOf returns the bytes that o takes, its header included.
func SizeOf(o Object) int {
	table := TableOf(o)
	if table.Flags&FlagHasComponentSize == 0 {
		return int(table.BaseSize)
	}
	return table.SizeFor(Length(o))
}
