package ilk_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ilk/ilk"
)

func register(t testing.TB, rt *ilk.Runtime, name string, fn any) {
	if err := rt.Register("host", name, fn); err != nil {
		t.Fatal(err)
	}
}

func registerTwice(t testing.TB, rt *ilk.Runtime) {
	if err := ilk.RegisterFunc(rt, "host", "Twice", func(_ context.Context, n int32) (int32, error) { return 2 * n, nil }); err != nil {
		t.Fatal(err)
	}
}

func registerDown(t testing.TB, rt *ilk.Runtime, a *ilk.Assembly) {
	register(t, rt, "Down", func(ctx context.Context, n int) (depth int, err error) {
		err = a.Call(ctx, "Guest.Calls.Nest", &depth, n)
		return depth, err
	})
}

func TestGuestCallsGo(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	register(t, rt, "Shout", func(s string, buffer []byte, p *point) string {
		buffer[1], p.Y = 8, 9
		return strings.ToUpper(s)
	})
	register(t, rt, "Fail", func(ctx context.Context, how int) error {
		return []func() error{
			func() error { return errors.New("refused") },
			func() error { panic("oops") },
			func() error { return a.Call(ctx, "Guest.Values.Throw", nil) },
		}[how]()
	})
	registerDown(t, rt, a)
	expect(t, a, "HI 8 9", "Calls.Rich")
	expect(t, a, "ApplicationException: refused", "Calls.Catch", 0)
	expect(t, a, "ApplicationException: panic in Go: oops", "Calls.Catch", 1)
	expect(t, a, "InvalidOperationException: outer", "Calls.Catch", 2)
	expect(t, a, "123", "Calls.Map", strconv.Itoa)
	// Nest holds a lock, so these finish only if nested calls stay on their thread.
	expect(t, a, 50, "Calls.Nest", 50)
	expect(t, a, 50, "Calls.OnPool", 50)
	expectError(t, a.Call(t.Context(), "Guest.Calls.Loop", nil, 1), "library 'host' for 'Twice'")
}

type addArgs struct{ A, B int32 }

func TestTypedCallsDoNotAllocate(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	registerTwice(t, rt)
	type mixArgs struct {
		A int8
		B bool
		C float32
		D uint64
	}
	mix, loop := must(ilk.Func[mixArgs, float64](a, "Guest.Values.Mix")), must(ilk.Func[int32, int64](a, "Guest.Calls.Loop"))
	ctx := t.Context()
	runs := 50000
	if *isolated {
		runs = 1
	}
	// The count is rounded down, which leaves out the compiler's work in the background.
	allocations := testing.AllocsPerRun(runs, func() {
		if got := must(mix(ctx, mixArgs{-3, true, 0.5, 100})) + float64(must(loop(ctx, 4))); got != 119.5 {
			t.Fatalf("got %v, want 119.5", got)
		}
	})
	if allocations != 0 && !*isolated {
		t.Errorf("%v allocations a call", allocations)
	}
	expectError(t, errorOf(ilk.Func[addArgs, bool](a, "Guest.Values.Add")), "cannot store an int in a bool")
	expectError(t, errorOf(ilk.Func[string, int32](a, "Guest.Values.Add")), "will do for the arguments (string)")
}

func TestManyGoroutinesCallBothWays(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	registerTwice(t, rt)
	registerDown(t, rt, a)
	counter := must(a.New(t.Context(), "Guest.Counter", 0))
	var group sync.WaitGroup
	for range 64 {
		group.Go(func() {
			for range 10 {
				expect(t, a, 100*50*49/2, "Calls.Churn", 50, func(s string) int { return len(s) })
				expect(t, a, 9900, "Calls.Loop", 100)
				expect(t, a, 3, "Calls.Nest", 3)
				if err := counter.Call(t.Context(), "Add", nil, 1); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	expect(t, a, 640, "Values.CountOf", counter)
}

func BenchmarkGoCallsGuest(b *testing.B) {
	_, a := open(b, ilk.Config{})
	add := must(ilk.Func[addArgs, int32](a, "Guest.Values.Add"))
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": b.Context()} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(add(ctx, addArgs{1, 2}))
			}
		})
	}
}

func BenchmarkGuestCallsGo(b *testing.B) {
	rt, a := open(b, ilk.Config{})
	registerTwice(b, rt)
	loop := must(ilk.Func[int32, int64](a, "Guest.Calls.Loop"))
	b.ReportAllocs()
	b.ResetTimer()
	must(loop(context.Background(), int32(b.N)))
}
