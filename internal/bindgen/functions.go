package bindgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A function is a Go method that calls one member. A member with optional parameters has one without them too.
type function struct {
	// base is its name if there is no other with that.
	base string
	// member and list make the name for package ilk. Type arguments may come between them.
	member, list string
	does         string
	about        []string
	params       []param
	result       string // empty for none
	// event is set for a function that adds a handler.
	event bool
	// typeArguments is set if the caller must name those, and openResult if the result depends on them.
	typeArguments, openResult bool
}

type param struct {
	name, goType string
	// word stands for the type in an overload's name.
	word     string
	variadic bool
}

// functionsOf lists the constructors and static members that d declares, or else the instance members that it has.
func (g *generator) functionsOf(d *declaration, static bool) (list []*function) {
	seen := map[string]bool{}
	isNew := func(key string) bool {
		defer func() { seen[key] = true }()
		return !seen[key]
	}
	for owner := range csharp.Lineage(d.Type) {
		if static && owner != d.Type {
			break
		}
		for _, m := range owner.Methods() {
			g.try(func() {
				if (m.IsStatic() || m.IsConstructor()) == static && isWanted(d, m) && isNew(fmt.Sprint(m.Name, len(m.Args), csharp.ParamList(m, true))) {
					list = append(list, g.functionsFor(d, m)...)
				}
			})
		}
		for _, f := range owner.Fields() {
			g.try(func() {
				if f.IsStatic() == static && csharp.IsPublicField(f) && (static || d.form == asHandle) && canCross(f.Type()) && isNew(f.Name) {
					list = append(list, g.accessorsFor(f)...)
				}
			})
		}
	}
	if static && d.form == asHandle && d.IsValueType() && d.DefaultConstructor() == nil {
		list = append(list, &function{base: "New", member: "new", list: "()", does: "returns the default value", result: "*" + d.name})
	}
	return list
}

func isWanted(d *declaration, m *types.Method) bool {
	verb, member := accessorOf(m)
	isCopied := func(other *csharp.Member) bool { return other.Name == member }
	isTwin := func(other *types.Method) bool {
		return other != m && other.Name == m.Name && slices.Equal(other.Sig().Params, m.Sig().Params)
	}
	known := &d.Loader().Known
	switch {
	case !csharp.IsPublic(m) || strings.ContainsAny(m.Name, "<>") || verb == "remove" || m.IsStatic() && m.IsAbstract() || m.Sig().VarArg:
	case m.IsConstructor() && !csharp.IsConstructible(d.Type):
	case m.Name != "ToString" && (m.Owner == known.Object || m.Owner == known.ValueType):
	case d.form == asStruct && (m.HasAttribute("System.Runtime.CompilerServices", "CompilerGeneratedAttribute") || verb == "set" || verb == "add"):
	case d.form == asStruct && verb == "get" && slices.ContainsFunc(d.members, isCopied):
	case verb == "op" && slices.ContainsFunc(m.Owner.Methods(), isTwin): // only the result tells such conversions apart
	default:
		return canCross(m.Sig().Result) && !slices.ContainsFunc(m.Sig().Params, func(t *types.Type) bool { return !canCross(t) })
	}
	return false
}

func (g *generator) accessorsFor(f *types.Field) []*function {
	name, full := exported(f.Name), csharp.Name(f.Owner)+"."+f.Name
	about := g.docs["F:"+definitionID(f.Owner)+"."+f.Name]
	list := []*function{{base: name, member: "get_" + f.Name, does: "gets " + full, about: about, result: g.annotatedType(f.Type(), toHost, f.Owner, f.Token)}}
	if !f.IsLiteral() && !f.IsInitOnly() {
		value := param{name: "value", goType: g.annotatedType(f.Type(), toGuest, f.Owner, f.Token)}
		list = append(list, &function{base: "Set" + name, member: "set_" + f.Name, does: "sets " + full, about: about, params: []param{value}})
	}
	return list
}

func (g *generator) functionsFor(d *declaration, m *types.Method) []*function {
	f := g.describe(m)
	if d.form == asStruct && !m.IsStatic() && !m.IsConstructor() {
		f.params = append(f.params, param{name: "this", goType: d.name, word: d.name})
	}
	required := -1
	for _, p := range csharp.Params(m) {
		if csharp.IsToken(p.Type) {
			continue
		}
		if p.Optional && required < 0 {
			required = len(f.params)
		} else if !p.Optional && !p.Variadic {
			required = -1
		}
		f.params = append(f.params, g.param(m, p))
	}
	if required < 0 {
		return []*function{f}
	}
	short := *f
	short.params, short.does = f.params[:required], f.does+" without its optional arguments"
	return []*function{&short, f}
}

// describe fills in all but the parameters.
func (g *generator) describe(m *types.Method) *function {
	verb, member := accessorOf(m)
	f := &function{base: exported(member), member: m.Name, does: "calls " + csharp.MethodName(m), about: g.docs[methodID(m)]}
	f.list = csharp.ParamList(m, slices.ContainsFunc(m.Owner.Methods(), func(other *types.Method) bool {
		return other != m && other.Name == m.Name && csharp.IsPublic(other) && csharp.ParamList(other, false) == csharp.ParamList(m, false)
	}))
	if m.HasAttribute("System", "ObsoleteAttribute") {
		f.about = append(slices.Clip(f.about), "Deprecated: it is marked as obsolete.")
	}
	result, full := csharp.Awaited(m.Sig().Result), csharp.Name(m.Owner)+"."+member
	switch {
	case m.IsConstructor():
		f.base, f.member, result = "New", "new", m.Owner
	case verb == "get":
		f.does = "gets " + full
	case verb == "set":
		f.base, f.does = "Set"+f.base, "sets "+full
	case verb == "add":
		f.base, f.member, f.list, f.does, f.event = "On"+f.base, member, "", "adds a handler to "+full+", which off removes", true
	case member == "Implicit" || member == "Explicit":
		f.base = "Convert"
	}
	if result.Kind == types.ByRef {
		result = result.Elem
	}
	f.typeArguments = slices.ContainsFunc(m.Args, func(arg *types.Type) bool {
		return !slices.ContainsFunc(m.Sig().Params, func(t *types.Type) bool { return mentions(t, arg) })
	})
	if f.typeArguments {
		f.about = append(slices.Clip(f.about), "The type arguments are written as in C#, with their namespaces.")
	}
	f.openResult = result.IsOpen()
	if m.IsConstructor() || m.Name == "ToString" && result == result.Loader().Known.String { // which is hardly ever null
		f.result = g.goType(result, toHost)
	} else if !f.openResult && result != result.Loader().Known.Void {
		f.result = g.annotatedType(result, toHost, m.Owner, resultRow(m), m.Token)
	}
	return f
}

func mentions(t, variable *types.Type) bool {
	return t == variable || t.Elem != nil && mentions(t.Elem, variable) ||
		slices.ContainsFunc(t.Args, func(arg *types.Type) bool { return mentions(arg, variable) })
}

// resultRow returns the Param row that has the attributes of m's result, or 0.
func resultRow(m *types.Method) metadata.Token {
	img := m.Owner.Module.Image
	for rid := range img.Params(m.Token.RID()).All() {
		if img.Param(rid).Sequence == 0 {
			return metadata.MakeToken(metadata.TableParam, rid)
		}
	}
	return 0
}

func (g *generator) param(m *types.Method, p csharp.Param) param {
	t := p.Type
	if t.Kind == types.ByRef {
		t = t.Elem
	}
	made := param{name: cmp.Or(p.Name, "arg"), goType: g.annotatedType(t, toGuest, m.Owner, p.Token, m.Token), word: wordFor(t)}
	if p.Type.Kind == types.ByRef && !p.In && !t.IsOpen() {
		made.goType = "*" + g.annotatedType(t, toHost, m.Owner, p.Token, m.Token)
	}
	if p.Optional && t.IsReference() && defaultsToNull(m, p) {
		made.goType = optional(made.goType)
	}
	made.variadic = p.Variadic && strings.HasPrefix(made.goType, "[]")
	return made
}

func defaultsToNull(m *types.Method, p csharp.Param) bool {
	constant, _ := m.Owner.Module.Image.ConstantOf(p.Token)
	return constant.Type == metadata.ElemClass
}

func wordFor(t *types.Type) string {
	switch {
	case t.Elem != nil:
		return wordFor(t.Elem) + "Array"
	case t.NullableOf() != nil:
		return "Nullable" + wordFor(t.NullableOf())
	}
	name, _, _ := strings.Cut(t.Name, "`")
	return exported(name)
}

// rank puts first the overload that is to have the bare name: the shortest, with the commonest types.
func (f *function) rank() []int {
	rank := []int{0, len(f.params)}
	if f.typeArguments || f.openResult {
		rank[0] = 1
	}
	common := []string{"Object", "Double", "Int32", "String"}
	for _, p := range f.params {
		rank = append(rank, -slices.Index(common, p.word))
	}
	return rank
}

// wishes lists names that say how f differs from the first of its overloads: by types, and by further parameters.
func (f *function) wishes(first *function) []string {
	differing, further, all := "", "", ""
	for i, p := range f.params {
		all += p.word
		if i >= len(first.params) {
			further += exported(p.name)
		} else if p.word != first.params[i].word {
			differing += p.word
		}
	}
	const mostNamed = 3
	if len(f.params) > len(first.params)+mostNamed {
		further = "Options"
	}
	if further != "" {
		further = "With" + further
	}
	base := f.base
	if f.typeArguments && !first.typeArguments {
		base += "Of"
	}
	return []string{base + differing + further, base + all}
}

func (g *generator) writeFunctions(d *declaration, receiver, target string, functions []*function) {
	slices.SortStableFunc(functions, func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.base, b.base), slices.Compare(a.rank(), b.rank()))
	})
	// These names are vet's to check, against signatures that these methods cannot have.
	names, firsts := newScope("ReadByte", "WriteByte", "ReadRune", "UnreadByte", "UnreadRune", "MarshalJSON", "UnmarshalJSON"), map[string]*function{}
	bare := map[*function]string{}
	for _, f := range functions {
		if firsts[f.base] == nil {
			firsts[f.base], bare[f] = f, names.take(f.base, f.base+"Method")
		}
	}
	prefix := ""
	if target == "s.assembly" {
		prefix = csharp.FullName(d.Type) + "."
	}
	for _, f := range functions {
		name := bare[f]
		if name == "" {
			name = names.take(f.wishes(firsts[f.base])...)
		}
		g.comment(name+" "+f.does+".", f.about...)
		g.writeFunction(f, "("+receiver+") "+name, target, prefix)
	}
}

func (g *generator) writeFunction(f *function, head, target, prefix string) {
	locals := newScope("ctx", "o", "s", "result", "err", "off", "typeArguments")
	params, args, name := []string{"ctx context.Context"}, "", strconv.Quote(prefix+f.member+f.list)
	if f.typeArguments {
		params, name = append(params, "typeArguments string"), fmt.Sprintf("%q+typeArguments+%q", prefix+f.member+"<", ">"+f.list)
	}
	if f.openResult {
		params = append(params, "result any")
	}
	for _, p := range f.params {
		own, goType := locals.take(local(p.name), local(p.name)+"Arg"), p.goType
		if p.variadic {
			goType = "..." + goType[len("[]"):]
		}
		params, args = append(params, own+" "+goType), args+", "+own
	}
	g.printf("func %s(%s) ", head, strings.Join(params, ", "))
	switch {
	case f.event:
		g.printf("(off func(context.Context) error, err error) {\nreturn %s.On(ctx, %s%s)\n", target, name, args)
	case f.openResult:
		g.printf("error {\nreturn %s.Call(ctx, %s, result%s)\n", target, name, args)
	case f.result == "":
		g.printf("error {\nreturn %s.Call(ctx, %s, nil%s)\n", target, name, args)
	default:
		g.printf("(result %s, err error) {\nerr = %s.Call(ctx, %s, &result%s)\nreturn result, err\n", f.result, target, name, args)
	}
	g.printf("}\n\n")
}
