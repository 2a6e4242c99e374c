package marshal

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

type getter = func(c *conversion, o *abi.Object) cell

// fieldOf returns the field that is a member's value, or nil if it takes a call.
func fieldOf(m *csharp.Member) *types.Field {
	if m.Field != nil {
		return m.Field
	}
	body := soleBody(m.Get)
	if body == nil {
		return nil
	}
	if f := returnedField(body); f != nil && isOwnField(m.Get, f, m.Type()) {
		return f
	}
	return nil
}

// getter gives a value of the type that adapted gives for the member's.
func (b *Binder) getter(m *csharp.Member) getter {
	f := fieldOf(m)
	if f == nil {
		in := b.invoker(b.adapt(m.Get))
		return func(c *conversion, o *abi.Object) cell { return in.call(c, *o) }
	}
	v, offset := variableOf(f.Type()), fieldOffset(f)
	return func(c *conversion, o *abi.Object) cell { return c.load(v, o, offset) }
}

// A reading is a member that goes to the host.
type reading struct {
	name string
	get  getter
	plan *outbound
	// move is set for a number in a field at offset.
	move   move
	offset int
}

func (b *Binder) reading(m *csharp.Member, s *plain.Shape) (reading, error) {
	t, f := m.Type(), fieldOf(m)
	if f == nil {
		t = b.adapted(t)
	}
	plan := b.outbound(s, t)
	if plan.err != nil {
		return reading{}, plain.Within("field "+m.Name, plan.err)
	}
	r := reading{name: m.Name, get: b.getter(m), plan: plan}
	if f != nil {
		r.move, r.offset = moveFor(s.Kind, scalarKind(t)), fieldOffset(f)
	}
	return r, nil
}

func readableMembers(t *types.Type) []*csharp.Member {
	return slices.DeleteFunc(csharp.Members(t), func(m *csharp.Member) bool { return !m.CanRead() })
}

func (b *Binder) recordOut(s *plain.Shape, from *types.Type) (writer, error) {
	if !isRecord(from) {
		return nil, cannotStore(from, s)
	}
	members := readableMembers(from)
	fields, err := fieldsFor(s, from, members)
	if err != nil {
		return nil, err
	}
	readings := make([]reading, len(fields))
	for i, f := range fields {
		place := csharp.Match(members, f.Name, memberName)
		if dictionary := keyedByName(from); place < 0 && dictionary != nil {
			return b.mapAsStructOut(fields, dictionary)
		} else if place < 0 {
			return nil, fmt.Errorf("%s has no public property or field %s", csharp.Name(from), f.Name)
		}
		if readings[i], err = b.reading(members[place], f.Shape); err != nil {
			return nil, err
		}
	}
	return writeMembers(readings, false), nil
}

// recordAsMapOut writes every member of an object's own class under its name.
func (b *Binder) recordAsMapOut(s *plain.Shape, from *types.Type) (writer, error) {
	var readings []reading
	for _, m := range readableMembers(from) {
		r, err := b.reading(m, s.Elem.Fields[1].Shape)
		if err != nil {
			return nil, err
		}
		readings = append(readings, r)
	}
	if from.IsSealed() {
		return writeMembers(readings, true), nil
	}
	return b.byClassOut(s, from, writeMembers(readings, true)), nil
}

func writeMembers(readings []reading, keyed bool) writer {
	return func(c *conversion, value cell) error {
		o := c.keep(value)
		if keyed {
			c.out.AppendCount(len(readings))
		}
		for i := range readings {
			r := &readings[i]
			if keyed {
				c.out.AppendString(r.name)
			}
			if r.move.out(c.out, o.Add(r.offset)) {
				continue
			}
			if err := c.give(r.plan, r.get(c, o)); err != nil {
				return plain.Within("field "+r.name, err)
			}
		}
		return nil
	}
}
