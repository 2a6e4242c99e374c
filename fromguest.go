package ilk

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// fromGuest stores an object, or a boxed value, in a Go variable.
func (v converter) fromGuest(o abi.Object, into reflect.Value) (err error) {
	if v.depth++; v.depth > maxDepth {
		return errTooDeep
	}
	if o != 0 {
		v.Scoped(func() { err = v.copyOut(o, into) })
		return err
	}
	switch into.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Interface, reflect.String:
		into.SetZero()
		return nil
	}
	return fmt.Errorf("cannot store null in a %s", into.Type())
}

// loadInto is fromGuest for the value of a guest type at an address.
func (v converter) loadInto(at native.Addr, guest *types.Type, into reflect.Value) (err error) {
	if guest.IsReference() {
		return v.fromGuest(at.Load(), into)
	}
	v.Scoped(func() { err = v.fromGuest(v.Box(boxType(v.Loader, guest), at), into) })
	return err
}

func (v converter) copyOut(o abi.Object, into reflect.Value) error {
	v.Keep(&o)
	class := v.TypeOf(o)
	switch kind := into.Kind(); {
	case into.Type() == objectType:
		into.Set(reflect.ValueOf(v.rt.newObject(v.Thread, o)))
		return nil
	case into.Type() == objectType.Elem():
		return errors.New("a handle needs a variable of the type *ilk.Object")
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return v.fromGuest(o, into.Elem())
	case kind == reflect.Interface && into.NumMethod() == 0:
		natural := reflect.New(v.goTypeOf(class)).Elem()
		defer func() { into.Set(natural) }()
		return v.fromGuest(o, natural)
	case govalue.ScalarOf(class) != nil:
		value := native.ValueAt(govalue.ScalarOf(class), o+abi.FieldsOffset)
		if !govalue.SetScalar(into, value) {
			return fmt.Errorf("cannot store the %s %v in a %s", class, value, into.Type())
		}
		return nil
	case kind == reflect.String && class == v.Loader.Known.String:
		into.SetString(vm.GoString(o))
		return nil
	case isSequence(into) && class.Kind == types.Vector:
		return v.copyElements(o, abi.Length(o), into)
	case isSequence(into) && listElement(class) != nil:
		items := v.FieldOf(o, "_items").Load()
		return v.copyElements(items, min(int(*native.At[int32](v.FieldOf(o, "_size"))), abi.Length(items)), into)
	case kind == reflect.Struct:
		return eachField(into, class, func(field reflect.Value, f *types.Field) error {
			return v.loadInto(fieldAddress(o, f), f.Type(), field)
		})
	}
	return fmt.Errorf("cannot store a %s in a %s", class, into.Type())
}

// goTypeOf returns what a guest value becomes where any Go value will do.
func (v converter) goTypeOf(guest *types.Type) reflect.Type {
	switch {
	case govalue.ScalarOf(guest) != nil:
		return govalue.ScalarOf(guest)
	case guest == v.Loader.Known.String:
		return reflect.TypeFor[string]()
	case guest.Kind == types.Vector && guest.Elem == v.Loader.Known.Object:
		return reflect.TypeFor[[]any]()
	case guest.Kind == types.Vector:
		return reflect.SliceOf(v.goTypeOf(guest.Elem))
	}
	return objectType
}

func (v converter) copyElements(array abi.Object, length int, into reflect.Value) error {
	v.Keep(&array)
	elem := v.TypeOf(array).Elem
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), length, length))
	} else if into.Len() != length {
		return fmt.Errorf("cannot store %d elements in a %s", length, into.Type())
	}
	if govalue.ScalarOf(elem) == into.Type().Elem() {
		reflect.Copy(into, native.SliceAt(govalue.ScalarOf(elem), abi.Elements(array), length))
		return nil
	}
	for i := range length {
		if err := v.loadInto(elementAddress(array, i), elem, into.Index(i)); err != nil {
			return nested("element "+strconv.Itoa(i), err)
		}
	}
	return nil
}
