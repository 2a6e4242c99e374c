package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/vm"
)

// frequentCalls is how many calls into Go it takes for a method to be worth reporting.
const frequentCalls = 1000

// printStats writes the report of --jit-stats. rt is nil if nothing ran.
func printStats(out io.Writer, totals jit.Totals, rt *vm.Runtime) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "tier\tmethods\tcode bytes\ttime")
	for _, name := range slices.Sorted(maps.Keys(totals.Tiers)) {
		tier := totals.Tiers[name]
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\n", name, tier.Methods, tier.CodeBytes, millis(tier.Time))
	}
	printRanked(w, "optimizer phase\ttime", totals.Phases, millis)
	printRanked(w, "deoptimization\tcount", totals.Deoptimizations, strconv.Itoa)
	if rt != nil {
		calls := rt.CallsIntoGo()
		maps.DeleteFunc(calls, func(_ string, n int) bool { return n < frequentCalls })
		printRanked(w, "call into Go\tcount", calls, strconv.Itoa)
		s := rt.Heap.Stats()
		fmt.Fprintln(w, "\ncollections\tfull\tconcurrent\tall pauses\tlongest\tallocated bytes")
		fmt.Fprintf(w, "%d\t%d\t%d\t%s\t%s\t%d\n", s.Collections, s.FullCollections, s.Cycles, millis(s.TotalPause), millis(s.MaxPause), s.AllocatedBytes)
	}
	return w.Flush()
}

// printRanked writes a table, largest amount first, unless it is empty.
func printRanked[T cmp.Ordered](w io.Writer, heading string, amounts map[string]T, format func(T) string) {
	if len(amounts) > 0 {
		fmt.Fprintln(w, "\n"+heading)
	}
	largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(amounts[b], amounts[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(amounts), largestFirst) {
		fmt.Fprintf(w, "%s\t%s\n", name, format(amounts[name]))
	}
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
