package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// stripTurns is how many turns a loop takes between two polls.
	stripTurns = 1 << 12
	// maxStripCost is the largest loop that a poll on each turn would slow.
	maxStripCost = maxRepeatedCost + 8
)

// stripLoops takes the poll out of a small counted loop. The loop then stops
// after a strip of its turns, and a new loop around it polls and starts the next.
func (o *Optimizer) stripLoops() (changed bool) {
	for _, l := range o.simpleLoops() {
		c, ok := l.count()
		if !ok || l.usualTurns() < minVersionTurns {
			continue
		}
		if poll := l.costlyPoll(); poll != nil {
			o.strip(&l, c, poll)
			changed = true
		}
	}
	return changed
}

// costlyPoll returns the poll of a loop that is small and calls nothing, or nil.
func (l *simpleLoop) costlyPoll() (poll *ir.Value) {
	cost := 0
	for _, b := range l.Blocks {
		cost += copyCost(b)
		if cost > maxStripCost || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Call }) {
			return nil
		}
		if poll == nil && l.runsEveryTurn(b) {
			poll = firstPoll(b)
		}
	}
	return poll
}

func (o *Optimizer) strip(l *simpleLoop, c count, poll *ir.Value) {
	p := o.enter(l)
	end := c.limit
	if c.cond&ir.Equal != 0 {
		end = p.emit(ir.Add, abi.I32, end, o.f.Const(abi.I32, c.direction()))
	}
	start, test := o.f.SplitEdge(p.block, 0), l.last.Last()
	out := 1 - slices.Index(l.last.Succs, l.Header)
	again := o.f.SplitEdge(l.last, out)
	start.Region, start.Cold, again.Cold = poll.Block.Region, false, false
	again.Values = again.Values[:0]
	outer := again.Append(o.f.NewValue(ir.Branch, abi.Void, c.next, c.limit))
	outer.Cond, outer.Int, outer.Pos = c.cond.Negated(abi.I32), ir.Certain-1, test.Pos
	again.Link(start)

	for _, phi := range l.Header.Phis() {
		resumed := start.InsertBeforeLast(o.f.NewValue(ir.Phi, phi.Type, phi.Args[l.entry], phi.Args[l.back]))
		resumed.Flags, resumed.Pos, phi.Args[l.entry] = phi.Flags&ir.NonNegative, phi.Pos, resumed
	}
	start.InsertBeforeLast(o.copyValue(poll))
	discard(poll)

	// The strip ends no later than the loop does, so it matters only to speed if either bound wraps around.
	stays := ir.Less
	if c.falls() {
		stays = ir.Greater
	}
	length := p.emit(ir.Mul, abi.I32, c.step, o.f.Const(abi.I32, stripTurns))
	p.block = start
	full := p.emit(ir.Add, abi.I32, p.first(c.counter), length)
	test.SetArgs(c.next, ir.Builder{Func: o.f, Emitter: p}.Choose(stays, full, end, full, end))
	test.Cond = stays
	if out == 0 {
		test.Cond = stays.Negated(abi.I32)
	}
}

func (c *count) direction() int64 {
	if c.falls() {
		return -1
	}
	return 1
}
