package binding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/ilk/ilk/internal/plain"
)

var errMalformed = errors.New("the guest sent a malformed value")

// A decoder stores the values of a message in Go variables.
type decoder struct {
	host *Host
	ctx  context.Context // for the iterators that it makes
	plain.Reader
	// handles has zeros in place of those that have been taken.
	handles []plain.Handle
	// budget is how many more bytes the elements of sequences may claim to take.
	budget int
	depth  int
}

// emptyElements is how many elements that take no bytes a message may have.
const emptyElements = 1 << 16

func (h *Host) decoder(ctx context.Context, m *plain.Message) decoder {
	return decoder{host: h, ctx: ctx, Reader: plain.Reader{Data: m.Data}, handles: m.Handles, budget: len(m.Data) + emptyElements}
}

// finish releases the handles that no variable got, and checks that the message was just long enough.
func (d *decoder) finish(err error) error {
	d.host.release(d.handles)
	if d.Short || err == nil && len(d.Data) > 0 {
		return errMalformed
	}
	return err
}

func (h *Host) release(handles []plain.Handle) {
	for _, handle := range handles {
		if handle != 0 {
			h.runtime.Release(handle)
		}
	}
}

func (d *decoder) value(c *codec, into reflect.Value) error {
	switch {
	case c.kind.IsScalar():
		setBits(c.kind, into, d.Scalar(c.kind))
	case c.kind == plain.String || c.kind == plain.Decimal:
		into.SetString(string(d.Text()))
	case d.Short:
		return errMalformed
	case d.depth == plain.MaxDepth:
		return plain.ErrTooDeep
	default:
		d.depth++
		err := d.composite(c, into)
		d.depth--
		return err
	}
	return nil
}

func setBits(k plain.Kind, into reflect.Value, bits uint64) {
	switch {
	case k.IsSigned():
		into.SetInt(int64(bits))
	case k.IsUnsigned():
		into.SetUint(bits)
	case k == plain.Float64:
		into.SetFloat(math.Float64frombits(bits))
	case k == plain.Float32:
		into.SetFloat(float64(math.Float32frombits(uint32(bits))))
	default:
		into.SetBool(bits != 0)
	}
}

func (d *decoder) composite(c *codec, into reflect.Value) error {
	switch {
	case c.note != "":
		return errors.New(c.note)
	case c.converter != nil:
		return d.converted(c, into)
	}
	switch c.kind {
	case plain.Struct:
		return d.fields(c, into)
	case plain.Time:
		return d.time(into)
	case plain.Pointer:
		into.SetZero()
		if d.Bool() {
			into.Set(reflect.New(c.elem.typ))
			return d.value(c.elem, into.Elem())
		}
	case plain.Slice, plain.Set, plain.Map:
		return d.sequence(c, into)
	case plain.Any:
		return d.dynamic(into)
	default:
		return d.byHandle(c, into)
	}
	return nil
}

func (d *decoder) fields(c *codec, into reflect.Value) error {
	if c.flat != nil {
		c.flat.decode(&d.Reader, into.Addr().UnsafePointer())
		return nil
	}
	for i := range c.fields {
		f := &c.fields[i]
		if err := d.value(f.codec, into.Field(f.index)); err != nil {
			return plain.Within("field "+f.Name, err)
		}
	}
	return nil
}

func (d *decoder) fresh(c *codec) (reflect.Value, error) {
	v := reflect.New(c.typ).Elem()
	return v, d.value(c, v)
}

func (d *decoder) converted(c *codec, into reflect.Value) error {
	v, err := d.fresh(c.elem)
	if err == nil {
		v, err = c.converter.FromGuest(v)
	}
	if err == nil {
		into.Set(v)
	}
	return err
}

func (d *decoder) time(into reflect.Value) error {
	const day = 24 * 60 * 60
	instant := d.Instant()
	if instant.Nanos >= int(time.Second) || instant.Offset <= -day || instant.Offset >= day {
		return errMalformed
	}
	t := time.Unix(instant.Unix, int64(instant.Nanos)).UTC()
	if instant.Offset != 0 {
		t = t.In(time.FixedZone("", instant.Offset))
	}
	into.Set(reflect.ValueOf(t).Convert(into.Type()))
	return nil
}

func (d *decoder) byHandle(c *codec, into reflect.Value) error {
	place := d.Count()
	if place < 0 {
		into.SetZero()
		return nil
	}
	if place >= len(d.handles) || d.handles[place] == 0 {
		return errMalformed
	}
	object := d.host.runtime.Wrap(d.handles[place])
	d.handles[place] = 0
	switch c.kind {
	case plain.Function:
		into.Set(d.host.bind(c, Target{Receiver: object, Name: "Invoke"}))
	case plain.Stream:
		into.Set(d.host.stream(d.ctx, c, object, d.Bool()))
	default:
		into.Set(reflect.ValueOf(object).Convert(c.typ))
	}
	return nil
}

func (d *decoder) sequence(c *codec, into reflect.Value) error {
	count := d.Count()
	if into.Kind() == reflect.Array && count != into.Len() {
		return fmt.Errorf("cannot store %d elements in a %s", max(count, 0), c.typ)
	}
	if count < 0 {
		into.SetZero()
		return nil
	}
	if into.Kind() == reflect.Array { // whatever holds it has paid for it
		return d.elements(c.elem, into.Slice(0, count))
	}
	d.budget -= count * max(c.elem.least, 1)
	switch {
	case d.budget < 0:
		return errMalformed
	case into.Kind() == reflect.Map:
		return d.entries(c, into, count)
	case c.iterator:
		slice := reflect.MakeSlice(reflect.SliceOf(c.elem.typ), count, count)
		into.Set(iteratorOver(c.typ, slice))
		return d.elements(c.elem, slice)
	}
	into.Set(reflect.MakeSlice(c.typ, count, count))
	return d.elements(c.elem, into)
}

func (d *decoder) elements(elem *codec, slice reflect.Value) error {
	if elem.isPacked() {
		to := bytesOf(slice)
		copy(to, d.Bytes(len(to)))
		return nil
	}
	for i := range slice.Len() {
		if err := d.value(elem, slice.Index(i)); err != nil {
			return plain.InElement(i, err)
		}
	}
	return nil
}

func (d *decoder) entries(c *codec, into reflect.Value, count int) error {
	into.Set(reflect.MakeMapWithSize(c.typ, count))
	entry := reflect.New(c.elem.typ).Elem()
	key, value := entry, reflect.Zero(c.typ.Elem())
	if c.kind == plain.Map {
		key, value = entry.Field(0), entry.Field(1)
	}
	for i := range count {
		if err := d.value(c.elem, entry); err != nil {
			return plain.InElement(i, err)
		}
		if !key.Comparable() {
			return plain.InElement(i, fmt.Errorf("it cannot be a key of a %s", c.typ))
		}
		if c.kind == plain.Map && into.MapIndex(key).IsValid() && value.Kind() != reflect.Bool {
			return fmt.Errorf("the key %v comes twice", key)
		}
		into.SetMapIndex(key, value)
	}
	return nil
}

var naturalTypes = map[plain.Kind]reflect.Type{
	plain.Bool: reflect.TypeFor[bool](), plain.Int: reflect.TypeFor[int](), plain.Uintptr: reflect.TypeFor[uintptr](),
	plain.Int8: reflect.TypeFor[int8](), plain.Int16: reflect.TypeFor[int16](), plain.Int32: reflect.TypeFor[int32](), plain.Int64: reflect.TypeFor[int64](),
	plain.Uint8: reflect.TypeFor[uint8](), plain.Uint16: reflect.TypeFor[uint16](), plain.Uint32: reflect.TypeFor[uint32](), plain.Uint64: reflect.TypeFor[uint64](),
	plain.Float32: reflect.TypeFor[float32](), plain.Float64: reflect.TypeFor[float64](),
	plain.String: stringType, plain.Time: timeType, plain.Duration: durationType, plain.Any: anyType,
}

// natural returns one of a fixed few types, since Go never frees a type that it has made. It may be nil.
func (ts *Types) natural(n plain.Natural) reflect.Type {
	switch n.Kind {
	case plain.Decimal:
		return ts.decimal
	case plain.Object:
		return ts.object
	case plain.Slice, plain.Map:
		elem := ts.natural(plain.Natural{Kind: n.Elem})
		if elem == nil {
			return nil
		}
		if n.Kind == plain.Map {
			return reflect.MapOf(elem, anyType)
		}
		return reflect.SliceOf(elem)
	}
	return naturalTypes[n.Kind]
}

func (d *decoder) dynamic(into reflect.Value) error {
	natural := plain.Natural{Kind: plain.Kind(d.Byte()), Elem: plain.Kind(d.Byte())}
	if natural.Kind == plain.Null {
		into.SetZero()
		return nil
	}
	t := d.host.types.natural(natural)
	if t == nil {
		return errMalformed
	}
	v, err := d.fresh(d.host.types.unconverted().of(t).codec)
	into.Set(v)
	return err
}
