package sim

import (
	"fmt"
	"slices"
)

const (
	warpSize = 32
	// turn is how many instructions a thread runs before another may, so that one that spins is overtaken.
	turn = 101
	// maxRounds ends a block that seems never to.
	maxRounds = 1 << 20
	// frameOverhead stands for the registers that a call saves.
	frameOverhead = 32
)

type thread struct {
	machine                  *Machine
	tid, ntid, ctaid, nctaid [3]int
	lane                     int

	*frame // nil once the thread has ended
	stack  memory
	// waiting is the barrier or shuffle that the thread has come to.
	waiting *meeting
	// A shuffle offers a value, and takes the one that the lane source offers.
	offered uint64
	source  int
	result  []byte
}

// A meeting is an instruction that threads do together.
type meeting struct {
	// deliver is nil for a barrier.
	deliver sink
}

type frame struct {
	fn     *function
	caller *frame
	pc     int

	regs    []uint64
	written []bool
	params  [][]byte // by variable.index, those of calls too
	locals  []uint64
	top     uint64 // of the stack
}

func (t *thread) enter(fn *function, args [][]byte, result []byte) {
	if !fn.defined {
		failf("%s has no body", fn.name)
	}
	f := &frame{
		fn: fn, caller: t.frame, top: origins[local],
		regs: make([]uint64, fn.regs), written: make([]bool, fn.regs), params: make([][]byte, fn.numParams),
	}
	if t.frame != nil {
		f.top = t.top
	}
	f.top -= frameOverhead
	for _, v := range fn.locals {
		f.top = t.stack.push(f.top, v.size, v.align)
		f.locals = append(f.locals, f.top)
	}
	if limit := t.machine.StackBytes; limit != 0 && origins[local]-f.top > uint64(limit) {
		failf("the stack outgrows %d bytes", limit)
	}
	if len(args) != len(fn.params) {
		failf("%s takes %d parameters, not %d", fn.name, len(fn.params), len(args))
	}
	for i, v := range fn.params {
		if f.params[v.index] = args[i]; len(args[i]) != v.size {
			failf("parameter %d of %s has %d bytes, not %d", i, fn.name, v.size, len(args[i]))
		}
	}
	if fn.result != nil {
		f.params[fn.result.index] = result
	}
	t.frame = f
}

func (t *thread) leave() {
	if t.caller == nil {
		if t.result = []byte{}; t.fn.result != nil {
			t.result = t.params[t.fn.result.index]
		}
	}
	t.stack, t.frame = t.stack[len(t.locals):], t.caller
}

func (t *thread) runs() bool { return t.frame != nil && t.waiting == nil }

func (t *thread) step() {
	if t.pc == len(t.fn.body) {
		failf("control falls off the end")
	}
	t.pc++
	t.fn.body[t.pc-1].run(t)
}

func (t *thread) String() string {
	where := fmt.Sprintf("thread %v of block %v", t.tid, t.ctaid)
	if t.frame != nil && t.pc > 0 {
		where += fmt.Sprintf(", %s, line %d", t.fn.name, t.fn.body[t.pc-1].line)
	}
	return where
}

func (m *Machine) runBlock(fn *function, params [][]byte, grid, block [3]int, index int) (threads []*thread, err error) {
	var t *thread
	defer catch(&err, func() string { return t.String() })
	for _, area := range m.shared {
		copy(area.data, undefined(len(area.data)))
	}
	for i := range volume(block) {
		t = &thread{machine: m, tid: coordinates(i, block), ntid: block, ctaid: coordinates(index, grid), nctaid: grid, lane: i % warpSize}
		var result []byte
		if fn.result != nil {
			result = undefined(fn.result.size)
		}
		t.enter(fn, params, result)
		threads = append(threads, t)
	}
	// Each round goes the other way, so that a missing barrier shows.
	order := slices.Clone(threads)
	for range maxRounds {
		for _, t = range order {
			for n := 0; n < turn && t.runs(); n++ {
				t.step()
			}
		}
		slices.Reverse(order)
		for warp := range slices.Chunk(threads, warpSize) {
			shuffle(warp)
		}
		if at := gathered(threads); at != nil && at.deliver == nil {
			for _, t := range threads {
				t.waiting = nil
			}
		}
		if slices.ContainsFunc(threads, (*thread).runs) {
			continue
		}
		if i := slices.IndexFunc(threads, func(t *thread) bool { return t.frame != nil }); i >= 0 {
			t = threads[i]
			failf("it waits for threads that wait elsewhere")
		}
		return threads, nil
	}
	failf("the block does not end")
	return nil, nil
}

// gathered returns the instruction at which all the threads wait that have not ended, or nil.
func gathered(threads []*thread) (at *meeting) {
	for _, t := range threads {
		if t.frame == nil {
			continue
		}
		if t.waiting == nil || at != nil && t.waiting != at {
			return nil
		}
		at = t.waiting
	}
	return at
}

func shuffle(warp []*thread) {
	at := gathered(warp)
	if at == nil || at.deliver == nil {
		return
	}
	for _, t := range warp {
		if t.frame == nil {
			continue
		}
		value := read(undefined(4))
		if t.source < len(warp) && warp[t.source].frame != nil {
			value = warp[t.source].offered
		}
		at.deliver(t, value)
		t.waiting = nil
	}
}
