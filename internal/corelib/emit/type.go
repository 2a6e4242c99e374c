package emit

import (
	"iter"

	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

var typeEdits = edits{
	"TypeBuilder_DefineType":         defineType,
	"TypeBuilder_DefineGenericParam": defineGenericParam,
	"TypeBuilder_SetParentType":      func(c call) { c.out.Set(c.token(1), "Extends", c.cell(2)) },
	"TypeBuilder_AddInterfaceImpl":   func(c call) { c.out.Add(metadata.TableInterfaceImpl, c.token(1).RID(), c.cell(2)) },
	"TypeBuilder_DefineMethodImpl":   func(c call) { c.out.Add(metadata.TableMethodImpl, c.token(1).RID(), c.cell(2), c.cell(3)) },
	"TypeBuilder_SetClassLayout":     func(c call) { c.out.Put(metadata.TableClassLayout, c.cell(2), c.cell(3), c.token(1).RID()) },
	"TypeBuilder_TermCreateClass":    createType,

	"TypeBuilder_DefineCustomAttribute": defineAttribute,
}

// typeRow returns the TypeDef row of an argument. The library has no token for the global type.
func (c call) typeRow(arg int) uint32 { return max(c.token(arg).RID(), 1) }

// tokens yields an argument's tokens, which end at a nil one. The argument may be null.
func (c call) tokens(arg int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at := c.Addr(arg); at != 0; at = at.Add(4) {
			if tok := *native.At[metadata.Token](at); tok.IsNil() || !yield(uint32(tok)) {
				return
			}
		}
	}
}

// enclosing returns a token argument that says where a type is nested, or 0.
func (c call) enclosing(arg int) metadata.Token {
	if c.token(arg).IsNil() {
		return 0
	}
	return c.token(arg)
}

func defineType(c call) {
	const fullName, parent, attributes, enclosing, interfaces = 1, 2, 3, 4, 5
	const reserved = metadata.TypeRTSpecialName | metadata.TypeHasSecurity
	namespace, name := metadata.SplitName(c.text(fullName))
	if c.out.Image.FindNested(c.enclosing(enclosing), namespace, name) != 0 {
		c.Throw("System.ArgumentException", "Duplicate type name within an assembly.")
	}
	tok := c.out.AddType(c.enclosing(enclosing), metadata.TypeFlags(c.Int(attributes))&^reserved, namespace, name, c.token(parent))
	for i := range c.tokens(interfaces) {
		c.out.Add(metadata.TableInterfaceImpl, tok.RID(), i)
	}
	c.returnToken(tok)
}

func defineGenericParam(c call) {
	const name, owner, attributes, position, constraints = 1, 2, 3, 4, 5
	tok := c.out.Add(metadata.TableGenericParam, c.cell(position), c.cell(attributes), c.cell(owner), c.name(name))
	for constraint := range c.tokens(constraints) {
		c.out.Add(metadata.TableGenericParamConstraint, tok.RID(), constraint)
	}
	c.returnToken(tok)
}

// createType finishes a type and loads it, so that its faults are thrown from CreateType.
func createType(c call) {
	const result = 2
	rid := c.typeRow(1)
	c.out.Finish(rid)
	var t *types.Type
	err := reflection.TryResolving(c.Call, func() {
		t = c.target.Type(metadata.MakeToken(metadata.TableTypeDef, rid), types.Context{})
		t.Handle()
	})
	if err != nil {
		c.ThrowError(err)
	}
	c.Heap.WriteRef(c.Addr(result), c.TypeObject(t).Addr)
}

// resolveType raises AppDomain.TypeResolve for an unfinished type, and reports whether a handler created it.
func resolveType(c *vm.Call, m *types.Module, tok metadata.Token) bool {
	name := metadata.JoinName(m.Image.TypeName(tok))
	raise := c.CoreMethod("System.Runtime.Loader.AssemblyLoadContext", "OnTypeResolve", 2)
	return c.Invoke(raise, reflection.AssemblyObject(c, m), c.NewString(name)) != 0 && !m.Image.Unfinished(tok.RID())
}
