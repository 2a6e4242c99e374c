package csharp

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// keywords gives the name in System of each type that C# has a word for.
var keywords = map[string]string{
	"bool": "Boolean", "char": "Char", "sbyte": "SByte", "byte": "Byte", "short": "Int16", "ushort": "UInt16",
	"int": "Int32", "uint": "UInt32", "long": "Int64", "ulong": "UInt64", "nint": "IntPtr", "nuint": "UIntPtr",
	"float": "Single", "double": "Double", "decimal": "Decimal", "string": "String", "object": "Object", "void": "Void",
}

// Name returns t as C# writes it, without namespaces: Dictionary<string, int?[]>.
func Name(t *types.Type) string { return format(t, false) }

// FullName is Name with namespaces, and with + before a nested type. ParseType reads it.
func FullName(t *types.Type) string { return format(t, true) }

func format(t *types.Type, full bool) string {
	switch {
	case t.IsArray():
		return format(t.Elem, full) + "[" + strings.Repeat(",", t.Rank-1) + "]"
	case t.Kind == types.ByRef:
		return "ref " + format(t.Elem, full)
	case t.Kind == types.Pointer:
		return format(t.Elem, full) + "*"
	case t.Def == nil:
		return t.String()
	case t.NullableOf() != nil:
		return format(t.NullableOf(), full) + "?"
	}
	for keyword, name := range keywords {
		if t.Name == name && t.IsCore("System", name) {
			return keyword
		}
	}
	name, _, _ := strings.Cut(t.Name, "`")
	if full {
		outer := t.Def
		for ; outer.Enclosing() != nil; outer = outer.Enclosing() {
			name = outer.Enclosing().Name + "+" + name
		}
		name = strings.TrimPrefix(outer.Namespace+"."+name, ".")
	}
	return name + formatArguments(t.Args, full)
}

func formatArguments(args []*types.Type, full bool) string {
	if len(args) == 0 {
		return ""
	}
	return "<" + formatList(args, full) + ">"
}

func formatList(list []*types.Type, full bool) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = format(t, full)
	}
	return strings.Join(names, ", ")
}

// ParamList returns the types of m's parameters, by which a name can pick m from its overloads.
func ParamList(m *types.Method, full bool) string {
	return "(" + formatList(m.Sig().Params, full) + ")"
}

// HasParamList reports whether a list is m's, with namespaces or without, however it is spaced.
func HasParamList(m *types.Method, list string) bool {
	squeeze := strings.NewReplacer("(out ", "(ref", ", out ", ",ref", ",out ", ",ref", "(in ", "(ref", ", in ", ",ref", ",in ", ",ref", " ", "").Replace
	return squeeze(list) == squeeze(ParamList(m, false)) || squeeze(list) == squeeze(ParamList(m, true))
}

// MethodName returns m for a message: Engine.Echo<int>(int).
func MethodName(m *types.Method) string {
	if m.IsConstructor() {
		return "new " + Name(m.Owner) + ParamList(m, false)
	}
	return Name(m.Owner) + "." + m.Name + formatArguments(m.Args, false) + ParamList(m, false)
}

// ParseType returns the closed type with a name that FullName could have given. It looks in home, in what
// home refers to and in the core library. A type argument may be of any assembly that is loaded.
func ParseType(home *types.Module, name string) (*types.Type, error) {
	return parseType(home, []*types.Module{home.Loader.Core}, name)
}

func parseType(home *types.Module, others []*types.Module, name string) (*types.Type, error) {
	name = strings.TrimSpace(name)
	if inner, ok := strings.CutSuffix(name, "[]"); ok {
		elem, err := parseType(home, others, inner)
		if err != nil {
			return nil, err
		}
		return elem.Vector(), nil
	}
	if inner, ok := strings.CutSuffix(name, "?"); ok {
		t, err := parseType(home, others, inner)
		if err != nil || !t.IsValueType() {
			return t, err
		}
		return home.Loader.CoreType("System", "Nullable`1").Instantiate(t), nil
	}
	if keywords[name] != "" {
		return home.Loader.CoreType("System", keywords[name]), nil
	}
	bare, args, err := ParseArguments(home, name)
	if err != nil {
		return nil, err
	}
	t := findDefinition(home, others, bare)
	if len(args) > 0 {
		t = cmp.Or(findDefinition(home, others, bare+"`"+strconv.Itoa(len(args))), t)
	}
	switch {
	case t == nil && len(args) == 0 && findDefinition(home, others, bare+"`1") != nil, t != nil && len(t.Args) != len(args):
		return nil, fmt.Errorf("the type %s needs its type arguments, as in List<int>", bare)
	case t == nil:
		return nil, fmt.Errorf("the assembly %s has no type %s", home.Name, name)
	case len(args) > 0:
		t = t.Instantiate(args...)
		t.CheckConstraints()
	}
	return t, nil
}

// ParseArguments divides a name like "Box<int>" into the name proper and its type arguments, if any.
func ParseArguments(home *types.Module, name string) (bare string, args []*types.Type, err error) {
	bare, list, generic := strings.Cut(name, "<")
	if !generic || bare == "" || !strings.HasSuffix(list, ">") {
		return name, nil, nil
	}
	depth, start := 0, 0
	for i, c := range list {
		if depth == 0 && (c == ',' || i == len(list)-1) {
			arg, err := parseType(home, home.Loader.Modules(), list[start:i])
			if err != nil {
				return "", nil, err
			}
			args, start = append(args, arg), i+1
		}
		switch c {
		case '<':
			depth++
		case '>':
			depth--
		}
	}
	return bare, args, nil
}

func findDefinition(home *types.Module, others []*types.Module, name string) *types.Type {
	if t := FindIn(home, name); t != nil {
		return t
	}
	for rid := range home.Image.AllRows(metadata.TableAssemblyRef).All() {
		if t := findInReference(home, rid, name); t != nil {
			return t
		}
	}
	for _, m := range others {
		if t := FindIn(m, name); t != nil && IsVisible(t) && !m.Unit.Collectible() {
			return t
		}
	}
	return nil
}

func findInReference(home *types.Module, rid uint32, name string) *types.Type {
	var missing error
	defer types.Catch(&missing) // an assembly that is not there has no types
	t := FindIn(home.Reference(metadata.MakeToken(metadata.TableAssemblyRef, rid)), name)
	if t == nil || !IsVisible(t) {
		return nil
	}
	return t
}

// FindIn returns the definition with a name like "Namespace.Outer+Inner", or nil.
func FindIn(m *types.Module, name string) *types.Type {
	levels := strings.Split(name, "+")
	t := m.FindType(metadata.SplitName(levels[0]))
	for _, inner := range levels[1:] {
		if t != nil {
			t = t.Nested("", inner)
		}
	}
	return t
}

// IsVisible reports whether any assembly may name the definition t.
func IsVisible(t *types.Type) bool {
	visibility := t.Flags & metadata.TypeVisibilityMask
	return visibility == metadata.TypePublic || visibility == metadata.TypeNestedPublic && IsVisible(t.Def.Enclosing())
}
