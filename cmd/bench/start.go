package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ilk/ilk/internal/dotnet"
)

// A starter is a program whose time goes to starting.
type starter struct {
	name string
	args []string // the assembly first
	// serves is set for a web server, which is timed to its first answer.
	serves bool
	// after, if set, is another program, which is all that has warmed the cache.
	after *starter
}

// benchStart times each program on dotnet, and on ilk with no cache, an empty one and a warm one.
func benchStart(root, scratch string) error {
	engines, err := newEngines(root, scratch, []string{"dotnet"})
	if err != nil {
		return err
	}
	starters, err := buildStarters(root, scratch)
	if err != nil {
		return err
	}
	fmt.Println("| Program | dotnet (ms) | Warm (ms) | Warm / dotnet | Empty cache / dotnet | No cache / dotnet | Warm (MiB) | Memory, warm / dotnet |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range starters {
		var peer, off, cold, warm cell
		for range *runs {
			cache := filepath.Join(scratch, "start-cache")
			err := errors.Join(os.RemoveAll(cache), s.time(&peer, engines[1], "off"), s.time(&off, engines[0], "off"), s.time(&cold, engines[0], cache))
			if s.after != nil {
				err = errors.Join(err, os.RemoveAll(cache), s.after.time(new(cell), engines[0], cache))
			}
			if err = errors.Join(err, s.time(&warm, engines[0], cache)); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
		base := median(peer.seconds)
		fmt.Printf("| %s | %.0f | %.0f | %.2f | %.2f | %.2f | %.0f | %.2f |\n", s.name, 1000*base, 1000*median(warm.seconds), median(warm.seconds)/base,
			median(cold.seconds)/base, median(off.seconds)/base, median(warm.megabytes), median(warm.megabytes)/median(peer.megabytes))
	}
	fmt.Printf("\nMedian of %d interleaved runs.\n%s\n", *runs, describeMachine(engines))
	return nil
}

func buildStarters(root, scratch string) ([]starter, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return nil, err
	}
	apps, oneLine := filepath.Join(root, "workloads", "apps"), filepath.Join(scratch, "hello.cs")
	err = os.WriteFile(oneLine, []byte(`System.Console.WriteLine("Hello, World!");`), 0o644)
	hello, helloErr := sdk.Compile(oneLine)
	longer, longerErr := sdk.Compile(filepath.Join(apps, "1-hello.cs"))
	csc, cscErr := sdk.CompilerArgs(filepath.Join(apps, "1-hello.cs"), filepath.Join(scratch, "csc-out.dll"))
	fsc, fscErr := sdk.CompilerArgs(filepath.Join(apps, "2-fsharp.fs"), filepath.Join(scratch, "fsc-out.dll"))
	pwsh, pwshErr := dotnet.PowerShell()
	mvc, mvcErr := publishTemplate(sdk, scratch, "mvc")
	razor, razorErr := publishTemplate(sdk, scratch, "razor")
	site := starter{name: "The mvc template, to its first answer", args: []string{mvc}, serves: true}
	return []starter{
		{name: "Hello world", args: []string{hello}},
		{name: "1-hello, which also parses and formats", args: []string{longer}},
		{name: "csc on 1-hello", args: csc},
		{name: "fsc on 2-fsharp", args: fsc},
		{name: "pwsh -c 1+1", args: []string{pwsh, "-NoProfile", "-c", "1+1"}},
		site,
		{name: "The razor template, when only mvc has run", args: []string{razor}, serves: true, after: &site},
	}, errors.Join(err, helloErr, longerErr, cscErr, fscErr, pwshErr, mvcErr, razorErr)
}

func publishTemplate(sdk *dotnet.SDK, scratch, name string) (string, error) {
	dir := filepath.Join(scratch, name)
	err := runTool(sdk.Command("new", name, "--output", dir, "--no-restore", "--no-update-check"))
	if err == nil { // it needs no package, so it gets no source of them
		err = runTool(sdk.Command("publish", dir, "--source", dir, "--output", dir+"-site", "--disable-build-servers", "-p:CompressionEnabled=false"))
	}
	return filepath.Join(dir+"-site", name+".dll"), err
}

// time runs the program once, and adds the figures to c.
func (s *starter) time(c *cell, e engine, cache string) error {
	command := slices.Concat(e.run, s.args)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = filepath.Dir(s.args[0])
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ILK_CACHE="+cache, "ASPNETCORE_URLS=http://127.0.0.1:0", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	output, err := cmd.StdoutPipe()
	start := time.Now()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return err
	}
	defer time.AfterFunc(*timeout, func() { _ = cmd.Process.Kill() }).Stop()
	var elapsed time.Duration
	if s.serves {
		err = firstAnswer(output)
		elapsed = time.Since(start)
		_ = cmd.Process.Signal(syscall.SIGTERM) // Wait reports a server that has gone
	}
	_, _ = io.Copy(io.Discard, output)
	if err = errors.Join(err, cmd.Wait()); err != nil {
		return fmt.Errorf("on %s: %w", e.name, err)
	}
	if !s.serves {
		elapsed = time.Since(start)
	}
	c.seconds, c.megabytes = append(c.seconds, elapsed.Seconds()), append(c.megabytes, peakMegabytes(cmd.ProcessState))
	return nil
}

// firstAnswer gets the home page of the server that writes a log.
func firstAnswer(log io.Reader) error {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, url, ok := strings.Cut(lines.Text(), "Now listening on: "); ok {
			answer, err := http.Get(url)
			if err != nil {
				return err
			}
			defer answer.Body.Close()
			if _, err = io.Copy(io.Discard, answer.Body); answer.StatusCode != http.StatusOK {
				return errors.New(answer.Status)
			}
			return err
		}
	}
	return errors.New("it never listened")
}
