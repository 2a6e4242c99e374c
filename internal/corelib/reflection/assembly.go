package reflection

import (
	"path/filepath"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// SetEntryAssembly tells a runtime which assembly holds the program.
func SetEntryAssembly(g *vm.Guest, m *types.Module) {
	s := vm.State[state](g)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entry = m
}

func bindAssemblies(b binder) {
	b.methods("System.Reflection.RuntimeAssembly", funcs{
		"GetTokenInternal":  func(c call) { c.ReturnInt(int(metadata.MakeToken(metadata.TableAssembly, 1))) },
		"GetManifestModule": func(c call) { c.Return(c.objectsOf(c.assemblyIn(c.Object(0))).module) },
	})
	b.imports("AssemblyHandle_", funcs{"GetManifestModuleSlow": func(c call) { c.set(1, c.objectsOf(c.assemblyIn(c.get(0))).module) }})
	b.imports("AssemblyNative_", funcs{
		"GetFullName":            func(c call) { c.setString(1, c.module(0).FullName()) },
		"GetSimpleName":          func(c call) { c.setString(1, c.module(0).Name) },
		"GetLocation":            func(c call) { c.setString(1, Location(c.module(0))) },
		"GetImageRuntimeVersion": func(c call) { c.setString(1, c.module(0).Image.RuntimeVersion) },
		"GetLocale":              func(c call) { c.setString(1, c.manifest().Culture) },
		"GetHashAlgorithm":       func(c call) { c.ReturnInt(int(c.manifest().HashAlgorithm)) },
		"GetFlags":               func(c call) { c.ReturnInt(int(c.manifest().Flags | metadata.AssemblyPublicKey)) },
		"GetPublicKey":           func(c call) { c.set(1, c.NewBytes(c.manifest().PublicKey)) },
		"GetVersion":             assemblyVersion,
		"GetCodeBase":            codeBase,
		"GetEntryPoint":          entryPoint,
		"GetModule":              moduleByName,
		"GetModules": func(c call) {
			c.set(3, c.newObjects("System.Reflection.RuntimeModule", 1, func(int) abi.Object { return c.objectsOf(c.module(0)).module }))
		},
		"GetReferencedAssemblies":   referencedAssemblies,
		"InternalTryGetRawMetadata": rawMetadata,

		"GetExportedTypes":      func(c call) { c.set(1, c.loadTypes(c.module(0), isVisible)) },
		"GetForwardedType":      forwardedType,
		"GetTypeCore":           func(c call) { c.lookUpType(findType, native.Addr.CString) },
		"GetTypeCoreIgnoreCase": func(c call) { c.lookUpType(findTypeFolding, native.Addr.WideString) },

		"GetResource":              resourceData,
		"GetManifestResourceInfo":  resourceInfo,
		"GetManifestResourceNames": resourceNames,

		"GetEntryAssembly": func(c call) {
			var entry *types.Module
			c.locked(func(s *state) { entry = s.entry })
			c.setAssembly(0, entry)
		},
		"GetExecutingAssembly": func(c call) {
			if m := c.markedMethod(0); m != nil {
				c.setAssembly(1, m.Owner.Module)
			}
		},
		"IsApplyUpdateSupported": returnsZero,
	})
}

// assemblyIn returns the module of a RuntimeAssembly.
func (c call) assemblyIn(o abi.Object) *types.Module {
	return c.Loader.ModuleByID(int(c.FieldOf(c.require(o), "m_assembly").Load()))
}

// setAssembly writes m's RuntimeAssembly, unless m is nil.
func (c call) setAssembly(arg int, m *types.Module) {
	if m != nil {
		c.set(arg, c.objectsOf(m).assembly)
	}
}

func (c call) manifest() metadata.Assembly {
	assembly, _ := c.module(0).Image.Assembly()
	return assembly
}

// Location returns the path of m's file, or "" if it came from memory.
func Location(m *types.Module) string {
	path, err := filepath.Abs(m.Image.Name)
	if m.Image.Name == "" || err != nil {
		return ""
	}
	return path
}

func assemblyVersion(c call) {
	v := c.manifest().Version
	for i, number := range []uint16{v.Major, v.Minor, v.Build, v.Revision} {
		c.setInt(1+i, int(number))
	}
}

func codeBase(c call) {
	if path := Location(c.module(0)); path != "" {
		c.setString(1, "file://"+path)
		c.ReturnBool(true)
	}
}

func entryPoint(c call) {
	if m := c.module(0); m.Image.EntryPoint.Table() == metadata.TableMethodDef {
		c.setMethod(1, m.Method(m.Image.EntryPoint, types.Context{}))
	}
}

func moduleByName(c call) {
	if m := c.module(0); strings.EqualFold(c.Addr(1).WideString(), m.Image.Module().Name) {
		c.set(2, c.objectsOf(m).module)
	}
}

func referencedAssemblies(c call) {
	img := c.module(0).Image
	c.set(1, c.newObjects("System.Reflection.AssemblyName", int(img.Rows(metadata.TableAssemblyRef)), func(i int) abi.Object {
		return c.newAssemblyName(types.DisplayName(img.AssemblyRef(uint32(i + 1))))
	}))
}

func (c call) newAssemblyName(displayName string) abi.Object {
	ctor := c.CoreType("System.Reflection.AssemblyName").FindMethod(".ctor", c.Loader.Known.String)
	return c.Construct(ctor, c.NewString(displayName))
}

func rawMetadata(c call) {
	data := c.module(0).Image.Metadata
	c.Addr(1).Store(native.AddrOfBytes(data))
	c.setInt(2, len(data))
	c.ReturnBool(data != nil) // a dynamic assembly has none
}
