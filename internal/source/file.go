package source

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A File is a source file that a PDB names.
type File struct {
	metadata.Document
	pdb *metadata.PDB
	row uint32

	reading sync.Once
	lines   []string
	problem error
}

// Name returns the last part of the file's path, which may be from any system.
func (f *File) Name() string { return f.Path[strings.LastIndexAny(f.Path, `/\`)+1:] }

// Lines returns the text that was compiled: from the PDB if that holds it, and otherwise from this machine's file.
func (f *File) Lines() ([]string, error) {
	f.reading.Do(func() { f.lines, f.problem = f.read() })
	return f.lines, f.problem
}

// Line returns a line's text, or "" if that is not to be had.
func (f *File) Line(number int) string {
	lines, _ := f.Lines()
	if number < 1 || number > len(lines) {
		return ""
	}
	return lines[number-1]
}

// lineEnd matches what C# counts as the end of a line.
var lineEnd = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")

func (f *File) read() (_ []string, err error) {
	defer metadata.Catch(&err)
	data := f.pdb.EmbeddedSource(f.row)
	if data == nil {
		data, err = f.readUnchanged()
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return nil, err
	}
	return lineEnd.Split(string(data), -1), nil
}

// readUnchanged takes a file only on its hash, so a PDB cannot have a report quote any other.
func (f *File) readUnchanged() ([]byte, error) {
	info, err := os.Stat(f.Path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not on this machine", f.Path)
	}
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	// A checkout may have changed the line ends, which moves no line.
	feeds := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	if !slices.ContainsFunc([][]byte{data, feeds, bytes.ReplaceAll(feeds, []byte("\n"), []byte("\r\n"))}, f.hashes) {
		return nil, fmt.Errorf("%s has changed since it was compiled", f.Path)
	}
	return data, nil
}

func (f *File) hashes(data []byte) bool {
	if len(f.Hash) == sha1.Size {
		return sha1.Sum(data) == [sha1.Size]byte(f.Hash)
	}
	sum := sha256.Sum256(data)
	return bytes.Equal(sum[:], f.Hash)
}

// OnDisk returns the PDB that lies beside an assembly in this machine's files, or nil.
func OnDisk(m *types.Module) ([]byte, error) {
	data, err := os.ReadFile(PDBPath(m.Image.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
