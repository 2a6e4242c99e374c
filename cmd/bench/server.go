package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/dotnet"
)

// A server is loaded for long enough that both runtimes have optimized it, and then measured.
const (
	serverWarmUp = 10 * time.Second
	serverLoad   = 5 * time.Second
	connections  = 64
)

// benchServer has wrk ask Kestrel for JSON on loopback, on ilk and on dotnet.
func benchServer(root, scratch string) error {
	if _, err := exec.LookPath("wrk"); err != nil {
		return err
	}
	engines, err := newEngines(root, scratch, []string{"dotnet"})
	if err != nil {
		return err
	}
	assembly, err := publishServer(root, scratch)
	if err != nil {
		return err
	}
	results := table{engines: []string{"ilk", "dotnet"}}
	for _, scheme := range []string{"http", "https"} {
		fmt.Fprintln(os.Stderr, "running", scheme)
		cells := make([]cell, len(engines))
		for range *runs {
			for i, e := range engines {
				if err := cells[i].serve(slices.Concat(e.run, []string{assembly, scheme}), scratch); err != nil {
					return fmt.Errorf("%s on %s: %w", scheme, e.name, err)
				}
			}
		}
		results.rows = append(results.rows, row{scheme, cells})
	}
	rates := results.of(metric{"Requests a second", "%.0f", func(c cell) []float64 { return c.rates }})
	fmt.Printf("%s\n%s\nMedian of %d interleaved runs of %v, each after %v of load, with %d connections.\n%s\n",
		rates, results.of(metrics[1]), *runs, serverLoad, serverWarmUp, connections, describeMachine(engines))
	return nil
}

// publishServer builds the server as a web project, which gives it such a project's settings.
func publishServer(root, scratch string) (string, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return "", err
	}
	dir, site := filepath.Join(scratch, "kestrel"), filepath.Join(scratch, "kestrel-site")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, "workloads", "server", "kestrel"))); err != nil {
		return "", err
	}
	return filepath.Join(site, "kestrel.dll"), runTool(sdk.Command("publish", dir, "--source", dir, "--output", site, "--disable-build-servers"))
}

// serve starts a server that prints its URL, loads it, and adds the figures to c.
func (c *cell) serve(command []string, dir string) error {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	output, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	defer time.AfterFunc(*timeout, func() { _ = cmd.Process.Kill() }).Stop()
	rate, err := load(output)
	_ = cmd.Process.Signal(syscall.SIGTERM) // Wait reports a server that has gone
	if err = errors.Join(err, cmd.Wait()); err != nil {
		return err
	}
	c.rates, c.megabytes = append(c.rates, rate), append(c.megabytes, peakMegabytes(cmd.ProcessState))
	return nil
}

// load warms up the server whose output it is given, and measures it. Only then must every request succeed.
func load(output io.Reader) (rate float64, err error) {
	url, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return 0, fmt.Errorf("it never listened: %w", err)
	}
	var report []byte
	for _, duration := range []time.Duration{serverWarmUp, serverLoad} {
		wrk := exec.Command("wrk", "-t1", fmt.Sprint("-c", connections), "-d"+duration.String(), "--timeout", "1m", strings.TrimSpace(url))
		report, err = wrk.CombinedOutput()
		if err != nil {
			return 0, fmt.Errorf("wrk: %w\n%s", err, report)
		}
	}
	return requestRate(string(report))
}

var rateLine = regexp.MustCompile(`Requests/sec:\s*(\S+)`)

// requestRate reads wrk's report, in which every request must have succeeded.
func requestRate(report string) (float64, error) {
	line := rateLine.FindStringSubmatch(report)
	if line == nil || strings.Contains(report, "Non-2xx") || strings.Contains(report, "Socket errors") {
		return 0, fmt.Errorf("requests failed:\n%s", report)
	}
	return strconv.ParseFloat(line[1], 64)
}
