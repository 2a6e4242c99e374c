package codeinfo

import (
	"encoding/binary"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// Packed is the tables of baseline code, in about a tenth of the memory of a Code. Most code
// is never on a stack that is walked. The classes of the clauses come last, in ClassBytes each.
// Frame states are left out.
type Packed []byte

// ClassBytes is the size of a clause's class in Packed tables.
const ClassBytes = 8

// appendPacked appends all of c's Packed tables but the classes, which are addresses.
func (c *Code) appendPacked(b []byte) []byte {
	put := func(numbers ...int32) {
		for _, n := range numbers {
			b = binary.AppendVarint(b, int64(n))
		}
	}
	put(c.FrameBytes, c.SavedStack)
	for _, roots := range [...][]Root{c.Roots, c.Live} {
		put(int32(len(roots)))
		for _, r := range roots {
			kind := int32(r.Kind)
			if r.Pinned {
				kind = -kind
			}
			put(r.Offset, kind)
		}
	}
	put(int32(len(c.Safepoints)))
	for _, s := range c.Safepoints {
		put(s.PC, s.LiveStart, s.LiveEnd-s.LiveStart, int32(s.RefRegs), int32(s.ByRefRegs), s.State)
	}
	put(int32(len(c.Spans)))
	var last Span
	for _, s := range c.Spans {
		put(s.PC-last.PC, s.ILOffset-last.ILOffset, s.Clause)
		last = s
	}
	put(int32(len(c.Clauses)))
	for _, clause := range c.Clauses {
		put(int32(clause.Kind), clause.Outer, clause.Handler, clause.Filter)
	}
	return b
}

// Unpack returns the tables of m's code.
func (p Packed) Unpack(m Method) *Code {
	next := func() int32 {
		n, size := binary.Varint(p)
		p = p[size:]
		return int32(n)
	}
	c := &Code{FrameBytes: next(), SavedStack: next(), Scopes: []Scope{{Method: m, Parent: -1}}}
	for _, roots := range [...]*[]Root{&c.Roots, &c.Live} {
		for range next() {
			offset, kind := next(), next()
			*roots = append(*roots, Root{Offset: offset, Kind: abi.Kind(max(kind, -kind)), Pinned: kind < 0})
		}
	}
	for range next() {
		s := Safepoint{PC: next(), LiveStart: next(), LiveEnd: next(), RefRegs: uint32(next()), ByRefRegs: uint32(next()), State: next()}
		s.LiveEnd += s.LiveStart
		c.Safepoints = append(c.Safepoints, s)
	}
	var span Span
	for range next() {
		span = Span{PC: span.PC + next(), ILOffset: span.ILOffset + next(), Clause: next()}
		c.Spans = append(c.Spans, span)
	}
	for range next() {
		c.Clauses = append(c.Clauses, Clause{Kind: ClauseKind(next()), Outer: next(), Handler: next(), Filter: next()})
	}
	for i := range c.Clauses {
		c.Clauses[i].Class = native.Addr(binary.LittleEndian.Uint64(p[i*ClassBytes:]))
	}
	return c
}

// Pack returns c's tables, for code that inlines nothing.
func (c *Code) Pack() Packed {
	var room [512]byte
	b := c.appendPacked(room[:0])
	for _, clause := range c.Clauses {
		b = binary.LittleEndian.AppendUint64(b, uint64(clause.Class))
	}
	return append(Packed(nil), b...)
}
