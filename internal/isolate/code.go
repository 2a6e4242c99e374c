package isolate

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/vm"
)

// serveCode lets the child read the cache. A file is named by a hash of its
// assembly's content, so the child can find the code only of what it already has.
func serveCode(conn *channel.Conn, store codecache.Store) {
	protocol.OpenCode.HandleWithFile(conn, func(name string) ([]byte, *os.File) {
		if _, err := strconv.ParseUint(name, 16, 64); err != nil {
			return nil, nil
		}
		if disk, ok := store.(codecache.Disk); ok {
			return nil, disk.Open(name)
		}
		return store.Read(name).Data, nil
	})
}

//go:embed warm.il
var warmingProgram []byte

var warming sync.Mutex

// warm has a program of ilk's own put the commonest code in a cache, once. No guest may, since others would run it.
func warm(opts host.Options, framework host.Framework) {
	store := storeOf(opts)
	if store == nil || framework.FS == nil || opts.JIT.Mode == vm.OptimizedOnly {
		return
	}
	core, err := framework.Core()
	if err != nil {
		return
	}
	mark := fmt.Sprintf("warm-%x", xxhash.Sum64(fmt.Append(nil, opts.Cache.Settings, opts.JIT.Mode, core.Size(), core.ModTime().UnixNano())))
	warming.Lock()
	defer warming.Unlock()
	marked := func() bool {
		file := store.Read(mark)
		defer file.Close()
		return len(file.Data) > 0
	}
	if marked() {
		return
	}
	store.Append(mark, []byte{1})
	if marked() { // or else it keeps nothing
		_ = runWarmingProgram(opts) // the child will meet the same error, and report it
	}
}

func runWarmingProgram(opts host.Options) error {
	program, err := ilasm.Assemble("warm.il", warmingProgram)
	if err != nil {
		return err
	}
	e, err := inprocess.New(inprocess.Options{
		Host:   host.Options{Framework: opts.Framework, FrameworkFS: opts.FrameworkFS, Cache: opts.Cache, JIT: vm.JITConfig{Mode: opts.JIT.Mode}},
		System: posix.System{Stdout: io.Discard, Dir: "/"},
	})
	if err != nil {
		return err
	}
	defer e.Close()
	assembly, err := e.Load(engine.Source{Data: program})
	if err == nil {
		_, err = e.Main(context.Background(), assembly, nil)
	}
	return err
}

// storeOf returns the one to which a runtime in this process would write, or nil.
func storeOf(opts host.Options) codecache.Store {
	if len(opts.Cache.Stores) == 0 {
		return nil
	}
	return opts.Cache.Stores[len(opts.Cache.Stores)-1]
}
