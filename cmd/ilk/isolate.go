package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/engine"
	"github.com/ilk/ilk/internal/filecache"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/inprocess"
	"github.com/ilk/ilk/internal/isolate"
	"github.com/ilk/ilk/internal/sdk"
	"github.com/ilk/ilk/internal/vm"
)

// isolation holds --isolate and its grants.
type isolation struct {
	on, network      bool
	read, write, env []string
}

func isolationFlags(command *cobra.Command) *isolation {
	i, flags := new(isolation), command.Flags()
	flags.BoolVar(&i.on, "isolate", false, "confine the program, which may be hostile, to the standard streams and what --allow flags grant")
	flags.StringArrayVar(&i.read, "allow-read", nil, "with --isolate, let it read in `DIR`")
	flags.StringArrayVar(&i.write, "allow-write", nil, "with --isolate, let it read and write in `DIR`")
	flags.StringArrayVar(&i.env, "allow-env", nil, "with --isolate, give it the variable `NAME`, or NAME=VALUE")
	flags.BoolVar(&i.network, "allow-net", false, "with --isolate, let it use TCP, UDP and name lookups")
	return i
}

// check refuses flags that would otherwise go unheeded.
func (i *isolation) check(watch watchFlags) error {
	switch {
	case !i.on && (i.network || len(i.read)+len(i.write)+len(i.env) > 0):
		return errors.New("the --allow flags need --isolate, without which a program may do anything")
	case i.on && watch != watchFlags{timeout: watch.timeout}:
		return errors.New("--isolate gives no listings, statistics or profiles")
	}
	return nil
}

func (i *isolation) run(path string, args []string, opts host.Options, timeout time.Duration) error {
	system, err := i.system()
	if err != nil {
		return err
	}
	source, err := sourceApart(path, opts)
	if err != nil {
		return err
	}
	return runApart(source, args, opts, system, timeout)
}

// runApart returns what run does.
func runApart(source engine.Source, args []string, opts host.Options, system posix.System, timeout time.Duration) error {
	useCache(&opts)
	keepWatching()
	e, err := isolate.New(inprocess.Options{Host: opts, System: system})
	if err != nil {
		return err
	}
	defer e.Close()
	timedOut := func() bool { return false }
	if timeout != 0 {
		timer := time.AfterFunc(timeout, e.Close)
		timedOut = func() bool { return !timer.Stop() }
	}
	code := 0
	assembly, err := e.Load(source)
	if err == nil {
		code, err = e.Main(context.Background(), assembly, args)
	}
	switch {
	case err == nil:
		return &vm.ExitError{Code: code}
	case timedOut():
		return fmt.Errorf("%w after %v", errTimeout, timeout)
	case errors.Is(err, vm.ErrCrashed) && !errors.As(err, new(*vm.FatalError)):
		return exitStatus{exitAborted, err}
	case timeout != 0 || opts.Limits.Memory != 0:
		return inOneLine(err)
	}
	return err
}

// system shows each directory where it really is. The working directory is this one if any is granted, so that relative paths hold.
func (i *isolation) system() (posix.System, error) {
	system := posix.System{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Dir: "/"}
	var mounts posix.Mounts
	var granted []string
	for n, dir := range slices.Concat(i.write, i.read) {
		if slices.Contains(granted, anchored(dir)) {
			continue
		}
		granted = append(granted, anchored(dir))
		root, err := os.OpenRoot(dir)
		if err == nil {
			err = mounts.Add(anchored(dir), root, n >= len(i.write))
		}
		if err != nil {
			return system, fmt.Errorf("cannot grant a directory: %w", err)
		}
		system.Files, system.Dir = mounts, anchored(".")
	}
	for _, variable := range i.env {
		if strings.Contains(variable, "=") {
			system.Environ = append(system.Environ, variable)
		} else if value, set := os.LookupEnv(variable); set {
			system.Environ = append(system.Environ, variable+"="+value)
		}
	}
	if i.network {
		system.Network = posix.OSNetwork()
	}
	return system, nil
}

// sourceApart is like build, but runs none of the SDK's tools on the program without isolation.
func sourceApart(path string, opts host.Options) (engine.Source, error) {
	if host.IsIL(path) {
		data, err := assembleFile(path)
		return engine.Source{Data: data}, err
	}
	if !sdk.NeedsBuild(path) {
		return engine.Source{Path: path}, nil
	}
	tools, err := sdkTools(opts)
	if err != nil {
		return engine.Source{}, err
	}
	built, err := tools.BuildApart(path, func(tool string, args []string, scratch string) error {
		warmCompiler(*tools)
		return compileApart(tools.Root, tool, args, scratch)
	})
	if err != nil {
		return engine.Source{}, err
	}
	return engine.Source{Path: built.Assembly}, nil
}

// compileApart has limits of its own, since a small program's would be too tight for the compiler.
func compileApart(root, tool string, args []string, scratch string) error {
	const timeout, memory = 2 * time.Minute, 2 << 30
	system, err := (&isolation{read: []string{root}, write: []string{scratch}}).system()
	if err != nil {
		return err
	}
	system.Stdin, system.Stdout, system.Dir = nil, os.Stderr, scratch
	err = runApart(engine.Source{Path: tool}, args, host.Options{Framework: root, Limits: vm.Limits{Memory: memory}}, system, timeout)
	exit, exited := errors.AsType[*vm.ExitError](err)
	switch {
	case !exited:
		return fmt.Errorf("compiling: %w", err)
	case exit.Code != 0:
		return sdk.ErrBuild
	}
	return nil
}

// warmCompiler compiles a program of ilk's own, once, since an isolated compiler cannot add its code to the cache.
func warmCompiler(tools sdk.SDK) {
	const program = `var squares = Enumerable.Range(1, 3).Select(n => n * n).ToList();
await Task.Yield();
foreach (var n in squares) Console.WriteLine($"{new Pair(n, "a")}");
record Pair(int Number, string Text);`
	if tools.Cache == scratchCache {
		return
	}
	_, _ = filecache.Get(tools.Cache, []byte("\x00warm "+codecache.BuildID()+tools.Dir), func(dir string) error { // a cold one is only slower
		source := filepath.Join(dir, "warm.cs")
		tools.Cache, tools.Log = dir, io.Discard
		if err := os.WriteFile(source, []byte(program), 0o644); err != nil {
			return err
		}
		_, err := tools.Build(source)
		return err
	})
}
