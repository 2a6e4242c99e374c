package e2e

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ilk/ilk/internal/testenv"
)

// commandOn returns a program on "dotnet", or on "ilk" in a config.
func commandOn(t *testing.T, runtime string, c config, source string, args ...string) *exec.Cmd {
	program := testenv.Compile(t, source)
	cmd := testenv.SDK(t).Command(program)
	if runtime == "ilk" {
		cmd = c.command(t, program)
	}
	cmd.Args = append(cmd.Args, args...)
	return cmd
}

// processOn returns testdata/process.cs on a runtime, in a directory of its own.
func processOn(t *testing.T, runtime string, args ...string) *exec.Cmd {
	cmd := commandOn(t, runtime, config{jit: "tiered", unverified: true}, "testdata/process.cs", args...)
	cmd.Dir = t.TempDir()
	return cmd
}

// onEachRuntime runs a test in parallel on ilk and on .NET.
func onEachRuntime(t *testing.T, name string, test func(t *testing.T, runtime string)) {
	for _, runtime := range []string{"ilk", "dotnet"} {
		t.Run(name+"/"+runtime, func(t *testing.T) {
			t.Parallel()
			test(t, runtime)
		})
	}
}

// after has a shell run a script, and then become the command. It starts with no signal ignored.
func after(script string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Args = slices.Concat([]string{"env", "--default-signal", "sh", "-c", script + ` && exec "$@"`, "sh", cmd.Path}, cmd.Args[1:])
	cmd.Path = "/usr/bin/env"
	return cmd
}

// A partner is a running program that reads and writes lines.
type partner struct {
	*testing.T
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

func startPartner(t *testing.T, cmd *exec.Cmd) *partner {
	t.Helper()
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(*hang, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_, _ = cmd.Process.Kill(), cmd.Wait()
	})
	return &partner{t, cmd, input, bufio.NewReader(output)}
}

func (p *partner) tell(line string) { fmt.Fprintln(p.input, line) }

func (p *partner) says(want string) {
	p.Helper()
	if got, _ := p.output.ReadString('\n'); got != want+"\n" {
		p.Fatalf("%s said %q, want %q", p.cmd, got, want)
	}
}

func (p *partner) answers(line, want string) {
	p.Helper()
	p.tell(line)
	p.says(want)
}

func (p *partner) signal(number syscall.Signal) { _ = p.cmd.Process.Signal(number) }

// ends checks the rest of the output, and the status as package os words it.
func (p *partner) ends(rest, status string) {
	p.Helper()
	got, _ := io.ReadAll(p.output)
	_ = p.cmd.Wait()
	if string(got) != rest || strings.TrimSuffix(p.cmd.ProcessState.String(), " (core dumped)") != status {
		p.Errorf("%s printed %q and ended with %q, want %q and %q", p.cmd, got, p.cmd.ProcessState, rest, status)
	}
}

func (p *partner) diesOf(number syscall.Signal) {
	p.Helper()
	p.ends("", "signal: "+number.String())
}

const noCore = "ulimit -c 0"

func TestExitHandlersFinish(t *testing.T) {
	t.Parallel()
	for ways, codes := range map[string][2]int{"exit-return": {3, 4}, "return-exit": {4, 3}, "exit-exit": {5, 3}} {
		onEachRuntime(t, ways, func(t *testing.T, runtime string) {
			startPartner(t, processOn(t, runtime, "exit", ways)).ends(fmt.Sprintln("saved, first", codes[0]), fmt.Sprint("exit status ", codes[1]))
		})
	}
}

func TestSignalsKill(t *testing.T) {
	t.Parallel()
	const lastSignal = 64
	harmless := []syscall.Signal{syscall.SIGPIPE, syscall.SIGCHLD, syscall.SIGCONT, syscall.SIGURG, syscall.SIGWINCH}
	others := []syscall.Signal{syscall.SIGSTOP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU, 32, 33}
	program := filepath.Join(t.TempDir(), "spin.il")
	writeFile(t, program, []byte(`.assembly extern mscorlib {} .assembly spin {}
		.method static void Main() { .entrypoint ldstr "ready" call void [mscorlib]System.Console::WriteLine(string) again: br again }`))
	for number := syscall.Signal(1); number <= lastSignal; number++ {
		if slices.Contains(harmless, number) || slices.Contains(others, number) {
			continue
		}
		p := startPartner(t, after(noCore, config{builtin: true, jit: "tiered", unverified: true}.command(t, program)))
		p.says("ready")
		for _, first := range harmless {
			p.signal(first)
		}
		p.signal(number)
		p.diesOf(number)
	}
}

func TestSignalHandlers(t *testing.T) {
	t.Parallel()
	const ended = "a child ignores %x\nexit handler\n"
	bit := func(number syscall.Signal) int { return 1 << (number - 1) }
	listen := func(t *testing.T, runtime, script string, uses ...string) *partner {
		p := startPartner(t, after(script, processOn(t, runtime, append([]string{"listen"}, uses...)...)))
		p.says("ready")
		return p
	}
	for _, number := range []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1} {
		for _, use := range []string{"hear", "drop"} {
			onEachRuntime(t, fmt.Sprint(use, int(number)), func(t *testing.T, runtime string) {
				p := listen(t, runtime, noCore, fmt.Sprintf("%s:%d", use, number))
				p.signal(number)
				if use == "hear" {
					p.says("heard")
				}
				p.diesOf(number)
			})
		}
	}
	onEachRuntime(t, "survived", func(t *testing.T, runtime string) {
		p := listen(t, runtime, noCore, "cancel:15", "cancel:12", "cancel:40", "hear:20", "hear:28")
		for _, number := range []syscall.Signal{15, 12, 40, 20, 28, 15} {
			p.signal(number)
			p.says("heard")
		}
		p.tell("")
		p.ends(fmt.Sprintf(ended, bit(syscall.SIGPIPE)), "exit status 0")
	})
	onEachRuntime(t, "ignored-termination", func(t *testing.T, runtime string) {
		p := listen(t, runtime, "trap '' TERM", "hear:15")
		p.signal(syscall.SIGTERM)
		p.says("heard")
		p.tell("")
		if rest, _ := io.ReadAll(p.output); !strings.HasSuffix(string(rest), "exit handler\n") {
			t.Errorf("it went on to print %q", rest)
		}
	})
	onEachRuntime(t, "ignored", func(t *testing.T, runtime string) {
		p, mask := listen(t, runtime, "trap '' HUP INT QUIT USR1 TERM", "hear:1", "hear:3", "cancel:12"), 0
		for _, number := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGPIPE} {
			p.signal(number)
			mask |= bit(number)
		}
		p.signal(syscall.SIGUSR2)
		p.says("heard")
		p.tell("")
		p.ends(fmt.Sprintf(ended, mask), "exit status 0")
	})
}

func TestMutexBetweenProcesses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ first, second, prefix, userOnly string }{
		{"ilk", "dotnet", "", "false"}, {"dotnet", "ilk", `Global\`, "false"}, {"ilk", "ilk", `Global\`, "true"},
		{"dotnet", "ilk", `Local\`, "true"}, {"dotnet", "dotnet", "", "false"},
	} {
		t.Run(c.first+"-"+c.second, func(t *testing.T) {
			t.Parallel()
			name := "ilk-test-" + rand.Text()
			start := func(runtime string) *partner {
				return startPartner(t, processOn(t, runtime, "mutex", c.prefix+name, c.userOnly))
			}
			shareMutex(start(c.first), start(c.second))

			// A dead process's file is no mutex, and one that ends in peace leaves none.
			killed, last := start(c.first), start(c.second)
			killed.answers("create", "True")
			killed.signal(syscall.SIGKILL)
			killed.diesOf(syscall.SIGKILL)
			last.answers("create", "True")
			last.input.Close()
			last.ends("", "exit status 0")
			if left, _ := filepath.Glob("/tmp/.dotnet*/shm/*/" + name); left != nil {
				t.Errorf("%s is left", left)
			}
		})
	}
}

func shareMutex(a, b *partner) {
	const abandoned = "AbandonedMutexException"
	b.answers("open", "False")
	a.answers("create", "True")
	b.answers("create", "False")
	b.answers("wait 0", "False")
	b.answers("wait 150", "False")
	b.answers("release", "ApplicationException")
	a.answers("wait 0", "True")
	a.answers("release", "done")
	b.answers("wait 0", "False")
	b.tell("wait -1")
	a.answers("release", "done")
	b.says("True")
	a.answers("wait 0", "False")
	b.answers("release", "done")

	counter := filepath.Join(a.TempDir(), "counter")
	writeFile(a.T, counter, []byte("0"))
	a.tell("count " + counter)
	b.answers("count "+counter, "done")
	a.says("done")
	if got := readFile(a.T, counter); got != "400" {
		a.Errorf("counted to %s", got)
	}

	a.answers("thread", "done")
	b.answers("wait -1", abandoned)
	b.answers("close", "done")
	a.answers("wait 0", abandoned)
	a.answers("others", "done")
	b.answers("open", "True")
	b.tell("wait -1")
	a.signal(syscall.SIGKILL)
	b.says(abandoned)
	a.diesOf(syscall.SIGKILL)
	b.answers("release", "done")
	b.answers("wait 0", "True")
	b.answers("close", "done")
	b.answers("open", "False")
}

func TestProcessSurroundings(t *testing.T) {
	t.Parallel()
	for mode, want := range map[string][]string{
		"names": {
			"True", "IOException", "IOException", "IOException", "IOException", "IOException", "True", "ArgumentException", "True",
			"True False False", "False", "PlatformNotSupportedException", "ApplicationException", "0 True",
			"WaitHandleCannotBeOpenedException", "False", "AbandonedMutexException",
		},
		"directory":   {"socket True", "moved moved True", "moved job", "FileNotFoundException FileNotFoundException a child runs"},
		"descriptors": {"first appended AB child", "named", "not inherited", "closed", "True"},
	} {
		onEachRuntime(t, mode, func(t *testing.T, runtime string) {
			expect(t, after("printf 'first ' > log && exec 3>> log", processOn(t, runtime, mode)), strings.Join(want, "\n")+"\n")
		})
	}
	t.Run("relative-paths", func(t *testing.T) {
		t.Parallel()
		cmd := processOn(t, "ilk", "directory")
		framework, _ := filepath.Rel(cmd.Dir, testenv.Framework(t))
		program, _ := filepath.Rel(cmd.Dir, testenv.Compile(t, "testdata/process.cs"))
		cmd.Args = []string{"ilk", "run", "--framework", framework, "--listing", "Program:Shell", "--listing-file", "listing", program, "directory"}
		output(t, cmd)
		if !strings.Contains(readFile(t, cmd.Dir+"/listing"), "Program:Shell") {
			t.Error("nothing was listed")
		}
	})
	t.Run("machine", func(t *testing.T) {
		t.Parallel()
		expect(t, processOn(t, "ilk", "machine"), output(t, processOn(t, "dotnet", "machine")))
	})
}

// isolated gives a command a user namespace of its own, and others as flags say.
func isolated(t *testing.T, cmd *exec.Cmd, flags, unshared uintptr) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | flags, Unshareflags: unshared,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	trial := exec.Command("true")
	trial.SysProcAttr = cmd.SysProcAttr
	if err := trial.Run(); err != nil {
		t.Skip("no namespaces:", err)
	}
	return cmd
}

func TestInNamespaces(t *testing.T) {
	t.Parallel()
	onEachRuntime(t, "init", func(t *testing.T, runtime string) {
		expect(t, isolated(t, processOn(t, runtime, "init"), syscall.CLONE_NEWPID, 0), "1\nreaped\nunharmed\n7\n")
	})
	onEachRuntime(t, "log", func(t *testing.T, runtime string) {
		const ownDevices = "touch urandom && mount --bind /dev/urandom urandom && mount --rbind . /dev"
		expect(t, isolated(t, after(ownDevices, processOn(t, runtime, "log")), 0, syscall.CLONE_NEWNS), "<15> 100%d traced\n")
	})
	t.Run("user", func(t *testing.T) {
		cmd := isolated(t, processOn(t, "ilk", "user"), 0, 0)
		cmd.SysProcAttr.UidMappings[0].ContainerID = 54321
		if err := os.WriteFile(cmd.Dir+"/getent", []byte("#!/bin/sh\necho \"in-$2:x:$3:0::/:/bin/sh\""), 0o755); err != nil {
			t.Fatal(err)
		}
		cmd.Env = append(cmd.Env, "PATH="+cmd.Dir)
		expect(t, cmd, "in-passwd\n")
	})
}
