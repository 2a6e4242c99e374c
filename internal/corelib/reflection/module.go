package reflection

import (
	"cmp"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// moduleObjects are a module's RuntimeModule and RuntimeAssembly, which never move.
type moduleObjects struct{ module, assembly abi.Object }

func (c call) objectsOf(m *types.Module) (objects *moduleObjects) {
	c.locked(func(s *state) {
		objects = rememberIn(s, m.Unit, &s.modules, m, func() *moduleObjects {
			module := c.NewFrozen(m.Unit, c.CoreType("System.Reflection.RuntimeModule"))
			assembly := c.NewFrozen(m.Unit, c.CoreType("System.Reflection.RuntimeAssembly"))
			c.FieldOf(module, "m_pData").Store(native.Addr(m.ID))
			c.FieldOf(module, "m_runtimeAssembly").Store(assembly)
			c.FieldOf(assembly, "m_assembly").Store(native.Addr(m.ID))
			return &moduleObjects{module, assembly}
		})
	})
	return objects
}

// AssemblyObject returns m's RuntimeAssembly.
func AssemblyObject(c *vm.Call, m *types.Module) abi.Object { return call{c}.objectsOf(m).assembly }

func bindModules(b binder) {
	b.imports("ModuleHandle_", funcs{
		"GetToken":           func(c call) { c.ReturnInt(int(metadata.MakeToken(metadata.TableModule, 1))) },
		"GetModuleType":      globalType,
		"GetMDStreamVersion": func(c call) { c.ReturnInt(2 << 16) }, // the only one that ilk reads
		"GetPEKind":          peKind,
		"ResolveField":       resolveField,
	})
	b.importedFacts("ModuleHandle_", funcs{
		"ResolveType": func(c call) { c.setType(6, c.module(0).Type(c.token(1), c.context(2))) },
		"ResolveMethod": func(c call) {
			m := c.module(0).Method(c.token(1), c.context(2))
			c.answerFrom(m.Unit)
			c.returnMethod(m)
		},
	})
	b.imports("RuntimeModule_", funcs{
		"GetScopeName":          func(c call) { c.setString(1, c.module(0).Image.Module().Name) },
		"GetFullyQualifiedName": qualifiedModuleName,
		"GetTypes":              func(c call) { c.set(1, c.loadTypes(c.module(0), func(*types.Type) bool { return true })) },
	})
	b.imports("ReflectionInvocation_", funcs{"RunModuleConstructor": func(c call) { c.Initialize(c.module(0).GlobalType()) }})
}

// globalType gives null until a dynamic module's globals are created, since the library keeps any other answer.
func globalType(c call) {
	if m := c.module(0); !m.Image.Unfinished(1) {
		c.setType(1, m.GlobalType())
	}
}

func qualifiedModuleName(c call) {
	if m := c.module(0); m.Image.IsDynamic() {
		c.setString(1, "<In Memory Module>")
	} else {
		c.setString(1, cmp.Or(Location(m), "<Unknown>"))
	}
}

// context reads two lists of types, from an argument on.
func (c call) context(arg int) types.Context {
	return types.Context{TypeArgs: c.typeList(arg), MethodArgs: c.typeList(arg + 2)}
}

// resolveField refuses a constant, and the library then makes do with its metadata.
func resolveField(c call) {
	f := c.module(0).Field(c.token(1), c.context(2))
	if f.IsLiteral() {
		c.Throw("System.MissingFieldException", "Field not found: '%s.%s'.", f.Owner.FullName(), f.Name)
	}
	c.set(6, c.FieldObject(f).Addr)
}

func peKind(c call) {
	const ilOnly, required32Bit, pe32Plus, preferred32Bit, machineI386 = 0x1, 0x2, 0x4, 0x10, 0x14C
	img := c.module(0).Image
	kind, machine := 0, int(img.Machine)
	if img.CLIFlags&metadata.CLIILOnly != 0 {
		kind |= ilOnly
	}
	switch {
	case img.ReadyToRun: // its native code is ignored, so it is as portable as its source
		kind, machine = ilOnly, machineI386
	case img.PE32Plus:
		kind |= pe32Plus
	case img.CLIFlags&metadata.CLI32BitPreferred != 0:
		kind |= preferred32Bit
	case img.CLIFlags&metadata.CLI32BitRequired != 0:
		kind |= required32Bit
	}
	c.setInt(1, kind)
	c.setInt(2, machine)
}

// loadTypes returns a RuntimeType[] of the types in m that keep accepts. If
// some do not load, it throws a ReflectionTypeLoadException.
func (c call) loadTypes(m *types.Module, keep func(*types.Type) bool) abi.Object {
	var loaded []*types.Type
	var failures []error
	for rid := uint32(2); rid <= m.Image.Rows(metadata.TableTypeDef); rid++ {
		err := c.tryResolving(func() {
			if t := m.Type(metadata.MakeToken(metadata.TableTypeDef, rid), types.Context{}); keep(t) {
				t.Handle()
				loaded = append(loaded, t)
			}
		})
		if err != nil {
			failures = append(failures, err)
		}
	}
	if failures == nil {
		return c.newTypes(loaded, true)
	}
	classes := c.newObjects("System.Type", len(loaded)+len(failures), func(i int) abi.Object {
		if i >= len(loaded) {
			return 0
		}
		return c.typeObject(loaded[i])
	})
	c.Keep(&classes)
	exceptions := c.newObjects("System.Exception", len(failures), func(i int) abi.Object {
		return c.Try(func() { c.ThrowError(failures[i]) }).Object
	})
	c.Keep(&exceptions)
	ctor := c.CoreType("System.Reflection.ReflectionTypeLoadException").
		FindMethod(".ctor", c.TypeOf(classes), c.TypeOf(exceptions), c.Loader.Known.String)
	c.ThrowObject(c.Construct(ctor, classes, exceptions, c.FrozenString("Unable to load one or more of the requested types.")))
	return 0
}
