package ilasm

import (
	"cmp"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

// topLevel reads one declaration outside any class.
func (p *parser) topLevel() {
	switch {
	case p.commonDirective():
		return
	case p.accept(".field"):
		p.field()
		return
	case p.accept(".file"):
		p.file()
		return
	case p.accept(".class"):
		if p.accept("extern") {
			p.export()
		} else {
			p.classDecl()
		}
	case p.accept(".method"):
		p.methodDecl()
	case p.accept(".namespace"):
		outer := p.namespace
		p.namespace += p.dottedName().name + "."
		p.block(p.topLevel)
		p.namespace = outer
	case p.at(".assembly"):
		p.assemblyDecl()
	case p.accept(".module"):
		p.moduleDecl()
	case p.accept(".mresource"):
		p.resource()
	case p.accept(".typedef"):
		p.typedef()
	case p.skipImageDirective():
	default:
		p.expected("a declaration such as .assembly, .class or .method")
	}
	p.attributeOwner = &p.attributes
}

// commonDirective reads a directive that is allowed in every block, if one is next.
func (p *parser) commonDirective() bool {
	if custom := p.alias().attribute; custom != nil {
		p.next()
		*p.attributeOwner = append(*p.attributeOwner, *custom)
		return true
	}
	switch {
	case p.accept(".custom"):
		p.custom()
	case p.accept(".data"):
		p.dataDecl()
	case p.accept(".line"), p.accept("#line"):
		for p.integer(); p.accept(",") || p.accept(":"); {
			p.integer()
		}
		if p.tok.kind == tokQuoted || p.tok.kind == tokString {
			p.next()
		}
	case p.accept(".language"):
		for p.simpleName(); p.accept(","); {
			p.simpleName()
		}
	case p.accept(".permission"):
		p.simpleName()
		p.typeSpec()
		p.skipPermissions()
	case p.accept(".permissionset"):
		p.permissionSet()
	case p.at(".vtfixup"), p.at(".vtable"), p.at(".export"):
		fail(p.tok.pos, "%s is not supported: the image holds no native code", p.tok.text)
	default:
		return false
	}
	return true
}

// skipImageDirective drops a directive that has no effect on the image, if one is next.
func (p *parser) skipImageDirective() bool {
	switch {
	case p.accept(".imagebase"), p.accept(".stackreserve"), p.accept(".subsystem"), p.accept(".corflags"):
		p.integer()
	case p.accept(".mscorlib"):
	case p.accept(".typelist"):
		p.skipBrackets("{", "}")
	default:
		return false
	}
	return true
}

func (p *parser) moduleDecl() {
	if p.accept("extern") {
		p.moduleRefs = append(p.moduleRefs, p.dottedName().name)
	} else if p.atName() {
		p.name = p.dottedName().name
	}
}

func (p *parser) typedef() {
	var a alias
	if p.accept(".custom") {
		custom := p.attribute()
		a.attribute = &custom
	} else {
		target := p.typeOrMember()
		a.typ, a.member = target.typ, target.member
	}
	p.expect("as")
	id := p.dottedName()
	if _, ok := p.aliases[id.name]; ok {
		fail(id.pos, "duplicate .typedef %s", id.name)
	}
	if p.aliases == nil {
		p.aliases = map[string]alias{}
	}
	p.aliases[id.name] = a
}

// classFlags reads a class's keywords. It returns the base that "value" or "enum" implies.
func (p *parser) classFlags(flags *md.TypeFlags) (implicitBase string) {
	for {
		switch acceptFlags(p, keyword.Class, flags); {
		case p.accept("nested"):
			if !acceptKeyword(p, keyword.Nested, flags) {
				p.expected("a visibility such as public")
			}
		case p.accept("value"):
			implicitBase = cmp.Or(implicitBase, "System.ValueType")
		case p.accept("enum"):
			implicitBase = "System.Enum"
		default:
			return implicitBase
		}
	}
}

// declareClass returns the class with a name, new unless it is being reopened.
func (p *parser) declareClass(key nameKey, pos position) *class {
	name := p.intern(key, pos)
	if name.class == nil {
		name.class = &class{name: name}
		p.classes = append(p.classes, name.class)
	}
	return name.class
}

// classDecl reads what follows .class. A reopened class keeps its first flags,
// and takes from a later header only the rest that it still lacks.
func (p *parser) classDecl() {
	var flags md.TypeFlags
	implicitBase := p.classFlags(&flags)
	id, outer := p.dottedName(), p.class
	key := nameKey{name: p.namespace + id.name}
	if outer != p.classes[0] {
		key = nameKey{enclosing: outer.name, name: id.name}
	}
	known := len(p.classes)
	c := p.declareClass(key, id.pos)
	if len(p.classes) > known {
		c.flags, c.implicitBase = flags, implicitBase
	}

	p.class = c
	if generics := p.genericParams(); c.generics == nil {
		c.generics = generics
	} else if generics != nil && len(generics) != len(c.generics) {
		fail(id.pos, "class %v was declared with %d type parameters", c.name, len(c.generics))
	}
	if p.accept("extends") {
		c.extends = cmp.Or(c.extends, p.typeSpec())
	}
	for more := p.accept("implements"); more; more = p.accept(",") {
		p.addAttributedType(&c.implements)
	}
	p.attributeOwner = &c.attributes
	p.block(p.classItem)
	p.class = outer
}

func (p *parser) classItem() {
	c := p.class
	switch {
	case p.accept(".method"):
		p.methodDecl()
	case p.accept(".field"):
		p.field()
		return
	case p.accept(".class"):
		p.classDecl()
	case p.accept(".property"):
		p.property()
	case p.accept(".event"):
		p.event()
	case p.accept(".override"):
		p.override()
	case p.accept(".pack"):
		pos := p.tok.pos
		if c.hasLayout, c.pack = true, uint32(p.integerIn(0, 128)); c.pack&(c.pack-1) != 0 {
			fail(pos, ".pack must be 0 or a power of two")
		}
	case p.accept(".size"):
		c.hasLayout, c.size = true, p.word32()
	case p.accept(".param"):
		p.genericParamTarget(c.generics)
		return
	case p.accept(".interfaceimpl"):
		p.expect("type")
		p.attributeOwner = p.addAttributedType(&c.implements)
		return
	case p.commonDirective():
		return
	default:
		p.expected("a member such as .field or .method")
	}
	p.attributeOwner = &c.attributes
}

func (c *class) defaultBase() string { return cmp.Or(c.implicitBase, "System.Object") }

// baseName returns the name of the base class, or "" if that is generic.
func (c *class) baseName() string {
	switch {
	case c.extends == nil:
		return c.defaultBase()
	case c.extends.name != nil:
		return c.extends.name.String()
	case c.extends.elem == md.ElemObject:
		return "System.Object"
	}
	return ""
}
