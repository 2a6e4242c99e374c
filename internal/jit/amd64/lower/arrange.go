package lower

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// vpshufb stays within each half, and gives zero for an index whose top bit is set.
const halfBytes, cleared = 16, 0x80

// view takes v's register as another type. What that adds is undefined.
func (x vector) view(t ir.Type, v *ir.Value) *ir.Value {
	if v.Type == t {
		return v
	}
	return Named(x.Builder, t, "vmovaps.view", v)
}

// viewOf returns a vector that starts with v. The rest of its first half is zero if v is an integer.
func (x vector) viewOf(v *ir.Value) *ir.Value {
	switch {
	case v.Type == abi.I32:
		v = x.half().op("vmovd", v)
	case ir.IsWord(v.Type):
		v = x.half().op("vmovq", v)
	}
	return x.view(x.Type, v)
}

func (x vector) upperHalf(v *ir.Value) *ir.Value { return x.half().op("vextracti128", v, x.imm(1)) }

func (x vector) join(lower, upper *ir.Value) *ir.Value {
	if upper.Op == ir.Const {
		return x.op("vmovaps.widen", lower)
	}
	first, firstHalf := wholeOf(lower)
	switch second, secondHalf := wholeOf(upper); {
	case first == nil || second == nil:
		return x.op("vinserti128", x.viewOf(lower), upper, x.imm(1))
	case first == second && firstHalf < secondHalf:
		return first
	default:
		return x.op("vperm2i128", first, second, x.imm(firstHalf|(2+secondHalf)<<4))
	}
}

// wholeOf returns the vector that v is a half of, and which, or nil.
func wholeOf(v *ir.Value) (whole *ir.Value, half int) {
	switch {
	case isNamed(v, "vextracti128") && v.Args[1].IsConst(1):
		return v.Args[0], 1
	case isNamed(v, "vmovaps.view") && v.Args[0].Type == abi.V256:
		return v.Args[0], 0
	}
	return nil, 0
}

func (x vector) halfOf(v *ir.Value, index int) *ir.Value {
	if index == 0 {
		return x.half().viewOf(v)
	}
	return x.upperHalf(v)
}

func (x vector) broadcast(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return x.Repeated(v.Int)
	}
	if !v.Type.IsFloat() {
		v = x.half().viewOf(v)
	}
	return x.op("vpbroadcast"+Suffix(x.Bits().Lane), v)
}

func (x vector) element(v *ir.Value, i int) *ir.Value {
	if perHalf := x.half().Count(); x.Type == abi.V256 {
		return x.half().element(x.halfOf(v, i/perHalf), i%perHalf)
	}
	t := x.Lane.Widened()
	switch {
	case x.Lane.IsFloat() && i == 0:
		return x.view(t, v)
	case x.Lane.IsFloat():
		return x.view(t, x.lanewise("shuf", v, v, x.imm(i)))
	case i == 0 && !x.Lane.IsSmall():
		return Named(x.Builder, t, "vmov"+Suffix(x.Lane)+".to", v)
	}
	return x.Narrow(x.Lane, Named(x.Builder, t, "vpextr"+Suffix(x.Lane), v, x.imm(i)))
}

func (x vector) withElement(v *ir.Value, i int, element *ir.Value) *ir.Value {
	switch perHalf := x.half().Count(); {
	case x.Type == abi.V256:
		return x.op("vinserti128", v, x.half().withElement(x.halfOf(v, i/perHalf), i%perHalf, element), x.imm(i/perHalf))
	case x.Lane == abi.F32:
		return x.op("vinsertps", v, element, x.imm(i<<4))
	case x.Lane == abi.F64 && i == 0:
		return x.op("vmovsd.low", v, element)
	case x.Lane == abi.F64:
		return x.op("vmovlhps", v, element)
	}
	return x.op("vpinsr"+Suffix(x.Lane), v, element, x.imm(i))
}

func (x vector) shuffle(v, indices *ir.Value) *ir.Value {
	if indices.IsConstVector() {
		return x.shuffleByConstant(v, indices)
	}
	pick := func(v, indices *ir.Value) *ir.Value {
		return x.op("vpshufb", v, x.op("vpaddusb", indices, x.Repeated(cleared-halfBytes)))
	}
	if x.Type == abi.V128 {
		return pick(v, indices)
	}
	lower, upper := x.op("vperm2i128", v, v, x.imm(0x00)), x.op("vperm2i128", v, v, x.imm(0x11))
	return x.or(pick(lower, indices), pick(upper, x.subtract(indices, x.Repeated(halfBytes))))
}

func (x vector) shuffleByConstant(v, indices *ir.Value) *ir.Value {
	bytes, size, crosses := x.as(abi.U8), int(x.Lane.Size()), false
	control := func(across bool) *ir.Value {
		return bytes.Constant(func(i int) int64 {
			index := x.ConstantLane(indices, i/size)
			if index >= uint64(x.Count()) {
				return cleared
			}
			from := int(index)*size + i%size
			if (from/halfBytes != i/halfBytes) != across {
				crosses = true
				return cleared
			}
			return int64(from % halfBytes)
		})
	}
	within := x.op("vpshufb", v, control(false))
	if !crosses {
		return within
	}
	return bytes.or(within, x.op("vpshufb", x.op("vperm2i128", v, v, x.imm(0x01)), control(true)))
}
