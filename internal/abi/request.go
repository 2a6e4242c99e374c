package abi

import (
	"unsafe"

	"github.com/ilk/ilk/internal/native"
)

// Service is what guest code asks for when it leaves for Go.
type Service uint8

const (
	// ServiceReturn ends a call from Go.
	ServiceReturn Service = native.RequestReturn
	// ServiceFault follows a memory fault.
	ServiceFault Service = native.RequestFault
	// ServiceCallback runs a callback of another runtime.
	ServiceCallback Service = native.RequestCallback
	// ServiceNativeFault follows a crash in C.
	ServiceNativeFault Service = native.RequestNativeFault
)

// These stand in for a callee: its arguments are in place and the return
// address is on the stack.
const (
	ServiceCompile  Service = iota + 3 // payload: the method's number
	ServiceBinding                     // payload: the number of a method written in Go
	ServiceVirtual                     // payload: the vtable slot
	ServiceDispatch                    // payload: the selector's number
)

// ServiceLink stands in for a callee too, whose name is all that is known of it. Payload: the name's number.
const ServiceLink Service = native.RequestNativeFault + 1

// ServiceLongBlock stands in for a long copy, or with a payload of 1 for a long fill.
const ServiceLongBlock Service = native.RequestLongBlock

// These are slow paths. They are called, keep every register but the scratch
// ones, and are safepoints whose stack maps cover registers.
const (
	ServicePoll     Service = native.RequestPoll
	ServiceNew      Service = native.RequestNew      // operand: method table; the object comes back in the scratch register
	ServiceNewArray Service = native.RequestNewArray // operands: method table, signed 64-bit length; likewise
	ServiceInitType Service = native.RequestInitType // operand: method table
	ServiceHot      Service = native.RequestHot      // operand: the counter that ran out; may resume in other code
	ServiceTrap     Service = native.RequestTrap     // leaves the code for good, through the safepoint's frame state
	// ServiceThrow never returns, so it needs no stack map. Payload: a Failure.
	ServiceThrow = ServiceTrap + 1
)

// Request is the word in the scratch register at an exit: a Service and its payload.
type Request uint32

// With makes a request for s.
func (s Service) With(payload int) Request {
	return Request(payload)<<native.SelectorShift | Request(s)
}

// Service returns what r asks for.
func (r Request) Service() Service { return Service(r) }

// Payload returns the number that goes with the service.
func (r Request) Payload() int { return int(r >> native.SelectorShift) }

// Bucket returns the offset of selector r's first entry in a dispatch table.
func (r Request) Bucket() int32 {
	return int32(r.Payload()%native.DispatchBuckets) * int32(unsafe.Sizeof(native.DispatchEntry{}))
}

// Failure is the reason for which a check in generated code throws.
type Failure uint8

// The failures.
const (
	FailNull Failure = iota
	FailIndex
	FailOverflow
	FailDivideByZero
	FailNotFinite
	FailArrayType
	FailStackOverflow
	FailureCount
)

func (f Failure) String() string {
	return [FailureCount]string{"null", "index", "overflow", "divide", "finite", "arraytype", "stack"}[f]
}

// Exception returns the full name of the class that f throws.
func (f Failure) Exception() string {
	return [FailureCount]string{
		FailNull:          "System.NullReferenceException",
		FailIndex:         "System.IndexOutOfRangeException",
		FailOverflow:      "System.OverflowException",
		FailDivideByZero:  "System.DivideByZeroException",
		FailNotFinite:     "System.OverflowException",
		FailArrayType:     "System.ArrayTypeMismatchException",
		FailStackOverflow: "System.StackOverflowException",
	}[f]
}

// Offsets in the thread block, whose address a reserved register holds.
const (
	ThreadStackLimit  = int32(unsafe.Offsetof(native.Thread{}.StackLimit))
	ThreadStackFloor  = int32(unsafe.Offsetof(native.Thread{}.StackFloor))
	ThreadAbortLimit  = int32(unsafe.Offsetof(native.Thread{}.AbortLimit))
	ThreadCaptured    = int32(unsafe.Offsetof(native.Thread{}.CapturedContext))
	ThreadAllocNext   = int32(unsafe.Offsetof(native.Thread{}.AllocNext))
	ThreadAllocLimit  = int32(unsafe.Offsetof(native.Thread{}.AllocLimit))
	ThreadAllocated   = int32(unsafe.Offsetof(native.Thread{}.Allocated))
	ThreadGenerations = int32(unsafe.Offsetof(native.Thread{}.Generations))
	ThreadOperands    = int32(unsafe.Offsetof(native.Thread{}.Operands))
	ThreadID          = int32(unsafe.Offsetof(native.Thread{}.ID))
	ThreadErrnoAt     = int32(unsafe.Offsetof(native.Thread{}.ErrnoAt))
	ThreadLastError   = int32(unsafe.Offsetof(native.Thread{}.LastError))
	ThreadFreeHandles = int32(unsafe.Offsetof(native.Thread{}.FreeHandles))
	ThreadFinalizable = int32(unsafe.Offsetof(native.Thread{}.Finalizable))
	ThreadFreeBlocks  = int32(unsafe.Offsetof(native.Thread{}.FreeBlocks))
	ThreadNativeFrame = int32(unsafe.Offsetof(native.Thread{}.NativeFrame))
	ThreadNativePC    = int32(unsafe.Offsetof(native.Thread{}.NativePC))
	ThreadTied        = int32(unsafe.Offsetof(native.Thread{}.Tied))
	ThreadExit        = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Exit))
	ThreadDispatch    = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Dispatch))
	ThreadBarrier     = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Barrier))
	ThreadAnyBarrier  = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.AnyBarrier))
	ThreadPoll        = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Poll))
	ThreadTrap        = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Trap))
	ThreadHot         = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.Hot))
	ThreadInitType    = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.InitType))
	ThreadNew         = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.New))
	ThreadNewArray    = threadStubs + int32(unsafe.Offsetof(native.Stubs{}.NewArray))
	// ThreadBytes is where thread statics begin.
	ThreadBytes = int32(unsafe.Sizeof(native.Thread{}))

	threadStubs = int32(unsafe.Offsetof(native.Thread{}.Stubs))
)

// Offsets in a native.DispatchEntry, and its size.
const (
	DispatchSelector   = int32(unsafe.Offsetof(native.DispatchEntry{}.Selector))
	DispatchNext       = int32(unsafe.Offsetof(native.DispatchEntry{}.Next))
	DispatchTarget     = int32(unsafe.Offsetof(native.DispatchEntry{}.Target))
	DispatchEntryBytes = int(unsafe.Sizeof(native.DispatchEntry{}))
)
