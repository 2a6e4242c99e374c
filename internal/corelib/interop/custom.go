package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// custom leaves the work to an ICustomMarshaler.
func (s *stub) custom(p *parameter) marshaler {
	if !p.typ.IsReference() {
		panic(refusal("Custom marshalers are only allowed on classes, strings, arrays, and boxed value types."))
	}
	contract := s.CoreType(interopServices + ".ICustomMarshaler")
	cached, as, scope := s.Loader.NewStatic("<Marshaler>", contract), p.marshalAs, s.owner
	find := s.NewFunc(s.owner, "<FindMarshaler>", s.Loader.NewSignature(nil, contract), func(c *vm.Call) {
		c.Return(customMarshaler(c.Thread, scope, as, contract))
	})
	m := s.word(ilgen.Named{"marshaler": cached, "find": find})
	step := func(name string) string {
		m.operands[name] = s.CoreMethod(stubHelpers+"MngdRefCustomMarshaler", name, 3)
		return "ldsfld $marshaler; ldloca $managed; ldloca $raw; conv.u; call $" + name
	}
	m.prepare = "ldsfld $marshaler; brtrue found@; call $find; stsfld $marshaler; found@:"
	m.toNative, m.toManaged = step("ConvertContentsToNative"), step("ConvertContentsToManaged")
	m.release, m.releaseManaged = step("ClearNative"), step("ClearManaged")
	m.updateNative, m.updateManaged = m.toNative, m.toManaged
	return m
}

type marshalerKey struct {
	class  *types.Type
	cookie string
}

// customMarshaler returns the one instance for a class and a cookie.
func customMarshaler(t *vm.Thread, scope *types.Type, as marshalAs, contract *types.Type) abi.Object {
	module := t.InvokeVirtual(t.CoreMethod("System.Type", "get_Module", 0), t.TypeObject(scope).Addr)
	t.Keep(&module)
	name := t.NewString(as.marshaler)
	found := t.Invoke(t.CoreMethod("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2), name, module)
	class := t.Loader.TypeOf(t.FieldOf(found, "m_handle").Load())

	instances, key := &vm.State[state](t.Runtime).marshalers, marshalerKey{class, as.cookie}
	if root, ok := instances.Load(key); ok {
		return root.(native.Addr).Load()
	}
	fail := func(format string) { t.Throw("System.ApplicationException", format, class.FullName()) }
	var get *types.Method
	for c := class; c != nil && get == nil; c = c.Base() {
		get = c.FindMethod("GetInstance", t.Loader.Known.String)
	}
	if get == nil || !get.IsStatic() || get.Sig().Result != contract {
		fail("Custom marshaler '%s' does not implement a static GetInstance method that takes a single string parameter and returns an ICustomMarshaler.")
	}
	instance := t.Invoke(get, t.NewString(as.cookie))
	if instance == 0 {
		fail("A call to GetInstance() for custom marshaler '%s' returned null, which is not allowed.")
	}
	root := t.NewRoot()
	root.Store(instance)
	first, _ := instances.LoadOrStore(key, root)
	return first.(native.Addr).Load()
}
