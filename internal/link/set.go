// Package link gives an owner to all that a runtime keeps outside its heap. A
// unit owns code, data and roots. One unit is permanent. The others are nodes in
// the collector's graph, which an address within their memory refers to.
//
// A unit ends in two steps. It dies in a full collection that does not reach
// it, and is freed, with the world stopped, once no compiler is at work on it.
// Only then are its addresses and numbers used again.
package link

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
)

// A Set is the units of one runtime. It and they are safe for concurrent use.
type Set struct {
	// Permanent lasts as long as the set.
	Permanent *Unit

	data, code *native.Arena // the permanent unit's
	charged    atomic.Int64  // bytes that units have elsewhere than in those
	growth     atomic.Int64  // bytes that collectible units have taken since the last trace

	// mu guards the rest, and all units. A collection holds it from start to end.
	mu                 sync.Mutex
	dataPool, codePool pool
	lastingRoots       rootIndex // the permanent unit's
	live               []*Unit   // the collectible ones
	liveRoots          rootIndex // theirs
	made               int
	// dead has the units that are not freed yet, by the collection in which they died.
	// A unit may refer to those that died with it or later.
	dead        [][]*Unit
	ties        []tie
	keepsMemory bool
	trace
}

// NewSet returns a set that has only its permanent unit.
func NewSet() (s *Set, err error) {
	s = &Set{dataPool: pool{newArena: native.NewArena}, codePool: pool{newArena: native.NewCodeArena}}
	s.Permanent = &Unit{set: s}
	if s.data, err = native.NewArena(); err != nil {
		return nil, err
	}
	if s.code, err = native.NewCodeArena(); err != nil {
		return nil, err
	}
	return s, nil
}

// OnRegion has f told of each stretch of native.ChunkBytes as it comes to hold the memory of
// collectible units, and no other, and as it ceases to. It must come before any such unit is made.
func (s *Set) OnRegion(f func(start native.Addr, holds bool)) {
	s.dataPool.onRegion, s.codePool.onRegion = f, f
}

// NewUnit makes a collectible unit, which keeper keeps. Without a keeper,
// something must refer to it before the next collection.
func (s *Set) NewUnit(keeper *Unit) *Unit {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.made++
	u := &Unit{set: s, age: s.made}
	s.live = append(s.live, u)
	u.Charge(unitBytes)
	if keeper != nil {
		keeper.keep(u)
	}
	return u
}

// Bytes returns how much memory the units have taken or been charged with.
func (s *Set) Bytes() int { return s.data.Bytes() + s.code.Bytes() + int(s.charged.Load()) }

// Growth returns how much of that collectible units have added since the last trace.
func (s *Set) Growth() int { return int(s.growth.Load()) }

// KeepMemory stops units from being freed, so that an address never changes its meaning. They still die.
func (s *Set) KeepMemory() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepsMemory = true
}

// Close releases the memory of every unit. It calls none of their functions.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dataPool.close()
	s.codePool.close()
	s.data.Close()
	s.code.Close()
}
