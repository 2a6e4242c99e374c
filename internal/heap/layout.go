package heap

import (
	"math/bits"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	wordBytes     = 8
	cardBytes     = 1 << native.CardShift // 64 words, so a uint64 has a bit for each
	regionBytes   = 1 << native.RegionShift
	hugePageBytes = 2 << 20
	addressBits   = 47
)

// During a collection, the regions whose objects may move or die have one of
// these in the table of generations. The low bit selects where survivors go.
const (
	condemned      = 4 // survivors become old
	condemnedFresh = 5 // survivors stay young
)

// generations is the process-wide table that native.Thread.Generations describes.
var generations native.Addr

var mapGenerations = sync.OnceValue(func() (err error) {
	generations, err = native.Map(1 << (addressBits - native.RegionShift))
	return err
})

func generationOf(addr native.Addr) *uint8 {
	return native.At[uint8](generations + addr>>native.RegionShift)
}

func isCondemned(o abi.Object) bool { return *generationOf(o) >= condemned }

// layout locates the objects and the tables beside them, all in one mapping.
//
// An object is taken to extend from its address for its size, which leaves out
// its own header and takes in the next. That extent stays within a region,
// unless the object is huge, so a pointer just past its fields still finds it.
type layout struct {
	mapping      native.Addr
	mappingBytes int
	start, size  native.Addr

	// These are biased, to be indexed by shifted addresses.
	cards, dirtyRegions native.Addr
	starts              native.Addr // for each card, a bit for each word at which an object starts
	liveness            native.Addr // for each card, a cardLiveness
	registrations       native.Addr // for finalization
	handleKinds         native.Addr // for each handle, one more than its kind, or zero if it is free

	// The handles follow the objects, so that the cards cover them too.
	handleSpace native.Addr
	workSpace   native.Addr // the stack of slots to trace, large enough for all of them
	rootSlot    native.Addr // stands in for a root on that stack
}

// cardLiveness is what a full collection knows of a card.
type cardLiveness struct {
	words uint64 // a bit for each word of a live object
	// target is where the first live word goes, as far as the objects that
	// start in this card are concerned.
	target native.Addr
}

const cardLivenessBytes = 16

func (l *layout) reserve(size int) error {
	if err := mapGenerations(); err != nil {
		return err
	}
	size = native.AlignUp(size, hugePageBytes)
	total := size + HandleSpaceBytes
	section := func(bytes int) int {
		offset := total
		total += native.AlignUp(bytes, native.PageBytes)
		return offset
	}
	cardCount := size / cardBytes
	cards, dirty := section((size+HandleSpaceBytes)/cardBytes), section((size+HandleSpaceBytes)/regionBytes)
	starts, liveness := section(cardCount*wordBytes), section(cardCount*cardLivenessBytes)
	registrations := section(size >> RegistrationShift)
	kinds, rootSlot, work := section(HandleSpaceBytes>>HandleShift), section(wordBytes), section(size)

	mapping, err := native.Map(total + hugePageBytes)
	if err != nil {
		return err
	}
	start := native.AlignUp(mapping, hugePageBytes)
	firstCard := start >> native.CardShift
	*l = layout{
		mapping: mapping, mappingBytes: total + hugePageBytes,
		start: start, size: native.Addr(size),
		cards:         start.Add(cards) - firstCard,
		dirtyRegions:  start.Add(dirty) - start>>native.RegionShift,
		starts:        start.Add(starts) - firstCard*wordBytes,
		liveness:      start.Add(liveness) - firstCard*cardLivenessBytes,
		registrations: start.Add(registrations) - start>>RegistrationShift,
		workSpace:     start.Add(work),
		rootSlot:      start.Add(rootSlot),
		handleSpace:   start.Add(size),
		handleKinds:   start.Add(kinds) - start.Add(size)>>HandleShift,
	}
	// A small program stays within the first stretch and pays only for the pages it touches.
	native.PreferHugePages(start+hugePageBytes, size-hugePageBytes)
	return nil
}

func regionBase(addr native.Addr) native.Addr { return addr &^ (regionBytes - 1) }

// wordInCard returns the number of addr's bit in a card's bitmap.
func wordInCard(addr native.Addr) uint { return uint(addr/wordBytes) % 64 }

func (l *layout) markCard(addr native.Addr) {
	*native.At[uint8](l.cards + addr>>native.CardShift) = 1
	*native.At[uint8](l.dirtyRegions + addr>>native.RegionShift) = 1
}

func (l *layout) cardOf(addr native.Addr) *uint8 {
	return native.At[uint8](l.cards + addr>>native.CardShift)
}

func (l *layout) startsOf(addr native.Addr) *uint64 {
	return native.At[uint64](l.starts + addr>>native.CardShift*wordBytes)
}

func (l *layout) livenessOf(addr native.Addr) *cardLiveness {
	return native.At[cardLiveness](l.liveness + addr>>native.CardShift*cardLivenessBytes)
}

func (l *layout) setStart(o abi.Object) { *l.startsOf(o) |= 1 << wordInCard(o) }

// clearStarts forgets the objects from the start of a region up to end.
func (l *layout) clearStarts(base, end native.Addr) {
	clear(native.Slice[uint64](native.AddrOf(l.startsOf(base)), cardsIn(base, end)))
}

func cardsIn(base, end native.Addr) int { return int(end-base+cardBytes-1) / cardBytes }

// lastStart returns the last recorded object at or before addr in its region, or 0.
func (l *layout) lastStart(addr native.Addr) abi.Object {
	card := addr &^ (cardBytes - 1)
	starts := *l.startsOf(card) & (2<<wordInCard(addr) - 1)
	for starts == 0 {
		if card%regionBytes == 0 {
			return 0
		}
		card -= cardBytes
		starts = *l.startsOf(card)
	}
	return card.Add((bits.Len64(starts) - 1) * wordBytes)
}

// recorded yields the objects that are recorded as starting in the cards from start up to end.
func (l *layout) recorded(start, end native.Addr) func(func(abi.Object) bool) {
	return func(yield func(abi.Object) bool) {
		for card := start; card < end; card += cardBytes {
			for starts := *l.startsOf(card); starts != 0; starts &= starts - 1 {
				if !yield(card.Add(bits.TrailingZeros64(starts) * wordBytes)) {
					return
				}
			}
		}
	}
}
