// Package govalue matches Go's numbers and bools with the guest's primitives.
package govalue

import (
	"math"
	"reflect"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// goTypes gives the Go type that stands for each primitive.
var goTypes = map[metadata.ElementType]reflect.Type{
	metadata.ElemBoolean: reflect.TypeFor[bool](), metadata.ElemChar: reflect.TypeFor[uint16](),
	metadata.ElemI1: reflect.TypeFor[int8](), metadata.ElemU1: reflect.TypeFor[uint8](),
	metadata.ElemI2: reflect.TypeFor[int16](), metadata.ElemU2: reflect.TypeFor[uint16](),
	metadata.ElemI4: reflect.TypeFor[int32](), metadata.ElemU4: reflect.TypeFor[uint32](),
	metadata.ElemI8: reflect.TypeFor[int64](), metadata.ElemU8: reflect.TypeFor[uint64](),
	metadata.ElemI: reflect.TypeFor[int](), metadata.ElemU: reflect.TypeFor[uintptr](), metadata.ElemPtr: reflect.TypeFor[uintptr](),
	metadata.ElemR4: reflect.TypeFor[float32](), metadata.ElemR8: reflect.TypeFor[float64](),
}

// ScalarOf returns the Go type for a primitive, enum or pointer, or nil.
func ScalarOf(guest *types.Type) reflect.Type { return goTypes[guest.Underlying().Element()] }

// SetScalar assigns a number or bool, and reports whether to can hold it. Only floats are rounded.
func SetScalar(to, from reflect.Value) bool {
	var fits bool
	switch {
	case to.Kind() == reflect.Bool:
		fits = from.Kind() == reflect.Bool
	case to.CanFloat():
		fits = from.CanInt() || from.CanUint() || from.CanFloat()
	case to.CanInt():
		fits = from.CanInt() && !to.OverflowInt(from.Int()) || from.CanUint() && from.Uint() <= math.MaxInt64 && !to.OverflowInt(int64(from.Uint()))
	case to.CanUint():
		fits = from.CanUint() && !to.OverflowUint(from.Uint()) || from.CanInt() && from.Int() >= 0 && !to.OverflowUint(uint64(from.Int()))
	}
	if fits {
		to.Set(from.Convert(to.Type()))
	}
	return fits
}
