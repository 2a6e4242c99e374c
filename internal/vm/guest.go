package vm

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Guest is one guest's world as its bindings see it: types, statics, objects, and methods
// to add to them. They can wait for the runtime's end or ask for it, and no more. Starting and
// releasing it, the compiler and its cache are the Runtime's, to which a Guest gives no way.
type Guest struct {
	Loader *types.Loader
	Heap   Heap // nil until the runtime starts

	runtime *Runtime
	heap    *heap.Heap
	budget  *capacity.Budget
	config  Config
	units   *link.Set
	stubs   native.Stubs

	methods      sparse[method]
	bound        registry[*boundMethod]
	codeMap      link.CodeMap[placed]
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
	world        world
	life         lifetime
	started      atomic.Int32                // threads that the guest has running
	charged      atomic.Int64                // bytes outside the heap and the units
	overdrawn    atomic.Bool                 // a charge has passed the limit, unless a collection makes room
	constructors memo[string, *types.Method] // of exceptions, by class
	exception    lazy[exceptionLayout]
	traceArray   lazy[*types.Type]
	states       sync.Map // reflect.Type to its one value

	linker   native.Linker
	owner    native.Addr // a number that no other runtime has had
	visitors visitors

	firstCompiles compileCounter
	finalizers    finalizers
}

// Heap is what bindings may do to the heap. To allocate or collect takes a Thread, which can stop the others.
type Heap interface {
	WriteRef(slot native.Addr, v abi.Object)
	Contains(at native.Addr) bool
	Generation(o abi.Object) int
	FreeHandle(handle native.Addr)

	RegisterFinalizer(o abi.Object)
	SuppressFinalizer(o abi.Object)
	PendingFinalizers() int

	SetConcurrent(on bool)
	Postpone(bytes int) (collections int, fits bool)
	Stats() heap.Stats
	ExactStats() heap.Stats
	Last(kind heap.Kind) heap.Report
	Latest() heap.Report
}

// Data returns zeroed native memory that lasts as long as the runtime.
func (g *Guest) Data(size, align int) native.Addr { return g.Permanent().Alloc(size, align) }

// CString returns NUL-terminated text that lasts as long as the runtime.
func (g *Guest) CString(text string) native.Addr {
	return g.Permanent().Copy([]byte(text+"\x00"), 1)
}

// State returns the runtime's one T, which starts as zero. Bindings keep their state in it.
func State[T any](g *Guest) *T {
	key := reflect.TypeFor[T]()
	state, ok := g.states.Load(key)
	if !ok {
		state, _ = g.states.LoadOrStore(key, new(T))
	}
	return state.(*T)
}

// CoreType returns a type of the core library by its namespace and name, as in "System.Guid".
func (g *Guest) CoreType(name string) *types.Type {
	dot := strings.LastIndexByte(name, '.')
	return g.Loader.CoreType(name[:dot], name[dot+1:])
}

// CoreMethod returns a method of the core library by its number of parameters.
func (g *Guest) CoreMethod(typeName, name string, params int) *types.Method {
	return g.coreMethods.get(namedMethod{typeName, name, params}, func() *types.Method {
		m := g.CoreType(typeName).Method(name, params)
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
