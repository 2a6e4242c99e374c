package importer

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/intrinsic"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// An expander imports a call of m in line: it replaces the arguments on the
// stack by the result. It may instead decline, having changed nothing. It
// serves callvirt too, so an instance method checks its receiver for null.
type expander func(im *Importer, m *types.Method) bool

// expanderSet maps the names of one type's methods, all overloads alike, to their intrinsics.
type expanderSet map[string]expander

type typeName struct{ namespace, name string }

const (
	compilerServices = "System.Runtime.CompilerServices"
	interopServices  = "System.Runtime.InteropServices"
	hardware         = "System.Runtime.Intrinsics"
)

// coreIntrinsics is built on first use, to keep it out of the start of programs that compile nothing.
var coreIntrinsics struct {
	once   sync.Once
	byType map[typeName]expanderSet
}

func buildCoreIntrinsics() {
	math, floats, spans := onValues(intrinsic.Math()), floatIntrinsics(), spanIntrinsics()
	vectors, software := onValues(intrinsic.Vectors()), expanderSet{"get_IsHardwareAccelerated": constant(false)}
	coreIntrinsics.byType = map[typeName]expanderSet{
		{"System", "Object"}:            {"GetType": (*Importer).getType},
		{"System", "Type"}:              typeIntrinsics(),
		{"System", "RuntimeTypeHandle"}: {"ToIntPtr": (*Importer).typeHandleValue},
		{"System", "Enum"}:              {"HasFlag": (*Importer).hasFlag},
		{"System", "Activator"}:         {"CreateInstance": (*Importer).createInstance},
		{"System", "String"}:            stringIntrinsics(),
		{"System", "SpanHelpers"}:       byteIntrinsics(),
		{"System", "Span`1"}:            spans,
		{"System", "ReadOnlySpan`1"}:    spans,
		{"System", "Math"}:              math,
		{"System", "MathF"}:             math,
		{"System", "Double"}:            floats,
		{"System", "Single"}:            floats,
		{"System", "BitConverter"}:      bitConverterIntrinsics(),
		{"System", "GC"}:                {"KeepAlive": always((*Importer).keepAlive)},

		{collections, "Comparer`1"}:         {"get_Default": (*Importer).defaultComparer},
		{collections, "EqualityComparer`1"}: {"get_Default": (*Importer).defaultComparer},

		{"System.Numerics", "BitOperations"}:          onValues(intrinsic.Bits()),
		{"System.Buffers.Binary", "BinaryPrimitives"}: onValues(intrinsic.Set{"ReverseEndianness": intrinsic.ReverseEndianness}),
		{"System.Threading", "Interlocked"}:           interlockedIntrinsics(),
		{"System.Threading", "Volatile"}:              {"ReadBarrier": effect(ir.Fence), "WriteBarrier": effect(ir.Fence)},
		{"System.Threading", "Thread"}:                {"FastPollGC": effect(ir.Poll)},
		{compilerServices, "Unsafe"}:                  unsafeIntrinsics(),
		{compilerServices, "RuntimeHelpers"}:          helperIntrinsics(),
		{interopServices, "MemoryMarshal"}:            {"GetArrayDataReference": (*Importer).arrayData},

		{"System.Numerics", "Vector"}:   vectors,
		{"System.Numerics", "Vector`1"}: vectors,
		{hardware, "Vector128"}:         vectors,
		{hardware, "Vector128`1"}:       vectors,
		{hardware, "Vector256"}:         vectors,
		{hardware, "Vector256`1"}:       vectors,
		{hardware, "Vector64"}:          software,
		{hardware, "Vector512"}:         software,
	}
}

// ThreadBlockName names the hidden static method by which IL that the runtime
// writes gets the address of the native.Thread.
const ThreadBlockName = "<ThreadBlock>"

// IsIntrinsic reports whether the importer has code of its own for m. An
// internal call of which this is true needs no other implementation.
func IsIntrinsic(m *types.Method) bool { return intrinsicFor(m) != nil }

// intrinsicFor returns m's intrinsic, or nil.
func intrinsicFor(m *types.Method) expander {
	owner := m.Owner
	switch {
	case m.Hidden && m.Name == ThreadBlockName:
		return (*Importer).threadBlock
	case m.Hidden && m.Name == NativeCallName:
		return (*Importer).callNative
	case m.ArrayOp != types.NoArrayOp && m.ArrayOp != types.ArrayCtor:
		return (*Importer).arrayMethod
	case m.IsRuntime() && m.Name == "Invoke" && owner.IsDelegate():
		return (*Importer).invokeDelegate
	case m.IsRuntime() && m.Name == ".ctor" && owner.IsDelegate() && len(m.Sig().Params) == 2:
		return (*Importer).constructDelegate
	case owner.Module != owner.Loader().Core || m.Token == 0:
		return nil
	case m.IsStatic() && isInstructionSet(owner):
		return (*Importer).hardwareInstruction
	}
	coreIntrinsics.once.Do(buildCoreIntrinsics)
	return coreIntrinsics.byType[typeName{owner.Namespace, owner.Name}][m.Name]
}

// expandWhole makes the unit's method, whose arguments are on the stack, out of
// its intrinsic, and reports whether it could. Many have no usable IL.
func (im *Importer) expandWhole() bool {
	expand := im.intrinsic(im.method)
	if expand == nil || !expand(im, im.method) {
		return false
	}
	if im.block != nil {
		im.ret()
	}
	return true
}

// always adapts an expansion that needs nothing of the method and never declines.
func always(expand func(*Importer)) expander {
	return func(im *Importer, _ *types.Method) bool {
		expand(im)
		return true
	}
}

func constant(b bool) expander { return always(func(im *Importer) { im.pushBool(b) }) }
func effect(op ir.Op) expander { return always(func(im *Importer) { im.effect(op) }) }

func (im *Importer) threadBlock(*types.Method) bool {
	im.pushValue(im.emit(im.newValue(ir.Thread, abi.I64)))
	return true
}
