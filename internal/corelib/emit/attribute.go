package emit

import (
	"errors"
	"math"
	"regexp"

	"github.com/ilk/ilk/internal/metadata"
)

const (
	interop          = "System.Runtime.InteropServices."
	compilerServices = "System.Runtime.CompilerServices."
)

// flagAttributes stand for a flag, which depends on the table of what they are put on.
var flagAttributes = map[string]map[metadata.Table]uint32{
	"System.SerializableAttribute":  {metadata.TableTypeDef: uint32(metadata.TypeSerializable)},
	"System.NonSerializedAttribute": {metadata.TableField: uint32(metadata.FieldNotSerialized)},
	interop + "ComImportAttribute":  {metadata.TableTypeDef: uint32(metadata.TypeImport)},
	interop + "InAttribute":         {metadata.TableParam: uint32(metadata.ParamIn)},
	interop + "OutAttribute":        {metadata.TableParam: uint32(metadata.ParamOut)},
	interop + "OptionalAttribute":   {metadata.TableParam: uint32(metadata.ParamOptional)},
	compilerServices + "SpecialNameAttribute": {
		metadata.TableTypeDef: uint32(metadata.TypeSpecialName), metadata.TableField: uint32(metadata.FieldSpecialName),
		metadata.TableMethodDef: uint32(metadata.MethodSpecialName),
		metadata.TableProperty:  uint32(metadata.MemberSpecialName), metadata.TableEvent: uint32(metadata.MemberSpecialName),
	},
}

// rowAttributes stand for other rows or cells. Like flagAttributes they get no row of their own.
var rowAttributes = map[string]func(*attribute){
	interop + "DllImportAttribute":           (*attribute).dllImport,
	interop + "FieldOffsetAttribute":         (*attribute).fieldOffset,
	interop + "MarshalAsAttribute":           (*attribute).marshalAs,
	interop + "PreserveSigAttribute":         (*attribute).preserveSig,
	interop + "StructLayoutAttribute":        (*attribute).structLayout,
	compilerServices + "MethodImplAttribute": (*attribute).methodImpl,
}

// An attribute is one that is being put on a row. Its methods fail with a *metadata.FormatError.
type attribute struct {
	*builder
	owner, constructor metadata.Token
	value              []byte

	first argument // the constructor's only one, if any
	named map[string]argument
}

// An argument is a number, a bool, a string or the name of a type.
type argument struct {
	number uint32
	text   string
}

func defineAttribute(c call) {
	a := attribute{builder: c.builder, owner: c.token(1), constructor: c.token(2), value: c.bytes(3)}
	if _, invalid := errors.AsType[*metadata.FormatError](a.define()); invalid {
		c.Throw("System.ArgumentException", "Invalid custom attribute provided.")
	}
}

func (a *attribute) define() (err error) {
	defer metadata.Catch(&err)
	a.require(!a.owner.IsNil())
	namespace, name := a.out.Image.TypeName(a.out.Image.ConstructedType(a.constructor))
	name = namespace + "." + name
	switch flags, apply := flagAttributes[name], rowAttributes[name]; {
	case flags != nil:
		a.require(flags[a.owner.Table()] != 0)
		setFlags(a.builder, a.owner, flags[a.owner.Table()])
		return nil
	case apply != nil:
		a.readArguments()
		apply(a)
		return nil
	case name == interop+"GuidAttribute":
		a.readArguments()
		valid, _ := regexp.MatchString(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){4}[[:xdigit:]]{8}$`, a.first.text)
		a.require(valid)
	case name == "System.Security.SuppressUnmanagedCodeSecurityAttribute":
		a.markSecurity()
	}
	a.out.Add(metadata.TableCustomAttribute, uint32(a.owner), uint32(a.constructor), a.out.Blob(a.value))
	return nil
}

func (a *attribute) require(valid bool) {
	if !valid {
		a.out.Image.Failf("the attribute of %v is invalid", a.owner)
	}
}

func (a *attribute) requireOn(table metadata.Table) { a.require(a.owner.Table() == table) }

// readArguments knows the constructors of the attributes above, and their named arguments.
func (a *attribute) readArguments() {
	img := a.out.Image
	var signature metadata.SigReader
	if a.constructor.Table() == metadata.TableMethodDef {
		signature = img.Sig(img.MethodDef(a.constructor.RID()).Signature)
	} else {
		signature = img.Sig(img.MemberRef(a.constructor.RID()).Signature)
	}
	params := signature.MethodHeader().Params
	if params == 0 && len(a.value) == 0 {
		return
	}
	r := img.Sig(a.value)
	a.require(r.Uint16() == 1) // the prolog
	if params > 0 {
		signature.SkipType()
		a.first = readArgument(&r, signature.Elem())
	}
	if r.Len() == 0 {
		return
	}
	a.named = map[string]argument{}
	for range r.Uint16() {
		r.Byte() // a field or a property
		element := r.Elem()
		if element == metadata.SerialEnum {
			r.SerString()
		}
		name, _ := r.SerString()
		a.named[name] = readArgument(&r, element)
	}
}

func readArgument(r *metadata.SigReader, element metadata.ElementType) argument {
	switch element {
	case metadata.ElemString, metadata.SerialType:
		text, _ := r.SerString()
		return argument{text: text}
	case metadata.ElemBoolean:
		return argument{number: uint32(r.Byte())}
	case metadata.ElemI2:
		return argument{number: uint32(int16(r.Uint16()))}
	}
	return argument{number: r.Uint32()}
}

func (a *attribute) markSecurity() {
	switch a.owner.Table() {
	case metadata.TableTypeDef:
		setFlags(a.builder, a.owner, metadata.TypeHasSecurity)
	case metadata.TableMethodDef:
		setFlags(a.builder, a.owner, metadata.MethodHasSecurity)
	}
}

func (a *attribute) setImplFlags(mask, flags metadata.ImplFlags) {
	a.requireOn(metadata.TableMethodDef)
	a.out.SetBits(a.owner, "ImplFlags", uint32(mask), uint32(flags))
}

func (a *attribute) preserveSig() { a.setImplFlags(metadata.ImplPreserveSig, metadata.ImplPreserveSig) }

func (a *attribute) methodImpl() {
	const options = metadata.ImplUnmanaged | metadata.ImplNoInlining | metadata.ImplForwardRef | metadata.ImplSynchronized |
		metadata.ImplNoOptimization | metadata.ImplPreserveSig | metadata.ImplAggressiveInlining |
		metadata.ImplAggressiveOptimization | metadata.ImplInternalCall | metadata.ImplAsync
	codeType, given := a.named["MethodCodeType"]
	a.require(a.first.number&^uint32(options) == 0 && codeType.number&^uint32(metadata.ImplCodeTypeMask) == 0)
	a.setImplFlags(metadata.ImplFlags(a.first.number), options)
	if given {
		a.setImplFlags(metadata.ImplCodeTypeMask, metadata.ImplFlags(codeType.number))
	}
}

// choice returns the flags for the value of an enum.
func choice[F any](a *attribute, value uint32, flags map[uint32]F) F {
	chosen, ok := flags[value]
	a.require(ok)
	return chosen
}

func (a *attribute) dllImport() {
	a.requireOn(metadata.TableMethodDef)
	a.require(a.first.text != "")
	flags := choice(a, a.named["CharSet"].number, map[uint32]metadata.PInvokeFlags{
		0: 0, 1: 0, 2: metadata.PInvokeAnsi, 3: metadata.PInvokeUnicode, 4: metadata.PInvokeAutoChar,
	})
	if convention, given := a.named["CallingConvention"]; given {
		flags |= metadata.PInvokeFlags(convention.number) * metadata.PInvokeWinapi & metadata.PInvokeCallConvMask
	} else {
		flags |= metadata.PInvokeWinapi
	}
	for name, offOrOn := range map[string][2]metadata.PInvokeFlags{
		"ExactSpelling":         {0, metadata.PInvokeNoMangle},
		"SetLastError":          {0, metadata.PInvokeLastError},
		"BestFitMapping":        {metadata.PInvokeBestFitOff, metadata.PInvokeBestFitOn},
		"ThrowOnUnmappableChar": {metadata.PInvokeCharMapErrorOff, metadata.PInvokeCharMapErrorOn},
	} {
		if setting, given := a.named[name]; given {
			flags |= offOrOn[min(setting.number, 1)]
		}
	}
	function := a.out.Image.MethodName(a.owner.RID())
	if entryPoint, given := a.named["EntryPoint"]; given {
		function = entryPoint.text
	}
	a.addImport(a.owner, a.first.text, function, flags)
	if preserve, given := a.named["PreserveSig"]; given && preserve.number == 0 {
		a.setImplFlags(metadata.ImplPreserveSig, 0)
	} else {
		a.preserveSig()
	}
}

func (a *attribute) fieldOffset() {
	a.requireOn(metadata.TableField)
	a.require(a.first.number <= math.MaxInt32)
	a.out.Put(metadata.TableFieldLayout, a.first.number, a.owner.RID())
}

func (a *attribute) structLayout() {
	a.requireOn(metadata.TableTypeDef)
	mask, flags := metadata.TypeLayoutMask, choice(a, a.first.number, map[uint32]metadata.TypeFlags{
		0: metadata.TypeSequentialLayout, 2: metadata.TypeExplicitLayout, 3: metadata.TypeAutoLayout,
	})
	if charSet, given := a.named["CharSet"]; given {
		mask |= metadata.TypeStringFormatMask
		flags |= choice(a, charSet.number, map[uint32]metadata.TypeFlags{
			2: metadata.TypeAnsiClass, 3: metadata.TypeUnicodeClass, 4: metadata.TypeAutoClass,
		})
	}
	layout, _ := a.out.Image.ClassLayout(a.owner.RID())
	if pack, given := a.named["Pack"]; given {
		a.require(pack.number <= 128 && pack.number&(pack.number-1) == 0)
		layout.PackingSize = uint16(pack.number)
	}
	if size, given := a.named["Size"]; given {
		a.require(size.number <= math.MaxInt32)
		layout.ClassSize = size.number
	}
	a.out.Put(metadata.TableClassLayout, uint32(layout.PackingSize), layout.ClassSize, a.owner.RID())
	a.out.SetBits(a.owner, "Flags", uint32(mask), uint32(flags))
}
