// Package reflection answers what the class library asks of a runtime about
// types, members, modules and assemblies.
//
// A type's native handle is its types.Type.Handle. That of a method, field,
// module or assembly is its ID in the loader.
package reflection

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Bind adds the package's bindings to b.
func Bind(b *vm.Bindings) {
	for _, area := range []func(binder){
		bindTypes, bindTypeMembers, bindTables, bindActivation, bindMethods, bindInvoke, bindFields, bindSignatures,
		bindModules, bindMetadata, bindAttributes, bindAssemblies, bindLoading, bindDelegates, bindDynamic, bindUnloading,
	} {
		area(binder{b})
	}
	b.Fallback, b.ResolveAssembly, b.MustAsk = writeAccessor, resolveMissing, inCustomContext
	b.Compiled = announce
}

type binder struct{ *vm.Bindings }

// A call adds the conventions of reflection's FCalls and QCalls to a vm.Call.
type call struct{ *vm.Call }

type funcs map[string]func(call)

// serve makes a binding of f, which must be able to start again after a failure to load.
func serve(f func(call)) vm.Func {
	return func(caller *vm.Call) {
		c := call{caller}
		if err := c.tryResolving(func() { f(c) }); err != nil {
			c.ThrowError(err)
		}
	}
}

// methods binds the internal calls of a class of the core library.
func (b binder) methods(class string, list funcs) {
	for name, f := range list {
		b.Internal(class+"::"+name, serve(f))
	}
}

// facts is like methods, for those that vm.Bindings.Pure can cache.
func (b binder) facts(class string, list funcs) {
	for name, f := range list {
		b.Pure(class+"::"+name, serve(f))
	}
}

// replace binds methods that have IL.
func (b binder) replace(class string, list funcs) {
	for name, f := range list {
		b.Func(class+"::"+name, serve(f))
	}
}

// imports binds the QCalls whose entry points share a prefix.
func (b binder) imports(prefix string, list funcs) {
	for name, f := range list {
		b.Import(prefix+name, serveImport(f))
	}
}

// importedFacts is like imports, for those that vm.Bindings.Pure can cache.
func (b binder) importedFacts(prefix string, list funcs) {
	for name, f := range list {
		b.Pure("::"+prefix+name, serveImport(f))
	}
}

func serveImport(f func(call)) vm.Func {
	return serve(func(c call) {
		f(c)
		c.CheckMemory()
		announce(c.Thread) // a QCall returns no object, so it can still run guest code
	})
}

// returnsZero serves a question whose answer in ilk is always false, null or nothing.
func returnsZero(call) {}

// state is what reflection remembers of one runtime. Its lock is never held
// across anything that can collect.
type state struct {
	mu         sync.Mutex
	modules    map[*types.Module]*moduleObjects
	names      map[ownedText]native.Addr
	allocators map[*link.Unit]abi.Object
	dynamic    map[*types.Method]*dynamicMethod
	entry      *types.Module
	allocate   *types.Method
}

func (c call) state() *state { return vm.State[state](c.Guest) }

// locked calls f with the state's lock held.
func (c call) locked(f func(s *state)) {
	s := c.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	f(s)
}

// remember returns a map's value for key, which build makes the first time.
func remember[K comparable, V any](m *map[K]V, key K, build func() V) V {
	v, ok := (*m)[key]
	if !ok {
		v = build()
		put(m, key, v)
	}
	return v
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// throwResource throws an exception with one of the core library's own messages.
func (c call) throwResource(class, key string) {
	text := c.Invoke(c.CoreMethod("System.SR", "GetResourceString", 1), c.FrozenString(key))
	c.Throw(class, "%s", vm.GoString(text))
}

func (c call) require(handle native.Addr) native.Addr {
	if handle == 0 {
		c.throwResource("System.ArgumentNullException", "Arg_InvalidHandle")
	}
	return handle
}

// handleType returns the type of a MethodTable* or type handle argument.
func (c call) handleType(arg int) *types.Type { return c.Loader.TypeOf(c.require(c.Addr(arg))) }

// objectType returns the type of a RuntimeType argument.
func (c call) objectType(arg int) *types.Type { return c.typeIn(c.Object(arg)) }

// typeIn returns the type that a RuntimeType stands for.
func (c call) typeIn(o abi.Object) *types.Type {
	return c.Loader.TypeOf(c.FieldOf(c.require(o), "m_handle").Load())
}

// typeList reads an array of type handles, whose length is the next argument.
func (c call) typeList(arg int) []*types.Type {
	var list []*types.Type
	for _, handle := range native.Slice[native.Addr](c.Addr(arg), c.Int(arg+1)) {
		list = append(list, c.Loader.TypeOf(handle))
	}
	return list
}

func (c call) method(arg int) *types.Method { return c.Loader.MethodByID(int(c.require(c.Addr(arg)))) }

// methodIn returns the method of an IRuntimeMethodInfo.
func (c call) methodIn(info abi.Object) *types.Method {
	field := "m_handle" // of a RuntimeMethodInfo or a RuntimeConstructorInfo
	if c.TypeOf(c.require(info)).IsCore("System", "RuntimeMethodInfoStub") {
		field = "m_value"
	}
	return c.Loader.MethodByID(int(c.FieldOf(info, field).Load()))
}

func (c call) field(arg int) *types.Field { return c.Loader.FieldByID(int(c.require(c.Addr(arg)))) }

// module is QCallModule for an argument that may be null.
func (c call) module(arg int) *types.Module {
	c.require(c.Part(arg, 1))
	return c.consult(c.QCallModule(arg))
}

// consult returns m. What a dynamic module says is not cached.
func (c call) consult(m *types.Module) *types.Module {
	if m.Image.IsDynamic() {
		c.MayChange()
	}
	return m
}

// answerFrom keeps an answer that lies in u from being cached if u could die, though the question does not.
func (c call) answerFrom(u *link.Unit) {
	if u.Collectible() {
		c.MayChange()
	}
}

func (c call) token(arg int) metadata.Token { return metadata.Token(c.Int(arg)) }

// get reads an ObjectHandleOnStack argument.
func (c call) get(arg int) abi.Object { return c.Addr(arg).Load() }

// set writes an ObjectHandleOnStack or StringHandleOnStack argument.
func (c call) set(arg int, o abi.Object) { c.Heap.WriteRef(c.Addr(arg), o) }

func (c call) setString(arg int, text string) { c.set(arg, c.NewString(text)) }

// setType writes t's RuntimeType, unless t is nil.
func (c call) setType(arg int, t *types.Type) {
	if t != nil {
		c.answerFrom(t.Unit)
		c.set(arg, c.typeObject(t))
	}
}

// setMethod writes an IRuntimeMethodInfo, unless m is nil.
func (c call) setMethod(arg int, m *types.Method) {
	if m != nil {
		c.set(arg, c.MethodObject(m).Addr)
	}
}

// setInt writes through an int* or ref int argument.
func (c call) setInt(arg, value int) { setAt(c.Addr(arg), value) }

func setAt(at native.Addr, value int) { *native.At[int32](at) = int32(value) }

func intAt(at native.Addr) int { return int(*native.At[int32](at)) }

func (c call) setField(o abi.Object, name string, value abi.Object) {
	c.Heap.WriteRef(c.FieldOf(o, name), value)
}

func (c call) returnType(t *types.Type) {
	if t != nil {
		c.Return(t.Handle())
	}
}

func (c call) returnMethod(m *types.Method) {
	if m != nil {
		c.ReturnInt(m.ID)
	}
}

func (c call) typeObject(t *types.Type) abi.Object { return c.TypeObject(t).Addr }

// newObjects makes an array of a class, whose elements item supplies.
func (c call) newObjects(class string, length int, item func(i int) abi.Object) abi.Object {
	array := c.NewArray(c.CoreType(class).Vector(), length, 0)
	c.Keep(&array)
	for i := range length {
		o := item(i)
		c.Heap.WriteRef(abi.Elements(array).Add(8*i), o)
	}
	return array
}

// newTypes makes a Type[], or else a RuntimeType[].
func (c call) newTypes(list []*types.Type, runtimeTypes bool) abi.Object {
	class := "System.Type"
	if runtimeTypes {
		class = "System.RuntimeType"
	}
	return c.newObjects(class, len(list), func(i int) abi.Object { return c.typeObject(list[i]) })
}

type ownedText struct {
	unit *link.Unit
	text string
}

// cString returns NUL-terminated text that lasts as long as u, for a name that is in no image.
func (c call) cString(u *link.Unit, text string) (at native.Addr) {
	c.locked(func(s *state) {
		at = rememberIn(s, u, &s.names, ownedText{u, text}, func() native.Addr { return u.Copy([]byte(text+"\x00"), 1) })
	})
	return at
}

// try returns the failure to load, if any, that f meets.
func try(f func()) (err error) {
	defer types.Catch(&err)
	f()
	return nil
}
