// Package ilk runs .NET 10 code inside a Go program, with no cgo.
//
// A [Runtime] is one guest world. Load assemblies into it, then call their
// methods or run their Main. The guest has no files, environment, network or
// processes until its [Config] grants them.
//
// Calls are kept apart. Each starts with a clean ExecutionContext, and its context
// follows it across awaits. One that is cancelled returns at once, and harms no other.
//
// A faulty guest ends its own runtime, never the host: every call then returns
// the reason, which [errors.Is] and [errors.As] tell apart. IL can forge
// pointers, so deliberately hostile code needs [Config.Isolate].
//
// Everything here is safe for use by many goroutines.
package ilk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/ilk/ilk/internal/binding"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// Config says what a guest may use. The zero value grants nothing and sets no limits.
type Config struct {
	// Isolate runs the guest, which may then be hostile, in a process of its own that the kernel confines.
	// That is this program's executable, started again: main does not run there, but the initializers of
	// packages that do not import ilk may, with no environment, files or network. New fails if the
	// kernel lacks Landlock or seccomp, or if Processes or NativeLibraries is set.
	Isolate bool

	// Framework holds the assemblies of Microsoft.NETCore.App 10, or a whole
	// installation. If it is nil they are looked for as the ilk command does.
	Framework fs.FS

	// Stdin is empty if nil, and a nil Stdout or Stderr drops what is written.
	// Stdout and Stderr may be the same: one runtime makes one write at a time.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Env holds the guest's environment, as "NAME=value".
	Env []string
	// Dirs are the only files that the guest sees. It starts in the first.
	Dirs []Dir
	// Network grants sockets and name lookups. Processes grants starting
	// programs, which are bound by no grant or limit.
	Network, Processes bool
	// NativeLibraries grants loading shared libraries, whose code is bound by
	// no grant or limit either. Package nativelib has the value.
	NativeLibraries NativeLibraries

	// CacheDir, if set, is a folder in which compiled code is kept for later processes.
	// Without one, the runtimes of this process share their code in memory.
	CacheDir string

	// Converters make Go types cross as others. See [Convert].
	Converters []Converter
	// Switches are AppContext's switches and data, such as "System.Globalization.Invariant": "true".
	// They win over the configProperties of an assembly's runtimeconfig.json.
	Switches map[string]string

	// Timeout bounds each call, apart from the time that it waits for the compiler. A call that has
	// been running, not waiting, then ends the runtime. So does background work that runs for as long.
	Timeout time.Duration
	// Grace is the processor time that a call may go on to use once it has been cancelled.
	// Past that it ends the runtime. The default is one second.
	Grace time.Duration
	// MaxMemory bounds the bytes of heap, stacks, native allocations, code and loaded types together.
	MaxMemory int
	// MaxStack bounds the bytes of each thread's stack. The default is 16 MiB.
	MaxStack int
	// MaxThreads bounds the threads that the guest has running, not counting the host's calls.
	// Its thread pool keeps within it.
	MaxThreads int

	stress bool // for tests
}

// NativeLibraries is the grant that package nativelib makes. It is a package
// apart so that a program without it is linked statically.
type NativeLibraries interface{ native.Linker }

// Dir grants a directory.
type Dir struct {
	// Path is where the guest finds it, such as "/data".
	Path string
	// Root must stay open for as long as the runtime does.
	Root     *os.Root
	ReadOnly bool
}

// Runtime is one guest world, with its own assemblies, statics, heap and threads.
type Runtime struct {
	engine     engine.Engine
	values     *binding.Host
	assemblies sync.Map // by the engine's number
}

// New starts a runtime. It must be closed.
func New(config Config) (*Runtime, error) {
	rt := new(Runtime)
	var err error
	rt.values, err = newValues(rt, config)
	if err == nil {
		rt.engine, err = config.start()
	}
	if err != nil {
		return nil, err
	}
	return rt, nil
}

func (c *Config) start() (engine.Engine, error) {
	system, err := c.system()
	if err != nil {
		return nil, err
	}
	opts := inprocess.Options{
		Host: host.Options{
			FrameworkFS: c.Framework,
			Cache:       c.cache(),
			Limits:      vm.Limits{Memory: c.MaxMemory, Stack: c.MaxStack, Threads: c.MaxThreads},
			Heap:        heap.Config{Stress: c.stress},
		},
		System:   system,
		Linker:   c.NativeLibraries,
		Switches: c.Switches,
		Patience: engine.Patience{Timeout: c.Timeout, Grace: c.Grace},
	}
	if c.Isolate {
		return isolate.New(opts)
	}
	return inprocess.New(opts)
}

var frameworkCode, programCode = codecache.Memory{MaxBytes: 64 << 20}, codecache.Memory{MaxBytes: 16 << 20}

func (c *Config) cache() codecache.Config {
	if dir, err := filepath.Abs(c.CacheDir); c.CacheDir != "" && err == nil && codecache.BuildID() != "" {
		return codecache.Config{Stores: []codecache.Store{codecache.DiskIn(dir)}, Settings: codecache.BuildID()}
	}
	return codecache.Config{Stores: []codecache.Store{&frameworkCode}, Programs: &programCode}
}

func (c *Config) system() (posix.System, error) {
	if c.Timeout < 0 || c.Grace < 0 || c.MaxMemory < 0 || c.MaxStack < 0 || c.MaxThreads < 0 {
		return posix.System{}, errors.New("a limit is negative")
	}
	system := posix.System{Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Environ: append([]string(nil), c.Env...), Dir: "/"}
	var mounts posix.Mounts
	for _, dir := range c.Dirs {
		if err := mounts.Add(dir.Path, dir.Root, dir.ReadOnly); err != nil {
			return system, err
		}
		system.Files, system.Dir = mounts, path.Clean(c.Dirs[0].Path)
	}
	if c.Network {
		system.Network = posix.OSNetwork()
	}
	if c.Processes {
		system.Processes = posix.OSProcesses()
	}
	return system, nil
}

// Close ends the runtime, stops the calls in progress, and releases its memory. It returns nil.
func (rt *Runtime) Close() error {
	rt.engine.Close()
	return nil
}

// Done returns a channel that is closed when the runtime ends, for whatever reason. It must still be closed.
func (rt *Runtime) Done() <-chan struct{} { return rt.engine.Done() }

// Err returns the reason for which the runtime has ended, or nil if it can still be called.
func (rt *Runtime) Err() error { return rt.publicError(rt.engine.Err()) }

// call is the engine's Call, with errors in their public form both ways.
func (rt *Runtime) call(ctx context.Context, in, out *plain.Message) error {
	for i, f := range in.Funcs {
		in.Funcs[i] = rt.forGuest(f)
	}
	return rt.publicError(rt.engine.Call(ctx, in, out))
}

func (rt *Runtime) register(library, name, signature string, f plain.Func) error {
	return rt.publicError(rt.engine.Register(library, name, signature, rt.forGuest(f)))
}

func (rt *Runtime) forGuest(f plain.Func) plain.Func {
	return func(ctx context.Context, in, out *plain.Message) error {
		err := f(ctx, in, out)
		for i, f := range out.Funcs {
			out.Funcs[i] = rt.forGuest(f)
		}
		return rt.guestError(err)
	}
}
