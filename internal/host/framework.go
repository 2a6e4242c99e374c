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
func installRoots() (roots []string) {
	if root := os.Getenv("DOTNET_ROOT"); root != "" {
		return []string{root}
	}
	if path, err := exec.LookPath("dotnet"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			roots = append(roots, filepath.Dir(path))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		roots = append(roots, filepath.Join(home, ".dotnet"))
	}
	return append(roots, "/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet", "/usr/local/share/dotnet")
}

// findFramework returns the newest Microsoft.NETCore.App 10 of the first root that has one.
func findFramework(roots ...string) (string, error) {
	err := errNoFramework
	for _, root := range roots {
		dir, other := newestVersion(filepath.Join(root, "shared", coreFramework))
		if dir != "" {
			return dir, nil
		} else if other != "" {
			err = fmt.Errorf("%s has .NET %s", root, other)
		}
	}
	return "", err
}

// newestVersion returns the folder in parent for the newest .NET 10 or, failing that, another version that is there.
func newestVersion(parent string) (dir, other string) {
	entries, _ := os.ReadDir(parent)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
	for _, entry := range entries {
		if versionParts(entry.Name())[0] == frameworkMajor {
			return filepath.Join(parent, entry.Name()), ""
		}
		other = entries[0].Name()
	}
	return "", other
}

// besideFramework finds a framework that a program asks for, such as ASP.NET Core,
// in the installation that core is part of. Older versions roll forward.
func besideFramework(core string, wanted frameworkReference) (string, error) {
	if versionParts(wanted.Version)[0] > frameworkMajor {
		return "", fmt.Errorf("was built for %s %s, but ilk runs on .NET %d", wanted.Name, wanted.Version, frameworkMajor)
	}
	if wanted.Name == coreFramework {
		return core, nil
	}
	shared := filepath.Join(core, "..", "..")
	if dir, _ := newestVersion(filepath.Join(shared, wanted.Name)); dir != "" {
		return dir, nil
	}
	return "", fmt.Errorf("needs the framework %s %d, which is not in %s", wanted.Name, frameworkMajor, shared)
}

// namedFramework accepts the framework's own folder, or the root of an installation.
func namedFramework(dir string) (string, error) {
	if _, err := os.Stat(filepath.Join(dir, coreFile)); err == nil {
		return dir, nil
	}
	found, err := findFramework(dir)
	if errors.Is(err, errNoFramework) {
		return "", fmt.Errorf("no .NET %d in %s: it has neither %s nor shared/Microsoft.NETCore.App", frameworkMajor, dir, coreFile)
	}
	if err != nil {
		return "", fmt.Errorf("ilk needs .NET %d, but %w", frameworkMajor, err)
	}
	return found, nil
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
