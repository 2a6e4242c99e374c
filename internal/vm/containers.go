package vm

import (
	"sync"
	"sync/atomic"
)

// A registry numbers its items from 0. Reading takes no lock.
type registry[T any] struct {
	mu    sync.Mutex
	items atomic.Pointer[[]T]
}

func (r *registry[T]) add(item T) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	items := append(r.all(), item)
	r.items.Store(&items)
	return len(items) - 1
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
	mu     sync.Mutex
	values map[K]V
}

func (m *memo[K, V]) find(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	if value, ok := m.find(key); ok {
		return value
	}
	value := compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.values[key]; ok {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
