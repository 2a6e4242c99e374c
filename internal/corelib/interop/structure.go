package interop

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An operation starts with the values of the library's MarshalOperation.
type operation int

const (
	toNative operation = iota
	toManaged
	release // what toNative allocated; there is no managed value

	// Only a pointer to a buffer has these.
	reserveNative  // toNative without the contents
	reserveManaged // toManaged without the contents
	updateNative   // the contents alone
	updateManaged
)

// A converter is a thread that is converting values.
type converter struct {
	*vm.Thread
	// cleanup is the address of a stub's CleanupWorkListElement, or 0 outside a stub.
	cleanup native.Addr
}

// A form is how C holds a managed value.
type form struct {
	size, align int
	blittable   bool // the bytes are the same on both sides
	// convert may allocate. The value is at managed, which may be in the heap, and its form at raw.
	convert func(c converter, op operation, managed, raw native.Addr)

	leaves    []leaf
	inMemory  bool // it never travels in registers
	hasInt128 bool
}

// A structure is the form of a type's fields.
type structure struct {
	form
	members []member
}

type member struct {
	form
	field         *types.Field
	managedOffset int // from the first field's place
	offset        int
}

func hasLayout(t *types.Type) bool {
	return t.Def != nil && t.Flags&metadata.TypeLayoutMask != metadata.TypeAutoLayout
}

// A refusal is the panic that says why a type has no form.
type refusal string

const (
	autoLayout   refusal = "Structures marked with [StructLayout(LayoutKind.Auto)] cannot be marshaled."
	managedType  refusal = "Cannot marshal managed types when the runtime marshalling system is disabled."
	genericType  refusal = "Non-blittable generic types cannot be marshaled."
	comInterface         = "Marshaling to and from COM interface pointers isn't supported"
)

func mismatch(rule string) refusal {
	return refusal("Invalid managed/unmanaged type combination (" + rule + ").")
}

// require refuses any unmanaged type but the default and those that are allowed.
func (as marshalAs) require(rule string, allowed ...unmanagedType) {
	if as.kind != asDefault && !slices.Contains(allowed, as.kind) {
		panic(mismatch(rule))
	}
}

// refused runs f, and returns the refusal that stopped it, if any.
func refused(f func()) (why refusal) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			why = r
		default:
			panic(r)
		}
	}()
	f()
	return ""
}

func typeLoadError(format string, args ...any) *types.Error {
	return &types.Error{Kind: types.TypeLoad, Message: fmt.Sprintf(format, args...)}
}

// A layouter finds forms. It runs no guest code, and fails with a TypeLoad error for a field that has none.
type layouter struct {
	*vm.Runtime
	verbatim bool // runtime marshalling is disabled
	depth    int
}

type structureKey struct {
	class    *types.Type
	verbatim bool
}

func structureOf(rt *vm.Runtime, class *types.Type) *structure {
	return layouter{Runtime: rt}.structure(class)
}

func (l layouter) structure(class *types.Type) *structure {
	cache, key := &vm.State[state](l.Runtime).structures, structureKey{class, l.verbatim}
	s, ok := cache.Load(key)
	if !ok {
		l.depth++
		if l.depth > types.MaxDepth {
			panic(typeLoadError("Type '%s' cannot be marshaled as an unmanaged structure; "+
				"its native layout contains a recursive definition so no meaningful size can be computed.", class.FullName()))
		}
		s, _ = cache.LoadOrStore(key, l.layOut(class))
	}
	return s.(*structure)
}

func (l layouter) layOut(class *types.Type) *structure {
	s, start := &structure{form: form{align: 1, blittable: true}}, int32(0)
	if class.IsReference() {
		start = abi.FieldsOffset
	}
	if class.IsReference() && class.Base() != l.Loader.Known.Object {
		base := l.structure(class.Base())
		s.size, s.align, s.blittable, s.members = base.size, base.align, base.blittable, slices.Clone(base.members)
		s.include(base.form, 0)
	}
	img, inherited := class.Module.Image, s.size
	declared, _ := img.ClassLayout(class.Token.RID())
	for _, f := range class.Fields() {
		if f.IsStatic() {
			continue
		}
		m := member{form: l.field(f), field: f, managedOffset: int(f.Offset() - start)}
		if class.IsInlineArray() {
			stride := int(f.Type().Shape().Size)
			m.form = repeated(m.form, stride, int(class.Shape().Size)/stride)
		}
		m.align = min(m.align, cmp.Or(int(declared.PackingSize), m.align))
		m.offset = native.AlignUp(s.size, m.align)
		if explicit, ok := img.FieldOffset(f.Token.RID()); ok {
			m.offset = inherited + int(explicit)
		}
		s.members = append(s.members, m)
		s.include(m.form, m.offset)
		s.size, s.align = max(s.size, m.offset+m.size), max(s.align, m.align)
		s.blittable = s.blittable && m.blittable && m.offset == m.managedOffset
	}
	size := max(native.AlignUp(s.size, s.align), 1)
	if declared.ClassSize != 0 {
		size = max(s.size, inherited+int(declared.ClassSize))
	}
	s.padTo(size)
	s.size, s.convert = size, s.convertMembers
	if s.blittable && class.IsValueType() && class != l.Loader.Known.Void {
		s.copyWhole(class)
	}
	return s
}

// copyWhole takes a blittable struct's size and alignment from the managed side, which knows those of the wide types.
func (s *structure) copyWhole(class *types.Type) {
	s.size, s.align = int(class.Shape().Size), int(class.Shape().Align)
	s.convert = copied(s.size, s.align).convert
	s.inMemory = s.inMemory || isHardwareVector(class)
	s.hasInt128 = s.hasInt128 || class.IsCore("System", "Int128") || class.IsCore("System", "UInt128")
}

func isHardwareVector(t *types.Type) bool {
	return t.IsCore("System.Numerics", "Vector`1") || t.IsCore("System.Runtime.Intrinsics", t.Name) && len(t.Args) == 1
}

func (s *structure) convertMembers(c converter, op operation, managed, raw native.Addr) {
	c.KeepByRef(&managed)
	for _, m := range s.members {
		m.convert(c, op, managed.Add(m.managedOffset), raw.Add(m.offset))
	}
}

func (l layouter) field(f *types.Field) (result form) {
	wide := f.Owner.Flags&metadata.TypeStringFormatMask == metadata.TypeUnicodeClass
	as := marshalAsOf(f.Owner.Module.Image, f.Token)
	if l.verbatim {
		return l.verbatimForm(f.Type())
	}
	if why := refused(func() { result = l.fieldForm(f.Type(), as, wide) }); why != "" {
		panic(typeLoadError("Cannot marshal field '%s' of type '%s': %s", f.Name, f.Owner.Name, why))
	}
	return result
}

// verbatimForm is a value's own bytes.
func (l layouter) verbatimForm(class *types.Type) form {
	switch kind := class.Scalar(); {
	case kind.IsTraced() || kind == abi.Void && len(class.Shape().Traced) > 0:
		panic(managedType)
	case kind != abi.Void:
		return number(kind)
	case !hasLayout(class):
		panic(autoLayout)
	}
	return l.structure(class).form
}

func (l layouter) fieldForm(class *types.Type, as marshalAs, wide bool) form {
	switch {
	case as.kind == asCustom:
		panic(refusal("Custom marshalers cannot be used on fields of structures."))
	case class == l.Loader.Known.String && as.kind == asByValTStr:
		return inlineText(as.count, wide)
	case class == l.Loader.Known.String:
		return encodingOf(as, wide, "String fields must be paired with LPStr, LPWStr, LPTStr, or ByValTStr").pointer()
	case class.IsArray():
		if as.kind != asByValArray {
			panic(mismatch("Array fields must be paired with ByValArray"))
		}
		return inlineArray(class, l.element(class.Elem, as.element, wide), as.count)
	case isSafeHandle(class):
		as.require(safeHandleRule)
		return safeHandleField()
	case isCriticalHandle(class):
		as.require(criticalHandleRule)
		return criticalHandleField()
	case class.IsReference() && hasLayout(class):
		as.require("Classes with layout fields must be paired with Struct or Interface", asStruct)
		return inlineObject(class, l.structure(class).form)
	}
	return l.valueForm(class, as, wide)
}

// element returns the form of an array's elements.
func (l layouter) element(class *types.Type, kind unmanagedType, wide bool) form {
	switch known := &l.Loader.Known; {
	case class == known.String:
		return encodingOf(marshalAs{kind: kind}, wide, "String[] must be paired with an ArraySubType of LPStr, LPWStr, or LPTStr").pointer()
	case class.IsArray():
		panic(refusal("There is no marshaling support for nested arrays."))
	case isSafeHandle(class):
		panic(mismatch("Arrays of SafeHandles are not supported"))
	case isCriticalHandle(class):
		panic(mismatch("Arrays of CriticalHandles are not supported"))
	case class.IsReference():
		panic(refusal("Signature is not Interop compatible."))
	case class != known.Boolean && class != known.Char, !slices.Contains([]unmanagedType{asI1, asU1, asI2, asU2}, kind):
		kind = asDefault // .NET lets any other pass
	}
	return l.valueForm(class, marshalAs{kind: kind}, wide)
}

// valueForm returns a form that is the same for a field and for a parameter.
func (l layouter) valueForm(class *types.Type, as marshalAs, wide bool) form {
	switch {
	case class.IsDelegate():
		as.require("Delegates must be paired with FunctionPtr or IDispatch", asFunctionPtr)
		return functionPointer(class)
	case class == l.Loader.Known.Object && (as.kind == asDefault || as.kind == asStruct):
		panic(mismatch("Marshaling to and from COM VARIANTs isn't supported"))
	case class.Scalar().IsTraced():
		panic(mismatch(comInterface))
	case class.Scalar() != abi.Void:
		return scalarForm(class.Underlying(), as, wide)
	case class.IsCore("System", "DateTime"):
		as.require("the DateTime class must be paired with Struct", asStruct)
		return converted(abi.F64, class.Method("ToOADate", 0), class.Method("FromOADate", 1))
	case class.IsCore("System", "Decimal") && as.kind == asCurrency:
		return converted(abi.I64, class.Method("ToOACurrency", 1), class.Method("FromOACurrency", 1))
	case !hasLayout(class):
		panic(autoLayout)
	}
	as.require("this value type must be paired with Struct", asStruct)
	return l.structure(class).form
}

// pairings has the unmanaged types that each scalar may be given.
var pairings = map[metadata.ElementType]struct {
	rule    string
	allowed []unmanagedType
}{
	metadata.ElemBoolean: {"booleans must be paired with I1, U1, or Bool", []unmanagedType{asI1, asU1, asBool}},
	metadata.ElemChar:    {"chars must be paired with I1, I2, U1, or U2", []unmanagedType{asI1, asU1, asI2, asU2}},
	metadata.ElemI1:      {"Byte/SByte must be paired with I1 or U1", []unmanagedType{asI1, asU1}},
	metadata.ElemI2:      {"Int16/UInt16 must be paired with I2 or U2", []unmanagedType{asI2, asU2}},
	metadata.ElemI4:      {"Int32/UInt32 must be paired with I4 or U4", []unmanagedType{asI4, asU4, asError}},
	metadata.ElemI8:      {"Int64/UInt64 must be paired with I8 or U8", []unmanagedType{asI8, asU8}},
	metadata.ElemI:       {"Int/UInt must be paired with SysInt or SysUInt", []unmanagedType{asSysInt, asSysUInt}},
	metadata.ElemR4:      {"Single must be paired with R4", []unmanagedType{asR4}},
	metadata.ElemR8:      {"Double must be paired with R8", []unmanagedType{asR8}},
	metadata.ElemPtr:     {"pointers must not have a MarshalAs attribute set", nil},
	metadata.ElemFnPtr:   {"function pointers must be paired with FunctionPtr", []unmanagedType{asFunctionPtr}},
}

func scalarForm(class *types.Type, as marshalAs, wide bool) form {
	element := class.Element()
	pairing, signed := pairings[element]
	if !signed {
		pairing = pairings[element-1]
	}
	as.require(pairing.rule, pairing.allowed...)
	switch narrow := as.kind == asI1 || as.kind == asU1; {
	case element == metadata.ElemBoolean && narrow:
		return boolean(1)
	case element == metadata.ElemBoolean:
		return boolean(4)
	case element == metadata.ElemChar && (narrow || as.kind == asDefault && !wide):
		return narrowChar()
	}
	return number(class.Scalar())
}
