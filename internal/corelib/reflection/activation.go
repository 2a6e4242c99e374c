package reflection

import (
	"cmp"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindActivation(b binder) {
	b.IL(typeHandle+"::InternalAllocNoChecks_FastPath", func(g *vm.Guest, _ *types.Method, il *ilgen.Builder) {
		il.Emit("ldarg.0; ldc.i4.0; call $; ret", g.TryAllocateMethod())
	})
	b.imports("RuntimeTypeHandle_", funcs{
		"InternalAllocNoChecks":                    func(c call) { c.set(1, c.New(c.handleType(0))) },
		"InternalAlloc":                            func(c call) { c.set(1, c.newInitialized(c.handleType(0))) },
		"GetActivationInfo":                        activationInfo,
		"CreateInstanceForAnotherGenericParameter": createForOtherArguments,
	})
	b.imports("", funcs{
		"ReflectionInvocation_GetBoxInfo":                          boxInfo,
		"ReflectionSerialization_GetCreateUninitializedObjectInfo": uninitializedObjectInfo,
	})
}

// initialize runs t's type initializer unless that can wait for a static field.
func (c call) initialize(t *types.Type) {
	c.InitializeModulesOf(t)
	if !t.BeforeFieldInit() {
		c.Initialize(t)
	}
}

func (c call) newInitialized(t *types.Type) abi.Object {
	c.initialize(t)
	return c.New(t)
}

// setAllocator writes a function that makes a blank t, and in the next argument what to pass it.
func (c call) setAllocator(arg int, t *types.Type) {
	var allocate *types.Method
	c.locked(func(s *state) {
		if known := &c.Loader.Known; s.allocate == nil {
			sig := c.Loader.NewSignature(nil, known.Object, known.IntPtr)
			slow := c.NewFunc(known.Object, "<AllocateSlow>", sig, func(c *vm.Call) { c.Return(c.New(c.Loader.TypeOf(c.Addr(0)))) })
			var il ilgen.Builder
			il.Emit("ldarg.0; ldc.i4.0; call $; dup; brtrue done; pop; ldarg.0; call $; done: ret", c.TryAllocateMethod(), slow)
			s.allocate = c.NewStub(known.Object, "<Allocate>", sig, il.Body())
		}
		allocate = s.allocate
	})
	c.Addr(arg).Store(c.Entry(allocate).Addr)
	c.Addr(arg + 1).Store(t.Handle())
}

// checkCreatable throws unless there can be blank objects of type t. The
// classes of the exceptions depend on whether a constructor is wanted.
func (c call) checkCreatable(t *types.Type, constructed bool) {
	const argument, access = "System.ArgumentException", "System.MemberAccessException"
	unsuitable, abstract := argument, access
	if constructed {
		unsuitable, abstract = "System.MissingMethodException", "System.MissingMethodException"
	}
	switch {
	case t == c.Loader.Known.Void, t.IsDelegate():
		c.throwResource(argument, "NotSupported_Type")
	case t.Def == nil:
		c.throwResource(unsuitable, "NotSupported_Type")
	case t == c.Loader.Known.String:
		c.throwResource(unsuitable, "Argument_NoUninitializedStrings")
	case t.IsInterface():
		c.throwResource(abstract, "Acc_CreateInterface")
	case t.IsAbstract():
		c.throwResource(abstract, "Acc_CreateAbst")
	case t.IsOpen():
		c.throwResource(access, "Acc_CreateGeneric")
	case t.IsByRefLike() && !constructed:
		c.throwResource("System.NotSupportedException", "NotSupported_ByRefLike")
	}
}

func activationInfo(c call) {
	const allocator, boxedConstructor, valueConstructor, isPublic = 1, 3, 4, 5
	t := c.typeIn(c.get(0))
	c.checkCreatable(t, true)
	c.InitializeModulesOf(t)
	for arg := allocator; arg < isPublic; arg++ {
		c.Addr(arg).Store(0)
	}
	c.setInt(isPublic, 1)
	if t.NullableOf() == nil {
		c.setAllocator(allocator, t)
	}
	ctor := t.DefaultConstructor()
	if ctor == nil {
		if !t.IsValueType() {
			c.throwResource("System.MissingMethodException", "Arg_NoDefCTorWithoutTypeName")
		}
		return
	}
	c.Addr(boxedConstructor).Store(c.Entry(c.Unboxing(ctor)).Addr)
	if t.IsValueType() {
		c.Addr(valueConstructor).Store(c.Entry(ctor).Addr)
	}
	if ctor.Flags&metadata.MethodAccessMask != metadata.MethodPublic {
		c.setInt(isPublic, 0)
	}
}

func createForOtherArguments(c call) {
	t := instantiate(c.QCallType(0), c.typeList(1))
	c.set(3, c.newInitialized(t))
	if ctor := t.DefaultConstructor(); ctor != nil {
		c.Invoke(c.Unboxing(ctor), c.get(3))
	}
}

func boxInfo(c call) {
	t := c.QCallType(0)
	c.checkCreatable(t, false)
	c.setInt(3, int(t.Table().NullableOffset))
	t = cmp.Or(t.NullableOf(), t)
	c.setAllocator(1, t)
	c.setInt(4, t.FieldBytes())
}

func uninitializedObjectInfo(c call) {
	t := c.QCallType(0)
	c.checkCreatable(t, false)
	t = cmp.Or(t.NullableOf(), t)
	for class := t; class != nil; class = class.Base() {
		c.initialize(class)
	}
	c.setAllocator(1, t)
}
