package reflection

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const loadContextClass = "System.Runtime.Loader.AssemblyLoadContext"

// A loadContext is the native side of an AssemblyLoadContext. Its native handle
// is its place in state.contexts, from 1.
type loadContext struct {
	handle    native.Addr // a GC handle to the object
	isDefault bool        // its assemblies are those that the loader knows by name
	byName    map[string]*types.Module
}

func bindLoading(b binder) {
	b.methods(loadContextClass, funcs{"IsTracingEnabled": returnsZero})
	b.imports("AssemblyNative_", funcs{
		"InitializeAssemblyLoadContext": func(c call) {
			c.locked(func(s *state) {
				s.contexts = append(s.contexts, &loadContext{handle: c.Addr(0), isDefault: c.Bool(1)})
				c.ReturnInt(len(s.contexts))
			})
		},
		"GetLoadContextForAssembly": func(c call) {
			if context := c.contextOf(c.module(0)); context != nil {
				c.Return(context.handle)
			}
		},
		// Assemblies stay, and so the strong handle that is passed keeps their context.
		"PrepareForAssemblyLoadContextRelease": returnsZero,

		"InternalLoad":     loadByName,
		"LoadFromPath":     loadFromPath,
		"LoadFromStream":   loadFromStream,
		"GetAssemblyCount": func(c call) { c.ReturnInt(len(c.Loader.Modules())) },
		"GetLoadedAssemblies": func(c call) {
			modules := c.Loader.Modules()
			c.set(0, c.newObjects("System.Reflection.Assembly", len(modules), func(i int) abi.Object { return c.objectsOf(modules[i]).assembly }))
		},
	})
	b.imports("", funcs{
		// These record and replay which methods a program compiles, which is only ever a hint.
		"MultiCoreJIT_InternalSetProfileRoot": returnsZero, "MultiCoreJIT_InternalStartProfile": returnsZero,

		"GetFileLoadExceptionMessage":       func(c call) { c.setString(1, "Could not load file or assembly '{0}'. {1}") },
		"FileLoadException_GetMessageForHR": messageForResult,
	})
}

func messageForResult(c call) {
	const fileNotFound = 0x80070002
	if code := uint32(c.Int(0)); code == fileNotFound {
		c.setString(1, "The system cannot find the file specified.\n")
	} else {
		c.setString(1, fmt.Sprintf("(0x%08X)", code))
	}
}

// customContext returns the context with a native handle, or nil for the default one.
func (c call) customContext(handle native.Addr) (context *loadContext) {
	c.locked(func(s *state) {
		if handle > 0 && int(handle) <= len(s.contexts) && !s.contexts[handle-1].isDefault {
			context = s.contexts[handle-1]
		}
	})
	return context
}

// contextOf returns the context that holds m, or nil for the default one.
func (c call) contextOf(m *types.Module) (context *loadContext) {
	c.locked(func(s *state) { context = s.owners[m] })
	return context
}

// nameParts mirrors NativeAssemblyNameParts.
type nameParts struct {
	name      native.Addr
	version   [4]uint16
	culture   native.Addr
	key       native.Addr
	keyLength int32
	flags     metadata.AssemblyFlags
}

// AssemblyNameAt reads a NativeAssemblyNameParts.
func AssemblyNameAt(at native.Addr) metadata.AssemblyRef {
	p := native.At[nameParts](at)
	name := metadata.AssemblyRef{
		Flags: p.flags, PublicKeyOrToken: p.key.Bytes(int(p.keyLength)),
		Version: metadata.Version{Major: p.version[0], Minor: p.version[1], Build: p.version[2], Revision: p.version[3]},
	}
	if p.name != 0 {
		name.Name = p.name.WideString()
	}
	if p.culture != 0 {
		name.Culture = p.culture.WideString()
	}
	return name
}

// A request names the assembly that is sought.
type request struct {
	name, culture string
	displayName   string
	requester     *types.Module // may be nil
	atLeast       [2]uint16     // the major and minor version
}

// requestFor takes a name whose version may be unspecified from any part on.
func requestFor(name metadata.AssemblyRef) request {
	const unspecified = 0xFFFF
	r := request{name: name.Name, culture: name.Culture}
	// What follows the name starts with the version, if there is one.
	version, rest, _ := strings.Cut(strings.TrimPrefix(types.DisplayName(name), name.Name), ", Culture=")
	if name.Version.Major == unspecified {
		version = ""
	} else if r.atLeast[0] = name.Version.Major; name.Version.Minor != unspecified {
		r.atLeast[1] = name.Version.Minor
	}
	r.displayName = name.Name + strings.ReplaceAll(version, ".65535", "") + ", Culture=" + rest
	return r
}

func loadByName(c call) {
	const requester, mark, throwIfMissing, givenContext, result = 1, 2, 3, 4, 5
	r := requestFor(AssemblyNameAt(c.Addr(0)))
	if r.name == "" {
		c.throwResource("System.ArgumentException", "Format_StringZeroLength")
	}
	if o := c.get(requester); o != 0 {
		r.requester = c.assemblyIn(o)
	} else if c.Addr(mark) != 0 && c.get(givenContext) == 0 {
		if m := c.markedMethod(mark); m != nil {
			r.requester = m.Owner.Module
		}
	}
	context := c.contextOf(r.requester)
	if o := c.get(givenContext); o != 0 {
		context = c.customContext(c.FieldOf(o, "_nativeAssemblyLoadContext").Load())
	}
	m := c.resolve(context, r)
	if m == nil && c.Bool(throwIfMissing) {
		message := "Could not load file or assembly '" + r.displayName + "'. The system cannot find the file specified.\n"
		c.throwForFile("System.IO.FileNotFoundException", message, r.displayName)
	}
	c.setAssembly(result, m)
}

func (c call) throwForFile(class, message, file string) {
	text := c.Loader.Known.String
	c.ThrowObject(c.Construct(c.CoreType(class).FindMethod(".ctor", text, text), c.FrozenString(message), c.FrozenString(file)))
}

func contextKey(name, culture string) string { return strings.ToLower(name + "," + culture) }

func (c call) defaultContext() (context *loadContext) {
	handle := c.FieldOf(c.Invoke(c.CoreMethod(loadContextClass, "get_Default", 0)), "_nativeAssemblyLoadContext").Load()
	c.locked(func(s *state) { context = s.contexts[handle-1] })
	return context
}

// loadFromPath has the library read the file, so that a guest reaches only what it was granted.
func loadFromPath(c call) {
	path := c.Addr(1).WideString()
	if c.Invoke(c.CoreMethod("System.IO.File", "Exists", 1), c.NewString(path)) == 0 {
		c.throwForFile("System.IO.FileNotFoundException",
			"Could not load file or assembly '"+path+"'. The system cannot find the file specified.\n", path)
	}
	data := c.Invoke(c.CoreMethod("System.IO.File", "ReadAllBytes", 1), c.NewString(path))
	c.setAssembly(3, c.addImage(c.customContext(c.Addr(0)), path, bytesIn(data)))
}

func loadFromStream(c call) {
	m := c.addImage(c.customContext(c.Addr(0)), "", c.Addr(1).Bytes(c.Int(2)))
	if size := c.Int(4); size > 0 {
		symbols := c.Data(size, 8).Bytes(size)
		copy(symbols, c.Addr(3).Bytes(size))
		c.locked(func(s *state) { put(&s.symbols, m, symbols) })
	}
	c.setAssembly(5, m)
}

// GivenSymbols returns the PDB that was loaded from memory along with m, or nil.
func GivenSymbols(c *vm.Call, m *types.Module) (symbols []byte) {
	call{c}.locked(func(s *state) { symbols = s.symbols[m] })
	return symbols
}

// CopyImage parses a copy of data that lasts as long as the runtime, or throws.
func CopyImage(c *vm.Call, path string, data []byte) *metadata.Image {
	copied := c.Data(len(data), native.PageBytes).Bytes(len(data))
	copy(copied, data)
	img, err := metadata.Parse(path, copied)
	if err != nil {
		c.ThrowError(err)
	}
	return img
}

// addImage loads a copy of an assembly into a context, unless that has one of the same name.
func (c call) addImage(context *loadContext, path string, data []byte) *types.Module {
	img := CopyImage(c.Call, path, data)
	assembly, ok := img.Assembly()
	if !ok {
		img.Failf("it has no assembly manifest")
	}
	var m *types.Module
	if context == nil && assembly.Culture == "" {
		if try(func() { m = c.Loader.Load(assembly.Name) }) != nil {
			m = c.Loader.Add(img)
		}
	} else {
		holder := context
		if holder == nil {
			holder = c.defaultContext()
		}
		c.locked(func(s *state) {
			m = remember(&holder.byName, contextKey(assembly.Name, assembly.Culture), func() *types.Module { return c.Loader.AddPrivate(img) })
			put(&s.owners, m, context)
		})
	}
	if m.Image == img {
		c.bindReferences(context, m)
		c.announce(m)
		c.Initialize(m.GlobalType())
	} else if loaded, _ := m.Image.Assembly(); m.Image.Module().Mvid != img.Module().Mvid && (context != nil || loaded.Version != assembly.Version) {
		c.throwForFile("System.IO.FileLoadException", "Assembly with same name is already loaded", m.FullName())
	}
	return m
}

// Adopt makes m, which no name leads to, belong to an AssemblyLoadContext, and tells the listeners.
func Adopt(caller *vm.Call, contextObject abi.Object, m *types.Module) {
	c := call{caller}
	context := c.customContext(c.FieldOf(contextObject, "_nativeAssemblyLoadContext").Load())
	c.locked(func(s *state) { put(&s.owners, m, context) })
	c.announce(m)
}

// announce raises AppDomain.AssemblyLoad.
func (c call) announce(m *types.Module) {
	c.Invoke(c.CoreMethod(loadContextClass, "OnAssemblyLoad", 1), c.objectsOf(m).assembly)
}
