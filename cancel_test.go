package ilk_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk"
)

// patient keeps a busy machine from turning a test's slowness into a runaway.
var patient = ilk.Config{Grace: time.Hour}

// cancelOnceBegun cancels a call when the guest has reached it, and expects it to return.
func (s service) cancelOnceBegun(method string, args ...any) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	done := s.start(ctx, method, args...)
	s.await("Arrived", 1)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		s.t.Errorf("%s gave %v, want a cancellation", method, err)
	}
}

func TestCancelledCallIsLetGo(t *testing.T) {
	for method, args := range map[string][]any{
		"Await": {1}, "Block": nil, "Sleep": nil, "Compute": nil, "Initialize": nil,
		"InGo": {func(ctx context.Context) { <-ctx.Done() }},
	} {
		s := openService(t, patient)
		s.cancelOnceBegun("Slow."+method, args...)
		s.expect(t.Context(), int32(0), "Control.Left")
		s.do("Control.Open")
		s.await("Left", 1)
		s.expect(t.Context(), "|||False", "Ambient.Describe")
	}
}

func TestCancelledTypedCallIsLetGo(t *testing.T) {
	s := openService(t, patient)
	compute := must(ilk.Func[struct{}, struct{}](s.assembly, "Service.Slow.Compute"))
	for range 3 { // the first has to compile
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if _, err := compute(ctx, struct{}{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
		cancel()
	}
	s.await("Arrived", 1)
	s.do("Control.Open")
	s.await("Left", 1)
}

func TestTokenFollowsTheContext(t *testing.T) {
	for _, method := range []string{"Slow.AwaitToken", "Slow.PollToken"} {
		s := openService(t, patient)
		s.cancelOnceBegun(method)
		s.await("Left", 1)
	}

	s := openService(t, patient)
	ctx, cancel := context.WithCancel(t.Context())
	if err := s.call(ctx, "Slow.KeepToken"); err != nil {
		t.Fatal(err)
	}
	cancel()
	time.Sleep(20 * time.Millisecond)
	s.expect(t.Context(), false, "Slow.KeptIsCancelled")
}

func TestTimeoutLetsGoOfCallsThatWait(t *testing.T) {
	s := openService(t, ilk.Config{Timeout: time.Second})
	seen := make(chan error, 1)
	for _, done := range []<-chan error{
		s.start(t.Context(), "Slow.AwaitToken"),
		s.start(context.Background(), "Slow.Sleep"),
		s.start(context.Background(), "Slow.InGo", func(ctx context.Context) {
			<-ctx.Done()
			seen <- ctx.Err()
		}),
		seen,
	} {
		if err := <-done; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
	}
	s.do("Control.Open")
	s.await("Left", 3)
}

func TestDeadlockIsNamed(t *testing.T) {
	rt, a := open(t, ilk.Config{Timeout: time.Second})
	err := a.Call(t.Context(), "Guest.Faults.Deadlock", nil)
	if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, ilk.ErrDeadlock) || rt.Err() != nil {
		t.Errorf("got %v, and the runtime's error is %v", err, rt.Err())
	}
}

// expectRunaway expects an error that blames a method of the guest's, and no context.
func expectRunaway(t *testing.T, err error, method string) {
	t.Helper()
	if !errors.Is(err, ilk.ErrRunaway) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		!strings.Contains(err.Error(), "\n   at "+method) {
		t.Errorf("got %v, want a runaway in %s", err, method)
	}
}

func TestRunningOnAfterCancellationEndsTheRuntime(t *testing.T) {
	for method, blamed := range map[string]string{"Spin": "Service.Runaway.Spin in ", "SpinLater": "Service.Runaway.Forever", "Hop": ""} {
		s := openService(t, ilk.Config{Grace: 50 * time.Millisecond})
		bystander := s.start(t.Context(), "Flow.AfterSignal")
		s.await("Arrived", 1)
		ctx, cancel := context.WithCancel(t.Context())
		done := s.start(ctx, "Runaway."+method)
		s.await("Arrived", 2)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v, want a cancellation", method, err)
		}
		<-s.Done()
		for _, err := range []error{<-bystander, s.Err(), s.call(t.Context(), "Control.Open")} {
			expectRunaway(t, err, blamed)
		}
	}
}

func TestRunningPastTheTimeoutEndsTheRuntime(t *testing.T) {
	for _, method := range []string{"Spin", "SpinInFinally"} {
		rt, a := open(t, ilk.Config{Timeout: 100 * time.Millisecond})
		if err := a.Call(context.Background(), "Guest.Faults."+method, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v, want the deadline", method, err)
		}
		<-rt.Done()
		expectRunaway(t, rt.Err(), "Guest.Faults."+method)
	}
}

func TestNestedCallThatRunsOnEndsTheRuntime(t *testing.T) {
	s := openService(t, ilk.Config{Grace: 50 * time.Millisecond})
	ctx, cancel := context.WithCancel(t.Context())
	done := s.start(context.Background(), "Slow.InGo", func() error { return s.call(ctx, "Runaway.Spin") })
	s.await("Arrived", 2)
	cancel()
	expectRunaway(t, <-done, "Service.Runaway.Forever")
}

func TestBackgroundWorkIsBounded(t *testing.T) {
	for _, method := range []string{"Runaway.Leave", "Runaway.LeaveUnmarked"} {
		s := openService(t, ilk.Config{Timeout: 200 * time.Millisecond, Grace: time.Millisecond})
		_ = s.call(t.Context(), method)
		<-s.Done()
		expectRunaway(t, s.Err(), "Service.Runaway.Forever")
	}
}

func TestWorkerThatServesCallsIsNoRunaway(t *testing.T) {
	const timeout = time.Second
	s := openService(t, ilk.Config{Timeout: timeout})
	for s.Err() == nil && s.Stats().CPU < timeout*3/2 {
		for _, done := range []<-chan error{s.start(t.Context(), "Worker.Ask"), s.start(t.Context(), "Worker.Ask")} {
			if err := <-done; err != nil && !errors.Is(err, context.DeadlineExceeded) { // a busy machine can make one late
				t.Fatal(err)
			}
		}
	}
	if s.Err() != nil {
		t.Error(s.Err())
	}
}

func TestCompilingIsNotCountedAgainstTheTimeout(t *testing.T) {
	// With an empty cache, compiling the first call takes several times the timeout.
	rt := newRuntime(t, ilk.Config{Timeout: 50 * time.Millisecond, CacheDir: t.TempDir()})
	orders := must(rt.Load(ordersPath(t)))
	err := context.DeadlineExceeded
	for errors.Is(err, context.DeadlineExceeded) { // a busy machine can still make a call late
		err = orders.Call(t.Context(), "Orders.Double", nil, `{"Item":"tea","Count":2}`)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestSuccessNeverEndsTheRuntime(t *testing.T) {
	s := openService(t, ilk.Config{Grace: time.Millisecond})
	ctx, cancel := context.WithCancel(t.Context())
	if err := s.call(ctx, "Runaway.Leave"); err != nil {
		t.Fatal(err)
	}
	cancel()
	for s.Err() == nil && s.Stats().CPU < 100*time.Millisecond {
		time.Sleep(10 * time.Millisecond)
	}
	s.do("Control.Open")
}

func TestCancellingAtAnyMomentHarmsNoOtherCall(t *testing.T) {
	s := openService(t, patient)
	failures := make(chan error)
	for worker := range 8 {
		go func() {
			var failure error
			for i := range 100 {
				ctx, cancel := context.WithTimeout(s.as("x"), time.Duration(i*(worker+1))*5*time.Microsecond)
				if err := s.call(ctx, "Flow.Everywhere"); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					failure = err
				}
				cancel()
				s.expect(s.as("y"), "y|y|de-DE|True", "Ambient.LogIn", "y")
			}
			failures <- failure
		}()
	}
	for range 8 {
		if err := <-failures; err != nil {
			t.Error(err)
		}
	}
	s.expect(s.as("z"), "z z z z", "Flow.Everywhere")
}

func TestContextsAndTokensSurviveCollections(t *testing.T) {
	s := openService(t, ilk.Stressed(patient))
	s.expect(s.as("ann"), "ann ann ann ann", "Flow.Everywhere")
	s.cancelOnceBegun("Slow.AwaitToken")
	s.await("Left", 1)
	if err := s.call(t.Context(), "Failing.Wrap", func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the function's error", err)
	}
}

func TestCancelledMainEndsTheRuntime(t *testing.T) {
	reader, writer := io.Pipe()
	defer writer.Close()
	rt, a := open(t, ilk.Config{Stdin: reader})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("no end of line"))
		cancel()
	}()
	if _, err := a.Main(ctx); !errors.Is(err, context.Canceled) || !errors.Is(rt.Err(), ilk.ErrClosed) {
		t.Errorf("got %v, and the runtime's error is %v", err, rt.Err())
	}
}
