// Package host does what the dotnet command does for a program: it picks the
// class library, finds the assemblies that the program names, and calls Main.
package host

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/builtin"
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/gpulib"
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

// Options says how to make a runtime.
type Options struct {
	// Framework is Auto, Builtin or a folder. FrameworkFS, if set, holds the framework instead.
	Framework   string
	FrameworkFS fs.FS

	// Cache, if it has stores, keeps compiled code. The host fills in its Finder.
	Cache codecache.Config
	// Launch is for Open alone.
	Launch Launch
	// Embedding, if set, must be new.
	Embedding *Embedding

	JIT    vm.JITConfig
	Heap   heap.Config
	Limits vm.Limits
	Import func(library, entryPoint string, m *types.Method) vm.Func
	// Assemble, if set, lets IL text stand wherever an assembly can.
	Assemble func(path string) ([]byte, error)
}

// Host is a runtime and the places where its assemblies are.
type Host struct {
	Runtime *vm.Runtime

	framework File  // zero for the built-in core
	missing   error // why no framework was found, if one was looked for
	// ownsFramework is set if the framework lies among the program's own files.
	ownsFramework bool
	core          *metadata.Image
	images        images

	mu      sync.Mutex
	catalog catalog
	folders []File // of the programs, where their satellites are
}

// New makes a runtime that holds only the core library.
func New(opts Options) (*Host, error) { return newFor(&application{}, opts) }

func newFor(app *application, opts Options) (*Host, error) {
	if opts.Framework != Builtin {
		go corelib.Bindings() // they take about as long to list as the library takes to find
	}
	h := &Host{images: images{assemble: opts.Assemble, embedding: opts.Embedding}, catalog: catalog{}}
	config := vm.Config{Find: h.find, JIT: opts.JIT, Heap: opts.Heap, Limits: opts.Limits, Import: opts.Import}
	err := h.chooseFramework(app, opts)
	if opts.Embedding != nil {
		opts.Embedding.init(h.framework)
	}
	if err == nil {
		err = h.openCore(&config)
	}
	if err == nil {
		h.Runtime, err = vm.New(config)
	}
	if err != nil {
		h.images.close()
		return nil, err
	}
	opts.Cache.Finder = h
	h.Runtime.UseCache(opts.Cache)
	h.Runtime.OnClose(h.images.close)
	if !h.usesBuiltin() {
		h.catalog.addFolder(h.framework, ".dll") // only now, while the cache hashes the core library
	}
	return h, nil
}

func (h *Host) usesBuiltin() bool { return h.framework.Path == "" }

func (h *Host) chooseFramework(app *application, opts Options) (err error) {
	_, packed := opts.FrameworkFS.(*Pack)
	auto := cmp.Or(opts.Framework, Auto) == Auto
	switch {
	case packed:
		h.framework = File{opts.FrameworkFS, "."}
	case opts.FrameworkFS != nil:
		h.framework, err = namedFramework(app.core(), File{frameworkFS{opts.FrameworkFS}, "."})
	case auto && app.selfContained():
		h.framework, h.ownsFramework = app.file.dir(), true
	case auto:
		h.framework, h.missing = findFramework(app.core(), installRoots()...)
	case opts.Framework != Builtin:
		h.framework, err = namedFramework(app.core(), File{Path: opts.Framework})
	}
	h.framework = h.framework.anchored()
	return err
}

func (h *Host) openCore(config *vm.Config) (err error) {
	defer types.Catch(&err)
	if h.usesBuiltin() {
		data, err := builtin.Assembly()
		if err == nil {
			h.core, err = h.images.copy(coreFile, data)
		}
		config.Core, config.Bindings, config.MissingHint = h.core, builtin.Bindings(), builtin.Hint
		return err
	}
	if h.core, err = h.images.open(h.framework.join(coreFile)); err != nil {
		return err
	}
	if assembly, _ := h.core.Assembly(); assembly.Version.Major != frameworkMajor {
		return fmt.Errorf("ilk needs .NET %d, but %s has .NET %d", frameworkMajor, h.framework.Path, assembly.Version.Major)
	}
	config.Core, config.Bindings, config.Unhandled = h.core, corelib.Bindings(), corelib.Unhandled
	config.FirstChance, config.Import = corelib.FirstChance, withHostPolicy(config.Import)
	return nil
}

func (h *Host) find(name string) (*metadata.Image, error) {
	if strings.EqualFold(name+".dll", coreFile) || h.usesBuiltin() && builtin.StandsFor(name) {
		return h.core, nil
	}
	if strings.EqualFold(name, gpulib.Name) {
		data, err := gpulib.Assembly()
		if err != nil {
			return nil, err
		}
		return h.images.copy(gpulib.Name, data)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	known, ok := h.catalog[strings.ToLower(name)]
	if !ok || known.image != nil {
		return known.image, nil
	}
	var err error
	known.image, err = h.images.open(known.File)
	h.catalog[strings.ToLower(name)] = known
	return known.image, h.images.embedding.hide(known.File, err)
}

// Peek opens the assembly that a reference would lead to, if that is part of a framework.
// A program may replace any other file before its first use.
func (h *Host) Peek(name string) *metadata.Image {
	h.mu.Lock()
	known, ok := h.catalog[strings.ToLower(name)]
	h.mu.Unlock()
	installed := ok && !h.ownsFramework && h.inFrameworkFolder(h.images.embedding.name(known.File))
	if !installed && !known.inRuntimePack {
		return nil
	}
	img, _ := h.find(name) // loading it will report the error
	return img
}

// InFramework reports whether an image is precompiled, and lies with a framework.
func (h *Host) InFramework(img *metadata.Image) bool {
	return img.ReadyToRun && h.inFrameworkFolder(img.Name)
}

func (h *Host) inFrameworkFolder(path string) bool {
	return sameInstallation(File{Path: path}.dir(), File{Path: h.core.Name}.dir())
}

// sameInstallation reports whether dir is the core framework's folder, or that of a framework beside it.
func sameInstallation(dir, core File) bool {
	return dir == core || dir.dir().dir() == core.dir().dir() && isVersion(filepath.Base(dir.Path))
}

// Load adds an assembly, and lets references find those that come with it or lie beside it.
func (h *Host) Load(file File) (*Program, error) {
	app, err := describe(h.locate(file), Launch{})
	if err != nil {
		return nil, err
	}
	p, err := h.load(app)
	if err != nil {
		return nil, err
	}
	p.addNeighbours()
	if h.images.embedding != nil {
		h.copyReferences(p.Module.Image)
	}
	return p, nil
}

func (h *Host) load(app *application) (*Program, error) {
	img, err := h.images.open(app.file)
	if err != nil {
		return nil, err
	}
	p, err := h.add(app, img)
	if err != nil {
		return nil, err
	}
	if h.images.embedding == nil { // which names it, and may have shared it by now
		img.Name = app.file.location()
	}
	return p, p.listAssemblies()
}

// LoadBytes adds an assembly that has no file.
func (h *Host) LoadBytes(data []byte) (*Program, error) {
	const name = "the assembly"
	img, err := h.images.openBytes(name, data)
	if err != nil {
		return nil, err
	}
	return h.add(&application{file: File{Path: name}}, img)
}

func (h *Host) add(app *application, img *metadata.Image) (_ *Program, err error) {
	defer types.Catch(&err)
	file := app.file
	if h.missing != nil && !IsIL(file.Path) && builtForDotnet(img) {
		return nil, fmt.Errorf("to run %s ilk needs .NET %d, but %w: %s", file.Path, frameworkMajor, h.missing, installAdvice)
	}
	if assembly, _ := img.Assembly(); assembly.Name+".dll" == coreFile && !h.usesBuiltin() {
		img = h.core
	}
	return &Program{Host: h, Module: h.Runtime.Loader.Add(img), application: app}, nil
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

// StartLibrary gives the runtime its outside world, and starts the class library on its first thread.
func (h *Host) StartLibrary(t *vm.Thread, system corelib.System, properties map[string]string) {
	if h.usesBuiltin() {
		builtin.Attach(h.Runtime.Guest, system.Stdout, system.Stderr)
		return
	}
	corelib.Attach(h.Runtime.Guest, system)
	reflection.Attach(h.Runtime.Guest, companions{h})
	properties["RUNTIME_IDENTIFIER"] = runtimeIDs[0]
	corelib.Start(t, properties)
}

// Adopt readies a thread through which the host calls in.
func (h *Host) Adopt(t *vm.Thread) {
	if !h.usesBuiltin() {
		threading.AdoptHost(t)
	}
}
