// Package sdk builds C# files and projects with the .NET SDK's own tools, which it runs on ilk.
package sdk

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// An SDK is an installed .NET 10 SDK, and the means to run it.
type SDK struct {
	Root string // the folder that holds the dotnet command
	Dir  string // Root/sdk/VERSION
	// Command returns a command that runs an assembly.
	Command func(assembly string, args ...string) *exec.Cmd
	// Cache is the folder for what is built from source.
	Cache string
	// Log gets the tools' errors and warnings.
	Log io.Writer
}

// Built is a program that is ready to run.
type Built struct {
	Assembly   string
	Properties map[string]string // for AppContext
	// These are what a project says of how it is started.
	Dir  string
	Env  map[string]string
	Args []string
}

// ErrBuild means that a tool has refused the program, and has said why in the log.
var ErrBuild = errors.New("the build failed")

var projectExtensions = []string{".csproj", ".fsproj", ".vbproj"}

// standardInput is the path that stands for it.
const standardInput = "-"

// NeedsBuild reports whether path is C# source, a project or a folder.
func NeedsBuild(path string) bool {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case path == standardInput, extension == ".cs", slices.Contains(projectExtensions, extension):
		return true
	case extension == ".dll", extension == ".exe", extension == ".il":
		return false
	}
	return len(projectsIn(path)) > 0 || isScript(path)
}

// isScript recognizes the C# file of any name that the system runs by its #! line.
func isScript(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// Build builds what NeedsBuild accepts.
func (s *SDK) Build(path string) (*Built, error) {
	info, err := os.Stat(path)
	switch {
	case path == standardInput:
		return s.buildInput()
	case err != nil:
		return nil, err
	case info.IsDir():
		return s.buildFolder(path)
	case slices.Contains(projectExtensions, strings.ToLower(filepath.Ext(path))):
		return s.buildProject(path)
	}
	built, err := s.buildSource(path)
	if err != nil {
		return nil, err
	}
	return built, built.applyProfileFor(path)
}

func (s *SDK) run(tool string, args ...string) error {
	cmd := s.Command(filepath.Join(s.Dir, tool), args...)
	cmd.Stdout, cmd.Stderr = s.Log, s.Log
	cmd.Env = append(cmd.Environ(), "DOTNET_NOLOGO=1")
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return ErrBuild
	}
	return err
}
