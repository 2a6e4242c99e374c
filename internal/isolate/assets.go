package isolate

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// assets are the places from which the child reads assemblies.
type assets struct {
	mu      sync.Mutex
	sources []source
	closed  bool
}

// A source is a file system of which the child sees only a part.
type source struct {
	fs.FS
	shows func(name string) bool

	// These are set for a folder that was opened for an assembly.
	root     *os.Root
	info     fs.FileInfo
	assembly string

	loads int // that have not failed
}

func (s source) close() {
	if s.root != nil {
		s.root.Close()
	}
}

// add keeps one descriptor for an assembly, however often that is loaded.
func (a *assets) add(s source) (number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	number = slices.IndexFunc(a.sources, func(known source) bool { return known.assembly == s.assembly && os.SameFile(known.info, s.info) })
	if number >= 0 || a.closed {
		s.close()
	}
	if number < 0 {
		number, a.sources = len(a.sources), append(a.sources, s)
	}
	a.sources[number].loads++
	return number
}

// remove undoes an add.
func (a *assets) remove(number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := &a.sources[number]
	s.loads--
	if s.loads == 0 {
		s.close()
		*s = source{}
	}
}

func (a *assets) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	for _, s := range a.sources {
		s.close()
	}
}

// source returns one that shows nothing for a wrong number.
func (a *assets) source(number int) source {
	a.mu.Lock()
	defer a.mu.Unlock()
	if number < 0 || number >= len(a.sources) || a.sources[number].FS == nil {
		return source{shows: func(string) bool { return false }}
	}
	return a.sources[number]
}

func (a *assets) serve(conn *channel.Conn) {
	protocol.OpenAsset.HandleWithFile(conn, func(asset protocol.Asset) (protocol.Answer[[]byte], *os.File) {
		data, file, err := a.source(asset.Source).contents(asset.Name)
		return protocol.AnswerWith(data, err), file
	})
	protocol.StatAsset.Handle(conn, func(asset protocol.Asset) protocol.Answer[protocol.FileInfo] {
		file, info, err := a.source(asset.Source).open(asset.Name)
		if err != nil {
			return protocol.AnswerWith(protocol.FileInfo{}, err)
		}
		defer file.Close()
		return protocol.AnswerWith(infoOf(info), nil)
	})
	protocol.ListAssets.Handle(conn, func(asset protocol.Asset) protocol.Answer[[]protocol.Entry] {
		return protocol.AnswerWith(a.source(asset.Source).list(asset.Name))
	})
}

func (s source) check(name string) error {
	switch {
	case len(name) >= posix.MaxPath:
		return syscall.ENAMETOOLONG
	case !fs.ValidPath(name) || !s.shows(name):
		return fs.ErrNotExist
	}
	return nil
}

func (s source) open(name string) (fs.File, fs.FileInfo, error) {
	if err := s.check(name); err != nil {
		return nil, nil, err
	}
	file, err := s.Open(name)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// contents returns a file of the system's as it is, and any other as its bytes.
func (s source) contents(name string) ([]byte, *os.File, error) {
	file, info, err := s.open(name)
	if err != nil {
		return nil, nil, err
	}
	if own, ok := file.(*os.File); ok && info.Mode().IsRegular() {
		return nil, own, nil
	}
	defer file.Close()
	if !info.Mode().IsRegular() {
		return nil, nil, syscall.EISDIR
	}
	data, err := io.ReadAll(file)
	return data, nil, err
}

func (s source) list(dir string) (shown []protocol.Entry, err error) {
	if err := s.check(dir); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(s.FS, dir)
	for _, entry := range entries {
		if s.shows(path.Join(dir, entry.Name())) {
			shown = append(shown, protocol.Entry{Name: entry.Name(), Mode: entry.Type()})
		}
	}
	return shown, err
}

func hasEnding(name string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
}

var manifestEndings = []string{".deps.json", ".runtimeconfig.json"}

// frameworkSource shows the core framework, and the others of its installation.
func frameworkSource(f host.Framework) source {
	versions := path.Dir(f.Dir)
	return source{FS: f.FS, shows: func(name string) bool {
		isFile := hasEnding(name, ".dll") || hasEnding(name, manifestEndings...)
		switch {
		case name == f.Dir || path.Dir(name) == f.Dir:
			return name == f.Dir || isFile
		case f.Dir == "." || strings.HasPrefix(name, versions+"/"):
			return false
		}
		return strings.HasPrefix(name, "shared/") && (isFile || strings.Count(name, "/") <= 2)
	}}
}

// sourceFor returns one that shows an assembly and what may come with it, and its name there. The guest's files may be nil.
func sourceFor(from engine.Source, files posix.FileSystem) (s source, name string, err error) {
	s.FS, name = from.FS, from.Path
	if from.FS == nil {
		s, name, err = folderOf(from.Path, files)
	}
	s.shows = func(other string) bool { return comesWith(name, other) }
	return s, name, err
}

// folderOf calls a folder by its real name only if the guest was granted it under that name.
func folderOf(assembly string, files posix.FileSystem) (s source, name string, err error) {
	resolved, err := filepath.EvalSymlinks(assembly)
	if err != nil && filepath.Base(assembly) == assembly {
		return s, assembly, nil // it may be one of the framework's
	}
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err == nil {
		s.root, err = os.OpenRoot(filepath.Dir(resolved))
	}
	if err != nil {
		return s, "", err
	}
	name = path.Join("app", filepath.Base(resolved))
	if files != nil {
		if _, err := files.Stat(resolved); err == nil {
			name = strings.TrimPrefix(resolved, "/")
		}
	}
	s.FS, s.assembly = folder{s.root, path.Dir(name)}, name
	s.info, _ = s.root.Stat(".") // with none, it is the same as no other
	return s, name, nil
}

func comesWith(assembly, name string) bool {
	dir, stem := path.Dir(assembly), strings.TrimSuffix(assembly, path.Ext(assembly))
	switch ending, own := strings.CutPrefix(name, stem); {
	case name == assembly, name == dir, own && slices.Contains(manifestEndings, ending):
		return true
	case path.Dir(name) == dir, strings.HasPrefix(name, path.Join(dir, "runtimes")+"/"):
		return hasEnding(name, ".dll", ".pdb")
	}
	return path.Dir(path.Dir(name)) == dir && hasEnding(name, ".resources.dll")
}

// A folder follows no link out of itself and waits for no pipe, either of which a guest could have left there.
type folder struct {
	root *os.Root
	name string
}

func (f folder) Open(name string) (fs.File, error) {
	within, err := filepath.Rel(f.name, name)
	if err != nil {
		return nil, err
	}
	file, err := f.root.OpenFile(within, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}
