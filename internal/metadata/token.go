package metadata

import (
	"fmt"
	"iter"
	"slices"
)

// A Token names a row of a table, or a user string. A token whose RID is 0 names nothing.
type Token uint32

// MaxRID is the largest row number that a token can hold.
const MaxRID = 1<<24 - 1

// MakeToken returns the token for a row of a table.
func MakeToken(t Table, rid uint32) Token { return Token(t)<<24 | Token(rid) }

// Table returns the table that t points into.
func (t Token) Table() Table { return Table(t >> 24) }

// RID returns the row number, counted from 1.
func (t Token) RID() uint32 { return uint32(t) & MaxRID }

// IsNil reports whether t names no row.
func (t Token) IsNil() bool { return t.RID() == 0 }

// String returns t in hexadecimal.
func (t Token) String() string { return fmt.Sprintf("0x%08X", uint32(t)) }

// A Range is ascending rows of one table. In a file they are First, First+1, ..., End-1.
// In a dynamic image they may have gaps, so only the methods tell what they are.
type Range struct {
	First, End uint32
	list       *[]uint32 // if set, First and End index it
}

// Len returns the number of rows.
func (r Range) Len() int { return int(r.End - r.First) }

// Contains reports whether rid is in the range.
func (r Range) Contains(rid uint32) bool {
	if r.list == nil {
		return r.First <= rid && rid < r.End
	}
	_, found := slices.BinarySearch(*r.list, rid)
	return found
}

// At returns the row at a place in the range, counted from 0.
func (r Range) At(index int) uint32 {
	if r.list == nil {
		return r.First + uint32(index)
	}
	return (*r.list)[index]
}

// Index is the inverse of At.
func (r Range) Index(rid uint32) int {
	if r.list == nil {
		return int(rid - r.First)
	}
	return search(r.list, rid)
}

func search(list *[]uint32, rid uint32) int {
	index, _ := slices.BinarySearch(*list, rid)
	return index
}

// All yields each row number in order.
func (r Range) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for index := range r.Len() {
			if !yield(r.At(index)) {
				return
			}
		}
	}
}
