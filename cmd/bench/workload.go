package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A workload is a program and what it must print.
type workload struct {
	name      string
	source    string
	want      string
	byDefault bool
}

func (w workload) isScript() bool { return filepath.Ext(w.source) == ".ps1" }

// arguments returns what follows the assembly, which for a script is PowerShell's.
func (w workload) arguments() []string {
	if w.isScript() {
		return []string{"-NoProfile", "-File", w.source}
	}
	return nil
}

// selectWorkloads returns the named workloads or folders of them, or the default ones if there are no names.
func selectWorkloads(root string, names []string) ([]workload, error) {
	all, err := findWorkloads(root)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return slices.DeleteFunc(all, func(w workload) bool { return !w.byDefault }), nil
	}
	var known []string
	for _, w := range all {
		known = append(known, w.name)
	}
	var chosen []workload
	for _, name := range names {
		named := slices.DeleteFunc(slices.Clone(all), func(w workload) bool {
			return w.name != name && filepath.Base(filepath.Dir(w.source)) != name
		})
		if len(named) == 0 {
			return nil, fmt.Errorf("no workload %q; there are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}

func findWorkloads(root string) ([]workload, error) {
	var all []workload
	sources, _ := filepath.Glob(filepath.Join(root, "workloads", "*", "*.[cf]s"))
	scripts, _ := filepath.Glob(filepath.Join(root, "workloads", "*", "*.ps1"))
	for _, source := range append(sources, scripts...) {
		stem := strings.TrimSuffix(source, filepath.Ext(source))
		want, err := os.ReadFile(stem + ".out")
		if err != nil {
			return nil, err
		}
		name, folder := filepath.Base(stem), filepath.Base(filepath.Dir(stem))
		all = append(all, workload{name, source, string(want), folder == "bench" || name == "1-hello"})
	}

	// Mono's test of tail calls is not ours to ship, but is measured where a copy lies beside the repository.
	const sample = "tailcall-interface-conservestack"
	source := filepath.Join(root, "..", "shared", "samples", sample+".il")
	if _, err := os.Stat(source); err == nil {
		all = append(all, workload{sample, source, "success\n", true})
	}
	return all, nil
}
