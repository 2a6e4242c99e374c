package abi

import (
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// Reg is a register's hardware number within its file, which a Kind selects.
type Reg int8

// OnStack stands for the register of an argument that has none.
const OnStack Reg = -1

// The roles of the x86-64 registers. No register survives a call.
const (
	StackReg   Reg = 4  // rsp, a multiple of 16 at every call
	FrameReg   Reg = 5  // rbp
	ScratchReg Reg = 11 // r11: never allocated; carries requests and selectors
	ThreadReg  Reg = 14 // r14: the native.Thread
	BufferReg  Reg = 3  // rbx: where a result in memory goes
	// VectorScratchReg is never allocated, and no stub preserves it.
	VectorScratchReg Reg = 15

	vectorArgRegs = 8
)

var (
	// IntArgRegs are rdi, rsi, rdx, rcx, r8, r9, r10 and r12. That leaves rax
	// free for a call's target, and r13 for the dispatch stub.
	IntArgRegs = [...]Reg{7, 6, 2, 1, 8, 9, 10, 12}
	// IntResultRegs are rax, rdx, rcx and rsi.
	IntResultRegs = [MaxParts]Reg{0, 2, 1, 6}
)

// Every compiled method has a frame pointer, and these lie above it. Stack
// arguments belong to the callee, which pops them: that is what lets any
// signature tail-call any other.
const (
	FrameCallerOffset = 0
	FrameReturnOffset = 8
	FrameArgsOffset   = 16
	// StackSlack is how much stack may be used below Thread.StackLimit. A
	// larger frame must be checked against the limit before it is touched.
	StackSlack = native.StackSlack
)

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
	StackBytes int32 // a multiple of 16
}

// scalarCalls holds the calls that packKinds can number, which are most.
var scalarCalls = struct {
	sync.Mutex
	byKinds map[uint64]*Call
}{byKinds: map[uint64]*Call{}}

// NewCall assigns locations. A nil result stands for void. The Call may be shared, and must not be changed.
func NewCall(params []*Shape, result *Shape) *Call {
	key, ok := packKinds(params, result)
	if !ok {
		return assign(params, result)
	}
	scalarCalls.Lock()
	defer scalarCalls.Unlock()
	c := scalarCalls.byKinds[key]
	if c == nil {
		c = assign(params, result)
		scalarCalls.byKinds[key] = c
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

func assign(params []*Shape, result *Shape) *Call {
	c := &Call{Args: make([]Location, 0, len(params)+1), First: make([]int32, len(params))}
	var ints, vectors int
	for i, shape := range params {
		c.First[i] = int32(len(c.Args))
		if shape.InMemory() {
			c.push(Location{Kind: ByRef, Memory: shape}, shape.Size)
		}
		for _, part := range shape.Parts {
			switch vector := part.Kind.InVectorRegister(); {
			case vector && vectors < vectorArgRegs:
				c.Args = append(c.Args, Location{Kind: part.Kind, Reg: Reg(vectors)})
				vectors++
			case !vector && ints < len(IntArgRegs):
				c.Args = append(c.Args, Location{Kind: part.Kind, Reg: IntArgRegs[ints]})
				ints++
			default:
				c.push(Location{Kind: part.Kind}, part.Kind.Size())
			}
		}
	}
	c.StackBytes = native.AlignUp(c.StackBytes, 16)
	if result != nil {
		c.assignResult(result)
	}
	return c
}

func (c *Call) push(l Location, size int32) {
	l.Reg, l.Offset = OnStack, c.StackBytes
	c.Args = append(c.Args, l)
	c.StackBytes += native.AlignUp(size, 8)
}

func (c *Call) assignResult(shape *Shape) {
	if shape.InMemory() {
		c.Buffer = shape
		c.Args = append(c.Args, Location{Kind: I64, Reg: BufferReg})
	}
	var ints, vectors Reg
	for _, part := range shape.Parts {
		if part.Kind.InVectorRegister() {
			c.Results = append(c.Results, Location{Kind: part.Kind, Reg: vectors})
			vectors++
		} else {
			c.Results = append(c.Results, Location{Kind: part.Kind, Reg: IntResultRegs[ints]})
			ints++
		}
	}
}
