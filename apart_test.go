package ilk_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

// A service is a runtime that has loaded testdata/Service.cs.
type service struct {
	*ilk.Runtime
	t        *testing.T
	assembly *ilk.Assembly
}

func servicePath(t testing.TB) string {
	needNative(t)
	return testenv.CompileWithPDB(t, "testdata/Service.cs", "portable", "-target:library")
}

type userKey struct{}

// openService registers Who, which gives the user of its context.
func openService(t *testing.T, config ilk.Config) service {
	path := servicePath(t)
	rt := newRuntime(t, config)
	register(t, rt, "Who", func(ctx context.Context) string { return fmt.Sprint(ctx.Value(userKey{})) })
	return service{rt, t, must(rt.Load(path))}
}

func (s service) as(user string) context.Context {
	return context.WithValue(s.t.Context(), userKey{}, user)
}

func (s service) call(ctx context.Context, method string, args ...any) error {
	return s.assembly.Call(ctx, "Service."+method, nil, args...)
}

func (s service) do(method string, args ...any) {
	s.t.Helper()
	if err := s.call(s.t.Context(), method, args...); err != nil {
		s.t.Errorf("%s: %v", method, err)
	}
}

// start makes a call in the background.
func (s service) start(ctx context.Context, method string, args ...any) <-chan error {
	done := make(chan error, 1)
	go func() { done <- s.call(ctx, method, args...) }()
	return done
}

func (s service) expect(ctx context.Context, want any, method string, args ...any) {
	s.t.Helper()
	var got any
	if err := s.assembly.Call(ctx, "Service."+method, &got, args...); err != nil || got != want {
		s.t.Errorf("%s%v = %#v, %v; want %#v", method, args, got, err, want)
	}
}

// await waits until one of Control's counts has reached n.
func (s service) await(count string, n int) {
	s.t.Helper()
	for got := 0; got < n; time.Sleep(time.Millisecond) {
		if err := s.assembly.Call(s.t.Context(), "Service.Control."+count, &got); err != nil {
			s.t.Fatalf("%s was %d of %d when the runtime gave %v", count, got, n, err)
		}
	}
}

func TestEachCallStartsClean(t *testing.T) {
	s := openService(t, ilk.Config{})
	s.expect(t.Context(), "ann|ann|de-DE|True", "Ambient.LogIn", "ann")
	s.expect(t.Context(), "|||False", "Ambient.Describe")

	swap := must(ilk.Func[int32, int32](s.assembly, "Service.Ambient.Swap"))
	for i := range int32(2000) {
		if old := must(swap(t.Context(), i+1)); old != 0 {
			t.Fatalf("a typed call saw %d from the one before", old)
		}
	}
}

func TestContextFollowsItsCall(t *testing.T) {
	s := openService(t, ilk.Config{})
	var group sync.WaitGroup
	for i := range 20 {
		user := strconv.Itoa(i)
		group.Go(func() { s.expect(s.as(user), fmt.Sprint(i, i, i, i), "Flow.Everywhere") })
	}
	group.Wait()

	// The first call goes on inside the second, on its thread.
	group.Go(func() { s.expect(s.as("ann"), "ann", "Flow.AfterSignal") })
	s.await("Arrived", 1)
	s.expect(s.as("bob"), "bob", "Flow.Signal")
	group.Wait()

	s.expect(s.as("ann"), "outer|||False bob ann", "Ambient.Around", func() (text string, err error) {
		var ambient, who string
		err = errors.Join(
			s.assembly.Call(s.as("bob"), "Service.Ambient.Describe", &ambient),
			s.assembly.Call(s.as("bob"), "Service.Ambient.Around", &who, func() string { return "" }))
		return ambient + who, err
	})
}

func TestWorkThatOutlivesItsCallIsNobodys(t *testing.T) {
	s := openService(t, ilk.Config{})
	save := must(ilk.Func[struct{}, struct{}](s.assembly, "Service.Flow.Save"))
	for range 3 { // until it needs no service
		must(save(s.as("ann"), struct{}{}))
		s.expect(s.as("bob"), "<nil>", "Flow.InSaved")
	}
}

func TestAwaitingCallsHoldNoStack(t *testing.T) {
	const calls = 10_000
	s := openService(t, ilk.Config{MaxMemory: 128 << 20, MaxThreads: 16})
	var group sync.WaitGroup
	for i := range int32(calls) {
		group.Go(func() { s.expect(t.Context(), i, "Slow.Await", i) })
	}
	s.await("Arrived", calls)
	t.Logf("%+v", s.Stats())
	s.do("Control.Open")
	group.Wait()
}

func TestManyCallsCanBlockAtOnce(t *testing.T) {
	const calls = 100
	s := openService(t, ilk.Config{})
	var group sync.WaitGroup
	for range calls {
		group.Go(func() { s.do("Slow.Block") })
	}
	s.await("Arrived", calls)
	s.do("Control.Open")
	group.Wait()
}

func TestThreadPoolKeepsWithinMaxThreads(t *testing.T) {
	for _, threads := range []int{4, 8} {
		s := openService(t, ilk.Config{MaxThreads: threads})
		s.expect(t.Context(), int32(40), "Slow.Fan", 40)
	}
}
