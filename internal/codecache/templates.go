package codecache

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/types"
)

// templates has the records that can be linked without reading a store.
type templates struct {
	compiled map[Request]record // by this runtime; empty for one that cannot serve
	recent   [256]struct {
		Request
		record
	}
}

// given says what stand-ins mean in the names that are being read.
type given struct {
	types types.Given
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

// linkInstance is Link from the code of the method's template.
func (c *Cache) linkInstance(r Request, place func(Linked)) (found bool) {
	var failure error // compiling the instance will meet it again, and throw it
	defer types.Catch(&failure)
	m := r.Method
	r.Method = m.Template(&c.given.types)
	if r.Method == nil {
		return false
	}
	rec, fresh := c.templateRecord(r)
	if len(rec) == 0 {
		return false
	}
	c.given.unchecked = r.Method.Owner.Module.ChecksConstraints()
	c.buffer = append(c.buffer[:0], rec...)
	code, found := c.link(c.buffer, m, nil)
	if found {
		code.Instance, code.Fresh = true, fresh
		place(code)
	}
	return found
}

// templateRecord also reports whether this runtime has compiled it.
func (c *Cache) templateRecord(r Request) (rec record, fresh bool) {
	if rec, fresh = c.templates.compiled[r]; fresh {
		return rec, true
	}
	recent := &c.templates.recent[r.Method.ID%len(c.templates.recent)]
	if recent.Request != r {
		_, rec = c.find(r)
		recent.Request, recent.record = r, append(recent.record[:0], rec...)
	}
	return recent.record, false
}

// WantsTemplate reports whether a template has not been compiled in this runtime, and could be kept.
func (c *Cache) WantsTemplate(r Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, tried := c.templates.compiled[r]; tried {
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
	c.templates.compiled[r] = slices.Clone(rec) // or it would keep a whole slab
}
