package reflection

import (
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const loadContextClass = "System.Runtime.Loader.AssemblyLoadContext"

// A loadContext is the native side of an AssemblyLoadContext. Its native handle
// is its key in contexts.all, never used twice. Where a context is passed, nil stands for the default one.
type loadContext struct {
	handle    native.Addr // a GC handle to the object
	unit      *link.Unit
	isDefault bool
}

// Files is what the host has of a program besides the assemblies that the loader finds by name.
type Files interface {
	// Satellite returns a culture's resource assembly, or nil.
	Satellite(name, culture string) *metadata.Image
	// Symbols returns m's PDB if guest code cannot read it from a file.
	Symbols(m *types.Module) []byte
}

// contexts says where each of a runtime's assemblies belongs.
type contexts struct {
	files     Files
	announced atomic.Int64 // how many of the loader's modules

	mu     sync.Mutex
	all    map[int]*loadContext
	made   int
	owners map[*types.Module]*loadContext // absent for the default context
	// named holds the assemblies of custom contexts, all satellites, and what paths led to. The loader knows the others.
	named  map[contextName]*types.Module
	called map[*types.Module][]byte // those that the program loaded itself, with the PDBs that it gave
}

type contextName struct {
	context       *loadContext
	name, culture string
	path          string // instead of those, for an assembly that was loaded by path
}

func nameIn(context *loadContext, name, culture string) contextName {
	return contextName{context: context, name: strings.ToLower(name), culture: strings.ToLower(culture)}
}

func contextsOf(g *vm.Guest) *contexts { return vm.State[contexts](g) }

// Attach gives a runtime its host's files. It must come before any guest code runs.
func Attach(g *vm.Guest, files Files) { contextsOf(g).files = files }

func (s *contexts) add(context *loadContext) (nativeHandle int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.made++
	put(&s.all, s.made, context)
	return s.made
}

func (s *contexts) at(nativeHandle native.Addr) *loadContext {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all[int(nativeHandle)]
}

// contextAt returns the context that has a native handle, and keeps it for this call.
func (c call) contextAt(nativeHandle native.Addr) *loadContext {
	context := contextsOf(c.Guest).at(nativeHandle)
	if context == nil && nativeHandle != 0 {
		c.throwResource("System.InvalidOperationException", "AssemblyLoadContext_Verify_NotUnloading")
	}
	if context == nil || context.isDefault {
		return nil
	}
	c.KeepUnit(context.unit)
	return context
}

func (s *contexts) owner(m *types.Module) *loadContext {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.owners[m]
}

func (s *contexts) find(name contextName) *types.Module {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.named[name]
}

// loadedFrom returns the assembly that a context has from a file, or nil.
func (c call) loadedFrom(context *loadContext, path string) *types.Module {
	if context == nil {
		m := c.Loader.Loaded(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		if m != nil && m != c.Loader.Core && Location(m) == path {
			return m
		}
	}
	return contextsOf(c.Guest).find(contextName{context: context, path: path})
}

func (s *contexts) cameFrom(m *types.Module, context *loadContext, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	put(&s.named, contextName{context: context, path: path}, m)
}

// claim returns the assembly that has a name, which is img's unless another thread came first.
func (c call) claim(name contextName, img *metadata.Image) *types.Module {
	s := contextsOf(c.Guest)
	s.mu.Lock()
	defer s.mu.Unlock()
	m := remember(&s.named, name, func() *types.Module { return c.Loader.AddPrivate(img, c.unitOf(name.context)) })
	s.own(m, name.context)
	return m
}

func (s *contexts) loadedByCall(m *types.Module, symbols []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	put(&s.called, m, symbols)
}

func (s *contexts) wasLoadedByCall(m *types.Module) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, called := s.called[m]
	return called
}

// contextIn returns the context of an AssemblyLoadContext object.
func (c call) contextIn(o abi.Object) *loadContext {
	return c.contextAt(c.FieldOf(o, "_nativeAssemblyLoadContext").Load())
}

// handleOf returns a GC handle to a context's object, which for the default one may have to be made.
func (c call) handleOf(context *loadContext) native.Addr {
	if context != nil {
		return context.handle
	}
	nativeHandle := c.FieldOf(c.Invoke(c.CoreMethod(loadContextClass, "get_Default", 0)), "_nativeAssemblyLoadContext").Load()
	return contextsOf(c.Guest).at(nativeHandle).handle
}

// UnitOf returns the unit of an AssemblyLoadContext's assemblies.
func UnitOf(caller *vm.Call, contextObject abi.Object) *link.Unit {
	c := call{caller}
	return c.unitOf(c.contextIn(contextObject))
}

// Adopt makes m, which no name leads to, belong to an AssemblyLoadContext, and tells the listeners.
func Adopt(caller *vm.Call, contextObject abi.Object, m *types.Module) {
	c, s := call{caller}, contextsOf(caller.Guest)
	context := c.contextIn(contextObject)
	s.mu.Lock()
	s.own(m, context)
	s.mu.Unlock()
	announce(c.Thread)
}

// announce raises AppDomain.AssemblyLoad for what has been loaded since it last did. The loader
// cannot, as it runs no guest code. What a listener throws is dropped, as on .NET.
func announce(t *vm.Thread) {
	s := contextsOf(t.Guest)
	before := s.announced.Load()
	seen := int(before)
	added := t.Loader.NewModules(&seen)
	if int64(seen) != before && !s.announced.CompareAndSwap(before, int64(seen)) {
		announce(t) // another thread has taken some of them
		return
	}
	if len(added) == 0 || t.Static(t.CoreType(loadContextClass).Field("AssemblyLoad")).Addr.Load() == 0 {
		return
	}
	c := call{&vm.Call{Thread: t}}
	for _, m := range c.keepModules(added) {
		_ = t.Try(func() { t.Invoke(t.CoreMethod(loadContextClass, "OnAssemblyLoad", 1), c.objectsOf(m).assembly) })
	}
}

// GivenSymbols returns m's PDB if that is in memory, or nil.
func GivenSymbols(c *vm.Call, m *types.Module) []byte {
	s := contextsOf(c.Guest)
	s.mu.Lock()
	symbols, called := s.called[m]
	s.mu.Unlock()
	if called {
		return symbols
	}
	return s.files.Symbols(m)
}
