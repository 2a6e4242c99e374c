package channel

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
)

// A message is made of integers, bools, strings, slices, arrays, pointers and structs with exported
// fields. Both processes are the same program, so it is only its values, in order, as varints and bytes.

func appendValue(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return appendBool(b, v.Bool())
	case reflect.String:
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		if v.IsNil() {
			return appendBool(b, false)
		}
		return appendValue(appendBool(b, true), v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			b = appendValue(b, v.Field(i))
		}
		return b
	case reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		if v.Type() == bytesType {
			return append(b, v.Bytes()...)
		}
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			b = appendValue(b, v.Index(i))
		}
		return b
	}
	if v.CanInt() {
		return binary.AppendVarint(b, v.Int())
	}
	return binary.AppendUvarint(b, v.Uint())
}

func appendBool(b []byte, value bool) []byte {
	if value {
		return append(b, 1)
	}
	return append(b, 0)
}

var bytesType = reflect.TypeFor[[]byte]()

// maxDepth bounds how deeply pointers and slices nest.
const maxDepth = 256

var (
	errMalformed = errors.New("a message is malformed")
	errTooDeep   = fmt.Errorf("a message nests more than %d deep", maxDepth)
	errTooLarge  = errors.New("a message is too large once it is decoded")
)

// decode reads data into what message points to, which then shares its bytes. It
// allocates at most room bytes, and returns how many it did.
func decode(data []byte, message any, room int) (used int, err error) {
	d := decoder{data: data, room: room}
	d.value(reflect.ValueOf(message).Elem(), 0)
	d.require(len(d.data) == 0, errMalformed)
	return room - d.room, d.err
}

// A decoder has no more data after its first error.
type decoder struct {
	data []byte
	room int
	err  error
}

func (d *decoder) require(holds bool, otherwise error) bool {
	if !holds && d.err == nil {
		d.data, d.err = nil, otherwise
	}
	return d.err == nil
}

func (d *decoder) value(v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.number(1) == 1)
	case reflect.String:
		text := d.bytes()
		if d.allocate(len(text), depth) {
			v.SetString(string(text))
		}
	case reflect.Pointer:
		if d.number(1) == 1 && d.allocate(int(v.Type().Elem().Size()), depth) {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem(), depth+1)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i), depth)
		}
	case reflect.Slice:
		d.slice(v, depth)
	case reflect.Array:
		d.elements(v, depth)
	default:
		d.integer(v)
	}
}

func (d *decoder) slice(v reflect.Value, depth int) {
	if v.Type() == bytesType {
		v.SetBytes(d.bytes())
		return
	}
	n := d.count()
	if n > 0 && d.allocate(n*int(v.Type().Elem().Size()), depth) {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		d.elements(v, depth+1)
	}
}

func (d *decoder) elements(v reflect.Value, depth int) {
	for i := 0; i < v.Len() && d.err == nil; i++ {
		d.value(v.Index(i), depth)
	}
}

func (d *decoder) integer(v reflect.Value) {
	n := d.number(^uint64(0) >> (64 - v.Type().Bits()))
	if v.CanInt() {
		v.SetInt(int64(n>>1) ^ -int64(n&1))
	} else {
		v.SetUint(n)
	}
}

func (d *decoder) number(most uint64) uint64 {
	n, size := binary.Uvarint(d.data)
	if !d.require(size > 0 && n <= most, errMalformed) {
		return 0
	}
	d.data = d.data[size:]
	return n
}

// count reads a number of things that each take at least a byte.
func (d *decoder) count() int {
	n := int(d.number(uint64(len(d.data))))
	if !d.require(n <= len(d.data), errMalformed) {
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte {
	n := d.count()
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) allocate(bytes, depth int) bool {
	if !d.require(depth < maxDepth, errTooDeep) || !d.require(bytes <= d.room, errTooLarge) {
		return false
	}
	d.room -= bytes
	return true
}
