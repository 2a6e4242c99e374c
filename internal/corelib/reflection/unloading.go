package reflection

import (
	"maps"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/types"
)

// The objects that stand for types, members and assemblies lie in their units,
// so a reference to one keeps its unit, as a LoaderAllocator does on .NET.

func bindUnloading(b binder) {
	b.facts("System.RuntimeMethodHandle", funcs{"GetLoaderAllocatorInternal": func(c call) {
		c.answerFrom(c.method(0).Unit)
		c.Return(c.allocatorOf(c.method(0).Unit))
	}})
	b.methods("System.RuntimeFieldHandle", funcs{"GetLoaderAllocatorInternal": func(c call) { c.Return(c.allocatorOf(c.field(0).Owner.Unit)) }})
	b.importedFacts("", funcs{
		"AssemblyNative_GetIsCollectible":      func(c call) { c.ReturnBool(c.module(0).Unit.Collectible()) },
		"RuntimeMethodHandle_GetIsCollectible": func(c call) { c.ReturnBool(c.method(0).Unit.Collectible()) },
		"RuntimeTypeHandle_IsCollectible":      func(c call) { c.ReturnBool(c.QCallType(0).Unit.Collectible()) },
	})
	b.imports("", funcs{
		"RuntimeTypeHandle_RegisterCollectibleTypeDependency": func(c call) {
			if c.Part(1, 1) != 0 {
				c.module(1).Unit.Keep(c.QCallType(0).Unit)
			}
		},
		"QCall_GetGCHandleForTypeHandle":  newCacheHandle,
		"QCall_FreeGCHandleForTypeHandle": func(c call) { c.Heap.FreeHandle(c.Addr(1)) },

		"AssemblyNative_InitializeAssemblyLoadContext":        newContext,
		"AssemblyNative_PrepareForAssemblyLoadContextRelease": unloadContext,
	})
}

// allocatorOf returns a collectible unit's LoaderAllocator, which the library keeps beside raw handles, or else null.
func (c call) allocatorOf(u *link.Unit) (o abi.Object) {
	if u.Collectible() {
		c.locked(func(s *state) {
			o = rememberIn(s, u, &s.allocators, u, func() abi.Object { return c.NewFrozen(u, c.CoreType("System.Reflection.LoaderAllocator")) })
		})
	}
	return o
}

// rememberIn is remember for one of s's maps, and a value that is forgotten when u is freed.
func rememberIn[K comparable, V any](s *state, u *link.Unit, m *map[K]V, key K, build func() V) V {
	return remember(m, key, func() V {
		u.OnFree(func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(*m, key)
		})
		return build()
	})
}

// newCacheHandle makes the handle to a RuntimeType's cache. If threads race, the library frees all but one.
func newCacheHandle(c call) {
	t, objects, handle := c.QCallType(0), c.Heap, c.NewHandle(heap.HandleKind(c.Int(1)), 0)
	field := c.FieldOf(c.typeObject(t), "m_cache")
	t.Unit.OnFree(func() {
		if field.Load() == handle {
			objects.FreeHandle(handle)
			field.Store(0)
		}
	})
	c.Return(handle)
}

func newContext(c call) {
	const object, isDefault, isCollectible = 0, 1, 2
	context := &loadContext{handle: c.Addr(object), isDefault: c.Bool(isDefault), unit: c.Permanent()}
	if c.Bool(isCollectible) {
		context.unit = c.NewUnit()
		context.unit.Pin()
	}
	c.ReturnInt(contextsOf(c.Guest).add(context))
}

// unloadContext lets a context's unit die. As on .NET, a strong handle keeps the object until it has.
func unloadContext(c call) {
	all, id, strong, objects := contextsOf(c.Guest), c.Int(0), c.Addr(1), c.Heap
	context := c.contextAt(c.Addr(0))
	context.unit.OnDeath(func() {
		all.remove(id)
		objects.FreeHandle(context.handle)
		objects.FreeHandle(strong)
	})
	context.unit.Unpin()
}

func (s *contexts) remove(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	context := s.all[id]
	delete(s.all, id)
	maps.DeleteFunc(s.named, func(name contextName, _ *types.Module) bool { return name.context == context })
}

// own makes m belong to a context. The lock must be held.
func (s *contexts) own(m *types.Module, context *loadContext) {
	put(&s.owners, m, context)
	m.Unit.OnFree(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.owners, m)
		delete(s.called, m)
	})
}

// unitOf returns the unit of the assemblies that are loaded into a context.
func (c call) unitOf(context *loadContext) *link.Unit {
	if context == nil {
		return c.Permanent()
	}
	return context.unit
}

// keepModules keeps modules that the guest may not refer to from being unloaded during this call.
func (c call) keepModules(modules []*types.Module) []*types.Module {
	for _, m := range modules {
		c.KeepUnit(m.Unit)
	}
	return modules
}
