package reflection

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// SetEntryAssembly tells a runtime which assembly holds the program.
func SetEntryAssembly(rt *vm.Runtime, m *types.Module) {
	s := vm.State[state](rt)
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
		"GetLocation":            func(c call) { c.setString(1, location(c.module(0))) },
		"GetImageRuntimeVersion": func(c call) { c.setString(1, c.module(0).Image.RuntimeVersion) },
		"GetLocale":              func(c call) { c.setString(1, c.manifest().Culture) },
		"GetHashAlgorithm":       func(c call) { c.ReturnInt(int(c.manifest().HashAlgorithm)) },
		"GetFlags":               func(c call) { c.ReturnInt(int(c.manifest().Flags | metadata.AssemblyPublicKey)) },
		"GetPublicKey":           func(c call) { c.set(1, c.newBytes(c.manifest().PublicKey)) },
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
		"GetTypeCore":           func(c call) { c.setType(4, findType(c.module(0), c.typePath(native.Addr.CString))) },
		"GetTypeCoreIgnoreCase": func(c call) { c.setType(4, findTypeFolding(c.module(0), c.typePath(native.Addr.WideString))) },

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
		// Assemblies are neither unloaded nor edited.
		"GetIsCollectible": returnsZero, "IsApplyUpdateSupported": returnsZero,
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

// location returns the path of m's file, or "" if it came from memory.
func location(m *types.Module) string {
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
	if path := location(c.module(0)); path != "" {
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
	c.ReturnBool(true)
}

func forwardedType(c call) {
	m := c.module(0)
	if row := m.Image.ExportedType(c.token(1).RID()); row.Implementation.Table() == metadata.TableAssemblyRef {
		c.setType(2, m.FindType(row.Namespace, row.Name))
	} else {
		// The library adds nested types itself, and counts one that is left out as a failure.
		c.setType(2, findType(m, exportedPath(m.Image, c.token(1))))
	}
}

func exportedPath(img *metadata.Image, tok metadata.Token) (path []string) {
	for ; tok != 0 && len(path) <= int(img.Rows(metadata.TableExportedType)); tok = img.Enclosing(tok) {
		path = slices.Insert(path, 0, qualifiedName(img, tok))
	}
	return path
}

// typePath reads the name of a top-level type and those of the types nested in it.
func (c call) typePath(text func(native.Addr) string) []string {
	path := []string{text(c.Addr(1))}
	for _, name := range native.Slice[native.Addr](c.Addr(2), c.Int(3)) {
		path = append(path, text(name))
	}
	return path
}

func splitName(qualified string) (namespace, name string) {
	dot := strings.LastIndexByte(qualified, '.')
	if dot <= 0 {
		return "", qualified
	}
	return qualified[:dot], qualified[dot+1:]
}

func qualifiedName(img *metadata.Image, tok metadata.Token) string {
	namespace, name := img.TypeName(tok)
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// findType follows a path of names, outermost first. It returns nil if there is no such type.
func findType(m *types.Module, path []string) *types.Type {
	t := m.FindType(splitName(path[0]))
	for _, name := range path[1:] {
		if t != nil {
			t = cmp.Or(t.Nested("", name), t.Nested(splitName(name)))
		}
	}
	return t
}

// findTypeFolding is findType without regard to letter case.
func findTypeFolding(m *types.Module, path []string) (t *types.Type) {
	var outer metadata.Token
	for _, want := range path {
		var found metadata.Token
		for _, table := range []metadata.Table{metadata.TableTypeDef, metadata.TableExportedType} {
			for rid := range m.Image.AllRows(table).All() {
				tok := metadata.MakeToken(table, rid)
				if found == 0 && strings.EqualFold(qualifiedName(m.Image, tok), want) && m.Image.Enclosing(tok) == outer {
					found = tok
				}
			}
		}
		if found == 0 {
			return nil
		}
		if outer == 0 {
			t = m.FindType(m.Image.TypeName(found))
		} else {
			t = t.Nested(m.Image.TypeName(found))
		}
		m, outer = t.Module, t.Token
	}
	return t
}

// findResource returns the assembly that embeds a resource of m, or nil.
func findResource(m *types.Module, name string, hops int) (*types.Module, metadata.ManifestResource) {
	const maxHops = 16
	for rid := range m.Image.AllRows(metadata.TableManifestResource).All() {
		switch row := m.Image.ManifestResource(rid); {
		case row.Name != name:
		case row.Implementation.IsNil():
			return m, row
		case row.Implementation.Table() == metadata.TableAssemblyRef && hops < maxHops:
			return findResource(m.Reference(row.Implementation), name, hops+1)
		}
	}
	return nil, metadata.ManifestResource{}
}

func resourceData(c call) {
	if m, row := findResource(c.module(0), c.Addr(1).WideString(), 0); m != nil {
		data := m.Image.ResourceData(row.Offset)
		c.setInt(2, len(data))
		c.Return(cmp.Or(native.AddrOfBytes(data), c.cString("")))
	}
}

func resourceInfo(c call) {
	const embedded, inOtherAssembly, inManifestFile = 1, 2, 4
	switch m, _ := findResource(c.module(0), c.Addr(1).WideString(), 0); m {
	case nil:
		c.ReturnInt(-1)
	case c.module(0):
		c.ReturnInt(embedded | inManifestFile)
	default:
		c.setAssembly(2, m)
		c.ReturnInt(embedded | inManifestFile | inOtherAssembly)
	}
}

func resourceNames(c call) {
	img := c.module(0).Image
	var names []string
	for rid := range img.AllRows(metadata.TableManifestResource).All() {
		names = append(names, img.ManifestResource(rid).Name)
	}
	c.set(1, c.NewStrings(names))
}
