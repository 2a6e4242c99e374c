package ilk

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// functions holds the Go functions that the guest can call.
type functions struct {
	mu      sync.Mutex
	imports map[importName]func(*types.Method) vm.Func
	// delegated has, by its weak handle, the function behind each delegate's target.
	delegated map[native.Addr]reflect.Value
	sweepAt   int
	invokers  map[*types.Type]*types.Method
}

type importName struct{ library, entryPoint string }

var contextType, errorType = reflect.TypeFor[context.Context](), reflect.TypeFor[error]()

// Register makes fn the function that the guest declares with
// [DllImport(library)] under the given name. Do it before the guest first uses that.
//
// fn may take a context.Context first, which is that of the call in progress,
// and may return an error last. The rest cross as in [Assembly.Call]; a ref or
// out parameter is a pointer, and changes to a slice of numbers are copied
// back, unless reading it may have rounded them. An error or a panic is thrown as
// an ApplicationException, except that an [*Exception] is thrown again as itself.
// fn may call into the guest.
func (rt *Runtime) Register(library, name string, fn any) error {
	f := reflect.ValueOf(fn)
	if f.Kind() != reflect.Func || f.IsNil() {
		return fmt.Errorf("cannot register %s: a %T is no function", name, fn)
	}
	if err := checkFunction(f.Type(), f.Type().NumIn()-contextParams(f.Type())); err != nil {
		return fmt.Errorf("cannot register %s: %w", name, err)
	}
	return rt.register(library, name, func(*types.Method) vm.Func {
		return func(c *vm.Call) { rt.callFunction(c, f) }
	})
}

func (rt *Runtime) register(library, name string, bind func(*types.Method) vm.Func) error {
	fs := &rt.functions
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.imports[importName{library, name}] != nil {
		return fmt.Errorf("%s of %s is registered already", name, library)
	}
	if fs.imports == nil {
		fs.imports = map[importName]func(*types.Method) vm.Func{}
	}
	fs.imports[importName{library, name}] = bind
	return nil
}

func (rt *Runtime) bindImport(library, entryPoint string, m *types.Method) vm.Func {
	rt.functions.mu.Lock()
	bind := rt.functions.imports[importName{library, entryPoint}]
	rt.functions.mu.Unlock()
	if bind == nil {
		return nil
	}
	return bind(m)
}

func contextParams(f reflect.Type) int { return int(vm.Bool(f.NumIn() > 0 && f.In(0) == contextType)) }

func errorResults(f reflect.Type) int {
	return int(vm.Bool(f.NumOut() > 0 && f.Out(f.NumOut()-1) == errorType))
}

func checkFunction(f reflect.Type, params int) error {
	if f.IsVariadic() || f.NumOut()-errorResults(f) > 1 {
		return fmt.Errorf("%s is variadic or has several results", f)
	}
	if last := f.NumOut() - 1; last >= 0 && f.Out(last).Kind() == reflect.Pointer && f.Out(last).Implements(errorType) {
		return fmt.Errorf("%s must declare its last result as error", f)
	}
	if f.NumIn()-contextParams(f) != params {
		return fmt.Errorf("%s does not take %d arguments", f, params)
	}
	return nil
}

// errGoexit ends a runtime that has lost a thread, and whatever locks that held.
var errGoexit = fmt.Errorf("%w: a Go function that it called ended the goroutine", ErrCrashed)

// callGo runs f with the thread parked, and throws its error or panic.
func (rt *Runtime) callGo(c *vm.Call, f func(context.Context) error) {
	owner, own := c.Host.(*caller)
	if !own {
		owner = rt.callers.attach(c.Thread)
		owner.ctx = rt.context()
		defer owner.vacate()
	}
	err := errGoexit
	c.Blocking(func() {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic in Go: %v", r)
			} else if err == errGoexit { //nolint:errorlint // it says that f has not returned
				c.Terminate(err)
			}
		}()
		err = f(owner.ctx)
	})
	if err == nil {
		return
	}
	if e, ok := errors.AsType[*Exception](err); ok && e != nil && e.object != nil {
		if thrown, err := e.object.target(rt); err == nil {
			c.ContinueTrace = true
			c.ThrowObject(thrown)
		}
	}
	c.Throw("System.ApplicationException", "%s", err)
}

// callFunction serves a call to f. The guest's `this`, if any, is not passed.
func (rt *Runtime) callFunction(c *vm.Call, f reflect.Value) {
	v, sig := converter{rt: rt, Thread: c.Thread}, c.Method.Sig()
	check := func(err error) {
		if err != nil {
			c.Throw("System.InvalidCastException", "Cannot call the Go function behind %s: %s.", c.Method, err)
		}
	}
	check(checkFunction(f.Type(), len(sig.Params)))
	first, this := contextParams(f.Type()), int(vm.Bool(sig.HasThis))
	in := make([]reflect.Value, f.Type().NumIn())
	for i, param := range sig.Params {
		in[first+i] = reflect.New(f.Type().In(first + i)).Elem()
		check(v.readArgument(c, this+i, param, in[first+i]))
	}
	var out []reflect.Value
	rt.callGo(c, func(ctx context.Context) error {
		if first == 1 {
			in[0] = reflect.ValueOf(ctx)
		}
		if out = f.Call(in); errorResults(f.Type()) == 0 {
			return nil
		}
		err, _ := out[len(out)-1].Interface().(error)
		out = out[:len(out)-1]
		return err
	})
	for i, param := range sig.Params {
		check(v.writeBack(c, this+i, param, in[first+i]))
	}
	if sig.Result != c.Loader.Known.Void {
		if len(out) == 0 {
			check(errors.New("it returns nothing"))
		}
		cell, err := v.toGuest(out[0], sig.Result)
		check(err)
		c.ReturnBoxed(cell)
	}
}

func (v converter) readArgument(c *vm.Call, arg int, param *types.Type, into reflect.Value) error {
	switch {
	case param.Kind == types.ByRef && into.Kind() == reflect.Pointer && into.Type() != objectType:
		into.Set(reflect.New(into.Type().Elem()))
		if param.Elem.IsReference() && c.Addr(arg).Load() == 0 {
			return nil // as an out parameter starts
		}
		return v.loadInto(c.Addr(arg), param.Elem, into.Elem())
	case param.Kind == types.ByRef || param.IsByRefLike():
		return fmt.Errorf("cannot store a %s in a %s", param, into.Type())
	case param.IsReference():
		return v.fromGuest(c.Object(arg), into)
	}
	return v.fromGuest(c.Boxed(arg, boxType(v.Loader, param)), into)
}

func (v converter) writeBack(c *vm.Call, arg int, param *types.Type, value reflect.Value) error {
	if param.Kind == types.ByRef {
		return v.update(value, param.Elem, func() native.Addr { return c.Addr(arg) })
	}
	if param.Kind == types.Vector && value.Kind() == reflect.Slice && value.Len() > 0 && returnsIntact(govalue.ScalarOf(param.Elem), value.Index(0)) {
		return v.fill(value, param.Elem, func() abi.Object { return c.Object(arg) })
	}
	return nil
}

// returnsIntact reports whether a number or bool of the type guest, which may be
// nil, is unchanged by a trip through a variable like value.
func returnsIntact(guest reflect.Type, value reflect.Value) bool {
	if guest != nil && value.CanFloat() {
		return reflect.Zero(guest).CanFloat() && value.Type().Size() >= guest.Size()
	}
	return guest != nil && (value.CanInt() || value.CanUint() || value.Kind() == reflect.Bool)
}
