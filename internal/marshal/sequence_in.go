package marshal

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

func elementOffset(array abi.Object, i int) int {
	return abi.ElementsOffset + i*abi.TableOf(array).ComponentSize()
}

func elementAt(array abi.Object, i int) native.Addr { return array.Add(elementOffset(array, i)) }

func elementsOf[T any](array abi.Object) []T {
	return native.Slice[T](abi.Elements(array), abi.Length(array))
}

func (c *conversion) copyElements(to, from native.Addr, count int, elem *types.Type) {
	shape := elem.Shape()
	c.t.CopyValue(to, from, &abi.Shape{Size: int32(count) * shape.Size, Traced: shape.Traced})
}

// truncated returns the first elements of an array.
func (c *conversion) truncated(array *abi.Object, count int) abi.Object {
	if count == abi.Length(*array) {
		return *array
	}
	class := c.t.TypeOf(*array)
	shorter := c.t.NewArray(class, count, 0)
	c.copyElements(abi.Elements(shorter), abi.Elements(*array), count, class.Elem)
	return shorter
}

func hasStringKeys(s *plain.Shape) bool {
	return s.Kind == plain.Map && s.Elem.Fields[0].Shape.Kind == plain.String
}

// isSetOf reports whether s is a map[T]bool that stands for a collection of the type elem.
func isSetOf(s *plain.Shape, elem *types.Type) bool {
	return s.Kind == plain.Map && s.Elem.Fields[1].Shape.Kind == plain.Bool && !csharp.IsPair(elem) && elem != elem.Loader().Known.Object
}

func (b *Binder) sequenceIn(p *inbound, s *plain.Shape, to *types.Type) error {
	elem := csharp.Element(to)
	switch {
	case isGuid(to) && isUUID(s):
		guidIn(p, to)
		return nil
	case csharp.IsTuple(to) && s.Kind == plain.Slice:
		return b.sliceAsTupleIn(p, s, to)
	case elem == nil && hasStringKeys(s) && isRecord(to) && csharp.IsConstructible(to) && !csharp.IsTuple(to):
		b.mapAsRecordIn(p, s, to)
		return nil
	case elem == nil, to.IsAbstract() && len(to.Args) == 0, s.Kind == plain.Map && !csharp.IsPair(elem) && !isSetOf(s, elem):
		return cannotUse(s, to)
	}
	e := &elements{shape: s.Elem, flagged: isSetOf(s, elem)}
	if e.flagged {
		e.shape = s.Elem.Fields[0].Shape
	}
	e.plan, e.packed = b.inbound(e.shape, elem), !e.flagged && sameBits(e.shape.Kind, scalarKind(elem))
	if e.plan.err != nil {
		return plain.Within("an element", e.plan.err)
	}
	collect := b.collector(to, elem)
	if collect == nil {
		return cannotUse(s, to)
	}
	own := arrayFit + collectionRank(s, to)
	p.cost = own + e.plan.cost
	p.judge = func(c *conversion, r plain.Reader) int { return own + e.worstCost(c, r) }
	p.read = func(c *conversion) (cell, error) {
		count := c.Count()
		if count < 0 && !to.IsValueType() {
			return 0, nil
		}
		array, err := e.read(c, max(count, 0))
		if err != nil {
			return 0, err
		}
		return collect(c, array), nil
	}
	return nil
}

// collectionRank prefers an array for a slice, and a set or dictionary for a map. A span comes last, since it cannot be kept.
func collectionRank(s *plain.Shape, to *types.Type) int {
	isSet := csharp.Implemented(to, csharp.Collections, "ISet`1") != nil
	switch {
	case to.IsSpan() || csharp.IsMemory(to):
		return 3 + oneIf(!to.IsSpan()) + 2*oneIf(!strings.HasPrefix(to.Name, "ReadOnly"))
	case s.Kind == plain.Slice && to.Kind == types.Vector, s.Kind != plain.Slice && (isSet || to.IsCore(csharp.Collections, "Dictionary`2")):
		return 0
	}
	return 1 + oneIf(to.IsCore(csharp.Collections, "IEnumerable`1") || isSet)
}

// elements reads those of a sequence into an array.
type elements struct {
	shape *plain.Shape
	plan  *inbound
	// packed says that the bytes can be copied, and flagged that a Bool after each element says whether it counts.
	packed, flagged bool
}

func (e *elements) worstCost(c *conversion, r plain.Reader) (worst int) {
	count := r.Count()
	if count <= 0 || e.plan.judge == nil {
		return e.plan.cost
	}
	for range count {
		worst = max(worst, e.plan.costOf(c, r))
		c.skip(&r, e.shape)
		r.Bytes(oneIf(e.flagged))
	}
	return worst
}

func (e *elements) read(c *conversion, count int) (abi.Object, error) {
	array, filled := c.keep(c.t.NewArray(e.plan.typ.Vector(), count, 0)), 0
	if e.packed {
		data := c.Bytes(count * e.shape.Kind.Size())
		copy(abi.Elements(*array).Bytes(len(data)), data)
		return *array, nil
	}
	for i := range count {
		value, err := c.take(e.plan)
		if err != nil {
			return 0, plain.InElement(i, err)
		}
		if !e.flagged || c.Bool() {
			c.store(e.plan.variable, elementAt(*array, filled), value)
			filled++
		}
	}
	return c.truncated(array, filled), nil
}

func (b *Binder) sliceAsTupleIn(p *inbound, s *plain.Shape, to *types.Type) error {
	items := itemsShape(s, to)
	plan := b.inbound(items, to)
	p.cost = textFit
	p.read = func(c *conversion) (cell, error) {
		if count := c.Count(); count != len(items.Fields) {
			return 0, fmt.Errorf("cannot use %d elements as %s", max(count, 0), csharp.Name(to))
		}
		return c.take(plan)
	}
	return plan.err
}

// A collector makes a collection from a new array.
type collector = func(c *conversion, array abi.Object) cell

// collector returns nil for a type that a collection expression could not make either.
func (b *Binder) collector(to, elem *types.Type) collector {
	list := b.collection("List`1", elem)
	growable := to.IsCore(csharp.Collections, "ICollection`1") || to.IsCore(csharp.Collections, "IList`1")
	switch {
	case to.IsSpan() || elem.Vector().CanCastTo(to) && !growable:
		return func(_ *conversion, array abi.Object) cell { return array }
	case list.CanCastTo(to):
		items, size := fieldOffset(list.Field("_items")), fieldAt[int32](list, "_size")
		return func(c *conversion, array abi.Object) cell {
			kept := c.keep(array)
			o := c.t.New(list)
			c.t.Heap.WriteRef(o.Add(items), *kept)
			*size(o) = int32(abi.Length(*kept))
			return o
		}
	case to.IsInterface() && b.collection("HashSet`1", elem).CanCastTo(to):
		to = b.collection("HashSet`1", elem)
	case to.IsInterface() && csharp.IsPair(elem) && b.collection("Dictionary`2", elem.Args...).CanCastTo(to):
		to = b.collection("Dictionary`2", elem.Args...)
	}
	if create := collectionBuilder(to); create != nil {
		in := b.invoker(create)
		return func(c *conversion, array abi.Object) cell { return in.call(c, array) }
	}
	if !csharp.IsConstructible(to) {
		return nil
	}
	return b.constructingCollector(to, elem)
}

func (b *Binder) constructingCollector(to, elem *types.Type) collector {
	var empty *invoker
	for _, m := range csharp.Constructors(to) {
		switch params := m.Sig().Params; {
		case len(params) == 1 && csharp.Element(params[0]) == elem && elem.Vector().CanCastTo(params[0]) && !params[0].IsCore(csharp.Collections, "IList`1"):
			return b.constructing(m)
		case len(params) == 0:
			empty = b.invoker(m)
		}
	}
	face := b.collection("ICollection`1", elem)
	if empty == nil || !to.CanCastTo(face) {
		return nil
	}
	add := b.adder(face)
	return func(c *conversion, array abi.Object) cell {
		elements := c.keep(array)
		collection := c.keep(empty.construct(c, to, c.cells(1)))
		add(c, collection, elements)
		return *collection
	}
}

// adder returns a function that adds an array's elements to an ICollection.
func (b *Binder) adder(face *types.Type) func(c *conversion, collection, array *abi.Object) {
	add := b.invoker(face.Method("Add", 1))
	return func(c *conversion, collection, array *abi.Object) {
		for i := range abi.Length(*array) {
			element := c.loadArgument(add.params[1], array, elementOffset(*array, i))
			add.call(c, *collection, element)
		}
	}
}

// collectionBuilder returns the method that a type's attribute names for making it from a span, or nil.
func collectionBuilder(t *types.Type) *types.Method {
	if t.Def == nil {
		return nil
	}
	img := t.Module.Image
	attribute, found := img.FindAttribute(t.Token, "System.Runtime.CompilerServices", "CollectionBuilderAttribute")
	if !found {
		return nil
	}
	args := img.Arguments(attribute)
	qualified, _ := args.SerString()
	name, _ := args.SerString()
	typeName, _, _ := strings.Cut(qualified, ",")
	builder, err := csharp.ParseType(t.Module, typeName)
	if err != nil {
		return nil
	}
	for _, m := range csharp.Overloads(builder, name, true)[0] {
		if params := m.Sig().Params; len(m.Args) != len(t.Args) || len(params) != 1 || !params[0].IsSpan() {
			continue
		}
		if len(m.Args) > 0 {
			m = m.Instantiate(t.Args...)
		}
		if m.Sig().Params[0].Args[0] == csharp.Element(t) && m.Sig().Result.CanCastTo(t) {
			return m
		}
	}
	return nil
}
