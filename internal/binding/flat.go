package binding

import (
	"unsafe"

	"github.com/ilk/ilk/internal/plain"
)

// A flat lists the parts of a value that has only scalars and strings, which can be copied with no reflection.
type flat []flatPart

type flatPart struct {
	offset uintptr
	kind   plain.Kind
}

// add appends the parts of a value at an offset, and reports whether it is flat.
func (f *flat) add(c *codec, offset uintptr) bool {
	switch {
	case c.converter != nil:
		return false
	case c.kind.IsScalar() || c.kind == plain.String || c.kind == plain.Decimal:
		*f = append(*f, flatPart{offset, c.kind})
		return true
	}
	for _, part := range c.flat {
		*f = append(*f, flatPart{offset + part.offset, part.kind})
	}
	return c.flat != nil
}

// flatten returns nil for a struct that is not flat. A field whose plan is unfinished is part of a cycle of types, and so is not.
func flatten(c *codec) flat {
	f := flat{}
	for _, field := range c.fields {
		if field.OmitZero || !f.add(field.codec, c.typ.Field(field.index).Offset) {
			return nil
		}
	}
	return f
}

func partAt[T any](value unsafe.Pointer, part flatPart) *T {
	return (*T)(unsafe.Add(value, part.offset))
}

func (f flat) encode(m *plain.Message, value unsafe.Pointer) error {
	for _, part := range f {
		switch part.kind.Size() {
		case 8:
			m.AppendScalar(plain.Uint64, *partAt[uint64](value, part))
		case 4:
			m.AppendUint32(int(*partAt[uint32](value, part)))
		case 2:
			m.AppendScalar(plain.Uint16, uint64(*partAt[uint16](value, part)))
		case 1:
			m.AppendByte(*partAt[byte](value, part))
		default:
			text := *partAt[string](value, part)
			if len(m.Data)+len(text) > plain.MaxBytes {
				return plain.ErrTooLarge
			}
			m.AppendString(text)
		}
	}
	return nil
}

func (f flat) decode(r *plain.Reader, value unsafe.Pointer) {
	for _, part := range f {
		switch size := part.kind.Size(); {
		case size == 8:
			*partAt[uint64](value, part) = r.Uint64()
		case size == 4:
			*partAt[uint32](value, part) = uint32(r.Uint32())
		case size == 0:
			*partAt[string](value, part) = string(r.Text())
		case part.kind == plain.Bool:
			*partAt[bool](value, part) = r.Bool()
		case size == 1:
			*partAt[byte](value, part) = r.Byte()
		default:
			*partAt[uint16](value, part) = uint16(r.Scalar(part.kind))
		}
	}
}
