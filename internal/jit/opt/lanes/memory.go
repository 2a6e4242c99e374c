package lanes

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A shuffle is quickest within each half of a vector.
const halfBytes = 16

// MaxStride is the furthest apart that the elements of two turns may lie.
const MaxStride = 32

// A Walk is an address that gains Stride on each turn. Address is that of the first turn.
type Walk struct {
	Address *ir.Value
	Stride  int64
}

// A Field is what a turn accesses, at an offset from a walk's address.
type Field struct {
	Offset int64
	Kind   abi.Kind
}

func (f Field) size() int64 { return int64(f.Kind.Size()) }

// End returns the offset that follows f.
func (f Field) End() int64 { return f.Offset + f.size() }

// Extent returns the offsets between which some fields lie.
func Extent(fields []Field) (start, end int64) {
	start, end = fields[0].Offset, fields[0].End()
	for _, f := range fields {
		start, end = min(start, f.Offset), max(end, f.End())
	}
	return start, end
}

// IsContiguous reports whether a field of a walk lies in memory as it would in a vector's lanes.
func (e *Emitter) IsContiguous(stride int64, f Field) bool {
	return (e.TurnOf(1)-e.TurnOf(0))*stride == f.size()
}

// between returns the offsets between which some lanes' fields lie, if those of one turn lie between start and end.
func (e *Emitter) between(w Walk, start, end int64, firstLane, lanes int) (from, to int64) {
	a, b := e.TurnOf(firstLane)*w.Stride, e.TurnOf(firstLane+lanes-1)*w.Stride
	return start + min(a, b), end + max(a, b)
}

// loadBytes returns a vector that starts with so many bytes from memory.
func (e *Emitter) loadBytes(address *ir.Value, offset, bytes int64) *ir.Value {
	kind := kindOfSize(bytes)
	return e.Lanes(ir.VectorOfSize(int32(bytes)), abi.U8).View(e.Builder.Load(kind, address, offset, 0))
}

// storeBytes stores so many bytes from the start of v.
func (e *Emitter) storeBytes(address *ir.Value, offset, bytes int64, v *ir.Value) {
	kind := kindOfSize(bytes)
	if !kind.IsVector() {
		v = e.Lanes(v.Type, kind).Element(v, 0)
	}
	e.Builder.Store(kind, address, offset, 0, v)
}

func kindOfSize(bytes int64) abi.Kind {
	return map[int64]abi.Kind{4: abi.F32, 8: abi.F64, 16: abi.V128, 32: abi.V256}[bytes]
}

// Load returns the lanes of a field. It may read whatever lies between that and its neighbours, which are loaded too.
func (e *Emitter) Load(w Walk, f Field, neighbours []Field) *ir.Value {
	x := e.LanesOf(f.Kind.Widened())
	if !e.IsContiguous(w.Stride, f) {
		return e.pick(x, w, f, neighbours)
	}
	v, extend := e.loadBytes(w.Address, f.Offset+e.TurnOf(0)*w.Stride, int64(e.Turns)*f.size()), ir.VecExtendU
	if isSigned(f.Kind) {
		extend = ir.VecExtend
	}
	if f.Kind.Size() == x.Lane.Size() {
		return v
	}
	return x.As(f.Kind).Giving(x.Type, extend, int64(x.Lane.Size()), v)
}

// pick loads memory in pieces, which a field shares with its neighbours, and shuffles the field's bytes out of each.
func (e *Emitter) pick(x ir.Lanes, w Walk, f Field, neighbours []Field) *ir.Value {
	start, end := Extent(neighbours)
	first, last := e.between(w, start, end, 0, e.Turns)
	piece := int64(halfBytes)
	for piece > last-first {
		piece /= 2
	}
	bytes, laneBytes, perHalf := x.As(abi.U8), int64(x.Lane.Size()), x.Half().Count()
	padding := int64(0)
	if isSigned(f.Kind) {
		padding = laneBytes - f.size()
	}
	var v *ir.Value
	for from, to := e.between(w, start, end, 0, perHalf); from < to; from += piece {
		var wanted, loaded [2]int64 // where each half's piece starts, and where it must so as to end in time
		var halves []*ir.Value
		for half := range e.Turns / perHalf {
			wanted[half] = from + (e.TurnOf(half*perHalf)-e.TurnOf(0))*w.Stride
			loaded[half] = min(wanted[half], last-piece)
			halves = append(halves, e.loadBytes(w.Address, loaded[half], piece))
		}
		both := halves[0]
		if len(halves) > 1 {
			both = bytes.Join(both, halves[1])
		}
		v = merge(bytes, v, shuffle(bytes, both, func(i int64) int64 {
			half, within := i/halfBytes, i%laneBytes-padding
			at := f.Offset + e.TurnOf(int(i/laneBytes))*w.Stride + within
			if within < 0 || within >= f.size() || at < wanted[half] || at >= wanted[half]+piece {
				return -1
			}
			return half*halfBytes + at - loaded[half]
		}))
	}
	if padding != 0 {
		return x.Apply(ir.VecShr, v, x.Int32(8*padding))
	}
	return v
}

// shuffle gives zero for an index of -1, and is nil if all are.
func shuffle(bytes ir.Lanes, v *ir.Value, indexOf func(i int64) int64) *ir.Value {
	for i := range int64(bytes.Count()) {
		if indexOf(i) >= 0 {
			return bytes.Apply(ir.VecShuffle, v, bytes.Constant(func(i int) int64 { return indexOf(int64(i)) }))
		}
	}
	return nil
}

func merge(bytes ir.Lanes, a, b *ir.Value) *ir.Value {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return bytes.Apply(ir.VecOr, a, b)
}

// LoadCost counts the instructions of a Load.
func (e *Emitter) LoadCost(stride int64, f Field) int {
	if e.IsContiguous(stride, f) {
		return 0
	}
	return 3 * (e.LanesOf(f.Kind.Widened()).Half().Count()*int(max(stride, -stride))/halfBytes + 1)
}

// Tiles reports whether some fields that do not overlap fill the whole of a stride, and so can be stored together.
func (e *Emitter) Tiles(stride int64, fields []Field) bool {
	start, end := Extent(fields)
	var filled int64
	for _, f := range fields {
		filled += f.size()
	}
	return filled == max(stride, -stride) && filled == end-start && !slices.ContainsFunc(fields, func(f Field) bool {
		return e.LanesOf(f.Kind.Widened()).Type != e.LanesOf(fields[0].Kind.Widened()).Type
	})
}

// StoreCost counts the instructions of a Store.
func (e *Emitter) StoreCost(stride int64, fields []Field) int {
	if !e.Tiles(stride, fields) {
		return 2 * e.Turns * len(fields)
	}
	return len(fields) * (1 + e.LoadCost(stride, fields[0]))
}

// Store writes a value to each field, and to nothing between them.
func (e *Emitter) Store(w Walk, fields []Field, values []*Node) {
	switch f, x := fields[0], e.LanesOf(values[0].Type); {
	case !e.Tiles(w.Stride, fields):
		for lane := range e.Turns {
			for i, f := range fields {
				element := e.LanesOf(values[i].Type).Element(e.Value(values[i]), lane)
				e.Builder.Store(f.Kind, w.Address, f.Offset+e.TurnOf(lane)*w.Stride, 0, element)
			}
		}
	case e.IsContiguous(w.Stride, f):
		v := e.Value(values[0])
		if f.Kind.Size() < x.Lane.Size() {
			v = x.Giving(abi.V128, ir.VecTruncate, f.size(), v)
		}
		e.storeBytes(w.Address, f.Offset+e.TurnOf(0)*w.Stride, int64(e.Turns)*f.size(), v)
	default:
		e.interleave(x.As(abi.U8), w, fields, values)
	}
}

// interleave shuffles each piece of memory together out of the fields' values.
func (e *Emitter) interleave(bytes ir.Lanes, w Walk, fields []Field, values []*Node) {
	start, end := Extent(fields)
	halves := bytes.Count() / halfBytes
	perHalf := e.Turns / halves
	for from, to := e.between(w, start, end, 0, perHalf); from < to; {
		piece := int64(halfBytes)
		for piece > to-from {
			piece /= 2
		}
		var v *ir.Value
		for n, f := range fields {
			v = merge(bytes, v, shuffle(bytes, e.Value(values[n]), func(i int64) int64 {
				for lane := range perHalf {
					if within := from + i%halfBytes - f.Offset - e.TurnOf(lane)*w.Stride; within >= 0 && within < f.size() {
						return i/halfBytes*halfBytes + int64(lane*halfBytes/perHalf) + within
					}
				}
				return -1
			}))
		}
		for half := range halves {
			e.storeBytes(w.Address, from+(e.TurnOf(half*perHalf)-e.TurnOf(0))*w.Stride, piece, bytes.HalfOf(v, half))
		}
		from += piece
	}
}
