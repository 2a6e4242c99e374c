package types

import (
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// A Viewer is a place from which access is checked.
type Viewer struct {
	Module *Module
	Within *Type // may be nil
	// given holds type arguments, which generic code may use whatever their access.
	given Context
}

// SeesType reports whether t, with its type arguments, can be named.
func (v Viewer) SeesType(t *Type) bool { return v.hiddenPart(t) == nil }

// hiddenPart returns t, or the element type or type argument of it, that cannot be named, or nil.
func (v Viewer) hiddenPart(t *Type) *Type {
	switch {
	case slices.Contains(v.given.TypeArgs, t), slices.Contains(v.given.MethodArgs, t):
		return nil
	case t.Elem != nil:
		return v.hiddenPart(t.Elem)
	case t.Def == nil:
		return nil
	}
	if slices.ContainsFunc(t.Args, func(arg *Type) bool { return !v.SeesType(arg) }) || !v.seesDefinition(t.Def) {
		return t
	}
	return nil
}

var accessOfVisibility = [...]metadata.MethodFlags{
	metadata.TypeNotPublic: metadata.MethodAssembly, metadata.TypePublic: metadata.MethodPublic,
	metadata.TypeNestedPublic: metadata.MethodPublic, metadata.TypeNestedPrivate: metadata.MethodPrivate,
	metadata.TypeNestedFamily: metadata.MethodFamily, metadata.TypeNestedAssembly: metadata.MethodAssembly,
	metadata.TypeNestedFamAndAssem: metadata.MethodFamAndAssem, metadata.TypeNestedFamOrAssem: metadata.MethodFamOrAssem,
}

// seesDefinition goes by tokens, for a dynamic type may be finished before the one that encloses it.
func (v Viewer) seesDefinition(def *Type) bool {
	m, tok, flags := def.Module, def.Token, def.Flags
	for range maxIndirections {
		visibility := flags & metadata.TypeVisibilityMask
		if visibility < metadata.TypeNestedPublic {
			return v.sees(m, tok, accessOfVisibility[visibility])
		}
		tok = m.Image.Enclosing(tok)
		if tok == 0 || !v.sees(m, tok, accessOfVisibility[visibility]) {
			return false
		}
		flags = m.Image.TypeDef(tok.RID()).Flags
	}
	return false
}

// SeesMember reports whether a member of owner can be used. A field's flags give its access as a method's do.
func (v Viewer) SeesMember(owner *Type, flags metadata.MethodFlags) bool {
	return v.SeesType(owner) && v.sees(owner.Module, searchStart(owner).Token, flags&metadata.MethodAccessMask)
}

// sees applies the access of a member of the TypeDef owner in m.
func (v Viewer) sees(m *Module, owner metadata.Token, access metadata.MethodFlags) bool {
	var allowed bool
	switch access {
	case metadata.MethodPublic:
		return true
	case metadata.MethodPrivateScope:
		allowed = v.Module == m
	case metadata.MethodAssembly:
		allowed = m.befriends(v.Module)
	case metadata.MethodFamily:
		allowed = v.inherits(m, owner)
	case metadata.MethodFamAndAssem:
		allowed = m.befriends(v.Module) && v.inherits(m, owner)
	case metadata.MethodFamOrAssem:
		allowed = v.Module == m || v.inherits(m, owner) || m.befriends(v.Module)
	default:
		allowed = v.liesIn(m, owner)
	}
	return allowed || v.Module.ignoresChecksTo(m)
}

// surroundings yields the TypeDef of the viewer's type, and then those that enclose it.
func (v Viewer) surroundings(yield func(metadata.Token) bool) {
	if v.Within == nil || v.Within.Def == nil {
		return
	}
	tok := v.Within.Token
	for hops := 0; tok != 0 && hops < maxIndirections && yield(tok); hops++ {
		tok = v.Within.Module.Image.Enclosing(tok)
	}
}

func (v Viewer) liesIn(m *Module, owner metadata.Token) bool {
	for tok := range v.surroundings {
		if tok == owner && v.Within.Module == m {
			return true
		}
	}
	return false
}

// inherits reports whether the viewer lies in owner, or in a type that extends or implements any instance of it.
func (v Viewer) inherits(m *Module, owner metadata.Token) bool {
	if v.liesIn(m, owner) {
		return true
	}
	def := m.typeDef(owner)
	for tok := range v.surroundings {
		for t := v.Within.Module.typeDef(tok); t != nil; t = t.Base() {
			if t.Def == def || def.Kind == Interface && t.listsInterface(def) {
				return true
			}
		}
	}
	return false
}

// Denial returns the error for an instruction of b that uses the *Type, *Method or *Field
// which tok names, or nil if it may. Trusted, generated and dynamic code may use anything.
func (b *Body) Denial(tok metadata.Token, member any) *Error {
	tokens, ok := b.Tokens.(methodTokens)
	if !ok || tokens.m.Owner.Module.trusted {
		return nil
	}
	user := tokens.m
	v := Viewer{user.Owner.Module, user.Owner, user.Context()}
	deny := func(kind ErrorKind, sort, name string) *Error {
		return errorf(kind, "Attempt by method '%s' to access %s '%s' failed.", user.Typical().accessName(), sort, name)
	}
	switch member := member.(type) {
	case *Type:
		if hidden := v.hiddenPart(member); hidden != nil {
			return deny(TypeAccess, "type", hidden.accessName())
		}
	case *Field:
		if !v.SeesMember(member.Owner, metadata.MethodFlags(member.Flags)) {
			return deny(FieldAccess, "field", member.Owner.accessName()+"."+member.Name)
		}
	case *Method:
		hiddenArgument := slices.ContainsFunc(member.Args, func(arg *Type) bool { return !v.SeesType(arg) })
		if hiddenArgument || !v.SeesMember(tokens.namedOwner(tok, member), member.Flags) {
			return deny(MethodAccess, "method", member.accessName())
		}
	}
	return nil
}

// namedOwner returns the type through which tok names m. Access goes by that, even if it only inherits m.
func (r methodTokens) namedOwner(tok metadata.Token, m *Method) *Type {
	module := r.m.Owner.Module
	if tok.Table() == metadata.TableMethodSpec {
		tok = module.Image.MethodSpec(tok.RID()).Method
	}
	if tok.Table() == metadata.TableMemberRef {
		if parent := module.Image.MemberRef(tok.RID()).Parent; parent.Table() != metadata.TableMethodDef {
			return module.parent(parent, r.m.Context())
		}
	}
	return m.Owner
}

// accessName is how a denial names t: N.List`1<System.Int32>.
func (t *Type) accessName() string {
	if t.Args == nil {
		return t.FullName()
	}
	return t.Def.FullName() + angled(t.Args)
}

func (m *Method) accessName() string {
	return m.Owner.accessName() + "." + m.Name + angled(m.Args) + "(" + joinNames(m.Sig().Params, ", ", (*Type).signatureName) + ")"
}

func angled(args []*Type) string {
	if args == nil {
		return ""
	}
	return "<" + joinNames(args, ",", (*Type).FullName) + ">"
}
