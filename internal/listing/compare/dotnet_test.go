package compare_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/testenv"
)

// TestTwoRunsOfRyuJIT lists all that a program needs of the class library, twice,
// with real addresses.
func TestTwoRunsOfRyuJIT(t *testing.T) {
	source := filepath.Join(t.TempDir(), "Hello.cs")
	if err := os.WriteFile(source, []byte(`System.Console.WriteLine($"{args.Length,4}");`), 0o666); err != nil {
		t.Fatal(err)
	}
	program := testenv.Compile(t, source)
	var texts [2]string
	for i := range texts {
		path := filepath.Join(t.TempDir(), "out.dasm")
		run := exec.Command(filepath.Join(testenv.DotnetRoot(t), "dotnet"), program)
		run.Env = append(os.Environ(), "DOTNET_JitDisasm=*", "DOTNET_JitDisasmWithCodeBytes=1", "DOTNET_JitStdOutFile="+path,
			"DOTNET_TieredCompilation=0", "DOTNET_ReadyToRun=0")
		if out, err := run.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = string(text)
	}
	r := compareTexts(texts[0], texts[1], compare.Options{Common: true})
	if len(r.Warnings) > 0 {
		t.Skip("RyuJIT's threads wrote at once: ", r.Warnings[0])
	}
	if r.Differs() || r.Base.Listings < 100 || texts[0] == texts[1] {
		t.Errorf("%d listings, with the changes %q", r.Base.Listings, changes(r))
	}
}
