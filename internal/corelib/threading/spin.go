package threading

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An iteration of spinning is so many atomic operations, which take the tens of nanoseconds that Thread.SpinWait promises.
const atomicsPerSpin = 8

// With more threads than this queued, they have more use for the processor, and the one that a spinner awaits may be among them.
const mostQueuedToSpin = 1

func spin(iterations int) {
	var counter atomic.Int32
	for range atomicsPerSpin * iterations {
		counter.Add(1)
	}
}

// emitSpinWait writes spin as IL. A trip to Go would take longer than most spins, and the loop's poll lets collections in.
// A long spin is never left out, since the program may mean it as work or as a delay.
func emitSpinWait(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
	code.Locals(g.Loader.Known.Int32)
	code.Emit("ldarg.0; ldc.i4 $pause; bgt again; ldsfld $queued; volatile.; ldind.i4; ldc.i4 $most; bgt done", ilgen.Named{
		"pause": longestPause, "queued": g.Address("queuedThreads", native.AddrOf(queuedThreads(g))), "most": mostQueuedToSpin,
	})
	code.Emit("again: ldarg.0; ldc.i4.0; ble done")
	for range atomicsPerSpin {
		code.Emit("ldloca 0; ldc.i4.0; ldc.i4.0; call $; pop", compareExchange(g))
	}
	code.Emit("ldarg.0; ldc.i4.1; sub; starg 0; br again; done: ret")
}

func compareExchange(g *vm.Guest) *types.Method {
	i32 := g.Loader.Known.Int32
	return g.CoreType("System.Threading.Interlocked").FindMethod("CompareExchange", i32.ByRef(), i32, i32)
}
