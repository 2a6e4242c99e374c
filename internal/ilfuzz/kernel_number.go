package ilfuzz

// number returns code that computes a t, which the stack can hold, for one turn of a kernel.
func (k *kernel) number(t *typ, depth int) *node {
	switch form := k.IntN(20); {
	case depth <= 0 && form == 0:
		return value(t, k.counter.load(), "conv."+t.load)
	case depth <= 0 && form < 5:
		return k.uniform(t)
	case depth <= 0 || form < 3:
		return k.element(t)
	case form < 7:
		return value(t, k.choice(t, depth))
	case form == 7 && t == i4:
		return value(t, k.narrowed())
	case form < 9:
		return value(t, k.converted(t, depth))
	case t.kind == float:
		return value(t, k.number(t, depth-1), k.floatOperation(t, depth))
	}
	return value(t, k.number(t, depth-1), k.integerOperation(t, depth))
}

func (k *kernel) uniform(t *typ) *node {
	switch k.IntN(8) {
	case 0, 1:
		return value(t, pick(k, k.scalars).load(), "conv."+t.load)
	case 2:
		return value(t, k.constant(t))
	case 3:
		a := pick(k, k.arrays)
		return value(t, a.load(), k.oneOf("ldc.i4.0", k.offset.load(), k.high.load()), "ldelem", a.typ.elem, "conv."+t.load)
	}
	return value(t, "ldc."+t.load, pick(k, []int{0, 0, 1, -1, 2, 3, 7, 77, 127, 128, 255, 256, -128, 32767, -32768, 65535}))
}

func (k *kernel) element(t *typ) *node {
	a := pick(k, k.arrays)
	index := k.index(a)
	if k.chance(6) { // a table
		index = seq(k.element(i4), k.oneOf("ldc.i4.7 and", "ldc.i4 15 and", "conv.u1"))
	}
	return value(t, a.load(), index, "ldelem", a.typ.elem, "conv."+t.load)
}

// test goes to a label on some turns.
func (k *kernel) test(label string) *node {
	t := pick(k, k.lanes).widened()
	return seq(k.number(t, k.IntN(2)), pick(k, []*node{k.uniform(t), k.number(t, 0)}), k.comparison(), label)
}

func (k *kernel) extreme(t *typ) string {
	return "call " + t.name + " [mscorlib]System.Math::" + k.oneOf("Min", "Max") + typeList([]*typ{t, t})
}

// choice is a conditional expression, often one that is a minimum, a maximum, a clamp or an absolute value.
func (k *kernel) choice(t *typ, depth int) *node {
	x, y, other, end := k.local(t), k.local(t), k.label(), k.label()
	either := func(test, first, second any) *node {
		return seq(test, other, first, "br", end, other+":", second, end+":")
	}
	n := seq(k.number(t, depth-1), x.store())
	switch k.IntN(6) {
	case 0:
		n.add(either(seq(x.load(), "ldc."+t.load, k.IntN(2)-1, k.comparison()), x.load()+" neg", x.load()))
	case 1:
		n.add(k.number(t, 0), y.store(), either(seq(x.load(), y.load(), k.comparison()), seq(x.load(), y.load(), "sub"), seq(y.load(), x.load(), "sub")))
	case 2:
		n.add(k.number(t, 0), y.store(), either(seq(x.load(), y.load(), k.comparison()), x.load(), y.load()))
	case 3:
		bound := pick(k, []int{0, 1, 100, 255, -128})
		n.add(either(seq(x.load(), "ldc."+t.load, bound, k.comparison()), seq("ldc."+t.load, bound+k.IntN(3)-1),
			seq(x.load(), step("ldc."+t.load, pick(k, []int{bound, bound + 1, bound - 1, 0, 255}), k.extreme(t)))))
	default:
		skip := k.label()
		return seq(k.test(skip), k.number(t, depth-1), "br", end, skip+":", k.number(t, depth-1), end+":")
	}
	return n
}

// narrowed is an average, or a sum or difference that is held to the range of a small integer, or nearly so.
func (k *kernel) narrowed() *node {
	n := seq(k.number(i4, 0), k.number(i4, 0))
	if k.chance(30) {
		return seq(n, "add", k.oneOf("", "ldc.i4.1 add"), k.oneOf("ldc.i4.1 shr", "ldc.i4.2 div"))
	}
	bounds := pick(k, [][2]int{{0, 255}, {0, 255}, {-128, 127}, {0, 65535}, {-32768, 32767}, {-32768, 32767}, {1, 255}, {0, 256}})
	const extreme = "call int32 [mscorlib]System.Math::"
	return seq(n, k.oneOf("add", "sub", "mul"), step("ldc.i4", bounds[0], extreme+"Max(int32, int32)"), step("ldc.i4", bounds[1], extreme+"Min(int32, int32)"))
}

func (k *kernel) converted(t *typ, depth int) *node {
	from := pick(k, k.lanes).widened()
	switch n := k.number(from, depth-1); {
	case t == i4 && k.chance(30):
		return seq(n, k.number(from, 0), k.oneOf("ceq", "clt", "cgt.un"))
	case t == i4:
		return seq(n, "conv.i4", k.oneOf("", "conv.u1", "conv.i1", "conv.u2", "conv.i2"))
	case t == i8 && from.kind == integer:
		return seq(n, k.oneOf("conv.i8", "conv.u8"))
	case t.kind == float && from == i4:
		return seq(n, k.oneOf("", "conv.r.un"), "conv."+t.load)
	default:
		return seq(n, "conv."+t.load)
	}
}

func (k *kernel) floatOperation(t *typ, depth int) *node {
	switch k.IntN(8) {
	case 0:
		return step(k.oneOf("neg", "conv.r8 call float64 [mscorlib]System.Math::Sqrt(float64)", "conv.r8 call float64 [mscorlib]System.Math::Abs(float64)"), "conv."+t.load)
	case 1:
		return step(k.number(t, 0), k.extreme(t))
	}
	return step(k.number(t, depth-1), k.oneOf("add", "sub", "mul", "div"), "conv."+t.load)
}

func (k *kernel) integerOperation(t *typ, depth int) *node {
	switch k.IntN(14) {
	case 0:
		return step(k.oneOf("neg", "not", "dup mul"))
	case 1, 2:
		count := pick(k, []*node{seq("ldc.i4", k.IntN(10)), seq("ldc.i4", k.IntN(32)), seq(k.number(i4, 0), "ldc.i4 31 and")})
		return step(count, k.oneOf("shl", "shr", "shr", "shr.un"))
	case 3, 4:
		return step("ldc."+t.load, pick(k, []int{2, 3, 4, 5, 7, 9, 10, 255, 256, 1000, 65536, 100003, -3}), k.oneOf("div", "div", "rem", "div.un", "rem.un"))
	case 5:
		return step(k.number(t, 0), k.oneOf("div", "rem", "add.ovf", "sub.ovf", "ldc."+t.load+" 1 or div"))
	case 6:
		return step(k.number(t, depth-1), k.extreme(t))
	}
	return step(k.number(t, depth-1), k.oneOf("add", "add", "sub", "sub", "mul", "mul", "and", "or", "xor"))
}
