package types

import (
	"slices"
	"strconv"

	"github.com/ilk/ilk/internal/metadata"
)

// A template is a method with stand-ins in place of the reference types among its type arguments. All references
// are laid out and passed alike, so its baseline code suits each of its instances, once the symbols are replaced.
//
// A stand-in is a class that derives from Object and has nothing else. So a cast that it passes
// is one that every reference type does. One that it fails must be left to run time.

// MaxStandIns is how many a template can have.
const MaxStandIns = 32

// standIn returns the stand-in that has a number.
func (l *Loader) standIn(number int) *Type {
	slot := l.standIns.at(uint32(number), MaxStandIns)
	if t := slot.Load(); t != nil {
		return t
	}
	object := l.Known.Object
	t := &Type{
		Flags: metadata.TypePublic, Token: object.Token, Module: l.Core, Unit: l.Core.Unit, Index: number,
		element: metadata.ElemClass, vague: true, shared: &shared{Name: "?" + strconv.Itoa(number)},
	}
	t.Def = t
	t.base.Store(object)
	t.depth.Store(2)
	l.mu.Lock()
	defer l.mu.Unlock()
	if slot.Load() == nil {
		l.numberType(t)
		slot.Store(t)
	}
	return slot.Load()
}

// IsStandIn reports whether t stands for any reference type. Its Index is then its number.
func (t *Type) IsStandIn() bool { return t.vague && t.Def == t }

// IsVague reports whether t is or mentions a stand-in.
func (t *Type) IsVague() bool { return t.vague }

// IsVague reports whether m or its owner mentions a stand-in.
func (m *Method) IsVague() bool { return m.Owner.vague || anyVague(m.Args) }

// IsVague reports whether f's owner mentions a stand-in.
func (f *Field) IsVague() bool { return f.Owner.vague }

func anyVague(list []*Type) bool { return slices.ContainsFunc(list, (*Type).IsVague) }

// Given has what each stand-in is in one instance of a template.
type Given [MaxStandIns]*Type

// Template returns m's template and fills in given, or returns nil if m has none.
func (m *Method) Template(given *Given) *Method {
	if m.Token == 0 || m.Owner.Args == nil && m.Args == nil || m.IsOpen() {
		return nil
	}
	b := blurring{given: given[:0]}
	var ownerRoom, ownRoom [usualArguments]*Type
	ownerArgs, ownArgs := b.arguments(ownerRoom[:0], m.Owner.Args, false), b.arguments(ownRoom[:0], m.Args, false)
	if len(b.given) == 0 || b.exhausted() {
		return nil
	}
	template := m.Def
	if len(ownerArgs) > 0 {
		template = m.Owner.Instantiate(ownerArgs...).method(m.Token.RID())
	}
	return template.Instantiate(ownArgs...)
}

const usualArguments = 4

// A blurring replaces reference types by stand-ins.
type blurring struct {
	given   []*Type
	structs int
}

// exhausted also stops at structs whose arguments double in number at each level.
func (b *blurring) exhausted() bool { return len(b.given) > MaxStandIns || b.structs > MaxStandIns }

func (b *blurring) arguments(blurred, args []*Type, nested bool) []*Type {
	for _, arg := range args {
		blurred = append(blurred, b.argument(arg, nested))
	}
	return blurred
}

// argument lets a struct repeat an earlier stand-in, so that a Comparer<T> is still seen to compare the method's T.
func (b *blurring) argument(t *Type, nested bool) *Type {
	switch {
	case b.exhausted():
	case t.IsReference():
		number := slices.Index(b.given, t)
		if number < 0 || !nested {
			number, b.given = len(b.given), append(b.given, t)
		}
		if !b.exhausted() {
			return t.Loader().standIn(number)
		}
	case t.Kind == Struct && t.Args != nil:
		b.structs++
		return t.Instantiate(b.arguments(make([]*Type, 0, len(t.Args)), t.Args, true)...)
	}
	return t
}

// MayBe reports whether t and other are the same for some choice of stand-ins.
func (t *Type) MayBe(other *Type) bool {
	switch {
	case t == other || !t.vague && !other.vague:
		return t == other
	case t.IsStandIn() || other.IsStandIn():
		return t.IsReference() && other.IsReference()
	}
	return t.Kind == other.Kind && t.Def == other.Def
}

// MayCastTo reports whether CanCastTo could be true for some choice of stand-ins.
func (t *Type) MayCastTo(other *Type) bool {
	switch {
	case t.CanCastTo(other):
		return true
	case !t.vague && !other.vague:
		return false
	case other.Kind == Struct && !other.nullable:
		return t.MayBe(other)
	}
	// Type arguments cannot give a type a base class or an interface that has none of its own.
	return t.IsStandIn() || other.vague || other.Args != nil || other.IsArray()
}

// ResolvesAlike reports whether Resolve, having found target for decl, would find the same for any choice of stand-ins.
// It may not if two of t's interfaces become one, or come to vary to each other.
func (t *Type) ResolvesAlike(decl, target *Method) bool {
	switch {
	case !t.vague && !decl.Owner.vague:
		return true
	case t.IsStandIn() || t.Def == nil || target == nil:
		return false
	case decl.Owner.Kind != Interface:
		return true
	}
	instances := 0
	for _, i := range t.Def.Interfaces() {
		if i.Def == decl.Owner.Def {
			instances++
		}
	}
	return instances == 1 && target.Owner == t && t.hasInterface(decl.Owner)
}

// NoTemplate is the failure of a template whose instances need code of their own.
func NoTemplate(why string) *Error {
	return errorf(InvalidProgram, "The code depends on a type argument: %s.", why)
}
