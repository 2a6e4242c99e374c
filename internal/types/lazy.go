package types

import "sync/atomic"

// publish stores v unless another thread got there first, and returns the
// winner. Lazy values are computed with no lock held, so a failure leaves
// nothing behind and recursion cannot deadlock.
func publish[T any](p *atomic.Pointer[T], v *T) *T {
	if p.CompareAndSwap(nil, v) {
		return v
	}
	return p.Load()
}

// slots is a fixed number of lazy values, itself allocated on first use.
type slots[T any] struct {
	items atomic.Pointer[[]atomic.Pointer[T]]
}

func (s *slots[T]) at(i uint32, count int) *atomic.Pointer[T] {
	items := s.items.Load()
	if items == nil {
		fresh := make([]atomic.Pointer[T], count)
		items = publish(&s.items, &fresh)
	}
	return &(*items)[i]
}

// A registry numbers values from 1. Writers hold the loader's lock; readers need none.
type registry[T any] struct {
	count atomic.Uint32
	items atomic.Pointer[[]*T]
}

// add stores v's number in *id before any reader can find v.
func (r *registry[T]) add(v *T, id *int) {
	n := int(r.count.Load())
	items := r.items.Load()
	if items == nil || n == len(*items) {
		grown := make([]*T, max(2*n, 256))
		if items != nil {
			copy(grown, *items)
		}
		items = &grown
		r.items.Store(items)
	}
	*id, (*items)[n] = n+1, v
	r.count.Add(1)
}

func (r *registry[T]) get(id int, what string) *T {
	if id < 1 || id > int(r.count.Load()) {
		panic(errorf(InvalidProgram, "The %s handle is invalid.", what))
	}
	return (*r.items.Load())[id-1]
}

// hashTypes mixes a list of types into seed.
func hashTypes(seed int, list []*Type) uint64 {
	h := uint64(seed)
	for _, t := range list {
		h = h*0x9E3779B97F4A7C15 + uint64(t.ID)
	}
	return h
}
