package ilfuzz

import (
	"fmt"
	"slices"
)

type dispatch uint8

const (
	static dispatch = iota
	virtual
	genericVirtual
	viaInterface
	viaDelegate
)

// A callee is a method, or a family of them with one signature. It calls only earlier ones, so nothing recurses.
type callee struct {
	signature
	dispatch dispatch
	name     string
	cost     int
	// A delegate is bound to one of the targets.
	targets []*callee
}

// suitsTailCall rules out byrefs, which may point into the caller's frame.
func (c *callee) suitsTailCall() bool {
	takes := func(k kind) bool { return slices.ContainsFunc(c.params, func(t *typ) bool { return t.kind == k }) }
	// .NET 10 crashes on some tail calls of a delegate that has arguments on the stack.
	return !takes(byref) && (c.dispatch != viaDelegate || len(c.params) <= 4 && !takes(structure) && !takes(vector))
}

// of returns the signature around a method's name.
func (s signature) of(name string) string {
	return fmt.Sprintf("%s %s%s", s.result, name, typeList(s.params))
}

func (g *generator) declareCallee() {
	sig := signature{result: g.anyType()}
	if g.chance(30) {
		sig.result = pick(g, []*typ{i4, i8})
	}
	for range pick(g, []int{0, 1, 1, 2, 2, 3, 4, 10}) {
		sig.params = append(sig.params, g.variableType())
	}
	g.callees = append(g.callees, g.newCallee(sig, pick(g, []dispatch{static, static, static, static, virtual, virtual, genericVirtual, viaInterface, viaInterface, viaDelegate})))
}

func (g *generator) newCallee(sig signature, how dispatch) *callee {
	c := &callee{signature: sig, dispatch: how, name: g.name("Method")}
	switch how {
	case static:
		g.implement(c, nil, ".method static", c.name)
	case virtual, genericVirtual:
		name := c.name
		if how == genericVirtual {
			name += "<T>"
		}
		g.override(c, name)
	case viaInterface:
		g.declare(c.name, g.face, ".method public newslot abstract virtual instance", c.of(c.name), "{}")
		g.override(c, c.name)
		for _, t := range g.structs {
			g.implement(c, t, ".method public virtual instance", c.name)
		}
	case viaDelegate:
		owner := g.declareClass(c.name, ".class public sealed", c.name, "extends [mscorlib]System.MulticastDelegate")
		g.declare(c.name, owner, constructor, "(object, native int) runtime {}\n .method public virtual instance", c.of("Invoke"), "runtime {}")
		c.targets = []*callee{g.newCallee(sig, static), g.newCallee(sig, virtual)}
		c.cost = max(c.targets[0].cost, c.targets[1].cost)
	}
	return c
}

func (g *generator) override(c *callee, name string) {
	for _, t := range g.classes {
		if t == g.base || g.chance(70) {
			g.implement(c, t, ".method public virtual instance", name)
		}
	}
}

func (g *generator) implement(c *callee, owner *typ, header, name string) {
	var this *typ
	var in *decl
	if owner != nil {
		if this, in = g.base, owner.decl; owner.kind == structure {
			this = g.byrefTo(owner)
		}
	}
	m := g.newMethod(c.signature, this, 300)
	statements := pick(g, []int{0, 0, 1, 1, 2})
	if owner == nil {
		statements *= 2
	}
	g.declare(c.name, in, header, c.of(name), g.inlining(), m.body(statements, 1+statements/3))
	c.cost = max(c.cost, m.cost+5)
}

func (m *method) affordableCallee(suits func(*callee) bool) *callee {
	found := filter(m.callees, func(c *callee) bool { return suits(c) && m.affords(c.cost) })
	if len(found) == 0 {
		return nil
	}
	return pick(m, found)
}

// call calls c, with a prefix on the instruction.
func (m *method) call(c *callee, depth int, prefix string) *node {
	m.spend(c.cost)
	arguments := func() *node { return seq(m.exprs(c.params, depth-1), prefix) }
	switch c.dispatch {
	case static:
		if m.chance(10) {
			return seq(m.exprs(c.params, depth-1), "ldftn", c.of(c.name), prefix, "calli", c.of(""))
		}
		return seq(arguments(), "call", c.of(c.name))
	case virtual:
		return seq(m.expr(m.base, depth-1), arguments(), "callvirt instance", c.of(baseClass+"::"+c.name))
	case genericVirtual:
		return seq(m.expr(m.base, depth-1), arguments(), "callvirt instance", c.of(fmt.Sprintf("%s::%s<%s>", baseClass, c.name, m.anyType())))
	case viaDelegate:
		return seq(m.choice(m.delegate(c, depth), m.delegate(c, depth), 1), arguments(), "callvirt instance", c.of(c.name+"::Invoke"))
	}
	target, t := c.of("Face_::"+c.name), pick(m, m.structs)
	switch form := m.IntN(7); {
	case form == 0 && prefix == "":
		return seq(m.expr(m.byrefTo(t), depth-1), arguments(), "call instance", c.of(t.decl.name+"::"+c.name))
	case form == 5 && prefix == "":
		temporary := m.local(t)
		return seq(m.expr(t, depth), temporary.store(), temporary.address(), arguments(), "call instance", c.of(t.decl.name+"::"+c.name))
	case form == 6 && prefix == "":
		temporary := m.local(m.base)
		return seq(m.expr(m.base, depth-1), temporary.store(), temporary.address(), arguments(), "constrained.", m.base, "callvirt instance", target)
	case form == 1 && prefix == "":
		return seq(m.expr(m.byrefTo(t), depth-1), arguments(), "constrained.", t, "callvirt instance", target)
	case form == 2:
		return seq(m.expr(m.base, depth-1), arguments(), "callvirt instance", target)
	}
	boxed := seq(m.expr(t, depth-1), "box", t, "castclass Face_")
	return seq(m.choice(boxed, seq(m.expr(m.base, depth-1), "castclass Face_"), 1), arguments(), "callvirt instance", target)
}

func (m *method) delegate(c *callee, depth int) *node {
	create := "newobj instance void " + c.name + "::.ctor(object, native int)"
	if m.chance(30) {
		create += fmt.Sprintf(" call !!0 Hide_<class %s>(!!0)", c.name)
	}
	target := pick(m, c.targets)
	if target.dispatch == static {
		return seq("ldnull ldftn", c.of(target.name), create)
	}
	return seq(m.expr(m.base, depth-1), "dup ldvirtftn instance", c.of(baseClass+"::"+target.name), create)
}
