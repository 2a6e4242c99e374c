package vm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
)

const (
	// A thread takes up to four of the 65,530 mappings that Linux gives a process.
	// No runtime may have them all.
	maxProcessThreads = 15_000
	maxThreads        = 12_000
	// A guest's thread may occupy one of Go's, and Go ends a process that has 10,000.
	manyThreads = 5_000
)

var errNoRoomForStack = errors.New("ulimit -v leaves no room for another thread's stack")

var processThreads atomic.Int32

var raiseGoThreadLimit = sync.OnceFunc(func() {
	const unbounded = math.MaxInt32
	debug.SetMaxThreads(min(debug.SetMaxThreads(unbounded), unbounded-maxProcessThreads) + maxProcessThreads)
})

// fitStack returns the bytes of stack for a thread. Under ulimit -v, those that ask for no size get less as room runs out.
func (g *Guest) fitStack(wanted int) (int, error) {
	room, _ := native.Room()
	room -= goAddressBytes
	usual := min(defaultStackBytes, room/(8+4*int(g.started.Load())))
	limit := g.config.Limits.Stack
	bytes := cmp.Or(wanted, limit, usual)
	bytes = max(min(bytes, cmp.Or(limit, bytes)), minStackBytes)
	if bytes+threadBlockBytes > room {
		return 0, errNoRoomForStack
	}
	return bytes, nil
}

// mapStack needs the world's lock held.
func (t *Thread) mapStack() (err error) {
	switch all := processThreads.Add(1); {
	case len(t.world.threads) >= maxThreads:
		err = fmt.Errorf("%w of %d", ErrThreadLimit, maxThreads)
	case all > maxProcessThreads:
		err = fmt.Errorf("%w of %d in the process", ErrThreadLimit, maxProcessThreads)
	default:
		if all > manyThreads {
			raiseGoThreadLimit()
		}
		t.mapping, err = native.MapStack(t.stackBytes + threadBlockBytes)
	}
	if err == nil {
		err = native.Guard(t.mapping, guardBytes)
	}
	if err != nil {
		t.unmap()
	}
	return err
}

func (t *Thread) unmap() {
	if t.mapping != 0 {
		native.Unmap(t.mapping, t.stackBytes+threadBlockBytes)
	}
	processThreads.Add(-1)
}
