package codecache

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/types"
)

// An Instance is a method that runs a template's code.
type Instance struct {
	Method *types.Method
	// Given has the type for each stand-in.
	Given []*types.Type
}

// given says what stand-ins mean in the names that are being read.
type given struct {
	types [types.MaxStandIns]*types.Type
	// unchecked is set if they have yet to be held to the constraints of what they instantiate.
	unchecked bool
}

// appendTo appends what a set of stand-ins means, in a form that only this runtime can read.
func (g *given) appendTo(b []byte, set int) []byte {
	for ; set != 0; set &= set - 1 {
		b = binary.LittleEndian.AppendUint32(b, uint32(g.types[bits.TrailingZeros(uint(set))].ID<<1)|uint32(flag(g.unchecked)))
	}
	return b
}

// readFrom is the inverse of appendTo, for what ends with that. It leaves any checking to its caller.
func (g *given) readFrom(r reader, set int, loader *types.Loader) (unchecked bool) {
	g.unchecked = false
	for r = r[len(r)-4*bits.OnesCount(uint(set)):]; set != 0; set &= set - 1 {
		word := r.uint32()
		g.types[bits.TrailingZeros(uint(set))], unchecked = loader.TypeByID(int(word>>1)), word&1 != 0
	}
	return unchecked
}

// LinkInstance is Link for a request that names a template.
func (c *Cache) LinkInstance(r Request, instance Instance, place func(Linked)) (found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var failure error // compiling the instance will meet it again, and throw it
	defer types.Catch(&failure)
	rec, fresh := c.templates[r]
	if fresh {
		c.buffer = append(c.buffer[:0], rec...)
		rec = c.buffer
	} else {
		_, rec = c.find(r)
	}
	if len(rec) == 0 {
		return false
	}
	copy(c.given.types[:], instance.Given)
	c.given.unchecked = r.Method.Owner.Module.ChecksConstraints()
	code, found := c.link(rec, instance.Method, nil)
	if found {
		code.Fresh = fresh
		place(code)
	}
	return found
}

// WantsTemplate reports whether a template has not been compiled in this runtime, and could be kept.
func (c *Cache) WantsTemplate(r Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, tried := c.templates[r]; tried {
		return false
	}
	_, named := c.keyFor(r)
	return named
}

// AddTemplate is Add for a template, whose code is nil if it did not compile. Its instances can be linked at once.
func (c *Cache) AddTemplate(r Request, code *codeinfo.Code, began types.Mark) {
	loaded, now := c.loader.ModulesAfter(began.Modules), c.loader.Mark()
	var rec record
	if code != nil && now.Failures == began.Failures {
		surviveTruncation(func() { rec = c.keep(compilation{r, code, code.Pack(), loaded, now.Modules}) })
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.templates[r] = slices.Clone(rec) // or it would keep a whole slab
}
