package amd64

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/mir"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// An anchor is the part of an address or constant that is not a virtual register.
type anchor uint8

const (
	inRegister anchor = iota // not an address at all
	unanchored
	atSymbol // of the value that ref indexes
	// These leave no room for a base.
	atFrame
	atStack
	atThread
	atLiteral // that ref indexes
)

// An operand is the r/m operand of an instruction: the virtual register base,
// or the address anchor + base + index<<shift + disp.
type operand struct {
	anchor      anchor
	shift       uint8
	base, index mir.VReg
	disp, ref   int32
}

func register(r mir.VReg) operand { return operand{base: r} }

func (a operand) hasBase() bool { return a.base != mir.None || a.anchor >= atFrame }

// addAddress gives the latest instruction, in, the address a.
func (s *selector) addAddress(in *mir.Inst, a operand) {
	if in.Flags |= uint8(a.anchor); s.faults {
		in.Flags, s.faults = in.Flags|checksNull, false
	}
	in.Scale, in.Disp, in.Aux = a.shift, a.disp, a.ref
	s.mir.AddOperand(mir.Use(a.base))
	s.mir.AddOperand(mir.Use(a.index))
}

// addressIn is the inverse of addAddress, given the operands that it added.
func addressIn(in *mir.Inst, registers []mir.Operand) operand {
	return operand{anchor(in.Flags & anchorMask), in.Scale, registers[0].VReg, registers[1].VReg, in.Disp, in.Aux}
}

// A constant is anchor+bits: a value that can be made anew wherever it is needed.
type constant struct {
	anchor anchor
	ref    int32
	bits   int64
}

func (s *selector) constantOf(v *ir.Value) (constant, bool) {
	switch v.Op {
	case ir.Const:
		return constant{anchor: unanchored, bits: v.Int}, true
	case ir.Symbol:
		return constant{atSymbol, s.remember(v), v.Int}, true
	case ir.SlotAddr:
		return constant{anchor: atFrame, bits: int64(s.frame.offsets[v.Slot().ID]) + v.Int}, true
	case ir.Thread:
		return constant{anchor: atThread}, true
	case ir.Param:
		if v.Block == s.fn.Entry() && s.fn.Call.Args[v.Int].Memory != nil {
			return constant{anchor: atFrame, bits: int64(x64.FrameArgsOffset + s.fn.Call.Args[v.Int].Offset)}, true
		}
	}
	return constant{}, false
}

func (s *selector) newConstant(kind abi.Kind, c constant) mir.VReg {
	s.constants = append(s.constants, c)
	return s.mir.NewConstant(kind, int32(len(s.constants)-1))
}

func (s *selector) number(kind abi.Kind, bits int64) mir.VReg {
	return s.newConstant(kind, constant{anchor: unanchored, bits: bits})
}

// A literal is a number that is kept after the code, padded with zeros to its size.
type literal struct {
	words [4]uint64
	bytes int32
	label asm.Label
}

// literalIndex finds or adds a literal of one word.
func (u *unit) literalIndex(bits uint64, bytes int32) int32 {
	if bytes == 4 {
		bits = uint64(uint32(bits))
	}
	return u.addLiteral(literal{words: [4]uint64{bits}, bytes: bytes})
}

func (u *unit) addLiteral(l literal) int32 {
	// Looking only at recent ones keeps a table of constants from taking quadratic time.
	const window = 64
	for i := max(len(u.literals)-window, 0); i < len(u.literals); i++ {
		if old := &u.literals[i]; old.words == l.words && old.bytes == l.bytes {
			return int32(i)
		}
	}
	u.literals = append(u.literals, l)
	return int32(len(u.literals) - 1)
}

// isImmediate reports whether the integer v fits in an instruction.
func isImmediate(v *ir.Value) bool {
	return v.Op == ir.Const && asm.FitsInt32(v.Int) || v.Op == ir.Symbol && asm.FitsInt32(int64(v.Symbol().Addr)+v.Int)
}

func (s *selector) setImmediate(in *mir.Inst, v *ir.Value) {
	if in.Imm = v.Int; v.Op == ir.Symbol {
		in.Aux2 = s.remember(v)
	}
}

// canTakeLoad reports whether v is a load that its one user, the current
// value, may perform itself.
func (s *selector) canTakeLoad(v *ir.Value) bool {
	if v.Op != ir.Load || v.Block != s.block || v.Flags&ir.Volatile != 0 {
		return false
	}
	n := &s.notes[v.ID]
	return n.uses == 1 && n.inst != 0 && n.writes == s.writes && (v.Flags&ir.Faults == 0 || n.effects == s.effects)
}

// canFold is canTakeLoad for a user that reads the whole of v's type.
func (s *selector) canFold(v *ir.Value) bool { return !v.Mem.IsSmall() && s.canTakeLoad(v) }

// addressOfLoad returns what the selected load v reads.
func (s *selector) addressOfLoad(v *ir.Value) operand {
	in := &s.mir.Insts[s.notes[v.ID].inst-1]
	return addressIn(in, s.mir.OperandsOf(in)[1:])
}

// takeLoad returns the address of v, which the next instruction must read.
func (s *selector) takeLoad(v *ir.Value) operand {
	s.mir.Insts[s.notes[v.ID].inst-1].Flags |= removable
	s.folds = append(s.folds, fold{v, len(s.mir.Insts)})
	if s.absorbed = true; v.Flags&ir.Faults != 0 {
		s.pos, s.faults = v.Pos, true
	}
	return s.addressOfLoad(v)
}

// source returns the best r/m operand from which to read v.
func (s *selector) source(v *ir.Value) operand {
	switch {
	case s.canFold(v):
		return s.takeLoad(v)
	case s.isNearbyVector(v):
		s.absorbed = true
		return s.vectorLiteral(v)
	case v.Op == ir.Const && v.Type.IsFloat() && v.Int != 0:
		return operand{anchor: atLiteral, ref: s.literalIndex(uint64(v.Int), v.Type.Size())}
	}
	return register(s.reg(v))
}

// ordered returns the first two arguments of v, exchanged if that is allowed
// and makes the second a constant or a load.
func (s *selector) ordered(v *ir.Value) (a, b *ir.Value) {
	a, b = v.Args[0], v.Args[1]
	if v.Op.Is(ir.Commutative) && b.Op != ir.Const && (a.Op == ir.Const || s.canFold(a) && !s.canFold(b)) {
		return b, a
	}
	return a, b
}

// isPrivate reports whether v is computed nearby, for one user only.
func (s *selector) isPrivate(v *ir.Value) bool { return v.Block == s.block && s.notes[v.ID].uses == 1 }

// hasCleanUpperHalf reports whether the register of the I32 v is known to be
// zero above its 32 bits. Every 32-bit instruction leaves it so, and define
// sees to it for the values that come from elsewhere and reach a phi.
func hasCleanUpperHalf(v *ir.Value) bool {
	return v.Op != ir.Param && v.Op != ir.Result && v.Op != ir.AtomicCompareSwap
}

func isZeroExtension(v *ir.Value) bool {
	return v.Op == ir.ExtendU || v.Op == ir.Extend && v.Args[0].Flags&ir.NonNegative != 0
}

// addressReg is reg for a part of an address, which is never read from a spill
// slot and so can do without a zero extension.
func (s *selector) addressReg(v *ir.Value) mir.VReg {
	if isZeroExtension(v) && hasCleanUpperHalf(v.Args[0]) {
		s.absorbed = true
		return s.reg(v.Args[0])
	}
	return s.reg(v)
}

// addressDepth is how many additions an address may take in, one within another.
const addressDepth = 3

// address returns the best form of the address v+offset.
func (s *selector) address(v *ir.Value, offset int64) operand {
	if !asm.FitsInt32(offset) {
		return operand{anchor: unanchored, base: s.reg(v), index: s.number(abi.I64, offset)}
	}
	a := operand{anchor: unanchored, disp: int32(offset)}
	if s.absorb(&a, v, addressDepth) && s.isEncodable(a) {
		return a
	}
	return operand{anchor: unanchored, base: s.reg(v), disp: int32(offset)}
}

func (s *selector) isEncodable(a operand) bool {
	return a.anchor != atSymbol || asm.FitsInt32(int64(s.values[a.ref].Symbol().Addr)+int64(a.disp))
}

// absorb adds v to a, if there is room.
func (s *selector) absorb(a *operand, v *ir.Value, depth int) bool {
	switch v.Op {
	case ir.Const, ir.Symbol, ir.SlotAddr, ir.Thread, ir.Param:
		if c, ok := s.constantOf(v); ok && a.addConstant(c) {
			return true
		}
	case ir.Add:
		if depth > 0 && s.isWorthRepeating(v) && s.absorbSum(a, v, depth-1) {
			return true
		}
	case ir.Shl, ir.Mul:
		if shift, ok := scaleOf(v); ok && a.index == mir.None {
			a.index, a.shift, s.absorbed = s.addressReg(v.Args[0]), shift, true
			return true
		}
	}
	return a.addRegister(s.addressReg(v))
}

func (s *selector) absorbSum(a *operand, v *ir.Value, depth int) bool {
	for _, firstDepth := range [...]int{depth, 0} {
		if sum := *a; s.absorb(&sum, v.Args[0], firstDepth) && s.absorb(&sum, v.Args[1], depth) {
			*a, s.absorbed = sum, true
			return true
		}
	}
	return false
}

// isWorthRepeating reports whether the sum v should be part of an address. One
// that was moved out of a loop should not bring two registers back into it.
func (s *selector) isWorthRepeating(v *ir.Value) bool {
	return v.Block == s.block || v.Args[1].Op == ir.Const && v.Type.IsTraced() || v.Block.Weight >= s.block.Weight
}

// scaleOf reports whether v is its first argument times 1, 2, 4 or 8.
func scaleOf(v *ir.Value) (shift uint8, ok bool) {
	const maxShift = 3
	if v.Op != ir.Shl && v.Op != ir.Mul || v.Args[1].Op != ir.Const {
		return 0, false
	}
	n := uint64(v.Args[1].Int)
	if v.Op == ir.Mul {
		if n&(n-1) != 0 {
			return 0, false
		}
		n = uint64(bits.TrailingZeros64(n))
	}
	return uint8(n), n <= maxShift
}

func (a *operand) addConstant(c constant) bool {
	disp := int64(a.disp) + c.bits
	if !asm.FitsInt32(c.bits) || !asm.FitsInt32(disp) {
		return false
	}
	if c.anchor != unanchored {
		if a.anchor != unanchored || c.anchor >= atFrame && a.base != mir.None {
			return false
		}
		a.anchor, a.ref = c.anchor, c.ref
	}
	a.disp = int32(disp)
	return true
}

func (a *operand) addRegister(r mir.VReg) bool {
	switch {
	case !a.hasBase():
		a.base = r
	case a.index == mir.None:
		a.index = r
	default:
		return false
	}
	return true
}
