package bindgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const handleType = "*ilk.Object"

// systemTypes has the types of the namespace System that have one of their own in Go.
var systemTypes = map[string]string{
	"Boolean": "bool", "Char": "rune", "SByte": "int8", "Byte": "byte", "Int16": "int16", "UInt16": "uint16", "Int32": "int", "UInt32": "uint32",
	"Int64": "int64", "UInt64": "uint64", "IntPtr": "int", "UIntPtr": "uintptr", "Single": "float32", "Double": "float64",
	"String": "string", "Object": "any", "Decimal": "ilk.Decimal", "Guid": "string", "Uri": "string",
	"DateTime": "time.Time", "DateTimeOffset": "time.Time", "DateOnly": "time.Time", "TimeSpan": "time.Duration", "TimeOnly": "time.Duration",
}

// A direction is the way that a value goes.
type direction uint8

const (
	toHost direction = iota
	toGuest
)

// canCross reports whether a parameter or result of the type t can be used from Go.
func canCross(t *types.Type) bool {
	if t.Kind == types.ByRef {
		return canCross(t.Elem) && !t.Elem.IsByRefLike()
	}
	return t.Kind != types.Pointer && t.Kind != types.FuncPtr && (t.IsSpan() || !t.IsByRefLike())
}

// goType returns the type that stands for t.
func (g *generator) goType(t *types.Type, way direction) string {
	const deepest = 6 // a delegate may mention itself
	g.depth++
	defer func() { g.depth-- }()
	switch own := g.declared[t]; {
	case t.IsOpen():
		return "any"
	case t.Namespace == "System" && t.Def == t && systemTypes[t.Name] != "":
		return systemTypes[t.Name]
	case t.IsCore("System", "ReadOnlySpan`1") && t.Args[0] == t.Loader().Known.Char:
		return "string"
	case t.NullableOf() != nil:
		return optional(g.goType(t.NullableOf(), way))
	case g.depth > deepest || !canCross(t):
		return handleType
	case csharp.IsFrameworkCollection(t) && (t.Kind == types.Vector || len(t.Args) > 0 && t.Def.Enclosing() == nil):
		return g.collectionType(t, way)
	case t.IsCore(csharp.Collections, "IAsyncEnumerable`1") && way == toHost:
		return "iter.Seq2[" + g.goType(t.Args[0], way) + ", error]"
	case t.IsInterface() && way == toGuest:
		return "any"
	case own != nil && own.form == asHandle:
		return "*" + own.name
	case own != nil:
		return own.name
	case t.IsEnum():
		return "string"
	case csharp.IsPair(t):
		return fmt.Sprintf("struct{ Key %s; Value %s }", g.goType(t.Args[0], way), g.goType(t.Args[1], way))
	case csharp.IsTuple(t):
		var fields []string
		for i, item := range csharp.TupleItems(t) {
			fields = append(fields, fmt.Sprintf("Item%d %s", i+1, g.goType(item, way)))
		}
		return "struct{ " + strings.Join(fields, "; ") + " }"
	case t.IsDelegate() && !t.IsAbstract():
		return g.funcType(vm.InvokeMethod(t), way)
	}
	return handleType
}

// optional returns a type that has nil too.
func optional(goType string) string {
	for _, nilable := range [...]string{"*", "[]", "map[", "func(", "iter."} {
		if strings.HasPrefix(goType, nilable) || goType == "any" {
			return goType
		}
	}
	return "*" + goType
}

func (g *generator) collectionType(t *types.Type, way direction) string {
	elem := csharp.Element(t)
	isDictionary := csharp.Implemented(t, csharp.Collections, "IReadOnlyDictionary`2") != nil || csharp.Implemented(t, csharp.Collections, "IDictionary`2") != nil
	if isDictionary && csharp.IsPair(elem) {
		if key := elem.Args[0]; key.IsEnum() || key.Namespace == "System" && systemTypes[key.Name] != "" {
			return "map[" + g.goType(key, way) + "]" + g.goType(elem.Args[1], way)
		}
	}
	return "[]" + g.goType(elem, way)
}

func (g *generator) funcType(invoke *types.Method, way direction) string {
	params, result := []string{"context.Context"}, "error"
	for _, t := range invoke.Sig().Params {
		switch {
		case !canCross(t):
			return handleType
		case t.Kind == types.ByRef:
			params = append(params, "*"+g.goType(t.Elem, toHost))
		case !csharp.IsToken(t):
			params = append(params, g.goType(t, toGuest-way))
		}
	}
	if t := csharp.Awaited(invoke.Sig().Result); t.Kind == types.ByRef || t.IsByRefLike() || !canCross(t) {
		return handleType
	} else if t != t.Loader().Known.Void {
		result = "(" + g.goType(t, way) + ", error)"
	}
	return "func(" + strings.Join(params, ", ") + ") " + result
}

// annotatedType is goType for a row that may have been declared with a question mark.
// The rows after it are those that can give it a context.
func (g *generator) annotatedType(t *types.Type, way direction, owner *types.Type, row metadata.Token, around ...metadata.Token) string {
	const mayBeNull = 2
	for outer := owner.Def; outer != nil; outer = outer.Enclosing() {
		around = append(around, outer.Token)
	}
	flag, found := nullability(owner.Module.Image, row, "NullableAttribute")
	for i := 0; !found && i < len(around); i++ {
		flag, found = nullability(owner.Module.Image, around[i], "NullableContextAttribute")
	}
	if flag == mayBeNull && t.IsReference() {
		return optional(g.goType(t, way))
	}
	return g.goType(t, way)
}

// nullability returns an attribute's first flag, which is for the outermost type.
func nullability(img *metadata.Image, row metadata.Token, name string) (flag byte, found bool) {
	const countBytes, loneFlagBytes = 4, 3 // a lone one is followed by the count of named arguments
	if row == 0 {
		return 0, false
	}
	attribute, found := img.FindAttribute(row, "System.Runtime.CompilerServices", name)
	if !found {
		return 0, false
	}
	args := img.Arguments(attribute)
	if args.Len() > loneFlagBytes {
		args.Bytes(countBytes)
	}
	return args.Byte(), true
}

// dataMembers returns the members of a record, or of a struct that is only public fields, if they
// are all of its state and a caller can give each. Such a type is a struct in Go. Otherwise it returns nil.
func dataMembers(t *types.Type) []*csharp.Member {
	isRecord := t.Method("PrintMembers", 1) != nil
	if !csharp.IsConstructible(t) || !isRecord && !t.IsValueType() || t.IsReference() && csharp.MayBeDerived(t) {
		return nil
	}
	mayChangeIt := func(m *types.Method) bool {
		return csharp.IsPublic(m) && !m.IsStatic() && !m.IsVirtual() && !m.IsConstructor()
	}
	if !isRecord && slices.ContainsFunc(t.Methods(), mayChangeIt) {
		return nil
	}
	var params []csharp.Param
	for _, constructor := range csharp.Constructors(t) {
		params = append(params, csharp.Params(constructor)...)
	}
	members := slices.DeleteFunc(csharp.Members(t), func(m *csharp.Member) bool {
		given := m.CanSet() || csharp.Match(params, m.Name, func(p csharp.Param) string { return p.Name }) >= 0
		return !given || !m.CanRead() || !isRecord && m.Field == nil || !canCross(m.Type())
	})
	state := 0
	for owner := range csharp.Lineage(t) {
		for _, f := range owner.Fields() {
			if !f.IsStatic() {
				state++
			}
		}
	}
	if state == 0 || state != len(members) {
		return nil
	}
	return members
}
