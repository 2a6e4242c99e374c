package heap

import (
	"bytes"

	"github.com/ilk/ilk/internal/native"
)

// takeDirtyCards cleans the cards of some regions, before tracing marks any for
// the next collection, and returns the runs that were dirty.
func (l *layout) takeDirtyCards(start native.Addr, regions int) (runs []cursor) {
	dirty := (l.dirtyRegions + start>>native.RegionShift).Bytes(regions)
	for i := nextMark(dirty, 0); i < len(dirty); i = nextMark(dirty, i+1) {
		dirty[i] = 0
		base := start.Add(i * regionBytes)
		cards := native.AddrOf(l.cardOf(base)).Bytes(regionBytes / cardBytes)
		for first := nextMark(cards, 0); first < len(cards); {
			end := first
			for ; end < len(cards) && cards[end] != 0; end++ {
				cards[end] = 0
			}
			runs = append(runs, cursor{base.Add(first * cardBytes), base.Add(end * cardBytes)})
			first = nextMark(cards, end)
		}
	}
	return runs
}

func nextMark(marks []byte, from int) int {
	if i := bytes.IndexByte(marks[from:], 1); i >= 0 {
		return from + i
	}
	return len(marks)
}
