package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// An activation is one entry from Go into guest code, and the frames it has made.
type activation struct {
	// registers is where the guest last left native code.
	registers *target.Context
	// args is set while a service stands in for a callee, whose arguments no
	// frame reports yet.
	args *abi.Call
	// filterFrame, if nonzero, is the frame whose filter this activation runs.
	filterFrame native.Addr
	// outermost says that no Go code is waiting to catch an exception.
	outermost bool

	finished bool
	escaped  *Exception
	call     Call
}

func (t *Thread) top() *activation { return t.activations[len(t.activations)-1] }

// Results holds a result's Parts; a plain result is the first. A vector is given
// by its address, which is good until the thread next runs guest code.
type Results [abi.MaxParts]native.Addr

// Invoke calls m, with no virtual dispatch, and returns the first part of its
// result. There is an argument per abi.Location: a struct's Parts, or else its
// address, a vector's address, and a float's bits.
func (t *Thread) Invoke(m *types.Method, args ...native.Addr) native.Addr {
	return t.InvokeAt(t.method(m).cell().Load(), m.Sig().Call(), args...)[0]
}

// InvokeVirtual is Invoke with dispatch on the first argument, an object.
func (t *Thread) InvokeVirtual(m *types.Method, args ...native.Addr) native.Addr {
	return t.Invoke(t.Implementation(t.TypeOf(args[0]), m), args...)
}

// InvokeOutermost is Invoke for a thread's entry point. An exception that would
// leave m is unhandled and ends the runtime before any finally has run.
func (t *Thread) InvokeOutermost(m *types.Method, args ...native.Addr) native.Addr {
	layout := m.Sig().Call()
	a := t.prepare(t.method(m).cell().Load(), layout, args, t.freeStack())
	a.outermost = true
	return t.complete(a, layout)[0]
}

// InvokeAt is like Invoke for the code at an address.
func (t *Thread) InvokeAt(code native.Addr, layout *abi.Call, args ...native.Addr) Results {
	return t.complete(t.prepare(code, layout, args, t.freeStack()), layout)
}

// Apply calls code with the values that args point to, and this if sig has one.
// It returns a reference or byref result as it is, and any other in a box: null
// for void, and for a pointer the box of a native int.
func (t *Thread) Apply(code native.Addr, sig *types.Signature, this native.Addr, args []native.Addr) abi.Object {
	words := make([]native.Addr, 0, len(sig.Call().Args))
	if sig.HasThis {
		words = append(words, this)
	}
	for i, at := range args {
		words = AppendParts(words, sig.Params[i].Shape(), at)
	}
	return t.ApplyWords(code, sig, words)
}

// ApplyWords is Apply for arguments that are given as to Invoke. It may append to words.
func (t *Thread) ApplyWords(code native.Addr, sig *types.Signature, words []native.Addr) abi.Object {
	layout, shape := sig.Call(), sig.Result.Shape()
	if shape == nil {
		t.InvokeAt(code, layout, words...)
		return 0
	}
	buffer := t.freeStack().Add(-int(native.AlignUp(shape.Size, target.StackAlign)))
	if layout.Buffer != nil {
		words = append(words, buffer)
	}
	results := t.complete(t.prepare(code, layout, words, buffer), layout)
	if sig.Result.Scalar().IsTraced() {
		return results[0]
	}
	for i, part := range shape.Parts {
		storePart(buffer, part, results[i])
	}
	boxed := sig.Result
	if !boxed.IsValueType() {
		boxed = t.Loader.Known.IntPtr
	}
	return t.Box(boxed, buffer)
}

// prepare lays out a call below the address free, as a guest caller would.
func (t *Thread) prepare(code native.Addr, layout *abi.Call, args []native.Addr, free native.Addr) *activation {
	stack := target.AlignStack(free - native.Addr(layout.StackBytes))
	if stack < t.stackLimit {
		t.stackOverflow()
	}
	ctx := target.ContextBelow(stack)
	for i := range layout.Args {
		if l := &layout.Args[i]; l.Memory != nil {
			copy(native.AddrOf(ctx.Locate(l)).Bytes(int(l.Memory.Size)), args[i].Bytes(int(l.Memory.Size)))
		} else if l.Kind.IsVector() {
			storePart(native.AddrOf(ctx.Locate(l)), abi.Part{Kind: l.Kind}, args[i])
		} else {
			*ctx.Locate(l) = target.Narrow(l.Kind, args[i])
		}
	}
	ctx.CallFromGo(code)
	return t.push(ctx)
}

// push starts an activation, in the storage of an earlier one if it can.
func (t *Thread) push(ctx *target.Context) *activation {
	n := len(t.activations)
	if n < cap(t.activations) && t.activations[:n+1][n] != nil {
		t.activations = t.activations[:n+1]
	} else {
		t.activations = append(t.activations, new(activation))
	}
	a := t.activations[n]
	a.registers, a.filterFrame, a.outermost, a.finished, a.escaped = ctx, 0, false, false, nil
	return a
}

// complete runs a to its end, and returns its results or throws its exception.
func (t *Thread) complete(a *activation, layout *abi.Call) Results {
	t.run(a)
	return a.results(layout)
}

func (a *activation) results(layout *abi.Call) (results Results) {
	if a.escaped != nil {
		panic(a.escaped)
	}
	for i := range layout.Results {
		if l := &layout.Results[i]; l.Kind.IsVector() {
			results[i] = native.AddrOf(a.registers.Locate(l))
		} else {
			results[i] = target.Narrow(l.Kind, *a.registers.Locate(l))
		}
	}
	return results
}

func (t *Thread) run(a *activation) {
	// Code with no poll, called in a loop, would never notice a sample.
	if t.escort != nil && t.due.Load() != nil && len(t.activations) == 1 && t.dismissSample() != nil && t.mayMove() {
		t.move((*Thread).drive)
	} else {
		t.drive(a)
	}
	t.pop(a)
}

func (t *Thread) pop(a *activation) {
	t.activations = t.activations[:len(t.activations)-1]
	if a.escaped != nil {
		t.Keep(&a.escaped.Object)
	}
}

func (t *Thread) drive(a *activation) {
	if t.resume(a) {
		t.serveRequests(a)
	}
}

// resume runs guest code, and reports whether it has left with a request.
func (t *Thread) resume(a *activation) bool {
	t.block.Context = native.AddrOf(a.registers)
	native.Resume(t.block)
	a.registers = native.At[target.Context](t.block.Context)
	return a.registers.Request().Service() != abi.ServiceReturn
}

// serveRequests runs a, which has left with one, to its end.
func (t *Thread) serveRequests(a *activation) {
	kept, turns := len(t.kept), turns{skip: firstSkip}
	for movable := t.mayMove(); ; {
		if movable && t.mayTakeLong(a.registers.Request()) {
			t.move((*Thread).serveRequests)
			return
		}
		if t.runtime.observation == nil {
			t.serveOrThrow(a)
		} else {
			t.serveObserved(a)
		}
		a.args, t.kept = nil, t.kept[:kept]
		turns.crossed()
		if a.finished || !t.resume(a) {
			return
		}
	}
}

func (t *Thread) serveOrThrow(a *activation) {
	if thrown := catch(func() { t.serve(a) }); thrown != nil {
		t.serviceFailed(a, thrown)
	}
}

// serviceFailed throws in the guest, unless all that a call lacked was an assembly that the program can supply.
func (t *Thread) serviceFailed(a *activation, thrown error) {
	for a.args != nil && unboundReference(thrown) != nil {
		failure := thrown
		thrown = catch(func() {
			if !t.ResolveAssembly(failure) {
				t.ThrowError(failure)
			}
			t.serve(a)
		})
	}
	if thrown != nil {
		e := t.asException(thrown)
		t.raise(a, e.Object, e.tracing)
	}
}
