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

var long = flag.Bool("long", false, "also run the benchmarks and the stressed apps in every --jit mode, with verification, and the compilers on every workload and under --deopt-stress")

func TestCSharp(t *testing.T) {
	t.Parallel()
	forEach(t, "testdata/cs/*.cs", func(t *testing.T, source, outFile string) {
		assembly := testenv.Compile(t, source)
		want := oracle(t, outFile, func(*testing.T) string { return assembly })
		expectOnIlk(t, assembly, want, onReal)
		switch filepath.Base(source) {
		case "collector.cs":
			expectOnIlk(t, assembly, want, quickStress, cycling)
		case "rewiring.cs", "concurrency.cs", "dynamic-methods.cs":
			expectOnIlk(t, assembly, want, cycling, []config{{jit: "opt", cycling: true}})
		case "unloading.cs":
			expectOnIlk(t, assembly, want, []config{{jit: "tiered", stress: true}}, quickStress[1:], cycling)
		}
	})
}

// quickStress does without verifying the whole heap at each allocation, which takes most of the time.
var quickStress = []config{{jit: "tiered", stress: true, unverified: true}, {jit: deopt, stress: true, unverified: true}}

// cycling has the marks of every cycle judged, and verifies no more than that.
var cycling = []config{{jit: "tiered", cycling: true, unverified: true}}

// stressed names the apps that allocate little enough to be verified under --gc-stress.
var stressed = []string{"1-hello", "1-language", "1-formatting", "1-collections-linq", "2-reflection", "2-async"}

func TestApps(t *testing.T) {
	t.Parallel()
	forEach(t, "../workloads/apps/*.[cf]s", func(t *testing.T, source, outFile string) {
		stress := quickStress
		if *long || slices.Contains(stressed, strings.TrimSuffix(filepath.Base(outFile), ".out")) {
			stress = onRealStressed
		}
		expectOnIlk(t, testenv.Compile(t, source), readFile(t, outFile), onReal, stress, cycling)
	})
}

// The benchmarks run as users run them, since verifying the heap would make some ten times slower.
func TestBenchmarks(t *testing.T) {
	t.Parallel()
	configs := []config{{jit: "tiered", unverified: true}, {jit: "opt", unverified: true}}
	if *long {
		configs = append(configs, onReal...)
	}
	forEach(t, "../workloads/bench/*.[cf]s", func(t *testing.T, source, outFile string) {
		expectOnIlk(t, testenv.Compile(t, source), readFile(t, outFile), configs)
	})
	forEach(t, "../workloads/extra/*.cs", func(t *testing.T, source, outFile string) {
		expectOnIlk(t, testenv.Compile(t, source), readFile(t, outFile), configs[:1])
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
