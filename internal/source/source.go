// Package source finds the source line that an IL instruction came from, by its assembly's PDB.
package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"sort"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Position is where a statement is. Lines and columns count from 1.
type Position struct {
	File                  *File
	Line, Column, EndLine int
}

// String returns the file's own name and the line, as in "Program.cs:12".
func (p Position) String() string { return fmt.Sprint(p.File.Name(), ":", p.Line) }

// ErrNoPDB is the problem of an assembly that has no PDB, in it or beside it.
var ErrNoPDB = errors.New("it has no PDB")

// A Finder reads each PDB when it is first needed. It is safe for concurrent use.
type Finder struct {
	beside func(*types.Module) ([]byte, error)

	mu      sync.Mutex
	modules map[*types.Module]*symbols
}

// NewFinder makes a Finder. For an assembly with no PDB in it, it calls beside, which may return nil.
func NewFinder(beside func(*types.Module) ([]byte, error)) *Finder {
	return &Finder{beside: beside, modules: map[*types.Module]*symbols{}}
}

// PDBPath returns the path of the PDB that goes with an assembly's file.
func PDBPath(assembly string) string {
	return strings.TrimSuffix(assembly, filepath.Ext(assembly)) + ".pdb"
}

// symbols is what is known of one assembly's source.
type symbols struct {
	pdb     *metadata.PDB
	problem error // why there is none
	points  map[uint32][]metadata.SequencePoint
	files   map[uint32]*File
}

// Position returns the statement that holds the instruction at an IL offset of m. Code that
// the compiler added goes with the statement before it, or with the first.
func (f *Finder) Position(m *types.Method, ilOffset int) (Position, bool) {
	if m.Token == 0 {
		return Position{}, false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.symbolsOf(m.Owner.Module)
	if s.problem != nil {
		return Position{}, false
	}
	var p Position
	p, s.problem = s.position(m.Token.RID(), ilOffset)
	return p, p.File != nil
}

// Problem says why an assembly's methods have no positions, or is nil if they may.
func (f *Finder) Problem(m *types.Module) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.symbolsOf(m).problem
}

func (f *Finder) symbolsOf(m *types.Module) *symbols {
	s := f.modules[m]
	if s == nil {
		s = &symbols{points: map[uint32][]metadata.SequencePoint{}, files: map[uint32]*File{}}
		s.pdb, s.problem = f.open(m)
		f.modules[m] = s
		m.Unit.OnFree(func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			delete(f.modules, m)
		})
	}
	return s
}

func (f *Finder) open(m *types.Module) (_ *metadata.PDB, err error) {
	defer metadata.Catch(&err)
	data := m.Image.EmbeddedPDB()
	if data == nil && !m.Image.IsDynamic() {
		data, err = f.beside(m)
	}
	switch {
	case err != nil:
		return nil, err
	case data == nil:
		return nil, ErrNoPDB
	}
	return m.Image.ParsePDB(m.Name+".pdb", data)
}

func (s *symbols) position(method uint32, ilOffset int) (_ Position, err error) {
	defer metadata.Catch(&err)
	points, known := s.points[method]
	if !known {
		points = s.pdb.SequencePoints(method)
		s.points[method] = points
	}
	if len(points) == 0 {
		return Position{}, nil
	}
	after := sort.Search(len(points), func(i int) bool { return points[i].ILOffset > ilOffset })
	point := points[max(after-1, 0)]
	if s.files[point.Document] == nil {
		s.files[point.Document] = &File{Document: s.pdb.Document(point.Document), pdb: s.pdb, row: point.Document}
	}
	return Position{s.files[point.Document], point.Line, point.Column, point.EndLine}, nil
}
