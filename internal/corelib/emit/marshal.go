package emit

import (
	"cmp"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

func (a *attribute) marshalAs() {
	descriptor := a.out.Blob(a.descriptor())
	describe := func(tok metadata.Token, flag uint16) {
		a.out.Put(metadata.TableFieldMarshal, uint32(tok), descriptor)
		setFlags(a.builder, tok, flag)
	}
	switch a.owner.Table() {
	case metadata.TableField:
		describe(a.owner, uint16(metadata.FieldHasMarshal))
	case metadata.TableParam:
		describe(a.owner, uint16(metadata.ParamHasMarshal))
	default:
		a.requireOn(metadata.TableProperty)
		for _, param := range valueParams(a.out.Image, a.owner) {
			describe(param, uint16(metadata.ParamHasMarshal))
		}
	}
}

// valueParams returns the Param rows that carry a property's value: its getter's result and its setter's last argument.
func valueParams(img *metadata.Image, property metadata.Token) (params []metadata.Token) {
	for rid := range img.Accessors(property).All() {
		accessor, sequence := img.MethodSemantics(rid), 0
		if accessor.Semantics == metadata.SemanticsSetter {
			sig := img.Sig(img.MethodDef(accessor.Method).Signature)
			sequence = sig.MethodHeader().Params
		} else if accessor.Semantics != metadata.SemanticsGetter {
			continue
		}
		for param := range img.Params(accessor.Method).All() {
			if int(img.Param(param).Sequence) == sequence {
				params = append(params, metadata.MakeToken(metadata.TableParam, param))
			}
		}
	}
	return params
}

func (a *attribute) has(name string) bool {
	_, given := a.named[name]
	return given
}

func (a *attribute) descriptor() (b []byte) {
	number := func(values ...uint32) {
		for _, v := range values {
			a.require(v <= write.MaxUint)
			b = write.AppendUint(b, v)
		}
	}
	text := func(values ...string) {
		for _, s := range values {
			number(uint32(len(s)))
			b = append(b, s...)
		}
	}
	// optional appends a named argument, and reports whether it was given.
	optional := func(name string) bool {
		if a.has(name) {
			number(a.named[name].number)
		}
		return a.has(name)
	}
	number(a.first.number)
	switch a.first.number {
	case metadata.NativeIUnknown, metadata.NativeIDispatch, metadata.NativeInterface:
		optional("IidParameterIndex")
	case metadata.NativeFixedString:
		a.requireOn(metadata.TableField)
		a.require(optional("SizeConst") && !a.has("ArraySubType") && !a.has("SizeParamIndex") && !a.has("SafeArraySubType"))
	case metadata.NativeFixedArray:
		a.requireOn(metadata.TableField)
		a.require(!a.has("SizeParamIndex") && !a.has("SafeArraySubType"))
		if !optional("SizeConst") {
			number(1)
		}
		optional("ArraySubType")
	case metadata.NativeSafeArray:
		a.require(!a.has("ArraySubType") && !a.has("SizeParamIndex") && !a.has("SizeConst"))
		if optional("SafeArraySubType") && a.has("SafeArrayUserDefinedSubType") {
			text(a.named["SafeArrayUserDefinedSubType"].text)
		}
	case metadata.NativeArray:
		a.require(!a.has("SafeArraySubType") && a.named["ArraySubType"].number != metadata.NativeCustom)
		if !optional("ArraySubType") {
			number(metadata.NativeUnspecified)
		}
		switch indexed := optional("SizeParamIndex"); {
		case indexed && a.has("SizeConst"):
			number(a.named["SizeConst"].number, 1)
		case a.has("SizeConst"):
			number(0, a.named["SizeConst"].number, 0) // the last says that the first is no index
		}
	case metadata.NativeCustom:
		a.require(a.has("MarshalType") || a.has("MarshalTypeRef"))
		text("", "", cmp.Or(a.named["MarshalType"].text, a.named["MarshalTypeRef"].text), a.named["MarshalCookie"].text)
	}
	return b
}
