package native

// SystemCallRoutine returns the address of a routine, in the guest's convention, that takes the number of
// a system call and four arguments, and returns what the kernel does. The thread is parked meanwhile,
// so the call is a safepoint. It may give -EINTR without having asked the kernel.
func SystemCallRoutine() Addr
