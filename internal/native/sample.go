package native

// Sample is where a timer found a thread.
type Sample struct {
	// Depth is how many PCs there are. It is 0 if the thread was not in guest code.
	Depth int
	// PCs holds the address one past the start of the interrupted instruction,
	// then the return addresses of the calls in progress since Go last entered the guest.
	PCs [sampleDepth]Addr
}

const sampleDepth = 63
