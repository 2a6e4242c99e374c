package native

// Thread is the block of a guest thread's state that generated code reaches
// through a reserved register. The thread's static fields follow it in memory.
type Thread struct {
	// StackLimit is compared with the stack pointer by every poll. Raising it
	// calls the thread to a safepoint.
	StackLimit Addr
	// AllocNext is the address of the next object. One of n bytes fits if
	// AllocNext+n <= AllocLimit. The memory is already zero.
	AllocNext, AllocLimit Addr
	// Generations is the table of each region's traits, indexed by
	// address>>RegionShift. It covers the whole address space.
	Generations Addr

	// Operands carries the inputs of a slow path, which has no free register.
	Operands [2]Addr

	// The first stubs are within reach of a one-byte displacement.
	Stubs Stubs

	// YoungCards is where the barrier records a store of a young object.
	YoungCards CardTable

	Context Addr // where the registers were saved, and whence Resume loads them
	ID      Addr // nonzero; owns thin locks
	Errno   int32
	// LastError is what Marshal.GetLastPInvokeError returns.
	LastError int32

	// StackFloor is the value that StackLimit has when no safepoint is wanted.
	StackFloor Addr

	hostStack, resumePC Addr //nolint:unused // used in assembly

	// FreeHandles are ready for the thread to use, and Finalizable lists objects
	// that it has registered and the heap has yet to hear of.
	FreeHandles, Finalizable Batch
	// Allocated is all that the thread has had of the heap, with what is left between AllocNext and AllocLimit.
	Allocated int
	// FreeBlocks is where malloc has the thread's batches, or 0.
	FreeBlocks Addr

	// NativeFrame is nonzero while the thread is parked in a call to C. It is the
	// frame pointer of the caller, and NativePC is where that goes on.
	NativeFrame, NativePC Addr
	// Tied has all bits set while the thread keeps to one of the system's, as a caller of C must.
	Tied Addr
	// ErrnoAt is where guest code and C keep errno. Resume copies it from and to Errno.
	ErrnoAt Addr
	// Owner tells the threads of one runtime from those of another.
	Owner Addr

	Watch Watch

	// AbortLimit stands for StackLimit in the poll that leaves a catch. It is 0 unless the thread is to be aborted.
	AbortLimit Addr

	// CapturedContext is set when the thread captures an ExecutionContext.
	CapturedContext int32
}

// A CardTable records a slot by a 1 in the bytes at Cards+address>>CardShift and DirtyRegions+address>>RegionShift.
type CardTable struct{ Cards, DirtyRegions Addr }

// Watch is what the collector wants to know of stores to Watched regions.
type Watch struct {
	// Wanted has the traits of the objects that matter. An Old one does not if its bit is set
	// at Marks, which has one for every word. Any but a Young one is recorded in ChangedCards.
	Wanted       uint8
	Marks        Addr
	ChangedCards CardTable
}

// A Batch is a small stack that lets generated code go to Go only now and then.
type Batch struct {
	Count int
	Items [BatchLength]Addr
}

// BatchLength is how many items a Batch holds. Item i is 8*(i+1) bytes into it.
const BatchLength = 63

// Stubs holds the addresses of the routines written in assembly. One is a safepoint only
// if it goes on to Exit, as Dispatch, Move, Fill and those named for requests may.
type Stubs struct {
	// Exit saves a Context and returns from Resume. It is called, or jumped to
	// in place of a callee, with a request in the scratch register.
	Exit Addr
	// Dispatch stands in for a callee. It finds the selector that is in the
	// scratch register in the dispatch table of the first argument and jumps to
	// the target, or else exits with the selector as its request.
	Dispatch Addr
	// Barrier records the Watched slot whose address is in the scratch
	// register, if what it holds is Wanted. It keeps all other registers.
	Barrier Addr
	// AnyBarrier is Barrier for a slot that may not be Watched.
	AnyBarrier Addr
	// These are called in place of Exit, for the request of the same name. The first operand is in the scratch
	// register. InitType, New and NewArray exit only if they must: for a type that is not initialized, or for want of room.
	Poll, Trap, Hot, InitType, New, NewArray Addr
	// Return is a return address that exits with RequestReturn.
	Return Addr
	// The rest follow the ordinary calling convention.
	BarrierRange Addr // (start, bytes) does Barrier's work for any range, in the heap or not
	Move         Addr // (to, from, bytes) is memmove; aligned words are never torn
	MoveRefs     Addr // (to, from, bytes) is Move, then BarrierRange
	Fill         Addr // (to, byte, bytes) is memset
	Allocate     Addr // (table, bytes, length) makes an object, or returns null if the thread has no room
	Remainder    Addr // (x, y) is fmod
	Clock        Addr // (ClockFunction, clock) returns nanoseconds
	CallBriefly  Addr // (function, x, y) calls a C function that neither waits nor calls back
}

// The geometry that the barrier and the collector share.
const (
	RegionShift = 18
	CardShift   = 9
)

// The traits of a region. The rest of the byte is the collector's.
const (
	// Watched means that a store to the region needs the barrier. Unless the region
	// is Carded too, that records a store by taking this trait away.
	Watched = 1 << iota
	Carded

	// These say what is in it.
	Young
	Old
	Leaving // old objects that are soon to move
	InUnit  // what can be unloaded
)

// The requests that the stubs make by themselves.
const (
	RequestReturn = 1
	// RequestFault reports a memory fault. Context.PC is one past the start of
	// the faulting instruction and Operands[0] is the address it touched.
	RequestFault = 2
	// These are the slow paths of compiled code.
	RequestPoll, RequestNew, RequestNewArray, RequestInitType, RequestHot, RequestTrap = 7, 8, 9, 10, 11, 12
	// RequestCallback has as its argument the CallbackFrame of another runtime's Callback.
	RequestCallback = 14
	// RequestNativeFault reports a crash in C. Its arguments are the signal, the
	// address that was touched, and that of the instruction.
	RequestNativeFault = 15
	// RequestLongBlock stands in for a Move of more than LongBlockBytes, or with a payload of 1 for such a Fill.
	RequestLongBlock = 32
)

// LongBlockBytes is the most that a thread copies or fills between two safepoints.
const LongBlockBytes = 1 << 20

// StackSlack is how much stack guest code may use below Thread.StackLimit.
const StackSlack = 16 << 10

// DispatchEntry is a link in a bucket of a type's dispatch table. Target is
// written before Selector, and Selector and Next are written once.
type DispatchEntry struct {
	Selector uint32
	Next     int32 // distance in bytes to the next entry, or 0
	Target   Addr
}

// A dispatch table is DispatchBuckets entries. A selector's bucket is
// selector>>SelectorShift%DispatchBuckets.
const (
	DispatchBuckets = 64
	SelectorShift   = 8
)

// Where a method table keeps what the stubs read. It starts with the size of an array's element, in 16 bits.
const (
	BaseSizeOffset    = 0x04
	InitializedOffset = 0x44
	DispatchOffset    = 0x48
)

// LargeObjectBytes is the size from which the stubs leave an allocation to the heap.
const LargeObjectBytes = 32 << 10
