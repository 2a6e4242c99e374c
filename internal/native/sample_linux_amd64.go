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
)

func samplingHandler() Addr

// StartSampling samples whichever thread uses the processor, until stop is
// called, which also gives the processor time that the samples stand for. It
// displaces Go's own profiler for the rest of the process's life.
func StartSampling() (stop func() ([]Sample, time.Duration), err error) {
	if _, err = Prepare(); err != nil {
		return nil, err
	}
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
		return Slice[Sample](sampleBuffer, int(min(sampleCount.Load(), maxSamples))), processorTime() - start
	}, err
}

func processorTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}
