package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// asUsersRunIt returns ilk with its self-checks off, which would make a large program many times slower.
func asUsersRunIt(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if !canRun {
		t.Skip("ilk runs no code on this platform")
	}
	cmd := ilk(t, args...)
	cmd.Env = append(cmd.Env, "ILK_VERIFY=")
	return cmd
}

// inNewHome keeps a program away from the developer's files, and from the network.
func inNewHome(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Env, "HOME="+cmd.Dir, "XDG_CACHE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return cmd
}

func TestPowerShell(t *testing.T) {
	t.Parallel()
	pwsh := testenv.PowerShell(t)
	testenv.ICU(t)
	t.Run("tour", func(t *testing.T) {
		t.Parallel()
		script, _ := filepath.Abs("testdata/powershell/tour.ps1")
		want := output(t, inNewHome(t, testenv.SDK(t).Command(pwsh, "-NoProfile", "-File", script)))
		expect(t, inNewHome(t, asUsersRunIt(t, "run", pwsh, "-NoProfile", "-File", script)), want)
	})
	t.Run("sample", func(t *testing.T) {
		t.Parallel()
		script := testenv.Sample(t, "../faults/applications/powershell.ps1")
		expect(t, inNewHome(t, asUsersRunIt(t, "run", pwsh, "-NoProfile", "-File", script)), readFile(t, strings.TrimSuffix(script, "ps1")+"out"))
	})
}

func TestSDKBuildsAProject(t *testing.T) {
	t.Parallel()
	sdk, dir := testenv.SDK(t), t.TempDir()
	writeFile(t, filepath.Join(dir, "nuget.config"), []byte(readFile(t, "testdata/project/nuget.config")))
	runSDK(t, asUsersRunIt(t, "run", sdk.Tool("dotnet.dll"), "new", "console", "--output", "app", "--no-restore", "--no-update-check"), dir)
	runSDK(t, asUsersRunIt(t, "run", sdk.Tool("dotnet.dll"), "build", "app", "--disable-build-servers"), dir)
	app := filepath.Join(dir, "app", "bin", "Debug", "net10.0", "app.dll")
	built := readFile(t, app)
	expect(t, asUsersRunIt(t, app), "Hello, World!\n")
	runSDK(t, sdk.Command("build", "app", "--disable-build-servers", "--no-incremental"), dir)
	if built != readFile(t, app) {
		t.Error("dotnet builds another assembly")
	}

	// ilk run builds what has changed, and starts it as its launch profile says.
	err := layOut(filepath.Join(dir, "app"), map[string]string{
		"Program.cs":                     `Console.WriteLine($"{Environment.GetEnvironmentVariable("GREETING")} {args[0]}");`,
		"Properties/launchSettings.json": `{"profiles": {"app": {"commandName": "Project", "environmentVariables": {"GREETING": "hallo"}}}}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := runSDK(t, asUsersRunIt(t, "run", "app", "--you"), dir); got != "hallo --you\n" {
		t.Errorf("the project printed %q", got)
	}
}

func TestFSharpInteractive(t *testing.T) {
	t.Parallel()
	converse := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Stdin = strings.NewReader("type Point = { X: int };;\nlet next p = { X = p.X + 1 };;\n(next { X = 41 }).X;;\n#quit;;\n")
		return inNewHome(t, cmd)
	}
	fsi := testenv.SDK(t).Tool("FSharp/fsi.dll")
	want := output(t, converse(testenv.SDK(t).Command(fsi, "--nologo")))
	if !strings.Contains(want, "val it: int = 42") {
		t.Fatalf("on .NET it prints %q", want)
	}
	expect(t, converse(asUsersRunIt(t, "run", fsi, "--nologo")), want)
}

// A self-contained program runs on the framework in its own folder, with no .NET installed.
func TestSelfContained(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := map[string]string{
		"probe.dll":                "copy " + testenv.Compile(t, "testdata/host/probe.cs"),
		"probe.runtimeconfig.json": `{"runtimeOptions": {"includedFrameworks": [{"name": "Microsoft.NETCore.App", "version": "10.0.0"}]}}`,
	}
	assemblies, _ := filepath.Glob(filepath.Join(testenv.Framework(t), "*.dll"))
	for _, path := range assemblies {
		files[filepath.Base(path)] = "link " + path
	}
	if err := layOut(dir, files); err != nil {
		t.Fatal(err)
	}
	cmd := asUsersRunIt(t, "run", filepath.Join(dir, "probe.dll"), "assembly:System.Linq")
	cmd.Env = []string{"DOTNET_ROOT=/nowhere"}
	expect(t, cmd, filepath.Join(dir, "System.Linq.dll")+"\n")
}
