package ilk_test

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ilk/ilk"
)

func TestCloseInsideACallback(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	counter := must(a.New(t.Context(), "Guest.Counter", 1))
	typed := must(ilk.Func[addArgs, int32](a, "Guest.Values.Add"))
	for i, err := range []error{
		a.Call(t.Context(), "Guest.Edges.Run", nil, rt.Close),
		counter.Call(t.Context(), "Add", nil, 1),
		errorOf(typed(t.Context(), addArgs{})),
		errorOf(a.New(t.Context(), "Guest.Counter", 1)),
		errorOf(a.Main(t.Context())),
		errorOf(rt.Load(guestPath(t))),
		errorOf(ilk.Func[addArgs, int32](a, "Guest.Values.Add")),
	} {
		if !errors.Is(err, ilk.ErrClosed) {
			t.Errorf("use %d gave %v, want ErrClosed", i, err)
		}
	}
	counter.Release()
}

func TestGoexitInACallbackEndsTheRuntime(t *testing.T) {
	rt, a := open(t, ilk.Config{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		// It returns if the function ran on another goroutine.
		if err := a.Call(t.Context(), "Guest.Edges.Run", nil, runtime.Goexit); !errors.Is(err, ilk.ErrCrashed) {
			t.Error("the call returned", err)
		}
	}()
	<-done
	if !errors.Is(rt.Err(), ilk.ErrCrashed) {
		t.Errorf("the runtime's error is %v, want ErrCrashed", rt.Err())
	}
}

// soleWriter fails if two writes overlap.
type soleWriter struct {
	t    *testing.T
	busy atomic.Bool
}

func (w *soleWriter) Write(data []byte) (int, error) {
	if w.busy.Swap(true) {
		w.t.Error("two writes overlap")
	}
	time.Sleep(time.Millisecond)
	w.busy.Store(false)
	return len(data), nil
}

func TestOneWriterServesBothStreams(t *testing.T) {
	w := &soleWriter{t: t}
	_, a := open(t, ilk.Config{Stdout: w, Stderr: w})
	if err := a.Call(t.Context(), "Guest.Edges.Chatter", nil); err != nil {
		t.Error(err)
	}
}

func TestAStalledWriterHoldsUpOnlyItsRuntime(t *testing.T) {
	reader, writer := io.Pipe()
	_, stalled := open(t, ilk.Config{Stdout: writer})
	_, other := open(t, ilk.Config{})
	var group sync.WaitGroup
	group.Go(func() { _, _ = stalled.Main(t.Context()) })
	must(reader.Read(nil)) // the write has begun, and cannot finish
	if err := other.Call(t.Context(), "Guest.Edges.Chatter", nil); err != nil {
		t.Error(err)
	}
	reader.Close()
	group.Wait()
}

func TestDirectoriesAsPeopleNameThem(t *testing.T) {
	root := must(os.OpenRoot(t.TempDir()))
	defer root.Close()
	_, a := open(t, ilk.Config{Dirs: []ilk.Dir{{Path: "/srv/data/", Root: root, ReadOnly: true}}})
	expect(t, a, "/srv/data", "Edges.Where")
	if err := a.Call(t.Context(), "Guest.Edges.MakeDirectory", nil, "/srv/data"); err != nil {
		t.Error(err)
	}
	expectError(t, a.Call(t.Context(), "Guest.Edges.MakeDirectory", nil, "/srv/data/new"), "Read-only file system")
	expectError(t, errorOf(ilk.New(ilk.Config{Dirs: []ilk.Dir{{Path: "/a", Root: root}, {Path: "/a/", Root: root, ReadOnly: true}}})), "twice")
}
