package ilfuzz

import (
	"math"
	"slices"
)

// typicalTurns is what a short loop is reckoned to cost.
const typicalTurns = 6

// A loop runs start, then body and next for as long as test, given a label, jumps there.
type loop struct {
	counter           variable
	start, test, next *node
	turns             int
	over              *variable
	// A sweep says what next adds to the counter, or 0 if that varies, and writes its own body.
	step int
	body func() *node
}

func (m *method) emitLoop(l loop, depth int) *node {
	top, next, test, end := m.label(), m.label(), m.label(), m.label()
	counter := l.counter.load() + " conv.i4"
	body := m.within(func(s *scope) {
		s.turns *= l.turns
		s.counters = append(slices.Clip(s.counters), counter)
		s.exits = append(slices.Clip(s.exits), exit{next, s.regions}, exit{end, s.regions})
		if l.over != nil {
			s.indexed = append(slices.Clip(s.indexed), indexing{*l.over, l.counter.load()})
		}
	}, func() *node {
		if l.body != nil {
			return l.body()
		}
		return m.loopBody(l, depth)
	})
	start := seq(l.start, l.counter.store())
	switch form := m.IntN(10); {
	case form < 2 && l.body != nil: // a sweep's test has no labels, so it can be written twice
		return seq(start, l.test, top, "br", end, top+":\n", body, next+":", l.next, l.test, top, end+":")
	case m.noTry || form < 5: // code that only a backward branch reaches must start with an empty stack
		return seq(start, test+":", l.test, top, "br", end, top+":\n", body, next+":", l.next, "br", test, end+":")
	}
	return seq(start, "br", test, top+":\n", body, next+":", l.next, test+":", l.test, top, end+":")
}

func (m *method) loopBody(l loop, depth int) *node {
	if l.over == nil {
		return m.inner(depth)
	}
	t := l.over.typ.elem
	p, _ := m.elementPlace(t, 1)
	if p.operands == nil {
		return m.inner(depth)
	}
	access := seq(p.operands, p.load, m.mix(t))
	if m.chance(50) {
		access = seq(p.operands, m.expr(t, 1), p.store)
	}
	return seq(optional(access), m.inner(depth))
}

// newLoop returns a short loop with a random body.
func newLoop(counter variable, start, test *node, step int) loop {
	return loop{counter: counter, start: start, test: test, next: advance(counter, step), turns: typicalTurns}
}

func advance(counter variable, by int) *node {
	return seq(counter.load(), "ldc."+counter.typ.widened().load, by, "add", counter.store())
}

func (m *method) countedLoop(depth int) *node {
	if !m.affords(10 * typicalTurns) {
		return nil
	}
	t := pick(m, []*typ{i4, i4, i4, i8})
	i, by, ldc := m.local(t), pick(m, []int{1, 1, 1, 2, 3}), "ldc."+t.load
	low := pick(m, []int{0, 0, 0, 1, -3, math.MaxInt32 - 12, math.MinInt32 + 4})
	high := seq(ldc, low+m.IntN(9))
	if m.chance(40) {
		limit := m.local(t)
		return seq(m.expr(t, 1), ldc, "7 and", ldc, low, "add", limit.store(),
			m.emitLoop(newLoop(i, seq(ldc, low), seq(i.load(), limit.load(), m.oneOf("blt", "ble")), by), depth))
	}
	if m.chance(30) {
		return m.emitLoop(newLoop(i, high, seq(i.load(), ldc, low, m.oneOf("bgt", "bge")), -by), depth)
	}
	return m.emitLoop(newLoop(i, seq(ldc, low), seq(i.load(), high, m.oneOf("blt", "ble")), by), depth)
}

func (m *method) someArray() *variable {
	arrays := filter(m.variables, func(v variable) bool { return v.typ.kind == array })
	if arrays == nil {
		return nil
	}
	return &arrays[m.IntN(len(arrays))]
}

func (m *method) arrayLoop(depth int) *node {
	a := m.someArray()
	if a == nil || !m.affords(10*typicalTurns) {
		return nil
	}
	i, length := m.local(i4), seq(a.load(), "ldlen conv.i4")
	l := newLoop(i, seq("ldc.i4", m.IntN(2)), seq(i.load(), length, m.oneOf("blt", "blt", "blt.un")), 1+m.IntN(4)/3)
	l.over = a
	switch {
	case m.risky():
		l.start, l.test = seq("ldc.i4", m.IntN(3)-1), seq(i.load(), length, m.oneOf("ble", "ldc.i4.1 add blt", "pop ldc.i4.6 blt"))
	case m.chance(30):
		l.start, l.test, l.next = seq(length, "ldc.i4.1 sub"), seq(i.load(), "ldc.i4.0", m.oneOf("bge", "bgt")), advance(i, -1)
	}
	return m.emitLoop(l, depth)
}

// wildLoop has any start, step and test, so its counter may wrap around. A second counter ends it.
func (m *method) wildLoop(depth int) *node {
	if !m.affords(10 * typicalTurns) {
		return nil
	}
	i, fuel, dry := m.local(pick(m, []*typ{i4, i4, i4, u1, i2})), m.local(i4), m.label()
	l := loop{counter: i, start: m.expr(i4, 0), test: seq(i.load(), m.expr(i4, 0), m.comparison()), turns: typicalTurns}
	l.next = seq(advance(i, pick(m, []int{1, 1, -1, 2, 100, 1 << 30, math.MaxInt32})), m.burn(fuel, dry))
	if m.guarded {
		l.over = m.someArray()
	}
	return seq("ldc.i4", typicalTurns, fuel.store(), m.emitLoop(l, depth), dry+":")
}

func (m *method) burn(fuel variable, dry string) *node {
	return seq(advance(fuel, -1), fuel.load(), "ldc.i4.0 ble", dry)
}

// tangle joins a few blocks by jumps in any direction, which makes loops with several entries.
func (m *method) tangle(depth int) *node {
	if !m.affords(10 * typicalTurns) {
		return nil
	}
	fuel, dry, labels := m.local(i4), m.label(), []string{m.label(), m.label(), m.label()}
	n := seq("ldc.i4", typicalTurns, fuel.store(), m.branch(pick(m, labels), 0))
	for _, label := range labels {
		n.add(label+":", m.within(func(s *scope) { s.turns *= 2 }, func() *node {
			return seq(m.statement(depth-1), m.burn(fuel, dry), m.branch(pick(m, labels), 0))
		}))
	}
	return seq(n, dry+":")
}

// longLoop runs for long enough to have its frame replaced, and goes through the phases itself.
func (m *method) longLoop(depth int) *node {
	i, limit := m.local(i4), seq("ldsfld int32 State_::turns")
	setPhase := seq(i.load(), "ldc.i4.8 mul", limit, "div ldsfld int32 State_::firstPhase add stsfld int32 State_::phase")
	if m.eachLongTurn != nil {
		setPhase.add(optional(m.eachLongTurn))
	}
	m.cost, m.budget = 0, 150*longTurns
	generate := func() *node {
		return m.emitLoop(loop{counter: i, start: seq("ldc.i4.0"), test: seq(i.load(), limit, "blt"), next: seq(advance(i, 1), setPhase), turns: longTurns}, depth)
	}
	if m.chance(60) {
		return generate()
	}
	end := m.label()
	return seq(".try {", m.within(func(s *scope) { s.regions++ }, generate), "leave", end, "}",
		m.oneOf("finally { endfinally }", "catch object { call void Caught_(object) leave "+end+" }"), end+":")
}
