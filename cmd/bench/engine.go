package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/dotnet"
)

// An engine is a runtime under measurement.
type engine struct {
	name    string
	version []string                       // a command whose first line of output names the version
	build   func(workload) (string, error) // returns the assembly to run
	run     []string                       // the command line, less the assembly
}

// newEngines builds ilk and returns it, followed by the peers.
func newEngines(root, scratch string, peers []string) ([]engine, error) {
	sdk, err := dotnet.Find()
	if err != nil {
		return nil, fmt.Errorf("%w: set DOTNET_ROOT or put dotnet on PATH", err)
	}
	ilk, host := filepath.Join(scratch, "ilk"), filepath.Join(sdk.Root, "dotnet")

	forDotnet := func(w workload) (string, error) {
		if w.isScript() {
			return dotnet.PowerShell()
		}
		if filepath.Ext(w.source) != ".il" {
			return compileWithLibraries(sdk, w.source)
		}
		assembly := filepath.Join(scratch, w.name+".dll")
		if err := runTool(exec.Command(ilk, "asm", "-o", assembly, w.source)); err != nil {
			return "", err
		}
		return assembly, dotnet.WriteRuntimeConfig(assembly)
	}
	forMono := func(w workload) (string, error) {
		if filepath.Ext(w.source) != ".il" {
			return sdk.CompileForMono(w.source)
		}
		assembly := filepath.Join(scratch, w.name+".exe")
		return assembly, runTool(exec.Command("ilasm", "-output:"+assembly, w.source))
	}

	engines := []engine{{"ilk", []string{"git", "-C", root, "describe", "--always", "--dirty"}, forDotnet, slices.Concat([]string{ilk, "run"}, strings.Fields(*ilkFlags))}}
	for _, name := range peers {
		switch name {
		case "dotnet":
			engines = append(engines, engine{name, []string{host, "--version"}, forDotnet, []string{host}})
		case "mono":
			engines = append(engines, engine{name, []string{"mono", "--version=number"}, forMono, []string{"mono"}})
		default:
			return nil, fmt.Errorf("no peer %q; there are dotnet and mono", name)
		}
	}

	build := exec.Command("go", "build", "-o", ilk, "./cmd/ilk")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	return engines, runTool(build)
}

func runTool(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, out)
	}
	return nil
}

// describeMachine names the hardware and each engine's version.
func describeMachine(engines []engine) string {
	text := fmt.Sprintf("%s, %d cores, %s/%s; %s", cpuModel(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, e := range engines {
		if out, err := exec.Command(e.version[0], e.version[1:]...).Output(); err == nil {
			version, _, _ := strings.Cut(string(out), "\n")
			text += fmt.Sprintf(", %s %s", e.name, version)
		}
	}
	return text + "."
}

func cpuModel() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return "Unknown processor"
}
