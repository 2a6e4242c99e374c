package corelib

import "github.com/ilk/ilk/internal/vm"

// bindDiagnostics answers as .NET does when no debugger is attached.
func bindDiagnostics(b *vm.Bindings) {
	b.Constant("::DebugDebugger_IsManagedDebuggerAttached", 0)
	b.Constant("::DebugDebugger_IsLoggingHelper", 0)
	b.Constant("::DebugDebugger_Launch", 0)
	b.Ignore("::DebugDebugger_Break", "::DebugDebugger_Log", "::DebugDebugger_CustomNotification")
}
