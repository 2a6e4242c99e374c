package heap

import (
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
)

// A bitmap has a bit for each word of the heap, and so a uint64 for each card.
// It is biased, to be indexed by shifted addresses.
type bitmap native.Addr

// wordInCard returns the number of addr's bit in its card's uint64.
func wordInCard(addr native.Addr) uint { return uint(addr/wordBytes) % 64 }

func (b bitmap) card(addr native.Addr) *uint64 {
	return native.At[uint64](native.Addr(b) + addr>>native.CardShift*wordBytes)
}

// cards returns the bits from the start of a card up to end.
func (b bitmap) cards(start, end native.Addr) []uint64 {
	return native.Slice[uint64](native.AddrOf(b.card(start)), int(end-start+cardBytes-1)/cardBytes)
}

func (b bitmap) has(addr native.Addr) bool { return *b.card(addr)>>wordInCard(addr)&1 != 0 }

func (b bitmap) set(addr native.Addr) { *b.card(addr) |= 1 << wordInCard(addr) }

// add sets some bits of a card. If other threads may do the same, it is shared.
func (b bitmap) add(card native.Addr, set uint64, shared bool) {
	if shared {
		atomic.OrUint64(b.card(card), set)
	} else {
		*b.card(card) |= set
	}
}

func (b bitmap) count(start, end native.Addr) (total int) {
	for _, card := range b.cards(start, end) {
		total += bits.OnesCount64(card)
	}
	return total
}

// next returns the first address from addr on whose bit is set, or end.
func (b bitmap) next(addr, end native.Addr) native.Addr { return b.search(addr, end, 0) }

// nextClear is next for a bit that is clear.
func (b bitmap) nextClear(addr, end native.Addr) native.Addr { return b.search(addr, end, ^uint64(0)) }

func (b bitmap) search(addr, end native.Addr, invert uint64) native.Addr {
	for ; addr < end; addr = addr&^(cardBytes-1) + cardBytes {
		if rest := (*b.card(addr) ^ invert) >> wordInCard(addr); rest != 0 {
			return min(addr.Add(bits.TrailingZeros64(rest)*wordBytes), end)
		}
	}
	return end
}

// last returns the last address up to addr, in its region, whose bit is set, or 0.
func (b bitmap) last(addr native.Addr) native.Addr {
	card := addr &^ (cardBytes - 1)
	set := *b.card(card) & (2<<wordInCard(addr) - 1)
	for set == 0 {
		if card%regionBytes == 0 {
			return 0
		}
		card -= cardBytes
		set = *b.card(card)
	}
	return card.Add((bits.Len64(set) - 1) * wordBytes)
}

// all yields the addresses from lo up to hi whose bits are set.
func (b bitmap) all(lo, hi native.Addr) iter.Seq[native.Addr] {
	return func(yield func(native.Addr) bool) {
		for card := lo &^ (cardBytes - 1); card < hi; card += cardBytes {
			for set := clip(*b.card(card), card, lo, hi); set != 0; set &= set - 1 {
				if !yield(card.Add(bits.TrailingZeros64(set) * wordBytes)) {
					return
				}
			}
		}
	}
}

// clip drops the bits of the words at base that are not from lo up to hi.
func clip(set uint64, base, lo, hi native.Addr) uint64 {
	if hi <= base {
		return 0
	}
	if lo > base {
		set &^= 1<<((lo-base)/wordBytes) - 1
	}
	return set & (1<<((hi-base)/wordBytes) - 1)
}
