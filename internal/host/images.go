package host

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
)

// images opens assemblies as private mappings, because guest code reads their
// metadata in place and may write to their data.
type images struct {
	assemble func(path string) ([]byte, error)

	mu       sync.Mutex
	releases []func()
}

// frameworkFS marks the files that runtimes can share, since no framework writes to its own data.
type frameworkFS struct{ fs.FS }

// IsIL reports whether path names IL text, not an assembly.
func IsIL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".il") }

func (s *images) open(file File) (*metadata.Image, error) {
	path := file.Path
	if info, err := file.stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not an assembly", path)
	}
	if packed, ok := file.FS.(*Pack); ok {
		data, err := packed.inPlace(path)
		if err != nil {
			return nil, err
		}
		return metadata.Parse(file.location(), data)
	}
	if _, ok := file.FS.(frameworkFS); ok {
		data, release, err := share(file)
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
	data, err := mappedCopy(data)
	if err != nil {
		return nil, err
	}
	return s.parse(name, data, func() { native.UnmapFile(data) })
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
	s.mu.Lock()
	defer s.mu.Unlock()
	s.releases = append(s.releases, release)
	return metadata.Parse(name, data)
}

func (s *images) close() {
	for _, release := range s.releases {
		release()
	}
}
