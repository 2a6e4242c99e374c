package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// benchLoops times the named loops of workloads/loops.cs, or all of them, beside dotnet and their twins in C.
func benchLoops(root, scratch string, names []string) error {
	engines, err := newEngines(root, scratch, []string{"dotnet"})
	if err != nil {
		return err
	}
	w := workload{name: "loops", source: filepath.Join(root, "workloads", "loops.cs")}
	engines = append(engines, engine{name: "gcc", version: []string{"gcc", "-dumpfullversion"}, build: func(workload) (string, error) {
		program := filepath.Join(scratch, "loops")
		return program, runTool(exec.Command("gcc", "-O3", "-march=x86-64-v3", "-ffp-contract=off", "-o", program, filepath.Join(root, "workloads", "loops.c")))
	}})
	var commands [][]string
	for _, e := range engines {
		program, err := e.build(w)
		if err != nil {
			return err
		}
		commands = append(commands, slices.Concat(e.run, []string{program}))
	}
	if len(names) == 0 {
		if names, err = loopNames(w.source); err != nil {
			return err
		}
	}
	var times []loopTimes
	for _, name := range names {
		fmt.Fprintln(os.Stderr, "running", name)
		t, err := measureLoop(name, commands, *runs)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		times = append(times, t)
	}
	fmt.Printf("%s\nMedian of %d interleaved runs, with warm-up but not start-up.\n%s\n", loopTable(times), *runs, describeMachine(engines))
	return nil
}

func loopNames(source string) (names []string, err error) {
	text, err := os.ReadFile(source)
	for _, match := range regexp.MustCompile(`"(\w+)" =>`).FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names, err
}

// loopTimes are in milliseconds.
type loopTimes struct {
	name             string
	ilk, dotnet, gcc float64
}

// measureLoop takes the commands of ilk, dotnet and gcc, which must agree on the loop's checksum.
func measureLoop(name string, commands [][]string, runs int) (loopTimes, error) {
	samples, first := make([][]float64, len(commands)), ""
	for range runs {
		for i, command := range commands {
			checksum, milliseconds, err := runLoop(append(slices.Clone(command), name))
			if err != nil {
				return loopTimes{}, err
			}
			if first != "" && checksum != first {
				return loopTimes{}, fmt.Errorf("%s gave the checksum %s, and ilk %s", filepath.Base(command[0]), checksum, first)
			}
			samples[i], first = append(samples[i], milliseconds), checksum
		}
	}
	return loopTimes{name, median(samples[0]), median(samples[1]), median(samples[2])}, nil
}

func runLoop(command []string) (checksum string, milliseconds float64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	var microseconds float64
	out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err == nil {
		_, err = fmt.Sscan(string(out), &checksum, &microseconds)
	}
	if err != nil {
		return "", 0, fmt.Errorf("%w: %s", err, out)
	}
	return checksum, microseconds / 1000, nil
}

func loopTable(times []loopTimes) string {
	text := "| Loop | ilk (ms) | dotnet (ms) | gcc (ms) | ilk / dotnet | ilk / gcc |\n|---|--:|--:|--:|--:|--:|\n"
	toDotnet, toGCC := 1.0, 1.0
	for _, t := range times {
		text += fmt.Sprintf("| %s | %.0f | %.0f | %.0f | %.2f | %.2f |\n", t.name, t.ilk, t.dotnet, t.gcc, t.ilk/t.dotnet, t.ilk/t.gcc)
		toDotnet, toGCC = toDotnet*t.ilk/t.dotnet, toGCC*t.ilk/t.gcc
	}
	root := 1 / float64(len(times))
	return text + fmt.Sprintf("| Geometric mean | | | | %.2f | %.2f |\n", math.Pow(toDotnet, root), math.Pow(toGCC, root))
}
