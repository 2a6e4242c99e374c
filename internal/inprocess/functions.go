package inprocess

import (
	"context"
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

type importName struct{ library, entryPoint string }

// An importer makes the function behind a [DllImport].
type importer func(*types.Method) vm.Func

// Register implements engine.Engine.
func (e *Engine) Register(library, name, signature string, f plain.Func) error {
	return e.register(library, name, func(m *types.Method) vm.Func { return e.marshal.Import(signature, f, m) })
}

func (e *Engine) register(library, name string, bind importer) error {
	if _, taken := e.imports.LoadOrStore(importName{library, name}, bind); taken {
		return fmt.Errorf("%s of %s is registered already", name, library)
	}
	return nil
}

func (e *Engine) bindImport(library, entryPoint string, m *types.Method) vm.Func {
	if bind, ok := e.imports.Load(importName{library, entryPoint}); ok {
		return bind.(importer)(m)
	}
	return nil
}

// errGoexit ends a runtime that has lost a thread, and whatever locks that held.
var errGoexit = fmt.Errorf("%w: a Go function that it called ended the goroutine", vm.ErrCrashed)

// callHost runs f, which is given ctx, with the thread parked, and throws its error or panic.
func (e *Engine) callHost(ctx context.Context, c *caller, f func() error) {
	t, err, given := c.thread.Thread, errGoexit, c.given
	c.given = ctx
	t.Blocking(func() {
		defer func(goroutine uintptr) {
			c.swapGoroutine(goroutine)
			if r := recover(); r != nil {
				err = fmt.Errorf("panic in Go: %v", r)
			} else if err == errGoexit { //nolint:errorlint // it says that f has not returned
				t.Terminate(err)
			}
		}(c.swapGoroutine(native.Goroutine()))
		err = f()
	})
	c.given = given
	if err != nil {
		e.throw(t, err)
	}
}

// environment is the engine as package marshal sees it.
type environment struct{ *Engine }

func (e environment) Program(number int) *host.Program { return e.library.program(number) }

func (e environment) NewHandle(t *vm.Thread, o abi.Object) plain.Handle { return e.handles.add(t, o) }

func (e environment) Target(h plain.Handle) (abi.Object, error) { return e.handles.target(h) }

func (e environment) Token(t *vm.Thread) abi.Object {
	if s := e.ambient.scopeOf(e.callers.of(t)); s != nil {
		return s.tokenSource(t)
	}
	return 0
}

func (e environment) CallHost(call *vm.Call, f plain.Func, in, out *plain.Message) {
	c := e.callers.of(call.Thread)
	ctx := e.context(e.ambient.scopeOf(c))
	e.callHost(ctx, c, func() error { return f(ctx, in, out) })
}
