package reflection

import (
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const loadContextClass = "System.Runtime.Loader.AssemblyLoadContext"

// A loadContext is the native side of an AssemblyLoadContext. Its native handle
// is its place in contexts.all, from 1. Where a context is passed, nil stands for the default one.
type loadContext struct {
	handle    native.Addr // a GC handle to the object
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
	files Files

	mu     sync.Mutex
	all    []*loadContext
	owners map[*types.Module]*loadContext // absent for the default context
	// named holds the assemblies of custom contexts, and all satellites. The loader knows the others.
	named     map[contextName]*types.Module
	called    map[*types.Module][]byte // those that the program loaded itself, with the PDBs that it gave
	announced int                      // how many of the loader's modules
}

type contextName struct {
	context       *loadContext
	name, culture string
}

func nameIn(context *loadContext, name, culture string) contextName {
	return contextName{context, strings.ToLower(name), strings.ToLower(culture)}
}

func contextsOf(rt *vm.Runtime) *contexts { return vm.State[contexts](rt) }

// Attach gives a runtime its host's files. It must come before any guest code runs.
func Attach(rt *vm.Runtime, files Files) { contextsOf(rt).files = files }

func (s *contexts) add(context *loadContext) (nativeHandle int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, context)
	return len(s.all)
}

func (s *contexts) at(nativeHandle native.Addr) *loadContext {
	s.mu.Lock()
	defer s.mu.Unlock()
	if nativeHandle > 0 && int(nativeHandle) <= len(s.all) && !s.all[nativeHandle-1].isDefault {
		return s.all[nativeHandle-1]
	}
	return nil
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

// claim returns the assembly that has a name, which is img's unless another thread came first.
func (s *contexts) claim(l *types.Loader, name contextName, img *metadata.Image) *types.Module {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := remember(&s.named, name, func() *types.Module { return l.AddPrivate(img) })
	put(&s.owners, m, name.context)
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
	return contextsOf(c.Runtime).at(c.FieldOf(o, "_nativeAssemblyLoadContext").Load())
}

// handleOf returns a GC handle to a context's object, which for the default one may have to be made.
func (c call) handleOf(context *loadContext) native.Addr {
	if context != nil {
		return context.handle
	}
	nativeHandle := c.FieldOf(c.Invoke(c.CoreMethod(loadContextClass, "get_Default", 0)), "_nativeAssemblyLoadContext").Load()
	s := contextsOf(c.Runtime)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.all[nativeHandle-1].handle
}

// Adopt makes m, which no name leads to, belong to an AssemblyLoadContext, and tells the listeners.
func Adopt(caller *vm.Call, contextObject abi.Object, m *types.Module) {
	c, s := call{caller}, contextsOf(caller.Runtime)
	context := c.contextIn(contextObject)
	s.mu.Lock()
	put(&s.owners, m, context)
	s.mu.Unlock()
	announce(c.Thread)
}

// announce raises AppDomain.AssemblyLoad for what has been loaded since it last did. The loader
// cannot, as it runs no guest code. What a listener throws is dropped, as on .NET.
func announce(t *vm.Thread) {
	s := contextsOf(t.Runtime)
	s.mu.Lock()
	added := t.Loader.ModulesAfter(s.announced)
	s.announced += len(added)
	s.mu.Unlock()
	if len(added) == 0 || t.Static(t.CoreType(loadContextClass).Field("AssemblyLoad")).Addr.Load() == 0 {
		return
	}
	for _, m := range added {
		_ = t.Try(func() {
			t.Invoke(t.CoreMethod(loadContextClass, "OnAssemblyLoad", 1), AssemblyObject(&vm.Call{Thread: t}, m))
		})
	}
}

// GivenSymbols returns m's PDB if that is in memory, or nil.
func GivenSymbols(c *vm.Call, m *types.Module) []byte {
	s := contextsOf(c.Runtime)
	s.mu.Lock()
	symbols, called := s.called[m]
	s.mu.Unlock()
	if called {
		return symbols
	}
	return s.files.Symbols(m)
}
