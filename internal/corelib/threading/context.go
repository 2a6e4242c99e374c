package threading

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

const contextClass = "System.Threading.ExecutionContext"

// bindContext makes capturing an ExecutionContext leave a mark in the thread's block.
// A context that no call has captured can serve the host's next call.
func bindContext(b *vm.Bindings) {
	b.IL(contextClass+"::CaptureForRestore", func(g *vm.Guest, _ *types.Method, code *ilgen.Builder) {
		code.Emit(`call $block; ldc.i4 $mark; add; ldc.i4.1; stind.i4
			call $thread; ldfld $context; ret`, ilgen.Named{
			"block": g.ThreadBlockMethod(), "mark": abi.ThreadCaptured,
			"thread": g.CoreMethod(threadClass, "get_CurrentThread", 0), "context": g.CoreType(threadClass).Field("_executionContext"),
		})
	})
	b.IL(contextClass+"::Capture", func(g *vm.Guest, m *types.Method, code *ilgen.Builder) {
		code.Emit(`call $current; dup; brfalse none
			dup; ldfld $suppressed; brtrue suppressed; ret
			none: pop; ldsfld $default; ret
			suppressed: pop; ldnull; ret`, ilgen.Named{
			"current": m.Owner.Method("CaptureForRestore", 0), "suppressed": m.Owner.Field("m_isFlowSuppressed"), "default": m.Owner.Field("Default"),
		})
	})
}
