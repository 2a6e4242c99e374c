package opt

import (
	"math"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
)

// A place is the memory that an access touches. Whether two overlap is judged by
// their addresses and not by types, which programs are free to pun.
type place struct {
	base, root   *ir.Value // root is base without the variable offsets added to it
	offset, size int64     // from base or, if that floats, from its slot or symbol
	stride       int64     // divides the variable offsets; 0 if there are none
	kind         abi.Kind  // Void for a Move or Zero
}

func placeOf(v *ir.Value) place { return placeAt(v, 0) }

// placeAt returns what v accesses through its argument i.
func placeAt(v *ir.Value, i int) place {
	p := place{base: v.Args[i], offset: v.Int, kind: v.Mem, size: int64(v.Mem.Size())}
	if v.Op == ir.Move || v.Op == ir.Zero {
		p.size = int64(v.Shape().Size)
	}
	if p.base.Op == ir.SlotAddr || p.base.Op == ir.Symbol {
		p.offset += p.base.Int
	}
	const maxTerms = 4
	p.root = p.base
	for i := 0; i < maxTerms && p.root.Op == ir.Add; i++ {
		x, y := p.root.Args[0].Resolved(), p.root.Args[1].Resolved()
		if y.Type.IsTraced() || y.Op == ir.SlotAddr || y.Op == ir.Symbol {
			x, y = y, x
		}
		if y.Type.IsTraced() {
			break
		}
		p.root, p.stride = x, gcd(p.stride, factorOf(y))
	}
	return p
}

// factorOf returns a number that v is a multiple of.
func factorOf(v *ir.Value) int64 {
	const maxShift = 16
	if v.Op != ir.Mul && v.Op != ir.Shl || v.Args[1].Op != ir.Const {
		return 1
	}
	switch n := v.Args[1].Int; {
	case v.Op == ir.Mul && n > 0 && n <= 1<<maxShift:
		return n
	case v.Op == ir.Shl && n >= 0 && n <= maxShift:
		return 1 << n
	}
	return 1
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// A space is a kind of memory. Those that are known do not overlap.
type space uint8

const (
	anywhere space = iota
	inFrame
	inObject
	inStatics
	inThread
)

func spaceOf(root *ir.Value) space {
	switch {
	case root.Op == ir.SlotAddr:
		return inFrame
	case root.Op == ir.Thread:
		return inThread
	case root.Op == ir.Const:
	case root.Type == abi.Ref:
		return inObject
	case root.Op == ir.Symbol && root.Symbol().Kind != codeinfo.SymbolObject:
		return inStatics
	}
	return anywhere
}

func sameBase(a, b *ir.Value) bool {
	switch {
	case a.Op != b.Op:
		return false
	case a.Op == ir.SlotAddr:
		return a.Aux == b.Aux
	case a.Op == ir.Symbol:
		return a.Symbol().Addr == b.Symbol().Addr
	}
	return a == b
}

func (p place) same(q place) bool {
	return p.offset == q.offset && p.kind == q.kind && sameBase(p.base, q.base)
}

func (p place) indexed() bool { return p.base != p.root }

// extent bounds the bytes of p, counted from its root. Its base lies in the object even if an index
// is negative, so its offset is a lower bound. A char may be a string's, which start earlier.
func (p place) extent() (start, end int64) {
	switch {
	case !p.indexed():
		return p.offset, p.offset + p.size
	case p.root.Type == abi.Ref && p.offset >= abi.ElementsOffset && p.kind != abi.U16:
		return abi.ElementsOffset, math.MaxInt64
	}
	return math.MinInt64, math.MaxInt64
}

func isAllocation(v *ir.Value) bool { return v.Op == ir.New || v.Op == ir.NewArray }

// mayChange reports whether writing w can change what is read at p.
func (w place) mayChange(p place) bool {
	if sameBase(w.base, p.base) {
		return w.offset < p.offset+p.size && p.offset < w.offset+w.size
	}
	ws, ps := spaceOf(w.root), spaceOf(p.root)
	// The collector would not survive a number written over a reference, save a whole word of zeros.
	if p.kind == abi.Ref && w.kind != abi.Void && (w.kind.IsFloat() || ws == inObject && w.size < p.size) {
		return false
	}
	switch {
	case ws == anywhere || ps == anywhere:
		return true
	case ws != ps:
		return false
	case ws == inFrame:
		return sameBase(w.root, p.root)
	case ws == inStatics && !w.indexed() && !p.indexed():
		w.offset += int64(w.root.Symbol().Addr - p.root.Symbol().Addr)
	case w.root != p.root && isAllocation(w.root) && isAllocation(p.root):
		return false
	}
	// Two objects are either one or wholly apart. In an array, fields keep apart whatever the indexes.
	if stride := gcd(w.stride, p.stride); stride > 1 && ws == inObject {
		if gap := ((p.offset-w.offset)%stride + stride) % stride; gap >= w.size && gap+p.size <= stride {
			return false
		}
	}
	wStart, wEnd := w.extent()
	pStart, pEnd := p.extent()
	return wStart < pEnd && pStart < wEnd
}

func writesOnePlace(v *ir.Value) bool { return v.Op == ir.Store || v.Op == ir.Move || v.Op == ir.Zero }

// invalidatesAll reports whether nothing read before v may be trusted after it.
func invalidatesAll(v *ir.Value) bool {
	return v.Flags&ir.Volatile != 0 || v.Op.Is(ir.Writes) && !writesOnePlace(v)
}

// A writeSet is what some code may write.
type writeSet struct {
	places     []place
	everything bool
}

const maxWrites = 32

// maxLoopHeight is the most levels of loops that passes look through, so that no block is looked at much more often.
const maxLoopHeight = 6

func writesOf(loop *ir.Loop) (s writeSet) {
	if loop.Height > maxLoopHeight {
		return writeSet{everything: true}
	}
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			if invalidatesAll(v) || len(s.places) > maxWrites {
				return writeSet{everything: true}
			}
			if writesOnePlace(v) {
				resolveArgs(v)
				s.places = append(s.places, placeOf(v))
			}
		}
	}
	return s
}

func (s writeSet) mayChange(p place) bool {
	return s.everything || slices.ContainsFunc(s.places, func(w place) bool { return w.mayChange(p) })
}
