package corelib_test

import (
	"context"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/corelib/posix"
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
func grantedDirectory(t *testing.T) posix.Mounts {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	var mounts posix.Mounts
	if err := mounts.Add("/granted", root, false); err != nil {
		t.Fatal(err)
	}
	return mounts
}

func TestEdgesOfDirectoriesAndSignals(t *testing.T) {
	var output strings.Builder
	system := corelib.OSSystem(nil, &output, &output)
	system.Dir, system.Files = "/granted", grantedDirectory(t)
	runWith(t, "testdata/edges.cs", system)
	if want := "no directory\ncannot be caught\nstill running\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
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
	runWith(t, "testdata/outside.cs", withOwnNames(corelib.OSSystem(nil, &output, &output)))
	if want := "True\ncanonical.test 127.0.0.9\nHostNotFound\nchild\n3\n"; output.String() != want {
		t.Errorf("got %q, want %q", output.String(), want)
	}
	if err := own.Wait(); own.ProcessState.ExitCode() != 5 {
		t.Errorf("the host's own child: %v", err)
	}
}

// A runtime's files are closed only once the last of its threads has ended.
func TestBlockedCallsEndWithTheRuntime(t *testing.T) {
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		return r, w
	}
	stdin, _ := pipe()
	released, held := pipe()
	var output strings.Builder
	system := withOwnNames(corelib.OSSystem(stdin, &output, &output))
	system.Environ, system.Inherited = []string{"BLOCK=1"}, map[int]*os.File{3: held}
	// Cleanups run last to first, so this one follows the runtime's closing.
	t.Cleanup(func() {
		if t.Skipped() {
			return
		}
		_ = released.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(released); err != nil || output.Len() > 0 {
			t.Errorf("waiting for the runtime's release: %v; it printed %q", err, output.String())
		}
	})
	runWith(t, "testdata/outside.cs", system)
}
