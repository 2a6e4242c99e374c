package interop

import (
	"slices"

	"github.com/ilk/ilk/internal/native"
)

// The System V convention passes a value of up to two words in registers, each
// word in a vector register if it holds only floats. Anything else goes on the stack.
const (
	wordBytes        = 8
	maxRegisterBytes = 2 * wordBytes
)

// A leaf is a scalar within a form that is small enough for registers.
type leaf struct {
	offset, size int
	float        bool
}

// include adds the leaves of a part of f.
func (f *form) include(part form, offset int) {
	f.inMemory = f.inMemory || part.inMemory || offset+part.size > maxRegisterBytes
	f.hasInt128 = f.hasInt128 || part.hasInt128
	for _, l := range part.leaves {
		if !f.inMemory {
			f.leaves = append(f.leaves, leaf{offset + l.offset, l.size, l.float})
		}
	}
}

// padTo gives bytes that a declared size adds the class of the last field, as a fixed buffer needs.
func (f *form) padTo(size int) {
	f.inMemory = f.inMemory || size > maxRegisterBytes
	if f.inMemory || len(f.leaves) == 0 {
		return
	}
	last := slices.MaxFunc(f.leaves, func(a, b leaf) int { return a.offset - b.offset })
	for offset := f.size; offset < size; offset++ {
		f.leaves = append(f.leaves, leaf{offset, 1, last.float})
	}
}

func (f *form) words() int { return (f.size + wordBytes - 1) / wordBytes }

// An area is a kind of place for a word.
type area int

const (
	intRegisters area = iota
	floatRegisters
	stack
)

// classify returns the area for each word of f, or nil if it cannot be in registers.
func (f *form) classify() []area {
	if f.inMemory || slices.ContainsFunc(f.leaves, func(l leaf) bool { return l.offset%l.size != 0 }) {
		return nil
	}
	areas := make([]area, f.words())
	for i := range areas {
		holds := func(float bool) bool {
			return slices.ContainsFunc(f.leaves, func(l leaf) bool { return l.offset/wordBytes == i && l.float == float })
		}
		if holds(true) && !holds(false) {
			areas[i] = floatRegisters
		}
	}
	return areas
}

// A place is where one word travels.
type place struct {
	area  area
	index int
}

// A placer counts the words that each area holds so far.
type placer [stack + 1]int

// place returns the places of the next value's words.
func (p *placer) place(f *form) []place {
	areas, after := f.classify(), *p
	for _, a := range areas {
		after[a]++
	}
	if areas == nil || after[intRegisters] > native.CIntArgs || after[floatRegisters] > native.CFloatArgs {
		areas = slices.Repeat([]area{stack}, f.words())
	}
	places := make([]place, len(areas))
	for i, a := range areas {
		places[i] = place{a, p[a]}
		p[a]++
	}
	return places
}
