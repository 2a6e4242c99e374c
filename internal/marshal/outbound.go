package marshal

import (
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A writer is the write of an outbound.
type writer = func(c *conversion, value cell) error

func (b *Binder) planOutbound(p *outbound, s *plain.Shape, from *types.Type) (err error) {
	switch {
	case s.Note != "":
		return errors.New(s.Note)
	case from.Kind == types.ByRef || from.IsByRefLike():
		return cannotStore(from, s)
	case from.NullableOf() != nil:
		inner := b.outbound(s, from.NullableOf())
		p.write, err = func(c *conversion, box cell) error { return c.give(inner, c.unbox(inner.variable, box)) }, inner.err
	default:
		p.write, err = b.writerFor(s, from)
		p.leaf = !p.traced && s.Kind.IsScalar() || from == b.known.String && s.Kind == plain.String
	}
	if err != nil && from.IsReference() && (s.Kind == plain.Struct || isVague(from)) && csharp.MayBeDerived(from) {
		refusal := err
		p.write, err = b.byClassOut(s, from, func(*conversion, cell) error { return refusal }), nil
	}
	if err == nil && (from.IsReference() || from.NullableOf() != nil) {
		p.write = orNull(s, p.write)
	}
	return err
}

// writerFor plans for values that are not null.
func (b *Binder) writerFor(s *plain.Shape, from *types.Type) (writer, error) {
	switch k := s.Kind; {
	case k == plain.Object:
		return handleOut(from), nil
	case k == plain.Any:
		return b.anyOut(from), nil
	case k == plain.Pointer:
		elem := b.outbound(s.Elem, from)
		return func(c *conversion, value cell) error {
			c.out.AppendBool(true)
			return c.give(elem, value)
		}, elem.err
	case k == plain.Duration && isSpanOfTime(from):
		return durationOut(from), nil
	case k.IsScalar():
		return b.numberOut(s, from)
	case k == plain.String || k == plain.Decimal:
		return b.textOut(s, from)
	case k == plain.Time:
		return b.timeOut(s, from)
	case k == plain.Struct:
		return b.recordOut(s, from)
	case k.IsSequence():
		return b.sequenceOut(s, from)
	case k == plain.Function && from.IsDelegate() && !from.IsAbstract():
		return handleOut(from), b.checkDelegate(s, from)
	case k == plain.Stream:
		return b.streamOut(s, from)
	}
	return nil, cannotStore(from, s)
}

func orNull(s *plain.Shape, write writer) writer {
	return func(c *conversion, o cell) error {
		if o != 0 {
			return write(c, o)
		}
		switch k := s.Kind; {
		case k == plain.String:
			c.out.AppendString("")
		case k == plain.Pointer:
			c.out.AppendBool(false)
		case k == plain.Any:
			c.appendNatural(plain.Natural{Kind: plain.Null})
		case k.IsSequence() && s.Length < 0, k == plain.Object, k == plain.Function, k == plain.Stream:
			c.out.AppendNil()
		default:
			return fmt.Errorf("cannot store null in %s", withArticle(s.Name))
		}
		return nil
	}
}

// isVague reports whether a type tells nothing of the sort of value that a variable of it holds.
func isVague(t *types.Type) bool {
	known := &t.Loader().Known
	return t == known.Object || t == known.ValueType || t == known.Enum || t == known.Array ||
		t.IsInterface() && csharp.Element(t) == nil && csharp.AsyncElement(t) == nil || t.IsAbstract() && t.IsDelegate()
}

// byClassOut leaves the plan until the object's class is known. Exact serves an object of the declared class itself.
func (b *Binder) byClassOut(s *plain.Shape, declared *types.Type, exact writer) writer {
	var plans lately[*types.Type, *outbound]
	return func(c *conversion, o cell) error {
		class := c.t.TypeOf(o)
		if class == declared {
			return exact(c, o)
		}
		plan := plans.get(b, class, func() *outbound { return b.outbound(s, class) })
		if plan.err != nil {
			return plan.err
		}
		return c.give(plan, c.unbox(plan.variable, o))
	}
}

func handleOut(from *types.Type) writer {
	v := variableOf(from)
	return func(c *conversion, value cell) error {
		c.out.AppendHandle(c.env.NewHandle(c.t, c.box(v, value)))
		return nil
	}
}

// checkDelegate finds what the host's function would be refused when it is called.
func (b *Binder) checkDelegate(s *plain.Shape, delegate *types.Type) error {
	call := &site{Binder: b, result: s.Elem}
	for _, param := range s.Fields {
		call.params = append(call.params, param.Shape)
	}
	plan := call.newCandidate(vm.InvokeMethod(delegate), false, false)
	if plan.err != nil {
		return plan.err
	}
	return plan.result.err
}

func (b *Binder) streamOut(s *plain.Shape, from *types.Type) (writer, error) {
	elem, asynchronous := csharp.AsyncElement(from), true
	if elem == nil {
		elem, asynchronous = csharp.Element(from), false
	}
	if elem == nil || csharp.IsMemory(from) {
		return nil, cannotStore(from, s)
	}
	handle := handleOut(from)
	return func(c *conversion, value cell) error {
		err := handle(c, value)
		c.out.AppendBool(asynchronous)
		return err
	}, b.outbound(s.Elem, elem).err
}

func (c *conversion) appendNatural(n plain.Natural) {
	c.out.Data = append(c.out.Data, byte(n.Kind), byte(n.Elem))
}

func (b *Binder) anyOut(from *types.Type) writer {
	var plans lately[*types.Type, *outbound]
	return func(c *conversion, value cell) error {
		class := from
		if from.IsReference() {
			class = c.t.TypeOf(value)
		}
		plan := plans.get(b, class, func() *outbound { return b.naturalOut(class) })
		if from.IsReference() && plan.err == nil {
			value = c.unbox(plan.variable, value)
		}
		return c.give(plan, value)
	}
}

// naturalOut writes the values of exactly one class as an Any.
func (b *Binder) naturalOut(class *types.Type) *outbound {
	if known := b.naturals[class]; known != nil {
		return known
	}
	p := remember(b, b.naturals, class, class)
	p.err = attempt(func() error {
		natural := b.naturalOf(class)
		plan := b.outbound(naturalShape(natural), class)
		p.variable = plan.variable
		p.write = func(c *conversion, value cell) error {
			c.appendNatural(natural)
			return c.give(plan, value)
		}
		return plan.err
	})
	return p
}

func (b *Binder) naturalOf(class *types.Type) plain.Natural {
	// A part keeps its own kind only if that has room for every value of its type.
	kindOfPart := func(t *types.Type) plain.Kind {
		if kind := simpleKind(t); kind != plain.Invalid {
			return kind
		}
		return plain.Any
	}
	switch elem := csharp.Element(class); {
	case simpleKind(class) != plain.Invalid:
		return plain.Natural{Kind: simpleKind(class)}
	case csharp.IsTuple(class):
		return plain.Natural{Kind: plain.Slice, Elem: plain.Any}
	case !csharp.IsFrameworkCollection(class):
		return plain.Natural{Kind: plain.Object}
	case csharp.IsPair(elem) && class.Kind != types.Vector:
		return plain.Natural{Kind: plain.Map, Elem: kindOfPart(elem.Args[0])}
	default:
		return plain.Natural{Kind: plain.Slice, Elem: kindOfPart(elem)}
	}
}

// simpleKind returns the kind for a type whose values have no parts in Go, or Invalid.
func simpleKind(t *types.Type) plain.Kind {
	switch {
	case t.IsEnum() || t == t.Loader().Known.String || isGuid(t):
		return plain.String
	case isDecimal(t):
		return plain.Decimal
	case isMoment(t):
		return plain.Time
	case isSpanOfTime(t):
		return plain.Duration
	}
	return scalarKind(t)
}

func naturalShape(n plain.Natural) *plain.Shape {
	s := &plain.Shape{Kind: n.Kind, Name: "any", Length: -1}
	switch n.Kind {
	case plain.Slice:
		s.Elem = naturalShape(plain.Natural{Kind: n.Elem})
	case plain.Map:
		s.Elem = &plain.Shape{Kind: plain.Struct, Name: "entry", Fields: []plain.Field{
			{Name: "Key", Shape: naturalShape(plain.Natural{Kind: n.Elem})},
			{Name: "Value", Shape: naturalShape(plain.Natural{Kind: plain.Any})},
		}}
	}
	return s
}
