package interop

import (
	"maps"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A callback is a C function that invokes a delegate. Once that is collected,
// another of its class can take its place.
type callback struct {
	class *types.Type
	*export
}

// An export is the part of a callback that stubs read.
type export struct {
	handle native.Addr // weak
	entry  native.Addr
}

type callbacks struct {
	mu      sync.Mutex
	byHash  map[native.Addr][]*callback // of the delegate
	byEntry map[native.Addr]*callback
	// vacant has the longest unused first, so that a call that comes too late is likely to be noticed.
	vacant  map[*types.Type][]*callback
	sweepAt int
}

// The library knows a delegate that calls C by this invocation count. Its Aux is the function.
const callsC = ^native.Addr(0)

func isDelegate(t *types.Type) bool {
	return t.IsDelegate() || t.IsCore("System", "Delegate") || t.IsCore("System", "MulticastDelegate")
}

// functionPointer remembers the export that it last used, and so seldom asks Go.
func (l layouter) functionPointer(class *types.Type) form {
	known, loader, base := &l.Loader.Known, l.Loader, l.CoreType("System.MulticastDelegate")
	operands := ilgen.Named{
		"last": loader.NewStatic("<LastExport>", known.IntPtr), "count": base.Field("_invocationCount"), "function": base.Field("_methodPtrAux"),
		"export": l.NewFunc(class, "<Export>", loader.NewSignature(nil, known.IntPtr, known.Object), func(c *vm.Call) {
			c.Return(native.AddrOf(exportFor(c.Thread, c.Object(0))))
		}),
		"delegate": l.NewFunc(class, "<Delegate>", loader.NewSignature(nil, class, known.IntPtr), func(c *vm.Call) {
			c.Return(delegateFor(c.Thread, c.Addr(0), class))
		}),
	}
	return pointer(steps{
		toNative: il(`{raw}; ldc.i4.0; conv.i; stind.i; {managed}; ldind.ref; brfalse done@
			{raw}; {managed}; ldind.ref; ldfld $count; ldc.i4.m1; conv.i; bne.un guest@
			{managed}; ldind.ref; ldfld $function; br store@
			guest@: ldsfld $last; dup; brfalse ask@
			dup; ldind.i; ldind.ref; {managed}; ldind.ref; beq found@
			ask@: pop; {managed}; ldind.ref; call $export; dup; stsfld $last
			found@: ldc.i4.8; add; ldind.i
			store@: stind.i; done@:`, operands),
		toManaged: il("{managed}; {raw}; ldind.i; call $delegate; stind.ref", operands),
	})
}

func pointerFor(t *vm.Thread, delegate abi.Object) native.Addr {
	if (delegate + abi.DelegateInvocationCount).Load() == callsC {
		return (delegate + abi.DelegateAux).Load()
	}
	return exportFor(t, delegate).entry
}

func exportFor(t *vm.Thread, delegate abi.Object) *export {
	class := t.TypeOf(delegate)
	if len(class.Args) > 0 {
		construct := t.CoreType("System.ArgumentException").FindMethod(".ctor", t.Loader.Known.String, t.Loader.Known.String)
		t.ThrowObject(t.Construct(construct, t.FrozenString("The specified Type must not be a generic type."), t.FrozenString("delegate")))
	}
	t.Keep(&delegate)
	hash := t.Invoke(t.CoreMethod(compilerServices+".RuntimeHelpers", "GetHashCode", 1), delegate)
	cs := &vm.State[state](t.Guest).callbacks
	c := cs.claim(t, delegate, hash, nil)
	if c == nil {
		// Making a handle can throw, and so cannot be done under the lock.
		code := delegateCallback(t, class)
		handle := t.NewHandle(heap.WeakTrackResurrection, 0)
		spare := &callback{class, native.At[export](t.Data(2*wordBytes, wordBytes))}
		*spare.export = export{handle, t.NewCallback(code, handle)}
		c = cs.claim(t, delegate, hash, spare)
	}
	return c.export
}

// claim returns the callback that delegate has, or else gives it a vacant one. Spare, if not nil, is added to those.
func (cs *callbacks) claim(t *vm.Thread, delegate abi.Object, hash native.Addr, spare *callback) *callback {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byHash == nil {
		cs.byHash, cs.byEntry, cs.vacant = map[native.Addr][]*callback{}, map[native.Addr]*callback{}, map[*types.Type][]*callback{}
	}
	class := t.TypeOf(delegate)
	if spare != nil {
		cs.byEntry[spare.entry], cs.vacant[class] = spare, append(cs.vacant[class], spare)
	}
	if i := slices.IndexFunc(cs.byHash[hash], func(c *callback) bool { return c.handle.Load() == delegate }); i >= 0 {
		return cs.byHash[hash][i]
	}
	if len(cs.byHash) >= cs.sweepAt {
		cs.sweep()
	}
	if len(cs.vacant[class]) == 0 {
		return nil
	}
	c := cs.vacant[class][0]
	cs.vacant[class], cs.byHash[hash] = cs.vacant[class][1:], append(cs.byHash[hash], c)
	t.Heap.WriteRef(c.handle, delegate)
	return c
}

// sweep finds the callbacks whose delegates have been collected.
func (cs *callbacks) sweep() {
	const leastSweep = 64
	for hash, list := range cs.byHash {
		cs.byHash[hash] = slices.DeleteFunc(list, func(c *callback) bool {
			if c.handle.Load() == 0 {
				cs.vacant[c.class] = append(cs.vacant[c.class], c)
			}
			return c.handle.Load() == 0
		})
		if len(cs.byHash[hash]) == 0 {
			delete(cs.byHash, hash)
		}
	}
	cs.sweepAt = max(2*len(cs.byHash), leastSweep)
}

// forget drops the callbacks of a class that is being unloaded. Stubs may still read their exports.
func (cs *callbacks) forget(class *types.Type) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.sweep()
	delete(cs.vacant, class)
	maps.DeleteFunc(cs.byEntry, func(_ native.Addr, c *callback) bool { return c.class == class })
}

func (cs *callbacks) delegateAt(entry native.Addr) abi.Object {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byEntry[entry]; c != nil {
		return c.handle.Load()
	}
	return 0
}

func delegateFor(t *vm.Thread, function native.Addr, class *types.Type) abi.Object {
	if function == 0 {
		return 0
	}
	if original := vm.State[state](t.Guest).callbacks.delegateAt(function); original != 0 {
		return original
	}
	if !class.IsDelegate() {
		t.Throw("System.ArgumentException", "A function pointer cannot become a '%s', which has no signature.", class.FullName())
	}
	// The address that a managed method's handle gives is no C function.
	if m := t.MethodAt(function); m != nil && m.IsStatic() && !vm.IsUnmanagedCallersOnly(m) {
		delegate := t.New(class)
		t.BindDelegate(delegate, 0, m)
		return delegate
	}
	code, delegate := t.Entry(delegateCaller(t.Guest, class)).Addr, t.New(class)
	t.Heap.WriteRef(delegate+abi.DelegateTarget, delegate)
	(delegate + abi.DelegateCode).Store(code)
	(delegate + abi.DelegateAux).Store(function)
	(delegate + abi.DelegateInvocationCount).Store(callsC)
	return delegate
}

// delegateCaller returns the Code of a class's delegates that call C.
func delegateCaller(g *vm.Guest, class *types.Type) *types.Method {
	return cached(&vm.State[state](g).callers, class.Unit, class, func() *types.Method {
		invoke := vm.InvokeMethod(class)
		return g.NewDeferredStub(class, "<CallC>", invoke.Sig(), func() *types.Body {
			return indirectBody(g, class, invokedBy(invoke), 1, func(s *stub) {
				s.Emit("ldarg.0; ldfld $", g.CoreType("System.Delegate").Field("_methodPtrAux"))
			})
		})
	})
}

// delegateCallback returns the Code of a class's callbacks, whose Argument is the handle.
func delegateCallback(t *vm.Thread, class *types.Type) *types.Method {
	g := t.Guest
	return cached(&vm.State[state](g).callbackStubs, class.Unit, class, func() *types.Method {
		class.Unit.OnFree(func() { vm.State[state](g).callbacks.forget(class) })
		invoke := vm.InvokeMethod(class)
		newStub(g, class, invokedBy(invoke), true).check(t) // for C could not take the exception
		collected := g.NewFunc(class, "<Collected>", g.Loader.NewSignature(nil, nil), func(c *vm.Call) {
			c.Fatal(vm.ErrFailFast, "Process terminated.\nA callback was made on a garbage collected delegate of type '"+
				class.Module.Name+"!"+class.FullName()+"::Invoke'.")
		})
		return callbackStub(g, invoke, func() function { return invokedBy(invoke) }, func(s *stub) {
			s.Emit("ldarg.1; ldind.ref; dup; brtrue alive; call $; alive:", collected)
		})
	})
}
