package engine

import "time"

// Stats says what a runtime uses. Package ilk documents the fields.
type Stats struct {
	Memory, HeapBytes, AllocatedBytes int64
	Collections                       int
	TotalPause, MaxPause              time.Duration
	CPU                               time.Duration
	CompiledMethods                   int
	Compiling                         time.Duration
	Threads                           int
}

// A Sample is a stack, innermost call first, and the time that threads were seen to spend in it.
type Sample struct {
	Stack []Frame
	Count int
	Time  time.Duration
}
