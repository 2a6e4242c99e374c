package reflection

import (
	"cmp"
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

const (
	invalidAccessor     = "Invalid usage of UnsafeAccessorAttribute."
	invalidAccessorType = "Invalid usage of UnsafeAccessorTypeAttribute."
)

// An accessor is an extern method with UnsafeAccessorAttribute. Members are
// matched as they are declared, where M(T) and M(int) differ even if T is int.
type accessor struct {
	*types.Method
	declared *types.Method // without type arguments
	name     string
	// params and result are those of declared, with the types that
	// UnsafeAccessorTypeAttribute names in place of their stand-ins.
	params   []*types.Type
	result   *types.Type
	readOnly map[int]bool // the named parameters that are marked in
	il       ilgen.Builder
}

// writeAccessor returns IL for an unsafe accessor, or nil for any other method.
func writeAccessor(_ *vm.Guest, m *types.Method) *types.Body {
	if m.Token == 0 {
		return nil
	}
	img := m.Owner.Module.Image
	attribute, ok := img.FindAttribute(m.Token, compilerServices, "UnsafeAccessorAttribute")
	if !ok {
		return nil
	}
	declared := m.Typical()
	a := &accessor{Method: m, declared: declared, params: slices.Clone(declared.Sig().Params), result: declared.Sig().Result}
	r := img.Arguments(attribute)
	kind := r.Uint32()
	if r.Uint16() > 0 {
		r.Bytes(2)    // a property of type string
		r.SerString() // "Name"
		a.name, _ = r.SerString()
	} else if kind != accessConstructor {
		a.name = m.Name
	}
	a.readNamedTypes()
	switch {
	case !m.IsStatic(), kind > accessStaticField, kind != accessConstructor && len(a.params) == 0:
		refuse(types.BadImage, invalidAccessor)
	case kind == accessConstructor:
		a.construct()
	case kind == accessMethod, kind == accessStaticMethod:
		a.call(kind == accessStaticMethod)
	default:
		a.field(kind == accessStaticField)
	}
	return a.il.Body()
}

func refuse(kind types.ErrorKind, message string) { panic(&types.Error{Kind: kind, Message: message}) }

func (a *accessor) readNamedTypes() {
	img := a.Owner.Module.Image
	a.readOnly = map[int]bool{}
	for rid := range img.Params(a.Token.RID()).All() {
		attribute, ok := img.FindAttribute(metadata.MakeToken(metadata.TableParam, rid), compilerServices, "UnsafeAccessorTypeAttribute")
		if !ok {
			continue
		}
		name, _ := img.Arguments(attribute).SerString()
		t, row := parseTypeName(name, a.Owner.Module, a.declared.Context()), img.Param(rid)
		switch i := int(row.Sequence) - 1; {
		case i >= len(a.params):
			refuse(types.BadImage, invalidAccessorType)
		case i >= 0:
			a.checkStandIn(a.params[i], t)
			a.params[i], a.readOnly[i] = t, row.Flags&metadata.ParamIn != 0
		case a.result.Kind == types.ByRef: // through which anything could be stored
			refuse(types.NotSupported, invalidAccessorType)
		default:
			a.checkStandIn(a.result, t)
			a.result = t
		}
	}
}

// checkStandIn requires object for a class, void* for a pointer, and a byref to one of those for a byref.
func (a *accessor) checkStandIn(standIn, named *types.Type) {
	known := &a.Owner.Loader().Known
	switch {
	case named.Kind == types.ByRef && standIn.Kind == types.ByRef:
		a.checkStandIn(standIn.Elem, named.Elem)
	case named.IsValueType():
		refuse(types.NotSupported, "ValueTypes are not supported with UnsafeAccessorTypeAttribute.")
	case named.Kind == types.Pointer && standIn == known.Void.Pointer():
	case named.Kind == types.Pointer, named.Kind == types.ByRef, standIn != known.Object:
		refuse(types.BadImage, invalidAccessorType)
	}
}

// closed gives a declared type the accessor's type arguments.
func (a *accessor) closed(t *types.Type) *types.Type { return t.Substitute(a.Context()) }

// same reports whether the accessor declares mine where a member declares theirs. Type parameters go by their positions.
func (a *accessor) same(mine, theirs *types.Type) bool {
	return mine == theirs.Substitute(a.declared.Context())
}

// owner returns the type whose member is wanted, given the declared type that says so.
func (a *accessor) owner(declared *types.Type, needsAddress bool) *types.Type {
	t := a.closed(declared)
	if declared.IsVariable() || needsAddress && t.IsValueType() {
		refuse(types.BadImage, invalidAccessor)
	}
	if t.Kind == types.ByRef {
		t = t.Elem
	}
	if t.Def == nil && !t.IsArray() {
		refuse(types.BadImage, invalidAccessor)
	}
	return t
}

func (a *accessor) memberName(owner *types.Type) string {
	return cmp.Or(owner.Def, owner).FullName() + "." + a.name
}

func (a *accessor) construct() {
	void := a.Owner.Loader().Known.Void
	if a.name != "" || a.result == void || a.result.Kind == types.ByRef {
		refuse(types.BadImage, invalidAccessor)
	}
	a.name = ".ctor"
	a.forward(0, "newobj", a.findMethod(a.owner(a.result, false), false, void, a.params))
}

func (a *accessor) call(static bool) {
	owner := a.owner(a.params[0], !static)
	switch m := a.findMethod(owner, static, a.result, a.params[1:]); {
	case static:
		a.forward(1, "call", m)
	case owner.IsValueType():
		a.forward(0, "call", m)
	default:
		a.forward(0, "callvirt", m)
	}
}

func (a *accessor) findMethod(owner *types.Type, static bool, result *types.Type, params []*types.Type) *types.Method {
	found := slices.DeleteFunc(slices.Clone(owner.Methods()), func(m *types.Method) bool {
		if m.Name != a.name || m.IsStatic() != static || len(m.Args) != len(a.Args) {
			return true
		}
		sig := m.Typical().Sig()
		return !a.same(result, sig.Result) || !slices.EqualFunc(params, sig.Params, a.same)
	})
	if len(found) == 0 {
		refuse(types.MissingMethod, "Method not found: '"+a.memberName(owner)+"'.")
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(m *types.Method) bool { return !a.declared.SpellsOut(m) })
	}
	if len(found) != 1 {
		refuse(types.AmbiguousMatch, "Ambiguity in binding of UnsafeAccessorAttribute.")
	}
	target := found[0].Typical()
	if target.Owner.Args != nil && !a.meetsConstraints(a.declared.Owner.Args, target.Owner.Args) {
		refuse(types.InvalidProgram, "Generic type constraints do not match.")
	}
	if !a.meetsConstraints(a.declared.Args, target.Args) {
		refuse(types.InvalidProgram, "Generic method constraints do not match.")
	}
	return found[0].Instantiate(a.Args...)
}

// meetsConstraints reports whether every argument for each of mine would suit the same parameter of theirs.
func (a *accessor) meetsConstraints(mine, theirs []*types.Type) bool {
	context := a.declared.Context()
	return slices.EqualFunc(mine, theirs, func(arg, param *types.Type) bool {
		return param.Accepts(arg, context) &&
			!slices.ContainsFunc(param.Constraints(), func(c *types.Type) bool { return !arg.CanCastTo(c.Substitute(context)) })
	})
}

func (a *accessor) field(static bool) {
	if len(a.params) != 1 || a.result.Kind != types.ByRef {
		refuse(types.BadImage, invalidAccessor)
	}
	owner := a.owner(a.params[0], !static)
	fields := owner.Fields()
	found := slices.IndexFunc(fields, func(f *types.Field) bool {
		return f.Name == a.name && f.IsStatic() == static && !f.IsLiteral() && a.same(a.result.Elem, f.On(owner.Def).Type())
	})
	switch {
	case found < 0:
		refuse(types.MissingField, "Field not found: '"+a.memberName(owner)+"'.")
	case static:
		a.forward(1, "ldsflda", fields[found])
	default:
		a.forward(0, "ldflda", fields[found])
	}
}

// forward applies an instruction to the arguments from first on, and casts those that stand in for a named class.
// A byref to one is replaced by the address of a copy, which the caller cannot change meanwhile.
func (a *accessor) forward(first int, opcode string, member any) {
	var copied []int
	for i := first; i < len(a.params); i++ {
		a.il.LoadArgs(i, i+1)
		switch t := a.closed(a.params[i]); {
		case t == a.Sig().Params[i]:
		case t.IsReference():
			a.il.Emit("castclass $", t)
		case t.Kind == types.ByRef && t.Elem.IsReference():
			a.il.Locals(t.Elem)
			a.il.Emit("ldind.ref; castclass $", t.Elem)
			a.il.Emit("stloc $; ldloca $", len(copied), len(copied))
			copied = append(copied, i)
		}
	}
	a.il.Emit(opcode+" $", member)
	for local, i := range copied {
		if !a.readOnly[i] {
			a.il.Emit("ldarg $; ldloc $; stind.ref", i, local)
		}
	}
	a.il.Emit("ret")
}
