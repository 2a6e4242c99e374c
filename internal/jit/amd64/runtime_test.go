package amd64_test

import (
	"math"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

// moveReferences adds delta to every reference that the stack map at x reports, as a collector would.
func (x exit) moveReferences(delta native.Addr) {
	point := x.method.SafepointAt(x.pc())
	for r := range x.Int {
		if (point.RefRegs|point.ByRefRegs)>>r&1 != 0 {
			x.Int[r] += delta
		}
	}
	for _, root := range x.method.Live[point.LiveStart:point.LiveEnd] {
		*native.At[native.Addr](x.Int[x64.FrameReg].Add(int(root.Offset))) += delta
	}
}

func TestSafepointsReportLiveReferences(t *testing.T) {
	eachPlace(t, func(m *machine, data native.Addr, tier string) {
		counter, cell := data+512, data+520
		cell.Store(m.code.Copy(x64.AppendRequest(nil, abi.ServiceBinding.With(0)), 16))
		m.thread.StackLimit, native.At[abi.MethodTable](data).BaseSize = m.top, 24
		for step, want := range map[string]struct {
			service abi.Service
			operand native.Addr
		}{
			"poll":                                  {abi.ServicePoll, 0},
			`inittype type("T", ` + hex(data) + ")": {abi.ServiceInitType, data},
			`countdown counter("C", ` + hex(counter) + ")":               {abi.ServiceHot, counter},
			`o = new ref type("T", ` + hex(data) + ") #24\n keepalive o": {abi.ServiceNew, data},
			"call indirect () target":                                    {abi.ServiceBinding, 0},
		} {
			f := m.compileText(`func (ref, byref, i64 -> i64) %s
entry:
  a = param ref #0
  b = param byref #1
  target = param i64 #2
  %s
  sum = add i64 a, b
  return sum`, tier, step)
			m.thread.Operands[0] = 0
			x := m.start(f, 1000, 2000, uint64(cell.Load()))
			if m.expectRequest(x, want.service.With(0)); m.thread.Operands[0] != want.operand {
				m.Errorf("%s: operand %#x, want %#x", step, m.thread.Operands[0], want.operand)
			}
			x.moveReferences(8)
			m.expectResult(m.resume(f), 3016)
		}
	})
}

func TestAllocation(t *testing.T) {
	eachPlace(t, func(m *machine, data native.Addr, tier string) {
		table, heap := data, m.highMemory(1<<20)
		allocate := func(f *method, length uint64, size int) {
			m.Helper()
			m.thread.AllocNext, m.thread.AllocLimit = heap, heap.Add(size)
			m.expectResult(m.start(f, length), uint64(heap))
			if m.thread.AllocNext != heap.Add(size) || heap.Load() != table || uint64((heap+8).Load()) != length {
				m.Fatalf("%d bytes: took %d and wrote %x\n%v", size, m.thread.AllocNext-heap, heap.Bytes(16), f.listing)
			}
			clear(heap.Bytes(16))
		}
		allocateSlowly := func(f *method, length uint64, room int) {
			m.Helper()
			m.thread.AllocNext, m.thread.AllocLimit = heap, heap.Add(room)
			x := m.start(f, length)
			if m.expectRequest(x, abi.ServiceNewArray.With(0)); m.thread.Operands != [2]native.Addr{table, native.Addr(length)} {
				m.Fatalf("operands %#x", m.thread.Operands)
			}
			x.Int[x64.ScratchReg] = 0x5550
			m.expectResult(m.resume(f), 0x5550)
		}
		const header = "func (i64 -> ref) %s\nentry:\n n = param i64 #0\n"
		native.At[abi.MethodTable](table).BaseSize = 40
		allocate(m.compileText(header+`o = new ref type("T", %s) #40`+"\n return o", tier, hex(table)), 0, 40)
		for _, element := range []int{1, 2, 8, 12, 16} {
			*native.At[abi.MethodTable](table) = abi.MethodTable{Flags: abi.FlagHasComponentSize | uint32(element), BaseSize: 24}
			const array = header + `o = newarray ref type("T", %s) %s #%d` + "\n return o"
			f := m.compileText(array, tier, hex(table), "n", element)
			for _, length := range []int{0, 1, 9, 1000} {
				size := native.AlignUp(24+length*element, 8)
				allocate(f, uint64(length), size)
				allocateSlowly(f, uint64(length), size-8)
			}
			for _, length := range []uint64{uint64((abi.LargeObjectBytes - 24 + element - 1) / element), 1 << 32, math.MaxUint64} {
				allocateSlowly(f, length, 1<<20)
			}
			allocate(m.compileText(array, tier, hex(table), "3L", element), 3, native.AlignUp(24+3*element, 8))
			allocateSlowly(m.compileText(array, tier, hex(table), "-1L", element), math.MaxUint64, 1<<20)
		}
	})
}

func TestBarrier(t *testing.T) {
	m := newMachine(t)
	const region, offset = 1 << native.RegionShift, 512
	const oldTraits, marking = native.Old | native.Watched | native.Carded, native.Young | native.Old
	old := native.AlignUp(m.highMemory(5*region), region)
	marked, young, leaving, static := old+8, old+region, old+2*region, old+3*region
	traits := m.data.Alloc(4, 8)
	m.thread.Generations = traits - old>>native.RegionShift
	newCards := func() native.CardTable {
		return native.CardTable{Cards: m.data.Alloc(2048, 8) - old>>native.CardShift, DirtyRegions: m.data.Alloc(4, 8) - old>>native.RegionShift}
	}
	marks := m.data.Alloc(3*region/64, 8)
	marks.Store(1 << 1)
	f := m.compileText(`func (ref, ref -> ref)
entry:
  o = param ref #0
  v = param ref #1
  store.ref o, v #512
  barrier o #512
  return v`)
	for name, test := range map[string]struct {
		holder, value native.Addr
		wanted        uint8
		want          string
	}{
		"young in young":       {young, young, native.Young, ""},
		"old in young":         {young, old, marking, ""},
		"old in old":           {old, old, native.Young, ""},
		"young in old":         {old, young, native.Young, "young"},
		"young, while marking": {old, young, marking, "young"},
		"unmarked in old":      {old, old, marking, "changed"},
		"marked in old":        {old, marked, marking, ""},
		"leaving in old":       {old, leaving, native.Young | native.Leaving, "changed"},
		"young in a static":    {static, young, native.Young, "unwatched"},
		"old in a static":      {static, old, native.Young, ""},
		"unmarked in a static": {static, old, marking, "unwatched"},
	} {
		copy(traits.Bytes(4), []byte{oldTraits, native.Young, oldTraits | native.Leaving, native.Watched})
		m.thread.YoungCards = newCards()
		m.thread.Watch = native.Watch{Wanted: test.wanted, ChangedCards: newCards(), Marks: marks - old>>native.CardShift*8}
		m.expectResult(m.start(f, uint64(test.holder), uint64(test.value)), uint64(test.value))
		got, slot := "", test.holder+offset
		for kind, cards := range map[string]native.CardTable{"young": m.thread.YoungCards, "changed": m.thread.Watch.ChangedCards} {
			if *native.At[byte](cards.Cards + slot>>native.CardShift)&*native.At[byte](cards.DirtyRegions + slot>>native.RegionShift) != 0 {
				got += kind
			}
		}
		if traits.Bytes(4)[3] == 0 {
			got += "unwatched"
		}
		if got != test.want {
			t.Errorf("%s: the barrier records %q, want %q", name, got, test.want)
		}
	}
}

func (x exit) read(p codeinfo.Piece) uint64 {
	address := x.Int[x64.FrameReg].Add(int(p.Value))
	switch p.Where {
	case codeinfo.InRegister:
		return x.register(p.Part.Kind, abi.Reg(p.Value))
	case codeinfo.InFrame:
		return uint64(address.Load())
	case codeinfo.FrameAddress:
		return uint64(address.Load())
	}
	return uint64(p.Value)
}

func TestFrameStates(t *testing.T) {
	m := newMachine(t)
	f := m.compileText(`func (i32, f64) optimized
scope 0 "M"
scope 1 "Inlined" @0:3
slot kept i64
entry:
  n = param i32 #0
  x = param f64 #1
  store.i64 &kept, 77L
  s = state {0 f64@0, 1 i64@0, 2 i64@0, 3, 4 i32@0} x, 5L, &kept, &kept, n #9 @1:9
  trap s`)
	x := m.start(f, 11, 22)
	m.expectRequest(x, abi.ServiceTrap.With(0))
	state := f.States[f.SafepointAt(x.pc()).State-1]
	if state.Scope != 1 || state.ILOffset != 9 ||
		state.Pieces[2].Where != codeinfo.FrameAddress || state.Pieces[3].Where != codeinfo.InFrame {
		t.Fatalf("states %+v", f.States)
	}
	want := []uint64{22, 5, 77, 77, 11}
	for i, p := range state.Pieces {
		if got := x.read(p); got != want[i] {
			t.Errorf("%+v has %d, want %d", p, got, want[i])
		}
	}
}

func TestHandlersAndInheritedCodeShareTheFrame(t *testing.T) {
	m := newMachine(t)
	f := m.compileText(`func (ref -> i64)
slot kept ref home -8
region try catch class type("E") handler caught
entry: in try
  o = param ref #0
  store.ref &kept, o
  check.eq o, null #index
  return 0L
caught:
  e = param ref #0
  token = param i64 #1
  old = load.ref ref &kept
  a = add i64 e, token
  b = add i64 a, old
  return b`)
	x := m.start(f, 100)
	m.expectRequest(x, throwing(abi.FailIndex))
	x.PC, x.Int[x64.IntArgRegs[0]], x.Int[x64.IntArgRegs[1]] = f.entry.Add(int(f.Clauses[0].Handler)), 20, 3
	m.expectResult(m.resume(f), 123)

	heir := m.compileText(`func (ref -> i64) optimized inherited 16
slot kept ref home -8
slot own memory(64, 8){ref@0}
entry:
  a = load.ref ref &kept
  b = load.ref ref &own
  sum = add i64 a, b
  return sum`)
	m.start(f, 100).PC = heir.entry
	m.expectResult(m.resume(heir), 100)
}

func TestOnlyBusyBlocksHaveInlineSequences(t *testing.T) {
	m := newMachine(t)
	for weight, inline := range map[string]bool{"weight 8": true, "weight 0.25": false, "cold": false} {
		f := m.compileText(`func (ref, i32) optimized
entry:
  holder = param ref #0
  n = param i32 #1
  branch.eq n, 0 -> work, done
work: %s
  inittype type("T", %s)
  o = new ref type("T", %[2]s) #24
  store.ref holder, o #8
  barrier holder #8
  jump -> done
done:
  return`, weight, hex(m.data.Alloc(512, 8)))
		for _, field := range []string{"allocation limit", "generations"} {
			if text := f.listing.String(); strings.Contains(text, field) != inline {
				t.Errorf("at %s, want %q in the code: %v\n%s", weight, field, inline, text)
			}
		}
	}
}
