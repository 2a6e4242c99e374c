package native

// These are the layouts that the x86-64 assembly shares with Go. Every platform
// has them, so that it can compile for x86-64. Package target/amd64 interprets them.

// Context is every register of a guest thread. The exit stub saves one on the
// guest's stack, and Resume loads one.
type Context struct {
	Vec [16][4]uint64
	Int [16]Addr // by hardware number; the stack pointer is as it will be after a return
	// PC is where to go on. Zero calls the address in the scratch register, with Stubs.Return to return to.
	PC Addr
	_  Addr
}

// The registers in which the System V convention passes arguments.
const (
	CIntArgs   = 6
	CFloatArgs = 8
)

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
