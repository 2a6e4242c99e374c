package codecache

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Finder tells what the default load context would make of a name, without loading anything.
type Finder interface {
	// Peek returns the very image that the loader would get, or nil.
	Peek(name string) *metadata.Image
	// InFramework reports whether an image is part of a shared framework.
	InFramework(*metadata.Image) bool
}

// An assembly is what one simple name leads to in a runtime's default context.
type assembly struct {
	id     uint32 // a hash of the name
	name   string
	module *types.Module   // nil until it is known to be loaded
	image  *metadata.Image // nil until it is known to exist
	sum    uint64          // of the image, once that has been needed
}

// assemblies holds those that records have named so far.
type assemblies struct {
	loader  *types.Loader
	finder  Finder
	byID    map[uint32]*assembly
	known   map[*types.Module]*assembly
	noticed int // how many of the loader's modules
}

// named returns nil for a name whose ID another has taken.
func (s *assemblies) named(name string) *assembly {
	name = strings.ToLower(name)
	id := uint32(xxhash.Sum64String(name))
	if s.byID[id] == nil {
		s.byID[id] = &assembly{id: id, name: name}
	}
	if a := s.byID[id]; a.name == name {
		return a
	}
	return nil
}

// of returns nil for a module that its name does not lead to: a dynamic one, or one of a custom context.
func (s *assemblies) of(m *types.Module) *assembly {
	a := s.known[m]
	if a != nil || s.loader.Loaded(m.Name) != m {
		return a
	}
	if a = s.named(m.Name); a == nil || a.image != nil && a.image != m.Image {
		return nil
	}
	a.module, a.image, s.known[m] = m, m.Image, a
	return a
}

func (s *assemblies) load(id uint32) *types.Module {
	a := s.byID[id]
	if a.module == nil {
		a.module = s.loader.Load(a.name)
	}
	return a.module
}

// digest returns a hash of all in a that compiled code can depend on, or 0 while there is no such assembly.
func (s *assemblies) digest(a *assembly) uint64 {
	if a.image == nil {
		if m := s.loader.Loaded(a.name); m != nil {
			a.image = m.Image
		} else if a.image = s.finder.Peek(a.name); a.image == nil {
			return 0
		}
	}
	if a.sum == 0 {
		a.sum = digestOf(a.image)
	}
	return a.sum
}

// notice reports whether the assemblies that were loaded since it last looked are those that were expected.
func (s *assemblies) notice() bool {
	for _, m := range s.loader.NewModules(&s.noticed) {
		if s.loader.Loaded(m.Name) != m {
			continue
		}
		a := s.named(m.Name)
		if a == nil {
			continue
		}
		if a.image != nil && a.image != m.Image && a.sum != digestOf(m.Image) {
			return false
		}
		a.image = m.Image
		if !s.finder.InFramework(a.image) {
			s.digest(a) // now, for overwritten to compare with
		}
	}
	return true
}

// overwritten reports whether one of the program's files has been written to in place, as cp does.
// Its mapping shows that at once, so there is no telling which version code was compiled from.
func (s *assemblies) overwritten() bool {
	for _, a := range s.byID {
		if a.sum != 0 && !s.finder.InFramework(a.image) && digestOf(a.image) != a.sum {
			return true
		}
	}
	return false
}

// references returns the assemblies that m's references have led to so far, and
// whether another process could count on the same: not if the program chose one.
func (s *assemblies) references(m *types.Module) (targets []*assembly, byName bool) {
	for ref, target := range m.BoundReferences() {
		if target == s.loader.Core {
			continue
		}
		a := s.of(target)
		if a == nil || !strings.EqualFold(ref.Name, target.Name) || !target.Satisfies(ref.Version) {
			return nil, false
		}
		targets = append(targets, a)
	}
	return targets, true
}
