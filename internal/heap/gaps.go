package heap

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// A cursor is a stretch of the heap. If it is free space, next is the address of the first object to go there.
type cursor struct{ next, limit native.Addr }

func (c cursor) fits(size int) bool { return c.next.Add(size) <= c.limit }

func (c cursor) bytes() int { return int(c.limit - c.next) }

func wholeRegion(base native.Addr) cursor { return cursor{base + abi.HeaderBytes, base + regionBytes} }

const (
	gapClasses  = native.RegionShift + 2
	gapsInBatch = 64
	// gapsTried is how many gaps of a size's own class are tried before a larger one is split.
	gapsTried = 8
)

// gapList files free space by the bit length of its size. Gaps come in batches,
// so that a long list is never copied and a worker can take many at once.
type gapList [gapClasses][][]cursor

func gapClass(size int) int { return min(bits.Len(uint(size)), gapClasses-1) }

// add ignores a gap of less than least bytes.
func (g *gapList) add(gap cursor, least int) {
	if gap.next%regionBytes == 0 {
		gap.next += abi.HeaderBytes
	}
	if !gap.fits(least) {
		return
	}
	batches := &g[gapClass(gap.bytes())]
	if n := len(*batches); n == 0 || len((*batches)[n-1]) == gapsInBatch {
		*batches = append(*batches, nil)
	}
	last := &(*batches)[len(*batches)-1]
	*last = append(*last, gap)
}

// take returns about the smallest gap that fits. It drops those in regions that are being emptied.
func (g *gapList) take(size int) (cursor, bool) {
	for class := gapClass(size); class < gapClasses; class++ {
		for gap, ok := g.takeFrom(class, size); ok; gap, ok = g.takeFrom(class, size) {
			if *traitsOf(gap.next)&(native.Leaving|condemned) == 0 {
				return gap, true
			}
		}
	}
	return cursor{}, false
}

func (g *gapList) takeFrom(class, size int) (cursor, bool) {
	batches := g[class]
	if len(batches) == 0 {
		return cursor{}, false
	}
	batch := batches[len(batches)-1]
	last := len(batch) - 1
	for i := last; i >= 0 && i > last-gapsTried; i-- {
		if gap := batch[i]; gap.fits(size) {
			batch[i], batches[len(batches)-1] = batch[last], batch[:last]
			if last == 0 {
				g.dropBatch(class)
			}
			return gap, true
		}
	}
	return cursor{}, false
}

func (g *gapList) dropBatch(class int) {
	last := len(g[class]) - 1
	g[class][last], g[class] = nil, g[class][:last]
}

// lend moves to another list the smallest batch of which every gap fits, and reports whether there was one.
func (g *gapList) lend(to *gapList, size int) bool {
	for class := gapClass(size-1) + 1; class < gapClasses; class++ {
		if n := len(g[class]); n > 0 {
			to[class] = append(to[class], g[class][n-1])
			g.dropBatch(class)
			return true
		}
	}
	return false
}

// absorb takes all the gaps of another list.
func (g *gapList) absorb(other *gapList) {
	for class, batches := range other {
		g[class] = append(g[class], batches...)
		clear(batches)
		other[class] = batches[:0]
	}
}
