package e2e

import (
	"strings"
	"testing"
)

// TestText holds comparing, searching, sort keys, casing, normalization and domain names against .NET.
func TestText(t *testing.T) {
	t.Parallel()
	t.Log(strings.Count(sweep(t, "testdata/sweep/text.cs", nil, "1"), "\n"), "answers")
}
