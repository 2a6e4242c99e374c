// Command ilfuzz runs random IL programs in ilk's tiers and stress modes, and reports those whose output differs:
//
//	go run ./cmd/ilfuzz -seed 1 -n 500
//
// It saves each of them, shrunk, as fuzz-SEED.il, and exits with 1 if there were any.
// Given such files as arguments, it runs those instead.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ilk/ilk/internal/ilfuzz"
)

var (
	first    = flag.Uint64("seed", 1, "the first program's seed")
	count    = flag.Uint64("n", 1000, "how many programs to run")
	duration = flag.Duration("for", time.Hour, "start no program after this long")
	modeList = flag.String("modes", ilfuzz.DefaultModes, "what to compare with the baseline tier; seeds take turns with the lists, and dotnet is a mode too")
	vectors  = flag.Bool("vectors", false, "write programs that use Vector128, which need .NET's class library")
	kernels  = flag.Bool("kernels", false, "write programs that are nearly all loops for the vectorizer")
	verify   = flag.Uint64("verify", 10, "turn the checkers on for one seed in `N`, or for none if 0")
	shrink   = flag.Duration("shrink", time.Minute, "how long to spend shrinking each failure")
	timeout  = flag.Duration("timeout", 30*time.Second, "the longest that one run may take")
	out      = flag.String("out", ".", "the `folder` for failing programs")
	show     = flag.Bool("print", false, "print the first program, and run nothing")
)

func main() {
	ilfuzz.ServeIfWorker()
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "ilfuzz:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *show {
		_, err := fmt.Print(generate(*first).Text())
		return err
	}
	plan, err := ilfuzz.ParsePlan(*modeList)
	if err != nil {
		return err
	}
	plan.VerifyEvery = *verify
	judge := &ilfuzz.Judge{Timeout: *timeout}
	defer func() {
		if judge.Tally.Programs > 0 {
			fmt.Print(judge.Tally.String())
		}
		err = errors.Join(err, judge.Close())
	}()
	if flag.NArg() > 0 {
		return checkFiles(judge, plan, flag.Args())
	}
	return fuzz(judge, plan)
}

func generate(seed uint64) *ilfuzz.Program {
	if *vectors {
		return ilfuzz.GenerateVectors(seed)
	}
	if *kernels {
		return ilfuzz.GenerateKernels(seed)
	}
	return ilfuzz.Generate(seed)
}

func checkFiles(judge *ilfuzz.Judge, plan ilfuzz.Plan, paths []string) error {
	var failures []error
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := judge.Check(string(text), plan.All()); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", path, err))
		}
	}
	return errors.Join(failures...)
}

func fuzz(judge *ilfuzz.Judge, plan ilfuzz.Plan) error {
	var ran, failed uint64
	for start := time.Now(); ran < *count && time.Since(start) < *duration; ran++ {
		seed := *first + ran
		program := generate(seed)
		err := judge.Check(program.Text(), plan.Modes(seed))
		if failure, ok := errors.AsType[*ilfuzz.Failure](err); ok {
			failed++
			fmt.Printf("seed %d: %s: %s\n", seed, failure.Mode.Name, failure.Symptom)
			judge.Shrink(program, failure, *shrink)
			err = save(seed, program)
		}
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d programs failed; they are in %s", failed, ran, filepath.Join(*out, "fuzz-SEED.il"))
	}
	return nil
}

func save(seed uint64, program *ilfuzz.Program) error {
	if err := os.MkdirAll(*out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*out, fmt.Sprintf("fuzz-%d.il", seed)), []byte(program.Text()), 0o644)
}
