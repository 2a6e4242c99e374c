package link

import (
	"iter"
	"sync/atomic"

	"github.com/ilk/ilk/internal/native"
)

// unitBytes is about what a Unit and its lists take of Go's heap.
const unitBytes = 512

// A Unit owns memory, and roots in it.
type Unit struct {
	set     *Set
	age     int // 0 for the permanent unit; later units have more
	state   atomic.Int32
	charged atomic.Int64

	data, code      holding
	roots           []native.Addr
	keeps           map[*Unit]struct{}
	pins, holds     int
	reachedIn       int // the last trace that reached it
	onDeath, onFree []func()
}

// The states of a unit.
const (
	alive = iota
	dead
	freed
)

// Collectible reports whether u is other than the permanent unit, for which nil may stand.
func (u *Unit) Collectible() bool { return u != nil && u.age != 0 }

// Dead reports whether a collection has found that nothing refers to u. Nothing may do so again.
func (u *Unit) Dead() bool { return u.Collectible() && u.state.Load() != alive }

// Alloc returns zeroed data, aligned to a power of two up to a page.
func (u *Unit) Alloc(size, align int) native.Addr {
	s := u.set
	if !u.Collectible() {
		return s.data.Alloc(size, align)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return u.data.alloc(u, &s.dataPool, size, align)
}

// Copy is Alloc for given contents.
func (u *Unit) Copy(data []byte, align int) native.Addr {
	at := u.Alloc(len(data), align)
	copy(at.Bytes(len(data)), data)
	return at
}

// CopyCode places machine code. The distances are as for native.Arena.Write.
func (u *Unit) CopyCode(code []byte, align int, distances ...int32) native.Addr {
	s := u.set
	if !u.Collectible() {
		return s.code.Copy(code, align, distances...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The extra byte makes a return address at the very end the unit's too.
	at := u.code.alloc(u, &s.codePool, len(code)+1, align)
	s.codePool.chunkAt(at).arena.Write(at, code, distances...)
	return at
}

// Charge counts memory that is kept elsewhere for as long as u lasts.
func (u *Unit) Charge(bytes int) {
	u.set.charged.Add(int64(bytes))
	if u.Collectible() {
		u.charged.Add(int64(bytes))
		u.set.growth.Add(int64(bytes))
	}
}

// Keep makes other live as long as u does. It reports false if other is dead already.
func (u *Unit) Keep(other *Unit) bool {
	if !other.Collectible() || other == u {
		return true
	}
	u.set.mu.Lock()
	defer u.set.mu.Unlock()
	return u.keep(other)
}

func (u *Unit) keep(other *Unit) bool {
	if other.Dead() {
		return false
	}
	if u.keeps == nil {
		u.keeps = map[*Unit]struct{}{}
	}
	u.keeps[other] = struct{}{}
	return true
}

// KeepOwners is Keep for the units that have the given addresses.
func (u *Unit) KeepOwners(addresses iter.Seq[native.Addr]) {
	s := u.set
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.live) == 0 {
		return
	}
	for at := range addresses {
		if owner := s.ownerOf(at); owner != nil && owner != u {
			u.keep(owner)
		}
	}
}

// Keeps reports whether u can refer to other without making it live any longer.
func (u *Unit) Keeps(other *Unit) bool {
	if !other.Collectible() || other == u {
		return true
	}
	u.set.mu.Lock()
	defer u.set.mu.Unlock()
	_, kept := u.keeps[other]
	return kept
}

// Younger returns the one of two units that was made later.
func Younger(a, b *Unit) *Unit {
	if b.Collectible() && b.age > a.age {
		return b
	}
	return a
}

// Pin keeps u, which is not dead, alive until Unpin.
func (u *Unit) Pin() { u.addPins(1) }

// Unpin undoes one Pin.
func (u *Unit) Unpin() { u.addPins(-1) }

func (u *Unit) addPins(n int) {
	u.set.mu.Lock()
	defer u.set.mu.Unlock()
	u.pins += n
}

// Hold is for work that goes on during collections. It lets u die, but keeps
// it, and all that it refers to, from being freed until Release. It fails if u is dead.
func (u *Unit) Hold() bool {
	if !u.Collectible() {
		return true
	}
	u.set.mu.Lock()
	defer u.set.mu.Unlock()
	if u.Dead() {
		return false
	}
	u.holds++
	return true
}

// Release undoes one Hold.
func (u *Unit) Release() {
	if u.Collectible() {
		u.set.mu.Lock()
		defer u.set.mu.Unlock()
		u.holds--
	}
}

// OnDeath has f called after the collection in which u dies, before the world resumes.
func (u *Unit) OnDeath(f func()) { u.register(&u.onDeath, f) }

// OnFree has f called just before u's memory is released, with the world
// stopped. Those that were given later are called sooner.
func (u *Unit) OnFree(f func()) { u.register(&u.onFree, f) }

func (u *Unit) register(list *[]func(), f func()) {
	if u.Collectible() {
		u.set.mu.Lock()
		defer u.set.mu.Unlock()
		*list = append(*list, f)
	}
}

// A tie is something that must not outlast either of two units.
type tie struct {
	a, b *Unit
	undo func()
}

// Tie has undo called once, before the first of two units is freed. Neither keeps the other.
func Tie(a, b *Unit, undo func()) {
	if !a.Collectible() && !b.Collectible() {
		return
	}
	s := a.set
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ties = append(s.ties, tie{a, b, undo})
}
