package host

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/builtin"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Program is an assembly that was loaded by its file, not by a reference.
type Program struct {
	*Host
	Module *types.Module

	*application
	frameworks []File // besides the core's
}

// Open loads an assembly into a runtime of its own. Where there is no such file,
// its path may be the name of one of the framework's.
func Open(file File, opts Options) (*Program, error) {
	app, err := describe(file, opts.Launch)
	if err != nil {
		return nil, err
	}
	h, err := newFor(app, opts)
	if err != nil {
		return nil, err
	}
	h.Runtime.UseSettings(app.collectorSettings())
	app.file = h.locate(app.file)
	p, err := h.load(app)
	if err != nil {
		h.Runtime.Close()
		return nil, err
	}
	if app.deps.Targets == nil {
		p.addNeighbours()
	}
	return p, nil
}

// OpenImage finds an assembly as Open does, but needs no class library to read
// a file. The image stays mapped for good.
func OpenImage(file File, opts Options) (*metadata.Image, error) {
	h := &Host{images: images{assemble: opts.Assemble}}
	if err := h.chooseFramework(&application{}, opts); err != nil {
		return nil, err
	}
	return h.images.open(h.locate(file))
}

func (h *Host) locate(file File) File {
	named := h.framework.join(strings.TrimSuffix(file.Path, ".dll") + ".dll")
	if !h.usesBuiltin() && filepath.Base(file.Path) == file.Path && !file.exists() && named.exists() {
		return named
	}
	return file
}

// listAssemblies adds to the catalog the frameworks that the program names, then what it brings.
func (p *Program) listAssemblies() error {
	if !p.usesBuiltin() {
		if err := p.findFrameworks(p.wantedFrameworks()); err != nil {
			return fmt.Errorf("%s %w", p.file.Path, err)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, dir := range p.frameworks {
		p.catalog.addFolder(dir, ".dll")
	}
	p.catalog.addAssets(p.assets(managedAsset), p.versioner())
	p.catalog.addFile(p.file.anchored())
	p.folders = append(p.folders, p.file.anchored().dir())
	return nil
}

// findFrameworks finds the frameworks that are wanted, and those that they want in turn.
func (p *Program) findFrameworks(list []frameworkReference) error {
	for _, wanted := range list {
		dir, err := besideFramework(p.framework, wanted)
		if err != nil {
			return err
		}
		if dir.Path == p.framework.Path || slices.ContainsFunc(p.frameworks, func(f File) bool { return f.Path == dir.Path }) {
			continue
		}
		p.frameworks = append(p.frameworks, dir)
		var config runtimeConfig
		if err := readManifest(dir.join(wanted.Name+".runtimeconfig.json"), &config); err != nil {
			return err
		}
		if err := p.findFrameworks(config.frameworks()); err != nil {
			return err
		}
	}
	return nil
}

// addNeighbours lets references find any assembly in the program's folder.
func (p *Program) addNeighbours() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catalog.addFolder(p.file.anchored().dir(), ".dll", ".exe", ".il")
}

// versioner returns a function that gives the versions of a framework's file.
// Only a name that the program has too makes it read the framework's deps.json.
func (p *Program) versioner() func(File) asset {
	byFolder := map[string]catalog{}
	return func(file File) asset {
		dir := file.dir()
		if byFolder[dir.Path] == nil {
			framework := application{file: file}
			_ = readManifest(frameworkDeps(dir), &framework.deps) // the image still has the assembly's version
			byFolder[dir.Path] = catalog{}
			byFolder[dir.Path].addAssets(framework.assets(managedAsset), nil)
		}
		listed := byFolder[dir.Path][catalogKey(file.Path)].asset
		if listed.AssemblyVersion == "" {
			listed.AssemblyVersion = p.assemblyVersion(file)
		}
		return listed
	}
}

func (p *Program) assemblyVersion(file File) string {
	img, err := p.images.open(file)
	if err != nil {
		return ""
	}
	assembly, _ := img.Assembly()
	return assembly.Version.String()
}

// Close ends the program and releases its memory.
func (p *Program) Close() { p.Runtime.Close() }

// Run calls Main on a new thread and waits for the program to end. The error is
// a *vm.ExitError if it ends in the ordinary way, whatever its exit code.
func (p *Program) Run(args []string, system corelib.System) error {
	main, err := p.EntryPoint()
	if err != nil {
		return err
	}
	properties := p.properties(system)
	mainStack, otherStacks := p.stacks()
	return p.Runtime.Run(mainStack, func(t *vm.Thread) error {
		p.StartLibrary(t, system, properties)
		if !p.usesBuiltin() {
			threading.SetUsualStack(t, otherStacks)
		}
		return p.RunMain(t, main, args)
	})
}

// RunMain runs the program on t. It returns the *vm.ExitError with which the runtime should end.
func (p *Program) RunMain(t *vm.Thread, main *types.Method, args []string) error {
	if p.usesBuiltin() {
		return builtin.RunMain(t, main, args)
	}
	command := p.images.embedding.name(p.file)
	if packed, ok := p.file.FS.(*Pack); ok {
		command = packed.executable // which can be run again, unlike the assembly
	}
	return corelib.RunMain(t, main, command, args)
}

// EntryPoint returns the program's Main.
func (p *Program) EntryPoint() (main *types.Method, err error) {
	defer types.Catch(&err)
	token := p.Module.Image.EntryPoint
	if token.Table() != metadata.TableMethodDef {
		return nil, fmt.Errorf("%s is a library: it has no entry point", p.file.Path)
	}
	main = p.Module.Method(token, types.Context{})
	known, sig := &p.Runtime.Loader.Known, main.Sig()
	takes := len(sig.Params) == 0 || len(sig.Params) == 1 && sig.Params[0] == known.String.Vector()
	gives := sig.Result == known.Void || sig.Result == known.Int32 || sig.Result == known.UInt32
	if !main.IsStatic() || main.IsOpen() || !takes || !gives {
		return nil, fmt.Errorf("%s: the entry point %s must be static and not generic, take nothing or a string[], and return void or an int", p.file.Path, main)
	}
	return main, nil
}
