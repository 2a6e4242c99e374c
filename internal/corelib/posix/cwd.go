package posix

import (
	"os"
	"path"
	"sync"
	"syscall"

	"github.com/ilk/ilk/internal/vm"
)

// place is the working directory of a runtime that must leave the process's alone.
type place struct {
	mu     sync.Mutex
	name   string   // where it was last seen
	handle *os.File // nil if the guest's files do not hold it
}

func bindWorkingDirectory(l library) {
	l.onPath("ChDir", func(c *vm.Call, files FileSystem, name string) (int, error) {
		const searchable = 1
		p := processOf(c)
		if p.System.Own {
			return 0, os.Chdir(name)
		}
		if info, err := files.Stat(name); err == nil && !info.IsDir() {
			return 0, syscall.ENOTDIR
		}
		if err := files.Access(name, searchable); err != nil {
			return 0, err
		}
		p.place.moveTo(files, ResolveLinks(files, name))
		return 0, nil
	})
	l.callOr("GetCwd", 0, func(c *vm.Call, p *process) (int, error) {
		name, err := p.workingDirectory()
		if err == nil && !putString(c.Addr(0), c.Int(1), name) {
			err = syscall.ERANGE
		}
		return int(c.Addr(0)), err
	})
}

func (w *place) moveTo(files FileSystem, name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.handle.Close() // it may be nil
	w.name, w.handle = name, nil
	if files != nil {
		w.handle, _ = files.OpenFile(name, openPath|openDirectory, 0) // without one it stays a mere name
	}
}

// workingDirectory returns the name that it has now, and fails if it was deleted.
func (p *process) workingDirectory() (string, error) {
	if p.System.Own {
		return syscall.Getwd()
	}
	w := &p.place
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.handle == nil && w.name != "" || isAt(w.handle, p.System.Files, w.name) {
		return w.name, nil
	}
	for _, name := range namesOf(p.System.Files, w.handle) {
		if isAt(w.handle, p.System.Files, name) {
			w.name = name
			return name, nil
		}
	}
	return "", syscall.ENOENT
}

// isAt reports whether a name leads to a file that is open.
func isAt(file *os.File, files FileSystem, name string) bool {
	held, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := files.Stat(name)
	if err != nil {
		return false
	}
	a, b := statusOf(held), statusOf(named)
	return a.device == b.device && a.inode == b.inode
}

// absolute returns a name as the guest's FileSystem must be given it. It leaves ".." alone, since that may follow a link.
func (p *process) absolute(name string) string {
	if p.System.Own || name == "" || path.IsAbs(name) {
		return name
	}
	dir, err := p.workingDirectory()
	if err != nil {
		return "" // names nothing
	}
	return dir + "/" + name
}

// openForChild opens the directory in which a child is to start, since a mount's
// path means nothing to it. It returns nil where the name will do as it is.
func (p *process) openForChild(name string) *os.File {
	files := p.System.Files
	if p.System.Own || files == nil {
		return nil
	}
	if name == "" {
		p.place.mu.Lock()
		defer p.place.mu.Unlock()
		if p.place.handle == nil {
			return nil
		}
		files, name = osFiles{}, pathOf(descriptorOf(p.place.handle))
	}
	dir, _ := files.OpenFile(p.absolute(name), openPath|openDirectory, 0) // a child may start where its parent cannot go
	return dir
}
