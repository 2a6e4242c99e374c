package corelib

import (
	"crypto/rand"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// bindDiagnostics answers as .NET does when no debugger or tracer is attached.
func bindDiagnostics(b *vm.Bindings) {
	b.Constant("::DebugDebugger_IsManagedDebuggerAttached", 0)
	b.Constant("::DebugDebugger_IsLoggingHelper", 0)
	b.Constant("::DebugDebugger_Launch", 0)
	b.Ignore("::DebugDebugger_Break", "::DebugDebugger_Log", "::DebugDebugger_CustomNotification")

	// Events reach the program's own listeners without these. There is never a
	// session, so a provider's handle only has to differ from null.
	const pipe = "::EventPipeInternal_"
	b.Constant(pipe+"CreateProvider", 1)
	b.Constant(pipe+"DefineEvent", 1)
	b.Constant(pipe+"GetProvider", 0)
	b.Ignore(pipe+"DeleteProvider", pipe+"WriteEventData")
	b.Import("EventPipeInternal_EventActivityIdControl", controlActivity)
	b.Constant("::IsEventSourceLoggingEnabled", 0)
	b.Constant("::EventSource_GetClrConfig", 0)

	compiled := func(name string, pick func(vm.Compiled) int64) {
		b.Func("System.Runtime.JitInfo::"+name, func(c *vm.Call) {
			if c.Bool(0) {
				c.Throw("System.NotSupportedException", "ilk does not count compilations by thread.")
			}
			c.ReturnInt(int(pick(c.Compiled())))
		})
	}
	compiled("GetCompiledMethodCount", func(c vm.Compiled) int64 { return c.Methods })
	compiled("GetCompiledILBytes", func(c vm.Compiled) int64 { return c.ILBytes })
	compiled("GetCompilationTimeInTicks", func(c vm.Compiled) int64 { return ticks(c.Time) })
}

// controlActivity reads and writes the GUID that ties a thread's events together.
func controlActivity(c *vm.Call) {
	const get, set, create, swap, createAndSwap = 1, 2, 3, 4, 5
	id, current := native.At[[16]byte](c.Addr(1)), &c.ActivityID
	switch c.Int(0) {
	case get:
		*id = *current
	case set:
		*current = *id
	case create:
		rand.Read(id[:])
	case swap:
		*id, *current = *current, *id
	case createAndSwap:
		*id = *current
		rand.Read(current[:])
	}
}
