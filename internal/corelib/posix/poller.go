package posix

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A Poller lets the pool's idle workers fetch the events of sockets, as Go's scheduler does. The library has a
// thread for that, which would cost a wake-up and two switches for every few events. While workers poll, that
// thread stands by. Either only queues the events for the pool, so no code of the program's runs in a new place.
type Poller struct {
	invitation sync.Once
	engine     atomic.Pointer[socketEngine] // nil until workers may poll
	state      atomic.Uint32                // a futex
}

// The states of a Poller.
const (
	unpolled = iota
	polled
	polledEarlier // but not since the library's thread last looked
)

// A socketEngine is the library's watcher of a port. A very large machine has several, and workers help one.
type socketEngine struct {
	port    int
	deliver *types.Method // of a buffer of events and their number
}

// PollerOf returns the runtime's.
func PollerOf(g *vm.Guest) *Poller { return &vm.State[process](g).poller }
