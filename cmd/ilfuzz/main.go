// Command ilfuzz runs random IL programs in ilk's tiers and stress modes, and reports those whose output differs:
//
//	go run ./cmd/ilfuzz -ilk ./ilk -seed 1 -n 500
//
// It saves each of them, shrunk, as fuzz-SEED.il, and exits with 1 if there were any.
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
	ilk      = flag.String("ilk", "ilk", "the `command` to test")
	first    = flag.Uint64("seed", 1, "the first program's seed")
	count    = flag.Uint64("n", 100, "how many programs to run")
	duration = flag.Duration("for", time.Hour, "start no program after this long")
	modeList = flag.String("modes", ilfuzz.DefaultModes, "what to compare with the baseline tier; dotnet is a mode too")
	shrink   = flag.Duration("shrink", time.Minute, "how long to spend shrinking each failure")
	timeout  = flag.Duration("timeout", 30*time.Second, "the longest that one run may take")
	out      = flag.String("out", ".", "the `folder` for failing programs")
	show     = flag.Bool("print", false, "print the first program, and run nothing")
)

func main() {
	flag.Parse()
	if err := fuzz(); err != nil {
		fmt.Fprintln(os.Stderr, "ilfuzz:", err)
		os.Exit(1)
	}
}

func fuzz() error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if *show {
		_, err := fmt.Print(ilfuzz.Generate(*first).Text())
		return err
	}
	modes, err := ilfuzz.ParseModes(*modeList)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ilfuzz-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	judge := &ilfuzz.Judge{Ilk: *ilk, Dir: dir, Timeout: *timeout}

	var ran, failed uint64
	for start := time.Now(); ran < *count && time.Since(start) < *duration; ran++ {
		seed := *first + ran
		program := ilfuzz.Generate(seed)
		err := judge.Check(program.Text(), modes)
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
	fmt.Printf("%d programs agree\n", ran)
	return nil
}

func save(seed uint64, program *ilfuzz.Program) error {
	if err := os.MkdirAll(*out, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*out, fmt.Sprintf("fuzz-%d.il", seed)), []byte(program.Text()), 0o644)
}
