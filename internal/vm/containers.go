package vm

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/link"
)

// A registry numbers its items from 0. Reading takes no lock.
type registry[T any] struct {
	mu     sync.Mutex
	items  atomic.Pointer[[]T]
	vacant []int
}

// add numbers an item for as long as u lasts.
func (r *registry[T]) add(u *link.Unit, item T) int {
	number := r.place(item)
	if u.Collectible() {
		u.OnFree(func() { r.remove(number) })
	}
	return number
}

func (r *registry[T]) place(item T) (number int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.vacant) - 1; last >= 0 {
		number, r.vacant = r.vacant[last], r.vacant[:last]
		r.all()[number] = item
		return number
	}
	items := append(r.all(), item)
	r.items.Store(&items)
	return len(items) - 1
}

func (r *registry[T]) remove(number int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.all()[number : number+1])
	r.vacant = append(r.vacant, number)
}

func (r *registry[T]) all() []T {
	if items := r.items.Load(); items != nil {
		return *items
	}
	return nil
}

// A sparse table has a T for each small number, made on first use.
type sparse[T any] struct {
	mu    sync.Mutex
	items []*T
}

// get returns item id, calling init, which must not block, if it is new.
func (s *sparse[T]) get(id int, init func(*T)) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id >= len(s.items) {
		s.items = append(s.items, make([]*T, id+1)...)
	}
	if s.items[id] == nil {
		item := new(T)
		init(item)
		s.items[id] = item
	}
	return s.items[id]
}

func (s *sparse[T]) remove(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items[id] = nil
}

// A lazy value is computed on first use, with no lock held, so the computation
// may fail or recurse. If several race, all get the first one's result.
type lazy[T any] struct{ value atomic.Pointer[T] }

func (l *lazy[T]) get(compute func() T) T {
	if l.value.Load() == nil {
		value := compute()
		l.value.CompareAndSwap(nil, &value)
	}
	return *l.value.Load()
}

// A memo is a lazy value for each key.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	byKey map[K]V
}

func (m *memo[K, V]) find(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.byKey[key]
	return value, ok
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	if value, ok := m.find(key); ok {
		return value
	}
	value := compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.byKey[key]; ok {
		return first
	}
	if m.byKey == nil {
		m.byKey = map[K]V{}
	}
	m.byKey[key] = value
	return value
}

// getIn is get for a value that is forgotten when u is freed.
func (m *memo[K, V]) getIn(u *link.Unit, key K, compute func() V) V {
	if !u.Collectible() {
		return m.get(key, compute)
	}
	return m.get(key, func() V {
		u.OnFree(func() { m.remove(key) })
		return compute()
	})
}

func (m *memo[K, V]) remove(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byKey, key)
}

func (m *memo[K, V]) values() []V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.byKey))
}
