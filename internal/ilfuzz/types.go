package ilfuzz

import (
	"fmt"
	"slices"
	"strings"
)

type kind uint8

const (
	integer kind = iota
	float
	structure
	class
	array
	object // holds a class, an array or a box
	byref
	vector // a Vector128
)

type typ struct {
	kind kind
	name string
	size int // of a number
	// load and store end the names of ldind and stind for a number; load ends that of conv too.
	load, store string
	elem        *typ
	fields      []field
	decl        *decl
}

type field struct {
	typ *typ
	ref string // the operand of ldfld
}

func (t *typ) String() string { return t.name }

var (
	i1  = &typ{kind: integer, name: "int8", size: 1, load: "i1", store: "i1"}
	u1  = &typ{kind: integer, name: "uint8", size: 1, load: "u1", store: "i1"}
	i2  = &typ{kind: integer, name: "int16", size: 2, load: "i2", store: "i2"}
	u2  = &typ{kind: integer, name: "uint16", size: 2, load: "u2", store: "i2"}
	i4  = &typ{kind: integer, name: "int32", size: 4, load: "i4", store: "i4"}
	i8  = &typ{kind: integer, name: "int64", size: 8, load: "i8", store: "i8"}
	r4  = &typ{kind: float, name: "float32", size: 4, load: "r4", store: "r4"}
	r8  = &typ{kind: float, name: "float64", size: 8, load: "r8", store: "r8"}
	obj = &typ{kind: object, name: "object"}

	integers = []*typ{i1, u1, i2, u2, i4, i8}
	numbers  = []*typ{i1, u1, i2, u2, i4, i4, i4, i4, i4, i8, i8, r4, r8}
)

func (t *typ) isNumber() bool    { return t.kind <= float }
func (t *typ) isReference() bool { return t.kind == class || t.kind == array || t.kind == object }

// widened is the type that t has on the stack.
func (t *typ) widened() *typ {
	if t.kind == integer && t.size < 4 {
		return i4
	}
	return t
}

// leaves counts the numbers and references that a t is made of.
func (t *typ) leaves() (n int) {
	if t.kind != structure {
		return 1
	}
	for _, f := range t.fields {
		n += f.typ.leaves()
	}
	return n
}

// least is the simplest expression of type t. It is never null.
func (t *typ) least() string {
	switch t.kind {
	case structure, vector:
		return "call !!0 Zero_<" + t.name + ">()"
	case class:
		return "newobj instance void " + t.name + "::.ctor()"
	case array:
		return "ldc.i4.4 newarr " + t.elem.name
	case object:
		return "ldstr \"\""
	case byref:
		return "ldsflda !0 class Static_<" + t.elem.name + ">::v"
	}
	return "ldc." + t.widened().load + " 1"
}

func (g *generator) derived(k kind, elem *typ, suffix string) *typ {
	name := elem.name + suffix
	if g.derivedTypes[name] == nil {
		g.derivedTypes[name] = &typ{kind: k, name: name, elem: elem}
	}
	return g.derivedTypes[name]
}

func (g *generator) arrayOf(t *typ) *typ { return g.derived(array, t, "[]") }
func (g *generator) byrefTo(t *typ) *typ { return g.derived(byref, t, "&") }

// anyType returns a type that a field can have.
func (g *generator) anyType() *typ {
	if g.vectors != nil && g.chance(50) {
		return pick(g, g.vectors)
	}
	if g.chance(g.numberPercent) {
		return pick(g, g.numbers)
	}
	return pick(g, g.composites)
}

// variableType returns a type for a local or a parameter.
func (g *generator) variableType() *typ {
	if g.chance(12) {
		return g.byrefTo(g.anyType())
	}
	return g.anyType()
}

const baseClass = "Base_"

// declareTypes makes up the structs, and one family of classes. All of them implement the interface Face_.
func (g *generator) declareTypes() {
	g.face = g.declareClass("Face_", ".class interface public abstract Face_")
	g.base = g.newClass(baseClass, "[mscorlib]System.Object")
	g.composites = []*typ{g.base, g.base, obj, g.arrayOf(i4), g.arrayOf(pick(g, g.numbers))}
	g.declareUnion()
	for range 1 + g.IntN(g.scale+1) {
		g.declareStruct()
	}
	g.declareOddStruct()
	g.composites = append(g.composites, g.arrayOf(g.base), g.arrayOf(pick(g, g.structs)))
	g.addField(g.base, i4, "")
	g.addField(g.base, g.base, "")
	for range 1 + g.IntN(4) {
		g.addField(g.base, g.anyType(), "")
	}
	g.classes = []*typ{g.base}
	for range 1 + g.IntN(3) {
		g.classes = append(g.classes, g.newClass(g.name("Derived"), pick(g, g.classes).decl.name))
	}
	for range 2 {
		g.composites = append(g.composites, cellOf(g.anyType()))
	}
	favourites := []*typ{pick(g, g.composites), pick(g, g.composites)}
	g.composites = append(g.composites, slices.Repeat(favourites, 10*g.IntN(3))...)
}

func cellOf(elem *typ) *typ {
	name := "class Cell_<" + elem.name + ">"
	return &typ{kind: class, name: name, fields: []field{{elem, "!0 " + name + "::v"}}}
}

func (g *generator) newClass(name, parent string) *typ {
	t := &typ{kind: class, name: "class " + name}
	t.decl = g.declareClass(name, ".class public", name, "extends", parent, "implements Face_")
	g.declare(name, t.decl, constructor, "() { ldarg.0 call instance void", parent+"::.ctor() ret }")
	return t
}

const constructor = ".method public specialname rtspecialname instance void .ctor"

func (g *generator) newStruct(layout string) *typ {
	name := g.name("Struct")
	t := &typ{kind: structure, name: "valuetype " + name}
	t.decl = g.declareClass(name, ".class public sealed", layout, name, "extends [mscorlib]System.ValueType implements Face_")
	return t
}

func (g *generator) addField(t, of *typ, offset string) {
	name := g.name("f")
	t.fields = append(t.fields, field{of, fmt.Sprintf("%s %s::%s", of, t.decl.name, name)})
	g.declare(t.decl.name, t.decl, ".field", offset, "public", of, name)
}

func (g *generator) declareStruct() {
	t := g.newStruct("sequential")
	for range pick(g, []int{1, 2, 2, 3, 4, 5, 9}) {
		if of := g.anyType(); t.leaves()+of.leaves() <= 6+6*g.scale || t.fields == nil {
			g.addField(t, of, "")
		}
	}
	g.finishStruct(t)
}

// declareOddStruct declares a struct whose size is seldom a scale that an address can have.
func (g *generator) declareOddStruct() {
	g.oddStruct = g.newStruct("sequential")
	of := pick(g, []*typ{u1, i2, i4, i4, r4, i8, r8})
	for range pick(g, []int{2, 2, 2, 4, 6}) {
		g.addField(g.oddStruct, of, "")
	}
	g.addField(g.oddStruct, pick(g, []*typ{of, of, of, g.base}), "")
	g.finishStruct(g.oddStruct)
}

// declareUnion declares a struct of integers that overlap and leave no padding.
func (g *generator) declareUnion() {
	t, words := g.newStruct("explicit"), 1+g.IntN(2)
	for word := range words {
		g.addField(t, i8, fmt.Sprintf("[%d]", 8*word))
	}
	for range 3 {
		of := pick(g, integers)
		g.addField(t, of, fmt.Sprintf("[%d]", g.IntN(8*words-of.size+1)&-pick(g, []int{1, of.size, of.size})))
	}
	g.finishStruct(t)
}

// finishStruct adds a constructor that takes every field.
func (g *generator) finishStruct(t *typ) {
	body := seq()
	for i, f := range t.fields {
		body.add("ldarg.0 ldarg", i+1, "stfld", f.ref)
	}
	g.declare(t.decl.name, t.decl, constructor, typeList(t.fieldTypes()), "{", body, "ret }")
	g.structs, g.composites = append(g.structs, t), append(g.composites, t, t)
}

// construct makes a struct of the fields on the stack.
func (t *typ) construct() string {
	return "newobj instance void " + t.decl.name + "::.ctor" + typeList(t.fieldTypes())
}

func (t *typ) fieldTypes() (types []*typ) {
	for _, f := range t.fields {
		types = append(types, f.typ)
	}
	return types
}

func typeList(types []*typ) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.name
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// digest returns code that turns a t on the stack into an int64. It follows at most depth references.
func (g *generator) digest(t *typ, depth int) string {
	switch {
	case t.kind == integer:
		return "conv.i8"
	case t.kind == float:
		return "conv.r8 call int64 Bits_(float64)"
	case t.kind == byref:
		return "ldobj " + t.elem.name + " " + g.digest(t.elem, depth)
	case t.isReference() && depth == 0:
		return "ldnull cgt.un conv.i8"
	}
	key := fmt.Sprint(t, depth)
	if g.helpers[key] == "" {
		name := g.name("Digest")
		g.helpers[key] = fmt.Sprintf("call int64 %s(%s)", name, t)
		g.declare(name, nil, ".method static int64", name, "(", t, ")", g.oneOf("noinlining", g.inlining()), "{", g.digestBody(t, depth), "}")
	}
	return g.helpers[key]
}

func (g *generator) digestBody(t *typ, depth int) *node {
	const scale = "ldc.i8 31 mul"
	body := seq()
	if t.isReference() {
		body.add("ldarg.0 brtrue some ldc.i8 -1 ret some:")
		depth--
	}
	switch t.kind {
	case array:
		body.add(".locals init (int32 i, int64 sum) br test next: ldloc sum", scale, "ldarg.0 ldloc i ldelem", t.elem,
			g.digest(t.elem, depth), "add stloc sum ldloc i ldc.i4.1 add stloc i",
			"test: ldloc i ldarg.0 ldlen conv.i4 blt next ldloc sum")
	case object:
		for _, held := range []*typ{i4, g.base, pick(g, g.structs)} {
			other := g.label()
			body.add(optional("ldarg.0 isinst", held, "brfalse", other, "ldarg.0 unbox.any", held, g.digest(held, min(depth, 1)), "ret", other+":"))
		}
		body.add("ldc.i8 2")
	case vector:
		body.add("ldc.i8 1", g.digestLanes(t))
	default:
		body.add("ldc.i8 1")
		for _, f := range t.fields {
			body.add(optional(scale, "ldarg.0 ldfld", f.ref, g.digest(f.typ, depth), "add"))
		}
	}
	return seq(body, "ret")
}
