package ilasm

import (
	"slices"
	"strings"

	md "github.com/ilk/ilk/internal/metadata"
)

// coreAssemblies are the names under which System.Object can be found, the broadest first.
var coreAssemblies = []string{"mscorlib", "System.Runtime", "netstandard", "System.Private.CoreLib"}

// objectMethods are those that any class inherits.
var objectMethods = []string{"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}

// splitName returns the offsets of a class's name and namespace. Dots within
// angle brackets, which the names that compilers generate have, divide nothing.
func (e *emitter) splitName(full string) (name, namespace uint32) {
	dot, depth := -1, 0
	for i, c := range full {
		switch {
		case c == '<':
			depth++
		case c == '>' && depth > 0:
			depth--
		case c == '.' && depth == 0:
			dot = i
		}
	}
	if dot <= 0 || dot == len(full)-1 {
		return e.out.String(full), 0
	}
	return e.out.String(full[dot+1:]), e.out.String(full[:dot])
}

// coreName names a class of the core library, for which the text gives no scope.
func (e *emitter) coreName(name string, pos position) *typeName {
	if e.isCore {
		return e.intern(nameKey{name: name}, pos)
	}
	scope := coreAssemblies[0]
	if i := slices.IndexFunc(coreAssemblies, func(a string) bool { return e.assemblyRefs[a] != 0 }); i >= 0 {
		scope = coreAssemblies[i]
	}
	return e.intern(nameKey{kind: scopeAssembly, scope: scope, name: name}, pos)
}

// nameToken returns the TypeDef or TypeRef that n names, or the ModuleRef of a bare scope.
func (e *emitter) nameToken(n *typeName) md.Token {
	if n.token != 0 {
		return n.token
	}
	if c := e.declaration(n); c != nil {
		n.token = c.token
	} else if scope := e.scopeToken(n); n.name == "" && n.kind == scopeModule {
		n.token = scope
	} else {
		name, namespace := e.splitName(n.name)
		n.token = e.out.Intern(md.TableTypeRef, uint32(scope), name, namespace)
	}
	return n.token
}

// declaration returns the class of this module that n names, or nil.
func (e *emitter) declaration(n *typeName) *class {
	key := nameKey{name: n.name}
	switch {
	case n.class != nil:
		return n.class
	case n.enclosing != nil:
		outer := e.declaration(n.enclosing)
		if outer == nil {
			return nil
		}
		key.enclosing = outer.name
	case !e.isOwnScope(n):
		return nil
	}
	if local := e.names[key]; local != nil {
		return local.class
	}
	return nil
}

func (e *emitter) isOwnScope(n *typeName) bool {
	switch n.kind {
	case scopeAssembly:
		return n.scope == e.assembly.name && e.assemblyRefs[n.scope] == 0
	case scopeModule:
		return n.scope == e.name
	}
	return n.kind == scopeNone
}

// scopeToken returns where to look for n, which this module does not define.
func (e *emitter) scopeToken(n *typeName) md.Token {
	switch {
	case n.enclosing != nil:
		if outer := e.nameToken(n.enclosing); outer.Table() == md.TableTypeRef {
			return outer
		}
	case n.kind == scopeExported:
		return 0
	case n.kind == scopeModule && (n.name == "" || !e.isOwnScope(n)):
		return e.moduleRef(n.scope)
	case !e.isOwnScope(n):
		return e.assemblyRef(n.scope)
	case slices.ContainsFunc(e.exports, func(x *export) bool { return x.name == n.name && x.enclosing.name == "" }):
		return 0
	case n.kind == scopeNone && strings.HasPrefix(n.name, "System.") && !e.isCore:
		return e.assemblyRef(coreAssemblies[0])
	}
	fail(n.pos, "undefined type %v", n)
	return 0
}

// primitiveFor returns the element type that signatures must write in place of the named type t, or 0.
func (e *emitter) primitiveFor(t *typeExpr) md.ElementType {
	n := t.name
	if !n.classified {
		n.classified = true
		if elem := slices.Index(primitiveNames[:], n.name); elem > 0 && n.enclosing == nil && e.inCoreLibrary(n) {
			n.primitive = md.ElementType(elem)
		}
	}
	if isClass := n.primitive == md.ElemString || n.primitive == md.ElemObject; isClass != (t.elem == md.ElemClass) {
		return 0
	}
	return n.primitive
}

func (e *emitter) inCoreLibrary(n *typeName) bool {
	if e.declaration(n) != nil {
		return e.isCore
	}
	scope := n.scope
	if i := slices.IndexFunc(e.externs, func(a *assembly) bool { return a.alias == scope }); i >= 0 {
		scope = e.externs[i].name
	}
	return n.kind == scopeNone || n.kind == scopeAssembly && slices.Contains(coreAssemblies, scope)
}

// typeToken returns a TypeDef or TypeRef for a type that has a name, and a TypeSpec for any other.
func (e *emitter) typeToken(t *typeExpr) md.Token {
	if t.name != nil {
		return e.nameToken(t.name)
	}
	if n := e.primitiveName(t); n != nil {
		return e.nameToken(n)
	}
	return e.out.Intern(md.TableTypeSpec, e.typeBlob(t))
}

// primitiveName returns the class of a built-in type. It returns nil for any
// other type, and in a core library that does not define the class.
func (e *emitter) primitiveName(t *typeExpr) *typeName {
	if int(t.elem) >= len(primitiveNames) || primitiveNames[t.elem] == "" {
		return nil
	}
	n := &e.primitives[t.elem]
	if *n == nil {
		*n = e.coreName(primitiveNames[t.elem], 0)
	}
	if e.isCore && (*n).class == nil {
		return nil
	}
	return *n
}

// definition returns the class of this module that t is or instantiates, or nil.
func (e *emitter) definition(t *typeExpr) *class {
	if t.elem == md.ElemGenericInst {
		t = t.inner
	}
	n := t.name
	if n == nil {
		n = e.primitiveName(t)
	}
	if n == nil {
		return nil
	}
	if tok := e.nameToken(n); tok.Table() == md.TableTypeDef {
		return e.classes[tok.RID()-1]
	}
	return nil
}

func (e *emitter) operandToken(o operand) md.Token {
	switch {
	case o.member != nil:
		return e.memberToken(o.member)
	case o.typ != nil:
		return e.typeToken(o.typ)
	case o.sig != nil:
		return e.out.Intern(md.TableStandAloneSig, e.signatureBlob(o.sig))
	}
	return e.out.UserString(o.text)
}

func (e *emitter) memberToken(ref *memberRef) md.Token {
	tok := e.openMemberToken(ref)
	if ref.typeArgs != nil {
		return e.out.Intern(md.TableMethodSpec, uint32(tok), e.instantiationBlob(ref.typeArgs))
	}
	return tok
}

// openMemberToken returns the definition of a member where that will do, and otherwise a MemberRef.
func (e *emitter) openMemberToken(ref *memberRef) md.Token {
	c := e.classes[0]
	parent := c.token
	if ref.owner != nil {
		c, parent = e.definition(ref.owner), e.typeToken(ref.owner)
	}
	sig := e.signatureBlob(&ref.sig)
	if c != nil {
		declaredSig := sig
		if extra := slices.Index(ref.sig.params, sentinel); extra >= 0 {
			fixed := ref.sig
			fixed.params = fixed.params[:extra]
			declaredSig = e.signatureBlob(&fixed)
		}
		switch definition, ok := e.members[memberKey{ref.name, c.token, declaredSig}]; {
		case !ok && !e.mayInherit(c, ref) && !leftToRuntime(c, ref):
			failUndefined(c, ref)
		case !ok || parent != c.token:
		case sig == declaredSig:
			return definition
		default:
			parent = definition // a call with variable arguments
		}
	}
	return e.out.Intern(md.TableMemberRef, uint32(parent), e.out.String(ref.name), sig)
}

// mayInherit reports whether a runtime could find ref in a base of c. It goes by name
// alone, since a generic base spells the signature in terms of its own parameters.
func (e *emitter) mayInherit(c *class, ref *memberRef) bool {
	if ref.sig.conv == md.CallField || ref.name == ".ctor" {
		return false
	}
	for range e.classes { // bounds a cycle of bases
		base, baseName := e.base(c), c.baseName()
		if base == nil {
			return false
		}
		if c = e.definition(base); c == nil {
			return baseName != "System.Object" && baseName != "System.ValueType" || slices.Contains(objectMethods, ref.name)
		}
		if c.hasMethod(ref.name) {
			return true
		}
	}
	return false
}

// leftToRuntime reports whether a reference to no declaration of c is no mere typing error: an override
// whose signature does not suit, or the default constructor that a struct need not have.
func leftToRuntime(c *class, ref *memberRef) bool {
	return ref.guessed && c.hasMethod(ref.name) || ref.name == ".ctor" && len(ref.sig.params) == 0 && c.baseName() == "System.ValueType"
}

func (c *class) hasMethod(name string) bool {
	return slices.ContainsFunc(c.methods, func(m *method) bool { return m.name == name })
}

func failUndefined(c *class, ref *memberRef) {
	kind, named := "method", c.hasMethod(ref.name)
	if ref.sig.conv == md.CallField {
		kind, named = "field", slices.ContainsFunc(c.fields, func(f *field) bool { return f.name == ref.name })
	}
	if named {
		fail(ref.pos, "%s %s is not declared with this signature", kind, c.qualify(ref.name))
	}
	fail(ref.pos, "undefined %s %s", kind, c.qualify(ref.name))
}
