package main

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ilk/ilk/internal/dotnet"
	"github.com/ilk/ilk/internal/gpulib"
)

//go:embed Kernels.cs
var source []byte

const kernelsFile = "Kernels.dll"

// frameworkFiles are all that the kernels and Ilk.Gpu refer to.
var frameworkFiles = []string{"System.Private.CoreLib.dll", "System.Runtime.dll", "System.Threading.dll"}

// findKernels returns what pack has put beside the command. Failing that it
// compiles the kernels, and the framework is nil.
func findKernels() (assembly string, framework fs.FS, err error) {
	command, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	assembly = filepath.Join(filepath.Dir(command), kernelsFile)
	if _, err := os.Stat(assembly); err == nil {
		return assembly, os.DirFS(filepath.Dir(command)), nil
	}
	_, assembly, err = compileKernels()
	return assembly, nil, err
}

func compileKernels() (sdk *dotnet.SDK, assembly string, err error) {
	if sdk, err = dotnet.Find(); err != nil {
		return nil, "", fmt.Errorf("cannot compile the kernels: %w: install one, or use -pack on a machine that has one", err)
	}
	scratch, err := os.MkdirTemp("", "kernels")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "Kernels.cs")
	if err := os.WriteFile(path, source, 0o644); err != nil {
		return nil, "", err
	}
	library, err := gpulib.Assembly()
	if err == nil {
		assembly, err = sdk.CompileAgainst(path, gpulib.Name, library)
	}
	return sdk, assembly, err
}

// pack copies this command, the kernels and the framework's files to a folder.
func pack(folder string) error {
	command, err := os.Executable()
	if err != nil {
		return err
	}
	sdk, assembly, err := compileKernels()
	if err != nil {
		return err
	}
	files := map[string]string{"gpu": command, kernelsFile: assembly}
	for _, name := range frameworkFiles {
		files[name] = filepath.Join(sdk.Framework(), name)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, from := range files {
		data, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), data, 0o755)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
