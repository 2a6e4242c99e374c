package marshal

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// exported has the host's functions that the guest can call. Each stands behind an object whose only field is the table's.
type exported struct{ vm.WeakTable[plain.Func] }

// newObject returns an object of a class that stands for f.
func (e *exported) newObject(t *vm.Thread, class *types.Type, f plain.Func) abi.Object {
	return e.Add(t, t.New(class), abi.FieldsOffset, f)
}

// methodFor returns a method that calls the function behind its `this`.
func (b *Binder) methodFor(cb *callback) *types.Method {
	sig, e := cb.method.Sig(), &b.exported
	return b.rt.NewFunc(b.known.Object, "<Go>", b.rt.Loader.NewSignature(b.known.Object, sig.Result, sig.Params...), func(call *vm.Call) {
		cb.serve(call, e.Get(call.Object(0), abi.FieldsOffset))
	})
}

func (b *Binder) delegateIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if !to.IsDelegate() || to.IsAbstract() {
		return cannotUse(s, to)
	}
	cb, err := b.newCallback(s, vm.InvokeMethod(to))
	if err != nil {
		return err
	}
	p.cost = cb.cost(s)
	method := b.methodFor(cb)
	p.read = func(c *conversion) (cell, error) {
		place := c.Count()
		if place < 0 {
			return 0, nil
		}
		target := c.keep(b.exported.newObject(c.t, b.known.IntPtr, c.in.Funcs[place]))
		delegate := c.t.New(to)
		c.t.BindDelegate(delegate, *target, method)
		return delegate, nil
	}
	return nil
}

// cost prefers the delegate that uses the function's result, best as it is, and not in a task.
func (cb *callback) cost(s *plain.Shape) int {
	cost := oneIf(cb.task != nil) + oneIf(len(cb.params) != len(cb.method.Sig().Params))
	switch {
	case cb.result != nil:
		return cost + cb.result.cost
	case s.Elem != nil:
		return cost + 2*textFit
	}
	return cost
}
