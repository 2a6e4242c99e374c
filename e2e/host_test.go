package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// A hostCase is a folder for testdata/host/probe.cs, and a command line that ilk and dotnet must answer alike.
type hostCase struct {
	// files are written over the usual ones. A text that starts with "copy " or "link " names another file.
	files   map[string]string
	env     []string
	ulimit  string // its arguments
	args    string
	want    string // part of the answer
	refused bool
}

func configFor(version, options string) string {
	return fmt.Sprintf(`{"runtimeOptions": {%s "framework": {"name": "Microsoft.NETCore.App", "version": %q}}}`, options, version)
}

func depsWith(assets string) string {
	return `{"runtimeTarget": {"name": "t"},
		"targets": {"t": {"probe/1": {"runtime": {"probe.dll": {}}}, "Package/1": {"runtime": {` + assets + `}}}}, // its one package
		"libraries": {"probe/1": {"type": "project", "sha512": ""}, "Package/1": {"type": "package", "sha512": "", "path": "package/1"}}}`
}

func hostCases(framework, hook string) map[string]hostCase {
	const config, deps, setK = "probe.runtimeconfig.json", "probe.deps.json", `"configProperties": {"k": "set"},`
	tar := "copy " + filepath.Join(framework, "System.Formats.Tar.dll")
	ownTar := func(fileVersion string) map[string]string {
		return map[string]string{
			"System.Formats.Tar.dll": tar,
			deps:                     depsWith(`"lib/System.Formats.Tar.dll": {"assemblyVersion": "10.0.0.0", "fileVersion": "` + fileVersion + `"}`),
		}
	}
	return map[string]hostCase{
		"comments": {
			files: map[string]string{config: "\uFEFF// tuned\r\n" + configFor("10.0.0", `/* by hand */ "configProperties": {"k": "a//b"},`)},
			args:  "probe.dll data:k", want: "a//b",
		},
		"values": {
			files: map[string]string{config: configFor("10.0.0", `"configProperties": {"a": true, "b": -12, "c": 0.5, "d": null, "e": [1, "x"], "f": {"g": 1}},`)},
			args:  "probe.dll data:a data:b data:c data:d data:e data:f", want: `[1,"x"]`,
		},
		"fractions": {
			files: map[string]string{config: configFor("10.0.0", `"configProperties": {"a": 1.0, "b": 1e3, "c": -1.50, "d": 1E30, "e": 0.00000001},`)},
			args:  "probe.dll data:a data:b data:c data:d data:e", want: "1000.0",
		},
		"empty-config":    {files: map[string]string{config: ""}, args: "probe.dll self", refused: true},
		"newer-patch":     {files: map[string]string{config: configFor("10.0.999", "")}, args: "probe.dll self", refused: true},
		"no-roll-forward": {files: map[string]string{config: configFor("10.0.0-rc.1", `"rollForward": "Disable",`)}, args: "probe.dll self", refused: true},
		"newer-file":      {files: ownTar("10.0.60000.0"), args: "probe.dll assembly:System.Formats.Tar", want: "newer-file"},
		"older-file":      {files: ownTar("10.0.1.0"), args: "probe.dll assembly:System.Formats.Tar", want: framework},
		"neighbour":       {files: map[string]string{"hook.dll": "copy " + hook}, args: "probe.dll leave assembly:hook", want: "hook.dll"},
		"unlisted":        {files: map[string]string{"hook.dll": "copy " + hook, deps: depsWith("")}, args: "probe.dll assembly:hook", want: "not found"},
		"processors":      {env: []string{"DOTNET_PROCESSOR_COUNT=37"}, args: "probe.dll processors", want: "37"},
		"heap-limit":      {env: []string{"DOTNET_GCHeapHardLimit=4000000"}, args: "probe.dll memory", want: "67108864 OutOfMemoryException"},
		"heap-limit-property": {
			files: map[string]string{config: configFor("10.0.0", `"configProperties": {"System.GC.HeapHardLimit": 134217728},`)},
			args:  "probe.dll memory", want: "134217728 OutOfMemoryException",
		},
		"heap-limit-by-kind": {
			env:  []string{"COMPlus_GCHeapHardLimitSOH=4000000", "COMPlus_GCHeapHardLimitLOH=2000000", "COMPlus_GCHeapHardLimitPOH=1000000"},
			args: "probe.dll memory setting:GCHeapHardLimitLOH", want: "117440512 OutOfMemoryException",
		},
		"small-machine": {
			env:   []string{"DOTNET_GCTotalPhysicalMemory=10000000", "DOTNET_GCHighMemPercent=32"},
			files: map[string]string{config: configFor("10.0.0", `"configProperties": {"System.GC.Concurrent": false, "System.GC.ConserveMemory": 5},`)},
			args:  "probe.dll memory high-load setting:GCHeapHardLimit setting:ConcurrentGC setting:GCConserveMem setting:GCName",
			want:  "201326592 OutOfMemoryException\n128\n201326592\nFalse\n5\n",
		},
		"new-limit": {
			env:  []string{"DOTNET_GCHeapHardLimit=4000000"},
			args: "probe.dll limit:1000000 memory limit:300000000 memory", want: "too low\n67108864 OutOfMemoryException\nrefreshed\n300000000 209715200",
		},
		"address-space":  {ulimit: "-v 4000000", env: []string{"MALLOC_ARENA_MAX=2"}, args: "probe.dll threads:40 hold:300", want: "40 threads\n300 MiB"},
		"data-size":      {ulimit: "-d 1000000", args: "probe.dll threads:40 hold:100", want: "40 threads\n100 MiB"},
		"full-heap":      {env: []string{"DOTNET_GCHeapHardLimit=2000000"}, args: "probe.dll exhaust", want: "OutOfMemoryException with 3"},
		"file-size":      {ulimit: "-f 40000", args: "probe.dll threads:20", want: "20 threads"},
		"stack-limit":    {ulimit: "-s 200000", args: "probe.dll deep deep:thread", want: "1200000\n1200000"},
		"no-stack-limit": {ulimit: "-s unlimited", args: "probe.dll deep", want: "1200000"},
		"stack-variable": {env: []string{"DOTNET_Thread_DefaultStackSize=C000000"}, args: "probe.dll deep:thread", want: "1200000"},
		"stack-property": {
			files: map[string]string{config: configFor("10.0.0", `"configProperties": {"System.Threading.DefaultStackSize": 200000000},`)},
			args:  "probe.dll deep:thread", want: "1200000",
		},
		"hook":             {env: []string{"DOTNET_STARTUP_HOOKS=" + hook}, args: "probe.dll data:k", want: "the hook runs before probe"},
		"missing-hook":     {env: []string{"DOTNET_STARTUP_HOOKS=/nowhere/hook.dll"}, args: "probe.dll self", refused: true},
		"hooks-turned-off": {files: map[string]string{config: configFor("10.0.0", `"configProperties": {"System.StartupHookProvider.IsSupported": false},`)}, env: []string{"DOTNET_STARTUP_HOOKS=/nowhere/hook.dll"}, args: "probe.dll data:k", want: "unset"},
		"link": {
			files: map[string]string{config: configFor("10.0.0", setK), "bin/other.dll": "link ../probe.dll"},
			args:  "bin/other.dll data:k self", want: "set",
		},
		"linked-plugin": {
			files: map[string]string{"v2/plugin.dll": "copy " + hook, "v2/hook.dll": "copy " + hook, "plugins/plugin.dll": "link ../v2/plugin.dll"},
			args:  "probe.dll plugin:plugins/plugin.dll:hook", want: "v2/hook.dll",
		},
		"sdk": {
			files: map[string]string{"global.json": `{"sdk": {"version": "10.0.100", "rollForward": "latestFeature"}}`},
			args:  "probe.dll sdk", want: "/sdk/10.0.",
		},
		"restart": {
			files: map[string]string{"other.json": configFor("10.0.0", setK)},
			args:  "probe.dll restart exec:other.json", want: "the child says unset\nthe child says set",
		},
		"packages": {
			files: map[string]string{"store/package/1/lib/hook.dll": "copy " + hook, "other.json": depsWith(`"lib/hook.dll": {}`)},
			args:  "exec --depsfile other.json --additionalprobingpath store probe.dll assembly:hook", want: "store/package/1/lib/hook.dll",
		},
	}
}

func TestHostRules(t *testing.T) {
	t.Parallel()
	probe := testenv.Compile(t, "testdata/host/probe.cs")
	for name, c := range hostCases(testenv.Framework(t), testenv.CompileLibrary(t, "testdata/host/hook.cs")) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, args := filepath.Join(t.TempDir(), name), strings.Fields(c.args)
			if err := errors.Join(os.CopyFS(dir, os.DirFS(filepath.Dir(probe))), layOut(dir, c.files)); err != nil {
				t.Fatal(err)
			}
			answer := func(cmd *exec.Cmd) string {
				cmd.Dir, cmd.Env = dir, append(cmd.Env, c.env...)
				if c.ulimit != "" {
					cmd.Args = append([]string{"sh", "-c", "ulimit " + c.ulimit + ` && exec "$@"`, "sh", cmd.Path}, cmd.Args[1:]...)
					cmd.Path = "/bin/sh"
				}
				if !c.refused {
					return output(t, cmd)
				}
				out, err := cmd.Output()
				if err == nil {
					t.Errorf("%s was not refused", cmd)
				}
				return string(out)
			}
			want, got := answer(testenv.SDK(t).Command(args[0], args[1:]...)), answer(ilk(t, args...))
			if got != want || !strings.Contains(got, c.want) {
				t.Errorf("ilk printed %q and dotnet %q; both should hold %q", got, want, c.want)
			}
		})
	}
}

func layOut(dir string, files map[string]string) error {
	for name, text := range files {
		path, data := filepath.Join(dir, name), []byte(text)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		switch verb, other, _ := strings.Cut(text, " "); {
		case err != nil:
		case verb == "link":
			err = os.Symlink(other, path)
		case verb == "copy":
			data, err = os.ReadFile(other)
			fallthrough
		default:
			err = errors.Join(err, os.WriteFile(path, data, 0o644))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
