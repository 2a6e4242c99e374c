package lower

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
)

// predicates has the immediate of vcmpps for each condition.
var predicates = [...]int{
	0: 11, ir.Less: 1, ir.Equal: 0, ir.LessEqual: 2, ir.Greater: 14, ir.NotEqual: 12, ir.GreaterEqual: 13, ir.AnyOrder: 7,
	ir.Unordered: 3, ir.Unordered | ir.Less: 9, ir.Unordered | ir.Equal: 8, ir.Unordered | ir.LessEqual: 10,
	ir.Unordered | ir.Greater: 6, ir.Unordered | ir.NotEqual: 4, ir.Unordered | ir.GreaterEqual: 5, ir.Unordered | ir.AnyOrder: 15,
}

func (x vector) compare(cond ir.Cond, a, b *ir.Value) *ir.Value {
	if x.Lane.IsFloat() {
		return x.lanewise("cmp", a, b, x.imm(predicates[cond]))
	}
	sign := "s"
	if cond&ir.Unsigned != 0 {
		sign = "u"
	}
	switch order := cond &^ ir.Unsigned; {
	case order == ir.Equal:
		return x.lanewise("cmpeq", a, b)
	case order == ir.Less || order == ir.LessEqual:
		return x.compare(cond.Swapped(), b, a)
	case order == ir.GreaterEqual && x.Lane != abi.I64:
		return x.lanewise("cmpeq", x.lanewise("max"+sign, a, b), a)
	case order == 0:
		return x.Zero()
	case order != ir.Greater:
		return x.not(x.compare(cond.Negated(abi.I32), a, b))
	case cond == ir.Above:
		top := x.Repeated(x.SignBit())
		a, b = x.xor(a, top), x.xor(b, top)
	}
	return x.lanewise("cmpgt", a, b)
}

func (x vector) blend(mask, yes, no *ir.Value) *ir.Value {
	if x.Lane.IsFloat() {
		return x.lanewise("blendv", no, yes, mask)
	}
	return x.op("vpblendvb", no, yes, mask)
}

func (x vector) same(a, b *ir.Value) *ir.Value {
	if a.Op == ir.Const {
		a, b = b, a
	}
	switch {
	case b.Op != ir.Const:
		a = x.xor(a, b)
		b = a
	case isNamed(a, "vpand"):
		a, b = a.Args[0], a.Args[1]
	default:
		b = a
	}
	return Named(x.Builder, abi.I32, "vptest", a, b, x.imm(int(asm.Equal)))
}

func (x vector) signs(v *ir.Value) *ir.Value {
	name := "vpmovmskb"
	switch size := x.Lane.Size(); {
	case size == 4:
		name = "vmovmskps"
	case size == 8:
		name = "vmovmskpd"
	case size == 2 && x.Type == abi.V128:
		v = x.op("vpacksswb", v, x.Zero())
	case size == 2:
		v = x.half().op("vpacksswb", x.half().viewOf(v), x.upperHalf(v))
	}
	return Named(x.Builder, abi.I32, name, v)
}
