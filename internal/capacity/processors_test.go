package capacity

import (
	"runtime"
	"testing"
)

func TestSpareProcessorsAreAddedOnceAndNotCounted(t *testing.T) {
	before := Processors()
	defer func() {
		spare.Store(0)
		runtime.GOMAXPROCS(before)
	}()
	Oversubscribe()
	Oversubscribe()
	if got, want := runtime.GOMAXPROCS(0), before+max(before/2, 2); got != want || Processors() != before {
		t.Errorf("Go has %d processors and the guest %d, want %d and %d", got, Processors(), want, before)
	}
}
