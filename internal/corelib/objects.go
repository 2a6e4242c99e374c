package corelib

import (
	"bytes"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const helpers = "System.Runtime.CompilerServices.RuntimeHelpers::"

// A QCall takes each object as the address of a variable that holds it, and so
// c.Addr(i).Load() is the object and c.Addr(i).Store sets it.

func bindObjects(b *vm.Bindings) {
	b.HeaderIL(helpers+"TryGetHashCode", abi.HashOffset, emitHashCode)
	b.Constant("::ObjectNative_GetHashCodeSlow", 0) // only null is left without one
	b.Func(helpers+"ContentEquals", func(c *vm.Call) {
		size := c.TypeOf(c.Object(0)).FieldBytes()
		c.ReturnBool(bytes.Equal((c.Object(0) + abi.FieldsOffset).Bytes(size), (c.Object(1) + abi.FieldsOffset).Bytes(size)))
	})
	b.IL(helpers+"TryEnsureSufficientExecutionStack", hasSufficientStack)
	b.IL("::ObjectNative_AllocateUninitializedClone", fastAllocateClone)
	b.Text("System.Runtime.CompilerServices.CastHelpers::WriteBarrier", "ldarg.0; ldarg.1; stind.ref; ret")

	b.Import("String_Intern", func(c *vm.Call) { c.Addr(0).Store(c.Intern(c.Addr(0).Load(), true)) })
	b.Import("String_IsInterned", func(c *vm.Call) { c.Addr(0).Store(c.Intern(c.Addr(0).Load(), false)) })

	// The library's own versions of the first two only choose, by length, a way to do the same.
	move := func(s *native.Stubs) native.Addr { return s.Move }
	b.Stub("System.SpanHelpers::Memmove", move)
	b.IL("System.SpanHelpers::ClearWithoutReferences", clearBytes)
	b.Stub("::Buffer_MemMove", move)
	b.IL("::Buffer_Clear", clearBytes)
	b.Stub("System.Buffer::BulkMoveWithWriteBarrierInternal", func(s *native.Stubs) native.Addr { return s.MoveRefs })
}

// emitHashCode gives an object that has no hash code the next multiple of the
// golden ratio, which spreads them evenly. A race at worst gives two the same.
func emitHashCode(g *vm.Guest, code *ilgen.Builder, hash func()) {
	const goldenRatio, unusedBits = -0x61C88647, 6
	i32, last := g.Loader.Known.Int32, g.Loader.NewStatic("<LastHashCode>", g.Loader.Known.Int32)
	code.Locals(i32)
	code.Emit("ldarg.0; brtrue object; ldc.i4.0; ret; object:")
	hash()
	code.Emit(`volatile.; ldind.i4; dup; brfalse assign; ret
		assign: pop; ldsflda $; dup; ldind.i4; ldc.i4 $; add; dup; stloc.0; stind.i4`, last, goldenRatio)
	hash()
	code.Emit("ldloc.0; ldc.i4 $; shr.un; ldc.i4.1; add; ldc.i4.0; call $; pop", unusedBits,
		g.CoreType("System.Threading.Interlocked").FindMethod("CompareExchange", i32.ByRef(), i32, i32))
	hash()
	code.Emit("volatile.; ldind.i4; ret")
}

func clearBytes(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
	code.Emit("ldarg.0; ldc.i4.0; ldarg.1; call $; ret", g.Helper(importer.FillBytes))
}

func hasSufficientStack(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
	const typicalCalls = 128 << 10
	code.Locals(g.Loader.Known.Int32)
	code.Emit("ldloca 0; conv.u; call $thread; ldc.i4 $floor; add; ldind.i; ldc.i4 $room; add; cgt.un; ret", ilgen.Named{
		"thread": g.ThreadBlockMethod(), "floor": abi.ThreadStackFloor, "room": typicalCalls,
	})
}

func fastAllocateClone(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
	known, data := &g.Loader.Known, g.BoxedData()
	code.Locals(known.Object, known.Int32) // the object, its length
	code.Emit(`ldarga 0; ldind.i; ldind.ref; stloc.0
		ldloc.0; ldind.i; ldind.i4; ldc.i4.0; bge allocate
		ldloc.0; ldflda $data; ldind.i4; stloc.1
		allocate: ldloc.0; ldind.i; ldloc.1; call $allocate; dup; stloc.0; brfalse slow
		ldarga 0; ldind.i; ldloc.0; stind.ref; ret
		slow: ldarg.0; call $slow; ret`, ilgen.Named{
		"data": data, "allocate": g.TryAllocateMethod(), "slow": g.NewFunc(m.Owner, m.Name, m.Sig(), allocateClone),
	})
}

// allocateClone replaces an object by an empty one of the same type and size.
// The caller copies the contents, an array's bounds among them.
func allocateClone(c *vm.Call) {
	variable := c.Addr(0)
	switch o, class := variable.Load(), c.TypeOf(variable.Load()); {
	case class.IsArray():
		variable.Store(c.NewArray(class, abi.Length(o), 0))
	case class == c.Loader.Known.String:
		variable.Store(c.AllocString(abi.Length(o)))
	default:
		variable.Store(c.New(class))
	}
}

// setField stores a number, or a TimeSpan's ticks, in a field of o.
func setField[T uint8 | int32 | int64](g *vm.Guest, o abi.Object, name string, value T) {
	*native.At[T](g.FieldOf(o, name)) = value
}
