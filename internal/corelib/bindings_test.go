package corelib_test

import (
	"path/filepath"
	"testing"

	"github.com/ilk/ilk/internal/corelib"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/testenv"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A binding that no method finds is misspelt, or hidden by another for the same method.
func TestEveryBindingIsFound(t *testing.T) {
	framework := testenv.Framework(t)
	open := func(name string) (*metadata.Image, error) {
		data, err := native.MapFile(filepath.Join(framework, name+".dll"))
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { native.UnmapFile(data) })
		return metadata.Parse(name, data)
	}
	core, err := open("System.Private.CoreLib")
	if err != nil {
		t.Fatal(err)
	}
	bindings := corelib.Bindings()
	rt, err := vm.New(vm.Config{Core: core, Find: open, Bindings: bindings})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Close()

	found := map[*vm.Binding]bool{}
	paths, _ := filepath.Glob(filepath.Join(framework, "*.dll"))
	for _, path := range paths {
		module := rt.Loader.Load(filepath.Base(path[:len(path)-len(".dll")]))
		for rid := range module.Image.AllRows(metadata.TableMethodDef).All() {
			m := module.Method(metadata.MakeToken(metadata.TableMethodDef, rid), types.Context{})
			found[bindings.Find(rt.Loader, m)] = true
		}
	}
	for _, b := range bindings.All() {
		if !found[b] {
			t.Errorf("nothing is bound to %s::%s%s", b.Type, b.Name, b.Params)
		}
	}
}
