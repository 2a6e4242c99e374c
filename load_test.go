package ilk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadTakesASnapshot(t *testing.T) {
	dir := t.TempDir()
	library := writeFile(t, filepath.Join(dir, "Service.dll"), must(os.ReadFile(servicePath(t))))
	client := writeFile(t, filepath.Join(dir, "Client.dll"), must(os.ReadFile(testenv.CompileWithPDB(t, "testdata/Client.cs", "embedded", "-target:library", "-r:"+servicePath(t)))))
	rt := newRuntime(t, ilk.Config{})
	a := must(rt.Load(client))
	writeFile(t, client, nil)
	writeFile(t, library, []byte("junk"))
	if err := a.Call(t.Context(), "Client.ArriveTwice", nil); err != nil {
		t.Fatal(err)
	}
	// This is the assembly that the reference has led to, with its statics.
	service{rt, t, must(rt.Load(servicePath(t)))}.expect(t.Context(), int32(2), "Control.Arrived")
}

func TestLoadingTwiceGivesTheSameAssembly(t *testing.T) {
	s := openService(t, ilk.Config{})
	path := servicePath(t)
	for i, again := range []*ilk.Assembly{
		must(s.Load(path)), must(s.LoadBytes(must(os.ReadFile(path)))), must(s.LoadFS(os.DirFS(filepath.Dir(path)), filepath.Base(path))),
	} {
		if again != s.assembly {
			t.Errorf("load %d gave another assembly", i)
		}
	}
	first, second := must(s.Load("System.Linq")), must(s.Load("System.Linq.dll"))
	if first != second {
		t.Error("one of the framework's assemblies was loaded twice")
	}
}

func TestSwitchesWinOverTheRuntimeConfig(t *testing.T) {
	dir := t.TempDir()
	path := writeFile(t, filepath.Join(dir, "Service.dll"), must(os.ReadFile(servicePath(t))))
	writeFile(t, filepath.Join(dir, "Service.runtimeconfig.json"), []byte("\ufeff"+`{"runtimeOptions": {"configProperties": {
		"A": "file", "B": "file", // the last is read by the class library
		"System.Globalization.Invariant": true}}}`))
	rt := newRuntime(t, ilk.Config{Switches: map[string]string{"A": "host"}})
	s := service{rt, t, must(rt.Load(path))}
	s.expect(t.Context(), "host", "Surroundings.Data", "A")
	s.expect(t.Context(), "file", "Surroundings.Data", "B")
	expectError(t, s.call(t.Context(), "Ambient.LogIn", "ann"), "CultureNotFoundException")
}

func TestGuestLearnsNoNamesOfTheHost(t *testing.T) {
	s := openService(t, ilk.Config{})
	var names string
	if err := s.assembly.Call(t.Context(), "Service.Surroundings.Names", &names); err != nil || !strings.HasPrefix(names, "localhost\n") {
		t.Errorf("got %q, %v", names, err)
	}
	dir := filepath.Dir(servicePath(t))
	for _, secret := range []string{dir, testenv.Framework(t), filepath.Dir(must(os.Executable()))} {
		if strings.Contains(names, secret) {
			t.Errorf("the guest knows of %s:\n%s", secret, names)
		}
	}

	root := must(os.OpenRoot(dir))
	defer root.Close()
	s = openService(t, ilk.Config{Dirs: []ilk.Dir{{Path: dir, Root: root, ReadOnly: true}}})
	s.expect(t.Context(), servicePath(t), "Surroundings.Location")
}
