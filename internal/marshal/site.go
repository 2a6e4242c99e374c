package marshal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A site is a name, with the shapes with which the host calls it.
type site struct {
	*Binder
	plain.Site
	description string
	params      []*plain.Shape
	result      *plain.Shape // nil if it is dropped

	// home and class are nil if the member is the receiver's.
	home   *types.Module
	class  *types.Type
	member string
	// choices and checkedAs are guarded by the Binder's lock.
	checkedAs int
	choices   map[subject]*choice
	probed    lately[*types.Type, []byte]
	lately    [2]lately[subject, *choice]
}

// A subject is what a choice depends on besides its site.
type subject struct {
	class *types.Type
	// handles has the IDs of the classes of the arguments, where type arguments are inferred from those.
	handles string
}

func (b *Binder) site(description []byte) (s *site, err error) {
	b.mu.RLock()
	s = b.sites[string(description)]
	b.mu.RUnlock()
	if s != nil {
		return s, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s = &site{Binder: b, Site: plain.ParseSite(description), description: string(description), choices: map[subject]*choice{}}
	s.member, s.result = s.Name, b.shape(s.Result)
	for _, param := range s.Params {
		s.params = append(s.params, b.shape(param))
	}
	if s.Assembly != plain.OnReceiver {
		err = attempt(s.findClass)
	}
	return s, err
}

func (s *site) findClass() (err error) {
	s.home = s.rt.Loader.Core
	if s.Assembly != plain.CoreLibrary {
		program := s.env.Program(s.Assembly)
		if program == nil {
			return errors.New("the assembly is not loaded")
		}
		s.home = program.Module
	}
	owner, member := plain.SplitMember(s.Name)
	s.class, s.member = s.home.GlobalType(), member
	if owner != "" {
		s.class, err = csharp.ParseType(s.home, strings.TrimSuffix(owner, "."))
	}
	return err
}

func (s *site) serve(c *conversion, op plain.Op) (Pending, error) {
	var this *abi.Object
	class := s.class
	if class == nil {
		o, err := c.object(&c.Reader)
		if err != nil {
			return Pending{}, err
		}
		this, class = c.keep(o), c.t.TypeOf(o)
	}
	if op == plain.Probe {
		c.out.Data = append(c.out.Data, s.probed.get(s.Binder, class, func() []byte { return s.probe(class) })...)
		return Pending{}, nil
	}
	choice := s.choice(0, class, nil)
	switch {
	case op == plain.Check && (choice.infers || choice.err == nil):
		c.out.AppendUint32(planned(s.Binder, s.number))
		return Pending{}, nil
	case choice.infers:
		choice = s.choice(1, class, s.classesOfHandles(c))
	}
	if choice.err != nil {
		return Pending{}, choice.err
	}
	best, err := choice.pick(c)
	if err != nil {
		return Pending{}, err
	}
	return best.run(c, this)
}

// keep needs the lock. It is not for a site with a wrong name, since there is no end to those.
func (s *site) keep() { s.sites[s.description] = cmp.Or(s.sites[s.description], s) }

// number needs the lock.
func (s *site) number() int {
	if s.checkedAs == 0 {
		all := append(*s.checked.Load(), s)
		s.checked.Store(&all)
		s.checkedAs = len(all)
	}
	return s.checkedAs - 1
}

func (s *site) choice(stage int, class *types.Type, handles []*types.Type) *choice {
	if last := s.lately[stage].last.Load(); last != nil && last.key.class == class && handles == nil {
		return last.plan
	}
	key, lasting := subject{class: class}, !class.Unit.Collectible()
	for _, t := range handles {
		if t != nil {
			key.handles, lasting = fmt.Sprint(key.handles, " ", t.ID), lasting && !t.Unit.Collectible()
		} else {
			key.handles += " -"
		}
	}
	return s.lately[stage].get(s.Binder, key, func() *choice {
		if known := s.choices[key]; known != nil {
			return known
		}
		made := s.newChoice(class, handles)
		if made.err == nil || made.infers {
			s.keep()
		}
		if made.err == nil && lasting {
			s.choices[key] = made
		}
		return made
	})
}

// classesOfHandles has nil for an argument that is no object.
func (s *site) classesOfHandles(c *conversion) []*types.Type {
	classes := make([]*types.Type, len(s.params))
	for i, r := range s.arguments(c) {
		if s.params[i].Kind != plain.Object {
			continue
		}
		if o, _ := c.object(&r); o != 0 { // converting a bad handle gives the reason
			classes[i] = c.t.TypeOf(o)
		}
	}
	return classes
}

// arguments returns a reader for each argument.
func (s *site) arguments(c *conversion) []plain.Reader {
	readers, r := make([]plain.Reader, len(s.params)), c.Reader
	for i, param := range s.params {
		readers[i] = r
		if i < len(readers)-1 {
			s.skip(&r, param)
		}
	}
	return readers
}

// probe leaves any fault for the call to report.
func (s *site) probe(class *types.Type) []byte {
	answer := make([]byte, len(s.params))
	_ = attempt(func() error {
		found, err := s.lookUp(class)
		if err != nil {
			return err
		}
		s.keep()
		all := slices.Concat(found.groups...)
		for i, param := range s.params {
			answer[i] = byte(oneIf(param.Kind == plain.Methods && slices.ContainsFunc(all, func(o overload) bool {
				face := interfaceAt(o, i)
				// Where there is no other way, the plan is to say what the value lacks.
				return face != nil && (s.inbound(param, face).err == nil || len(all) == 1 && csharp.Element(face) == nil && face.Module != s.rt.Loader.Core)
			})))
		}
		return nil
	})
	return answer
}

// interfaceAt returns the interface that one of the host's arguments would have to be, or nil.
func interfaceAt(o overload, arg int) *types.Type {
	params := csharp.Params(o.Method)
	place, last := arg-oneIf(o.takesReceiver), len(params)-1
	var t *types.Type
	switch {
	case last >= 0 && place >= last && params[last].Variadic:
		t = csharp.Element(params[last].Type)
	case place >= 0 && place <= last:
		t = params[place].Type
	}
	if t == nil || !t.IsInterface() || t.IsOpen() {
		return nil
	}
	return t
}
