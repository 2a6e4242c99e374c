// Package posix implements System.Native, the class library's layer over the
// operating system. Only a System leads outside. Unless it gives a runtime the
// whole process, descriptors and the working directory are the runtime's own.
package posix

import (
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// System is all that a guest can reach outside its runtime. The zero value
// grants nothing: input is empty, output is dropped and the rest is denied.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Environ holds the initial variables, as "NAME=value".
	Environ []string
	// Dir is the initial working directory.
	Dir   string
	Files FileSystem
	// Network is also needed for named pipes, which are Unix domain sockets.
	Network   Network
	Processes Processes
	// Own says that the process runs nothing else: its descriptors, working
	// directory, user and signals are the guest's. See OwnProcess.
	Own bool
}

// FileSystem is a tree of files, whose names are absolute. Its errors should
// wrap a syscall.Errno.
type FileSystem interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Access(name string, mode uint32) error
	Mkdir(name string, perm fs.FileMode) error
	Rmdir(name string) error
	Unlink(name string) error
	Rename(from, to string) error
	Link(target, name string) error
	Symlink(target, name string) error
	Readlink(name string) (string, error)
	Chmod(name string, mode fs.FileMode) error
	Chtimes(name string, accessed, modified time.Time) error
}

// OSSystem grants what this process can reach, with the given standard streams.
func OSSystem(stdin io.Reader, stdout, stderr io.Writer) System {
	dir, _ := syscall.Getwd() // if it is gone, asking for it fails in the guest
	return System{
		Stdin: stdin, Stdout: stdout, Stderr: stderr, Environ: os.Environ(), Dir: dir,
		Files: osFiles{}, Network: OSNetwork(), Processes: OSProcesses(),
	}
}

// LastSignal is the highest number that a signal has.
const LastSignal = 64

// OwnProcess gives this process over to one runtime, and from now on signals act as on a
// .NET program. With goDumps, SIGTRAP and SIGILL still make Go print where each goroutine is.
func OwnProcess(ignoredAtStart map[syscall.Signal]bool, goDumps bool) System {
	restoreSignals(ignoredAtStart, goDumps)
	system := OSSystem(os.Stdin, os.Stdout, os.Stderr)
	system.Own = true
	return system
}

// OSProcesses grants starting any program.
func OSProcesses() Processes { return osProcesses{} }

// process is what a process would hold for the guest.
type process struct {
	mu          sync.Mutex // guards System's Environ too
	System      System
	descriptors map[int]*description
	place       place
	mutexes     sharedMutexes
	terminal    terminal
	memory      allocator
	children    children
	poller      Poller
	done        <-chan struct{}
	ended       *os.File // see endSignal
}

func processOf(c *vm.Call) *process { return vm.State[process](c.Guest) }

func (p *process) hasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// SystemOf returns g's outside world, as the guest has changed it so far. Its Dir is the first one.
func SystemOf(g *vm.Guest) System {
	p := vm.State[process](g)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.System
}

// WorkingDirectory returns g's, or "" if that has been deleted.
func WorkingDirectory(g *vm.Guest) string {
	dir, _ := vm.State[process](g).workingDirectory()
	return dir
}

// OwnsProcess reports whether g was given the whole process.
func OwnsProcess(g *vm.Guest) bool { return vm.State[process](g).System.Own }

// Attach gives g its outside world.
func Attach(g *vm.Guest, system System) {
	p := vm.State[process](g)
	p.System, p.done, p.memory.guest = system, g.Done(), g
	p.children.exits = make(chan struct{}, 1)
	if system.Own {
		p.descriptors = map[int]*description{}
		p.children.adoptOrphans()
	} else {
		p.descriptors = standardStreams(&system)
		p.place.moveTo(system.Files, system.Dir)
	}
	g.OnClose(func() {
		Leave(g)
		p.mutexes.closeAll()
		for fd := range p.descriptors {
			_ = p.close(fd) // nobody is left to tell
		}
		closeAll(p.ended, p.place.handle)
		p.memory.release()
	})
}

// Leave undoes what would outlast the process: the terminal's settings and the files of named mutexes.
func Leave(g *vm.Guest) {
	p := vm.State[process](g)
	p.terminal.restore()
	p.mutexes.withdrawAll()
}

// Bind adds the functions of System.Native, and the runtime's own for environment variables.
func Bind(b *vm.Bindings) {
	l := library{b}
	for _, bind := range [...]func(library){
		bindErrors, bindMemory, bindEnvironment, bindMachine, bindPaths, bindDirectories, bindWorkingDirectory,
		bindUsers, bindNames, bindInterfaces, bindChildren, bindHost,
	} {
		bind(l)
	}
}

const prefix = "SystemNative_"

type library struct{ *vm.Bindings }

// plain binds a function that does not block.
func (l library) plain(name string, f vm.Func) { l.Import(prefix+name, f) }

// call binds a function that may block, and that fails by setting errno and
// returning -1. Its arguments are all pinned, so the collector need not wait for it.
func (l library) call(name string, f func(c *vm.Call, p *process) (int, error)) {
	l.callOr(name, -1, f)
}

// callOr is call with another result for failure.
func (l library) callOr(name string, failure int, f func(c *vm.Call, p *process) (int, error)) {
	l.plain(name, blockingFunc(failure, f))
}

func blockingFunc(failure int, f func(c *vm.Call, p *process) (int, error)) vm.Func {
	return func(c *vm.Call) {
		var result int
		var err error
		c.Blocking(func() { result, err = f(c, processOf(c)) })
		if err != nil {
			c.SetErrno(errnoOf(err))
			result = failure
		}
		c.ReturnInt(result)
	}
}

// status is call for a function whose result is the library's number for its error.
func (l library) status(name string, f func(c *vm.Call, p *process) error) {
	l.plain(name, statusFunc(f))
}

func statusFunc(f func(c *vm.Call, p *process) error) vm.Func {
	return blockingFunc(-1, func(c *vm.Call, p *process) (int, error) {
		if err := f(c, p); err != nil {
			c.SetErrno(errnoOf(err))
			return portableError(int(c.Errno())), nil
		}
		return 0, nil
	})
}

// intAt returns what an int* argument points to.
func intAt(c *vm.Call, arg int) *int32 { return native.At[int32](c.Addr(arg)) }

// putString writes as much of text as fits with a NUL, and reports whether all did.
func putString(buffer native.Addr, size int, text string) bool {
	if size > 0 {
		to := buffer.Bytes(size)
		to[copy(to[:size-1], text)] = 0
	}
	return len(text) < size
}
