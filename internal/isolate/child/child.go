// Package child is the process of an isolated runtime. Importing it lets a program serve as one.
//
// Nothing here protects the host: a guest may rewrite all of it.
package child

import (
	"context"
	"embed"
	"os"
	"sync"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// In such a process this never returns, so no package that imports ilk is initialized, and main does not run.
func init() {
	if !confine.Inside() {
		return
	}
	s := &server{conn: channel.Inherit(confine.FirstSocket)}
	s.serve()
	s.conn.Listen()
	<-s.conn.Context().Done()
	os.Exit(1)
}

type server struct {
	conn   *channel.Conn
	engine engine.Engine

	cancels sync.Map // of the calls in progress, by ID

	mu        sync.Mutex
	scalars   []engine.ScalarFunc
	forgotten []uint64
}

func (s *server) serve() {
	handle(s, protocol.Start, s.start)
	handle(s, protocol.Load, func(from protocol.Source) (int, error) {
		if from.Name == "" {
			return s.engine.Load(engine.Source{Data: from.Data})
		}
		return s.engine.Load(engine.Source{FS: assets{s.conn, from.Source}, Path: from.Name})
	})
	handleCall(s, protocol.Main, func(ctx context.Context, p protocol.Program) (int, error) {
		return s.engine.Main(ctx, p.Assembly, p.Args)
	})
	handleCall(s, protocol.Invoke, s.invoke)
	handle(s, protocol.Register, s.register)
	handle(s, protocol.Release, func(handles []plain.Handle) (protocol.None, error) {
		s.release(handles)
		return protocol.None{}, nil
	})
	handle(s, protocol.FindScalar, s.findScalar)
	handleCall(s, protocol.InvokeScalar, s.invokeScalar)
	handle(s, protocol.Stats, func(protocol.None) (engine.Stats, error) { return s.engine.Stats(), nil })
	handleCall(s, protocol.Profile, func(ctx context.Context, _ protocol.None) ([]engine.Sample, error) { return s.engine.Profile(ctx) })
	protocol.Cancel.Handle(s.conn, s.cancel)
}

func handle[In, Out any](s *server, op channel.Op[In, protocol.Result[Out]], f func(In) (Out, error)) {
	op.Handle(s.conn, func(in In) protocol.Result[Out] {
		out, err := f(in)
		result := protocol.Result[Out]{Value: out, Err: protocol.FailureOf(err), Forgotten: s.takeForgotten()}
		if s.engine != nil {
			result.Ended = protocol.FailureOf(s.engine.Err())
		}
		return result
	})
}

func (s *server) start(setup protocol.Setup) (none protocol.None, err error) {
	if err := confine.Seal(setup.Grants); err != nil {
		return none, err
	}
	os.Clearenv()
	posix.Confine(setup.Names)
	machine := capacity.NewMachine(embed.FS{}, setup.Memory)
	capacity.This = func() *capacity.Machine { return machine }
	native.KeepCodeIn(confine.MemoryFile)
	e, err := inprocess.New(s.options(setup))
	if err != nil {
		return none, err
	}
	s.engine = e
	go func() {
		<-e.Done()
		_, _ = protocol.Ended.Call(s.conn, *protocol.FailureOf(e.Err())) // the parent may have gone first
	}()
	return none, nil
}

func (s *server) options(setup protocol.Setup) inprocess.Options {
	t := setup.Testing
	opts := inprocess.Options{
		Host: host.Options{
			FrameworkFS: assets{s.conn, protocol.Framework},
			Limits:      setup.Limits,
			JIT:         vm.JITConfig{Mode: t.Mode, Verify: t.Verify, Foreground: t.Foreground, DeoptStress: t.DeoptStress},
			Heap:        heap.Config{Verify: t.Verify, Stress: t.HeapStress, Restless: t.Restless},
		},
		System: systemFor(s.conn, setup), Patience: setup.Patience, Switches: map[string]string{},
	}
	if setup.Builtin {
		opts.Host.Framework, opts.Host.FrameworkFS = host.Builtin, nil
	}
	if setup.Cached {
		opts.Host.Cache = codecache.Config{Stores: []codecache.Store{code{s.conn}}, Settings: setup.CacheSettings}
	}
	for _, pair := range setup.Switches {
		opts.Switches[pair[0]] = pair[1]
	}
	return opts
}
