// Package csharp shows loaded types as a C# programmer sees them: their public
// members, overloads and parameters, and their names. It runs no guest code.
package csharp

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

const compilerServices = "System.Runtime.CompilerServices"

// IsPublic reports whether any assembly may call m.
func IsPublic(m *types.Method) bool {
	return m.Flags&metadata.MethodAccessMask == metadata.MethodPublic
}

// IsPublicField reports whether any assembly may use f.
func IsPublicField(f *types.Field) bool {
	return f.Flags&metadata.FieldAccessMask == metadata.FieldPublic
}

// HasAttribute reports whether a row of owner's assembly carries an attribute.
func HasAttribute(owner *types.Type, row metadata.Token, namespace, name string) bool {
	if row == 0 {
		return false
	}
	_, found := owner.Module.Image.FindAttribute(row, namespace, name)
	return found
}

// Lineage yields t and what it inherits members from: its base classes or, for an interface, its interfaces.
func Lineage(t *types.Type) iter.Seq[*types.Type] {
	return func(yield func(*types.Type) bool) {
		for owner := t; owner != nil; owner = owner.Base() {
			if !yield(owner) {
				return
			}
		}
		if t.IsInterface() {
			for _, face := range slices.Backward(t.Interfaces()) {
				if !yield(face) {
					return
				}
			}
		}
	}
}

// A Member is a public field, or a property that is no indexer.
type Member struct {
	Name  string
	Owner *types.Type
	Token metadata.Token
	Field *types.Field
	// Get and Set are nil unless they are public.
	Get, Set *types.Method
}

// Type returns the type of m's values.
func (m *Member) Type() *types.Type {
	switch {
	case m.Field != nil:
		return m.Field.Type()
	case m.Get != nil:
		return m.Get.Sig().Result
	}
	return m.Set.Sig().Params[0]
}

// CanRead reports whether m has a value that anyone may read.
func (m *Member) CanRead() bool { return m.Field != nil || m.Get != nil }

// CanSet reports whether an object initializer may set m.
func (m *Member) CanSet() bool { return m.Set != nil || m.Field != nil && !m.Field.IsInitOnly() }

// IsRequired reports whether an object initializer must set m.
func (m *Member) IsRequired() bool {
	return HasAttribute(m.Owner, m.Token, compilerServices, "RequiredMemberAttribute")
}

// Members lists the instance members that t declares or inherits.
func Members(t *types.Type) (list []*Member) {
	add := func(m *Member) {
		i := slices.IndexFunc(list, func(other *Member) bool { return other.Name == m.Name })
		if i < 0 {
			list = append(list, m)
		} else if nearer := list[i]; nearer.Field == nil && m.Field == nil && nearer.Type() == m.Type() {
			// An override need not repeat both accessors.
			nearer.Get, nearer.Set = cmp.Or(nearer.Get, m.Get), cmp.Or(nearer.Set, m.Set)
		}
	}
	for owner := range Lineage(t) {
		if owner.Def == nil {
			continue
		}
		for _, f := range owner.Fields() {
			if !f.IsStatic() && IsPublicField(f) && f.Flags&metadata.FieldRTSpecialName == 0 {
				add(&Member{Name: f.Name, Owner: owner, Token: f.Token, Field: f})
			}
		}
		for rid := range owner.Module.Image.Properties(owner.Token.RID()).All() {
			if m := property(owner, rid); m.Get != nil || m.Set != nil {
				add(m)
			}
		}
	}
	return list
}

func property(owner *types.Type, rid uint32) *Member {
	img := owner.Module.Image
	row := img.Property(rid)
	m := &Member{Name: row.Name, Owner: owner, Token: metadata.MakeToken(metadata.TableProperty, rid)}
	sig := img.Sig(row.Signature)
	if sig.MethodHeader().Params > 0 {
		return m
	}
	for link := range img.Accessors(m.Token).All() {
		semantics := img.MethodSemantics(link)
		accessor := owner.MethodAt(img.Methods(owner.Token.RID()).Index(semantics.Method))
		switch {
		case accessor == nil || accessor.IsStatic() || !IsPublic(accessor):
		case semantics.Semantics == metadata.SemanticsGetter:
			m.Get = accessor
		case semantics.Semantics == metadata.SemanticsSetter:
			m.Set = accessor
		}
	}
	return m
}

// Match returns the index of the item with a name or, failing that, with the name in another letter case. It may be -1.
func Match[T any](items []T, name string, nameOf func(T) string) int {
	exact := slices.IndexFunc(items, func(item T) bool { return nameOf(item) == name })
	if exact >= 0 {
		return exact
	}
	return slices.IndexFunc(items, func(item T) bool { return strings.EqualFold(nameOf(item), name) })
}

// Constructors lists t's public constructors.
func Constructors(t *types.Type) []*types.Method { return declaredBy(t, ".ctor", false) }

func declaredBy(owner *types.Type, name string, static bool) (list []*types.Method) {
	for _, m := range owner.Methods() {
		if m.Name == name && m.IsStatic() == static && IsPublic(m) {
			list = append(list, m)
		}
	}
	return list
}

// Overloads returns the public methods with a name, in groups of which the first
// that has a fit wins. As in C#, that is class by class towards the base, and an
// override counts where it was first declared. Generic interfaces and then the others follow.
func Overloads(class *types.Type, name string, static bool) (groups [][]*types.Method) {
	var overrides, generic, plain []*types.Method
	for owner := class; owner != nil; owner = owner.Base() {
		var introduced []*types.Method
		for _, m := range declaredBy(owner, name, static) {
			if !static && m.IsVirtual() && m.Flags&metadata.MethodNewSlot == 0 {
				overrides = append(overrides, m)
			} else {
				introduced = append(introduced, m)
			}
		}
		groups = append(groups, introduced)
	}
	if static {
		return groups
	}
	for _, face := range class.Interfaces() {
		for _, m := range declaredBy(face, name, static) {
			// IList<T> and IReadOnlyList<T>, for one, declare the same methods.
			if len(face.Args) == 0 {
				plain = append(plain, m)
			} else if !slices.ContainsFunc(generic, func(other *types.Method) bool { return SameSignature(other, m) }) {
				generic = append(generic, m)
			}
		}
	}
	// IL may leave out newslot from a method that overrides nothing.
	return append(groups, overrides, generic, plain)
}

// SameSignature reports whether two methods take and return the same types.
func SameSignature(a, b *types.Method) bool {
	return a.Sig().Result == b.Sig().Result && slices.Equal(a.Sig().Params, b.Sig().Params)
}

// A Param is a method's parameter.
type Param struct {
	Name  string
	Type  *types.Type
	Token metadata.Token // 0 if it has no row
	// In and Out are set for a reference that is only read, or only written.
	In, Out, Optional, Variadic bool
}

// Params lists m's parameters.
func Params(m *types.Method) []Param {
	list := make([]Param, len(m.Sig().Params))
	for i, t := range m.Sig().Params {
		list[i].Type = t
	}
	if m.Token == 0 {
		return list
	}
	img := m.Owner.Module.Image
	for rid := range img.Params(m.Token.RID()).All() {
		row := img.Param(rid)
		if row.Sequence == 0 || int(row.Sequence) > len(list) {
			continue
		}
		p := &list[row.Sequence-1]
		p.Name, p.Token, p.Optional = row.Name, metadata.MakeToken(metadata.TableParam, rid), row.Flags&metadata.ParamOptional != 0
		if direction := row.Flags & (metadata.ParamIn | metadata.ParamOut); p.Type.Kind == types.ByRef {
			p.In, p.Out = direction == metadata.ParamIn, direction == metadata.ParamOut
		}
		p.Variadic = int(row.Sequence) == len(list) && (HasAttribute(m.Owner, p.Token, "System", "ParamArrayAttribute") ||
			HasAttribute(m.Owner, p.Token, compilerServices, "ParamCollectionAttribute"))
	}
	return list
}
