package amd64_test

import (
	"fmt"
	"testing"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/amd64"
	"github.com/ilk/ilk/internal/jit/backend"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/native"
	x64 "github.com/ilk/ilk/internal/target/amd64"
)

const (
	stackBytes = 1 << 20
	// junk fills whatever the code must not rely on.
	junk = 0xDEADBEEF_DEADBEEF
)

// A machine runs compiled code on a thread of its own, with no runtime.
type machine struct {
	testing.TB
	compiler   amd64.Compiler
	thread     *native.Thread
	top        native.Addr
	code, data *native.Arena
}

type method struct {
	*codeinfo.Code
	call    *abi.Call
	entry   native.Addr
	listing *listing.Method
}

func newMachine(t testing.TB) *machine {
	stubs, err := native.Prepare()
	if err != nil {
		t.Skip(err)
	}
	m := &machine{TB: t, code: must(native.NewCodeArena()), data: must(native.NewArena())}
	t.Cleanup(m.code.Close)
	t.Cleanup(m.data.Close)
	bottom := m.highMemory(stackBytes + native.PageBytes)
	m.top = bottom + stackBytes
	m.thread = native.At[native.Thread](m.top)
	*m.thread = native.Thread{Stubs: *stubs, StackLimit: bottom + abi.StackSlack, StackFloor: bottom + abi.StackSlack}
	return m
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// highMemory has an address that fits in no instruction.
func (m *machine) highMemory(size int) native.Addr {
	a := must(native.Map(size))
	m.Cleanup(func() { native.Unmap(a, size) })
	return a
}

// eachPlace runs a test with the runtime's data at low and at high addresses, in both tiers.
func eachPlace(t *testing.T, test func(m *machine, data native.Addr, tier string)) {
	for _, tier := range []string{"", "optimized"} {
		t.Run("low "+tier, func(t *testing.T) { m := newMachine(t); test(m, m.data.Alloc(4*native.PageBytes, 64), tier) })
		t.Run("high "+tier, func(t *testing.T) { m := newMachine(t); test(m, m.highMemory(4*native.PageBytes), tier) })
	}
}

func parse(t testing.TB, format string, args ...any) *ir.Func {
	t.Helper()
	text := fmt.Sprintf(format, args...)
	f, err := ir.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return f
}

func (m *machine) compileText(format string, args ...any) *method {
	m.Helper()
	return m.compile(parse(m, format, args...))
}

func (m *machine) compile(f *ir.Func) *method {
	m.Helper()
	listed := &listing.Method{Name: "M"}
	code, err := m.compiler.Compile(f, backend.Options{Verify: true, Listing: listed})
	if err != nil {
		m.Fatalf("%v in\n%v", err, f)
	}
	return &method{code, f.Call, m.code.Copy(code.Bytes, codeinfo.Align, code.Distances()...), listed}
}

// An exit is the state in which code left for Go.
type exit struct {
	*native.Context
	method *method
}

func (x exit) request() abi.Request { return abi.Request(x.Int[x64.ScratchReg]) }
func (x exit) pc() int32            { return int32(x.PC - x.method.entry) }

func (x exit) register(kind abi.Kind, r abi.Reg) uint64 {
	if kind.InVectorRegister() {
		return lowBits(kind, x.Vec[r][0])
	}
	return lowBits(kind, uint64(x.Int[r]))
}

func lowBits(kind abi.Kind, bits uint64) uint64 { return bits & (1<<(8*kind.Size()) - 1) }

// start calls a method with a word for each location. It repeats the word to
// fill an argument in memory, and sets the upper half of a 32-bit one to junk.
func (m *machine) start(callee *method, args ...uint64) exit {
	sp := m.top.Add(-int(callee.call.StackBytes) - 8)
	sp.Store(m.thread.Stubs.Return)
	for i := range 64 {
		sp.Add(-8 - 8*i).Store(junk)
	}
	m.thread.Context = sp.Add(-len(native.BytesOf(new(native.Context))) - 64*8)
	ctx := native.At[native.Context](m.thread.Context)
	for i := range ctx.Int {
		ctx.Int[i], ctx.Vec[i] = junk, [4]uint64{junk, junk, junk, junk}
	}
	ctx.PC, ctx.Int[x64.StackReg] = callee.entry, sp
	for i, l := range callee.call.Args {
		switch word := lowBits(l.Kind, args[i]) | junk&^lowBits(l.Kind, junk); {
		case l.Memory != nil:
			for n := range int(l.Memory.Size) / 8 {
				sp.Add(8 + int(l.Offset) + 8*n).Store(native.Addr(word))
			}
		case l.Reg == abi.OnStack:
			sp.Add(8 + int(l.Offset)).Store(native.Addr(word))
		case l.Kind.InVectorRegister():
			ctx.Vec[l.Reg][0] = word
		default:
			ctx.Int[l.Reg] = native.Addr(word)
		}
	}
	return m.resume(callee)
}

func (m *machine) resume(running *method) exit {
	native.Resume(m.thread)
	return exit{native.At[native.Context](m.thread.Context), running}
}

// result checks that x is a return that left the stack as it should, and gives the first result.
func (m *machine) result(x exit) uint64 {
	m.Helper()
	m.expectRequest(x, abi.ServiceReturn.With(0))
	if x.Int[x64.StackReg] != m.top || x.Int[x64.FrameReg] != junk {
		m.Fatalf("returned with rsp %+d and rbp %#x\n%v", int(x.Int[x64.StackReg]-m.top), x.Int[x64.FrameReg], x.method.listing)
	}
	if results := x.method.call.Results; len(results) != 0 {
		return x.register(results[0].Kind, results[0].Reg)
	}
	return 0
}

func (m *machine) expectRequest(x exit, want abi.Request) {
	m.Helper()
	if x.request() != want {
		m.Fatalf("got the request %#x at %d, want %#x\n%v", x.request(), x.pc(), want, x.method.listing)
	}
}

func (m *machine) expectResult(x exit, want uint64) {
	m.Helper()
	if got := m.result(x); got != want {
		m.Fatalf("got %#x, want %#x\n%v", got, want, x.method.listing)
	}
}

func throwing(f abi.Failure) abi.Request { return abi.ServiceThrow.With(int(f)) }
