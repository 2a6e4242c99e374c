package testenv

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// CompileC makes a shared library of NAME.c, as libNAME.so in a new folder, and returns its path.
func CompileC(t testing.TB, source string) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "lib"+strings.TrimSuffix(filepath.Base(source), ".c")+".so")
	out, err := exec.Command(Tool(t, "gcc"), "-O2", "-shared", "-fPIC", "-pthread", "-o", library, source).CombinedOutput()
	if err != nil {
		t.Fatalf("gcc: %v\n%s", err, out)
	}
	return library
}
