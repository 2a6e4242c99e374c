package native

import "golang.org/x/sys/unix"

// A Disposition is what a signal does: one of these two, or the address of a handler.
type Disposition Addr

// The dispositions that are the kernel's.
const (
	DefaultAction Disposition = 0
	Ignore        Disposition = 1
)

// DispositionOf returns what a signal does now.
func DispositionOf(signal unix.Signal) Disposition {
	var action sigaction
	_ = rtSigaction(signal, nil, &action) // fails only for a number that is no signal
	return Disposition(action.handler)
}

// SetDisposition changes what a signal does, and keeps the flags and mask that Go's handler needs.
func SetDisposition(signal unix.Signal, to Disposition) {
	var action sigaction
	if rtSigaction(signal, nil, &action) == nil {
		action.handler = Addr(to)
		_ = rtSigaction(signal, &action, nil) // SIGKILL and SIGSTOP stay as they are
	}
}
