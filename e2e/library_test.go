package e2e

import (
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

var allWorkloads = flag.Bool("all-workloads", false, "also run the workloads that have no row in the table")

func TestCSharp(t *testing.T) {
	t.Parallel()
	forEach(t, "testdata/cs/*.cs", func(t *testing.T, source, outFile string) {
		assembly := testenv.Compile(t, source)
		want := oracle(t, outFile, func(*testing.T) string { return assembly })
		expectOnIlk(t, assembly, want, onReal)
	})
}

// workloads says how to run each program under workloads/. The benchmarks are too long for more than one run.
var workloads = map[string][]config{
	"1-hello":            slices.Concat(onReal, onRealStressed),
	"1-language":         onReal,
	"1-formatting":       onReal,
	"1-collections-linq": onReal,
	"2-json":             onReal,
	"2-reflection":       onReal,
	"2-regex-xml":        onReal,
	"3-crypto-compress":  onReal,
	"3-emit":             onReal,
	"nbody":              byDefault,
	"mandelbrot":         byDefault,
	"fannkuch":           byDefault,
	"binary-trees":       byDefault,
}

func TestWorkloads(t *testing.T) {
	t.Parallel()
	forEach(t, "../workloads/*/*.[cf]s", func(t *testing.T, source, outFile string) {
		configs, listed := workloads[strings.TrimSuffix(filepath.Base(outFile), ".out")]
		if !listed && !*allWorkloads {
			t.Skip("not in the table; pass -all-workloads to run it")
		}
		if !listed {
			configs = byDefault
		}
		expectOnIlk(t, testenv.Compile(t, source), readFile(t, outFile), configs)
	})
}

// The sample is Mono's test that 36 kinds of tail call keep the stack flat.
func TestTailCallSample(t *testing.T) {
	t.Parallel()
	const want = "success\n"
	sample := testenv.Sample(t, "tailcall-interface-conservestack.il")
	eachLibrary := []config{{builtin: true, jit: "tiered"}, {jit: "tiered"}}

	t.Run("source", func(t *testing.T) {
		t.Parallel()
		expectOnIlk(t, sample, want, onBuiltin, onReal)
	})
	t.Run("no-break-spaces", func(t *testing.T) {
		t.Parallel()
		expectOnIlk(t, testenv.Sample(t, "tailcall-pasted-nbsp.il"), want, eachLibrary)
	})
	t.Run("mono-ilasm", func(t *testing.T) {
		t.Parallel()
		if _, err := exec.LookPath("ilasm"); err != nil {
			t.Skip("no ilasm on PATH")
		}
		assembly := filepath.Join(t.TempDir(), "sample.exe")
		output(t, exec.Command("ilasm", "-output:"+assembly, sample))
		expectOnIlk(t, assembly, want, eachLibrary)
	})
}
