package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Launch holds the options of dotnet exec, which stand in for a program's own files and settings.
type Launch struct {
	RuntimeConfig, DepsFile string
	ProbingPaths            []string
	RollForward             string
	// Properties are added to those of the runtimeconfig.json.
	Properties map[string]string
}

// An application is an assembly's file, and what its manifests say.
type application struct {
	file, depsFile File
	config         runtimeConfig
	deps           dependencies
	launch         Launch
}

func describe(file File, launch Launch) (*application, error) {
	a := &application{file: file.target(), launch: launch}
	configFile, err := manifestFile(launch.RuntimeConfig, a.file.withSuffix(".runtimeconfig.json"))
	if err == nil {
		a.depsFile, err = manifestFile(launch.DepsFile, a.file.withSuffix(".deps.json"))
	}
	if err != nil {
		return nil, err
	}
	var development runtimeConfig
	err = errors.Join(readManifest(configFile.withSuffix(".dev.json"), &development), readManifest(configFile, &a.config), readManifest(a.depsFile, &a.deps))
	a.launch.ProbingPaths = slices.Concat(launch.ProbingPaths, a.config.RuntimeOptions.AdditionalProbingPaths, development.RuntimeOptions.AdditionalProbingPaths)
	if defaults := development.RuntimeOptions.ConfigProperties; defaults != nil {
		maps.Copy(defaults, a.config.RuntimeOptions.ConfigProperties)
		a.config.RuntimeOptions.ConfigProperties = defaults
	}
	return a, err
}

func manifestFile(given string, usual File) (File, error) {
	if given == "" {
		return usual, nil
	}
	file := File{Path: given}
	if !file.exists() {
		return file, fmt.Errorf("there is no file %s", given)
	}
	return file, nil
}

func (a *application) wantedFrameworks() []frameworkReference {
	list := a.config.frameworks()
	for i := range list {
		list[i].RollForward = cmp.Or(a.launch.RollForward, list[i].RollForward)
	}
	return list
}

// core returns what the program asks of Microsoft.NETCore.App.
func (a *application) core() frameworkReference {
	for _, wanted := range a.wantedFrameworks() {
		if wanted.Name == coreFramework {
			return wanted
		}
	}
	return anyCore
}

// selfContained reports whether the program was published with its framework.
func (a *application) selfContained() bool {
	return a.config.RuntimeOptions.IncludedFrameworks != nil && a.file.dir().join(coreFile).exists()
}

// The kinds of asset.
const (
	managedAsset = "runtime"
	nativeAsset  = "native"
)

// runtimeIDs are the platforms whose assets suit ilk, best first.
var runtimeIDs = []string{"linux-x64", "linux", "unix-x64", "unix", "any"}

// assets lists the files of one kind that deps.json names, and that exist.
func (a *application) assets(kind string) (found []entry) {
	libraries := a.deps.Targets[a.deps.RuntimeTarget.Name]
	for _, id := range slices.Sorted(maps.Keys(libraries)) {
		chosen := libraries[id].assets(kind)
		for _, name := range slices.Sorted(maps.Keys(chosen)) {
			if file, ok := a.probe(id, name, chosen[name]); ok {
				found = append(found, entry{File: file, asset: chosen[name], inRuntimePack: strings.HasPrefix(id, "runtimepack.")})
			}
		}
	}
	return found
}

// assets returns those for the best platform that has any, or else the portable ones.
func (l library) assets(kind string) map[string]asset {
	for _, id := range runtimeIDs {
		matching := maps.Clone(l.RuntimeTargets)
		maps.DeleteFunc(matching, func(_ string, a asset) bool { return a.RID != id || a.AssetType != kind })
		if len(matching) > 0 {
			return matching
		}
	}
	if kind == nativeAsset {
		return l.Native
	}
	return l.Runtime
}

// probe looks for an asset beside the program, and then in the folders of packages.
func (a *application) probe(id, name string, of asset) (File, bool) {
	local := name
	if of.RID == "" {
		local = path.Base(name)
	}
	file := a.file.anchored().dir().join(cmp.Or(of.LocalPath, local))
	for _, packages := range a.launch.ProbingPaths {
		if file.exists() {
			break
		}
		file = File{Path: packages}.join(cmp.Or(a.deps.Libraries[id].Path, id)).join(name).anchored()
	}
	return file, file.exists()
}

// nativeSearchPath lists the folders of the native assets or, with no deps.json, the program's.
func (a *application) nativeSearchPath() string {
	var folders []string
	if a.deps.Targets == nil {
		folders = append(folders, folderText(a.file.dir()))
	}
	for _, library := range a.assets(nativeAsset) {
		if folder := folderText(library.dir()); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(append(folders, ""), string(filepath.ListSeparator))
}

func folderText(dir File) string { return strings.TrimSuffix(dir.location(), "/") + "/" }
