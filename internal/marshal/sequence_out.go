package marshal

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

func (b *Binder) sequenceOut(s *plain.Shape, from *types.Type) (writer, error) {
	elem := csharp.Element(from)
	switch {
	case isGuid(from) && isUUID(s):
		return guidOut, nil
	case csharp.IsTuple(from) && s.Kind == plain.Slice:
		items := itemsShape(s, from)
		plan := b.outbound(items, from)
		return func(c *conversion, tuple cell) error {
			c.out.AppendCount(len(items.Fields))
			return c.give(plan, tuple)
		}, plan.err
	case elem == nil && hasStringKeys(s) && isRecord(from) && !isVague(from) && simpleKind(from) == plain.Invalid:
		return b.recordAsMapOut(s, from)
	case elem == nil && csharp.AsyncElement(from) != nil:
		return nil, fmt.Errorf("%w: it needs an iter.Seq2[T, error]", cannotStore(from, s))
	case elem == nil || elem.IsByRefLike():
		return nil, cannotStore(from, s)
	}
	shape, flagged := s.Elem, isSetOf(s, elem)
	if flagged {
		shape = s.Elem.Fields[0].Shape
	}
	plan, packed, gather := b.outbound(shape, elem), !flagged && sameBits(scalarKind(elem), shape.Kind), b.gatherer(from, elem)
	if plan.err != nil {
		return nil, plain.Within("an element", plan.err)
	}
	write := func(c *conversion, o cell) error {
		elements, count := gather(c, o)
		c.out.AppendCount(count)
		if packed {
			return c.appendBytes(abi.Elements(elements).Bytes(count * shape.Kind.Size()))
		}
		array := c.keep(elements)
		for i := range count {
			if err := c.give(plan, c.load(plan.variable, array, elementOffset(*array, i))); err != nil {
				return plain.InElement(i, err)
			}
			if flagged {
				c.out.AppendBool(true)
			}
		}
		return nil
	}
	if from.Namespace == "System.Collections.Immutable" && from.Name == "ImmutableArray`1" {
		return orDefault(s, write), nil
	}
	return write, nil
}

// orDefault takes for null a struct whose only field is.
func orDefault(s *plain.Shape, write writer) writer {
	write = orNull(s, write)
	return func(c *conversion, box cell) error {
		if *firstField[abi.Object](box) == 0 {
			box = 0
		}
		return write(c, box)
	}
}

func (c *conversion) appendBytes(data []byte) error {
	if err := c.makeRoom(len(data), startOf(data)); err != nil {
		return err
	}
	c.out.Data = append(c.out.Data, data...)
	return nil
}

// gatherer returns a function that gives an array which starts with the elements of a sequence.
// The guest enumerates it, in one call and within its own limits.
func (b *Binder) gatherer(from, elem *types.Type) func(c *conversion, o abi.Object) (array abi.Object, count int) {
	whole := func(_ *conversion, array abi.Object) (abi.Object, int) { return array, abi.Length(array) }
	if from.Kind == types.Vector {
		return whole
	}
	if csharp.IsMemory(from) {
		toArray := b.invoker(from.Method("ToArray", 0))
		return func(c *conversion, o abi.Object) (abi.Object, int) { return whole(c, toArray.call(c, o)) }
	}
	list := b.collection("List`1", elem)
	items, size, toList := fieldAt[abi.Object](list, "_items"), fieldAt[int32](list, "_size"), b.lister(from, list)
	return func(c *conversion, o abi.Object) (abi.Object, int) {
		class := c.t.TypeOf(o)
		if class == elem.Vector() {
			return whole(c, o)
		}
		if class != list {
			o = toList(c, o)
		}
		array := *items(o)
		return array, min(int(*size(o)), abi.Length(array)) // another thread may be adding to it
	}
}

func (b *Binder) lister(from, list *types.Type) func(*conversion, cell) cell {
	if generic := b.collection("IEnumerable`1", list.Args...); from.CanCastTo(generic) {
		return b.constructing(list.FindMethod(".ctor", generic))
	}
	sequence, cursor := b.rt.CoreType("System.Collections.IEnumerable"), b.rt.CoreType("System.Collections.IEnumerator")
	var code ilgen.Builder
	code.Locals(list, cursor)
	code.Emit(`
		newobj $new; stloc.0
		ldarg.0; callvirt $start; stloc.1
	next:
		ldloc.1; callvirt $step; brfalse done
		ldloc.0; ldloc.1; callvirt $current; call $add
		br next
	done:
		ldloc.0; ret`, ilgen.Named{
		"new": list.DefaultConstructor(), "add": list.Method("Add", 1),
		"start": sequence.Method("GetEnumerator", 0), "step": cursor.Method("MoveNext", 0), "current": cursor.Method("get_Current", 0),
	})
	in := b.invoker(b.rt.NewStub(list, "<ToList>", b.rt.Loader.NewSignature(nil, list, sequence), code.Body()))
	return func(c *conversion, o cell) cell { return in.call(c, o) }
}
