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
		dir := filepath.Join(root, "shared", "Microsoft.NETCore.App")
		entries, _ := os.ReadDir(dir)
		slices.SortFunc(entries, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
		for _, entry := range entries {
			if versionParts(entry.Name())[0] == frameworkMajor {
				return filepath.Join(dir, entry.Name()), nil
			}
			err = fmt.Errorf("%s has .NET %s", root, entries[0].Name())
		}
	}
	return "", err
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
