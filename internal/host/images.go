package host

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
)

// images opens assemblies as private mappings, because guest code reads their
// metadata in place and may write to their data.
type images struct {
	assemble  func(path string) ([]byte, error)
	embedding *Embedding // or nil

	mu       sync.Mutex
	releases []func()
}

// frameworkFS marks the files that runtimes can share, since no framework writes to its own data.
type frameworkFS struct{ fs.FS }

// load maps a file of the system's if the file system vouches that none is written to. It copies any other.
func (f frameworkFS) load(path string) (data []byte, release func(), err error) {
	if steady, ok := f.FS.(interface{ Steady() bool }); !ok || !steady.Steady() {
		return share(File{f, path})
	}
	file, err := f.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if own, ok := file.(*os.File); ok {
		data, err = native.MapOpenFile(own)
	} else if data, err = io.ReadAll(file); err == nil {
		data, err = mappedCopy(data)
	}
	return data, func() { native.UnmapFile(data) }, err
}

// These keep the file system's own, which may do with less than Open.
func (f frameworkFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(f.FS, name) }
func (f frameworkFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(f.FS, name) }

// IsIL reports whether path names IL text, not an assembly.
func IsIL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".il") }

func (s *images) open(file File) (*metadata.Image, error) {
	if info, err := file.stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not an assembly", file.Path)
	}
	if s.embedding != nil {
		return s.embedding.open(s, file)
	}
	return s.openAnew(file)
}

func (s *images) openAnew(file File) (*metadata.Image, error) {
	path := file.Path
	if packed, ok := file.FS.(*Pack); ok {
		data, err := packed.inPlace(path)
		if err != nil {
			return nil, err
		}
		return metadata.Parse(file.location(), data)
	}
	if framework, ok := file.FS.(frameworkFS); ok {
		data, release, err := framework.load(path)
		if err != nil {
			return nil, err
		}
		return s.parse(file.location(), data, release)
	}
	if file.FS != nil {
		data, err := file.read()
		if err != nil {
			return nil, err
		}
		return s.copy(file.location(), data)
	}
	if IsIL(path) && s.assemble != nil {
		data, err := s.assemble(path)
		if err != nil {
			return nil, err
		}
		return s.copy(path, data)
	}
	data, err := native.MapFile(path)
	if err != nil {
		return nil, err
	}
	return s.parse(path, data, func() { native.UnmapFile(data) })
}

func (s *images) copy(name string, data []byte) (*metadata.Image, error) {
	data, err := s.keepCopy(data)
	if err != nil {
		return nil, err
	}
	return metadata.Parse(name, data)
}

// openBytes is copy for an assembly that has no Location. Only errors of parsing call it label.
func (s *images) openBytes(label string, data []byte) (*metadata.Image, error) {
	if s.embedding != nil {
		return s.embedding.copy(s, label, "", data)
	}
	img, err := s.copy(label, data)
	if err == nil {
		img.Name = ""
	}
	return img, err
}

// keepCopy returns a mapping that lasts until close.
func (s *images) keepCopy(data []byte) ([]byte, error) {
	data, err := mappedCopy(data)
	if err == nil {
		s.onClose(func() { native.UnmapFile(data) })
	}
	return data, err
}

func mappedCopy(data []byte) ([]byte, error) {
	if len(data) == 0 {
		return nil, nil
	}
	at, err := native.Map(len(data))
	if err != nil {
		return nil, err
	}
	copy(at.Bytes(len(data)), data)
	return at.Bytes(len(data)), nil
}

func (s *images) parse(name string, data []byte, release func()) (*metadata.Image, error) {
	s.onClose(release)
	return metadata.Parse(name, data)
}

func (s *images) onClose(release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.releases = append(s.releases, release)
}

func (s *images) close() {
	for _, release := range s.releases {
		release()
	}
}
