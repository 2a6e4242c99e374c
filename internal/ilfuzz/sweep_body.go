package ilfuzz

import "slices"

// action returns one statement of a sweep's loop. Only an anchored loop, which an index ends, may have its counter or limit changed.
func (s *sweep) action(l loop, anchored bool, depth int) *node {
	switch s.IntN(20) {
	case 0, 1:
		return s.statement(min(depth-1, 1))
	case 2:
		if to := pick(s, s.exits); to.regions == s.regions {
			return seq(s.position(), s.oneOf(s.offset.load(), "ldc.i4.3", "ldc.i4.7"), s.oneOf("beq", "bgt", "and brtrue"), to.label)
		}
	case 3, 4:
		// Which of these may be done in 64 bits depends on whether the counter wraps around.
		return seq(l.counter.load(), "conv.i4", step(s.oneOf("ldc.i4.3", "ldc.i4 -5", "ldc.i4 0x10000000", s.origin.load(), s.width.load()), s.oneOf("mul", "add", "sub")),
			s.oneOf("conv.i8", "conv.i8", "conv.u8"), step(s.constant(i8), "mul"), s.accumulate(i8))
	case 5:
		return seq(s.position(), s.oneOf(s.origin.load(), s.constant(i4), s.offset.load()), s.oneOf("add.ovf", "mul.ovf", "sub.ovf.un", "div"), s.accumulate(i4))
	case 6:
		skip := s.label()
		return seq(s.position(), s.oneOf(s.offset.load(), "ldc.i4.2", s.low.load()), s.comparison(), skip, s.access(), skip+":")
	case 7:
		return s.sometimes(s.access())
	case 8:
		// A pointer into an array must follow it through a collection.
		array, index := s.element()
		return seq(array.load(), index, "ldelema", array.typ.elem, "ldc.i4.1 newarr int8 call !!0 Hide_<object>(!!0) pop", s.digest(s.byrefTo(array.typ.elem), 1), s.accumulate(i8))
	case 9:
		if anchored {
			return s.sometimes(pick(s, []*node{advance(l.counter, l.step), advance(s.high, -1), advance(s.offset, 1),
				seq(s.position(), "ldc.i4.2 add", s.filled(s.short.typ), s.short.store())}))
		}
	}
	return s.access()
}

func (s *sweep) position() string { return pick(s, slices.Concat(s.rows, s.columns)) }

// element returns an array and an index that is in range unless something has slipped.
func (s *sweep) element() (variable, *node) {
	row, column := s.oneOf(s.low.load(), "ldc.i4.0"), s.oneOf("ldc.i4.0", "ldc.i4.1")
	if s.rows != nil {
		row = pick(s, s.rows)
	}
	if s.columns != nil {
		column = pick(s, s.columns)
	}
	if s.rows == nil || s.chance(30) || s.columns != nil && s.chance(60) {
		return s.long, pick(s, []*node{
			seq(row, s.widthValue(), "mul", column, "add"), seq(column, s.widthValue(), row, "mul add"),
			seq(column, s.high.load(), "mul", row, "add"), seq(row, s.oneOf("ldc.i4.1 shl", "dup add", "ldc.i4.2 mul")), seq(row, column, "add"),
		})
	}
	return s.short, pick(s, []*node{
		seq(row), seq(row), seq(row), seq(row, "conv.i"), seq(row, s.offset.load(), "add"), seq(row, "ldc.i4", s.IntN(s.spare+1), "add"),
		seq(row, s.oneOf("ldc.i4.1 shr", "ldc.i4.3 and", "ldc.i4.3 rem", s.low.load()+" sub", "ldc.i4.1 sub")),
		seq(s.high.load(), "ldc.i4.1 sub", row, "sub"),
	})
}

// access reads or writes an element, or a field of one.
func (s *sweep) access() *node {
	array, index := s.element()
	t, operands := array.typ.elem, seq(array.load(), index)
	other, otherIndex := s.element()
	switch form := s.IntN(10); {
	case form < 4:
		return seq(operands, s.read(t))
	case form < 6 && other.typ == array.typ:
		return seq(operands, other.load(), otherIndex, "ldelem", t, "stelem", t)
	case form == 6 || t.isReference():
		return seq(operands, s.expr(t, 1), "stelem", t)
	}
	address, t := s.intoElement(t)
	operands.add(address)
	if !t.isNumber() {
		return seq(operands, s.expr(t, 0), "stobj", t)
	}
	number := seq(s.oneOf(s.position(), s.total.load()), "conv."+t.widened().load)
	if other.typ.elem.isNumber() && (t.kind == float || other.typ.elem.kind == integer) {
		number = seq(other.load(), otherIndex, "ldelem", other.typ.elem, "conv."+t.widened().load)
	}
	if s.chance(50) {
		return seq(operands, number, "stobj", t)
	}
	return seq(operands, "dup ldobj", t, number, s.oneOf("add", "sub", "mul"), "stobj", t)
}

// intoElement returns code that takes an array and an index to the address of the element or of a field in it, and the type there.
func (s *sweep) intoElement(t *typ) (*node, *typ) {
	n := seq("ldelema", t)
	if t.kind == structure {
		f := pick(s, t.fields)
		return seq(n, "ldflda", f.ref), f.typ
	}
	return n, t
}

// read takes an array of t and an index, and adds what is there to the total.
func (s *sweep) read(t *typ) *node {
	if t.kind == structure && s.chance(80) {
		address, field := s.intoElement(t)
		return seq(address, "ldobj", field, s.accumulate(field))
	}
	return seq("ldelem", t, s.accumulate(t))
}

// accumulate adds a t on the stack to the total.
func (s *sweep) accumulate(t *typ) *node {
	return seq(s.digest(t, 0), s.total.load(), s.oneOf("add", "add", "xor", "ldc.i8 31 mul add"), s.total.store())
}
