package types

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
)

// auxiliaryInitialized is the bit of AuxiliaryData.Flags that mirrors MethodTable.Initialized.
const auxiliaryInitialized = 1

// Handle returns the address of t's method table or, for a pointer, byref or
// type parameter, the tagged address of its TypeDesc.
func (t *Type) Handle() native.Addr {
	if handle := t.handle.Load(); handle != 0 {
		return native.Addr(handle)
	}
	if t.Def != nil || t.IsArray() {
		t.publishTable(uintptr(t.newTable()))
	} else {
		handle := t.Unit.Alloc(abi.TypeDescBytes, wordBytes)
		*native.At[abi.TypeDesc](handle) = abi.TypeDesc{ElementType: uint32(t.element), ID: uint32(t.ID)}
		t.handle.CompareAndSwap(0, uintptr(handle+abi.TypeDescTag))
	}
	return native.Addr(t.handle.Load())
}

// Table returns t's method table, or nil if its handle is a TypeDesc.
func (t *Type) Table() *abi.MethodTable {
	if handle := t.Handle(); handle&abi.TypeDescTag == 0 {
		return native.At[abi.MethodTable](handle)
	}
	return nil
}

func (t *Type) newTable() native.Addr {
	config := &t.Loader().config
	table := abi.MethodTable{ID: uint32(t.ID), Virtuals: config.Virtuals, Dispatch: config.Dispatch}
	if base := t.Base(); base != nil {
		table.Parent, table.Ancestors = base.Handle(), base.Table().Ancestors
	}
	if t.IsArray() {
		t.describeArray(&table)
	} else {
		t.Validate()
		t.describeInstances(&table)
	}
	table.BaseSize, table.FieldBytes = uint32(t.InstanceSize()), uint32(t.FieldBytes())
	table.ElementType, table.UnderlyingType = uint8(t.element), uint8(t.Underlying().element)
	if t.open {
		table.Flags |= abi.FlagHasGenericVariable
	}
	if t.Unit.Collectible() {
		table.Flags |= abi.FlagCollectible
	}
	if t.IsDelegate() || t.IsArray() && t.Elem.Kind == FuncPtr {
		table.Flags |= abi.FlagHoldsCode
	}
	auxiliary := abi.AuxiliaryData{LoaderModule: native.Addr(t.Module.ID)}
	if t.traitsOf().initializer == 0 {
		table.Initialized, auxiliary.Flags = 1, auxiliaryInitialized
	}

	handle := t.Unit.Alloc(abi.MethodTableBytes+abi.AuxiliaryBytes, wordBytes)
	table.Auxiliary = handle.Add(abi.MethodTableBytes)
	if depth := t.Depth(); depth < abi.AncestorDepth {
		table.Ancestors[depth] = handle
	}
	*native.At[abi.AuxiliaryData](table.Auxiliary) = auxiliary
	*native.At[abi.MethodTable](handle) = table
	return handle
}

func (t *Type) describeArray(table *abi.MethodTable) {
	shape := t.Elem.Shape()
	switch {
	case shape == nil:
		panic(t.elementError("System.Void"))
	case t.Elem.IsByRefLike():
		panic(t.elementError("ByRef-like"))
	case shape.Size > math.MaxUint16:
		panic(errorf(TypeLoad, "Array of type '%s' from assembly '%s' cannot be created because base value type is too large.",
			t.Elem.FullName(), t.Module.FullName()))
	}
	table.Flags = abi.FlagHasComponentSize | abi.FlagArray | uint32(shape.Size)
	if t.Kind == Vector {
		table.Flags |= abi.FlagVector
	}
	table.Element = t.Elem.Handle()
	t.mapReferences(table, shape.Traced, 0)
}

func (t *Type) describeInstances(table *abi.MethodTable) {
	t.mapReferences(table, t.layoutOf(0).Traced, abi.FieldsOffset)
	if t.element == metadata.ElemString {
		table.Flags = abi.FlagHasComponentSize | 2
		return
	}
	table.Flags |= t.category()
	if t.IsGenericDefinition() {
		table.Flags |= abi.FlagGenericDefinition
	} else if t.Args != nil {
		table.Flags |= abi.FlagGenericInstance
	}
	if t.traitsOf().defaultConstructor != 0 {
		table.Flags |= abi.FlagHasDefaultCtor
	}
	if t.IsByRefLike() {
		table.Flags |= abi.FlagByRefLike
	}
	if t.HasFinalizer() {
		table.Flags |= abi.FlagHasFinalizer
	}
	if value := t.NullableOf(); value != nil {
		cells := t.Unit.Alloc(2*wordBytes, wordBytes)
		cells.Store(cells + wordBytes)
		(cells + wordBytes).Store(value.Handle())
		table.Element = cells
		table.NullableOffset, table.NullableSize = uint32(t.Field("value").Offset()), uint32(value.Shape().Size)
	}
}

func (t *Type) category() uint32 {
	switch {
	case t.Kind == Interface:
		return abi.FlagInterface
	case t.Kind == Class:
		return 0
	case t.enum:
		return abi.FlagEnum
	case t.nullable:
		return abi.FlagNullable
	case t.IsPrimitive(), t.element == metadata.ElemVoid:
		return abi.FlagPrimitive
	}
	return abi.FlagStruct
}

// mapReferences records the references among traced, which starts at an offset in the object.
func (t *Type) mapReferences(table *abi.MethodTable, traced []abi.Part, start int32) {
	word := func(part abi.Part) uint32 { return uint32(start+part.Offset) / wordBytes }
	for _, part := range traced {
		if part.Kind == abi.Ref {
			table.Flags |= abi.FlagHasRefs
			table.RefWords = word(part) + 1
			table.RefBits |= 1 << word(part) // nothing from word 64 on
		}
	}
	if table.RefWords <= 64 {
		return
	}
	count := int(table.RefWords+63) / 64
	table.RefMap = t.Unit.Alloc(count*wordBytes, wordBytes)
	bitmap := native.Slice[uint64](table.RefMap, count)
	for _, part := range traced {
		if part.Kind == abi.Ref {
			bitmap[word(part)/64] |= 1 << (word(part) % 64)
		}
	}
}
