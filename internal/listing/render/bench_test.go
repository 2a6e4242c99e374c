package render_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
	"github.com/ilk/ilk/internal/listing/render"
	"github.com/ilk/ilk/internal/testenv"
)

// BenchmarkHundredMegabytes compares files made of copies of the samples, each
// with names of its own, and times git on the same files. It keeps them in the
// folder $ILK_BENCH_DIR, if that is set.
func BenchmarkHundredMegabytes(b *testing.B) {
	dir := os.Getenv("ILK_BENCH_DIR")
	if dir == "" {
		dir = b.TempDir()
	}
	for _, input := range []struct {
		name, base, new, unique string
		every                   int // one copy in so many is the new side's
	}{
		{"checked", "ryujit-base.dasm", "ryujit-diff.dasm", ":MoveNext", 1},
		{"sparse", "ryujit-base.dasm", "ryujit-diff.dasm", ":MoveNext", 50},
		{"release", "listings/net10-base.dasm", "listings/net10-diff.dasm", "Shop", 1},
	} {
		b.Run(input.name, func(b *testing.B) {
			texts := [2]string{load(b, testenv.Sample(b, input.base)), load(b, testenv.Sample(b, input.new))}
			paths := [2]string{filepath.Join(dir, input.name+"-base.dasm"), filepath.Join(dir, input.name+"-new.dasm")}
			for side, path := range paths {
				var all []byte
				for n := range 100<<20/len(texts[0]) + 1 {
					text := texts[0]
					if n%input.every == 0 {
						text = texts[side]
					}
					all = append(all, strings.ReplaceAll(text, input.unique, fmt.Sprint(input.unique, n))...)
				}
				if err := os.WriteFile(path, all, 0o666); err != nil {
					b.Fatal(err)
				}
			}
			b.Run("ilk", func(b *testing.B) {
				for b.Loop() {
					base, new := read.Parse("base", load(b, paths[0])), read.Parse("new", load(b, paths[1]))
					r := compare.Files([]*read.File{base}, []*read.File{new}, compare.Options{})
					if err := render.Text(io.Discard, r, render.Options{Metrics: []read.Metric{read.CodeSize}, Top: 20, Context: 3}); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.Run("git", func(b *testing.B) {
				for b.Loop() {
					git := exec.Command("git", "diff", "--no-index", paths[0], paths[1])
					if err := git.Run(); git.ProcessState.ExitCode() != 1 {
						b.Skip("git found no difference: ", err)
					}
				}
			})
		})
	}
}

func load(b *testing.B, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}
