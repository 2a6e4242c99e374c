package ilasm

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

func (p *parser) assemblyDecl() {
	const sha1 = 0x8004
	pos := p.tok.pos
	p.next()
	a, extern := &assembly{hashAlgorithm: sha1}, p.accept("extern")
	for p.peek().text != "{" && acceptKeyword(p, keyword.Assembly, &a.flags) {
	}
	if p.acceptCall("flags") {
		a.flags |= md.AssemblyFlags(p.word32())
		p.expect(")")
	}
	a.name = p.dottedName().name
	if a.alias = a.name; extern && p.accept("as") {
		a.alias = p.dottedName().name
	}
	p.attributeOwner = &a.attributes
	p.block(func() { p.assemblyItem(a) })
	switch {
	case extern && !slices.ContainsFunc(p.externs, func(e *assembly) bool { return e.alias == a.alias }):
		p.externs = append(p.externs, a)
	case extern: // the first declaration stands
	case p.assembly == nil:
		p.assembly = a
	case p.assembly.name != a.name:
		fail(pos, "duplicate .assembly: the file already declares %s", p.assembly.name)
	}
}

func (p *parser) assemblyItem(a *assembly) {
	switch {
	case p.accept(".ver"):
		for i := range a.version {
			if i > 0 {
				p.expect(":")
			}
			if !p.accept("*") {
				a.version[i] = uint32(p.integerIn(0, math.MaxUint16))
			}
		}
	case p.accept(".publickey"):
		a.key = p.assignedBytes()
		a.flags |= md.AssemblyPublicKey
	case p.accept(".publickeytoken"):
		a.key = p.assignedBytes()
		a.flags &^= md.AssemblyPublicKey
	case p.accept(".hash"):
		if p.accept("algorithm") {
			a.hashAlgorithm = p.word32()
		} else {
			a.hash = p.assignedBytes()
		}
	case p.accept(".locale"), p.accept(".culture"):
		if !p.at("=") {
			a.culture = p.textName()
			return
		}
		a.culture, _, _ = strings.Cut(string(utf16.Decode(md.UTF16(p.assignedBytes()).Units())), "\x00")
	case p.accept("auto"), p.commonDirective():
	default:
		p.expected("an assembly's property such as .ver")
	}
}

func (p *parser) assignedBytes() []byte {
	p.expect("=")
	return p.hexBytes()
}

// file reads what follows .file.
func (p *parser) file() {
	if p.at("alignment") && p.peek().kind == tokInt {
		p.next()
		p.integer()
		return
	}
	f := &file{}
	if p.accept("nometadata") {
		f.flags = md.FileNoMetadata
	}
	if f.name = p.dottedName().name; p.accept(".hash") {
		f.hash = p.assignedBytes()
	}
	if p.at(".entrypoint") {
		fail(p.tok.pos, "an entry point in another file is not supported")
	}
	p.files = append(p.files, f)
	p.attributeOwner = &f.attributes
}

// export reads what follows ".class extern".
func (p *parser) export() {
	e := &export{}
	p.classFlags(&e.flags)
	e.ident = p.dottedName()
	p.attributeOwner = &e.attributes
	p.block(func() {
		switch {
		case p.accept(".file"):
			e.file = p.dottedName()
		case p.accept(".assembly"):
			p.expect("extern")
			e.assembly = p.dottedName()
		case p.accept(".class"):
			if pos := p.tok.pos; p.accept("extern") {
				e.enclosing = ident{p.className().String(), pos}
			} else {
				e.typeDefID = p.word32()
			}
		case !p.commonDirective():
			p.expected(".assembly extern, .file or .class")
		}
	})
	if e.enclosing.name == "" {
		e.name = p.namespace + e.name
	}
	// As Microsoft's ilasm does, drop one that does not say where the type is.
	if e.home != (home{}) || e.enclosing.name != "" {
		p.exports = append(p.exports, e)
	}
}

// resource reads what follows .mresource.
func (p *parser) resource() {
	r := &resource{flags: md.ResourcePublic}
	if p.accept("private") {
		r.flags = md.ResourcePrivate
	} else {
		p.accept("public")
	}
	if r.name = p.dottedName().name; p.accept("as") {
		p.dottedName() // the file that other assemblers would embed
	}
	p.attributeOwner = &r.attributes
	p.block(func() {
		switch {
		case p.accept(".file"):
			r.file = p.dottedName()
			p.expect("at")
			r.offset = p.word32()
		case p.accept(".assembly"):
			p.expect("extern")
			r.assembly = p.dottedName()
		case p.accept(".data"):
			p.expect("=")
			p.expect("bytearray")
			r.data = p.hexBytes()
		case !p.commonDirective():
			p.expected(".data, .assembly extern or .file")
		}
	})
	p.resources = append(p.resources, r)
}
