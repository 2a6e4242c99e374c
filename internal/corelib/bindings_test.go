package corelib_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

var update = flag.Bool("update", false, "rewrite the recorded signatures and the counts in the docs")

// A survey says which of the framework's methods the bindings serve.
type survey struct {
	served map[*vm.Binding][]*types.Method
	// These tell, by name, whether ilk implements each FCall, each QCall and each import of System.Native.
	fcalls, qcalls, system map[string]bool
}

func TestBindings(t *testing.T) {
	bindings := corelib.Bindings()
	s := surveyFramework(t, bindings)

	// A binding that no method finds is misspelt, or hidden by another for the same method.
	t.Run("names", func(t *testing.T) {
		for _, b := range bindings.All() {
			if s.served[b] == nil {
				t.Errorf("nothing is bound to %s", nameOf(b))
			}
		}
	})

	// Go code reads arguments by position, so a change to any of these must be looked at.
	t.Run("signatures", func(t *testing.T) {
		var lines []string
		for b, methods := range s.served {
			for _, m := range methods {
				lines = append(lines, nameOf(b)+" "+signatureOf(m)+"\n")
			}
		}
		slices.Sort(lines)
		expectFile(t, "testdata/signatures.txt", func(string) string { return strings.Join(slices.Compact(lines), "") })
	})

	t.Run("overloads", func(t *testing.T) {
		for b, methods := range s.served {
			differs := func(m *types.Method) bool { return len(m.Sig().Params) != len(methods[0].Sig().Params) }
			if b.Func != nil && slices.ContainsFunc(methods, differs) {
				t.Errorf("%s serves methods with different numbers of parameters: %v", nameOf(b), methods)
			}
		}
	})

	t.Run("docs", func(t *testing.T) {
		expectFile(t, filepath.Join(testenv.Root(), "docs", "libraries.md"), func(page string) string {
			for row, calls := range map[string]map[string]bool{"FCalls": s.fcalls, "QCalls": s.qcalls, "`System.Native`": s.system} {
				cells := regexp.MustCompile(`(?m)^\| ` + row + ` \| \d+ \| \d+ \|$`)
				if !cells.MatchString(page) {
					t.Errorf("the page has no row for %s", row)
				}
				missing := slices.DeleteFunc(slices.Sorted(maps.Keys(calls)), func(name string) bool { return calls[name] })
				t.Logf("unbound %s:\n%s", row, strings.Join(missing, "\n"))
				page = cells.ReplaceAllString(page, fmt.Sprintf("| %s | %d | %d |", row, len(calls)-len(missing), len(calls)))
			}
			return page
		})
	})
}

// expectFile fails unless revise leaves a file as it is.
func expectFile(t *testing.T, path string, revise func(string) string) {
	t.Helper()
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	revised := []byte(revise(string(old)))
	if *update {
		if err := os.WriteFile(path, revised, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(path, old, "installed", revised); changes != nil {
		t.Errorf("check these changes, then record them with go test ./internal/corelib -run Bindings -update\n%s", changes)
	}
}

func nameOf(b *vm.Binding) string { return strings.TrimPrefix(b.Type+"::"+b.Name, "::") }

// signatureOf leaves out the method's own name, which for an import the C# compiler makes up.
func signatureOf(m *types.Method) string {
	var params []string
	if m.Sig().HasThis {
		params = append(params, "this")
	}
	for _, p := range m.Sig().Params {
		params = append(params, p.String())
	}
	return namespaces.ReplaceAllString(fmt.Sprintf("(%s) %s", strings.Join(params, ", "), m.Sig().Result), "")
}

var namespaces = regexp.MustCompile(`(\w+[.+])+`)

func surveyFramework(t *testing.T, bindings *vm.Bindings) survey {
	framework := testenv.Framework(t)
	rt := openRuntime(t, framework, bindings)
	s := survey{map[*vm.Binding][]*types.Method{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	paths, _ := filepath.Glob(filepath.Join(framework, "*.dll"))
	for _, path := range paths {
		module := rt.Loader.Load(strings.TrimSuffix(filepath.Base(path), ".dll"))
		for rid := range module.Image.AllRows(metadata.TableMethodDef).All() {
			m := module.Method(metadata.MakeToken(metadata.TableMethodDef, rid), types.Context{})
			b := bindings.Find(rt.Loader, m)
			if b != nil {
				s.served[b] = append(s.served[b], m)
			}
			if m.IsInternalCall() && module == rt.Loader.Core {
				s.fcalls[m.String()] = b != nil || rt.Body(m) != nil // an intrinsic has a body
			} else if m.IsPInvoke() {
				row, _ := module.Image.ImplMapOf(m.Token)
				if calls := (map[string]map[string]bool{"QCall": s.qcalls, "libSystem.Native": s.system})[row.Library]; calls != nil {
					calls[cmp.Or(row.Name, m.Name)] = b != nil
				}
			}
		}
	}
	return s
}

// mapImage never unmaps, since a runtime's compiler can still be at work when its test ends.
func mapImage(path string) (*metadata.Image, error) {
	data, err := native.MapFile(path)
	if err != nil {
		return nil, err
	}
	return metadata.Parse(path, data)
}

func openRuntime(t *testing.T, framework string, bindings *vm.Bindings) *vm.Runtime {
	open := func(name string) (*metadata.Image, error) { return mapImage(filepath.Join(framework, name+".dll")) }
	core, err := open("System.Private.CoreLib")
	if err != nil {
		t.Fatal(err)
	}
	rt, err := vm.New(vm.Config{Core: core, Find: open, Bindings: bindings})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(rt.Close)
	return rt
}
