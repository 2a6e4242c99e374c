package codecache

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/types"
)

// A fact says that an assembly with some content was loaded.
type fact struct {
	assembly *assembly // nil if its ID is another's here, or if no record needs it
	sum      uint64
}

// A factSet has a bit for each of a block's facts.
type factSet []byte

func (s *factSet) add(number int) {
	*s = append(*s, make([]byte, max(number/8+1-len(*s), 0))...)
	(*s)[number/8] |= 1 << (number % 8)
}

func (s factSet) has(number int) bool { return number/8 < len(s) && s[number/8]>>(number%8)&1 != 0 }

func (s *factSet) addAll(other factSet) {
	*s = append(*s, make([]byte, max(len(other)-len(*s), 0))...)
	for i, b := range other {
		(*s)[i] |= b
	}
}

// beyond yields the members that other lacks.
func (s factSet) beyond(other factSet) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, b := range s {
			if i < len(other) {
				b &^= other[i]
			}
			for ; b != 0; b &= b - 1 {
				if !yield(8*i + bits.TrailingZeros8(b)) {
					return
				}
			}
		}
	}
}

// facts are what a block's records assume. The loader remembers what it has worked out, so there is no telling
// which assemblies a compilation used. It can only have been the core library, and those that were loaded by its end
// and that references lead to from the assemblies in its key. A record needs the facts of all those.
type facts struct {
	list []fact
	held factSet // those that are known to be true in this runtime
}

// admit reports whether the facts that an entry needs are true here, once it has loaded what its compilation did.
// It loads nothing that compiling the method would not.
func (f *facts) admit(e entry, here *assemblies) bool {
	for number := range e.needs.beyond(f.held) {
		switch x := f.list[number]; {
		case x.assembly == nil:
			return false
		case x.assembly.module != nil:
			if here.digest(x.assembly) != x.sum {
				return false
			}
			f.held.add(number)
		case !e.loads(x.assembly) && !here.canWait(x):
			return false
		}
	}
	// The compiler would get to each of these as long as those before it are as they were.
	for ids := e.loaded(); len(ids) > 0; {
		a := here.byID[ids.uint32()]
		here.load(a)
		for number := range e.needs.beyond(f.held) {
			if x := f.list[number]; x.assembly == a && here.digest(a) != x.sum {
				return false
			}
		}
	}
	return true
}

// adopt adds to f the facts that a record of another block needs, and returns them. It fails if one is false here.
func (f *facts) adopt(from *facts, needs factSet, here *assemblies) (adopted factSet, ok bool) {
	for number := range needs.beyond(nil) {
		x := from.list[number]
		if x.assembly == nil || x.assembly.module != nil && here.digest(x.assembly) != x.sum {
			return nil, false
		}
		if !slices.Contains(f.list, x) {
			f.list = append(f.list, x)
		}
		adopted.add(slices.Index(f.list, x))
	}
	return adopted, true
}

func (f *facts) encode() (b []byte) {
	for _, x := range f.list {
		b = append(b, flag(x.assembly != nil))
		if x.assembly != nil {
			b = binary.LittleEndian.AppendUint64(appendCounted(b, x.assembly.name), x.sum)
		}
	}
	return b
}

func readFacts(r reader, here *assemblies) (f facts) {
	for len(r) > 0 {
		var x fact
		if r.byte() != 0 {
			x = fact{here.named(r.counted()), r.uint64()}
		}
		f.list = append(f.list, x)
	}
	return f
}

// A survey numbers the assemblies that are loaded, in the order of their loading, and follows their references.
type survey struct {
	here    *assemblies
	loaded  []*assembly
	targets map[*assembly][]*assembly // absent if the program chose one
	reaches map[*assembly]factSet     // nil if it leads to such a choice
}

func newSurvey(here *assemblies) *survey {
	s := &survey{here: here, targets: map[*assembly][]*assembly{}, reaches: map[*assembly]factSet{}}
	for _, m := range here.loader.Modules() {
		if a := here.of(m); a != nil {
			s.loaded = append(s.loaded, a)
			if targets, byName := here.references(m); byName {
				s.targets[a] = targets
			}
		}
	}
	return s
}

func (s *survey) visit(a *assembly, seen *factSet) bool {
	targets, byName := s.targets[a]
	number := slices.Index(s.loaded, a)
	if !byName || seen.has(number) {
		return byName
	}
	seen.add(number)
	return !slices.ContainsFunc(targets, func(next *assembly) bool { return !s.visit(next, seen) })
}

// needs returns the facts for code with some modules in its key, which was compiled when so many had been loaded.
func (s *survey) needs(roots []*types.Module, moduleCount int) (needs factSet, ok bool) {
	for _, m := range roots {
		root := s.here.of(m)
		reach, known := s.reaches[root]
		if !known {
			if !s.visit(root, &reach) {
				reach = nil
			}
			s.reaches[root] = reach
		}
		if reach == nil {
			return nil, false
		}
		needs.addAll(reach)
	}
	for number := min(len(s.loaded), 8*len(needs)) - 1; number >= 0 && s.loaded[number].module.ID > moduleCount; number-- {
		needs[number/8] &^= 1 << (number % 8)
	}
	return needs, true
}

// state returns the facts of a block whose records need these.
func (s *survey) state(needed factSet) facts {
	f := facts{list: make([]fact, len(s.loaded))}
	for number := range needed.beyond(nil) {
		f.list[number] = fact{s.loaded[number], s.here.digest(s.loaded[number])}
	}
	return f
}
