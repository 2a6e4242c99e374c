package reflection

import (
	"cmp"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

func bindMethods(b binder) {
	b.facts("System.RuntimeMethodHandle", funcs{
		"IsGenericMethodDefinition": func(c call) { c.ReturnBool(c.method(0).IsGenericDefinition()) },
		"GetStubIfNeededInternal":   func(c call) { c.returnMethod(seenFrom(c.method(0), c.objectType(1))) },
		"IsConstructor":             func(c call) { m := c.method(0); c.ReturnBool(m.IsConstructor() || m == m.Owner.Initializer()) },
		"GetMethodDef": func(c call) {
			c.ReturnInt(int(metadata.MakeToken(metadata.TableMethodDef, c.method(0).Token.RID())))
		},
		"GetAttributes":          func(c call) { c.ReturnInt(int(c.method(0).Flags)) },
		"GetMethodTable":         func(c call) { c.returnType(c.method(0).Owner) },
		"HasMethodInstantiation": func(c call) { c.ReturnBool(len(c.method(0).Args) > 0) },
	})
	b.methods("System.RuntimeMethodHandle", funcs{
		"GetSlot":                  getSlot,
		"GetUtf8NameInternal":      methodName,
		"GetMethodFromCanonical":   func(c call) { c.returnMethod(seenFrom(c.method(0), c.objectType(1))) },
		"GetGenericParameterCount": func(c call) { c.ReturnInt(len(c.method(0).Args)) },
	})
	b.infoFact("GetImplAttributes", implAttributes)
	b.infoFact("IsTypicalMethodDefinition", func(c call) { c.ReturnBool(c.method(0) == c.method(0).Typical()) })
	b.IL("::RuntimeMethodHandle_GetMethodInstantiation", func(g *vm.Guest, m *types.Method, il *ilgen.Builder) {
		il.Emit("ldarga 0; ldind.i")
		writeInstantiation(g, m, il, func(c call) []*types.Type { return c.method(0).Args }, true)
	})
	b.imports("RuntimeMethodHandle_", funcs{
		"GetFunctionPointer":         functionPointer,
		"ConstructInstantiation":     instantiationName,
		"GetStubIfNeededSlow":        instantiateMethod,
		"GetTypicalMethodDefinition": func(c call) { c.setMethod(1, c.method(0).Typical()) },
		"StripMethodInstantiation":   func(c call) { c.setMethod(1, c.method(0).Def) },
		"GetMethodBody":              methodBody,
	})
	b.imports("MethodBase_", funcs{"GetCurrentMethod": func(c call) {
		if m := c.markedMethod(0); m != nil {
			c.returnMethod(m.Typical())
		}
	}})
}

// seenFrom returns m as a member of t or of one of its base classes.
func seenFrom(m *types.Method, t *types.Type) *types.Method {
	if t == nil || m.Owner.Args == nil {
		return m
	}
	return m.On(cmp.Or(t.AncestorOf(m.Owner.Def), m.Owner))
}

// infoFact binds a fact of an IRuntimeMethodInfo. f is asked about its handle, by which the answer is cached.
func (b binder) infoFact(name string, f func(call)) {
	b.IL("System.RuntimeMethodHandle::"+name+"(System.IRuntimeMethodInfo)", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		value := g.CoreMethod("System.IRuntimeMethodInfo", "get_Value", 0)
		sig := g.Loader.NewSignature(nil, m.Sig().Result, value.Sig().Result)
		code.Emit("ldarg.0; callvirt $; call $; ret", value, g.NewPure(m.Owner, "<"+name+">", sig, serve(f)))
	})
}

// implAttributes calls the methods of arrays plain IL, as CoreCLR does.
func implAttributes(c call) {
	if m := c.method(0); m.ArrayOp == types.NoArrayOp {
		c.ReturnInt(int(m.ImplFlags))
	}
}

// getSlot numbers the methods that are not virtual after those that are.
func getSlot(c call) {
	m := c.method(0)
	slot := m.Slot()
	if slot < 0 {
		slot = m.Owner.NumVirtuals() + m.Index()
	}
	c.ReturnInt(slot)
}

func methodName(c call) {
	if m := c.method(0); m.Token != 0 {
		c.Return(native.AddrOfString(m.Name))
	} else {
		c.Return(c.cString(m.Unit, m.Name))
	}
}

func functionPointer(c call) {
	m := c.method(0)
	if m.IsOpen() {
		c.Throw("System.InvalidOperationException", "Could not execute the method because either the method itself or the containing type is not fully instantiated.")
	}
	c.finishDynamic(m)
	c.Return(c.FunctionPointer(m))
}

func instantiationName(c call) {
	var names []string
	for _, arg := range c.method(0).Args {
		names = append(names, arg.Format(c.nameStyle(1)))
	}
	c.setString(2, "["+strings.Join(names, ",")+"]")
}

func instantiateMethod(c call) {
	m := seenFrom(c.method(0), c.QCallType(1))
	if array := c.get(2); array != 0 && abi.Length(array) > 0 {
		var args []*types.Type
		for _, o := range abi.References(array) {
			args = append(args, c.typeIn(o))
		}
		m = m.Instantiate(args...)
		m.CheckConstraints()
	}
	c.returnMethod(m)
}

func methodBody(c call) {
	const result, space = 2, "System.Reflection."
	m := seenFrom(c.method(0), c.QCallType(1))
	body := m.Body()
	if body == nil || m.Token == 0 {
		return
	}
	c.set(result, c.New(c.CoreType(space+"RuntimeMethodBody")))
	set := func(name string, value abi.Object) { c.setField(c.get(result), name, value) }
	set("_IL", c.NewBytes(body.Code))
	set("_localVariables", c.newObjects(space+"LocalVariableInfo", len(body.Locals), func(i int) abi.Object {
		o := c.New(c.CoreType(space + "RuntimeLocalVariableInfo"))
		c.setField(o, "_type", c.typeObject(body.Locals[i].Type))
		setAt(c.FieldOf(o, "_localIndex"), i)
		*native.At[bool](c.FieldOf(o, "_isPinned")) = body.Locals[i].Pinned
		return o
	}))
	set("_exceptionHandlingClauses", c.newObjects(space+"ExceptionHandlingClause", len(body.Clauses), func(i int) abi.Object {
		o, clause := c.New(c.CoreType(space+"RuntimeExceptionHandlingClause")), body.Clauses[i]
		c.setField(o, "_methodBody", c.get(result))
		for name, value := range map[string]int{
			"_flags": int(clause.Kind), "_catchMetadataToken": int(clause.Class), "_filterOffset": clause.FilterStart,
			"_tryOffset": clause.TryStart, "_tryLength": clause.TryEnd - clause.TryStart,
			"_handlerOffset": clause.HandlerStart, "_handlerLength": clause.HandlerEnd - clause.HandlerStart,
		} {
			setAt(c.FieldOf(o, name), value)
		}
		return o
	}))
	o := c.get(result)
	setAt(c.FieldOf(o, "_localSignatureMetadataToken"), int(body.LocalSig))
	setAt(c.FieldOf(o, "_maxStackSize"), body.MaxStack)
	*native.At[bool](c.FieldOf(o, "_initLocals")) = body.InitLocals
}
