package gpu

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/govalue"
	"github.com/ilk/ilk/internal/types"
)

// A layout says what lies where in a value. Go and .NET types that have the same one can share bytes.
type layout struct {
	size int
	runs []run // by offset
}

// A run is scalars of one kind with nothing between them.
type run struct {
	kind           reflect.Kind
	offset, length int // in bytes
}

func scalarLayout(kind reflect.Kind, size int) layout { return layout{size, []run{{kind, 0, size}}} }

// place puts count values of the layout inner one after another, from an offset beyond all runs so far.
func (l *layout) place(inner layout, offset, count int) {
	for i := range count {
		for _, r := range inner.runs {
			r.offset += offset + i*inner.size
			if n := len(l.runs) - 1; n >= 0 && l.runs[n].kind == r.kind && l.runs[n].offset+l.runs[n].length == r.offset {
				l.runs[n].length += r.length
			} else {
				l.runs = append(l.runs, r)
			}
		}
	}
}

func layoutOfGo(t reflect.Type) (layout, error) {
	l := layout{size: int(t.Size())}
	switch kind := t.Kind(); {
	case kind == reflect.Int:
		return scalarLayout(reflect.Int64, l.size), nil
	case kind == reflect.Uint, kind == reflect.Uintptr:
		return scalarLayout(reflect.Uint64, l.size), nil
	case kind >= reflect.Bool && kind <= reflect.Float64:
		return scalarLayout(kind, l.size), nil
	case kind == reflect.Complex64:
		return scalarLayout(reflect.Float32, l.size), nil
	case kind == reflect.Complex128:
		return scalarLayout(reflect.Float64, l.size), nil
	case kind == reflect.Array:
		inner, err := layoutOfGo(t.Elem())
		l.place(inner, 0, t.Len())
		return l, err
	case kind == reflect.Struct:
		for f := range t.Fields() {
			inner, err := layoutOfGo(f.Type)
			if err != nil {
				return l, fmt.Errorf("the field %s of %s: %w", f.Name, t, err)
			}
			if f.Name != "_" {
				l.place(inner, int(f.Offset), 1)
			}
		}
		return l, nil
	}
	return l, fmt.Errorf("a device cannot hold a %s: only numbers and bools, and arrays and structs of them", t)
}

func layoutOfGuest(t *types.Type) (layout, error) {
	if scalar := govalue.ScalarOf(t); scalar != nil && t.Kind != types.Pointer {
		return layoutOfGo(scalar)
	}
	if !t.IsValueType() || t.Shape() == nil {
		return layout{}, fmt.Errorf("Go cannot pass a %s", t) //nolint:staticcheck // a name
	}
	l := layout{size: int(t.Shape().Size)}
	fields := slices.DeleteFunc(slices.Clone(t.Fields()), (*types.Field).IsStatic)
	if element := repeatedIn(t, fields); element != nil {
		inner, err := layoutOfGuest(element)
		l.place(inner, 0, l.size/max(inner.size, 1))
		return l, err
	}
	slices.SortStableFunc(fields, func(a, b *types.Field) int { return cmp.Compare(a.Offset(), b.Offset()) })
	end := 0
	for _, f := range fields {
		inner, err := layoutOfGuest(f.Type())
		if err != nil {
			return l, fmt.Errorf("the field %s of %s: %w", f.Name, t, err)
		}
		// Of fields that overlap, the first counts.
		if offset := int(f.Offset()); offset >= end {
			l.place(inner, offset, 1)
			end = offset + inner.size
		}
	}
	return l, nil
}

// repeatedIn returns the element of an inline array, a fixed buffer or a vector, or else nil.
func repeatedIn(t *types.Type, fields []*types.Field) *types.Type {
	const compiler, intrinsics = "System.Runtime.CompilerServices", "System.Runtime.Intrinsics"
	switch {
	case t.IsCore(intrinsics, "Vector64`1"), t.IsCore(intrinsics, "Vector128`1"), t.IsCore(intrinsics, "Vector256`1"):
		return t.Args[0]
	case len(fields) == 1 && (t.HasAttribute(compiler, "InlineArrayAttribute") || t.HasAttribute(compiler, "UnsafeValueTypeAttribute")):
		return fields[0].Type()
	}
	return nil
}

func (l layout) equals(other layout) bool {
	return l.size == other.size && slices.Equal(l.runs, other.runs)
}

// String is like "16 bytes: float32 in 0-11, int32 in 12-15".
func (l layout) String() string {
	const maxRuns = 16
	var parts []string
	for _, r := range l.runs[:min(len(l.runs), maxRuns)] {
		parts = append(parts, fmt.Sprintf("%s in %d-%d", r.kind, r.offset, r.offset+r.length-1))
	}
	if len(l.runs) > maxRuns {
		parts = append(parts, "...")
	}
	return fmt.Sprintf("%d bytes: %s", l.size, strings.Join(parts, ", "))
}
