package ilfuzz

import "slices"

// objectGraph makes a few objects and links them at random, in cycles too. Some of them escape, on some paths.
func (m *method) objectGraph(depth int) *node {
	if m.noTry || !m.affords(100) {
		return nil
	}
	m.spend(100)
	m.room -= 10
	number, link := m.base.fields[0].ref, m.base.fields[1].ref
	n, objects := seq(), []variable(nil)
	allocate := func() {
		objects = append(objects, m.local(m.base))
		n.add(pick(m, m.classes).least(), objects[len(objects)-1].store(), "\n")
	}
	allocate()
	for range 3 + m.IntN(8) {
		a, b := pick(m, objects).load(), pick(m, objects).load()
		var action *node
		switch m.IntN(11) {
		case 0, 1:
			allocate()
			continue
		case 2, 3, 4:
			action = seq(a, b, "stfld", link)
		case 5:
			action = seq(a, m.expr(i4, 1), "stfld", number)
		case 6:
			action = seq(a, "ldfld", link, m.mix(m.base))
		case 7:
			action = seq(a, "ldfld", number, m.mix(i4))
		case 8:
			action = seq("call void Churn_()")
		case 9:
			p := m.place(m.base, 0)
			action = seq(p.operands, a, p.store)
		default:
			action = m.statement(min(depth-1, 1))
		}
		if m.chance(25) {
			action = m.sometimes(action)
		}
		n.add(optional(action))
	}
	return seq(n, optional(pick(m, objects).load(), m.digest(m.base, 2), "call void Mix_(int64)"))
}

// churn allocates, so that what is live moves and grows old.
func (m *method) churn(int) *node {
	if m.turns >= longTurns {
		return nil
	}
	m.spend(40)
	const inline = "ldc.i4.1 newarr int8 stsfld object State_::garbage "
	return seq(m.oneOf("call void Churn_()", "call void Churn_()", inline+inline))
}

// aging lets a new object grow old, stores young ones in it, and reads them after more collections. It takes a write barrier.
func (m *method) aging(depth int) *node {
	if m.turns > typicalTurns {
		return nil
	}
	m.room -= 10
	held := pick(m, filter(m.composites, (*typ).holdsReferences))
	t := pick(m, []*typ{m.base, m.arrayOf(held), cellOf(held)})
	holder := m.local(t)
	p := place{seq(holder.load(), "ldc.i4", m.IntN(4)), "ldelem " + held.name, "stelem " + held.name, "ldelema " + held.name, true}
	if t.kind == class {
		f := pick(m, filter(t.fields, func(f field) bool { return f.typ.holdsReferences() }))
		held, p = f.typ, place{seq(holder.load()), "ldfld " + f.ref, "stfld " + f.ref, "ldflda " + f.ref, true}
	}
	for held.kind == structure && m.chance(50) {
		f := pick(m, filter(held.fields, func(f field) bool { return f.typ.holdsReferences() }))
		held, p = f.typ, place{seq(p.operands, p.address), "ldfld " + f.ref, "stfld " + f.ref, "ldflda " + f.ref, true}
	}
	if m.chance(25) {
		p = m.indirect(held, seq(p.operands, p.address))
	}
	store := seq(p.operands, m.young(held), p.store)
	switch m.IntN(3) {
	case 0:
		// Nothing but a call comes between making the holder and the store.
		name := m.name("Young")
		m.declare(name, nil, ".method static", held, name, "() noinlining { .maxstack 200", m.young(held), "ret }")
		store = seq(p.operands, "call", held, name+"()", p.store)
	case 1:
		young := m.local(held)
		store = seq(m.choice(m.young(held), m.expr(held, 0), 0), young.store(), p.operands, young.load(), p.store)
	}
	n := seq(t.least(), holder.store(), "\n")
	if m.chance(70) {
		n.add(optional(holder.load(), "stsfld !0 class Static_<object>::v"))
	}
	return seq(n, optional(m.churn(depth)), optional(store), optional(m.churn(depth)), optional(p.operands, p.load, m.mix(held)))
}

func (t *typ) holdsReferences() bool {
	return t.isReference() || slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.holdsReferences() })
}

// young returns a t whose references are all to new objects.
func (m *method) young(t *typ) *node {
	switch t.kind {
	case structure:
		n := seq()
		for _, f := range t.fields {
			n.add(m.young(f.typ))
		}
		return value(t, n, t.construct())
	case object:
		return value(t, "ldc.i4.7 box int32")
	}
	return value(t, t.least())
}
