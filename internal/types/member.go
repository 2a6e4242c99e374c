package types

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/metadata"
)

// Method returns the method that a MethodDef, MemberRef or MethodSpec token names.
// A call with variable arguments names the method that takes them.
func (m *Module) Method(tok metadata.Token, context Context) *Method {
	if tok.Table() != metadata.TableMethodSpec {
		method := m.loadMethod(tok, context)
		if !m.trusted {
			method.Owner.CheckConstraints()
		}
		return method
	}
	spec := m.Image.MethodSpec(tok.RID())
	p := m.parser(spec.Instantiation, context)
	args := make([]*Type, 0, 4)
	for range p.InstantiationHeader() {
		args = append(args, p.parse())
	}
	method := m.loadMethod(spec.Method, context).Instantiate(args...)
	if !m.trusted {
		method.CheckConstraints()
	}
	return method
}

func (m *Module) loadMethod(tok metadata.Token, context Context) *Method {
	switch tok.Table() {
	case metadata.TableMethodDef:
		return m.typeDef(metadata.MakeToken(metadata.TableTypeDef, m.Image.MethodOwner(tok.RID()))).method(tok.RID())
	case metadata.TableMemberRef:
		return m.methodRef(tok, context)
	}
	m.Image.Failf("token %v does not name a method", tok)
	return nil
}

func (m *Module) methodName(tok metadata.Token) string {
	if tok.Table() == metadata.TableMethodDef {
		return m.Image.MethodName(tok.RID())
	}
	return m.Image.MemberRef(tok.RID()).Name
}

// A memberRef is a MemberRef row, bound to a member of a generic definition or plain type.
type memberRef struct {
	parent metadata.Token
	method *Method
	field  *Field
}

func (m *Module) methodRef(tok metadata.Token, context Context) *Method {
	slot := cached(m, &m.memberRefs, tok)
	bound := slot.Load()
	if bound == nil || bound.method == nil {
		ref := m.Image.MemberRef(tok.RID())
		if ref.Parent.Table() == metadata.TableMethodDef {
			return m.loadMethod(ref.Parent, context)
		}
		parent := m.parent(ref.Parent, context)
		if parent.IsArray() {
			sig := m.Image.Sig(ref.Signature)
			if method := parent.Method(ref.Name, sig.MethodHeader().Params); method != nil {
				return method
			}
		}
		bound = &memberRef{parent: ref.Parent, method: m.bindMethod(searchStart(parent), ref)}
		m.keep(slot, bound)
	}
	return bound.method.On(m.ownerIn(bound, bound.method.Owner, context))
}

// keep caches a binding, unless its parent is a type parameter and so differs from call to call.
func (m *Module) keep(slot *atomic.Pointer[memberRef], bound *memberRef) {
	if bound.parent.Table() != metadata.TableTypeSpec || m.definition(bound.parent) != nil {
		slot.Store(bound)
	}
}

// ownerIn returns the instance of def, which declares a bound member, that the reference means in context.
func (m *Module) ownerIn(bound *memberRef, def *Type, context Context) *Type {
	if def.Args == nil {
		return def
	}
	return m.parent(bound.parent, context).AncestorOf(def)
}

func (m *Module) parent(tok metadata.Token, context Context) *Type {
	if tok.Table() == metadata.TableModuleRef {
		return m.scope(tok).GlobalType()
	}
	t := m.load(tok, context)
	if t.IsStandIn() {
		panic(NoTemplate("it names a member of one"))
	}
	return t
}

// searchStart returns the definition in which a member of t is first sought.
func searchStart(t *Type) *Type {
	switch {
	case t.Def != nil:
		return t.Def
	case t.IsArray():
		return t.Base()
	}
	return t.Loader().Known.Object
}

func (m *Module) bindMethod(def *Type, ref metadata.MemberRef) *Method {
	method := m.findMethod(def, ref)
	if method == nil {
		panic(errorf(MissingMethod, "Method not found: '%s'.%s", m.describeReference(def, ref), def.Module.hint()))
	}
	return method
}

func (m *Module) findMethod(def *Type, ref metadata.MemberRef) *Method {
	want := rawSignature{m, ref.Signature, def.Args}
	for t := def; t != nil; t = t.Base() {
		img := t.Module.Image
		for rid := range t.methodRows.All() {
			if img.MethodHasName(rid, ref.Name) && sameMethod(want, t.rawMethod(rid)) {
				return t.Def.method(rid)
			}
		}
		if ref.Name == ".ctor" || ref.Name == ".cctor" {
			break
		}
	}
	return nil
}

// Field returns the field that a Field or MemberRef token names.
func (m *Module) Field(tok metadata.Token, context Context) *Field {
	if tok.Table() == metadata.TableField {
		return m.typeDef(metadata.MakeToken(metadata.TableTypeDef, m.Image.FieldOwner(tok.RID()))).field(tok.RID())
	}
	if tok.Table() != metadata.TableMemberRef {
		m.Image.Failf("token %v does not name a field", tok)
	}
	slot := cached(m, &m.memberRefs, tok)
	bound := slot.Load()
	if bound == nil || bound.field == nil {
		ref := m.Image.MemberRef(tok.RID())
		bound = &memberRef{parent: ref.Parent, field: m.bindField(searchStart(m.parent(ref.Parent, context)), ref)}
		m.keep(slot, bound)
	}
	owner := m.ownerIn(bound, bound.field.Owner, context)
	if !m.trusted {
		owner.CheckConstraints()
	}
	return bound.field.On(owner)
}

// bindField looks in def alone: unlike a method, a field cannot be named through a class that inherits it.
func (m *Module) bindField(def *Type, ref metadata.MemberRef) *Field {
	want := rawSignature{m, ref.Signature, def.Args}
	for rid := range def.fieldRows.All() {
		if row := def.Module.Image.Field(rid); row.Name == ref.Name && sameField(want, rawSignature{def.Module, row.Signature, def.Args}) {
			return def.field(rid)
		}
	}
	panic(errorf(MissingField, "Field not found: '%s.%s'.%s", def.FullName(), ref.Name, def.Module.hint()))
}

// Member returns the *Type, *Method or *Field that a token names.
func (m *Module) Member(tok metadata.Token, context Context) any {
	switch table := tok.Table(); {
	case table == metadata.TableField, table == metadata.TableMemberRef && m.Image.MemberRef(tok.RID()).IsField():
		return m.Field(tok, context)
	case table == metadata.TableMethodDef, table == metadata.TableMemberRef, table == metadata.TableMethodSpec:
		return m.Method(tok, context)
	}
	return m.Type(tok, context)
}
