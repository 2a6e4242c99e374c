package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const runtimeConfig = `{"runtimeOptions": {
  "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
  "configProperties": {"System.Globalization.Invariant": true}
}}`

// CompileCSharp compiles one source file to a program that dotnet can run, and returns its path.
func CompileCSharp(t testing.TB, source string) string {
	t.Helper()
	root := DotnetRoot(t)
	compilers, _ := filepath.Glob(filepath.Join(root, "sdk", "10.*", "Roslyn", "bincore", "csc.dll"))
	references, _ := filepath.Glob(filepath.Join(root, "packs", "Microsoft.NETCore.App.Ref", "10.*", "ref", "net10.0", "*.dll"))
	if len(compilers) == 0 {
		t.Fatal("the .NET SDK has no C# compiler")
	}
	stem := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".cs"))
	args := []string{compilers[0], "-nologo", "-optimize+", "-unsafe", "-out:" + stem + ".dll", source}
	for _, reference := range references {
		args = append(args, "-r:"+reference)
	}
	compile := exec.Command(filepath.Join(root, "dotnet"), args...)
	compile.Env = append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("compiling %s: %v\n%s", source, err, output)
	}
	if err := os.WriteFile(stem+".runtimeconfig.json", []byte(runtimeConfig), 0o644); err != nil {
		t.Fatal(err)
	}
	return stem + ".dll"
}
