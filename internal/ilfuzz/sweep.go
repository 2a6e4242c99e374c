package ilfuzz

import (
	"cmp"
	"math"
	"slices"
)

// A sweep is a nest of counted loops over arrays, the kind that an optimizer clones, unrolls and
// rewrites. Its bounds fit the arrays exactly but for a slip now and then, which throws mid-loop.
type sweep struct {
	*method
	sweepShape
	sweepInputs
	total variable
	// rows run from low to high, and columns from 0 to width. Each is code that pushes an int32.
	rows, columns []string
}

// A sweepShape is what the loops and the code that prepares for them agree on.
type sweepShape struct {
	// spare is how many elements the short array has beyond high.
	spare int
	// fixedWidth, if not 0, is the width.
	fixedWidth int
}

type sweepInputs struct {
	// The short array has high+spare elements, and the long one high*width.
	short, long              variable
	low, high, offset, width variable
	// A counter may start from origin, which is near where integers wrap around.
	origin variable
}

func inputsOf(v []variable) sweepInputs { return sweepInputs{v[0], v[1], v[2], v[3], v[4], v[5], v[6]} }

// sweepStatement makes arrays, sweeps them here or in a method of its own, and observes them however that ends.
func (m *method) sweepStatement(depth int) *node {
	if m.noTry || m.turns > typicalTurns || !m.affords(600) {
		return nil
	}
	m.spend(600)
	defer func() { m.room -= 40 }()
	shape := sweepShape{spare: m.IntN(3), fixedWidth: pick(m, []int{0, 0, 2, 3, 4})}
	short := m.sweptType()
	long := pick(m, []*typ{short, short, m.sweptType()})
	types := []*typ{m.arrayOf(short), m.arrayOf(long), i4, i4, i4, i4, i4}
	var locals []variable
	for _, t := range types {
		locals = append(locals, m.local(t))
	}
	in, total, end := inputsOf(locals), m.local(i8), m.label()
	loops := seq()
	if m.chance(35) {
		loops = m.within(func(s *scope) { s.regions++; s.inCatch = false }, func() *node {
			return (&sweep{method: m, sweepShape: shape, sweepInputs: in, total: total}).loops(depth)
		})
	} else {
		for _, v := range locals {
			loops.add(v.load())
		}
		loops.add("call", m.declareSweep(signature{i8, types}, shape), total.store())
	}
	observe := func(v variable) *node { return optional(v.load(), m.mix(v.typ)) }
	return seq(m.prepareSweep(in, shape), ".try {\n", loops, "leave", end, "} catch object { call void Caught_(object) leave", end, "}\n", end+":",
		observe(total), observe(in.short), observe(in.long))
}

func (g *generator) sweptType() *typ {
	return pick(g, []*typ{i4, pick(g, g.numbers), pick(g, numbers), g.oddStruct, g.oddStruct, pick(g, g.structs), g.anyType()})
}

// declareSweep returns the signature and name of a new method that takes a sweep's inputs.
func (g *generator) declareSweep(sig signature, shape sweepShape) string {
	m, name := g.newMethod(sig, nil, 2000), g.name("Sweep")
	s := &sweep{method: m, sweepShape: shape, sweepInputs: inputsOf(m.variables), total: m.local(i8)}
	m.variables = []variable{s.total}
	loops := s.loops(1)
	g.declare(name, nil, ".method static", sig.of(name), g.oneOf("noinlining", "noinlining", "", "aggressiveinlining"),
		"{ .maxstack 200", m.locals, "\n", loops, s.total.load(), "ret }")
	return sig.of(name)
}

func (m *method) prepareSweep(in sweepInputs, shape sweepShape) *node {
	slip := func() *node {
		if m.chance(50) {
			return seq()
		}
		return step("call int32 Slip_() add")
	}
	upTo := func(n int) *node {
		if m.chance(15) {
			return seq("ldc.i4", m.IntN(n))
		}
		return seq("ldc.i4", n, "call int32 Below_(int32)")
	}
	width := seq(upTo(3), "ldc.i4.2 add")
	if shape.fixedWidth != 0 {
		width = seq("ldc.i4", shape.fixedWidth)
	}
	// Only a loop that is seen to take many turns is unrolled.
	n := seq(upTo(pick(m, []int{4, 10, 24, 80, 80})), in.high.store(), width, in.width.store(),
		upTo(pick(m, []int{1, 1, 3})), slip(), in.low.store(), upTo(shape.spare+1), slip(), in.offset.store(),
		"ldc.i4", pick(m, []int{math.MaxInt32, math.MaxInt32, math.MinInt32 + 8, 0, 1 << 30}), upTo(pick(m, []int{20, 80})), "sub", in.origin.store(), "\n",
		in.high.load(), "ldc.i4", shape.spare, "add", slip(), m.filled(in.short.typ), in.short.store(),
		in.high.load(), in.width.load(), "mul", slip(), m.filled(in.long.typ), in.long.store(), "\n",
		in.high.load(), slip(), in.high.store(), in.width.load(), slip(), in.width.store(), "\n")
	if in.short.typ == in.long.typ && m.chance(30) {
		n.add(optional(m.sometimes(seq(in.long.load(), in.short.store()))))
	}
	if m.chance(10) {
		n.add(optional(m.sometimes(seq("ldnull", pick(m, []variable{in.short, in.long}).store()))))
	}
	return n
}

// filled returns code that turns any int32 into a short array whose elements differ. A small number is its length.
func (g *generator) filled(array *typ) string {
	key := "filled " + array.name
	if g.helpers[key] == "" {
		name, t := g.name("Filled"), array.elem
		g.helpers[key] = "call " + signature{array, []*typ{i4}}.of(name)
		body := seq()
		const number = "ldloc i ldc.i4 37 mul ldc.i4 11 sub conv."
		switch {
		case t.isNumber():
			body.add("ldloc a ldloc i", number+t.load, "stelem", t)
		case t.isReference():
			body.add("ldloc i ldc.i4.6 and brtrue skip ldloc a ldloc i", t.least(), "stelem", t, "skip:")
		default:
			for _, f := range filter(t.fields, func(f field) bool { return f.typ.isNumber() }) {
				body.add(optional("ldloc a ldloc i ldelema", t, number+f.typ.load, "stfld", f.ref))
			}
		}
		g.declare(name, nil, ".method static", array, name, "(int32 n)", g.oneOf("noinlining", "noinlining", ""), "{ .locals init (", array, "a, int32 i)",
			"ldarg n ldc.i4 400 blt.un fits ldc.i4.0 starg n fits: ldarg n newarr", t, "stloc a br test\n next:", body,
			"ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg n blt next ldloc a ret }")
	}
	return g.helpers[key]
}

func (s *sweep) loops(depth int) *node {
	n := seq()
	for range 1 + s.IntN(4)/3 {
		n.add(optional(s.loop(s.chance(80), s.chance(35), depth)))
	}
	if s.chance(80) {
		return n
	}
	// The first call goes on for so long that its frame is replaced, most likely in an inner loop.
	left, again := s.local(i4), s.label()
	return seq("ldsfld int32 State_::phase ldc.i4.0 ceq ldc.i4 100 mul", left.store(), again+":", n, advance(left, -1), left.load(), "ldc.i4.0 bgt", again)
}

// loop runs over the rows or the columns, and may hold a loop over the others.
func (s *sweep) loop(overRows, nests bool, depth int) *node {
	from, to := s.oneOf(s.low.load(), s.low.load(), "ldc.i4.0", "ldc.i4.1"), s.oneOf(s.high.load(), s.high.load(), s.high.load(), s.lengthLessSpare())
	if !overRows {
		from, to = "ldc.i4.0", s.widthValue()
	} else if s.columns != nil && s.chance(20) {
		from = pick(s, s.columns)
	}
	l, position, ends := s.counting(from, to)
	rows, columns := s.rows, s.columns
	defer func() { s.rows, s.columns = rows, columns }()
	positions := []string{position}
	before := seq()
	if s.chance(25) {
		// A second counter keeps pace, or would if the first took single steps.
		second := s.local(i4)
		before.add(l.start, l.counter.store(), position, second.store())
		l.next.add(advance(second, cmp.Or(max(-1, min(l.step, 1)), 1)))
		positions = append(positions, second.load())
	}
	// Where the test might never end the loop, an index out of range does.
	anchor := seq()
	if overRows {
		s.rows = slices.Concat(rows, positions)
		anchor.add(s.short.load(), position, s.read(s.short.typ.elem))
	} else {
		s.columns = slices.Concat(columns, positions)
		anchor.add(s.long.load(), position, s.read(s.long.typ.elem))
	}
	if ends {
		anchor = seq()
	}
	l.body = func() *node {
		body := seq(anchor)
		for range s.IntN(3) {
			body.add(optional(s.action(l, !ends, depth)))
		}
		if nests {
			body.add(optional(s.loop(!overRows, false, depth)))
		}
		if !nests && ends || s.chance(30) {
			body.add(optional(s.access()))
		}
		return body
	}
	n := seq(before, s.emitLoop(l, depth))
	if s.chance(30) {
		n.add(optional(s.oneOf(append(positions, l.counter.load())...), s.accumulate(i4)))
	}
	return n
}

func (s *sweep) lengthLessSpare() string {
	if s.spare == 0 || s.chance(20) {
		return s.short.load() + " ldlen conv.i4"
	}
	return seq(s.short.load(), "ldlen conv.i4 ldc.i4", s.spare, "sub").String()
}

func (s *sweep) widthValue() string {
	if s.fixedWidth != 0 {
		return seq("ldc.i4", s.fixedWidth).String()
	}
	return s.width.load()
}

// counting returns a loop whose position, an int32, goes up or down between from and to.
// It also says whether the loop is sure to end soon by its own test.
func (s *sweep) counting(from, to string) (l loop, position string, ends bool) {
	i := s.local(pick(s, []*typ{i4, i4, i4, i4, i4, i8}))
	l = loop{counter: i, turns: 4, step: pick(s, []int{1, 1, 1, 1, 1, 2, 3, 4})}
	position, shift, widen := i.load(), "", ""
	if i.typ == i8 {
		position, widen = position+" conv.i4", "conv.i8"
	}
	if s.chance(20) {
		shift = s.origin.load() + " add"
		position += " " + s.origin.load() + " sub"
	}
	bound := func(code string, by int) *node {
		if by == 0 {
			return seq(code, shift, widen)
		}
		return seq(code, "ldc.i4", by, "add", shift, widen)
	}
	var limit *node
	var test string
	switch s.IntN(10) {
	case 0, 1:
		l.start, limit, test, l.step = bound(to, -1), bound(from, 0), "bge", -l.step
	case 2:
		l.start, limit, test, l.step = bound(to, -1), bound(from, -1), s.oneOf("bgt", "bgt", "bne.un"), -l.step
	case 3, 4:
		l.start, limit, test = bound(from, 0), bound(to, -1), s.oneOf("ble", "ble", "ble", "ble.un")
	default:
		l.start, limit, test = bound(from, 0), bound(to, 0), s.oneOf("blt", "blt", "blt", "blt", "blt.un", "bne.un")
	}
	l.test, l.next = seq(i.load(), limit, test), advance(i, l.step)
	if s.chance(40) {
		hoisted := s.local(i.typ)
		l.start, l.test = seq(limit, hoisted.store(), l.start), seq(i.load(), hoisted.load(), test)
	}
	switch form := s.IntN(20); {
	case form == 0:
		l.next = seq(i.load(), "ldc."+i.typ.load, l.step, "add.ovf", i.store())
	case form < 4:
		// This step is small, or anything but zero after a slip.
		stride, operation := s.local(i.typ), "add"
		if l.step < 0 {
			operation = "sub"
		}
		l.start = seq(s.oneOf(s.offset.load(), s.width.load(), s.low.load()), "ldc.i4.1 add dup ldc.i4.0 ceq sub", widen, stride.store(), l.start)
		l.next, l.step = seq(i.load(), stride.load(), operation, i.store()), 0
	}
	// A slip can be huge, so only a constant or a length is a safe end.
	safeFrom, safeTo := from == "ldc.i4.0" || from == "ldc.i4.1", to != s.high.load() && to != s.width.load()
	return l, position, safeFrom && safeTo && l.step != 0 && shift == "" && slices.Contains([]string{"blt", "ble", "bgt", "bge"}, test)
}
