package heap

import (
	"math/bits"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	wordBytes     = 8
	cardBytes     = 1 << native.CardShift // 64 words, so a uint64 has a bit for each
	regionBytes   = 1 << native.RegionShift
	hugePageBytes = 2 << 20

	maxHandleBytes = 1 << 30
)

// layout locates the objects and the tables beside them, all in one mapping.
//
// An object is taken to extend from its address for its size, which leaves out
// its own header and takes in the next, so a pointer just past its fields still
// finds it. That extent stays within a region unless the object never moves, and
// no object's address is the start of a region.
type layout struct {
	mapping      native.Addr
	mappingBytes int
	start, size  native.Addr

	// The handles follow the objects, so that the cards cover them too.
	handleSpace, handleSpaceBytes native.Addr

	// The rest are biased, to be indexed by shifted addresses.
	youngCards   cardTable   // slots that may refer to young objects
	changedCards cardTable   // slots that the cycle under way has to look at again
	starts       bitmap      // where objects start; eden's are recorded only on demand
	marks        bitmap      // every word of a live object that can move, and the first of any other
	targets      native.Addr // for each card, where compaction takes its first live word
	owners       native.Addr // for each region, the object that reaches into it from before
	// registrations is for finalization. handleKinds has one more than each handle's kind, or zero if it is free.
	registrations, handleKinds native.Addr
}

// objectSpaceWithin returns the largest size for which reserve takes no more than addressBytes.
func objectSpaceWithin(addressBytes int) int { return (addressBytes - 3*hugePageBytes) / 5 * 4 }

func (l *layout) reserve(size int) error {
	if err := mapGenerations(); err != nil {
		return err
	}
	size = native.AlignUp(size, hugePageBytes)
	handles := min(1<<(bits.Len(uint(size/8))-1), maxHandleBytes)
	covered, total := size+handles, size+handles
	tables := []struct {
		at           *native.Addr
		from, bytes  int // what the table describes, as an offset from the start
		shift, width int
	}{
		{&l.youngCards.Cards, 0, covered, native.CardShift, 1},
		{&l.youngCards.DirtyRegions, 0, covered, native.RegionShift, 1},
		{&l.changedCards.Cards, 0, covered, native.CardShift, 1},
		{&l.changedCards.DirtyRegions, 0, covered, native.RegionShift, 1},
		{(*native.Addr)(&l.starts), 0, size, native.CardShift, wordBytes},
		{(*native.Addr)(&l.marks), 0, size, native.CardShift, wordBytes},
		{&l.targets, 0, size, native.CardShift, wordBytes},
		{&l.owners, 0, size, native.RegionShift, wordBytes},
		{&l.registrations, 0, size, RegistrationShift, 1},
		{&l.handleKinds, size, handles, HandleShift, 1},
	}
	for _, t := range tables {
		*t.at = native.Addr(total)
		total += native.AlignUp(t.bytes>>t.shift*t.width, native.PageBytes)
	}
	mapping, err := native.Map(total + hugePageBytes)
	if err != nil {
		return err
	}
	start := native.AlignUp(mapping, hugePageBytes)
	if err := native.Commit(native.AddrOf(traitsOf(start)), covered/regionBytes); err != nil {
		native.Unmap(mapping, total+hugePageBytes)
		return err
	}
	for _, t := range tables {
		*t.at += start - start.Add(t.from)>>t.shift*native.Addr(t.width)
	}
	l.mapping, l.mappingBytes, l.start, l.size = mapping, total+hugePageBytes, start, native.Addr(size)
	l.handleSpace, l.handleSpaceBytes = start.Add(size), native.Addr(handles)
	// A small program stays within the first stretch and pays only for the pages it touches.
	native.PreferHugePages(start+hugePageBytes, size-hugePageBytes)
	return nil
}

// discard gives back the memory of empty regions, and of their parts of the larger tables.
func (l *layout) discard(base native.Addr, bytes int) {
	native.Discard(base, bytes)
	for _, table := range [...]bitmap{l.starts, l.marks, bitmap(l.targets)} {
		native.Discard(native.AddrOf(table.card(base)), bytes/cardBytes*wordBytes)
	}
	native.Discard(native.AddrOf(l.registrationOf(base)), bytes>>RegistrationShift)
}

// Contains reports whether addr lies in the heap's address space.
func (l *layout) Contains(addr native.Addr) bool { return addr-l.start < l.size }

func (l *layout) isHandle(addr native.Addr) bool { return addr-l.handleSpace < l.handleSpaceBytes }

func regionBase(addr native.Addr) native.Addr { return addr &^ (regionBytes - 1) }

func (l *layout) ownerOf(addr native.Addr) *abi.Object {
	return native.At[abi.Object](l.owners + addr>>native.RegionShift*wordBytes)
}

func (l *layout) targetOf(addr native.Addr) *native.Addr {
	return native.At[native.Addr](l.targets + addr>>native.CardShift*wordBytes)
}

// lastObject returns the last recorded object that starts at or before addr and may reach it, or 0.
func (l *layout) lastObject(addr native.Addr) abi.Object {
	if o := l.starts.last(addr); o != 0 {
		return o
	}
	return *l.ownerOf(addr)
}

// straddler returns the object that starts before lo and may have slots from there on, or 0.
func (l *layout) straddler(lo native.Addr) abi.Object {
	if lo%regionBytes == 0 {
		return *l.ownerOf(lo)
	}
	return l.lastObject(lo - 1)
}
