package marshal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An overload is a method that a name may mean.
type overload struct {
	*types.Method
	// takesReceiver is set for an instance method that is named through its type. The first argument is its `this`.
	takesReceiver bool
}

// members is what a site's name means for one class.
type members struct {
	// groups has no empty one. The first that has a fit wins.
	groups   [][]overload
	typeArgs []*types.Type
}

// lookUp reads a name like "Echo<int>(int)". Besides those of methods there are "new", "this", and accessors for fields.
func (s *site) lookUp(class *types.Type) (found members, err error) {
	name, list := s.member, ""
	if start := strings.IndexByte(name, '('); start >= 0 {
		name, list = name[:start], name[start:]
	}
	name, found.typeArgs, err = csharp.ParseArguments(cmp.Or(s.home, class.Module), name)
	if err != nil {
		return found, err
	}
	add := func(groups [][]*types.Method, takesReceiver bool) {
		for _, methods := range groups {
			var group []overload
			for _, m := range methods {
				if (list == "" || csharp.HasParamList(m, list)) && (found.typeArgs == nil || len(m.Args) == len(found.typeArgs)) {
					group = append(group, overload{m, takesReceiver})
				}
			}
			if group != nil {
				found.groups = append(found.groups, group)
			}
		}
	}
	switch static := s.class != nil; {
	case name == ".ctor" || name == "new" && !static:
		return found, errors.New("cannot call a constructor on an object: use Assembly.New")
	case name == "new" && !csharp.IsConstructible(class):
		return found, fmt.Errorf("cannot make an object of the type %s", csharp.FullName(class))
	case name == "new":
		add([][]*types.Method{s.constructors(class)}, false)
	case name == "this" && !static:
		add([][]*types.Method{{s.identity()}}, false)
	default:
		add(s.methodsNamed(class, name, static), false)
		if static && len(s.params) > 0 {
			add(s.methodsNamed(class, name, false), true)
		}
	}
	if found.groups == nil && s.Optional {
		add([][]*types.Method{{s.identity()}}, false)
	} else if found.groups == nil {
		err = s.missing(class)
	}
	return found, err
}

func (s *site) missing(class *types.Type) error {
	scope, what := "instance", "method "+s.member
	if s.class != nil {
		scope = "static"
	}
	switch verb, name, _ := strings.Cut(s.member, "_"); {
	case verb == "get":
		what = "property or field " + name
	case verb == "set":
		what = "property or field " + name + " that can be set"
	case verb == "add" || verb == "remove":
		what = "event " + name
	case strings.HasPrefix(s.member+"(", "new("):
		return fmt.Errorf("%s has no public constructor%s", csharp.FullName(class), s.member[len("new"):])
	}
	return fmt.Errorf("%s has no public %s %s", csharp.FullName(class), scope, what)
}

func (b *Binder) constructors(class *types.Type) []*types.Method {
	list := csharp.Constructors(class)
	if class.IsValueType() && class.DefaultConstructor() == nil {
		list = append(list, b.stub(class, ".ctor", class.ByRef(), nil, nil, "ret"))
	}
	return list
}

func (b *Binder) identity() *types.Method {
	return b.stub(b.known.Object, "this", b.known.Object, b.known.Object, nil, "ldarg.0; ret")
}

func (b *Binder) stub(owner *types.Type, name string, this, result *types.Type, params []*types.Type, il string, operands ...any) *types.Method {
	return b.once(owner, name, owner, func() *types.Method {
		var code ilgen.Builder
		code.Emit(il, operands...)
		return b.rt.NewStub(owner, name, b.rt.Loader.NewSignature(this, result, params...), code.Body())
	})
}

func (b *Binder) methodsNamed(class *types.Type, name string, static bool) [][]*types.Method {
	groups := csharp.Overloads(class, name, static)
	verb, member, _ := strings.Cut(name, "_")
	if verb != "get" && verb != "set" {
		return groups
	}
	for owner := range csharp.Lineage(class) {
		i := slices.IndexFunc(owner.Fields(), func(f *types.Field) bool {
			return f.Name == member && f.IsStatic() == static && csharp.IsPublicField(f)
		})
		if i < 0 {
			continue
		}
		if f := owner.Fields()[i]; verb == "get" || !f.IsLiteral() && !f.IsInitOnly() {
			return append(groups, []*types.Method{b.accessor(f, name, verb == "get")})
		}
	}
	return groups
}

// accessor returns a method that gets or sets a field, as a property's would.
func (b *Binder) accessor(f *types.Field, name string, get bool) *types.Method {
	t, this := f.Type(), f.Owner
	if this.IsValueType() {
		this = this.ByRef()
	}
	switch {
	case f.IsLiteral():
		constant, _ := f.Owner.Module.Image.ConstantOf(f.Token)
		v := variableOf(t)
		value := b.constant(v, constant)
		return b.once(f, name, f.Owner, func() *types.Method {
			return b.rt.NewFunc(f.Owner, name, b.rt.Loader.NewSignature(nil, t), func(call *vm.Call) {
				b.run(call.Thread, func(c *conversion) { setResult(call, v, value(c)) })
			})
		})
	case f.IsStatic() && get:
		return b.stub(f.Owner, name, nil, t, nil, "ldsfld $; ret", f)
	case f.IsStatic():
		return b.stub(f.Owner, name, nil, nil, []*types.Type{t}, "ldarg.0; stsfld $; ret", f)
	case get:
		return b.stub(f.Owner, name, this, t, nil, "ldarg.0; ldfld $; ret", f)
	}
	return b.stub(f.Owner, name, this, nil, []*types.Type{t}, "ldarg.0; ldarg.1; stfld $; ret", f)
}

// adapted returns the type of a result that a cell can hold, and that can wait.
func (b *Binder) adapted(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.ByRef:
		return t.Elem
	case b.isCharSpan(t):
		return b.known.String
	case t.IsSpan():
		return t.Args[0].Vector()
	case csharp.IsTask(t) && t.IsValueType():
		return t.Method("AsTask", 0).Sig().Result
	}
	return t
}

// adapt returns m, or a method that is the same but for a result of the adapted type.
func (b *Binder) adapt(m *types.Method) *types.Method {
	result := b.adapted(m.Sig().Result)
	if result == m.Sig().Result {
		return m
	}
	return b.once(m, "adapt", m.Owner, func() *types.Method { return b.newAdapter(m, result) })
}

func (b *Binder) newAdapter(m *types.Method, result *types.Type) *types.Method {
	sig := m.Sig()
	var code ilgen.Builder
	code.LoadArgs(0, len(sig.Arguments()))
	if sig.HasThis && sig.This.Scalar() == abi.Ref {
		code.Emit("callvirt $", m)
	} else {
		code.Emit("call $", m)
	}
	convert := "AsTask"
	if result == b.known.String {
		convert = "ToString"
	} else if sig.Result.IsSpan() {
		convert = "ToArray"
	}
	if sig.Result.Kind == types.ByRef {
		code.Emit("ldobj $; ret", result)
	} else {
		code.Locals(sig.Result)
		code.Emit("stloc.0; ldloca 0; call $; ret", sig.Result.Method(convert, 0))
	}
	return b.rt.NewStub(m.Owner, "<Adapt>"+m.Name, b.rt.Loader.NewSignature(sig.This, result, sig.Params...), code.Body())
}
