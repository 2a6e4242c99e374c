package amd64

import (
	"math"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

var stackPointer = asm.R(x64.StackReg)

// uncheckedBytes is the most stack that a method takes without asking. It
// leaves room in the slack for a callee that never polls, and for an exit.
const uncheckedBytes = abi.StackSlack / 4

func (e *emitter) prolog() {
	need := e.frame.bytes + e.frame.outgoing
	if e.fn.Inherited != 0 {
		if need > uncheckedBytes {
			e.compareWithFloor(inFrame(-need))
			e.jumpIf(asm.Below, e.throwLabel(0, 0, abi.FailStackOverflow))
		}
		e.op(asm.Lea, abi.I64, x64.StackReg, inFrame(-e.frame.bytes))
	} else {
		if need > uncheckedBytes {
			e.refuseOverflow(need)
		}
		e.asm.Emit(&asm.Inst{Op: asm.Push, Reg: x64.FrameReg})
		e.op(asm.Mov, abi.I64, x64.FrameReg, stackPointer)
		if e.frame.bytes != 0 {
			e.opImm(asm.SubImm, abi.I64, stackPointer, int64(e.frame.bytes))
		}
	}
	e.clearFrame()
	if e.frame.allocates {
		e.op(asm.MovTo, abi.I64, x64.StackReg, inFrame(e.frame.savedStack))
	}
}

func (e *emitter) compareWithFloor(lowest asm.Operand) {
	e.op(asm.Lea, abi.I64, scratch, lowest)
	e.op(asm.Cmp, abi.I64, scratch, inThread(abi.ThreadStackFloor))
}

// refuseOverflow throws on the caller's behalf, since there is no frame yet.
func (e *emitter) refuseOverflow(need int32) {
	fits := e.asm.NewLabel()
	e.compareWithFloor(asm.At(x64.StackReg, -need))
	e.jumpIf(asm.GreaterEqual, fits)
	e.loadRequest(abi.ServiceThrow.With(int(abi.FailStackOverflow)))
	e.opRM(asm.JumpIndirect, abi.I64, inThread(abi.ThreadExit))
	e.asm.Bind(fits)
}

// epilog leaves the return address on top of the stack.
func (e *emitter) epilog() {
	// Leave is shorter, but makes the stack pointer wait for the frame pointer that the last callee restored.
	if e.frame.allocates || e.frame.bytes > math.MaxInt8 || e.frame.bytes != 0 && !e.isBusy() {
		e.bare(asm.Leave)
		return
	}
	if e.frame.bytes != 0 {
		e.opImm(asm.AddImm, abi.I64, stackPointer, int64(e.frame.bytes))
	}
	e.asm.Emit(&asm.Inst{Op: asm.Pop, Reg: x64.FrameReg})
}

func (e *emitter) returnToCaller(instruction) {
	e.epilog()
	switch bytes := int64(e.fn.Call.StackBytes); {
	case bytes == 0:
		e.bare(asm.Ret)
	case bytes <= math.MaxUint16:
		e.asm.Emit(&asm.Inst{Op: asm.RetImm, Imm: bytes})
	default:
		e.asm.Emit(&asm.Inst{Op: asm.Pop, Reg: scratch})
		e.opImm(asm.AddImm, abi.I64, stackPointer, bytes)
		e.asm.Emit(&asm.Inst{Op: asm.Push, Reg: scratch})
		e.bare(asm.Ret)
	}
}

func (e *emitter) reserve(in instruction) {
	e.opImm(asm.SubImm, abi.I64, stackPointer, in.Imm)
	e.pushed = true
}

func (e *emitter) call(in instruction) {
	e.pushed = false
	if e.values[in.Aux].Callee().Native {
		e.callNative(in)
		return
	}
	e.transferTo(asm.Call, in, e.findTarget(in))
	e.safepoint(in, nil)
}

func (e *emitter) transferTo(op asm.Op, in instruction, target asm.Operand) {
	annotate(e, e.annotations.callees, e.values[in.Aux].Callee())
	e.opRM(op, abi.I64, target)
}

// findTarget emits the dispatch of a call, and returns the operand to call.
// That depends on no register but callTarget and the scratch register.
func (e *emitter) findTarget(in instruction) asm.Operand {
	callee := e.values[in.Aux].Callee()
	switch callee.Dispatch {
	case ir.Direct:
		return e.atSymbol(callee.Cell, 0, callTarget)
	case ir.Indirect:
		return asm.R(callTarget)
	}
	e.op(asm.Mov, abi.I64, callTarget, asm.At(x64.IntArgRegs[0], 0))
	switch {
	case callee.Dispatch == ir.Virtual:
		e.op(asm.Mov, abi.I64, callTarget, asm.At(callTarget, abi.TableVirtuals))
		return asm.At(callTarget, callee.Slot*wordBytes)
	case !e.isBusy():
		e.loadSymbol(scratch, &codeinfo.Symbol{Kind: codeinfo.SymbolSelector, Addr: native.Addr(callee.Selector), Of: callee.Method}, 0)
		return inThread(abi.ThreadDispatch)
	}
	entry := asm.At(callTarget, callee.Selector.Bucket())
	e.op(asm.Mov, abi.I64, callTarget, asm.At(callTarget, abi.TableDispatch))
	e.opImm(asm.CmpImm, abi.I32, entry.Plus(abi.DispatchSelector), int64(int32(callee.Selector)))
	e.asm.Bind(e.slowIf(asm.NotEqual, in, (*emitter).dispatchMiss))
	return entry.Plus(abi.DispatchTarget)
}

// dispatchMiss aims the call at the thread's word for the dispatch stub.
func (e *emitter) dispatchMiss(in instruction, _ asm.Label) {
	selector := e.values[in.Aux].Callee().Selector
	e.loadRequest(selector)
	e.op(asm.Lea, abi.I64, callTarget, inThread(abi.ThreadDispatch-selector.Bucket()-abi.DispatchTarget))
}

// tailCall ends with the callee's stack arguments ending where this method's
// did, and the return address below them.
func (e *emitter) tailCall(in instruction) {
	e.pushed = false
	target := e.findTarget(in)
	shift := e.fn.Call.StackBytes - e.values[in.Aux].Callee().Call.StackBytes
	switch {
	case in.Imm != 0:
		e.slideArguments(int32(in.Imm), shift)
	case shift != 0:
		e.op(asm.Mov, abi.I64, callWord, inFrame(x64.FrameReturnOffset))
		e.op(asm.MovTo, abi.I64, callWord, inFrame(x64.FrameReturnOffset+shift))
		e.op(asm.Lea, abi.I64, x64.StackReg, inFrame(x64.FrameReturnOffset+shift))
		e.op(asm.Mov, abi.I64, x64.FrameReg, inFrame(x64.FrameCallerOffset))
	default:
		e.epilog()
	}
	e.transferTo(asm.JumpIndirect, in, target)
}

// slideArguments completes the top of a frame below the arguments that wait on
// the stack, and moves it all up to the frame pointer plus shift. The two
// places may overlap, so the highest word goes first.
func (e *emitter) slideArguments(bytes, shift int32) {
	const mostUnrolled = 128
	e.opRM(asm.PushMem, abi.I64, inFrame(x64.FrameReturnOffset))
	e.opRM(asm.PushMem, abi.I64, inFrame(x64.FrameCallerOffset))
	bytes += x64.FrameArgsOffset
	from, to := asm.At(x64.StackReg, 0), inFrame(shift)
	if bytes <= mostUnrolled {
		for offset := bytes - wordBytes; offset >= 0; offset -= wordBytes {
			e.op(asm.Mov, abi.I64, callWord, from.Plus(offset))
			e.op(asm.MovTo, abi.I64, callWord, to.Plus(offset))
		}
	} else {
		loop := e.asm.NewLabel()
		e.loadNumber(callCounter, int64(bytes-stackAlign))
		e.asm.Bind(loop)
		e.op(asm.Vmovups, abi.V128, vectorScratch, from.Indexed(callCounter, 0))
		e.op(asm.VmovupsTo, abi.V128, vectorScratch, to.Indexed(callCounter, 0))
		e.opImm(asm.SubImm, abi.I32, asm.R(callCounter), stackAlign)
		e.jumpIf(asm.AboveEqual, loop)
	}
	e.op(asm.Lea, abi.I64, x64.StackReg, to)
	e.asm.Emit(&asm.Inst{Op: asm.Pop, Reg: x64.FrameReg})
}

func (e *emitter) stackAlloc(in instruction) {
	result, size := in.reg(0), in.reg(1)
	overflow := e.throwLabel(in.Scope, in.ILOffset, abi.FailStackOverflow)
	e.op(asm.Lea, abi.I64, scratch, asm.At(x64.StackReg, -e.frame.outgoing))
	e.op(asm.Sub, abi.I64, scratch, inThread(abi.ThreadStackFloor))
	e.jumpIf(asm.Below, overflow)
	e.op(asm.Cmp, abi.I64, size, asm.R(scratch))
	e.jumpIf(asm.Above, overflow)

	loop, done := e.asm.NewLabel(), e.asm.NewLabel()
	e.op(asm.Lea, abi.I64, scratch, asm.At(size, stackAlign-1))
	e.opImm(asm.AndImm, abi.I64, asm.R(scratch), -stackAlign)
	e.jumpIf(asm.Equal, done)
	e.op(asm.Sub, abi.I64, x64.StackReg, asm.R(scratch))
	e.clearVector(vectorScratch)
	e.asm.Bind(loop)
	e.op(asm.VmovupsTo, abi.V128, vectorScratch, asm.At(x64.StackReg, -stackAlign).Indexed(scratch, 0))
	e.opImm(asm.SubImm, abi.I64, asm.R(scratch), stackAlign)
	e.jumpIf(asm.NotEqual, loop)
	e.op(asm.MovTo, abi.I64, x64.StackReg, inFrame(e.frame.savedStack))
	e.asm.Bind(done)
	e.op(asm.Mov, abi.I64, result, stackPointer)
}
