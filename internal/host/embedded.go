package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/source"
)

// Embedding is for a runtime inside another program, which may outlive any file and keeps
// its paths to itself. All but the framework's assemblies are copied, and each is opened only once.
type Embedding struct {
	// Files are those that the guest sees, if any. It is told an assembly's real path only if it is among them.
	Files posix.FileSystem

	framework File
	mu        sync.Mutex
	mapped    map[string]*metadata.Image // by path
	copies    map[content]*metadata.Image
	symbols   map[*metadata.Image][]byte
}

func (e *Embedding) init(framework File) {
	e.framework, e.mapped = framework, map[string]*metadata.Image{}
	e.copies, e.symbols = map[content]*metadata.Image{}, map[*metadata.Image][]byte{}
}

func (e *Embedding) inFramework(file File) bool {
	switch file.FS.(type) {
	case frameworkFS, *Pack:
		return true
	case nil:
		return e.framework.FS == nil && e.framework.Path != "" && sameInstallation(file.anchored().dir(), e.framework)
	}
	return false
}

// name returns the path by which the guest knows a file. The Embedding may be nil.
func (e *Embedding) name(file File) string {
	path := file.location()
	if e == nil || file.FS != nil {
		return path
	}
	if e.Files != nil {
		if _, err := e.Files.Stat(path); err == nil {
			return path
		}
	}
	if e.inFramework(file) {
		return "/dotnet/" + filepath.Base(path)
	}
	return "/app/" + filepath.Base(path)
}

func (e *Embedding) open(s *images, file File) (*metadata.Image, error) {
	if e.inFramework(file) {
		return e.openMapped(s, file)
	}
	data, err := file.read()
	if err != nil {
		return nil, err
	}
	symbols, _ := File{file.FS, source.PDBPath(file.Path)}.read() // most assemblies have none
	img, err := e.copy(s, file.Path, e.name(file), data)
	if err == nil && len(symbols) > 0 {
		err = e.keepSymbols(s, img, symbols)
	}
	return img, err
}

func (e *Embedding) openMapped(s *images, file File) (*metadata.Image, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if img := e.mapped[file.location()]; img != nil {
		return img, nil
	}
	img, err := s.openAnew(file)
	if err == nil {
		img.Name, e.mapped[file.location()] = e.name(file), img
	}
	return img, err
}

// copy returns the image of data, whose errors call it label, and the guest name.
func (e *Embedding) copy(s *images, label, name string, data []byte) (*metadata.Image, error) {
	key := content{int64(len(data)), xxhash.Sum64(data)}
	e.mu.Lock()
	defer e.mu.Unlock()
	if img := e.copies[key]; img != nil {
		return img, nil
	}
	img, err := s.copy(label, data)
	if err == nil {
		img.Name, e.copies[key] = name, img
	}
	return img, err
}

// keepSymbols puts a PDB where guest code can read it.
func (e *Embedding) keepSymbols(s *images, img *metadata.Image, symbols []byte) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.symbols[img] == nil {
		e.symbols[img], err = s.keepCopy(symbols)
	}
	return err
}

func (e *Embedding) symbolsOf(img *metadata.Image) []byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.symbols[img]
}

// hide takes a file's real path out of an error that the guest will see. The Embedding may be nil.
func (e *Embedding) hide(file File, err error) error {
	if e == nil || err == nil {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.name(file), failed.Err)
	}
	return errors.New(strings.ReplaceAll(err.Error(), file.Path, e.name(file)))
}

// copyReferences opens all that img's references lead to outside the framework, so that later changes to their files go unseen.
func (h *Host) copyReferences(img *metadata.Image) {
	var damaged error // it fails where it is used
	defer metadata.Catch(&damaged)
	for rid := range img.AllRows(metadata.TableAssemblyRef).All() {
		name := img.AssemblyRef(rid).Name
		h.mu.Lock()
		known, ok := h.catalog[strings.ToLower(name)]
		h.mu.Unlock()
		if !ok || known.image != nil || h.images.embedding.inFramework(known.File) {
			continue
		}
		if referenced, err := h.find(name); err == nil {
			h.copyReferences(referenced)
		}
	}
}

// Switches returns the configProperties of the program's runtimeconfig.json.
func (p *Program) Switches() map[string]string {
	switches := map[string]string{}
	for key, value := range p.config.RuntimeOptions.ConfigProperties {
		switches[key] = propertyText(value)
	}
	return switches
}
