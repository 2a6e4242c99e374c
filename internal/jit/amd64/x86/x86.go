// Package x86 expands the methods of System.Runtime.Intrinsics.X86 to the instructions that they name.
package x86

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/amd64/lower"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	x64 "github.com/ilk/ilk/internal/target/amd64"
	"github.com/ilk/ilk/internal/types"
)

// Expansion returns the code for a static method of an instruction set, or nil if the processor lacks the set.
func Expansion(m *types.Method) intrinsic.Expansion {
	if !isSupported(m.Owner) {
		return nil
	}
	// The length of the vectors is in the signature as well as in some names.
	if expand := expansions()[strings.ReplaceAll(strings.ReplaceAll(m.Name, "Vector128", "Vector"), "Vector256", "Vector")]; expand != nil {
		return expand
	}
	return lacking
}

func lacking(c *intrinsic.Call) bool {
	panic(fmt.Sprint("x86: there is no instruction for ", c.Method))
}

func isSupported(set *types.Type) bool {
	if set.Name == "X64" && set.Enclosing() != nil {
		set = set.Enclosing()
	}
	return set.Namespace == "System.Runtime.Intrinsics.X86" &&
		(slices.Contains(requiredSets, set.Name) || x64.HasAES && slices.Contains(optionalSets, set.Name))
}

// A call has the lane of its method's first parameter, and the type of vector of its result or else of that parameter.
type call struct {
	ir.Lanes
	call   *intrinsic.Call
	signed bool
}

// An expansion gives nil to decline. The result of a method that has none is ignored.
type expansion func(x call, args []*ir.Value) *ir.Value

var expansions = sync.OnceValue(func() intrinsic.Set {
	all := map[string]expansion{}
	for _, method := range methods {
		all[method.name] = firstThatFits(method.choices)
	}
	for _, r := range roundings {
		all[r.name] = firstThatFits(fmt.Sprintf("vround{lane}#%d", r.mode))
		all[r.name+"Scalar"] = firstThatFits(fmt.Sprintf("vround{scalar}#%d", r.mode))
	}
	for _, group := range []map[string]expansion{comparisons(), shifts(), accesses(), scalars()} {
		maps.Copy(all, group)
	}
	set := intrinsic.Set{"get_IsSupported": intrinsic.Constant(true), "CpuId": cpuID, "DivRem": divideWide}
	for names, compute := range all {
		set[names] = func(c *intrinsic.Call) bool {
			result := compute(newCall(c), c.Args)
			return result != nil && c.Return(result)
		}
	}
	return intrinsic.NewSet(set)
})

func newCall(c *intrinsic.Call) call {
	sig := c.Method.Sig()
	t, lane := intrinsic.VectorType(sig.Result), intrinsic.Lane{}
	if len(sig.Params) != 0 {
		if lane = elementOf(sig.Params[0]); t == abi.Void {
			t = intrinsic.VectorType(sig.Params[0])
		}
	}
	return call{c.Lanes(t, lane.Kind), c, lane.Signed}
}

func elementOf(t *types.Type) intrinsic.Lane {
	switch {
	case t.Kind == types.Pointer:
		return intrinsic.LaneOf(t.Elem)
	case len(t.Args) == 1:
		return intrinsic.LaneOf(t.Args[0])
	}
	return intrinsic.LaneOf(t)
}

func (x call) named(t ir.Type, name string, args ...*ir.Value) *ir.Value {
	return lower.Named(x.Builder, t, name, args...)
}

// done is the result of an expansion that has none.
func (x call) done() *ir.Value { return x.Int32(0) }

// spell fills in the placeholders that methods describes.
func (x call) spell(choices string) string {
	lane, packed, scalar := lower.Suffix(x.Lane), "dq", "?"
	if x.Lane.IsFloat() {
		packed, scalar = lane, "s"+lane[1:]
	}
	su, u, sz := "u", "u", "z"
	if x.signed {
		su, u, sz = "s", "", "s"
	}
	return strings.NewReplacer(
		"{lane}", lane, "{size}", lower.Suffix(x.Bits().Lane), "{packed}", packed, "{scalar}", scalar,
		"{su}", su, "{u}", u, "{sz}", sz, lane+":", "",
	).Replace(choices)
}

func firstThatFits(choices string) expansion {
	return func(x call, args []*ir.Value) *ir.Value {
		sig := x.call.Method.Sig()
		for choice := range strings.FieldsSeq(x.spell(choices)) {
			choice, swap := strings.CutPrefix(choice, "!")
			name, last, hasLast := strings.Cut(choice, "#")
			op, ok := asm.Find(name)
			if !ok || strings.Contains(op.Inputs(), "x") != slices.ContainsFunc(sig.Params, isVector) && len(args) > 1 {
				continue
			}
			x.loadPointers(op, args)
			if swap {
				args[0], args[1] = args[1], args[0]
			}
			inputs := slices.Clip(args)
			if n, _ := strconv.ParseInt(last, 10, 32); hasLast {
				inputs = append(inputs, x.Int32(n))
			}
			if inputs = fitted(op, inputs); inputs != nil {
				return x.resultOf(name, sig.Result, inputs)
			}
		}
		lacking(x.call)
		return nil
	}
}

func isVector(t *types.Type) bool { return intrinsic.VectorType(t) != abi.Void }

// fitted returns the arguments for op, or nil if they do not suit it. An
// operation on the lowest lane of one vector takes the other lanes from it too.
func fitted(op asm.Op, args []*ir.Value) []*ir.Value {
	inputs := op.Inputs()
	if op.Results() == "" {
		inputs += "i"
	}
	if len(args) == len(inputs)-1 && strings.HasPrefix(inputs, "xx") {
		args = slices.Concat(args[:1], args)
	}
	if len(args) != len(inputs) {
		return nil
	}
	for i, v := range args {
		if v.Type.InVectorRegister() != (inputs[i] == 'x') {
			return nil
		}
	}
	return args
}

// loadPointers replaces a pointer among args by as much as op reads there.
func (x call) loadPointers(op asm.Op, args []*ir.Value) {
	for i, t := range x.call.Method.Sig().Params {
		if t.Kind != types.Pointer {
			continue
		}
		kind := [...]abi.Kind{1: abi.U8, 2: abi.U16, 4: abi.I32, 8: abi.I64, 16: abi.V128}[op.BytesRead(x.Type)]
		args[i] = x.Load(kind, args[i], 0, ir.Faults)
		if op.Inputs()[i] == 'x' {
			args[i] = x.Half().View(args[i])
		}
	}
}

func (x call) resultOf(name string, result *types.Type, args []*ir.Value) *ir.Value {
	switch kind := result.Scalar(); kind {
	case abi.Void:
		return x.named(x.Type, name, args...)
	case abi.F32:
		return x.Op(ir.Bitcast, kind, x.named(abi.I32, name, args...))
	default:
		return x.named(kind.Widened(), name, args...)
	}
}

func shifts() map[string]expansion {
	shift := func(direction string) expansion {
		return func(x call, args []*ir.Value) *ir.Value {
			if args[1].Type == abi.V128 {
				return x.named(x.Type, "vps"+direction+lower.Suffix(x.Lane), args...)
			}
			return lower.Shift(x.Lanes, direction, args[0], args[1])
		}
	}
	return map[string]expansion{"ShiftLeftLogical": shift("ll"), "ShiftRightLogical": shift("rl"), "ShiftRightArithmetic": shift("ra")}
}

func comparisons() map[string]expansion {
	set := map[string]expansion{"Compare": withMode(firstThatFits("vcmp{lane}")), "CompareScalar": withMode(firstThatFits("vcmp{scalar}"))}
	ofIntegers := map[string]string{"Equal": " vpcmpeq{lane}", "GreaterThan": " vpcmpgt{lane}", "LessThan": " !vpcmpgt{lane}"}
	for predicate, name := range predicates {
		if name != "" {
			set["Compare"+name] = firstThatFits(fmt.Sprintf("vcmp{lane}#%d%s", predicate, ofIntegers[name]))
			set["CompareScalar"+name] = firstThatFits(fmt.Sprintf("vcmp{scalar}#%d", predicate))
		}
	}
	// The two sorts differ only in which NaNs raise a flag that no program can see.
	for name, cond := range map[string]ir.Cond{
		"Equal": ir.Equal, "NotEqual": ir.NotEqual | ir.Unordered, "LessThan": ir.Less, "LessThanOrEqual": ir.LessEqual,
		"GreaterThan": ir.Greater, "GreaterThanOrEqual": ir.GreaterEqual,
	} {
		set["CompareScalarOrdered"+name+" CompareScalarUnordered"+name] = func(x call, args []*ir.Value) *ir.Value {
			return x.Compare(cond, x.Element(args[0], 0), x.Element(args[1], 0))
		}
	}
	return set
}

// withMode throws unless the last argument is a FloatComparisonMode that the processor has.
func withMode(compare expansion) expansion {
	return func(x call, args []*ir.Value) *ir.Value {
		const modes = 32
		if mode := args[len(args)-1]; mode.Op != ir.Const || mode.Int >= modes {
			x.call.Site.ThrowUnless(ir.Below, mode, x.Int32(modes), "ArgumentOutOfRangeException")
		}
		return compare(x, args)
	}
}
