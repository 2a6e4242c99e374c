package abi

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// Reg is a register's hardware number within its file, which a Kind selects.
type Reg int8

// OnStack stands for the register of an argument that has none.
const OnStack Reg = -1

// StackSlack is how much stack may be used below Thread.StackLimit. A
// larger frame must be checked against the limit before it is touched.
const StackSlack = native.StackSlack

// A Convention is a target's choice of registers for calls. None survives a call. Stack arguments
// belong to the callee, which pops them: that is what lets any signature tail-call any other.
type Convention struct {
	IntArgs    []Reg
	IntResults [MaxParts]Reg
	// VectorArgs is how many vector registers carry arguments. Both those and results start at register 0.
	VectorArgs int
	// Buffer has the address for a result in memory.
	Buffer     Reg
	StackAlign int32

	mu sync.Mutex
	// scalarCalls holds the calls that packKinds can number, which are most.
	scalarCalls map[uint64]*Call
}

// Location says where one argument or result travels.
type Location struct {
	Kind   Kind // small kinds travel extended to 32 bits
	Reg    Reg
	Offset int32 // from the first stack argument, if Reg is OnStack
	// Memory is set for a value that is copied whole onto the stack. Compilers
	// name such an argument by its address, and so its Kind is ByRef.
	Memory *Shape
}

// Call is a signature as the machine sees it: a value is replaced by its Parts.
type Call struct {
	// Args has the parameters' locations in order, `this` first. If Buffer is
	// set, a last one holds the address for the result.
	Args []Location
	// First maps a parameter's index to that of its first location.
	First   []int32
	Results []Location
	// Buffer is the shape of a result in memory. The buffer is always on the
	// stack, aliases nothing, and is reported by the frame that owns it.
	Buffer     *Shape
	StackBytes int32 // a multiple of the convention's StackAlign
}

// NewCall assigns locations. A nil result stands for void. The Call may be shared, and must not be changed.
func (v *Convention) NewCall(params []*Shape, result *Shape) *Call {
	key, ok := packKinds(params, result)
	if !ok {
		return v.assign(params, result)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	c := v.scalarCalls[key]
	if c == nil {
		if v.scalarCalls == nil {
			v.scalarCalls = map[uint64]*Call{}
		}
		c = v.assign(params, result)
		v.scalarCalls[key] = c
	}
	return c
}

// packKinds gives a number of its own to each short signature whose values are single words or vectors.
func packKinds(params []*Shape, result *Shape) (key uint64, ok bool) {
	const mostParams = 12
	kindOf := func(s *Shape) uint64 {
		if ok = ok && len(s.Parts) == 1; !ok {
			return 0
		}
		return uint64(s.Parts[0].Kind)
	}
	ok = len(params) <= mostParams
	for _, shape := range params {
		key = (key + kindOf(shape)) * uint64(KindCount)
	}
	if result != nil {
		key += kindOf(result)
	}
	return key, ok
}

func (v *Convention) assign(params []*Shape, result *Shape) *Call {
	c := &Call{Args: make([]Location, 0, len(params)+1), First: make([]int32, len(params))}
	var ints, vectors int
	for i, shape := range params {
		c.First[i] = int32(len(c.Args))
		if shape.InMemory() {
			c.push(Location{Kind: ByRef, Memory: shape}, shape.Size)
		}
		for _, part := range shape.Parts {
			switch vector := part.Kind.InVectorRegister(); {
			case vector && vectors < v.VectorArgs:
				c.Args = append(c.Args, Location{Kind: part.Kind, Reg: Reg(vectors)})
				vectors++
			case !vector && ints < len(v.IntArgs):
				c.Args = append(c.Args, Location{Kind: part.Kind, Reg: v.IntArgs[ints]})
				ints++
			default:
				c.push(Location{Kind: part.Kind}, part.Kind.Size())
			}
		}
	}
	c.StackBytes = native.AlignUp(c.StackBytes, v.StackAlign)
	if result != nil {
		v.assignResult(c, result)
	}
	return c
}

func (c *Call) push(l Location, size int32) {
	l.Reg, l.Offset = OnStack, c.StackBytes
	c.Args = append(c.Args, l)
	c.StackBytes += native.AlignUp(size, 8)
}

func (v *Convention) assignResult(c *Call, shape *Shape) {
	if shape.InMemory() {
		c.Buffer = shape
		c.Args = append(c.Args, Location{Kind: I64, Reg: v.Buffer})
	}
	var ints, vectors Reg
	for _, part := range shape.Parts {
		if part.Kind.InVectorRegister() {
			c.Results = append(c.Results, Location{Kind: part.Kind, Reg: vectors})
			vectors++
		} else {
			c.Results = append(c.Results, Location{Kind: part.Kind, Reg: v.IntResults[ints]})
			ints++
		}
	}
}

// An Area is a kind of place for a word of a call to or from C.
type Area int

// The areas.
const (
	IntRegisters Area = iota
	FloatRegisters
	Stack
	AreaCount
)

// A Place is where such a word travels: which of its area's registers, or words of the stack.
type Place struct {
	Area  Area
	Index int
}
