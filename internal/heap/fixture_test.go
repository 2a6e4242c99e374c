package heap

import (
	"testing"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

type shape struct {
	name  string
	table *abi.MethodTable
	refs  []int // word numbers, in the object or in an element
}

func (s *shape) isArray() bool { return s.table.Flags&abi.FlagHasComponentSize != 0 }

// tagOf returns the last word of o.
func (s *shape) tagOf(o abi.Object) native.Addr { return o.Add(abi.SizeOf(o) - 2*wordBytes) }

type fixture struct {
	testing.TB
	heap              *Heap
	thread            *native.Thread
	shapes            []*shape
	pair, leaf, bytes *abi.MethodTable
	stack             []abi.Object // roots
	statics           []native.Addr
	finalizing        []abi.Object
}

const left, right = 8, 16 // a pair's fields

func newFixture(tb testing.TB, config Config) *fixture {
	if err := native.Supported(); err != nil {
		tb.Skip(err)
	}
	h, err := New(config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(h.Close)
	arena, err := native.NewArena()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(arena.Close)
	f := &fixture{TB: tb, heap: h, thread: new(native.Thread)}
	h.Attach(f.thread)
	for range 16 {
		f.statics = append(f.statics, arena.Alloc(wordBytes, wordBytes))
	}
	define := func(name string, base, stride uint32, refs ...int) *abi.MethodTable {
		table := native.At[abi.MethodTable](arena.Alloc(abi.MethodTableBytes, 8))
		table.BaseSize, table.RefMap = base, arena.Alloc(64, 8)
		if stride != 0 {
			table.Flags = abi.FlagHasComponentSize | stride
		}
		bitmap := native.Slice[uint64](table.RefMap, 8)
		for _, word := range refs {
			bitmap[word/64] |= 1 << (word % 64)
			table.Flags |= abi.FlagHasRefs
			table.RefBits, table.RefWords = bitmap[0], uint32(word+1)
		}
		f.shapes = append(f.shapes, &shape{name, table, refs})
		return table
	}
	f.pair = define("pair", 40, 0, 1, 2)
	define("references", 24, 8, 0)
	f.bytes = define("bytes", 24, 1)
	f.leaf = define("leaf", 24, 0)
	define("medium", 88, 0, 1, 5, 8)
	define("wide", 1600, 0, 1, 63, 64, 130, 197)
	define("structs", 24, 24, 0, 1)
	define("wide structs", 24, 720, 0, 63, 64, 88)
	return f
}

func (f *fixture) VisitRoots(v *Visitor) {
	for i := range f.stack {
		v.Ref(&f.stack[i])
	}
	v.Statics(f.statics, true)
}

// alloc follows the protocol, and returns 0 only if the heap is out of memory.
func (f *fixture) alloc(table *abi.MethodTable, length int) abi.Object {
	o := f.heap.Alloc(f.thread, table, length, 0)
	for _, kind := range []Kind{Young, Blocking} {
		if o == 0 {
			f.heap.Backoff(f.thread)
			f.collect(kind)
			o = f.heap.Alloc(f.thread, table, length, Force)
		}
	}
	return o
}

func (f *fixture) collect(kind Kind) { f.heap.Collect(f, kind, time.Now()) }

// finishCycle makes young collections, each once the background has caught up, until no cycle is under way.
func (f *fixture) finishCycle() {
	for f.catchUp(); f.phase() != resting; f.catchUp() {
		f.collect(Young)
	}
}

// catchUp does the background's work, which the goroutine that a pause starts may interrupt.
func (f *fixture) catchUp() {
	for {
		if patience, _ := f.heap.catchUp(); patience != 0 || f.phase() == resting {
			return
		}
	}
}

func (f *fixture) phase() phase {
	f.heap.mu.Lock()
	defer f.heap.mu.Unlock()
	return f.heap.cycle.phase
}

// nextFinalizable does what the finalizer's thread does, short of running anything.
func (f *fixture) nextFinalizable() abi.Object {
	for {
		if len(f.finalizing) == 0 {
			batch := make([]abi.Object, MostFinalizations)
			if f.finalizing = batch[:f.heap.TakeFinalizable(batch)]; len(f.finalizing) == 0 {
				return 0
			}
		}
		o := f.finalizing[0]
		f.finalizing = f.finalizing[1:]
		if r := f.heap.registrationOf(o); *r > Suppressed {
			*r--
			return o
		}
	}
}

// pushTree leaves a new tree on the stack.
func (f *fixture) pushTree(depth int) {
	if depth == 0 {
		o := f.alloc(f.pair, 0)
		f.stack = append(f.stack, o)
		return
	}
	f.pushTree(depth - 1)
	f.pushTree(depth - 1)
	o, n := f.alloc(f.pair, 0), len(f.stack)
	(o + left).Store(f.stack[n-2])
	(o + right).Store(f.stack[n-1])
	f.stack = append(f.stack[:n-2], o)
}

func bytesOf(array abi.Object) []byte { return abi.Elements(array).Bytes(abi.Length(array)) }

func countTree(o abi.Object) int {
	if o == 0 {
		return 0
	}
	return 1 + countTree((o + left).Load()) + countTree((o + right).Load())
}
