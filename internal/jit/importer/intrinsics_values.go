package importer

import (
	"strings"

	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// A Processor knows the methods that stand for its instructions.
type Processor interface {
	// Expansion returns the code for a static method of an instruction set, or nil if the processor lacks the set.
	Expansion(m *types.Method) intrinsic.Expansion
}

// valueSite lets other packages emit values at the current instruction.
type valueSite struct{ im *Importer }

func (s valueSite) Emit(v *ir.Value) *ir.Value {
	v.Pos = s.im.pos
	return s.im.emit(v)
}

func (s valueSite) ThrowUnless(cond ir.Cond, a, b *ir.Value, class string) {
	s.im.throwUnless(cond, a, b, class)
}

func (im *Importer) builder() ir.Builder { return ir.Builder{Func: im.f, Emitter: valueSite{im}} }

// onValues adapts expansions that need only the values of their arguments.
func onValues(set intrinsic.Set) expanderSet {
	expanders := expanderSet{}
	for name, expand := range set {
		expanders[name] = func(im *Importer, m *types.Method) bool { return im.expandValues(m, expand) }
	}
	return expanders
}

func (im *Importer) expandValues(m *types.Method, expand intrinsic.Expansion) bool {
	if !m.IsStatic() {
		return false
	}
	sig := m.Sig()
	operands := im.top(len(sig.Params))
	args, n := im.valueLists.take(len(sig.Call().Args)), 0
	for i, t := range sig.Params {
		n += im.flatten(args[n:], operands[i], t)
	}
	call := intrinsic.Call{Builder: im.builder(), Site: valueSite{im}, Method: m, Args: args[:n]}
	if !expand(&call) {
		return false
	}
	im.popMany(len(operands))
	if sig.Result != im.loader.Known.Void {
		im.push(im.assemble(call.Results, sig.Result))
	}
	return true
}

// isInstructionSet reports whether t stands for processor instructions, as Sse2 and Sse2.X64 do.
func isInstructionSet(t *types.Type) bool {
	for t.Namespace == "" && t.Enclosing() != nil {
		t = t.Enclosing()
	}
	return strings.HasPrefix(t.Namespace, hardware+".")
}

func (im *Importer) hardwareInstruction(m *types.Method) bool {
	if im.opts.Processor != nil {
		if expand := im.opts.Processor.Expansion(m); expand != nil {
			return im.expandValues(m, expand)
		}
	}
	if m.Name == "get_IsSupported" {
		im.pushBool(false)
	} else {
		im.throwNew("PlatformNotSupportedException", "")
	}
	return true
}

func floatIntrinsics() expanderSet {
	set := onValues(intrinsic.Set{"MultiplyAddEstimate": intrinsic.FloatOperation(ir.MulAdd)})
	// This may give anything for a value out of range, so it saturates as its sibling does.
	set["ConvertToIntegerNative"] = func(im *Importer, m *types.Method) bool {
		im.callMethod(m.Owner.Method("ConvertToInteger", 1).Instantiate(m.Args...), false)
		return true
	}
	return set
}

func bitConverterIntrinsics() expanderSet {
	cast := func(im *Importer, m *types.Method) bool {
		from := m.Sig().Params[0]
		im.push(im.sameBits(im.coerce(im.pop(), from), from, m.Sig().Result))
		return true
	}
	return expanderSet{
		"DoubleToInt64Bits": cast, "DoubleToUInt64Bits": cast, "Int64BitsToDouble": cast, "UInt64BitsToDouble": cast,
		"SingleToInt32Bits": cast, "SingleToUInt32Bits": cast, "Int32BitsToSingle": cast, "UInt32BitsToSingle": cast,
	}
}
