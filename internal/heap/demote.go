package heap

import (
	"slices"

	"github.com/ilk/ilk/internal/native"
)

// Promotion may never fill the regions that a few pins keep from being compacted. A blocking
// collection sees every slot, and so can hand such regions back to eden, with their objects young again.

const (
	demotedBytes = regionBytes / 6
	// leastToDemote leaves the usual few pins alone, whose neighbours a program may expect to be old.
	leastToDemote = 8
)

// demote gives the sparsest of the pinned regions the trait of young ones.
func (c *compactor) demote() {
	for _, base := range c.staying {
		if r := c.regionOf(base); r.pinned && !r.space.isFixed() && r.live < demotedBytes {
			c.demoted = append(c.demoted, base)
		}
	}
	if len(c.demoted) < leastToDemote {
		c.demoted = nil
	}
	slices.SortFunc(c.demoted, c.bySparseness)
	// So many last until the next such collection, though some become crowded meanwhile.
	c.demoted = c.demoted[:min(len(c.demoted), (2*c.edenBudget+usualOldGrowth)/regionBytes)]
	for _, base := range c.demoted {
		*traitsOf(base) = native.Young
	}
}

// finishDemoted follows the recording of the region's objects.
func (c *compactor) finishDemoted(base native.Addr, place *sweepPlace) {
	live := c.findGaps(base, place)
	for _, gap := range place.gaps {
		c.eden.gaps.add(gap, minEdenGapBytes)
	}
	c.bytesIn[OldSpace] -= live
	c.bytesIn[EdenSpace] += live
	c.setSpace(base, EdenSpace)
	r := c.regionOf(base)
	r.stale, r.recorded, r.age, r.live = true, true, 0, 0
	c.young = append(c.young, base)
}
