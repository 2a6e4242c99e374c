package opt

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A machine interprets the IR, with arithmetic of its own, as a judge of the passes.
// An I32 is kept sign-extended. Every handler catches everything.
type machine struct {
	memory []byte // from address abi.NullPageBytes on
	slots  []int64
	values []int64
	trace  []string
}

type thrown abi.Failure

func (m *machine) allocate(size int32) int64 {
	address := abi.NullPageBytes + len(m.memory)
	m.memory = append(m.memory, make([]byte, size)...)
	return int64(address)
}

func (m *machine) bytes(v *ir.Value, address int64, size int32) []byte {
	if address < abi.NullPageBytes && v.Flags&ir.Faults != 0 {
		panic(thrown(abi.FailNull))
	}
	return m.memory[address-abi.NullPageBytes:][:size]
}

func normalized(kind abi.Kind, n int64) int64 {
	spare := 64 - 8*kind.Size()
	if kind == abi.U8 || kind == abi.U16 || kind == abi.F32 {
		return int64(uint64(n) << spare >> spare)
	}
	return n << spare >> spare
}

func (m *machine) get(v *ir.Value) int64 {
	switch v.Op {
	case ir.Const:
		return v.Int
	case ir.SlotAddr:
		return m.slots[v.Slot().ID] + v.Int
	}
	return m.values[v.ID]
}

// run calls f, and returns what could be seen of that.
func (m *machine) run(f *ir.Func, args ...int64) []string {
	m.values = make([]int64, f.NumValues())
	for _, s := range f.Slots {
		m.slots = append(m.slots, m.allocate(s.Shape.Size))
	}
	var from *ir.Block
	for b := f.Entry(); b != nil; {
		from, b = b, m.runBlock(from, b, args)
	}
	return m.trace
}

func (m *machine) runBlock(from, b *ir.Block, args []int64) (next *ir.Block) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case thrown:
			if m.trace = append(m.trace, "throw "+abi.Failure(problem).String()); b.Region != nil {
				next = b.Region.Handler
			}
		default:
			panic(problem)
		}
	}()
	var incoming []int64
	for _, phi := range b.Phis() {
		incoming = append(incoming, m.get(phi.Args[b.PredIndex(from)]))
	}
	for i, v := range b.Values {
		x := make([]int64, len(v.Args))
		for j, a := range v.Args {
			x[j] = m.get(a)
		}
		switch {
		case v.Op == ir.Phi:
			m.values[v.ID] = incoming[i]
		case v.Op == ir.Param:
			m.values[v.ID] = args[v.Int]
		case v.Op == ir.Return:
			m.trace = append(m.trace, fmt.Sprint("return ", x))
		case v.Op == ir.Switch:
			return b.Succs[min(uint32(x[0]), uint32(len(b.Succs)-1))]
		case v.Op == ir.Branch && !holds(v, x):
			return b.Succs[1]
		case v.Op.Is(ir.Terminator):
			return b.Succs[0]
		case v.Type == abi.Void:
			m.perform(v, x)
		default:
			m.values[v.ID] = normalized(v.Type, m.compute(v, x))
		}
		if v.Flags&ir.NonNegative != 0 && m.values[v.ID] < 0 || keepsValue(v) && x[0] < 0 {
			m.trace = append(m.trace, fmt.Sprint(v, " is negative"))
		}
	}
	return nil
}

func (m *machine) perform(v *ir.Value, x []int64) {
	switch v.Op {
	case ir.Store:
		copy(m.bytes(v, x[0]+v.Int, v.Mem.Size()), binary.LittleEndian.AppendUint64(nil, uint64(x[1])))
	case ir.Move:
		copy(m.bytes(v, x[0], v.Shape().Size), m.bytes(v, x[1], v.Shape().Size))
	case ir.Zero:
		clear(m.bytes(v, x[0], v.Shape().Size))
	case ir.NullCheck:
		if x[0] == 0 {
			panic(thrown(abi.FailNull))
		}
	case ir.Check:
		if !holds(v, x) {
			panic(thrown(v.Int))
		}
	case ir.Call:
		// A callee shows its numbers, and changes what it is given the address of.
		for i, l := range v.Callee().Call.Args {
			if l.Kind == abi.Ref {
				x[i] += abi.FieldsOffset
			}
			if l.Kind.IsTraced() {
				b := m.bytes(v, x[i], 1)
				x[i], b[0] = int64(b[0]), b[0]+1
			}
		}
		m.trace = append(m.trace, fmt.Sprint("call ", x))
	case ir.Poll, ir.Barrier:
	default:
		panic("cannot perform " + v.String())
	}
}

func holds(v *ir.Value, x []int64) bool {
	order := integer(v.Args[0].Type, x[0], v.Cond&ir.Unsigned == 0).Cmp(integer(v.Args[0].Type, x[1], v.Cond&ir.Unsigned == 0))
	return v.Cond&[]ir.Cond{ir.Less, ir.Equal, ir.Greater}[order+1] != 0
}

func integer(t ir.Type, n int64, signed bool) *big.Int {
	if signed {
		return big.NewInt(n)
	}
	return new(big.Int).SetUint64(uint64(n) & (math.MaxUint64 >> (64 - 8*t.Size())))
}

func (m *machine) compute(v *ir.Value, x []int64) int64 {
	switch v.Op {
	case ir.Load:
		word := append(slices.Clone(m.bytes(v, x[0]+v.Int, v.Mem.Size())), make([]byte, 8)...)
		return normalized(v.Mem, int64(binary.LittleEndian.Uint64(word)))
	case ir.New:
		return m.allocate(int32(v.Int))
	case ir.Narrow:
		return normalized(v.Mem, x[0])
	case ir.Extend, ir.Truncate, ir.Bitcast, ir.Cast:
		return x[0]
	case ir.ExtendU:
		return int64(uint32(x[0]))
	case ir.Neg:
		return -x[0]
	case ir.Not:
		return ^x[0]
	case ir.Compare:
		x = append(x, 1, 0)
		fallthrough
	case ir.Select:
		if holds(v, x) {
			return x[2]
		}
		return x[3]
	}
	return arithmetic(v, x[0], x[1])
}

func arithmetic(v *ir.Value, x, y int64) int64 {
	op, signed := v.Op.Unchecked()
	signed = signed && !slices.Contains([]ir.Op{ir.DivU, ir.RemU, ir.MulHighU, ir.ShrU, ir.RotateLeft}, op)
	a, b, r := integer(v.Type, x, signed), integer(v.Type, y, signed), new(big.Int)
	width := uint(8 * v.Type.Size())
	count := uint(y) % width
	switch op {
	case ir.Shl:
		r.Lsh(a, count)
	case ir.Shr, ir.ShrU:
		r.Rsh(a, count)
	case ir.RotateLeft:
		r.Or(r.Lsh(a, count), a.Rsh(a, width-count))
	case ir.MulHigh, ir.MulHighU:
		r.Rsh(r.Mul(a, b), width)
	default:
		exactly[op](r, a, b)
	}
	low := normalized(v.Type, int64(new(big.Int).And(r, integer(abi.I64, -1, false)).Uint64()))
	if op != v.Op && integer(v.Type, low, signed).Cmp(r) != 0 {
		panic(thrown(abi.FailOverflow))
	}
	return low
}

var exactly = map[ir.Op]func(r, a, b *big.Int) *big.Int{
	ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul,
	ir.Div: (*big.Int).Quo, ir.DivU: (*big.Int).Quo, ir.Rem: (*big.Int).Rem, ir.RemU: (*big.Int).Rem,
	ir.And: (*big.Int).And, ir.Or: (*big.Int).Or, ir.Xor: (*big.Int).Xor,
}
