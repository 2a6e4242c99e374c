package lanes

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// loadBytes returns a vector that starts with so many bytes from memory.
func (e *Emitter) loadBytes(address *ir.Value, offset, bytes int64) *ir.Value {
	return e.Lanes(ir.VectorOfSize(int32(bytes)), abi.U8).View(e.Builder.Load(kindOfSize(bytes), address, offset, 0))
}

// Load returns the lanes of n, which is a field. It may read whatever lies between that and its neighbours, which are loaded too.
func (e *Emitter) Load(n *Node, w Walk, f Field, neighbours []Field) *ir.Value {
	offset, bytes := f.Offset+e.TurnOf(0)*w.Stride, int64(e.Turns)*f.size()
	switch {
	case !e.IsContiguous(w.Stride, f):
		return e.pick(w, f, neighbours)
	case bytes == wordBytes && slices.ContainsFunc(e.Nodes, func(user *Node) bool { return user.Op == Gather && user.Args[0] == n }):
		return e.extend(e.Lanes(abi.V128, abi.I64).View(e.Builder.Load(abi.I64, w.Address, offset, 0)), f.Kind)
	}
	return e.extend(e.loadBytes(w.Address, offset, bytes), f.Kind)
}

// extend returns the lanes of the elements that v starts with.
func (e *Emitter) extend(v *ir.Value, kind abi.Kind) *ir.Value {
	x, extend := e.LanesOf(kind.Widened()), ir.VecExtendU
	if isSigned(kind) {
		extend = ir.VecExtend
	}
	if kind.Size() == x.Lane.Size() {
		return v
	}
	return x.As(kind).Giving(x.Type, extend, int64(x.Lane.Size()), v)
}

// A piece is the memory that is loaded into one vector: so many bytes into each half.
type piece struct {
	address *ir.Value
	offsets [2]int64
	bytes   int64
	typ     ir.Type
}

func (e *Emitter) loadPiece(p piece) *ir.Value {
	return e.once(p, func() *ir.Value {
		switch {
		case p.typ == abi.V128:
			return e.loadBytes(p.address, p.offsets[0], p.bytes)
		case p.bytes == halfBytes && p.offsets[1] == p.offsets[0]+halfBytes:
			return e.loadBytes(p.address, p.offsets[0], VectorBytes)
		}
		return e.Lanes(p.typ, abi.U8).Join(e.loadBytes(p.address, p.offsets[0], p.bytes), e.loadBytes(p.address, p.offsets[1], p.bytes))
	})
}

// pick loads memory in pieces, which a field shares with its neighbours, and takes the field's bytes out of those.
func (e *Emitter) pick(w Walk, f Field, neighbours []Field) *ir.Value {
	x := e.LanesOf(f.Kind.Widened())
	laneBytes, perHalf, padding := int64(x.Lane.Size()), x.Half().Count(), int64(0)
	if isSigned(f.Kind) {
		padding = laneBytes - f.size()
	}
	start, end := Extent(neighbours)
	first, last := e.between(w, start, end, 0, e.Turns)
	from, to := e.between(w, start, end, 0, perHalf)
	bytes, apart := bytesWithin(last-first), (e.TurnOf(e.Turns-perHalf)-e.TurnOf(0))*w.Stride
	v := e.compose(x, func(i int64) ir.Origin {
		half, within := i/halfBytes, i%laneBytes-padding
		if within < 0 || within >= f.size() {
			return ir.Origin{}
		}
		at := f.Offset + e.TurnOf(int(i/laneBytes))*w.Stride + within
		wanted := from + (at-half*apart-from)/bytes*bytes
		p := piece{w.Address, [2]int64{min(wanted, last-bytes), min(wanted+apart, last-bytes)}, bytes, x.Type}
		if wanted > from && wanted+bytes > to { // it starts early so as to end in time, and is quickest if both halves do
			p.offsets = [2]int64{to - bytes, to - bytes + apart}
		}
		return ir.Origin{Vector: e.loadPiece(p), Byte: at - p.offsets[half]}
	})
	if padding != 0 {
		return x.Apply(ir.VecShr, v, x.Int32(8*padding))
	}
	return v
}

// LoadCost counts the instructions that it takes to get a field's bytes into their lanes, or out of them.
func (e *Emitter) LoadCost(stride int64, f Field) int {
	pieces := (e.LanesOf(f.Kind.Widened()).Half().Count()*int(max(stride, -stride)) + halfBytes - 1) / halfBytes
	switch {
	case e.IsContiguous(stride, f):
		return 0
	case pieces == 1:
		return 1
	case f.Kind.IsSmall():
		return 3 * pieces
	}
	return 1 + pieces
}

// Gather returns the lanes of a field of the elements, scale bytes apart from base on, that the lanes of index name.
// It loads them one by one, which is as quick as a processor's gather, and on many quicker.
func (e *Emitter) Gather(base *ir.Value, index *Node, scale int64, f Field) *ir.Value {
	load := func(kind abi.Kind, lane int) *ir.Value {
		return e.Builder.Load(kind, e.Displace(base, e.Binary(ir.Mul, e.indexIn(index, lane), e.Int64(scale))), f.Offset, 0)
	}
	if f.Kind.IsSmall() {
		words := make([]*ir.Value, (int64(e.Turns)*f.size()+wordBytes-1)/wordBytes)
		for lane := range e.Turns {
			at := int64(lane) * f.size()
			element := e.Op(ir.ExtendU, abi.I64, load(ir.IntegerOfSize(f.size()), lane))
			if word := words[at/wordBytes]; word != nil {
				element = e.Binary(ir.Or, word, e.Binary(ir.Shl, element, e.Int32(8*(at%wordBytes))))
			}
			words[at/wordBytes] = element
		}
		longs := e.Lanes(abi.V128, abi.I64)
		v := longs.View(words[0])
		if len(words) > 1 {
			v = longs.WithElement(v, 1, words[1])
		}
		return e.extend(v, f.Kind)
	}
	x := e.LanesOf(f.Kind.Widened()).As(kindOfSize(f.size()))
	var v *ir.Value
	for lane := range e.Turns {
		element := x.Broadcast(load(x.Lane, lane))
		v = x.Compose(func(i int64) ir.Origin {
			if v == nil || i/f.size() == int64(lane) {
				return ir.Origin{Vector: element, Byte: i % halfBytes}
			}
			return ir.Origin{Vector: v, Byte: i % halfBytes}
		})
	}
	return v
}

// indexIn returns a lane of an I32 that is not negative, as an I64.
func (e *Emitter) indexIn(index *Node, lane int) *ir.Value {
	type packed struct{ *Node }
	kind := abi.U8
	for !index.fits(kind.Size(), false) && kind != abi.I32 {
		kind = ir.IntegerOfSize(2 * kind.Size())
	}
	v := e.once(packed{index}, func() *ir.Value { return e.truncate(index, kind) })
	size := int64(kind.Size())
	return e.Binary(ir.And, e.wordFrom(v, int64(lane)*size), e.Int64(1<<(8*size)-1))
}

// wordFrom returns an I64 that starts with the bytes of v from at on, as far as the end of their word.
func (e *Emitter) wordFrom(v *ir.Value, at int64) *ir.Value {
	type wordOf struct {
		*ir.Value
		index int64
	}
	word := e.once(wordOf{v, at / wordBytes}, func() *ir.Value {
		if v.Op == ir.VecView && v.Args[0].Type == abi.I64 {
			return v.Args[0]
		}
		return e.Lanes(v.Type, abi.I64).Element(v, int(at/wordBytes))
	})
	// Unlike a shift, a rotation needs no copy of the word.
	return e.Binary(ir.RotateLeft, word, e.Int32(-8*at&(8*wordBytes-1)))
}
