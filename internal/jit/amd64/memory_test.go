package amd64_test

import (
	"bytes"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

var memoryKinds = []abi.Kind{abi.I8, abi.U8, abi.I16, abi.U16, abi.I32, abi.I64}

func TestAddressingModes(t *testing.T) {
	eachPlace(t, func(m *machine, data native.Addr, tier string) {
		for scale := range 13 {
			for _, base := range []string{"p", `static("S", ` + hex(data) + ")"} {
				// The index reaches a phi with junk in its upper half.
				f := m.compileText(`func (byref, i32, i64 -> i64) %s
entry:
  p = param byref #0
  n = param i32 #1
  x = param i64 #2
  jump -> next
next:
  i = phi i32 n
  w = extendu i64 i
  s = mul i64 w, %dL
  a = add byref %s, s
  b = add byref a, 24L
  store.i64 b, x #-8
  direct = extendu i64 n
  c = add byref p, direct
  y = load.u8 i32 c #4000
  z = extendu i64 y
  return z`, tier, scale, base)
				*native.At[byte](data + 4003) = 77
				m.expectResult(m.start(f, uint64(data), 3, uint64(1000+scale)), 77)
				if got := data.Add(3*scale + 16).Load(); got != native.Addr(1000+scale) {
					m.Fatalf("stored %d\n%v", got, f.listing)
				}
			}
		}
	})
}

func TestLoadsStoresAndUpdatesHaveTheirWidth(t *testing.T) {
	m := newMachine(t)
	data := m.data.Alloc(8, 8)
	const old, operand = 0x8182838485868788, 0xF1F2F3F4F5F6F7F8
	for _, k := range memoryKinds {
		wide, constant := k.Widened(), "-3"
		if k == abi.I64 {
			constant = "-3L"
		}
		for body, want := range map[string]struct{ result, stored uint64 }{
			"r = load.%[1]v %[2]v p\n store.%[1]v p, x":                                                   {old, operand},
			"r = load.%[1]v %[2]v p\n store.%[1]v p, %[3]s":                                               {old, 1<<64 - 3},
			"o = load.%[1]v %[2]v p\n n = sub %[2]v o, x\n store.%[1]v p, n\n r = load.%[1]v %[2]v p":     {1<<64 + old - operand, 1<<64 + old - operand},
			"o = load.%[1]v %[2]v p\n n = xor %[2]v %[3]s, o\n store.%[1]v p, n\n r = load.%[1]v %[2]v p": {old ^ (1<<64 - 3), old ^ (1<<64 - 3)},
			"r = atomicadd.%[1]v %[2]v p, x\n fence":                                                      {old, old + operand - 1<<64},
			"r = atomicswap.%[1]v %[2]v p, x":                                                             {old, operand},
			"r = atomiccompareswap.%[1]v %[2]v p, x, %[3]s":                                               {old, old},
			"o = load.%[1]v %[2]v p\n r = atomiccompareswap.%[1]v %[2]v p, x, o":                          {old, operand},
		} {
			f := m.compileText("func (byref, %[2]v -> %[2]v)\nentry:\n p = param byref #0\n x = param %[2]v #1\n"+body+"\n return r", k, wide, constant)
			data.Store(old)
			m.expectResult(m.start(f, uint64(data), operand), widened(k, want.result))
			if got, want := uint64(data.Load()), old&^lowBits(k, old)|lowBits(k, want.stored); got != want {
				t.Errorf("memory has %#x, want %#x\n%v", got, want, f.listing)
			}
		}
	}
}

func TestComparisonsOfSmallValuesAndOfBits(t *testing.T) {
	m := newMachine(t)
	data := m.data.Alloc(8, 8)
	for _, cond := range []ir.Cond{ir.Equal, ir.Less, ir.GreaterEqual, ir.Below, ir.Above} {
		for _, k := range smallKinds {
			for _, n := range edges(abi.I32) {
				const text = "func (byref -> i32)\nentry:\n p = param byref #0\n x = load.%v i32 p\n"
				compare := m.compileText(text+"r = compare.%v i32 x, %d\n return r", k, cond, n.signed())
				test := m.compileText(text+"b = and i32 x, %d\n r = compare.%v i32 b, 0\n return r", k, n.signed(), cond)
				for _, stored := range edges(abi.I32) {
					data.Store(native.Addr(stored.bits))
					x := word{abi.I32, widened(k, stored.bits)}
					m.expectResult(m.start(compare, uint64(data)), truth(holds(cond, x, n)))
					m.expectResult(m.start(test, uint64(data)), truth(holds(cond, word{abi.I32, x.bits & n.bits}, word{kind: abi.I32})))
				}
			}
		}
	}
}

func TestLoadsStayBeforeStores(t *testing.T) {
	m := newMachine(t)
	data := m.data.Alloc(8, 8)
	data.Store(40)
	f := m.compileText(`func (byref, i64 -> i64)
entry:
  p = param byref #0
  n = param i64 #1
  x = load.i64 i64 p
  store.i64 p, 0L
  r = add i64 n, x
  return r`)
	m.expectResult(m.start(f, uint64(data), 2), 42)
}

func TestMoveAndZeroCoverTheirBytesOnly(t *testing.T) {
	m := newMachine(t)
	const half = 2048
	data := m.data.Alloc(2*half, 8)
	for _, size := range []int{1, 2, 3, 7, 8, 12, 16, 24, 31, 32, 63, 256, 257, 320, 999} {
		f := m.compileText(`func (byref, i64)
entry:
  p = param byref #0
  n = param i64 #1
  q = add byref p, n
  move memory(%[1]d, 1){} p, q
  zero memory(%[1]d, 1){} q
  return`, size)
		got := data.Bytes(2 * half)
		for i := range got {
			got[i] = byte(i%251 + 1)
		}
		want := bytes.Clone(got)
		copy(want[8:8+size], want[8+half:])
		clear(want[8+half:][:size])
		if m.result(m.start(f, uint64(data+8), half)); !bytes.Equal(got, want) {
			t.Errorf("wrong bytes for size %d\n%v", size, f.listing)
		}
	}
}

func TestNullIsReportedAtItsPlace(t *testing.T) {
	m := newMachine(t)
	fault := abi.ServiceFault.With(0)
	for body, want := range map[string]abi.Request{
		"x = load.i32 i32 p #8 faults @0:7":                                                  fault,
		"x = load.i32 i32 p #8 faults @0:7\n check.eq x, 1 #index @0:9":                      fault,
		"x = load.i32 i32 p #8 faults @0:7\n y = add i32 x, 1 @0:8\n store.i32 p, y #8 @0:9": fault,
		"x = load.i32 i32 p #40000 faults @0:7":                                              throwing(abi.FailNull),
		"store.i32 p, 1 #-8 faults @0:7":                                                     throwing(abi.FailNull),
		"nullcheck p @0:7":                                                                   fault,
		"a = cast byref p\n nullcheck a @0:7":                                                throwing(abi.FailNull),
		"zero memory(400, 8){} p faults @0:7":                                                fault,
		`call virtual 3 "F" (ref) p @0:7`:                                                    fault,
	} {
		f := m.compileText(`func (ref)
scope 0 "M"
region outer finally handler cleanup
region try catch class type("E", 0x1000) handler caught outer outer
entry:
  p = param ref #0
  poll @0:1
  jump -> body
body: in try
  %s
  jump -> after
after:
  poll @0:20
  return
caught: in outer
  unreachable
cleanup:
  unreachable`, body)
		x := m.start(f, 0)
		m.expectRequest(x, want)
		if span := f.SpanAt(x.pc()); span.Clause != 1 || span.ILOffset != 7 || f.Clauses[1].Outer != 0 || f.Clauses[1].Class != 0x1000 {
			t.Errorf("%s: span %+v, clauses %+v", body, span, f.Clauses)
		}
	}
}

func TestTracedSlotsAreClearedAndReported(t *testing.T) {
	m := newMachine(t)
	f := m.compileText(`func ()
slot homed ref home -8 pinned exposed
slot pair struct(16, 8){i64@0, byref@8}
slot big memory(400, 8){ref@0, ref@8, ref@392}
slot unused ref
entry:
  keepalive &pair
  keepalive &big
  poll
  return`)
	m.thread.StackLimit = m.top
	x := m.start(f)
	m.expectRequest(x, abi.ServicePoll.With(0))
	if last := f.Roots[len(f.Roots)-1]; len(f.Roots) != 5 || last.Offset != -8 || !last.Pinned || f.FrameBytes%16 != 0 {
		t.Errorf("roots %+v in a frame of %d bytes", f.Roots, f.FrameBytes)
	}
	for _, root := range f.Roots {
		if got := x.Int[x64.FrameReg].Add(int(root.Offset)).Load(); got != 0 {
			t.Errorf("%+v holds %#x", root, got)
		}
	}
}

func TestStackAllocAndOverflow(t *testing.T) {
	m := newMachine(t)
	f := m.compileText(`func (i64 -> i64)
entry:
  n = param i64 #0
  p = stackalloc i64 n
  poll
  return p`)
	m.thread.StackLimit = m.top
	for _, size := range []uint64{0, 1, 16, 100} {
		x := m.start(f, size)
		sp, fp := x.Int[x64.StackReg], x.Int[x64.FrameReg]
		room := int(fp-sp) - int(f.FrameBytes)
		if room != native.AlignUp(int(size), 16) || fp.Add(int(f.SavedStack)).Load() != sp || !bytes.Equal(sp.Bytes(room), make([]byte, room)) {
			t.Errorf("%d bytes: got %x", size, sp.Bytes(room))
		}
		m.expectResult(m.resume(f), uint64(sp))
	}
	for _, size := range []uint64{stackBytes, 1<<64 - 1} {
		m.expectRequest(m.start(f, size), throwing(abi.FailStackOverflow))
	}
	const large = "func ()\nslot big memory(%d, 8){ref@0}\nentry:\n keepalive &big\n return"
	m.result(m.start(m.compileText(large, stackBytes/2)))
	m.expectRequest(m.start(m.compileText(large, stackBytes)), throwing(abi.FailStackOverflow))
}
