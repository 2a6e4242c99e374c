package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ilk/ilk/internal/testenv"
)

// The SDK ships popular libraries, so they can be tried without NuGet.
func TestSDKLibraries(t *testing.T) {
	t.Parallel()
	libraries := map[string][]string{
		"newtonsoft.cs":   {"Newtonsoft.Json.dll"},
		"command-line.cs": {"System.CommandLine.dll"},
		"versioning.cs":   {"NuGet.Versioning.dll"},
	}
	forEach(t, "testdata/sdk/*.[cf]s", func(t *testing.T, source, outFile string) {
		assembly := testenv.Compile(t, source, libraries[filepath.Base(source)]...)
		want := oracle(t, outFile, func(*testing.T) string { return assembly })
		expectOnIlk(t, assembly, want, []config{{jit: "tiered"}, {jit: "opt", unverified: true}})
	})
}

// The compilers are deterministic, so on ilk they must write the bytes that they write on .NET.
func TestCompilers(t *testing.T) {
	t.Parallel()
	pattern := "../workloads/apps/1-language.cs"
	if *long {
		pattern = "../workloads/*/*.[cf]s"
	}
	forEach(t, pattern, sameAssembly(config{jit: "tiered", unverified: true}))
}

func TestCompilerSpeaksTheUsersLanguage(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "wrong.cs")
	writeFile(t, source, []byte("Missing();"))
	args, err := testenv.SDK(t).CompilerArgs(source, source+".dll")
	if err != nil {
		t.Fatal(err)
	}
	cmd := asUsersRunIt(t, args...)
	cmd.Env = append(cmd.Env, "LANG=de_DE.UTF-8")
	if got := transcript(t, cmd); !bytes.Contains(got, []byte(`error CS0103: Der Name "Missing" ist im aktuellen Kontext nicht vorhanden.`)) {
		t.Errorf("got:\n%s", got)
	}
}

func TestCompilerUnderConcurrentCycles(t *testing.T) {
	t.Parallel()
	forEach(t, "../workloads/apps/1-hello.cs", sameAssembly(cycling[0]))
}

func TestCompilerUnderDeoptStress(t *testing.T) {
	if !*long {
		t.Skip("takes minutes; pass -long -hang 20m")
	}
	t.Parallel()
	forEach(t, "../workloads/apps/1-hello.cs", sameAssembly(config{jit: deopt, unverified: true}))
}

func sameAssembly(c config) func(t *testing.T, source, outFile string) {
	return func(t *testing.T, source, _ string) {
		want := testenv.Compile(t, source)
		got := filepath.Join(t.TempDir(), filepath.Base(want))
		args, err := testenv.SDK(t).CompilerArgs(source, got)
		if err != nil {
			t.Fatal(err)
		}
		cmd := c.command(t, args[0])
		cmd.Args = append(cmd.Args, args[1:]...)
		output(t, cmd)
		if readFile(t, got) != readFile(t, want) {
			t.Errorf("the assembly differs from %s", want)
		}
	}
}

// What dotnet build writes must behave as on .NET, down to the source lines of an unhandled exception.
func TestBuiltProject(t *testing.T) {
	t.Parallel()
	sdk, dir := testenv.SDK(t), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/project")); err != nil {
		t.Fatal(err)
	}
	runSDK(t, sdk.Command("build", "app", "--disable-build-servers", "-maxcpucount:1"), dir)
	app := filepath.Join(dir, "app", "bin", "Debug", "net10.0", "app.dll")
	for _, scenario := range []string{"Surroundings", "Resources", "Plugins", "Events", "FailAsync", "FailOnThread", "FailAssertion", "FailHandled"} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			cmd := config{jit: "tiered"}.command(t, app)
			cmd.Args = append(cmd.Args, scenario)
			if changes := diff.Diff(".NET", transcript(t, sdk.Command(app, scenario)), "ilk", transcript(t, cmd)); changes != nil {
				t.Errorf("%s", changes)
			}
		})
	}
	t.Run("packed", func(t *testing.T) {
		t.Parallel()
		testPacked(t, app)
	})
}

// runSDK runs one of the SDK's commands in dir, which is also its home.
func runSDK(t *testing.T, cmd *exec.Cmd, dir string) string {
	t.Helper()
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "DOTNET_CLI_HOME="+dir, "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=false")
	return output(t, cmd)
}

// A packed program has its satellites and source lines, and takes its folder for its own.
func testPacked(t *testing.T, app string) {
	dir := t.TempDir()
	packed := filepath.Join(dir, "packed")
	output(t, ilk(t, "pack", "-o", packed, app))
	alone := func(args ...string) *exec.Cmd { return &exec.Cmd{Path: args[0], Args: args, Env: []string{}, Dir: "/"} }
	for _, scenario := range []string{"Resources", "FailAsync", "Events"} {
		if changes := diff.Diff(".NET", transcript(t, testenv.SDK(t).Command(app, scenario)), "packed", transcript(t, alone(packed, scenario))); changes != nil {
			t.Errorf("%s: %s", scenario, changes)
		}
	}
	expectFolder := func(t *testing.T, cmd *exec.Cmd) {
		if got := transcript(t, cmd); !bytes.Contains(got, []byte("\n"+dir+"/ .NETCoreApp")) {
			t.Errorf("BaseDirectory is not %s:\n%s", dir, got)
		}
	}
	expectFolder(t, alone(packed, "Surroundings"))
	t.Run("without-proc", func(t *testing.T) {
		hidingProc := []string{"--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs none /proc && exec "$@"`, "sh"}
		if out, err := exec.Command("unshare", append(hidingProc, "true")...).CombinedOutput(); err != nil {
			t.Skipf("cannot hide /proc: %v %s", err, out)
		}
		expectFolder(t, exec.Command("unshare", append(hidingProc, packed, "Surroundings")...))
	})
}

// transcript runs a command and describes its output and how it ended, as a shell would see it.
func transcript(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	const aborted = 134 // .NET raises SIGABRT where ilk exits with its code
	code := cmd.ProcessState.ExitCode()
	if code < 0 {
		code = aborted
	}
	return fmt.Appendf(nil, "%s-- standard error --\n%s-- exit code %d --\n", &stdout, &stderr, code)
}
