package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Sweeping reads only the tables, apart from the sizes of objects that never move.
// No thread allocates in a region from the end of marking until it is swept.

// sweepPlace is how far a pass over the regions has come.
type sweepPlace struct {
	next int
	// open is the gap at the end of the last fixed region, which may go on in the next.
	open      cursor
	openSpace Space
	gaps      []cursor
}

// sweepSome forgets or sweeps one region, as the phase says, or ends the pass.
func (h *Heap) sweepSome() {
	c := &h.cycle
	base, space := h.nextUnswept()
	switch {
	case base == 0:
		h.endPass()
	case c.phase == forgetting && space == OldSpace:
		marks := h.marks.cards(base, base+regionBytes)
		for i, starts := 0, h.starts.cards(base, base+regionBytes); i < len(starts); i++ {
			starts[i] &= marks[i]
		}
	case c.phase == forgetting:
		dead, plain := h.forgetFixed(base)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.bytesIn[space] -= dead
		h.plainBytes -= plain
	case space == OldSpace:
		live := h.findGaps(base, &c.sweep)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sweepOld(base, live, c.sweep.gaps)
	default:
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sweepFixed(base, &c.sweep)
	}
}

func (h *Heap) nextUnswept() (native.Addr, Space) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for p := &h.cycle.sweep; p.next < len(h.regions); {
		base := h.regionStart(p.next)
		if p.next++; h.isUnswept(base) {
			return base, h.regionOf(base).space
		}
	}
	return 0, freeSpace
}

func (h *Heap) isUnswept(base native.Addr) bool {
	r := h.regionOf(base)
	return r.space >= OldSpace && r.epoch != h.epoch
}

func (h *Heap) endPass() {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := &h.cycle
	h.closeGap(&c.sweep)
	if c.sweep.next = 0; c.phase == forgetting {
		c.phase = sweeping
		return
	}
	c.phase = evacuating
	close(c.swept)
	h.isLate.Store(false)
	h.file(c.report)
}

// finishForgetting needs only the first of the heap's locks held.
func (h *Heap) finishForgetting() {
	for h.cycle.phase == forgetting {
		h.sweepSome()
	}
}

// forgetFixed drops the dead objects that start in a fixed region. It returns their bytes, and how many were plain.
func (l *layout) forgetFixed(base native.Addr) (dead, plain int) {
	for o := range l.starts.all(base, base+regionBytes) {
		if !l.marks.has(o) {
			size := abi.SizeOf(o)
			dead, plain = dead+size, plain+plainBytesOf(o, size)
			*l.starts.card(o) &^= 1 << wordInCard(o)
			l.setOwner(o, size, 0)
		}
	}
	return dead, plain
}

// findGaps lists the gaps among the marked objects of an old region, erases the marks, and returns the live bytes.
func (h *Heap) findGaps(base native.Addr, p *sweepPlace) (live int) {
	p.gaps = p.gaps[:0]
	end := base + regionBytes
	for gap := wholeRegion(base); gap.next < end; {
		gap.limit = h.marks.next(gap.next, end)
		if gap.fits(minOldGapBytes) || h.poisons() {
			p.gaps = append(p.gaps, gap)
		}
		gap.next = h.marks.nextClear(gap.limit, end)
		live += int(gap.next - gap.limit)
	}
	clear(h.marks.cards(base, end))
	return live
}

func (h *Heap) sweepOld(base native.Addr, live int, gaps []cursor) {
	r := h.regionOf(base)
	h.bytesIn[OldSpace] += live - r.live
	r.live, r.epoch = live, h.epoch
	if live == 0 {
		h.evacuation.noteEmptied(base)
		h.releaseRegion(base)
		return
	}
	for _, gap := range gaps {
		if !hasTrait(base, native.Leaving) {
			h.oldGaps.add(gap, minOldGapBytes)
		}
		if h.poisons() {
			poisonGap(cursor{gap.next, min(gap.limit, r.top)})
		}
	}
}

// sweepFixed frees the space in a fixed region whose dead objects are forgotten. Regions must come in order.
func (h *Heap) sweepFixed(base native.Addr, p *sweepPlace) {
	r, end := h.regionOf(base), base+regionBytes
	r.epoch = h.epoch
	clear(h.marks.cards(base, end))
	owner := *h.ownerOf(base)
	if owner == 0 && h.starts.next(base, end) == end {
		h.releaseRegion(base)
		return
	}
	if p.open.limit != base || p.openSpace != r.space {
		h.closeGap(p)
		p.open.next, p.openSpace = base, r.space
	}
	if owner != 0 {
		p.open.next = owner.Add(abi.SizeOf(owner))
	}
	for o := range h.starts.all(base, end) {
		p.open.limit = o
		h.closeGap(p)
		p.open.next = o.Add(abi.SizeOf(o))
	}
	p.open.limit = end
}

func (h *Heap) closeGap(p *sweepPlace) {
	if p.open.limit != 0 {
		h.fixedSpace(p.openSpace).gaps.add(p.open, abi.MinObjectBytes)
	}
	p.open = cursor{}
}
