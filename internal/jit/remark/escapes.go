package remark

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt"
	"github.com/ilk/ilk/internal/types"
)

// objectOf returns the new object that v is, or is an address within; or nil.
func objectOf(v *ir.Value) *ir.Value {
	for v = v.Resolved(); v.Op == ir.Cast || v.Op == ir.Add && v.Type == abi.ByRef; {
		v = v.Args[0].Resolved()
	}
	if v.Op == ir.New || v.Op == ir.NewArray {
		return v
	}
	return nil
}

func (x *finder) allocation(v *ir.Value) {
	class, ok := v.Symbol().Of.(*types.Type)
	if !ok {
		return
	}
	kind := codeinfo.ObjectEscapes
	if class.IsValueType() {
		kind = codeinfo.BoxEscapes
	}
	x.add(kind, v, TypeName(class), x.whyAllocated(v, class))
}

func (x *finder) whyAllocated(object *ir.Value, class *types.Type) string {
	if class.HasFinalizer() {
		return "it has a finalizer"
	}
	var worst *ir.Value
	reason := ""
	for _, user := range x.users[object] {
		if how := escapeBy(user, object); how != "" && (worst == nil || user.Block.Weight > worst.Block.Weight) {
			worst, reason = user, how
		}
	}
	switch isArray := object.Op == ir.NewArray; {
	case reason != "":
		return reason
	case object.Flags&ir.Text != 0:
		return "it is a string"
	case isArray && object.Args[0].Op != ir.Const:
		return "its length is not a constant"
	case isArray && object.Args[0].Int*object.Int+abi.ElementsOffset > opt.MaxDissolvedBytes, object.Int > opt.MaxDissolvedBytes:
		return fmt.Sprintf("it is larger than %d bytes", opt.MaxDissolvedBytes)
	case isArray && slices.ContainsFunc(x.users[object], isIndexed):
		return "its elements are reached by an index that is not a constant"
	}
	return "it is used as an object, and not just for its fields"
}

func isIndexed(access *ir.Value) bool {
	return slices.ContainsFunc(access.Args, func(a *ir.Value) bool { return a.Op == ir.Add && a.Type == abi.ByRef && a.Args[1].Op != ir.Const })
}

// escapeBy says how a user lets go of an object, or is "" if it only reads or writes it.
func escapeBy(user, object *ir.Value) string {
	switch user.Op {
	case ir.Return:
		return "it is returned"
	case ir.Phi, ir.Select:
		return "a variable holds either it or another object, after a branch or from one turn of a loop to the next"
	case ir.Call, ir.TailCall:
		m, _ := user.Callee().Method.(*types.Method)
		switch {
		case m == nil:
			return "it is passed to a delegate or function pointer"
		case m.Hidden:
			return "it is passed to the runtime, as for a cast, a throw or a store into an array"
		}
		return "it is passed to " + MethodName(m) + ", which is not inlined"
	case ir.Store, ir.AtomicSwap, ir.AtomicCompareSwap:
		if objectOf(user.Args[1]) == object {
			return "it is stored in " + describePlace(user.Args[0].Resolved())
		}
	}
	return ""
}

func describePlace(address *ir.Value) string {
	switch address.Op {
	case ir.Symbol:
		if field, ok := address.Symbol().Of.(*types.Field); ok {
			return "the static field " + TypeName(field.Owner) + "." + field.Name
		}
	case ir.SlotAddr:
		return "a variable that a finally or catch clause uses, or whose address is taken"
	}
	if outer := objectOf(address); outer != nil {
		if class, ok := outer.Symbol().Of.(*types.Type); ok {
			return "a new " + TypeName(class) + ", which is on the heap too"
		}
	}
	return "a field or an array"
}
