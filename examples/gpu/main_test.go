package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/examples/gpu/jobs"
	"github.com/ilk/ilk/internal/gpulib/kerneltest"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

// asCommand names the variable that makes the test binary the command.
const asCommand = "ILK_GPU_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	m.Run()
}

func TestPackedCommandNeedsNoDotnet(t *testing.T) {
	testenv.SDK(t)
	folder := t.TempDir()
	if err := pack(folder); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(filepath.Join(folder, "gpu"), "-cpu", "-n", "300007", "-time", "1ms")
	command.Env = []string{asCommand + "=1", "DOTNET_ROOT=" + t.TempDir()}
	out, err := command.CombinedOutput()
	want := `(?s)^CPU\n.*\nCopy .*\nSaxpy +300007 .*%\nSum .*%\nMultiply .*\nHistogram .*\nMandelbrot .*\nAll results are the same as Go's.\n$`
	if err != nil || !regexp.MustCompile(want).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestPtxasAcceptsEachWithoutSpills(t *testing.T) {
	ptxas := testenv.Ptxas(t)
	program, err := host.Open(host.File{Path: kerneltest.Compile(t, "Kernels.cs")}, host.Options{Framework: testenv.Framework(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	class, err := program.FindType("Kernels")
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range jobs.All {
		t.Run(example.Name, func(t *testing.T) {
			i := slices.IndexFunc(class.Methods(), func(m *types.Method) bool { return m.Name == example.Name })
			module, err := ptx.Compile(program.Runtime, class.Methods()[i:i+1], ptx.Options{Verify: true})
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), "kernel.ptx")
			if err := os.WriteFile(path, []byte(module.Text), 0o644); err != nil {
				t.Fatal(err)
			}
			out, err := exec.Command(ptxas, "-arch=sm_90", "-v", "--warning-as-error", "-o", path+".cubin", path).CombinedOutput()
			const clean = " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"
			if text := string(out); err != nil || !strings.Contains(text, clean) || strings.Count(text, clean) != strings.Count(text, "spill stores") {
				t.Errorf("%v:\n%s", err, out)
			}
			t.Logf("%s", out)
		})
	}
}
