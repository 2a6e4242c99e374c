package gpulib_test

import (
	"path/filepath"
	"testing"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/gpulib/kerneltest"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/vm"
)

func compileAll(t *testing.T, load func(*host.Host) (*host.Program, error)) {
	h, err := host.New(host.Options{Framework: testenv.Framework(t), JIT: vm.JITConfig{Verify: true}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Runtime.Close()
	program, err := load(h)
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	for size, err := range program.CompileAll(jit.Optimized, func(string) bool { return true }) {
		if total += size; err != nil {
			t.Error(err)
		}
	}
	if total == 0 {
		t.Error("no method was compiled")
	}
}

func TestEveryMethodCompiles(t *testing.T) {
	data, err := gpulib.Assembly()
	if err != nil {
		t.Fatal(err)
	}
	compileAll(t, func(h *host.Host) (*host.Program, error) { return h.LoadBytes(data) })
}

func TestKernelsNeedNoFileBesideThem(t *testing.T) {
	for _, source := range []string{"examples/gpu/Kernels.cs", "gpu/testdata/Reverse.fs"} {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			path := kerneltest.Compile(t, filepath.Join(testenv.Root(), source))
			compileAll(t, func(h *host.Host) (*host.Program, error) { return h.Load(host.File{Path: path}) })
		})
	}
}
