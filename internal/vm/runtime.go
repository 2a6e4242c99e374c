// Package vm runs guest code: threads and their stacks, calls between the guest
// and Go, dispatch, statics, exceptions, and the choice of what to compile when.
//
// A Thread's methods are for the goroutine that runs it. Those that allocate,
// block or run guest code let the collector move objects: across them only
// what was given to Keep, a Call's arguments and handles stay valid. They
// throw by panicking with an *Exception, which the service loop takes back to
// guest code and Try turns into an error.
package vm

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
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

	JIT  JITConfig
	Heap heap.Config

	// Unhandled is called on a thread whose exception nothing catches, before
	// any frame is unwound. It returns the error with which the runtime ends.
	Unhandled func(t *Thread, exception abi.Object) error
}

// Runtime is one guest world, with its own types, statics, heap and code.
type Runtime struct {
	Loader *types.Loader
	Heap   *heap.Heap

	config     Config
	data, code *native.Arena
	stubs      native.Stubs

	methods      sparse[method]
	bound        registry[*method]
	codeMap      codeMap
	dispatch     dispatcher
	delegates    delegates
	helpers      [importer.HelperCount]lazy[*types.Method]
	statics      statics
	frozen       frozen
	inits        initializers
	tiers        tiering
	world        world
	constructors memo[string, *types.Method] // of exceptions, by class
	exception    lazy[exceptionLayout]
	states       sync.Map // reflect.Type to its one value

	finalizable chan struct{}
}

// New makes a runtime that can load and compile. Run makes it execute.
func New(config Config) (rt *Runtime, err error) {
	rt = &Runtime{config: config, finalizable: make(chan struct{}, 1)}
	rt.world.init()
	if rt.data, err = native.NewArena(); err != nil {
		return nil, err
	}
	if rt.code, err = native.NewCodeArena(); err != nil {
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
	rt.dispatch.init(rt)
	rt.Loader, err = types.NewLoader(types.Config{
		Arena: rt.data, Core: rt.config.Core, Find: rt.config.Find, MissingHint: rt.config.MissingHint,
		Virtuals: rt.dispatch.lazyVirtuals, Dispatch: rt.dispatch.emptyTable,
	})
	if err == nil {
		rt.Static(rt.Loader.Known.String.Field("Empty")).Addr.Store(rt.Intern(nil))
	}
	return err
}

// Run calls main on a new thread and waits until the runtime ends, which is
// when main returns or something calls Terminate. It gives the reason.
func (rt *Runtime) Run(main func(t *Thread) error) error {
	stubs, err := native.Prepare()
	if err != nil {
		return err
	}
	rt.stubs = *stubs
	rt.config.Heap.FinalizerOf = rt.finalizerOf
	if rt.Heap, err = heap.New(rt.config.Heap); err != nil {
		return err
	}
	t, err := rt.NewThread(mainStackBytes)
	if err != nil {
		return err
	}
	t.Start(func() { rt.Terminate(main(t)) })
	return rt.world.wait()
}

// Close ends the runtime. Its memory is released once the last of its threads
// has noticed, which for one that is blocked in the system may be later.
func (rt *Runtime) Close() {
	rt.Terminate(errClosed)
	rt.drop()
}

// OnClose has f called when the runtime's memory is released.
func (rt *Runtime) OnClose(f func()) {
	rt.world.mu.Lock()
	defer rt.world.mu.Unlock()
	rt.world.cleanups = append(rt.world.cleanups, f)
}

func (rt *Runtime) release() {
	for _, f := range rt.world.cleanups {
		f()
	}
	if rt.Heap != nil {
		rt.Heap.Close()
	}
	rt.code.Close()
	rt.data.Close()
}

// Data returns zeroed native memory that lasts as long as the runtime.
func (rt *Runtime) Data(size, align int) native.Addr { return rt.data.Alloc(size, align) }

// State returns the runtime's one T, which starts as zero. Bindings keep their state in it.
func State[T any](rt *Runtime) *T {
	key := reflect.TypeFor[T]()
	state, ok := rt.states.Load(key)
	if !ok {
		state, _ = rt.states.LoadOrStore(key, new(T))
	}
	return state.(*T)
}

// CoreType returns a type of the core library by its namespace and name, as in "System.Guid".
func (rt *Runtime) CoreType(name string) *types.Type {
	dot := strings.LastIndexByte(name, '.')
	return rt.Loader.CoreType(name[:dot], name[dot+1:])
}

// CoreMethod returns a method of the core library by its number of parameters.
func (rt *Runtime) CoreMethod(typeName, name string, params int) *types.Method {
	m := rt.CoreType(typeName).Method(name, params)
	if m == nil {
		message := fmt.Sprintf("The core library has no method %s.%s with %d parameters.", typeName, name, params)
		panic(&types.Error{Kind: types.MissingMethod, Message: message})
	}
	return m
}
