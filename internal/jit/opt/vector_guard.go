package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// maxVectorTurns keeps the bytes that all the turns pass over from wrapping around.
const maxVectorTurns = 1 << 56

// A vectorGuard makes the tests before a vector loop, and finds how many turns that may take.
type vectorGuard struct {
	ir.Builder
	plan   *vectorPlan
	tests  guard
	firsts map[*ir.Value]*ir.Value

	// turns is how many pass all the premises. ending is how many the loop takes if
	// its last test ends it, provided that the vector loop may take the last too.
	turns, ending *ir.Value
	// waysOut counts the branches that have yet to limit the turns, and narrow tells that an I32 has.
	waysOut int
	narrow  bool
	// distinct has the pairs of objects that have been tested to be two.
	distinct [][2]*ir.Value
	// repeatable has what must hold besides, for turns to be done again.
	repeatable []window
}

func (g *vectorGuard) require(c condition) { g.tests.require(c.x, c.cond, c.y) }

// first returns what a uniform or linear value is on the first turn.
func (g *vectorGuard) first(v *ir.Value) *ir.Value {
	switch {
	case g.plan.isInvariant(v):
		return v
	case g.firsts[v] != nil:
	case v.Op == ir.Phi:
		g.firsts[v] = v.Args[g.plan.entry]
	default:
		c := g.Func.NewValue(v.Op, v.Type)
		c.Mem, c.Cond, c.Int = v.Mem, v.Cond, v.Int
		for _, a := range v.Args {
			c.Args = append(c.Args, g.first(a))
		}
		if v.Op == ir.Load {
			c.Flags = v.Flags & (ir.Invariant | ir.NonNegative)
		}
		g.firsts[v] = g.Emit(c)
	}
	return g.firsts[v]
}

// testPremises takes them in order, since each load relies on those before it.
func (g *vectorGuard) testPremises(mayEnd bool) {
	p := g.plan
	premises := p.preamble
	// A loop that takes few turns should find out soon.
	if i := slices.IndexFunc(premises, p.needsNoLoad); i >= 0 {
		premises = slices.Concat(premises[i:i+1], premises[:i], premises[i+1:])
	}
	for _, s := range premises {
		if s.isWayOut(p) {
			g.waysOut++
		}
	}
	for _, s := range premises {
		switch {
		case s.x == nil && s.v.Op == ir.Load:
			if s.v.Flags&ir.Faults != 0 || p.isSpeculative(s.v) {
				g.requireNonNull(g.first(s.v.Args[0]))
			}
			g.first(s.v)
		case s.x == nil:
			g.requireNonNull(g.first(s.v.Args[0]))
		default:
			g.testCondition(s, mayEnd && s.v == p.last.Last())
		}
	}
	g.require(condition{ir.GreaterEqual, g.turns, g.Int64(int64(p.layout.Turns))})
	for _, phi := range p.Header.Phis() {
		if p.isUniform(phi) {
			g.require(condition{ir.Equal, g.first(phi), g.first(phi.Args[p.back])})
		}
	}
}

// needsNoLoad reports whether s is the loop's last test, and compares a counter with what is known before the loop.
func (p *vectorPlan) needsNoLoad(s premise) bool {
	if s.v != p.last.Last() {
		return false
	}
	counter, _ := splitConst(s.x)
	return p.isInvariant(s.y) && p.stepOf(counter) != nil
}

func (g *vectorGuard) requireNonNull(address *ir.Value) {
	if address.Type == abi.Ref {
		g.require(condition{ir.NotEqual, address, g.Func.Const(abi.Ref, 0)})
	} else if !address.IsNonNull() {
		g.require(condition{ir.AboveEqual, g.number(address), g.Int64(abi.NullPageBytes)})
	}
}

// number is good for comparing with others until the next safepoint.
func (g *vectorGuard) number(address *ir.Value) *ir.Value { return g.Op(ir.Cast, abi.I64, address) }

func (g *vectorGuard) testCondition(s premise, ends bool) {
	c := condition{cond: s.cond, x: g.first(s.x)}
	switch {
	case s.y != nil:
		c.y = g.first(s.y)
	case s.v != nil: // the length of an array
		g.requireNonNull(g.first(s.v))
		c.y = g.Load(abi.I32, g.first(s.v), abi.LengthOffset, ir.Invariant|ir.NonNegative)
	default:
		c.y = g.Int32(0)
	}
	step, _ := g.plan.step(s.x)
	switch {
	case step == 0:
		g.require(c)
	case g.mustOutlast(s):
		g.requireThroughout(c, step)
	default:
		g.limitTurns(s, c, step, ends)
	}
}

// mustOutlast reports whether s is a range check that would throw if it failed before the turns so far known are over.
// Then the loop need not be fast.
func (g *vectorGuard) mustOutlast(s premise) bool {
	p := g.plan
	return g.waysOut == 0 && g.narrow && !p.mayStop() && s.v != nil && s.v.Op == ir.Check && s.cond == ir.Below && s.x.Type == abi.I32 && p.runsEveryTurn(s.v.Block)
}

// requireThroughout tests that an index is below a length on the first turn and the last.
func (g *vectorGuard) requireThroughout(c condition, step int64) {
	beyond := g.Binary(ir.Add, g.Op(ir.ExtendU, abi.I64, c.x), g.Binary(ir.Mul, g.turns, g.Int64(step)))
	if step > 0 {
		g.require(condition{ir.LessEqual, g.Binary(ir.Sub, beyond, g.Int64(step-1)), g.Op(ir.ExtendU, abi.I64, c.y)})
		return
	}
	g.require(c)
	g.require(condition{ir.GreaterEqual, beyond, g.Int64(step)})
}

// limitTurns leaves the vector loop only the turns on which c holds.
func (g *vectorGuard) limitTurns(s premise, c condition, step int64, ends bool) {
	turns := g.turnsWhile(c, step, ends)
	if ends {
		g.requireEnd(c, step, turns)
		// The turn on which the last test fails is done all the same.
		turns = g.Binary(ir.Add, turns, g.Int64(1))
		g.ending = turns
	}
	if s.isWayOut(g.plan) || isPlain(c, step) {
		g.require(condition{ir.GreaterEqual, turns, g.Int64(int64(g.plan.layout.Turns))})
	}
	if s.isWayOut(g.plan) {
		g.waysOut--
	}
	g.narrow = g.narrow || c.x.Type == abi.I32
	if g.turns == nil {
		g.turns = turns
	} else {
		g.turns = g.Choose(ir.Less, turns, g.turns, turns, g.turns)
	}
}

// isWayOut reports whether s is a branch that leaves the loop after a number of turns.
func (s premise) isWayOut(p *vectorPlan) bool {
	return s.v != nil && s.v.Op == ir.Branch && !p.isUniform(s.x)
}

// isPlain reports whether an I32 moves by one toward a bound.
func isPlain(c condition, step int64) bool {
	order := c.cond &^ ir.Unsigned &^ ir.Equal
	return c.x.Type == abi.I32 && (step == 1 && order == ir.Less || step == -1 && order == ir.Greater)
}

// turnsWhile returns how many turns c holds for. If it is plain, that is less than one unless it holds at first.
func (g *vectorGuard) turnsWhile(c condition, step int64, ends bool) *ir.Value {
	if isPlain(c, step) {
		extend := ir.Extend
		if c.cond&ir.Unsigned != 0 {
			extend = ir.ExtendU
		}
		from, to := g.Op(extend, abi.I64, c.x), g.Op(extend, abi.I64, c.y)
		if step < 0 {
			from, to = to, from
		}
		if c.cond&ir.Equal != 0 {
			to = g.Binary(ir.Add, to, g.Int64(1))
		}
		return g.Binary(ir.Sub, to, from)
	}
	g.require(c)
	turns := g.Binary(ir.DivU, g.room(c, step), g.Func.Const(c.x.Type, max(step, -step)))
	switch most := g.Int64(maxVectorTurns); {
	case turns.Type == abi.I32:
		turns = g.Op(ir.ExtendU, abi.I64, turns)
	case ends:
		g.require(condition{ir.Below, turns, most})
	default:
		turns = g.Choose(ir.Below, turns, most, turns, most)
	}
	return g.Binary(ir.Add, turns, g.Int64(1))
}

// requireEnd tests that a condition fails after so many turns. It may hold again, if x has wrapped around instead.
func (g *vectorGuard) requireEnd(c condition, step int64, turns *ir.Value) {
	if step == 1 && c.cond&^ir.Greater&^ir.Unsigned == ir.Less || step == -1 && c.cond&^ir.Less&^ir.Unsigned == ir.Greater {
		return
	}
	if c.x.Type == abi.I32 {
		turns = g.Op(ir.Truncate, abi.I32, turns)
	}
	g.require(condition{c.cond.Negated(c.x.Type), g.Binary(ir.Add, c.x, g.Binary(ir.Mul, turns, g.Func.Const(c.x.Type, step))), c.y})
}

// room returns, as an unsigned number, how far x can move by its step before a condition that holds no longer does, or x wraps.
func (g *vectorGuard) room(c condition, step int64) *ir.Value {
	t, toward := c.x.Type, ir.Less
	edges := ir.FullRange(t)
	if c.cond&ir.Unsigned != 0 {
		edges = ir.Range{Lo: 0, Hi: -1}
	}
	edge := edges.Hi
	if step < 0 {
		toward, edge = ir.Greater, edges.Lo
	}
	end, short := c.y, int64(1)
	if c.cond&toward == 0 {
		end, short = g.Func.Const(t, edge), 0
	} else if c.cond&ir.Equal != 0 {
		short = 0
	}
	from, to := c.x, end
	if step < 0 {
		from, to = to, from
	}
	return g.Binary(ir.Sub, g.Binary(ir.Sub, to, from), g.Func.Const(t, short))
}
