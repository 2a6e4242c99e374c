package types

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// NameStyle selects what a type's name includes.
type NameStyle uint8

// The first three styles have the values of the class library's TypeNameFormatFlags.
const (
	WithNamespace NameStyle = 1 << iota // also enclosing types and type arguments
	WithFullArgs                        // assembly-qualified type arguments
	WithAssembly
	listing // short names for primitives, and no escapes
)

// maxNameBytes cuts off names, which can double with each level of nesting.
const maxNameBytes = 1 << 20

// String returns t's name in listings: System.Collections.Generic.List`1[int].
func (t *Type) String() string { return t.Format(WithNamespace | listing) }

// Display returns t's name as Type.ToString gives it: System.Collections.Generic.List`1[T].
func (t *Type) Display() string { return t.Format(WithNamespace) }

// FullName returns t's name as messages give it. It is Display, except that a
// generic definition goes without its parameters.
func (t *Type) FullName() string {
	if t.IsGenericDefinition() {
		return t.Format(WithNamespace | WithFullArgs)
	}
	return t.Display()
}

// Format returns t's name in a style.
func (t *Type) Format(style NameStyle) string { return string(t.appendName(nil, style)) }

func (t *Type) appendName(b []byte, style NameStyle) []byte {
	if len(b) > maxNameBytes {
		return b
	}
	inner := style &^ WithAssembly
	switch {
	case t.Elem != nil:
		b = append(t.Elem.appendName(b, inner), t.suffix()...)
	case t.Kind == FuncPtr:
		if style&WithNamespace != 0 {
			b = append(t.Sig.Result.appendName(b, inner), '(')
			b = append(appendList(b, t.Sig.Params, ", ", inner), ')')
		}
	case t.IsVariable(), t.IsStandIn():
		b = appendIdentifier(b, t.Name, style)
	case style&listing != 0 && elements[t.element].short != "":
		b = append(b, elements[t.element].short...)
	case style&WithNamespace == 0:
		b = appendIdentifier(b, t.Name, style)
	default:
		b = t.appendArgs(t.Module.appendPath(b, t.Token, style, 0), inner)
	}
	if style&WithAssembly != 0 {
		b = append(append(b, ", "...), t.Module.FullName()...)
	}
	return b
}

func (t *Type) suffix() string {
	switch {
	case t.Kind == Pointer:
		return "*"
	case t.Kind == ByRef:
		return "&"
	case t.Kind == Array && t.Rank == 1:
		return "[*]"
	}
	return "[" + strings.Repeat(",", t.Rank-1) + "]"
}

// appendPath loads no enclosing type, for a dynamic one may be unfinished.
func (m *Module) appendPath(b []byte, typeDef metadata.Token, style NameStyle, hops int) []byte {
	row := m.Image.TypeDef(typeDef.RID())
	if row.Flags&metadata.TypeVisibilityMask >= metadata.TypeNestedPublic {
		if hops >= maxIndirections {
			m.Image.Failf("type %s is nested in itself, or more than %d deep", row.Name, maxIndirections)
		}
		if outer := m.Image.Enclosing(typeDef); outer != 0 {
			b = append(m.appendPath(b, outer, style, hops+1), '+')
		}
	}
	if row.Namespace != "" {
		b = append(appendIdentifier(b, row.Namespace, style), '.')
	}
	return appendIdentifier(b, row.Name, style)
}

func (t *Type) appendArgs(b []byte, style NameStyle) []byte {
	switch {
	case t.Args == nil, style&WithFullArgs != 0 && t.Def == t:
		return b
	case style&WithFullArgs != 0:
		return append(appendList(append(b, "[["...), t.Args, "],[", style|WithAssembly), "]]"...)
	}
	return append(appendList(append(b, '['), t.Args, ",", style), ']')
}

func appendList(b []byte, list []*Type, separator string, style NameStyle) []byte {
	for i, t := range list {
		if i > 0 {
			b = append(b, separator...)
		}
		b = t.appendName(b, style)
	}
	return b
}

func appendIdentifier(b []byte, name string, style NameStyle) []byte {
	for i := range len(name) {
		if style&listing == 0 && strings.IndexByte(`,[]&*+\`, name[i]) >= 0 {
			b = append(b, '\\')
		}
		b = append(b, name[i])
	}
	return b
}

// String returns m's name as RyuJIT's listings give it: Ns.Type:Name[int](int,System.String):bool:this.
func (m *Method) String() string {
	const style = WithNamespace | listing
	b := append(append(m.Owner.appendName(nil, style), ':'), m.Name...)
	if m.Args != nil {
		b = append(appendList(append(b, '['), m.Args, ",", style), ']')
	}
	sig, err := m.trySig()
	if err != nil {
		return string(b)
	}
	brief := func(t *Type) {
		switch t.Kind {
		case ByRef:
			b = append(b, "byref"...)
		case Pointer, FuncPtr:
			b = append(b, "ptr"...)
		default:
			b = t.appendName(b, style)
		}
	}
	b = append(b, '(')
	for i, param := range sig.Params {
		if i > 0 {
			b = append(b, ',')
		}
		brief(param)
	}
	b = append(b, ')')
	if sig.Result.element != metadata.ElemVoid {
		b = append(b, ':')
		brief(sig.Result)
	}
	if sig.HasThis {
		b = append(b, ":this"...)
	}
	return string(b)
}

func (m *Method) trySig() (_ *Signature, err error) {
	defer Catch(&err)
	return m.Sig(), nil
}

// String returns f's name in listings: Ns.Type:name.
func (f *Field) String() string { return f.Owner.String() + ":" + f.Name }

// FullName returns the assembly's display name, with its version, culture and key token.
func (m *Module) FullName() string { return DisplayName(m.Identity()) }

// Identity returns a reference to the assembly.
func (m *Module) Identity() metadata.AssemblyRef {
	assembly, _ := m.Image.Assembly()
	return metadata.AssemblyRef{
		Name: m.Name, Version: assembly.Version, Culture: assembly.Culture,
		PublicKeyOrToken: assembly.PublicKey, Flags: assembly.Flags | metadata.AssemblyPublicKey,
	}
}

// DisplayName is Module.FullName for a reference.
func DisplayName(ref metadata.AssemblyRef) string {
	key := ref.PublicKeyOrToken
	if ref.Flags&metadata.AssemblyPublicKey != 0 && len(key) > 0 {
		sum := sha1.Sum(key)
		key = sum[len(sum)-8:]
		slices.Reverse(key)
	}
	name := fmt.Sprintf("%s, Version=%v, Culture=%s, PublicKeyToken=%s",
		quoteAssembly(ref.Name), ref.Version, cmp.Or(ref.Culture, "neutral"), cmp.Or(hex.EncodeToString(key), "null"))
	if ref.Flags&metadata.AssemblyRetargetable != 0 {
		name += ", Retargetable=Yes"
	}
	return name
}

var assemblyEscapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "=", `\=`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// quoteAssembly writes a simple name so that AssemblyName reads it back.
func quoteAssembly(name string) string {
	escaped, quote := assemblyEscapes.Replace(name), `"`
	switch first := strings.IndexAny(name, `"'`); {
	case first < 0 && strings.TrimSpace(name) == name:
		return escaped
	case first >= 0 && name[first] == '"':
		quote = "'"
	}
	return quote + strings.ReplaceAll(escaped, quote, `\`+quote) + quote
}

// describeReference words a method reference as MissingMethodException does.
func (m *Module) describeReference(owner *Type, ref metadata.MemberRef) string {
	placeholders := func(sigil string, n int) []*Type {
		list := make([]*Type, n)
		for i := range list {
			list[i] = &Type{Kind: TypeVar, Module: m, open: true, shared: &shared{Name: sigil + strconv.Itoa(i)}}
		}
		return list
	}
	header := m.Image.Sig(ref.Signature)
	sig := m.ParseSignature(ref.Signature, Context{placeholders("!", len(owner.Args)), placeholders("!!", header.MethodHeader().GenericParams)})
	return fmt.Sprintf("%s %s.%s(%s)", sig.Result.signatureName(), owner.FullName(), ref.Name, joinNames(sig.Params, ", ", (*Type).signatureName))
}

func joinNames(list []*Type, separator string, name func(*Type) string) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = name(t)
	}
	return strings.Join(names, separator)
}

func (t *Type) signatureName() string {
	switch {
	case t.Kind == ByRef:
		return t.Elem.signatureName() + " ByRef"
	case t.Elem != nil:
		return t.Elem.signatureName() + t.suffix()
	case elements[t.element].short != "":
		return t.Name
	case t.Args == nil:
		return t.FullName()
	}
	return t.Def.FullName() + "<" + joinNames(t.Args, ",", (*Type).signatureName) + ">"
}
