package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// motions knows how a loop's values change from turn to turn, on the vectorizer's premises:
// that no store changes what is loaded from one place, and that no index wraps around.
type motions struct {
	simpleLoop
	detours    []*ir.Block
	known      map[*ir.Value]motion
	extensions []extension
}

type motion struct {
	uniform, linear bool
	step            int64
}

// maxStep bounds the steps and offsets that are worked with, so that their sums and products cannot wrap.
const maxStep = 1 << 24

func (m *motions) of(v *ir.Value) motion {
	if m.isInvariant(v) {
		return motion{uniform: true, linear: true}
	}
	found, ok := m.known[v]
	if !ok {
		m.setVarying(v) // for a phi that depends on itself
		found = m.find(v)
		m.known[v] = found
	}
	return found
}

func (m *motions) setVarying(v *ir.Value) {
	if m.known == nil {
		m.known = map[*ir.Value]motion{}
	}
	m.known[v] = motion{}
}

// isUniform reports whether v is the same on every turn. A phi is if its first value equals its next.
func (m *motions) isUniform(v *ir.Value) bool { return m.of(v).uniform }

// isLinear reports whether v gains a constant on each turn, and is not uniform.
func (m *motions) isLinear(v *ir.Value) bool { return m.of(v).linear && !m.isUniform(v) }

// step returns the constant that v gains on each turn, if it does.
func (m *motions) step(v *ir.Value) (int64, bool) { return m.of(v).step, m.of(v).linear }

func (m *motions) find(v *ir.Value) motion {
	if v.Op == ir.Phi {
		return m.findOfPhi(v)
	}
	if (v.Op.Is(ir.Pure) || v.Op == ir.Load) && !slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !m.isUniform(a) }) {
		return motion{uniform: true, linear: true}
	}
	if !ir.IsInteger(v.Type) || len(v.Args) == 0 || slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !m.of(a).linear }) {
		return motion{}
	}
	step, last := m.of(v.Args[0]).step, v.Args[len(v.Args)-1]
	switch factor, scales := scaleOf(v); {
	case v.Op == ir.Add:
		step += m.of(last).step
	case v.Op == ir.Sub && !last.Type.IsTraced():
		step -= m.of(last).step
	case scales:
		step *= factor
	case v.Op != ir.Extend && v.Op != ir.ExtendU && v.Op != ir.Truncate:
		return motion{}
	}
	return motion{linear: max(step, -step) <= maxStep, step: step}
}

// scaleOf matches v against its first argument times a constant.
func scaleOf(v *ir.Value) (factor int64, ok bool) {
	switch {
	case v.Op == ir.Neg:
		return -1, true
	case v.Op == ir.Mul && v.Args[1].Op == ir.Const && v.Args[1].Int < 0 && v.Args[1].Int >= -maxStep:
		return v.Args[1].Int, true
	}
	return factorOf(v), factorOf(v) > 1
}

func (m *motions) findOfPhi(phi *ir.Value) motion {
	if usual := m.usual(phi); usual != phi {
		return m.of(usual)
	}
	if len(m.detours) > 0 && phi.Block == m.Header && m.usual(phi.Args[m.back]) == phi {
		return motion{uniform: true, linear: true}
	}
	if phi.Block != m.Header || !ir.IsInteger(phi.Type) {
		return motion{}
	}
	if step := m.stepOf(phi); step != nil {
		return motion{linear: step.Op == ir.Const && step.Int >= -maxStep && step.Int <= maxStep, step: step.Int}
	}
	// A loop's test may load a field, for the next turn to use too.
	next := phi.Args[m.back]
	uniform := phi.Args[m.entry].Op != ir.Const && !m.isInvariant(next) && m.isUniform(next)
	return motion{uniform: uniform, linear: uniform}
}

// gainOf returns the uniform number that a phi of the header gains on each turn, or nil.
func (m *motions) gainOf(phi *ir.Value) *ir.Value {
	if phi.Op != ir.Phi {
		return nil
	}
	if next := phi.Args[m.back]; isNumber(phi) && next.Op == ir.Add {
		for i, a := range next.Args {
			if gain := next.Args[1-i]; a == phi && isNumber(gain) && m.isUniform(gain) {
				return gain
			}
		}
	}
	return nil
}

// A sum is a linear value, as multiples of other values and a constant.
type sum struct {
	terms    []multiple
	constant int64
}

type multiple struct {
	of     *ir.Value
	factor int64
}

// An extension stands for all those whose arguments differ from its own by a constant.
type extension struct {
	v     *ir.Value
	terms []multiple
}

func (m *motions) sumOf(v *ir.Value) (s sum) {
	m.addTo(&s, v, 1, maxLinearDepth*2)
	s.terms = slices.DeleteFunc(s.terms, func(t multiple) bool { return t.factor == 0 })
	return s
}

func (m *motions) addTo(s *sum, v *ir.Value, times int64, depth int) {
	factor, scales := scaleOf(v)
	switch {
	case depth == 0 || max(times, -times) > maxStep:
	case v.Op == ir.Const && v.Int >= -maxStep && v.Int <= maxStep:
		s.constant += times * v.Int
		return
	case v.Op == ir.Add || v.Op == ir.Sub && !v.Args[1].Type.IsTraced():
		m.addTo(s, v.Args[0], times, depth-1)
		if v.Op == ir.Sub {
			times = -times
		}
		m.addTo(s, v.Args[1], times, depth-1)
		return
	case scales:
		m.addTo(s, v.Args[0], times*factor, depth-1)
		return
	case (v.Op == ir.Extend || v.Op == ir.ExtendU) && !m.isUniform(v):
		if inner := m.sumOf(v.Args[0]); max(inner.constant, -inner.constant) <= maxStep {
			s.constant += times * inner.constant
			v = m.extensionOf(v, inner.terms)
		}
	}
	if i := slices.IndexFunc(s.terms, func(t multiple) bool { return ir.Same(t.of, v) }); i >= 0 {
		s.terms[i].factor += times
	} else {
		s.terms = append(s.terms, multiple{v, times})
	}
}

func (m *motions) extensionOf(v *ir.Value, terms []multiple) *ir.Value {
	if i := slices.IndexFunc(m.extensions, func(e extension) bool { return sameTerms(e.terms, terms) }); i >= 0 {
		return m.extensions[i].v
	}
	m.extensions = append(m.extensions, extension{v, terms})
	return v
}

func sameTerms(a, b []multiple) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(x multiple) bool {
		return !slices.ContainsFunc(b, func(y multiple) bool { return x.factor == y.factor && ir.Same(x.of, y.of) })
	})
}

// An indexing is an address as a base plus an I32 index times a scale.
type indexing struct {
	base, index *ir.Value
	scale       int64
}

// indexingOf matches the address of an element whose index has been checked.
func indexingOf(address *ir.Value) (at indexing, ok bool) {
	if address.Op != ir.Add || address.Flags&ir.InRange == 0 {
		return at, false
	}
	base, offset := address.Args[0], address.Args[1]
	if base.Op == ir.Shl || base.Op == ir.Mul || base.Op == ir.ExtendU { // folding puts a symbol last
		base, offset = offset, base
	}
	at = indexing{base: base, scale: factorOf(offset)}
	if at.scale > 1 {
		offset = offset.Args[0]
	}
	if offset.Op != ir.ExtendU || offset.Args[0].Type != abi.I32 {
		return at, false
	}
	at.index = offset.Args[0]
	return at, true
}
