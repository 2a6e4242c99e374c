package ilasm

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

// .NET ignores code access security. Permission sets given as bytes are kept all the
// same, so that a disassembled file loses nothing; the spelled forms are dropped.

// A permissionSet belongs to its method, or else its class, or else the assembly.
type permissionSet struct {
	method *method
	class  *class
	action uint32
	value  []byte
}

// permissionSet reads what follows .permissionset.
func (p *parser) permissionSet() {
	id := p.simpleName()
	action := slices.Index(keyword.SecurityActions, id.name)
	if action <= 0 {
		fail(id.pos, "unknown security action %s", id.name)
	}
	p.accept("=")
	if p.accept("bytearray"); !p.at("(") {
		p.skipPermissions()
		return
	}
	set := permissionSet{method: p.method, action: uint32(action), value: p.hexBytes()}
	if p.method != nil {
		p.method.flags |= md.MethodHasSecurity
	} else if p.class != p.classes[0] {
		set.class = p.class
		p.class.flags |= md.TypeHasSecurity
	}
	p.permissionSets = append(p.permissionSets, set)
}

func (p *parser) skipPermissions() {
	switch p.accept("="); {
	case p.at("("):
		p.skipBrackets("(", ")")
	case p.at("{"):
		p.skipBrackets("{", "}")
	case p.tok.kind == tokString:
		p.text()
	}
}

func (s permissionSet) owner() md.Token {
	switch {
	case s.method != nil:
		return s.method.token
	case s.class != nil:
		return s.class.token
	}
	return md.MakeToken(md.TableAssembly, 1)
}

func (e *emitter) emitPermissionSets() {
	slices.SortStableFunc(e.permissionSets, func(a, b permissionSet) int {
		x, _ := md.HasDeclSecurity.Encode(a.owner())
		y, _ := md.HasDeclSecurity.Encode(b.owner())
		return cmp.Compare(x, y)
	})
	for _, set := range e.permissionSets {
		e.out.Add(md.TableDeclSecurity, set.action, uint32(set.owner()), e.out.Blob(set.value))
	}
}
