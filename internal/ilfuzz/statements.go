package ilfuzz

import (
	"slices"
	"strings"
)

type statementForm struct {
	weight int
	nests  bool
	// generate returns nil if the form does not suit the place.
	generate func(m *method, depth int) *node
}

func statementForms() []statementForm {
	return []statementForm{
		{20, false, (*method).assignment},
		{6, false, (*method).update},
		{6, false, (*method).observation},
		{4, false, (*method).blockCopy},
		{6, false, (*method).callStatement},
		{3, false, (*method).jump},
		{3, false, (*method).objectGraph},
		{4, false, (*method).churn},
		{3, false, (*method).aging},
		{2, false, (*method).throw},
		{8, true, (*method).conditional},
		{2, true, (*method).switchStatement},
		{5, true, (*method).countedLoop},
		{5, true, (*method).arrayLoop},
		{2, true, (*method).wildLoop},
		{2, true, (*method).tangle},
		{7, true, (*method).try},
		{3, true, (*method).rangeProbe},
		{8, true, (*method).sweepStatement},
		{6, true, (*method).kernelStatement},
		{3, true, (*method).neighbourStatement},
		{2, true, (*method).orbitStatement},
	}
}

func (m *method) block(statements, depth int) *node {
	n := &node{sort: statementSort}
	for range statements {
		if m.chance(m.surprisePercent) {
			n.add(optional(m.surprise()))
		}
		if n.add(m.statement(depth)); m.room < 0 {
			break
		}
	}
	return n
}

// surprise is a path that opens only when the code is warm, and so has been replaced by a trap.
func (m *method) surprise() *node {
	skip := m.label()
	return seq("ldsfld int32 State_::phase ldc.i4", phases+3+m.IntN(5), m.oneOf("blt", "bne.un"), skip, m.expr(i4, 0), m.mix(i4), skip+":")
}

func (m *method) inner(depth int) *node { return m.block(1+m.IntN(min(1+m.scale, 3)), depth-1) }

func (m *method) statement(depth int) *node {
	if m.room -= 2; m.room < 0 {
		depth = min(depth, 0)
	}
	total := 0
	for _, form := range m.forms {
		total += form.weight
	}
	for {
		i := 0
		for left := m.IntN(total); left >= m.forms[i].weight; i++ {
			left -= m.forms[i].weight
		}
		if form := m.forms[i]; depth > 0 || !form.nests {
			if n := form.generate(m, depth); n != nil {
				return optional(n)
			}
		}
	}
}

// exprDepth is less inside an expression, so that the nesting ends.
func (m *method) exprDepth() int {
	if m.noTry {
		return m.IntN(2)
	}
	return pick(m, []int{0, 1, 1, 2, 2, 3})
}

// usedType favours the types of the variables.
func (m *method) usedType() *typ {
	if len(m.variables) == 0 || m.chance(20) {
		return m.anyType()
	}
	t := pick(m, m.variables).typ
	if t.kind == byref || t.kind == array && m.chance(60) {
		t = t.elem
	}
	if t.fields != nil && m.chance(50) {
		t = pick(m, t.fields).typ
	}
	return t
}

func (m *method) assignment(int) *node {
	if len(m.variables) > 0 && m.chance(25) {
		v := pick(m, m.variables)
		return seq(m.expr(v.typ, m.exprDepth()), v.store())
	}
	t := m.usedType()
	p := m.place(t, 1)
	return seq(p.operands, m.expr(t, m.exprDepth()), p.store)
}

func (m *method) update(int) *node {
	t := m.usedType()
	if !t.isNumber() {
		return nil
	}
	operation := seq(m.expr(t, m.exprDepth()), m.oneOf("add", "add", "sub", "mul"))
	if found := m.variablesOf(t); found != nil && m.chance(60) {
		v := pick(m, found)
		return seq(v.load(), operation, v.store())
	}
	return seq(m.expr(m.byrefTo(t), 1), "dup ldind."+t.load, operation, "stind."+t.store)
}

func (m *method) observation(int) *node {
	t := m.usedType()
	return seq(m.expr(t, m.exprDepth()), m.mix(t))
}

func (m *method) blockCopy(int) *node {
	t := m.usedType()
	to, from := m.expr(m.byrefTo(t), 1), m.expr(m.byrefTo(t), 1)
	switch form := m.IntN(5); {
	case form == 0 && (!t.isReference() || m.risky()):
		return seq(to, "initobj", t)
	case form == 1 && t.kind == integer && t.size >= i4.size: // .NET 10's optimizer leaves a small local's upper bytes as they were
		return seq(to, m.expr(i4, 0), "ldc.i4", 1+m.IntN(t.size), "unaligned. 1 initblk")
	case form == 3 && t.kind == integer:
		// Blocks must not overlap, so this goes by way of a local of its own.
		between, size := m.local(t), 1+m.IntN(t.size)
		return seq(between.address(), from, "ldc.i4", size, "unaligned. 1 cpblk", to, between.address(), "ldc.i4", size, "unaligned. 1 cpblk")
	case t.isReference() && !m.risky():
		return nil
	case form == 2:
		return seq(to, from, "call void Swap_<", t, ">(!!0&, !!0&)")
	}
	return seq(to, from, "cpobj", t)
}

func (m *method) callStatement(int) *node {
	c := m.affordableCallee(func(*callee) bool { return true })
	if c == nil {
		return nil
	}
	call := m.call(c, max(1, m.exprDepth()), "")
	if m.chance(30) {
		return seq(call, "pop")
	}
	return seq(call, m.mix(c.result))
}

func (m *method) jump(int) *node {
	if len(m.exits) == 0 {
		return nil
	}
	to := pick(m, m.exits)
	if to.regions == m.regions {
		return m.branch(to.label, 1)
	}
	return m.sometimes(seq("leave", to.label))
}

func (m *method) sometimes(code *node) *node {
	skip := m.label()
	return seq(m.branch(skip, m.exprDepth()/2), code, skip+":")
}

func (m *method) throw(int) *node {
	switch {
	case m.turns >= longTurns || !m.guarded && !m.chance(10*m.risk):
		return nil
	case m.inCatch && m.chance(50):
		return m.sometimes(seq("rethrow"))
	}
	return m.sometimes(seq("newobj instance void Oops_::.ctor() throw"))
}

func (m *method) conditional(depth int) *node {
	if m.chance(50) {
		return m.sometimes(m.inner(depth))
	}
	return m.choice(m.inner(depth), m.inner(depth), 2)
}

func (m *method) switchStatement(depth int) *node {
	end := m.label()
	labels, cases := []string{end}, seq()
	for range 1 + m.IntN(4) {
		labels = append(labels, m.label())
		cases.add(labels[len(labels)-1]+":", m.statement(depth-1), m.oneOf("br "+end, "br "+end, ""))
	}
	var table []string
	for range 1 + m.IntN(8) {
		table = append(table, pick(m, labels))
	}
	selector := seq(m.expr(i4, 1), m.oneOf("", "ldc.i4.7 and", "ldc.i4.5 rem", "pop ldsfld int32 State_::phase ldc.i4.1 shr"))
	return seq(selector, "switch (", strings.Join(table, ", "), ")", cases, end+":")
}

func (m *method) try(depth int) *node {
	if m.noTry {
		return nil
	}
	end := m.label()
	region := func(change func(*scope)) *node {
		return m.within(func(s *scope) { s.regions++; change(s) }, func() *node { return m.inner(depth) })
	}
	sealed := func(s *scope) { s.exits, s.inCatch = nil, false }
	catches := m.chance(m.catchPercent)
	// .NET 10's compiler crashes on some nested fault clauses whose try cannot throw.
	ending, start := m.oneOf("finally", "finally", "fault"), ""
	if !catches && ending == "fault" {
		start = "call int64 Input_() pop"
	}
	n := seq(".try {", start, "\n", region(func(s *scope) { s.guarded, s.inCatch = s.guarded || catches, false }), "leave", end, "}")
	if !catches {
		return seq(n, ending, "{\n", region(sealed), "endfinally }", end+":")
	}
	all := []string{"object", "[mscorlib]System.Exception"}
	some := []string{"Oops_", "[mscorlib]System.ArithmeticException", "[mscorlib]System.NullReferenceException", "[mscorlib]System.IndexOutOfRangeException"}
	for _, classes := range [][]string{some, slices.Concat(all, all, all, some)}[m.IntN(2):] {
		if m.chance(30) {
			code := region(func(s *scope) { sealed(s); s.noTry = true })
			verdict := m.within(func(s *scope) { sealed(s); s.noTry = true }, func() *node { return m.expr(i4, 1) })
			n.add("filter { pop\n", code, verdict, "ldc.i4.0 cgt.un endfilter }")
		} else {
			n.add("catch", pick(m, classes))
		}
		n.add("{", m.oneOf("pop", "call void Caught_(object)"), "\n", region(func(s *scope) { s.inCatch = true }), "leave", end, "}")
	}
	return seq(n, end+":")
}
