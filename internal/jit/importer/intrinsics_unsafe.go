package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

func unsafeIntrinsics() expanderSet {
	read, write := withType((*Importer).loadObject), withType((*Importer).storeObject)
	copyBlock, initBlock := always((*Importer).copyBlock), always((*Importer).initBlock)
	return expanderSet{
		"As":                   (*Importer).passThrough,
		"AsRef":                (*Importer).passThrough,
		"AsPointer":            (*Importer).passThrough,
		"Add":                  offsetBy(ir.Add, true),
		"Subtract":             offsetBy(ir.Sub, true),
		"AddByteOffset":        offsetBy(ir.Add, false),
		"SubtractByteOffset":   offsetBy(ir.Sub, false),
		"ByteOffset":           always((*Importer).byteOffset),
		"AreSame":              compareAddresses(ir.Equal),
		"IsAddressGreaterThan": compareAddresses(ir.Above),
		"IsAddressLessThan":    compareAddresses(ir.Below),
		"Read":                 read,
		"ReadUnaligned":        unaligned(read),
		"Write":                write,
		"WriteUnaligned":       unaligned(write),
		"Copy":                 withType((*Importer).copyObject),
		"CopyBlock":            copyBlock,
		"CopyBlockUnaligned":   copyBlock,
		"InitBlock":            initBlock,
		"InitBlockUnaligned":   initBlock,
		"BitCast":              (*Importer).bitCast,
		"SkipInit":             always(func(im *Importer) { im.pop() }),
		"NullRef":              always(func(im *Importer) { im.pushValue(im.f.Const(abi.ByRef, 0)) }),
		"IsNullRef": always(func(im *Importer) {
			v := im.popPointer()
			im.pushValue(im.compare(ir.Equal, v, im.f.Const(v.Type, 0)))
		}),
		"SizeOf": withType(func(im *Importer, t *types.Type) { im.pushValue(im.int32(int64(im.shapeOf(t).Size))) }),
		"Unbox": withType(func(im *Importer, t *types.Type) {
			im.pushAddress(im.addressValue(im.unbox(im.popObject(), t)))
		}),
	}
}

// withType adapts an expansion that goes by a generic method's first type argument.
func withType(expand func(*Importer, *types.Type)) expander {
	return func(im *Importer, m *types.Method) bool {
		if len(m.Args) == 0 {
			return false
		}
		expand(im, m.Args[0])
		return true
	}
}

func (im *Importer) passThrough(m *types.Method) bool {
	im.push(im.coerce(im.pop(), m.Sig().Result))
	return true
}

func offsetBy(op ir.Op, scaled bool) expander {
	return func(im *Importer, m *types.Method) bool {
		bytes, kind := im.popAs(abi.I64), m.Sig().Result.Scalar()
		if scaled {
			bytes = im.scale(bytes, im.shapeOf(m.Args[0]).Size)
		}
		im.push(operand{v: im.displace(op, im.popAs(kind), bytes, 0), kind: kind})
		return true
	}
}

func (im *Importer) byteOffset() {
	target, origin := im.popPointer(), im.popPointer()
	im.pushValue(im.emit(im.newValue(ir.Sub, abi.I64, target, origin)))
}

func compareAddresses(cond ir.Cond) expander {
	return always(func(im *Importer) {
		b, a := im.popPointer(), im.popPointer()
		im.pushValue(im.compare(cond, a, b))
	})
}

// bitCast leaves the casts that must throw to the method's own IL.
func (im *Importer) bitCast(m *types.Method) bool {
	from, to := m.Args[0], m.Args[1]
	if !from.IsValueType() || !to.IsValueType() || from.NullableOf() != nil || to.NullableOf() != nil ||
		im.shapeOf(from).Size != im.shapeOf(to).Size {
		return false
	}
	im.push(im.sameBits(im.coerce(im.pop(), from), from, to))
	return true
}

func (im *Importer) sameBits(o operand, from, to *types.Type) operand {
	switch a, b := from.Scalar(), to.Scalar(); {
	case from == to:
		return o
	case a == abi.Void || b == abi.Void:
		return im.reinterpret(o, from, to)
	case a.IsFloat() != b.IsFloat():
		return scalar(im.unary(ir.Bitcast, b, o.v))
	}
	return im.coerce(o, to)
}

func (im *Importer) arrayData(m *types.Method) bool {
	if len(m.Args) == 0 {
		return false
	}
	im.pushAddress(im.addressValue(address{base: im.popObject(), offset: abi.ElementsOffset}))
	return true
}

func interlockedIntrinsics() expanderSet {
	swap, compareSwap := atomic(ir.AtomicSwap), atomic(ir.AtomicCompareSwap)
	return expanderSet{
		"Exchange":              swap,
		"ExchangeObject":        swap,
		"CompareExchange":       compareSwap,
		"CompareExchangeObject": compareSwap,
		"ExchangeAdd":           atomic(ir.AtomicAdd),
		"MemoryBarrier":         effect(ir.Fence),
	}
}

func atomic(op ir.Op) expander {
	return func(im *Importer, m *types.Method) bool {
		t := m.Sig().Result
		kind := t.Scalar()
		if wordRank[kind.Widened()] == 0 {
			return false
		}
		operands := im.valueLists.take(len(m.Sig().Params) - 1)
		for i := len(operands) - 1; i >= 0; i-- {
			operands[i] = im.coerce(im.pop(), t).v
		}
		place := address{base: im.popPointer()}
		old := im.access(op, kind.Widened(), place, kind, operands...)
		if kind == abi.Ref {
			im.barrier(place)
		}
		im.pushValue(old)
		return true
	}
}
