package marshal

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/types"
)

// Scalars returns the public static method with a name like "Namespace.Type.Method" for which TakesScalars holds.
func Scalars(program *host.Program, name string, args, result []reflect.Kind) (*types.Method, error) {
	class, member, err := program.FindMember(name)
	if err != nil {
		return nil, err
	}
	oddity := func(m *types.Method) (total int) {
		for _, param := range m.Sig().Params {
			total += unusual(param)
		}
		return total
	}
	for _, group := range csharp.Overloads(class, member, true) {
		group = slices.DeleteFunc(group, func(m *types.Method) bool { return m.IsOpen() || m.IsAbstract() || !TakesScalars(m, args, result) })
		if len(group) > 0 {
			return slices.MinFunc(group, func(a, b *types.Method) int { return oddity(a) - oddity(b) }), nil
		}
	}
	return nil, fmt.Errorf("no overload of %s takes just those numbers", name)
}

// TakesScalars reports whether m's parameters, and its result if it has one, have
// the sizes and signs of some kinds. None of those is Int, Uint or Uintptr.
func TakesScalars(m *types.Method, args, result []reflect.Kind) bool {
	same := func(kind reflect.Kind, guest *types.Type) bool {
		own := govalue.ScalarOf(guest)
		return own != nil && (own.Kind() == kind || own.Kind() == reflect.Int && kind == reflect.Int64 || own.Kind() == reflect.Uintptr && kind == reflect.Uint64)
	}
	results := []*types.Type{m.Sig().Result}
	if m.Sig().Result == m.Owner.Loader().Known.Void {
		results = nil
	}
	return slices.EqualFunc(args, m.Sig().Params, same) && slices.EqualFunc(result, results, same)
}
