package ilasm

import (
	"math"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

func (p *parser) callConv() (conv md.CallConv) {
	for {
		switch {
		case p.accept("instance"):
			conv |= md.CallHasThis
		case p.accept("explicit"):
			conv |= md.CallExplicitThis
		case p.accept("vararg"):
			return conv | md.CallVarArg
		case p.accept("unmanaged"):
			conv |= md.CallUnmanaged
			acceptKeyword(p, keyword.Unmanaged, &conv)
			return conv
		case p.acceptCall("callconv"):
			conv |= md.CallConv(p.integerIn(0, math.MaxUint8))
			p.expect(")")
			return conv
		default:
			p.accept("default")
			return conv
		}
	}
}

// parameters reads a parameter list and returns its types. If declared is not nil, the rest goes there.
func (p *parser) parameters(declared *[]param) []*typeExpr {
	p.enter()
	p.expect("(")
	mark := len(p.typeStack)
	p.list(")", func() {
		if p.accept("...") {
			if declared == nil && !p.at(")") {
				p.pushType(sentinel)
			}
			return
		}
		info := param{flags: p.paramFlags()}
		p.pushType(p.typ())
		if info.marshal = p.marshal(); p.atName() {
			info.name = p.dottedName().name
		}
		if declared != nil {
			*declared = append(*declared, info)
		}
	})
	if len(p.typeStack)-mark >= math.MaxUint16 {
		fail(p.tok.pos, "a method has more than %d parameters", math.MaxUint16-1)
	}
	p.leave()
	return p.popTypes(mark)
}

func (p *parser) paramFlags() (flags md.ParamFlags) {
	for p.at("[") {
		bracket := p.lexer
		if p.next(); p.tok.kind == tokInt {
			flags |= md.ParamFlags(p.integerIn(-1, math.MaxUint16-1) + 1) // the syntax counts from -1
		} else if !acceptKeyword(p, keyword.Param, &flags) {
			p.lexer = bracket
			break
		}
		p.expect("]")
	}
	return flags
}

func (p *parser) memberName() ident {
	if id := (ident{p.tok.text, p.tok.pos}); p.accept(".ctor") || p.accept(".cctor") {
		return id
	}
	return p.dottedName()
}

// qualifiedName reads "Owner::name", or the name alone of a global member.
func (p *parser) qualifiedName(ref *memberRef) {
	switch pos := p.tok.pos; {
	case p.at("["):
		key := p.resolutionScope()
		if key.kind != scopeModule || !p.at("::") {
			key.name = p.dottedName().name
		}
		ref.owner = p.bareType(p.nestedNames(p.intern(key, pos)))
	case p.at(".this"), p.at(".base"), p.at(".nester"), p.atType():
		ref.owner = p.typeSpec()
	default:
		if ref.ident = p.memberName(); !p.at("::") && !p.at("/") {
			return
		}
		ref.owner = p.bareType(p.nestedNames(p.intern(nameKey{name: ref.name}, pos)))
	}
	p.expect("::")
	ref.ident = p.memberName()
}

// aliasedMember reads the name of a .typedef for a field or for a method, if one is next.
func (p *parser) aliasedMember(isField bool) *memberRef {
	ref := p.alias().member
	if ref == nil || isField != (ref.sig.conv == md.CallField) {
		return nil
	}
	p.next()
	own := *ref
	return &own
}

func (p *parser) fieldRef() *memberRef {
	if ref := p.aliasedMember(true); ref != nil {
		return ref
	}
	ref := &memberRef{sig: signature{conv: md.CallField, result: p.typ()}}
	p.qualifiedName(ref)
	return ref
}

func (p *parser) methodRef() *memberRef {
	if ref := p.aliasedMember(false); ref != nil {
		return ref
	}
	ref := &memberRef{sig: signature{conv: p.callConv(), result: p.typ()}}
	p.qualifiedName(ref)
	if p.accept("<") {
		if p.at("[") && p.peek().kind == tokInt {
			ref.sig.arity = p.bracketed(math.MaxUint16)
			p.expect(">")
		} else {
			ref.typeArgs = p.typeArguments()
			ref.sig.arity = uint32(len(ref.typeArgs))
		}
	}
	ref.sig.params = p.parameters(nil)
	return ref
}

// typeOrMember reads what ldtoken takes.
func (p *parser) typeOrMember() operand {
	if ref := p.alias().member; ref != nil {
		p.next()
		return operand{member: ref}
	}
	if p.accept("field") {
		return operand{member: p.fieldRef()}
	}
	if p.at("method") && !p.atFunctionPointer() {
		p.next()
		return operand{member: p.methodRef()}
	}
	return operand{typ: p.typeSpec()}
}

// atFunctionPointer reports whether the current word "method" starts a type.
func (p *parser) atFunctionPointer() bool {
	start := p.lexer
	defer func() { p.lexer = start }()
	if p.next(); p.alias().member != nil {
		return false
	}
	p.functionPointerHead()
	return p.at("*")
}

// genericParams reads "<T, ...>", if it is next.
func (p *parser) genericParams() (params []*genericParam) {
	if !p.accept("<") {
		return nil
	}
	p.list(">", func() {
		g := &genericParam{}
		if acceptFlags(p, keyword.Generic, &g.flags); p.accept("(") {
			p.list(")", func() { g.constraints = append(g.constraints, &attributedType{typ: p.typeSpec()}) })
		}
		if len(params) == math.MaxUint16 {
			fail(p.tok.pos, "there are more than %d type parameters", math.MaxUint16)
		}
		g.name = p.dottedName().name
		params = append(params, g)
	})
	return params
}

// genericParamTarget reads "type T" or "constraint T, Type" after .param, which later attributes then describe.
func (p *parser) genericParamTarget(params []*genericParam) {
	isConstraint := p.accept("constraint")
	if !isConstraint {
		p.expect("type")
	}
	var g *genericParam
	if pos := p.tok.pos; !p.at("[") {
		g = params[findGenericParam(params, p.dottedName())]
	} else if n := int(p.bracketed(math.MaxUint16)); 1 <= n && n <= len(params) {
		g = params[n-1]
	} else {
		fail(pos, "there is no type parameter [%d]; they count from 1", n)
	}
	if p.attributeOwner = &g.attributes; isConstraint {
		p.expect(",")
		p.attributeOwner = p.addAttributedType(&g.constraints)
	}
}

// addAttributedType reads a type into list, where the emitter will merge it with an equal one.
func (p *parser) addAttributedType(list *[]*attributedType) *[]attribute {
	t := &attributedType{typ: p.typeSpec()}
	*list = append(*list, t)
	return &t.attributes
}

func findGenericParam(params []*genericParam, id ident) int {
	for i, g := range params {
		if g.name == id.name {
			return i
		}
	}
	fail(id.pos, "undefined type parameter %s", id.name)
	return 0
}

// field reads what follows .field.
func (p *parser) field() {
	f := &field{hasOffset: p.at("[")}
	if f.hasOffset {
		f.offset = p.bracketed(math.MaxUint32)
	}
	acceptFlags(p, keyword.Field, &f.flags)
	f.marshal = p.marshal()
	acceptFlags(p, keyword.Field, &f.flags)
	f.typ = p.typ()
	f.ident = p.dottedName()
	if f.constant = p.initializer(); p.accept("at") {
		f.flags |= md.FieldHasRVA
		if f.dataLabel = p.simpleName(); f.constant == nil {
			f.constant = p.initializer()
		}
	}
	if p.class == p.classes[0] {
		f.flags |= md.FieldStatic
	} else if f.name == "value__" && f.flags&md.FieldStatic == 0 && p.class.baseName() == "System.Enum" {
		f.flags |= md.FieldSpecialName | md.FieldRTSpecialName
	}
	p.class.fields = append(p.class.fields, f)
	p.attributeOwner = &f.attributes
}

// methodDecl reads what follows .method.
func (p *parser) methodDecl() {
	m := &method{params: make([]param, 1, 3)}
	p.method = m
	if acceptFlags(p, keyword.Method, &m.flags); p.acceptCall("pinvokeimpl") {
		m.flags |= md.MethodPInvokeImpl
		m.pinvoke = p.pinvoke()
		acceptFlags(p, keyword.Method, &m.flags)
	}
	m.sig.conv = p.callConv()
	m.params[0].flags = p.paramFlags()
	m.sig.result = p.typ()
	m.params[0].marshal = p.marshal()
	m.ident = p.memberName()
	m.generics = p.genericParams()
	m.sig.arity = uint32(len(m.generics))
	m.sig.params = p.parameters(&m.params)
	acceptFlags(p, keyword.Impl, &m.implFlags)

	if m.name == ".ctor" || m.name == ".cctor" {
		m.flags |= md.MethodSpecialName | md.MethodRTSpecialName
	}
	if m.name == ".cctor" || p.class == p.classes[0] {
		m.flags |= md.MethodStatic
	}
	if m.sig.conv |= md.CallHasThis; m.flags&md.MethodStatic != 0 {
		m.sig.conv &^= md.CallHasThis | md.CallExplicitThis
	}
	p.class.methods = append(p.class.methods, m)
	p.attributeOwner = &m.attributes
	p.methodBody()
	p.method = nil
}

// pinvoke reads what follows "pinvokeimpl(". It returns nil if no library is named.
func (p *parser) pinvoke() *pinvoke {
	var imp pinvoke
	if p.tok.kind == tokString {
		if imp.library = p.textName(); p.accept("as") {
			imp.function = p.textName()
		}
	}
	for {
		switch acceptFlags(p, keyword.PInvoke, &imp.flags); {
		case p.accept("bestfit"):
			imp.flags |= p.onOrOff(md.PInvokeBestFitOn, md.PInvokeBestFitOff)
		case p.accept("charmaperror"):
			imp.flags |= p.onOrOff(md.PInvokeCharMapErrorOn, md.PInvokeCharMapErrorOff)
		default:
			if p.expect(")"); imp.library == "" {
				return nil
			}
			return &imp
		}
	}
}

func (p *parser) onOrOff(on, off md.PInvokeFlags) md.PInvokeFlags {
	if p.expect(":"); p.accept("on") {
		return on
	}
	p.expect("off")
	return off
}

// paramTarget reads what follows .param in a method.
func (p *parser) paramTarget() {
	if !p.at("[") {
		p.genericParamTarget(p.method.generics)
		return
	}
	target := &p.method.params[p.bracketed(int64(len(p.method.params)-1))]
	if value := p.initializer(); value != nil {
		target.constant = value
	}
	p.attributeOwner = &target.attributes
}

// override reads what follows .override, in a method or in a class.
func (p *parser) override() {
	long := p.accept("method")
	declaration := &memberRef{}
	if long {
		declaration = p.methodRef()
	} else {
		declaration.owner = p.typeSpec()
		p.expect("::")
		declaration.ident = p.memberName()
	}
	var body *memberRef
	if m := p.method; m != nil {
		body = &memberRef{ident: m.ident, owner: &p.class.name.asClass, sig: m.sig}
	} else {
		p.expect("with")
		p.accept("method")
		body = p.methodRef()
	}
	if !long {
		declaration.sig, declaration.guessed = body.sig, true
	}
	if declaration.typeArgs != nil || body.typeArgs != nil {
		fail(declaration.pos, "an override names a generic method by its arity, as in <[1]>")
	}
	p.class.overrides = append(p.class.overrides, override{declaration, body})
}

// property reads what follows .property.
func (p *parser) property() {
	a := &association{}
	acceptFlags(p, keyword.Member, &a.flags)
	a.sig.conv = p.callConv()&md.CallHasThis | md.CallProperty
	a.sig.result = p.typ()
	a.name = p.dottedName().name
	a.sig.params = p.parameters(nil)
	a.constant = p.initializer()
	p.accessors(a, keyword.PropertyAccessors)
	p.class.properties = append(p.class.properties, a)
}

// event reads what follows .event.
func (p *parser) event() {
	a := &association{}
	if acceptFlags(p, keyword.Member, &a.flags); p.peek().text != "{" {
		a.typ = p.typeSpec()
	}
	a.name = p.dottedName().name
	p.accessors(a, keyword.EventAccessors)
	p.class.events = append(p.class.events, a)
}

func (p *parser) accessors(a *association, roles []keyword.Word[md.Semantics]) {
	p.attributeOwner = &a.attributes
	p.block(func() {
		var role md.Semantics
		if acceptKeyword(p, roles, &role) {
			a.accessors = append(a.accessors, accessor{role, p.methodRef()})
		} else if !p.commonDirective() {
			p.expected("an accessor such as " + roles[0].Text)
		}
	})
}
