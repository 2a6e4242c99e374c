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
	start, end native.Addr
	unit       *Unit
	record     T
}

// A range is small enough that its list seldom grows twice.
const rangeBytes, usualPieces = 16 << 10, 48

func rangeOf(at native.Addr) native.Addr { return at &^ (rangeBytes - 1) }

func after[T any](list []placed[T], pc native.Addr) int {
	if len(list) == 0 || list[len(list)-1].start < pc {
		return len(list)
	}
	return sort.Search(len(list), func(i int) bool { return list[i].start >= pc })
}

// Add enters code that belongs to u.
func (m *CodeMap[T]) Add(u *Unit, start native.Addr, size int, record T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byRange == nil {
		m.byRange = map[native.Addr][]placed[T]{}
	}
	for at := rangeOf(start); at < start.Add(size); at += rangeBytes {
		list := m.byRange[at]
		if len(list) == cap(list) {
			list = append(make([]placed[T], 0, len(list)+max(usualPieces-len(list), len(list)/2)), list...)
		}
		m.byRange[at] = slices.Insert(list, after(list, start), placed[T]{start, start.Add(size), u, record})
	}
}

func (m *CodeMap[T]) find(pc native.Addr) *placed[T] {
	list := m.byRange[rangeOf(pc-1)]
	i := after(list, pc)
	if i == 0 || pc > list[i-1].end {
		return nil
	}
	return &list[i-1]
}

// Find returns the record of the code that holds the byte before pc, or a zero one.
func (m *CodeMap[T]) Find(pc native.Addr) (record T) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if p := m.find(pc); p != nil {
		record = p.record
	}
	return record
}

// Update lets change alter the record that Find has found, and returns the result.
func (m *CodeMap[T]) Update(pc native.Addr, change func(record *T, start, end native.Addr)) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	start := m.find(pc).start
	first := m.find(start + 1) // its entries in later ranges are copies
	change(&first.record, first.start, first.end)
	m.find(pc).record = first.record
	return first.record
}

// Forget drops the code of the units that Set.Free is freeing.
func (m *CodeMap[T]) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for at, list := range m.byRange {
		m.byRange[at] = slices.DeleteFunc(list, func(p placed[T]) bool { return p.unit.isFreed() })
	}
}
