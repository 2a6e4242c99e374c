package native

// A Coroutine is a call in guest code that can be put aside and taken up again
// without leaving native code. Coroutines take turns on their caller's stack:
// one that is suspended has its frames copied out, and later back to the same
// addresses. So they cost only the bytes that they use, and polls and stack walks
// need not know of them. The collector does not see suspended frames.
//
// Guest code calls the two routines that CoroutineRoutines gives:
//
//   - enter(c, code) resumes c if it is suspended, and else calls code with no
//     arguments. It returns when c ends or is suspended. Each call for one
//     coroutine must come from the same frame.
//   - suspend(c) returns 0 once c has been resumed. If c has too little room, it
//     returns at once the bytes that are needed.
type Coroutine struct {
	// Stack and Frame are the pointers with which enter was last called.
	Stack, Frame Addr
	// SavedFrame is the frame pointer of suspend's caller.
	SavedFrame Addr
	// Saved holds the Bytes that belong just below Stack, the first of which are
	// suspend's return address. Bytes is zero unless the coroutine is suspended.
	Saved       Addr
	Bytes, Room int32
}
