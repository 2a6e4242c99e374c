package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// A catalog maps the simple names of assemblies, in lower case, to their files.
type catalog map[string]entry

// An entry is a file, with what a deps.json says of it.
type entry struct {
	File
	asset
	// inRuntimePack is set for the part of a self-contained program that is its framework.
	inRuntimePack bool
	image         *metadata.Image // once it has been opened
}

func catalogKey(file string) string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
}

// addFile adds an assembly if its name is still free.
func (c catalog) addFile(file File) {
	if _, taken := c[catalogKey(file.Path)]; !taken {
		c[catalogKey(file.Path)] = entry{File: file}
	}
}

// addFolder adds the assemblies in dir whose names are still free. Of two with
// one name, it takes the one whose extension comes first.
func (c catalog) addFolder(dir File, extensions ...string) {
	entries := dir.entries()
	for _, extension := range extensions {
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), extension) {
				c.addFile(dir.join(name))
			}
		}
	}
}

// addAssets adds a program's own assemblies. One replaces another of the same name only if it
// is newer. For a file that came from a folder, versionsOf tells how new that is.
func (c catalog) addAssets(assets []entry, versionsOf func(File) asset) {
	for _, own := range assets {
		known, taken := c[catalogKey(own.Path)]
		if taken && known.AssemblyVersion == "" && versionsOf != nil && known.Path != own.Path {
			known.asset = versionsOf(known.File)
		}
		if !taken || own.newerThan(known.asset) {
			c[catalogKey(own.Path)] = own
		}
	}
}

func (a asset) newerThan(other asset) bool {
	if other.FileVersion == "" { // a tie that cannot be broken keeps the other
		a.FileVersion = ""
	}
	return cmp.Or(compareVersions(a.AssemblyVersion, other.AssemblyVersion), compareVersions(a.FileVersion, other.FileVersion)) > 0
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
