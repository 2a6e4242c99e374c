package ilfuzz

import "fmt"

const floatFields = 6

// neighbourStatement does the same sums for neighbouring fields of two objects, which may be one.
func (m *method) neighbourStatement(int) *node {
	if !m.affords(30 * typicalTurns) {
		return nil
	}
	t, name := pick(m, []*typ{r4, r8, r8}), m.name("Floats")
	class := &typ{kind: class, name: "class " + name, decl: m.declareClass(name, ".class public", name)}
	m.declare(name, class.decl, constructor, "() { ldarg.0 call instance void object::.ctor() ret }")
	fill := seq()
	for range floatFields {
		m.addField(class, t, "")
		fill.add("dup", m.constant(t), "stfld", class.fields[len(class.fields)-1].ref)
	}
	n := neighbours{method: m, class: class, objects: []variable{m.local(class), m.local(class)}, shared: m.local(t)}
	second := pick(m, []*node{seq(class.least(), fill), seq(n.objects[0].load())})
	if m.risky() {
		second = seq("ldnull")
	}
	start := seq(class.least(), fill, n.objects[0].store(), second, "call !!0 Hide_<", class, ">(!!0)", n.objects[1].store(), m.expr(t, 1), n.shared.store())
	i := m.local(i4)
	l := newLoop(i, seq("ldc.i4.0"), seq(i.load(), "ldc.i4", 9+m.IntN(4), "blt"), 1)
	l.body = func() *node { return seq(optional(n.group()), optional(n.group())) }
	m.spend(30 * typicalTurns)
	return seq(start, m.emitLoop(l, 0), n.objects[0].load(), m.mix(class), n.objects[1].load(), m.mix(class), n.shared.load(), m.mix(t))
}

type neighbours struct {
	*method
	class   *typ
	objects []variable
	shared  variable
}

// group stores a few lanes, each as it is computed or all at the end.
func (n neighbours) group() *node {
	count := pick(n, []int{2, 2, 3, 4, 4})
	formula, target, first := n.formula(count, 1+n.IntN(3)), pick(n, n.objects), n.IntN(floatFields-count+1)
	code, stores, atOnce := seq(), seq(), n.chance(50)
	order := n.Perm(count)
	for lane := range count {
		if len(order) == 2 {
			lane = order[lane]
		}
		result := n.local(n.shared.typ)
		code.add(formula(lane), result.store())
		store := optional(target.load(), result.load(), "stfld", n.class.fields[first+lane].ref)
		if n.chance(10) {
			code.add(optional(result.load(), n.shared.store()))
		}
		if atOnce {
			code.add(store)
		} else {
			stores.add(store)
		}
	}
	return seq(code, stores)
}

// formula gives the code of each of so many lanes.
func (n neighbours) formula(lanes, depth int) func(lane int) *node {
	t := n.shared.typ
	switch form := n.IntN(10); {
	case depth > 0 && form == 0:
		operand := n.formula(lanes, depth-1)
		return func(lane int) *node { return seq(operand(lane), "neg") }
	case depth > 0:
		left, right, op := n.formula(lanes, depth-1), n.formula(lanes, n.IntN(depth)), n.oneOf("add", "add", "sub", "mul", "div")
		return func(lane int) *node {
			if (op == "add" || op == "mul") && n.chance(20) {
				return seq(right(lane), left(lane), op)
			}
			return seq(left(lane), right(lane), op)
		}
	case form < 2:
		return func(int) *node { return seq(n.shared.load()) }
	case form < 3:
		return func(int) *node { return seq(n.constant(t)) }
	}
	object, first, step := pick(n, n.objects), n.IntN(floatFields-lanes+1), min(n.IntN(8), 1)
	return func(lane int) *node { return seq(object.load(), "ldfld", n.class.fields[first+step*lane].ref) }
}

// orbitStatement runs a loop that only computes, from starts that follow from the loop around it.
func (m *method) orbitStatement(int) *node {
	const runs, longest = 14, 50
	if m.turns > 1 || m.noTry {
		return nil
	}
	o := orbit{method: m, typ: pick(m, []*typ{i4, i8, r4, r8, r8})}
	i, fuel, drift, top, end, skip := m.local(i4), m.local(i4), m.local(o.typ), m.label(), m.label(), m.label()
	o.state, o.counters = []variable{m.local(o.typ), m.local(o.typ)}, []variable{i, fuel}
	o.leaves = []variable{drift}
	l := newLoop(i, seq("ldc.i4.0"), seq(i.load(), "ldc.i4", runs+m.IntN(9), "blt"), 1+m.IntN(2))
	l.body = func() *node {
		body := seq(optional(i.load(), "ldc.i4.5 rem ldc.i4", m.IntN(30), "beq", skip))
		o.counters = o.counters[:1]
		for _, v := range o.state {
			body.add(o.number(1), v.store())
		}
		body.add(i.load(), "ldc.i4", m.IntN(8), "and", fuel.store(), top+":\n")
		o.leaves, o.counters = append(o.leaves, o.state[0], o.state[1], o.state[0], o.state[1]), append(o.counters, fuel)
		for range 1 + m.IntN(3) {
			body.add(optional(o.step(end)))
		}
		body.add(advance(fuel, 1), fuel.load(), "ldc.i4", longest-m.IntN(20), "blt", top, end+":\n")
		for _, v := range append(o.state, fuel) {
			body.add(optional(v.load(), m.mix(v.typ)))
		}
		return seq(body, skip+":", optional(drift.load(), m.constant(o.typ), m.oneOf("add", "mul"), drift.store()))
	}
	return seq(m.expr(o.typ, 1), drift.store(), m.emitLoop(l, 0))
}

type orbit struct {
	*method
	typ                     *typ
	state, leaves, counters []variable
}

// step changes the state, perhaps under a condition, or else leaves the loop now and then.
func (o orbit) step(end string) *node {
	assign, other := seq(o.number(2), pick(o, o.state).store()), o.label()
	switch o.IntN(11) {
	case 0: // a short cycle with two ways in
		left, first := o.local(i4), o.label()
		return seq(o.counters[1].load(), "ldc.i4.3 and", left.store(), o.number(0), o.number(0), o.comparison(), other,
			first+":", assign, other+":", advance(left, -1), left.load(), "ldc.i4.0 bgt", first)
	case 1, 2:
		return seq(o.number(1), o.number(0), o.comparison(), other, assign, other+":")
	case 3, 4:
		return seq(o.counters[1].load(), "ldc.i4 25 blt", other, o.number(1), o.number(0), o.comparison(), end, other+":")
	}
	return assign
}

func (o orbit) number(depth int) *node {
	conv := "conv." + o.typ.load
	switch form := o.IntN(10); {
	case depth == 0 && form < 2:
		return seq(o.constant(o.typ))
	case depth == 0 && form < 5:
		return seq(pick(o, o.counters).load(), conv)
	case depth == 0:
		return seq(pick(o, o.leaves).load())
	case form == 0:
		return seq(o.number(depth-1), o.number(0), o.oneOf("clt", "cgt.un", "ceq"), o.oneOf(conv, "conv.u8 "+conv))
	case o.typ.kind == float:
		return seq(o.number(depth-1), o.number(o.IntN(depth)), o.oneOf("add", "sub", "mul", "div", "add neg"))
	case form < 3:
		return seq(o.number(depth-1), "ldc."+o.typ.load, 2<<o.IntN(4), o.oneOf("div", "rem"))
	case form < 5:
		count := o.oneOf(fmt.Sprint("ldc.i4 ", o.IntN(32)), pick(o, o.counters).load()+" ldc.i4 31 and")
		return seq(o.number(depth-1), count, o.oneOf("shl", "shr", "shr.un"))
	}
	return seq(o.number(depth-1), o.number(o.IntN(depth)), o.oneOf("add", "sub", "mul", "and", "or", "xor"))
}
