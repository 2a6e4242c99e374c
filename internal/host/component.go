package host

import (
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An importer supplies functions of native libraries, or returns nil.
type importer = func(library, entryPoint string, m *types.Method) vm.Func

// withHostPolicy adds what AssemblyDependencyResolver asks of the dotnet command. Others may be nil.
func withHostPolicy(others importer) importer {
	return func(library, entryPoint string, m *types.Method) vm.Func {
		switch {
		case library == "libhostpolicy" && entryPoint == "corehost_set_error_writer":
			return func(*vm.Call) {} // resolveComponent throws instead
		case library == "libhostpolicy" && entryPoint == "corehost_resolve_component_dependencies":
			return resolveComponent
		case others != nil:
			return others(library, entryPoint, m)
		}
		return nil
	}
}

// resolveComponent passes a callback the assemblies of a plug-in, and its folders for native libraries and resources.
func resolveComponent(c *vm.Call) {
	system, name := posix.SystemOf(c.Guest), c.Addr(0).CString()
	if !path.IsAbs(name) {
		name = path.Join(posix.WorkingDirectory(c.Guest), name)
	}
	var component File
	var assemblies catalog
	var nativeFolders string
	var err error
	c.Blocking(func() {
		component = grantedFiles{system.Files}.target(name)
		assemblies, nativeFolders, err = componentFiles(component)
	})
	if err != nil {
		c.Throw("System.InvalidOperationException", "Dependency resolution failed for component %s: %v", name, err)
	}
	folder, pointer := c.CString(component.dir().location()+"/"), c.Loader.Known.IntPtr
	c.InvokeAt(c.Addr(1), c.Loader.NewSignature(nil, nil, pointer, pointer, pointer).Call(), c.CString(assemblies.String()), c.CString(nativeFolders), folder)
}

// componentFiles lists what the deps.json names or, without one, the whole folder.
func componentFiles(component File) (assemblies catalog, nativeFolders string, err error) {
	if !component.exists() {
		return nil, "", fmt.Errorf("there is no file %s", component.location())
	}
	app := application{file: component}
	if err := readManifest(component.withSuffix(".deps.json"), &app.deps); err != nil {
		return nil, "", err
	}
	assemblies = catalog{}
	assemblies.addAssets(app.assets(managedAsset), nil)
	if app.deps.Targets == nil {
		assemblies.addFolder(component.dir(), ".dll", ".exe")
	}
	return assemblies, app.nativeSearchPath(), nil
}

// grantedFiles is the part of the file system that the guest may see.
type grantedFiles struct{ files posix.FileSystem }

func (g grantedFiles) Open(name string) (fs.File, error) {
	if g.files == nil {
		return nil, fs.ErrPermission
	}
	return g.files.OpenFile(path.Join("/", name), os.O_RDONLY, 0)
}

// target returns the file that an absolute name leads to, beside which its companions are.
func (g grantedFiles) target(name string) File {
	if g.files != nil {
		name = posix.ResolveLinks(g.files, name)
	}
	return File{g, path.Clean(name)[1:]}
}
