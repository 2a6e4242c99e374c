package types

import (
	"sync/atomic"
	"unsafe"
)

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
	first atomic.Pointer[atomic.Pointer[T]] // a slice would take an allocation of its own
}

// at must be given the same count each time.
func (s *slots[T]) at(i uint32, count int) *atomic.Pointer[T] {
	first := s.first.Load()
	if first == nil {
		first = publish(&s.first, &make([]atomic.Pointer[T], count)[0])
	}
	return &unsafe.Slice(first, count)[i]
}

// A registry numbers values from 1. Writers hold the loader's lock; readers need none.
type registry[T any] struct {
	count  int
	items  atomic.Pointer[[]atomic.Pointer[T]]
	vacant []int // numbers that can be used again
}

// add stores v's number in *id before any reader can find v.
func (r *registry[T]) add(v *T, id *int) {
	if last := len(r.vacant) - 1; last >= 0 {
		*id, r.vacant = r.vacant[last], r.vacant[:last]
	} else {
		r.grow()
		*id = r.count
	}
	r.all()[*id-1].Store(v)
}

func (r *registry[T]) grow() {
	if items := r.all(); r.count == len(items) {
		grown := make([]atomic.Pointer[T], max(2*r.count, 256))
		copy(grown, items)
		r.items.Store(&grown)
	}
	r.count++
}

func (r *registry[T]) remove(id int) {
	r.all()[id-1].Store(nil)
	r.vacant = append(r.vacant, id)
}

func (r *registry[T]) all() []atomic.Pointer[T] {
	if items := r.items.Load(); items != nil {
		return *items
	}
	return nil
}

func (r *registry[T]) find(id int) *T {
	if items := r.all(); id >= 1 && id <= len(items) {
		return items[id-1].Load()
	}
	return nil
}

func (r *registry[T]) get(id int, what string) *T {
	v := r.find(id)
	if v == nil {
		panic(errorf(InvalidProgram, "The %s handle is invalid.", what))
	}
	return v
}

// hashTypes mixes a list of types into seed.
func hashTypes(seed int, list []*Type) uint32 {
	const mixer = 0x9E3779B97F4A7C15
	h := uint64(seed) * mixer
	for _, t := range list {
		h = (h + uint64(t.ID)) * mixer
	}
	return uint32(h >> 32)
}
