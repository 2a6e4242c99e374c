package ptx

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// someException is reported where the class cannot be told.
const someException = "System.Exception"

// An ending is how a path fails.
type ending struct {
	exception string
	pos       ir.Pos
}

// lowerThrows finds the blocks from which every path throws. They run up to the
// first thing that needs the host, such as making the message, and then fault.
func (c *compilation) lowerThrows() (changed bool) {
	var g ir.Graph
	g.Compute(&c.f)
	endings := map[*ir.Block]ending{}
	for _, b := range slices.Backward(g.Order) {
		if b.Last().Op == ir.Unreachable {
			endings[b] = c.endingOf(b)
		} else if e, ok := commonEnding(b, endings); ok {
			endings[b] = e
		}
	}
	for _, b := range g.Order {
		e, doomed := endings[b]
		if !doomed {
			continue
		}
		if first := slices.IndexFunc(b.Values, c.needsHost); first >= 0 {
			c.faultAt(b, first, e)
			changed = true
		}
	}
	if changed {
		c.f.RemoveUnreachable()
	}
	return changed
}

func commonEnding(b *ir.Block, endings map[*ir.Block]ending) (common ending, ok bool) {
	for i, succ := range b.Succs {
		switch e, doomed := endings[succ]; {
		case !doomed:
			return common, false
		case i == 0:
			common = e
		case e.exception != common.exception:
			common = ending{someException, b.Last().Pos}
		}
	}
	return common, len(b.Succs) > 0
}

// needsHost reports whether v, on a path that throws, is a part of making the exception.
func (c *compilation) needsHost(v *ir.Value) bool {
	switch v.Op {
	case ir.Phi:
		return false
	case ir.Call:
		m, _ := v.Callee().Method.(*types.Method)
		if m == nil || holdsObjects(m.Sig().Result) || slices.ContainsFunc(m.Sig().Arguments(), holdsObjects) {
			return true
		}
		return v.Block.Last().Op == ir.Unreachable && v == lastEffect(v.Block) && inLibrary(m)
	case ir.New, ir.NewArray:
		return true
	}
	return slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return a.Op == ir.Symbol && a.Symbol().Kind == codeinfo.SymbolObject })
}

func (c *compilation) faultAt(b *ir.Block, index int, e ending) {
	for len(b.Succs) > 0 {
		b.RemoveEdge(len(b.Succs) - 1)
	}
	for _, v := range b.Values[index:] {
		v.Block = nil
	}
	b.Values, b.Cold = b.Values[:index], b != c.f.Entry()
	fault := b.Append(c.f.NewValue(ir.Intrinsic, abi.Void))
	fault.Int, fault.Aux, fault.Pos = int64(rowNamed("Fault").opcode), codeinfo.Name(e.exception), e.pos
	b.Append(c.f.NewValue(ir.Unreachable, abi.Void)).Pos = e.pos
}

// lastEffect returns the call or the fault that an Unreachable follows.
func lastEffect(b *ir.Block) *ir.Value {
	for _, v := range slices.Backward(b.Values) {
		if v.Op == ir.Call || v.Op == ir.Intrinsic {
			return v
		}
	}
	return b.Last()
}

func (c *compilation) endingOf(b *ir.Block) ending {
	v := lastEffect(b)
	e := ending{someException, v.Pos}
	var class *types.Type
	switch aux := v.Aux.(type) {
	case codeinfo.Name:
		e.exception = string(aux)
	case *ir.Callee:
		switch m, _ := aux.Method.(*types.Method); m {
		case nil:
		case c.rt.Helper(importer.Throw):
			class = c.classOfException(v.Args[0].Resolved())
		case c.rt.Helper(importer.ThrowCast):
			e.exception = "System.InvalidCastException"
		default:
			class = c.thrownBy(m, maxHelperDepth)
		}
	}
	if class != nil {
		e.exception = class.FullName()
	}
	return e
}

func (c *compilation) classOfException(v *ir.Value) *types.Type {
	switch v.Op {
	case ir.New:
		return v.Symbol().Of.(*types.Type)
	case ir.Result:
		if m, ok := v.Args[0].Callee().Method.(*types.Method); ok {
			return c.thrownBy(m, maxHelperDepth)
		}
	}
	return nil
}

// maxHelperDepth is how many methods deep the making of an exception is followed.
const maxHelperDepth = 4

// thrownBy returns the class of the exception that a helper throws or returns, or nil if it has several.
func (c *compilation) thrownBy(m *types.Method, depth int) (class *types.Type) {
	body := c.rt.Body(m)
	if body == nil || depth == 0 {
		return nil
	}
	var last *types.Method
	for offset := 0; offset < len(body.Code); {
		in, err := cil.Decode(body.Code, offset)
		if err != nil {
			return nil
		}
		if offset = in.Next; in.Op != cil.Newobj && in.Op != cil.Call {
			continue
		}
		var made *types.Type
		if last = body.Tokens.Method(in.Token()); in.Op == cil.Newobj && isException(last.Owner) {
			made = last.Owner
		} else if isException(last.Sig().Result) {
			made = c.thrownBy(last, depth-1)
		}
		if made != nil && class != nil && made != class {
			return nil
		} else if made != nil {
			class = made
		}
	}
	if class == nil && last != nil {
		return c.thrownBy(last, depth-1)
	}
	return class
}

func isException(t *types.Type) bool {
	return t.Kind == types.Class && t.AncestorOf(t.Loader().CoreType("System", "Exception")) != nil
}
