package plain

// A Kind says how the values of a Shape are written.
type Kind uint8

// The kinds. A number takes as many bytes as in Go, the least first. A count
// takes four, and is one more than the number of elements, or zero for nil.
const (
	Invalid Kind = iota // has no values, and its Note says why
	Null                // Go's untyped nil, which takes no bytes
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Int      // an Int64 that, like a literal in C#, would rather be an Int32
	Duration // an Int64 of nanoseconds
	Float32
	Float64
	String  // a count, and UTF-8
	Decimal // a String that holds a number
	Time    // seconds since 1970 in eight bytes; nanoseconds, and seconds east of UTC, in four each
	Slice   // a count, and each Elem
	Set     // as a Slice
	Map     // as a Slice of Structs whose fields are Key and Value
	Struct  // each field
	Pointer // a Bool, and Elem if that is true
	// Any is, to the guest, the String that describes a shape and then a value of that.
	// To the host it is the two bytes of a Natural, and a value of its shape.
	Any
	Object   // the place of a handle
	Function // to the guest, the place of a Func. To the host, an Object that is a delegate
	// Methods is the place of a Func whose arguments start with the index of a field, in four
	// bytes. Each field is a Function. If that place is nil, an Object follows.
	Methods
	Stream // an Object that can be enumerated and, unless it is nil, a Bool: whether that is asynchronous
)

// MaxDepth bounds the nesting of a value, which a cycle makes endless.
const MaxDepth = 1000

// MaxBytes bounds the data of a message.
const MaxBytes = 1 << 30

var sizes = [256]uint8{
	Bool: 1, Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4, Float32: 4,
	Int64: 8, Uint64: 8, Uintptr: 8, Int: 8, Duration: 8, Float64: 8,
}

// IsScalar reports whether k is Bool or a number.
func (k Kind) IsScalar() bool { return k >= Bool && k <= Float64 }

// Size returns the bytes of a scalar, and 0 for any other kind.
func (k Kind) Size() int { return int(sizes[k]) }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k >= Int8 && k <= Int64 || k == Int || k == Duration }

// IsUnsigned reports whether k is an unsigned integer.
func (k Kind) IsUnsigned() bool { return k >= Uint8 && k <= Uintptr }

// IsFloat reports whether k is Float32 or Float64.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// IsSequence reports whether k is written as a Slice is.
func (k Kind) IsSequence() bool { return k == Slice || k == Set || k == Map }

// A Shape describes a Go type. Shapes go only to the guest: the host reads what
// comes back by its own types, and so never has to believe a description.
type Shape struct {
	Kind Kind
	Name string // as Go writes the type
	// Note, if set, says why the host cannot take such a value.
	Note string
	// Length is that of a Slice which is an array in Go, or else -1.
	Length int
	// Elem is also the result of a Function, if it has one. Several make a Struct.
	Elem *Shape
	// Fields are also the parameters of a Function.
	Fields []Field
}

// A Field is part of a Shape.
type Field struct {
	Name  string
	Shape *Shape
	// Embedded lends the guest its own fields, unless the guest has a member of its name.
	Embedded bool
	// OmitZero goes to the guest as a Pointer would. If it is absent, the guest's default stays.
	OmitZero bool
	// Shadowed marks a field that was lent, and has the name of one less deep. It is no part of a description.
	Shadowed bool
}

// Describe returns s and all that it reaches, which may be cyclic, as text for ParseShape.
func (s *Shape) Describe() string {
	all, places := []*Shape{s}, map[*Shape]int{nil: 0, s: 1}
	var m Message
	refer := func(to *Shape) {
		if _, known := places[to]; !known {
			all = append(all, to)
			places[to] = len(all)
		}
		m.AppendUint32(places[to])
	}
	for i := 0; i < len(all); i++ { //nolint:intrange // it grows
		next := all[i]
		m.AppendByte(byte(next.Kind))
		m.AppendString(next.Name)
		m.AppendString(next.Note)
		m.AppendUint32(next.Length + 1)
		refer(next.Elem)
		m.AppendUint32(len(next.Fields))
		for _, f := range next.Fields {
			m.AppendString(f.Name)
			m.AppendBool(f.Embedded)
			m.AppendBool(f.OmitZero)
			refer(f.Shape)
		}
	}
	return string(m.Data)
}

// ParseShape is the inverse of Describe.
func ParseShape(description []byte) *Shape {
	r, all := Reader{Data: description}, []*Shape{nil, {}}
	follow := func() *Shape {
		place := r.Uint32()
		if place == len(all) {
			all = append(all, new(Shape))
		}
		return all[place]
	}
	for i := 1; i < len(all); i++ {
		s := all[i]
		s.Kind, s.Name, s.Note, s.Length, s.Elem = Kind(r.Byte()), string(r.Text()), string(r.Text()), r.Uint32()-1, follow()
		for range r.Uint32() {
			s.Fields = append(s.Fields, Field{Name: string(r.Text()), Embedded: r.Bool(), OmitZero: r.Bool(), Shape: follow()})
		}
	}
	return all[1]
}

// A Natural is the type that a guest's value gets where any will do. For a
// Slice, Elem is the kind of the elements. For a Map it is that of the keys,
// and the values are Any.
type Natural struct{ Kind, Elem Kind }
