// Package cpu runs kernels through the x86-64 JIT. Workers share out a grid's
// blocks, and the IL of Ilk.Gpu.Cpu runs the threads of each block in turn.
package cpu

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A Kernel is a method in a runtime of its own. It has one launch at a time.
type Kernel struct {
	// Program is the kernel's assembly.
	Program *host.Program

	rt        *vm.Runtime
	scheduler *types.Type // Ilk.Gpu.Cpu
	entry     *types.Method
	params    native.Addr
	workers   []*worker // nil until first needed
	sites     sites
}

// Open loads an assembly. Bind then picks the kernel.
func Open(file host.File, opts host.Options) (*Kernel, error) {
	k := &Kernel{workers: make([]*worker, capacity.Processors())}
	// A frame that is suspended cannot change tiers, and nor can the scheduler's below it.
	opts.JIT = vm.JITConfig{Mode: vm.OptimizedOnly, ExactThrows: true, Redirect: k.redirect, Verify: os.Getenv("ILK_VERIFY") != ""}
	var err error
	if k.Program, err = host.Open(file, opts); err != nil {
		return nil, err
	}
	k.rt = k.Program.Runtime
	return k, nil
}

// Bind readies a method that the PTX back end has accepted. That it holds no
// objects is what lets its frames be hidden from the collector.
func (k *Kernel) Bind(kernel ptx.Entry) (err error) {
	defer types.Catch(&err)
	if err := k.rt.Start(); err != nil {
		return err
	}
	loader := k.rt.Loader
	k.scheduler = loader.Load(gpulib.Name).FindType(gpulib.Name, "Cpu")
	enter, suspend := native.CoroutineRoutines()
	grow := k.rt.NewFunc(k.scheduler, "<Grow>", loader.NewSignature(nil, loader.Known.Void, loader.Known.Int32), growSaved)
	k.static("Enter").Store(enter)
	k.static("Suspend").Store(suspend)
	k.static("Grow").Store(k.rt.Entry(grow).Addr)

	var code ilgen.Builder
	if n := len(kernel.Params); n > 0 {
		k.params = k.rt.Data(kernel.Params[n-1].Offset+kernel.Params[n-1].Size, cacheLine)
	}
	for i, param := range kernel.Method.Sig().Params {
		if param.Kind == types.ByRef || param.Kind == types.Pointer {
			param = loader.Known.IntPtr
		}
		code.Emit("ldsfld $; ldobj $", k.rt.Address("Parameter", k.params.Add(kernel.Params[i].Offset)), param)
	}
	code.Emit("call $; ret", kernel.Method)
	k.entry = k.rt.NewStub(k.scheduler, "<Kernel>", loader.NewSignature(nil, loader.Known.Void), code.Body())

	// Only the making of exceptions needs the class library, and nobody reads their messages.
	if err = k.hire(1); err == nil {
		t := k.workers[0].thread
		k.rt.Enter(t, func() {
			k.Program.StartLibrary(t, corelib.System{Dir: "/"}, map[string]string{"System.Resources.UseSystemResourceKeys": "true"})
		})
	}
	return cmp.Or(err, k.rt.Err())
}

func (k *Kernel) static(name string) native.Addr { return k.rt.Static(k.scheduler.Field(name)).Addr }

// hire makes sure that the first n workers exist.
func (k *Kernel) hire(n int) (err error) {
	for i := 0; i < n && err == nil; i++ {
		if k.workers[i] == nil {
			k.workers[i], err = newWorker(k, i)
		}
	}
	return err
}

// A launch is cut into runs of blocks that are next to each other along X.
type launch struct {
	grid, block           [3]int
	runBlocks, runsPerRow int
	runs                  int
	next                  atomic.Int64

	mu        sync.Mutex
	failure   error
	failedRun int
}

const (
	runsPerWorker = 8       // to even out the load
	maxRunThreads = 1 << 16 // so that a fault ends the launch soon
)

// fail keeps the failure of the earliest run. All runs before it have been
// taken and will finish, so which that is does not depend on timing.
func (l *launch) fail(run int, failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil || run < l.failedRun {
		l.failure, l.failedRun = failure, run
	}
	l.next.Store(int64(l.runs))
}

// Launch runs the kernel over a grid, with its parameters laid out as for a card.
// The failure, a *ptx.Fault or a *Divergence, is that of the first block that has
// one. After an err the kernel cannot run again.
func (k *Kernel) Launch(grid, block [3]int, params []byte) (failure, err error) {
	l := &launch{grid: grid, block: block}
	l.runBlocks = max(1, min(volume(grid)/len(k.workers)/runsPerWorker, maxRunThreads/volume(block)))
	l.runsPerRow = (grid[0] + l.runBlocks - 1) / l.runBlocks
	l.runs = l.runsPerRow * grid[1] * grid[2]
	workers := k.workers[:min(l.runs, len(k.workers))]
	if err := k.hire(len(workers)); err != nil {
		return nil, err
	}
	copy(k.params.Bytes(len(params)), params)
	for i, axis := range axes {
		*native.At[int32](k.static("GridSize" + axis)) = int32(grid[i])
		*native.At[int32](k.static("BlockSize" + axis)) = int32(block[i])
	}
	var others sync.WaitGroup
	for _, w := range workers[1:] {
		others.Go(func() { w.work(l) })
	}
	workers[0].work(l)
	others.Wait()
	return l.failure, k.rt.Err()
}

var axes = [3]string{"X", "Y", "Z"}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

// Stop ends a launch, and any later one. Any goroutine may call it.
func (k *Kernel) Stop(reason error) { k.rt.Terminate(reason) }

// Close releases a kernel that is not running.
func (k *Kernel) Close() {
	for _, w := range k.workers {
		if w != nil {
			w.close()
		}
	}
	k.Program.Close()
}

// A Divergence is two threads of a block that wait for each other in vain.
type Divergence struct {
	Block   [3]int
	Threads [2][3]int
	Places  [2]ptx.Frame
}

func (d *Divergence) Error() string {
	waits := func(i int) string {
		return fmt.Sprintf("thread %v waits at IL_%04x in %s", d.Threads[i], d.Places[i].ILOffset, d.Places[i].Method)
	}
	return fmt.Sprintf("divergent barrier or shuffle in block %v: %s, but %s", d.Block, waits(0), waits(1))
}
