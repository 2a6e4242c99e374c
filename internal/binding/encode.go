package binding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/ilk/ilk/internal/plain"
)

// An encoder appends Go values to a message.
type encoder struct {
	host *Host
	*plain.Message
	// lent keeps the objects whose handles are in the message from being collected.
	lent  []any
	depth int
}

func (e *encoder) value(c *codec, v reflect.Value) error {
	switch {
	case c.kind.IsScalar():
		e.AppendScalar(c.kind, bitsOf(c.kind, v))
	case c.kind == plain.String || c.kind == plain.Decimal:
		if len(e.Data)+v.Len() > plain.MaxBytes {
			return plain.ErrTooLarge
		}
		e.AppendString(v.String())
	case e.depth == plain.MaxDepth:
		return plain.ErrTooDeep
	case len(e.Data) > plain.MaxBytes:
		return plain.ErrTooLarge
	default:
		e.depth++
		err := e.composite(c, v)
		e.depth--
		return err
	}
	return nil
}

func bitsOf(k plain.Kind, v reflect.Value) uint64 {
	switch {
	case k.IsSigned():
		return uint64(v.Int())
	case k.IsUnsigned():
		return v.Uint()
	case k == plain.Float64:
		return math.Float64bits(v.Float())
	case k == plain.Float32:
		return uint64(math.Float32bits(float32(v.Float())))
	case v.Bool():
		return 1
	}
	return 0
}

func (e *encoder) composite(c *codec, v reflect.Value) error {
	if c.converter != nil {
		converted, err := c.converter.ToGuest(v)
		if err != nil {
			return err
		}
		return e.value(c.elem, converted)
	}
	switch c.kind {
	case plain.Null:
	case plain.Struct:
		return e.fields(c, v)
	case plain.Time:
		t := timeOf(v)
		_, offset := t.Zone()
		e.AppendInstant(plain.Instant{Unix: t.Unix(), Nanos: t.Nanosecond(), Offset: offset})
	case plain.Pointer:
		e.AppendBool(!v.IsNil())
		if !v.IsNil() {
			return e.value(c.elem, v.Elem())
		}
	case plain.Slice, plain.Set, plain.Map:
		return e.sequence(c, v)
	case plain.Any:
		return e.dynamic(v.Elem())
	case plain.Object:
		return e.object(v)
	case plain.Function:
		e.function(c, v)
	case plain.Methods:
		return e.methods(c, v)
	case plain.Stream:
		return errors.New("a " + c.typ.String() + " can only be a result")
	default:
		return errors.New(c.note)
	}
	return nil
}

func (e *encoder) fields(c *codec, v reflect.Value) error {
	if c.flat != nil && v.CanAddr() {
		return c.flat.encode(e.Message, v.Addr().UnsafePointer())
	}
	for i := range c.fields {
		f := &c.fields[i]
		value := v.Field(f.index)
		if f.OmitZero {
			e.AppendBool(!value.IsZero())
			if value.IsZero() {
				continue
			}
		}
		if err := e.value(f.codec, value); err != nil {
			return plain.Within("field "+f.Name, err)
		}
	}
	return nil
}

func (e *encoder) dynamic(v reflect.Value) error {
	d := e.host.types.of(typeOf(v))
	e.AppendString(d.description)
	return e.value(d.codec, v)
}

// typeOf returns nil for the Value of nil.
func typeOf(v reflect.Value) reflect.Type {
	if !v.IsValid() {
		return nil
	}
	return v.Type()
}

func (e *encoder) object(v reflect.Value) error {
	if v.IsNil() {
		e.AppendNil()
		return nil
	}
	return e.lend(v.Convert(e.host.types.object).Interface())
}

func (e *encoder) lend(object any) error {
	handle, err := e.host.runtime.Unwrap(object)
	e.AppendHandle(handle)
	e.lent = append(e.lent, object)
	return err
}

// isPacked reports whether a slice of c has the same bytes in Go as in a message.
func (c *codec) isPacked() bool { return c.kind.IsScalar() && c.kind != plain.Bool }

func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

func (e *encoder) sequence(c *codec, v reflect.Value) error {
	switch {
	case v.Kind() != reflect.Array && v.IsNil():
		e.AppendNil()
		return nil
	case c.iterator:
		return e.iterate(c, v)
	case v.Len()*max(c.elem.least, 1) > plain.MaxBytes:
		return plain.ErrTooLarge
	}
	e.AppendCount(v.Len())
	switch {
	case v.Kind() == reflect.Map:
		return e.entries(c, v)
	case v.Kind() == reflect.Slice && c.elem.isPacked():
		e.Data = append(e.Data, bytesOf(v)...)
		return nil
	}
	for i := range v.Len() {
		if err := e.value(c.elem, v.Index(i)); err != nil {
			return plain.InElement(i, err)
		}
	}
	return nil
}

func (e *encoder) iterate(c *codec, v reflect.Value) error {
	start, count := len(e.Data), 0
	e.AppendNil()
	for element := range v.Seq() {
		if len(e.Data)+count > plain.MaxBytes {
			return plain.ErrTooLarge
		}
		if err := e.value(c.elem, element); err != nil {
			return plain.InElement(count, err)
		}
		count++
	}
	e.SetCount(start, count)
	return nil
}

// entries writes a map in the order of its keys, since a Dictionary shows the order in which it was filled.
func (e *encoder) entries(c *codec, v reflect.Value) error {
	var all [][2]reflect.Value
	for key, value := range v.Seq2() {
		all = append(all, [2]reflect.Value{key, value})
	}
	slices.SortFunc(all, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
	parts := c.elem.fields
	if c.kind == plain.Set {
		parts = []field{{codec: c.elem}}
	}
	for i, entry := range all {
		for j, part := range parts {
			if err := e.value(part.codec, entry[j]); err != nil {
				return plain.InElement(i, err)
			}
		}
	}
	return nil
}

// compareKeys orders every key that can cross by value. Keys in an interface go by their types first.
func compareKeys(a, b reflect.Value) int {
	switch kind := a.Kind(); {
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case kind == reflect.Bool:
		return cmp.Compare(bitsOf(plain.Bool, a), bitsOf(plain.Bool, b))
	case kind == reflect.Interface:
		if typeOf(a.Elem()) != typeOf(b.Elem()) {
			return cmp.Compare(fmt.Sprint(typeOf(a.Elem())), fmt.Sprint(typeOf(b.Elem())))
		}
		return compareKeys(a.Elem(), b.Elem())
	case kind == reflect.Array:
		return compareParts(a, b, a.Len(), reflect.Value.Index)
	case kind == reflect.Struct && a.CanInterface() && a.CanConvert(timeType):
		return timeOf(a).Compare(timeOf(b))
	case kind == reflect.Struct:
		return compareParts(a, b, a.NumField(), reflect.Value.Field)
	}
	return 0
}

func compareParts(a, b reflect.Value, count int, part func(reflect.Value, int) reflect.Value) (order int) {
	for i := 0; i < count && order == 0; i++ {
		order = compareKeys(part(a, i), part(b, i))
	}
	return order
}

func timeOf(v reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](v.Convert(timeType))
	return t
}
