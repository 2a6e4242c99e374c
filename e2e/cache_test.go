package e2e

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ilk/ilk/internal/testenv"
)

// A cachedApp is a program with a code cache of its own.
type cachedApp struct{ assembly, want, cache string }

func newCachedApp(t *testing.T, name string) cachedApp {
	stem := "../workloads/apps/" + name
	return cachedApp{testenv.Compile(t, stem+".cs"), readFile(t, stem+".out"), t.TempDir()}
}

func (a cachedApp) command(t *testing.T, env ...string) *exec.Cmd {
	cmd := asUsersRunIt(t, "run", "--jit-stats", a.assembly)
	cmd.Env = append(append(cmd.Env, "ILK_CACHE="+a.cache), env...)
	return cmd
}

// links runs the program, and reports whether any of its code came from the cache.
func (a cachedApp) links(t *testing.T, env ...string) bool {
	t.Helper()
	got := transcript(t, a.command(t, env...))
	if !bytes.HasPrefix(got, []byte(a.want+"-- standard error --")) || !bytes.HasSuffix(got, []byte("-- exit code 0 --\n")) {
		t.Errorf("wrong output:\n%s", abridge(string(got)))
	}
	return bytes.Contains(got, []byte("baseline-cached"))
}

func (a cachedApp) eachFile(t *testing.T, change func(path string, data []byte) error) {
	paths, _ := filepath.Glob(filepath.Join(a.cache, "code", "*"))
	for _, path := range paths {
		if err := change(path, []byte(readFile(t, path))); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDamagedCacheCostsOnlyTime(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	app := newCachedApp(t, "1-language")
	app.links(t)
	var previous []byte
	for name, damage := range map[string]func(data []byte) []byte{
		"cut":     func(data []byte) []byte { return data[:random.IntN(len(data))] },
		"emptied": func([]byte) []byte { return nil },
		"swapped": func(data []byte) []byte { data, previous = previous, data; return data },
		"torn":    func(data []byte) []byte { return append(data[:len(data)/2:len(data)/2], data...) },
		"flipped": func(data []byte) []byte {
			for range len(data)/2000 + 1 {
				data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			}
			return data
		},
	} {
		app.eachFile(t, func(path string, data []byte) error { return os.WriteFile(path, damage(data), 0o600) })
		app.links(t)
		if !app.links(t) {
			t.Errorf("a cache that was %s did not mend", name)
		}
	}
}

func TestCacheThatOthersCanWriteIsNotUsed(t *testing.T) {
	t.Parallel()
	app := newCachedApp(t, "1-hello")
	app.links(t)
	app.eachFile(t, func(path string, _ []byte) error {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			return errors.Join(err, errors.New(path+" is not private"))
		}
		return os.Chmod(path, 0o666)
	})
	if app.links(t) {
		t.Error("its code was used")
	}
	if !app.links(t) {
		t.Error("it was not replaced")
	}
}

func TestManyWritersShareOneCache(t *testing.T) {
	t.Parallel()
	app := newCachedApp(t, "1-hello")
	var writers sync.WaitGroup
	for range 40 { // enough for their blocks to be merged
		writers.Go(func() { app.links(t) })
	}
	writers.Wait()
	if !app.links(t, "ILK_VERIFY=1") {
		t.Error("nothing was kept")
	}
	another := newCachedApp(t, "1-formatting")
	another.cache = app.cache
	if !another.links(t) {
		t.Error("the framework's code did not serve another program")
	}
}

func TestLibraryThatIsOverwrittenAfterUseCausesNoCrash(t *testing.T) {
	t.Parallel()
	updater := readFile(t, testenv.Compile(t, "testdata/cache/updater.cs"))
	library := readFile(t, testenv.CompileLibrary(t, "testdata/cache/library.cs"))
	for _, size := range []int{0, len(library)} {
		dir := t.TempDir()
		program := filepath.Join(dir, "updater.dll")
		err := errors.Join(os.WriteFile(program, []byte(updater), 0o600), os.WriteFile(filepath.Join(dir, "library.dll"), []byte(library), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		cmd := asUsersRunIt(t, "run", program, strconv.Itoa(size))
		cmd.Env = append(cmd.Env, "ILK_CACHE="+t.TempDir())
		if got := string(transcript(t, cmd)); got != "6\n-- standard error --\n-- exit code 0 --\n" {
			t.Errorf("with %d bytes left:\n%s", size, abridge(got))
		}
	}
}

func TestWarmRunLoadsAssembliesWhenAColdOneDoes(t *testing.T) {
	t.Parallel()
	library := readFile(t, testenv.CompileLibrary(t, "testdata/cache/library.cs"))
	client, err := testenv.SDK(t).CompileAgainst("testdata/cache/client.cs", "library", []byte(library))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"launcher.dll":    readFile(t, testenv.Compile(t, "testdata/cache/launcher.cs")),
		"client.dll":      readFile(t, client),
		"library.dll":     library,
		"library.dll.new": readFile(t, testenv.CompileLibrary(t, "testdata/cache/newer/library.cs")),
	}
	run := func(cache, steps string) string {
		dir := t.TempDir()
		for name, data := range files {
			writeFile(t, filepath.Join(dir, name), []byte(data))
		}
		cmd := asUsersRunIt(t, append([]string{"run", filepath.Join(dir, "launcher.dll")}, strings.Fields(steps)...)...)
		cmd.Env = append(cmd.Env, "ILK_CACHE="+cache)
		return strings.ReplaceAll(output(t, cmd), "\n", ", ")
	}
	for steps, want := range map[string]string{
		"call size":         "loaded library, call 6, size 4, ",
		"replace call size": "replace 0, loaded library, call 7, size 8, ",
		"size replace call": "loaded library, size 4, replace 0, call 6, ",
		"delete size call":  "delete 0, size lacks an assembly, call lacks an assembly, ",
		"measure add":       "loaded System.Runtime.Numerics, measure 16, add 2, ",
	} {
		cache := t.TempDir()
		run(cache, "call size add measure")
		for _, cache := range []string{"off", cache, cache} {
			if got := run(cache, steps); got != want {
				t.Errorf("%q with the cache %s gave %q, want %q", steps, cache, got, want)
			}
		}
	}
}
