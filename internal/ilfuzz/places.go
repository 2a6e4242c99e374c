package ilfuzz

// A place is somewhere to keep a value. Each instruction takes what operands leaves on the stack.
type place struct {
	operands             *node
	load, store, address string
	// nullable says that a reference here may never have been set.
	nullable bool
}

func (m *method) variablesOf(t *typ) []variable {
	return filter(m.variables, func(v variable) bool { return v.typ == t })
}

// place returns a place of exactly type t.
func (m *method) place(t *typ, depth int) place {
	for range 6 {
		if p, ok := m.tryPlace(t, depth); ok {
			return p
		}
	}
	ref := " !0 class Static_<" + t.name + ">::v"
	return place{seq(), "ldsfld" + ref, "stsfld" + ref, "ldsflda" + ref, true}
}

func (m *method) tryPlace(t *typ, depth int) (place, bool) {
	switch form := m.IntN(20); {
	case form < 8:
		if found := m.variablesOf(t); found != nil {
			v := pick(m, found)
			return place{seq(), v.load(), v.store(), v.address(), false}, true
		}
	case form < 10:
		if found := m.variablesOf(m.byrefTo(t)); found != nil {
			return m.indirect(t, seq(pick(m, found).load())), true
		}
	case depth < 0:
	case form < 15:
		return m.fieldPlace(t, depth)
	case form == 15 && m.chance(15):
		return m.gridPlace(t, depth), true
	case form < 18:
		return m.elementPlace(t, depth)
	case form == 18 && depth > 0:
		return m.indirect(t, m.expr(m.byrefTo(t), depth-1)), true
	case t.kind == integer && depth > 0:
		whole := pick(m, filter(integers, func(w *typ) bool { return w.size >= t.size }))
		return m.indirect(t, seq(m.expr(m.byrefTo(whole), depth-1), "ldc.i4", m.IntN(whole.size/t.size)*t.size, "add")), true
	}
	return place{}, false
}

func (m *method) indirect(t *typ, address *node) place {
	if t.isNumber() {
		prefix := m.oneOf("", "", "", "", "", "", "volatile. ")
		return place{address, prefix + "ldind." + t.load, prefix + "stind." + t.store, "", true}
	}
	return place{address, "ldobj " + t.name, "stobj " + t.name, "", true}
}

// atHand keeps the types that a variable has or points to, or now and then all of them.
func (m *method) atHand(types []*typ) []*typ {
	if m.chance(15) {
		return types
	}
	return filter(types, func(t *typ) bool { return m.variablesOf(t) != nil || m.variablesOf(m.byrefTo(t)) != nil })
}

func (t *typ) fieldsOf(of *typ) []field {
	return filter(t.fields, func(f field) bool { return f.typ == of })
}

func (m *method) fieldPlace(t *typ, depth int) (place, bool) {
	owners := m.atHand(filter(m.composites, func(c *typ) bool { return c.fieldsOf(t) != nil }))
	if owners == nil {
		return place{}, false
	}
	owner := pick(m, owners)
	ref := pick(m, owner.fieldsOf(t)).ref
	if owner.kind == structure {
		owner = m.byrefTo(owner)
	}
	return place{m.expr(owner, depth-1), "ldfld " + ref, "stfld " + ref, "ldflda " + ref, true}, true
}

func (m *method) gridPlace(t *typ, depth int) place {
	grid, mask := t.name+"[0...,0...]", 3
	if m.risky() {
		mask = 7
	}
	return place{
		seq("ldsfld !0[0...,0...] class Grid_<", t, ">::v ldc.i4", m.IntN(2), m.expr(i4, depth-1), "ldc.i4", mask, "and"),
		"call instance " + t.name + " " + grid + "::Get(int32, int32)",
		"call instance void " + grid + "::Set(int32, int32, " + t.name + ")",
		"call instance " + t.name + "& " + grid + "::Address(int32, int32)", true,
	}
}

func (m *method) elementPlace(t *typ, depth int) (place, bool) {
	p := place{nil, "ldelem " + t.name, "stelem " + t.name, "ldelema " + t.name, true}
	if t.isNumber() && m.chance(50) {
		p.load, p.store = "ldelem."+t.load, "stelem."+t.store
	}
	if loops := filter(m.indexed, func(x indexing) bool { return x.array.typ.elem == t }); loops != nil && m.chance(80) {
		x := pick(m, loops)
		p.operands = seq(x.array.load(), x.counter)
		if m.risky() {
			p.operands.add("ldc.i4", m.IntN(5)-2, "add")
		}
		return p, true
	}
	if m.atHand(filter(m.composites, func(c *typ) bool { return c == m.arrayOf(t) })) == nil {
		return p, false
	}
	p.operands = seq(m.expr(m.arrayOf(t), depth-1))
	switch {
	case m.risky():
		p.operands.add(m.expr(i4, depth-1), m.oneOf("", "ldc.i4.7 and", "ldc.i4.5 rem", "ldc.i4 29 shr.un", "conv.i"))
	case m.chance(30):
		p.operands.add("dup ldlen conv.i4", m.expr(i4, depth-1), "call int32 Within_(int32, int32)")
	case m.chance(50):
		p.operands.add("ldc.i4", m.IntN(4))
	default:
		p.operands.add(m.expr(i4, depth-1), m.oneOf("ldc.i4.3 and", "ldc.i4.3 rem.un", "ldc.i4 30 shr.un"))
	}
	return p, true
}
