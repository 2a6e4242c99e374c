package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ilk/ilk/internal/dotnet"
)

// librariesLine names the assemblies that a workload needs from PowerShell's folder, which ships many well-known ones.
var librariesLine = regexp.MustCompile(`(?m)^// Libraries: (.*)$`)

// compileWithLibraries compiles C# or F# against the libraries that it names.
func compileWithLibraries(sdk *dotnet.SDK, source string) (string, error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	line := librariesLine.FindSubmatch(text)
	if line == nil {
		return sdk.Compile(source)
	}
	pwsh, err := dotnet.PowerShell()
	if err != nil {
		return "", err
	}
	folder, err := filepath.Rel(sdk.Tool("."), filepath.Dir(pwsh)) // Compile looks for libraries from the SDK's folder
	if err != nil {
		return "", err
	}
	var libraries []string
	for name := range strings.FieldsSeq(string(line[1])) {
		libraries = append(libraries, filepath.Join(folder, name))
	}
	return sdk.Compile(source, libraries...)
}
