package plain

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
)

// The errors of a value that passes a limit.
var (
	ErrTooDeep  = fmt.Errorf("the value is nested more than %d deep, or holds a cycle", MaxDepth)
	ErrTooLarge = fmt.Errorf("the value takes more than %d MiB", MaxBytes>>20)
)

// Within says where in a value a fault is.
func Within(place string, err error) error {
	if errors.Is(err, ErrTooDeep) || errors.Is(err, ErrTooLarge) {
		return err
	}
	return &placed{place, err}
}

// A placed error makes its text only when asked. A copy at each level would multiply a long one by the depth.
type placed struct {
	place string
	err   error
}

func (p *placed) Unwrap() error { return p.err }

func (p *placed) Error() string {
	var places []byte
	for {
		places = append(append(places, p.place...), ": "...)
		inner, ok := p.err.(*placed) //nolint:errorlint // any other has its own text
		if !ok {
			return string(places) + p.err.Error()
		}
		p = inner
	}
}

// InElement is Within for an element of a sequence.
func InElement(index int, err error) error { return Within("element "+strconv.Itoa(index), err) }

// AppendByte appends b.
func (m *Message) AppendByte(b byte) { m.Data = append(m.Data, b) }

// AppendBool appends a Bool.
func (m *Message) AppendBool(b bool) {
	if b {
		m.AppendByte(1)
	} else {
		m.AppendByte(0)
	}
}

// AppendScalar appends the bits of a scalar of the kind k.
func (m *Message) AppendScalar(k Kind, bits uint64) {
	end := len(m.Data) + k.Size()
	m.Data = binary.LittleEndian.AppendUint64(m.Data, bits)[:end]
}

// AppendUint32 appends an index or the like.
func (m *Message) AppendUint32(n int) { m.Data = binary.LittleEndian.AppendUint32(m.Data, uint32(n)) }

// AppendNil appends the count of a nil sequence, or the place of no handle or function.
func (m *Message) AppendNil() { m.AppendUint32(0) }

// AppendCount appends the count of a sequence that is not nil.
func (m *Message) AppendCount(n int) { m.AppendUint32(n + 1) }

// SetCount replaces the count at an offset.
func (m *Message) SetCount(offset, n int) {
	binary.LittleEndian.PutUint32(m.Data[offset:], uint32(n+1))
}

// AppendString appends a String.
func (m *Message) AppendString(s string) {
	m.AppendCount(len(s))
	m.Data = append(m.Data, s...)
}

// AppendHandle appends an Object.
func (m *Message) AppendHandle(h Handle) {
	m.AppendCount(len(m.Handles))
	m.Handles = append(m.Handles, h)
}

// AppendFunc appends a Function.
func (m *Message) AppendFunc(f Func) {
	m.AppendCount(len(m.Funcs))
	m.Funcs = append(m.Funcs, f)
}

// An Instant is the value of a Time.
type Instant struct {
	Unix          int64
	Nanos, Offset int
}

// AppendInstant appends a Time.
func (m *Message) AppendInstant(t Instant) {
	m.AppendScalar(Int64, uint64(t.Unix))
	m.AppendUint32(t.Nanos)
	m.AppendUint32(t.Offset)
}

// A Reader takes values off the front of a message's data. Past its end it gives zeros.
type Reader struct {
	Data []byte
	// Short is set once more has been asked for than there was.
	Short bool
}

// Bytes returns the next n bytes, or nil if there are too few.
func (r *Reader) Bytes(n int) []byte {
	if uint(n) > uint(len(r.Data)) {
		r.Data, r.Short = nil, true
		return nil
	}
	taken := r.Data[:n]
	r.Data = r.Data[n:]
	return taken
}

// Scalar returns the bits of a scalar of the kind k, extended by Extend.
func (r *Reader) Scalar(k Kind) uint64 {
	var word [8]byte
	if len(r.Data) >= len(word) {
		word = [8]byte(r.Data)
		r.Data = r.Data[k.Size():]
	} else {
		copy(word[:], r.Bytes(k.Size()))
	}
	return k.Extend(binary.LittleEndian.Uint64(word[:]))
}

// Extend fills the bits above those of a scalar of the kind k with its sign, or with zeros.
func (k Kind) Extend(bits uint64) uint64 {
	spare := uint(64-8*k.Size()) & 63
	if k.IsSigned() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits << spare >> spare
}

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if len(r.Data) == 0 {
		r.Short = true
		return 0
	}
	next := r.Data[0]
	r.Data = r.Data[1:]
	return next
}

// Bool returns a Bool.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint32 returns an index or the like.
func (r *Reader) Uint32() int {
	if next := r.Bytes(4); next != nil {
		return int(binary.LittleEndian.Uint32(next))
	}
	return 0
}

// Uint64 returns the bits of a scalar of eight bytes.
func (r *Reader) Uint64() uint64 {
	if next := r.Bytes(8); next != nil {
		return binary.LittleEndian.Uint64(next)
	}
	return 0
}

// Count returns a count, or the place of a handle or function. It is -1 for nil.
func (r *Reader) Count() int { return r.Uint32() - 1 }

// Text returns the bytes of a String, in place.
func (r *Reader) Text() []byte { return r.Bytes(r.Count()) }

// Instant returns a Time.
func (r *Reader) Instant() Instant {
	return Instant{Unix: int64(r.Uint64()), Nanos: r.Uint32(), Offset: int(r.Scalar(Int32))}
}
