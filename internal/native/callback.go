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

// A Callback is guest code that C can call, by jumping to Routine with the
// Callback's address in a register that C's convention leaves free.
type Callback struct {
	Routine Addr // CallbackRoutine
	// Code is a guest function of a *CallbackFrame and Argument.
	Code, Argument Addr
	// Owner is that of the threads that can run Code.
	Owner Addr
}
