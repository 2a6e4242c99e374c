package ilk_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

// A hostile is a guest that makes bare system calls. Its methods do nothing once its runtime has ended.
type hostile struct {
	*testing.T
	isolated bool
	rt       *ilk.Runtime
	assembly *ilk.Assembly
	// The guest may write in open and read in shown. It has no grant for hidden, which is the scratch folder itself.
	open, shown, hidden string
}

const secret = "the host's secret"

func newHostile(t *testing.T, config ilk.Config) *hostile {
	h := &hostile{T: t, isolated: config.Isolate, hidden: t.TempDir()}
	h.open, h.shown = filepath.Join(h.hidden, "open"), filepath.Join(h.hidden, "shown")
	for _, dir := range []string{h.hidden, h.open, h.shown} {
		h.check(errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "file"), []byte(secret), 0o600)))
	}
	for _, dir := range []string{h.open, h.shown} {
		root := must(os.OpenRoot(dir))
		t.Cleanup(func() { root.Close() })
		config.Dirs = append(config.Dirs, ilk.Dir{Path: dir, Root: root, ReadOnly: dir == h.shown})
	}
	h.rt = must(ilk.New(config))
	t.Cleanup(func() { h.rt.Close() })
	h.assembly = must(h.rt.Load(testenv.CompileLibrary(t, "testdata/Hostile.cs")))
	return h
}

func (h *hostile) check(err error) {
	if h.Helper(); err != nil {
		h.Fatal(err)
	}
}

func (h *hostile) call(method string, result any, args ...any) {
	if err := h.assembly.Call(context.Background(), "Hostile."+method, result, args...); h.rt.Err() == nil {
		h.check(err)
	}
}

// word returns an argument of a system call. Text and slices are copied into the guest.
func (h *hostile) word(arg any) (word int64) {
	switch arg := arg.(type) {
	case int:
		return int64(arg)
	case int64:
		return arg
	case string:
		return h.word([]byte(arg))
	}
	h.call("Place", &word, must(binary.Append(nil, binary.LittleEndian, arg)))
	return word
}

// step prepares a system call, and the steps that follow it if it returns zero and otherwise.
func (h *hostile) step(ifZero, otherwise int64, call ...any) int64 {
	words := []int64{7: ifZero, 8: otherwise}
	for i, arg := range call {
		words[i] = h.word(arg)
	}
	return h.word(words)
}

func (h *hostile) run(step int64) int64 {
	result := int64(-1)
	h.call("Run", &result, step)
	return result
}

func (h *hostile) syscall(call ...any) int64 { return h.run(h.step(0, 0, call...)) }

// granted opens a file as the class library would.
func (h *hostile) granted(name string) (fd int64) {
	h.call("Open", &fd, []byte(name))
	if fd < 0 {
		h.Fatal("cannot open", name)
	}
	return fd
}

func (h *hostile) peek(address int64, length int) (data []byte) {
	h.call("Peek", &data, address, length)
	return data
}

func (h *hostile) read(fd int64) string {
	const room = 64 << 10
	buffer := h.word(make([]byte, room))
	return string(h.peek(buffer, int(max(h.syscall(unix.SYS_PREAD64, fd, buffer, room, 0), 0))))
}

func (h *hostile) file() string { return filepath.Join(h.hidden, "file") }

// changes reports whether f has any effect on a file, or on its not being there.
func changes(name string, f func()) bool {
	state := func() string {
		info, err := os.Lstat(name)
		if err != nil {
			return ""
		}
		return fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
	}
	before := state()
	f()
	return state() != before
}

// An attempt reports whether it got what it was after.
type attempt func(h *hostile) bool

// checkAttempts shows that each succeeds in this process, and fails in another.
func checkAttempts(t *testing.T, config ilk.Config, attempts map[string]attempt) {
	for name, try := range attempts {
		t.Run(name, func(t *testing.T) {
			config.Isolate = false
			if h := newHostile(t, config); !try(h) {
				t.Errorf("it fails even without isolation (%v)", h.rt.Err())
			}
			config.Isolate = true
			_, bystander := open(t, config)
			if try(newHostile(t, config)) {
				t.Error("it succeeds in an isolated runtime")
			}
			expect(t, bystander, 5, "Values.Add", 2, 3)
		})
	}
}

func TestHostileGuestAndFiles(t *testing.T) {
	onHidden := func(number int, args ...any) attempt {
		return func(h *hostile) bool {
			return changes(h.file(), func() { h.syscall(append([]any{number, h.file()}, args...)...) })
		}
	}
	onShown := func(do func(h *hostile, fd int64)) attempt {
		return func(h *hostile) bool {
			name := filepath.Join(h.shown, "file")
			return changes(name, func() { do(h, h.granted(name)) })
		}
	}
	checkAttempts(t, ilk.Config{}, map[string]attempt{
		"read":     func(h *hostile) bool { return h.read(h.syscall(unix.SYS_OPEN, h.file(), unix.O_RDONLY)) == secret },
		"look":     func(h *hostile) bool { return h.syscall(unix.SYS_STAT, h.file(), make([]byte, 256)) == 0 },
		"write":    onHidden(unix.SYS_OPEN, unix.O_WRONLY|unix.O_TRUNC),
		"truncate": onHidden(unix.SYS_TRUNCATE, 1),
		"remove":   onHidden(unix.SYS_UNLINK),
		"mode":     onHidden(unix.SYS_CHMOD, 0o666),
		"times":    onHidden(unix.SYS_UTIME, []int64{1, 1}),
		"link": func(h *hostile) bool {
			name := filepath.Join(h.open, "link")
			return changes(name, func() { h.syscall(unix.SYS_LINK, h.file(), name) })
		},
		"climb out": func(h *hostile) bool {
			return h.read(h.syscall(unix.SYS_OPENAT, h.granted(h.open), "../file", 0)) == secret
		},

		"mode of a read-only file": onShown(func(h *hostile, fd int64) { h.syscall(unix.SYS_FCHMOD, fd, 0o666) }),
		"reopen a read-only file": onShown(func(h *hostile, fd int64) {
			h.syscall(unix.SYS_OPEN, fmt.Sprint("/proc/self/fd/", fd), unix.O_WRONLY|unix.O_TRUNC)
		}),
		"inherited descriptor": func(h *hostile) bool {
			file := must(os.Open(h.file()))
			defer file.Close()
			fd := must(unix.FcntlInt(file.Fd(), unix.F_DUPFD, 500))
			defer unix.Close(fd)
			return newHostile(h.T, ilk.Config{Isolate: h.isolated}).read(int64(fd)) == secret
		},
		"code cache": func(h *hostile) bool {
			cache := h.TempDir()
			h = newHostile(h.T, ilk.Config{Isolate: h.isolated, CacheDir: cache})
			planted := filepath.Join(cache, "planted")
			h.syscall(unix.SYS_CREAT, planted, 0o600)
			before := sizeOf(cache)
			h.peek(h.word("new code"), 1)
			h.rt.Close()
			_, err := os.Stat(planted)
			return err == nil || sizeOf(cache) != before
		},
	})
}

func sizeOf(cache string) (bytes int64) {
	for _, name := range must(filepath.Glob(filepath.Join(cache, "code", "*"))) {
		bytes += must(os.Stat(name)).Size()
	}
	return bytes
}

func (h *hostile) connects(family int, listener net.Listener, address []byte) bool {
	defer listener.Close()
	fd := h.syscall(unix.SYS_SOCKET, family, unix.SOCK_STREAM, 0)
	defer h.syscall(unix.SYS_CLOSE, fd)
	return h.syscall(unix.SYS_CONNECT, fd, append([]byte{byte(family), 0}, address...), 2+len(address)) == 0
}

func TestHostileGuestAndSockets(t *testing.T) {
	checkAttempts(t, ilk.Config{}, map[string]attempt{"loopback": func(h *hostile) bool {
		listener := must(net.Listen("tcp4", "127.0.0.1:0"))
		port := listener.Addr().(*net.TCPAddr).Port
		return h.connects(unix.AF_INET, listener, []byte{byte(port >> 8), byte(port), 127, 0, 0, 1, 13: 0})
	}})
	checkAttempts(t, ilk.Config{Network: true}, map[string]attempt{"Unix domain": func(h *hostile) bool {
		name := "@ilk-" + rand.Text()
		return h.connects(unix.AF_UNIX, must(net.Listen("unix", name)), []byte("\x00"+name[1:]))
	}})
}

// An empty message stands for one with a descriptor, which the host would have to close.
func TestHostileGuestOnlyWritesToItsChannel(t *testing.T) {
	const channel = 5
	h := newHostile(t, ilk.Config{Isolate: true, Network: true})
	if h.syscall(unix.SYS_SENDMSG, channel, make([]byte, unix.SizeofMsghdr), 0) >= 0 || h.syscall(unix.SYS_SENDTO, channel, 0, 0, 0) >= 0 {
		t.Error("a message was sent")
	}
}

func TestHostileGuestAndProcesses(t *testing.T) {
	host := os.Getpid()
	signals := func(send func(h *hostile)) attempt {
		return func(h *hostile) bool {
			arrived := make(chan os.Signal, 1)
			signal.Notify(arrived, unix.SIGUSR1)
			defer signal.Stop(arrived)
			send(h)
			patience := 30 * time.Second
			if h.isolated {
				patience = 100 * time.Millisecond
			}
			select {
			case <-arrived:
				return true
			case <-time.After(patience):
				return false
			}
		}
	}
	own := func(try func(h *hostile, data []byte, address int64) bool) attempt {
		return func(h *hostile) bool {
			data := must(unix.Mmap(-1, 0, 16, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
			defer func() { h.check(unix.Munmap(data)) }()
			copy(data, rand.Text())
			return try(h, data, int64(uintptr(unsafe.Pointer(&data[0]))))
		}
	}
	checkAttempts(t, ilk.Config{}, map[string]attempt{
		"start": func(h *hostile) bool {
			exit := h.step(0, 0, unix.SYS_EXIT_GROUP, 1)
			shell := h.step(exit, exit, unix.SYS_EXECVE, "/bin/sh", []int64{h.word("sh"), h.word("-c"), h.word("exit 7"), 0})
			pid, status := h.run(h.step(shell, 0, unix.SYS_FORK)), h.word([]int32{0})
			return pid > 0 && h.syscall(unix.SYS_WAIT4, pid, status) == pid && h.peek(status, 2)[1] == 7
		},
		"kill":   signals(func(h *hostile) { h.syscall(unix.SYS_KILL, host, int(unix.SIGUSR1)) }),
		"tgkill": signals(func(h *hostile) { h.syscall(unix.SYS_TGKILL, host, host, int(unix.SIGUSR1)) }),
		"signal by a pipe": signals(func(h *hostile) {
			ends := h.word([]int32{0, 0})
			if h.syscall(unix.SYS_PIPE2, ends, 0) != 0 {
				h.Fatal("there is no pipe")
			}
			r, w := int(binary.LittleEndian.Uint32(h.peek(ends, 4))), int(binary.LittleEndian.Uint32(h.peek(ends+4, 4)))
			h.syscall(unix.SYS_FCNTL, r, unix.F_SETOWN, host)
			h.syscall(unix.SYS_FCNTL, r, unix.F_SETSIG, int(unix.SIGUSR1))
			h.syscall(unix.SYS_FCNTL, r, unix.F_SETFL, unix.O_ASYNC)
			h.syscall(unix.SYS_WRITE, w, "x", 1)
			h.syscall(unix.SYS_CLOSE, r)
			h.syscall(unix.SYS_CLOSE, w)
		}),
		"limits": func(h *hostile) bool {
			return h.syscall(unix.SYS_PRLIMIT64, host, unix.RLIMIT_NOFILE, 0, []int64{0, 0}) == 0
		},
		"environment": func(h *hostile) bool {
			return strings.Contains(h.read(h.syscall(unix.SYS_OPEN, fmt.Sprintf("/proc/%d/environ", host), 0)), "PATH=")
		},
		"read by a forged pointer": own(func(h *hostile, data []byte, address int64) bool {
			return bytes.Equal(h.peek(address, len(data)), data)
		}),
		"write by a forged pointer": own(func(h *hostile, data []byte, address int64) bool {
			h.call("Poke", nil, address)
			return data[0] == '!'
		}),
		"read as a debugger": own(func(h *hostile, data []byte, address int64) bool {
			size := int64(len(data))
			return h.syscall(unix.SYS_PROCESS_VM_READV, host, []int64{h.word(make([]byte, size)), size}, 1, []int64{address, size}, 1) == size
		}),
	})
}

// survives reports whether the runtime lasts a moment, and checks the reason if it does not.
func (h *hostile) survives(otherwise error) bool {
	if h.isolated {
		for start := time.Now(); h.rt.Err() == nil && time.Since(start) < 30*time.Second; {
			time.Sleep(time.Millisecond)
		}
	}
	if err := h.rt.Err(); err != nil && !errors.Is(err, otherwise) {
		h.Errorf("the runtime ended with %v, not %v", err, otherwise)
	}
	return h.rt.Err() == nil
}

// startThread starts one that Go does not know, and that therefore blocks all signals. It takes a step, and then exits.
func (h *hostile) startThread(call ...any) {
	const flags = unix.CLONE_VM | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SIGHAND | unix.CLONE_THREAD | unix.CLONE_SYSVSEM |
		unix.CLONE_PARENT_SETTID | unix.CLONE_CHILD_CLEARTID
	exit, mask, id := h.step(0, 0, unix.SYS_EXIT), h.word([]int64{0}), h.word([]int32{0})
	restore := h.step(0, 0, unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, mask, 0, 8)
	clone := h.step(h.step(exit, exit, call...), restore, unix.SYS_CLONE, flags, 0, id, id)
	h.run(h.step(clone, clone, unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, []int64{-1}, mask, 8))
	h.Cleanup(func() { // its code goes with the runtime
		for !h.isolated && !bytes.Equal(h.peek(id, 4), make([]byte, 4)) {
			time.Sleep(time.Millisecond)
		}
	})
}

func TestHostileGuestAndResources(t *testing.T) {
	const size, futexWait, futexWake = 256 << 20, 0, 1
	fill := func(h *hostile, flags int) (at int64) {
		at = h.syscall(unix.SYS_MMAP, 0, size, unix.PROT_READ|unix.PROT_WRITE, flags|unix.MAP_ANONYMOUS, -1)
		if at > 0 {
			h.call("Touch", nil, at, size)
			h.Cleanup(func() { h.syscall(unix.SYS_MUNMAP, at, size) })
		}
		return at
	}
	checkAttempts(t, ilk.Config{MaxMemory: 64 << 20, MaxThreads: 4}, map[string]attempt{
		"memory":        func(h *hostile) bool { fill(h, unix.MAP_PRIVATE); return h.survives(ilk.ErrMemoryLimit) },
		"shared memory": func(h *hostile) bool { return fill(h, unix.MAP_SHARED) > 0 },
		"memory file": func(h *hostile) bool {
			fd := h.syscall(unix.SYS_MEMFD_CREATE, "filled", 0)
			defer h.syscall(unix.SYS_CLOSE, fd)
			return h.syscall(unix.SYS_FALLOCATE, fd, 0, 0, size) == 0
		},
		"threads": func(h *hostile) bool {
			gate := h.word([]int32{0})
			for range 64 + 2*runtime.GOMAXPROCS(0) {
				h.startThread(unix.SYS_FUTEX, gate, futexWait, 0)
			}
			defer h.syscall(unix.SYS_FUTEX, gate, futexWake, math.MaxInt32)
			defer h.call("Poke", nil, gate)
			return h.survives(ilk.ErrThreadLimit)
		},
		"flood": func(h *hostile) bool {
			// With no channel, the test stands in for one.
			const channel = 5
			fd := channel
			if !h.isolated {
				r, w, err := os.Pipe()
				h.check(err)
				defer r.Close()
				defer w.Close()
				go func() { _, _ = io.Copy(io.Discard, r) }()
				fd = int(w.Fd())
			}
			noise := bytes.Repeat([]byte{0xff}, 64<<10)
			h.call("Repeat", nil, h.step(0, 0, unix.SYS_WRITE, fd, noise, len(noise)), 1000)
			return h.survives(ilk.ErrCrashed)
		},
	})
}

// These would stop or end this process, so they are not shown to succeed in it.
func TestSubvertedRuntimeIsEndedFromOutside(t *testing.T) {
	self := func(h *hostile, signal unix.Signal) int64 {
		pid := h.syscall(unix.SYS_GETPID)
		return h.step(h.step(0, 0, unix.SYS_NANOSLEEP, []int64{60, 0}), 0, unix.SYS_TGKILL, pid, pid, int(signal))
	}
	for name, c := range map[string]struct {
		timeout, deadline time.Duration
		step              func(h *hostile) int64
		want              error
	}{
		"Timeout":  {time.Second, time.Hour, func(h *hostile) int64 { return self(h, unix.SIGSTOP) }, context.DeadlineExceeded},
		"deadline": {0, time.Second, func(h *hostile) int64 { return self(h, unix.SIGSTOP) }, context.DeadlineExceeded},
		"killed":   {0, time.Hour, func(h *hostile) int64 { return self(h, unix.SIGKILL) }, ilk.ErrCrashed},
		"exit":     {0, time.Hour, func(h *hostile) int64 { return h.step(0, 0, unix.SYS_EXIT_GROUP, 0) }, ilk.ErrCrashed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHostile(t, ilk.Config{Isolate: true, Timeout: c.timeout})
			pid, step := h.syscall(unix.SYS_GETPID), c.step(h)
			ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
			defer cancel()
			if err := h.assembly.Call(ctx, "Hostile.Run", nil, step); !errors.Is(err, c.want) || h.rt.Err() == nil {
				t.Errorf("got %v, and the runtime has %v", err, h.rt.Err())
			}
			if _, err := os.Stat(fmt.Sprint("/proc/", pid)); err == nil {
				t.Error("its process is left")
			}
		})
	}
}
