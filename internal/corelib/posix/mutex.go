package posix

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// MutexName identifies a named mutex. Unless it is Global it is known only within a session.
type MutexName struct {
	Base             string
	Global, UserOnly bool
}

// A SharedMutex is a lock among processes, in the file that CoreCLR keeps for its name.
// Whoever has the file open holds a shared flock on it, so the last one can tell that it is.
type SharedMutex struct {
	process *process
	name    MutexName
	path    string
	file    *os.File
	page    native.Addr
}

// ErrNotMutex is the error for a file that holds something else.
var ErrNotMutex = errors.New("the file is not a mutex's")

// sharedMutexes lists those that a runtime has open.
type sharedMutexes struct {
	mu   sync.Mutex
	open map[*SharedMutex]bool
}

const temporaryDirectory = "/tmp" // whatever TMPDIR says

// top returns the directory under which a name's file is.
func (n MutexName) top() string {
	if n.UserOnly {
		return fmt.Sprint(temporaryDirectory, "/.dotnet-uid", uint32(os.Geteuid()))
	}
	return temporaryDirectory + "/.dotnet"
}

// permissions returns those of a name's directories.
func (n MutexName) permissions() fs.FileMode {
	if n.UserOnly {
		return 0o700
	}
	return 0o777
}

// SharesMutex reports whether g's grants reach the file for a name.
func SharesMutex(g *vm.Guest, name MutexName) bool {
	const writable = 2
	system := &vm.State[process](g).System
	return system.Own || system.Files != nil &&
		(system.Files.Access(temporaryDirectory, writable) == nil || system.Files.Access(name.top(), writable) == nil)
}

// OpenMutex returns nil if no process has the mutex open and it is not to be created.
// One that it creates is locked, if that is asked for, before any other process can open it.
func OpenMutex(g *vm.Guest, name MutexName, create, locked bool) (m *SharedMutex, created bool, err error) {
	scope := "global"
	if !name.Global {
		scope = fmt.Sprint("session", sessionID())
	}
	p := vm.State[process](g)
	m = &SharedMutex{process: p, name: name, path: name.top() + "/shm/" + scope + "/" + name.Base}
	registry, err := m.lockRegistry()
	if err != nil {
		return nil, false, err
	}
	defer unlockAndClose(registry)
	created, err = m.openFile(create)
	if err == nil && m.file != nil {
		err = m.mapFile(created, created && locked)
	}
	if err != nil || m.file == nil {
		m.removeIfLast()
		m.unmap()
		return nil, false, err
	}
	p.mutexes.mu.Lock()
	defer p.mutexes.mu.Unlock()
	if p.mutexes.open == nil {
		p.mutexes.open = map[*SharedMutex]bool{}
	}
	p.mutexes.open[m] = true
	return m, created, nil
}

// lockRegistry takes the lock under which every process makes, opens and removes the files.
func (m *SharedMutex) lockRegistry() (*os.File, error) {
	name := m.name.top() + "/shm"
	for _, dir := range [...]string{m.name.top(), name} {
		if err := m.ensureDirectory(dir); err != nil {
			return nil, err
		}
	}
	registry, err := m.process.System.Files.OpenFile(name, os.O_RDONLY|openDirectory, 0)
	if err == nil {
		err = m.process.lockExclusively(registry)
	}
	if err != nil {
		closeAll(registry)
		return nil, err
	}
	return registry, nil
}

func (m *SharedMutex) ensureDirectory(name string) error {
	files, permissions := m.process.System.Files, m.name.permissions()
	if err := files.Mkdir(name, permissions); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := files.Stat(name)
	if err == nil {
		err = m.checkOwner(name, info)
	}
	if err != nil || info.Mode().Perm() == permissions {
		return err
	}
	// The umask had a say. Another user's directory may do as it is.
	if err := files.Chmod(name, permissions); m.name.UserOnly {
		return err
	}
	return nil
}

func (m *SharedMutex) checkOwner(name string, info fs.FileInfo) error {
	if m.name.UserOnly && statusOf(info).user != uint32(os.Geteuid()) {
		return fmt.Errorf("%s belongs to another user", name)
	}
	return nil
}

// openFile leaves m.file nil if there is no mutex. A file that nobody has open is a dead process's, and is replaced.
func (m *SharedMutex) openFile(create bool) (created bool, err error) {
	files := m.process.System.Files
	if err := m.ensureDirectory(path.Dir(m.path)); err != nil {
		return false, err
	}
	m.file, err = files.OpenFile(m.path, os.O_RDWR|openNoFollow, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err == nil && !isLastUser(m.file) {
		return false, nil
	}
	if err == nil {
		closeAll(m.file)
		m.file = nil
		if err := files.Unlink(m.path); err != nil {
			return false, err
		}
	}
	if !create {
		return false, nil
	}
	permissions := m.name.permissions() & 0o666
	m.file, err = files.OpenFile(m.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return false, err
	}
	return true, m.file.Chmod(permissions)
}

// removeIfLast needs the registry locked.
func (m *SharedMutex) removeIfLast() {
	// What cannot be removed does no harm.
	files := m.process.System.Files
	if m.file != nil && isLastUser(m.file) {
		_ = files.Unlink(m.path)
	}
	_ = files.Rmdir(path.Dir(m.path))
}

// withdraw stops counting as a user of the file.
func (m *SharedMutex) withdraw() {
	if registry, err := m.lockRegistry(); err == nil {
		m.removeIfLast()
		unlockAndClose(registry)
	}
	unlockAndClose(m.file)
	m.file = nil
}

// Close abandons the lock if it is held.
func (m *SharedMutex) Close() {
	all := &m.process.mutexes
	all.mu.Lock()
	defer all.mu.Unlock()
	m.Unlock(true)
	if m.file != nil {
		m.withdraw()
	}
	m.unmap()
	delete(all.open, m)
}

// withdrawAll leaves the locks as they are, since threads may still be using them.
func (all *sharedMutexes) withdrawAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for m := range all.open {
		if m.file != nil {
			m.withdraw()
		}
	}
}

func (all *sharedMutexes) closeAll() {
	for _, m := range slices.Collect(maps.Keys(all.open)) {
		m.Close()
	}
}
