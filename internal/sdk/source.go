package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/filecache"
)

// A projectKind is what an SDK such as Microsoft.NET.Sdk.Web gives to a file-based program.
type projectKind struct{ frameworks, usings []string }

var (
	console = projectKind{
		[]string{"Microsoft.NETCore.App"},
		[]string{"System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"},
	}
	web = projectKind{
		[]string{"Microsoft.NETCore.App", "Microsoft.AspNetCore.App"},
		slices.Concat(console.usings, []string{
			"System.Net.Http.Json", "Microsoft.AspNetCore.Builder", "Microsoft.AspNetCore.Hosting", "Microsoft.AspNetCore.Http",
			"Microsoft.AspNetCore.Routing", "Microsoft.Extensions.Configuration", "Microsoft.Extensions.DependencyInjection",
			"Microsoft.Extensions.Hosting", "Microsoft.Extensions.Logging",
		}),
	}
)

// kindOf returns nil for directives that only MSBuild can follow.
func kindOf(directives []directive) *projectKind {
	kind := &console
	for _, d := range directives {
		switch d {
		case directive{"sdk", "Microsoft.NET.Sdk"}:
		case directive{"sdk", "Microsoft.NET.Sdk.Web"}:
			kind = &web
		default:
			return nil
		}
	}
	return kind
}

// buildSource calls the compiler alone where it can, since MSBuild takes many times as long.
func (s *SDK) buildSource(path string) (*Built, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	directives := directivesIn(text)
	if readsOtherFiles(directives, filepath.Dir(absolute)) {
		return s.msbuild("build", absolute, forIlk) // only it knows what the result depends on
	}

	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	dir, err := filecache.Get(s.Cache, fmt.Appendf(nil, "%q %q %s", s.Dir, absolute, text), func(dir string) (err error) {
		if kind := kindOf(directives); kind != nil {
			err = s.compile(kind, path, text, filepath.Join(dir, name), s.run)
		} else {
			_, err = s.msbuild("build", absolute, forIlk, "--output", dir)
		}
		if after, _ := os.ReadFile(path); err == nil && !bytes.Equal(after, text) {
			err = fmt.Errorf("%s changed while it was being compiled", path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	configs := filesIn(dir, configSuffix) // a directive may have renamed the assembly
	if len(configs) != 1 {
		return nil, fmt.Errorf("%s does not build one program", path)
	}
	return &Built{
		Assembly:   strings.TrimSuffix(configs[0], configSuffix) + ".dll",
		Properties: map[string]string{"EntryPointFilePath": absolute, "EntryPointFileDirectoryPath": filepath.Dir(absolute)},
	}, nil
}

const configSuffix = ".runtimeconfig.json"

// buildInput builds the source that standard input holds.
func (s *SDK) buildInput() (*Built, error) {
	const name = "app.cs"
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return nil, err
	}
	dir, err := filecache.Get(s.Cache, text, func(dir string) error { return os.WriteFile(filepath.Join(dir, name), text, 0o644) })
	if err != nil {
		return nil, err
	}
	return s.buildSource(filepath.Join(dir, name))
}

// forIlk undoes a file-based program's default of compiling ahead of time, which needs packages from the network.
const forIlk = "-p:PublishAot=false"

// readsOtherFiles reports whether a program in dir is built from more than its own text and packages.
func readsOtherFiles(directives []directive, dir string) bool {
	return hasBuildFiles(dir) || slices.ContainsFunc(directives, func(d directive) bool {
		if d.kind == "sdk" {
			return d.value != "Microsoft.NET.Sdk" && slices.ContainsFunc(filesIn(dir, ""), isContent)
		}
		return d.kind != "package" && d.kind != "property"
	})
}

// isContent recognizes the pages, resources and assets that other SDKs take in, and their usual folders.
func isContent(path string) bool {
	return slices.Contains([]string{".razor", ".cshtml", ".resx"}, filepath.Ext(path)) ||
		slices.Contains([]string{"Areas", "Components", "Pages", "Resources", "Views", "wwwroot"}, filepath.Base(path))
}

// hasBuildFiles reports whether MSBuild would read settings for a program in dir.
func hasBuildFiles(dir string) bool {
	for _, name := range [...]string{"Directory.Build.props", "Directory.Build.targets", "Directory.Packages.props"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return dir != filepath.Dir(dir) && hasBuildFiles(filepath.Dir(dir))
}

// compilerFlags are those that change what a build of a file-based program accepts or does.
var compilerFlags = []string{
	"-nologo", "-noconfig", "-utf8output", "-deterministic", "-debug:portable", "-nullable:enable", "-warn:10", "-nowarn:1701,1702",
	"-warnaserror:SYSLIB0011", "-skipanalyzers", "-features:FileBasedProgram", "-features:InterceptorsNamespaces=Microsoft.Extensions.Validation.Generated",
	"-define:TRACE;NET;NET10_0;NETCOREAPP;NET5_0_OR_GREATER;NET6_0_OR_GREATER;NET7_0_OR_GREATER;NET8_0_OR_GREATER;NET9_0_OR_GREATER;NET10_0_OR_GREATER",
	"-define:NETCOREAPP1_0_OR_GREATER;NETCOREAPP1_1_OR_GREATER;NETCOREAPP2_0_OR_GREATER;NETCOREAPP2_1_OR_GREATER;NETCOREAPP2_2_OR_GREATER;NETCOREAPP3_0_OR_GREATER;NETCOREAPP3_1_OR_GREATER",
}

const compiler = "Roslyn/bincore/csc.dll"

// compile writes stem.dll, and what it needs to run.
func (s *SDK) compile(kind *projectKind, path string, text []byte, stem string, run func(tool string, args ...string) error) error {
	references, err := s.references(kind, text)
	if err != nil {
		return err
	}
	args := slices.Concat(compilerFlags, references, []string{"-define:DEBUG", `-out:"` + stem + `.dll"`})
	prelude := stem + ".GlobalUsings.g.cs"
	err = errors.Join(os.WriteFile(prelude, kind.prelude(), 0o644), os.WriteFile(stem+configSuffix, kind.runtimeConfig(), 0o644))
	if err != nil {
		return err
	}
	if !filepath.IsAbs(path) {
		path = "./" + path // or a name that starts with - or @ would be an option
	}
	return run(compiler, append(args, `"`+path+`"`, `"`+prelude+`"`)...)
}

// references returns the compiler's options for the frameworks of a source text.
func (s *SDK) references(kind *projectKind, text []byte) (args []string, err error) {
	for _, framework := range kind.frameworks {
		pack, err := s.referencePack(framework)
		if err != nil {
			return nil, err
		}
		for _, reference := range filesIn(filepath.Join(pack, "ref", "net10.0"), ".dll") {
			args = append(args, `-reference:"`+reference+`"`)
		}
		for _, generator := range generatorsFor(pack, text) {
			args = append(args, `-analyzer:"`+generator+`"`)
		}
	}
	return args, nil
}

func (s *SDK) referencePack(framework string) (string, error) {
	packs := filepath.Join(s.Root, "packs", framework+".Ref")
	for _, version := range slices.Backward(filesIn(packs, "")) {
		if strings.HasPrefix(filepath.Base(version), "10.") {
			return version, nil
		}
	}
	return "", fmt.Errorf("the SDK has no reference assemblies for %s 10 in %s", framework, packs)
}

// generatorsFor lists the source generators that a build turns on by default. Loading them
// is slow, and all but the one for validation only complete partial declarations.
func generatorsFor(pack string, source []byte) []string {
	text := decode(source)
	if !strings.Contains(text, "partial") && !strings.Contains(text, "AddValidation") {
		return nil
	}
	return slices.DeleteFunc(filesIn(filepath.Join(pack, "analyzers", "dotnet", "cs"), ".dll"), func(path string) bool {
		name := filepath.Base(path)
		return !strings.Contains(name, "Generat") || strings.Contains(name, "RequestDelegate") || strings.Contains(name, "Configuration.Binder")
	})
}

func (k *projectKind) prelude() (text []byte) {
	for _, namespace := range k.usings {
		text = fmt.Appendf(text, "global using global::%s;\n", namespace)
	}
	return append(text, `[assembly: global::System.Reflection.AssemblyVersion("1.0.0.0")]
[assembly: global::System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]
`...)
}

func (k *projectKind) runtimeConfig() []byte {
	var frameworks []any
	for _, name := range k.frameworks {
		frameworks = append(frameworks, map[string]string{"name": name, "version": "10.0.0"})
	}
	text, _ := json.Marshal(map[string]any{"runtimeOptions": map[string]any{"frameworks": frameworks}}) // strings always marshal
	return text
}

// filesIn lists the paths in a folder that have an ending. A folder that cannot be read has none.
func filesIn(dir, ending string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ending) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
