package host

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

// A frameworkReference is a program's request for a framework. The zero Version accepts any .NET 10.
type frameworkReference struct{ Name, Version, RollForward string }

// anyCore is what a program that names no framework runs on.
var anyCore = frameworkReference{Name: coreFramework}

// accepts reports whether the program may run on a version. One for an older .NET always may.
func (r frameworkReference) accepts(version string) bool {
	if versionParts(r.Version)[0] == frameworkMajor && strings.EqualFold(r.RollForward, "Disable") {
		return version == r.Version
	}
	return versionParts(version)[0] == frameworkMajor && compareVersions(version, r.Version) >= 0
}

// refusal says why none of the versions in a folder will do.
func (r frameworkReference) refusal(dir File, versions []string) error {
	switch major := versionParts(r.Version)[0]; {
	case major > frameworkMajor:
		return fmt.Errorf("was built for %s %s, but ilk runs on .NET %d", r.Name, r.Version, frameworkMajor)
	case major == frameworkMajor && len(versions) > 0:
		return fmt.Errorf("needs %s %s, but %s has only %s", r.Name, r.Version, dir.Path, strings.Join(versions, ", "))
	}
	return fmt.Errorf("needs the framework %s %d, which is not in %s", r.Name, frameworkMajor, dir.dir().Path)
}

func frameworkDeps(dir File) File { return dir.join(filepath.Base(dir.dir().Path) + ".deps.json") }

// installedVersions lists the versions in a folder, best first. An uninstalled one can leave
// its own folder behind, which then has none of the files that are its signs.
func installedVersions(parent File, signs ...string) (versions []string) {
	for _, entry := range parent.entries() {
		dir := parent.join(entry.Name())
		leftover := versionParts(entry.Name())[0] == frameworkMajor && !slices.ContainsFunc(signs, func(name string) bool { return dir.join(name).exists() })
		if isVersion(entry.Name()) && !leftover {
			versions = append(versions, entry.Name())
		}
	}
	slices.SortFunc(versions, func(a, b string) int {
		switch {
		case isPreview(a) == isPreview(b):
			return compareVersions(b, a)
		case isPreview(a):
			return 1
		}
		return -1
	})
	return versions
}

// findFramework returns the best Microsoft.NETCore.App 10 of the first root that has one.
// It takes one that the program does not accept only if there is no other.
func findFramework(wanted frameworkReference, roots ...File) (File, error) {
	err := errNoFramework
	for _, root := range roots {
		parent := root.join("shared/" + coreFramework)
		versions := installedVersions(parent, coreFile)
		for _, r := range [...]frameworkReference{wanted, anyCore} {
			if i := slices.IndexFunc(versions, r.accepts); i >= 0 {
				return parent.join(versions[i]), nil
			}
		}
		if len(versions) > 0 {
			err = fmt.Errorf("%s has .NET %s", root.Path, versions[0])
		}
	}
	return File{}, err
}

// besideFramework finds a framework that a program asks for, such as ASP.NET Core,
// in the installation that core is part of.
func besideFramework(core File, wanted frameworkReference) (File, error) {
	if wanted.Name == coreFramework {
		version := filepath.Base(core.Path)
		// A folder that was named some other way does not tell its patch level.
		if wanted.accepts(version) || !isVersion(version) && versionParts(wanted.Version)[0] <= frameworkMajor {
			return core, nil
		}
		return File{}, wanted.refusal(core.dir(), []string{version})
	}
	parent := core.dir().dir().join(wanted.Name)
	versions := installedVersions(parent, wanted.Name+".deps.json")
	if i := slices.IndexFunc(versions, wanted.accepts); i >= 0 {
		return parent.join(versions[i]), nil
	}
	return File{}, wanted.refusal(parent, versions)
}

// namedFramework accepts the framework's own folder, or the root of an installation.
func namedFramework(wanted frameworkReference, dir File) (File, error) {
	if dir.join(coreFile).exists() {
		return dir, nil
	}
	found, err := findFramework(wanted, dir)
	if errors.Is(err, errNoFramework) {
		err = fmt.Errorf("no .NET %d in %s: it has neither %s nor shared/%s", frameworkMajor, dir.Path, coreFile, coreFramework)
	} else if err != nil {
		err = fmt.Errorf("ilk needs .NET %d, but %w", frameworkMajor, err)
	}
	return found, err
}

// sdkResolver finds the library of core's installation that build tools ask where the SDKs are.
func sdkResolver(core File) (File, bool) {
	const name = "libhostfxr.so"
	parent := core.dir().dir().dir().join("host/fxr")
	versions := installedVersions(parent, name)
	if len(versions) == 0 {
		return File{}, false
	}
	return parent.join(versions[0]).join(name), true
}

// FindSDK returns the folder of the newest .NET 10 SDK that is installed beside the framework.
func FindSDK(opts Options) (dir string, err error) {
	h := new(Host)
	err = h.chooseFramework(&application{}, opts)
	err = cmp.Or(err, h.missing)
	if err == nil && h.usesBuiltin() {
		err = errors.New("the built-in core has no compiler")
	}
	if err != nil {
		return "", fmt.Errorf("building needs the .NET %d SDK, but %w: %s", frameworkMajor, err, installAdvice)
	}
	parent := h.framework.dir().dir().dir().join("sdk")
	for _, version := range installedVersions(parent, "dotnet.dll") {
		if anyCore.accepts(version) {
			return parent.join(version).Path, nil
		}
	}
	return "", fmt.Errorf("building needs the .NET %d SDK, which is not in %s", frameworkMajor, parent.Path)
}
