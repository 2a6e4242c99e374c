package types

import (
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

func (t *Type) checkMethods() {
	img := t.Module.Image
	for rid := range t.methodRows.All() {
		row := img.MethodDef(rid)
		sig := img.Sig(row.Signature)
		header := sig.MethodHeader()
		if fault := t.methodFault(row, header, sig); fault != "" {
			panic(t.loadError("its method '%s' %s", row.Name, fault))
		}
		if header.GenericParams > 0 {
			t.checkGenericMethod(t.method(rid))
		}
	}
	switch {
	case !t.IsDelegate():
	case !t.IsSealed():
		panic(t.loadError("delegate classes must be sealed"))
	case t.Method("Invoke", -1) == nil || t.Method(".ctor", -1) == nil:
		panic(t.loadError("it is a delegate without a constructor or an Invoke"))
	}
}

// methodFault says what is wrong with a method, if anything. Result is its signature after the header.
func (t *Type) methodFault(row metadata.MethodDef, header metadata.MethodHeader, result metadata.SigReader) string {
	has := func(flag metadata.MethodFlags) bool { return row.Flags&flag != 0 }
	virtual, static := has(metadata.MethodVirtual), has(metadata.MethodStatic)
	generic := t.Args != nil || header.GenericParams > 0
	internal := row.ImplFlags&metadata.ImplInternalCall != 0 // as the methods of a COM class are
	ofDelegate := t.IsDelegate() && !static && (row.Name == ".ctor" || row.Name == "Invoke" || row.Name == "BeginInvoke" || row.Name == "EndInvoke")
	switch {
	case has(metadata.MethodRTSpecialName) && strings.HasPrefix(row.Name, "_VtblGap"): // unused slots of a COM interface
		return ""
	case t.enum:
		return "is in an enum"
	case static == header.Conv.HasThis():
		return "has a signature that disagrees with the static flag"
	case has(metadata.MethodAbstract) && !virtual:
		return "is abstract and not virtual"
	case static && virtual && t.Kind != Interface:
		return "is static and virtual"
	case has(metadata.MethodPInvokeImpl) && (virtual || generic):
		return "is imported, and virtual or generic"
	case header.Conv.Kind() == metadata.CallVarArg && generic:
		return "is generic and takes variable arguments"
	case row.ImplFlags&metadata.ImplSynchronized != 0 && t.Kind == Struct:
		return "is synchronized and in a value type"
	case (row.ImplFlags&metadata.ImplCodeTypeMask == metadata.ImplRuntime) != ofDelegate && !internal:
		return "must be left to the runtime exactly if it constructs or invokes a delegate"
	case !has(metadata.MethodRTSpecialName):
		return ""
	}
	result.SkipCustomMods()
	constructs := row.Name == ".ctor" && !static && !virtual && t.Kind != Interface
	initializes := row.Name == ".cctor" && header.Conv == metadata.CallDefault && header.Params == 0
	if !constructs && !initializes || result.Elem() != metadata.ElemVoid {
		return "is marked rtspecialname, but is no well-formed constructor or type initializer"
	}
	return ""
}

// checkImplementations requires a body for each method of a concrete type and of its interfaces.
func (t *Type) checkImplementations() {
	for _, s := range t.vtableOf().slots {
		if !t.IsAbstract() && t.Ancestor(int(s.impl.depth)).Module.Image.MethodFlags(s.impl.rid)&metadata.MethodAbstract != 0 {
			panic(t.unimplemented(t.methodAt(s.decl).Name))
		}
	}
	if t.Kind != Interface {
		for _, i := range t.Interfaces() {
			t.checkImplements(i)
		}
	}
}

func (t *Type) unimplemented(method string) *Error {
	return errorf(TypeLoad, "Method '%s' in type '%s' from assembly '%s' does not have an implementation.",
		method, t.FullName(), t.Module.FullName())
}

func (t *Type) checkImplements(i *Type) {
	for rid := range i.methodRows.All() {
		// A final method gives or withdraws another's body, and needs none itself.
		if i.Module.Image.MethodFlags(rid)&(metadata.MethodVirtual|metadata.MethodFinal) != metadata.MethodVirtual {
			continue
		}
		decl := i.method(rid)
		if decl.Args != nil {
			if impl := t.implementation(decl, false); impl != nil {
				t.checkNoStricter(impl, decl)
			}
		}
		if decl.IsAbstract() && !t.IsAbstract() && !t.maps(decl) && len(t.defaultCandidates(decl, false)) == 0 && t.resolveInterface(decl) == nil {
			panic(t.unimplemented(decl.Name))
		}
	}
}

// checkOverrides does what building the vtable leaves undone.
func (t *Type) checkOverrides() {
	m, bodies := t.Module, map[*Method]*Method{}
	for rid := range m.Image.MethodImpls(t.Token.RID()).All() {
		row := m.Image.MethodImpl(rid)
		if row.Declaration.Table() == metadata.TableMemberRef && m.declaringDefinition(row.Declaration) == t &&
			m.findMethod(t, m.Image.MemberRef(row.Declaration.RID())) == nil {
			panic(t.loadError("it overrides '%s', and has no such method with that signature", m.methodName(row.Declaration)))
		}
		decl, body := m.loadMethod(row.Declaration, t.Context()), m.loadMethod(row.Body, t.Context())
		if other := bodies[decl]; other != nil && other != body {
			panic(t.loadError("it overrides '%s.%s' more than once", decl.Owner.FullName(), decl.Name))
		}
		bodies[decl] = body
		if decl.Owner.Kind == Interface {
			t.checkOverride(decl, body)
		}
	}
	for rid := range m.Image.MethodImpls(t.Token.RID()).All() {
		if body := m.loadMethod(m.Image.MethodImpl(rid).Body, t.Context()); bodies[body] != nil {
			panic(t.loadError("its method '%s' both overrides and is overridden", body.Name))
		}
	}
}

// checkOverride checks one explicit override in the definition t.
func (t *Type) checkOverride(decl, body *Method) {
	if t.Module.trusted {
		return
	}
	fail := func(problem string) {
		panic(t.loadError("its method '%s' cannot override '%s.%s': %s", body.Name, decl.Owner.FullName(), decl.Name, problem))
	}
	switch {
	case !decl.IsVirtual(), !body.IsVirtual() && !body.IsStatic():
		fail("both must be virtual")
	case decl.IsFinal():
		fail("that method is final")
	case body.Owner.Def != t:
		fail("the body belongs to another type")
	case t.Kind == Interface && !body.IsStatic() && !body.IsFinal():
		fail("an override in an interface must be final")
	case t.AncestorOf(decl.Owner.Def) == nil && !t.castsTo(decl.Owner, nil):
		fail("the type does not inherit that method")
	case !t.mayOverride(decl):
		fail("that method is not accessible")
	}
	a, b := body.Owner.rawMethod(body.Token.RID()), decl.Owner.rawMethod(decl.Token.RID())
	if !sameMethod(a, b) && (decl.Owner.Kind == Interface || !sameParameters(a, b) ||
		!body.Sig().Result.elementCastsTo(decl.Instantiate(body.Args...).Sig().Result, nil)) {
		fail("their signatures do not match")
	}
	t.checkNoStricter(body, decl)
}
