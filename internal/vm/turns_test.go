package vm

import (
	"testing"
	"time"
)

func TestATurnIsTakenOnlyWhenOneIsDue(t *testing.T) {
	for age, due := range map[time.Duration]bool{-time.Hour: false, 2 * turnLength: true} {
		last := time.Since(clockStart) - age
		thread := turns{taken: last, skip: 1}
		thread.crossed()
		if thread.looked != 0 {
			t.Error("it read the clock at a crossing that it should skip")
		}
		thread.crossed()
		if taken := thread.taken != last; taken != due {
			t.Errorf("%v after the last turn, it took one: %v", age, taken)
		}
	}
}
