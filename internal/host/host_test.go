package host

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// folder makes a temporary folder of empty files.
func folder(t *testing.T, files ...string) File {
	t.Helper()
	dir := t.TempDir()
	for _, file := range files {
		write(t, filepath.Join(dir, file), "")
	}
	return File{Path: dir}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func installation(t *testing.T, versions ...string) File {
	t.Helper()
	var files []string
	for _, version := range versions {
		files = append(files, filepath.Join("shared", coreFramework, version, coreFile))
	}
	return folder(t, files...)
}

func TestNewestPatchOfTheMajorVersionIsChosen(t *testing.T) {
	for versions, want := range map[string]string{
		"8.0.1 10.0.2 10.0.12 11.0.0": "10.0.12",
		"10.0.0-rc.2 10.0.0":          "10.0.0",
		"9.0.9 10.0.0-rc.2":           "10.0.0-rc.2",
		"10.0.0-rc.10 10.0.0-rc.2":    "10.0.0-rc.10",
		"10.0.1 10.0.2-preview.1":     "10.0.1",
		"10.0.1 10.0.2.bak 10.old":    "10.0.1",
	} {
		got, err := findFramework(anyCore, installation(t, "9.0.0"), installation(t, strings.Fields(versions)...))
		if err != nil || filepath.Base(got.Path) != want {
			t.Errorf("of %s: got %q, %v; want %s", versions, got.Path, err, want)
		}
	}
}

func TestLeftoverFoldersAreSkipped(t *testing.T) {
	root := folder(t, "shared/Microsoft.NETCore.App/10.0.1/"+coreFile, "shared/Microsoft.NETCore.App/10.0.2/.version")
	if got, err := findFramework(anyCore, root); err != nil || filepath.Base(got.Path) != "10.0.1" {
		t.Errorf("got %q, %v", got.Path, err)
	}
}

func TestDisabledRollForwardTakesTheVeryVersion(t *testing.T) {
	got, err := findFramework(frameworkReference{coreFramework, "10.0.1", "Disable"}, installation(t, "10.0.1", "10.0.2"))
	if err != nil || filepath.Base(got.Path) != "10.0.1" {
		t.Errorf("got %q, %v", got.Path, err)
	}
}

func TestOtherMajorVersionsAreRefused(t *testing.T) {
	root := installation(t, "8.0.1", "11.0.0")
	if _, err := namedFramework(anyCore, root); err == nil || err.Error() != "ilk needs .NET 10, but "+root.Path+" has .NET 11.0.0" {
		t.Errorf("got %v", err)
	}
}

func TestFrameworksThatAProgramAsksFor(t *testing.T) {
	root := folder(t, "shared/Microsoft.NETCore.App/10.0.1/a.dll", "shared/Microsoft.AspNetCore.App/10.0.3/Microsoft.AspNetCore.App.deps.json")
	core := root.join("shared/" + coreFramework + "/10.0.1")
	for wanted, want := range map[frameworkReference]string{
		{coreFramework, "8.0.0", ""}:                  "10.0.1",
		{"Microsoft.AspNetCore.App", "10.0.0", ""}:    "10.0.3",
		{coreFramework, "10.0.2", ""}:                 "needs Microsoft.NETCore.App 10.0.2, but " + core.dir().Path + " has only 10.0.1",
		{coreFramework, "11.0.0", ""}:                 "was built for Microsoft.NETCore.App 11.0.0, but ilk runs on .NET 10",
		{"Microsoft.WindowsDesktop.App", "9.0.0", ""}: "needs the framework Microsoft.WindowsDesktop.App 10, which is not in " + root.join("shared").Path,
	} {
		dir, err := besideFramework(core, wanted)
		got := filepath.Base(dir.Path)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%v: got %q, want %q", wanted, got, want)
		}
	}
}

const sampleDependencies = `{
  "runtimeTarget": { "name": "net10" },
  "targets": {
    "other": { "Stray/1": { "runtime": { "Stray.dll": {} } } },
    "net10": {
      "Plain/1": { "runtime": { "lib/net8.0/Plain.dll": {} } },
      "Moved/1": { "runtime": { "lib/net8.0/Moved.dll": { "localPath": "sub/Moved.dll" } } },
      "Absent/1": { "runtime": { "Absent.dll": {} } },
      "Older/1": { "runtime": { "Older.dll": { "assemblyVersion": "9.0.0.0" } } },
      "Newer/1": { "runtime": { "Newer.dll": { "assemblyVersion": "11.0.0.0" } } },
      "Ports/1": {
        "runtime": { "lib/net8.0/Ports.dll": {} },
        "runtimeTargets": {
          "runtimes/win/lib/Ports.dll": { "rid": "win", "assetType": "runtime" },
          "runtimes/unix/lib/Ports.dll": { "rid": "unix", "assetType": "runtime" },
          "runtimes/linux-x64/native/ports.so": { "rid": "linux-x64", "assetType": "native" }
        }
      }
    }
  }
}`

func TestDependenciesPickTheirAssets(t *testing.T) {
	dir := folder(t, "Plain.dll", "sub/Moved.dll", "Older.dll", "Newer.dll", "Stray.dll", "Ports.dll",
		"runtimes/win/lib/Ports.dll", "runtimes/unix/lib/Ports.dll", "runtimes/linux-x64/native/ports.so")
	write(t, dir.join("app.deps.json").Path, "\uFEFF"+strings.ReplaceAll(sampleDependencies, "\n", "\r\n"))
	app, err := describe(dir.join("app.dll"), Launch{})
	if err != nil {
		t.Fatal(err)
	}
	framework := File{Path: "framework"}
	got := catalog{"older": {File: framework}, "newer": {File: framework}}
	got.addAssets(app.assets(managedAsset), func(File) asset { return asset{AssemblyVersion: "10.0.0.0"} })
	expectFiles(t, got, map[string]File{
		"plain": dir.join("Plain.dll"), "moved": dir.join("sub/Moved.dll"),
		"older": framework, "newer": dir.join("Newer.dll"), "ports": dir.join("runtimes/unix/lib/Ports.dll"),
	})
	if got, want := app.nativeSearchPath(), dir.Path+"/runtimes/linux-x64/native/:"; got != want {
		t.Errorf("native libraries are sought in %s, want %s", got, want)
	}
}

func expectFiles(t *testing.T, got catalog, want map[string]File) {
	t.Helper()
	if !maps.EqualFunc(got, want, func(e entry, f File) bool { return e.File == f }) {
		t.Errorf("got %v\nwant %v", slices.Collect(maps.Values(got)), want)
	}
}

func TestFolderFillsOnlyFreeNames(t *testing.T) {
	dir := folder(t, "Both.exe", "Both.dll", "Taken.dll", "UPPER.DLL", "notes.txt")
	got := catalog{"taken": {File: File{Path: "framework"}}}
	got.addFolder(dir, ".dll", ".exe")
	expectFiles(t, got, map[string]File{"both": dir.join("Both.dll"), "taken": {Path: "framework"}, "upper": dir.join("UPPER.DLL")})
}

func TestBadManifestIsReportedWithItsLine(t *testing.T) {
	dir := folder(t)
	write(t, dir.join("app.runtimeconfig.json").Path, "{ /* one\n two */ \"runtimeOptions\": {\n    oops\n")
	err := readManifest(dir.join("app.runtimeconfig.json"), new(runtimeConfig))
	if err == nil || !strings.Contains(err.Error(), "app.runtimeconfig.json:3: ") {
		t.Errorf("got %v", err)
	}
}

func TestComponentAssemblies(t *testing.T) {
	files := fstest.MapFS{
		"loose/a.dll": {}, "loose/b.dll": {},
		"listed/Plain.dll": {}, "listed/Extra.dll": {}, "listed/Plain.deps.json": {Data: []byte(sampleDependencies)},
	}
	for component, want := range map[string]string{
		"loose/a.dll":      "/loose/a.dll" + string(filepath.ListSeparator) + "/loose/b.dll",
		"listed/Plain.dll": "/listed/Plain.dll",
		"gone.dll":         "there is no file /gone.dll",
	} {
		assemblies, _, err := componentFiles(File{files, component})
		got := assemblies.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", component, got, want)
		}
	}
}
