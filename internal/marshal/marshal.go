// Package marshal is the guest's half of a call. It finds the member that a
// message names, makes guest objects of plain values through their public
// constructors and setters, and writes results as the host's types want them.
//
// All of that is planned once for each pair of a shape and a guest type. A plan that
// cannot be made is the error that the host gets before any guest code runs.
package marshal

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Env is what a Binder needs of the engine that it serves.
type Env interface {
	// Program returns the assembly with a number, or nil.
	Program(number int) *host.Program
	NewHandle(t *vm.Thread, o abi.Object) plain.Handle
	Target(h plain.Handle) (abi.Object, error)
	Release(h plain.Handle)
	// Token returns the CancellationTokenSource of the call in progress, or null.
	Token(t *vm.Thread) abi.Object
	// CallHost runs f with the thread parked, and throws its error or panic.
	CallHost(c *vm.Call, f plain.Func, in, out *plain.Message)
}

// A Binder serves the messages of one runtime.
type Binder struct {
	rt    *vm.Runtime
	known *types.Known
	env   Env

	// mu guards planning, which loads types but never runs guest code or waits for the collector.
	mu        sync.RWMutex
	shapes    map[string]*plain.Shape
	sites     map[string]*site
	inbounds  map[pair]*inbound
	outbounds map[pair]*outbound
	naturals  map[*types.Type]*outbound
	stubs     map[stubKey]**types.Method
	proxies   int // how many classes have been made for Go values

	// checked has sites by their numbers. It only grows, so reading it needs no lock.
	checked  atomic.Pointer[[]*site]
	exported exported
}

// New returns the Binder for a runtime.
func New(rt *vm.Runtime, env Env) *Binder {
	b := &Binder{
		rt: rt, known: &rt.Loader.Known, env: env,
		shapes: map[string]*plain.Shape{}, sites: map[string]*site{},
		stubs:    map[stubKey]**types.Method{},
		inbounds: map[pair]*inbound{}, outbounds: map[pair]*outbound{}, naturals: map[*types.Type]*outbound{},
	}
	b.checked.Store(new([]*site))
	return b
}

// Pending is what is left of a call whose method has returned an unfinished task.
type Pending struct {
	// Task is null if nothing is left. It is no root.
	Task abi.Object

	rest *unfinished
}

type unfinished struct {
	result *result
	// changes is the start of the answer.
	changes plain.Message
}

// Start does what in asks for, and appends the answer to out unless that has to wait for a task.
// A guest's exception is thrown.
func (b *Binder) Start(t *vm.Thread, in, out *plain.Message) (pending Pending, err error) {
	err = b.convert(t, in, out, func(c *conversion) (err error) {
		var s *site
		op := plain.Op(c.Byte())
		if op == plain.RunChecked {
			s = (*b.checked.Load())[c.Uint32()]
		} else if s, err = b.site(c.Text()); err != nil {
			return err
		}
		pending, err = s.serve(c, op)
		return err
	})
	return pending, err
}

// Finish appends the answer to out, once the task has completed. It throws the task's exception.
func (p Pending) Finish(t *vm.Thread, task abi.Object, out *plain.Message) error {
	r, changes := p.rest.result, &p.rest.changes
	out.Data, out.Handles = append(out.Data, changes.Data...), append(out.Handles, changes.Handles...)
	return r.binder.convert(t, new(plain.Message), out, func(c *conversion) error { return r.finish(c, task) })
}
