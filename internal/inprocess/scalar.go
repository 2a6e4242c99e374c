package inprocess

import (
	"context"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/marshal"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A ScalarMethod takes and gives only numbers and bools.
type ScalarMethod struct {
	engine *Engine
	cell   native.Addr
	layout *abi.Call
}

// Scalar implements engine.Engine.
func (e *Engine) Scalar(assembly int, name string, shape engine.Shape) (engine.ScalarFunc, error) {
	f, err := e.ScalarMethod(assembly, name, shape)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, args engine.Words) (uint64, error) { return f.Call(ctx, &args) }, nil
}

// ScalarMethod is Scalar for a caller in this process. A direct call need not copy its arguments to keep them off the heap.
func (e *Engine) ScalarMethod(assembly int, name string, shape engine.Shape) (*ScalarMethod, error) {
	f := &ScalarMethod{engine: e}
	err := e.inspect(func() error {
		m, err := marshal.Scalars(e.library.program(assembly), name, shape.Args, shape.Result)
		if err == nil {
			f.cell, f.layout = e.vm.Cell(m).Addr, m.Sig().Call()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Call is Engine.call, but puts off whatever it can until the guest asks for a service, which it seldom does.
func (f *ScalarMethod) Call(ctx context.Context, args *engine.Words) (uint64, error) {
	e := f.engine
	if ctx.Err() != nil || e.callers.inGoHere() != nil {
		return f.callSlowly(ctx, args)
	}
	c, err := e.begin(ctx)
	if err != nil {
		return 0, err
	}
	if !c.thread.Undisturbed() {
		e.release(c)
		return f.callSlowly(ctx, args)
	}
	result, returned := c.thread.Begin(f.cell.Load(), f.layout, args[:])
	if !returned {
		return f.finish(c)
	}
	if s := c.scope; !e.release(c) {
		s.retire()
	}
	return result, nil
}

func (f *ScalarMethod) finish(c *caller) (result uint64, err error) {
	err = f.engine.conduct(c, func(*vm.Thread) (*task, error) {
		result = c.thread.Finish(f.layout)
		return nil, nil
	})
	return result, err
}

func (f *ScalarMethod) callSlowly(ctx context.Context, args *engine.Words) (result uint64, err error) {
	var words [engine.MaxScalars]native.Addr
	for i, word := range args {
		words[i] = native.Addr(word)
	}
	err = f.engine.call(ctx, func(t *vm.Thread) (*task, error) {
		result = uint64(t.InvokeAt(f.cell.Load(), f.layout, words[:]...)[0])
		return nil, nil
	})
	return result, err
}

// RegisterScalar implements engine.Engine.
func (e *Engine) RegisterScalar(library, name string, shape engine.Shape, f engine.ScalarFunc) error {
	return e.register(library, name, func(m *types.Method) vm.Func {
		if !marshal.TakesScalars(m, shape.Args, shape.Result) {
			return func(c *vm.Call) {
				c.Throw("System.InvalidCastException", "The Go function behind %s takes %v and gives %v.", m, shape.Args, shape.Result)
			}
		}
		return func(call *vm.Call) {
			call.Brief()
			var args engine.Words
			for i := range shape.Args {
				args[i] = uint64(call.Addr(i))
			}
			c := e.callers.of(call.Thread)
			ctx := e.briefContext(c)
			e.callHost(ctx, c, func() error {
				result, err := f(ctx, args)
				call.Return(native.Addr(result))
				return err
			})
		}
	})
}

// briefContext spares the thread of the call itself a lock, and making a context for the Timeout.
func (e *Engine) briefContext(c *caller) context.Context {
	s := e.ambient.scopeOf(c)
	if s != nil && s == c.scope {
		return s.ctx
	}
	return e.context(s)
}
