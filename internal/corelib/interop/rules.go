package interop

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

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

// verbatimForm is a value's own bytes.
func (l layouter) verbatimForm(class *types.Type) form {
	switch kind := class.Scalar(); {
	case kind.IsTraced() || kind == abi.Void && len(class.Shape().Traced) > 0:
		panic(managedType)
	case kind != abi.Void:
		return number(class)
	case !hasLayout(class):
		panic(autoLayout)
	}
	return l.structure(class).form
}

func (l layouter) fieldForm(class *types.Type, as marshalAs, wide bool) form {
	switch {
	case as.kind == asCustom:
		panic(refusal("Custom marshalers cannot be used on fields of structures."))
	case as.kind == asByValTStr && as.count == 0:
		panic(refusal("The length for ByValTStr strings cannot be zero."))
	case as.kind == asByValArray && as.count == 0:
		panic(refusal("Fixed sized array fields cannot have a SizeConst of zero."))
	case isStringBuilder(class):
		panic(refusal("Struct or class fields cannot be of type StringBuilder. The same effect can usually be achieved by using a " +
			"String field and preinitializing it to a string with length matching the length of the appropriate buffer."))
	case class.IsReference() && len(class.Args) > 0:
		panic(genericType)
	case class == l.Loader.Known.String && as.kind == asByValTStr:
		return l.inlineText(as.count, wide)
	case class == l.Loader.Known.String:
		return l.textPointer(encodingOf(as, wide, "String fields must be paired with LPStr, LPWStr, LPTStr, or ByValTStr"))
	case class.IsArray():
		if as.kind != asByValArray {
			panic(mismatch("Array fields must be paired with ByValArray"))
		}
		return inlineObject(class, repeated(l.element(class.Elem, as.element, wide, 1), int(class.Elem.Shape().Size), as.count), as.count)
	case isSafeHandle(class):
		as.require(safeHandleRule)
		return l.safeHandleField()
	case isCriticalHandle(class):
		as.require(criticalHandleRule)
		return l.criticalHandleField()
	case isDelegate(class):
		return l.keptAlive(l.valueForm(class, as, wide))
	case class.IsReference() && hasLayout(class):
		as.require("Classes with layout fields must be paired with Struct or Interface", asStruct)
		return inlineObject(class, l.structure(class).form, 0)
	}
	return l.valueForm(class, as, wide)
}

// element returns the form of an array's elements. A character that becomes UTF-8 is given charBytes.
func (l layouter) element(class *types.Type, kind unmanagedType, wide bool, charBytes int) form {
	switch known := &l.Loader.Known; {
	case class == known.Char && (kind == asI1 || kind == asU1 || !wide && kind != asI2 && kind != asU2):
		return l.narrowChars(charBytes)
	case class == known.String:
		return l.textPointer(encodingOf(marshalAs{kind: kind}, wide, "String[] must be paired with an ArraySubType of LPStr, LPWStr, or LPTStr"))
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
	case isDelegate(class):
		as.require("Delegates must be paired with FunctionPtr or IDispatch", asFunctionPtr)
		return l.functionPointer(class)
	case class == l.Loader.Known.Object && (as.kind == asDefault || as.kind == asStruct):
		panic(mismatch("Marshaling to and from COM VARIANTs isn't supported"))
	case class.Scalar().IsTraced():
		panic(mismatch(comInterface))
	case class.Scalar() != abi.Void:
		return l.scalarForm(class.Underlying(), as, wide)
	case class.IsCore("System", "DateTime"):
		as.require("the DateTime class must be paired with Struct", asStruct)
		return converted(class.Method("ToOADate", 0), class.Method("FromOADate", 1))
	case class.IsCore("System", "Decimal") && as.kind == asCurrency:
		return converted(class.Method("ToOACurrency", 1), class.Method("FromOACurrency", 1))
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

func (l layouter) scalarForm(class *types.Type, as marshalAs, wide bool) form {
	element := class.Element()
	pairing, signed := pairings[element]
	if !signed {
		pairing = pairings[element-1]
	}
	as.require(pairing.rule, pairing.allowed...)
	switch narrow := as.kind == asI1 || as.kind == asU1; {
	case element == metadata.ElemBoolean && narrow:
		return boolean(l.Loader.Known.Byte)
	case element == metadata.ElemBoolean:
		return boolean(l.Loader.Known.Int32)
	case element == metadata.ElemChar && (narrow || as.kind == asDefault && !wide):
		return l.narrowChar()
	}
	return number(class)
}
