package vm

import (
	"errors"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// ResolveAssembly reports whether err was about a missing assembly that the program has now supplied.
func (t *Thread) ResolveAssembly(err error) bool {
	failure, resolve := unboundReference(err), t.config.Bindings.ResolveAssembly
	return failure != nil && resolve != nil && resolve(t, failure.Referrer, failure.Reference)
}

// unboundReference returns err if it is about a reference that the program might yet bind.
func unboundReference(err error) *types.Error {
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Referrer != nil {
		return failure
	}
	return nil
}

func (g *Guest) mustAsk(referrer *types.Module) bool {
	bindings := g.config.Bindings
	return bindings != nil && bindings.MustAsk != nil && bindings.MustAsk(g, referrer)
}

// moduleInitializers tracks the loaded modules whose initializers have yet to run.
type moduleInitializers struct {
	mu             sync.Mutex
	seen, reported int // how many of the loader's modules
	pending        []*types.Module
}

// newModules reports whether any module has been loaded since it was last called, and whether any has yet to be initialized.
func (g *Guest) newModules() (added, pending bool) {
	pending = g.anyModulePending()
	s := &g.moduleInits
	s.mu.Lock()
	defer s.mu.Unlock()
	added, s.reported = s.reported != s.seen, s.seen
	return added, pending
}

func (g *Guest) anyModulePending() bool {
	s := &g.moduleInits
	s.mu.Lock()
	defer s.mu.Unlock()
	added := g.Loader.NewModules(&s.seen)
	s.pending = slices.DeleteFunc(append(s.pending, added...), func(m *types.Module) bool {
		done := true // a damaged module fails where it is used
		_ = catch(func() { done = m.Unit.Dead() || g.Initialized(m.GlobalType()) })
		return done
	})
	return len(s.pending) > 0
}

// readyModulesFor does before m's first instruction what .NET does as it compiles m: it announces new
// assemblies, and runs the initializers of the modules that m names. Precompiled code waits for each use.
func (t *Thread) readyModulesFor(m *method) {
	if announce := t.config.Bindings.Compiled; announce != nil {
		announce(t)
	}
	if !m.initializesModules() || !t.anyModulePending() || t.implementation(m).body == nil {
		return
	}
	body := t.implementation(m).body
	for in, err := cil.Decode(body.Code, 0); err == nil; in, err = cil.Decode(body.Code, in.Next) {
		var named []*types.Type
		_ = catch(func() { named = typesUsedBy(in, body.Tokens) }) // the compiler never reached a token that fails
		for _, class := range named {
			t.InitializeModulesOf(class)
		}
	}
}

func (m *method) initializesModules() bool { return !m.Hidden && !m.Owner.Module.Image.ReadyToRun }

func typesUsedBy(in cil.Inst, tokens types.Resolver) []*types.Type {
	var member any
	switch in.Op {
	case cil.Call, cil.Callvirt, cil.Newobj, cil.Ldftn, cil.Ldvirtftn, cil.Jmp:
		member = tokens.Method(in.Token())
	case cil.Ldsfld, cil.Ldsflda, cil.Stsfld:
		member = tokens.Field(in.Token())
	case cil.Box, cil.Constrained:
		member = tokens.Type(in.Token())
	case cil.Ldtoken:
		member = tokens.Member(in.Token())
	}
	switch member := member.(type) {
	case *types.Method:
		return append([]*types.Type{member.Owner}, member.Args...)
	case *types.Field:
		return []*types.Type{member.Owner}
	case *types.Type:
		return []*types.Type{member}
	}
	return nil
}

// InitializeModulesOf runs the initializers of the modules that define class, its bases and its arguments.
func (t *Thread) InitializeModulesOf(class *types.Type) {
	if t.anyModulePending() {
		t.initializeModules(class, map[*types.Type]bool{})
	}
}

func (t *Thread) initializeModules(class *types.Type, visited map[*types.Type]bool) {
	if class == nil || visited[class] {
		return
	}
	visited[class] = true
	t.initializeModules(class.Elem, visited)
	if class.Def == nil {
		return
	}
	for base := class; base != nil; base = base.Base() {
		t.Initialize(base.Module.GlobalType())
	}
	for _, arg := range class.Args {
		t.initializeModules(arg, visited)
	}
}
