package ilfuzz

// A kernel is a loop of plain arithmetic over arrays of numbers, the kind that is vectorized. Its
// arrays fit it exactly but for a slip now and then, and may turn out to be one and the same.
type kernel struct {
	*method
	lanes  []*typ // the few types that it works with
	arrays []sweptArray
	// The counter runs from low up to high, or back down. An index may have offset added.
	low, high, offset, counter variable
	// cell holds high too, for a loop that reads it from a field.
	cell variable
	// scalars stay the same, and totals are what the turns add to.
	scalars, totals []variable
	leave           string
}

// A sweptArray has stride elements for each turn, and kernelSpare more.
type sweptArray struct {
	variable
	stride int
}

const (
	kernelSpare = 12
	cellOfInt   = "class Cell_<int32>"
)

// kernelStatement makes arrays of noise, runs a kernel over them, and observes them however that ends.
func (m *method) kernelStatement(int) *node {
	if m.noTry || m.turns > typicalTurns || !m.affords(900) {
		return nil
	}
	m.spend(900)
	k := &kernel{lanes: pick(m, [][]*typ{
		{u1}, {u1}, {u1, i1}, {i2}, {u2}, {u1, i2, u2}, {i4}, {i4}, {r4}, {r8}, {i8}, {pick(m, numbers), pick(m, numbers)}, numbers,
	})}
	var params []*typ
	for range 1 + m.IntN(3) {
		k.arrays = append(k.arrays, sweptArray{stride: pick(m, []int{1, 1, 1, 1, 1, 2, 3, 4})})
		params = append(params, m.arrayOf(pick(m, k.lanes)))
	}
	params = append(params, i4, i4, i4, &typ{kind: class, name: cellOfInt}, pick(m, k.lanes), pick(m, k.lanes).widened())
	callee := k.declare(m.generator, signature{i8, params})

	high, end := m.local(i4), m.label()
	prepare := seq("ldc.i4", pick(m, []int{40, 100, 150}), "call int32 Below_(int32)", high.store())
	call, observe := seq(), seq()
	var made []variable
	for i, a := range k.arrays {
		v := m.local(a.typ)
		prepare.add(high.load(), "ldc.i4", a.stride, "mul ldc.i4", kernelSpare, "add", m.maybeSlip(), m.noise(a.typ), v.store(), "\n")
		if i > 0 && made[0].typ == v.typ && k.arrays[0].stride >= a.stride && m.chance(60) {
			prepare.add(optional("ldc.i4.2 call int32 Below_(int32)", made[0].load(), v.load(), "call !!0 Either_<", v.typ, ">(int32, !!0, !!0)", v.store()))
		}
		made = append(made, v)
		call.add(v.load())
		observe.add(optional(v.load(), m.everyElement(v.typ)))
	}
	call.add("ldc.i4", pick(m, []int{1, 1, 4}), "call int32 Below_(int32)", m.maybeSlip(), high.load(), m.maybeSlip(),
		"ldc.i4", kernelSpare-2, "call int32 Below_(int32)", m.maybeSlip(),
		"newobj instance void", cellOfInt+"::.ctor() dup", high.load(), "stfld !0", cellOfInt+"::v")
	for _, t := range params[len(params)-2:] {
		call.add(m.oneOf("call int64 Input_()", "ldc.i4 300 call int32 Below_(int32)"), "conv."+t.load)
	}
	return seq(prepare, ".try {\n", call, "call", callee, "call void Mix_(int64) leave", end,
		"} catch object { call void Caught_(object) leave", end, "}\n", end+":", observe)
}

func (g *generator) maybeSlip() *node {
	if g.chance(70) {
		return seq()
	}
	return step("call int32 Slip_() ldc.i4 64 rem add")
}

// noise returns code that takes a length to an array of small numbers, arbitrary ones, or inputs.
func (g *generator) noise(array *typ) string {
	t, name := array.elem, g.name("Noise")
	number := g.oneOf("ldc.i4 16 call int32 Below_(int32) ldc.i4.4 sub", "ldc.i4 65536 call int32 Below_(int32) ldc.i4 40503 mul", "call int64 Input_()") + " conv." + t.load
	if t.kind == float {
		number += g.oneOf(" ldc."+t.load+" 3 div", " neg", " ldc.i4.8 call int32 Below_(int32) conv."+t.load+" div")
	}
	g.declare(name, nil, ".method static", array, name, "(int32 n) noinlining { .locals init (", array, "a, int32 i)",
		"ldarg n ldc.i4 1000 blt.un fits ldc.i4.0 starg n fits: ldarg n newarr", t, "stloc a br test\n next: ldloc a ldloc i", number, "stelem", t,
		"ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg n blt next ldloc a ret }")
	return "call " + signature{array, []*typ{i4}}.of(name)
}

// everyElement returns code that adds a whole array of numbers to the checksum.
func (g *generator) everyElement(array *typ) string {
	key := "every " + array.name
	if g.helpers[key] == "" {
		name := g.name("Every")
		g.helpers[key] = "call void " + name + "(" + array.name + ")"
		g.declare(name, nil, ".method static void", name, "(", array, "a) noinlining { .locals init (int32 i) br test\n next: ldarg a ldloc i ldelem", array.elem,
			g.digest(array.elem, 0), "call void Mix_(int64) ldloc i ldc.i4.1 add stloc i test: ldloc i ldarg a ldlen conv.i4 blt next ret }")
	}
	return g.helpers[key]
}

// declare returns the signature and name of the kernel's method, which gives a checksum of its variables.
func (k *kernel) declare(g *generator, sig signature) string {
	k.method = g.newMethod(sig, nil, 0)
	for i := range k.arrays {
		k.arrays[i].variable = k.variables[i]
	}
	rest := k.variables[len(k.arrays):]
	k.low, k.high, k.offset, k.cell, k.scalars = rest[0], rest[1], rest[2], rest[3], rest[4:]
	k.counter, k.leave = k.local(pick(g, []*typ{i4, i4, i4, i4, i4, i8})), k.label()
	body := &node{sort: statementSort}
	for range 1 + k.IntN(4)/2 {
		body.add(k.statement(2))
	}
	start, result := seq(), seq(k.counter.load(), "conv.i8")
	for _, total := range k.totals {
		start.add(optional(k.uniform(total.typ.widened()), total.store()))
		result.add("ldc.i8 31 mul", total.load(), k.digest(total.typ, 0), "add")
	}
	loop, end := seq(k.loop(body), k.leave+":"), k.label()
	if k.chance(20) {
		loop = seq(".try {", loop, "leave", end, "} catch object { call void Caught_(object) leave", end, "}\n", end+":")
	}
	name := g.name("Kernel")
	g.declare(name, nil, ".method static", sig.of(name), g.oneOf("noinlining", "noinlining", "aggressiveinlining"),
		"{ .maxstack 200", k.locals, "\n", start, loop, result, "ret }")
	return sig.of(name)
}

func (k *kernel) loop(body *node) *node {
	conv, top, test := "conv."+k.counter.typ.load, k.label(), k.label()
	high := k.oneOf(k.high.load(), k.high.load(), k.cell.load()+" ldfld !0 "+cellOfInt+"::v")
	if a := k.arrays[0]; a.stride == 1 && k.chance(40) {
		high = seq(a.load(), "ldlen conv.i4 ldc.i4", kernelSpare, "sub").String()
	}
	first, by := seq(k.low.load()), pick(k, []int{1, 1, 1, 1, 2})
	if k.chance(15) {
		return k.loopToEdge(body, by)
	}
	goesOn := pick(k, []*node{seq(high, conv, "blt"), seq(high, conv, "blt"), seq(high, "ldc.i4.1 sub", conv, "ble")})
	if k.chance(25) {
		first, by, goesOn = seq(high, "ldc.i4.1 sub"), -by, seq(k.low.load(), conv, k.oneOf("bge", "bgt"))
	}
	return seq(first, conv, k.counter.store(), k.oneOf("br "+test, "br "+test, "br "+test, ""), "\n", top+":", body,
		advance(k.counter, by), test+":", k.counter.load(), goesOn, top, "\n")
}

// loopToEdge ends by a second counter, whose limit is so near the end of its range that it may wrap around instead.
// The end of the first array then stops the loop.
func (k *kernel) loopToEdge(body *node, by int) *node {
	t, top, a := pick(k, []*typ{i4, i4, i8}), k.label(), k.arrays[0]
	other, limit, conv, sign := k.local(t), k.local(t), "conv."+t.load, k.oneOf("", ".un")
	edge, goesOn, toward := seq("ldc."+t.load, -1), k.oneOf("blt", "ble"), 1
	if sign == "" {
		edge.add("ldc.i4.1 shr.un")
	}
	if k.chance(50) {
		goesOn, toward = k.oneOf("bgt", "bge"), -1
		edge.add("not")
	}
	turns := seq(k.high.load(), k.low.load(), "sub ldc.i4", toward*by, "mul", conv)
	return seq(edge, "ldc.i4.2 call int32 Below_(int32) ldc.i4", toward, "mul", conv, "sub dup", limit.store(), turns, "sub", other.store(),
		k.low.load(), "conv."+k.counter.typ.load, k.counter.store(), "\n", top+":",
		a.load(), k.counter.load(), "conv.i4 ldc.i4", a.stride, "mul ldelem", a.typ.elem, "pop", body,
		advance(k.counter, 1), advance(other, toward*by), other.load(), limit.load(), goesOn+sign, top, "\n")
}

// rarePath does, on few turns, what no vector can: it notes where a new maximum is, or reports an element.
func (k *kernel) rarePath() *node {
	at, most, end := k.local(i4), k.local(i4), k.label()
	k.totals = append(k.totals, at, most)
	x := k.element(i4).String()
	test := pick(k, []*node{seq(x, most.load(), "ble", end, x, most.store()), seq(x, "ldc.i4 251 rem ldc.i4", 12+k.IntN(200), "bne.un", end)})
	return optional(test, k.counter.load(), "conv.i4", at.store(), optional(k.oneOf("", at.load()+" conv.i8 call void Mix_(int64)")), end+":")
}

// tangle is a short cycle with two ways in.
func (k *kernel) tangle(depth int) *node {
	left, first, second := k.local(i4), k.label(), k.label()
	return optional(k.element(i4), "ldc.i4.3 and", left.store(), k.test(second), first+":", k.statement(depth-1),
		second+":", advance(left, -1), left.load(), "ldc.i4.0 bgt", first)
}

func (k *kernel) statement(depth int) *node {
	switch form := k.IntN(20); {
	case form == 0 && depth > 1 && k.chance(30):
		return k.tangle(depth)
	case form < 4 && depth > 0:
		other, end := k.label(), k.label()
		if k.chance(60) {
			return optional(k.test(end), k.statement(depth-1), end+":")
		}
		return optional(k.test(other), k.statement(depth-1), "br", end, other+":", k.statement(depth-1), end+":")
	case form < 10:
		return optional(k.reduction())
	case form == 11 && depth > 1:
		return k.rarePath()
	case form == 10:
		t := pick(k, k.lanes).widened()
		return optional(k.element(t), k.uniform(t), "beq", k.leave)
	}
	a := pick(k, k.arrays)
	t := a.typ.elem
	if k.chance(40) { // every field of a pixel or all but one, or both sides of a sample
		n := seq()
		for field := range max(1, a.stride-k.IntN(5)/4) {
			n.add(optional(a.load(), k.position(a), "ldc.i4", field, "add", k.number(t.widened(), 2*k.IntN(2)), "stelem", t))
		}
		return n
	}
	return optional(a.load(), k.index(a), k.number(t.widened(), 3), "stelem", t)
}

func (k *kernel) reduction() *node {
	if k.chance(15) {
		a := pick(k, k.arrays)
		element := seq(a.load(), k.oneOf("ldc.i4.0", k.offset.load(), k.high.load()+" ldc.i4 11 add"), "ldelema", a.typ.elem)
		return pick(k, []*node{
			seq(element, "dup ldobj", a.typ.elem, k.number(a.typ.elem.widened(), 1), "add stobj", a.typ.elem),
			seq("ldsflda int64 State_::sum dup ldind.i8", k.number(i8, 1), k.oneOf("add", "xor", k.extreme(i8)), "stind.i8"),
		})
	}
	t := pick(k, []*typ{i4, i4, i8, pick(k, k.lanes), pick(k, k.lanes).widened()})
	if len(k.totals) == 0 || k.chance(80) {
		k.totals = append(k.totals, k.local(t))
	}
	total := k.totals[len(k.totals)-1]
	t = total.typ.widened()
	term := k.number(t, k.IntN(3))
	switch form := k.IntN(14); {
	case form == 13: // only the last turn's value is left
		return seq(term, total.store())
	case form == 12: // the next turn stores this one's
		a := pick(k, k.arrays)
		return seq(a.load(), k.index(a), total.load(), k.number(t, 0), "sub conv."+a.typ.elem.load, "stelem", a.typ.elem, term, total.store())
	case form >= 10:
		return seq(k.recurrence(total), total.store())
	case form < 3 || t.kind == float && form < 8:
		x, skip := k.local(t), k.label()
		return seq(term, x.store(), x.load(), total.load(), k.comparison(), skip, x.load(), total.store(), skip+":")
	case form == 3 || t.kind == float:
		return seq(total.load(), term, k.extreme(t), total.store())
	}
	return seq(total.load(), term, k.oneOf("add", "add", "add", "add", "sub", "xor", "or", "and"), total.store())
}

// recurrence is a few steps on a total, of which some may look like a reduction's and some may not.
func (k *kernel) recurrence(total variable) *node {
	t := total.typ.widened()
	op, n := k.oneOf("add", "add", "sub", "xor"), seq(total.load())
	if t.kind == float {
		op = "add"
	}
	for range 2 + k.IntN(3) {
		switch form := k.IntN(12); {
		case form == 0:
			n.add(k.uniform(t), "mul")
		case form == 1:
			n.add(k.oneOf("neg", "dup add", total.load()+" "+op))
		case form == 2:
			n = seq(k.number(t, 0), n, "sub")
		case form == 3:
			n.add(k.number(t, 0), k.extreme(t))
		case form == 4 && t.kind != float:
			n.add(k.oneOf("ldc.i4.1 shl", "ldc.i4.3 shr", "conv.u1 conv."+t.load, "conv.i2 conv."+t.load))
		default:
			n.add(k.number(t, k.IntN(2)), op)
		}
	}
	return n
}

func (k *kernel) position(a sweptArray) *node {
	turn := seq(k.counter.load(), "conv.i4")
	if k.chance(8) {
		turn = seq(k.high.load(), turn, "sub")
	}
	return seq(turn, "ldc.i4", a.stride, "mul")
}

func (k *kernel) index(a sweptArray) *node {
	return seq(k.position(a), pick(k, []*node{
		seq(), seq(), seq(), seq("ldc.i4", k.IntN(a.stride+1), "add"), seq("ldc.i4", k.IntN(kernelSpare), "add"), seq(k.offset.load(), "add"),
	}))
}
