// Package gpulib is Ilk.Gpu, the assembly that kernels refer to, written in IL.
//
// The PTX back end has code of its own for the indices, barriers, fences, shared
// memory, atomics and 32-bit shuffles. Their IL is what the CPU runs, together
// with package cpu below this one.
package gpulib

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/ilasm"
)

// Name is the assembly's name, and the namespace of its types.
const Name = "Ilk.Gpu"

// The sizes that all cards have in common.
const (
	WarpSize        = 32
	MaxBlockThreads = 1024
)

var (
	//go:embed il/api.il
	apiSource string
	//go:embed il/cpu.il
	cpuSource string
)

// Assembly returns the PE image of Ilk.Gpu. The caller must not change it.
func Assembly() ([]byte, error) { return assembly() }

var assembly = sync.OnceValues(func() ([]byte, error) {
	return ilasm.Assemble(Name, []byte(expand(apiSource)+cpuSource))
})

// expand repeats the lines between "#each" and "#end". The first row after
// "#each" has placeholders, and each further one their values for a copy.
func expand(source string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(source, "#each")
		if out.WriteString(before); !found {
			return out.String()
		}
		table, rest, _ := strings.Cut(rest, "\n")
		lines, rest, _ := strings.Cut(rest, "#end")
		rows := strings.Split(table, "|")
		for _, row := range rows[1:] {
			var pairs []string
			for i, value := range strings.Fields(row) {
				pairs = append(pairs, strings.Fields(rows[0])[i], value)
			}
			out.WriteString(strings.NewReplacer(pairs...).Replace(lines))
		}
		source = rest
	}
}
