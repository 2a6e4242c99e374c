package native

import (
	"bytes"
	"runtime"
	"testing"
	"time"
	"unsafe"
)

// Hardware numbers of the registers that the stubs use.
const (
	rdx, rsp, rsi, rdi, r11 = 2, 4, 6, 7, 11
)

type guest struct {
	thread *Thread
	top    Addr
}

func mapped(t testing.TB, size int) Addr {
	a, err := Map(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Unmap(a, size) })
	return a
}

func newGuest(t testing.TB) guest {
	stubs, err := Prepare()
	if err != nil {
		t.Skip(err)
	}
	const stackBytes = 64 << 10
	top := mapped(t, stackBytes+PageBytes) + stackBytes
	g := guest{At[Thread](top), top}
	g.thread.Stubs = *stubs
	return g
}

// call runs code until it exits, and returns the registers.
func (g guest) call(code, a, b, c Addr) *Context {
	(g.top - 8).Store(g.thread.Stubs.Return)
	g.thread.Context = g.top - 32 - Addr(unsafe.Sizeof(Context{}))
	ctx := At[Context](g.thread.Context)
	ctx.PC, ctx.Int[rsp], ctx.Int[rdi], ctx.Int[rsi], ctx.Int[rdx] = code, g.top-8, a, b, c
	Resume(g.thread)
	return At[Context](g.thread.Context)
}

func place(t testing.TB, code ...byte) Addr {
	arena, err := NewCodeArena()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(arena.Close)
	return arena.Copy(code, 16)
}

func TestMoveAndFillMatchGo(t *testing.T) {
	g, memory := newGuest(t), mapped(t, PageBytes)
	got, want := memory.Bytes(512), make([]byte, 512)
	for n := range 140 {
		for to := 100; to < 260; to += 3 {
			for i := range want {
				got[i], want[i] = byte(i), byte(i)
			}
			g.call(g.thread.Stubs.Move, memory.Add(to), memory+180, Addr(n))
			copy(want[to:to+n], want[180:])
			g.call(g.thread.Stubs.Fill, memory.Add(to/2), 0x1AB, Addr(n/2))
			copy(want[to/2:], bytes.Repeat([]byte{0xAB}, n/2))
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes at %d:\n got %x\nwant %x", n, to, got, want)
			}
		}
	}
}

func TestFaultsComeBackAsRequests(t *testing.T) {
	g := newGuest(t)
	load := place(t, 0x48, 0x8B, 0x07, 0xC3) // mov rax, [rdi]; ret
	call := place(t, 0xFF, 0xD7, 0xC3)       // call rdi; ret
	for name, test := range map[string]struct{ code, size, pc Addr }{
		"load":           {load, 0, load + 1},
		"call":           {call, 0, call + 2},
		"move":           {g.thread.Stubs.Move, 1, g.thread.Stubs.Return},
		"fill of a byte": {g.thread.Stubs.Fill, 1, g.thread.Stubs.Return},
	} {
		ctx := g.call(test.code, 24, g.top, test.size)
		if ctx.Int[r11] != RequestFault || ctx.PC != test.pc || g.thread.Operands[0] != 24 {
			t.Errorf("%s: request %d at %#x for address %d, want a fault at %#x for 24", name, ctx.Int[r11], ctx.PC, g.thread.Operands[0], test.pc)
		}
	}
}

func TestGoStillRecoversItsOwnFaults(t *testing.T) {
	newGuest(t)
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	t.Log(Addr(0).Load())
}

func TestHostCollectsWhileGuestSpins(t *testing.T) {
	g, flag := newGuest(t), mapped(t, PageBytes)
	spin := place(t, 0x80, 0x3F, 0x00, 0x74, 0xFB, 0xC3) // cmp byte [rdi], 0; je self; ret
	go func() {
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
		flag.Store(1)
	}()
	if ctx := g.call(spin, flag, 0, 0); ctx.Int[r11] != RequestReturn {
		t.Errorf("request %d, want a return", ctx.Int[r11])
	}
}

func TestReleasedDataIsZeroAgain(t *testing.T) {
	for range 3 {
		arena, err := NewArena()
		if err != nil {
			t.Fatal(err)
		}
		a := arena.Alloc(64, 32)
		if a%32 != 0 || a.Load() != 0 {
			t.Fatalf("got %#x holding %#x, want aligned zeros", a, a.Load())
		}
		a.Store(1)
		arena.Close()
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	g, ret := newGuest(b), place(b, 0xC3)
	for b.Loop() {
		g.call(ret, 0, 0, 0)
	}
}
