package ptx

import (
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// These begin the names of the operations that are one instruction. The width of the type ends them.
var (
	integerRows = [ir.OpCount]string{
		ir.Add: "add.s", ir.Sub: "sub.s", ir.Mul: "mul.lo.s", ir.Neg: "neg.s", ir.MulHigh: "mul.hi.s", ir.MulHighU: "mul.hi.u",
		ir.Div: "div.s", ir.DivU: "div.u", ir.Rem: "rem.s", ir.RemU: "rem.u",
		ir.And: "and.b", ir.Or: "or.b", ir.Xor: "xor.b", ir.Not: "not.b", ir.Cast: "mov.b",
		ir.Shl: "shl.b", ir.Shr: "shr.s", ir.ShrU: "shr.u",
	}
	floatRows = [ir.OpCount]string{
		ir.Add: "add.rn.f", ir.Sub: "sub.rn.f", ir.Mul: "mul.rn.f", ir.Div: "div.rn.f", ir.MulAdd: "fma.rn.f",
		ir.Neg: "neg.f", ir.Abs: "abs.f", ir.Sqrt: "sqrt.rn.f",
	}
	roundings = [...]string{ir.ToEven: "cvt.rni", ir.Down: "cvt.rmi", ir.Up: "cvt.rpi", ir.TowardZero: "cvt.rzi"}
)

func bitsOf(t ir.Type) int64 { return 8 * int64(t.Size()) }

// sized ends a name with the width of t.
func sized(name string, t ir.Type) string { return name + strconv.FormatInt(bitsOf(t), 10) }

func (s *selector) selectArithmetic(v *ir.Value) {
	name := integerRows[v.Op]
	if v.Type.IsFloat() {
		name = floatRows[v.Op]
	}
	switch {
	case s.selectWideProduct(v):
	case v.Op == ir.Shl || v.Op == ir.Shr || v.Op == ir.ShrU:
		s.emit(sized(name, v.Type), s.of(v), s.of(v.Args[0]), s.shiftCount(v))
	case name != "":
		operands := []operand{s.of(v)}
		for _, a := range v.Args {
			operands = append(operands, s.of(a))
		}
		s.emit(sized(name, v.Type), operands...)
	default:
		s.selectComposite(v)
	}
}

// shiftCount wraps the count, which PTX would clamp.
func (s *selector) shiftCount(v *ir.Value) operand {
	count, mask := v.Args[1], bitsOf(v.Type)-1
	if count.Op == ir.Const {
		return number(count.Int & mask)
	}
	return s.compute("and.b32", s.of(count), number(mask))
}

// selectWideProduct multiplies 32-bit numbers that were extended, as when an index is scaled.
func (s *selector) selectWideProduct(v *ir.Value) bool {
	if v.Op != ir.Mul && v.Op != ir.Shl || v.Args[0].Op != ir.Extend && v.Args[0].Op != ir.ExtendU {
		return false
	}
	const limit = 31 // a factor below 2**limit is the same with and without a sign
	var factor operand
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Op == ir.Mul && b.Op == a.Op:
		factor = s.of(b.Args[0])
	case v.Op == ir.Mul && b.Op == ir.Const && uint64(b.Int) < 1<<limit:
		factor = number(b.Int)
	case v.Op == ir.Shl && b.Op == ir.Const && uint64(b.Int) < limit:
		factor = number(1 << b.Int)
	default:
		return false
	}
	name := "mul.wide.u32"
	if a.Op == ir.Extend {
		name = "mul.wide.s32"
	}
	s.emit(name, s.of(v), s.of(a.Args[0]), factor)
	return true
}

func (s *selector) selectComposite(v *ir.Value) {
	switch result, a := s.of(v), v.Args[0]; v.Op {
	case ir.Compare:
		s.emit("selp.b32", result, number(1), number(0), s.compare(v.Cond, a, v.Args[1]))
	case ir.Select:
		p, yes, no := s.compare(v.Cond, a, v.Args[1]), s.words(v.Args[2]), s.words(v.Args[3])
		for i, word := range s.words(v) {
			s.emit("selp."+word.class.String(), word, yes[i], no[i], p)
		}
	case ir.Vector:
		for i, word := range s.words(v) {
			s.move(word, s.of(v.Args[i]))
		}
	case ir.AddChecked, ir.AddCheckedU, ir.SubChecked, ir.SubCheckedU, ir.MulChecked, ir.MulCheckedU:
		s.faultIf(s.overflows(v), abi.FailOverflow.Exception(), v.Pos)
	case ir.RotateLeft:
		s.rotate(result, s.of(a), s.shiftCount(v))
	case ir.ByteSwap:
		s.move(result, s.swapBytes(s.of(a), a.Type))
	case ir.PopCount, ir.LeadingZeros, ir.TrailingZeros:
		s.countBits(v)
	default:
		s.selectConversion(v)
	}
}

var conditions = [...]string{
	ir.Less: "lt", ir.Equal: "eq", ir.LessEqual: "le", ir.Greater: "gt", ir.NotEqual: "ne", ir.GreaterEqual: "ge",
	ir.Less | ir.Equal | ir.Greater: "num",
}

// compare returns the predicate for a cond b.
func (s *selector) compare(cond ir.Cond, a, b *ir.Value) operand {
	name, typ := conditions[cond&^ir.Unsigned], ".s"
	switch float, other := a.Type.IsFloat(), cond&ir.Unsigned != 0; {
	case float && cond == ir.Unordered:
		name, typ = "nan", ".f"
	case name == "" || name == "num" && (other || !float):
		// It holds always or never.
		return s.compute("setp.ne.u32", number(int64(cond&ir.Equal)), number(0))
	case float && other:
		typ = "u.f"
	case float:
		typ = ".f"
	case other:
		typ = ".u"
	}
	return s.compute(sized("setp."+name+typ, a.Type), s.of(a), s.of(b))
}

// overflows computes a checked operation, and returns the predicate for its failure.
func (s *selector) overflows(v *ir.Value) operand {
	do := func(name string, operands ...operand) operand { return s.compute(sized(name, v.Type), operands...) }
	plain, _ := v.Op.Unchecked()
	result, a, b := s.of(v), s.of(v.Args[0]), s.of(v.Args[1])
	s.emit(sized(integerRows[plain], v.Type), result, a, b)
	switch v.Op {
	case ir.AddChecked:
		return do("setp.lt.s", do("and.b", do("xor.b", result, a), do("xor.b", result, b)), number(0))
	case ir.SubChecked:
		return do("setp.lt.s", do("and.b", do("xor.b", result, a), do("xor.b", a, b)), number(0))
	case ir.AddCheckedU:
		return do("setp.lt.u", result, a)
	case ir.SubCheckedU:
		return do("setp.lt.u", a, b)
	case ir.MulChecked:
		return do("setp.ne.s", do("mul.hi.s", a, b), do("shr.s", result, number(bitsOf(v.Type)-1)))
	}
	return do("setp.ne.u", do("mul.hi.u", a, b), number(0))
}

func (s *selector) rotate(result, a, count operand) {
	if result.class == b32 {
		s.emit("shf.l.wrap.b32", result, a, a, count)
		return
	}
	// A shift by 64 gives zero.
	s.emit("or.b64", result, s.compute("shl.b64", a, count), s.compute("shr.u64", a, s.compute("sub.s32", number(64), count)))
}

func (s *selector) swapBytes(a operand, t ir.Type) operand {
	if t == abi.I32 {
		const reversed = 0x0123
		return s.compute("prmt.b32", a, a, number(reversed))
	}
	half := func(x operand) operand {
		return s.compute("cvt.u64.u32", s.swapBytes(s.compute("cvt.u32.u64", x), abi.I32))
	}
	return s.compute("or.b64", s.compute("shl.b64", half(a), number(32)), half(s.compute("shr.u64", a, number(32))))
}

func (s *selector) countBits(v *ir.Value) {
	name, t, a := "clz.b", v.Args[0].Type, s.of(v.Args[0])
	switch v.Op {
	case ir.PopCount:
		name = "popc.b"
	case ir.TrailingZeros:
		a = s.compute(sized("brev.b", t), a)
	}
	count := s.compute(sized(name, t), a)
	if v.Type != abi.I32 {
		count = s.compute("cvt.u64.u32", count)
	}
	s.move(s.of(v), count)
}

func (s *selector) selectConversion(v *ir.Value) {
	result, a := s.of(v), s.of(v.Args[0])
	to, from := v.Type, v.Args[0].Type
	convert := func(name, toType, fromType string) { s.emit(sized(name+toType, to)+sized(fromType, from), result, a) }
	switch v.Op {
	case ir.Narrow:
		s.narrow(result, a, v.Mem)
	case ir.Extend:
		convert("cvt", ".s", ".s")
	case ir.ExtendU, ir.Truncate:
		convert("cvt", ".u", ".u")
	case ir.IntToFloat:
		convert("cvt.rn", ".f", ".s")
	case ir.UintToFloat:
		convert("cvt.rn", ".f", ".u")
	case ir.FloatToInt, ir.FloatToUint:
		s.saturate(v)
	case ir.FloatToFloat:
		convert(map[ir.Type]string{abi.F32: "cvt.rn", abi.F64: "cvt"}[to], ".f", ".f")
	case ir.Round:
		convert(roundings[v.Int], ".f", ".f")
	case ir.Bitcast:
		s.bitcast(result, a, classOf(from))
	default:
		panic("no instruction for " + v.Op.String())
	}
}

func (s *selector) bitcast(to, from operand, fromClass class) {
	s.emit("Bitcast."+to.class.String()+"."+fromClass.String(), to, from)
}

func (s *selector) narrow(result, a operand, kind abi.Kind) {
	if kind == abi.I8 || kind == abi.I16 {
		s.emit(sized("cvt.s32.s", kind), result, a)
	} else {
		s.emit("and.b32", result, a, number(1<<bitsOf(kind)-1))
	}
}

// saturate converts a float to an integer. PTX too saturates, but turns NaN into 0 only from 32 bits to 32.
func (s *selector) saturate(v *ir.Value) {
	name, a := "cvt.rzi.s", v.Args[0]
	if v.Op == ir.FloatToUint {
		name = "cvt.rzi.u"
	}
	converted := s.compute(sized(name, v.Type)+sized(".f", a.Type), s.of(a))
	if v.Type == abi.I32 && a.Type == abi.F32 {
		s.move(s.of(v), converted)
		return
	}
	s.emit(sized("selp.b", v.Type), s.of(v), number(0), converted, s.compare(ir.Unordered, a, a))
}
