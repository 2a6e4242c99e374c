package reflection

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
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
		"IsGenericVariable":        func(c call) { c.ReturnBool(c.objectType(0).IsVariable()) },
		"ContainsGenericVariables": func(c call) { c.ReturnBool(c.objectType(0).IsOpen()) },
	})
	b.methods(typeHandle, funcs{
		"GetUtf8NameInternal":        func(c call) { t := c.handleType(0); c.Return(c.cString(t.Unit, t.Name)) },
		"GetGenericVariableIndex":    func(c call) { c.ReturnInt(c.objectType(0).Index) },
		"CompareCanonicalHandles":    func(c call) { c.ReturnBool(sameCanonically(c.objectType(0), c.objectType(1))) },
		"IsUnmanagedFunctionPointer": func(c call) { sig := c.objectType(0).Sig; c.ReturnBool(sig != nil && sig.Unmanaged) },
	})
	b.imports("RuntimeTypeHandle_", funcs{
		"GetRuntimeTypeFromHandleSlow": func(c call) { c.setType(1, c.handleType(0)) },
		"GetAssemblySlow":              func(c call) { c.set(1, c.objectsOf(c.typeIn(c.get(0)).Module).assembly) },
		"GetModuleSlow":                func(c call) { c.set(1, c.objectsOf(c.typeIn(c.get(0)).Module).module) },
		"ConstructName":                func(c call) { c.setString(2, c.QCallType(0).Format(c.nameStyle(1))) },
		"IsVisible":                    func(c call) { c.ReturnBool(isVisible(c.QCallType(0))) },
		"GetInterfaces":                getInterfaces,
		"GetConstraints":               func(c call) { c.set(1, c.newTypes(c.QCallType(0).Constraints(), false)) },
		"GetDeclaringTypeHandle":       func(c call) { c.returnType(c.handleType(0).Enclosing()) },
		"GetGenericTypeDefinition":     func(c call) { c.setType(1, c.QCallType(0).Def) },
		"GetInstantiation":             func(c call) { c.setTypeArgs(1, c.QCallType(0).Args) },
		"Instantiate":                  func(c call) { c.setType(3, instantiate(c.QCallType(0), c.typeList(1))) },
		"MakeArray":                    func(c call) { c.setType(2, c.QCallType(0).Array(c.Int(1))) },
		"MakeSZArray":                  func(c call) { c.setType(1, c.QCallType(0).Vector()) },
		"MakeByRef":                    func(c call) { c.setType(1, c.QCallType(0).ByRef()) },
		"MakePointer":                  func(c call) { c.setType(1, c.QCallType(0).Pointer()) },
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
	b.imports("ReflectionInvocation_", funcs{
		"RunClassConstructor": runClassConstructor,
		"SizeOf":              sizeOf,
		"GetGuid":             getGUID,
	})
}

func (c call) nameStyle(arg int) types.NameStyle {
	return types.NameStyle(c.Int(arg)) & (types.WithNamespace | types.WithFullArgs | types.WithAssembly)
}

// setTypeArgs writes an instantiation, as RuntimeType[] if the next argument says so. None is null.
func (c call) setTypeArgs(arg int, list []*types.Type) {
	if len(list) > 0 {
		c.set(arg, c.newTypes(list, c.Bool(arg+1)))
	}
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
	}
}

func sizeOf(c call) {
	if t := c.QCallType(0); !t.IsOpen() && t.Shape() != nil {
		c.ReturnInt(int(t.Shape().Size))
	} else {
		c.ReturnInt(-1)
	}
}
