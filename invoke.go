package ilk

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ilk/ilk/internal/abi"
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
	m, cells, err := v.resolve(class, name, this == 0, args)
	if err != nil {
		return err
	}
	declared, void := m.Sig().Result, t.Loader.Known.Void
	if result != nil && (declared == void || isTask(declared) && len(declared.Args) == 0) {
		return fmt.Errorf("%s returns nothing to store in a %s", m, into.Elem().Type())
	}
	value := apply(t, m, this, cells...)
	if isTask(declared) {
		if value == 0 {
			return fmt.Errorf("%s returned null for a task", m)
		}
		value = await(t, value, declared)
	}
	if result == nil {
		return nil
	}
	if err := v.fromGuest(value, into.Elem()); err != nil {
		return fmt.Errorf("the result of %s: %w", m, err)
	}
	return nil
}

// resolve returns the overload that fits args best, and args as cells that are kept.
func (v converter) resolve(class *types.Type, name string, static bool, args []any) (*types.Method, []abi.Object, error) {
	m, err := bestOverload(class, name, static, func(m *types.Method) int { return v.callCost(m.Sig().Params, args) })
	if err != nil {
		return nil, nil, fmt.Errorf("%w for the arguments %s", err, describeArgs(args))
	}
	cells := make([]abi.Object, len(args))
	for i, arg := range args {
		v.Keep(&cells[i])
		if cells[i], err = v.toGuest(reflect.ValueOf(arg), m.Sig().Params[i]); err != nil {
			return nil, nil, fmt.Errorf("argument %d of %s: %w", i+1, m, err)
		}
	}
	return m, cells, nil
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

// apply calls m, with virtual dispatch, on cells: see converter. It returns the result as box would leave it.
func apply(t *vm.Thread, m *types.Method, this abi.Object, cells ...abi.Object) abi.Object {
	t.Keep(&this)
	for i := range cells {
		t.Keep(&cells[i])
	}
	if !m.IsStatic() {
		m = t.ImplementationOn(this, m)
	}
	list := t.NewArray(t.Loader.Known.Object.Vector(), len(cells), 0)
	values := make([]native.Addr, len(cells))
	for i, cell := range cells {
		if values[i] = cell + abi.FieldsOffset; m.Sig().Params[i].IsReference() {
			values[i] = abi.Elements(list).Add(8 * i)
			t.Heap.WriteRef(values[i], cell)
		}
	}
	return t.Apply(t.Entry(m).Addr, m.Sig(), this, values)
}

func isTask(declared *types.Type) bool {
	is := func(name string) bool { return declared.IsCore("System.Threading.Tasks", name) }
	return slices.ContainsFunc([]string{"Task", "Task`1", "ValueTask", "ValueTask`1"}, is)
}

// await gives the result of a task.
func await(t *vm.Thread, value abi.Object, declared *types.Type) abi.Object {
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
