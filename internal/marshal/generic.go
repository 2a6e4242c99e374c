package marshal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An inference finds a method's type arguments. The first that is found for each stays.
type inference struct {
	*Binder
	args []*types.Type
	// vague marks the type parameters that something has stood for which has no type of its own.
	vague []bool
}

// instantiate infers from the classes of the handles, then from the other values, from the functions, and from the result.
func (s *site) instantiate(o overload, typeArgs, handles []*types.Type, expanded bool) (*types.Method, error) {
	m := o.Method
	if !m.IsOpen() {
		return m, nil
	}
	in := inference{s.Binder, make([]*types.Type, len(m.Args)), make([]bool, len(m.Args))}
	copy(in.args, typeArgs)
	params := slices.DeleteFunc(slices.Clone(m.Sig().Params), csharp.IsToken)
	each := func(f func(i int, param *types.Type)) {
		for i := oneIf(o.takesReceiver); i < len(s.params); i++ {
			if place, last := i-oneIf(o.takesReceiver), len(params)-1; expanded && place >= last {
				f(i, csharp.Element(params[last]))
			} else if place <= last {
				f(i, params[place])
			}
		}
	}
	each(func(i int, param *types.Type) {
		if handles != nil && handles[i] != nil {
			in.unify(param, handles[i])
		}
	})
	for _, functions := range [...]bool{false, true} {
		each(func(i int, param *types.Type) {
			if (s.params[i].Kind == plain.Function) == functions {
				in.infer(param, s.params[i])
			}
		})
	}
	if s.result != nil && s.result.Kind != plain.Struct {
		in.infer(csharp.Awaited(m.Sig().Result), s.result)
	}
	for i, arg := range in.args {
		if arg == nil && !in.vague[i] {
			return nil, fmt.Errorf("%s needs its type arguments after its name, as in %s<int>", csharp.MethodName(m), m.Name)
		}
		in.args[i] = cmp.Or(arg, s.known.Object)
	}
	m = m.Instantiate(in.args...)
	m.CheckConstraints()
	return m, nil
}

func (in *inference) infer(t *types.Type, s *plain.Shape) {
	switch {
	case t == nil || s == nil || !t.IsOpen():
	case t.Kind == types.ByRef:
		in.infer(t.Elem, s)
	case s.Kind == plain.Pointer && s.Elem.Kind != plain.Pointer:
		in.infer(t, s.Elem)
	case s.Kind == plain.Null || s.Kind == plain.Any || s.Kind == plain.Object:
		in.blur(t)
	case t.Kind == types.MethodVar:
		in.args[t.Index] = cmp.Or(in.args[t.Index], in.naturalType(s, 0))
	case t.NullableOf() != nil:
		in.infer(t.NullableOf(), s)
	case s.Kind.IsSequence() || s.Kind == plain.Stream:
		in.infer(cmp.Or(csharp.Element(t), csharp.AsyncElement(t)), s.Elem)
	case s.Kind == plain.Function && t.IsDelegate():
		sig := vm.InvokeMethod(t).Sig()
		in.inferEach(sig.Params, s.Fields)
		in.infer(csharp.Awaited(sig.Result), s.Elem)
	case csharp.IsPair(t) || csharp.IsTuple(t):
		in.inferEach(csharp.TupleItems(t), s.Fields)
	}
}

func (in *inference) inferEach(list []*types.Type, fields []plain.Field) {
	for i := range min(len(list), len(fields)) {
		in.infer(list[i], fields[i].Shape)
	}
}

func (in *inference) blur(t *types.Type) {
	if t.Kind == types.MethodVar {
		in.vague[t.Index] = true
	}
	if t.Elem != nil {
		in.blur(t.Elem)
	}
	for _, arg := range t.Args {
		in.blur(arg)
	}
}

func (in *inference) unify(t, actual *types.Type) {
	switch {
	case t == nil || !t.IsOpen():
	case t.Kind == types.MethodVar:
		in.args[t.Index] = cmp.Or(in.args[t.Index], actual)
	case t.Kind == types.ByRef:
		in.unify(t.Elem, actual)
	case t.Elem != nil && actual.Elem != nil:
		in.unify(t.Elem, actual.Elem)
	case t.Def != nil:
		for _, other := range slices.Concat(slices.Collect(csharp.Lineage(actual)), actual.Interfaces()) {
			if other.Def != t.Def {
				continue
			}
			for i, arg := range t.Args {
				in.unify(arg, other.Args[i])
			}
		}
	}
}
