package corelib_test

import (
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/vm"
)

// ownNames is a Network that asks no name server.
type ownNames struct{ posix.Network }

func (ownNames) LookupCNAME(context.Context, string) (string, error) { return "canonical.test.", nil }

func (ownNames) LookupNetIP(ctx context.Context, _, host string) ([]netip.Addr, error) {
	switch host {
	case "known.test":
		return []netip.Addr{netip.MustParseAddr("127.0.0.9")}, nil
	case "slow.test":
		<-ctx.Done()
	}
	return nil, &net.DNSError{IsNotFound: true}
}

func withOwnNames(system corelib.System) corelib.System {
	system.Network = ownNames{system.Network}
	return system
}

func TestNetworkAndProcessesAreDenied(t *testing.T) {
	var output strings.Builder
	runWith(t, "testdata/outside.cs", corelib.System{Stdout: &output, Dir: "/"})
	if want := "AccessDenied\nNoRecovery\nNoRecovery\nerrno 13\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
}

// grantedDirectory shows an empty directory at /granted.
func grantedDirectory(t *testing.T) posix.Mounts { return mounted(t, t.TempDir(), "/granted", false) }

func mounted(t *testing.T, dir, at string, readOnly bool) posix.Mounts {
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	var mounts posix.Mounts
	if err := mounts.Add(at, root, readOnly); err != nil {
		t.Fatal(err)
	}
	return mounts
}

func TestGuestLeavesItsHostsSignalsAndDirectory(t *testing.T) {
	var output strings.Builder
	system := posix.OSSystem(nil, &output, &output)
	system.Dir, system.Files = "/granted", grantedDirectory(t)
	dispositions, err := exec.Command("sh", "-c", "grep ^Sig[IC] /proc/$PPID/status").Output()
	if err != nil {
		t.Skip(err)
	}
	before, _ := os.Getwd()
	runWith(t, "testdata/edges.cs", system)
	if want := "no directory\ncannot be caught\n" + string(dispositions) + "/granted/moved\nmine\nresult\ndeleted\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
	if after, _ := os.Getwd(); after != before {
		t.Errorf("the host's directory is now %s", after)
	}
}

func TestMutexesGoAsFarAsGrants(t *testing.T) {
	dir := t.TempDir()
	own := func(files posix.FileSystem, want string) *vm.Runtime {
		t.Helper()
		var output strings.Builder
		rt := runWith(t, "testdata/outside.cs", corelib.System{Stdout: &output, Dir: "/", Files: files, Environ: []string{"MUTEX=name"}})
		if output.String() != want {
			t.Errorf("got %q, want %q", output.String(), want)
		}
		return rt
	}
	const first, later = "True True\n", "False False\n"
	shared := mounted(t, dir, "/tmp", false)
	holder := own(shared, first)
	waiter := own(shared, later)
	for _, files := range []posix.FileSystem{nil, grantedDirectory(t), mounted(t, dir, "/tmp", true)} {
		own(files, first)
	}
	awaitRelease(t, waiter)
	awaitRelease(t, holder)
	if left, _ := filepath.Glob(dir + "/.dotnet/shm/*"); left != nil {
		t.Errorf("%s is left", left)
	}
}

// awaitRelease closes a runtime, and waits until the last of its threads has ended.
func awaitRelease(t *testing.T, rt *vm.Runtime) {
	t.Helper()
	released := make(chan struct{})
	rt.OnClose(func() { close(released) })
	rt.Close()
	select {
	case <-released:
	case <-time.After(time.Minute):
		t.Error("the runtime was not released")
	}
}

func TestUnixSocketsAreFiles(t *testing.T) {
	var output strings.Builder
	runWith(t, "testdata/outside.cs", corelib.System{
		Stdout: &output, Dir: "/granted", Files: grantedDirectory(t), Network: posix.OSNetwork(),
		Environ: []string{"SOCKETS=/granted/a:relative:" + t.TempDir() + "/withheld"},
	})
	if want := "True\nTrue\nAccessDenied\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
}

func TestGuestLeavesItsHostsChildren(t *testing.T) {
	own := exec.Command("sh", "-c", "exit 5")
	if err := own.Start(); err != nil {
		t.Skip(err)
	}
	var output strings.Builder
	runWith(t, "testdata/outside.cs", withOwnNames(posix.OSSystem(nil, &output, &output)))
	if want := "True\ncanonical.test 127.0.0.9\nHostNotFound\nchild\n3\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
	if err := own.Wait(); own.ProcessState.ExitCode() != 5 {
		t.Errorf("the host's own child: %v", err)
	}
}

func TestBlockedCallsEndWithTheRuntime(t *testing.T) {
	dir := t.TempDir()
	if err := exec.Command("mkfifo", dir+"/unwritten", dir+"/unread").Run(); err != nil {
		t.Skip(err)
	}
	for _, files := range []bool{true, false} {
		var output strings.Builder
		stdin, stderr := stuckStreams(t, files)
		system := withOwnNames(posix.OSSystem(stdin, &output, stderr))
		system.Environ, system.Dir = []string{"BLOCK=1"}, dir
		awaitRelease(t, runWith(t, "testdata/outside.cs", system))
		if output.Len() > 0 {
			t.Errorf("it printed %q", output.String())
		}
	}
}

// stuckStreams returns the ends of two pipes, the system's or Go's, whose other ends nobody uses.
func stuckStreams(t *testing.T, files bool) (io.Reader, io.Writer) {
	pipe := func() (r io.ReadCloser, w io.WriteCloser) {
		r, w = io.Pipe()
		if files {
			r, w, _ = os.Pipe()
		}
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		return r, w
	}
	r, _ := pipe()
	_, w := pipe()
	return r, w
}
