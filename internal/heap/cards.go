package heap

import (
	"bytes"

	"github.com/ilk/ilk/internal/native"
)

type cardTable native.CardTable

func (t cardTable) cardOf(addr native.Addr) *uint8 {
	return native.At[uint8](t.Cards + addr>>native.CardShift)
}

func (t cardTable) regionOf(addr native.Addr) *uint8 {
	return native.At[uint8](t.DirtyRegions + addr>>native.RegionShift)
}

func (t cardTable) cardsOf(base native.Addr) []byte {
	return native.AddrOf(t.cardOf(base)).Bytes(regionBytes / cardBytes)
}

func (t cardTable) mark(addr native.Addr) { *t.cardOf(addr), *t.regionOf(addr) = 1, 1 }

func (t cardTable) markRange(start, end native.Addr) {
	for card := start &^ (cardBytes - 1); card < end; card += cardBytes {
		t.mark(card)
	}
}

func (t cardTable) clean(base native.Addr) {
	if dirty := t.regionOf(base); *dirty != 0 {
		*dirty = 0
		clear(t.cardsOf(base))
	}
}

// take cleans the cards of the regions from start up to end, and appends the runs that were dirty.
func (t cardTable) take(runs []cursor, start, end native.Addr) []cursor {
	dirty := native.AddrOf(t.regionOf(start)).Bytes(int(end-start+regionBytes-1) / regionBytes)
	for i := nextMark(dirty, 0); i < len(dirty); i = nextMark(dirty, i+1) {
		dirty[i] = 0
		base := start.Add(i * regionBytes)
		cards := t.cardsOf(base)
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
