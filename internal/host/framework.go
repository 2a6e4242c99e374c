package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	frameworkMajor = 10
	coreFramework  = "Microsoft.NETCore.App"
	coreFile       = "System.Private.CoreLib.dll"
	installAdvice  = "install it and put dotnet on PATH, set DOTNET_ROOT, or pass --framework DIR"
)

// errNoFramework means that no .NET of any version is installed.
var errNoFramework = errors.New("no .NET installation was found")

// installRoots lists the folders that may hold dotnet, best first. DOTNET_ROOT, if set, is the only one.
func installRoots() (roots []File) {
	if root := os.Getenv("DOTNET_ROOT"); root != "" {
		return []File{{Path: root}}
	}
	if path, err := exec.LookPath("dotnet"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			roots = append(roots, File{Path: filepath.Dir(path)})
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		roots = append(roots, File{Path: filepath.Join(home, ".dotnet")})
	}
	for _, parent := range [...]string{"/usr/share", "/usr/lib", "/usr/lib64", "/usr/local/share"} {
		roots = append(roots, File{Path: parent + "/dotnet"})
	}
	return roots
}

// findFramework returns the newest Microsoft.NETCore.App 10 of the first root that has one.
func findFramework(roots ...File) (File, error) {
	err := errNoFramework
	for _, root := range roots {
		dir, other := newestVersion(root.join("shared/" + coreFramework))
		if dir.Path != "" {
			return dir, nil
		} else if other != "" {
			err = fmt.Errorf("%s has .NET %s", root.Path, other)
		}
	}
	return File{}, err
}

// newestVersion returns the folder in parent for the newest .NET 10 or, failing that, another version that is there.
func newestVersion(parent File) (dir File, other string) {
	entries := parent.entries()
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
	for _, entry := range entries {
		if versionParts(entry.Name())[0] == frameworkMajor {
			return parent.join(entry.Name()), ""
		}
		other = entries[0].Name()
	}
	return File{}, other
}

// besideFramework finds a framework that a program asks for, such as ASP.NET Core,
// in the installation that core is part of. Older versions roll forward.
func besideFramework(core File, wanted frameworkReference) (File, error) {
	if versionParts(wanted.Version)[0] > frameworkMajor {
		return File{}, fmt.Errorf("was built for %s %s, but ilk runs on .NET %d", wanted.Name, wanted.Version, frameworkMajor)
	}
	if wanted.Name == coreFramework {
		return core, nil
	}
	shared := core.dir().dir()
	if dir, _ := newestVersion(shared.join(wanted.Name)); dir.Path != "" {
		return dir, nil
	}
	return File{}, fmt.Errorf("needs the framework %s %d, which is not in %s", wanted.Name, frameworkMajor, shared.Path)
}

// namedFramework accepts the framework's own folder, or the root of an installation.
func namedFramework(dir File) (File, error) {
	if dir.join(coreFile).exists() {
		return dir, nil
	}
	found, err := findFramework(dir)
	if errors.Is(err, errNoFramework) {
		err = fmt.Errorf("no .NET %d in %s: it has neither %s nor shared/%s", frameworkMajor, dir.Path, coreFile, coreFramework)
	} else if err != nil {
		err = fmt.Errorf("ilk needs .NET %d, but %w", frameworkMajor, err)
	}
	return found, err
}

// compareVersions orders names like 10.0.2 and 10.0.0-rc.1, a preview before its release.
func compareVersions(a, b string) int {
	return cmp.Or(
		slices.Compare(versionParts(a), versionParts(b)),
		-cmp.Compare(min(strings.Count(a, "-"), 1), min(strings.Count(b, "-"), 1)),
		strings.Compare(a, b))
}

func versionParts(version string) (parts []int) {
	release, _, _ := strings.Cut(version, "-")
	for field := range strings.SplitSeq(release, ".") {
		n, _ := strconv.Atoi(field)
		parts = append(parts, n)
	}
	return parts
}
