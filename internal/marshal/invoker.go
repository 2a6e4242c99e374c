package marshal

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An invoker calls a method with cells. The `this` of a struct is its box.
type invoker struct {
	sig    *types.Signature
	layout *abi.Call
	code   native.Addr // the word that holds it
	params []*variable // `this` first
	result *variable   // nil for void
}

func (b *Binder) invoker(m *types.Method) *invoker {
	if !m.IsStatic() && m.IsVirtual() && !m.Owner.IsValueType() {
		m = b.rt.Dispatching(m)
	}
	in := &invoker{sig: m.Sig(), layout: m.Sig().Call(), code: b.rt.Cell(m).Addr}
	for _, t := range in.sig.Arguments() {
		in.params = append(in.params, variableOf(t))
	}
	if in.sig.Result != b.known.Void {
		in.result = variableOf(in.sig.Result)
	}
	return in
}

func (in *invoker) call(c *conversion, args ...cell) cell {
	words := c.words[:0]
	for i, arg := range args {
		switch v := in.params[i]; {
		case v.span:
			words = c.appendSpan(words, arg)
		case v.scalar == abi.Void:
			words = vm.AppendParts(words, v.shape, arg+abi.FieldsOffset)
		case v.scalar != abi.ByRef:
			words = append(words, arg)
		case i == 0 && in.sig.HasThis:
			words = append(words, arg+abi.FieldsOffset)
		default:
			words = append(words, abi.Elements(arg))
		}
	}
	if in.result != nil && in.result.scalar == abi.Void {
		return c.t.ApplyWords(in.code.Load(), in.sig, words)
	}
	return c.t.InvokeAt(in.code.Load(), in.layout, words...)[0]
}

func (c *conversion) appendSpan(words []native.Addr, covered abi.Object) []native.Addr {
	switch {
	case covered == 0:
		return append(words, 0, 0)
	case c.t.TypeOf(covered) == c.known.String:
		return append(words, covered+abi.CharsOffset, native.Addr(abi.Length(covered)))
	}
	return append(words, abi.Elements(covered), native.Addr(abi.Length(covered)))
}

// construct runs a constructor on a new object. Args[0] is a cell for that, and the rest are roots.
func (in *invoker) construct(c *conversion, class *types.Type, args []cell) abi.Object {
	args[0] = c.t.New(class) // only now, or its finalizer would run although an argument was refused
	c.t.Keep(&args[0])
	in.call(c, args...)
	return args[0]
}

// constructing returns a function that makes an object of one argument.
func (b *Binder) constructing(constructor *types.Method) func(*conversion, cell) cell {
	in := b.invoker(constructor)
	return func(c *conversion, arg cell) cell {
		args := c.cells(2)
		c.hold(&args[1], in.params[1], arg)
		return in.construct(c, constructor.Owner, args)
	}
}
