package ptx

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// refuse ends the compilation because of v. The text goes on from "a GPU cannot".
func (c *compilation) refuse(v *ir.Value, format string, args ...any) {
	trace := traceOf(&c.f, v.Pos)
	for fn := c.current; len(fn.callers) > 0; fn = fn.callers[0].from {
		trace = append(trace, fn.callers[0].at...)
	}
	panic(newRefusal(fmt.Sprintf(format, args...), trace))
}

func (c *compilation) refuseEntry(format string, args ...any) {
	panic(newRefusal(fmt.Sprintf(format, args...), Trace{{Method: c.current.method}}))
}

// checkEntry refuses a method that the outside cannot call.
func (c *compilation) checkEntry() {
	m := c.current.method
	if m.IsOpen() {
		c.refuseEntry("run a generic method without its type arguments")
	}
	for _, t := range m.Sig().Arguments() {
		if t.Kind == types.Vector && !holdsObjects(t.Elem) {
			c.refuseEntry("be passed an array; take a Span<%v> in place of the %v", t.Elem, t)
		}
		if holdsObjects(t) {
			c.refuseEntry("be passed objects, as in %v", t)
		}
	}
	if result := m.Sig().Result; holdsObjects(result) {
		c.refuseEntry("return objects, as in %v", result)
	}
	if params := layOutParams(m); len(params) > 0 && c.current.isKernel() {
		if last := params[len(params)-1]; last.Offset+last.Size > maxParamBytes {
			c.refuseEntry("be passed %d bytes of arguments; the most is %d", last.Offset+last.Size, maxParamBytes)
		}
	}
}

// checkBody refuses the first thing that optimizing has left, and that needs the host.
func (c *compilation) checkBody() {
	for _, b := range c.f.Blocks {
		for _, v := range b.Values {
			c.checkValue(v)
			for i, a := range v.Args {
				if a.Op != ir.Symbol || c.variableOf(a) != nil {
					continue
				}
				if v.Op == ir.Phi {
					v = b.Preds[i].Last()
				}
				c.refuseSymbol(v, a.Symbol())
			}
		}
	}
}

func (c *compilation) checkValue(v *ir.Value) {
	switch v.Op {
	case ir.New, ir.NewArray:
		c.refuse(v, "allocate an object, here of type %v", v.Symbol().Of)
	case ir.InitType:
		c.refuse(v, "run the static constructor of %v", v.Symbol().Of)
	case ir.Thread:
		c.refuse(v, "use a thread-static field, or the current thread")
	case ir.AtomicAdd, ir.AtomicSwap, ir.AtomicCompareSwap:
		if v.Mem.Size() < abi.I32.Size() {
			c.refuse(v, "exchange fewer than 4 bytes atomically")
		}
	case ir.Call:
		c.checkCall(v)
	}
}

func (c *compilation) checkCall(v *ir.Value) {
	callee := v.Callee()
	m, _ := callee.Method.(*types.Method)
	switch {
	case callee.Dispatch == ir.Indirect:
		c.refuse(v, "call through a function pointer")
	case callee.Dispatch != ir.Direct:
		c.refuse(v, "make a virtual call of %v; a struct as a type argument needs none", m)
	case primitiveOf(m) == sharedArea:
		c.refuse(v, "set aside shared memory unless its length is a positive constant")
	case c.rt.Body(m) == nil:
		c.refuse(v, "call %v, which only the host implements", m)
	}
}

func (c *compilation) refuseSymbol(user *ir.Value, s *codeinfo.Symbol) {
	switch s.Kind {
	case codeinfo.SymbolStatic:
		c.refuse(user, "use the static field %v; a constant, a parameter or a ReadOnlySpan property can take its place", s.Of)
	case codeinfo.SymbolEntry:
		c.refuse(user, "take the address of %v", s.Of)
	case codeinfo.SymbolObject:
		c.refuse(user, "use an object, here %v", s.Of)
	default:
		c.refuse(user, "look at the type %v while it runs", s.Of)
	}
}
