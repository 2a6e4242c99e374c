package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/sdk"
)

// build builds source or a project, with the SDK's tools in other processes of ilk's. An assembly stands for itself.
func build(path string, opts host.Options) (*sdk.Built, error) {
	if !sdk.NeedsBuild(path) {
		return &sdk.Built{Assembly: path}, nil
	}
	tools, err := sdkTools(opts)
	if err != nil {
		return nil, err
	}
	return tools.Build(path)
}

func sdkTools(opts host.Options) (*sdk.SDK, error) {
	dir, err := host.FindSDK(opts)
	if err != nil {
		return nil, err
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	root := filepath.Dir(filepath.Dir(dir))
	return &sdk.SDK{Root: root, Dir: dir, Cache: programCache(), Log: os.Stderr, Command: func(assembly string, args ...string) *exec.Cmd {
		cmd := exec.Command(self, append([]string{"exec", "--framework", root, assembly}, args...)...)
		cmd.Env = append(os.Environ(), "ILK_VERIFY=") // that is meant for the program
		return cmd
	}}, nil
}

// open is host.Open for anything that build accepts.
func open(path string, opts host.Options) (*host.Program, error) {
	built, err := build(path, opts)
	if err != nil {
		return nil, err
	}
	return host.Open(host.File{Path: built.Assembly}, opts)
}

func checkNotOverwritten(program string, reports ...string) error {
	if slices.ContainsFunc(reports, func(report string) bool { return sameFile(report, program) }) {
		return errors.New(program + " is the program itself: give the report another name")
	}
	return nil
}

// buildAndRun starts a project as dotnet run does, but the caller's own variables and arguments come first.
func buildAndRun(path string, args []string, opts *host.Options, watch watchFlags) error {
	if err := checkNotOverwritten(path, watch.listingFile, watch.profileFile); err != nil {
		return err
	}
	built, err := build(path, *opts)
	if err != nil {
		return err
	}
	for name, value := range built.Env {
		if _, set := os.LookupEnv(name); !set {
			os.Setenv(name, value)
		}
	}
	if len(args) == 0 {
		args = built.Args
	}
	opts.Launch.Properties = built.Properties
	if built.Dir != "" {
		watch.listingFile, watch.profileFile = anchored(watch.listingFile), anchored(watch.profileFile)
		if opts.Framework != host.Auto {
			opts.Framework = anchored(opts.Framework)
		}
		if err := os.Chdir(built.Dir); err != nil {
			return err
		}
	}
	return run(host.File{Path: built.Assembly}, args, opts, watch)
}
