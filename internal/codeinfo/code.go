// Package codeinfo holds what the compiler records about a method's machine
// code, for stack walking, collection, exception handling and listings.
package codeinfo

import (
	"sort"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Code is one compilation of a method. It runs at any address that is a
// multiple of Align, entered at offset 0. Frame offsets count from the frame
// pointer, and every PC from the start of the code.
type Code struct {
	Bytes []byte // instructions, then constants and jump tables

	// FrameBytes is how far the stack pointer rests below the frame pointer.
	FrameBytes int32
	// SavedStack, if nonzero, is where a method that allocates on the stack
	// keeps its resting stack pointer.
	SavedStack int32

	// Roots are valid throughout the method, from its first safepoint on.
	Roots      []Root
	Safepoints []Safepoint // by rising PC
	Live       []Root      // storage for the safepoints' spill slots
	States     []FrameState

	Spans   []Span // by rising PC
	Clauses []Clause
	Scopes  []Scope

	// Blocks has the rising PCs at which they start, if the spans are exact.
	Blocks []int32

	Relocations []Relocation
}

// Align is the alignment that code needs.
const Align = 32

// Root is a word in the frame that the collector must see.
type Root struct {
	Offset int32
	Kind   abi.Kind // Ref or ByRef
	Pinned bool
}

// Safepoint is the stack map for one return address. A call with none, and a
// faulting instruction, have nothing live but Code.Roots.
type Safepoint struct {
	PC                 int32
	LiveStart, LiveEnd int32  // a range of Code.Live
	RefRegs, ByRefRegs uint32 // masks of integer registers; only slow paths have any
	State              int32  // one more than an index in Code.States, or 0
}

// Span says where the code from PC up to the next span came from.
type Span struct {
	PC       int32
	Clause   int32 // the innermost clause that protects it, or NoClause
	Scope    int32
	ILOffset int32
}

// NoClause ends a chain of clauses.
const NoClause = -1

// ClauseKind says when a handler runs.
type ClauseKind uint8

// The kinds of clause. A fault is a Finally that no normal path enters.
const (
	Catch ClauseKind = iota
	Filter
	Finally
)

// Clause is one exception handler. A handler is entered in its method's own
// frame, after the frames below are gone, with the exception and an unwinding
// token as its first two arguments. A filter is entered with the same frame
// pointer but the stack pointer below the thrower's.
type Clause struct {
	Kind            ClauseKind
	Outer           int32       // the next clause to try, or NoClause
	Class           native.Addr // the type handle that a Catch tests for
	Handler, Filter int32
}

// Scope is a method whose IL went into the code. The first is the method
// itself; the others were inlined.
type Scope struct {
	Method   Method
	Parent   int32 // -1 for the first
	ILOffset int32 // of the call, in the parent
	Tail     bool  // it was tail-called, so stack traces leave the parent out
	// For listings: whether a profile guided its code, and why it was inlined.
	Profiled bool
	Why      string
}

// Method is the runtime's notion of a method, opaque to the back end.
type Method interface{ String() string }

// Relocation records a runtime address that the code embeds.
type Relocation struct {
	PC    int32
	Bytes int8 // 4 or 8
	// Relative says that the field is a distance from its own end. Until the code is placed, it counts as lying at 0.
	Relative bool
	Target   *Symbol
	Addend   int32
}

// Distances returns the PCs of the relative relocations.
func (c *Code) Distances() []int32 {
	pcs := make([]int32, 0, len(c.Relocations))
	for _, r := range c.Relocations {
		if r.Relative {
			pcs = append(pcs, r.PC)
		}
	}
	return pcs
}

// SafepointAt returns the stack map for a return address, or nil.
func (c *Code) SafepointAt(pc int32) *Safepoint {
	i := sort.Search(len(c.Safepoints), func(i int) bool { return c.Safepoints[i].PC >= pc })
	if i == len(c.Safepoints) || c.Safepoints[i].PC != pc {
		return nil
	}
	return &c.Safepoints[i]
}

// SpanAt returns the span of the instruction that holds the byte before pc.
func (c *Code) SpanAt(pc int32) Span {
	i := sort.Search(len(c.Spans), func(i int) bool { return c.Spans[i].PC >= pc })
	if i == 0 {
		return Span{Clause: NoClause}
	}
	return c.Spans[i-1]
}
