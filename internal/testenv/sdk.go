package testenv

import (
	"os"
	"testing"

	"github.com/ilk/ilk/internal/dotnet"
)

// SDK returns the installed .NET 10 SDK.
func SDK(t testing.TB) *dotnet.SDK {
	t.Helper()
	sdk, err := dotnet.Find()
	if err != nil && os.Getenv(RequireDotnet) != "" {
		t.Fatalf("%v, and %s is set", err, RequireDotnet)
	}
	if err != nil {
		t.Skip(err)
	}
	return sdk
}

// Compile compiles a .cs or .fs file and returns the path of its cached assembly.
// The libraries are files that the SDK ships.
func Compile(t testing.TB, source string, libraries ...string) string {
	t.Helper()
	assembly, err := SDK(t).Compile(source, libraries...)
	return orFail(t, assembly, err)
}

// CompileLibrary is Compile for C# that has no Main.
func CompileLibrary(t testing.TB, source string) string {
	t.Helper()
	assembly, err := SDK(t).CompileLibrary(source)
	return orFail(t, assembly, err)
}

// CompileWithPDB is Compile for C#, with a PDB that is "portable" or "embedded", and any other flags of csc.
func CompileWithPDB(t testing.TB, source, kind string, flags ...string) string {
	t.Helper()
	assembly, err := SDK(t).CompileWithPDB(source, kind, flags...)
	return orFail(t, assembly, err)
}

func orFail(t testing.TB, assembly string, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	return assembly
}
