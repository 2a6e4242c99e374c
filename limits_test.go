package ilk_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk"
)

func TestFaultsEndOnlyTheirRuntime(t *testing.T) {
	_, bystander := open(t, ilk.Config{})
	limited := ilk.Config{MaxMemory: 64 << 20, MaxThreads: 20}
	for method, test := range map[string]struct {
		config ilk.Config
		want   error
	}{
		"Recurse":     {limited, ilk.ErrStackOverflow},
		"Allocate":    {limited, ilk.ErrMemoryLimit},
		"Malloc":      {limited, ilk.ErrMemoryLimit},
		"Instantiate": {ilk.Config{MaxMemory: 32 << 20}, ilk.ErrMemoryLimit},
		"Threads":     {limited, ilk.ErrThreadLimit},
		"FailFast":    {limited, ilk.ErrFailFast},
		"Unhandled":   {limited, ilk.ErrCrashed},
		"Wild":        {limited, ilk.ErrCrashed},
	} {
		rt, a := open(t, test.config)
		for _, err := range []error{a.Call(t.Context(), "Guest.Faults."+method, nil), rt.Err(), a.Call(t.Context(), "Guest.Values.Add", nil, 1, 1)} {
			if !errors.Is(err, test.want) {
				t.Errorf("%s: got %v, want %v", method, err, test.want)
			}
		}
		expect(t, bystander, 2, "Values.Add", 1, 1)
	}
}

func TestEmittedCodeCountsAsMemoryUntilDropped(t *testing.T) {
	rt, a := open(t, ilk.Config{MaxMemory: 32 << 20})
	expect(t, a, 0, "Emitter.Emit", 2000, false)
	if err := a.Call(t.Context(), "Guest.Emitter.Emit", nil, 1000, true); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("got %v with %+v, want ErrMemoryLimit", err, rt.Stats())
	}
}

func TestDeadWeakReferencesGiveUpTheirHandles(t *testing.T) {
	_, a := open(t, ilk.Config{MaxMemory: 64 << 20})
	expect(t, a, 900_000, "Garbage.WeakReferences", 900_000, 2_000_000)
}

func TestObjectsAreBornYoungAtTheMemoryLimit(t *testing.T) {
	_, a := open(t, ilk.Config{MaxMemory: 64 << 20})
	expect(t, a, 0, "Garbage.BornOld", 39<<20, 70_000, 400_000)
}

func TestNativeMemoryTakesThePlaceOfGarbage(t *testing.T) {
	_, a := open(t, ilk.Config{MaxMemory: 64 << 20})
	expect(t, a, true, "Garbage.MallocAfter", 200_000, true, 30<<20)
	_, a = open(t, ilk.Config{MaxMemory: 64 << 20})
	if err := a.Call(t.Context(), "Guest.Garbage.MallocAfter", nil, 200_000, false, 30<<20); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("got %v with the objects still held, want ErrMemoryLimit", err)
	}
}

func TestResultsTakeThePlaceOfGarbage(t *testing.T) {
	const size = 16 << 20
	_, a := open(t, ilk.Config{MaxMemory: 64 << 20})
	var data []byte
	if err := a.Call(t.Context(), "Guest.Garbage.BytesAfter", &data, 160_000, true, size); err != nil || bytes.IndexByte(data, 1) != size-1 {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
	if err := a.Call(t.Context(), "Guest.Garbage.BytesAfter", &data, 160_000, false, size); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("got %v with the objects still held, want ErrMemoryLimit", err)
	}
}

func TestHostTakesTheHandlesOfDeadWeakReferences(t *testing.T) {
	const count = 1000
	_, a := open(t, ilk.Config{MaxMemory: 64 << 20})
	var objects []*ilk.Object
	if err := a.Call(t.Context(), "Guest.Garbage.UseUpHandles", &objects, count); err != nil || len(objects) != count {
		t.Fatalf("got %d objects, %v", len(objects), err)
	}
	for i, o := range objects {
		var text string
		if err := o.Copy(t.Context(), &text); err != nil || text != strconv.Itoa(i) {
			t.Fatalf("object %d is %q, %v", i, text, err)
		}
	}
}

func TestLongStringsAreInterned(t *testing.T) {
	_, a := open(t, ilk.Config{})
	expect(t, a, true, "Garbage.Interns", 1<<20)
}

func TestUnloadedContextsFreeTheirMemoryAndPointers(t *testing.T) {
	const limit = 16 << 20
	_, a := open(t, ilk.Config{MaxMemory: limit})
	image := must(os.ReadFile(guestPath(t)))
	var pointer int64
	if err := a.Call(t.Context(), "Guest.Emitter.LoadCopies", &pointer, image, 2*limit/len(image)); err != nil {
		t.Fatal(err)
	}
	err := a.Call(t.Context(), "Guest.Emitter.CallAfterCollecting", nil, pointer)
	if !errors.Is(err, ilk.ErrCrashed) {
		t.Errorf("got %v, want ErrCrashed", err)
	}
	expectError(t, err, "had been unloaded")
}

func TestExitAndStacksAndNesting(t *testing.T) {
	_, a := open(t, ilk.Config{})
	if exit, ok := errors.AsType[*ilk.ExitError](a.Call(t.Context(), "Guest.Faults.Exit", nil)); !ok || exit.Code != 3 {
		t.Errorf("got %v, want exit code 3", exit)
	}
	_, a = open(t, ilk.Config{MaxMemory: 32 << 20, MaxStack: 1 << 30})
	if err := a.Call(t.Context(), "Guest.Faults.Recurse", nil); !errors.Is(err, ilk.ErrMemoryLimit) {
		t.Errorf("a deep stack gave %v, want the memory limit", err)
	}
	rt, a := open(t, ilk.Config{})
	registerDown(t, rt, a)
	if err := a.Call(t.Context(), "Guest.Calls.Nest", nil, 1<<30); !errors.Is(err, ilk.ErrStackOverflow) {
		t.Errorf("endless nesting gave %v, want a stack overflow", err)
	}
}

func TestCancellingAndClosingStopACall(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := a.Call(ctx, "Guest.Faults.Spin", nil); !errors.Is(err, context.Canceled) || rt.Err() != nil {
		t.Errorf("a call that never began gave %v, and ended the runtime with %v", err, rt.Err())
	}

	ctx, cancel = context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, func() {
		runtime.GC() // must not wait for the guest
		cancel()
	})
	if err := a.Call(ctx, "Guest.Faults.Spin", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}

	rt, a = open(t, ilk.Config{})
	time.AfterFunc(50*time.Millisecond, func() { rt.Close() })
	if err := a.Call(t.Context(), "Guest.Faults.Spin", nil); !errors.Is(err, ilk.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}

type footprint struct{ residentPages, mappings, descriptors, goroutines int }

func measure() footprint {
	time.Sleep(200 * time.Millisecond) // the last runtime's threads are still ending
	runtime.GC()
	return footprint{
		must(strconv.Atoi(strings.Fields(string(must(os.ReadFile("/proc/self/statm"))))[1])),
		bytes.Count(must(os.ReadFile("/proc/self/maps")), []byte("\n")),
		len(must(os.ReadDir("/proc/self/fd"))),
		runtime.NumGoroutine(),
	}
}

func TestClosedRuntimesLeaveNothing(t *testing.T) {
	path := guestPath(t)
	use := func(runtimes int) footprint {
		for i := range runtimes {
			rt := must(ilk.New(ilk.Config{Isolate: *isolated}))
			a := must(rt.Load(path))
			if expect(t, a, "a+b", "Values.Add", "a", "b"); i%50 == 0 {
				expect(t, a, "x!", "Values.Later", "x")
			}
			rt.Close()
		}
		return measure()
	}
	many := 1000
	if *isolated {
		many = 100
	}
	before := use(many / 10)
	after := use(many)
	t.Logf("%+v, then %+v", before, after)
	if after.residentPages > before.residentPages+4000 || after.mappings > before.mappings+30 ||
		after.descriptors > before.descriptors || after.goroutines > before.goroutines+2 {
		t.Errorf("%d runtimes took the process from %+v to %+v", many, before, after)
	}
}

// BenchmarkDeadline reports how long a call of a spinning guest outlives its deadline.
func BenchmarkDeadline(b *testing.B) {
	var worst time.Duration
	for b.Loop() {
		rt, a := open(b, ilk.Config{})
		deadline := time.Now().Add(20 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		_ = a.Call(ctx, "Guest.Faults.Spin", nil)
		worst = max(worst, time.Since(deadline))
		cancel()
		rt.Close()
	}
	b.ReportMetric(worst.Seconds()*1000, "ms-late-at-worst")
}
