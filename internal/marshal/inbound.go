package marshal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

var nullShape = &plain.Shape{Kind: plain.Null, Name: "nil"}

func (b *Binder) planInbound(p *inbound, s *plain.Shape, to *types.Type) error {
	switch {
	case s.Kind == plain.Invalid:
		return errors.New(s.Note)
	case to.Kind == types.ByRef || to.IsByRefLike() && !to.IsSpan():
		return cannotUse(s, to)
	case s.Kind == plain.Null:
		return b.nullIn(p, to)
	case s.Kind == plain.Any:
		b.anyIn(p, to)
		return nil
	case s.Kind == plain.Pointer:
		return b.pointerIn(p, s, to)
	case s.Kind == plain.Object:
		return b.objectIn(p, s, to)
	case to.NullableOf() != nil:
		return b.nullableIn(p, s, to)
	}
	err := b.planOwn(p, s, to)
	if natural := b.naturalType(s, 0); err != nil && natural != nil && natural != to && to.IsReference() && natural.CanCastTo(to) {
		return b.looseIn(p, s, natural, to)
	}
	return err
}

// planOwn plans for a type that is itself of the sort of s, and is no base or interface of one.
func (b *Binder) planOwn(p *inbound, s *plain.Shape, to *types.Type) error {
	switch k := s.Kind; {
	case k == plain.Duration && isSpanOfTime(to):
		return durationIn(p, to)
	case k.IsScalar():
		return b.numberIn(p, s, to)
	case k == plain.String || k == plain.Decimal:
		return b.textIn(p, s, to)
	case k == plain.Time:
		return b.timeIn(p, s, to)
	case k == plain.Struct:
		return b.recordIn(p, s, to)
	case k.IsSequence():
		return b.sequenceIn(p, s, to)
	case k == plain.Function:
		return b.delegateIn(p, s, to)
	case k == plain.Methods:
		return b.implementationIn(p, s, to)
	}
	return cannotUse(s, to)
}

// vagueness makes any other type win over object.
func (b *Binder) vagueness(to *types.Type) int { return oneIf(to == b.known.Object) }

func (b *Binder) nullIn(p *inbound, to *types.Type) error {
	if !to.IsReference() && to.NullableOf() == nil && !to.IsSpan() {
		return cannotUse(nullShape, to)
	}
	p.cost, p.leaf = b.vagueness(to)+2*oneIf(to.IsSpan()), true
	p.read = func(c *conversion) (cell, error) { return c.zero(p.variable), nil }
	return nil
}

func (b *Binder) anyIn(p *inbound, to *types.Type) {
	var plans lately[*plain.Shape, *inbound]
	actual := func(r *plain.Reader) *inbound {
		s := b.dynamicShape(r)
		return plans.get(b, s, func() *inbound { return b.inbound(s, to) })
	}
	p.cost = looseFit
	p.judge = func(c *conversion, r plain.Reader) int {
		plan := actual(&r)
		return plan.costOf(c, r)
	}
	p.read = func(c *conversion) (cell, error) { return c.take(actual(&c.Reader)) }
}

func (b *Binder) pointerIn(p *inbound, s *plain.Shape, to *types.Type) error {
	elem, null := b.inbound(s.Elem, to), b.inbound(nullShape, to)
	actual := func(r *plain.Reader) *inbound {
		if r.Bool() {
			return elem
		}
		return null
	}
	p.cost = elem.cost
	p.judge = func(c *conversion, r plain.Reader) int {
		plan := actual(&r)
		return plan.costOf(c, r)
	}
	p.read = func(c *conversion) (cell, error) { return c.take(actual(&c.Reader)) }
	return elem.err
}

// object reads an Object.
func (c *conversion) object(r *plain.Reader) (abi.Object, error) {
	place := r.Count()
	if place < 0 {
		return 0, nil
	}
	return c.env.Target(c.in.Handles[place])
}

func (b *Binder) objectIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if !to.IsReference() && !to.IsValueType() || to.IsByRefLike() {
		return cannotUse(s, to)
	}
	null, held := b.inbound(nullShape, to), cmp.Or(p.nullable, p.variable)
	p.cost = looseFit
	p.judge = func(c *conversion, r plain.Reader) int {
		switch o, err := c.object(&r); {
		case err == nil && o == 0:
			return null.costOf(c, r)
		case err == nil && !c.t.TypeOf(o).CanCastTo(to):
			return noFit
		}
		// A handle that is no good fits anything, so that converting it gives the reason.
		return looseFit - to.Depth() + b.vagueness(to)
	}
	p.read = func(c *conversion) (cell, error) {
		switch o, err := c.object(&c.Reader); {
		case err != nil:
			return 0, err
		case o == 0:
			return c.take(null)
		case !c.t.TypeOf(o).CanCastTo(to):
			return 0, fmt.Errorf("cannot use the handle of %s as %s", withArticle(csharp.Name(c.t.TypeOf(o))), csharp.Name(to))
		case p.nullable != nil:
			return c.wrap(p.variable, c.unbox(held, o)), nil
		default:
			return c.unbox(held, o), nil
		}
	}
	return nil
}

// wrap returns a Nullable that has a value.
func (c *conversion) wrap(v *variable, value cell) cell {
	class, inner, held := v.typ, v.nullable, c.cells(1)
	c.hold(&held[0], inner, value)
	box := c.t.New(class)
	*firstField[bool](box) = true
	c.store(inner, box.Add(abi.FieldsOffset+int(class.Table().NullableOffset)), held[0])
	return box
}

func (b *Binder) nullableIn(p *inbound, s *plain.Shape, to *types.Type) error {
	inner := b.inbound(s, to.NullableOf())
	p.cost = inner.cost + 1
	p.judge = func(c *conversion, r plain.Reader) int { return inner.costOf(c, r) + 1 }
	p.read = func(c *conversion) (cell, error) {
		if ahead := c.Reader; s.Kind.IsSequence() && ahead.Count() < 0 {
			c.Reader = ahead
			return c.zero(p.variable), nil
		}
		value, err := c.take(inner)
		if err != nil {
			return 0, err
		}
		return c.wrap(p.variable, value), nil
	}
	return inner.err
}

// looseIn makes a value of its natural type, where a base or an interface of that is wanted.
func (b *Binder) looseIn(p *inbound, s *plain.Shape, natural, to *types.Type) error {
	wide, narrow := b.inbound(s, natural), b.inbound(s, natural)
	if s.Kind == plain.Int && b.known.Int32.CanCastTo(to) {
		narrow = b.inbound(s, b.known.Int32)
	}
	p.cost, p.judge, p.leaf = looseFit+b.vagueness(to), nil, false
	p.read = func(c *conversion) (cell, error) {
		plan := narrow
		if narrow != wide && narrow.costOf(c, c.Reader) >= noFit {
			plan = wide
		}
		value, err := c.take(plan)
		if err != nil {
			return 0, err
		}
		return c.box(plan.variable, value), nil
	}
	return wide.err
}

var naturalNames = map[plain.Kind]string{
	plain.Bool: "Boolean", plain.Int8: "SByte", plain.Int16: "Int16", plain.Int32: "Int32", plain.Int64: "Int64", plain.Int: "Int64",
	plain.Uint8: "Byte", plain.Uint16: "UInt16", plain.Uint32: "UInt32", plain.Uint64: "UInt64", plain.Uintptr: "UIntPtr",
	plain.Float32: "Single", plain.Float64: "Double", plain.String: "String", plain.Decimal: "Decimal",
	plain.Time: "DateTimeOffset", plain.Duration: "TimeSpan", plain.Any: "Object", plain.Object: "Object", plain.Null: "Object",
}

// naturalType returns the guest type that a Go value has where any object will do, or nil.
func (b *Binder) naturalType(s *plain.Shape, depth int) *types.Type {
	const deepest = 8 // a Go type can be a slice of itself
	part := func(s *plain.Shape) *types.Type {
		if depth == deepest {
			return b.known.Object
		}
		return cmp.Or(b.naturalType(s, depth+1), b.known.Object)
	}
	switch s.Kind {
	case plain.Slice:
		return part(s.Elem).Vector()
	case plain.Set:
		return b.collection("HashSet`1", part(s.Elem))
	case plain.Map:
		return b.collection("Dictionary`2", part(s.Elem.Fields[0].Shape), part(s.Elem.Fields[1].Shape))
	case plain.Struct:
		return b.collection("Dictionary`2", b.known.String, b.known.Object)
	case plain.Pointer:
		if elem := part(s.Elem); elem.IsValueType() && elem.NullableOf() == nil {
			return b.rt.CoreType("System.Nullable`1").Instantiate(elem)
		}
		return part(s.Elem)
	}
	if name := naturalNames[s.Kind]; name != "" {
		return b.rt.Loader.CoreType("System", name)
	}
	return nil
}

// collection instantiates a type of System.Collections.Generic.
func (b *Binder) collection(name string, args ...*types.Type) *types.Type {
	return b.rt.Loader.CoreType(csharp.Collections, name).Instantiate(args...)
}
