//go:build linux && amd64

package host

import (
	"errors"
	"os"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/vm"
)

// FuzzCompile takes damaged assemblies through the type loader and both tiers. They may
// be refused, but not by a fault in ilk.
func FuzzCompile(f *testing.F) {
	for _, path := range []string{"../ilasm/testdata/tour.il", "../ilasm/dis/testdata/everything.il", "testdata/seed.il"} {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		image, err := ilasm.Assemble(path, text)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(image)
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		h, err := New(Options{Framework: Builtin, JIT: vm.JITConfig{Verify: true}})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Runtime.Close()
		p, err := h.LoadBytes(image)
		if err != nil {
			return
		}
		_, _ = p.EntryPoint()
		for _, tier := range []jit.Tier{jit.Baseline, jit.Optimized} {
			for _, err := range p.CompileAll(tier, func(string) bool { return true }) {
				if fault, ok := errors.AsType[*jit.InternalError](err); ok {
					t.Fatalf("%v\n%s", err, fault.GoStack)
				}
			}
		}
	})
}
