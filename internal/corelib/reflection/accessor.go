package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The library's UnsafeAccessorKind.
const (
	accessConstructor = iota
	accessMethod
	accessStaticMethod
	accessField
	accessStaticField
)

// An accessor is an extern method with UnsafeAccessorAttribute.
type accessor struct {
	*types.Method
	name string
	// params and result are the signature's, with those that
	// UnsafeAccessorTypeAttribute names in place of their stand-ins.
	params []*types.Type
	result *types.Type
	il     ilgen.Builder
}

// writeAccessor returns IL for an unsafe accessor, or nil for any other method.
func writeAccessor(_ *vm.Runtime, m *types.Method) *types.Body {
	if m.Token == 0 {
		return nil
	}
	img := m.Owner.Module.Image
	attribute, ok := img.FindAttribute(m.Token, compilerServices, "UnsafeAccessorAttribute")
	if !ok {
		return nil
	}
	a := &accessor{Method: m, name: m.Name, params: slices.Clone(m.Sig().Params), result: m.Sig().Result}
	r := img.Arguments(attribute)
	kind := r.Uint32()
	if r.Uint16() > 0 {
		r.Bytes(2)    // a property of type string
		r.SerString() // "Name"
		a.name, _ = r.SerString()
	}
	a.readNamedTypes()
	switch {
	case !m.IsStatic(), kind > accessStaticField, kind != accessConstructor && len(a.params) == 0:
		a.invalid()
	case kind == accessConstructor:
		a.name = ".ctor"
		a.call("newobj", a.result, false, a.Owner.Loader().Known.Void, 0, 0)
	case kind == accessMethod:
		a.call("callvirt", a.target(true), false, a.result, 0, 1)
	case kind == accessStaticMethod:
		a.call("call", a.target(false), true, a.result, 1, 1)
	default:
		a.field(kind == accessStaticField)
	}
	return a.il.Body()
}

func (a *accessor) invalid() {
	panic(&types.Error{Kind: types.BadImage, Message: "Invalid usage of UnsafeAccessorAttribute."})
}

func (a *accessor) readNamedTypes() {
	img := a.Owner.Module.Image
	for rid := range img.Params(a.Token.RID()).All() {
		attribute, ok := img.FindAttribute(metadata.MakeToken(metadata.TableParam, rid), compilerServices, "UnsafeAccessorTypeAttribute")
		if !ok {
			continue
		}
		name, _ := img.Arguments(attribute).SerString()
		t := parseTypeName(name, a.Owner.Module, a.Context())
		if position := int(img.Param(rid).Sequence); position == 0 {
			a.result = t
		} else if position <= len(a.params) {
			a.params[position-1] = t
		}
	}
}

// target returns the type whose member is wanted.
func (a *accessor) target(instance bool) *types.Type {
	t := a.params[0]
	if t.Kind == types.ByRef {
		return t.Elem
	}
	if instance && t.IsValueType() {
		a.invalid()
	}
	return t
}

// loadArgs pushes the arguments from first on, and checks those that stand in for a named class.
func (a *accessor) loadArgs(first int) {
	for i := first; i < len(a.params); i++ {
		a.il.LoadArgs(i, i+1)
		if t := a.params[i]; t != a.Sig().Params[i] && t.IsReference() {
			a.il.Emit("castclass $", t)
		}
	}
}

// call forwards the arguments from first on, to the method that declares those from declared on.
func (a *accessor) call(opcode string, owner *types.Type, static bool, result *types.Type, first, declared int) {
	for _, m := range owner.Methods() {
		if m.Name != a.name || m.IsStatic() != static || len(m.Args) != len(a.Args) {
			continue
		}
		if m = m.Instantiate(a.Args...); m.Sig().Result == result && slices.Equal(m.Sig().Params, a.params[declared:]) {
			if opcode == "callvirt" && owner.IsValueType() {
				opcode = "call"
			}
			a.loadArgs(first)
			a.il.Emit(opcode+" $; ret", m)
			return
		}
	}
	panic(&types.Error{Kind: types.MissingMethod, Message: "Method not found: '" + owner.FullName() + "." + a.name + "'."})
}

func (a *accessor) field(static bool) {
	if len(a.params) != 1 || a.result.Kind != types.ByRef {
		a.invalid()
	}
	owner := a.target(!static)
	f := owner.Field(a.name)
	switch {
	case f == nil || f.Owner != owner || f.IsStatic() != static || f.IsLiteral() || f.Type() != a.result.Elem:
		panic(&types.Error{Kind: types.MissingField, Message: "Field not found: '" + owner.FullName() + "." + a.name + "'."})
	case static:
		a.il.Emit("ldsflda $; ret", f)
	default:
		a.loadArgs(0)
		a.il.Emit("ldflda $; ret", f)
	}
}
