package ilasm

import (
	"cmp"
	"strings"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

func (e *emitter) numberClasses() {
	for i, c := range e.classes {
		c.token = md.MakeToken(md.TableTypeDef, uint32(i+1))
	}
}

// declareMembers gives every field and method its token, so that code can refer to later ones.
func (e *emitter) declareMembers() {
	count := 0
	for _, c := range e.classes {
		count += len(c.fields) + len(c.methods)
	}
	e.members = make(map[memberKey]md.Token, count)
	declare := func(c *class, id ident, sig uint32, tok md.Token, kind string) {
		known := len(e.members)
		if e.members[memberKey{id.name, c.token, sig}] = tok; len(e.members) == known {
			fail(id.pos, "duplicate %s %s", kind, c.qualify(id.name))
		}
	}
	field, method := md.MakeToken(md.TableField, 0), md.MakeToken(md.TableMethodDef, 0)
	for _, c := range e.classes {
		for _, f := range c.fields {
			field++
			f.sigBlob = e.signatureBlob(&signature{conv: md.CallField, result: f.typ})
			declare(c, f.ident, f.sigBlob, field, "field")
		}
		for _, m := range c.methods {
			method++
			m.token, m.sigBlob = method, e.signatureBlob(&m.sig)
			declare(c, m.ident, m.sigBlob, method, "method")
		}
	}
}

func (c *class) isGlobal() bool { return c.token.RID() == 1 }

// qualify returns a member's name as messages give it.
func (c *class) qualify(member string) string {
	if c.isGlobal() {
		return member
	}
	return c.name.String() + "::" + member
}

func (e *emitter) emitClass(c *class) {
	name, namespace := e.splitName(c.name.name)
	e.out.Add(md.TableTypeDef, uint32(c.finalFlags()), name, namespace, uint32(e.baseToken(c)),
		e.out.Rows(md.TableField)+1, e.out.Rows(md.TableMethodDef)+1)
	rid := c.token.RID()
	if enclosing := c.name.enclosing; enclosing != nil {
		e.out.Add(md.TableNestedClass, rid, enclosing.class.token.RID())
	}
	if c.hasLayout {
		e.out.Add(md.TableClassLayout, c.pack, c.size, rid)
	}
	if c.generics != nil {
		e.generics = append(e.generics, genericOwner{c.token, c.generics})
	}
	e.emitAttributes(c.token, c.attributes)
	e.emitAttributedTypes(md.TableInterfaceImpl, c.token, c.implements)
	for _, f := range c.fields {
		e.emitField(f)
	}
	for _, m := range c.methods {
		e.emitMethod(m)
	}
	for _, o := range c.overrides {
		e.out.Add(md.TableMethodImpl, rid, uint32(e.memberToken(o.body)), uint32(e.memberToken(o.declaration)))
	}
	e.emitProperties(c)
	e.emitEvents(c)
}

// finalFlags fits the visibility to the class's place, and seals a value type.
func (c *class) finalFlags() md.TypeFlags {
	visibility := c.flags & md.TypeVisibilityMask
	switch nested := c.name.enclosing != nil; {
	case nested && visibility == md.TypePublic:
		visibility = md.TypeNestedPublic
	case nested && visibility == md.TypeNotPublic:
		visibility = md.TypeNestedPrivate
	case !nested && visibility == md.TypeNestedPublic:
		visibility = md.TypePublic
	case !nested && visibility != md.TypePublic:
		visibility = md.TypeNotPublic
	}
	flags := c.flags&^md.TypeVisibilityMask | visibility | flagIf(hasAttribute(c.attributes, suppressSecurity), md.TypeHasSecurity)
	if base := c.baseName(); base == "System.Enum" || base == "System.ValueType" && c.name.name != "System.Enum" {
		flags |= md.TypeSealed
	}
	return flags
}

// base returns the class that c derives from, or nil.
func (e *emitter) base(c *class) *typeExpr {
	switch {
	case c.isGlobal() && c.extends == nil, c.flags&md.TypeInterface != 0:
		return nil
	case c.extends != nil:
		return c.extends
	case c.name.nameKey == nameKey{name: "System.Object"}:
		return nil
	}
	return &e.coreName(c.defaultBase(), c.name.pos).asClass
}

func (e *emitter) baseToken(c *class) md.Token {
	if base := e.base(c); base != nil {
		return e.typeToken(base)
	}
	return 0
}

// storedName drops the suffix by which text tells apart privatescope members of one name and signature.
func (e *emitter) storedName(name string, privateScope bool) uint32 {
	const suffix = "$PST06000001"
	if at := len(name) - len(suffix); privateScope && at > 0 && strings.HasPrefix(name[at:], "$PST") {
		name = name[:at]
	}
	return e.out.String(name)
}

// flagIf returns flag if the condition holds, or else 0.
func flagIf[T keyword.Bits](condition bool, flag T) T {
	if condition {
		return flag
	}
	return 0
}

func (e *emitter) emitField(f *field) {
	flags := f.flags | flagIf(f.constant != nil, md.FieldHasDefault) | flagIf(f.marshal != nil, md.FieldHasMarshal)
	name := e.storedName(f.name, flags&md.FieldAccessMask == md.FieldPrivateScope)
	tok := e.out.Add(md.TableField, uint32(flags), name, f.sigBlob)
	if f.hasOffset {
		e.out.Add(md.TableFieldLayout, f.offset, tok.RID())
	}
	if f.dataLabel != (ident{}) {
		e.out.Add(md.TableFieldRVA, e.dataOffset(f.dataLabel), tok.RID())
	}
	e.emitDetails(tok, f.constant, f.marshal, f.attributes)
}

// emitDetails writes what a field, parameter or property may have beside its own row.
func (e *emitter) emitDetails(owner md.Token, value *constant, marshal []byte, attributes []attribute) {
	if value != nil {
		e.out.Add(md.TableConstant, uint32(value.elem), uint32(owner), e.out.Blob(value.value))
	}
	if marshal != nil {
		e.out.Add(md.TableFieldMarshal, uint32(owner), e.out.Blob(marshal))
	}
	e.emitAttributes(owner, attributes)
}

func (e *emitter) emitMethod(m *method) {
	name := e.storedName(m.name, m.flags&md.MethodAccessMask == md.MethodPrivateScope)
	m.flags |= flagIf(hasAttribute(m.attributes, suppressSecurity), md.MethodHasSecurity)
	e.out.Add(md.TableMethodDef, e.emitBody(m), uint32(m.implFlags), uint32(m.flags), name, m.sigBlob,
		e.out.Rows(md.TableParam)+1)
	for i := range m.params {
		p := &m.params[i]
		flags := p.flags | flagIf(p.constant != nil, md.ParamHasDefault) | flagIf(p.marshal != nil, md.ParamHasMarshal)
		if flags != 0 || p.name != "" || p.attributes != nil {
			tok := e.out.Add(md.TableParam, uint32(flags), uint32(i), e.out.String(p.name))
			e.emitDetails(tok, p.constant, p.marshal, p.attributes)
		}
	}
	if imp := m.pinvoke; imp != nil {
		flags := imp.flags | flagIf(imp.flags&md.PInvokeCallConvMask == 0, md.PInvokeWinapi)
		e.out.Add(md.TableImplMap, uint32(flags), uint32(m.token),
			cmp.Or(e.out.String(imp.function), name), e.moduleRef(imp.library).RID())
	}
	if m.generics != nil {
		e.generics = append(e.generics, genericOwner{m.token, m.generics})
	}
	e.emitAttributes(m.token, m.attributes)
}

// emitBody returns the RVA of m's body, or 0 if it has none.
func (e *emitter) emitBody(m *method) uint32 {
	b := &m.body
	if len(b.Code) == 0 {
		return 0
	}
	if b.slots > 0 {
		b.LocalSig = e.out.Intern(md.TableStandAloneSig, e.localsBlob(m))
	}
	for _, use := range b.tokens {
		le.PutUint32(b.Code[use.at:], uint32(e.operandToken(use.operand)))
	}
	for _, c := range b.clauses {
		if c.catchType != nil {
			c.Class = e.typeToken(c.catchType)
		}
		b.Clauses = append(b.Clauses, c.Clause)
	}
	return e.out.Body(&b.Body)
}

func (e *emitter) emitProperties(c *class) {
	if c.properties != nil {
		e.out.Add(md.TablePropertyMap, c.token.RID(), e.out.Rows(md.TableProperty)+1)
	}
	for _, a := range c.properties {
		flags := a.flags | flagIf(a.constant != nil, md.MemberHasDefault)
		e.emitAssociation(c, a, e.out.Add(md.TableProperty, uint32(flags), e.out.String(a.name), e.signatureBlob(&a.sig)))
	}
}

func (e *emitter) emitEvents(c *class) {
	if c.events != nil {
		e.out.Add(md.TableEventMap, c.token.RID(), e.out.Rows(md.TableEvent)+1)
	}
	for _, a := range c.events {
		var handlerType md.Token
		if a.typ != nil {
			handlerType = e.typeToken(a.typ)
		}
		e.emitAssociation(c, a, e.out.Add(md.TableEvent, uint32(a.flags), e.out.String(a.name), uint32(handlerType)))
	}
}

func (e *emitter) emitAssociation(c *class, a *association, tok md.Token) {
	e.emitDetails(tok, a.constant, nil, a.attributes)
	for _, acc := range a.accessors {
		e.out.Add(md.TableMethodSemantics, uint32(acc.role), e.accessorToken(c, acc.method).RID(), uint32(tok))
	}
}

// accessorToken finds an accessor, whose reference may leave out the class c and the word "instance".
func (e *emitter) accessorToken(c *class, ref *memberRef) md.Token {
	if ref.owner != nil {
		if c = e.definition(ref.owner); c == nil {
			fail(ref.pos, "accessor %s must be defined in this file", ref.name)
		}
	}
	sig := ref.sig
	for _, sig.conv = range [...]md.CallConv{sig.conv, sig.conv | md.CallHasThis} {
		if tok := e.members[memberKey{ref.name, c.token, e.signatureBlob(&sig)}]; tok.Table() == md.TableMethodDef {
			return tok
		}
	}
	failUndefined(c, ref)
	return 0
}
