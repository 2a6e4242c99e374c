package ilk

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// callBest calls the overload that fits args best. It is static if this is null.
func (rt *Runtime) callBest(t *vm.Thread, class *types.Type, name string, this abi.Object, result any, args []any) error {
	into := reflect.ValueOf(result)
	if result != nil && (into.Kind() != reflect.Pointer || into.IsNil()) {
		return fmt.Errorf("the result must be a pointer to a variable, not a %T", result)
	}
	t.Keep(&this)
	v := converter{rt: rt, Thread: t}
	m, err := bestOverload(class, name, this == 0, func(m *types.Method) int { return v.callCost(m.Sig().Params, args) })
	if err != nil {
		return fmt.Errorf("%w for the arguments %s", err, describeArgs(args))
	}
	cells := make([]abi.Object, len(args))
	for i, arg := range args {
		t.Keep(&cells[i])
		if cells[i], err = v.toGuest(reflect.ValueOf(arg), m.Sig().Params[i]); err != nil {
			return fmt.Errorf("argument %d of %s: %w", i+1, m, err)
		}
	}
	value := await(t, apply(t, m, this, cells...), m.Sig().Result)
	if result == nil {
		return nil
	}
	if m.Sig().Result == t.Loader.Known.Void {
		return fmt.Errorf("%s returns nothing to store in a %s", m, into.Elem().Type())
	}
	if err := v.fromGuest(value, into.Elem()); err != nil {
		return fmt.Errorf("the result of %s: %w", m, err)
	}
	return nil
}

func describeArgs(args []any) string {
	text := "("
	for i, arg := range args {
		if i > 0 {
			text += ", "
		}
		text += fmt.Sprintf("%T", arg)
	}
	return text + ")"
}

// noFit is the cost of a conversion that there is not.
const noFit = 1 << 20

// bestOverload returns the public method of least cost, from class or its nearest base that has one.
func bestOverload(class *types.Type, name string, static bool, cost func(*types.Method) int) (*types.Method, error) {
	var named, best []*types.Method
	least := noFit - 1
	for owner := class; owner != nil && best == nil && (owner == class || name != ".ctor"); owner = owner.Base() {
		for _, m := range owner.Methods() {
			if m.Name != name || m.IsStatic() != static || m.Flags&metadata.MethodAccessMask != metadata.MethodPublic {
				continue
			}
			if named = append(named, m); m.IsOpen() || m.Sig().Result.Kind == types.ByRef || m.Sig().Result.IsByRefLike() {
				continue
			}
			if c := cost(m); c < least {
				least, best = c, []*types.Method{m}
			} else if c == least {
				best = append(best, m)
			}
		}
	}
	switch {
	case named == nil && static:
		return nil, fmt.Errorf("%s has no public static method %s", class, name)
	case named == nil:
		return nil, fmt.Errorf("%s has no public instance method %s", class, name)
	case best == nil:
		return nil, fmt.Errorf("none of %v will do", named)
	case len(best) > 1:
		return nil, fmt.Errorf("each of %v will do equally well", best)
	}
	return best[0], nil
}

// apply calls m, with virtual dispatch, on cells: see converter. It returns the result as box would leave it.
func apply(t *vm.Thread, m *types.Method, this abi.Object, cells ...abi.Object) abi.Object {
	t.Keep(&this)
	for i := range cells {
		t.Keep(&cells[i])
	}
	list := t.NewArray(t.Loader.Known.Object.Vector(), len(cells), 0)
	if !m.IsStatic() {
		m = t.Implementation(t.TypeOf(this), m)
	}
	values := make([]native.Addr, len(cells))
	for i, cell := range cells {
		if values[i] = cell + abi.FieldsOffset; m.Sig().Params[i].IsReference() {
			values[i] = abi.Elements(list).Add(8 * i)
			t.Heap.WriteRef(values[i], cell)
		}
	}
	return t.Apply(t.Entry(m).Addr, m.Sig(), this, values)
}

// await gives the result of a value that is declared as a task, and any other value as it is.
func await(t *vm.Thread, value abi.Object, declared *types.Type) abi.Object {
	isTask := func(name string) bool { return declared.IsCore("System.Threading.Tasks", name) }
	if value == 0 || !slices.ContainsFunc([]string{"Task", "Task`1", "ValueTask", "ValueTask`1"}, isTask) {
		return value
	}
	steps := []string{"AsTask", "GetAwaiter", "GetResult"}
	if !declared.IsValueType() {
		steps = steps[1:]
	}
	for _, name := range steps {
		m := declared.Method(name, 0)
		value, declared = apply(t, m, value), m.Sig().Result
	}
	return value
}
