package mir

import (
	"fmt"

	"github.com/ilk/ilk/internal/jit/isa"
)

// Loc is where a value is: a register, a spill slot, or nowhere because it is
// a constant. The zero Loc is none of them.
type Loc uint32

const (
	locReg Loc = iota + 1
	locSlot
	locConstant

	locTagBits = 2
	locTagMask = 1<<locTagBits - 1
)

// RegLoc returns the location r.
func RegLoc(r isa.Reg) Loc { return Loc(r)<<locTagBits | locReg }

// SlotLoc returns the spill slot at an offset from the low end of the spill area.
func SlotLoc(offset int32) Loc { return Loc(offset)<<locTagBits | locSlot }

// ConstantLoc returns the location of the constant v.
func ConstantLoc(v VReg) Loc { return Loc(v)<<locTagBits | locConstant }

// IsReg reports whether l is a register.
func (l Loc) IsReg() bool { return l&locTagMask == locReg }

// IsSlot reports whether l is a spill slot.
func (l Loc) IsSlot() bool { return l&locTagMask == locSlot }

// IsConstant reports whether l is a constant.
func (l Loc) IsConstant() bool { return l&locTagMask == locConstant }

// Reg returns the register that l is.
func (l Loc) Reg() isa.Reg { return isa.Reg(l >> locTagBits) }

// Offset returns the offset of the spill slot that l is.
func (l Loc) Offset() int32 { return int32(l >> locTagBits) }

// Constant returns the constant that l is.
func (l Loc) Constant() VReg { return VReg(l >> locTagBits) }

// Format names l for dumps and messages.
func (l Loc) Format(target *isa.Target) string {
	switch {
	case l.IsReg():
		return target.RegNames[l.Reg()]
	case l.IsSlot():
		return fmt.Sprintf("spill+%d", l.Offset())
	case l.IsConstant():
		return fmt.Sprintf("const(v%d)", l.Constant())
	}
	return "nowhere"
}
