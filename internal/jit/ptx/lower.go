package ptx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/isa"
	"github.com/ilk/ilk/internal/types"
)

// lower adapts to a GPU what the importer has added to the function, and reports whether there was any.
func (c *compilation) lower() bool {
	changed := c.dropHandlers()
	for _, slot := range c.f.Slots {
		// Nothing moves, and no call is a jump.
		if slot.Pinned || slot.Home != 0 {
			slot.Pinned, slot.Exposed, slot.Home, changed = false, false, 0, true
		}
	}
	changed = c.lowerThrows() || changed
	for _, b := range c.f.Blocks {
		for _, v := range slices.Clone(b.Values) {
			changed = c.lowerValue(v) || changed
		}
	}
	return changed
}

// dropHandlers leaves each finally its normal path only: a thread that fails ends there and then.
func (c *compilation) dropHandlers() bool {
	if len(c.f.Regions) == 0 {
		return false
	}
	for _, r := range c.f.Regions {
		if r.Kind != codeinfo.Finally {
			c.refuse(r.Handler.Values[0], "catch exceptions")
		}
	}
	for _, b := range c.f.Blocks {
		b.Region = nil
	}
	return c.f.RemoveUnreachable()
}

func (c *compilation) lowerValue(v *ir.Value) bool {
	switch v.Op {
	case ir.Call:
		return c.lowerCall(v)
	case ir.InitType:
		// All that such an initializer can matter to is static fields, whose use is refused.
		if t := v.Symbol().Of.(*types.Type); t.BeforeFieldInit() || t == t.Module.GlobalType() {
			remove(v)
			return true
		}
	case ir.Load:
		if a := v.Args[0]; a.Op == ir.Symbol {
			if field, _ := a.Symbol().Of.(*types.Field); field != nil && field.Name == "IsLittleEndian" && field.Owner.IsCore("System", "BitConverter") {
				v.Replace(c.f.Const(abi.I32, 1))
				return true
			}
		}
	}
	return false
}

func remove(v *ir.Value) {
	v.Block.Values = slices.DeleteFunc(v.Block.Values, func(w *ir.Value) bool { return w == v })
	v.Block = nil
}

func (c *compilation) lowerCall(v *ir.Value) bool {
	// Any callee may come to a barrier.
	v.Flags |= ir.Convergent
	m, _ := v.Callee().Method.(*types.Method)
	if m == nil {
		return false
	}
	switch name, table := primitiveOf(m), c.rt.TableOf(m); {
	case table != nil:
		c.replaceCall(v, c.f.SymbolAddr(&c.tableFor(m, m.Name, table).symbol))
	case name == sharedArea:
		return c.lowerSharedArea(v, m.Args[0])
	case name != "":
		c.lowerInstruction(v, rowNamed(name))
	default:
		return false
	}
	return true
}

// replaceCall removes a call, whose results become the given values.
func (c *compilation) replaceCall(call *ir.Value, results ...*ir.Value) {
	for _, v := range call.Block.Values {
		if v.Op == ir.Result && v.Args[0] == call {
			v.Replace(results[v.Int])
		}
	}
	remove(call)
}

// lowerSharedArea waits until the length has folded. Each call in the IL has an area, however often it is inlined.
func (c *compilation) lowerSharedArea(call *ir.Value, element *types.Type) bool {
	length := call.Args[0].Resolved()
	if length.Op != ir.Const || length.Int <= 0 {
		return false
	}
	at := traceOf(&c.f, call.Pos)[0]
	area := c.variableFor(at, inShared, "shared", at.Method.Name)
	area.size = max(area.size, int(length.Int)*int(element.Shape().Size))
	c.replaceCall(call, c.f.SymbolAddr(&area.symbol), length)
	return true
}

// lowerInstruction turns a call into a value whose kind and flags follow from the row's effects.
func (c *compilation) lowerInstruction(call *ir.Value, r *row) {
	insert := func(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
		v, b := c.f.NewValue(op, t, args...), call.Block
		v.Pos, v.Block, b.Values = call.Pos, b, slices.Insert(b.Values, slices.Index(b.Values, call), v)
		return v
	}
	result := call.Callee().Method.(*types.Method).Sig().Result.Scalar()
	// An exchange of floats is one of their bits.
	asBits := result.IsFloat() && r.classes[0] != classOf(result)
	t, args := result, slices.Clone(call.Args)
	if asBits {
		t = ir.IntegerOfSize(int64(result.Size()))
		for i, a := range args[1:] {
			args[1+i] = insert(ir.Bitcast, t, a)
		}
	}
	v := insert(ir.Intrinsic, t, args...)
	switch v.Int = int64(r.opcode); {
	case r.Is(isa.Convergent):
		v.Flags = ir.Convergent
	case !r.Is(isa.SideEffects):
		v.Op, v.Flags = ir.Machine, ir.NonNegative
	}
	if asBits {
		v = insert(ir.Bitcast, result, v)
	}
	c.replaceCall(call, v)
}

// sharedArea is the one primitive that is no row.
const sharedArea = "Shared"

// primitiveOf returns the name of the row that a method of Ilk.Gpu stands for, or "".
func primitiveOf(m *types.Method) string {
	if m.Owner.Module.Name != gpulib.Name || m.Owner.Namespace != gpulib.Name {
		return ""
	}
	result := m.Sig().Result.Scalar()
	switch owner := m.Owner.Name; owner {
	case "ThreadIndex", "BlockIndex", "BlockSize", "GridSize":
		register := map[string]string{"ThreadIndex": "tid", "BlockIndex": "ctaid", "BlockSize": "ntid", "GridSize": "nctaid"}[owner]
		return "Read." + register + "." + strings.ToLower(strings.TrimPrefix(m.Name, "get_"))
	case "Block":
		return map[string]string{"Barrier": "barrier.sync", "Shared": sharedArea}[m.Name]
	case "Fence":
		return map[string]string{"Block": "fence.sc.cta", "Device": "fence.sc.gpu", "System": "fence.sc.sys"}[m.Name]
	case "Warp":
		// The other overloads are IL over these.
		if result == abi.I32 {
			return map[string]string{
				"get_Lane": "Read.laneid", "Shuffle": "shfl.sync.idx.b32", "ShuffleUp": "shfl.sync.up.b32",
				"ShuffleDown": "shfl.sync.down.b32", "ShuffleXor": "shfl.sync.bfly.b32",
			}[m.Name]
		}
	case "Atomic":
		operation := map[string]string{
			"Add": "add.u", "Min": "min.s", "Max": "max.s", "And": "and.b", "Or": "or.b", "Xor": "xor.b",
			"Exchange": "exch.b", "CompareExchange": "cas.b",
		}[m.Name]
		if m.Name == "Add" && result.IsFloat() {
			operation = "add.f"
		}
		if operation != "" {
			return fmt.Sprint("atom.", operation, 8*result.Size())
		}
	}
	return ""
}
