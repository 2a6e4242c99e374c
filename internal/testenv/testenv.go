// Package testenv finds what tests need from outside the repository, and
// skips them where it is missing.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// RequireDotnet names the variable that turns a skip for a missing .NET into a failure.
const RequireDotnet = "ILK_REQUIRE_DOTNET"

// startDir is the tested package's folder, read before any test leaves it.
var startDir, _ = os.Getwd()

// Root returns the repository's top folder.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testenv: no go.mod above " + startDir)
}

// DotnetRoot returns the folder that holds dotnet and a .NET 10 SDK.
func DotnetRoot(t testing.TB) string {
	t.Helper()
	return SDK(t).Root
}

// Framework returns the folder of Microsoft.NETCore.App 10.
func Framework(t testing.TB) string {
	t.Helper()
	dir := SDK(t).Framework()
	if dir == "" {
		t.Fatal("the .NET SDK has no Microsoft.NETCore.App 10 beside it")
	}
	return dir
}

// Sample returns the path of a third-party sample, kept outside the repository.
func Sample(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "samples", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no sample %s", name)
	}
	return path
}
