package confine

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const parentVariable = "CONFINE_TEST_PARENT"

func TestMain(m *testing.M) {
	if Inside() {
		obey(os.NewFile(FirstSocket, "socket"))
	}
	if os.Getenv(parentVariable) != "" {
		p, _, err := start()
		if err != nil {
			panic(err)
		}
		fmt.Println(p.child.Pid, p.ask("seal"))
		panic(p.Wait())
	}
	os.Exit(m.Run())
}

// obey answers each line with an error's text. It stays when its parent hangs up, as a hostile child would.
func obey(socket *os.File) {
	for lines := bufio.NewScanner(socket); lines.Scan(); {
		var err error
		switch order, name, _ := strings.Cut(lines.Text(), " "); order {
		case "seal":
			err = Seal(Grants{})
		case "read":
			_, err = os.ReadFile(name)
		case "socket":
			_, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		case "environment":
			err = fmt.Errorf("%q", os.Environ())
		case "panic":
			panic("as ordered")
		}
		fmt.Fprintln(socket, err)
	}
	time.Sleep(time.Minute)
	os.Exit(0)
}

type child struct {
	*Process
	socket *os.File
}

func start() (c child, stop func(), err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return c, nil, err
	}
	config := Config{Judge: func(Usage) error { return nil }}
	c.socket, config.Sockets[0] = os.NewFile(uintptr(pair[0]), ""), os.NewFile(uintptr(pair[1]), "")
	c.Process, err = Start(config)
	return c, func() { c.Kill(nil); _ = c.Wait(); c.socket.Close() }, err
}

func mustStart(t *testing.T) child {
	c, stop, err := start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return c
}

func (c child) ask(order string) string {
	fmt.Fprintln(c.socket, order)
	answer, _ := bufio.NewReader(c.socket).ReadString('\n')
	return strings.TrimSpace(answer)
}

const succeeded = "<nil>"

func checkEveryThread(t *testing.T, pid int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	own, _ := os.ReadFile("/proc/self/status")
	if len(threads) < 2 {
		t.Fatalf("the threads are %v", threads)
	}
	for _, name := range threads {
		text, _ := os.ReadFile(name)
		status := string(text)
		added := field(status, "Seccomp_filters") - field(string(own), "Seccomp_filters")
		if added != 2 || field(status, "NoNewPrivs") != 1 || !strings.Contains(status, "CapPrm:\t0000000000000000") {
			t.Errorf("%s is not confined:\n%s", name, status)
		}
	}
}

func TestInitializersAreConfined(t *testing.T) {
	t.Setenv("SECRET", "hidden")
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	c := mustStart(t)
	for order, want := range map[string]string{"read " + secret: "permission denied", "socket": "not permitted"} {
		if got := c.ask(order); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", order, got)
		}
	}
	if got := c.ask("environment"); strings.Contains(got, "hidden") {
		t.Errorf("the environment is %s", got)
	}
	if got := c.ask("seal"); got != succeeded {
		t.Fatal(got)
	}
	checkEveryThread(t, c.child.Pid)
}

func TestCrashIsReportedAndReaped(t *testing.T) {
	c := mustStart(t)
	c.ask("panic")
	if exit, ok := errors.AsType[*ExitError](c.Wait()); !ok || !strings.Contains(exit.Output, "as ordered") {
		t.Errorf("got %v", c.Wait())
	}
	if _, err := os.Stat(fmt.Sprint("/proc/", c.child.Pid)); err == nil {
		t.Error("a zombie is left")
	}
}

// onDoomedThread runs f on a thread that then exits.
func onDoomedThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // Go keeps that one
			defer runtime.UnlockOSThread()
			onDoomedThread(f)
		} else {
			f()
		}
	}()
	<-done
}

func TestChildOutlivesTheCallersThread(t *testing.T) {
	var c child
	onDoomedThread(func() { c = mustStart(t) })
	for range 20 {
		onDoomedThread(func() {})
	}
	if got := c.ask("seal"); got != succeeded {
		t.Errorf("got %q", got)
	}
}

func TestKernelWithoutLandlock(t *testing.T) {
	onDoomedThread(func() {
		program := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		}
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		_, _, _ = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&unix.SockFprog{Len: 4, Filter: &program[0]})))
		if _, _, err := start(); err == nil || !strings.Contains(err.Error(), "Landlock") {
			t.Errorf("got %v", err)
		}
	})
}

// As root, the parent is also run as another user.
func TestChildDiesWithItsParent(t *testing.T) {
	users := []*syscall.Credential{nil}
	if os.Getuid() == 0 {
		const nobody = 65534
		users = append(users, &syscall.Credential{Uid: nobody, Gid: nobody})
	}
	for _, user := range users {
		parent := exec.Command("/proc/self/exe")
		parent.Env, parent.SysProcAttr = []string{parentVariable + "=1"}, &syscall.SysProcAttr{Credential: user}
		out, _ := parent.StdoutPipe()
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		pid, sealed := 0, ""
		_, _ = fmt.Fscanln(out, &pid, &sealed)
		if sealed == succeeded {
			checkEveryThread(t, pid)
		}
		watcher, err := unix.PidfdOpen(pid, 0)
		_, _ = parent.Process.Kill(), parent.Wait()
		if err != nil || sealed != succeeded {
			t.Fatalf("the child did not start: %s, %v", sealed, err)
		}
		n := 0
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			n, err = unix.Poll([]unix.PollFd{{Fd: int32(watcher), Events: unix.POLLIN}}, 30_000)
		}
		unix.Close(watcher)
		if n != 1 {
			t.Errorf("the child lives on: %v", err)
		}
	}
}
