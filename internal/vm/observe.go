package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// An Observation samples a run by the process's timer, so only a runtime that owns its process may have one.
type Observation struct {
	explainer    jit.Explainer
	stopSampling func() ([]native.Sample, time.Duration)
	allocated    atomic.Int64 // the bytes that samples stand for

	mu          sync.Mutex
	allocations map[allocationSite]int
	guesses     []FailedGuess
}

// Observed is what an Observation saw. Its addresses are return addresses, innermost first.
type Observed struct {
	Samples       []native.Sample
	CPU           time.Duration
	Allocations   []Allocation
	FailedGuesses []FailedGuess
}

// Allocation is about how many bytes of one class were allocated under a stack.
type Allocation struct {
	Stack []native.Addr
	Class *types.Type
	Bytes int
}

// A FailedGuess is why optimized code was given up, at the code just before PC.
type FailedGuess struct {
	PC     native.Addr
	Reason string
}

type allocationSite struct {
	stack [32]native.Addr
	class *types.Type
}

// Observe starts sampling time. With an explainer it also samples allocation. It must come before any guest code runs.
func (rt *Runtime) Observe(explainer jit.Explainer) (o *Observation, err error) {
	o = &Observation{explainer: explainer, allocations: map[allocationSite]int{}}
	rt.observation = o
	rt.units.KeepMemory() // so that an address never comes to mean other code
	o.stopSampling, err = native.StartSampling()
	return o, err
}

// Stop ends the observation.
func (o *Observation) Stop() (seen Observed) {
	seen.Samples, seen.CPU = o.stopSampling()
	o.mu.Lock()
	defer o.mu.Unlock()
	for site, bytes := range o.allocations {
		seen.Allocations = append(seen.Allocations, Allocation{slices.DeleteFunc(site.stack[:], func(pc native.Addr) bool { return pc == 0 }), site.class, bytes})
	}
	seen.FailedGuesses = slices.Clone(o.guesses)
	return seen
}

// PlacedCode is a compilation and its address.
type PlacedCode struct {
	*codeinfo.Code
	Start     native.Addr
	Optimized bool
}

// CodeAt returns the compilation that holds the byte before pc. Its Code is nil if there is none.
func (rt *Runtime) CodeAt(pc native.Addr) PlacedCode {
	c := rt.codeAt(pc)
	if c == nil {
		return PlacedCode{}
	}
	return PlacedCode{c.Code, c.start, c.tier == jit.Optimized}
}

func (o *Observation) guessFailed(pc native.Addr, reason string) {
	if o != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.guesses = append(o.guesses, FailedGuess{pc, reason})
	}
}

// returnAddresses fills pcs with the innermost of an activation's, and returns how many there are.
func (t *Thread) returnAddresses(a *activation, pcs []native.Addr) (n int) {
	pc, pointer := a.registers.PC(), a.registers.Frame()
	for n < len(pcs) && native.IsGuestCode(pc) {
		pcs[n] = pc
		n++
		if pointer == a.filterFrame {
			break
		}
		pc, pointer = target.Caller(pointer)
	}
	return n
}

// serveObserved is serveOrThrow, and gives the guest's stack to the samples that the timer took
// meanwhile, which saw only Go. Compiling is on no line's account.
func (t *Thread) serveObserved(a *activation) {
	var stack [len(native.Sample{}.PCs)]native.Addr
	// A throw leaves these frames, so the nearest are noted beforehand.
	const nearest = 4
	service, frame := a.registers.Request().Service(), a.registers.Frame()
	charged := service == abi.ServiceBinding || service == abi.ServiceNew || service == abi.ServiceNewArray || service == abi.ServiceThrow
	depth, from := 0, native.SampleCount()
	if charged {
		depth = t.returnAddresses(a, stack[:nearest])
	}
	t.serveOrThrow(a)
	if native.SampleCount() == from {
		return
	}
	if charged && !a.finished && a.registers.Frame() == frame {
		depth = max(depth, t.returnAddresses(a, stack[:]))
	}
	native.ClaimSamples(from, stack[:depth])
}

// tryAllocateObserved is tryAllocate, and takes a sample if the object needs a new buffer or lies in none.
func (t *Thread) tryAllocateObserved(table *abi.MethodTable, length int, flags heap.Flags) abi.Object {
	o, limit := t.runtime.observation, t.block.AllocLimit
	if o == nil || o.explainer == nil {
		return t.tryAllocate(table, length, flags)
	}
	object := t.tryAllocate(table, length, flags|heap.Varied)
	if object == 0 {
		return 0
	}
	switch end := object.Add(abi.SizeOf(object)); {
	case end != t.block.AllocNext || end == t.block.AllocLimit: // it is too large to share a buffer
		t.sampleAllocation(o, object, int(end-object))
	case limit != t.block.AllocLimit:
		// The chance of that goes with its size, so it can stand for all that was allocated since the last sample.
		// Samples get fewer as the run goes on.
		const finest = 4096
		if bytes := t.AllocatedBytes() - t.sampledBytes; bytes >= int(o.allocated.Load())/finest {
			t.sampleAllocation(o, object, bytes)
		}
	}
	return object
}

func (t *Thread) sampleAllocation(o *Observation, object abi.Object, bytes int) {
	site := allocationSite{class: t.TypeOf(object)}
	for depth, i := 0, len(t.activations)-1; i >= 0; i-- {
		if a := t.activations[i]; !a.finished {
			depth += t.returnAddresses(a, site.stack[depth:])
		}
	}
	t.sampledBytes += bytes
	o.allocated.Add(int64(bytes))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.allocations[site] += bytes
}
