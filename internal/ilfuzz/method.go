package ilfuzz

import "fmt"

type signature struct {
	result *typ
	params []*typ
}

// A variable is a local or an argument.
type variable struct {
	typ     *typ
	space   string // loc or arg
	operand string
}

func (v variable) load() string    { return "ld" + v.space + " " + v.operand }
func (v variable) store() string   { return "st" + v.space + " " + v.operand }
func (v variable) address() string { return "ld" + v.space + "a " + v.operand }

// A method is the state of the body being generated.
type method struct {
	*generator
	signature
	locals    *node
	variables []variable
	// cost estimates the operations of one call. Loops and calls that would take it over budget are left out.
	cost, budget int
	// room is how many more expressions the body should have. After that it gets only what it needs.
	room          int
	wantsLongLoop bool
	// eachLongTurn, if not nil, is a statement for that loop.
	eachLongTurn *node
	scope
}

// A scope is what holds at one place in a body.
type scope struct {
	turns    int      // of the enclosing loops together
	counters []string // their variables, which only they write
	indexed  []indexing
	exits    []exit
	regions  int // how many exception regions enclose the place
	guarded  bool
	inCatch  bool
	// noTry holds in a filter, and while values wait on the stack.
	noTry bool
}

// An indexing pairs an array with a loop counter that runs over it.
type indexing struct {
	array   variable
	counter string
}

// An exit is a label that may be jumped to.
type exit struct {
	label   string
	regions int
}

func (g *generator) newMethod(sig signature, this *typ, budget int) *method {
	m := &method{generator: g, signature: sig, locals: seq(), budget: budget, room: 16 * g.scale, scope: scope{turns: 1}}
	first := 0
	if this != nil {
		first = 1
	}
	for i, t := range sig.params {
		m.variables = append(m.variables, variable{t, "arg", fmt.Sprint(first + i)})
	}
	if this != nil {
		self := m.local(this)
		m.locals.add("ldarg.0", self.store())
		m.variables = append(m.variables, self, self)
	}
	return m
}

func (m *method) local(t *typ) variable {
	v := variable{t, "loc", "v" + m.label()[1:]}
	m.locals.add(optional(".locals init (", t, v.operand, ")"))
	return v
}

// body generates about that many statements, nested to a depth.
func (m *method) body(statements, depth int) *node {
	code, end := seq(), m.label()
	for range m.IntN(2*statements + 1) {
		v := m.local(m.variableType())
		switch {
		case v.typ.kind == byref:
			code.add(m.expr(v.typ, 1), v.store(), "\n")
		case v.typ.isNumber() && m.chance(40):
			code.add(optional("call int64 Input_() conv."+v.typ.load, v.store()))
		case v.typ.isReference() || m.chance(70):
			code.add(optional(m.expr(v.typ, 1), v.store()))
		}
		m.variables = append(m.variables, v)
	}
	if statements > 1 && m.chance(8) {
		m.addUnusualVariables(code)
	}
	if m.wantsLongLoop && m.chance(15) || statements > 1 && m.chance(3) {
		m.addLeakedVariable(code)
	}
	m.exits, m.room = []exit{{end, 0}}, 12*statements
	code.add(m.block(statements, depth))
	if m.wantsLongLoop {
		m.room = 20 * m.scale
		code.add(optional(m.longLoop(depth)))
	}
	m.exits = nil
	code.add(end + ":")
	observed := pick(m, []int{10, 40, 80})
	for _, v := range m.variables {
		if statements > 1 && m.chance(observed) {
			code.add(optional(v.load(), m.mix(v.typ)))
		}
	}
	m.room = 8
	result := m.finalValue()
	return seq("{ .maxstack 200", m.locals, "\n", code, result, "ret }")
}

// addUnusualVariables adds a pinned byref, or one into stack memory.
func (m *method) addUnusualVariables(code *node) {
	t := pick(m, m.numbers)
	v := m.local(m.byrefTo(t))
	if m.chance(50) {
		code.add(m.oneOf("ldc.i4 16", "ldsfld int32 State_::phase ldc.i4 16 add"), "localloc", v.store(), "\n")
	} else {
		pin := "pin" + v.operand
		code.add(".locals init (", v.typ, "pinned", pin, ")", m.expr(v.typ, 1), "stloc", pin, "ldloc", pin, "conv.u", v.store(), "\n")
	}
	m.variables = append(m.variables, v, v)
}

// addLeakedVariable adds a local whose address a callee has stored, and a byref to it that comes from there.
func (m *method) addLeakedVariable(code *node) {
	union, name := m.structs[0], m.name("Leak")
	const body = "{ ldarg.0 conv.u stsfld native int State_::leaked ret }"
	t := pick(m, []*typ{union, union, pick(m, m.numbers)})
	v, alias := m.local(t), m.local(m.byrefTo(t))
	if t == union && m.chance(60) {
		m.declare(name, t.decl, ".method public instance void", name, "()", m.inlining(), body)
		code.add(v.address(), "call instance void", t.decl.name+"::"+name, "()")
	} else {
		m.declare(name, nil, ".method static void", name, "(", alias.typ, ")", m.inlining(), body)
		code.add(v.address(), "call void", name, "(", alias.typ, ")")
	}
	code.add("ldsfld native int State_::leaked", alias.store(), "\n")
	m.variables = append(m.variables, v, v, alias, alias)
	m.eachLongTurn = seq(alias.load(), "ldsfld int32 State_::phase stind.i1", v.load(), m.mix(t))
}

func (m *method) finalValue() *node {
	t := m.result
	if c := m.affordableCallee(func(c *callee) bool { return c.result == t && c.suitsTailCall() }); c != nil && m.chance(50) {
		return value(t, m.call(c, 2, "tail."))
	}
	return m.expr(t, 2)
}

// mix returns code that adds a t on the stack to the checksum.
func (m *method) mix(t *typ) string {
	if !t.isNumber() {
		m.spend(30)
	}
	return m.digest(t, 1) + " call void Mix_(int64)"
}

func (m *method) spend(cost int) { m.cost += cost * m.turns }

func (m *method) affords(cost int) bool { return m.cost+cost*m.turns <= m.budget }

// risky decides whether an operation may throw.
func (m *method) risky() bool {
	if m.turns >= longTurns {
		return m.IntN(400) < m.risk
	}
	return m.chance(m.risk) || m.guarded && m.chance(8)
}

// within generates code in a changed scope.
func (m *method) within(change func(*scope), generate func() *node) *node {
	outer := m.scope
	defer func() { m.scope = outer }()
	change(&m.scope)
	return generate()
}
