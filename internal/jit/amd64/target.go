package amd64

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/isa"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

const (
	scratch       = x64.ScratchReg
	vectorScratch = x64.VectorScratchReg
	// No argument travels in these, so a call's own instructions may use them.
	callTarget  = asm.RAX
	callCounter = asm.R13
	callWord    = asm.R15

	registersPerFile = 16
	wordBytes        = 8
	stackAlign       = x64.StackAlign
)

func inThread(offset int32) asm.Operand { return asm.At(x64.ThreadReg, offset) }
func inFrame(offset int32) asm.Operand  { return asm.At(x64.FrameReg, offset) }

// The pseudo-instructions come first among the opcodes. Each is expanded to
// machine instructions once its registers are known.
const (
	opEntry isa.Opcode = iota
	opWiden
	opSetIf
	opThrowIf
	opEachImmediate
	opFloatToInt
	opFloatToUint
	opUintToFloat
	opGather
	opMove
	opZero
	opBarrier
	opFence
	opStackAlloc
	opKeepAlive
	opNew
	opNewArray
	opInitType
	opPoll
	opCountdown
	opReserve
	opCall
	opJump
	opBranch
	opSwitch
	opReturn
	opTailCall
	opTrap

	pseudoCount
)

const (
	slowPathEffects = isa.Safepoint | isa.WritesFlags | isa.MayLoad | isa.SideEffects
	branchEffects   = isa.Branch | isa.Terminator
)

var pseudos = [pseudoCount]struct {
	name    string
	effects isa.Effects
	expand  func(*emitter, instruction)
}{
	opEntry:         {"entry", isa.SideEffects, (*emitter).nothing},
	opWiden:         {"widen", isa.Copy, (*emitter).widen},
	opSetIf:         {"setif", isa.ReadsFlags, (*emitter).setIf},
	opThrowIf:       {"throwif", isa.ReadsFlags | isa.SideEffects, (*emitter).throwIf},
	opEachImmediate: {"eachimmediate", isa.WritesFlags, (*emitter).eachImmediate},
	opFloatToInt:    {"floattoint", isa.WritesFlags, (*emitter).floatToInt},
	opFloatToUint:   {"floattouint", isa.WritesFlags, (*emitter).floatToUint},
	opUintToFloat:   {"uinttofloat", isa.WritesFlags, (*emitter).uintToFloat},
	opGather:        {"gather", isa.MayLoad, (*emitter).gather},
	opMove:          {"move", isa.MayLoad | isa.MayStore | isa.WritesFlags, (*emitter).moveBlock},
	opZero:          {"zero", isa.MayStore | isa.WritesFlags, (*emitter).zeroBlock},
	opBarrier:       {"barrier", isa.WritesFlags | isa.SideEffects, (*emitter).barrier},
	opFence:         {"fence", isa.WritesFlags | isa.SideEffects, (*emitter).fence},
	opStackAlloc:    {"stackalloc", isa.WritesFlags | isa.MayStore | isa.SideEffects, (*emitter).stackAlloc},
	opKeepAlive:     {"keepalive", isa.SideEffects, (*emitter).nothing},
	opNew:           {"new", slowPathEffects | isa.MayStore, (*emitter).newObject},
	opNewArray:      {"newarray", slowPathEffects | isa.MayStore, (*emitter).newArray},
	opInitType:      {"inittype", slowPathEffects, (*emitter).initType},
	opPoll:          {"poll", slowPathEffects, (*emitter).poll},
	opCountdown:     {"countdown", slowPathEffects | isa.MayStore, (*emitter).countdown},
	opReserve:       {"reserve", isa.WritesFlags | isa.SideEffects, (*emitter).reserve},
	opCall:          {"callmethod", slowPathEffects | isa.MayStore | isa.Call, (*emitter).call},
	opJump:          {"jump", branchEffects, (*emitter).jumpOn},
	opBranch:        {"branch", branchEffects | isa.ReadsFlags, (*emitter).branch},
	opSwitch:        {"switch", branchEffects | isa.WritesFlags, (*emitter).switchOn},
	opReturn:        {"return", isa.Return | isa.Terminator, (*emitter).returnToCaller},
	opTailCall:      {"tailcall", isa.Return | isa.Terminator | isa.MayLoad, (*emitter).tailCall},
	opTrap:          {"trap", slowPathEffects | isa.Terminator, (*emitter).trap},
}

// A form is the machine instruction behind an opcode.
type form struct {
	op     asm.Op
	fields []asm.Field // by operand of the opcode's Desc
}

// These are filled in with the Target.
var (
	forms                          []form       // by opcode
	registerOpcodes, memoryOpcodes []isa.Opcode // by asm.Op
)

// Target describes the machine. Each line of package asm's table gives it a
// row for the register form, the memory form, or each.
func Target() *isa.Target { return target() }

var target = sync.OnceValue(func() *isa.Target {
	most := int(pseudoCount) + 2*int(asm.Count())
	registerOpcodes, memoryOpcodes = make([]isa.Opcode, asm.Count()), make([]isa.Opcode, asm.Count())
	t := &isa.Target{Name: "amd64", Descs: make([]isa.Desc, 0, most)}
	forms = make([]form, pseudoCount, most)
	for _, p := range pseudos {
		t.Descs = append(t.Descs, isa.Desc{Name: p.name, Effects: p.effects | isa.Pseudo})
	}
	add := func(op asm.Op, memory bool) isa.Opcode {
		desc, fields := op.Describe(memory)
		t.Descs, forms = append(t.Descs, desc), append(forms, form{op, fields})
		return isa.Opcode(len(forms) - 1)
	}
	for op := range asm.Count() {
		if op.HasForm(false) {
			registerOpcodes[op] = add(op, false)
		}
		if op.HasForm(true) {
			memoryOpcodes[op] = add(op, true)
		}
	}
	describeRegisters(t)
	return t
})

func describeRegisters(t *isa.Target) {
	for class := range isa.ClassCount {
		for n := range abi.Reg(registersPerFile) {
			t.RegNames[class.Reg(n)] = asm.RegName(class, n, wordBytes)
			t.Allocatable |= class.Reg(n).Set()
		}
	}
	t.Scratch = [isa.ClassCount]isa.Reg{isa.Int.Reg(scratch), isa.Vector.Reg(vectorScratch)}
	for _, n := range []abi.Reg{x64.StackReg, x64.FrameReg, x64.ThreadReg, scratch} {
		t.Allocatable &^= isa.Int.Reg(n).Set()
	}
	t.Allocatable &^= isa.Vector.Reg(vectorScratch).Set()
}

// Encoding returns how an opcode of Target is encoded, or "" for a pseudo-instruction.
func Encoding(opcode isa.Opcode) string {
	if Target().Descs[opcode].Is(isa.Pseudo) {
		return ""
	}
	return forms[opcode].op.Encoding()
}

// loadOps and storeOps move a value of each kind from and to memory.
var (
	loadOps = [abi.KindCount]asm.Op{
		abi.I8: asm.Movsx8, abi.U8: asm.Movzx8, abi.I16: asm.Movsx16, abi.U16: asm.Movzx16,
		abi.I32: asm.Mov, abi.I64: asm.Mov, abi.Ref: asm.Mov, abi.ByRef: asm.Mov,
		abi.F32: asm.Vmovss, abi.F64: asm.Vmovsd, abi.V128: asm.Vmovups, abi.V256: asm.Vmovups,
	}
	storeOps = [abi.KindCount]asm.Op{
		abi.I8: asm.MovTo, abi.U8: asm.MovTo, abi.I16: asm.MovTo, abi.U16: asm.MovTo,
		abi.I32: asm.MovTo, abi.I64: asm.MovTo, abi.Ref: asm.MovTo, abi.ByRef: asm.MovTo,
		abi.F32: asm.VmovssTo, abi.F64: asm.VmovsdTo, abi.V128: asm.VmovupsTo, abi.V256: asm.VmovupsTo,
	}
)

// byPrecision returns the form that suits the floating-point kind k.
func byPrecision(k abi.Kind, single, double asm.Op) asm.Op {
	if k == abi.F32 {
		return single
	}
	return double
}
