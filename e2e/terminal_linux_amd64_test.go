package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// onBoth runs a test on ilk and on .NET, with testdata/terminal.cs doing what mode names.
func onBoth(t *testing.T, mode string, test func(*testing.T, *exec.Cmd)) {
	onEachRuntime(t, mode, func(t *testing.T, runtime string) {
		cmd := commandOn(t, runtime, config{jit: "tiered"}, "testdata/terminal.cs", mode)
		cmd.Env = append(cmd.Environ(), "TERM=xterm")
		test(t, cmd)
	})
}

// A console is a program on a terminal of its own.
type console struct {
	*testing.T
	cmd          *exec.Cmd
	outer, inner *os.File
	unread       []byte
}

func startConsole(t *testing.T, cmd *exec.Cmd) *console {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("no pseudo-terminals:", err)
	}
	c := &console{T: t, cmd: cmd, outer: os.NewFile(uintptr(fd), "terminal")}
	t.Cleanup(func() { c.outer.Close() })
	c.check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	c.check(err)
	c.inner, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	c.check(err)
	t.Cleanup(func() { c.inner.Close() })
	c.resize(80)
	c.check(c.outer.SetReadDeadline(time.Now().Add(*hang)))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.inner, c.inner, c.inner
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return c
}

func (c *console) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *console) resize(columns uint16) {
	c.check(unix.IoctlSetWinsize(int(c.outer.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns}))
}

// see waits for text to appear, and then types keys.
func (c *console) see(text, keys string) {
	c.Helper()
	for buffer := make([]byte, 256); !bytes.Contains(c.unread, []byte(text)); {
		n, err := c.outer.Read(buffer)
		if c.unread = append(c.unread, buffer[:n]...); err != nil {
			c.Fatalf("waiting for %q after %q: %v", text, c.unread, err)
		}
	}
	_, c.unread, _ = bytes.Cut(c.unread, []byte(text))
	_, err := c.outer.WriteString(keys)
	c.check(err)
}

// ends checks the exit code as a shell reports it, and that the terminal is fit for that shell.
func (c *console) ends(want int) {
	c.Helper()
	defer time.AfterFunc(*hang, func() { _ = c.cmd.Process.Kill() }).Stop()
	_ = c.cmd.Wait()
	code := c.cmd.ProcessState.ExitCode()
	if status := c.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	settings, err := unix.IoctlGetTermios(int(c.outer.Fd()), unix.TCGETS)
	c.check(err)
	const cooked = unix.ECHO | unix.ICANON | unix.ISIG
	if code != want || settings.Lflag&cooked != cooked {
		c.Errorf("exit code %d, want %d; local modes %#o", code, want, settings.Lflag)
	}
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	const controlC, keypadMode, interrupted = "\x03", "\x1b[?1h\x1b=", 130
	for mode, converse := range map[string]func(c *console){
		"keys": func(c *console) {
			c.see(keypadMode, "")
			c.see("name? ", "ab\n")
			c.see("line [ab]", "\x1bOA")
			c.see("key UpArrow", "\x01")
			c.see("key A Control", "q")
			c.ends(0)
		},
		"poll": func(c *console) {
			c.see("ready", controlC)
			c.see("key 3", "")
			c.ends(0)
		},
		"wait": func(c *console) {
			c.see("ready", controlC)
			c.ends(interrupted)
		},
		"cancel": func(c *console) {
			c.see("ready", controlC)
			c.see("ControlC canceled True", controlC)
			c.see("ControlC canceled False", "")
			c.ends(interrupted)
		},
		"resize": func(c *console) {
			c.see("width 80", "")
			c.resize(50)
			c.see("width 50", "")
			c.ends(0)
		},
		"child": func(c *console) {
			c.see(" icanon", "")
			c.see(keypadMode, "")
			c.ends(0)
		},
	} {
		onBoth(t, mode, func(t *testing.T, cmd *exec.Cmd) { converse(startConsole(t, cmd)) })
	}
}

func TestPipedStreams(t *testing.T) {
	t.Parallel()
	pipe := func(t *testing.T) (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		return r, w
	}
	onBoth(t, "flood", func(t *testing.T, cmd *exec.Cmd) {
		r, w := pipe(t)
		r.Close()
		var stderr strings.Builder
		cmd.Stdout, cmd.Stderr = w, &stderr
		if err := cmd.Run(); err != nil || stderr.String() != "survived\n" {
			t.Errorf("with no reader of its output: %v, %q", err, stderr.String())
		}
	})
	onBoth(t, "inherit", func(t *testing.T, cmd *exec.Cmd) {
		r, w := pipe(t)
		if _, err := io.WriteString(w, "from 4,"); err != nil {
			t.Fatal(err)
		}
		w.Close()
		cmd.Stdin, cmd.ExtraFiles = strings.NewReader("from 0"), []*os.File{nil, r}
		expect(t, cmd, "from 4, from 0\n")
	})
}
