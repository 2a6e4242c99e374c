package ilk

import (
	"reflect"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// newDelegate makes a delegate whose target is a box that holds a weak handle
// to itself. When the box dies, f can be forgotten.
func (rt *Runtime) newDelegate(t *vm.Thread, class *types.Type, f reflect.Value) abi.Object {
	target := t.New(t.Loader.Known.IntPtr)
	t.Keep(&target)
	delegate := t.New(class)
	handle := t.NewHandle(heap.WeakTrackResurrection, target)
	(target + abi.FieldsOffset).Store(handle)
	t.BindDelegate(delegate, target, rt.addDelegated(handle, class, f))
	return delegate
}

// addDelegated returns the method that calls the functions behind a type's delegates.
func (rt *Runtime) addDelegated(handle native.Addr, class *types.Type, f reflect.Value) *types.Method {
	fs := &rt.functions
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.delegated == nil {
		fs.delegated, fs.invokers = map[native.Addr]reflect.Value{}, map[*types.Type]*types.Method{}
	}
	if len(fs.delegated) >= fs.sweepAt {
		for dead := range fs.delegated {
			if dead.Load() == 0 {
				delete(fs.delegated, dead)
				rt.vm.Heap.FreeHandle(dead)
			}
		}
		fs.sweepAt = 2*len(fs.delegated) + 64
	}
	if fs.delegated[handle] = f; fs.invokers[class] == nil {
		sig, object := vm.InvokeMethod(class).Sig(), rt.vm.Loader.Known.Object
		fs.invokers[class] = rt.vm.NewFunc(object, "<Go>", rt.vm.Loader.NewSignature(object, sig.Result, sig.Params...), func(c *vm.Call) {
			fs.mu.Lock()
			f := fs.delegated[(c.Object(0) + abi.FieldsOffset).Load()]
			fs.mu.Unlock()
			rt.callFunction(c, f)
		})
	}
	return fs.invokers[class]
}
