// Package isolate is an engine whose runtime is in a confined process.
//
// This is the host's side, which assumes that the guest controls all of that process. The
// process can open nothing, so it asks here for each file and socket, and gets what was granted.
package isolate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/inprocess"
	_ "github.com/ilk/ilk/internal/isolate/child" // takes over the process that New starts
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Engine implements [engine.Engine].
type Engine struct {
	conn *channel.Conn
	gone chan struct{} // closed once nothing is left of the process

	// The cause of life is the reason for which the runtime ended.
	life context.Context
	end  context.CancelCauseFunc

	files    posix.FileSystem // or nil
	limits   limits
	cpu      atomic.Int64 // as last measured
	calls    calls
	lent     lent
	released released
	streams  streams
	assets   assets
}

// New starts a runtime as [inprocess.New] would, but in a process of its own.
func New(opts inprocess.Options) (*Engine, error) {
	e, err := newEngine(opts)
	if err != nil {
		return nil, fmt.Errorf("cannot isolate a runtime: %w", err)
	}
	_, err = request(e, protocol.Start, setupFor(opts))
	if err != nil {
		e.Close()
		return nil, fmt.Errorf("cannot start an isolated runtime: %w", err)
	}
	return e, nil
}

func newEngine(opts inprocess.Options) (*Engine, error) {
	if err := errors.Join(native.Supported(), checkGrants(opts)); err != nil {
		return nil, err
	}
	framework, err := host.FindFramework(opts.Host)
	if err != nil {
		return nil, err
	}
	warm(opts.Host, framework)

	e, sockets, err := listener(opts, frameworkSource(framework))
	if err != nil {
		return nil, err
	}
	process, err := confine.Start(confine.Config{Grants: grantsOf(opts.System), Sockets: sockets, Judge: e.judge})
	if err != nil {
		return nil, e.conn.Close(err)
	}
	e.conn.Listen()
	context.AfterFunc(e.conn.Context(), func() { process.Kill(reasonFor(context.Cause(e.conn.Context()))) })
	go func() { e.bury(process.Wait()) }()
	return e, nil
}

// listener returns an engine that is ready for a child, and that child's sockets.
func listener(opts inprocess.Options, framework source) (e *Engine, sockets [confine.Sockets]*os.File, err error) {
	e = &Engine{gone: make(chan struct{}), files: opts.System.Files, limits: limitsFor(opts)}
	e.lent.byNumber = map[uint64]loan{}
	e.life, e.end = context.WithCancelCause(context.Background())
	e.conn, sockets, err = channel.Pair(e.limits.ofChannel())
	if err == nil {
		e.assets.add(framework)
		e.serve(opts)
	}
	return e, sockets, err
}

// serve answers all that the child may ask.
func (e *Engine) serve(opts inprocess.Options) {
	e.serveFunctions()
	e.streams.serve(e.conn, opts.System)
	e.assets.serve(e.conn)
	if store := storeOf(opts.Host); store != nil {
		serveCode(e.conn, store)
	}
	if opts.System.Files != nil {
		serveFiles(e.conn, opts.System.Files)
	}
	if opts.System.Network != nil {
		serveNetwork(e.conn, opts.System.Network)
	}
	protocol.Ended.Handle(e.conn, func(reason protocol.Failure) protocol.None {
		e.end(reason.Err(e.lent.error))
		return protocol.None{}
	})
}

func setupFor(opts inprocess.Options) protocol.Setup {
	h, system := opts.Host, opts.System
	setup := protocol.Setup{
		Grants: grantsOf(system), Builtin: h.Framework == host.Builtin,
		Cached: len(h.Cache.Stores) > 0, CacheSettings: h.Cache.Settings,
		Limits: h.Limits, Patience: opts.Patience,
		Testing: protocol.Testing{
			Mode: h.JIT.Mode, Verify: h.JIT.Verify, Foreground: h.JIT.Foreground, DeoptStress: h.JIT.DeoptStress,
			HeapStress: h.Heap.Stress, Restless: h.Heap.Restless,
		},
		Environ: system.Environ, Dir: system.Dir, Names: posix.NamesFor(system), Memory: machineMemory(),
		Streams: [...]bool{system.Stdin != nil, system.Stdout != nil, system.Stderr != nil}, Files: system.Files != nil,
	}
	for name, value := range opts.Switches {
		setup.Switches = append(setup.Switches, [2]string{name, value})
	}
	return setup
}

// reasonFor returns why a runtime ends when its channel closes, or nil if the process's own end will tell.
func reasonFor(closed error) error {
	switch {
	case errors.Is(closed, channel.ErrHungUp):
		return nil
	case errors.Is(closed, channel.ErrNesting):
		return fmt.Errorf("%w: %w", vm.ErrStackOverflow, closed)
	}
	return fmt.Errorf("%w: %w", vm.ErrCrashed, closed)
}

// bury frees what was kept for a process that has ended.
func (e *Engine) bury(reason error) {
	if _, byItself := errors.AsType[*confine.ExitError](reason); byItself {
		reason = fmt.Errorf("%w: %w", vm.ErrCrashed, reason)
	}
	_ = e.conn.Close(reason)
	e.streams.close()
	e.assets.close()
	e.lent.close()
	e.end(reason)
	close(e.gone)
}

// Done implements [engine.Engine], as do the other exported methods.
func (e *Engine) Done() <-chan struct{} { return e.life.Done() }

func (e *Engine) Err() error { return context.Cause(e.life) }

func (e *Engine) Close() {
	e.end(vm.ErrClosed)
	_ = e.conn.Close(vm.ErrClosed)
	<-e.gone
}
