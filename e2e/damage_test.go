package e2e

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ilk/ilk/internal/ilasm"
)

var damages = flag.Int("damages", 25, "how many damaged copies to make of each assembly")

// Whatever bytes are wrong in an assembly, reading and compiling it ends in a result or a message.
func TestDamagedAssemblies(t *testing.T) {
	t.Parallel()
	if !canRun {
		t.Skip("ilk compiles no code on this platform")
	}
	for _, source := range []string{"testdata/il/dispatch.il", "testdata/il/exceptions.il"} {
		image, err := ilasm.Assemble(source, expand(t, source))
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "damaged.dll")
		for seed := range uint64(*damages) {
			random, damaged := rand.New(rand.NewPCG(seed, 0)), slices.Clone(image)
			for range 20 {
				damaged[random.IntN(len(damaged))] = byte(random.Uint32())
			}
			writeFile(t, path, damaged)
			for _, args := range [][]string{{"dis", path}, {"jit", "--framework", "builtin", "--summary", path}} {
				cmd := ilk(t, args...)
				out, _ := cmd.CombinedOutput()
				if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 {
					t.Errorf("%s, seed %d: %s exits with %d\n%s", source, seed, args[0], code, abridge(string(out)))
				} else if at := goCrash.FindIndex(out); at != nil {
					t.Errorf("%s, seed %d: %s crashes\n%s", source, seed, args[0], abridge(string(out[max(0, at[0]-100):])))
				}
			}
		}
	}
}
