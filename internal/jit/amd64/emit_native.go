package amd64

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// callNative calls C with the thread parked: a collector that finds the frame
// pointer in the thread block walks the stack from there. The thread polls
// after parking and after unparking, and whoever raises its limit supplies the fence.
func (e *emitter) callNative(in instruction) {
	call, returned := e.values[in.Aux].Callee().Call, e.asm.NewLabel()
	vectors := 0
	for _, l := range call.Args {
		if l.Kind.InVectorRegister() {
			vectors++
		}
	}
	e.op(asm.Lea, abi.I64, scratch, asm.AtLabel(returned))
	e.op(asm.MovTo, abi.I64, scratch, inThread(abi.ThreadNativePC))
	e.changeParking(in, func() { e.op(asm.MovTo, abi.I64, x64.FrameReg, inThread(abi.ThreadNativeFrame)) })

	e.op(asm.Mov, abi.I64, scratch, asm.R(callTarget))
	e.loadNumber(asm.RAX, int64(vectors)) // for a variadic callee
	e.bare(asm.Vzeroupper)
	e.opRM(asm.Call, abi.I64, asm.R(scratch))
	e.asm.Bind(returned)
	e.safepoint(in, nil)

	e.changeParking(in, e.unpark)
	if call.StackBytes != 0 {
		e.opImm(asm.AddImm, abi.I64, stackPointer, int64(call.StackBytes))
	}
}

// changeParking makes the change and polls. It starts over after a visit to Go.
func (e *emitter) changeParking(in instruction, change func()) {
	slow, again := e.slow(in, func(e *emitter, in instruction, _ asm.Label) {
		e.unpark()
		e.request(in, abi.ThreadPoll, nil)
	})
	e.asm.Bind(again)
	change()
	e.op(asm.Cmp, abi.I64, x64.StackReg, inThread(abi.ThreadStackLimit))
	e.jumpIf(asm.Below, slow)
}

func (e *emitter) unpark() { e.opImm(asm.MovImm, abi.I64, inThread(abi.ThreadNativeFrame), 0) }
