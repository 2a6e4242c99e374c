package isolate

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// mocked returns an engine, and the end of its channel for which the test plays the child. That does not listen yet.
func mocked(t *testing.T, opts inprocess.Options) (*Engine, *channel.Conn) {
	e, sockets, err := listener(opts, source{})
	if err != nil {
		t.Fatal(err)
	}
	const first = 700
	for i, socket := range sockets {
		if fd, err := unix.FcntlInt(socket.Fd(), unix.F_DUPFD_CLOEXEC, first+i); fd != first+i {
			t.Fatal("the descriptors are not in a row:", fd, err)
		}
		socket.Close()
	}
	child := channel.Inherit(first)
	e.conn.Listen()
	context.AfterFunc(e.conn.Context(), func() { e.bury(context.Cause(e.conn.Context())) })
	t.Cleanup(func() {
		e.Close()
		_ = child.Close(io.EOF)
		eventually(t, "the child's sockets are closed", func() bool {
			return isClosed(first) && isClosed(first+1) && isClosed(first+2)
		})
	})
	return e, child
}

func isClosed(fd uintptr) bool {
	_, err := unix.FcntlInt(fd, unix.F_GETFD, 0)
	return err != nil
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatal("it never came about that", what)
		}
	}
}

// goroutinesIn counts those that have a function on their stacks.
func goroutinesIn(function string) (count int) {
	text := make([]byte, 4<<20)
	for stack := range strings.SplitSeq(string(text[:runtime.Stack(text, true)]), "\n\n") {
		if strings.Contains(stack, function) {
			count++
		}
	}
	return count
}

func answerCalls(child *channel.Conn, meanwhile func()) {
	protocol.Invoke.Handle(child, func(protocol.Call[protocol.Message]) (result protocol.Result[protocol.Message]) {
		meanwhile()
		return result
	})
}

func TestFrequentCallsAreNoBackgroundWork(t *testing.T) {
	e, child := mocked(t, inprocess.Options{Patience: engine.Patience{Timeout: time.Second}})
	answerCalls(child, func() {})
	child.Listen()
	for i := range 10 {
		if err := e.Call(t.Context(), new(plain.Message), new(plain.Message)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(timingInterval)
		if err := e.judge(confine.Usage{CPU: time.Duration(i) * time.Second}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCallsThatAreNotMadeLendNothing(t *testing.T) {
	e, _ := mocked(t, inprocess.Options{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{cancelled, t.Context()} {
		err := e.Call(ctx, &plain.Message{Funcs: []plain.Func{nil}}, new(plain.Message))
		if err == nil || len(e.lent.byNumber) > 0 {
			t.Errorf("got %v, and %d functions are kept", err, len(e.lent.byNumber))
		}
		e.Close()
	}
}

func TestCancellingMustBeAnswered(t *testing.T) {
	e, child := mocked(t, inprocess.Options{Patience: engine.Patience{Timeout: time.Second}})
	ctx, cancel := context.WithCancel(t.Context())
	asked := make(chan struct{})
	answerCalls(child, func() {
		cancel()
		<-asked
	})
	protocol.Cancel.Handle(child, func(protocol.Cancellation) bool {
		close(asked)
		<-child.Context().Done()
		return true
	})
	child.Listen()
	if err := e.Call(ctx, new(plain.Message), new(plain.Message)); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it is ended", func() bool { return errors.Is(e.judge(confine.Usage{}), engine.ErrRunaway) })
}

func TestHandlesCountUntilTheyAreTakenBack(t *testing.T) {
	e, child := mocked(t, inprocess.Options{})
	answer := make(chan struct{})
	protocol.Release.Handle(child, func([]plain.Handle) (result protocol.Result[protocol.None]) {
		<-answer
		return result
	})
	child.Listen()
	for range 1000 {
		e.Release(1)
	}
	nearlyFull := confine.Usage{Memory: e.limits.memory - 1000}
	if err := e.judge(nearlyFull); !errors.Is(err, vm.ErrMemoryLimit) {
		t.Errorf("got %v", err)
	}
	close(answer)
	eventually(t, "they count no longer", func() bool { return e.judge(nearlyFull) == nil })
}

func TestStuckWriterKeepsOneGoroutine(t *testing.T) {
	const writers, serving = 20, "channel.(*Conn).serve("
	unread, stuck := io.Pipe()
	defer unread.Close()
	e, child := mocked(t, inprocess.Options{System: posix.System{Stdout: stuck}})
	child.Listen()
	for range writers {
		go func() { _, _ = protocol.WriteOutput.Call(child, protocol.Output{Data: []byte("text")}) }()
	}
	eventually(t, "all are waiting", func() bool { return goroutinesIn(serving) == writers })
	e.Close()
	eventually(t, "only the one in Write is left", func() bool { return goroutinesIn(serving) == 1 })
}

// A silentNetwork answers no lookup.
type silentNetwork struct {
	posix.Network
	asked atomic.Int32
}

func (n *silentNetwork) LookupNetIP(ctx context.Context, _, _ string) ([]netip.Addr, error) {
	n.asked.Add(1)
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestLookupsTakeTurns(t *testing.T) {
	const lookups, most = 100, 16
	network := new(silentNetwork)
	e, child := mocked(t, inprocess.Options{System: posix.System{Network: network}})
	child.Listen()
	var all sync.WaitGroup
	for range lookups {
		all.Go(func() { _, _ = protocol.LookUp.Call(child, protocol.Question{Kind: "ip"}) })
	}
	eventually(t, "all have arrived", func() bool { return goroutinesIn("channel.(*Conn).serve(") == lookups && network.asked.Load() >= most })
	if asked := network.asked.Load(); asked != most {
		t.Errorf("%d are under way", asked)
	}
	e.Close()
	all.Wait()
}

func granting(t *testing.T, dir string, readOnly bool) inprocess.Options {
	root, err := os.OpenRoot(dir)
	var mounts posix.Mounts
	if err := errors.Join(err, mounts.Add("/data", root, readOnly)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return inprocess.Options{System: posix.System{Files: mounts}}
}

func errnoOf[T any](answer protocol.Answer[T], _ error) syscall.Errno { return answer.Errno }

func TestLongNamesAreRefused(t *testing.T) {
	_, child := mocked(t, granting(t, t.TempDir(), false))
	child.Listen()
	long := "/data" + strings.Repeat("/a", 2048)
	for call, got := range map[string]syscall.Errno{
		"open":   errnoOf(protocol.OpenFile.Call(child, protocol.FileCall{Name: long})),
		"stat":   errnoOf(protocol.StatFile.Call(child, protocol.FileCall{Name: long})),
		"link":   errnoOf(protocol.ReadLink.Call(child, long)),
		"mkdir":  errnoOf(protocol.ChangeFile.Call(child, protocol.FileCall{Action: protocol.Mkdir, Name: long})),
		"rename": errnoOf(protocol.ChangeFile.Call(child, protocol.FileCall{Action: protocol.Rename, Name: "/data/new", Other: long})),
		"asset":  errnoOf(protocol.OpenAsset.Call(child, protocol.Asset{Name: long[1:]})),
		"assets": errnoOf(protocol.ListAssets.Call(child, protocol.Asset{Name: long[1:]})),
	} {
		if got != syscall.ENAMETOOLONG {
			t.Errorf("%s gave %v", call, got)
		}
	}
}

func TestProcTellsNothingOfTheHost(t *testing.T) {
	_, child := mocked(t, granting(t, "/proc", true))
	child.Listen()
	const descriptor = "/data/self/fd/0"
	for call, got := range map[string]syscall.Errno{
		"link":  errnoOf(protocol.ReadLink.Call(child, descriptor)),
		"lstat": errnoOf(protocol.StatFile.Call(child, protocol.FileCall{Action: protocol.Lstat, Name: descriptor})),
	} {
		if got != syscall.EACCES {
			t.Errorf("%s gave %v", call, got)
		}
	}
}

func TestLoadingKeepsAFolderOnce(t *testing.T) {
	e, child := mocked(t, inprocess.Options{})
	protocol.Load.Handle(child, func(from protocol.Source) (result protocol.Result[int]) {
		if errno := errnoOf(protocol.StatAsset.Call(child, from.Asset)); errno != 0 || strings.Contains(from.Name, "bad") {
			result.Err = &protocol.Failure{Text: "refused"}
		}
		return result
	})
	child.Listen()
	dir := t.TempDir()
	for _, name := range []string{"good.dll", "bad.dll", "good.dll", "bad.dll", "good.dll"} {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := e.Load(engine.Source{Path: path}); (err == nil) != (name == "good.dll") {
			t.Fatal(name, err)
		}
	}
	open := 0
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target == dir {
			open++
		}
	}
	if open != 1 {
		t.Errorf("the folder is open %d times", open)
	}
}
