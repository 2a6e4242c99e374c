package types

import (
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
)

// maxIndirections bounds chains of forwarders and of enclosing types, which
// damaged files can close into cycles.
const maxIndirections = 512

// A Module is a loaded assembly.
type Module struct {
	Loader *Loader
	Image  *metadata.Image
	Unit   *link.Unit
	Name   string // the assembly's simple name
	ID     int

	// trusted is set for the core library and for precompiled assemblies, whose
	// compiler has loaded every type already. Their types are not validated.
	trusted bool

	assemblyRefs                  slots[Module]
	typeDefs, typeRefs, typeSpecs slots[Type]
	memberRefs                    slots[memberRef]
	growth                        growth
	grants                        sync.Map // holds the grants found in its attributes
}

// Context gives type parameters their meaning.
type Context struct{ TypeArgs, MethodArgs []*Type }

func (m *Module) String() string { return m.Name }

// cached returns the place of a row's entry in one of m's caches.
func cached[T any](m *Module, cache *slots[T], tok metadata.Token) *atomic.Pointer[T] {
	if !m.Image.Valid(tok) {
		m.Image.Failf("token %v names nothing", tok)
	}
	if m.Image.IsDynamic() {
		return growingSlot[T](&m.growth, tok)
	}
	return cache.at(tok.RID()-1, int(m.Image.Rows(tok.Table())))
}

// Reference returns the assembly that an AssemblyRef token names.
func (m *Module) Reference(tok metadata.Token) *Module {
	slot := cached(m, &m.assemblyRefs, tok)
	if target := slot.Load(); target != nil {
		return target
	}
	ref := m.Image.AssemblyRef(tok.RID())
	var target *Module
	defer func() {
		if target == nil {
			m.Loader.failures.Add(1)
		}
	}()
	target = m.Loader.follow(m, ref)
	if target == nil {
		err := m.Loader.missingAssembly(DisplayName(ref))
		err.Referrer, err.Reference = m, tok
		panic(err)
	}
	return publish(slot, target)
}

// Bind makes an AssemblyRef token name target, unless it has been followed already. m then keeps what it names.
func (m *Module) Bind(tok metadata.Token, target *Module) {
	m.Unit.Keep(publish(cached(m, &m.assemblyRefs, tok), target).Unit)
}

const globalTypeToken = metadata.Token(metadata.TableTypeDef)<<24 | 1

// GlobalType returns <Module>, which holds the global methods and fields.
func (m *Module) GlobalType() *Type {
	if m.Image.Unfinished(globalTypeToken.RID()) {
		return m.emptyGlobalType()
	}
	return m.typeDef(globalTypeToken)
}

// FindType returns the top-level type with a name, following forwarders, or nil.
func (m *Module) FindType(namespace, name string) *Type { return m.find(namespace, name, 0) }

func (m *Module) find(namespace, name string, hops int) *Type {
	tok := m.Image.FindType(namespace, name)
	switch {
	case tok.IsNil():
		return nil
	case tok.Table() == metadata.TableTypeDef:
		return m.typeDef(tok)
	case hops > maxIndirections:
		panic(errorf(TypeLoad, "Could not load type '%s' from assembly '%s' because its forwarders form a cycle.",
			metadata.JoinName(namespace, name), m.FullName()))
	}
	return m.scope(m.Image.ExportedType(tok.RID()).Implementation).require(namespace, name, hops+1)
}

func (m *Module) require(namespace, name string, hops int) *Type {
	t := m.find(namespace, name, hops)
	if t == nil {
		panic(m.missingType(metadata.JoinName(namespace, name)))
	}
	return t
}

func (m *Module) missingType(name string) *Error {
	return m.typeError(name, "Could not load type '%s' from assembly '%s'.%s", m.hint())
}

// scope returns the module that a resolution scope or an implementation names.
func (m *Module) scope(tok metadata.Token) *Module {
	switch {
	case tok.IsNil(), tok.Table() == metadata.TableModule:
		return m
	case tok.Table() == metadata.TableAssemblyRef:
		return m.Reference(tok)
	case tok.Table() == metadata.TableModuleRef && m.Image.ModuleRef(tok.RID()) == m.Image.Module().Name:
		return m
	}
	panic(errorf(BadImage, "Assembly '%s' spans several files, which is not supported.", m.Name))
}

// Nested returns the type with a name that is nested directly in t, or nil.
func (t *Type) Nested(namespace, name string) *Type {
	if t.Def == nil {
		return nil
	}
	if tok := t.Module.Image.FindNested(t.Token, namespace, name); !tok.IsNil() {
		return t.Module.typeDef(tok)
	}
	return nil
}

func (m *Module) typeRef(tok metadata.Token, hops int) *Type {
	slot := cached(m, &m.typeRefs, tok)
	if t := slot.Load(); t != nil {
		return t
	}
	ref := m.Image.TypeRef(tok.RID())
	if ref.Scope.IsNil() || ref.Scope.Table() != metadata.TableTypeRef {
		return publish(slot, m.scope(ref.Scope).require(ref.Namespace, ref.Name, 0))
	}
	if hops >= maxIndirections {
		m.Image.Failf("the reference to type %s is nested in itself, or more than %d deep", ref.Name, maxIndirections)
	}
	outer := m.typeRef(ref.Scope, hops+1)
	t := outer.Nested(ref.Namespace, ref.Name)
	if t == nil {
		panic(outer.Module.missingType(outer.FullName() + "+" + metadata.JoinName(ref.Namespace, ref.Name)))
	}
	return publish(slot, t)
}

func (m *Module) typeDef(tok metadata.Token) *Type {
	slot := cached(m, &m.typeDefs, tok)
	if t := slot.Load(); t != nil {
		return t
	}
	if m.Image.Unfinished(tok.RID()) {
		panic(m.unfinished(tok))
	}
	return m.register(slot, m.newDefinition(tok))
}

// register numbers a new definition and stores it, unless another thread got there first.
func (m *Module) register(slot *atomic.Pointer[Type], t *Type) *Type {
	l := m.Loader
	l.mu.Lock()
	defer l.mu.Unlock()
	if slot.Load() == nil {
		l.numberType(t)
		for _, param := range t.Args {
			l.numberType(param)
		}
		slot.Store(t)
	}
	return slot.Load()
}

// named returns the type that a TypeDef or TypeRef token names.
func (m *Module) named(tok metadata.Token) *Type {
	switch tok.Table() {
	case metadata.TableTypeDef:
		return m.typeDef(tok)
	case metadata.TableTypeRef:
		return m.typeRef(tok, 0)
	}
	m.Image.Failf("token %v does not name a type", tok)
	return nil
}

// definition returns the Def of the type that tok names, without loading its
// arguments. It is nil for an array, pointer or type parameter.
func (m *Module) definition(tok metadata.Token) *Type {
	if tok.Table() != metadata.TableTypeSpec {
		return m.named(tok)
	}
	sig := m.Image.Sig(m.Image.TypeSpec(tok.RID()))
	sig.SkipCustomMods()
	sig.Accept(metadata.ElemGenericInst)
	e := sig.Elem()
	if e == metadata.ElemClass || e == metadata.ElemValueType {
		return m.named(sig.Token())
	}
	return m.Loader.Primitive(e)
}

// Type returns the type that a TypeDef, TypeRef or TypeSpec token names.
func (m *Module) Type(tok metadata.Token, context Context) *Type {
	t := m.load(tok, context)
	if !m.trusted {
		t.CheckConstraints()
	}
	return t
}

// load is Type without the check of constraints, which itself loads types.
func (m *Module) load(tok metadata.Token, context Context) *Type {
	p := parser{module: m, context: context}
	return p.token(tok)
}
