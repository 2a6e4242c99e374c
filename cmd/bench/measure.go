package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A cell is one workload's runs on one engine.
type cell struct {
	seconds, megabytes []float64
	stalls             []float64 // in milliseconds, for the collector's habits
	rates              []float64 // a server's requests a second
	failure            *failure
}

type failure struct {
	kind   string // a word or two, for the table
	detail string
}

// measure takes the engines in turn, so that a change in the machine's load falls on all alike.
func measure(w workload, engines []engine, runs int) row {
	cells := make([]cell, len(engines))
	commands := make([][]string, len(engines))
	for i, e := range engines {
		if _, err := exec.LookPath(e.run[0]); err != nil {
			cells[i].failure = &failure{"not installed", err.Error()}
		} else if assembly, err := e.build(w); err != nil {
			cells[i].failure = &failure{"does not compile", err.Error()}
		} else {
			commands[i] = slices.Concat(e.run, []string{assembly}, w.arguments())
		}
	}
	for range runs {
		for i := range cells {
			if cells[i].failure == nil {
				cells[i].failure = cells[i].runOnce(commands[i], w.want)
			}
		}
	}
	return row{w.name, cells}
}

func (c *cell) runOnce(command []string, want string) *failure {
	output, failed := c.run(command)
	if failed == nil && output != want {
		return &failure{"wrong output", fmt.Sprintf("%q", output)}
	}
	return failed
}

// run adds the figures of one run, and returns what it printed.
func (c *cell) run(command []string) (string, *failure) {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Dir = os.TempDir()                           // Mono leaves crash reports where it runs
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8") // and takes its encoding from the locale
	cmd.Env = append(cmd.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")

	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	switch {
	case ctx.Err() != nil:
		return "", &failure{"timed out", "after " + timeout.String()}
	case err != nil:
		return "", &failure{"failed", fmt.Sprintf("%v: %s", err, &stderr)}
	}
	c.seconds = append(c.seconds, elapsed.Seconds())
	c.megabytes = append(c.megabytes, peakMegabytes(cmd.ProcessState))
	return stdout.String(), nil
}
