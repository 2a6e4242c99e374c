package codecache

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// unboundCells has a cell for each callee that linked code names. There are many, so each lies in the runtime's
// data, followed by the length of its callee's name, that name, and what its stand-ins mean.
type unboundCells struct {
	list   []native.Addr
	byName []cellSlot // a hash table, at most three quarters full
}

type cellSlot struct {
	hash   uint32
	number int32 // plus one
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
	u.makeRoom()
	slot := u.probe(hash, func(s cellSlot) bool { return s.hash == hash && bytes.Equal(calleeOf(u.list[s.number-1]), callee) })
	if slot.number == 0 {
		cell := c.rt.Data(cellHeaderBytes+len(callee), cellBytes)
		cell.Store(c.rt.Unbound(len(u.list)))
		binary.LittleEndian.PutUint16(cell.Add(cellBytes).Bytes(2), uint16(len(callee)))
		copy(calleeOf(cell), callee)
		u.list = append(u.list, cell)
		*slot = cellSlot{hash, int32(len(u.list))}
	}
	return u.list[slot.number-1]
}

// probe returns the first slot for a hash that is empty or matches.
func (u *unboundCells) probe(hash uint32, matches func(cellSlot) bool) *cellSlot {
	for i := int(hash); ; i++ {
		if s := &u.byName[i&(len(u.byName)-1)]; s.number == 0 || matches(*s) {
			return s
		}
	}
}

func (u *unboundCells) makeRoom() {
	const leastSlots = 1 << 10
	if 4*len(u.list) < 3*len(u.byName) {
		return
	}
	old := u.byName
	u.byName = make([]cellSlot, max(2*len(old), leastSlots))
	u.list = append(make([]native.Addr, 0, 3*len(u.byName)/4), u.list...)
	for _, s := range old {
		if s.number != 0 {
			*u.probe(s.hash, func(cellSlot) bool { return false }) = s
		}
	}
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
