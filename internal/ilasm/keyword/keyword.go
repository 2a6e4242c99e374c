// Package keyword has the words by which IL text spells metadata flags, for the
// assembler and the disassembler alike. Of two words that mean the same, the first is the usual one.
package keyword

import md "github.com/ilk/ilk/internal/metadata"

// Bits is any set of flags.
type Bits interface{ ~uint8 | ~uint16 | ~uint32 }

// A Word clears the bits of Mask, then sets those of Value.
type Word[T Bits] struct {
	Text        string
	Value, Mask T
}

// Class qualifies a .class.
var Class = []Word[md.TypeFlags]{
	{"public", md.TypePublic, md.TypeVisibilityMask},
	{"private", md.TypeNotPublic, md.TypeVisibilityMask},
	{"interface", md.TypeInterface | md.TypeAbstract, 0},
	{"abstract", md.TypeAbstract, 0},
	{"auto", md.TypeAutoLayout, md.TypeLayoutMask},
	{"sequential", md.TypeSequentialLayout, md.TypeLayoutMask},
	{"explicit", md.TypeExplicitLayout, md.TypeLayoutMask},
	{"ansi", md.TypeAnsiClass, md.TypeStringFormatMask},
	{"unicode", md.TypeUnicodeClass, md.TypeStringFormatMask},
	{"autochar", md.TypeAutoClass, md.TypeStringFormatMask},
	{"import", md.TypeImport, 0},
	{"serializable", md.TypeSerializable, 0},
	{"windowsruntime", md.TypeWindowsRuntime, 0},
	{"sealed", md.TypeSealed, 0},
	{"specialname", md.TypeSpecialName, 0},
	{"rtspecialname", md.TypeRTSpecialName, 0},
	{"beforefieldinit", md.TypeBeforeFieldInit, 0},
	{"forwarder", md.TypeForwarder, 0},
}

// Nested follows the word nested.
var Nested = []Word[md.TypeFlags]{
	{"public", md.TypeNestedPublic, md.TypeVisibilityMask},
	{"private", md.TypeNestedPrivate, md.TypeVisibilityMask},
	{"family", md.TypeNestedFamily, md.TypeVisibilityMask},
	{"assembly", md.TypeNestedAssembly, md.TypeVisibilityMask},
	{"famandassem", md.TypeNestedFamAndAssem, md.TypeVisibilityMask},
	{"famorassem", md.TypeNestedFamOrAssem, md.TypeVisibilityMask},
}

// Field qualifies a .field.
var Field = []Word[md.FieldFlags]{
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

// Method comes before a method's signature.
var Method = []Word[md.MethodFlags]{
	{"public", md.MethodPublic, md.MethodAccessMask},
	{"private", md.MethodPrivate, md.MethodAccessMask},
	{"family", md.MethodFamily, md.MethodAccessMask},
	{"assembly", md.MethodAssembly, md.MethodAccessMask},
	{"famandassem", md.MethodFamAndAssem, md.MethodAccessMask},
	{"famorassem", md.MethodFamOrAssem, md.MethodAccessMask},
	{"privatescope", md.MethodPrivateScope, md.MethodAccessMask},
	{"compilercontrolled", md.MethodPrivateScope, md.MethodAccessMask},
	{"hidebysig", md.MethodHideBySig, 0},
	{"newslot", md.MethodNewSlot, 0},
	{"specialname", md.MethodSpecialName, 0},
	{"rtspecialname", md.MethodRTSpecialName, 0},
	{"static", md.MethodStatic, 0},
	{"abstract", md.MethodAbstract, 0},
	{"strict", md.MethodStrict, 0},
	{"virtual", md.MethodVirtual, 0},
	{"final", md.MethodFinal, 0},
	{"unmanagedexp", md.MethodUnmanagedExport, 0},
	{"reqsecobj", md.MethodRequireSecObject, 0},
}

// Impl comes after a method's signature.
var Impl = []Word[md.ImplFlags]{
	{"cil", md.ImplIL, md.ImplCodeTypeMask},
	{"il", md.ImplIL, md.ImplCodeTypeMask},
	{"native", md.ImplNative, md.ImplCodeTypeMask},
	{"optil", md.ImplOPTIL, md.ImplCodeTypeMask},
	{"runtime", md.ImplRuntime, md.ImplCodeTypeMask},
	{"managed", 0, md.ImplUnmanaged},
	{"unmanaged", md.ImplUnmanaged, 0},
	{"forwardref", md.ImplForwardRef, 0},
	{"preservesig", md.ImplPreserveSig, 0},
	{"internalcall", md.ImplInternalCall, 0},
	{"synchronized", md.ImplSynchronized, 0},
	{"noinlining", md.ImplNoInlining, 0},
	{"aggressiveinlining", md.ImplAggressiveInlining, 0},
	{"nooptimization", md.ImplNoOptimization, 0},
	{"aggressiveoptimization", md.ImplAggressiveOptimization, 0},
	{"async", md.ImplAsync, 0},
}

// PInvoke goes inside pinvokeimpl.
var PInvoke = []Word[md.PInvokeFlags]{
	{"nomangle", md.PInvokeNoMangle, 0},
	{"ansi", md.PInvokeAnsi, md.PInvokeCharSetMask},
	{"unicode", md.PInvokeUnicode, md.PInvokeCharSetMask},
	{"autochar", md.PInvokeAutoChar, md.PInvokeCharSetMask},
	{"lasterr", md.PInvokeLastError, 0},
	{"winapi", md.PInvokeWinapi, md.PInvokeCallConvMask},
	{"platformapi", md.PInvokeWinapi, md.PInvokeCallConvMask},
	{"cdecl", md.PInvokeCdecl, md.PInvokeCallConvMask},
	{"stdcall", md.PInvokeStdcall, md.PInvokeCallConvMask},
	{"thiscall", md.PInvokeThiscall, md.PInvokeCallConvMask},
	{"fastcall", md.PInvokeFastcall, md.PInvokeCallConvMask},
}

// Param qualifies a parameter, in square brackets.
var Param = []Word[md.ParamFlags]{
	{"in", md.ParamIn, 0},
	{"out", md.ParamOut, 0},
	{"opt", md.ParamOptional, 0},
}

// Member qualifies a .property or an .event.
var Member = []Word[md.MemberFlags]{
	{"specialname", md.MemberSpecialName, 0},
	{"rtspecialname", md.MemberRTSpecialName, 0},
}

// PropertyAccessors are the directives inside a .property.
var PropertyAccessors = []Word[md.Semantics]{
	{".get", md.SemanticsGetter, 0},
	{".set", md.SemanticsSetter, 0},
	{".other", md.SemanticsOther, 0},
}

// EventAccessors are the directives inside an .event.
var EventAccessors = []Word[md.Semantics]{
	{".addon", md.SemanticsAddOn, 0},
	{".removeon", md.SemanticsRemoveOn, 0},
	{".fire", md.SemanticsFire, 0},
	{".other", md.SemanticsOther, 0},
}

// Generic qualifies a generic parameter.
var Generic = []Word[md.GenericParamFlags]{
	{"+", md.GenericCovariant, md.GenericVarianceMask},
	{"-", md.GenericContravariant, md.GenericVarianceMask},
	{"class", md.GenericReferenceType, 0},
	{"valuetype", md.GenericValueType, 0},
	{"byreflike", md.GenericAllowByRefLike, 0},
	{".ctor", md.GenericDefaultConstructor, 0},
}

// Unmanaged may follow the word unmanaged in a calling convention.
var Unmanaged = []Word[md.CallConv]{
	{"cdecl", md.CallCdecl, 0xF},
	{"stdcall", md.CallStdcall, 0xF},
	{"thiscall", md.CallThiscall, 0xF},
	{"fastcall", md.CallFastcall, 0xF},
}

// Assembly qualifies an .assembly. The image runs on any processor, so words that name one have no effect.
var Assembly = []Word[md.AssemblyFlags]{
	{"retargetable", md.AssemblyRetargetable, 0},
	{"windowsruntime", md.AssemblyWindowsRuntime, 0},
	{"noplatform", md.AssemblyNoPlatform, 0},
	{Text: "legacy"}, {Text: "library"},
	{Text: "cil"}, {Text: "x86"}, {Text: "amd64"}, {Text: "ia64"}, {Text: "arm"}, {Text: "arm64"},
}

// SecurityActions follow .permissionset. Their indexes are the numbers that DeclSecurity stores.
var SecurityActions = []string{
	1: "request", "demand", "assert", "deny", "permitonly", "linkcheck", "inheritcheck", "reqmin", "reqopt", "reqrefuse",
	"prejitgrant", "prejitdeny", "noncasdemand", "noncaslinkdemand", "noncasinheritance",
}
