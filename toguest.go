package ilk

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The costs of conversions, by which overloads are ranked. Within a rank the
// widest number and the most derived class win.
const (
	exactFit  = 0
	resizeFit = 32 // to another size of the same sort of number
	resignFit = 64
	floatFit  = 96
	arrayFit  = 128 // plus the cost for an element
	looseFit  = 1024
	poorFit   = 4096 // converting it will fail, and say why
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
	natural, scalar := naturalType(v.Loader, value), govalue.ScalarOf(to)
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
		return fit(to.IsReference() || to.NullableOf() != nil, vagueness(to))
	case to.NullableOf() != nil:
		return v.cost(value, to.NullableOf()) + 1
	case value.Type() == objectType:
		// A handle that is no good fits anything, so that converting it gives the reason.
		o, err := value.Interface().(*Object).target(v.rt)
		return fit(err != nil || v.TypeOf(o).CanCastTo(to), looseFit-to.Depth()+vagueness(to))
	case natural == to:
		return exactFit
	case scalar != nil:
		number := reflect.New(scalar).Elem()
		return fit(govalue.SetScalar(number, value), numberRank(value, number)-2*int(scalar.Size())+unusual(to))
	case isSequence(value) && v.elementFor(to) != nil:
		return arrayFit + int(vm.Bool(to.Kind != types.Vector)) + v.elementCost(value, v.elementFor(to))
	case value.Kind() == reflect.Struct && isRecord(to) && to != v.Loader.Known.Object:
		if eachField(value, to, func(reflect.Value, *types.Field) error { return nil }) != nil {
			return poorFit
		}
		return looseFit
	case value.Kind() == reflect.Func:
		return fit(to.IsDelegate() && !to.IsAbstract() && checkFunction(value.Type(), len(vm.InvokeMethod(to).Sig().Params)) == nil, exactFit)
	}
	return fit(natural != nil && natural.CanCastTo(to), looseFit+vagueness(to))
}

func numberRank(from, to reflect.Value) int {
	switch {
	case from.CanInt() == to.CanInt() && from.CanUint() == to.CanUint():
		return resizeFit
	case to.CanFloat():
		return floatFit
	}
	return resignFit
}

// elementCost judges a slice by its first element or, if it is empty, by their type.
func (v converter) elementCost(value reflect.Value, elem *types.Type) int {
	if value.Len() > 0 {
		return v.cost(value.Index(0), elem)
	}
	if zero := indirect(reflect.Zero(value.Type().Elem())); zero.IsValid() {
		return v.cost(zero, elem)
	}
	return exactFit
}

// vagueness makes any other type win over object.
func vagueness(to *types.Type) int { return int(vm.Bool(to == to.Loader().Known.Object)) }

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
	case govalue.ScalarOf(to) != nil:
		box := v.New(boxType(v.Loader, to))
		govalue.SetScalar(native.ValueAt(govalue.ScalarOf(to), box+abi.FieldsOffset), value)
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

// update is assign, except that the fields of a guest struct which value lacks stay as they are.
func (v converter) update(value reflect.Value, to *types.Type, locate func() native.Addr) error {
	if value = indirect(value); value.Kind() != reflect.Struct || !to.IsValueType() || govalue.ScalarOf(to) != nil || to.NullableOf() != nil {
		return v.assign(value, to, locate)
	}
	return eachField(value, to, func(field reflect.Value, f *types.Field) error {
		return v.update(field, f.Type(), func() native.Addr { return locate().Add(int(f.Offset())) })
	})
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

// fill sets the elements of the array that locate gives.
func (v converter) fill(value reflect.Value, elem *types.Type, locate func() abi.Object) error {
	if govalue.ScalarOf(elem) == value.Type().Elem() {
		reflect.Copy(native.SliceAt(govalue.ScalarOf(elem), abi.Elements(locate()), value.Len()), value)
		return nil
	}
	for i := range value.Len() {
		if govalue.ScalarOf(elem) != nil && govalue.SetScalar(native.ValueAt(govalue.ScalarOf(elem), elementAddress(locate(), i)), value.Index(i)) {
			continue
		}
		if err := v.assign(value.Index(i), elem, func() native.Addr { return elementAddress(locate(), i) }); err != nil {
			return nested("element "+strconv.Itoa(i), err)
		}
	}
	return nil
}

func (v converter) makeSequence(value reflect.Value, to *types.Type) (abi.Object, error) {
	elem := v.elementFor(to)
	array := v.NewArray(elem.Vector(), value.Len(), 0)
	v.Keep(&array)
	if err := v.fill(value, elem, func() abi.Object { return array }); err != nil {
		return 0, err
	}
	if listElement(to) == nil {
		return array, nil
	}
	list := v.New(to)
	v.Heap.WriteRef(v.FieldOf(list, "_items"), array)
	*native.At[int32](v.FieldOf(list, "_size")) = int32(value.Len())
	return list, nil
}
