package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

func pop[T any](s *[]T) T {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

func resolveArgs(v *ir.Value) {
	for i, a := range v.Args {
		if a.Op == ir.Alias {
			v.Args[i] = a.Resolved()
		}
	}
}

// discard deletes a value that nothing uses.
func discard(v *ir.Value) { v.Op, v.Flags, v.Args = ir.Invalid, 0, nil }

func isGone(v *ir.Value) bool { return v.Op == ir.Invalid || v.Op == ir.Alias }

// sweep takes replaced and deleted values out of their blocks, and redirects their uses.
func (o *Optimizer) sweep() {
	for _, b := range o.f.Blocks {
		kept := 0
		for i, v := range b.Values {
			if isGone(v) {
				v.Block = nil
				continue
			}
			resolveArgs(v)
			if kept != i { // a store of a pointer is dear while Go collects
				b.Values[kept] = v
			}
			kept++
		}
		b.Values = b.Values[:kept]
	}
}

// A builder adds values to a block, folding them as it goes.
type builder struct {
	f     *ir.Func
	block *ir.Block
	pos   ir.Pos
	taken []*ir.Value
}

// rebuild empties b and calls visit with each of its values, which stays, after
// whatever visit has emitted, unless it is gone by then.
func (e *builder) rebuild(b *ir.Block, visit func(*ir.Value)) {
	e.taken = append(e.taken[:0], b.Values...)
	e.block, b.Values = b, b.Values[:0]
	for _, v := range e.taken {
		e.pos = v.Pos
		resolveArgs(v)
		if visit(v); isGone(v) {
			v.Block = nil
		} else {
			b.Append(v)
		}
	}
}

func (e *builder) add(v *ir.Value) *ir.Value {
	v.Pos = e.pos
	if folded := e.f.Fold(v); folded != v {
		return folded
	}
	return e.block.Append(v)
}

func (e *builder) emit(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return e.add(e.f.NewValue(op, t, args...))
}

// withConst emits x op n, for an n of the type of x.
func (e *builder) withConst(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return e.emit(op, x.Type, x, e.f.Const(x.Type, n))
}

func (e *builder) shift(op ir.Op, x *ir.Value, count int32) *ir.Value {
	return e.emit(op, x.Type, x, e.f.Const(abi.I32, int64(count)))
}

// narrow returns x as a load of the given kind would, had x been stored.
func (e *builder) narrow(kind abi.Kind, x *ir.Value) *ir.Value {
	if !kind.IsSmall() {
		return x
	}
	v := e.f.NewValue(ir.Narrow, abi.I32, x)
	v.Mem = kind
	return e.add(v)
}

// reinterpret returns the bits of x as a t, which is of the same size.
func (e *builder) reinterpret(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case x.StandsFor(t):
		return x
	case ir.IsWord(t) && ir.IsWord(x.Type):
		return e.emit(ir.Cast, t, x)
	case t.IsTraced() || x.Type.IsTraced():
		return e.reinterpret(t, e.reinterpret(abi.I64, x))
	}
	return e.emit(ir.Bitcast, t, x)
}

func newLoad(f *ir.Func, base *ir.Value, at abi.Part) *ir.Value {
	v := f.NewValue(ir.Load, at.Kind.Widened(), base)
	v.Mem, v.Int = at.Kind, int64(at.Offset)
	return v
}

func newStore(f *ir.Func, base *ir.Value, at abi.Part, x *ir.Value) *ir.Value {
	v := f.NewValue(ir.Store, abi.Void, base, x)
	v.Mem, v.Int = at.Kind, int64(at.Offset)
	return v
}

// mayThrow reports whether b's region matters. It does to a poll, at which a thread can be aborted.
func mayThrow(b *ir.Block) bool {
	return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.MayThrow() || v.Op == ir.Poll })
}

// isCycleHead reports whether an edge leads back to b.
func isCycleHead(g *ir.Graph, b *ir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return g.Index(pred) >= g.Index(b) })
}

// A scopeStack follows a walk in the dominator tree's preorder, and remembers
// how long an undo log was on entry to each enclosing block.
type scopeStack []scope

type scope struct {
	block *ir.Block
	mark  int
}

// enter returns the length to which the log, now of the given length, must be undone for b.
func (s *scopeStack) enter(g *ir.Graph, b *ir.Block, length int) int {
	for len(*s) > 0 && (*s)[len(*s)-1].block != g.Idom(b) {
		length = pop((*[]scope)(s)).mark
	}
	*s = append(*s, scope{b, length})
	return length
}
