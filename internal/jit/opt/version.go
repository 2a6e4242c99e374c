package opt

import (
	"math"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

const (
	// maxVersionCost is the largest loop that gets a fast copy, and versionBudget bounds them all together.
	maxVersionCost = 100
	versionBudget  = 1000
	// maxRepeatedCost bounds the turns of an unrolled copy together, and maxRepeats counts them.
	maxRepeatedCost = 64
	maxRepeats      = 4
	// A loop that was seen to take fewer turns than these is not worth a copy, or not worth unrolling.
	minVersionTurns = 8
	minRepeatTurns  = 24
)

// A version is the plan for a loop's fast copy.
type version struct {
	simpleLoop
	count
	tests   []rangeTest // what the copy does without
	repeats int         // how many turns of the loop make one of the copy

	start *ir.Block // leads into the copy
	// lastLimit is the limit up to which that many turns are left.
	lastLimit *ir.Value
}

// A rangeTest is a Check, or a Branch to a cold way out, that a linear index is below an invariant length.
type rangeTest struct{ v, index, length *ir.Value }

// versionLoops puts a fast copy before a counted loop, for when tests at the
// start show that no index can leave its range. A small copy does several turns
// at once. The loop itself stays as it is, for the turns that are left over and
// for when a test fails, so whatever is thrown is thrown by it.
func (o *Optimizer) versionLoops() bool {
	var versions []*version
	var plans []duplication
	budget := versionBudget
	for _, l := range o.simpleLoops() {
		if v, cost := planVersion(l); v != nil && cost <= budget {
			versions, budget = append(versions, v), budget-cost
		}
	}
	for _, v := range versions {
		o.guard(v)
		plans = append(plans, duplication{blocks: v.Blocks})
	}
	return o.copyApart(plans, func(c *copier) {
		for _, v := range versions {
			v.build(c)
			v.expectFewTurns()
		}
	})
}

func planVersion(l simpleLoop) (v *version, cost int) {
	c, ok := l.count()
	if !ok || l.usualTurns() < minVersionTurns {
		return nil, 0
	}
	v = &version{simpleLoop: l, count: c, repeats: 1}
	straight := c.step.Op == ir.Const && l.usualTurns() >= minRepeatTurns
	for _, b := range l.Blocks {
		if cost += copyCost(b); cost > maxVersionCost || hasConvergent(b) {
			return nil, 0
		}
		ends := b == l.last || b.Last().Op == ir.Jump
		for _, x := range b.Values {
			if test, ok := v.rangeTestOf(x); ok {
				v.tests, ends = append(v.tests, test), ends || x.Op == ir.Branch
			}
			straight = straight && (x.Op == ir.Poll || !x.Op.Is(ir.Safepoint))
		}
		straight = straight && ends
	}
	cost -= len(v.tests)
	for straight && v.repeats < maxRepeats && 2*v.repeats*cost <= maxRepeatedCost {
		v.repeats *= 2
	}
	if len(v.tests) == 0 && v.repeats == 1 {
		return nil, 0
	}
	return v, cost * v.repeats
}

// usualTurns is how often the loop goes round by its profile. Without one, it is taken to be often.
func (l *simpleLoop) usualTurns() float32 {
	leaves := oddsOf(l.last)
	if leaves != 0 && l.last.Succs[0] == l.Header {
		leaves = 1 - leaves
	}
	if leaves == 0 {
		return minRepeatTurns
	}
	return 1 / leaves
}

// expectFewTurns records that the loop takes only what a faster one has left.
func (l *simpleLoop) expectFewTurns() {
	const leaves = ir.Certain / maxRepeats
	test := l.last.Last()
	if test.Int = leaves; l.last.Succs[0] == l.Header {
		test.Int = ir.Certain - leaves
	}
}

func (v *version) rangeTestOf(x *ir.Value) (test rangeTest, ok bool) {
	if x.Op != ir.Check && x.Op != ir.Branch || x.Args[0].Type != abi.I32 || x == v.last.Last() {
		return test, false
	}
	test, cond := rangeTest{x, x.Args[0], x.Args[1]}, x.Cond
	if x.Op == ir.Branch {
		out := slices.IndexFunc(x.Block.Succs, func(succ *ir.Block) bool { return !v.nest.Contains(v.Loop, succ) })
		if out < 0 || isHot(x.Block.Succs[out]) {
			return test, false
		}
		if out == 0 {
			cond = cond.Negated(abi.I32)
		}
	}
	if cond == ir.Above {
		test.index, test.length, cond = test.length, test.index, ir.Below
	}
	if cond != ir.Below || !v.isInvariant(test.length) || v.isInvariant(test.index) {
		return test, false
	}
	// A condition may be there to keep an index in range, and only a constant step tells the number of turns.
	if !v.runsEveryTurn(x.Block) || v.step.Op != ir.Const {
		return test, test.index == v.counter
	}
	return test, v.isLinear(test.index, maxLinearDepth)
}

// A guard is a chain of tests that all lead to one block if they fail.
type guard struct {
	*preheader
	failed *ir.Block
	tests  []*ir.Value
}

// require goes on only if a cond b.
func (g *guard) require(a *ir.Value, cond ir.Cond, b *ir.Value) {
	test := g.f.NewValue(ir.Branch, abi.Void, a, b)
	test.Cond, test.Int, test.Pos, test.Block = cond, ir.Certain-1, g.block.Last().Pos, g.block
	if holds, _ := ir.Decide(cond, a, b); holds || slices.ContainsFunc(g.tests, func(w *ir.Value) bool { return equal(test, w) }) {
		return
	}
	next := g.f.SplitEdge(g.block, 0)
	g.block.Values[len(g.block.Values)-1] = test
	g.block.Link(g.failed)
	g.block, g.tests = next, append(g.tests, test)
}

// guard makes the tests that the copy depends on. They count in 64 bits, where nothing wraps.
func (o *Optimizer) guard(v *version) {
	g := guard{preheader: o.enter(&v.simpleLoop)}
	g.failed = o.f.SplitEdge(g.block, 0)
	span := v.requireNoWrap(&g)
	for _, test := range v.tests {
		v.requireInRange(&g, test, span)
	}
	if v.start = g.block; v.repeats > 1 {
		// Not folded, since copying must not take it for a value of some other loop.
		v.lastLimit = v.start.InsertBeforeLast(o.f.NewValue(ir.Sub, abi.I32, v.limit, o.f.Const(abi.I32, int64(v.repeats-1)*v.step.Int)))
	}
	for _, phi := range v.Header.Phis() {
		phi.Args = append(phi.Args, phi.Args[v.entry])
	}
	v.start.Redirect(0, v.Header)
}

// requireNoWrap tests that the copy has a turn to take and that the counter
// reaches its limit. It returns how far the counter can get from its start within the loop.
func (v *version) requireNoWrap(g *guard) (span *ir.Value) {
	number := func(n int64) *ir.Value { return g.f.Const(abi.I64, n) }
	from, to, step := g.extend(g.first(v.counter)), g.extend(v.limit), g.extend(v.step)
	short := int64(1)
	if v.cond&ir.Equal != 0 {
		short = 0
	}
	if v.falls() {
		g.require(to, ir.GreaterEqual, number(math.MinInt32-short-v.step.Int))
		from, to, step = to, from, number(-v.step.Int)
	} else {
		g.require(step, ir.Greater, number(0))
		g.require(to, ir.LessEqual, g.emit(ir.Sub, abi.I64, number(math.MaxInt32+short), step))
	}
	span = g.emit(ir.Sub, abi.I64, g.emit(ir.Sub, abi.I64, to, from), number(short))
	g.require(span, ir.GreaterEqual, g.emit(ir.Mul, abi.I64, step, number(int64(v.repeats-1))))
	return span
}

// requireInRange tests an index on the first and the last turn, between which it moves one way.
func (v *version) requireInRange(g *guard, test rangeTest, span *ir.Value) {
	first, stride, moved := g.first(test.index), g.stride(test.index), span
	if v.step.Op == ir.Const {
		turns := g.emit(ir.DivU, abi.I64, span, g.f.Const(abi.I64, max(v.step.Int, -v.step.Int)))
		moved = g.emit(ir.Mul, abi.I64, turns, g.extend(stride))
	}
	last := g.emit(ir.Add, abi.I64, g.extend(first), moved)
	rises := v.step.Op != ir.Const || stride.Op == ir.Const && stride.Int > 0
	falls := stride.Op == ir.Const && stride.Int < 0
	if !falls {
		g.require(first, ir.GreaterEqual, g.f.Const(abi.I32, 0))
		g.require(last, ir.Less, g.extend(test.length))
	}
	if !rises {
		g.require(first, ir.Less, test.length)
		g.require(last, ir.GreaterEqual, g.f.Const(abi.I64, 0))
	}
}

// build copies the loop once for each of its turns that the copy does at once, and closes the copies to a cycle.
func (v *version) build(c *copier) {
	var head *ir.Block
	var next *ir.Value
	latch, back := v.start, slices.Index(v.last.Succs, v.Header)
	for turn := range v.repeats {
		if turn > 0 {
			latch.JumpTo(back)
		}
		c.copyBlocks(duplication{v.Blocks, []*ir.Block{latch}})
		if latch, next = c.blocks[v.last.ID], c.of(v.next); turn == 0 {
			head = c.blocks[v.Header.ID]
			for _, phi := range head.Phis() {
				phi.Flags &^= ir.Exact
			}
			c.of(v.counter).Flags |= ir.Exact
		}
		v.lighten(c, turn)
	}
	for i, phi := range head.Phis() {
		phi.Args = append(phi.Args, v.Header.Values[i].Args[v.Header.PredIndex(latch)])
	}
	if v.repeats == 1 {
		latch.Redirect(back, head)
		return
	}
	// The loop's own test now decides whether turns are left over.
	rest := c.f.NewBlock(latch.Region)
	rest.Append(pop(&latch.Values)).Int = 0
	rest.Succs, latch.Succs = append(rest.Succs, latch.Succs...), latch.Succs[:0]
	for _, succ := range rest.Succs {
		succ.Preds[succ.PredIndex(latch)] = rest
	}
	test := latch.Append(c.f.NewValue(ir.Branch, abi.Void, next, v.lastLimit))
	if test.Cond, test.Pos = v.cond&^ir.Greater, rest.Last().Pos; v.falls() {
		test.Cond = v.cond &^ ir.Less
	}
	latch.Link(head)
	latch.Link(rest)
}

// lighten takes out of the latest copy of a turn what the guard has made needless.
func (v *version) lighten(c *copier, turn int) {
	for _, test := range v.tests {
		c.of(test.index).Flags |= ir.NonNegative
		if x := c.of(test.v); x.Op == ir.Check {
			discard(x)
		} else if v.nest.Contains(v.Loop, test.v.Block.Succs[0]) {
			x.Block.JumpTo(0)
		} else {
			x.Block.JumpTo(1)
		}
	}
	for _, b := range v.Blocks {
		for _, x := range b.Values {
			switch {
			case x.Op == ir.ExtendU && slices.ContainsFunc(v.tests, func(test rangeTest) bool { return test.index == x.Args[0] }):
				c.of(x).Flags |= ir.Exact
			case x.Op == ir.Poll && turn > 0:
				discard(c.of(x))
			}
		}
	}
}
