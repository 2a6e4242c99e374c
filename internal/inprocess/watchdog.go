package inprocess

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/ilk/ilk/internal/vm"
)

const (
	sampleInterval = 2 * time.Millisecond
	// While no thread runs, the interval doubles up to dozeInterval, since a timer of the guest's may start one.
	alertTicks   = 5
	dozeInterval = 256 * time.Millisecond
	// maxWeight bounds what one sample stands for, in case the whole process was held up.
	maxWeight = 50 * time.Millisecond
)

// The watchdog samples a runtime's threads. A call costs it nothing while it is alert.
type watchdog struct {
	alert            atomic.Bool
	wake             chan struct{}
	running, waiting atomic.Int64 // the time for which threads ran, and for which any waited for code
}

func (w *watchdog) start(rt *vm.Runtime, callers *callers, take func(*vm.Thread, vm.Sample)) {
	w.wake = make(chan struct{}, 1)
	go func() {
		timer := time.NewTimer(dozeInterval)
		for interval, quiet, last := dozeInterval, alertTicks, time.Now(); ; {
			select {
			case <-rt.Done():
				return
			case <-w.wake:
				// A random phase gives short calls their share of samples.
				first := rand.N(sampleInterval)
				interval, quiet, last = sampleInterval, 0, time.Now().Add(first-sampleInterval)
				timer.Reset(first)
				continue
			case <-timer.C:
			}
			weight := sampleInterval
			if interval == sampleInterval {
				weight = min(time.Since(last), maxWeight)
			}
			last, quiet = time.Now(), quiet+1
			if w.count(rt.Sample(weight, take), weight) {
				interval, quiet = sampleInterval, 0
			} else if quiet >= alertTicks {
				interval = min(2*interval, dozeInterval)
			}
			w.alert.Store(interval == sampleInterval)
			if interval < dozeInterval || rt.Threads() > 0 || callers.anyInUse() {
				timer.Reset(interval)
			}
		}
	}()
}

// count reports whether any thread was busy.
func (w *watchdog) count(census vm.Census, weight time.Duration) bool {
	w.running.Add(int64(weight) * int64(min(census.Served, runtime.GOMAXPROCS(0))))
	if census.Compiling > 0 {
		w.waiting.Add(int64(weight))
	}
	return census.Running+census.Compiling > 0
}

// rouse must come before each call.
func (w *watchdog) rouse() {
	if !w.alert.Load() {
		w.alert.Store(true)
		notify(w.wake)
	}
}

func (w *watchdog) compiling() time.Duration { return time.Duration(w.waiting.Load()) }
