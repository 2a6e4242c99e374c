package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

func outputOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var problems strings.Builder
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil || problems.Len() > 0 {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &problems)
	}
	return string(out)
}

// TestBindings calls real libraries through generated packages, on just the part of the framework that they need.
func TestBindings(t *testing.T) {
	t.Parallel()
	if !canRun {
		t.Skip("ilk runs no code on this platform")
	}
	libraries, dir := filepath.Dir(testenv.PowerShell(t)), t.TempDir()
	shop := testenv.CompileLibrary(t, filepath.Join(testenv.Root(), "testdata", "Shop.cs"))
	program, framework := filepath.Join(testenv.Root(), "e2e", "testdata", "bind"), filepath.Join(dir, "dotnet")
	overlay, assemblies := map[string]string{}, []string{"framework", "-o", framework}
	for name, assembly := range map[string]string{
		"markdig": filepath.Join(libraries, "Markdig.Signed.dll"), "humanizer": filepath.Join(libraries, "Humanizer.dll"),
		"newtonsoft": filepath.Join(libraries, "Newtonsoft.Json.dll"), "shop": shop,
	} {
		generated := filepath.Join(dir, name, "generated.go")
		outputOf(t, ilk(t, "bind", "-o", generated, assembly))
		overlay[filepath.Join(program, name, "generated.go")], assemblies = generated, append(assemblies, assembly)
	}
	outputOf(t, ilk(t, assemblies...))
	text, _ := json.Marshal(map[string]any{"Replace": overlay}) // strings always marshal
	if err := os.WriteFile(filepath.Join(dir, "overlay.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", filepath.Join(dir, "calls"), program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	outputOf(t, build)

	run := exec.Command(filepath.Join(dir, "calls"), framework, libraries, shop)
	run.Env = []string{"DOTNET_ROOT=" + filepath.Join(dir, "nothing")}
	want, err := os.ReadFile(filepath.Join(program, "output.txt"))
	if got := outputOf(t, run); err != nil || got != string(want) {
		t.Errorf("got\n%s\nwant\n%s%v", got, want, err)
	}
}

func TestBindingsHaveTheCompilersDocs(t *testing.T) {
	t.Parallel()
	docs, _ := filepath.Glob(filepath.Join(testenv.DotnetRoot(t), "packs", "Microsoft.NETCore.App.Ref", "10.*", "ref", "*", "System.Text.RegularExpressions.xml"))
	if docs == nil {
		testenv.Need(t, os.ErrNotExist)
	}
	source := outputOf(t, ilk(t, "bind", "--docs", docs[0], "--package", "regex", "System.Text.RegularExpressions"))
	for _, want := range []string{
		"package regex\n",
		"IsMatch calls Regex.IsMatch(string).\n//\n// Indicates whether the regular expression specified in the Regex constructor finds a match",
		"// input: The string to search for a match.\n",
		"RightToLeft gets Regex.RightToLeft.\n//\n// Gets a value that indicates whether",
		"// Specifies case-insensitive matching.",
	} {
		if !strings.Contains(source, want) {
			t.Errorf("the package lacks %q", want)
		}
	}
}
