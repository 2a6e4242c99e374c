package heap

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// fixedObjectBytes is the size from which an object is born old and never moves.
// It is .NET's, under which programs keep their short-lived buffers.
const fixedObjectBytes = max(85_000, abi.LargeObjectBytes)

func spaceFor(size int, flags Flags) Space {
	switch {
	case flags&Pinned != 0:
		return PinnedSpace
	case size >= fixedObjectBytes:
		return LargeSpace
	}
	return EdenSpace
}

// A fixedSpace packs objects that never move into runs of regions, across their borders.
type fixedSpace struct {
	gaps gapList
	tail cursor // the end of the latest run, which grows if the regions after it are free
}

func (h *Heap) fixedSpace(space Space) *fixedSpace { return &h.fixed[space-LargeSpace] }

func (h *Heap) allocFixed(m *mutator, space Space, size int, force bool) (o abi.Object, stale cursor) {
	if !force && h.cycle.phase.allowsAnother() && h.grown+size > h.trigger {
		h.oldIsDue = true
		return 0, cursor{}
	}
	s := h.fixedSpace(space)
	gap, ok := s.gaps.take(size)
	switch {
	case ok:
		s.gaps.add(cursor{gap.next.Add(size), gap.limit}, abi.MinObjectBytes)
	case s.tail.fits(size) || h.growTail(space, size):
		gap = s.tail
		if s.tail.next = gap.next.Add(size); s.tail.next%regionBytes == 0 {
			s.tail.next += abi.HeaderBytes
		}
	default:
		h.blockingIsDue = true
		return 0, cursor{}
	}
	o, end := gap.next, gap.next.Add(size)
	for base := regionBase(o); base < end; base += regionBytes {
		r := h.regionOf(base)
		top := min(end, base+regionBytes)
		if r.stale || max(o, base) < r.top {
			stale = cursor{o, min(end, top+abi.HeaderBytes)}
		}
		r.top = max(r.top, top)
	}
	h.bytesIn[space] += size
	h.grown += size
	h.countAllocation(m, size)
	h.charge(m, size)
	return o, stale
}

// growTail makes room for an object at the tail, and reports whether it could.
func (h *Heap) growTail(space Space, size int) bool {
	s := h.fixedSpace(space)
	if s.tail.limit != 0 {
		n := regionsFor(size - s.tail.bytes())
		if h.makeRoom(n) && h.takeRegionsAt(h.regionIndex(s.tail.limit), n, space) {
			s.tail.limit = s.tail.limit.Add(n * regionBytes)
			return true
		}
	}
	// Other regions are likely to follow the new run, so a space that is large anyway takes room for several objects.
	for _, count := range [...]int{max(min(h.bytesIn[space]/8, hugePageBytes)/size, 1), 1} {
		n := regionsFor(count*size + abi.HeaderBytes)
		if !h.makeRoom(n) {
			continue
		}
		if base := h.takeRegions(n, space); base != 0 {
			s.gaps.add(s.tail, abi.MinObjectBytes)
			s.tail = cursor{base + abi.HeaderBytes, base.Add(n * regionBytes)}
			return true
		}
	}
	return false
}

func regionsFor(bytes int) int { return native.AlignUp(bytes, regionBytes) / regionBytes }

// recordFixed lets the collector find a new object, which must be whole by now.
func (h *Heap) recordFixed(o abi.Object, size int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.starts.set(o)
	h.setOwner(o, size, o)
	h.plainBytes += plainBytesOf(o, size)
	if h.cycle.phase == marking {
		h.cycle.born = append(h.cycle.born, o)
	}
}

// setOwner writes to the table of owners for the regions that o reaches into.
func (l *layout) setOwner(o abi.Object, size int, owner abi.Object) {
	for base := regionBase(o) + regionBytes; base < o.Add(size); base += regionBytes {
		*l.ownerOf(base) = owner
	}
}

func plainBytesOf(o abi.Object, size int) int {
	if size < fixedObjectBytes || abi.TableOf(o).Flags&abi.FlagHasRefs != 0 {
		return 0
	}
	return size
}
