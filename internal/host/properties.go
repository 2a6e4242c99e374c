package host

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/corelib"
)

// properties returns the program's AppContext data.
func (p *Program) properties(system corelib.System) map[string]string {
	coreDeps := p.framework.join(coreFramework + ".deps.json").location()
	depsFiles := []string{p.depsFile.location()}
	for _, dir := range p.frameworks {
		depsFiles = append(depsFiles, frameworkDeps(dir).location())
	}
	properties := map[string]string{
		"APP_CONTEXT_BASE_DIRECTORY":    folderText(p.file.dir()),
		"APP_CONTEXT_DEPS_FILES":        strings.Join(append(depsFiles, coreDeps), ";"),
		"FX_DEPS_FILE":                  coreDeps,
		"NATIVE_DLL_SEARCH_DIRECTORIES": p.nativeSearchPath(),
		"TRUSTED_PLATFORM_ASSEMBLIES":   p.catalog.String(),
	}
	if resolver, ok := sdkResolver(p.framework); ok {
		properties["HOSTFXR_PATH"] = resolver.location()
	}
	maps.Copy(properties, p.Switches())
	maps.Copy(properties, p.launch.Properties)

	hooks := []string{system.Getenv("DOTNET_STARTUP_HOOKS"), properties["STARTUP_HOOKS"]}
	hooks = slices.DeleteFunc(hooks, func(list string) bool { return list == "" })
	if len(hooks) > 0 {
		properties["STARTUP_HOOKS"] = strings.Join(hooks, string(filepath.ListSeparator))
	}
	return properties
}
