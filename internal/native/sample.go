package native

// Sample is where a timer found a thread.
type Sample struct {
	// Depth is how many PCs there are. It is 0 if the thread was not in guest code.
	Depth int32
	// Interrupted says that the timer met guest code itself, and not something that it had called.
	Interrupted bool
	// goroutine is whose sample it is, if that was running Go, until [ClaimSamples] has seen it.
	goroutine uintptr
	// PCs holds the address one past the start of the interrupted instruction,
	// then the return addresses of the calls in progress since Go last entered the guest.
	PCs [sampleDepth]Addr
}

const sampleDepth = 62
