package importer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/amd64/asm"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// isInstructionSet reports whether t stands for processor instructions, as Sse2 and Sse2.X64 do.
func isInstructionSet(t *types.Type) bool {
	for t.Namespace == "" && t.Enclosing() != nil {
		t = t.Enclosing()
	}
	return strings.HasPrefix(t.Namespace, hardware+".")
}

func isSupportedSet(t *types.Type) bool {
	if t.Name == "X64" && t.Enclosing() != nil {
		t = t.Enclosing()
	}
	return t.Namespace == hardware+".X86" && slices.Contains(supportedSets, t.Name)
}

func (im *Importer) hardwareInstruction(m *types.Method) bool {
	switch supported := isSupportedSet(m.Owner); {
	case m.Name == "get_IsSupported":
		im.pushBool(supported)
	case !supported:
		im.throwNew("PlatformNotSupportedException", "")
	default:
		// The length of the vectors is in the signature as well as in some names.
		expand := x86Intrinsics()[strings.ReplaceAll(strings.ReplaceAll(m.Name, "Vector128", "Vector"), "Vector256", "Vector")]
		if expand == nil {
			im.fail("there is no instruction for %v", m)
		}
		if m.Name == "Compare" || m.Name == "CompareScalar" {
			im.checkComparisonMode()
		}
		return expand(im, m)
	}
	return true
}

// checkComparisonMode throws unless the FloatComparisonMode on top of the stack is one that the processor has.
func (im *Importer) checkComparisonMode() {
	const modes = 32
	mode := im.narrow(im.convert(im.top(1)[0], abi.I32), abi.U8)
	if mode.Op != ir.Const || mode.Int >= modes {
		im.throwUnless(ir.Below, mode, im.int32(modes), "ArgumentOutOfRangeException")
	}
}

var x86Intrinsics func() intrinsicSet

func init() { x86Intrinsics = sync.OnceValue(buildX86Intrinsics) }

func buildX86Intrinsics() intrinsicSet {
	expansions := map[string]expansion{}
	for _, method := range x86Methods {
		expansions[method.name] = firstThatFits(method.choices)
	}
	for _, r := range x86Roundings {
		expansions[r.name] = firstThatFits(fmt.Sprintf("vround{lane}#%d", r.mode))
		expansions[r.name+"Scalar"] = firstThatFits(fmt.Sprintf("vround{scalar}#%d", r.mode))
	}
	ofIntegers := map[string]string{"Equal": " vpcmpeq{lane}", "GreaterThan": " vpcmpgt{lane}", "LessThan": " !vpcmpgt{lane}"}
	for predicate, name := range x86Predicates {
		if name != "" {
			expansions["Compare"+name] = firstThatFits(fmt.Sprintf("vcmp{lane}#%d%s", predicate, ofIntegers[name]))
			expansions["CompareScalar"+name] = firstThatFits(fmt.Sprintf("vcmp{scalar}#%d", predicate))
		}
	}
	for _, group := range []map[string]expansion{x86Composites(), x86Accesses(), x86Scalars()} {
		maps.Copy(expansions, group)
	}
	set := intrinsicSet{"CpuId": (*Importer).cpuID, "DivRem": (*Importer).divideWide}
	for names, compute := range expansions {
		for name := range strings.FieldsSeq(names) {
			set[name] = func(im *Importer, m *types.Method) bool { return im.firstVector(m).expand(m, compute) }
		}
	}
	return set
}

// firstVector has the lane of m's first parameter, and the kind of its result or else of that parameter.
func (im *Importer) firstVector(m *types.Method) vector {
	x := vector{Importer: im, kind: vectorKindOf(m.Sig().Result)}
	if params := m.Sig().Params; len(params) != 0 {
		if x.lane = elementOf(params[0]); x.kind == abi.Void {
			x.kind = vectorKindOf(params[0])
		}
	}
	return x
}

func elementOf(t *types.Type) lane {
	switch {
	case t.Kind == types.Pointer:
		return laneOf(t.Elem)
	case len(t.Args) == 1:
		return laneOf(t.Args[0])
	}
	return laneOf(t)
}

// spell fills in the placeholders that x86Methods describes.
func (l lane) spell(choices string) string {
	packed, scalar := "dq", "?"
	if l.isFloat() {
		packed, scalar = l.suffix(), "s"+l.suffix()[1:]
	}
	return strings.NewReplacer(
		"{lane}", l.suffix(), "{size}", l.bits().suffix(), "{packed}", packed, "{scalar}", scalar,
		"{su}", l.bySign("s", "u"), "{u}", l.bySign("", "u"), "{sz}", l.bySign("s", "z"), l.suffix()+":", "",
	).Replace(choices)
}

func firstThatFits(choices string) expansion {
	return func(x vector, m *types.Method, args []*ir.Value) *ir.Value {
		for choice := range strings.FieldsSeq(x.lane.spell(choices)) {
			choice, swap := strings.CutPrefix(choice, "!")
			name, last, hasLast := strings.Cut(choice, "#")
			op, ok := asm.Find(name)
			if !ok || strings.Contains(op.Inputs(), "x") != slices.ContainsFunc(m.Sig().Params, isVector) && len(args) > 1 {
				continue
			}
			if args = x.loadPointers(op, m, args); swap {
				args[0], args[1] = args[1], args[0]
			}
			inputs := slices.Clip(args)
			if n, _ := strconv.Atoi(last); hasLast {
				inputs = append(inputs, x.imm(n))
			}
			if inputs = fitted(op, inputs); inputs != nil {
				return x.resultOf(op, m.Sig().Result, inputs)
			}
		}
		x.fail("there is no instruction for %v", m)
		return nil
	}
}

func isVector(t *types.Type) bool { return vectorKindOf(t) != abi.Void }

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
func (x vector) loadPointers(op asm.Op, m *types.Method, args []*ir.Value) []*ir.Value {
	for i, t := range m.Sig().Params {
		if t.Kind != types.Pointer {
			continue
		}
		kind := [...]abi.Kind{1: abi.U8, 2: abi.U16, 4: abi.I32, 8: abi.I64, 16: abi.V128}[op.BytesRead(x.kind)]
		if args[i] = x.loadScalar(address{base: args[i]}, kind); op.Inputs()[i] == 'x' && kind != abi.V128 {
			args[i] = x.inLowLane(args[i])
		}
	}
	return args
}

func (x vector) resultOf(op asm.Op, result *types.Type, args []*ir.Value) *ir.Value {
	switch kind := result.Scalar(); kind {
	case abi.Void:
		return x.machine(x.kind, op, 0, args...)
	case abi.F32:
		return x.unary(ir.Bitcast, kind, x.machine(abi.I32, op, 0, args...))
	default:
		return x.machine(kind.Widened(), op, 0, args...)
	}
}

func x86Composites() map[string]expansion {
	shift := func(direction string) expansion {
		return func(x vector, _ *types.Method, args []*ir.Value) *ir.Value {
			if args[1].Type == abi.V128 {
				return x.op("vps"+direction+x.lane.suffix(), args...)
			}
			return x.shift(direction, args[0], args[1])
		}
	}
	expansions := map[string]expansion{"ShiftLeftLogical": shift("ll"), "ShiftRightLogical": shift("rl"), "ShiftRightArithmetic": shift("ra")}
	// The two sorts differ only in which NaNs raise a flag that no program can see.
	for name, cond := range map[string]ir.Cond{
		"Equal": ir.Equal, "NotEqual": ir.NotEqual | ir.Unordered, "LessThan": ir.Less, "LessThanOrEqual": ir.LessEqual,
		"GreaterThan": ir.Greater, "GreaterThanOrEqual": ir.GreaterEqual,
	} {
		expansions["CompareScalarOrdered"+name+" CompareScalarUnordered"+name] = onTwo(func(x vector, a, b *ir.Value) *ir.Value {
			return x.compare(cond, x.element(a, 0), x.element(b, 0))
		})
	}
	return expansions
}
