package codecache

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Finder tells what the default load context would make of a name, without loading anything.
type Finder interface {
	// Peek returns the very image that the loader would get, if that is part of a framework, or else nil.
	Peek(name string) *metadata.Image
	// InFramework reports whether an image is precompiled, and lies with a framework.
	InFramework(*metadata.Image) bool
}

// An assembly is what one simple name leads to in a runtime's default context.
type assembly struct {
	id     uint32 // a hash of the name
	name   string
	module *types.Module   // nil until it is known to be loaded
	image  *metadata.Image // nil until it is loaded or has been peeked at
	peeked bool
	shelf  *shelf // once it has been opened
	sum    uint64 // of the image, once that has been needed
}

// assemblies holds those that records have named so far.
type assemblies struct {
	loader  *types.Loader
	finder  Finder
	racing  func() bool
	byID    map[uint32]*assembly
	known   map[*types.Module]*assembly
	noticed int // how many of the loader's modules

	searched int  // how many of them, for a sign of watching
	watched  bool // the program can tell which assemblies are loaded
}

// named returns nil for a name, in lower case, whose ID another has taken.
func (s *assemblies) named(name []byte) *assembly {
	id := uint32(xxhash.Sum64(name))
	a := s.byID[id]
	if a == nil {
		a = &assembly{id: id, name: string(name)}
		s.byID[id] = a
	}
	if a.name != string(name) {
		return nil
	}
	return a
}

// of returns nil for a module that its name does not lead to: a dynamic one, or one of a custom context.
func (s *assemblies) of(m *types.Module) *assembly {
	a := s.known[m]
	if a != nil || s.loader.Loaded(m.Name) != m {
		return a
	}
	a = s.named([]byte(strings.ToLower(m.Name)))
	if a == nil || a.image != nil && a.image != m.Image && s.digest(a) != digestOf(m.Image) {
		return nil
	}
	a.module, a.image, s.known[m] = m, m.Image, a
	return a
}

func (s *assemblies) load(a *assembly) *types.Module {
	if a.module == nil {
		m := s.loader.Load(a.name)
		if s.of(m) != a {
			panic(&types.Error{Kind: types.BadImage, Name: a.name, Message: "The assembly '" + a.name + "' is not the one that was expected."})
		}
	}
	return a.module
}

// digest returns a hash of all in a's image that compiled code can depend on.
func (s *assemblies) digest(a *assembly) uint64 {
	if a.sum == 0 {
		a.sum = digestOf(a.image)
	}
	return a.sum
}

// canWait reports whether a fact is true of an assembly that is not loaded, and the program has no way to tell that it is loaded late.
// That takes a framework's file, which stays as it is. Once there are several threads, its moment is a race in any case.
func (s *assemblies) canWait(x fact) bool {
	a := x.assembly
	if !a.peeked {
		a.image, a.peeked = s.finder.Peek(a.name), true
	}
	return a.image != nil && (s.racing() || !s.isWatched()) && s.digest(a) == x.sum
}

func (s *assemblies) isWatched() bool {
	for _, m := range s.loader.NewModules(&s.searched) {
		s.watched = s.watched || !m.Unit.Collectible() && !m.Image.IsDynamic() && s.finder.Peek(m.Name) != m.Image && watchesLoading(m.Image)
	}
	return s.watched
}

// watchesLoading reports whether an assembly refers to a member of AppDomain or AssemblyLoadContext that shows what is loaded.
func watchesLoading(img *metadata.Image) (watches bool) {
	var damaged error // it fails where it is used
	defer metadata.Catch(&damaged)
	for rid := range img.AllRows(metadata.TableMemberRef).All() {
		switch img.MemberRef(rid).Name {
		case "GetAssemblies", "get_Assemblies", "add_AssemblyLoad":
			return true
		}
	}
	return false
}

// notice reports whether the assemblies that were loaded since it last looked are those that were expected.
func (s *assemblies) notice() bool {
	for _, m := range s.loader.NewModules(&s.noticed) {
		a := s.of(m)
		if a == nil && s.loader.Loaded(m.Name) == m {
			return false
		}
		if a != nil && !s.finder.InFramework(a.image) {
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
