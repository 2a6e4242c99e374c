// Package types binds assemblies and loads their types, methods and fields:
// layout, generics, virtual dispatch, casting, and the method tables that
// native code reads. It never runs guest code.
//
// Everything is lazy and canonical, so pointer equality is identity, and is
// safe for concurrent use. A failure panics with an *Error or a
// *metadata.FormatError, which Catch recovers; asking again fails again.
package types

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/hashindex"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
)

// Config is what a Loader needs from its runtime.
type Config struct {
	Unit *link.Unit      // the permanent one
	Core *metadata.Image // System.Private.CoreLib, real or built in
	// Find returns the assembly with a simple name, which may be Core. It is
	// called with no lock held.
	Find func(name string) (*metadata.Image, error)
	// MustAsk, if set, reports whether the program decides what a module's
	// references lead to. Each then fails until Module.Bind is called.
	MustAsk func(referrer *Module) bool
	// Virtuals and Dispatch are the initial values for every method table.
	Virtuals, Dispatch native.Addr
	// MissingHint is added to messages about what Core lacks.
	MissingHint string
}

// Known holds the types that every core library defines.
type Known struct {
	Object, ValueType, Enum, Array, String, Void *Type
	Boolean, Char, SByte, Byte, Int16, UInt16    *Type
	Int32, UInt32, Int64, UInt64                 *Type
	IntPtr, UIntPtr, Single, Double              *Type
}

// A Loader holds the assemblies and types of one runtime.
type Loader struct {
	Core  *Module
	Known Known

	config     Config
	primitives [metadata.ElemObject + 1]*Type
	// anyMethodVar stands for every method type parameter while signatures are compared.
	anyMethodVar         *Type
	standIns             slots[Type]
	hierarchy            hierarchyLock
	lastModule, failures atomic.Int64

	mu              sync.Mutex // held only around tables, never while loading
	modules         []*Module  // by rising ID
	byName          map[string]*Module
	byImage         map[*metadata.Image]*Module
	constructed     hashindex.Index // of IDs
	deepTypes       int             // how many of those nest more than DeepNesting deep
	methodInstances hashindex.Index
	types           registry[Type]
	methods         registry[Method]
	fields          registry[Field]
}

// NewLoader returns a loader that holds the core library.
func NewLoader(config Config) (_ *Loader, err error) {
	defer Catch(&err)
	l := &Loader{
		config:  config,
		byName:  map[string]*Module{},
		byImage: map[*metadata.Image]*Module{},
	}
	l.Core = l.Add(config.Core)
	l.anyMethodVar = &Type{Kind: MethodVar, Module: l.Core, Unit: config.Unit, open: true, shared: noMembers}
	k := &l.Known
	k.Object, k.ValueType = l.CoreType("System", "Object"), l.CoreType("System", "ValueType")
	k.Enum, k.Array = l.CoreType("System", "Enum"), l.CoreType("System", "Array")
	for elem, known := range [...]**Type{
		metadata.ElemVoid: &k.Void, metadata.ElemBoolean: &k.Boolean, metadata.ElemChar: &k.Char,
		metadata.ElemI1: &k.SByte, metadata.ElemU1: &k.Byte, metadata.ElemI2: &k.Int16, metadata.ElemU2: &k.UInt16,
		metadata.ElemI4: &k.Int32, metadata.ElemU4: &k.UInt32, metadata.ElemI8: &k.Int64, metadata.ElemU8: &k.UInt64,
		metadata.ElemR4: &k.Single, metadata.ElemR8: &k.Double, metadata.ElemI: &k.IntPtr, metadata.ElemU: &k.UIntPtr,
		metadata.ElemString: &k.String, metadata.ElemObject: &k.Object,
	} {
		if known != nil {
			*known = l.CoreType("System", elements[elem].name)
			l.primitives[elem] = *known
		}
	}
	return l, nil
}

// Add returns the module for img, and lets references to its name find it
// unless another assembly has that name already.
func (l *Loader) Add(img *metadata.Image) *Module { return l.add(img, l.config.Unit, true) }

// AddPrivate is like Add, but the module belongs to unit, and only Module.Bind leads references to it.
func (l *Loader) AddPrivate(img *metadata.Image, unit *link.Unit) *Module {
	return l.add(img, unit, false)
}

func (l *Loader) add(img *metadata.Image, unit *link.Unit, named bool) *Module {
	name := img.Module().Name
	if assembly, ok := img.Assembly(); ok {
		name = assembly.Name
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if m := l.byImage[img]; m != nil {
		return m
	}
	m := &Module{Loader: l, Image: img, Unit: unit, Name: strings.Clone(name), ID: int(l.lastModule.Add(1))}
	unit.Charge(moduleBytes)
	l.onFree(unit, func() { l.forgetModule(m) })
	m.trusted = img == l.config.Core || img.ReadyToRun
	l.modules, l.byImage[img] = append(l.modules, m), m
	if key := strings.ToLower(name); named && l.byName[key] == nil {
		l.byName[key] = m
	}
	return m
}

// Load returns the assembly with a simple name, in any letter case.
func (l *Loader) Load(name string) *Module {
	m := l.find(name)
	if m == nil {
		panic(l.missingAssembly(name))
	}
	return m
}

func (l *Loader) missingAssembly(name string) *Error {
	message := "Could not load file or assembly '" + name + "'. The system cannot find the file specified. " + l.config.MissingHint
	return &Error{Kind: FileNotFound, Name: name, Message: strings.TrimSpace(message)}
}

// Loaded is like Load, but returns nil for an assembly that is not loaded yet.
func (l *Loader) Loaded(name string) *Module {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byName[strings.ToLower(name)]
}

func (l *Loader) find(name string) *Module {
	m := l.Loaded(name)
	if m != nil {
		return m
	}
	var img *metadata.Image
	var err error
	if l.config.Find != nil {
		img, err = l.config.Find(name)
	}
	if img == nil && err != nil && !errors.Is(err, fs.ErrNotExist) {
		panic(&Error{Kind: BadImage, Name: name, Message: "Could not load file or assembly '" + name + "'. " + err.Error()})
	} else if img == nil {
		return nil
	}
	m, key := l.Add(img), strings.ToLower(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName[key] == nil {
		l.byName[key] = m
	}
	return l.byName[key]
}

// Modules returns the loaded modules in the order of their IDs, apart from those whose units are dead.
func (l *Loader) Modules() []*Module { return l.ModulesAfter(0) }

// ModulesAfter is Modules for those whose IDs are above id. No ID is used twice.
func (l *Loader) ModulesAfter(id int) []*Module { return l.NewModules(&id) }

// NewModules is ModulesAfter for a caller that wants each module once. It moves *seen on.
func (l *Loader) NewModules(seen *int) []*Module {
	if *seen == l.Mark().Modules {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	first, _ := l.indexOf(*seen + 1)
	*seen = l.Mark().Modules
	return slices.DeleteFunc(slices.Clone(l.modules[first:]), func(m *Module) bool { return m.Unit.Dead() })
}

// ModuleByID returns the module with an ID.
func (l *Loader) ModuleByID(id int) *Module {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, found := l.indexOf(id)
	if !found {
		panic(errorf(InvalidProgram, "The module handle is invalid."))
	}
	return l.modules[at]
}

// CoreType returns a top-level type that the core library must have.
func (l *Loader) CoreType(namespace, name string) *Type {
	return l.Core.require(namespace, name, 0)
}

// Primitive returns the type that an element type names by itself, or nil.
func (l *Loader) Primitive(e metadata.ElementType) *Type {
	switch {
	case e == metadata.ElemTypedByRef:
		return l.CoreType("System", "TypedReference")
	case int(e) < len(l.primitives):
		return l.primitives[e]
	}
	return nil
}

// TypeOf is the inverse of Type.Handle.
func (l *Loader) TypeOf(handle native.Addr) *Type {
	if handle&abi.TypeDescTag != 0 {
		return l.TypeByID(int(native.At[abi.TypeDesc](handle - abi.TypeDescTag).ID))
	}
	return l.TypeByID(int(native.At[abi.MethodTable](handle).ID))
}

// TypeStillAt is TypeOf for a method table that may have been freed since. It then returns nil.
func (l *Loader) TypeStillAt(handle native.Addr) *Type {
	t := l.types.find(int(native.At[abi.MethodTable](handle).ID))
	if t == nil || native.Addr(t.handle.Load()) != handle {
		return nil
	}
	return t
}

// TypeByID returns the type with an ID.
func (l *Loader) TypeByID(id int) *Type { return l.types.get(id, "type") }

// MethodByID returns the method with an ID.
func (l *Loader) MethodByID(id int) *Method { return l.methods.get(id, "method") }

// FieldByID returns the field with an ID.
func (l *Loader) FieldByID(id int) *Field { return l.fields.get(id, "field") }
