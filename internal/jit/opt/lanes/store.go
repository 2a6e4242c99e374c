package lanes

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A Run is fields with no gaps between them, whose values have one type of vector, and the mask of the turns that store those.
type Run struct {
	Fields []Field
	Values []*Node
	Mask   *Node
}

// AddToRuns takes a field that lies beyond all those of runs.
func (e *Emitter) AddToRuns(runs []Run, f Field, value, mask *Node) []Run {
	if len(runs) > 0 {
		r := &runs[len(runs)-1]
		if _, end := Extent(r.Fields); end == f.Offset && r.Mask == mask && e.LanesOf(r.Values[0].Type).Type == e.LanesOf(value.Type).Type {
			r.Fields, r.Values = append(r.Fields, f), append(r.Values, value)
			return runs
		}
	}
	return append(runs, Run{[]Field{f}, []*Node{value}, mask})
}

func (r Run) bytes() int64 {
	start, end := Extent(r.Fields)
	return end - start
}

// Tiles reports whether r fills the whole of a stride.
func (r Run) Tiles(stride int64) bool { return r.bytes() == max(stride, -stride) }

// GoesByLane reports whether r may have to be stored for one turn at a time.
func (r Run) GoesByLane(stride int64) bool { return !r.Tiles(stride) || !r.Mask.IsConst(-1) }

// StoreCost counts the instructions that a run takes.
func (e *Emitter) StoreCost(stride int64, r Run) int {
	cost := len(r.Fields) * (1 + e.LoadCost(e.forward()*r.bytes(), r.Fields[0]))
	if r.GoesByLane(stride) {
		cost += e.Turns * bits.OnesCount64(uint64(r.bytes()))
	}
	return cost
}

// Store writes a run on every turn, and nothing between those.
func (e *Emitter) Store(w Walk, r Run) {
	switch f := r.Fields[0]; {
	case !r.Tiles(w.Stride):
		e.StoreWhere(w, r, nil)
	case e.IsContiguous(w.Stride, f):
		e.storeBytes(w, r, f.Offset+e.TurnOf(0)*w.Stride, int64(e.Turns)*f.size(), e.truncate(r.Values[0], f.Kind))
	default:
		e.interleave(w, r)
	}
}

// truncate returns a vector that starts with the lanes of n as elements of some kind.
func (e *Emitter) truncate(n *Node, kind abi.Kind) *ir.Value {
	x, size := e.LanesOf(n.Type), kind.Size()
	if size == x.Lane.Size() {
		return e.Value(n)
	}
	if n.Op == ir.Load || n.Op == Gather {
		if v := e.Value(n); (v.Op == ir.VecExtend || v.Op == ir.VecExtendU) && v.Mem.Size() == size {
			return v.Args[0]
		}
	}
	for _, signed := range [...]bool{true, false} {
		if free := n.unclamped(size, signed); free != nil && free.fits(x.Lane.Size(), true) {
			return x.Giving(abi.V128, withSign(ir.VecSaturate, signed), int64(size), e.Value(free))
		}
	}
	return x.Giving(abi.V128, ir.VecTruncate, int64(size), e.Value(n))
}

// storeBytes stores, as a part of a run that tiles, so many bytes from the start of v.
func (e *Emitter) storeBytes(w Walk, r Run, offset, bytes int64, v *ir.Value) {
	if e.Done != nil {
		x, stride := e.Lanes(v.Type, abi.U8), max(w.Stride, -w.Stride)
		lowest, _ := e.between(w, r.Fields[0].Offset, 0, 0, e.Turns)
		done := e.doneMask(x.Type, func(i int64) int64 {
			turn := (offset + i - lowest) / stride
			if w.Stride < 0 {
				return int64(e.Turns-1) - turn
			}
			return turn
		})
		v = x.Apply(ir.VecSelect, done, e.loadBytes(w.Address, offset, bytes), v)
	}
	kind := kindOfSize(bytes)
	if !kind.IsVector() {
		v = e.Lanes(v.Type, kind).Element(v, 0)
	}
	e.Builder.Store(kind, w.Address, offset, 0, v)
}

// A chunk is the bytes that one half of a vector has for some place in memory.
type chunk struct {
	offset, bytes int64
	vector        *ir.Value
	half          int
}

// chunksOf composes the memory of a walk out of the fields' values, in order. What no field of a stride covers is zero.
func (e *Emitter) chunksOf(w Walk, r Run) (chunks []chunk) {
	x, start := e.LanesOf(r.Values[0].Type).As(abi.U8), r.Fields[0].Offset
	halves := x.Count() / halfBytes
	perHalf := e.Turns / halves
	for from, to := e.between(w, start, start+max(w.Stride, -w.Stride), 0, perHalf); from < to; from += bytesWithin(to - from) {
		v := e.compose(x, func(i int64) ir.Origin {
			for n, f := range r.Fields {
				for lane := range perHalf {
					if within := from + i%halfBytes - f.Offset - e.TurnOf(lane)*w.Stride; within >= 0 && within < f.size() {
						return ir.Origin{Vector: e.Value(r.Values[n]), Byte: int64(lane*halfBytes/perHalf) + within}
					}
				}
			}
			return ir.Origin{}
		})
		for half := range halves {
			chunks = append(chunks, chunk{from + (e.TurnOf(half*perHalf)-e.TurnOf(0))*w.Stride, bytesWithin(to - from), v, half})
		}
	}
	slices.SortFunc(chunks, func(a, b chunk) int { return cmp.Compare(a.offset, b.offset) })
	return chunks
}

func (e *Emitter) interleave(w Walk, r Run) {
	x := e.LanesOf(r.Values[0].Type).As(abi.U8)
	for chunks := e.chunksOf(w, r); len(chunks) > 0; {
		c := chunks[0]
		v := x.HalfOf(c.vector, c.half)
		chunks = chunks[1:]
		if len(chunks) > 0 && c.bytes+chunks[0].bytes == VectorBytes {
			v, c.bytes = x.Join(v, x.HalfOf(chunks[0].vector, chunks[0].half)), VectorBytes
			chunks = chunks[1:]
		}
		e.storeBytes(w, r, c.offset, c.bytes, v)
	}
}

// StoreWhere writes a run for the lanes that have their bit in chosen, or for all if that is nil. It writes nothing
// for the others, not even what is there: another thread may own it. Those go to the frame, and so need no branch.
func (e *Emitter) StoreWhere(w Walk, r Run, chosen *ir.Value) {
	// Each turn's bytes start at a power of two, so that few words hold them.
	apart, start := int64(1)<<bits.Len64(uint64(r.bytes()-1)), r.Fields[0].Offset
	chunks := e.chunksOf(Walk{Stride: e.forward() * apart}, r)
	lowest, highest := e.between(w, start, start+r.bytes(), 0, e.Turns)
	place := e.Displace(w.Address, e.Int64(lowest))
	for lane := range e.Turns {
		to, offset := place, start+e.TurnOf(lane)*w.Stride-lowest
		if chosen != nil {
			to = e.Choose(ir.NotEqual, e.Binary(ir.And, chosen, e.Int32(1<<lane)), e.Int32(0), place, e.spare(highest-lowest))
		}
		for at := int64(0); at < r.bytes(); {
			bytes, from := min(wordBytes, bytesWithin(r.bytes()-at)), int64(lane)*apart+at
			c := chunks[from/chunks[0].bytes]
			v := e.wordFrom(c.vector, int64(c.half)*halfBytes+from%c.bytes)
			if bytes < wordBytes {
				v = e.Op(ir.Truncate, abi.I32, v)
			}
			e.Builder.Store(ir.IntegerOfSize(bytes), to, offset+at, 0, v)
			at += bytes
		}
	}
}
