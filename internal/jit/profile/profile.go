// Package profile holds what baseline code counts while a method is warm: how
// often each edge of a branch is taken, and which classes or delegate targets an
// instruction meets.
//
// Guest threads update the counts without locks, and the compiler reads them
// while they change. They guide guesses, and nothing relies on them being right.
package profile

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/native"
)

// A Profile is the sites of one method.
type Profile struct {
	method codeinfo.Method
	unit   *link.Unit
	weight int

	mu     sync.Mutex
	places []place // by key
}

// A place is where an instruction counts. It has a Site only once a compiler has asked for that.
type place struct {
	key, edges int32
	counts     native.Addr
	site       *Site
}

// New makes an empty profile, whose counts will lie in unit. Each run of an instruction is reported as weight runs.
func New(method codeinfo.Method, unit *link.Unit, weight int) *Profile {
	return &Profile{method: method, unit: unit, weight: weight}
}

// Entry is the key of the site that counts calls. Any other is the IL offset at
// which the instruction ends.
const Entry = 0

// A Site is the counts of one instruction. A nil Site has seen nothing.
type Site struct {
	// Symbol is the address of a uint32 per edge, or else of a Histogram.
	Symbol codeinfo.Symbol
	// Edges is 0 for a Histogram.
	Key, Edges int

	profile *Profile
	refuted atomic.Bool
}

// siteBytes is about what a site and its entry take of Go's heap.
const siteBytes = int(unsafe.Sizeof(Site{}) + unsafe.Sizeof(place{}))

// Site returns a site that some code has asked for, or nil. p may be nil.
func (p *Profile) Site(key int) *Site {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i, found := p.search(key); found {
		return p.siteAt(&p.places[i])
	}
	return nil
}

func (p *Profile) search(key int) (int, bool) {
	return slices.BinarySearchFunc(p.places, key, func(at place, key int) int { return int(at.key) - key })
}

func (p *Profile) siteAt(at *place) *Site {
	if at.site == nil {
		at.site = &Site{Key: int(at.key), Edges: int(at.edges), profile: p}
		at.site.Symbol = codeinfo.Symbol{Kind: codeinfo.SymbolCounter, Addr: at.counts, Of: at.site}
	}
	return at.site
}

// Values returns the site of an instruction that keeps a Histogram.
func (p *Profile) Values(key int) *Site { return p.Edges(key, 0) }

// Edges returns the site of an instruction that has so many ways to go on, which it makes if need be.
// One with none keeps a Histogram.
func (p *Profile) Edges(key, edges int) *Site {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.siteAt(p.placeFor(key, edges))
}

// Counts is Edges for a caller that wants only the address.
func (p *Profile) Counts(key, edges int) native.Addr {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.placeFor(key, edges).counts
}

func (p *Profile) placeFor(key, edges int) *place {
	i, found := p.search(key)
	if !found {
		p.unit.Charge(siteBytes)
		counts := p.unit.Alloc(cmp.Or(CountBytes*edges, int(unsafe.Sizeof(Histogram{}))), 8)
		p.places = slices.Insert(p.places, i, place{key: int32(key), edges: int32(edges), counts: counts})
	}
	return &p.places[i]
}

func (s *Site) String() string { return s.profile.method.String() }

// A Histogram counts the first few words that a site meets, and the rest together.
type Histogram struct {
	Seen   [Tracked]Seen
	Others uint32
}

// Seen is a word and how often it came. An unused one has the value zero.
type Seen struct {
	Value native.Addr
	Count uint32
}

// The layout that generated code goes by.
const (
	CountBytes   = 4
	Tracked      = 4
	SeenBytes    = int(unsafe.Sizeof(Seen{}))
	CountOffset  = int(unsafe.Offsetof(Seen{}.Count))
	OthersOffset = int(unsafe.Offsetof(Histogram{}.Others))
)

// Count returns how often an edge was taken.
func (s *Site) Count(edge int) int {
	if s == nil || edge >= s.Edges {
		return 0
	}
	return s.profile.weight * int(*native.At[uint32](s.Symbol.Addr.Add(CountBytes * edge)))
}

// Total returns how often the instruction ran.
func (s *Site) Total() (total int) {
	if s == nil || s.Edges == 0 {
		_, total = s.Values()
		return total
	}
	for edge := range s.Edges {
		total += s.Count(edge)
	}
	return total
}

// Values lists the words that were counted, commonest first, and how many came in all.
func (s *Site) Values() (seen []Seen, total int) {
	if s == nil || s.Edges != 0 {
		return nil, 0
	}
	h := *native.At[Histogram](s.Symbol.Addr)
	total = s.profile.weight * int(h.Others)
	for _, entry := range h.Seen {
		if entry.Value != 0 && entry.Count != 0 {
			entry.Count *= uint32(s.profile.weight)
			seen, total = append(seen, entry), total+int(entry.Count)
		}
	}
	slices.SortStableFunc(seen, func(a, b Seen) int { return cmp.Compare(b.Count, a.Count) })
	return seen, total
}

// Refute records that code which bet on the site's counts has lost.
func (s *Site) Refute() { s.refuted.Store(true) }

// Refuted reports whether Refute has been called.
func (s *Site) Refuted() bool { return s.refuted.Load() }
