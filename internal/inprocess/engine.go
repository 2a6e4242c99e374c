// Package inprocess is the engine whose runtime lives in this process. It gives each call
// a thread and a clean context, awaits tasks, and decides when a guest has run for too long.
package inprocess

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/marshal"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/source"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Options says how to make an engine.
type Options struct {
	// Host's Import and Embedding are filled in by New.
	Host   host.Options
	System posix.System
	Linker native.Linker
	// Switches are AppContext's data, ahead of any runtimeconfig.json.
	Switches map[string]string
	Patience engine.Patience
}

// Engine implements engine.Engine.
type Engine struct {
	host     *host.Host
	vm       *vm.Runtime
	marshal  *marshal.Binder
	sources  *source.Finder
	patience engine.Patience
	// maxMemory is 0 if there is no limit.
	maxMemory int
	// life is the context of work that belongs to no call. It is done when the runtime ends.
	life context.Context

	callers  callers
	ambient  ambient
	awaited  awaited
	handles  handles
	causes   vm.WeakTable[error] // of the exceptions that were thrown for the host's errors
	imports  sync.Map            // importName to importer
	library  library
	watchdog watchdog
	demand   demand
	profiles profiles
}

var _ engine.Engine = (*Engine)(nil)

// New starts a runtime.
func New(opts Options) (*Engine, error) {
	e := &Engine{patience: opts.Patience, maxMemory: opts.Host.Limits.Memory}
	e.patience.Grace = cmp.Or(e.patience.Grace, engine.DefaultGrace)
	opts.Host.Import, opts.Host.Embedding = e.bindImport, &host.Embedding{Files: opts.System.Files}
	h, err := host.New(opts.Host)
	if err != nil {
		return nil, err
	}
	e.host, e.vm = h, h.Runtime
	e.sources = source.NewFinder(func(m *types.Module) ([]byte, error) { return h.Symbols(m), nil })
	e.life, e.marshal = lifeContext{context.Background(), e.vm}, marshal.New(e.vm, environment{e})
	e.callers.init(e.vm, opts.Host.Limits)
	e.library.init(opts.Switches, opts.Host.Limits.Threads)
	corelib.GrantLibraries(e.vm, opts.Linker)
	if err := e.start(opts.System); err != nil {
		e.Close()
		return nil, err
	}
	e.watchdog.start(e.vm, &e.callers, e.takeSample)
	return e, nil
}

func (e *Engine) start(system posix.System) error {
	if err := e.vm.Start(); err != nil {
		return err
	}
	c, err := e.callers.add(func(t *vm.Thread) {
		e.host.StartLibrary(t, system, maps.Clone(e.library.switches))
		e.host.Adopt(t)
		e.ambient.init(t)
	})
	if err != nil {
		return err
	}
	e.callers.release(c)
	return e.vm.Err()
}

// Close implements engine.Engine.
func (e *Engine) Close() {
	e.vm.Close()
	e.callers.discardIdle()
}

// Done implements engine.Engine.
func (e *Engine) Done() <-chan struct{} { return e.vm.Done() }

// Err implements engine.Engine.
func (e *Engine) Err() error { return e.vm.Err() }

type lifeContext struct {
	context.Context
	rt *vm.Runtime
}

func (c lifeContext) Done() <-chan struct{} { return c.rt.Done() }

func (c lifeContext) Err() error {
	if c.rt.Err() != nil {
		return context.Canceled
	}
	return nil
}
