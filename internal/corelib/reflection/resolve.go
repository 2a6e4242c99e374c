package reflection

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// resolve seeks an assembly where the library's documentation says, and returns nil if there is none.
func (c call) resolve(context *loadContext, r request) *types.Module {
	for _, seek := range []func(*loadContext, request) *types.Module{c.inContext, c.inDefault, c.satellite, c.fromHandlers} {
		if m := seek(context, r); m != nil {
			return m
		}
	}
	return nil
}

// ask calls one of the library's resolvers for a context, unless that is nil.
func (c call) ask(method string, context *loadContext, r request) *types.Module {
	if context == nil {
		return nil
	}
	return c.assemblyOrNil(c.Invoke(c.CoreMethod(loadContextClass, method, 2), context.handle, c.newAssemblyName(r.displayName)))
}

func (c call) assemblyOrNil(o abi.Object) *types.Module {
	if o == 0 {
		return nil
	}
	return c.assemblyIn(o)
}

func (c call) loadedIn(context *loadContext, r request) (m *types.Module) {
	if context != nil {
		c.locked(func(*state) { m = context.byName[contextKey(r.name, r.culture)] })
	}
	return m
}

func (c call) inContext(context *loadContext, r request) *types.Module {
	if m := c.loadedIn(context, r); m != nil {
		return m
	}
	return c.ask("Resolve", context, r)
}

func (c call) inDefault(_ *loadContext, r request) (m *types.Module) {
	if r.culture != "" {
		return c.loadedIn(c.defaultContext(), r)
	}
	before := c.Loader.Modules()
	err := try(func() { m = c.Loader.Load(r.name) })
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Kind == types.FileNotFound {
		return nil
	} else if err != nil {
		panic(err)
	}
	if !slices.Contains(before, m) {
		c.announce(m)
	}
	if found, _ := m.Image.Assembly(); slices.Compare([]uint16{found.Version.Major, found.Version.Minor}, r.atLeast[:]) < 0 {
		return nil
	}
	return m
}

func (c call) satellite(context *loadContext, r request) *types.Module {
	if r.culture == "" {
		return nil
	}
	return c.ask("ResolveSatelliteAssembly", cmp.Or(context, c.defaultContext()), r)
}

func (c call) fromHandlers(context *loadContext, r request) *types.Module {
	for _, context := range []*loadContext{c.defaultContext(), context} {
		if m := c.ask("ResolveUsingResolvingEvent", context, r); m != nil {
			return m
		}
	}
	var requester abi.Object
	if r.requester != nil {
		requester = c.objectsOf(r.requester).assembly
	}
	return c.assemblyOrNil(c.Invoke(c.CoreMethod(loadContextClass, "OnAssemblyResolve", 2), requester, c.NewString(r.displayName)))
}

// bindReferences lets a custom context choose m's references now, because the
// loader, which follows them later, goes straight to the default context.
func (c call) bindReferences(context *loadContext, m *types.Module) {
	for rid := range m.Image.AllRows(metadata.TableAssemblyRef).All() {
		// A failure is met again if the reference is ever needed.
		_ = c.Try(func() { bindReference(m, metadata.MakeToken(metadata.TableAssemblyRef, rid), context, c.inContext) })
	}
}

func bindReference(m *types.Module, tok metadata.Token, context *loadContext, seek func(*loadContext, request) *types.Module) bool {
	ref := m.Image.AssemblyRef(tok.RID())
	target := seek(context, request{name: ref.Name, culture: ref.Culture, displayName: types.DisplayName(ref), requester: m})
	if target != nil {
		m.Bind(tok, target)
	}
	return target != nil
}

// resolveMissing asks the program for an assembly that the loader could not find.
func resolveMissing(t *vm.Thread, m *types.Module, tok metadata.Token) bool {
	c := call{&vm.Call{Thread: t}}
	return bindReference(m, tok, c.contextOf(m), c.resolve)
}

// tryResolving is try, but starts f again whenever the program supplies an assembly that f lacked.
func (c call) tryResolving(f func()) error {
	for {
		if err := try(f); err == nil || !c.ResolveAssembly(err) {
			return err
		}
	}
}
