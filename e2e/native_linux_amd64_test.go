package e2e

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// besideLibrary compiles a program into the folder that holds libprobe.so.
func besideLibrary(t *testing.T, library, source string) string {
	t.Helper()
	compiled := testenv.Compile(t, source)
	assembly := filepath.Join(filepath.Dir(library), filepath.Base(compiled))
	for _, suffix := range []string{".dll", ".runtimeconfig.json"} {
		writeFile(t, strings.TrimSuffix(assembly, ".dll")+suffix, []byte(readFile(t, strings.TrimSuffix(compiled, ".dll")+suffix)))
	}
	return assembly
}

func TestNativeLibraries(t *testing.T) {
	t.Parallel()
	library := testenv.CompileC(t, "testdata/native/probe.c")
	forEach(t, "testdata/native/*.cs", func(t *testing.T, source, outFile string) {
		if filepath.Base(source) == "sqlite.cs" {
			_, err := os.Stat("/usr/lib/x86_64-linux-gnu/libsqlite3.so.0")
			testenv.Need(t, err)
		}
		assembly := besideLibrary(t, library, source)
		expectOnIlk(t, assembly, oracle(t, outFile, func(*testing.T) string { return assembly }), onReal, quickStress)
	})
}

func TestNativeCrashes(t *testing.T) {
	t.Parallel()
	assembly := besideLibrary(t, testenv.CompileC(t, "testdata/native/probe.c"), "testdata/native/fatal/crashes.cs")
	for how, want := range map[string]string{
		"null":            `Native code crashed: segmentation fault at address 0x8, in read_null of libprobe.so.\n   at Program:read_null.*\n   at Program:Main`,
		"overflow":        `Stack overflow in native code, in overflow of libprobe.so.\n   at Program:overflow`,
		"abort":           `Native code crashed: aborted, in .*libc.*\n   at Program:abort`,
		"divide":          `Native code crashed: floating point exception, in div of libc`,
		"thread":          `Native code crashed on a thread that it had started`,
		"throw":           `Unhandled exception. System.InvalidOperationException: from a callback\n   at Program.Throw`,
		"throw-on-thread": `Unhandled exception. System.InvalidOperationException: from a callback`,
		"collected":       `garbage collected delegate of type 'crashes!Program\+Unary::Invoke'`,
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			cmd := config{jit: "tiered"}.command(t, assembly)
			cmd.Args, cmd.Dir = append(cmd.Args, how), t.TempDir()
			out, err := cmd.CombinedOutput()
			if err == nil || !regexp.MustCompile(want).Match(out) || bytes.Contains(out, []byte("goroutine")) {
				t.Errorf("got %v and\n%s\nwant a failure that matches %s", err, abridge(string(out)), want)
			}
		})
	}
}

func TestPackedProgramFindsLibraryBesideIt(t *testing.T) {
	t.Parallel()
	packed := filepath.Join(filepath.Dir(testenv.CompileC(t, "testdata/native/probe.c")), "packed")
	output(t, ilk(t, "pack", "--framework", testenv.Framework(t), "-o", packed, testenv.Compile(t, "testdata/native/callbacks.cs")))
	expect(t, exec.Command(packed), readFile(t, "testdata/native/callbacks.out"))
}

func isStatic(t *testing.T, executable string) bool {
	t.Helper()
	f, err := elf.Open(executable)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	return !slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

func goBuild(t *testing.T, args ...string) string {
	t.Helper()
	executable := filepath.Join(t.TempDir(), "built")
	cmd := exec.Command("go", append([]string{"build", "-o", executable}, args...)...)
	cmd.Dir, cmd.Env = testenv.Root(), append(os.Environ(), "CGO_ENABLED=0")
	output(t, cmd)
	return executable
}

func TestStaticPrograms(t *testing.T) {
	t.Parallel()
	if !isStatic(t, goBuild(t, "./examples/plugins")) {
		t.Error("a program that imports only package ilk is linked dynamically")
	}
	packed := filepath.Join(t.TempDir(), "packed")
	program := testenv.Compile(t, "testdata/native/fatal/crashes.cs")
	output(t, exec.Command(goBuild(t, "-tags", "static", "./cmd/ilk"), "pack", "--framework", testenv.Framework(t), "-o", packed, program))
	if !isStatic(t, packed) {
		t.Error("a program that the static command packed is linked dynamically")
	}
	const want = "DllNotFoundException: Unable to load shared library 'libc' for 'abort': this runtime may not load native libraries"
	if got := output(t, exec.Command(packed, "abort")); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
