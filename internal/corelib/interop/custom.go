package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// custom leaves the work to an ICustomMarshaler.
func (s *stub) custom(p *parameter) form {
	if !p.typ.IsReference() {
		panic(refusal("Custom marshalers are only allowed on classes, strings, arrays, and boxed value types."))
	}
	contract := s.CoreType(interopServices + ".ICustomMarshaler")
	instance, as, scope := s.Loader.NewStatic("<Marshaler>", contract), p.marshalAs, s.owner
	find := s.NewFunc(s.owner, "<FindMarshaler>", s.Loader.NewSignature(nil, contract), func(c *vm.Call) {
		c.Return(customMarshaler(c.Thread, scope, as, contract))
	})
	call := func(name string) step {
		return il("ldsfld $marshaler; {managed}; {raw}; conv.u; call $helper",
			ilgen.Named{"marshaler": instance, "helper": s.CoreMethod(stubHelpers+"MngdRefCustomMarshaler", name, 3)})
	}
	write, read := call("ConvertContentsToNative"), call("ConvertContentsToManaged")
	return pointer(steps{
		prepare:  il("ldsfld $marshaler; brtrue found@; call $find; stsfld $marshaler; found@:", ilgen.Named{"marshaler": instance, "find": find}),
		toNative: write, updateNative: write, toManaged: read, updateManaged: read,
		release: call("ClearNative"), releaseManaged: call("ClearManaged"),
	})
}

type marshalerKey struct {
	class  *types.Type
	cookie string
}

// customMarshaler returns the one instance for a class and a cookie.
func customMarshaler(t *vm.Thread, scope *types.Type, as marshalAs, contract *types.Type) abi.Object {
	if as.marshaler == "" {
		t.Throw("System.TypeLoadException", "A custom marshaler requires the custom marshaler type.")
	}
	module := t.InvokeVirtual(t.CoreMethod("System.Type", "get_Module", 0), t.TypeObject(scope).Addr)
	t.Keep(&module)
	name := t.NewString(as.marshaler)
	found := t.Invoke(t.CoreMethod("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2), name, module)
	class := t.Loader.TypeOf(t.FieldOf(found, "m_handle").Load())

	return cached(&vm.State[state](t.Guest).marshalers, class.Unit, marshalerKey{class, as.cookie}, func() native.Addr {
		instance, root := getInstance(t, class, as.cookie, contract), class.Unit.NewRoot()
		t.Heap.WriteRef(root, instance)
		return root
	}).Load()
}

func getInstance(t *vm.Thread, class *types.Type, cookie string, contract *types.Type) abi.Object {
	fail := func(format string) { t.Throw("System.ApplicationException", format, class.FullName()) }
	if class.IsOpen() {
		t.Throw("System.TypeLoadException", "The custom marshaler '%s' has type parameters.", class.FullName())
	}
	var get *types.Method
	for c := class; c != nil && get == nil; c = c.Base() {
		get = c.FindMethod("GetInstance", t.Loader.Known.String)
	}
	if get == nil || !get.IsStatic() || get.Sig().Result != contract {
		fail("Custom marshaler '%s' does not implement a static GetInstance method that takes a single string parameter and returns an ICustomMarshaler.")
	}
	instance := t.Invoke(get, t.NewString(cookie))
	if instance == 0 {
		fail("A call to GetInstance() for custom marshaler '%s' returned null, which is not allowed.")
	}
	return instance
}
