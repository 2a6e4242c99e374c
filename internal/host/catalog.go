package host

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A catalog maps the simple names of assemblies, in lower case, to their files.
type catalog map[string]File

func catalogKey(file string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
}

// addFolder adds the assemblies in dir whose names are still free. Of two with
// one name, it takes the one whose extension comes first.
func (c catalog) addFolder(dir File, extensions ...string) {
	entries := dir.entries()
	for _, extension := range extensions {
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), extension) && c[catalogKey(name)].Path == "" {
				c[catalogKey(name)] = dir.join(name)
			}
		}
	}
}

// runtimeIDs are the platforms whose assets suit ilk, best first.
var runtimeIDs = []string{"linux-x64", "linux", "unix-x64", "unix", "any"}

// addDependencies adds the program's own assemblies. One replaces the
// framework's of the same name only if it is newer than the version that versionOf gives.
func (c catalog) addDependencies(dir File, deps *dependencies, versionOf func(File) string) {
	add := func(name string, a asset) {
		file := dir.join(cmp.Or(a.LocalPath, name))
		known, ok := c[catalogKey(name)]
		if (!ok || compareVersions(a.AssemblyVersion, versionOf(known)) > 0) && file.exists() {
			c[catalogKey(name)] = file
		}
	}
	for _, library := range deps.Targets[deps.RuntimeTarget.Name] {
		if specific := bestForPlatform(library.RuntimeTargets); len(specific) > 0 {
			for file, a := range specific {
				add(file, a)
			}
			continue
		}
		for file, a := range library.Runtime {
			add(path.Base(file), a)
		}
	}
}

func bestForPlatform(assets map[string]asset) map[string]asset {
	for _, id := range runtimeIDs {
		matching := maps.Clone(assets)
		maps.DeleteFunc(matching, func(_ string, a asset) bool { return a.RID != id || a.AssetType != "runtime" })
		if len(matching) > 0 {
			return matching
		}
	}
	return nil
}

// String lists the files as TRUSTED_PLATFORM_ASSEMBLIES does.
func (c catalog) String() string {
	var paths []string
	for _, file := range c {
		if !IsIL(file.Path) {
			paths = append(paths, file.location())
		}
	}
	slices.Sort(paths)
	return strings.Join(paths, string(filepath.ListSeparator))
}
