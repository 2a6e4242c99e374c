package marshal

import (
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A candidate is the plan for calling one method from one site.
type candidate struct {
	site   *site
	method *types.Method
	// err says why the arguments' types will not do, and miscounted that it is their number.
	err        error
	miscounted bool
	// demerits decide, in order, between candidates of one cost.
	demerits [5]int

	// args has a plan for each of the host's arguments.
	args []*inbound
	// fills has a function for each of the method's, `this` first. That one is nil if it is given.
	fills      []func(*conversion) (cell, error)
	changes    []change
	invoker    *invoker
	constructs bool
	result     *result
}

const (
	forExpanding = iota
	forOmitting
	forBeingGeneric
	forTakingNoToken
	forTheResult
)

// A change is an argument that is copied back after the call.
type change struct {
	place, fill int
	write       writer
}

func (s *site) newCandidate(m *types.Method, takesReceiver, expanded bool) *candidate {
	c := &candidate{site: s, method: m, constructs: m.IsConstructor()}
	c.demerits[forExpanding], c.demerits[forBeingGeneric], c.demerits[forTakingNoToken] = oneIf(expanded), oneIf(len(m.Args) > 0), 1
	if t := s.adapted(m.Sig().Result); t.IsByRefLike() || m.IsStatic() && m.IsAbstract() || m.Sig().VarArg {
		c.err = fmt.Errorf("%s cannot be called from Go", csharp.MethodName(m))
		return c
	}
	if takesReceiver {
		c.planReceiver()
	} else if m.Sig().HasThis {
		c.fills = append(c.fills, nil)
	}
	c.planParams(expanded)
	for i, plan := range c.args {
		if c.err == nil && plan.err != nil {
			c.err = c.inArgument(i, plan.err)
		}
	}
	if c.err == nil {
		c.invoker = s.invoker(s.adapt(m))
		c.result = s.newResult(m, c.invoker)
		c.demerits[forTheResult] = c.result.demerit
	}
	return c
}

func (c *candidate) inArgument(i int, err error) error {
	return fmt.Errorf("argument %d of %s: %w", i+1, csharp.MethodName(c.method), err)
}

// take plans the next of the host's arguments.
func (c *candidate) take(plan *inbound) func(*conversion) (cell, error) {
	place := len(c.args)
	c.args = append(c.args, plan)
	return func(v *conversion) (cell, error) {
		value, err := plan.read(v) // the call's own scope will do
		if err != nil {
			return 0, c.inArgument(place, err)
		}
		return value, nil
	}
}

func (c *candidate) planReceiver() {
	plan := c.site.inbound(c.site.params[0], c.site.class)
	take := c.take(plan)
	c.fills = append(c.fills, func(v *conversion) (cell, error) {
		value, err := take(v)
		switch {
		case err != nil:
			return 0, err
		case plan.traced && value == 0:
			return 0, fmt.Errorf("cannot call %s on null", csharp.MethodName(c.method))
		}
		return v.box(plan.variable, value), nil
	})
}

func (c *candidate) planParams(expanded bool) {
	s, params := c.site, csharp.Params(c.method)
	allGiven := len(s.params)-len(c.args) == len(params)
	for i, param := range params {
		var fill func(*conversion) (cell, error)
		switch rest := s.params[len(c.args):]; {
		case expanded && i == len(params)-1:
			c.demerits[forExpanding] += collectionRank(&plain.Shape{Kind: plain.Slice}, param.Type)
			fill = c.planExpansion(param.Type, rest)
		case csharp.IsToken(param.Type) && (!allGiven || len(rest) == 0 || !isHandle(rest[0])):
			c.demerits[forTakingNoToken], fill = 0, tokenOfCall(param.Type)
		case len(rest) > 0:
			fill = c.planArgument(rest[0], param)
		case param.Optional:
			c.demerits[forOmitting]++
			value := s.defaultFor(c.method, param)
			fill = func(v *conversion) (cell, error) { return value(v), nil }
		default:
			c.miscounted = true
		}
		c.fills = append(c.fills, fill)
	}
	if c.miscounted || len(c.args) < len(s.params) {
		c.miscounted, c.err = true, fmt.Errorf("%s will not do for the arguments %s", csharp.MethodName(c.method), s.argumentList())
	}
}

func tokenOfCall(class *types.Type) func(*conversion) (cell, error) {
	return func(c *conversion) (cell, error) {
		source := c.keep(c.env.Token(c.t))
		box := c.t.New(class)
		c.t.Heap.WriteRef(box+abi.FieldsOffset, *source)
		return box, nil
	}
}

func (c *candidate) planExpansion(collection *types.Type, shapes []*plain.Shape) func(*conversion) (cell, error) {
	s, elem := c.site, csharp.Element(collection)
	var collect collector
	if elem != nil {
		collect = s.collector(collection, elem)
	}
	if collect == nil {
		c.err = fmt.Errorf("%s cannot be called from Go", csharp.MethodName(c.method))
		return nil
	}
	var takes []func(*conversion) (cell, error)
	for _, shape := range shapes {
		takes = append(takes, c.take(s.inbound(shape, elem)))
	}
	variable := variableOf(elem)
	return func(v *conversion) (cell, error) {
		array := v.keep(v.t.NewArray(elem.Vector(), len(takes), 0))
		for i, take := range takes {
			value, err := take(v)
			if err != nil {
				return 0, err
			}
			v.store(variable, elementAt(*array, i), value)
		}
		return collect(v, *array), nil
	}
}

func (c *candidate) planArgument(shape *plain.Shape, param csharp.Param) func(*conversion) (cell, error) {
	s, t := c.site, param.Type
	back := change{place: len(c.args), fill: len(c.fills)}
	if t.Kind == types.ByRef {
		plan := s.referenceIn(shape, param)
		if plan.err == nil && !param.In && shape.Kind == plain.Pointer {
			out := s.outbound(shape.Elem, t.Elem)
			back.write = func(v *conversion, array cell) error {
				return v.give(out, v.load(out.variable, v.keep(array), abi.ElementsOffset))
			}
			plan.err, c.changes = out.err, append(c.changes, back)
		}
		return c.take(plan)
	}
	plan, slice := s.inbound(shape, t), shape
	if shape.Kind == plain.Pointer {
		slice = shape.Elem
	}
	if plan.err == nil && t.IsCore("System", "Span`1") && slice.Kind == plain.Slice && (slice != shape || slice.Length < 0) {
		out := s.outbound(slice, t.Args[0].Vector())
		back.write = func(v *conversion, array cell) error { return v.give(out, array) }
		c.changes = append(c.changes, back)
	}
	take := c.take(plan)
	if !param.Variadic || shape.Kind != plain.Slice || !t.IsReference() || plan.err != nil {
		return take
	}
	// Go has nil where C# has no arguments.
	none := c.planExpansion(t, nil)
	return func(v *conversion) (cell, error) {
		value, err := take(v)
		if value == 0 && err == nil {
			return none(v)
		}
		return value, err
	}
}

var errNeedsPointer = errors.New("a ref or out parameter needs a pointer to a variable")

// referenceIn plans an in, ref or out parameter. A nil for an out parameter drops its value.
func (b *Binder) referenceIn(s *plain.Shape, param csharp.Param) *inbound {
	t := param.Type.Elem
	p := &inbound{variable: variableOf(param.Type)}
	switch {
	case t.IsByRefLike():
		p.err = cannotUse(s, param.Type)
		return p
	case !param.In && s.Kind != plain.Pointer && s.Kind != plain.Any && (!param.Out || s.Kind != plain.Null):
		p.err = errNeedsPointer
		return p
	}
	pointed, held := !param.In && s.Kind == plain.Pointer, variableOf(t)
	if pointed {
		s = s.Elem
	}
	value := &inbound{leaf: true, read: func(c *conversion) (cell, error) {
		c.skip(&c.Reader, s)
		return c.zero(held), nil
	}}
	if !param.Out {
		value = b.inbound(s, t)
	} else if natural := b.naturalType(s, 0); natural != t {
		value.cost = resizeFit + oneIf(s.Kind != plain.Int || t != b.known.Int32)
	}
	p.err, p.cost = value.err, value.cost
	p.read = func(c *conversion) (cell, error) {
		if pointed && !c.Bool() {
			return 0, errNeedsPointer
		}
		start, err := c.take(value)
		if err != nil {
			return 0, err
		}
		return c.reference(held, start), nil
	}
	return p
}

func (c *candidate) run(v *conversion, this *abi.Object) (Pending, error) {
	if c.result.err != nil {
		return Pending{}, c.result.err
	}
	args := v.cells(len(c.fills))
	for i, fill := range c.fills {
		if fill == nil {
			continue
		}
		value, err := fill(v)
		if err != nil {
			return Pending{}, err
		}
		v.hold(&args[i], c.invoker.params[i], value)
	}
	if this != nil {
		args[0] = *this
	}
	var value cell
	if c.constructs {
		value = v.unbox(c.result.variable, c.invoker.construct(v, c.method.Owner, args))
	} else {
		value = c.invoker.call(v, args...)
	}
	if c.site.Echo {
		value = args[len(args)-1]
	}
	if len(c.changes) > 0 {
		held := v.cells(1)
		v.hold(&held[0], c.result.variable, value)
		if err := c.writeChanges(v, args); err != nil {
			return Pending{}, err
		}
		value = held[0]
	}
	v.out.AppendNil()
	if c.result.await != nil {
		return c.result.start(v, value)
	}
	return Pending{}, c.result.write(v, value)
}

func (c *candidate) writeChanges(v *conversion, args []cell) error {
	for _, back := range c.changes {
		if args[back.fill] == 0 || abi.Length(args[back.fill]) == 0 {
			continue
		}
		v.out.AppendCount(back.place)
		if err := back.write(v, args[back.fill]); err != nil {
			return c.inArgument(back.place, err)
		}
	}
	return nil
}
