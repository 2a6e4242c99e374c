package marshal

import (
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A cell is a guest value while Go has it: the bits of a primitive, enum or pointer; a
// reference; or the box of a struct. For a span it is the array or string that the
// span covers, and for a byref an array of one. A Nullable goes to the guest in a box
// of its own type, and comes back as the box instruction leaves it.
type cell = native.Addr

// A conversion reads one message, and writes one, on a guest thread.
type conversion struct {
	*Binder
	t *vm.Thread
	plain.Reader
	in, out *plain.Message
	depth   int
	// charged is how much of out counts against the memory limit, and paused how long it was at the last pause.
	charged, paused int

	// free is storage for the cells that must outlast an allocation, and is used as a stack.
	free    []cell
	storage [128]cell
	words   []native.Addr
}

var conversions = sync.Pool{New: func() any { return &conversion{words: make([]native.Addr, 0, 32)} }}

// convert runs body. If that fails or throws, the handles in out are released.
func (b *Binder) convert(t *vm.Thread, in, out *plain.Message, body func(*conversion) error) (err error) {
	c := conversions.Get().(*conversion)
	c.Binder, c.t, c.Reader, c.in, c.out, c.free = b, t, plain.Reader{Data: in.Data}, in, out, c.storage[:]
	succeeded, charged := false, &c.charged
	defer func() {
		if charged != nil {
			b.rt.Charge(-*charged)
		}
		if !succeeded {
			for _, handle := range out.Handles {
				b.env.Release(handle)
			}
			out.Reset()
		}
	}()
	t.Scoped(func() { err = body(c) })
	succeeded = err == nil
	// After a throw the thread may still have roots in c, which therefore is not used again.
	if c.charged+c.paused == 0 {
		c.Binder, c.t, c.Data, c.in, c.out, charged = nil, nil, nil, nil, nil, nil
		conversions.Put(c)
	}
	return err
}

// run is convert for a body that needs no message, and cannot fail.
func (b *Binder) run(t *vm.Thread, body func(*conversion)) {
	var none plain.Message
	_ = b.convert(t, &none, &none, func(c *conversion) error {
		body(c)
		return nil
	})
}

// cells returns zeroed cells that last until the scope ends. They are no roots.
func (c *conversion) cells(n int) []cell {
	if n > len(c.free) {
		c.free = make([]cell, max(n, len(c.storage)))
	}
	taken := c.free[:n:n]
	c.free = c.free[n:]
	clear(taken)
	return taken
}

// keep returns a root that holds o until the scope ends.
func (c *conversion) keep(o abi.Object) *abi.Object {
	if len(c.free) == 0 {
		c.free = make([]cell, len(c.storage))
	}
	root := &c.free[0]
	*root, c.free = o, c.free[1:]
	c.t.Keep(root)
	return root
}

// hold stores a value in a cell, which becomes a root if it has to.
func (c *conversion) hold(in *cell, v *variable, value cell) {
	*in = value
	if v.traced {
		c.t.Keep(in)
	}
}

// nested runs f in a scope of its own, one level down in a value.
func (c *conversion) nested(f func()) error {
	if c.depth == plain.MaxDepth {
		return plain.ErrTooDeep
	}
	free := c.free
	c.depth++
	c.t.Scoped(f)
	c.depth--
	c.free = free
	return nil
}

// step is how far an answer grows between two checks. A few objects can stand for a vast one, by sharing.
const step = 1 << 20

// makeRoom refuses an answer that would grow too large.
func (c *conversion) makeRoom(bytes int) error {
	if size := len(c.out.Data) + bytes; size >= c.charged+step {
		return c.charge(size)
	}
	return nil
}

func (c *conversion) charge(size int) error {
	if size > plain.MaxBytes {
		return plain.ErrTooLarge
	}
	more := size - c.charged
	c.charged = size
	c.rt.Charge(more)
	return c.rt.Err()
}

// pause lets the collector run, and throws if the call has been cancelled. It returns value, which may have moved.
func (c *conversion) pause(v *variable, value cell) cell {
	held := c.cells(1)
	c.hold(&held[0], v, value)
	c.paused = len(c.out.Data)
	c.t.Blocking(func() {})
	if source := c.env.Token(c.t); source != 0 && *native.At[int32](c.t.FieldOf(source, "_state")) != 0 {
		c.t.Throw("System.OperationCanceledException", "")
	}
	return held[0]
}

// A variable says how the cells of a type are stored.
type variable struct {
	typ    *types.Type
	shape  *abi.Shape
	scalar abi.Kind // Void for a struct
	traced bool     // whether a cell is an object
	span   bool
	// nullable is the T of a Nullable<T>.
	nullable *variable
}

func variableOf(t *types.Type) *variable {
	v := &variable{typ: t, shape: t.Shape(), scalar: t.Scalar(), span: t.IsSpan()}
	v.traced = v.scalar == abi.Void || v.scalar.IsTraced()
	if inner := t.NullableOf(); inner != nil {
		v.nullable = variableOf(inner)
	}
	return v
}

func (c *conversion) store(v *variable, at native.Addr, value cell) {
	switch {
	case !v.traced:
		vm.StoreScalar(at.Bytes(int(v.shape.Size)), v.scalar, value)
	case v.scalar == abi.Ref:
		c.t.Heap.WriteRef(at, value)
	default:
		c.t.CopyValue(at, value+abi.FieldsOffset, v.shape)
	}
}

// load reads the variable at an offset from a root.
func (c *conversion) load(v *variable, root *native.Addr, offset int) cell {
	switch inner := v.nullable; {
	case inner == nil:
		return c.loadArgument(v, root, offset)
	case !*native.At[bool](root.Add(offset)):
		return 0
	default:
		return c.box(inner, c.loadArgument(inner, root, offset+int(v.typ.Table().NullableOffset)))
	}
}

// loadArgument is load for a value that goes back to the guest.
func (c *conversion) loadArgument(v *variable, root *native.Addr, offset int) cell {
	switch at := root.Add(offset); {
	case !v.traced:
		return vm.LoadScalar(at.Bytes(int(v.shape.Size)), v.scalar)
	case v.scalar == abi.Ref:
		return at.Load()
	}
	box := c.t.New(v.typ)
	c.t.CopyValue(box+abi.FieldsOffset, root.Add(offset), v.shape)
	return box
}

// box returns a cell as an object.
func (c *conversion) box(v *variable, value cell) abi.Object {
	if v.traced {
		return value
	}
	class := v.typ
	if !class.IsValueType() {
		class = c.known.UIntPtr // a pointer has no box of its own
	}
	box := c.t.New(class)
	c.store(v, box+abi.FieldsOffset, value)
	return box
}

// unbox is the inverse of box.
func (c *conversion) unbox(v *variable, o abi.Object) cell {
	if v.traced {
		return o
	}
	return c.load(v, &o, abi.FieldsOffset)
}

// zero returns default(T).
func (c *conversion) zero(v *variable) cell {
	if v.scalar == abi.Void && !v.span {
		return c.t.New(v.typ)
	}
	return 0
}

// fieldOffset counts from a class's object, or from a struct's box.
func fieldOffset(f *types.Field) int {
	if f.Owner.IsValueType() {
		return abi.FieldsOffset + int(f.Offset())
	}
	return int(f.Offset())
}

// fieldAt views the field with a name, in an object or box of the core library.
func fieldAt[T any](class *types.Type, name string) func(abi.Object) *T {
	offset := fieldOffset(class.Field(name))
	return func(o abi.Object) *T { return native.At[T](o.Add(offset)) }
}

// An invoker calls a method with cells. The `this` of a struct is its box.
type invoker struct {
	sig    *types.Signature
	layout *abi.Call
	code   native.Addr // the word that holds it
	params []*variable // `this` first
	result *variable   // nil for void
}

func (b *Binder) invoker(m *types.Method) *invoker {
	if !m.IsStatic() && m.IsVirtual() && !m.Owner.IsValueType() {
		m = b.rt.Dispatching(m)
	}
	in := &invoker{sig: m.Sig(), layout: m.Sig().Call(), code: b.rt.Cell(m).Addr}
	for _, t := range in.sig.Arguments() {
		in.params = append(in.params, variableOf(t))
	}
	if in.sig.Result != b.known.Void {
		in.result = variableOf(in.sig.Result)
	}
	return in
}

func (in *invoker) call(c *conversion, args ...cell) cell {
	words := c.words[:0]
	for i, arg := range args {
		switch v := in.params[i]; {
		case v.span:
			words = c.appendSpan(words, arg)
		case v.scalar == abi.Void:
			words = vm.AppendParts(words, v.shape, arg+abi.FieldsOffset)
		case v.scalar != abi.ByRef:
			words = append(words, arg)
		case i == 0 && in.sig.HasThis:
			words = append(words, arg+abi.FieldsOffset)
		default:
			words = append(words, abi.Elements(arg))
		}
	}
	if in.result != nil && in.result.scalar == abi.Void {
		return c.t.ApplyWords(in.code.Load(), in.sig, words)
	}
	return c.t.InvokeAt(in.code.Load(), in.layout, words...)[0]
}

func (c *conversion) appendSpan(words []native.Addr, covered abi.Object) []native.Addr {
	switch {
	case covered == 0:
		return append(words, 0, 0)
	case c.t.TypeOf(covered) == c.known.String:
		return append(words, covered+abi.CharsOffset, native.Addr(abi.Length(covered)))
	}
	return append(words, abi.Elements(covered), native.Addr(abi.Length(covered)))
}

// construct runs a constructor on a new object. Args[0] is a cell for that, and the rest are roots.
func (in *invoker) construct(c *conversion, class *types.Type, args []cell) abi.Object {
	args[0] = c.t.New(class) // only now, or its finalizer would run although an argument was refused
	c.t.Keep(&args[0])
	in.call(c, args...)
	return args[0]
}

// constructing returns a function that makes an object of one argument.
func (b *Binder) constructing(constructor *types.Method) func(*conversion, cell) cell {
	in := b.invoker(constructor)
	return func(c *conversion, arg cell) cell {
		args := c.cells(2)
		c.hold(&args[1], in.params[1], arg)
		return in.construct(c, constructor.Owner, args)
	}
}
