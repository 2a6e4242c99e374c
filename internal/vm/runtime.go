// Package vm runs guest code: threads and their stacks, calls between the guest
// and Go, dispatch, statics, exceptions, and the choice of what to compile when.
//
// Whoever makes a Runtime owns it. A binding gets less: its Call, the Thread that it is on, and the Guest.
//
// A Thread's methods are for the goroutine that runs it. Those that allocate,
// block or run guest code let the collector move objects: across them only
// what was given to Keep, a Call's arguments and handles stay valid. They
// throw by panicking with an *Exception, which the service loop takes back to
// guest code and Try turns into an error.
package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/tier"
	"github.com/ilk/ilk/internal/types"
)

// Config is what a runtime is made from.
type Config struct {
	// Core is System.Private.CoreLib, and Find gives any other assembly by its
	// simple name. Guest code reads images in place, so they must be mappings.
	Core *metadata.Image
	Find func(name string) (*metadata.Image, error)
	// MissingHint is added to messages about what Core lacks.
	MissingHint string
	Bindings    *Bindings

	JIT    JITConfig
	Heap   heap.Config
	Limits Limits

	// Import, if set, may implement a P/Invoke, ahead of Bindings. It returns nil to decline.
	Import func(library, entryPoint string, m *types.Method) Func

	// Unhandled is called on a thread whose exception nothing catches, before
	// any frame is unwound. It returns the error with which the runtime ends.
	Unhandled func(t *Thread, exception abi.Object) error
	// FirstChance, if set, is called at each throw before a handler is sought.
	// It need not call exception, which records the throwing frame and so allocates.
	FirstChance func(t *Thread, exception func() abi.Object)
}

// Runtime is a Guest as its owner and its compilers see it. No binding is given one.
type Runtime struct {
	*Guest

	queue       tier.Queue
	cache       *codecache.Cache // or nil
	observation *Observation     // or nil
}

// New makes a runtime that can load and compile. Start or Run lets it execute.
func New(config Config) (rt *Runtime, err error) {
	rt = new(Runtime)
	rt.Guest = &Guest{runtime: rt, config: config, owner: native.Addr(lastOwner.Add(1))}
	rt.finalizers.init()
	rt.world.changed.L, rt.life.done, rt.life.users = &rt.world.mu, make(chan struct{}), 1
	rt.queue.WhileAlive = rt.WhileAlive
	if rt.units, err = link.NewSet(); err != nil {
		return nil, err
	}
	if err := rt.load(); err != nil {
		rt.release()
		return nil, err
	}
	return rt, nil
}

func (rt *Runtime) load() (err error) {
	defer types.Catch(&err)
	rt.dispatch.init(rt.Guest)
	rt.Loader, err = types.NewLoader(types.Config{
		Unit: rt.Permanent(), Core: rt.config.Core, Find: rt.config.Find, MustAsk: rt.mustAsk, MissingHint: rt.config.MissingHint,
		Virtuals: rt.dispatch.lazyVirtuals, Dispatch: rt.dispatch.emptyTable,
	})
	if err == nil {
		rt.Static(rt.Loader.Known.String.Field("Empty")).Addr.Store(rt.FrozenString(""))
	}
	return err
}
