package amd64

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// A slowPath is the rare part of an instruction. It is emitted out of
// line, and ends by jumping back.
type slowPath struct {
	entry, back  asm.Label
	from         asm.Mark
	inst, clause int32
	emit         func(e *emitter, in instruction, back asm.Label)
}

// A throwStub serves every check with its failure, clause and scope, unless Options.ExactThrows is set.
type throwStub struct {
	label   asm.Label
	span    codeinfo.Span
	failure abi.Failure
}

// slow adds a slow path. The caller must bind back.
func (e *emitter) slow(in instruction, emit func(*emitter, instruction, asm.Label)) (entry, back asm.Label) {
	entry, back = e.asm.NewLabel(), e.asm.NewLabel()
	e.slowPaths = append(e.slowPaths, slowPath{entry, back, e.asm.Mark(), in.index, e.clause, emit})
	return entry, back
}

// slowIf adds a slow path and a branch to it.
func (e *emitter) slowIf(cond asm.Cond, in instruction, emit func(*emitter, instruction, asm.Label)) (back asm.Label) {
	entry, back := e.slow(in, emit)
	e.jumpIf(cond, entry)
	return back
}

// nearbySlowPaths follows a block. If control does not fall out of it, there is room for the slow paths that short jumps
// reach from here, which saves 7 bytes of each. A busy loop is kept in one piece.
func (e *emitter) nearbySlowPaths() {
	if e.asm.FallsThrough() || int(e.next) == len(e.mir.Blocks) || e.blockWeight(e.next) > 1 {
		return
	}
	const pathBytes = 12 // about
	first, reach := len(e.slowPaths), int32(math.MaxInt8)
	for first > 0 && e.asm.Since(e.slowPaths[first-1].from) < reach {
		first, reach = first-1, reach-pathBytes
	}
	e.emitSlowPaths(first)
}

func (e *emitter) emitSlowPaths(first int) {
	clause := e.clause
	for _, p := range e.slowPaths[first:] {
		e.startBlock(p.entry, 0)
		e.clause = p.clause
		p.emit(e, e.instruction(p.inst), p.back)
		e.jump(p.back)
	}
	e.slowPaths, e.clause = e.slowPaths[:first], clause
}

func (e *emitter) outOfLine() {
	e.next = -1
	for _, d := range e.detours {
		e.startBlock(d.label, d.weight)
		e.follow(d.edge)
	}
	e.emitSlowPaths(0)
	for _, t := range e.throws {
		e.startBlock(t.label, 0)
		e.records.addSpan(e.asm.Mark(), t.span)
		e.throw(t.failure)
	}
	if len(e.throws) != 0 {
		e.bare(asm.Int3)
	}
}

func (e *emitter) throwIf(in instruction) {
	e.jumpWhen(condition(in.Cond), e.throwLabel(in.Scope, in.ILOffset, abi.Failure(in.Imm)))
}

func (e *emitter) throwLabel(scope, ilOffset int32, failure abi.Failure) asm.Label {
	// Checks that can share a stub are mostly close together.
	const window = 32
	for _, t := range e.throws[max(len(e.throws)-window, 0):] {
		if t.failure == failure && t.span.Clause == e.clause && t.span.Scope == scope && (!e.exactThrows || t.span.ILOffset == ilOffset) {
			return t.label
		}
	}
	label := e.asm.NewLabel()
	e.throws = append(e.throws, throwStub{label, codeinfo.Span{Clause: e.clause, Scope: scope, ILOffset: ilOffset}, failure})
	return label
}

func (e *emitter) loadRequest(r abi.Request) {
	in := asm.Inst{Op: asm.MovImm32, Reg: scratch, Imm: int64(r)}
	e.asm.Emit(&in)
}

func (e *emitter) throw(failure abi.Failure) {
	e.loadRequest(abi.ServiceThrow.With(int(failure)))
	annotate(e, e.annotations.failures, failure)
	e.opRM(asm.Call, abi.I64, inThread(abi.ThreadExit))
}

// request calls the stub for a service that is a safepoint.
func (e *emitter) request(in instruction, stub int32, state *ir.Value) {
	e.span(in)
	e.opRM(asm.Call, abi.I64, inThread(stub))
	e.safepoint(in, state)
}

// requestFor passes a service the symbol of in.
func (e *emitter) requestFor(in instruction, stub int32, state *ir.Value) {
	e.loadSymbol(scratch, e.values[in.Aux].Symbol(), 0)
	e.request(in, stub, state)
}

// A block is busy if it runs more often than this for each call. Where that is a guess, it must be in a loop.
const (
	busyWeight        = 0.04
	guessedBusyWeight = 1
)

// hasMeasuredWeights reports whether f has a profile, or is too plain to get one. A long straight run is more likely an initializer.
func hasMeasuredWeights(f *ir.Func) bool {
	const mostPlainValues = 24
	return len(f.Blocks) == 1 && len(f.Entry().Values) <= mostPlainValues || slices.ContainsFunc(f.Scopes, func(s codeinfo.Scope) bool { return s.Profiled })
}

// isBusy reports whether the current block is worth inline sequences, which are several times as long as calls of stubs.
func (e *emitter) isBusy() bool {
	least := float32(guessedBusyWeight)
	if e.measured {
		least = busyWeight
	}
	return e.fn.Optimized && e.blockWeight(e.block) > least
}

func (e *emitter) poll(in instruction) {
	limit := abi.ThreadStackLimit
	if e.values[in.Aux].Int == ir.AbortOnly {
		limit = abi.ThreadAbortLimit
	}
	e.op(asm.Cmp, abi.I64, x64.StackReg, inThread(limit))
	e.asm.Bind(e.slowIf(asm.Below, in, func(e *emitter, in instruction, _ asm.Label) { e.request(in, abi.ThreadPoll, nil) }))
}

func (e *emitter) initType(in instruction) {
	// Hot code has found its types initialized, unless this is their first use or is in their initializer.
	if !e.isBusy() || e.blockWeight(e.block) <= 1 {
		e.requestFor(in, abi.ThreadInitType, nil)
		return
	}
	e.opImm(asm.CmpImm, abi.I32, e.atSymbol(e.values[in.Aux].Symbol(), abi.TableInitialized, scratch), 0)
	e.asm.Bind(e.slowIf(asm.Equal, in, func(e *emitter, in instruction, _ asm.Label) { e.requestFor(in, abi.ThreadInitType, nil) }))
}

func (e *emitter) countdown(in instruction) {
	e.opImm(asm.SubImm, abi.I32, e.atSymbol(e.values[in.Aux].Symbol(), 0, scratch), 1)
	e.asm.Bind(e.slowIf(asm.Less, in, func(e *emitter, in instruction, _ asm.Label) {
		e.requestFor(in, abi.ThreadHot, stateOf(e.values[in.Aux]))
	}))
}

func (e *emitter) trap(in instruction) {
	state := stateOf(e.values[in.Aux])
	e.request(in, abi.ThreadTrap, state)
	annotate(e, e.annotations.traps, true)
	e.bare(asm.Int3)
}

func (e *emitter) fence(instruction) {
	e.opImm(asm.LockOrImm, abi.I32, asm.At(x64.StackReg, -wordBytes), 0)
}

func (e *emitter) barrier(in instruction) {
	e.op(asm.Lea, abi.I64, scratch, e.memory(addressIn(in.Inst, in.operands), in.operands))
	if !e.isBusy() {
		e.opRM(asm.Call, abi.I64, inThread(abi.ThreadAnyBarrier))
		return
	}
	e.opImm(asm.ShrImm, abi.I64, asm.R(scratch), native.RegionShift)
	e.op(asm.Add, abi.I64, scratch, inThread(abi.ThreadGenerations))
	e.opImm(asm.TestImm, abi.U8, asm.At(scratch, 0), native.Watched)
	e.asm.Bind(e.slowIf(asm.NotEqual, in, func(e *emitter, in instruction, _ asm.Label) {
		e.op(asm.Lea, abi.I64, scratch, e.memory(addressIn(in.Inst, in.operands), in.operands))
		e.opRM(asm.Call, abi.I64, inThread(abi.ThreadBarrier))
	}))
}

// The sizes of an empty vector, and of an empty string with its NUL.
const (
	vectorBaseSize = abi.HeaderBytes + abi.ElementsOffset
	stringBaseSize = abi.HeaderBytes + abi.CharsOffset + 2
)

func (e *emitter) newObject(in instruction) {
	size := e.values[in.Aux].Int
	if !e.isBusy() || size >= abi.LargeObjectBytes {
		e.newObjectByStub(in, 0)
		return
	}
	slow, done := e.slow(in, (*emitter).newObjectByStub)
	e.bump(in, int32(size), slow)
	e.asm.Bind(done)
}

func (e *emitter) newObjectByStub(in instruction, _ asm.Label) {
	e.requestFor(in, abi.ThreadNew, nil)
	e.op(asm.Mov, abi.Ref, in.reg(0), asm.R(scratch))
}

func (e *emitter) newArray(in instruction) {
	v := e.values[in.Aux]
	array, length, elementBytes := in.reg(0), v.Args[0], v.Int
	baseSize := int32(vectorBaseSize)
	if v.Flags&ir.Text != 0 {
		baseSize = stringBaseSize
	}
	longest := (abi.LargeObjectBytes - vectorBaseSize - abi.ObjectAlign) / max(elementBytes, 1)
	if !e.isBusy() || length.Op == ir.Const && uint64(length.Int) > uint64(longest) {
		e.newArrayByStub(in, 0)
		return
	}
	slow, done := e.slow(in, (*emitter).newArrayByStub)
	if length.Op != ir.Const {
		e.opImm(asm.CmpImm, abi.I64, asm.R(in.reg(1)), longest)
		e.jumpIf(asm.Above, slow)
		e.op(asm.Mov, abi.I64, array, inThread(abi.ThreadAllocNext))
		e.arrayEnd(asm.At(array, baseSize), in.reg(1), elementBytes)
		e.claim(in, slow)
		e.op(asm.MovTo, abi.I32, in.reg(1), asm.At(array, abi.LengthOffset))
	} else {
		e.bump(in, int32(native.AlignUp(int64(baseSize)+length.Int*elementBytes, abi.ObjectAlign)), slow)
		e.opImm(asm.MovImm, abi.I32, asm.At(array, abi.LengthOffset), length.Int)
	}
	e.asm.Bind(done)
}

// arrayEnd sets the scratch register to the address of the object after array.
func (e *emitter) arrayEnd(end asm.Operand, length asm.Reg, elementBytes int64) {
	if bits.OnesCount64(uint64(elementBytes)) == 1 && elementBytes <= wordBytes {
		end = end.Indexed(length, uint8(bits.TrailingZeros64(uint64(elementBytes))))
	} else {
		e.asm.Emit(&asm.Inst{Op: asm.ImulImm, Kind: abi.I64, Reg: scratch, RM: asm.R(length), Imm: elementBytes})
		end = end.Indexed(scratch, 0)
	}
	if elementBytes%abi.ObjectAlign == 0 {
		e.op(asm.Lea, abi.I64, scratch, end)
		return
	}
	e.op(asm.Lea, abi.I64, scratch, end.Plus(abi.ObjectAlign-1))
	e.opImm(asm.AndImm, abi.I64, asm.R(scratch), -abi.ObjectAlign)
}

func (e *emitter) newArrayByStub(in instruction, _ asm.Label) {
	switch length, operand := e.values[in.Aux].Args[0], inThread(abi.ThreadOperands+wordBytes); {
	case length.Op != ir.Const:
		e.op(asm.MovTo, abi.I64, in.reg(1), operand)
	case asm.FitsInt32(length.Int):
		e.opImm(asm.MovImm, abi.I64, operand, length.Int)
	default:
		e.loadNumber(scratch, length.Int)
		e.op(asm.MovTo, abi.I64, scratch, operand)
	}
	e.requestFor(in, abi.ThreadNewArray, nil)
	e.op(asm.Mov, abi.Ref, in.reg(0), asm.R(scratch))
}

// bump allocates an object of a known size.
func (e *emitter) bump(in instruction, size int32, slow asm.Label) {
	e.op(asm.Mov, abi.I64, in.reg(0), inThread(abi.ThreadAllocNext))
	e.op(asm.Lea, abi.I64, scratch, asm.At(in.reg(0), size))
	e.claim(in, slow)
}

// claim takes the memory from in's result up to the scratch register, if the
// thread has that much, and gives it its type.
func (e *emitter) claim(in instruction, slow asm.Label) {
	e.op(asm.Cmp, abi.I64, scratch, inThread(abi.ThreadAllocLimit))
	e.jumpIf(asm.Above, slow)
	e.op(asm.MovTo, abi.I64, scratch, inThread(abi.ThreadAllocNext))
	e.storeSymbol(asm.At(in.reg(0), 0), e.values[in.Aux].Symbol())
}
