package heap

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// newLargeFixture has a heap that is too large for blocking collections, with trees of 255 pairs on its stack.
func newLargeFixture(t *testing.T, config Config) *fixture {
	f := newFixture(t, config)
	for range 2 * smallOldBytes / (255 * 40) {
		f.pushTree(7)
	}
	f.collect(Blocking)
	return f
}

func (f *fixture) runCycle() {
	f.collect(Concurrent)
	f.finishCycle()
}

func (f *fixture) checkTrees() {
	for i, o := range f.stack {
		if n := countTree(o); o != 0 && n != 255 {
			f.Fatalf("tree %d has %d nodes", i, n)
		}
	}
}

func TestPromotionFillsTheGapsThatACycleLeaves(t *testing.T) {
	f := newLargeFixture(t, Config{})
	before, blocking := f.heap.Stats().LiveBytes, f.heap.Last(Blocking).Index
	for i := 0; i < len(f.stack); i += 3 {
		f.stack[i] = 0
	}
	f.runCycle()
	report := f.heap.Last(Concurrent)
	if old := report.After[OldSpace]; old.Bytes > before*7/10 || old.FreeBytes < before*3/10 || report.Pauses[1] == 0 {
		t.Errorf("of %d bytes, the cycle left %+v", before, report)
	}
	regions := f.heap.regionsIn[OldSpace]
	for range len(f.stack) / 4 {
		f.pushTree(7)
	}
	f.collect(Young)
	f.collect(Young)
	if grown := f.heap.regionsIn[OldSpace] - regions; grown > maxWorkers || f.heap.Last(Blocking).Index != blocking {
		t.Errorf("the old space grew by %d regions, and the last blocking collection is %+v", grown, f.heap.Last(Blocking))
	}
	f.checkTrees()
}

func TestCyclesEmptySparseRegionsInSteps(t *testing.T) {
	f := newLargeFixture(t, Config{})
	for range 3 * len(f.stack) {
		f.pushTree(7)
	}
	f.collect(Blocking)
	for i := range f.stack {
		if i%3 != 0 {
			f.stack[i] = 0
		}
	}
	f.runCycle()
	pauses := f.heap.Stats().Collections
	f.runCycle()
	s, old := f.heap.Stats(), f.heap.regionsIn[OldSpace]*regionBytes
	if old > s.LiveBytes*9/8 || s.Collections-pauses < s.LiveBytes/(2*stepBytes) {
		t.Errorf("%d live bytes take %d, after %d pauses", s.LiveBytes, old, s.Collections-pauses)
	}
	f.checkTrees()
}

func TestCycleSettlesHandlesAndFinalizers(t *testing.T) {
	f := newLargeFixture(t, Config{})
	h, kept, finalized, value, dropped := f.heap, f.stack[0], f.stack[1], f.stack[2], f.stack[3]
	h.RegisterFinalizer(finalized)
	handles := map[string]native.Addr{
		"kept": h.NewHandle(Weak, kept), "short": h.NewHandle(Weak, finalized), "long": h.NewHandle(WeakTrackResurrection, finalized),
		"value": h.NewDependentHandle(finalized, value) + DependentOffset, "dropped": h.NewDependentHandle(dropped, dropped) + DependentOffset,
	}
	clear(f.stack[1:4])
	f.runCycle()
	for name, want := range map[string]int{"kept": 255, "short": 0, "long": 255, "value": 255, "dropped": 0} {
		if got := countTree(handles[name].Load()); got != want {
			t.Errorf("the %s handle has %d nodes, want %d", name, got, want)
		}
	}
	if got := f.nextFinalizable(); got != handles["long"].Load() || h.Stats().Cycles != 1 {
		t.Errorf("%#x is finalized after %d cycles", got, h.Stats().Cycles)
	}
}

func TestMarkingOutlastsTheAddressOfAQueuedObject(t *testing.T) {
	f := newLargeFixture(t, Config{})
	h := f.heap
	f.pushTree(7)
	h.RegisterFinalizer(f.stack[len(f.stack)-1])
	f.stack = f.stack[:len(f.stack)-1]

	h.background.waiting.Add(1) // holds the markers back
	f.collect(Concurrent)
	vacated := h.finalizers.ready[0]
	f.collect(Young)
	for !hasTrait(vacated, native.Old) {
		array := h.Alloc(nil, f.bytes, regionBytes-1024, Force)
		copy(bytesOf(array), bytes.Repeat([]byte{0xFF}, regionBytes))
	}
	h.background.waiting.Add(-1)

	f.finishCycle()
	if n := countTree(f.nextFinalizable()); n != 255 {
		t.Errorf("the finalizer gets a tree of %d nodes", n)
	}
}

// hide starts a cycle, lets it mark all that it can, and then has store move an object from a weak handle to a marked one.
func (f *fixture) hide(store func(slot native.Addr, o abi.Object)) (slot native.Addr) {
	handle := f.heap.NewHandle(Weak, f.stack[1])
	f.stack[1] = 0
	f.collect(Concurrent)
	f.catchUp()
	slot = f.stack[0] + left
	store(slot, handle.Load())
	f.finishCycle()
	return slot
}

func TestStoresDuringMarkingAreSeen(t *testing.T) {
	f := newLargeFixture(t, Config{})
	f.heap.config.Verify = true
	if slot := f.hide(f.heap.WriteRef); countTree(slot.Load()) != 255 {
		t.Error("the tree is damaged")
	}
}

func TestJudgeFindsMissedBarrier(t *testing.T) {
	f := newLargeFixture(t, Config{})
	f.heap.config.Verify = true
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "is not marked") {
			t.Errorf("got %s", got)
		}
	}()
	f.hide(native.Addr.Store)
}

func TestLateCycleSlowsTheAllocator(t *testing.T) {
	f := newLargeFixture(t, Config{})
	f.collect(Concurrent)
	if f.heap.Alloc(f.thread, f.bytes, 1<<20, 0) == 0 || f.heap.Backoff(f.thread) != nil {
		t.Fatal("a thread must wait though the cycle has just begun")
	}
	f.heap.Alloc(f.thread, f.bytes, 2*f.heap.Stats().OldBudget, 0)
	if f.heap.Alloc(f.thread, f.bytes, 1<<20, 0) != 0 || f.heap.Backoff(f.thread) == nil {
		t.Error("a thread need not wait though the budget is spent twice over")
	}
}

func TestBlockCopiesAreRefinedBeforeThePause(t *testing.T) {
	f := newLargeFixture(t, Config{})
	const length = 2 * leastToRefine * regionBytes / wordBytes
	array := f.alloc(f.shapes[1].table, length)
	f.stack = append(f.stack, array)
	young := abi.Elements(array).Add(length / 2 * wordBytes)
	young.Store(f.alloc(f.leaf, 0))
	f.heap.WroteRange(abi.Elements(array), length*wordBytes)
	mustWait := func() bool {
		f.heap.mu.Lock()
		defer f.heap.mu.Unlock()
		return f.heap.refinesFirst()
	}
	for mustWait() {
		f.catchUp()
	}
	f.collect(Young)
	scanned := 0
	for _, run := range f.heap.scavenge.dirty {
		scanned += run.bytes()
	}
	if scanned > 2*regionBytes+cardBytes || f.heap.Generation(young.Load()) != 1 {
		t.Errorf("the pause scanned %d bytes, and left the element in generation %d", scanned, f.heap.Generation(young.Load()))
	}
}

func TestBlockCopiesDoNotSwampTheMarkers(t *testing.T) {
	f := newLargeFixture(t, Config{})
	const length = 2 * leastToRefine * regionBytes / wordBytes
	h, array := f.heap, f.alloc(f.shapes[1].table, length)
	hidden := h.NewHandle(Weak, f.stack[0])
	f.stack[0], h.config.Verify = array, true
	f.collect(Concurrent)
	f.catchUp()

	h.background.enter()
	h.background.waiting.Add(1) // holds the markers back
	h.cycle.caughtUp = false
	h.background.mu.Unlock()
	copyAndCountJobs := func() int {
		h.WroteRange(abi.Elements(array), length*wordBytes)
		f.collect(Young)
		return len(h.cycle.marking.crew.jobs)
	}
	first := copyAndCountJobs()
	abi.Elements(array).Store(hidden.Load())
	if second := copyAndCountJobs(); second != first {
		t.Errorf("the same copy took the markers from %d jobs to %d", first, second)
	}
	h.background.waiting.Add(-1)

	f.finishCycle()
	if n := countTree(hidden.Load()); n != 255 {
		t.Errorf("the tree that was copied has %d nodes", n)
	}
}

func TestMemoryGoesBackWhenIdle(t *testing.T) {
	paused := make(chan struct{}, 1)
	f := newFixture(t, Config{})
	f.heap.config.Pause = func() { paused <- struct{}{} }
	for range 100 {
		f.stack = append(f.stack, f.alloc(f.bytes, 1<<20))
	}
	f.stack = nil
	<-paused
	f.collect(Young)
	if committed := f.heap.Stats().CommittedBytes; committed > 2*minEdenBytes {
		t.Errorf("%d bytes are still committed", committed)
	}
}
