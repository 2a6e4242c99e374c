package link

import (
	"slices"
	"sort"
	"sync"

	"github.com/ilk/ilk/internal/native"
)

// A CodeMap finds the record of a piece of code by an address in it.
type CodeMap[T any] struct {
	mu     sync.RWMutex
	sorted []*placed[T]
}

type placed[T any] struct {
	start, end native.Addr
	unit       *Unit
	record     *T
}

func (m *CodeMap[T]) after(pc native.Addr) int {
	return sort.Search(len(m.sorted), func(i int) bool { return m.sorted[i].start >= pc })
}

// Add enters code that belongs to u.
func (m *CodeMap[T]) Add(u *Unit, start native.Addr, size int, record *T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorted = slices.Insert(m.sorted, m.after(start), &placed[T]{start, start.Add(size), u, record})
}

// Find returns the record of the code that holds the byte before pc, or nil.
func (m *CodeMap[T]) Find(pc native.Addr) *T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i := m.after(pc); i > 0 && pc <= m.sorted[i-1].end {
		return m.sorted[i-1].record
	}
	return nil
}

// Forget drops the code of the units that Set.Free is freeing.
func (m *CodeMap[T]) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sorted = slices.DeleteFunc(m.sorted, func(p *placed[T]) bool { return p.unit.isFreed() })
}
