package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
)

// The example is built as its user would build it: in a module of its own, with no cgo.
func TestExampleRunsFromAnotherModule(t *testing.T) {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	library, dir := testenv.CompileLibrary(t, "Pricing.cs"), t.TempDir()
	for _, path := range []string{"main.go", filepath.Join(testenv.Root(), "go.sum")} {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(path)), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	const module = "github.com/ilk/ilk"
	var output []byte
	for _, args := range [][]string{
		{"mod", "init", "example.com/user"},
		{"mod", "edit", "-require", module + "@v0.0.0", "-replace", module + "=" + testenv.Root()},
		{"build", "-mod=mod", "-o", "user"},
		{"run", ".", library},
	} {
		command := exec.Command("go", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
		var err error
		if output, err = command.CombinedOutput(); err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
	}
	if want := "3 items, 24.00 in all\nSystem.ArgumentException says: an invoice needs a line\n"; string(output) != want {
		t.Errorf("got %q, want %q", output, want)
	}
}
