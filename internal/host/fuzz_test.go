//go:build linux && amd64

package host

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// FuzzCompile takes damaged assemblies through the type loader and both tiers. They may be refused,
// but not by a fault in ilk. The input is a list of edits, each an offset and a byte: the
// fuzzer's own insertions and deletions would leave few images that get past the headers.
func FuzzCompile(f *testing.F) {
	var images [][]byte
	for i, path := range []string{"testdata/seed.il", "../ilasm/testdata/tour.il", "../ilasm/dis/testdata/everything.il"} {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		image, err := ilasm.Assemble(path, text)
		if err != nil {
			f.Fatal(err)
		}
		images = append(images, image)
		f.Add(uint8(i), []byte{})
		for at := 0x250; at < len(image); at += 0x100 {
			f.Add(uint8(i), []byte{byte(at), byte(at >> 8), 1})
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		image := slices.Clone(images[int(which)%len(images)])
		for ; len(edits) >= 3; edits = edits[3:] {
			image[int(binary.LittleEndian.Uint16(edits))%len(image)] = edits[2]
		}
		loadAndCompile(t, image)
	})
}

func loadAndCompile(t *testing.T, image []byte) {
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
	for rid := range p.Module.Image.AllRows(metadata.TableTypeDef).All() {
		func() {
			defer types.Catch(&err)
			p.Module.Type(metadata.MakeToken(metadata.TableTypeDef, rid), types.Context{}).Handle()
		}()
	}
	for _, tier := range []jit.Tier{jit.Baseline, jit.Optimized} {
		for _, err := range p.CompileAll(tier, func(string) bool { return true }) {
			if fault, ok := errors.AsType[*jit.InternalError](err); ok {
				t.Fatalf("%v\n%s", err, fault.GoStack)
			}
		}
	}
}
