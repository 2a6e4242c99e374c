package remark

import (
	"cmp"
	"strings"

	"github.com/ilk/ilk/internal/types"
)

var keywords = map[string]string{
	"Boolean": "bool", "Char": "char", "SByte": "sbyte", "Byte": "byte", "Int16": "short", "UInt16": "ushort", "Int32": "int", "UInt32": "uint",
	"Int64": "long", "UInt64": "ulong", "IntPtr": "nint", "UIntPtr": "nuint", "Single": "float", "Double": "double", "Decimal": "decimal",
	"String": "string", "Object": "object",
}

// TypeName writes a type as C# does, without its namespace. One that the C# compiler made is described.
func TypeName(t *types.Type) string { return typeName(t, 0) }

func typeName(t *types.Type, depth int) string {
	const deepest = 3
	switch {
	case depth > deepest:
		return "…"
	case t.Kind == types.Vector || t.Kind == types.Array:
		return typeName(t.Elem, depth+1) + "[" + strings.Repeat(",", max(t.Rank-1, 0)) + "]"
	case t.Def == nil:
		return t.String()
	case strings.HasPrefix(t.Name, "<>c"):
		return "closure"
	case strings.HasPrefix(t.Name, "<>f__AnonymousType"):
		return "anonymous object"
	case strings.Contains(t.Name, ">d__"):
		return "state machine of " + sourceName(t.Name)
	}
	name, _, _ := strings.Cut(t.Name, "`")
	if t.Namespace == "System" {
		name = cmp.Or(keywords[name], name)
	}
	if len(t.Args) == 0 {
		return name
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = typeName(arg, depth+1)
	}
	return name + "<" + strings.Join(args, ", ") + ">"
}

// MethodName writes a method after its type, by the name that it has in the source.
func MethodName(m *types.Method) string {
	switch owner := TypeName(m.Owner); {
	case strings.Contains(m.Owner.Name, ">d__") && m.Name == "MoveNext":
		return sourceName(m.Owner.Name)
	case strings.Contains(m.Name, ">g__"):
		return sourceName(m.Name)
	case strings.Contains(m.Name, ">b__"):
		return "a lambda in " + sourceName(m.Name)
	case m.Name == ".ctor":
		return "the constructor of " + owner
	case m.Name == ".cctor":
		return "the static constructor of " + owner
	case m.Name == "<Main>$":
		return owner + ".Main"
	default:
		return owner + "." + m.Name
	}
}

// sourceName finds the method in a name that the C# compiler made: <Main>b__0_1, <Main>g__Sum|0_0 or <Read>d__3.
func sourceName(name string) string {
	if _, local, ok := strings.Cut(name, ">g__"); ok {
		name, _, _ = strings.Cut(local, "|")
		return name
	}
	name, _, _ = strings.Cut(strings.TrimLeft(name, "<"), ">")
	return name
}
