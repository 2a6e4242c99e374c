package builtin

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/corelib/floats"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// state is what the built-in core keeps for a runtime.
type state struct {
	writing        sync.Mutex
	stdout, stderr io.Writer
	lastHash       atomic.Uint32
}

// Attach gives g its standard streams.
func Attach(g *vm.Guest, stdout, stderr io.Writer) {
	s := vm.State[state](g)
	s.stdout, s.stderr = cmp.Or(stdout, io.Discard), cmp.Or(stderr, io.Discard)
}

// RunMain calls a program's entry point.
func RunMain(t *vm.Thread, main *types.Method, args []string) error {
	return &vm.ExitError{Code: int(int32(t.InvokeOutermost(main, t.NewStrings(args))))}
}

// Bindings returns the built-in core's internal calls.
func Bindings() *vm.Bindings { return bindings() }

var bindings = sync.OnceValue(func() *vm.Bindings {
	b := new(vm.Bindings)
	for name, f := range map[string]vm.Func{
		"System.Builtin::IdentityHash": identityHash,
		"System.Builtin::ValueEquals":  func(c *vm.Call) { c.ReturnBool(valueEquals(c.Thread, c.Object(0), c.Object(1))) },
		"System.Builtin::ValueHash":    valueHash,
		"System.Builtin::TypeName":     typeName,
		"System.Builtin::FormatValue":  primitiveString,
		"System.Builtin::Format":       func(c *vm.Call) { c.Return(c.NewString(formatComposite(c))) },
		"System.Builtin::Concat":       concat,
		"System.Builtin::Describe":     func(c *vm.Call) { c.Return(c.NewString(c.Describe(c.Object(0)))) },
		"System.Builtin::StackTrace":   stackTrace,
		"System.Builtin::Write":        write,

		"System.RuntimeTypeHandle::TypeObject": func(c *vm.Call) { c.Return(c.TypeObject(c.Loader.TypeOf(c.Addr(0))).Addr) },
		"System.String::Substring":             substring,
		"System.Array::get_Rank":               func(c *vm.Call) { c.ReturnInt(rank(c)) },
		"System.Array::GetLength":              func(c *vm.Call) { c.ReturnInt(bound(c, 0)) },
		"System.Array::GetLowerBound":          func(c *vm.Call) { c.ReturnInt(bound(c, 1)) },
		"System.Delegate::Combine":             combine,
		"System.Environment::Exit":             func(c *vm.Call) { c.Abort(&vm.ExitError{Code: c.Int(0)}) },
		"System.GC::Collect":                   func(c *vm.Call) { c.Collect(heap.Blocking) },
		"System.Threading.Monitor::Enter":      func(c *vm.Call) { *lockCount(c)++ },
		"System.Threading.Monitor::Exit":       exitMonitor,
	} {
		b.Func(name, f)
	}
	floats.Bind(b)
	return b
})

func required(c *vm.Call, arg int) abi.Object {
	if c.Object(arg) == 0 {
		c.Throw("System.ArgumentNullException", "")
	}
	return c.Object(arg)
}

func write(c *vm.Call) {
	s := vm.State[state](c.Guest)
	to := s.stdout
	if c.Bool(0) {
		to = s.stderr
	}
	text := vm.GoString(c.Object(1))
	var err error
	c.Blocking(func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		_, err = io.WriteString(to, text)
	})
	if err != nil {
		c.Throw("System.IO.IOException", "%s", err)
	}
}

func stackTrace(c *vm.Call) {
	if frames := c.StackTraceOf(c.Object(0)); len(frames) > 0 {
		c.Return(c.NewString(strings.TrimPrefix(vm.FormatFrames(frames), "\n")))
	}
}

func typeName(c *vm.Call) {
	class := c.Loader.TypeOf(c.Addr(0))
	name := class.Display()
	if !c.Bool(1) {
		name = class.Format(0)
	}
	c.Return(c.NewString(name))
}

func identityHash(c *vm.Call) {
	hash := native.At[uint32](c.Object(0).Add(abi.HashOffset))
	atomic.CompareAndSwapUint32(hash, 0, vm.State[state](c.Guest).lastHash.Add(1))
	c.ReturnInt(int(*hash))
}

// valueHash covers a string's text and a primitive's bits. Any other struct hashes by its type.
func valueHash(c *vm.Call) {
	o := c.Object(0)
	if class := c.TypeOf(o); class == c.Loader.Known.String || class.Scalar() != abi.Void {
		c.ReturnInt(int(crc32.ChecksumIEEE(payload(o))))
	} else {
		c.ReturnInt(class.ID)
	}
}

func payload(o abi.Object) []byte {
	return (o + abi.FieldsOffset).Bytes(abi.SizeOf(o) - abi.HeaderBytes - abi.FieldsOffset)
}

// valueEquals compares strings by text and boxes field by field.
func valueEquals(t *vm.Thread, a, b abi.Object) bool {
	class := t.TypeOf(a)
	if b == 0 || t.TypeOf(b) != class {
		return false
	}
	if !class.HasReferences() {
		return bytes.Equal(payload(a), payload(b))
	}
	t.Keep(&a, &b)
	for _, f := range class.Fields() {
		if f.IsStatic() {
			continue
		}
		x := fieldValue(t, a, f)
		t.Keep(&x)
		y := fieldValue(t, b, f)
		if t.Invoke(t.CoreMethod("System.Object", "Equals", 2), x, y) == 0 {
			return false
		}
	}
	return true
}

func fieldValue(t *vm.Thread, box abi.Object, f *types.Field) abi.Object {
	at := box.Add(abi.FieldsOffset + int(f.Offset()))
	switch {
	case f.Type().IsReference():
		return at.Load()
	case f.Type().IsValueType():
		return t.Box(f.Type(), at)
	}
	return t.Box(t.Loader.Known.IntPtr, at)
}

func rank(c *vm.Call) int { return max(c.TypeOf(c.Object(0)).Rank, 1) }

// bound returns a dimension's length if row is 0, or its lower bound if it is 1.
func bound(c *vm.Call, row int) int {
	array, dimension := c.Object(0), c.Int(1)
	if dimension < 0 || dimension >= rank(c) {
		c.Throw("System.IndexOutOfRangeException", "Array does not have that many dimensions.")
	}
	if c.TypeOf(array).Kind == types.Vector {
		return [...]int{abi.Length(array), 0}[row]
	}
	return int(native.Slice[int32](array+abi.ElementsOffset, 2*rank(c))[row*rank(c)+dimension])
}

// combine makes a delegate whose invocation list is the two, which may have lists of their own.
func combine(c *vm.Call) {
	if c.Object(0) == 0 || c.Object(1) == 0 {
		c.Return(c.Object(0) | c.Object(1))
		return
	}
	class := c.TypeOf(c.Object(0))
	if c.TypeOf(c.Object(1)) != class {
		c.Throw("System.ArgumentException", "Delegates must be of the same type.")
	}
	list := c.NewArray(c.Loader.Known.Object.Vector(), 2, 0)
	c.Keep(&list)
	d := c.New(class)
	c.Heap.WriteRef(abi.Elements(list), c.Object(0))
	c.Heap.WriteRef(abi.Elements(list)+8, c.Object(1))
	c.Heap.WriteRef(d+abi.DelegateTarget, d)
	c.Heap.WriteRef(d+abi.DelegateInvocationList, list)
	(d + abi.DelegateInvocationCount).Store(2)
	(d + abi.DelegateCode).Store(c.Entry(c.MulticastInvoker(class)).Addr)
	c.Return(d)
}

func lockCount(c *vm.Call) *uint32 { return native.At[uint32](required(c, 0).Add(abi.LockOffset)) }

func exitMonitor(c *vm.Call) {
	if *lockCount(c) == 0 {
		c.Throw("System.Threading.SynchronizationLockException", "")
	}
	*lockCount(c)--
}
