package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// A few bytes whose number is known, as a literal's are, are copied and compared in line.

const (
	maxCopiedBytes   = 64
	maxComparedBytes = 32
)

func byteIntrinsics() expanderSet {
	return expanderSet{"Memmove": (*Importer).moveFewBytes, "SequenceEqual": (*Importer).compareFewBytes}
}

// fewBytes returns the last argument of m, if that is a constant from 1 to most after two byrefs to bytes.
func (im *Importer) fewBytes(m *types.Method, most int64) (n int64, ok bool) {
	if !im.opts.Optimize || im.opts.Device || len(m.Args) != 0 || len(m.Sig().Params) != 3 {
		return 0, false
	}
	size := im.top(1)[0].v
	return size.Int, size.Op == ir.Const && size.Int > 0 && size.Int <= most
}

// widestWithin returns the largest of the kinds up to widest that fits in n bytes.
func widestWithin(n int64, widest abi.Kind) abi.Kind {
	for _, kind := range [...]abi.Kind{abi.V256, abi.V128, abi.I64, abi.I32, abi.U16} {
		if kind.Size() <= widest.Size() && int64(kind.Size()) <= n {
			return kind
		}
	}
	return abi.U8
}

// moveFewBytes reads both ends before it writes either, since the blocks may overlap.
func (im *Importer) moveFewBytes(m *types.Method) bool {
	n, ok := im.fewBytes(m, maxCopiedBytes)
	if !ok {
		return false
	}
	im.pop()
	from, to := address{base: im.popPointer()}, address{base: im.popPointer()}
	kind := widestWithin(n, abi.V256)
	first, last := im.loadScalar(from, kind), int32(n)-kind.Size()
	if last > 0 {
		im.storeScalar(to.plus(last), kind, im.loadScalar(from.plus(last), kind))
	}
	im.storeScalar(to, kind, first)
	return true
}

func (im *Importer) compareFewBytes(m *types.Method) bool {
	n, ok := im.fewBytes(m, maxComparedBytes)
	if ok {
		im.pop()
		im.pushSameBytes(address{base: im.popPointer()}, address{base: im.popPointer()}, n)
	}
	return ok
}

// compareWithLiteral expands String.EqualsHelper, whose arguments are strings of one length.
func (im *Importer) compareWithLiteral(*types.Method) bool {
	for _, text := range im.top(2) {
		if !im.opts.Optimize || text.v.Op != ir.Symbol {
			continue
		}
		if length := im.stringLength(text.v); length.Op == ir.Const && length.Int > 0 && 2*length.Int <= maxComparedBytes {
			im.pushSameBytes(address{base: im.popObject(), offset: abi.CharsOffset}, address{base: im.popObject(), offset: abi.CharsOffset}, 2*length.Int)
			return true
		}
	}
	return false
}

// pushSameBytes compares n bytes by words, of which the last may overlap the one before.
func (im *Importer) pushSameBytes(a, b address, n int64) {
	kind := widestWithin(n, abi.I64)
	differences := im.f.Const(kind.Widened(), 0)
	for at := int32(0); at < int32(n); at += kind.Size() {
		offset := min(at, int32(n)-kind.Size())
		differences = im.binary(ir.Or, differences, im.binary(ir.Xor, im.loadScalar(a.plus(offset), kind), im.loadScalar(b.plus(offset), kind)))
	}
	im.pushValue(im.compare(ir.Equal, differences, im.f.Const(kind.Widened(), 0)))
}
