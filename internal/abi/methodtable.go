package abi

import (
	"unsafe"

	"github.com/ilk/ilk/internal/native"
)

// MethodTable describes a type to native code. The class library reads the
// first 64 bytes, which mirror CoreCLR's; the rest is ilk's own.
type MethodTable struct {
	Flags          uint32 // with FlagHasComponentSize, the low 16 bits are that size
	BaseSize       uint32 // header included; a multiple of ObjectAlign except for strings
	FieldBytes     uint32 // what the instance fields span
	ElementType    uint8
	UnderlyingType uint8 // ElementType, or for an enum that of its primitive
	InterfaceCount uint16
	Parent         native.Addr
	_              native.Addr
	Auxiliary      native.Addr // an AuxiliaryData
	_              native.Addr
	// Element is an array's element type handle. For Nullable<T> it points to a
	// pointer to T's handle.
	Element                      native.Addr
	NullableOffset, NullableSize uint32

	ID          uint32      // the type's number in its loader
	Initialized uint32      // nonzero once the type initializer has completed
	Dispatch    native.Addr // native.DispatchBuckets entries, for interface and generic virtual calls and casts
	Virtuals    native.Addr // code addresses by vtable slot
	// RefBits has bit i set if word i is a reference, counting from the method
	// table pointer or, in an array, from the start of each element. If RefWords
	// exceeds 64, RefMap points to the whole bitmap, in uint64s.
	RefBits  uint64
	RefMap   native.Addr
	RefWords uint32
	// CastSelector keys the answers to "is it one of these?" in other types'
	// dispatch tables. It is zero until the runtime needs one.
	CastSelector uint32
	// Ancestors holds the base classes by depth, System.Object first and the
	// type itself last, as far as they fit. The rest is zero.
	Ancestors [AncestorDepth]native.Addr
}

// AuxiliaryData is the part of a method table that changes.
type AuxiliaryData struct {
	Flags        uint32
	_            uint32
	LoaderModule native.Addr
	TypeObject   Object // the RuntimeType, once there is one
}

// TypeDesc stands for a pointer, byref, function pointer or generic parameter.
// Its handle is its address plus TypeDescTag.
type TypeDesc struct {
	ElementType uint32
	ID          uint32
	TypeObject  Object
}

const (
	// TypeDescTag marks the handle of a TypeDesc.
	TypeDescTag = 2
	// AncestorDepth is how deep a class can be and still be tested with one comparison.
	AncestorDepth = 8
	// LazyVirtuals is the number of vtable slots; any later one is reached by selector.
	LazyVirtuals = 1024
)

// The bits of MethodTable.Flags.
const (
	FlagGenericInstance    = 0x10
	FlagGenericDefinition  = 0x30
	FlagHasDefaultCtor     = 0x200
	FlagByRefLike          = 0x1000
	FlagCategoryMask       = 0xF0000
	FlagStruct             = 0x40000
	FlagNullable           = 0x50000
	FlagEnum               = 0x60000
	FlagPrimitive          = 0x70000
	FlagArray              = 0x80000
	FlagVector             = 0xA0000
	FlagInterface          = 0xC0000
	FlagHasFinalizer       = 0x100000
	FlagCollectible        = 0x200000
	FlagHasRefs            = 0x1000000
	FlagHoldsCode          = 0x8000000 // a delegate, or an array of function pointers
	FlagHasGenericVariable = 0x20000000
	FlagHasComponentSize   = 0x80000000
)

// Offsets in a MethodTable, and sizes.
const (
	TableFlags          = int32(unsafe.Offsetof(MethodTable{}.Flags))
	TableBaseSize       = int32(unsafe.Offsetof(MethodTable{}.BaseSize))
	TableFieldBytes     = int32(unsafe.Offsetof(MethodTable{}.FieldBytes))
	TableElementType    = int32(unsafe.Offsetof(MethodTable{}.ElementType))
	TableUnderlyingType = int32(unsafe.Offsetof(MethodTable{}.UnderlyingType))
	TableAuxiliary      = int32(unsafe.Offsetof(MethodTable{}.Auxiliary))
	TableElement        = int32(unsafe.Offsetof(MethodTable{}.Element))
	TableInitialized    = int32(unsafe.Offsetof(MethodTable{}.Initialized))
	TableDispatch       = int32(unsafe.Offsetof(MethodTable{}.Dispatch))
	TableVirtuals       = int32(unsafe.Offsetof(MethodTable{}.Virtuals))
	TableCastSelector   = int32(unsafe.Offsetof(MethodTable{}.CastSelector))
	TableAncestors      = int32(unsafe.Offsetof(MethodTable{}.Ancestors))
	AuxiliaryType       = int32(unsafe.Offsetof(AuxiliaryData{}.TypeObject))
	TypeDescObject      = int32(unsafe.Offsetof(TypeDesc{}.TypeObject))

	MethodTableBytes = int(unsafe.Sizeof(MethodTable{}))
	AuxiliaryBytes   = int(unsafe.Sizeof(AuxiliaryData{}))
	TypeDescBytes    = int(unsafe.Sizeof(TypeDesc{}))
)

// The dispatch stub states this offset for itself.
var (
	_ [0]struct{} = [TableDispatch - native.DispatchOffset]struct{}{}
	_ [0]struct{} = [TableInitialized - native.InitializedOffset]struct{}{}
	_ [0]struct{} = [unsafe.Offsetof(MethodTable{}.BaseSize) - native.BaseSizeOffset]struct{}{}
)

// ComponentSize returns the size of an element of an array or string.
func (t *MethodTable) ComponentSize() int { return int(uint16(t.Flags)) }

// SizeFor returns the bytes that an array or string of the given length takes.
func (t *MethodTable) SizeFor(length int) int {
	return native.AlignUp(int(t.BaseSize)+length*t.ComponentSize(), ObjectAlign)
}
