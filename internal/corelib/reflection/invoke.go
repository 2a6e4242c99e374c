package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

func bindInvoke(b binder) {
	b.imports("RuntimeMethodHandle_", funcs{"InvokeMethod": invokeMethod})
	b.imports("ReflectionInvocation_", funcs{
		"CompileMethod": func(c call) { c.finishDynamic(c.method(0)) },
		"PrepareMethod": prepareMethod,
		// The library leaves this as a hint, and so does CoreCLR.
		"PrepareDelegate": returnsZero,
	})
}

// prepareMethod loads what a method needs. Its first call compiles it.
func prepareMethod(c call) {
	m, args := c.method(0), c.typeList(1)
	if m.IsAbstract() {
		c.throwResource("System.ArgumentException", "Argument_CannotPrepareAbstractMethods")
	}
	split := len(m.Owner.Args)
	if len(args) > 0 && len(args) == split+len(m.Args) {
		m = m.On(m.Owner.Instantiate(args[:split]...)).Instantiate(args[split:]...)
	} else if len(args) > 0 || m.IsOpen() {
		c.throwResource("System.ArgumentException", "Argument_InvalidGenericInstantiation")
	}
	c.Body(m)
}

func invokeMethod(c call) {
	const target, arguments, signature, isConstructor, result = 0, 1, 2, 3, 4
	m := c.Loader.MethodByID(int(c.FieldOf(c.get(signature), "_pMethod").Load()))
	c.finishDynamic(m)
	if m.IsStatic() || m.IsConstructor() {
		c.initialize(m.Owner)
	}
	// The collector updates the array of byrefs, so it is read at the last moment.
	values := func() []native.Addr {
		list := slices.Clone(native.Slice[native.Addr](c.Addr(arguments), len(m.Sig().Params)))
		for i, param := range m.Sig().Params {
			if param.Kind == types.ByRef {
				list[i] = c.Addr(arguments).Add(8 * i)
			}
		}
		return list
	}
	if c.Bool(isConstructor) {
		c.set(result, c.construct(m, values))
		return
	}
	callee, this := m, c.get(target)
	switch {
	case m.IsStatic():
	case m.Owner.NullableOf() != nil:
		this = c.newNullable(m.Owner, this) + abi.FieldsOffset
	default:
		callee = c.ImplementationOn(this, m)
		this = c.get(target)
	}
	c.set(result, c.boxResult(m.Sig().Result, c.Apply(c.Entry(callee).Addr, callee.Sig(), this, values())))
}

// construct is newobj. Values gives the addresses of the arguments, as they are after allocating.
func (c call) construct(ctor *types.Method, values func() []native.Addr) abi.Object {
	t := ctor.Owner
	switch {
	case t.IsArray():
		var numbers []int32
		for _, at := range values() {
			numbers = append(numbers, int32(intAt(at)))
		}
		return c.ConstructArray(t, numbers)
	case t == c.Loader.Known.String:
		maker := t.FindMethod("Ctor", ctor.Sig().Params...)
		return c.Apply(c.Entry(maker).Addr, maker.Sig(), 0, values())
	}
	o := c.New(t)
	c.Keep(&o)
	callee := c.Unboxing(ctor)
	c.Apply(c.Entry(callee).Addr, callee.Sig(), o, values())
	if t.NullableOf() != nil {
		return c.Box(t, o+abi.FieldsOffset)
	}
	return o
}

// newNullable makes the box of a whole Nullable<T> from that of a T, or from null.
func (c call) newNullable(t *types.Type, value abi.Object) abi.Object {
	c.Keep(&value)
	box := c.New(t)
	c.store(t, box+abi.FieldsOffset, value)
	return box
}

// boxResult turns what Thread.Apply returns into what reflection does.
func (c call) boxResult(t *types.Type, result native.Addr) abi.Object {
	switch {
	case t.Kind == types.Pointer:
		return c.load(t, result+abi.FieldsOffset)
	case t.Kind != types.ByRef:
		return result
	case result == 0:
		c.throwResource("System.NullReferenceException", "NullReference_InvokeNullRefReturned")
	}
	return c.load(t.Elem, result)
}

// load returns the variable of type t at an address, as an object.
func (c call) load(t *types.Type, at native.Addr) abi.Object {
	switch t.Kind {
	case types.Struct:
		return c.Box(t, at)
	case types.FuncPtr:
		return c.Box(c.Loader.Known.IntPtr, at)
	case types.Pointer:
		return c.Invoke(c.CoreMethod("System.Reflection.Pointer", "Box", 2), at.Load(), c.typeObject(t))
	}
	return at.Load()
}

// store is the inverse of load, for a value that suits t. It does not allocate.
func (c call) store(t *types.Type, at native.Addr, value abi.Object) {
	switch inner := t.NullableOf(); {
	case t.IsReference():
		c.Heap.WriteRef(at, value)
	case value == 0:
		clear(at.Bytes(int(t.Shape().Size)))
	case inner != nil && c.TypeOf(value) != t:
		*native.At[bool](at) = true
		c.store(inner, at.Add(int(t.Table().NullableOffset)), value)
	case c.TypeOf(value).IsCore("System.Reflection", "Pointer"):
		at.Store(c.FieldOf(value, "_ptr").Load())
	default:
		c.CopyValue(at, value+abi.FieldsOffset, t.Shape())
	}
}
