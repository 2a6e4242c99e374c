package isolate

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/vm"
)

// The child holds its guest to the limits itself, with better errors. These
// margins keep the parent from stepping in unless the child has been subverted.
const (
	spareMemory  = 96 << 20 // and a quarter of the limit
	spareThreads = 32       // and two for each processor, and one for each call
	spareTime    = 2 * time.Second
	// spareCompiling is the processor time that may go to compiling after a call's Timeout.
	spareCompiling = 3 * time.Second
	// backgroundShare is the part of a processor, as a divisor, that may stay busy between calls.
	backgroundShare = 4
	// lastReplies is how long the process of an ended runtime has to answer the calls in progress.
	lastReplies = 250 * time.Millisecond

	// usualThreads stands for no limit, and bounds those that are added for calls.
	usualThreads = 1024
	// timingInterval is how often calls are looked at, since there may be thousands.
	timingInterval = 20 * time.Millisecond
)

// limits holds them, and what the judge remembers.
type limits struct {
	memory, threads int
	patience        engine.Patience

	timed, lastRan, ended time.Time
	cpu                   time.Duration // when it last timed the calls
	background            time.Duration // what was used between calls, beyond their share
}

// lateness is what the judge remembers of a call.
type lateness struct {
	seen, letGo time.Time
	cpuWhenDue  time.Duration
	// overran is the context's error for the call because of which the process was killed.
	overran error
}

func limitsFor(opts inprocess.Options) limits {
	memory := min(cmp.Or(opts.Host.Limits.Memory, machineMemory()/2), machineMemory())
	l := limits{memory: memory + memory/4 + spareMemory, patience: opts.Patience, timed: time.Now()}
	l.threads = min(cmp.Or(opts.Host.Limits.Threads, usualThreads), 1<<20) + 2*runtime.GOMAXPROCS(0) + spareThreads
	l.patience.Grace = cmp.Or(l.patience.Grace, engine.DefaultGrace)
	return l
}

// machineMemory returns its bytes, or the container's.
func machineMemory() int { return capacity.This().ForGuest().Terms().Total }

func (l *limits) ofChannel() channel.Limits {
	return channel.Limits{Message: protocol.MaxMessage, Held: 4 * protocol.MaxMessage, Talks: l.threads + usualThreads, Nested: 10_000, Rate: 100_000}
}

// requestTimeout bounds a call that runs no guest code.
func (l *limits) requestTimeout() time.Duration {
	const most = 30 * time.Second
	return min(cmp.Or(l.patience.Timeout, most), most)
}

// judge returns a reason to kill the process, or nil.
func (e *Engine) judge(usage confine.Usage) error {
	e.cpu.Store(int64(usage.CPU))
	e.calls.mu.Lock()
	defer e.calls.mu.Unlock()
	l, now := &e.limits, time.Now()
	if used := usage.Memory + int(e.lent.bytes.Load()+e.released.bytes.Load()); used > l.memory {
		return fmt.Errorf("%w: its process took %d MiB", vm.ErrMemoryLimit, used>>20)
	}
	if usage.Threads > l.threads+min(e.calls.peak, usualThreads) {
		return fmt.Errorf("%w: its process had %d", vm.ErrThreadLimit, usage.Threads)
	}
	if reason := e.Err(); reason != nil {
		l.ended = cmp.Or(l.ended, now)
		if len(e.calls.byID) == 0 || now.Sub(l.ended) > lastReplies {
			return reason
		}
	} else if now.Sub(l.timed) >= timingInterval {
		return l.judgeTime(&e.calls, now, usage.CPU)
	}
	return nil
}

func (l *limits) judgeTime(cs *calls, now time.Time, cpu time.Duration) error {
	elapsed, used := now.Sub(l.timed), cpu-l.cpu
	l.timed, l.cpu = now, cpu
	if used > 0 {
		l.lastRan = now
	}
	idle := !cs.ranGuest
	cs.ranGuest = false
	for _, c := range cs.byID {
		idle = idle && c.passive
		c.overran = cmp.Or(c.overran, l.overrun(c, now))
		if c.overran != nil {
			return fmt.Errorf("%w: its process did not answer in time", engine.ErrRunaway)
		}
	}
	if idle && l.patience.Timeout != 0 {
		l.background += used
	}
	l.background = max(l.background-elapsed/backgroundShare, 0)
	if l.background-spareTime > max(l.patience.Timeout, l.patience.Grace) {
		return fmt.Errorf("%w: its process kept running with no call in progress", engine.ErrRunaway)
	}
	return nil
}

// overrun returns the error for a call that should have returned by now, or nil.
func (l *limits) overrun(c *call, now time.Time) error {
	if err := c.ctx.Err(); err != nil {
		c.letGo = cmp.Or(c.letGo, now)
		if now.Sub(c.letGo)-spareTime > l.patience.Grace {
			return err
		}
	}
	c.seen = cmp.Or(c.seen, now)
	late := now.Sub(c.seen) - c.timeout
	if c.timeout == 0 || late <= 0 {
		return nil
	}
	c.cpuWhenDue = cmp.Or(c.cpuWhenDue, l.cpu)
	mayBeCompiling := late < engine.MaxCompiling && l.cpu-c.cpuWhenDue < spareCompiling && now.Sub(l.lastRan) < spareTime
	if late < spareTime || mayBeCompiling {
		return nil
	}
	return context.DeadlineExceeded
}
