package link_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
)

func newSet(t *testing.T) *link.Set {
	s, err := link.NewSet()
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(s.Close)
	return s
}

// trace stands for a full collection that finds references to the given addresses.
func trace(s *link.Set, addresses ...native.Addr) {
	s.Collect(func() {
		s.BeginTrace()
		for _, at := range addresses {
			s.Reach(at)
		}
		for s.NextReached() != nil {
			continue
		}
		s.Conclude()
	})
}

func collect(s *link.Set, addresses ...native.Addr) {
	trace(s, addresses...)
	s.Free(func() {})
}

func TestWhatKeepsAUnit(t *testing.T) {
	code := bytes.Repeat([]byte{1}, 64)
	for name, refer := range map[string]func(s *link.Set, u *link.Unit) native.Addr{
		"data":               func(_ *link.Set, u *link.Unit) native.Addr { return u.Alloc(24, 8) + 23 },
		"the end of a table": func(_ *link.Set, u *link.Unit) native.Addr { return u.Alloc(1<<20, 8) + 1<<20 - 1 },
		"a return address":   func(_ *link.Set, u *link.Unit) native.Addr { return u.CopyCode(code, 32).Add(len(code)) },
		"a pin":              func(_ *link.Set, u *link.Unit) native.Addr { u.Pin(); return 0 },
		"the permanent unit": func(s *link.Set, u *link.Unit) native.Addr { s.Permanent.Keep(u); return 0 },
		"another's code": func(s *link.Set, u *link.Unit) native.Addr {
			other := s.NewUnit(nil)
			other.KeepOwners(slices.Values([]native.Addr{u.Alloc(8, 8)}))
			return other.CopyCode(code, 32)
		},
	} {
		s := newSet(t)
		u, bystander := s.NewUnit(nil), s.NewUnit(nil)
		bystander.Alloc(24, 8)
		bystander.Keep(u)
		collect(s, refer(s, u))
		if u.Dead() || !bystander.Dead() {
			t.Errorf("%s: the unit is dead: %v; the bystander: %v", name, u.Dead(), bystander.Dead())
		}
	}
}

func TestAHoldDelaysFreeingButNotDeath(t *testing.T) {
	s := newSet(t)
	held, used := s.NewUnit(nil), s.NewUnit(nil)
	held.Keep(used)
	var events []string
	note := func(event string) func() { return func() { events = append(events, event) } }
	held.OnDeath(note("died"))
	held.OnFree(note("first given"))
	held.OnFree(note("last given"))
	used.OnFree(note("used"))
	link.Tie(held, used, note("untied"))
	held.Hold()
	collect(s, used.Alloc(8, 8))
	collect(s)
	if held.Hold() || s.Permanent.Keep(used) {
		t.Error("a dead unit came back")
	}
	note("released")()
	held.Release()
	collect(s)
	if want := []string{"died", "released", "untied", "last given", "first given", "used"}; !slices.Equal(events, want) {
		t.Errorf("got %q, want %q", events, want)
	}
}

func TestFreedMemoryIsUsedAgain(t *testing.T) {
	s := newSet(t)
	neighbour := s.NewUnit(nil)
	neighbour.Pin()
	neighbour.Alloc(40, 8)
	neighbour.CopyCode([]byte{1}, 16)
	var codeMap link.CodeMap[int]
	before, seen := s.Bytes(), map[native.Addr]bool{}
	for round := range 100 {
		u := s.NewUnit(nil)
		data, code := u.Alloc(40, 8), u.CopyCode([]byte{1, 2}, 16)
		if data.Load() != 0 || codeMap.Find(code+1) != 0 {
			t.Fatal("the last owner's contents are still there")
		}
		data.Store(1)
		codeMap.Add(code, 2, round+1)
		u.Charge(1000)
		seen[data], seen[code] = true, true
		trace(s)
		s.Free(func() { codeMap.Forget(func(int) *link.Unit { return u }) })
	}
	if len(seen) != 2 || s.Bytes() != before {
		t.Errorf("%d addresses were used, and %d bytes are left over", len(seen), s.Bytes()-before)
	}
}

func TestCodeThatSpansRangesHasOneRecord(t *testing.T) {
	var codeMap link.CodeMap[int]
	const start, size = 5*native.ChunkBytes - 32, native.ChunkBytes + 64
	codeMap.Add(start, size, 1)
	codeMap.Update(start+size, func(record *int, _, _ native.Addr) { *record++ })
	got := [...]int{codeMap.Find(start), codeMap.Find(start + 1), codeMap.Find(start + size), codeMap.Find(start + size + 1)}
	if want := [...]int{0, 2, 2, 0}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
