package dis

import (
	"fmt"
	"strings"

	md "github.com/ilk/ilk/internal/metadata"
)

// A keyword stands for one value of the bits in a mask. With no mask, the value is its own.
type keyword[F ~uint16 | ~uint32] struct {
	word        string
	value, mask F
}

// spell returns the keywords for flags, each followed by a space. Bits that have no keyword
// are given as a number, unless they are among those that assemblers derive.
func spell[F ~uint16 | ~uint32](flags, derived F, keywords []keyword[F]) string {
	var text strings.Builder
	rest := flags &^ derived
	for _, k := range keywords {
		if mask := k.mask | k.value; flags&mask == k.value {
			text.WriteString(k.word + " ")
			rest &^= mask
		}
	}
	if rest != 0 {
		fmt.Fprintf(&text, "flags(0x%X) ", rest)
	}
	return text.String()
}

var typeVisibility = [...]string{
	"private", "public", "nested public", "nested private",
	"nested family", "nested assembly", "nested famandassem", "nested famorassem",
}

var typeKeywords = []keyword[md.TypeFlags]{
	{"interface", md.TypeInterface, 0},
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
}

func typeFlags(f md.TypeFlags) string {
	return typeVisibility[f&md.TypeVisibilityMask] + " " + spell(f, md.TypeVisibilityMask|md.TypeHasSecurity, typeKeywords)
}

// memberAccess is by the low three bits of a field's or method's flags.
var memberAccess = [...]string{
	"privatescope", "private", "famandassem", "assembly", "family", "famorassem", "public", "flags(7)",
}

var fieldKeywords = []keyword[md.FieldFlags]{
	{"static", md.FieldStatic, 0},
	{"initonly", md.FieldInitOnly, 0},
	{"literal", md.FieldLiteral, 0},
	{"notserialized", md.FieldNotSerialized, 0},
	{"specialname", md.FieldSpecialName, 0},
	{"rtspecialname", md.FieldRTSpecialName, 0},
}

func fieldFlags(f md.FieldFlags) string {
	const derived = md.FieldAccessMask | md.FieldHasRVA | md.FieldHasMarshal | md.FieldHasDefault
	return memberAccess[f&md.FieldAccessMask] + " " + spell(f, derived, fieldKeywords)
}

var methodKeywords = []keyword[md.MethodFlags]{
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

func methodFlags(f md.MethodFlags) string {
	const derived = md.MethodAccessMask | md.MethodPInvokeImpl | md.MethodHasSecurity
	return memberAccess[f&md.MethodAccessMask] + " " + spell(f, derived, methodKeywords)
}

var implKeywords = []keyword[md.ImplFlags]{
	{"cil", md.ImplIL, md.ImplCodeTypeMask},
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

func implFlags(f md.ImplFlags) string { return strings.TrimSuffix(spell(f, 0, implKeywords), " ") }

var paramKeywords = []keyword[md.ParamFlags]{
	{"[in]", md.ParamIn, 0},
	{"[out]", md.ParamOut, 0},
	{"[opt]", md.ParamOptional, 0},
}

func paramFlags(f md.ParamFlags) string {
	return spell(f&(md.ParamIn|md.ParamOut|md.ParamOptional), 0, paramKeywords)
}

var memberKeywords = []keyword[md.MemberFlags]{
	{"specialname", md.MemberSpecialName, 0},
	{"rtspecialname", md.MemberRTSpecialName, 0},
}

func memberFlags(f md.MemberFlags) string {
	return spell(f&(md.MemberSpecialName|md.MemberRTSpecialName), 0, memberKeywords)
}

var genericParamKeywords = []keyword[md.GenericParamFlags]{
	{"+", md.GenericCovariant, md.GenericVarianceMask},
	{"-", md.GenericContravariant, md.GenericVarianceMask},
	{"class", md.GenericReferenceType, 0},
	{"valuetype", md.GenericValueType, 0},
	{"byreflike", md.GenericAllowByRefLike, 0},
	{".ctor", md.GenericDefaultConstructor, 0},
}

func genericParamFlags(f md.GenericParamFlags) string { return spell(f, 0, genericParamKeywords) }

var pinvokeKeywords = []keyword[md.PInvokeFlags]{
	{"nomangle", md.PInvokeNoMangle, 0},
	{"ansi", md.PInvokeAnsi, md.PInvokeCharSetMask},
	{"unicode", md.PInvokeUnicode, md.PInvokeCharSetMask},
	{"autochar", md.PInvokeAutoChar, md.PInvokeCharSetMask},
	{"lasterr", md.PInvokeLastError, 0},
	{"winapi", md.PInvokeWinapi, md.PInvokeCallConvMask},
	{"cdecl", md.PInvokeCdecl, md.PInvokeCallConvMask},
	{"stdcall", md.PInvokeStdcall, md.PInvokeCallConvMask},
	{"thiscall", md.PInvokeThiscall, md.PInvokeCallConvMask},
	{"fastcall", md.PInvokeFastcall, md.PInvokeCallConvMask},
	{"bestfit:on", md.PInvokeBestFitOn, 0},
	{"bestfit:off", md.PInvokeBestFitOff, 0},
	{"charmaperror:on", md.PInvokeCharMapErrorOn, 0},
	{"charmaperror:off", md.PInvokeCharMapErrorOff, 0},
}

func pinvokeFlags(f md.PInvokeFlags) string { return spell(f, 0, pinvokeKeywords) }

var assemblyKeywords = []keyword[md.AssemblyFlags]{
	{"retargetable", md.AssemblyRetargetable, 0},
	{"windowsruntime", md.AssemblyWindowsRuntime, 0},
	{"noplatform", md.AssemblyNoPlatform, 0},
}

func assemblyFlags(f md.AssemblyFlags) string {
	return spell(f, md.AssemblyPublicKey, assemblyKeywords)
}

var accessorRoles = [...]struct {
	directive string
	semantics md.Semantics
}{
	{".get", md.SemanticsGetter}, {".set", md.SemanticsSetter},
	{".addon", md.SemanticsAddOn}, {".removeon", md.SemanticsRemoveOn}, {".fire", md.SemanticsFire},
	{".other", md.SemanticsOther},
}

var securityActions = [...]string{
	1: "request", "demand", "assert", "deny", "permitonly", "linkcheck", "inheritcheck", "reqmin", "reqopt", "reqrefuse",
	"prejitgrant", "prejitdeny", "noncasdemand", "noncaslinkdemand", "noncasinheritance",
}
