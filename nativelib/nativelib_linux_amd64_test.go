package nativelib_test

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/nativelib"
)

type guest struct {
	*testing.T
	*ilk.Runtime
	assembly *ilk.Assembly
}

func open(t *testing.T, config ilk.Config) guest {
	t.Helper()
	path := testenv.CompileLibrary(t, "testdata/guest.cs")
	rt, err := ilk.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rt.Close() })
	assembly, err := rt.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return guest{t, rt, assembly}
}

func withProbe(t *testing.T) guest {
	t.Helper()
	g := open(t, ilk.Config{NativeLibraries: nativelib.Grant()})
	g.expect(true, "UseLibrary", testenv.CompileC(t, filepath.Join(testenv.Root(), "e2e", "testdata", "native", "probe.c")))
	return g
}

func (g guest) try(method string, args ...any) (result any, err error) {
	err = g.assembly.Call(g.Context(), "Guest."+method, &result, args...)
	return result, err
}

func (g guest) call(method string, args ...any) any {
	g.Helper()
	result, err := g.try(method, args...)
	if err != nil {
		g.Errorf("%s: %v", method, err)
	}
	return result
}

func (g guest) expect(want any, method string, args ...any) {
	g.Helper()
	if got := g.call(method, args...); got != want {
		g.Errorf("%s%v = %v, want %v", method, args, got, want)
	}
}

func TestImportingGrantsNothing(t *testing.T) {
	g := open(t, ilk.Config{})
	if _, err := g.try("Abs", -1); err == nil || !strings.Contains(err.Error(), "may not load native libraries") {
		t.Errorf("got %v, want a DllNotFoundException", err)
	}
	g.expect(int32(3), "CallDirectly", 100)
}

func TestRegisteredFunctionComesFirst(t *testing.T) {
	g := open(t, ilk.Config{NativeLibraries: nativelib.Grant()})
	if err := g.Register("libc", "labs", func(int64) int64 { return 7 }); err != nil {
		t.Fatal(err)
	}
	g.expect(int64(7), "LongAbs", -1)
	g.expect(int32(1), "Abs", -1)
}

func TestGoroutinesTakeTurnsOnThreads(t *testing.T) {
	g := withProbe(t)
	callback := g.call("Callback")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 50 {
				g.expect(int32(4), "Apply", callback, 100)
			}
		})
	}
	callers.Wait()
}

func TestCallbackOfAnotherRuntime(t *testing.T) {
	caller, owner := withProbe(t), open(t, ilk.Config{NativeLibraries: nativelib.Grant()})
	callback := owner.call("Callback")
	caller.expect(int32(4), "Apply", callback, 100)
	caller.expect(int32(60), "OnThreads", callback, 2)

	owner.Close()
	caller.expect(int32(1), "Apply", callback, 100)
	caller.expect(int32(0), "OnThreads", callback, 2)
}

func TestCrashEndsOnlyItsRuntime(t *testing.T) {
	if _, err := withProbe(t).try("Crash"); !errors.Is(err, ilk.ErrCrashed) || !strings.Contains(err.Error(), "read_null") {
		t.Errorf("got %v, want a crash in read_null", err)
	}
	open(t, ilk.Config{NativeLibraries: nativelib.Grant()}).expect(int32(2), "Abs", -2)
}

func TestMemoryLimitCountsMalloc(t *testing.T) {
	g := open(t, ilk.Config{NativeLibraries: nativelib.Grant(), MaxMemory: 64 << 20})
	g.expect(int32(200), "Allocate", 200, true)
	if _, err := g.try("Allocate", 200, false); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("got %v, want %v", err, ilk.ErrMemoryLimit)
	}
}
