package ptx_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/gpulib/kerneltest"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/jit/ptx/sim"
	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
)

func open(t *testing.T, source string) *host.Program {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("ilk makes no runtime on this platform")
	}
	assembly := kerneltest.Compile(t, filepath.Join("testdata", source))
	program, err := host.Open(host.File{Path: assembly}, host.Options{Framework: testenv.Framework(t)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(program.Close)
	return program
}

func find(t *testing.T, program *host.Program, pattern string) []*types.Method {
	t.Helper()
	methods, err := program.Methods(listing.ParsePattern(pattern).Matches)
	if err != nil || len(methods) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return methods
}

// A loaded module is in the simulator.
type loaded struct {
	*ptx.Module
	*sim.Machine
}

func load(t *testing.T, program *host.Program, methods ...*types.Method) loaded {
	t.Helper()
	module, err := ptx.Compile(program.Runtime, methods, ptx.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	machine, err := sim.Load(module.Text)
	if err != nil {
		t.Fatalf("%v\n%s", err, module.Text)
	}
	return loaded{module, machine}
}

func (l loaded) bytes(address uint64, n int) []byte {
	data, err := l.Bytes(address, n)
	if err != nil {
		panic(err)
	}
	return data
}

// takeFault returns what the last run has reported, and clears the record.
func (l loaded) takeFault() *ptx.Fault {
	address, size, _ := l.Global(ptx.FaultName)
	record := l.bytes(address, size)
	defer clear(record)
	return l.Fault(record)
}

// assemble has ptxas judge the text. No kernel may spill; in a function, saving the caller's registers would count too.
func assemble(t *testing.T, text string) {
	t.Run("ptxas", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "module.ptx")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		// Without -c it would drop the functions that no kernel calls.
		report, err := exec.CommandContext(t.Context(), testenv.Ptxas(t), "-arch=sm_90", "-v", "-c", "-Werror", "-o", path+".o", path).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, report)
		}
		for _, spill := range spills.FindAllStringSubmatch(string(report), -1) {
			if strings.Contains(text, ".entry "+spill[1]+"(") {
				t.Error(spill[0])
			}
		}
	})
}

var spills = regexp.MustCompile(`properties for (\w+)\s.*, [1-9]\d* bytes spill stores`)

func TestEveryRowIsAnInstruction(t *testing.T) {
	text := ptx.EveryRow()
	if _, err := sim.Load(text); err != nil {
		t.Error(err)
	}
	assemble(t, text)
}
