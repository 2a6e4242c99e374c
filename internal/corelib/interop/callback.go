package interop

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A callback is a function that invokes a delegate. Once that is collected,
// another of its class can take its place.
type callback struct {
	class  *types.Type
	handle native.Addr // weak
	entry  native.Addr
}

// invokeMethod refuses a signature whose arguments would need converting.
func invokeMethod(t *vm.Thread, class *types.Type) *types.Method {
	invoke := vm.InvokeMethod(class)
	if sig := invoke.Sig(); sig.Result.IsReference() || slices.ContainsFunc(sig.Params, (*types.Type).IsReference) {
		t.Throw("System.NotSupportedException", "ilk does not marshal the delegate type '%s', which takes or returns an object.", class.FullName())
	}
	return invoke
}

func pointerFor(t *vm.Thread, delegate abi.Object) native.Addr {
	class, s := t.TypeOf(delegate), vm.State[state](t.Runtime)
	invoke := invokeMethod(t, class)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, holding := range [...]abi.Object{delegate, 0} {
		if i := slices.IndexFunc(s.callbacks, func(c callback) bool { return c.class == class && c.handle.Load() == holding }); i >= 0 {
			t.Heap.WriteRef(s.callbacks[i].handle, delegate)
			return s.callbacks[i].entry
		}
	}
	c, sig := callback{class: class, handle: t.NewHandle(heap.Weak, delegate)}, invoke.Sig()
	var code ilgen.Builder
	code.Emit("ldc.i8 $; conv.i; ldind.ref", c.handle)
	code.LoadArgs(0, len(sig.Params))
	code.Emit("callvirt $; ret", invoke)
	c.entry = t.Entry(t.NewStub(class, "<Callback>", t.Loader.NewSignature(nil, sig.Result, sig.Params...), code.Body())).Addr
	s.callbacks = append(s.callbacks, c)
	return c.entry
}

func (s *state) delegateAt(entry native.Addr) abi.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.callbacks, func(c callback) bool { return c.entry == entry }); i >= 0 {
		return s.callbacks[i].handle.Load()
	}
	return 0
}

func delegateFor(t *vm.Thread, entry native.Addr, class *types.Type) abi.Object {
	if original := vm.State[state](t.Runtime).delegateAt(entry); original != 0 || entry == 0 {
		return original
	}
	target := t.MethodAt(entry)
	if target == nil || !target.IsStatic() || len(target.Sig().Params) != len(invokeMethod(t, class).Sig().Params) {
		t.Throw("System.NotSupportedException", "ilk cannot call native code, and %#x is no static method that suits '%s'.", entry, class.FullName())
	}
	delegate := t.New(class)
	t.BindDelegate(delegate, 0, target)
	return delegate
}
