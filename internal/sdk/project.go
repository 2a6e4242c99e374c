package sdk

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/host"
)

func projectsIn(dir string) (projects []string) {
	for _, extension := range projectExtensions {
		projects = append(projects, filesIn(dir, extension)...)
	}
	return projects
}

func (s *SDK) buildFolder(dir string) (*Built, error) {
	projects := projectsIn(dir)
	if len(projects) != 1 {
		return nil, fmt.Errorf("%s has %d projects: name the one to run", dir, len(projects))
	}
	return s.buildProject(projects[0])
}

func (s *SDK) buildProject(path string) (*Built, error) {
	built, err := s.msbuild("msbuild", path, "-restore", "-maxcpucount:1") // dotnet build would add a summary
	if err != nil {
		return nil, err
	}
	return built, built.applyProfileFor(path)
}

// msbuild runs a command of dotnet's that builds, and leaves no server behind.
func (s *SDK) msbuild(command, path string, args ...string) (*Built, error) {
	scratch, err := os.MkdirTemp("", "ilk-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	answers := filepath.Join(scratch, "answers.json")
	err = s.run("dotnet.dll", slices.Concat([]string{
		command, path, "--disable-build-servers", "-verbosity:quiet", "-target:Build;ComputeRunArguments",
		"-getProperty:TargetPath,RunWorkingDirectory", "-getResultOutputFile:" + answers,
	}, args)...)
	if err != nil {
		return nil, err
	}
	var result struct {
		Properties struct{ TargetPath, RunWorkingDirectory string }
	}
	if err := host.ReadJSON(answers, &result); err != nil {
		return nil, err
	}
	if !strings.HasSuffix(result.Properties.TargetPath, ".dll") {
		return nil, fmt.Errorf("%s has no one assembly to run: build it for one framework, and run the .dll", path)
	}
	return &Built{Assembly: result.Properties.TargetPath, Dir: result.Properties.RunWorkingDirectory}, nil
}
