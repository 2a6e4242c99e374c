package dis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

// spell returns the keywords for flags, each followed by a space. It says nothing of the
// bits in omit, and gives any others that have no keyword as a number.
func spell[F keyword.Bits](flags, omit F, words []keyword.Word[F]) string {
	var text strings.Builder
	rest := flags &^ omit
	for i, w := range words {
		mask := w.Mask | w.Value
		same := func(other keyword.Word[F]) bool { return other.Value == w.Value && other.Mask == w.Mask }
		if mask&^omit != 0 && flags&mask == w.Value && !slices.ContainsFunc(words[:i], same) {
			text.WriteString(w.Text + " ")
			rest &^= mask
		}
	}
	if rest != 0 {
		fmt.Fprintf(&text, "flags(0x%X) ", rest)
	}
	return text.String()
}

func visibility(f md.TypeFlags) string {
	if f &= md.TypeVisibilityMask; f > md.TypePublic {
		return "nested " + spell(f, 0, keyword.Nested)
	}
	return spell(f, ^md.TypeVisibilityMask, keyword.Class)
}

func typeFlags(f md.TypeFlags) string {
	return visibility(f) + spell(f, md.TypeVisibilityMask|md.TypeHasSecurity, keyword.Class)
}

func fieldFlags(f md.FieldFlags) string {
	return spell(f, md.FieldHasRVA|md.FieldHasMarshal|md.FieldHasDefault, keyword.Field)
}

func methodFlags(f md.MethodFlags) string {
	return spell(f, md.MethodPInvokeImpl|md.MethodHasSecurity, keyword.Method)
}

func implFlags(f md.ImplFlags) string { return strings.TrimSuffix(spell(f, 0, keyword.Impl), " ") }

func paramFlags(f md.ParamFlags) (text string) {
	for _, w := range keyword.Param {
		if f&w.Value != 0 {
			text += "[" + w.Text + "] "
		}
	}
	return text
}

func memberFlags(f md.MemberFlags) string {
	return spell(f&(md.MemberSpecialName|md.MemberRTSpecialName), 0, keyword.Member)
}

func genericParamFlags(f md.GenericParamFlags) string { return spell(f, 0, keyword.Generic) }

// pinvokeWords adds the options that the assembler reads as several tokens.
var pinvokeWords = slices.Concat(keyword.PInvoke, []keyword.Word[md.PInvokeFlags]{
	{Text: "bestfit:on", Value: md.PInvokeBestFitOn},
	{Text: "bestfit:off", Value: md.PInvokeBestFitOff},
	{Text: "charmaperror:on", Value: md.PInvokeCharMapErrorOn},
	{Text: "charmaperror:off", Value: md.PInvokeCharMapErrorOff},
})

func pinvokeFlags(f md.PInvokeFlags) string { return spell(f, 0, pinvokeWords) }

func assemblyFlags(f md.AssemblyFlags) string {
	return spell(f, md.AssemblyPublicKey, keyword.Assembly)
}
