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
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit/importer"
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

// Runtime is one guest world, with its own types, statics, heap and code.
type Runtime struct {
	Loader *types.Loader
	Heap   *heap.Heap

	config Config
	units  *link.Set
	stubs  native.Stubs

	methods      sparse[method]
	bound        registry[*boundMethod]
	codeMap      link.CodeMap[compiled]
	dispatch     dispatcher
	delegates    delegates
	helpers      [importer.HelperCount]lazy[*types.Method]
	statics      statics
	frozen       frozen
	fieldOffsets memo[namedField, int]
	coreMethods  memo[namedMethod, *types.Method]
	answerCaches memo[native.Addr, *answerCache] // by their slots
	interned     internTable
	inits        initializers
	moduleInits  moduleInitializers
	queue        tier.Queue
	cache        *codecache.Cache // or nil
	world        world
	life         lifetime
	started      atomic.Int32                // threads that the guest has running
	charged      atomic.Int64                // bytes outside the heap and the units
	constructors memo[string, *types.Method] // of exceptions, by class
	exception    lazy[exceptionLayout]
	traceArray   lazy[*types.Type]
	states       sync.Map // reflect.Type to its one value

	linker   native.Linker
	owner    native.Addr // a number that no other runtime has had
	visitors visitors

	firstCompiles compileCounter
	finalizable   chan struct{}
}

// New makes a runtime that can load and compile. Start or Run lets it execute.
func New(config Config) (rt *Runtime, err error) {
	rt = &Runtime{config: config, owner: native.Addr(lastOwner.Add(1)), finalizable: make(chan struct{}, 1)}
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
	rt.dispatch.init(rt)
	rt.Loader, err = types.NewLoader(types.Config{
		Unit: rt.Permanent(), Core: rt.config.Core, Find: rt.config.Find, MustAsk: rt.mustAsk, MissingHint: rt.config.MissingHint,
		Virtuals: rt.dispatch.lazyVirtuals, Dispatch: rt.dispatch.emptyTable,
	})
	if err == nil {
		rt.Static(rt.Loader.Known.String.Field("Empty")).Addr.Store(rt.FrozenString(""))
	}
	return err
}

// Data returns zeroed native memory that lasts as long as the runtime.
func (rt *Runtime) Data(size, align int) native.Addr { return rt.Permanent().Alloc(size, align) }

// CString returns NUL-terminated text that lasts as long as the runtime.
func (rt *Runtime) CString(text string) native.Addr {
	return rt.Permanent().Copy([]byte(text+"\x00"), 1)
}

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
	return rt.coreMethods.get(namedMethod{typeName, name, params}, func() *types.Method {
		m := rt.CoreType(typeName).Method(name, params)
		if m == nil {
			message := fmt.Sprintf("The core library has no method %s.%s with %d parameters.", typeName, name, params)
			panic(&types.Error{Kind: types.MissingMethod, Message: message})
		}
		return m
	})
}

type namedMethod struct {
	typeName, name string
	params         int
}
