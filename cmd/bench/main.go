// Command bench runs the workloads on ilk, .NET and Mono, and prints a Markdown table of
// wall time and peak memory. Run it inside the repository:
//
//	go run ./cmd/bench [-runs N] [NAME...]
//
// It exits with 1 if ilk failed on any workload.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	runs     = flag.Int("runs", 3, "how many times to run each workload on each runtime")
	timeout  = flag.Duration("timeout", 2*time.Minute, "the longest that one run may take")
	peers    = flag.String("peers", "dotnet,mono", "the runtimes to compare with, separated by commas")
	gcPauses = flag.Bool("pauses", false, "measure the collector's pauses at two sizes of heap, beside dotnet, and nothing else")
	gcHabits = flag.Bool("collector", false, "measure stalls, time and memory under servers' habits, beside dotnet; NAME is then a habit, such as churn")
	starting = flag.Bool("start", false, "measure how soon large programs start, with and without the code cache, and nothing else")
	serving  = flag.Bool("server", false, "measure Kestrel's requests a second and memory under wrk, beside dotnet, and nothing else")
	explains = flag.Bool("explain", false, "compare ilk explain with ilk run, in place of ilk with its peers")
	looping  = flag.Bool("loops", false, "measure plain array loops, beside dotnet and gcc; NAME is then a loop, such as blur")
	ilkFlags = flag.String("ilk-flags", "", "flags for ilk run, such as \"--jit opt\"")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./cmd/bench [flags] [NAME...]\n\nNAME is a workload, or a folder of them such as bench, extra, real or powershell; the default is 1-hello and every benchmark.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := bench(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(names []string) error {
	if *runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	root, err := repositoryRoot()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "ilk-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	os.Setenv("ILK_CACHE", filepath.Join(scratch, "cache")) // a workload's first run fills it
	if *starting {
		return benchStart(root, scratch)
	}
	if *serving {
		return benchServer(root, scratch)
	}
	if *looping {
		return benchLoops(root, scratch, names)
	}
	if *gcPauses {
		return benchPauses(root, scratch)
	}
	if *gcHabits {
		return benchCollector(root, scratch, names)
	}
	workloads, err := selectWorkloads(root, names)
	if err != nil {
		return err
	}
	engines, err := newEngines(root, scratch, strings.FieldsFunc(*peers, func(r rune) bool { return r == ',' }))
	if err != nil {
		return err
	}

	if *explains {
		explaining := engines[0]
		explaining.name, explaining.run = "explain", []string{explaining.run[0], "explain", "--output", filepath.Join(scratch, "report.txt")}
		engines = []engine{explaining, engines[0]}
	}

	var results table
	for _, e := range engines {
		results.engines = append(results.engines, e.name)
	}
	for _, w := range workloads {
		fmt.Fprintln(os.Stderr, "running", w.name)
		results.rows = append(results.rows, measure(w, engines, *runs))
	}
	fmt.Printf("%s\nMedian of %d interleaved runs, start-up included. A ratio below 1 is in ilk's favour.\n%s\n", results.markdown(), *runs, describeMachine(engines))
	for _, r := range results.rows {
		if r.cells[0].failure != nil {
			return errors.New("ilk did not run every workload")
		}
	}
	return nil
}

func benchPauses(root, scratch string) error {
	engines, err := newEngines(root, scratch, []string{"dotnet"})
	if err != nil {
		return err
	}
	all, err := measurePauses(root, engines, *runs)
	if err != nil {
		return err
	}
	fmt.Printf("%s\nMedian of %d interleaved runs.\n%s\n", pauseTable(all), *runs, describeMachine(engines))
	return nil
}

func repositoryRoot() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(out)))
	if _, err := os.Stat(filepath.Join(root, "workloads")); err != nil {
		return "", errors.New("run this inside ilk's repository")
	}
	return root, nil
}
