package corelib

import "github.com/ilk/ilk/internal/vm"

// bindDiagnostics answers as .NET does when no debugger is attached.
func bindDiagnostics(b *vm.Bindings) {
	b.Constant("::DebugDebugger_IsManagedDebuggerAttached", 0)
	b.Constant("::DebugDebugger_IsLoggingHelper", 0)
	b.Constant("::DebugDebugger_Launch", 0)
	b.Ignore("::DebugDebugger_Break", "::DebugDebugger_Log", "::DebugDebugger_CustomNotification")

	bindEvents(b)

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
