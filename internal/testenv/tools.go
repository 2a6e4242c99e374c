package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ilk/ilk/internal/dotnet"
)

// RequireTools names the variable that turns a skip for any other missing tool into a failure.
const RequireTools = "ILK_REQUIRE_TOOLS"

// Need skips a test if err says that a tool is missing.
func Need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv(RequireTools) != "" {
		t.Fatalf("%v, and %s is set", err, RequireTools)
	}
	if err != nil {
		t.Skip(err)
	}
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, err)
	return path
}

// AspNetCore skips a test if ASP.NET Core is not installed beside the SDK.
func AspNetCore(t testing.TB) {
	t.Helper()
	_, err := os.Stat(filepath.Join(DotnetRoot(t), "shared", "Microsoft.AspNetCore.App"))
	Need(t, err)
}

// PowerShell returns the path of pwsh.dll.
func PowerShell(t testing.TB) string {
	t.Helper()
	path, err := dotnet.PowerShell()
	Need(t, err)
	return path
}
