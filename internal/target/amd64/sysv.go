package amd64

import (
	"slices"
	"unsafe"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

// C follows the System V convention. It passes a value of up to two words in registers,
// each word in a vector register if it holds only floats. Anything else goes on the stack.
const maxRegisterBytes = 2 * wordBytes

// A CValue is what C's convention must know of a type, besides its size. The zero value has no fields.
type CValue struct {
	leaves   []leaf
	inMemory bool
}

// A leaf is a scalar within a value that is small enough for registers.
type leaf struct {
	offset, size int
	float        bool
}

// CScalar describes a number or pointer.
func CScalar(size int, float bool) CValue { return CValue{leaves: []leaf{{0, size, float}}} }

// InMemory reports whether the value stays out of registers, whatever is added to it.
func (v *CValue) InMemory() bool { return v.inMemory }

// KeepInMemory makes it so.
func (v *CValue) KeepInMemory() { v.inMemory = true }

// Include adds a field of some size.
func (v *CValue) Include(field CValue, offset, size int) {
	v.inMemory = v.inMemory || field.inMemory || offset+size > maxRegisterBytes
	if v.inMemory {
		return
	}
	for _, l := range field.leaves {
		v.leaves = append(v.leaves, leaf{offset + l.offset, l.size, l.float})
	}
}

// Pad gives bytes that a declared size adds the class of the last field, as a fixed buffer needs.
func (v *CValue) Pad(from, to int) {
	v.inMemory = v.inMemory || to > maxRegisterBytes
	if v.inMemory || len(v.leaves) == 0 {
		return
	}
	last := slices.MaxFunc(v.leaves, func(a, b leaf) int { return a.offset - b.offset })
	for offset := from; offset < to; offset++ {
		v.leaves = append(v.leaves, leaf{offset, 1, last.float})
	}
}

// Classify returns the area for each word of the value, or nil if it cannot be in registers.
func (v *CValue) Classify(words int) []abi.Area {
	if v.inMemory || slices.ContainsFunc(v.leaves, func(l leaf) bool { return l.offset%l.size != 0 }) {
		return nil
	}
	areas := make([]abi.Area, words)
	for i := range areas {
		holds := func(float bool) bool {
			return slices.ContainsFunc(v.leaves, func(l leaf) bool { return l.offset/wordBytes == i && l.float == float })
		}
		if holds(true) && !holds(false) {
			areas[i] = abi.FloatRegisters
		}
	}
	return areas
}

// A CPlacer places the arguments of a call to or from C, in order. It counts the words that each area holds so far.
type CPlacer [abi.AreaCount]int

// Place returns the places of the next value's words.
func (p *CPlacer) Place(v *CValue, words int) []abi.Place {
	areas, after := v.Classify(words), *p
	for _, a := range areas {
		after[a]++
	}
	if areas == nil || after[abi.IntRegisters] > native.CIntArgs || after[abi.FloatRegisters] > native.CFloatArgs {
		areas = slices.Repeat([]abi.Area{abi.Stack}, words)
	}
	places := make([]abi.Place, len(areas))
	for i, a := range areas {
		places[i] = p.next(a)
	}
	return places
}

// ResultAddress places the address of a result in memory. It comes before any Place.
func (p *CPlacer) ResultAddress() abi.Place { return p.next(abi.IntRegisters) }

func (p *CPlacer) next(a abi.Area) abi.Place {
	p[a]++
	return abi.Place{Area: a, Index: p[a] - 1}
}

// Fillers returns how many integers must follow those that were placed in registers,
// for a call in Convention to put the other words where C wants them. Convention
// has more integer registers for arguments, and fills them all before it uses the stack.
func (p *CPlacer) Fillers() int {
	if p[abi.Stack] == 0 {
		return 0
	}
	return len(IntArgRegs) - p[abi.IntRegisters]
}

// CallbackArguments has, for each area, where a native.CallbackFrame keeps the
// arguments: the registers themselves, or the address of those on the stack.
var CallbackArguments = [abi.AreaCount]int{
	abi.IntRegisters:   int(unsafe.Offsetof(native.CallbackFrame{}.Ints)),
	abi.FloatRegisters: int(unsafe.Offsetof(native.CallbackFrame{}.Floats)),
	abi.Stack:          int(unsafe.Offsetof(native.CallbackFrame{}.Stack)),
}

// CallbackResults is the same for the registers of the result.
var CallbackResults = [...]int{
	abi.IntRegisters:   int(unsafe.Offsetof(native.CallbackFrame{}.IntResults)),
	abi.FloatRegisters: int(unsafe.Offsetof(native.CallbackFrame{}.FloatResults)),
}
