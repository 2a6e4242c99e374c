package gpu_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/gpu"
)

func TestFaults(t *testing.T) {
	cases := []struct{ exception, method string }{
		{"IndexOutOfRange", "Fail"}, {"IndexOutOfRange", "At"}, {"IndexOutOfRange", "Inlined"}, {"ArgumentOutOfRange", "Fail"},
		{"DivideByZero", "Fail"}, {"Overflow", "Fail"}, {"InvalidOperation", "Fail"}, {"IndexOutOfRange", "Fail"},
		{"ArgumentOutOfRange", "Fail"}, {"IndexOutOfRange", "Fail"}, {"Argument", "Fail"}, {"ArgumentOutOfRange", "Fail"},
		{"IndexOutOfRange", "Fail"},
	}
	seen := map[int]gpu.Fault{}
	everywhere(t, func(r rig) {
		kernel, reached := r.kernel("Fail"), map[string]int{}
		for how, want := range cases {
			err := kernel.Launch(r.ctx, x(4), x(40), zeros[int32](r, 3), how, 117, 1<<20)
			got, ok := errors.AsType[*gpu.Fault](err)
			if !ok {
				r.Fatalf("case %d: got %v", how, err)
			}
			// Within a method, the cases are in the order of the IL.
			if got.Exception != "System."+want.exception+"Exception" || !strings.HasPrefix(got.Method, "Tests:"+want.method+"(") ||
				got.ILOffset <= reached[want.method] || got.Block != x(2) || got.Thread != x(37) {
				r.Errorf("case %d: got %v, want %v", how, got, want)
			}
			if other, ok := seen[how]; ok && other != *got {
				r.Errorf("case %d: got %v, but elsewhere %v", how, got, &other)
			}
			seen[how], reached[want.method] = *got, got.ILOffset
		}
		values := zeros[int32](r, 3)
		r.must(kernel.Launch(r.ctx, x(4), x(40), values, 0, -1, 0))
		holds(r, values, 0, 0, 160)
	})
}

func TestFaultOfAStartedKernel(t *testing.T) {
	everywhere(t, func(r rig) {
		kernel, values := r.kernel("Fail"), zeros[int32](r, 3)
		r.must(kernel.Start(r.ctx, x(1), x(1), values, 1, 0, 3))
		r.must(kernel.Start(r.ctx, x(1), x(1), values, 6, 0, 3))
		r.must(kernel.Start(r.ctx, x(1), x(1), values, 0, -1, 3))
		r.must(kernel.Close())
		refused(r, values.Read(r.ctx, 0, make([]int32, 3)),
			"System.IndexOutOfRangeException at IL_0003 in Tests:At(System.Span`1[int],int):int, in thread [0 0 0] of block [0 0 0]")
		holds(r, values, 0, 0, 1)
	})
}

func TestCPUReportsTheFirstBlockThatFails(t *testing.T) {
	r := onCPU(t)
	err := r.kernel("Places").Launch(r.ctx, x(1<<30), x(2), zeros[[8]int32](r, 200_001))
	refused(r, err, "in thread [1 0 0] of block [100000 0 0]")
}

func TestDivergence(t *testing.T) {
	r := onCPU(t)
	kernel, values := r.kernel("Diverge"), zeros[int32](r, 2)
	launch := func(split int, shuffle bool) error { return kernel.Launch(r.ctx, x(9), x(64), values, split, shuffle) }
	const first = "divergent barrier or shuffle in block [0 0 0]: thread [0 0 0] waits at IL_0008 in Tests:Diverge("
	refused(r, launch(5, false), first, "but thread [5 0 0] waits at IL_", "in Tests:Rotate(")
	refused(r, launch(32, false), first, "but thread [32 0 0]")
	refused(r, launch(5, true), first, "but thread [5 0 0] waits at IL_0025 in Tests:Diverge(")
	r.must(launch(32, true))
	holds(r, values, 1, 1)

	err := launch(5, false)
	r.must(r.device.Close())
	refused(r, err, first)
}

func TestStopping(t *testing.T) {
	for _, barrier := range []bool{false, true} {
		r := onCPU(t)
		kernel, flag := r.kernel("Spin"), zeros[int32](r, 1)
		ctx, cancel := context.WithTimeout(r.ctx, 0)
		is(r, kernel.Launch(ctx, x(1), x(1), flag, barrier), context.DeadlineExceeded)
		cancel()
		r.must(kernel.Start(r.ctx, x(1000), x(64), flag, barrier))

		ctx, cancel = context.WithTimeout(r.ctx, 200*time.Millisecond)
		is(r, r.device.Wait(ctx), context.DeadlineExceeded)
		cancel()
		is(r, flag.Write(r.ctx, 0, []int32{1}), context.DeadlineExceeded)
		r.must(r.device.Close())
		r.device.AwaitRelease()
	}
}

func TestCloseStopsALaunch(t *testing.T) {
	r := onCPU(t)
	kernel, flag := r.kernel("Spin"), zeros[int32](r, 1)
	time.AfterFunc(100*time.Millisecond, func() { _ = r.device.Close() })
	is(r, kernel.Launch(r.ctx, x(4), x(64), flag, true), gpu.ErrClosed)
	r.device.AwaitRelease()
}

func TestWildPointerEndsTheDevice(t *testing.T) {
	for name, open := range map[string]func(testing.TB) rig{"cpu": onCPU, "mock": onMock} {
		t.Run(name, func(t *testing.T) {
			r := open(t)
			values := zeros[int32](r, 1024)
			refused(r, r.kernel("Poke").Launch(r.ctx, x(1), x(1), values, 2000), "a kernel crashed")
			refused(r, values.Write(r.ctx, 0, nil), "a kernel crashed")
		})
	}
}

func TestStackOverflowEndsTheCPU(t *testing.T) {
	r := onCPU(t)
	refused(r, r.kernel("Overflow").Launch(r.ctx, x(3), x(2), zeros[int32](r, 1)), "a kernel crashed: Stack overflow.", "Tests:Endless")
}
