// Package dotnet drives an installed .NET SDK for tests and benchmarks: it
// compiles single-file C# and F# programs and runs them on .NET itself.
// It calls the compilers directly, so it needs neither NuGet nor a network.
package dotnet

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoSDK is Find's answer where no SDK is installed.
var ErrNoSDK = errors.New("no .NET 10 SDK found")

// An SDK is an installed .NET 10 SDK.
type SDK struct {
	Root string // the folder that holds the dotnet command
	dir  string // Root/sdk/VERSION
}

// Find returns the SDK under DOTNET_ROOT or, if that is unset, beside the dotnet on PATH.
func Find() (*SDK, error) {
	root := os.Getenv("DOTNET_ROOT")
	if root == "" {
		host, err := exec.LookPath("dotnet")
		if err == nil {
			host, err = filepath.EvalSymlinks(host)
		}
		if err != nil {
			return nil, ErrNoSDK
		}
		root = filepath.Dir(host)
	}
	dir := lastMatch(root, "sdk", "10.*")
	if dir == "" {
		return nil, ErrNoSDK
	}
	return &SDK{Root: root, dir: dir}, nil
}

// Framework returns the folder of Microsoft.NETCore.App 10, or "" if there is none.
func (s *SDK) Framework() string { return lastMatch(s.Root, "shared", "Microsoft.NETCore.App", "10.*") }

// Tool returns the path of one of the SDK's own programs, such as "FSharp/fsi.dll".
func (s *SDK) Tool(name string) string { return filepath.Join(s.dir, name) }

// Command returns a command that runs an assembly on .NET.
func (s *SDK) Command(assembly string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.Root, "dotnet"), append([]string{assembly}, args...)...)
	cmd.Env = append(os.Environ(), "DOTNET_CLI_TELEMETRY_OPTOUT=1")
	return cmd
}

const runtimeConfig = `{
  "runtimeOptions": {
    "tfm": "net10.0",
    "framework": { "name": "Microsoft.NETCore.App", "version": "10.0.0" }
  }
}
`

// WriteRuntimeConfig writes the file that .NET needs beside an assembly to run it.
func WriteRuntimeConfig(assembly string) error {
	return os.WriteFile(withoutExt(assembly)+".runtimeconfig.json", []byte(runtimeConfig), 0o644)
}

func withoutExt(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func matches(pattern ...string) []string {
	paths, _ := filepath.Glob(filepath.Join(pattern...))
	return paths
}

func lastMatch(pattern ...string) string {
	paths := matches(pattern...)
	if len(paths) == 0 {
		return ""
	}
	return paths[len(paths)-1]
}
