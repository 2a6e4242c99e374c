package interop

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const (
	nativeLibraryClass = interopServices + ".NativeLibrary"
	loadContextClass   = "System.Runtime.Loader.AssemblyLoadContext"

	rtldLazy   = 0x001
	rtldGlobal = 0x100
)

func bindLibraries(b *vm.Bindings) {
	b.Import("NativeLibrary_LoadFromPath", func(c *vm.Call) {
		s := &search{Thread: c.Thread, name: c.Addr(0).WideString()}
		c.Return(s.result(s.open(s.name), c.Bool(1)))
	})
	b.Import("NativeLibrary_LoadByName", func(c *vm.Call) {
		s := newSearch(c.Thread, c.Addr(0).WideString(), c.Part(1, 0).Load())
		if c.Bool(2) {
			s.paths = searchPaths{true, uint32(c.Int(3))}
		} else {
			s.paths = declaredPaths(c.Loader.ModuleByID(int(c.Part(1, 1))).Image, assemblyToken)
		}
		c.Return(s.result(s.first(s.askContext, s.probe, s.raiseEvent), c.Bool(4)))
	})
	b.Import("NativeLibrary_GetSymbol", func(c *vm.Call) {
		name := c.Addr(1).WideString()
		address := symbol(c.Thread, c.Addr(0), name)
		if address == 0 && c.Bool(2) {
			c.Throw("System.EntryPointNotFoundException", "Unable to find an entry point named '%s' in shared library.", name)
		}
		c.Return(address)
	})
	b.Import("NativeLibrary_FreeLib", func(c *vm.Call) {
		if c.Linker() == nil || int32(c.CallC("dlclose", c.Addr(0), 0)) != 0 {
			c.Throw("System.InvalidOperationException", "")
		}
	})
	b.Import("SystemNative_GetDefaultSearchOrderPseudoHandle", func(c *vm.Call) {
		if c.Linker() == nil {
			c.Throw("System.DllNotFoundException", "Unable to open the main program: %s", notGranted)
		}
		c.Return(mainProgram(c.Thread))
	})
}

const notGranted = "this runtime may not load native libraries. Its host has not granted them, or is linked statically."

// cText returns NUL-terminated text that stays put until the guest is resumed.
func cText(t *vm.Thread, text string) native.Addr {
	at := abi.Elements(t.NewBytes([]byte(text + "\x00")))
	t.Pin(at)
	return at
}

func symbol(t *vm.Thread, library native.Addr, name string) native.Addr {
	if t.Linker() == nil {
		return 0
	}
	return t.CallC("dlsym", library, cText(t, name))
}

// mainProgram returns the handle that searches all global libraries. As under
// dotnet, libm is one of those, which libraries that forgot to name it rely on.
func mainProgram(t *vm.Thread) native.Addr {
	main := &vm.State[state](t.Guest).mainProgram
	if main.Load() == 0 {
		t.CallC("dlopen", cText(t, "libm.so.6"), rtldLazy|rtldGlobal)
		main.Store(uintptr(t.CallC("dlopen", 0, rtldLazy)))
	}
	return native.Addr(main.Load())
}

// findImport returns the function that a DllImport names, and leaves errno as it was.
func findImport(t *vm.Thread, m *types.Method) native.Addr {
	errno, img := t.Errno(), m.Owner.Module.Image
	row, _ := img.ImplMapOf(m.Token)
	if t.Linker() == nil { // perhaps the host meant to register the function
		t.Throw("System.DllNotFoundException", "Unable to load shared library '%s' for '%s': %s", row.Library, row.Name, notGranted)
	}
	assembly := t.InvokeVirtual(t.CoreMethod("System.Type", "get_Assembly", 0), t.TypeObject(m.Owner).Addr)
	s := newSearch(t, row.Library, assembly)
	s.paths = cmp.Or(declaredPaths(img, m.Token), declaredPaths(img, assemblyToken))
	library := s.result(s.first(s.askResolver, s.askContext, s.probeOnce, s.raiseEvent), true)
	address := symbol(t, library, row.Name)
	if address == 0 {
		t.Throw("System.EntryPointNotFoundException", "Unable to find an entry point named '%s' in shared library '%s'.", row.Name, row.Library)
	}
	t.SetErrno(errno)
	return address
}

// searchPaths is a DllImportSearchPath that may be missing.
type searchPaths struct {
	given bool
	flags uint32
}

const assemblyDirectory = 2

func declaredPaths(img *metadata.Image, parent metadata.Token) searchPaths {
	attribute, ok := img.FindAttribute(parent, interopServices, "DefaultDllImportSearchPathsAttribute")
	if !ok {
		return searchPaths{}
	}
	return searchPaths{true, img.Arguments(attribute).Uint32()}
}

// A search looks for one library on behalf of an assembly. Each way to find it returns a handle, or 0.
type search struct {
	*vm.Thread
	name     string
	assembly abi.Object
	paths    searchPaths
	failures string // what the system's loader said
}

func newSearch(t *vm.Thread, name string, assembly abi.Object) *search {
	s := &search{Thread: t, name: name, assembly: assembly}
	t.Keep(&s.assembly)
	return s
}

func (s *search) first(ways ...func() native.Addr) native.Addr {
	for _, find := range ways {
		if library := find(); library != 0 {
			return library
		}
	}
	return 0
}

func (s *search) result(library native.Addr, required bool) native.Addr {
	switch {
	case library != 0 || !required:
	case s.Linker() == nil:
		s.Throw("System.DllNotFoundException", "Unable to load shared library '%s': %s", s.name, notGranted)
	default:
		s.Throw("System.DllNotFoundException", "Unable to load shared library '%s' or one of its dependencies. "+
			"In order to help diagnose loading problems, consider using a tool like strace. "+
			"If you're using glibc, consider setting the LD_DEBUG environment variable: \n%s", s.name, s.failures)
	}
	return library
}

func (s *search) askResolver() native.Addr {
	name, flags := s.NewString(s.name), s.paths.flags
	if !s.paths.given {
		flags = assemblyDirectory
	}
	return s.Invoke(s.CoreMethod(nativeLibraryClass, "LoadLibraryCallbackStub", 4), name, s.assembly, vm.Bool(s.paths.given), native.Addr(flags))
}

// inContext returns the assembly's load context, and the library's name as a string.
func (s *search) inContext() (context, name abi.Object) {
	name = s.NewString(s.name)
	s.Keep(&name)
	context = s.Invoke(s.CoreMethod(loadContextClass, "GetLoadContext", 1), s.assembly)
	return context, name
}

func (s *search) askContext() native.Addr {
	context, name := s.inContext()
	return s.InvokeVirtual(s.CoreMethod(loadContextClass, "LoadUnmanagedDll", 1), context, name)
}

func (s *search) raiseEvent() native.Addr {
	context, name := s.inContext()
	return s.Invoke(s.CoreMethod(loadContextClass, "GetResolvedUnmanagedDll", 2), context, s.assembly, name)
}

// probeOnce remembers what a name led to, for the other imports of the same library.
func (s *search) probeOnce() native.Addr {
	found := &vm.State[state](s.Guest).libraries
	if library, ok := found.Load(s.name); ok {
		return library.(native.Addr)
	}
	library := s.probe()
	if library != 0 {
		found.Store(strings.Clone(s.name), library) // its assembly may be unloaded
	}
	return library
}

func (s *search) property(name string) string {
	return s.textOf(s.Invoke(s.CoreMethod("System.AppContext", "GetData", 1), s.NewString(name)))
}

// probe tries each spelling of the name in the host's folders, beside the assembly, and wherever the system looks.
func (s *search) probe() native.Addr {
	if path.IsAbs(s.name) {
		return s.open(s.name)
	}
	var folders []string
	for folder := range strings.SplitSeq(s.property("NATIVE_DLL_SEARCH_DIRECTORIES"), ":") {
		if path.IsAbs(folder) {
			folders = append(folders, strings.TrimSuffix(folder, "/")+"/")
		}
	}
	if !s.paths.given || s.paths.flags&assemblyDirectory != 0 {
		location := s.InvokeVirtual(s.CoreMethod("System.Reflection.Assembly", "get_Location", 0), s.assembly)
		if folder, _ := path.Split(s.textOf(location)); folder != "" {
			folders = append(folders, folder)
		}
	}
	if s.paths != (searchPaths{true, assemblyDirectory}) {
		folders = append(folders, "")
	}
	for _, name := range spellings(s.name) {
		for _, folder := range folders {
			if library := s.open(folder + name); library != 0 {
				return library
			}
		}
	}
	return 0
}

// textOf takes anything but a string for an empty one.
func (s *search) textOf(o abi.Object) string {
	if o == 0 || s.TypeOf(o) != s.Loader.Known.String {
		return ""
	}
	return vm.GoString(o)
}

// spellings adds "lib" and ".so" to a name, the likeliest first.
func spellings(name string) (all []string) {
	suffixes := []string{".so", ""}
	if _, rest, ok := strings.Cut(name, ".so"); ok && (rest == "" || rest[0] == '.') {
		slices.Reverse(suffixes)
	}
	for _, suffix := range suffixes {
		all = append(all, name+suffix)
		if !strings.Contains(name, "/") {
			all = append(all, "lib"+name+suffix)
		}
	}
	return all
}

// runtimeLibraries are the parts of .NET that ilk stands in for, besides those that vm.IsFrameworkLibrary knows.
var runtimeLibraries = []string{"libcoreclr.so", "libclrjit.so", "libclrgc.so", "libhostpolicy.so"}

func (s *search) open(file string) native.Addr {
	if s.Linker() == nil {
		return 0
	}
	switch file {
	case "libc":
		file = "libc.so.6"
	case "libhostfxr.so": // dotnet has loaded it, so there its name is enough
		file = cmp.Or(s.property("HOSTFXR_PATH"), file)
	}
	failure := file + ": ilk does not load .NET's own native libraries\n"
	if base := path.Base(file); !vm.IsFrameworkLibrary(base) && !slices.Contains(runtimeLibraries, base) {
		mainProgram(s.Thread)
		explain := s.Linker().Function("dlerror") // looking it up later would clear the error
		if library := s.CallC("dlopen", cText(s.Thread, file), rtldLazy); library != 0 {
			return library
		}
		failure = s.Linker().Call(explain).CString() + "\n"
	}
	if !strings.Contains(s.failures, failure) {
		s.failures += failure
	}
	return 0
}
