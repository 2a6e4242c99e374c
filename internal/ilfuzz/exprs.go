package ilfuzz

import "fmt"

// value marks code as leaving a t on the stack.
func value(t *typ, parts ...any) *node {
	n := seq(parts...)
	n.sort, n.least = t.widened().name, t.least()
	return n
}

// step marks code that works on the value on top of the stack, and can be left out.
func step(parts ...any) *node {
	n := seq(parts...)
	n.sort = "step"
	return n
}

func (m *method) exprs(types []*typ, depth int) *node {
	n := seq()
	for _, t := range types {
		n.add(m.expr(t, depth))
	}
	return n
}

// expr returns code that pushes a t. For a small integer it pushes any int32, which a store then truncates.
func (m *method) expr(t *typ, depth int) *node {
	m.spend(1)
	if m.room--; m.room < 0 {
		depth = min(depth, 0)
	}
	t = t.widened()
	switch {
	case t.kind == byref:
		return value(t, m.address(t.elem, depth))
	case depth < -1:
		return value(t, m.fresh(t, depth))
	case depth <= 0 && m.chance(75) || m.chance(20):
		return value(t, m.load(t, depth))
	case depth > 0 && m.chance(30):
		return value(t, m.compound(t, depth))
	case depth > 0 && t.kind == vector:
		return value(t, m.vectorArithmetic(t, depth))
	case depth > 0 && t.isNumber() && m.vectors != nil && m.chance(40):
		return value(t, m.fromVector(t, depth))
	case depth > 0 && t.isNumber():
		return value(t, m.arithmetic(t, depth))
	}
	return value(t, m.fresh(t, depth))
}

func (m *method) address(t *typ, depth int) *node {
	ref := m.byrefTo(t)
	switch form := m.IntN(16); {
	case depth <= 0:
	case form == 0:
		return m.choice(m.expr(ref, depth-1), m.expr(ref, depth-1), depth)
	case form == 1:
		return seq(m.expr(i4, depth-1), m.exprs([]*typ{ref, ref}, depth-1), "call !!0& Choose_<", t, ">(int32, !!0&, !!0&)")
	case form == 2 && t.kind == structure:
		return seq(m.expr(t, depth-1), "box", t, "unbox", t)
	}
	p := m.place(t, depth)
	return seq(p.operands, p.address)
}

func (m *method) load(t *typ, depth int) *node {
	if t == i4 && len(m.counters) > 0 && m.chance(30) {
		return seq(pick(m, m.counters))
	}
	if found := m.variablesOf(t); found != nil && m.chance(35) {
		return seq(pick(m, found).load())
	}
	if t == i4 && m.chance(25) {
		t = pick(m, integers[:4])
	}
	p := m.place(t, depth)
	if t.isReference() && (p.nullable || m.chance(20)) && !m.risky() {
		return m.orFresh(t, seq(p.operands, p.load))
	}
	return seq(p.operands, p.load)
}

// orFresh replaces a null reference.
func (m *method) orFresh(t *typ, reference *node) *node {
	some := m.label()
	return seq(reference, "dup brtrue", some, "pop", value(t, m.fresh(t, -2)), some+":")
}

// fresh returns a constant or a new object.
func (m *method) fresh(t *typ, depth int) *node {
	switch t.kind {
	case vector:
		return m.freshVector(t, depth)
	case structure:
		if depth < 0 {
			return seq(t.least())
		}
		return seq(m.exprs(t.fieldTypes(), depth-1), t.construct())
	case class:
		m.spend(10)
		n, f := seq(t.least()), pick(m, t.fields)
		if t == m.base {
			n = seq(pick(m, m.classes).least())
		}
		if depth >= 0 {
			n.add(step("dup", m.expr(f.typ, depth-1), "stfld", f.ref))
		}
		return n
	case array:
		if m.chance(10) {
			return seq("ldsfld !0[] class Frozen_<", t.elem, ">::v")
		}
		return m.newArray(t.elem, depth)
	case object:
		held := pick(m, []*typ{i4, i4, m.base, pick(m, m.structs), m.anyType()})
		if held == obj {
			return seq(t.least())
		}
		return seq(m.expr(held, depth-1), "box", held)
	}
	switch form := m.IntN(40); {
	case form < 8:
		return seq("call int64 Input_() conv." + t.load)
	case form == 8:
		return seq("ldsfld int32 class Lazy_<", m.anyType(), ">::v conv."+t.load)
	case form == 9 && depth >= 0:
		return seq(m.expr(m.arrayOf(i4), depth-1), "ldlen conv.i4 conv."+t.load)
	case form == 10 && depth >= 0:
		return seq(`ldstr "abcd"`, m.expr(i4, depth-1), "ldc.i4.3 and callvirt instance char string::get_Chars(int32) conv."+t.load)
	}
	return seq(m.constant(t))
}

// Arrays have at least four elements, unless that is a risk being taken, and at most eleven.
func (m *method) newArray(elem *typ, depth int) *node {
	m.spend(15)
	n := seq("ldc.i4", 4+m.IntN(3))
	switch {
	case depth >= 0 && m.risky():
		n = seq(m.expr(i4, depth-1), m.oneOf("ldc.i4.7 and", "ldc.i4.7 rem"))
	case depth >= 0 && m.chance(30):
		n = seq(m.expr(i4, depth-1), "ldc.i4.7 and ldc.i4.4 add")
	}
	if elem == m.base && m.risky() {
		n.add("newarr", pick(m, m.classes))
	} else {
		n.add("newarr", elem)
	}
	for i := 0; i < 3 && depth >= 0 && m.chance(60); i++ {
		n.add(step("dup ldc.i4", m.IntN(4), m.expr(elem, depth-1), "stelem", elem))
	}
	return n
}

// compound returns one of the forms that every type has.
func (m *method) compound(t *typ, depth int) *node {
	switch m.IntN(12) {
	case 0, 1:
		return m.choice(m.expr(t, depth-1), m.expr(t, depth-1), depth)
	case 2:
		return seq(m.expr(t, depth-1), "call !!0", m.oneOf("Same_", "Hide_", "Hide_", "Rebox_"), "<", t, ">(!!0)")
	case 3:
		return seq(m.expr(t, depth-1), m.within(func(s *scope) { s.noTry, s.exits = true, nil }, func() *node { return m.statement(min(depth-1, 1)) }))
	case 4:
		if found := m.variablesOf(t); found != nil {
			return seq(m.expr(t, depth-1), "dup", pick(m, found).store())
		}
	case 5:
		if owners := filter(m.structs, func(s *typ) bool { return s.fieldsOf(t) != nil }); owners != nil && !t.isReference() {
			owner := pick(m, owners)
			return seq(m.expr(owner, depth-1), "ldfld", pick(m, owner.fieldsOf(t)).ref)
		}
	case 6:
		return m.cast(t, depth)
	case 7:
		return m.detour(t, depth)
	}
	if c := m.affordableCallee(func(c *callee) bool { return c.result.widened() == t }); c != nil {
		return m.call(c, depth, "")
	}
	return m.load(t, depth)
}

// detour sends a t through recursion, tail calls or a Nullable.
func (m *method) detour(t *typ, depth int) *node {
	m.spend(20)
	operand := m.expr(t, depth-1)
	switch form := m.IntN(4); {
	case form == 0:
		return seq(operand, m.expr(i4, 0), "ldc.i4.3 and call !!0 Nested_<", t, ">(!!0, int32)")
	case form == 1 || t.isReference():
		return seq(operand, m.expr(t, depth-1), m.expr(i4, 0), "ldc.i4.3 and call !!0 Alternate_<", t, ">(!!0, !!0, int32)")
	}
	nullable := &typ{kind: structure, name: "valuetype [mscorlib]System.Nullable`1<" + t.name + ">"}
	v := m.local(nullable)
	some := seq(operand, "newobj instance void", nullable, "::.ctor(!0)")
	return seq(m.choice(some, seq(nullable.least()), 1), step("box", nullable, "unbox.any", nullable), v.store(),
		v.address(), "call instance !0", nullable, "::GetValueOrDefault()")
}

// cast takes a t out of an object.
func (m *method) cast(t *typ, depth int) *node {
	if t == m.base {
		to := pick(m, m.classes)
		if m.risky() {
			return seq(m.expr(t, depth-1), "castclass", to)
		}
		return m.orFresh(t, seq(m.expr(pick(m, []*typ{t, obj}), depth-1), "isinst", to))
	}
	if m.risky() {
		return seq(m.expr(obj, depth-1), "unbox.any", t)
	}
	fits := m.label()
	return seq(m.expr(obj, depth-1), "isinst", t, "dup brtrue", fits, "pop", m.expr(t, depth-1), "box", t, fits+":", "unbox.any", t)
}

// choice runs one of two pieces of code.
func (m *method) choice(a, b *node, depth int) *node {
	other, end := m.label(), m.label()
	return seq(m.branch(other, depth-1), a, "br", end, other+":", b, end+":")
}

// branch jumps to a label, or does not.
func (m *method) branch(label string, depth int) *node {
	var n *node
	switch form := m.IntN(20); {
	case form < 5:
		n = seq("ldsfld int32 State_::phase ldc.i4", pick(m, []int{0, phases, phases})+4+m.IntN(4), m.oneOf("blt", "bge", "beq", "bne.un"), label)
	case form < 7:
		n = seq(m.expr(i4, depth), "ldc.i4", pick(m, []int{1, 3, 8, 63}), "and", m.oneOf("brtrue", "brfalse"), label)
	case form < 8:
		n = seq(m.expr(pick(m, []*typ{i4, i8}), depth), m.oneOf("brtrue", "brfalse"), label)
	case form < 9:
		n = seq(m.expr(pick(m, []*typ{obj, m.base}), depth), "isinst", pick(m, m.classes), m.oneOf("brtrue", "brfalse"), label)
	case form < 10:
		n = seq(m.exprs([]*typ{m.base, m.base}, depth), m.oneOf("beq", "bne.un"), label)
	default:
		t := pick(m, m.numbers)
		n = seq(m.expr(t, depth), m.expr(t, depth-1), m.comparison(), label)
	}
	n.sort = fmt.Sprint("branch to ", label)
	return n
}

func (m *method) comparison() string {
	return m.oneOf("beq", "bne.un", "blt", "ble", "bgt", "bge", "blt.un", "ble.un", "bgt.un", "bge.un")
}
