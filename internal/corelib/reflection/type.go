package reflection

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const typeHandle = "System.RuntimeTypeHandle"

func bindTypes(b binder) {
	b.facts(typeHandle, funcs{
		"GetAssemblyIfExists": func(c call) { c.Return(c.objectsOf(c.objectType(0).Module).assembly) },
		"GetModuleIfExists":   func(c call) { c.Return(c.objectsOf(c.objectType(0).Module).module) },
		"GetToken": func(c call) {
			c.ReturnInt(int(cmp.Or(c.objectType(0).Token, metadata.MakeToken(metadata.TableTypeDef, 0))))
		},
		"GetAttributes":            func(c call) { c.ReturnInt(int(c.objectType(0).Flags)) },
		"GetElementTypeHandle":     func(c call) { c.returnType(c.handleType(0).Elem) },
		"GetArrayRank":             func(c call) { c.ReturnInt(c.objectType(0).Rank) },
		"GetGenericVariableIndex":  func(c call) { c.ReturnInt(c.objectType(0).Index) },
		"IsGenericVariable":        func(c call) { c.ReturnBool(c.objectType(0).IsVariable()) },
		"ContainsGenericVariables": func(c call) { c.ReturnBool(c.objectType(0).IsOpen()) },
	})
	b.methods(typeHandle, funcs{
		"GetUtf8NameInternal":        func(c call) { t := c.handleType(0); c.Return(c.cString(t.Unit, t.Name)) },
		"CompareCanonicalHandles":    func(c call) { c.ReturnBool(sameCanonically(c.objectType(0), c.objectType(1))) },
		"IsUnmanagedFunctionPointer": func(c call) { sig := c.objectType(0).Sig; c.ReturnBool(sig != nil && sig.Unmanaged) },
	})
	b.importedFacts("RuntimeTypeHandle_", funcs{
		"IsVisible":   func(c call) { c.ReturnBool(isVisible(c.QCallType(0))) },
		"Instantiate": func(c call) { c.setType(3, instantiate(c.QCallType(0), c.typeList(1))) },
		"MakeArray":   func(c call) { c.setType(2, c.QCallType(0).Array(c.Int(1))) },
		"MakeSZArray": func(c call) { c.setType(1, c.QCallType(0).Vector()) },
		"MakeByRef":   func(c call) { c.setType(1, c.QCallType(0).ByRef()) },
		"MakePointer": func(c call) { c.setType(1, c.QCallType(0).Pointer()) },
	})
	b.IL("::RuntimeTypeHandle_GetInstantiation", func(g *vm.Guest, m *types.Method, il *ilgen.Builder) {
		il.Emit("ldarga 0; ldc.i4.8; add; ldind.i")
		writeInstantiation(g, m, il, func(c call) []*types.Type { return c.handleType(0).Args }, false)
	})
	b.imports("RuntimeTypeHandle_", funcs{
		"GetRuntimeTypeFromHandleSlow": func(c call) { c.setType(1, c.handleType(0)) },
		"GetAssemblySlow":              func(c call) { c.set(1, c.objectsOf(c.typeIn(c.get(0)).Module).assembly) },
		"GetModuleSlow":                func(c call) { c.set(1, c.objectsOf(c.typeIn(c.get(0)).Module).module) },
		"ConstructName":                func(c call) { c.setString(2, c.QCallType(0).Format(c.nameStyle(1))) },
		"GetInterfaces":                getInterfaces,
		"GetConstraints":               func(c call) { c.set(1, c.newTypes(c.QCallType(0).Constraints(), false)) },
		"GetDeclaringTypeHandle":       func(c call) { c.returnType(c.handleType(0).Enclosing()) },
		"GetGenericTypeDefinition":     func(c call) { c.setType(1, c.QCallType(0).Def) },
		"SatisfiesConstraints":         satisfiesConstraints,
		"AllocateTypeAssociatedMemory": func(c call) { c.Return(c.QCallType(0).Unit.Alloc(c.Int(1), 16)) },
		"GetDeclaringTypeHandleForGenericVariable": func(c call) {
			owner, _ := c.handleType(0).Declarer()
			c.returnType(owner)
		},
		"GetDeclaringMethodForGenericParameter": func(c call) {
			_, m := c.QCallType(0).Declarer()
			c.setMethod(1, m)
		},
		"GetArgumentTypesFromFunctionPointer": func(c call) {
			sig := c.QCallType(0).Sig
			c.set(1, c.newTypes(append([]*types.Type{sig.Result}, sig.Params...), false))
		},
	})
	b.importedFacts("ReflectionInvocation_", funcs{"RunClassConstructor": runClassConstructor})
	b.imports("ReflectionInvocation_", funcs{
		"SizeOf":  sizeOf,
		"GetGuid": getGUID,
	})
}

func (c call) nameStyle(arg int) types.NameStyle {
	return types.NameStyle(c.Int(arg)) & (types.WithNamespace | types.WithFullArgs | types.WithAssembly)
}

// writeInstantiation has IL store in argument 1 a new array of the type arguments of the handle that is on its stack. That
// is a RuntimeType[] if argument 2 says so. If there are none it stores nothing, unless evenEmpty is set.
func writeInstantiation(g *vm.Guest, m *types.Method, il *ilgen.Builder, argumentsOf func(call) []*types.Type, evenEmpty bool) {
	known, class, runtimeClass := &g.Loader.Known, g.CoreType("System.Type"), g.CoreType("System.RuntimeType")
	names := ilgen.Named{
		"class": class, "runtimeClass": runtimeClass, "least": 1 - int(vm.Bool(evenEmpty)),
		"count": g.NewPure(m.Owner, "<ArgumentCount>", g.Loader.NewSignature(nil, known.Int32, known.IntPtr),
			serve(func(c call) { c.ReturnInt(len(argumentsOf(c))) })),
		"argument": g.NewPure(m.Owner, "<Argument>", g.Loader.NewSignature(nil, runtimeClass, known.IntPtr, known.Int32),
			serve(func(c call) { c.Return(c.typeObject(argumentsOf(c)[c.Int(1)])) })),
	}
	il.Locals(known.IntPtr, known.Int32, class.Vector()) // the handle, how many are left, and the array
	il.Emit(`dup; stloc.0; call $count; dup; stloc.1; ldc.i4 $least; blt done
		ldarg.2; brtrue runtime; ldloc.1; newarr $class; stloc.2; br made
		runtime: ldloc.1; newarr $runtimeClass; stloc.2
		made: ldarga 1; ldind.i; ldloc.2; stind.ref
		next: ldloc.1; brfalse done
		ldloc.1; ldc.i4.1; sub; stloc.1
		ldloc.2; ldloc.1; ldloc.0; ldloc.1; call $argument; stelem.ref; br next
		done: ret`, names)
}

// getInterfaces leaves out the generic interfaces of a vector, which the library adds.
func getInterfaces(c call) {
	t := c.handleType(0)
	if t.IsArray() {
		t = t.Base()
	}
	c.set(1, c.newTypes(t.Interfaces(), false))
}

// sameCanonically reports whether two types differ only in which classes are
// their arguments. CoreCLR gives such types the same field handles, and programs rely on that.
func sameCanonically(a, b *types.Type) bool {
	return a == b || a.Def != nil && a.Def == b.Def && slices.EqualFunc(a.Args, b.Args, func(a, b *types.Type) bool {
		return a.IsReference() && b.IsReference() || sameCanonically(a, b)
	})
}

func instantiate(def *types.Type, args []*types.Type) *types.Type {
	t := def.Instantiate(args...)
	t.CheckConstraints()
	return t
}

func satisfiesConstraints(c call) {
	param := c.QCallType(0)
	owner, m := param.Declarer()
	context := owner.Context()
	if given := c.QCallType(1); given != nil {
		context.TypeArgs = given.Args
	}
	if c.Addr(2) != 0 {
		m = c.method(2)
	}
	if m != nil {
		context.MethodArgs = m.Args
	}
	c.ReturnBool(param.Accepts(c.QCallType(3), context))
}

func runClassConstructor(c call) {
	if t := c.QCallType(0); !t.IsOpen() {
		c.Initialize(t)
		if !c.Initialized(t) || !c.Initialized(t.Module.GlobalType()) {
			c.MayChange() // the initializer itself has asked, and other threads must still wait for it
		}
	}
}

func sizeOf(c call) {
	if t := c.QCallType(0); !t.IsOpen() && t.Shape() != nil {
		c.ReturnInt(int(t.Shape().Size))
	} else {
		c.ReturnInt(-1)
	}
}
