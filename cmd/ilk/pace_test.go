package main

import "testing"

func TestAServersHeadroomIsSmallWhileCollectionsAreCheap(t *testing.T) {
	for live, want := range map[int]int{4: 28, 24: 8, 28: 8, 36: 24, 48: 48, 500: 500} {
		if got := headroom(live<<20, largeGoal, true) >> 20; got != want {
			t.Errorf("with %d MiB live, the headroom is %d MiB, want %d", live, got, want)
		}
	}
	if got := headroom(24<<20, largeGoal, false) >> 20; got != 24 {
		t.Errorf("another program's headroom is %d MiB", got)
	}
}

func TestTheHeapShrinksOnceAfterEachBurst(t *testing.T) {
	var heap quietHeap
	for i, look := range []struct {
		allocated int
		shrinks   bool
	}{{2, false}, {2, false}, {40, false}, {50, false}, {50, true}, {50, false}, {55, false}, {55, false}, {90, false}, {90, true}} {
		if got := heap.shouldShrink(look.allocated << 20); got != look.shrinks {
			t.Errorf("at look %d, it shrinks: %v", i, got)
		}
	}
}
