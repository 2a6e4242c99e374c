package tier

import (
	"slices"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
)

func counters(t *testing.T) func() native.Addr {
	arena, err := native.NewArena()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(arena.Close)
	return func() native.Addr { return arena.Alloc(4, 4) }
}

func TestAMethodGetsProbesAndIsThenOptimizedOnce(t *testing.T) {
	var h Heat
	word, limits := counters(t), Usual(1)
	if next := h.NewCounter(word(), false, false, limits).RanOut(limits); next != (Steps{AddProbes: true}) {
		t.Errorf("a warm method: %+v", next)
	}
	calls := h.NewCounter(word(), false, true, limits)
	if first, second := calls.RanOut(limits), calls.RanOut(limits); first != (Steps{Optimize: true}) || second != (Steps{}) {
		t.Errorf("a hot method: %+v, then %+v", first, second)
	}
	for range 4 {
		if h.Speculation(false) != importer.Bold {
			t.Error("cautious too soon")
		}
		h.Setback(false)
		h.CountAgain(limits)
	}
	if !calls.RanOut(limits).Optimize || h.Speculation(false) != importer.Cautious {
		t.Error("after four wrong guesses it is not optimized with caution")
	}
}

func TestOnlyALongCallHasItsFrameReplaced(t *testing.T) {
	var h Heat
	word, limits := counters(t), Usual(1)
	calls, turns := h.NewCounter(word(), false, true, limits), h.NewCounter(word(), true, true, limits)
	for range 2 * limits.PatientRounds {
		calls.set(calls.left() - 1)
		if turns.RanOut(limits).ReplaceFrame {
			t.Fatal("a short call had its frame replaced")
		}
	}
	for round := range limits.PatientRounds {
		if got, want := turns.RanOut(limits).ReplaceFrame, round == limits.PatientRounds-1; got != want {
			t.Fatalf("round %d: %v", round, got)
		}
	}
}

func TestProbesComeFirstAndThenTheHottest(t *testing.T) {
	word, start, order := counters(t), make(chan struct{}), make(chan string, 4)
	q := Queue{workers: cap(compilers()) - 1, WhileAlive: func(f func()) error { <-start; f(); return nil }}
	callsSince := map[string]int32{"idle": 0, "hottest": 1 << 30, "hot": 1}
	for name, calls := range callsSince {
		h := new(Heat)
		c := h.NewCounter(word(), false, true, Stress)
		c.Stop()
		q.Optimize(nil, h, Stress, func() { order <- name })
		c.set(c.left() - calls)
	}
	q.AddProbes(nil, func() { order <- "probes" })
	close(start)
	if got := []string{<-order, <-order, <-order, <-order}; !slices.Equal(got, []string{"probes", "hottest", "hot", "idle"}) {
		t.Errorf("the order was %v", got)
	}
}

func TestAMethodThatHasStoppedRunningMustBecomeHotAgain(t *testing.T) {
	word, limits := counters(t), Usual(1)
	var stopped, running Heat
	q := Queue{workers: cap(compilers())}
	for _, h := range []*Heat{&stopped, &running} {
		h.NewCounter(word(), false, true, limits).RanOut(limits)
		q.Optimize(nil, h, limits, func() {})
		q.hot[len(q.hot)-1].since = time.Now().Add(-window)
	}
	running.Calls().set(never - 1)
	if q.rank(); len(q.hot) != 1 || q.hot[0].heat != &running {
		t.Errorf("%d methods wait, want only the one that runs", len(q.hot))
	}
	if calls := stopped.Calls(); calls.left() != limits.HotCalls || !calls.RanOut(limits).Optimize {
		t.Error("the other is never queued again")
	}
}
