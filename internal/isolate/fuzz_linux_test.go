package isolate

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate/protocol"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/vm"
)

// sent returns the bytes of a call. With the number 0 it is a reply.
func sent[In, Out any](tb testing.TB, op channel.Op[In, Out], in In) []byte {
	conn, sockets, err := channel.Pair(channel.Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	hangUp(sockets[0])
	_, _ = op.Call(conn, in) // there is no answer
	data, _ := io.ReadAll(sockets[0])
	for _, socket := range sockets {
		socket.Close()
	}
	return data
}

func replied[T any](tb testing.TB, result protocol.Result[T]) []byte {
	return sent(tb, channel.Op[protocol.Result[T], protocol.None]{}, result)
}

func hangUp(socket *os.File) { _ = syscall.Shutdown(int(socket.Fd()), syscall.SHUT_WR) }

func seeds(f *testing.F) [][]byte {
	thrown := &protocol.Exception{Type: "E", Frames: []engine.Frame{{Method: "M", Line: 1}}, Object: 1, Inner: &protocol.Exception{Cause: 3}}
	values := protocol.Message{Data: []byte("data"), Handles: []plain.Handle{1, 2}}
	return [][]byte{
		replied(f, protocol.Result[protocol.Message]{Value: values, Forgotten: []uint64{1}}),
		replied(f, protocol.Result[protocol.Message]{Err: &protocol.Failure{Exception: thrown}}),
		replied(f, protocol.Result[[]engine.Sample]{Value: []engine.Sample{{Stack: thrown.Frames}}, Ended: &protocol.Failure{Is: 3, Fatal: true}}),
		replied(f, protocol.Result[engine.Stats]{}),
		sent(f, protocol.CallFunc, protocol.Call[protocol.FuncCall]{ID: 1, Args: protocol.FuncCall{Func: 1, Message: values}}),
		sent(f, protocol.CallScalar, protocol.Call[protocol.Scalars]{Args: protocol.Scalars{Func: 2}}),
		sent(f, protocol.Ended, protocol.Failure{Exit: &vm.ExitError{Code: 1}}),
		sent(f, protocol.ReadInput, 4),
		sent(f, protocol.WriteOutput, protocol.Output{Data: []byte("text")}),
		sent(f, protocol.OpenFile, protocol.FileCall{Name: "/data/file"}),
		sent(f, protocol.StatFile, protocol.FileCall{Name: "/data/../hidden"}),
		sent(f, protocol.ReadLink, "/data/link"),
		sent(f, protocol.ChangeFile, protocol.FileCall{Action: protocol.Rename, Name: "/data/new", Other: "/data/file"}),
		sent(f, protocol.OpenAsset, protocol.Asset{Name: "app/main.dll"}),
		sent(f, protocol.OpenAsset, protocol.Asset{Name: "app/hidden"}),
		sent(f, protocol.StatAsset, protocol.Asset{Name: "app"}),
		sent(f, protocol.ListAssets, protocol.Asset{Name: "app"}),
		sent(f, protocol.OpenCode, "1f"),
	}
}

const secret = "the host's secret"

func fuzzedOptions(f *testing.F) (opts inprocess.Options, granted string) {
	dir := f.TempDir()
	granted = filepath.Join(dir, "data")
	err := errors.Join(os.Mkdir(granted, 0o700), os.WriteFile(filepath.Join(granted, "file"), []byte("shown"), 0o600),
		os.WriteFile(filepath.Join(dir, "hidden"), []byte(secret), 0o600), os.Symlink("../hidden", filepath.Join(granted, "link")))
	root, opening := os.OpenRoot(granted)
	var mounts posix.Mounts
	if err := errors.Join(err, opening, mounts.Add("/data", root, true)); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { root.Close() })
	opts.System = posix.System{Stdout: io.Discard, Files: mounts}
	opts.Host.Cache.Stores = []codecache.Store{new(codecache.Memory)}
	return opts, granted
}

// FuzzChild gives the parent any bytes on any of its sockets, while it makes calls.
func FuzzChild(f *testing.F) {
	for _, seed := range seeds(f) {
		for choice := range byte(9) { // of a socket, and a kind of call
			f.Add(choice, append(seed, seed...))
		}
	}
	opts, granted := fuzzedOptions(f)
	assets, _, _ := sourceFor(engine.Source{Path: "app/main.dll", FS: fstest.MapFS{"app/main.dll": {Data: []byte("MZ")}, "app/hidden": {Data: []byte(secret)}}}, nil)
	f.Fuzz(func(t *testing.T, choice byte, data []byte) {
		opts.System.Stdin = strings.NewReader("input")
		e, sockets, err := listener(opts, assets)
		if err != nil {
			t.Fatal(err)
		}
		e.lent.add(plain.Func(func(ctx context.Context, in, out *plain.Message) error { return e.Call(ctx, in, out) }), 0)
		e.lent.add(engine.ScalarFunc(func(context.Context, engine.Words) (uint64, error) { return 0, io.EOF }), 0)
		e.conn.Listen()
		context.AfterFunc(e.conn.Context(), func() { e.bury(context.Cause(e.conn.Context())) })

		var child sync.WaitGroup
		socket := sockets[choice%3]
		child.Go(func() {
			_, _ = socket.Write(data) // the parent may hang up first
			hangUp(socket)
		})
		child.Go(func() {
			if heard, _ := io.ReadAll(socket); strings.Contains(string(heard), secret) && !strings.Contains(string(data), secret) {
				t.Error("the child was told a secret")
			}
		})
		keepCalling(t.Context(), e, choice/3)
		_ = e.conn.Close(channel.ErrHungUp)
		<-e.gone
		child.Wait()
		for _, socket := range sockets {
			socket.Close()
		}
		if reason := context.Cause(e.conn.Context()); strings.HasPrefix(reason.Error(), "panic") {
			t.Error(reason)
		}
		if text, _ := os.ReadFile(filepath.Join(granted, "file")); string(text) != "shown" {
			t.Error("a read-only file was changed")
		}
	})
}

func keepCalling(ctx context.Context, e *Engine, kind byte) {
	for e.Err() == nil {
		var err error
		switch kind % 3 {
		case 0:
			err = e.Call(ctx, new(plain.Message), new(plain.Message))
		case 1:
			_, err = e.Profile(ctx)
		default:
			e.Stats()
		}
		if err != nil {
			_, _ = err.Error(), errors.Is(err, vm.ErrCrashed)
		}
	}
}
