package ilk

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The costs of conversions, by which overloads are ranked. Within a rank the
// widest number and the most derived class win.
const (
	exactFit    = 0
	resizeFit   = 32 // to another size of the same sort of number
	renumberFit = 64
	arrayFit    = 96
	looseFit    = 1024
)

func (v converter) callCost(params []*types.Type, args []any) (total int) {
	if len(params) != len(args) {
		return noFit
	}
	for i, arg := range args {
		total += v.cost(reflect.ValueOf(arg), params[i])
	}
	return total
}

// indirect looks through interfaces and pointers. For nil it gives the zero Value.
func indirect(value reflect.Value) reflect.Value {
	for range maxDepth {
		switch kind := value.Kind(); {
		case (kind == reflect.Slice || kind == reflect.Func || kind == reflect.Pointer) && value.IsNil():
			return reflect.Value{}
		case kind == reflect.Interface || kind == reflect.Pointer && value.Type() != objectType:
			value = value.Elem()
		default:
			return value
		}
	}
	return value
}

// cost says how well a value suits a guest type, judging by its outermost level.
func (v converter) cost(value reflect.Value, to *types.Type) int {
	value = indirect(value)
	natural, scalar := naturalType(v.Loader, value), scalarOf(to)
	fit := func(ok bool, cost int) int {
		if ok {
			return cost
		}
		return noFit
	}
	switch {
	case to.Kind == types.ByRef || to.IsByRefLike():
		return noFit
	case !value.IsValid():
		return fit(to.IsReference() || to.NullableOf() != nil, exactFit)
	case to.NullableOf() != nil:
		return v.cost(value, to.NullableOf()) + 1
	case value.Type() == objectType:
		// A handle that is no good fits anything, so that converting it gives the reason.
		o, err := value.Interface().(*Object).target(v.rt)
		return fit(err != nil || v.TypeOf(o).CanCastTo(to), looseFit-to.Depth())
	case natural == to:
		return exactFit
	case scalar != nil && value.CanInt() == reflect.Zero(scalar).CanInt() && value.CanUint() == reflect.Zero(scalar).CanUint():
		return fit(setScalar(reflect.New(scalar).Elem(), value), resizeFit-2*int(scalar.Size())+unusual(to))
	case scalar != nil:
		return fit(setScalar(reflect.New(scalar).Elem(), value), renumberFit-2*int(scalar.Size())+unusual(to))
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Array:
		if elem := v.elementFor(to); elem != nil {
			return fit(value.Len() == 0 || v.cost(value.Index(0), elem) < noFit, arrayFit+int(vm.Bool(to.Kind != types.Vector)))
		}
	case value.Kind() == reflect.Struct:
		return fit(!to.IsAbstract() && !to.IsArray() && to != v.Loader.Known.Object && to != v.Loader.Known.String, looseFit)
	case value.Kind() == reflect.Func:
		return fit(to.IsDelegate() && !to.IsAbstract() && checkFunction(value.Type(), len(vm.InvokeMethod(to).Sig().Params)) == nil, exactFit)
	}
	return fit(natural != nil && natural.CanCastTo(to), looseFit)
}

// unusual makes long win over native int, and either over an enum, and ushort over char.
func unusual(number *types.Type) int {
	k := &number.Loader().Known
	return int(vm.Bool(!number.IsPrimitive() || number == k.IntPtr || number == k.UIntPtr || number == k.Char))
}

// elementFor returns T for T[], List<T> and the generic interfaces of T[], or nil.
func (v converter) elementFor(to *types.Type) *types.Type {
	if to.Kind == types.Vector {
		return to.Elem
	}
	if to.IsInterface() && len(to.Args) == 1 && !to.Args[0].IsByRefLike() && to.Args[0].Vector().CanCastTo(to) {
		return to.Args[0]
	}
	return listElement(to)
}

// toGuest returns a cell of the guest type that holds value.
func (v converter) toGuest(value reflect.Value, to *types.Type) (cell abi.Object, err error) {
	if v.depth++; v.depth > maxDepth {
		return 0, errTooDeep
	}
	if value = indirect(value); v.cost(value, to) >= noFit {
		return 0, fmt.Errorf("cannot use %s as %s", describe(value), to)
	}
	v.Scoped(func() { cell, err = v.makeCell(value, to) })
	return cell, err
}

func describe(value reflect.Value) string {
	switch {
	case !value.IsValid():
		return "nil"
	case value.CanInt() || value.CanUint() || value.CanFloat():
		return fmt.Sprintf("the %s %v", value.Type(), value)
	}
	return "a " + value.Type().String()
}

func (v converter) makeCell(value reflect.Value, to *types.Type) (abi.Object, error) {
	switch {
	case to.NullableOf() != nil:
		return v.makeNullable(value, to)
	case !value.IsValid():
		return 0, nil
	case value.Type() == objectType:
		return value.Interface().(*Object).target(v.rt)
	case scalarOf(to) != nil:
		box := v.New(boxType(v.Loader, to))
		setScalar(native.ValueAt(scalarOf(to), box+abi.FieldsOffset), value)
		return box, nil
	case value.Kind() == reflect.String:
		return v.NewString(value.String()), nil
	case value.Kind() == reflect.Func:
		return v.rt.newDelegate(v.Thread, to, value), nil
	case value.Kind() == reflect.Struct:
		return v.makeRecord(value, to)
	case v.elementFor(to) != nil:
		return v.makeSequence(value, to)
	}
	return v.makeCell(value, naturalType(v.Loader, value))
}

// boxType lets a pointer, which has no box, use a native int's.
func boxType(l *types.Loader, t *types.Type) *types.Type {
	if t.IsValueType() {
		return t
	}
	return l.Known.UIntPtr
}

// assign converts value and stores it where locate says, which it asks last since objects move.
func (v converter) assign(value reflect.Value, to *types.Type, locate func() native.Addr) error {
	cell, err := v.toGuest(value, to)
	if err == nil && to.IsReference() {
		v.Heap.WriteRef(locate(), cell)
	} else if err == nil {
		v.CopyValue(locate(), cell+abi.FieldsOffset, to.Shape())
	}
	return err
}

func (v converter) makeNullable(value reflect.Value, to *types.Type) (abi.Object, error) {
	box := v.New(to)
	if !value.IsValid() {
		return box, nil
	}
	v.Keep(&box)
	*native.At[bool](box + abi.FieldsOffset) = true
	err := v.assign(value, to.NullableOf(), func() native.Addr { return box.Add(abi.FieldsOffset + int(to.Table().NullableOffset)) })
	return box, err
}

// makeRecord runs the parameterless constructor, if there is one, and then sets fields.
func (v converter) makeRecord(value reflect.Value, to *types.Type) (abi.Object, error) {
	o := v.New(to)
	v.Keep(&o)
	if constructor := to.DefaultConstructor(); constructor != nil {
		apply(v.Thread, constructor, o)
	}
	err := eachField(value, to, func(field reflect.Value, f *types.Field) error {
		return v.assign(field, f.Type(), func() native.Addr { return fieldAddress(o, f) })
	})
	return o, err
}

func (v converter) makeSequence(value reflect.Value, to *types.Type) (abi.Object, error) {
	elem := v.elementFor(to)
	array := v.NewArray(elem.Vector(), value.Len(), 0)
	v.Keep(&array)
	if scalarOf(elem) == value.Type().Elem() {
		reflect.Copy(native.SliceAt(scalarOf(elem), abi.Elements(array), value.Len()), value)
	} else {
		for i := range value.Len() {
			if err := v.assign(value.Index(i), elem, func() native.Addr { return elementAddress(array, i) }); err != nil {
				return 0, nested("element "+strconv.Itoa(i), err)
			}
		}
	}
	if listElement(to) == nil {
		return array, nil
	}
	list := v.New(to)
	v.Heap.WriteRef(v.FieldOf(list, "_items"), array)
	*native.At[int32](v.FieldOf(list, "_size")) = int32(value.Len())
	return list, nil
}
