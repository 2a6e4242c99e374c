package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/reuse"
)

// maxPieces is the most loads and stores that one Move or Zero turns into.
const maxPieces = 32

// splitBulks turns what takes parts of a slot in bulk into an access for each
// part. A Move or Zero keeps the bytes between them. Barriers after a Move stay
// valid, since nothing that is put before them is a safepoint.
func (o *Optimizer) splitBulks(s *survey) (changed bool) {
	if len(s.bulks) == 0 {
		return false
	}
	o.marks = reuse.Zeroed(o.marks, o.f.NumBlocks())
	for _, a := range s.bulks {
		o.marks[a.v.Block.ID] = true
	}
	for _, b := range o.f.Blocks {
		if !o.marks[b.ID] {
			continue
		}
		o.rebuild(b, func(v *ir.Value) {
			switch v.Op {
			case ir.Move, ir.Zero:
				changed = o.splitBlockAccess(s, v) || changed
			case ir.State:
				changed = o.splitState(s, v) || changed
			}
		})
	}
	return changed
}

// piecesOf returns the parts that lie wholly within a Move or Zero, by their offsets in it.
func piecesOf(s *survey, v *ir.Value) []abi.Part {
	var pieces []abi.Part
	shape := v.Shape()
	for _, address := range v.Args {
		if address.Op != ir.SlotAddr {
			continue
		}
		a := access{slot: address.Slot().ID, offset: int32(address.Int), size: shape.Size}
		for _, p := range s.overlapping(a) {
			piece := abi.Part{Offset: p.Offset - a.offset, Kind: p.Kind}
			traced := tracedWithin(shape, piece.Offset, piece.Offset+p.Kind.Size())
			if p.Offset >= a.offset && p.end() <= a.end() && (len(traced) == 0 || traced[0] == piece) {
				pieces = append(pieces, piece)
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b abi.Part) int { return int(a.Offset - b.Offset) })
	return pieces
}

func (o *Optimizer) splitBlockAccess(s *survey, v *ir.Value) bool {
	pieces := piecesOf(s, v)
	if len(pieces) == 0 || len(pieces) > maxPieces*len(v.Args) {
		return false
	}
	if v.Flags&ir.Faults != 0 {
		for _, address := range v.Args {
			o.emit(ir.NullCheck, abi.Void, address)
		}
	}
	var done int32
	for _, piece := range pieces {
		if piece.Offset < done {
			continue
		}
		o.emitRemainder(v, done, piece.Offset)
		x := o.f.Const(piece.Kind.Widened(), 0)
		aligned := ir.Aligned(v.Flags.Alignment(), int64(piece.Offset))
		if v.Op == ir.Move {
			x = o.add(newLoad(o.f, v.Args[1], piece))
			x.Flags |= aligned
		}
		o.add(newStore(o.f, v.Args[0], piece, x)).Flags |= aligned
		done = piece.Offset + piece.Kind.Size()
	}
	o.emitRemainder(v, done, v.Shape().Size)
	discard(v)
	return true
}

// emitRemainder emits the Move or Zero v for some of its bytes.
func (o *Optimizer) emitRemainder(v *ir.Value, start, end int32) {
	if start == end {
		return
	}
	traced := tracedWithin(v.Shape(), start, end)
	if len(traced) > 0 {
		// Copying from an odd place would tear the references that follow.
		aligned := start + (traced[0].Offset-start)%traced[0].Kind.Size()
		o.emitRemainder(v, start, aligned)
		start = aligned
	}
	shape := &abi.Shape{Size: end - start, Align: 1}
	for _, word := range traced {
		shape.Traced = append(shape.Traced, abi.Part{Offset: word.Offset - start, Kind: word.Kind})
		shape.Align = word.Kind.Size()
	}
	rest := o.f.NewValue(v.Op, abi.Void, v.Args...)
	for i, address := range v.Args {
		t := abi.I64
		if address.Type.IsTraced() {
			t = abi.ByRef
		}
		rest.Args[i] = o.emit(ir.Add, t, address, o.f.Const(abi.I64, int64(start)))
	}
	rest.Aux, rest.Flags = shape, ir.Aligned(v.Flags.Alignment(), int64(start))
	o.add(rest)
}

// splitState names variables by their parts. A large one stays in memory.
func (o *Optimizer) splitState(s *survey, v *ir.Value) (changed bool) {
	old := v.Frame().Pieces
	splits := func(i int) bool {
		return old[i].Part.Kind == abi.Void && !s.slots[v.Args[i].Slot().ID].escapes && v.Args[i].Slot().Shape.Size <= maxStateBytes
	}
	for i := range old {
		changed = changed || splits(i)
	}
	if !changed {
		return false
	}
	frame := *v.Frame()
	frame.Pieces = make([]ir.Piece, 0, len(old))
	args := make([]*ir.Value, 0, len(old))
	for i, piece := range old {
		a := v.Args[i]
		if !splits(i) {
			frame.Pieces, args = append(frame.Pieces, piece), append(args, a)
			continue
		}
		for _, at := range s.cover(a.Slot()) {
			frame.Pieces = append(frame.Pieces, ir.Piece{Variable: piece.Variable, Part: at})
			args = append(args, o.add(newLoad(o.f, a, at)))
		}
	}
	v.Aux, v.Args = &frame, args
	return true
}

// maxStateBytes is the size of the largest variable that a State names by its parts.
const maxStateBytes = 96

// cover returns pieces that hold all of a slot: its parts, and words for the bytes between them.
func (s *survey) cover(slot *ir.Slot) []abi.Part {
	shape := slot.Shape
	if !shape.InMemory() {
		return shape.Parts
	}
	known := slices.Clone(shape.Traced)
	for _, p := range s.partsOf(slot.ID) {
		if !p.Kind.IsTraced() {
			known = append(known, p.Part)
		}
	}
	slices.SortFunc(known, func(a, b abi.Part) int { return int(a.Offset - b.Offset) })
	var pieces []abi.Part
	var done int32
	for _, next := range append(known, abi.Part{Offset: shape.Size}) {
		for size := abi.I64.Size(); done < next.Offset; size /= 2 {
			for ; done+size <= next.Offset; done += size {
				pieces = append(pieces, abi.Part{Offset: done, Kind: ir.IntegerOfSize(size)})
			}
		}
		pieces, done = append(pieces, next), done+next.Kind.Size()
	}
	return pieces[:len(pieces)-1]
}
