package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A simpleLoop is hot and innermost, has one way in and one way back, and makes no call as a rule.
type simpleLoop struct {
	loopView
	entry, back int // indexes in Header.Preds
}

func (o *Optimizer) simpleLoops() (found []simpleLoop) {
	for _, loop := range o.loopNest().All {
		if loop.Height > 0 || loop.Header.Cold || len(loop.Header.Preds) != 2 {
			continue
		}
		if l := newSimpleLoop(o.view(loop)); !l.makesCalls() {
			found = append(found, l)
		}
	}
	return found
}

func newSimpleLoop(l loopView) simpleLoop {
	if l.last == l.Header.Preds[0] {
		return simpleLoop{loopView: l, entry: 1}
	}
	return simpleLoop{loopView: l, back: 1}
}

// stepOf returns what an induction variable gains on each turn, or nil if v is not one.
func (l *simpleLoop) stepOf(v *ir.Value) *ir.Value {
	if v.Op != ir.Phi || v.Block != l.Header || !isNumber(v) {
		return nil
	}
	if next := v.Args[l.back].Resolved(); next.Op == ir.Add {
		for i, a := range next.Args {
			if step := next.Args[1-i].Resolved(); a == v && l.isInvariant(step) && isNumber(step) {
				return step
			}
		}
	}
	return nil
}

func isNumber(v *ir.Value) bool { return v.Type == abi.I32 || v.Type == abi.I64 }

// keepsValue reports whether v extends a number that is not negative.
func keepsValue(v *ir.Value) bool {
	return v.Op == ir.ExtendU && (v.Flags&ir.Exact != 0 || v.Args[0].Flags&ir.NonNegative != 0)
}

// maxLinearDepth bounds how far isLinear looks.
const maxLinearDepth = 6

// isLinear reports whether the number v gains the same on every turn, modulo its width.
func (l *simpleLoop) isLinear(v *ir.Value, depth int) bool {
	switch resolveArgs(v); {
	case !isNumber(v) || depth == 0:
		return false
	case l.isInvariant(v):
		return true
	}
	switch v.Op {
	case ir.Phi:
		return l.stepOf(v) != nil
	case ir.Add, ir.Sub:
	case ir.Mul:
		if !slices.ContainsFunc(v.Args, l.isInvariant) {
			return false
		}
	case ir.Shl:
		if v.Args[1].Op != ir.Const {
			return false
		}
	case ir.ExtendU:
		// Two numbers that are not negative differ by less than would wrap.
		if !keepsValue(v) || !l.runsEveryTurn(v.Block) {
			return false
		}
	default:
		return false
	}
	return !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !l.isLinear(a, depth-1) })
}

// A preheader computes, before a loop, what follows from its linear values.
type preheader struct {
	*simpleLoop
	f     *ir.Func
	block *ir.Block
	made  []*ir.Value
}

// enter puts an empty block on the way into l.
func (o *Optimizer) enter(l *simpleLoop) *preheader {
	from := l.Header.Preds[l.entry]
	o.graphChanged()
	return &preheader{simpleLoop: l, f: o.f, block: o.f.SplitEdge(from, slices.Index(from.Succs, l.Header))}
}

// emit folds an operation, and makes it only once.
func (p *preheader) emit(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return p.Emit(p.f.NewValue(op, t, args...))
}

// Emit implements ir.Emitter.
func (p *preheader) Emit(v *ir.Value) *ir.Value {
	if folded := p.f.Fold(v); folded != v {
		return folded
	}
	if i := slices.IndexFunc(p.made, func(w *ir.Value) bool { return equal(v, w) }); i >= 0 {
		return p.made[i]
	}
	v.Pos, p.made = p.block.Last().Pos, append(p.made, v)
	return p.block.InsertBeforeLast(v)
}

func (p *preheader) extend(v *ir.Value) *ir.Value { return p.emit(ir.Extend, abi.I64, v) }

// first returns what the linear value v is on the first turn.
func (p *preheader) first(v *ir.Value) *ir.Value {
	switch v = v.Resolved(); {
	case p.isInvariant(v):
		return v
	case v.Op == ir.Phi:
		return v.Args[p.entry].Resolved()
	case v.Op == ir.ExtendU:
		return p.extend(p.first(v.Args[0]))
	}
	return p.emit(v.Op, v.Type, p.first(v.Args[0]), p.first(v.Args[1]))
}

// stride returns what the linear value v gains on each turn.
func (p *preheader) stride(v *ir.Value) *ir.Value {
	switch v = v.Resolved(); {
	case p.isInvariant(v):
		return p.f.Const(v.Type, 0)
	case v.Op == ir.Phi:
		return p.stepOf(v)
	case v.Op == ir.ExtendU:
		return p.extend(p.stride(v.Args[0]))
	}
	x, y := v.Args[0].Resolved(), v.Args[1].Resolved()
	switch {
	case v.Op == ir.Add || v.Op == ir.Sub:
		y = p.stride(y)
	case !p.isInvariant(y):
		x, y = y, x
	}
	return p.emit(v.Op, v.Type, p.stride(x), y)
}

// newInduction adds a variable to the loop, and returns it and its value for the next turn.
func (p *preheader) newInduction(t ir.Type, start, step *ir.Value) (phi, next *ir.Value) {
	phi = p.f.NewValue(ir.Phi, t, start, start)
	phi.Block, phi.Pos = p.Header, p.Header.Values[0].Pos
	p.Header.Values = slices.Insert(p.Header.Values, 0, phi)
	next = p.last.InsertBeforeLast(p.f.NewValue(ir.Add, t, phi, step))
	phi.Args[p.back], next.Pos = next, p.last.Last().Pos
	return phi, next
}

// A count is how a loop ends: it goes on while next, an I32 counter plus its step, is cond limit.
type count struct {
	counter, step, next, limit *ir.Value
	cond                       ir.Cond
}

// count matches the test at the bottom of the loop. A step that is no constant must turn out to be positive.
func (l *simpleLoop) count() (c count, ok bool) {
	test := l.last.Last()
	if test.Op != ir.Branch || test.Args[0].Type != abi.I32 {
		return c, false
	}
	c.next, c.limit, c.cond = test.Args[0].Resolved(), test.Args[1].Resolved(), test.Cond
	out := l.last.Succs[1]
	if out == l.Header {
		out, c.cond = l.last.Succs[0], c.cond.Negated(abi.I32)
	}
	if l.isInvariant(c.next) {
		c.next, c.limit, c.cond = c.limit, c.next, c.cond.Swapped()
	}
	phis := l.Header.Phis()
	i := slices.IndexFunc(phis, func(phi *ir.Value) bool { return phi.Args[l.back] == c.next })
	if i < 0 || !l.isInvariant(c.limit) || l.nest.Contains(l.Loop, out) {
		return c, false
	}
	c.counter, c.step = phis[i], l.stepOf(phis[i])
	switch {
	case c.step == nil:
		return c, false
	case c.cond == ir.NotEqual:
		return c, c.step.IsConst(1) || c.step.IsConst(-1)
	case c.falls():
		return c, c.cond&^ir.Equal == ir.Greater
	}
	return c, c.cond&^ir.Equal == ir.Less && !c.step.IsConst(0)
}

func (c *count) falls() bool { return c.step.Op == ir.Const && c.step.Int < 0 }
