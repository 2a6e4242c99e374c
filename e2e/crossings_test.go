package e2e

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// TestCSharp holds the answers against .NET's. The statistics list a method in Go once it has had a thousand calls.
func TestRepeatedReflectionStaysInNativeCode(t *testing.T) {
	t.Parallel()
	printed, err := ilk(t, "run", "--jit-stats", testenv.Compile(t, "testdata/cs/repeated-reflection.cs")).CombinedOutput()
	if err != nil || !strings.Contains(string(printed), "allocated bytes") || strings.Contains(string(printed), "call into Go") {
		t.Errorf("%v\n%s", err, printed)
	}
}
