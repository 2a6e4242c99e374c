package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/target"
)

const wordBytes = 8

// include adds a part of f to what C's convention knows of it.
func (f *form) include(part form, offset int) {
	f.passing.Include(part.passing, offset, part.size)
	f.hasInt128 = f.hasInt128 || part.hasInt128
}

func (f *form) words() int { return (f.size + wordBytes - 1) / wordBytes }

// classify returns the area for each word of f, or nil if it cannot be in registers.
func (f *form) classify() []abi.Area { return f.passing.Classify(f.words()) }

// place returns the places of f's words, as the next argument.
func (f *form) place(p *target.CPlacer) []abi.Place { return p.Place(&f.passing, f.words()) }
