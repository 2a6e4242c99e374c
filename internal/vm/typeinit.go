package vm

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// initializers tracks the type initializers that have begun.
type initializers struct {
	mu     sync.Mutex
	byType map[*types.Type]*initializer
}

type initializer struct {
	runner  *Thread // nil once it has finished
	done    chan struct{}
	failure native.Addr // a root that holds the TypeInitializationException, or 0
}

// Initialized reports whether class has no type initializer left to run.
func (g *Guest) Initialized(class *types.Type) bool {
	return class.Initializer() == nil || atomic.LoadUint32(&class.Table().Initialized) != 0
}

// Initialize runs class's type initializer if no thread has. It waits for
// another thread's run unless that would deadlock, and then the class is seen
// half initialized, as ECMA-335 says.
func (t *Thread) Initialize(class *types.Type) {
	if global := class.Module.GlobalType(); class != global {
		t.Initialize(global)
	}
	if t.Initialized(class) {
		return
	}
	init, first, wait := t.claim(class)
	switch {
	case first:
		t.runInitializer(class, init)
	case wait:
		t.Blocking(func() {
			select {
			case <-init.done:
			case <-t.Done():
			}
		})
	default:
		return
	}
	if init.failure != 0 {
		t.ThrowObject(init.failure.Load())
	}
}

func (t *Thread) claim(class *types.Type) (init *initializer, first, wait bool) {
	s := &t.inits
	s.mu.Lock()
	defer s.mu.Unlock()
	if init = s.byType[class]; init == nil {
		if s.byType == nil {
			s.byType = map[*types.Type]*initializer{}
		}
		init = &initializer{runner: t, done: make(chan struct{})}
		s.byType[class] = init
		class.Unit.OnFree(func() { s.forget(class) })
		return init, true, false
	}
	for link := init; link != nil && link.runner != nil; link = link.runner.awaited {
		if link.runner == t {
			return init, false, false
		}
	}
	t.awaited = init
	return init, false, true
}

func (s *initializers) forget(class *types.Type) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byType, class)
}

func (t *Thread) runInitializer(class *types.Type, init *initializer) {
	defer t.StayPut()()
	defer func() {
		t.inits.mu.Lock()
		defer t.inits.mu.Unlock()
		init.runner = nil
		close(init.done)
	}()
	e := t.Try(func() { t.Invoke(class.Initializer()) })
	if e == nil {
		const auxiliaryInitialized = 1
		atomic.OrUint32(&native.At[abi.AuxiliaryData](class.Table().Auxiliary).Flags, auxiliaryInitialized)
		atomic.StoreUint32(&class.Table().Initialized, 1)
		return
	}
	// If wrapping fails too, the bare exception stands for the failure.
	init.failure = class.Unit.NewRoot()
	t.heap.WriteRef(init.failure, e.Object)
	wrapper := t.CoreType("System.TypeInitializationException").FindMethod(".ctor", t.Loader.Known.String, t.exceptionLayout().class)
	name := t.FrozenString(strings.TrimPrefix(class.Namespace+"."+class.Name, ".")) // .NET leaves out enclosing types
	t.heap.WriteRef(init.failure, t.Construct(wrapper, name, t.wrap(e.Object)))
}
