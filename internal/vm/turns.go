package vm

import (
	"cmp"
	"runtime"
	"time"
)

// turns has a thread pass through Go's scheduler every few milliseconds. A goroutine that has not
// for ten is taken to be stuck in its system call. From then on Go's monitor takes its processor
// each time that it is in guest code, and wakes thousands of times a second to do so.
type turns struct {
	looked, taken time.Duration // since clockStart
	// The clock is read once in stride crossings, of which skip are left.
	skip, stride int
}

const (
	turnLength = 5 * time.Millisecond
	// A call from Go that crosses no more than this never reads the clock.
	firstSkip = 8
	maxStride = 256
)

var clockStart = time.Now()

// crossed is called each time that the thread leaves guest code.
func (t *turns) crossed() {
	t.skip--
	if t.skip < 0 {
		t.look()
	}
}

func (t *turns) look() {
	now := time.Since(clockStart)
	if now-t.looked < turnLength/16 {
		t.stride = min(2*t.stride+1, maxStride)
	} else {
		t.stride /= 4
	}
	t.looked, t.skip, t.taken = now, t.stride, cmp.Or(t.taken, now)
	if now-t.taken > turnLength {
		t.taken = now
		runtime.Gosched()
	}
}
