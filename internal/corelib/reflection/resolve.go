package reflection

import (
	"errors"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A request names the assembly that is sought. Its version may be unspecified from any part on.
type request struct {
	metadata.AssemblyRef
	requester *types.Module // may be nil
}

func (r request) String() string {
	return strings.Replace(types.DisplayName(r.AssemblyRef), ", Version=65535.65535.65535.65535", "", 1)
}

// resolve seeks an assembly as a context would, and returns nil if there is none.
// What the program's resolvers throw arrives inside an exception that names the assembly.
func (c call) resolve(context *loadContext, r request) (m *types.Module) {
	thrown := c.Try(func() {
		m = c.seek(context, r)
		if m != nil && m.Unit.Collectible() && !c.unitOf(context).Collectible() {
			c.Throw("System.NotSupportedException", "%s", types.CollectibleReference)
		}
		if m == nil {
			m = c.askDomain(r)
		}
	})
	if thrown != nil {
		c.throwLoadFailure(r.String(), uint32(intAt(c.FieldOf(thrown.Object, "_HResult"))), &thrown.Object)
	}
	return m
}

func (c call) seek(context *loadContext, r request) *types.Module {
	m := c.held(context, r)
	if m == nil && context != nil {
		m = c.ask("Resolve", context, r)
	}
	switch {
	case m != nil:
	case r.Culture != "":
		m = c.ask("ResolveSatelliteAssembly", context, r)
	case context != nil:
		m = c.seek(nil, r)
	}
	if m == nil {
		m = c.ask("ResolveUsingResolvingEvent", context, r)
	}
	return m
}

// held returns what a context has under a name, if that is new enough.
func (c call) held(context *loadContext, r request) *types.Module {
	if m := c.named(context, r.Name, r.Culture); m != nil && m.Satisfies(r.Version) {
		return m
	}
	return nil
}

// named returns a context's assembly of any version, or nil. The default context has the host's files too.
func (c call) named(context *loadContext, name, culture string) *types.Module {
	if strings.EqualFold(name, c.Loader.Core.Name) {
		return c.Loader.Core
	}
	if context == nil && culture == "" {
		return c.loadFromHost(name)
	}
	all, key := contextsOf(c.Guest), nameIn(context, name, culture)
	m := all.find(key)
	if m != nil || context != nil {
		return m
	}
	if img := all.files.Satellite(name, culture); img != nil {
		return c.claim(key, img)
	}
	return nil
}

func (c call) loadFromHost(name string) (m *types.Module) {
	err := try(func() { m = c.Loader.Load(name) })
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Kind == types.FileNotFound {
		return nil
	} else if err != nil {
		panic(err)
	}
	return m
}

// ask calls one of the library's resolvers for a context.
func (c call) ask(method string, context *loadContext, r request) *types.Module {
	handle := c.handleOf(context)
	name := c.newAssemblyName(strings.ReplaceAll(r.String(), ".65535", ""))
	return c.assemblyOrNil(c.Invoke(c.CoreMethod(loadContextClass, method, 2), handle, name))
}

// askDomain raises AppDomain.AssemblyResolve.
func (c call) askDomain(r request) *types.Module {
	var requester abi.Object
	if r.requester != nil {
		requester = c.objectsOf(r.requester).assembly
	}
	m := c.assemblyOrNil(c.Invoke(c.CoreMethod(loadContextClass, "OnAssemblyResolve", 2), requester, c.NewString(r.String())))
	if m != nil && m.Unit.Collectible() {
		c.Throw("System.NotSupportedException", "Resolving to a collectible assembly is not supported.")
	}
	return m
}

func (c call) assemblyOrNil(o abi.Object) *types.Module {
	if o == 0 {
		return nil
	}
	return c.assemblyIn(o)
}

// inCustomContext reports whether a context's Load has a say in m's references.
func inCustomContext(g *vm.Guest, m *types.Module) bool { return contextsOf(g).owner(m) != nil }

// resolveMissing binds a reference that the loader did not follow.
func resolveMissing(t *vm.Thread, m *types.Module, tok metadata.Token) bool {
	c := call{&vm.Call{Thread: t}}
	target := c.resolve(contextsOf(t.Guest).owner(m), request{m.Image.AssemblyRef(tok.RID()), m})
	if target != nil {
		m.Bind(tok, target)
	}
	return target != nil
}

// tryResolving is try, but starts f again whenever the program supplies an assembly that f lacked.
func (c call) tryResolving(f func()) error {
	for {
		if err := try(f); err == nil || !c.ResolveAssembly(err) {
			return err
		}
	}
}

// TryResolving returns the failure to load, if any, that f meets once the program has supplied what it can.
func TryResolving(c *vm.Call, f func()) error { return call{c}.tryResolving(f) }
