package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// liveMegabytes are the two sizes of heap at which pauses are measured.
var liveMegabytes = [2]int{20, 200}

// pauses holds an engine's samples, in milliseconds, by the size of the heap.
type pauses struct {
	engine      string
	young, full [len(liveMegabytes)][]float64
}

// measurePauses runs workloads/pauses.cs at each size on each engine in turn.
func measurePauses(root string, engines []engine, runs int) ([]pauses, error) {
	w := workload{name: "pauses", source: filepath.Join(root, "workloads", "pauses.cs")}
	all := make([]pauses, len(engines))
	for range runs {
		for i, e := range engines {
			assembly, err := e.build(w)
			if err != nil {
				return nil, err
			}
			p := &all[i]
			p.engine = e.name
			for size, megabytes := range liveMegabytes {
				young, full, err := runPauses(slices.Concat(e.run, []string{assembly, strconv.Itoa(megabytes)}))
				if err != nil {
					return nil, fmt.Errorf("pauses on %s: %w", e.name, err)
				}
				p.young[size], p.full[size] = append(p.young[size], young), append(p.full[size], full)
			}
		}
	}
	return all, nil
}

func runPauses(command []string) (young, full float64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err == nil {
		_, err = fmt.Sscan(string(out), &young, &full)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("%w: %s", err, out)
	}
	return young, full, nil
}

func pauseTable(all []pauses) string {
	text := fmt.Sprintf("| Pause (ms) | %d MiB live | %d MiB live | Growth |\n|---|--:|--:|--:|\n", liveMegabytes[0], liveMegabytes[1])
	line := func(name string, samples [len(liveMegabytes)][]float64) {
		small, large := median(samples[0]), median(samples[1])
		text += fmt.Sprintf("| %s | %.3f | %.3f | %.1f |\n", name, small, large, large/small)
	}
	for _, p := range all {
		line("Young, "+p.engine, p.young)
	}
	for _, p := range all {
		line("Full, "+p.engine, p.full)
	}
	return text
}
