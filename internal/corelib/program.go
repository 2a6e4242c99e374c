package corelib

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/capacity"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/corelib/reflection"
	"github.com/ilk/ilk/internal/corelib/threading"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

type program struct {
	exitCode atomic.Int32
	exiting  atomic.Pointer[vm.Thread] // the one that runs the handlers of ProcessExit
	hasHooks bool                      // startup hooks
}

func programOf(t *vm.Thread) *program { return vm.State[program](t.Guest) }

func bindProgram(b *vm.Bindings) {
	b.Func("System.Environment::get_ExitCode", func(c *vm.Call) { c.ReturnInt(int(programOf(c.Thread).exitCode.Load())) })
	b.Func("System.Environment::set_ExitCode", func(c *vm.Call) { programOf(c.Thread).exitCode.Store(int32(c.Int(0))) })
	b.Import("Environment_Exit", func(c *vm.Call) {
		programOf(c.Thread).exitCode.Store(int32(c.Int(0)))
		c.Abort(exit(c.Thread))
	})
	b.Import("Environment_FailFast", failFast)
	b.Import("Environment_GetProcessorCount", processorCount)
}

func processorCount(c *vm.Call) {
	count, _ := strconv.Atoi(posix.SystemOf(c.Guest).Getenv("DOTNET_PROCESSOR_COUNT"))
	if count <= 0 || count > math.MaxUint16 {
		count = capacity.Processors()
		// Go follows the control group's quota too, but not below two.
		if count == 2 && capacity.This().ProcessorQuota() == 1 {
			count = 1
		}
	}
	c.ReturnInt(count)
}

// Start starts the class library, on the runtime's first thread. The properties become AppContext's data.
func Start(t *vm.Thread, properties map[string]string) {
	threading.AdoptMain(t)
	programOf(t).hasHooks = properties["STARTUP_HOOKS"] != ""
	keys := slices.Sorted(maps.Keys(properties))
	var values []string
	for _, key := range keys {
		values = append(values, properties[key])
	}
	t.Invoke(t.CoreMethod("System.AppContext", "Setup", 3), wideStrings(t, keys), wideStrings(t, values), native.Addr(len(keys)))
}

// RunMain calls a program's entry point, waits for its foreground threads and
// raises ProcessExit. The result is a *vm.ExitError.
func RunMain(t *vm.Thread, main *types.Method, path string, args []string) error {
	reflection.SetEntryAssembly(t.Guest, main.Owner.Module)
	arguments := t.Invoke(t.CoreMethod("System.Environment", "InitializeCommandLineArgs", 3),
		wideStrings(t, []string{path}).Load(), native.Addr(len(args)), wideStrings(t, args))
	if programOf(t).hasHooks {
		t.Keep(&arguments)
		t.InvokeOutermost(t.CoreMethod("System.StartupHookProvider", "ManagedStartup", 1), 0)
	}

	result := t.InvokeOutermost(main, arguments)
	if main.Sig().Result != t.Loader.Known.Void {
		programOf(t).exitCode.Store(int32(result))
	}
	threading.AwaitForeground(t)
	return exit(t)
}

// wideStrings returns a char** that lasts as long as the runtime.
func wideStrings(t *vm.Thread, texts []string) native.Addr {
	list := t.Data(8*len(texts), 8)
	for i, text := range texts {
		list.Add(8 * i).Store(t.FrozenString(text) + abi.CharsOffset)
	}
	return list
}

// exit lets the first thread that calls it run the handlers. Any other may change the exit
// code, but waits for good. A handler that calls it ends the program, where .NET hangs.
func exit(t *vm.Thread) error {
	p := programOf(t)
	if p.exiting.CompareAndSwap(nil, t) {
		if anyoneAwaitsExit(t) {
			t.InvokeOutermost(t.CoreMethod("System.AppContext", "OnProcessExit", 0))
		}
	} else if p.exiting.Load() != t {
		t.WaitsForever.Store(true)
		t.Blocking(func() { <-t.Done() })
	}
	return &vm.ExitError{Code: int(p.exitCode.Load())}
}

// anyoneAwaitsExit reports whether there is a load context, an event source or a handler to tell of the exit.
// The library sets up tracing before it finds that there is none, which is a tenth of all that a small program runs.
func anyoneAwaitsExit(t *vm.Thread) bool {
	static := func(class, field string) abi.Object { return t.Static(t.CoreType(class).Field(field)).Addr.Load() }
	domain := static("System.AppDomain", "s_domain")
	return static("System.Runtime.Loader.AssemblyLoadContext", "s_allContexts") != 0 ||
		static("System.Diagnostics.Tracing.EventListener", "s_EventSources") != 0 ||
		domain != 0 && t.FieldOf(domain, "ProcessExit").Load() != 0
}

func failFast(c *vm.Call) {
	report := "Process terminated."
	for _, text := range [...]native.Addr{c.Addr(3), c.Addr(1)} {
		if text != 0 {
			report += "\n" + strings.TrimSuffix(text.WideString(), "\n")
		}
	}
	if c.Addr(3) == 0 { // a failed assertion names itself there, and has a trace in its message
		report += vm.FormatFrames(c.CallStack())
		if exception := c.Addr(2).Load(); exception != 0 {
			report += "\n" + toString(c.Thread, exception)
		}
	}
	c.Abort(&vm.FatalError{Kind: vm.ErrFailFast, Report: report})
}
