package native

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
)

const (
	// PageBytes is the granularity of Guard and Discard.
	PageBytes = 4096

	// ChunkBytes is the size and alignment in which arenas take memory. No two share a region.
	ChunkBytes = 1 << RegionShift

	// Both spaces ask for addresses below 2 GiB, which fit in an instruction's
	// 32-bit fields, and above where the kernel may start the C heap. Nothing depends on getting them.
	codeHint, codeBytes = 0x7000_0000, 0x3000_0000
	dataHint, dataBytes = 0x4400_0000, 0x2C00_0000

	// Under ulimit each takes a part of the room that there is. Code takes its part twice.
	codeShare, dataShare = 24, 16
	leastSpaceBytes      = 16 << 20
)

// ErrArenaFull is the panic value of an Arena whose process-wide space is used up.
var ErrArenaFull = errors.New("out of memory for code and runtime data")

// A space is a process-wide range from which arenas take chunks.
type space struct {
	mu         sync.Mutex
	start, end Addr
	writable   Addr // where start is mapped for writing
	next       Addr
	free       map[int][]Addr // released chunks by size
}

func newSpace(start, writable Addr, size int) *space {
	return &space{start: start, next: AlignUp(start, ChunkBytes), end: start.Add(size), writable: writable, free: map[int][]Addr{}}
}

var dataSpace = sync.OnceValues(func() (*space, error) {
	_, room := Room()
	size := spaceBytes(dataBytes, room/dataShare)
	a, err := mapAt(dataHint, size)
	return newSpace(a, a, size), err
})

var codeSpace = sync.OnceValues(func() (*space, error) {
	room, _ := Room()
	size := spaceBytes(codeBytes, room/codeShare)
	executable, writable, err := mapCode(codeHint, size)
	return newSpace(executable, writable, size), err
})

func spaceBytes(usual, share int) int {
	return AlignUp(min(usual, max(share, leastSpaceBytes)), ChunkBytes)
}

func (s *space) take(size int) Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if list := s.free[size]; len(list) > 0 {
		s.free[size] = list[:len(list)-1]
		return list[len(list)-1]
	}
	if size > int(s.end-s.next) {
		panic(ErrArenaFull)
	}
	s.next = s.next.Add(size)
	return s.next.Add(-size)
}

func (s *space) give(a Addr, size int) {
	if s.writable == s.start {
		Discard(a, size)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free[size] = append(s.free[size], a)
}

// An Arena hands out memory that never moves and is released all at once.
// It is safe for concurrent use.
type Arena struct {
	space     *space
	mu        sync.Mutex
	next, end Addr
	ready     Addr // how far the pages have been populated
	chunks    []chunk
}

type chunk struct {
	start Addr
	size  int
}

// NewArena returns an arena of zeroed data. Any two addresses in such arenas
// are less than 2 GiB apart.
func NewArena() (*Arena, error) {
	s, err := dataSpace()
	return &Arena{space: s}, err
}

// Alloc returns size bytes aligned to align, a power of two up to PageBytes.
func (a *Arena) Alloc(size, align int) Addr {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := AlignUp(a.next, Addr(align))
	if p == 0 || p.Add(size) > a.end {
		a.dropWritableView()
		n := AlignUp(max(size, 1), ChunkBytes)
		p = a.space.take(n)
		a.end = p.Add(n)
		a.chunks, a.ready = append(a.chunks, chunk{p, n}), p
	}
	a.next = p.Add(size)
	if a.next > a.ready {
		a.populateAhead(size)
	}
	return p
}

// populateAhead readies a few pages at once. It leaves out a small arena, and a large block, which may never be touched.
// An arena that has filled several chunks will fill this one too, so another processor does the rest of it.
func (a *Arena) populateAhead(size int) {
	const step, severalChunks = 32 << 10, 4
	from, toWritable := a.ready, a.space.writable-a.space.start
	a.ready = AlignUp(a.next, step)
	if size >= step || from == a.chunks[0].start {
		return
	}
	populate(from+toWritable, int(a.ready-from))
	if len(a.chunks) > severalChunks && a.ready < a.end {
		go populate(a.ready+toWritable, int(a.end-a.ready))
		a.ready = a.end
	}
}

// Contains reports whether the arena has taken an address.
func (a *Arena) Contains(at Addr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.chunks, func(c chunk) bool { return c.start <= at && at < c.start.Add(c.size) })
}

// dropWritableView keeps a full chunk of code from being resident at two
// addresses. The memory is shared, so a Copy that is under way loses nothing.
func (a *Arena) dropWritableView() {
	if s := a.space; s.writable != s.start && len(a.chunks) > 0 {
		last := a.chunks[len(a.chunks)-1]
		Discard(last.start-s.start+s.writable, last.size)
	}
}

// Copy places data in the arena, as Write does.
func (a *Arena) Copy(data []byte, align int, distances ...int32) Addr {
	a.space.leaveParent()
	p := a.Alloc(len(data), align)
	a.Write(p, data, distances...)
	return p
}

// Write changes memory that the arena has handed out. At each of the offsets in distances, data has
// a 32-bit distance to some fixed address, which would be right if data lay at 0.
func (a *Arena) Write(at Addr, data []byte, distances ...int32) {
	placed := a.writable(at, len(data))
	copy(placed, data)
	for _, offset := range distances {
		binary.LittleEndian.PutUint32(placed[offset:], binary.LittleEndian.Uint32(data[offset:])-uint32(at))
	}
}

// Clear is Write for zeros.
func (a *Arena) Clear(at Addr, size int) { clear(a.writable(at, size)) }

func (a *Arena) writable(at Addr, size int) []byte {
	return (at - a.space.start + a.space.writable).Bytes(size)
}

// Bytes returns how much memory the arena has taken.
func (a *Arena) Bytes() (total int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.chunks {
		total += c.size
	}
	return total
}

// Close releases everything the arena handed out.
func (a *Arena) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.chunks {
		a.space.give(c.start, c.size)
	}
	a.chunks, a.next, a.end = nil, 0, 0
}

// NearCode reports whether a 32-bit distance leads to an address from anywhere in any arena of code.
func NearCode(a Addr) bool {
	s, err := codeSpace()
	return err == nil && int64(a)-int64(s.start) <= math.MaxInt32 && int64(a)-int64(s.end) >= math.MinInt32
}

// NewCodeArena returns an arena of executable memory, to be filled with Copy.
func NewCodeArena() (*Arena, error) {
	s, err := codeSpace()
	return &Arena{space: s}, err
}
