package ilasm

import (
	"math"
	"slices"

	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// maxTypeSize bounds the number of parts in one type.
const maxTypeSize = 1 << 16

// leaves are the types that are an element type alone.
var leaves = func() (types [md.ElemSentinel + 1]typeExpr) {
	for elem := range types {
		types[elem].elem = md.ElementType(elem)
	}
	return types
}()

var sentinel = &leaves[md.ElemSentinel]

// compose finishes a type that has others below it.
func (p *parser) compose(t *typeExpr) *typeExpr {
	include := func(parts ...*typeExpr) {
		for _, part := range parts {
			t.depth = max(t.depth, part.depth+1)
			if t.size += part.size + 1; t.size > maxTypeSize {
				fail(p.tok.pos, "a type has more than %d parts", maxTypeSize)
			}
		}
	}
	if t.sig != nil {
		include(t.sig.result)
		include(t.sig.params...)
	} else {
		include(t.inner)
		include(t.args...)
	}
	if t.depth > maxDepth {
		failTooDeep(p.tok.pos)
	}
	return t
}

// typ reads a type as signatures spell it.
func (p *parser) typ() *typeExpr { return p.typeSuffixes(p.baseType(), false) }

// atType reports whether a type as signatures spell it, rather than a bare class name, is next.
func (p *parser) atType() bool {
	switch p.tok.text {
	case "class", "valuetype", "!":
		return true
	case "value":
		return p.peek().text == "class"
	case "method", "native", "unsigned":
		return p.peek().kind == tokWord
	}
	return primitiveWord(p.tok.text) != 0 || p.alias().typ != nil
}

// alias returns what the current token names by .typedef, if anything.
func (p *parser) alias() alias {
	if p.aliases == nil || !p.atName() {
		return alias{}
	} else if p.tok.kind == tokQuoted {
		return p.aliases[unquote(p.tok.text)]
	}
	return p.aliases[p.tok.text]
}

func (p *parser) baseType() *typeExpr {
	switch {
	case p.accept("class"):
		return p.instantiate(&p.className().asClass)
	case p.accept("valuetype"):
		return p.instantiate(&p.className().asValueType)
	case p.accept("value"):
		p.expect("class")
		return p.instantiate(&p.className().asValueType)
	case p.accept("!"):
		return p.typeVariable()
	case p.accept("method"):
		return p.functionPointer()
	}
	if elem := p.primitive(); elem != 0 {
		return &leaves[elem]
	}
	t := p.alias().typ
	if t == nil && (p.atName() || p.at("[")) {
		fail(p.tok.pos, `expected a type, found %v (a class's name needs "class" or "valuetype" before it)`, p.tok)
	} else if t == nil {
		p.expected("a type")
	}
	if p.next(); t.name != nil {
		return p.instantiate(t)
	}
	return t
}

// primitive reads a built-in type, or returns 0.
func (p *parser) primitive() md.ElementType {
	elem := primitiveWord(p.tok.text)
	switch {
	case elem != 0:
	case p.accept("native"):
		unsigned := p.accept("unsigned")
		if !p.at("int") && !p.at("uint") {
			p.expected(`"int"`)
		}
		if elem = md.ElemI; unsigned || p.at("uint") {
			elem = md.ElemU
		}
	case p.accept("unsigned"):
		if elem = primitiveWord("u" + p.tok.text); elem == 0 {
			p.expected("int8, int16, int32 or int64")
		}
	default:
		return 0
	}
	p.next()
	return elem
}

func (p *parser) instantiate(generic *typeExpr) *typeExpr {
	if !p.accept("<") {
		return generic
	}
	return p.compose(&typeExpr{elem: md.ElemGenericInst, inner: generic, args: p.typeArguments()})
}

// typeArguments reads the types after "<".
func (p *parser) typeArguments() []*typeExpr {
	if p.at(">") {
		p.expected("a type")
	}
	p.enter()
	mark := len(p.typeStack)
	p.list(">", func() { p.pushType(p.typ()) })
	p.leave()
	return p.popTypes(mark)
}

func (p *parser) pushType(t *typeExpr) { p.typeStack = append(p.typeStack, t) }

func (p *parser) popTypes(mark int) []*typeExpr {
	types := slices.Clone(p.typeStack[mark:])
	p.typeStack = p.typeStack[:mark]
	return types
}

// typeVariable reads what follows the first "!".
func (p *parser) typeVariable() *typeExpr {
	v := &typeVariable{params: &p.class.generics}
	t := &typeExpr{elem: md.ElemVar, variable: v}
	if p.accept("!") {
		if t.elem = md.ElemMVar; p.method != nil {
			v.params = &p.method.generics
		} else {
			v.params = new([]*genericParam)
		}
	}
	if p.tok.kind == tokInt {
		v.number, v.params = uint32(p.integerIn(0, math.MaxUint16)), nil
	} else {
		v.ident = p.dottedName()
	}
	return t
}

// functionPointer reads what follows "method".
func (p *parser) functionPointer() *typeExpr {
	sig := p.functionPointerHead()
	p.expect("*")
	sig.params = p.parameters(nil)
	return p.compose(&typeExpr{elem: md.ElemFnPtr, sig: sig})
}

func (p *parser) functionPointerHead() *signature {
	p.enter()
	defer p.leave()
	return &signature{conv: p.callConv(), result: p.typeSuffixes(p.baseType(), true)}
}

// typeSuffixes reads the marks that build on t. In a function pointer's result, "*(" is not one.
func (p *parser) typeSuffixes(t *typeExpr, pointerResult bool) *typeExpr {
	for {
		var outer *typeExpr
		switch p.tok.text {
		case "[":
			if after := p.peek(); after.kind != tokInt && after.kind != tokPunct && after.kind != tokEOF || after.text == "*" {
				return t // the scope of the name that follows
			}
			outer = p.arraySuffix()
		case "*":
			if pointerResult && p.peek().text == "(" {
				return t
			}
			p.next()
			outer = &typeExpr{elem: md.ElemPtr}
		case "&":
			p.next()
			outer = &typeExpr{elem: md.ElemByRef}
		case "pinned":
			p.next()
			outer = &typeExpr{elem: md.ElemPinned}
		case "modreq":
			outer = p.modifier(md.ElemCModReqd)
		case "modopt":
			outer = p.modifier(md.ElemCModOpt)
		default:
			return t
		}
		outer.inner = t
		t = p.compose(outer)
	}
}

func (p *parser) modifier(elem md.ElementType) *typeExpr {
	p.enter()
	p.next()
	p.expect("(")
	t := &typeExpr{elem: elem, args: []*typeExpr{p.typeSpec()}}
	p.expect(")")
	p.leave()
	return t
}

// arraySuffix reads "[]" or a list of bounds.
func (p *parser) arraySuffix() *typeExpr {
	if p.expect("["); p.accept("]") {
		return &typeExpr{elem: md.ElemSZArray}
	}
	var sizes []uint32
	var lowerBounds []int32
	rank := 0
	p.list("]", func() {
		if rank++; p.accept("...") || p.tok.kind != tokInt {
			return
		}
		pos := p.tok.pos
		low, size, sized := int64(0), p.integerIn(write.MinInt, write.MaxInt), true
		if p.accept("...") {
			if low, sized = size, p.tok.kind == tokInt; sized {
				size = p.integerIn(write.MinInt, write.MaxInt) - low + 1
			}
		}
		// Dimensions that were passed over get zeros.
		lowerBounds = append(append(lowerBounds, make([]int32, rank-1-len(lowerBounds))...), int32(low))
		if sized && (size < 0 || size > write.MaxUint) {
			fail(pos, "a dimension cannot have %d elements", size)
		} else if sized {
			sizes = append(append(sizes, make([]uint32, rank-1-len(sizes))...), uint32(size))
		}
	})
	shape := write.AppendUint(write.AppendUint(nil, uint32(rank)), uint32(len(sizes)))
	for _, size := range sizes {
		shape = write.AppendUint(shape, size)
	}
	shape = write.AppendUint(shape, uint32(len(lowerBounds)))
	for _, low := range lowerBounds {
		shape = write.AppendInt(shape, low)
	}
	return &typeExpr{elem: md.ElemArray, shape: shape}
}

// typeSpec reads a type where a token will stand for it, so that a bare class name will do.
func (p *parser) typeSpec() *typeExpr {
	if p.atType() {
		return p.typ()
	}
	return p.bareType(p.className())
}

func (p *parser) bareType(name *typeName) *typeExpr {
	if p.at("<") || p.at("[") {
		fail(p.tok.pos, `%v needs "class" or "valuetype" before it to be followed by %v`, name, p.tok)
	}
	return &name.asClass
}

// className reads "[scope]Name/Nested", or one of .this, .base and .nester.
func (p *parser) className() *typeName {
	pos := p.tok.pos
	if p.tok.kind == tokDirective {
		return p.relativeClassName()
	}
	if t := p.alias().typ; t != nil && t.name != nil {
		p.next()
		return t.name
	}
	key := p.resolutionScope()
	key.name = p.dottedName().name
	return p.nestedNames(p.intern(key, pos))
}

func (p *parser) resolutionScope() (key nameKey) {
	switch {
	case !p.accept("["):
		return key
	case p.accept("*"):
		key.kind = scopeExported
	case p.accept(".module"):
		key.kind, key.scope = scopeModule, p.dottedName().name
	default:
		key.kind, key.scope = scopeAssembly, p.dottedName().name
	}
	p.expect("]")
	return key
}

func (p *parser) nestedNames(name *typeName) *typeName {
	for p.accept("/") {
		nested := p.dottedName()
		name = p.intern(nameKey{enclosing: name, name: nested.name}, nested.pos)
	}
	return name
}

func (p *parser) relativeClassName() *typeName {
	var name *typeName
	switch c := p.class; p.tok.text {
	case ".this":
		name = c.name
	case ".nester":
		name = c.name.enclosing
	case ".base":
		if c.extends != nil {
			name = c.extends.name
		} else {
			name = p.intern(nameKey{name: c.defaultBase()}, p.tok.pos)
		}
	default:
		p.expected("a class name")
	}
	if name == nil || p.class == p.classes[0] {
		fail(p.tok.pos, "%s names no class here", p.tok.text)
	}
	p.next()
	return name
}

func (m *module) intern(key nameKey, pos position) *typeName {
	name := m.names[key]
	if name == nil {
		name = &typeName{nameKey: key, pos: pos}
		name.asClass = typeExpr{elem: md.ElemClass, name: name}
		name.asValueType = typeExpr{elem: md.ElemValueType, name: name}
		if key.enclosing != nil {
			if name.depth = key.enclosing.depth + 1; name.depth > maxDepth {
				failTooDeep(pos)
			}
		}
		m.names[key] = name
	}
	return name
}
