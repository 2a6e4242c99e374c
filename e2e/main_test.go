package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ilk/ilk/internal/testenv"
)

var (
	update = flag.Bool("update", false, "rewrite the .out files with what .NET prints")
	keep   = flag.String("keep", "", "write the expanded IL programs to this `folder`")
	hang   = flag.Duration("hang", 3*time.Minute, "how long a program may run before it counts as hung")
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "ilk-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	// The tests share a cache. Those that verify hold all that they take from it against the compiler.
	os.Setenv("ILK_CACHE", filepath.Join(binDir, "cache"))
	m.Run()
}

var buildIlk = sync.OnceValue(func() error {
	cmd := exec.Command("go", "build", "-o", binDir+string(filepath.Separator), "./cmd/ilk")
	cmd.Dir = testenv.Root()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building ilk: %w\n%s", err, out)
	}
	// The test cache knows only the files that this process looked at, not those that go build read.
	for _, dir := range []string{"cmd", "internal"} {
		err := filepath.Walk(filepath.Join(testenv.Root(), dir), func(_ string, _ os.FileInfo, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
})

const canRun = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

// ilk returns the command, built from this checkout, with its self-checks on.
func ilk(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if err := buildIlk(); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(binDir, "ilk"), args...)
	cmd.Env = append(os.Environ(), "ILK_VERIFY=1")
	return cmd
}

// A config is one way for ilk to run a program. They must all agree.
type config struct {
	builtin    bool
	jit        string
	stress     bool
	cycling    bool
	unverified bool
}

// deopt stands in a config for tiering under --deopt-stress.
const deopt = "deopt"

// configs returns each --jit mode on one class library.
func configs(builtin, stress bool) (all []config) {
	for _, jit := range []string{"baseline", "opt", "tiered", deopt} {
		all = append(all, config{builtin: builtin, jit: jit, stress: stress})
	}
	return all
}

var (
	onBuiltin         = configs(true, false)
	onBuiltinStressed = configs(true, true)
	onReal            = configs(false, false)
	onRealStressed    = configs(false, true)
)

func (c config) String() string {
	name := "real-" + c.jit
	if c.builtin {
		name = "builtin-" + c.jit
	}
	if c.stress {
		name += "-stress"
	}
	if c.cycling {
		name += "-cycle"
	}
	if c.unverified {
		name += "-unverified"
	}
	return name
}

func (c config) command(t *testing.T, program string) *exec.Cmd {
	t.Helper()
	if !canRun {
		t.Skip("ilk runs no code on this platform")
	}
	framework := "builtin"
	if !c.builtin {
		framework = testenv.Framework(t)
	}
	mode := "--jit=" + c.jit
	if c.jit == deopt {
		mode = "--deopt-stress"
	}
	args := []string{"run", "--framework", framework, mode}
	if c.stress {
		args = append(args, "--gc-stress")
	}
	if c.cycling {
		args = append(args, "--gc-cycle")
	}
	cmd := ilk(t, append(args, program)...)
	if c.unverified {
		cmd.Env = append(cmd.Env, "ILK_VERIFY=")
	}
	return cmd
}

// expectOnIlk runs a program in each config, in parallel subtests.
func expectOnIlk(t *testing.T, program, want string, groups ...[]config) {
	t.Helper()
	for _, c := range slices.Concat(groups...) {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			expect(t, c.command(t, program), want)
		})
	}
}

// oracle returns the text of an .out file, after a subtest that holds it against .NET.
func oracle(t *testing.T, outFile string, assembly func(*testing.T) string) string {
	t.Helper()
	t.Run("dotnet", func(t *testing.T) {
		cmd := testenv.SDK(t).Command(assembly(t))
		if *update {
			writeFile(t, outFile, []byte(output(t, cmd)))
			return
		}
		expect(t, cmd, readFile(t, outFile))
	})
	return readFile(t, outFile)
}

func expect(t *testing.T, cmd *exec.Cmd, want string) {
	t.Helper()
	if got := output(t, cmd); got != want {
		t.Errorf("wrong output:\n%s", abridge(string(diff.Diff("want", []byte(want), "got", []byte(got)))))
	}
}

// output runs a command that should succeed and returns its standard output.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(*hang, func() {
		_ = cmd.Process.Signal(syscall.SIGTRAP) // under ILK_VERIFY, Go then prints where each thread is
		time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
	})
	err := cmd.Wait()
	if !watchdog.Stop() {
		t.Fatalf("%s hung, after printing %q\n%s", cmd, lastLines(stdout.String()), &stderr)
	}
	if err != nil {
		t.Fatalf("%s: %v, after printing %q\n%s", cmd, err, lastLines(stdout.String()), abridge(stderr.String()))
	}
	return stdout.String()
}

func lastLines(text string) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(lines[max(0, len(lines)-3):], "")
}

func abridge(text string) string {
	const most = 60
	if lines := strings.SplitAfter(text, "\n"); len(lines) > most {
		return fmt.Sprintf("%s(%d more lines)", strings.Join(lines[:most], ""), len(lines)-most)
	}
	return text
}

// forEach runs a parallel subtest for each file that matches, and passes it the file's path and the path of its .out.
func forEach(t *testing.T, pattern string, test func(t *testing.T, source, outFile string)) {
	t.Helper()
	sources, _ := filepath.Glob(pattern)
	if len(sources) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, source := range sources {
		stem := strings.TrimSuffix(source, filepath.Ext(source))
		t.Run(filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			test(t, source, stem+".out")
		})
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}
