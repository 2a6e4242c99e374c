package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// TestCSharp holds what these methods compute against .NET.
func TestListingsShowScalarsInLanes(t *testing.T) {
	t.Parallel()
	wanted := map[string]string{
		"Ahead:Julia":    "vectorized: 8 turns at a time",
		"Ahead:Collatz":  "vectorized: 4 turns at a time",
		"Ahead:Logistic": "vectorized: 16 turns at a time",
		"Ahead:Series":   "vsqrtpd",
		"Packed:Move":    "vaddpd",
		"Packed:Blend":   "vsubps",
		"Apart:Flat":     "vdivss",
	}
	listings := output(t, ilk(t, "jit", testenv.Compile(t, "testdata/cs/lanes.cs")))
	for name, want := range wanted {
		listing := regexp.MustCompile(`(?s)for method ` + name + `\(.*?Total bytes`).FindString(listings)
		if !strings.Contains(listing, want) {
			t.Errorf("want %q in %s:\n%s", want, name, listing)
		}
	}
}
