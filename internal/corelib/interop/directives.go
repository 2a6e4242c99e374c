package interop

import (
	"bytes"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

const (
	interopServices  = "System.Runtime.InteropServices"
	compilerServices = "System.Runtime.CompilerServices"
)

// An unmanagedType has the values of the library's UnmanagedType.
type unmanagedType int

const (
	asDefault     unmanagedType = 0
	asBool        unmanagedType = 0x02
	asI1          unmanagedType = 0x03
	asU1          unmanagedType = 0x04
	asI2          unmanagedType = 0x05
	asU2          unmanagedType = 0x06
	asI4          unmanagedType = 0x07
	asU4          unmanagedType = 0x08
	asI8          unmanagedType = 0x09
	asU8          unmanagedType = 0x0A
	asR4          unmanagedType = 0x0B
	asR8          unmanagedType = 0x0C
	asCurrency    unmanagedType = 0x0F
	asBSTR        unmanagedType = 0x13
	asLPStr       unmanagedType = 0x14
	asLPWStr      unmanagedType = 0x15
	asLPTStr      unmanagedType = 0x16
	asByValTStr   unmanagedType = metadata.NativeFixedString
	asStruct      unmanagedType = 0x1B
	asByValArray  unmanagedType = metadata.NativeFixedArray
	asSysInt      unmanagedType = 0x1F
	asSysUInt     unmanagedType = 0x20
	asAnsiBStr    unmanagedType = 0x23
	asTBStr       unmanagedType = 0x24
	asFunctionPtr unmanagedType = 0x26
	asAny         unmanagedType = 0x28
	asLPArray     unmanagedType = metadata.NativeArray
	asLPStruct    unmanagedType = 0x2B
	asCustom      unmanagedType = metadata.NativeCustom
	asError       unmanagedType = 0x2D
	asLPUTF8Str   unmanagedType = 0x30
	asUnstated    unmanagedType = metadata.NativeUnspecified
)

// A marshalAs is a MarshalAsAttribute.
type marshalAs struct {
	kind, element unmanagedType
	// An array has count elements, and as many more as the parameter numbered countParam says, if that is not negative.
	count, countParam int
	marshaler, cookie string
}

// marshalAsOf reads the attribute of a field or parameter.
func marshalAsOf(img *metadata.Image, parent metadata.Token) marshalAs {
	blob, _ := img.FieldMarshal(parent)
	r := img.Sig(blob)
	next := func(missing int) int {
		if r.Len() == 0 {
			return missing
		}
		return int(r.Uint())
	}
	as := marshalAs{kind: unmanagedType(next(0)), count: 1, countParam: -1}
	switch as.kind {
	case asByValTStr, asByValArray:
		as.count, as.element = next(0), unmanagedType(next(0))
	case asLPArray:
		as.element, as.countParam = unmanagedType(next(0)), next(-1)
		if as.countParam >= 0 {
			as.count = next(0)
		}
		if hasParam := next(1)&1 != 0; !hasParam {
			as.countParam = -1
		}
	case asCustom:
		r.SerString() // two names that only COM reads
		r.SerString()
		as.marshaler, _ = r.SerString()
		as.cookie, _ = r.SerString()
	}
	if as.element == asUnstated {
		as.element = asDefault
	}
	return as
}

// A directive is what a parameter or result says of how it crosses.
type directive struct {
	marshalAs
	in, out bool
}

// A function is a signature with all that says how C sees it.
type function struct {
	module *types.Module
	params []*types.Type
	result *types.Type
	// directives has the result's, then each parameter's.
	directives []directive

	wide          bool // text is UTF-16 unless it says otherwise
	setsLastError bool
	throwsHResult bool // the result is an extra parameter, and C returns an HRESULT
	localeAt      int  // where the culture's number goes among the parameters, or -1
	unconverted   bool // every value crosses as it is
}

func newFunction(module *types.Module, params []*types.Type, result *types.Type) function {
	f := function{module: module, params: params, result: result, localeAt: -1, directives: make([]directive, 1+len(params))}
	_, f.unconverted = module.Image.FindAttribute(assemblyToken, compilerServices, "DisableRuntimeMarshallingAttribute")
	for i := range f.directives {
		f.directives[i].marshalAs = marshalAs{count: 1, countParam: -1}
	}
	return f
}

var assemblyToken = metadata.MakeToken(metadata.TableAssembly, 1)

// declaredBy reads the directives on m's parameters.
func declaredBy(m *types.Method) function {
	f, img := newFunction(m.Owner.Module, m.Sig().Params, m.Sig().Result), m.Owner.Module.Image
	for rid := range img.Params(m.Token.RID()).All() {
		if row := img.Param(rid); int(row.Sequence) < len(f.directives) {
			as := marshalAsOf(img, metadata.MakeToken(metadata.TableParam, rid))
			f.directives[row.Sequence] = directive{as, row.Flags&metadata.ParamIn != 0, row.Flags&metadata.ParamOut != 0}
		}
	}
	return f
}

func importedBy(m *types.Method) function {
	f := declaredBy(m)
	row, _ := f.module.Image.ImplMapOf(m.Token)
	f.wide = row.Flags&metadata.PInvokeCharSetMask == metadata.PInvokeUnicode
	f.setsLastError = row.Flags&metadata.PInvokeLastError != 0
	f.throwsHResult = m.ImplFlags&metadata.ImplPreserveSig == 0
	if attribute, ok := f.module.Image.FindAttribute(m.Token, interopServices, "LCIDConversionAttribute"); ok {
		f.localeAt = int(int32(f.module.Image.Arguments(attribute).Uint32()))
	}
	return f
}

// invokedBy describes the function that a delegate type stands for, given its Invoke.
func invokedBy(invoke *types.Method) function {
	f := declaredBy(invoke)
	// A named argument is its name followed by its value.
	attribute, _ := f.module.Image.FindAttribute(invoke.Owner.Token, interopServices, "UnmanagedFunctionPointerAttribute")
	f.wide = bytes.Contains(attribute.Value, []byte("CharSet\x03\x00"))
	f.setsLastError = bytes.Contains(attribute.Value, []byte("SetLastError\x01"))
	return f
}
