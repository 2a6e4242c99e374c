package marshal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A record makes objects as `new T(a, b) { C = c }` does.
type record struct {
	class *types.Type
	// keyed says that a String comes before each part, as in a Map.
	keyed bool
	parts []part
	// create makes the object from a cell for it and one for each argument.
	create func(c *conversion, args []cell) abi.Object
	args   []argument
	// direct says that no guest code runs, and that each part is a field. The object can then come first.
	direct bool
}

// A part is a field of a Struct.
type part struct {
	plain.Field
	plan *inbound
	// arg is the part's place among the constructor's arguments, from 1. Otherwise set is used, if there is one.
	arg int
	set func(c *conversion, o *abi.Object, value cell)
	// offset, unless it is 0, is that of the field in which the constructor or the setter would store the part.
	offset int
	move   move
	// required says that the part may not be absent.
	required bool
}

type argument struct {
	*variable
	// otherwise gives the value if no part does.
	otherwise func(*conversion) cell
	part      int // or -1
}

func (b *Binder) recordIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if keyedByName(to) != nil {
		return b.structAsMapIn(p, s, to, csharp.Element(to))
	}
	if !isRecord(to) || !csharp.IsConstructible(to) {
		return cannotUse(s, to)
	}
	r, err := b.newRecord(s, to)
	if err != nil {
		return err
	}
	p.cost, p.read = looseFit, r.reader()
	if to.IsValueType() {
		p.update = b.updater(s, to)
	}
	return nil
}

func (b *Binder) newRecord(s *plain.Shape, class *types.Type) (*record, error) {
	members := csharp.Members(class)
	fields, err := fieldsFor(s, class, members)
	if err != nil {
		return nil, err
	}
	var refusal error
	for _, constructor := range constructorsFor(class, fields) {
		r := &record{class: class}
		if err = r.plan(b, constructor, fields, members); err == nil {
			r.planDirect()
			return r, nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, cmp.Or(refusal, errors.New(csharp.Name(class)+" has no public constructor that takes the fields of "+withArticle(s.Name)))
}

// constructorsFor puts first those that lack the fewest arguments, and then those that take the most.
// A nil one stands for a struct's default value.
func constructorsFor(class *types.Type, fields []plain.Field) []*types.Method {
	list := csharp.Constructors(class)
	if class.IsValueType() && class.DefaultConstructor() == nil {
		list = append(list, nil)
	}
	count := func(m *types.Method) (lacking, taken int) {
		if m == nil {
			return 0, 0
		}
		for _, param := range csharp.Params(m) {
			if csharp.Match(fields, param.Name, fieldName) >= 0 {
				taken++
			} else if !param.Optional {
				lacking++
			}
		}
		return lacking, taken
	}
	slices.SortStableFunc(list, func(a, b *types.Method) int {
		lackingA, takenA := count(a)
		lackingB, takenB := count(b)
		return cmp.Or(lackingA-lackingB, takenB-takenA)
	})
	return slices.DeleteFunc(list, func(m *types.Method) bool {
		lacking, taken := count(m)
		return lacking > 0 && taken == 0
	})
}

func (r *record) plan(b *Binder, constructor *types.Method, fields []plain.Field, members []*csharp.Member) error {
	r.parts = make([]part, len(fields))
	if err := r.planConstructor(b, constructor, fields); err != nil {
		return err
	}
	for i, f := range fields {
		p := &r.parts[i]
		p.Field = f
		if p.arg == 0 && !f.Shadowed {
			place := csharp.Match(members, f.Name, memberName)
			if place < 0 {
				return fmt.Errorf("%s has no public property, field or constructor parameter %s", csharp.Name(r.class), f.Name)
			}
			if err := p.planMember(b, members[place]); err != nil {
				return err
			}
		}
		if p.plan != nil && p.plan.err != nil {
			return plain.Within("field "+f.Name, p.plan.err)
		}
	}
	if r.dropsEverything() {
		return fmt.Errorf("%s.%s is read-only", csharp.Name(r.class), fields[0].Name)
	}
	if constructor != nil && constructor.HasAttribute("System.Diagnostics.CodeAnalysis", "SetsRequiredMembersAttribute") {
		return nil
	}
	for _, m := range members {
		if !m.IsRequired() {
			continue
		}
		place := csharp.Match(fields, m.Name, fieldName)
		if place < 0 {
			return r.lacking(m.Name)
		}
		r.parts[place].required = true
	}
	return nil
}

func (r *record) lacking(member string) error {
	return fmt.Errorf("%s requires a value for %s", csharp.Name(r.class), member)
}

// dropsEverything reports whether every part is computed, from state that none of them would reach.
func (r *record) dropsEverything() bool {
	if len(r.parts) == 0 || slices.ContainsFunc(r.parts, func(p part) bool { return p.plan != nil }) {
		return false
	}
	for owner := range csharp.Lineage(r.class) {
		if slices.ContainsFunc(owner.Fields(), func(f *types.Field) bool { return !f.IsStatic() }) {
			return true
		}
	}
	return false
}

func (r *record) planDirect() {
	r.direct = r.direct && !r.class.HasFinalizer() && !slices.ContainsFunc(r.args, func(arg argument) bool { return arg.part < 0 })
	for i := range r.parts {
		p := &r.parts[i]
		r.direct = r.direct && p.offset != 0 && !p.OmitZero
		if r.direct {
			p.move = moveFor(p.Shape.Kind, scalarKind(p.plan.typ))
		}
	}
}

func (r *record) planConstructor(b *Binder, m *types.Method, fields []plain.Field) error {
	if m == nil {
		r.direct = true
		r.create = func(c *conversion, _ []cell) abi.Object { return c.t.New(r.class) }
		return nil
	}
	for i, param := range csharp.Params(m) {
		if param.Type.Kind == types.ByRef || param.Type.IsByRefLike() && !param.Type.IsSpan() {
			return fmt.Errorf("no field can be the parameter %s of %s", param.Name, csharp.MethodName(m))
		}
		place := csharp.Match(fields, param.Name, fieldName)
		r.args = append(r.args, argument{variableOf(param.Type), b.defaultFor(m, param), place})
		if place >= 0 {
			r.parts[place].arg, r.parts[place].plan = i+1, b.inbound(fields[place].Shape, param.Type)
		}
	}
	stored, trivial := storedFields(m)
	if !trivial {
		in := b.invoker(m)
		r.create = func(c *conversion, args []cell) abi.Object { return in.construct(c, r.class, args) }
		return nil
	}
	offsets := make([]int, len(stored))
	for i, f := range stored {
		offsets[i] = fieldOffset(f)
		if place := r.args[i].part; place >= 0 {
			r.parts[place].offset = offsets[i]
		}
	}
	r.direct = true
	r.create = func(c *conversion, args []cell) abi.Object {
		o := c.t.New(r.class)
		for i, offset := range offsets {
			c.store(r.args[i].variable, o.Add(offset), args[i+1])
		}
		return o
	}
	return nil
}

func (p *part) planMember(b *Binder, m *csharp.Member) error {
	t := m.Type()
	if m.CanSet() {
		p.plan = b.inbound(p.Shape, t)
		p.planSetter(b, m)
		return nil
	}
	if face := csharp.Implemented(t, csharp.Collections, "ICollection`1"); face != nil && t.IsReference() && !t.IsArray() && !isComputed(m) {
		get, empty, add := b.getter(m), b.invoker(face.Method("Clear", 0)), b.adder(face)
		p.plan = b.inbound(p.Shape, face.Args[0].Vector())
		p.set = func(c *conversion, o *abi.Object, array cell) {
			if array == 0 {
				return
			}
			elements := c.keep(array)
			collection := c.keep(get(c, o))
			empty.call(c, *collection)
			add(c, collection, elements)
		}
		return nil
	}
	if !isComputed(m) {
		return fmt.Errorf("%s.%s is read-only", csharp.Name(m.Owner), m.Name)
	}
	return nil
}

// isComputed reports whether a property has no state of its own. A value
// for it is dropped, so that a struct which came from the guest can go back.
func isComputed(m *csharp.Member) bool {
	if m.Get == nil || m.Get.Body() == nil || returnedField(m.Get.Body()) != nil {
		return false
	}
	return m.Owner.Method("set_"+m.Name, 1) == nil && !slices.ContainsFunc(m.Owner.Fields(), func(f *types.Field) bool {
		return strings.HasPrefix(f.Name, "<"+m.Name+">") || strings.EqualFold(strings.TrimLeft(f.Name, "_"), m.Name)
	})
}

func (p *part) planSetter(b *Binder, m *csharp.Member) {
	f := m.Field
	if f == nil {
		stored, trivial := storedFields(m.Set)
		if !trivial {
			in := b.invoker(m.Set)
			p.set = func(c *conversion, o *abi.Object, value cell) { in.call(c, *o, value) }
			return
		}
		f = stored[0]
	}
	p.offset = fieldOffset(f)
	p.set = func(c *conversion, o *abi.Object, value cell) { c.store(p.plan.variable, o.Add(p.offset), value) }
}

// updater returns the update of an inbound, or nil if some field of s takes a constructor.
func (b *Binder) updater(s *plain.Shape, class *types.Type) func(*conversion, *abi.Object) error {
	members, r := csharp.Members(class), &record{class: class}
	fields, err := fieldsFor(s, class, members)
	if err != nil || r.plan(b, nil, fields, members) != nil {
		return nil
	}
	return func(c *conversion, box *abi.Object) error {
		values, given, err := r.takeParts(c, nil)
		if err == nil {
			r.setParts(c, box, values, given)
		}
		return err
	}
}
