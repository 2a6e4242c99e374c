package host

import (
	"fmt"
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

	mu     sync.Mutex
	mapped [][]byte
}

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
	return s.parse(path, data)
}

func (s *images) copy(name string, data []byte) (*metadata.Image, error) {
	if len(data) == 0 {
		return s.parse(name, nil)
	}
	at, err := native.Map(len(data))
	if err != nil {
		return nil, err
	}
	copy(at.Bytes(len(data)), data)
	return s.parse(name, at.Bytes(len(data)))
}

func (s *images) parse(name string, data []byte) (*metadata.Image, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapped = append(s.mapped, data)
	return metadata.Parse(name, data)
}

func (s *images) close() {
	for _, data := range s.mapped {
		native.UnmapFile(data)
	}
}
