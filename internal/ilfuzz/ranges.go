package ilfuzz

// rangeProbe tests a few integers against one another, and then runs a check that the tests may or may not
// have made needless. Random statements seldom come this close to the edge of what can be proved.
func (m *method) rangeProbe(int) *node {
	a := m.someArray()
	if m.noTry || m.turns >= longTurns || !m.affords(50) {
		return nil
	}
	m.spend(50)
	m.room -= 10
	x, y, end := m.local(i4), m.local(i4), m.label()
	terms := []string{x.load(), x.load(), x.load(), y.load(), y.load()}
	terms = append(terms, m.counters...)
	if a != nil {
		terms = append(terms, a.load()+" ldlen conv.i4", a.load()+" ldlen conv.i4")
	}
	term := func() *node {
		n := seq(pick(m, terms))
		switch m.IntN(8) {
		case 0, 1:
			n.add(step("ldc.i4", m.IntN(5)-2, "add"))
		case 2:
			n.add(step(m.oneOf(m.constant(i4), pick(m, terms)), m.oneOf("add", "sub", "and", "or", "mul", "rem", "rem.un", "div")))
		case 3:
			n.add(step(m.oneOf("neg", "not", "conv.u1", "conv.i1", "ldc.i4.1 shr", "ldc.i4.1 shr.un", "ldc.i4.1 shl")))
		}
		return n
	}
	test := func(label string) *node {
		left, right := term(), pick(m, []*node{term(), term(), seq("ldc.i4.0"), seq(m.constant(i4))})
		if m.chance(15) {
			return seq(left, m.oneOf("conv.i8", "conv.u8"), right, m.oneOf("conv.i8", "conv.u8"), m.comparison(), label)
		}
		return seq(left, right, m.comparison(), label)
	}
	code, skip := seq(), m.label()
	for range 1 + m.IntN(4) {
		code.add(optional(test(skip)))
		checks := []*node{
			seq(term(), term(), m.oneOf("add.ovf", "sub.ovf", "mul.ovf", "add.ovf.un", "sub.ovf.un", "div", "rem", "clt", "cgt.un"), m.mix(i4)),
			seq(term(), m.oneOf("conv.ovf.u4", "conv.ovf.u1", "conv.ovf.i1.un", "ldc.i4.4 div", "ldc.i4.4 rem", "conv.i8", "conv.u8"), m.mix(i8)),
			seq(term(), m.mix(i4)),
		}
		if a != nil {
			access := seq(a.load(), term(), "ldelema", a.typ.elem, "pop ldc.i8 1", m.mix(i8))
			checks = append(checks, access, access)
		}
		code.add(optional(pick(m, checks)))
	}
	input := "call int64 Input_() conv.i4"
	return seq(input, x.store(), input, y.store(), ".try {\n", code, skip+": leave", end, "} catch object { call void Caught_(object) leave", end, "}", end+":")
}
