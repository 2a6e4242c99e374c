package ilk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/sdk"
)

// Diagnostic is an error or a warning of the C# compiler's.
type Diagnostic struct {
	// File is empty, and Line and Column are zero, if it has no place. Those count from 1.
	File         string
	Line, Column int
	// Code is like "CS0103".
	Code, Message string
	Warning       bool
}

// Error returns d as the compiler prints it.
func (d Diagnostic) Error() string {
	text := fmt.Sprintf("error %s: %s", d.Code, d.Message)
	if d.Warning {
		text = "warning" + strings.TrimPrefix(text, "error")
	}
	if d.File == "" {
		return text
	}
	return fmt.Sprintf("%s(%d,%d): %s", d.File, d.Line, d.Column, text)
}

// Compile is [CompileFS] for one file, which is named "source.cs".
func Compile(ctx context.Context, config Config, source string) (assembly []byte, diagnostics []Diagnostic, err error) {
	return compile(ctx, config, func(add func(string, []byte) error) error { return add("source.cs", []byte(source)) })
}

// CompileFS compiles every .cs file in fsys, against every .dll file there, into a library or a
// program for [Runtime.LoadBytes]. It needs a .NET 10 SDK. The diagnostics include warnings. If
// the source is at fault, the error is the first [Diagnostic] that is none.
//
// The compiler runs in a runtime of its own, with config's limits, cache and isolation, and none of its grants.
func CompileFS(ctx context.Context, config Config, fsys fs.FS) (assembly []byte, diagnostics []Diagnostic, err error) {
	return compile(ctx, config, sdk.SourcesIn(fsys))
}

func compile(ctx context.Context, config Config, sources sdk.Sources) (assembly []byte, diagnostics []Diagnostic, err error) {
	dir, err := host.FindSDK(host.Options{Framework: host.Auto})
	if err != nil {
		return nil, nil, err
	}
	tools := &sdk.SDK{Root: filepath.Dir(filepath.Dir(dir)), Dir: dir}
	assembly, found, err := tools.CompileSources(sources, func(tool string, args []string, work *os.Root) ([]byte, error) {
		return runTool(ctx, config, tools.Root, tool, args, work)
	})
	for _, d := range found {
		diagnostics = append(diagnostics, Diagnostic(d))
	}
	if errors.Is(err, sdk.ErrBuild) {
		err = diagnostics[slices.IndexFunc(diagnostics, func(d Diagnostic) bool { return !d.Warning })]
	}
	return assembly, diagnostics, err
}

func runTool(ctx context.Context, config Config, sdkRoot, tool string, args []string, work *os.Root) ([]byte, error) {
	installation, err := os.OpenRoot(sdkRoot)
	if err != nil {
		return nil, err
	}
	defer installation.Close()
	var output head
	config.Framework, config.Env, config.Stdin, config.Stdout, config.Stderr = nil, []string{"TMPDIR=" + work.Name()}, nil, &output, nil
	config.Network, config.Processes, config.NativeLibraries = false, false, nil
	config.Dirs = []Dir{{Path: work.Name(), Root: work}, {Path: sdkRoot, Root: installation, ReadOnly: true}}
	rt, err := New(config)
	if err != nil {
		return nil, err
	}
	defer rt.Close()
	program, err := rt.Load(tool)
	if err != nil {
		return nil, err
	}
	code, err := program.Main(ctx, args...)
	if err != nil {
		return nil, fmt.Errorf("compiling: %w", err)
	}
	if code != 0 {
		err = sdk.ErrBuild
	}
	return output.kept.Bytes(), err
}

// A head keeps the start of what is written to it.
type head struct{ kept bytes.Buffer }

func (h *head) Write(data []byte) (int, error) {
	const most = 1 << 20
	h.kept.Write(data[:min(len(data), most-h.kept.Len())])
	return len(data), nil
}
