package threading

import (
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// eventBufferBytes has room for as many sockets' events as a worker takes at once.
const eventBufferBytes = 2 << 10

// bindPool has a worker that spins for want of work look at the sockets before each pause.
func bindPool(b *vm.Bindings) {
	b.IL("System.Threading.LowLevelLifoSemaphore::Wait", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		pause := g.CoreMethod("System.Threading.LowLevelSpinWaiter", "Wait", 3)
		code.Divert(m.Body(), pause, g.NewLazyStub(m.Owner, "<PollOrPause>", pause.Sig(), func(code *ilgen.Builder) {
			sig := g.Loader.NewSignature(nil, g.Loader.Known.Int32, g.Loader.Known.IntPtr)
			code.Emit(`ldc.i4 $bytes; conv.u; localloc; call $poll; brtrue done
				ldarg.0; ldarg.1; ldarg.2; call $pause
				done: ret`, ilgen.Named{"bytes": eventBufferBytes, "poll": g.NewFunc(m.Owner, "<PollSockets>", sig, pollSockets), "pause": pause})
		}))
	})
}

func pollSockets(c *vm.Call) {
	c.ReturnBool(current(c).sockets.Poll(c.Thread, c.Addr(0), eventBufferBytes))
}
