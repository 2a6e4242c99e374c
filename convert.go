package ilk

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A converter copies values between Go and the guest. Guest values are always
// in objects meanwhile, where the collector sees them: on the way in a cell,
// which for a value type is a box of exactly that type, Nullable too.
type converter struct {
	*vm.Thread
	rt    *Runtime
	depth int
}

// maxDepth bounds the nesting of a value, which a cycle makes endless.
const maxDepth = 200

var errTooDeep = fmt.Errorf("the value is nested more than %d deep, or holds a cycle", maxDepth)

var objectType = reflect.TypeFor[*Object]()

// naturalType returns the guest type that a Go value has where any object will do, or nil.
func naturalType(l *types.Loader, value reflect.Value) *types.Type {
	k := &l.Known
	switch value.Kind() {
	case reflect.Int:
		if n := value.Int(); n == int64(int32(n)) {
			return k.Int32 // as for a literal in C#
		}
	case reflect.Slice, reflect.Array:
		switch elem := value.Type().Elem(); {
		case elem.Kind() == reflect.Interface || elem == objectType:
			return k.Object.Vector()
		case elem.Kind() == reflect.Int:
			return k.Int64.Vector()
		case elem.Kind() != reflect.Slice && naturalType(l, reflect.Zero(elem)) != nil:
			return naturalType(l, reflect.Zero(elem)).Vector()
		}
	}
	byKind := [...]*types.Type{
		reflect.Bool: k.Boolean, reflect.Int8: k.SByte, reflect.Uint8: k.Byte, reflect.Int16: k.Int16, reflect.Uint16: k.UInt16,
		reflect.Int32: k.Int32, reflect.Uint32: k.UInt32, reflect.Int64: k.Int64, reflect.Uint64: k.UInt64,
		reflect.Int: k.Int64, reflect.Uint: k.UInt64, reflect.Uintptr: k.UIntPtr,
		reflect.Float32: k.Single, reflect.Float64: k.Double, reflect.String: k.String, reflect.UnsafePointer: nil,
	}
	return byKind[value.Kind()]
}

func isSequence(value reflect.Value) bool {
	return value.Kind() == reflect.Slice || value.Kind() == reflect.Array
}

// isRecord reports whether an object of a type can be made by setting its fields.
func isRecord(guest *types.Type) bool {
	k := &guest.Loader().Known
	return (guest.Kind == types.Class || guest.Kind == types.Struct) && !guest.IsAbstract() && !guest.IsDelegate() &&
		!guest.IsByRefLike() && guest != k.String && guest != k.Void
}

// listElement returns T for a List<T>, or nil.
func listElement(guest *types.Type) *types.Type {
	if guest.IsCore("System.Collections.Generic", "List`1") {
		return guest.Args[0]
	}
	return nil
}

// fieldFor finds the guest's field for a Go one. The decoration of a property's
// backing field does not count, nor, failing an exact match, letter case and a leading underscore.
func fieldFor(guest *types.Type, name string) (similar *types.Field) {
	for class := guest; class != nil; class = class.Base() {
		for _, f := range class.Fields() {
			plain, _, _ := strings.Cut(strings.TrimPrefix(f.Name, "<"), ">")
			switch plain = strings.TrimSuffix(plain, "@"); {
			case f.IsStatic():
			case plain == name:
				return f
			case similar == nil && strings.EqualFold(strings.TrimLeft(plain, "_"), name):
				similar = f
			}
		}
	}
	return similar
}

// fieldAddress works for a class's object and for a struct's box.
func fieldAddress(o abi.Object, f *types.Field) native.Addr {
	if f.Owner.IsValueType() {
		o += abi.FieldsOffset
	}
	return o.Add(int(f.Offset()))
}

func elementAddress(array abi.Object, i int) native.Addr {
	return abi.Elements(array).Add(i * abi.TableOf(array).ComponentSize())
}

// eachField calls f for the exported fields of a Go struct and their counterparts.
// An embedded struct that has no counterpart lends its fields.
func eachField(value reflect.Value, guest *types.Type, f func(reflect.Value, *types.Field) error) error {
	opaque := value.NumField() > 0
	for field, fieldValue := range value.Fields() {
		var counterpart *types.Field
		var err error
		if field.IsExported() {
			counterpart = fieldFor(guest, field.Name)
		}
		switch {
		case counterpart != nil:
			if err = f(fieldValue, counterpart); err != nil {
				err = nested("field "+field.Name, err)
			}
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			err = eachField(fieldValue, guest, f)
		case field.IsExported():
			err = fmt.Errorf("%s has no field or auto-property %s", guest, field.Name)
		default:
			continue
		}
		if opaque = false; err != nil {
			return err
		}
	}
	if opaque {
		return fmt.Errorf("%s has no exported fields to match those of %s", value.Type(), guest)
	}
	return nil
}

func nested(place string, err error) error {
	if errors.Is(err, errTooDeep) {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
