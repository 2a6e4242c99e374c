package native

// A Linker is the way from Go to the process's C library. Only a program that
// is linked dynamically has one.
type Linker interface {
	// Function returns the address of a function of the C library.
	Function(name string) Addr
	// Call calls a C function whose arguments and result are integers or pointers.
	Call(function Addr, args ...Addr) Addr
	// Export returns a C function of one pointer that calls f, on any thread. It is never freed.
	Export(f func(Addr)) Addr
}

// The registers in which the System V convention passes arguments.
const (
	CIntArgs   = 6
	CFloatArgs = 8
)

// A Callback is guest code that C can call, by jumping to Routine with the
// Callback's address in r10.
type Callback struct {
	Routine Addr // CallbackRoutine
	// Code is a guest function of a *CallbackFrame and Argument.
	Code, Argument Addr
	// Owner is that of the threads that can run Code.
	Owner Addr
}

// A CallbackFrame holds the registers of a call from C.
type CallbackFrame struct {
	Ints   [CIntArgs]Addr
	Floats [CFloatArgs]Addr
	// Stack is the address of the other arguments.
	Stack Addr
	// The results start as zero.
	IntResults, FloatResults [2]Addr

	Callback Addr
	// Goroutine is zero on a thread that Go knows nothing of.
	Goroutine Addr

	outerFrame, outerPC Addr //nolint:unused // used in assembly
	_                   Addr // keeps the stack aligned
}

// callbackLinkBytes is the size of the link below a CallbackFrame: the frame pointer and address of the guest code that called C.
const callbackLinkBytes = 16

// CallbackReturn gives the address to which a callback returns, from that of its link.
func CallbackReturn(link Addr) Addr {
	return (At[CallbackFrame](link+callbackLinkBytes).Stack - 8).Load()
}
