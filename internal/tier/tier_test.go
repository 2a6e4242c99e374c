package tier

import (
	"slices"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/jit/importer"
)

func start(h *Heat, loops, probes bool, limits Thresholds) *Counter {
	c := new(Counter)
	h.Start(c, loops, probes, limits)
	return c
}

func TestAMethodGetsProbesAndIsThenOptimizedOnce(t *testing.T) {
	var h Heat
	limits := Usual(1)
	if next := h.RanOut(start(&h, false, false, limits), limits); next != (Steps{AddProbes: true}) {
		t.Errorf("a warm method: %+v", next)
	}
	calls := start(&h, false, true, limits)
	if first, second := h.RanOut(calls, limits), h.RanOut(calls, limits); first != (Steps{Optimize: true}) || second != (Steps{}) {
		t.Errorf("a hot method: %+v, then %+v", first, second)
	}
	for range 4 {
		if h.Speculation(false) != importer.Bold {
			t.Error("cautious too soon")
		}
		h.Setback(false)
		h.CountAgain(limits)
	}
	if !h.RanOut(calls, limits).Optimize || h.Speculation(false) != importer.Cautious {
		t.Error("after four wrong guesses it is not optimized with caution")
	}
}

func TestAMethodIsOptimizedThoughItsCodeOverwritesANewCount(t *testing.T) {
	var h Heat
	limits := Usual(1)
	calls := start(&h, false, false, limits)
	h.RanOut(calls, limits)
	if next := h.RanOut(calls, limits); next != (Steps{}) {
		t.Errorf("while it waits for probes: %+v", next)
	}
	read := calls.left
	h.CountAgain(limits)
	calls.left = read - 1
	if calls.left > idleCalls || !h.RanOut(calls, limits).Optimize {
		t.Errorf("it stays in baseline code, with %d calls left", read-1)
	}
}

func TestAMethodThatIsCalledOnceCanBePutOffUntilItsNextCall(t *testing.T) {
	var h Heat
	limits := Usual(1)
	calls, turns := start(&h, false, true, limits), start(&h, true, true, limits)
	for call := range 2 {
		calls.left--
		if !h.RanOut(turns, limits).Optimize || h.PutOffIfCalledOnce(limits) != (call == 0) {
			t.Errorf("wrong steps in call %d", call+1)
		}
	}
	if h.RanOut(turns, limits).Optimize {
		t.Error("it was queued twice")
	}
}

func TestOnlyALongCallHasItsFrameReplaced(t *testing.T) {
	var h Heat
	limits := Usual(1)
	calls, turns := start(&h, false, true, limits), start(&h, true, true, limits)
	for range 2 * limits.PatientRounds {
		calls.left--
		if h.RanOut(turns, limits).ReplaceFrame {
			t.Fatal("a short call had its frame replaced")
		}
	}
	for round := range limits.PatientRounds {
		if got, want := h.RanOut(turns, limits).ReplaceFrame, round == limits.PatientRounds-1; got != want {
			t.Fatalf("round %d: %v", round, got)
		}
	}
}

func TestProbesComeFirstAndThenTheHottest(t *testing.T) {
	begin, order := make(chan struct{}), make(chan string, 4)
	q := Queue{workers: cap(compilers()) - 1, WhileAlive: func(f func()) error { <-begin; f(); return nil }}
	callsSince := map[string]int32{"idle": 0, "hottest": 1 << 30, "hot": 1}
	for name, calls := range callsSince {
		h := new(Heat)
		c := start(h, false, true, Stress)
		c.Stop()
		q.Optimize(nil, h, Stress, func() { order <- name })
		c.left -= calls
	}
	q.AddProbes(nil, func() { order <- "probes" })
	close(begin)
	if got := []string{<-order, <-order, <-order, <-order}; !slices.Equal(got, []string{"probes", "hottest", "hot", "idle"}) {
		t.Errorf("the order was %v", got)
	}
}

func TestOnlyALongQueueGetsDrafts(t *testing.T) {
	limits, heats := Usual(1), make([]Heat, backlog+2)
	q := Queue{workers: cap(compilers())}
	for i := range heats {
		heats[i].RanOut(start(&heats[i], false, true, limits), limits)
		q.Optimize(nil, &heats[i], limits, func() {})
	}
	heats[0].turns.Add(1 << 50)
	var drafts []int
	for i := range heats {
		q.take()
		if heats[i].Hurried(false) {
			drafts = append(drafts, i)
		}
	}
	if !slices.Equal(drafts, []int{1}) {
		t.Errorf("%v got drafts, want neither the urgent first nor the last %d", drafts, backlog)
	}
	h := &heats[1]
	h.Drafted(limits)
	if !h.RanOut(h.Calls(), limits).Optimize || h.Hurried(true) {
		t.Error("a draft that stays hot is not optimized in full")
	}
	h.Demoted(limits)
	if !h.RanOut(h.Calls(), limits).Optimize || !h.Hurried(true) {
		t.Error("a method that is back in baseline code still counts as a draft")
	}
}

func TestAMethodThatHasStoppedRunningMustBecomeHotAgain(t *testing.T) {
	limits := Usual(1)
	var stopped, running Heat
	q := Queue{workers: cap(compilers())}
	for _, h := range []*Heat{&stopped, &running} {
		h.RanOut(start(h, false, true, limits), limits)
		q.Optimize(nil, h, limits, func() {})
		q.hot[len(q.hot)-1].since = time.Now().Add(-window)
	}
	running.Calls().left--
	if q.rank(); len(q.hot) != 1 || q.hot[0].heat != &running {
		t.Errorf("%d methods wait, want only the one that runs", len(q.hot))
	}
	if calls := stopped.Calls(); calls.left != limits.HotCalls || !stopped.RanOut(calls, limits).Optimize {
		t.Error("the other is never queued again")
	}
}

func TestTheOptimizerWaitsOnlyWhileAProgramStarts(t *testing.T) {
	var s startMeter
	now := time.Now()
	waitsAfter := func(elapsed time.Duration, newMethods int64) bool {
		now = now.Add(elapsed)
		s.firstCalls.Add(newMethods)
		return s.leastRate(now) > 0
	}
	got := []bool{waitsAfter(0, 100), waitsAfter(startPeriod, 1), waitsAfter(startPeriod, 100), waitsAfter(longestStart, 1e6)}
	if want := []bool{true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("busy, calm, busy again and busy for long gave %v, want %v", got, want)
	}
}

func TestRunningOutOfCallsDoesNotMakeAMethodSeemCold(t *testing.T) {
	var h Heat
	limits := Usual(1)
	calls := start(&h, false, true, limits)
	calls.left = -1
	before := h.work()
	h.RanOut(calls, limits)
	if after := h.work(); after != before {
		t.Errorf("its work went from %d to %d", before, after)
	}
}
