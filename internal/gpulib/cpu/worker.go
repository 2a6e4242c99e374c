package cpu

import (
	"reflect"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/vm"
)

// blockThread has the layout of Ilk.Gpu.CpuThread.
type blockThread struct {
	native.Coroutine
	X, Y, Z, Lane           int32
	Wait, Offered, Received int32
	Source                  native.Addr
}

func (t *blockThread) index() [3]int { return [3]int{int(t.X), int(t.Y), int(t.Z)} }

// A worker runs one block at a time.
type worker struct {
	*Kernel
	thread *vm.Thread

	// These point to the worker's own copies of the scheduler's static fields.
	blockIndex [3]*int32
	current    native.Addr

	all     []blockThread
	threads []blockThread // those of this launch
	// saved has room bytes for each thread, for its frames while it waits.
	saved native.Addr
	room  int
}

func newWorker(k *Kernel, index int) (*worker, error) {
	t, err := k.rt.NewHostThread(0)
	if err != nil {
		return nil, err
	}
	own := func(name string) native.Addr { return t.StaticAddress(k.scheduler.Field(name)) }
	w := &worker{Kernel: k, thread: t, current: own("Current")}
	for i, axis := range axes {
		w.blockIndex[i] = native.At[int32](own("BlockIndex" + axis))
	}
	own("SharedOffset").Store(native.Addr(index * sharedBytes))
	w.all = native.Slice[blockThread](k.rt.Data(gpulib.MaxBlockThreads*threadBytes(), cacheLine), gpulib.MaxBlockThreads)
	if t.Host = w; index > 0 {
		k.rt.Enter(t, func() { k.Program.Adopt(t) })
	}
	return w, nil
}

func threadBytes() int { return int(reflect.TypeFor[blockThread]().Size()) }

func (w *worker) close() {
	w.freeSaved()
	w.rt.Discard(w.thread)
}

// work takes runs until none is left.
func (w *worker) work(l *launch) {
	w.reset(l.block)
	t, run := w.thread, w.scheduler.Method("Run", 4)
	first := native.AddrOf(&w.threads[0])
	w.rt.Enter(t, func() {
		for n := int(l.next.Add(1) - 1); n < l.runs; n = int(l.next.Add(1) - 1) {
			x, row := n%l.runsPerRow*l.runBlocks, n/l.runsPerRow
			*w.blockIndex[0], *w.blockIndex[1], *w.blockIndex[2] = int32(x), int32(row%l.grid[1]), int32(row/l.grid[1])
			var waiter native.Addr
			thrown := t.Try(func() {
				end := first.Add(len(w.threads) * threadBytes())
				waiter = t.Invoke(run, t.Entry(w.entry).Addr, first, end, native.Addr(min(x+l.runBlocks, l.grid[0])))
			})
			if thrown != nil {
				l.fail(n, w.fault(thrown.Object))
			} else if waiter != 0 {
				l.fail(n, w.divergence(native.At[blockThread](waiter)))
			}
		}
	})
}

// reset numbers the threads of a block, and forgets any that a failure left waiting.
func (w *worker) reset(size [3]int) {
	w.threads = w.all[:volume(size)]
	for i := range w.all[:native.AlignUp(len(w.threads), gpulib.WarpSize)] {
		t := &w.all[i]
		t.X, t.Y, t.Z = int32(i%size[0]), int32(i/size[0]%size[1]), int32(i/size[0]/size[1])
		t.Lane, t.Bytes = int32(i%gpulib.WarpSize), 0
	}
}

// growSaved gives each thread room for at least the bytes of its argument.
func growSaved(c *vm.Call) {
	w, room := c.Host.(*worker), native.AlignUp(c.Int(0)*5/4, cacheLine)
	saved, err := native.Map(len(w.all) * room)
	if err != nil {
		c.Abort(err)
	}
	for i := range w.all {
		t, to := &w.all[i], saved.Add(i*room)
		copy(to.Bytes(room), t.Saved.Bytes(int(t.Bytes)))
		t.Saved, t.Room = to, int32(room)
	}
	w.freeSaved()
	w.saved, w.room = saved, room
}

func (w *worker) freeSaved() {
	if w.saved != 0 {
		native.Unmap(w.saved, len(w.all)*w.room)
	}
}

func (w *worker) block() [3]int {
	return [3]int{int(*w.blockIndex[0]), int(*w.blockIndex[1]), int(*w.blockIndex[2])}
}

func (w *worker) currentThread() *blockThread { return native.At[blockThread](w.current.Load()) }

func (w *worker) fault(exception abi.Object) *ptx.Fault {
	site := ptx.Site{Exception: w.rt.TypeOf(exception).FullName(), Trace: traceOf(w.rt.StackTraceOf(exception))}
	return &ptx.Fault{Site: site, Block: w.block(), Thread: w.currentThread().index()}
}

func (w *worker) divergence(waiter *blockThread) *Divergence {
	d := &Divergence{Block: w.block()}
	for i, t := range [2]*blockThread{waiter, w.currentThread()} {
		d.Threads[i], d.Places[i] = t.index(), traceOf(w.suspendedFrames(t)).User()
	}
	return d
}

func (w *worker) suspendedFrames(t *blockThread) []vm.Frame {
	moved := t.Saved - t.Stack.Add(-int(t.Bytes))
	frames := w.rt.FramesAt(t.Saved.Load())
	for frame := t.SavedFrame; frame+target.FrameLinkBytes <= t.Stack; {
		pc, caller := target.Caller(frame + moved)
		frames, frame = append(frames, w.rt.FramesAt(pc)...), caller
	}
	return frames
}

func traceOf(frames []vm.Frame) (trace ptx.Trace) {
	for _, f := range frames {
		trace = append(trace, ptx.Frame{Method: f.Method, ILOffset: f.ILOffset})
	}
	return trace
}
