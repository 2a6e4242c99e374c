package ptx

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// Frame is an instruction of a method.
type Frame struct {
	Method   *types.Method
	ILOffset int
}

func (f Frame) String() string { return fmt.Sprintf("%v at IL_%04x", f.Method, f.ILOffset) }

// Trace is an instruction, and then the calls that lead to it, inlined or not.
type Trace []Frame

func traceOf(f *ir.Func, pos ir.Pos) (t Trace) {
	for pos.Scope >= 0 {
		scope := f.Scopes[pos.Scope]
		t = append(t, Frame{scope.Method.(*types.Method), int(pos.ILOffset)})
		pos = ir.Pos{Scope: scope.Parent, ILOffset: scope.ILOffset}
	}
	return t
}

// User returns the innermost frame outside the class libraries, or failing that the outermost.
func (t Trace) User() Frame {
	if i := slices.IndexFunc(t, func(f Frame) bool { return !inLibrary(f.Method) }); i >= 0 {
		return t[i]
	}
	return t[len(t)-1]
}

func inLibrary(m *types.Method) bool {
	module := m.Owner.Module
	return module == m.Owner.Loader().Core || strings.HasPrefix(module.Name, "System.") ||
		module.Name == "FSharp.Core" || module.Name == gpulib.Name
}

// String has a line for each frame.
func (t Trace) String() string {
	lines := make([]string, len(t))
	for i, f := range t {
		lines[i] = f.String()
	}
	return "  in " + strings.Join(lines, "\n  called from ")
}

// Refusal says what a method does that a GPU cannot, and where.
type Refusal struct {
	Reason string
	Trace  Trace
	// message outlives the runtime, as the methods in Trace do not.
	message string
}

func newRefusal(reason string, trace Trace) *Refusal {
	return &Refusal{reason, trace, fmt.Sprintf("a GPU cannot %s\n%v", reason, trace)}
}

func (r *Refusal) Error() string { return r.message }

// Site is a place where a thread can fail.
type Site struct {
	// Exception is the full name of the class that .NET throws there.
	Exception string
	// Trace ends at the entry, or else at a function that several places call.
	Trace Trace
}

// The first thread that fails fills in a record of 32-bit words, a global
// variable of the module: one more than the index of the site, the three
// coordinates of its block, and its own three. Every thread that fails ends.
const (
	FaultName  = "ilk_fault"
	FaultBytes = 32
)

// Fault is the failure of a thread. It refers to the runtime, which must stay open while it is used.
type Fault struct {
	Site
	Block, Thread [3]int
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s in thread %v of block %v\n%v", f.Exception, f.Thread, f.Block, f.Trace)
}

// Fault reads a copy of the record FaultName. It returns nil if no thread has failed.
func (m *Module) Fault(record []byte) *Fault {
	word := func(i int) int { return int(binary.LittleEndian.Uint32(record[4*i:])) }
	if word(0) == 0 {
		return nil
	}
	fault := &Fault{Block: [3]int{word(1), word(2), word(3)}, Thread: [3]int{word(4), word(5), word(6)}}
	if word(0) <= len(m.Sites) {
		fault.Site = m.Sites[word(0)-1]
	} else {
		// Only a wild store can have written that.
		fault.Site = Site{"System.AccessViolationException", Trace{{Method: m.Entries[0].Method}}}
	}
	return fault
}
