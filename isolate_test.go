package ilk_test

import (
	"errors"
	"flag"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

// ownModes matches the tests that choose for themselves whether to isolate.
const ownModes = "Isolat|Hostile|Subverted"

func TestAllAgainIsolated(t *testing.T) {
	needNative(t)
	suite := exec.CommandContext(t.Context(), must(os.Executable()), "-isolate", "-test.skip", ownModes, "-test.short="+flag.Lookup("test.short").Value.String())
	if output, err := suite.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

func grant(t *testing.T, at, dir string, readOnly bool) ilk.Dir {
	root := must(os.OpenRoot(dir))
	t.Cleanup(func() { root.Close() })
	return ilk.Dir{Path: at, Root: root, ReadOnly: readOnly}
}

func TestIsolationRefusesWhatItCannotConfine(t *testing.T) {
	guestPath(t)
	home := t.TempDir()
	expectError(t, errorOf(ilk.New(ilk.Config{Isolate: true, Processes: true})), "would not be confined")
	expectError(t, errorOf(ilk.New(ilk.Config{Isolate: true, CacheDir: filepath.Join(home, "cache"), Dirs: []ilk.Dir{grant(t, "/home", home, false)}})), "holds the code cache")
	_, a := open(t, ilk.Config{Isolate: true, Dirs: []ilk.Dir{grant(t, "/proc", "/proc", true)}})
	expectError(t, a.Call(t.Context(), "Guest.Outside.Read", nil, "/proc/self/environ"), "UnauthorizedAccessException")
}

// A link or a rename in the writable directory would give the other a name by which it could be changed.
func TestIsolationRefusesReadOnlyWithinWritable(t *testing.T) {
	guestPath(t)
	outer, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	inner := filepath.Join(outer, "a", "b")
	if err := errors.Join(os.MkdirAll(inner, 0o700), os.Symlink(inner, link)); err != nil {
		t.Fatal(err)
	}
	for at, dir := range map[string]string{"/work/a/b": inner, "/elsewhere": link} {
		dirs := []ilk.Dir{grant(t, "/work", outer, false), grant(t, at, dir, true)}
		expectError(t, errorOf(ilk.New(ilk.Config{Isolate: true, Dirs: dirs})), "/work is writable, and holds the read-only "+at)
	}
	_, a := open(t, ilk.Config{Isolate: true, Dirs: []ilk.Dir{grant(t, "/work", outer, true), grant(t, "/work/a/b", inner, false)}})
	if err := a.Call(t.Context(), "Guest.Outside.Write", nil, "/work/a/b/new"); err != nil {
		t.Error(err)
	}
	expectError(t, a.Call(t.Context(), "Guest.Outside.Write", nil, "/work/a/b/../new"), "Read-only file system")
}

func TestIsolatedRuntimeFindsANewCacheWarm(t *testing.T) {
	guestPath(t)
	rt := newRuntime(t, ilk.Config{Isolate: true, CacheDir: filepath.Join(t.TempDir(), "new")})
	if compiled := rt.Stats().CompiledMethods; compiled > 10 {
		t.Errorf("starting compiled %d methods", compiled)
	}
}

func openGranted(t testing.TB, config ilk.Config) *ilk.Assembly {
	needNative(t)
	path := testenv.CompileLibrary(t, "testdata/Granted.cs")
	return must(newRuntime(t, config).Load(path))
}

func TestGrantedFilesCanBeChanged(t *testing.T) {
	dir := t.TempDir()
	var seen string
	if err := openGranted(t, ilk.Config{Dirs: []ilk.Dir{grant(t, "/work", dir, false)}}).Call(t.Context(), "Granted.Files", &seen); err != nil {
		t.Fatal(err)
	}
	if want := "/work/a/b copy,link,moved moved text locked"; seen != want {
		t.Errorf("got %q, want %q", seen, want)
	}
	info := must(os.Stat(filepath.Join(dir, "a/b/copy")))
	if want := time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC); info.Mode() != fs.FileMode(0o640) || !info.ModTime().Equal(want) {
		t.Errorf("the copy has %v and %v", info.Mode(), info.ModTime())
	}
}

func TestGrantedNetworkCanBeUsed(t *testing.T) {
	a := openGranted(t, ilk.Config{Network: true})
	listener := must(net.Listen("tcp4", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			conn.Close()
		}
	}()
	var seen string
	if err := a.Call(t.Context(), "Granted.Network", &seen, listener.Addr().(*net.TCPAddr).Port); err != nil || seen != "echo accepted datagram" {
		t.Errorf("got %q, %v", seen, err)
	}
}

func TestIsolatedValuesHaveALimit(t *testing.T) {
	a := openGranted(t, ilk.Config{Isolate: true})
	var data []byte
	expectError(t, a.Call(t.Context(), "Granted.Zeros", &data, 65<<20), "cannot leave an isolated runtime")
	if err := a.Call(t.Context(), "Granted.Zeros", &data, 1<<20); err != nil || len(data) != 1<<20 {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
}

func TestIsolatedGuestSeesTheSameMachine(t *testing.T) {
	var seen [2]string
	for i := range seen {
		if err := openGranted(t, ilk.Config{Isolate: i == 1, Network: true}).Call(t.Context(), "Granted.Machine", &seen[i]); err != nil {
			t.Fatal(err)
		}
	}
	if seen[0] != seen[1] || !strings.Contains(strings.ToLower(seen[1]), runtime.GOOS) {
		t.Errorf("got %q", seen)
	}
}
