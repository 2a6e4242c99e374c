// Package kerneltest compiles kernels for tests.
package kerneltest

import (
	"testing"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/testenv"
)

// Compile compiles C# or F# that refers to Ilk.Gpu, and returns the path of its cached assembly.
func Compile(t testing.TB, source string) string {
	t.Helper()
	library, err := gpulib.Assembly()
	if err != nil {
		t.Fatal(err)
	}
	assembly, err := testenv.SDK(t).CompileAgainst(source, gpulib.Name, library)
	if err != nil {
		t.Fatal(err)
	}
	return assembly
}
