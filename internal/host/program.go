package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/builtin"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Program is an assembly that was loaded by its file, not by a reference.
type Program struct {
	*Host
	Module *types.Module

	file   File
	config runtimeConfig
}

// Open loads an assembly into a runtime of its own. Where there is no such file,
// its path may be the name of one of the framework's.
func Open(file File, opts Options) (*Program, error) {
	h, err := New(opts)
	if err != nil {
		return nil, err
	}
	p, err := h.Load(file)
	if err != nil {
		h.Runtime.Close()
		return nil, err
	}
	return p, nil
}

// OpenImage finds an assembly as Open does, but needs no class library to read
// a file. The image stays mapped for good.
func OpenImage(file File, opts Options) (*metadata.Image, error) {
	h := &Host{images: images{assemble: opts.Assemble}}
	if err := h.chooseFramework(opts); err != nil {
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
	var deps dependencies
	if err := errors.Join(readManifest(p.file, ".runtimeconfig.json", &p.config), readManifest(p.file, ".deps.json", &deps)); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, wanted := range p.config.frameworks() {
		if p.usesBuiltin() {
			break
		}
		dir, err := besideFramework(p.framework, wanted)
		if err != nil {
			return fmt.Errorf("%s %w", p.file.Path, err)
		}
		if dir.Path != p.framework.Path {
			p.catalog.addFolder(dir, ".dll")
		}
	}
	p.catalog.addDependencies(p.file.dir(), &deps, p.versionOf)
	p.catalog.addFolder(p.file.dir(), ".dll", ".exe", ".il")
	return nil
}

func (p *Program) versionOf(file File) string {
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
	frameworkDeps := p.framework.join(coreFramework + ".deps.json").location()
	properties := map[string]string{
		"APP_CONTEXT_DEPS_FILES":      p.file.withSuffix(".deps.json").location() + ";" + frameworkDeps,
		"FX_DEPS_FILE":                frameworkDeps,
		"TRUSTED_PLATFORM_ASSEMBLIES": p.catalog.String(),
		"APP_CONTEXT_BASE_DIRECTORY":  strings.TrimSuffix(p.file.dir().location(), "/") + "/",
	}
	for key, value := range p.config.RuntimeOptions.ConfigProperties {
		properties[key] = fmt.Sprint(value)
	}
	return p.Runtime.Run(func(t *vm.Thread) error {
		p.StartLibrary(t, system, properties)
		return p.RunMain(t, main, args)
	})
}

// RunMain runs the program on t. It returns the *vm.ExitError with which the runtime should end.
func (p *Program) RunMain(t *vm.Thread, main *types.Method, args []string) error {
	if p.usesBuiltin() {
		return builtin.RunMain(t, main, args)
	}
	return corelib.RunMain(t, main, p.file.location(), args)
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
