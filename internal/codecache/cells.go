package codecache

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/hashindex"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// unboundCells has a cell for each callee that linked code names. There are many, so each lies in the runtime's
// data, followed by the length of its callee's name, that name, and what its stand-ins mean.
type unboundCells struct {
	list   []native.Addr
	byName hashindex.Index // of places in the list, from 1
	// recent stands for byName where there are stand-ins. The callers of such a method are linked
	// close together, and a second cell costs less than an index of them all.
	recent [1 << 10]int32
}

const cellBytes, cellHeaderBytes = 8, 8 + 2

func calleeOf(cell native.Addr) reader {
	return cell.Add(cellHeaderBytes).Bytes(int(binary.LittleEndian.Uint16(cell.Add(cellBytes).Bytes(2))))
}

// addCallee names a method after the set of its stand-ins, so that a cell can be found without reading the rest.
func (c *Cache) addCallee(n *name, m *types.Method, operands []any) bool {
	start := len(n.text)
	n.standIns = 0
	ok := n.addIfOperand(m, operands) || c.addMethod(n, m)
	n.text = slices.Insert(n.text, start, appendNumber(make([]byte, 0, binary.MaxVarintLen32), int(n.standIns))...)
	return ok
}

// cellFor leaves the callee unloaded. Most calls in a method are never made.
func (c *Cache) cellFor(r reader, operands []any) native.Addr {
	callee, standIns := append(c.callee[:0], r...), r.number()
	if r[0] == tagOperand {
		return c.rt.Cell(c.readMethod(&r, operands)).Addr
	}
	callee = c.given.appendTo(callee, standIns)
	c.callee = callee
	u, hash := &c.cells, uint32(xxhash.Sum64(callee))
	matches := func(n int) bool { return n != 0 && bytes.Equal(calleeOf(u.list[n-1]), callee) }
	if standIns != 0 {
		recent := &u.recent[hash%uint32(len(u.recent))]
		if !matches(int(*recent)) {
			*recent = int32(c.newCell(callee))
		}
		return u.list[*recent-1]
	}
	n := u.byName.Find(hash, matches)
	if n == 0 {
		n = c.newCell(callee)
		u.byName.Add(hash, n)
	}
	return u.list[n-1]
}

// newCell returns its place in the list, from 1.
func (c *Cache) newCell(callee []byte) int {
	u := &c.cells
	cell := c.rt.Data(cellHeaderBytes+len(callee), cellBytes)
	cell.Store(c.rt.Unbound(len(u.list)))
	binary.LittleEndian.PutUint16(cell.Add(cellBytes).Bytes(2), uint16(len(callee)))
	copy(calleeOf(cell), callee)
	u.list = append(u.list, cell)
	return len(u.list)
}

// Callee returns the method of the cell that has a number, and that cell. If a template
// named it, it may have yet to be held to its constraints.
func (c *Cache) Callee(number int) (callee *types.Method, cell native.Addr, unchecked bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cell = c.cells.list[number]
	name := calleeOf(cell)
	standIns := name.number()
	unchecked = c.given.readFrom(name, standIns, c.loader)
	return c.readMethod(&name, nil), cell, unchecked
}
