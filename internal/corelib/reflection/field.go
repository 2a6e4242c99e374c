package reflection

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindFields(b binder) {
	b.facts("System.RuntimeFieldHandle", funcs{
		"GetToken":                      func(c call) { c.ReturnInt(int(c.field(0).Token)) },
		"GetApproxDeclaringMethodTable": func(c call) { c.returnType(c.field(0).Owner) },
	})
	b.methods("System.RuntimeFieldHandle", funcs{
		"GetUtf8NameInternal":    func(c call) { c.Return(native.AddrOfString(c.field(0).Name)) },
		"GetAttributes":          func(c call) { c.ReturnInt(int(c.field(0).Flags)) },
		"GetInstanceFieldOffset": func(c call) { c.ReturnInt(dataOffset(c.infoField(0))) },
		"GetStaticFieldAddress":  func(c call) { c.Return(c.StaticAddress(c.infoField(0))) },
		"IsFastPathSupported":    func(c call) { c.ReturnBool(hasFastPath(c.infoField(0))) },
		"GetStaticFieldForGenericType": func(c call) {
			c.ReturnInt(c.field(0).On(c.handleType(1)).ID)
		},
		"AcquiresContextFromThis": func(c call) { c.ReturnBool(!c.field(0).IsStatic() && c.field(0).Owner.Args != nil) },
	})
	b.imports("RuntimeFieldHandle_", funcs{
		"GetValue": func(c call) {
			f := c.readyField(0, 4)
			c.set(5, c.load(f.Type(), c.fieldAddress(f, c.get(1))))
		},
		"SetValue": func(c call) {
			f := c.readyField(0, 5)
			c.requireWritable(f)
			c.store(f.Type(), c.fieldAddress(f, c.get(1)), c.get(2))
		},
		"GetValueDirect":        getValueDirect,
		"SetValueDirect":        setValueDirect,
		"GetFieldDataReference": func(c call) { c.Addr(2).Store(c.fieldAddress(c.field(0), c.get(1))) },
		"GetRVAFieldInfo":       rvaFieldInfo,
		"GetEnCFieldAddr":       returnsZero, // no field is ever added to a running program
	})
}

// infoField returns the field of an RtFieldInfo argument.
func (c call) infoField(arg int) *types.Field {
	return c.Loader.FieldByID(int(c.FieldOf(c.Object(arg), "m_fieldHandle").Load()))
}

// dataOffset returns an instance field's offset from the first field.
func dataOffset(f *types.Field) int {
	if f.Owner.IsValueType() {
		return int(f.Offset())
	}
	return int(f.Offset()) - abi.FieldsOffset
}

// hasFastPath reports whether the library may reach f by its address or offset.
// It would take a static struct to be boxed, as it is in CoreCLR.
func hasFastPath(f *types.Field) bool {
	return !f.IsThreadStatic() && !f.Owner.IsOpen() && (!f.IsStatic() || f.Type().Scalar() != abi.Void)
}

func (c call) fieldAddress(f *types.Field, instance abi.Object) native.Addr {
	if f.IsStatic() {
		return c.StaticAddress(f)
	}
	return instance.Add(abi.FieldsOffset + dataOffset(f))
}

// readyField returns a field argument with its type initialized, and notes in
// another argument whether the initializer has finished.
func (c call) readyField(arg, initialized int) *types.Field {
	f := c.field(arg)
	c.initializeOwner(f)
	c.setInt(initialized, int(vm.Bool(c.Initialized(f.Owner))))
	return f
}

func (c call) initializeOwner(f *types.Field) {
	if f.Type().IsByRefLike() || f.Type().Kind == types.ByRef {
		c.throwResource("System.NotSupportedException", "NotSupported_ByRefLike")
	}
	if e := c.Try(func() { c.Initialize(f.Owner) }); e != nil {
		wrapper := c.CoreType("System.Reflection.TargetInvocationException").FindMethod(".ctor", c.CoreType("System.Exception"))
		c.ThrowObject(c.Construct(wrapper, e.Object))
	}
}

// directAddress returns where f is in the variable that a TypedReference* argument refers to.
func (c call) directAddress(f *types.Field, arg int) native.Addr {
	reference := c.CoreType("System.TypedReference")
	part := func(name string) native.Addr { return c.Addr(arg).Add(int(reference.Field(name).Offset())).Load() }
	if f.IsStatic() {
		return c.StaticAddress(f)
	}
	t := c.Loader.TypeOf(part("_type"))
	if !t.CanCastTo(f.Owner) {
		c.throwResource("System.ArgumentException", "Arg_ObjObj")
	}
	if t.IsValueType() {
		return part("_value").Add(dataOffset(f))
	}
	if part("_value").Load() == 0 {
		c.Throw("System.NullReferenceException", "")
	}
	return c.fieldAddress(f, part("_value").Load())
}

func getValueDirect(c call) {
	f := c.field(0)
	c.initializeOwner(f)
	c.set(4, c.load(f.Type(), c.directAddress(f, 1)))
}

func setValueDirect(c call) {
	f := c.field(0)
	c.initializeOwner(f)
	if value := c.get(2); value != 0 && c.TypeOf(value).Underlying() != f.Type().Underlying() && !c.IsInstance(value, f.Type(), false) {
		c.throwResource("System.ArgumentException", "Arg_ObjObj")
	}
	c.requireWritable(f)
	c.store(f.Type(), c.directAddress(f, 1), c.get(2))
}

// requireWritable protects the static readonly fields whose values optimized code may hold.
func (c call) requireWritable(f *types.Field) {
	if f.IsStatic() && f.IsInitOnly() && c.Initialized(f.Owner) {
		c.Throw("System.FieldAccessException", "Cannot set initonly static field '%s' after type '%s' is initialized.", f.Name, f.Owner.FullName())
	}
}

func rvaFieldInfo(c call) {
	if f := c.field(0); f.HasRVA() {
		c.Addr(1).Store(c.StaticAddress(f))
		c.setInt(2, int(f.Type().Shape().Size))
		c.ReturnBool(true)
	}
}
