package native

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	sampleInterval = 2 * time.Millisecond
	maxSamples     = 1 << 21
)

// The timer's signal handler uses these.
var (
	sampleBuffer Addr
	sampleCount  atomic.Int64
	// Between these lie the routines that guest code calls like methods.
	routinesStart, routinesEnd Addr //nolint:unused // used in assembly
)

func samplingHandler() Addr

// StartSampling samples whichever thread uses the processor, until stop is
// called, which also gives the processor time that the samples stand for. It
// displaces Go's own profiler for the rest of the process's life.
func StartSampling() (stop func() ([]Sample, time.Duration), err error) {
	stubs, err := Prepare()
	if err != nil {
		return nil, err
	}
	routinesStart, routinesEnd = stubs.Dispatch, stubs.CallBriefly
	if sampleBuffer, err = Map(maxSamples * int(unsafe.Sizeof(Sample{}))); err != nil {
		return nil, err
	}
	if err = intercept(unix.SIGPROF, samplingHandler()); err != nil {
		return nil, err
	}
	start := processorTime()
	_, err = unix.Setitimer(unix.ItimerProf, unix.MakeItimerval(sampleInterval, sampleInterval))
	return func() ([]Sample, time.Duration) {
		_, _ = unix.Setitimer(unix.ItimerProf, unix.Itimerval{})
		return Slice[Sample](sampleBuffer, SampleCount()), processorTime() - start
	}, err
}

// SampleCount returns how many samples have been taken.
func SampleCount() int { return int(min(sampleCount.Load(), maxSamples)) }

// ClaimSamples gives a stack to the calling goroutine's samples in Go, from a count on, that have not been claimed.
func ClaimSamples(from int, stack []Addr) {
	samples, own := Slice[Sample](sampleBuffer, SampleCount())[from:], Goroutine()
	for i := range samples {
		if s := &samples[i]; s.goroutine == own && s.Depth == 0 {
			s.Depth, s.goroutine = int32(copy(s.PCs[:], stack)), 0
		}
	}
}

func processorTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}
