package e2e

import (
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// TestCSharp holds what these loops compute against .NET.
func TestListingsSayWhichLoopsAreVectorized(t *testing.T) {
	t.Parallel()
	const carried = "each turn needs a value that the one before computed"
	reasons := map[string]string{
		"Rounds":    "its floating-point result would change if the turns were reordered",
		"Prefix":    "a turn reads what was written just before",
		"Hash":      carried,
		"Digits":    carried,
		"Shifted":   carried,
		"Alternate": carried,
		"Wrapped":   carried,
		"Kadane":    carried,
		"Histogram": "it writes elements at scattered places",
		"Tangled":   "it holds another loop, which has several ways in",
		"Sine":      "it calls a method",
		"Sentinel":  "it reads or writes under a condition that may be what keeps the access in range",
	}
	instructions := map[string]string{
		"Mix": "vpaddsw", "Darken": "vpsubusb", "Average": "vpavgb", "Clip": "vpackuswb", "Pan": "vunpcklps", "Turn": "vshufps",
		"Lookup": "vpblendd", "Add": "vpblendvb", // for the last turns
	}
	listings := output(t, ilk(t, "jit", testenv.Compile(t, "testdata/cs/vectorized.cs")))
	fast := 0
	for listing := range strings.SplitSeq(listings, "; Assembly listing for method ") {
		name, _, _ := strings.Cut(listing, "(")
		class, method, _ := strings.Cut(name, ":")
		want := " not vectorized: " + reasons[method]
		switch class {
		case "Fast":
			want = " turns at a time"
			if !strings.Contains(listing, " "+instructions[method]) {
				t.Errorf("want %s in %s", instructions[method], listing)
			}
			fast++
		case "Slow":
			delete(reasons, method)
		default:
			continue
		}
		if !strings.Contains(listing, want+"\n") {
			header, _, _ := strings.Cut(listing, "; Final local")
			t.Errorf("want %q in %s", want, header)
		}
	}
	if fast == 0 || len(reasons) != 0 {
		t.Errorf("%d fast methods were listed, and none for %v", fast, reasons)
	}
}
