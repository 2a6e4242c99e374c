package host

import (
	"errors"
	"fmt"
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
	assemble func(path string) ([]byte, error)

	mu     sync.Mutex
	mapped [][]byte
}

// IsIL reports whether path names IL text, not an assembly.
func IsIL(path string) bool { return strings.EqualFold(filepath.Ext(path), ".il") }

func (s *images) open(path string) (*metadata.Image, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not an assembly", path)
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

// search opens the first of the files that exists. It returns nil if none does.
func (s *images) search(paths ...string) (*metadata.Image, error) {
	for _, path := range paths {
		if img, err := s.open(path); !errors.Is(err, fs.ErrNotExist) {
			return img, err
		}
	}
	return nil, nil
}

func (s *images) close() {
	for _, data := range s.mapped {
		native.UnmapFile(data)
	}
}
