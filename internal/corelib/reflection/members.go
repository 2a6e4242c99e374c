package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

func bindTypeMembers(b binder) {
	b.methods(typeHandle, funcs{
		"GetNumVirtuals":           func(c call) { c.ReturnInt(c.objectType(0).NumVirtuals()) },
		"GetFirstIntroducedMethod": func(c call) { c.returnMethod(c.objectType(0).MethodAt(0)) },
		"GetNextIntroducedMethod":  nextMethod,
	})
	b.imports("RuntimeTypeHandle_", funcs{
		"GetFields":                        getFields,
		"GetMethodAt":                      methodInSlot,
		"GetInterfaceMethodImplementation": func(c call) { c.returnMethod(mappedMethod(c.QCallType(0), c.method(2))) },
		"GetNumVirtualsAndStaticVirtuals": func(c call) {
			t := c.QCallType(0)
			c.ReturnInt(t.NumVirtuals() + len(staticVirtuals(t)))
		},
		"VerifyInterfaceIsImplemented": func(c call) {
			if !c.QCallType(0).CanCastTo(c.QCallType(1)) {
				c.throwResource("System.ArgumentException", "Arg_NotFoundIFace")
			}
		},
	})
	b.imports("Enum_", funcs{"GetValuesAndNames": enumValuesAndNames})
}

// mappedMethod returns a target of an interface map, which has none where default implementations conflict.
func mappedMethod(t *types.Type, decl *types.Method) (target *types.Method) {
	var ambiguous error
	defer types.Catch(&ambiguous)
	return t.Mapped(decl)
}

func nextMethod(c call) {
	cursor := c.Addr(0)
	m := c.Loader.MethodByID(int(cursor.Load()))
	cursor.Store(0)
	if next := m.Owner.MethodAt(m.Index() + 1); next != nil {
		cursor.Store(native.Addr(next.ID))
	}
}

func staticVirtuals(t *types.Type) []*types.Method {
	return slices.DeleteFunc(t.Methods(), func(m *types.Method) bool { return !m.IsStatic() || !m.IsVirtual() })
}

// methodInSlot numbers an interface's static virtual methods after its slots.
func methodInSlot(c call) {
	t, slot := c.handleType(0), c.Int(1)
	if beyond := slot - t.NumVirtuals(); slot >= 0 && beyond < 0 {
		c.returnMethod(t.Virtual(slot))
	} else if statics := staticVirtuals(t); slot >= 0 && beyond < len(statics) {
		c.returnMethod(statics[beyond])
	} else {
		c.throwResource("System.ArgumentException", "Arg_ArgumentOutOfRangeException")
	}
}

// getFields lists the fields that have storage, in CoreCLR's order. If there
// are too many for the buffer, it only counts them.
func getFields(c call) {
	var instance, static, perThread []native.Addr
	for _, f := range c.handleType(0).Fields() {
		switch handle := native.Addr(f.ID); {
		case f.IsLiteral():
		case !f.IsStatic():
			instance = append(instance, handle)
		case f.IsThreadStatic():
			perThread = append(perThread, handle)
		default:
			static = append(static, handle)
		}
	}
	all, room := slices.Concat(instance, static, perThread), intAt(c.Addr(2))
	c.setInt(2, len(all))
	if len(all) <= room {
		copy(native.Slice[native.Addr](c.Addr(1), room), all)
		c.ReturnBool(true)
	}
}

func enumValuesAndNames(c call) {
	t, known := c.QCallType(0), &c.Loader.Known
	storage := t.Underlying()
	if unsigned, ok := map[*types.Type]*types.Type{
		known.Boolean: known.Byte, known.SByte: known.Byte, known.Int16: known.UInt16,
		known.Int32: known.UInt32, known.Int64: known.UInt64, known.IntPtr: known.UIntPtr,
	}[storage]; ok {
		storage = unsigned
	}
	size, img := int(storage.Shape().Size), t.Module.Image
	var names []string
	var values []byte
	for rid := range img.Fields(t.Token.RID()).All() {
		if constant, ok := img.ConstantOf(metadata.MakeToken(metadata.TableField, rid)); ok {
			var value [8]byte
			copy(value[:], constant.Value)
			names, values = append(names, img.Field(rid).Name), append(values, value[:size]...)
		}
	}
	c.set(1, c.NewArray(storage.Vector(), len(names), 0))
	copy(abi.Elements(c.get(1)).Bytes(len(values)), values)
	if c.Bool(3) {
		c.set(2, c.NewStrings(names))
	}
}
