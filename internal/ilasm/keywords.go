package ilasm

import md "github.com/ilk/ilk/internal/metadata"

type flagBits interface{ ~uint8 | ~uint16 | ~uint32 }

// A keyword clears the bits of mask, then sets those of value.
type keyword[T flagBits] struct {
	word        string
	value, mask T
}

var classKeywords = []keyword[md.TypeFlags]{
	{"public", md.TypePublic, md.TypeVisibilityMask},
	{"private", md.TypeNotPublic, md.TypeVisibilityMask},
	{"auto", md.TypeAutoLayout, md.TypeLayoutMask},
	{"sequential", md.TypeSequentialLayout, md.TypeLayoutMask},
	{"explicit", md.TypeExplicitLayout, md.TypeLayoutMask},
	{"ansi", md.TypeAnsiClass, md.TypeStringFormatMask},
	{"unicode", md.TypeUnicodeClass, md.TypeStringFormatMask},
	{"autochar", md.TypeAutoClass, md.TypeStringFormatMask},
	{"interface", md.TypeInterface | md.TypeAbstract, 0},
	{"abstract", md.TypeAbstract, 0},
	{"sealed", md.TypeSealed, 0},
	{"beforefieldinit", md.TypeBeforeFieldInit, 0},
	{"serializable", md.TypeSerializable, 0},
	{"specialname", md.TypeSpecialName, 0},
	{"rtspecialname", md.TypeRTSpecialName, 0},
	{"import", md.TypeImport, 0},
	{"windowsruntime", md.TypeWindowsRuntime, 0},
	{"forwarder", md.TypeForwarder, 0},
}

// nestedKeywords follow the word nested.
var nestedKeywords = []keyword[md.TypeFlags]{
	{"public", md.TypeNestedPublic, md.TypeVisibilityMask},
	{"private", md.TypeNestedPrivate, md.TypeVisibilityMask},
	{"family", md.TypeNestedFamily, md.TypeVisibilityMask},
	{"assembly", md.TypeNestedAssembly, md.TypeVisibilityMask},
	{"famandassem", md.TypeNestedFamAndAssem, md.TypeVisibilityMask},
	{"famorassem", md.TypeNestedFamOrAssem, md.TypeVisibilityMask},
}

var fieldKeywords = []keyword[md.FieldFlags]{
	{"public", md.FieldPublic, md.FieldAccessMask},
	{"private", md.FieldPrivate, md.FieldAccessMask},
	{"family", md.FieldFamily, md.FieldAccessMask},
	{"assembly", md.FieldAssembly, md.FieldAccessMask},
	{"famandassem", md.FieldFamAndAssem, md.FieldAccessMask},
	{"famorassem", md.FieldFamOrAssem, md.FieldAccessMask},
	{"privatescope", md.FieldPrivateScope, md.FieldAccessMask},
	{"compilercontrolled", md.FieldPrivateScope, md.FieldAccessMask},
	{"static", md.FieldStatic, 0},
	{"initonly", md.FieldInitOnly, 0},
	{"literal", md.FieldLiteral, 0},
	{"notserialized", md.FieldNotSerialized, 0},
	{"specialname", md.FieldSpecialName, 0},
	{"rtspecialname", md.FieldRTSpecialName, 0},
}

var methodKeywords = []keyword[md.MethodFlags]{
	{"public", md.MethodPublic, md.MethodAccessMask},
	{"private", md.MethodPrivate, md.MethodAccessMask},
	{"hidebysig", md.MethodHideBySig, 0},
	{"static", md.MethodStatic, 0},
	{"virtual", md.MethodVirtual, 0},
	{"newslot", md.MethodNewSlot, 0},
	{"final", md.MethodFinal, 0},
	{"abstract", md.MethodAbstract, 0},
	{"strict", md.MethodStrict, 0},
	{"specialname", md.MethodSpecialName, 0},
	{"rtspecialname", md.MethodRTSpecialName, 0},
	{"family", md.MethodFamily, md.MethodAccessMask},
	{"assembly", md.MethodAssembly, md.MethodAccessMask},
	{"famandassem", md.MethodFamAndAssem, md.MethodAccessMask},
	{"famorassem", md.MethodFamOrAssem, md.MethodAccessMask},
	{"privatescope", md.MethodPrivateScope, md.MethodAccessMask},
	{"compilercontrolled", md.MethodPrivateScope, md.MethodAccessMask},
	{"unmanagedexp", md.MethodUnmanagedExport, 0},
	{"reqsecobj", md.MethodRequireSecObject, 0},
}

var implKeywords = []keyword[md.ImplFlags]{
	{"cil", md.ImplIL, md.ImplCodeTypeMask},
	{"managed", 0, md.ImplUnmanaged},
	{"il", md.ImplIL, md.ImplCodeTypeMask},
	{"native", md.ImplNative, md.ImplCodeTypeMask},
	{"optil", md.ImplOPTIL, md.ImplCodeTypeMask},
	{"runtime", md.ImplRuntime, md.ImplCodeTypeMask},
	{"unmanaged", md.ImplUnmanaged, 0},
	{"forwardref", md.ImplForwardRef, 0},
	{"preservesig", md.ImplPreserveSig, 0},
	{"internalcall", md.ImplInternalCall, 0},
	{"synchronized", md.ImplSynchronized, 0},
	{"noinlining", md.ImplNoInlining, 0},
	{"nooptimization", md.ImplNoOptimization, 0},
	{"aggressiveinlining", md.ImplAggressiveInlining, 0},
	{"aggressiveoptimization", md.ImplAggressiveOptimization, 0},
	{"async", md.ImplAsync, 0},
}

var pinvokeKeywords = []keyword[md.PInvokeFlags]{
	{"nomangle", md.PInvokeNoMangle, 0},
	{"lasterr", md.PInvokeLastError, 0},
	{"ansi", md.PInvokeAnsi, md.PInvokeCharSetMask},
	{"unicode", md.PInvokeUnicode, md.PInvokeCharSetMask},
	{"autochar", md.PInvokeAutoChar, md.PInvokeCharSetMask},
	{"winapi", md.PInvokeWinapi, md.PInvokeCallConvMask},
	{"platformapi", md.PInvokeWinapi, md.PInvokeCallConvMask},
	{"cdecl", md.PInvokeCdecl, md.PInvokeCallConvMask},
	{"stdcall", md.PInvokeStdcall, md.PInvokeCallConvMask},
	{"thiscall", md.PInvokeThiscall, md.PInvokeCallConvMask},
	{"fastcall", md.PInvokeFastcall, md.PInvokeCallConvMask},
}

var paramKeywords = []keyword[md.ParamFlags]{
	{"in", md.ParamIn, 0},
	{"out", md.ParamOut, 0},
	{"opt", md.ParamOptional, 0},
}

var memberKeywords = []keyword[md.MemberFlags]{
	{"specialname", md.MemberSpecialName, 0},
	{"rtspecialname", md.MemberRTSpecialName, 0},
}

var propertyAccessors = []keyword[md.Semantics]{
	{".get", md.SemanticsGetter, 0},
	{".set", md.SemanticsSetter, 0},
	{".other", md.SemanticsOther, 0},
}

var eventAccessors = []keyword[md.Semantics]{
	{".addon", md.SemanticsAddOn, 0},
	{".removeon", md.SemanticsRemoveOn, 0},
	{".fire", md.SemanticsFire, 0},
	{".other", md.SemanticsOther, 0},
}

var genericKeywords = []keyword[md.GenericParamFlags]{
	{"+", md.GenericCovariant, md.GenericVarianceMask},
	{"-", md.GenericContravariant, md.GenericVarianceMask},
	{"class", md.GenericReferenceType, 0},
	{"valuetype", md.GenericValueType, 0},
	{".ctor", md.GenericDefaultConstructor, 0},
	{"byreflike", md.GenericAllowByRefLike, 0},
}

// unmanagedKeywords may follow the word unmanaged in a calling convention.
var unmanagedKeywords = []keyword[md.CallConv]{
	{"cdecl", md.CallCdecl, 0xF},
	{"stdcall", md.CallStdcall, 0xF},
	{"thiscall", md.CallThiscall, 0xF},
	{"fastcall", md.CallFastcall, 0xF},
}

// The image runs on any processor, so words that name one have no effect.
var assemblyKeywords = []keyword[md.AssemblyFlags]{
	{"retargetable", md.AssemblyRetargetable, 0},
	{"windowsruntime", md.AssemblyWindowsRuntime, 0},
	{"noplatform", md.AssemblyNoPlatform, 0},
	{word: "legacy"}, {word: "library"},
	{word: "cil"}, {word: "x86"}, {word: "amd64"}, {word: "ia64"}, {word: "arm"}, {word: "arm64"},
}

// acceptKeyword reads one of the keywords, if one is next, and applies it to flags.
func acceptKeyword[T flagBits](p *parser, keywords []keyword[T], flags *T) bool {
	for i := range keywords {
		if k := &keywords[i]; p.accept(k.word) {
			*flags = *flags&^k.mask | k.value
			return true
		}
	}
	return false
}

// acceptFlags reads any run of the keywords and of flags(number).
func acceptFlags[T flagBits](p *parser, keywords []keyword[T], flags *T) {
	for {
		if p.acceptCall("flags") {
			*flags |= T(p.integerIn(0, int64(^T(0))))
			p.expect(")")
		} else if !acceptKeyword(p, keywords, flags) {
			return
		}
	}
}

// primitiveNames gives the class that stands for each type with an element type of its own.
var primitiveNames = [...]string{
	md.ElemVoid: "System.Void", md.ElemBoolean: "System.Boolean", md.ElemChar: "System.Char",
	md.ElemI1: "System.SByte", md.ElemU1: "System.Byte", md.ElemI2: "System.Int16", md.ElemU2: "System.UInt16",
	md.ElemI4: "System.Int32", md.ElemU4: "System.UInt32", md.ElemI8: "System.Int64", md.ElemU8: "System.UInt64",
	md.ElemR4: "System.Single", md.ElemR8: "System.Double", md.ElemI: "System.IntPtr", md.ElemU: "System.UIntPtr",
	md.ElemString: "System.String", md.ElemObject: "System.Object", md.ElemTypedByRef: "System.TypedReference",
}

// primitiveWord returns the type that one word names, or 0.
func primitiveWord(word string) md.ElementType {
	switch word {
	case "void":
		return md.ElemVoid
	case "bool":
		return md.ElemBoolean
	case "char", "wchar":
		return md.ElemChar
	case "int8":
		return md.ElemI1
	case "uint8":
		return md.ElemU1
	case "int16":
		return md.ElemI2
	case "uint16":
		return md.ElemU2
	case "int32":
		return md.ElemI4
	case "uint32":
		return md.ElemU4
	case "int64":
		return md.ElemI8
	case "uint64":
		return md.ElemU8
	case "float32":
		return md.ElemR4
	case "float64":
		return md.ElemR8
	case "string":
		return md.ElemString
	case "object":
		return md.ElemObject
	case "typedref", "refany":
		return md.ElemTypedByRef
	}
	return 0
}
