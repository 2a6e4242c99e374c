package opt

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// facts is what is known of integers and addresses at one point of a walk down the dominator tree.
type facts struct {
	known     []knowledge // by value ID
	relations []relation
	log       []forgetting
	zero      [2]ir.Value // an I32 and an I64
	// fuel is how many more steps the proof under way may take.
	fuel int
}

// knowledge is about one value.
type knowledge struct {
	ir.Range
	defined, nonNull bool
	relations        int32 // one more than the index of its newest
}

// A relation says that a value is cond other.
type relation struct {
	cond  ir.Cond
	other *ir.Value
	older int32
}

type forgetting struct {
	id       int32
	previous knowledge
}

const (
	// proofFuel bounds the steps of one proof.
	proofFuel = 48
	// maxRelations is how many of a value's newest relations are looked at.
	maxRelations = 12
	// maxSlack bounds the constants that a proof adds up.
	maxSlack = 1 << 32
)

func (k *facts) reset(values int) {
	k.known, k.relations, k.log = reuse.Zeroed(k.known, values), k.relations[:0], k.log[:0]
	k.zero[0].Op, k.zero[0].Type = ir.Const, abi.I32
	k.zero[1].Op, k.zero[1].Type = ir.Const, abi.I64
}

// undo forgets what was learned since the log had the given length.
func (k *facts) undo(length int) {
	for len(k.log) > length {
		entry := pop(&k.log)
		k.known[entry.id] = entry.previous
	}
}

func (k *facts) of(v *ir.Value) knowledge {
	if v.Op.Is(ir.Floats) || int(v.ID) >= len(k.known) || !k.known[v.ID].defined {
		return knowledge{Range: ir.OwnRange(v)}
	}
	return k.known[v.ID]
}

// update changes what is known of v, until that is undone.
func (k *facts) update(v *ir.Value, now knowledge) {
	if !v.Op.Is(ir.Floats) && int(v.ID) < len(k.known) && now.Lo <= now.Hi {
		k.log = append(k.log, forgetting{v.ID, k.known[v.ID]})
		now.defined = true
		k.known[v.ID] = now
	}
}

// rangeOf bounds v, taking in what has been learned of its arguments since it was made.
func (k *facts) rangeOf(v *ir.Value) ir.Range {
	r := k.of(v).Range
	if !ir.HasDerivedRange(v.Op) || v.Type.IsTraced() {
		return r
	}
	return r.Intersect(ir.DerivedRange(v, k.of(v.Args[0]).Range, k.of(v.Args[len(v.Args)-1]).Range))
}

func (k *facts) isNonNull(v *ir.Value) bool { return k.of(v).nonNull || v.IsNonNull() }

func (k *facts) learnNonNull(v *ir.Value) {
	if now := k.of(v); !now.nonNull {
		now.nonNull = true
		k.update(v, now)
	}
}

func isEquality(c ir.Cond) bool { return c&ir.AnyOrder == ir.Equal || c&ir.AnyOrder == ir.NotEqual }

// learn notes that a cond b.
func (k *facts) learn(cond ir.Cond, a, b *ir.Value) {
	if !ir.IsInteger(a.Type) || !isEquality(cond) && (a.Type.IsTraced() || b.Type.IsTraced()) {
		return
	}
	if cond&ir.AnyOrder == ir.Greater || cond&ir.AnyOrder == ir.GreaterEqual {
		cond, a, b = cond.Swapped(), b, a
	}
	if cond&ir.Unsigned != 0 && (isEquality(cond) || k.isNonNegative(b)) {
		if cond &^= ir.Unsigned; !isEquality(cond) {
			now := k.of(a)
			now.Lo = max(now.Lo, 0)
			k.update(a, now)
		}
	}
	k.relate(cond, a, b)
	k.relate(cond.Swapped(), b, a)
}

// relate notes what a cond b says of a.
func (k *facts) relate(cond ir.Cond, a, b *ir.Value) {
	now, other := k.of(a), k.rangeOf(b)
	now.Range = k.rangeOf(a)
	switch cond {
	case ir.Equal:
		now.Range, now.nonNull = now.Intersect(other), now.nonNull || k.isNonNull(b)
	case ir.NotEqual:
		if now.nonNull = now.nonNull || b.IsConst(0); b.IsConst(now.Lo) && now.Lo < now.Hi {
			now.Lo++
		} else if b.IsConst(now.Hi) && now.Lo < now.Hi {
			now.Hi--
		}
	case ir.Less:
		now.Hi = min(now.Hi, other.Hi-1)
	case ir.LessEqual:
		now.Hi = min(now.Hi, other.Hi)
	case ir.Greater:
		now.Lo = max(now.Lo, other.Lo+1)
	case ir.GreaterEqual:
		now.Lo = max(now.Lo, other.Lo)
	}
	k.relations = append(k.relations, relation{cond, b, now.relations})
	now.relations = int32(len(k.relations))
	k.update(a, now)
}

// relationsOf yields the newest relations of v.
func (k *facts) relationsOf(v *ir.Value) func(yield func(relation) bool) {
	return func(yield func(relation) bool) {
		at := k.of(v).relations
		for n := 0; n < maxRelations && at != 0 && yield(k.relations[at-1]); n++ {
			at = k.relations[at-1].older
		}
	}
}

// decide is ir.Decide with the help of the facts.
func (k *facts) decide(cond ir.Cond, a, b *ir.Value) (holds, known bool) {
	if !ir.IsInteger(a.Type) {
		return false, false
	}
	unsigned := cond&ir.Unsigned != 0
	possible := k.outcomes(a, b, unsigned)
	if holds, known = cond.Given(possible); known || a.Type.IsTraced() || b.Type.IsTraced() {
		return holds, known
	}
	// Ask only for the strictness that would settle the matter.
	less, equal, greater := cond&ir.Less != 0, cond&ir.Equal != 0, cond&ir.Greater != 0
	if k.precedes(a, b, less != equal, unsigned) {
		return less, true
	}
	return greater, k.precedes(b, a, greater != equal, unsigned)
}

// outcomes returns the results of comparing a with b that no single fact rules out.
func (k *facts) outcomes(a, b *ir.Value, unsigned bool) ir.Cond {
	possible := ir.Outcomes(a, b, unsigned) & k.rangeOf(a).Outcomes(k.rangeOf(b), unsigned)
	if b.IsConst(0) && k.of(a).nonNull {
		possible &^= ir.Equal
	}
	for r := range k.relationsOf(a) {
		switch {
		case !ir.Same(r.other, b):
			if r.cond == ir.Equal && r.other.Op == ir.Symbol {
				possible &= ir.Outcomes(r.other, b, unsigned)
			}
		case isEquality(r.cond) || (r.cond&ir.Unsigned != 0) == unsigned:
			possible &= r.cond
		case r.cond&ir.Equal == 0:
			possible &^= ir.Equal
		}
	}
	return possible
}

// precedes tries to prove a < b or, if not strictly, a <= b.
func (k *facts) precedes(a, b *ir.Value, strictly, unsigned bool) bool {
	if unsigned && !k.isNonNegative(a) {
		return false
	}
	if k.fuel = proofFuel; strictly {
		return k.atMost(a, b, -1)
	}
	return k.atMost(a, b, 0)
}

func (k *facts) isNonNegative(v *ir.Value) bool {
	if k.fuel = proofFuel; v.Type == abi.I32 {
		return k.atMost(&k.zero[0], v, 0)
	}
	return k.atMost(&k.zero[1], v, 0)
}

// atMost tries to prove a <= b+slack, as signed numbers that do not wrap.
func (k *facts) atMost(a, b *ir.Value, slack int64) bool {
	if k.fuel--; k.fuel < 0 || slack < -maxSlack || slack > maxSlack {
		return false
	}
	a, b = k.unwidened(a), k.unwidened(b)
	if a == b {
		return slack >= 0
	}
	if lo := k.rangeOf(b).Lo; lo > math.MinInt64+maxSlack && k.rangeOf(a).Hi <= min(lo, math.MaxInt64-maxSlack)+slack {
		return true
	}
	if x, excess, ok := k.upperBound(a); ok && k.atMost(x, b, slack-excess) {
		return true
	}
	if y, excess, ok := k.lowerBound(b); ok && k.atMost(a, y, slack+excess) {
		return true
	}
	// A difference is no less than a if its operands are that far apart, and it does not wrap.
	if b.Op == ir.Sub && a.Op == ir.Const && a.Int >= 0 && a.Int < maxSlack && k.rangeOf(b.Args[1]).Lo >= 0 &&
		slack <= a.Int && k.atMost(b.Args[1], b.Args[0], slack-a.Int) {
		return true
	}
	return k.atMostByRelations(a, b, slack)
}

func (k *facts) atMostByRelations(a, b *ir.Value, slack int64) bool {
	// A strict relation has one to spare.
	spare := func(r relation) int64 { return int64(^r.cond & ir.Equal / ir.Equal) }
	for r := range k.relationsOf(a) {
		if r.cond&^ir.LessEqual == 0 && r.other.Op != ir.Const && k.atMost(r.other, b, slack+spare(r)) {
			return true
		}
	}
	for r := range k.relationsOf(b) {
		if r.cond&^ir.GreaterEqual == 0 && r.other.Op != ir.Const && k.atMost(a, r.other, slack+spare(r)) {
			return true
		}
	}
	return false
}

// unwidened returns the I32 that v is the same number as, if there is one, or else v.
func (k *facts) unwidened(v *ir.Value) *ir.Value {
	if (v.Op == ir.Extend || v.Op == ir.ExtendU && k.rangeOf(v.Args[0]).Lo >= 0) && k.of(v).relations == 0 {
		return v.Args[0]
	}
	return v
}

// step writes v as x plus something within the range, if it is an Add or Sub.
func (k *facts) step(v *ir.Value) (x *ir.Value, by ir.Range, ok bool) {
	if v.Op != ir.Add && v.Op != ir.Sub || v.Type.IsTraced() || v.Args[0].Type.IsTraced() {
		return nil, by, false
	}
	if by = k.rangeOf(v.Args[1]); v.Op == ir.Sub {
		by.Lo, by.Hi, ok = -by.Hi, -by.Lo, by.Lo > math.MinInt64
		return v.Args[0], by, ok
	}
	return v.Args[0], by, true
}

// These report whether adding something in by to something in r stays within the type.
func cannotWrapUp(t ir.Type, r, by ir.Range) bool {
	return by.Hi <= 0 || r.Hi <= ir.FullRange(t).Hi-by.Hi
}

func cannotWrapDown(t ir.Type, r, by ir.Range) bool {
	return by.Lo >= 0 || r.Lo >= ir.FullRange(t).Lo-by.Lo
}

// upperBound finds, from how v is computed, an x for which v <= x+excess.
func (k *facts) upperBound(v *ir.Value) (x *ir.Value, excess int64, ok bool) {
	if x, by, ok := k.step(v); ok {
		return x, by.Hi, by.Hi < maxSlack && by.Hi > -maxSlack && cannotWrapDown(v.Type, k.rangeOf(x), by)
	}
	switch v.Op {
	case ir.And:
		if k.rangeOf(v.Args[0]).Lo < 0 {
			return v.Args[1], 0, k.rangeOf(v.Args[1]).Lo >= 0
		}
		return v.Args[0], 0, true
	case ir.Shr, ir.ShrU, ir.DivU:
		return v.Args[0], 0, k.rangeOf(v.Args[0]).Lo >= 0
	case ir.Rem, ir.RemU:
		return v.Args[1], -1, k.rangeOf(v.Args[1]).Lo >= 0
	}
	return nil, 0, false
}

// lowerBound finds an x for which v >= x+excess.
func (k *facts) lowerBound(v *ir.Value) (x *ir.Value, excess int64, ok bool) {
	x, by, ok := k.step(v)
	return x, by.Lo, ok && by.Lo < maxSlack && by.Lo > -maxSlack && cannotWrapUp(v.Type, k.rangeOf(x), by)
}
