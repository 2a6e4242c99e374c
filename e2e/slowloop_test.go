package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

func TestSlowLoopGetsOptimizedCodeAsItGoesOn(t *testing.T) {
	t.Parallel()
	x, sum := uint32(1), int64(0)
	for range 500_000 {
		for range 200 {
			x = x*1664525 + 1013904223
		}
		sum += int64(x)
	}
	got, err := ilk(t, "run", "--listing", "Program:Main", testenv.Compile(t, "testdata/tiering/slowloop.cs")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, got)
	}
	for _, want := range []string{"Program:Main() (opt-OSR)\n", strconv.FormatInt(sum, 10) + "\n"} {
		if !strings.Contains(string(got), want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
