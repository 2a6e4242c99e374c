// Package host does what the dotnet command does for a program: it picks the
// class library, finds the assemblies that the program names, and calls Main.
package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/builtin"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// The values of Options.Framework that are not folders.
const (
	Auto    = "auto"
	Builtin = "builtin"
)

// Options says how to open a program.
type Options struct {
	Framework string
	JIT       vm.JITConfig
	Heap      heap.Config
	// Assemble, if set, lets IL text stand wherever an assembly can.
	Assemble func(path string) ([]byte, error)
}

// Program is an assembly in a runtime of its own.
type Program struct {
	Runtime *vm.Runtime
	Module  *types.Module

	path      string
	framework string // empty for the built-in core
	core      *metadata.Image
	images    images
	config    runtimeConfig
	catalog   catalog
}

// Open loads the assembly at path. Where there is no such file, path may be the
// name of one of the framework's.
func Open(path string, opts Options) (*Program, error) {
	p := &Program{path: path, images: images{assemble: opts.Assemble}}
	if err := p.load(opts); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// OpenImage finds an assembly as Open does, but needs no class library to read
// a file. The image stays mapped for good.
func OpenImage(path string, opts Options) (*metadata.Image, error) {
	p := &Program{path: path, images: images{assemble: opts.Assemble}}
	return p.openMain(opts.Framework)
}

func (p *Program) openMain(framework string) (*metadata.Image, error) {
	main, err := p.images.open(p.path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(p.path) == p.path && p.chooseFramework(framework, nil) == nil && p.framework != "" {
		inFramework := filepath.Join(p.framework, p.path)
		if main, _ := p.images.search(inFramework+".dll", inFramework); main != nil {
			return main, nil
		}
	}
	return main, err
}

func (p *Program) load(opts Options) (err error) {
	defer types.Catch(&err)
	main, err := p.openMain(opts.Framework)
	if err != nil {
		return err
	}
	if err := p.chooseFramework(opts.Framework, main); err != nil {
		return err
	}
	config := vm.Config{Find: p.find, JIT: opts.JIT, Heap: opts.Heap}
	if err := p.openCore(&config); err != nil {
		return err
	}
	if err := p.listAssemblies(); err != nil {
		return err
	}
	if filepath.Base(main.Name) == coreFile && p.framework != "" {
		main = p.core
	}
	if p.Runtime, err = vm.New(config); err != nil {
		return err
	}
	p.Runtime.OnClose(p.images.close)
	p.Module = p.Runtime.Loader.Add(main)
	return nil
}

func (p *Program) chooseFramework(choice string, main *metadata.Image) (err error) {
	switch choice {
	case Builtin:
	case Auto:
		p.framework, err = findFramework(installRoots()...)
		if err != nil && main != nil && !IsIL(p.path) && builtForDotnet(main) {
			return fmt.Errorf("to run %s ilk needs .NET %d, but %w: %s", p.path, frameworkMajor, err, installAdvice)
		}
		return nil
	default:
		p.framework, err = namedFramework(choice)
	}
	return err
}

// builtForDotnet tells the output of the SDK, which the built-in core cannot serve, from assembled IL.
func builtForDotnet(img *metadata.Image) bool {
	for rid := range img.AllRows(metadata.TableAssemblyRef).All() {
		if ref := img.AssemblyRef(rid); ref.Name == "System.Runtime" && ref.Version.Major > 0 {
			return true
		}
	}
	return false
}

func (p *Program) openCore(config *vm.Config) (err error) {
	if p.framework == "" {
		data, err := builtin.Assembly()
		if err == nil {
			p.core, err = p.images.copy(coreFile, data)
		}
		config.Core, config.Bindings, config.MissingHint = p.core, builtin.Bindings(), builtin.Hint
		return err
	}
	if p.core, err = p.images.open(filepath.Join(p.framework, coreFile)); err != nil {
		return err
	}
	if assembly, _ := p.core.Assembly(); assembly.Version.Major != frameworkMajor {
		return fmt.Errorf("ilk needs .NET %d, but %s has .NET %d", frameworkMajor, p.framework, assembly.Version.Major)
	}
	config.Core, config.Bindings, config.Unhandled = p.core, corelib.Bindings(), corelib.Unhandled
	return nil
}

// listAssemblies fills the catalog: the frameworks first, then what the program brings.
func (p *Program) listAssemblies() error {
	var deps dependencies
	if err := errors.Join(readManifest(p.path, ".runtimeconfig.json", &p.config), readManifest(p.path, ".deps.json", &deps)); err != nil {
		return err
	}
	p.catalog = catalog{}
	if p.framework != "" {
		p.catalog.addFolder(p.framework, ".dll")
		for _, wanted := range p.config.frameworks() {
			dir, err := besideFramework(p.framework, wanted)
			if err != nil {
				return fmt.Errorf("%s %w", p.path, err)
			}
			if dir != p.framework {
				p.catalog.addFolder(dir, ".dll")
			}
		}
	}
	dir, err := filepath.Abs(filepath.Dir(p.path))
	p.catalog.addDependencies(dir, &deps, p.versionOf)
	p.catalog.addFolder(dir, ".dll", ".exe", ".il")
	return err
}

func (p *Program) versionOf(path string) string {
	img, err := p.images.open(path)
	if err != nil {
		return ""
	}
	assembly, _ := img.Assembly()
	return assembly.Version.String()
}

func (p *Program) find(name string) (*metadata.Image, error) {
	if strings.EqualFold(name+".dll", coreFile) || p.framework == "" && builtin.StandsFor(name) {
		return p.core, nil
	}
	return p.images.search(p.catalog[strings.ToLower(name)])
}

// Close ends the program and releases its memory.
func (p *Program) Close() {
	if p.Runtime == nil {
		p.images.close()
		return
	}
	p.Runtime.Close()
}

// Run calls Main and waits for the program to end. The error is a
// *vm.ExitError if it ends in the ordinary way, whatever its exit code.
func (p *Program) Run(args []string, stdin, stdout, stderr *os.File) error {
	main, err := p.entryPoint()
	if err != nil {
		return err
	}
	if p.framework == "" {
		return p.Runtime.Run(func(t *vm.Thread) error { return builtin.RunMain(t, main, args, stdout, stderr) })
	}
	properties := map[string]string{"TRUSTED_PLATFORM_ASSEMBLIES": p.catalog.String(), "RUNTIME_IDENTIFIER": runtimeIDs[0]}
	for key, value := range p.config.RuntimeOptions.ConfigProperties {
		properties[key] = fmt.Sprint(value)
	}
	path, err := filepath.Abs(p.path)
	if err != nil {
		return err
	}
	corelib.Attach(p.Runtime, corelib.OSSystem(stdin, stdout, stderr))
	return p.Runtime.Run(func(t *vm.Thread) error { return corelib.RunMain(t, main, path, args, properties) })
}

func (p *Program) entryPoint() (main *types.Method, err error) {
	defer types.Catch(&err)
	token := p.Module.Image.EntryPoint
	if token.Table() != metadata.TableMethodDef {
		return nil, fmt.Errorf("%s is a library: it has no entry point", p.path)
	}
	main = p.Module.Method(token, types.Context{})
	known, sig := &p.Runtime.Loader.Known, main.Sig()
	takes := len(sig.Params) == 0 || len(sig.Params) == 1 && sig.Params[0] == known.String.Vector()
	gives := sig.Result == known.Void || sig.Result == known.Int32 || sig.Result == known.UInt32
	if !main.IsStatic() || main.IsOpen() || !takes || !gives {
		return nil, fmt.Errorf("%s: the entry point %s must be static and not generic, take nothing or a string[], and return void or an int", p.path, main)
	}
	return main, nil
}
