package codecache

import (
	"encoding/binary"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A name is a type or member as bytes that mean the same in every process that has the same assemblies.
// It is made of assemblies' names and rows of their tables.
type name struct {
	text     []byte
	modules  []*types.Module // those that it mentions, apart from the core
	standIns uint32          // a bit for each that it mentions
}

// The first byte of a type's name, unless it is the element type of a primitive.
const (
	tagCore     = metadata.ElemObject + 1 + iota // a row of the core library
	tagDefined                                   // an assembly's ID and a row
	tagInstance                                  // the definition and the arguments
	tagVector
	tagArray
	tagPointer
	tagByRef
	tagFunction
	tagStandIn // its number
)

// The first byte of a method's or field's name.
const (
	tagMember  = iota // its owner, its index there, and its type arguments
	tagRecipe         // a recipe of the runtime's, and that recipe's subject
	tagOperand        // the number of an operand of the generated IL that is being linked
	tagIL             // a hash of generated IL. It only ever finds a record
)

// maxName stops at types whose names double in length at each level.
const maxName = 16 << 10

func (n *name) mention(m *types.Module) {
	if !slices.Contains(n.modules, m) {
		n.modules = append(n.modules, m)
	}
}

// addType reports whether t has a name. So do the other methods that add.
func (c *Cache) addType(n *name, t *types.Type) bool {
	switch {
	case len(n.text) > maxName:
		return false
	case t.IsStandIn():
		n.text, n.standIns = append(n.text, byte(tagStandIn), byte(t.Index)), n.standIns|1<<t.Index
	case t.Def == t && c.loader.Primitive(t.Element()) == t:
		n.text = append(n.text, byte(t.Element()))
	case t.Def == t && t.Module == c.loader.Core:
		n.text = appendNumber(append(n.text, byte(tagCore)), int(t.Token.RID()))
	case t.Def == t:
		a := c.assemblies.of(t.Module)
		if a == nil {
			return false
		}
		n.text = appendNumber(binary.LittleEndian.AppendUint32(append(n.text, byte(tagDefined)), a.id), int(t.Token.RID()))
		n.mention(t.Module)
	case t.Def != nil:
		n.text = append(n.text, byte(tagInstance))
		return c.addType(n, t.Def) && c.addTypes(n, t.Args...)
	case t.Elem != nil:
		tag := [...]metadata.ElementType{types.Vector: tagVector, types.Array: tagArray, types.Pointer: tagPointer, types.ByRef: tagByRef}[t.Kind]
		n.text = append(n.text, byte(tag), byte(t.Rank))
		return c.addType(n, t.Elem)
	case t.Kind == types.FuncPtr:
		n.text = append(n.text, byte(tagFunction), flag(t.Sig.Unmanaged))
		return c.addType(n, t.Sig.Result) && c.addTypes(n, t.Sig.Params...)
	default:
		return false
	}
	return true
}

func (c *Cache) addTypes(n *name, list ...*types.Type) bool {
	n.text = appendNumber(n.text, len(list))
	return !slices.ContainsFunc(list, func(t *types.Type) bool { return !c.addType(n, t) })
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func inMetadata(m *types.Method) bool { return m.Token != 0 || m.ArrayOp != types.NoArrayOp }

func (c *Cache) addMethod(n *name, m *types.Method) bool {
	if !inMetadata(m) {
		recipe, subject, ok := c.rt.RecipeOf(m)
		n.text = appendNumber(append(n.text, tagRecipe), recipe)
		return ok && c.addType(n, subject)
	}
	n.text = append(n.text, tagMember)
	if !c.addType(n, m.Owner) {
		return false
	}
	n.text = appendNumber(n.text, m.Index())
	if m.Def == m {
		return c.addTypes(n)
	}
	return c.addTypes(n, m.Args...)
}

func (c *Cache) addField(n *name, f *types.Field) bool {
	n.text = append(n.text, tagMember)
	ok := f.Token != 0 && c.addType(n, f.Owner)
	n.text = appendNumber(n.text, int(f.Token.RID()))
	return ok
}

// readType is the inverse of addType, and loads what it must. So do the other methods that read.
func (c *Cache) readType(r *reader) *types.Type {
	definition := func(m *types.Module) *types.Type { return m.Definition(uint32(r.number())) }
	switch tag := metadata.ElementType(r.byte()); tag {
	case tagStandIn:
		return c.given.types[r.byte()]
	case tagCore:
		return definition(c.loader.Core)
	case tagDefined:
		return definition(c.assemblies.load(c.assemblies.byID[r.uint32()]))
	case tagInstance:
		t := c.readType(r).Instantiate(c.readTypes(r)...)
		if c.given.unchecked {
			t.CheckConstraints()
		}
		return t
	case tagVector, tagArray, tagPointer, tagByRef:
		return derive(tag, int(r.byte()), c.readType(r))
	case tagFunction:
		return c.loader.FunctionPointer(&types.Signature{Unmanaged: r.byte() != 0, Result: c.readType(r), Params: slices.Clone(c.readTypes(r))})
	default:
		return c.loader.Primitive(tag)
	}
}

func derive(tag metadata.ElementType, rank int, element *types.Type) *types.Type {
	switch tag {
	case tagVector:
		return element.Vector()
	case tagArray:
		return element.Array(rank)
	case tagPointer:
		return element.Pointer()
	}
	return element.ByRef()
}

// readTypes returns a list that is good until the next read.
func (c *Cache) readTypes(r *reader) (list []*types.Type) {
	start := len(c.lists)
	for range r.number() {
		t := c.readType(r)
		c.lists = append(c.lists, t)
	}
	c.lists, list = c.lists[:start], c.lists[start:]
	return list
}

func (c *Cache) readMethod(r *reader, operands []any) *types.Method {
	switch r.byte() {
	case tagRecipe:
		return c.rt.Make(r.number(), c.readType(r))
	case tagOperand:
		return operands[r.number()].(*types.Method)
	}
	m := c.readType(r).MethodAt(r.number())
	if args := c.readTypes(r); len(args) > 0 {
		m = m.Instantiate(args...)
		if c.given.unchecked {
			m.CheckConstraints()
		}
	}
	return m
}

func (c *Cache) readField(r *reader, operands []any) *types.Field {
	if r.byte() == tagOperand {
		return operands[r.number()].(*types.Field)
	}
	owner := c.readType(r)
	return owner.FieldAt(uint32(r.number()))
}
