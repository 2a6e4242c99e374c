// Package ilk runs .NET 10 code inside a Go program, with no cgo.
//
// A [Runtime] is one guest world. Load assemblies into it, then call their
// methods or run their Main. The guest has no files, environment, network or
// processes until its [Config] grants them.
//
// A faulty guest ends its own runtime, never the host: every call then returns
// the reason, which [errors.Is] and [errors.As] tell apart. IL can forge
// pointers, so this is no barrier against deliberately hostile code.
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
	"time"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/heap"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// Config says what a guest may use. The zero value grants nothing and sets no limits.
type Config struct {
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

	// Timeout bounds each call, as a deadline on its context would.
	Timeout time.Duration
	// MaxMemory bounds the bytes of heap, stacks, native allocations, code and loaded types together.
	MaxMemory int
	// MaxStack bounds the bytes of each thread's stack. The default is 16 MiB.
	MaxStack int
	// MaxThreads bounds the threads that the guest has running, not counting the host's calls.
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
	host    *host.Host
	vm      *vm.Runtime
	timeout time.Duration

	callers   callers
	functions functions
}

// New starts a runtime. It must be closed.
func New(config Config) (*Runtime, error) {
	system, err := config.system()
	if err != nil {
		return nil, err
	}
	rt := &Runtime{timeout: config.Timeout}
	rt.host, err = host.New(host.Options{
		FrameworkFS: config.Framework,
		Cache:       config.cache(),
		Limits:      vm.Limits{Memory: config.MaxMemory, Stack: config.MaxStack, Threads: config.MaxThreads},
		Import:      rt.bindImport,
		Heap:        heap.Config{Stress: config.stress},
	})
	if err != nil {
		return nil, err
	}
	rt.vm = rt.host.Runtime
	corelib.GrantLibraries(rt.vm, config.NativeLibraries)
	if err = rt.vm.Start(); err == nil {
		err = rt.startLibrary(system)
	}
	if err != nil {
		rt.Close()
		return nil, err
	}
	return rt, nil
}

var frameworkCode, programCode = codecache.Memory{MaxBytes: 64 << 20}, codecache.Memory{MaxBytes: 16 << 20}

func (c *Config) cache() codecache.Config {
	if dir, err := filepath.Abs(c.CacheDir); c.CacheDir != "" && err == nil && codecache.BuildID() != "" {
		return codecache.Config{Stores: []codecache.Store{codecache.DiskIn(dir)}, Settings: codecache.BuildID()}
	}
	return codecache.Config{Stores: []codecache.Store{&frameworkCode}, Programs: &programCode}
}

func (c *Config) system() (posix.System, error) {
	if c.Timeout < 0 || c.MaxMemory < 0 || c.MaxStack < 0 || c.MaxThreads < 0 {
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
	rt.vm.Close()
	rt.callers.discardIdle(rt.vm)
	return nil
}

// Err returns the reason for which the runtime has ended, or nil if it can still be called.
func (rt *Runtime) Err() error { return publicError(rt.vm.Err()) }

// context returns a context that is cancelled when the runtime ends.
func (rt *Runtime) context() context.Context { return lifeContext{context.Background(), rt} }

type lifeContext struct {
	context.Context
	rt *Runtime
}

func (c lifeContext) Done() <-chan struct{} { return c.rt.vm.Done() }

func (c lifeContext) Err() error {
	if c.rt.vm.Err() != nil {
		return context.Canceled
	}
	return nil
}
