package link

import (
	"slices"
	"sort"
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// A CodeMap finds the record of a piece of code by an address in it.
type CodeMap[T any] struct {
	mu      sync.RWMutex
	byRange map[native.Addr][]placed[T] // sorted, in each range that they reach into
}

type placed[T any] struct {
	start, end int32 // from the start of the range
	record     T
}

// A range is small enough that its list seldom grows twice.
const rangeBytes, usualPieces = 16 << 10, 64

func rangeOf(at native.Addr) native.Addr { return at &^ (rangeBytes - 1) }

func after[T any](list []placed[T], offset int32) int {
	if len(list) == 0 || list[len(list)-1].start < offset {
		return len(list)
	}
	return sort.Search(len(list), func(i int) bool { return list[i].start >= offset })
}

// Add enters a piece of code.
func (m *CodeMap[T]) Add(start native.Addr, size int, record T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byRange == nil {
		m.byRange = map[native.Addr][]placed[T]{}
	}
	for at := rangeOf(start); at < start.Add(size); at += rangeBytes {
		list, offset := m.byRange[at], int32(start-at)
		if len(list) == cap(list) {
			list = append(make([]placed[T], 0, len(list)+max(usualPieces-len(list), len(list)/4)), list...)
		}
		m.byRange[at] = slices.Insert(list, after(list, offset), placed[T]{offset, offset + int32(size), record})
	}
}

// find also returns the start of the range.
func (m *CodeMap[T]) find(pc native.Addr) (*placed[T], native.Addr) {
	at := rangeOf(pc - 1)
	list, offset := m.byRange[at], int32(pc-at)
	i := after(list, offset)
	if i == 0 || offset > list[i-1].end {
		return nil, at
	}
	return &list[i-1], at
}

// Find returns the record of the code that holds the byte before pc, or a zero one.
func (m *CodeMap[T]) Find(pc native.Addr) (record T) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if p, _ := m.find(pc); p != nil {
		record = p.record
	}
	return record
}

// Update lets change alter the record that Find has found, and returns the result.
func (m *CodeMap[T]) Update(pc native.Addr, change func(record *T, start, end native.Addr)) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, at := m.find(pc)
	start := at.Add(int(p.start))
	first, _ := m.find(start + 1) // its entries in later ranges are copies
	change(&first.record, start, at.Add(int(p.end)))
	p.record = first.record
	return first.record
}

// Forget drops the code of the units that Set.Free is freeing.
func (m *CodeMap[T]) Forget(owner func(record T) *Unit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for at, list := range m.byRange {
		m.byRange[at] = slices.DeleteFunc(list, func(p placed[T]) bool { return owner(p.record).isFreed() })
	}
}
