package link

import (
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/native"
)

const (
	leastBlockBytes = 64
	// A unit's blocks double up to this size, so a small unit stays small.
	usualBlockBytes = 16 << 10
)

// A pool deals out blocks whose sizes are powers of two, and knows who has each.
type pool struct {
	newArena func() (*native.Arena, error)
	onRegion func(start native.Addr, holds bool) // or nil
	chunks   map[native.Addr]*chunk              // by each region that they cover
	open     [bits.UintSize][]*chunk             // those with a free block, by shift
}

// A chunk is whole regions, cut into blocks of one size.
type chunk struct {
	arena  *native.Arena
	start  native.Addr
	shift  int // gives the size of a block
	blocks int
	owners []*Unit  // of the blocks that have ever been taken, which are the first
	free   []uint16 // of those
}

func (c *chunk) blockAt(at native.Addr) int { return int(at-c.start) >> c.shift }

func (c *chunk) bytes() int { return c.blocks << c.shift }

func (c *chunk) vacancies() int { return c.blocks - len(c.owners) + len(c.free) }

func (p *pool) chunkAt(at native.Addr) *chunk { return p.chunks[at&^(native.ChunkBytes-1)] }

// ownerOf returns the unit that has the byte at an address, or nil.
func (p *pool) ownerOf(at native.Addr) *Unit {
	if c := p.chunkAt(at); c != nil && c.blockAt(at) < len(c.owners) {
		return c.owners[c.blockAt(at)]
	}
	return nil
}

func (p *pool) take(owner *Unit, shift int) native.Addr {
	if len(p.open[shift]) == 0 {
		p.addChunk(shift)
	}
	open := p.open[shift]
	c := open[len(open)-1]
	if len(c.free) == 0 {
		c.free, c.owners = append(c.free, uint16(len(c.owners))), append(c.owners, nil)
	}
	block := int(c.free[len(c.free)-1])
	c.free, c.owners[block] = c.free[:len(c.free)-1], owner
	if c.vacancies() == 0 {
		p.open[shift] = slices.Delete(open, len(open)-1, len(open))
	}
	return c.start.Add(block << shift)
}

func (p *pool) addChunk(shift int) {
	arena, _ := p.newArena() // the set has made one of each kind already
	c := &chunk{arena: arena, shift: shift, blocks: max(1, native.ChunkBytes>>shift)}
	c.start = arena.Alloc(c.bytes(), native.PageBytes)
	if p.chunks == nil {
		p.chunks = map[native.Addr]*chunk{}
	}
	for offset := 0; offset < c.bytes(); offset += native.ChunkBytes {
		p.chunks[c.start.Add(offset)] = c
		p.announce(c.start.Add(offset), true)
	}
	p.open[shift] = append(p.open[shift], c)
}

// give takes a block back, and returns a chunk to the process once it is empty.
func (p *pool) give(at native.Addr) {
	c := p.chunkAt(at)
	block := c.blockAt(at)
	c.free, c.owners[block] = append(c.free, uint16(block)), nil
	if c.vacancies() == 1 {
		p.open[c.shift] = append(p.open[c.shift], c)
	}
	if len(c.free) < len(c.owners) {
		c.arena.Clear(at, 1<<c.shift)
		return
	}
	p.open[c.shift] = slices.DeleteFunc(p.open[c.shift], func(other *chunk) bool { return other == c })
	for offset := 0; offset < c.bytes(); offset += native.ChunkBytes {
		delete(p.chunks, c.start.Add(offset))
		p.announce(c.start.Add(offset), false)
	}
	c.arena.Close()
}

func (p *pool) announce(start native.Addr, holds bool) {
	if p.onRegion != nil {
		p.onRegion(start, holds)
	}
}

func (p *pool) close() {
	for start := range p.chunks {
		p.announce(start, false)
	}
	for _, c := range p.chunks {
		c.arena.Close()
	}
}

// A holding is the blocks that one unit has from one pool.
type holding struct {
	blocks    []native.Addr
	next, end native.Addr // what is left of one of them
	usual     int         // the size of that one
}

func (h *holding) alloc(u *Unit, p *pool, size, align int) native.Addr {
	size = max(size, 1)
	if at := native.AlignUp(h.next, native.Addr(align)); at.Add(size) <= h.end {
		h.next = at.Add(size)
		return at
	}
	shift := bits.Len(uint(max(size, align, leastBlockBytes, min(2*h.usual, usualBlockBytes)) - 1))
	at, blockBytes := p.take(u, shift), 1<<shift
	h.blocks = append(h.blocks, at)
	if blockBytes > usualBlockBytes {
		u.Charge(native.AlignUp(size, native.PageBytes)) // the rest is never touched
		return at
	}
	u.Charge(blockBytes)
	h.next, h.end, h.usual = at.Add(size), at.Add(blockBytes), blockBytes
	return at
}

func (h *holding) release(p *pool) {
	for _, block := range h.blocks {
		p.give(block)
	}
	*h = holding{}
}
