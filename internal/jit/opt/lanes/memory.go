package lanes

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A shuffle is quickest within each half of a vector.
const halfBytes = 16

const wordBytes = 8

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
	return e.forward()*stride == f.size()
}

// between returns the offsets between which some lanes' fields lie, if those of one turn lie between start and end.
func (e *Emitter) between(w Walk, start, end int64, firstLane, lanes int) (from, to int64) {
	a, b := e.TurnOf(firstLane)*w.Stride, e.TurnOf(firstLane+lanes-1)*w.Stride
	return start + min(a, b), end + max(a, b)
}

// forward returns the sign of the strides whose lanes are in the order of memory.
func (e *Emitter) forward() int64 { return e.TurnOf(1) - e.TurnOf(0) }

func kindOfSize(bytes int64) abi.Kind {
	return map[int64]abi.Kind{4: abi.F32, 8: abi.F64, 16: abi.V128, 32: abi.V256}[bytes]
}

// bytesWithin returns the most bytes, out of so many, that one access can move to or from half a vector.
func bytesWithin(bytes int64) int64 { return min(halfBytes, int64(1)<<(bits.Len64(uint64(bytes))-1)) }

// spare returns the address of at least so many bytes of the frame.
func (e *Emitter) spare(bytes int64) *ir.Value {
	shape := e.Spare.Shape
	shape.Size = max(shape.Size, (int32(bytes)+shape.Align-1)&-shape.Align)
	return e.Func.SlotAddr(e.Spare, 0)
}

// compose takes bytes straight from where other composed vectors had them, unless that involves more vectors.
func (e *Emitter) compose(x ir.Lanes, originOf func(i int64) ir.Origin) *ir.Value {
	near := x.Compose(originOf)
	if near.Op != ir.VecCompose {
		return near
	}
	origins, _ := ir.OriginsOf(near)
	far := x.Compose(func(i int64) ir.Origin {
		o := origins[i]
		if o.Vector == nil || o.Vector.Op != ir.VecCompose {
			return o
		}
		earlier, _ := ir.OriginsOf(o.Vector)
		return earlier[i/halfBytes*halfBytes+o.Byte]
	})
	if len(far.Args) <= len(near.Args) {
		return far
	}
	return near
}
