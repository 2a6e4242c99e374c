package ilk_test

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

// serveJSON starts a runtime and makes its first call.
func serveJSON(t testing.TB, config ilk.Config, library string) (*ilk.Runtime, *ilk.Assembly) {
	rt := must(ilk.New(config))
	t.Cleanup(func() { rt.Close() })
	orders := must(rt.Load(library))
	var got string
	if err := orders.Call(t.Context(), "Orders.Double", &got, `{"Item":"tea","Count":2}`); err != nil || got != `{"Item":"tea","Count":4}` {
		t.Errorf("got %s, %v", got, err)
	}
	return rt, orders
}

func ordersPath(t testing.TB) string {
	guestPath(t)
	return testenv.CompileLibrary(t, "testdata/Orders.cs")
}

func TestRuntimesShareCompiledCode(t *testing.T) {
	library, dir := ordersPath(t), t.TempDir()
	compiledBy := func(config ilk.Config) (methods int) {
		rt, orders := serveJSON(t, config, library)
		defer rt.Close()
		if err := orders.Call(t.Context(), "Orders.Compiled", &methods); err != nil {
			t.Fatal(err)
		}
		return methods
	}
	cold := compiledBy(ilk.Config{CacheDir: dir})
	if files, _ := filepath.Glob(filepath.Join(dir, "code", "*")); len(files) == 0 {
		t.Error("nothing was written")
	}
	if warm := compiledBy(ilk.Config{CacheDir: dir}); warm > cold/10 {
		t.Errorf("from a folder, %d of %d methods were compiled again", warm, cold)
	}

	// The first stays open, and the rest start at once, from another copy of the framework.
	serveJSON(t, ilk.Config{}, library)
	var tenants sync.WaitGroup
	for range 4 {
		tenants.Go(func() {
			if warm := compiledBy(ilk.Config{Framework: os.DirFS(testenv.Framework(t))}); warm > cold/10 {
				t.Errorf("from memory, %d of %d methods were compiled again", warm, cold)
			}
		})
	}
	tenants.Wait()
}

// BenchmarkSecondRuntime times a new runtime to its first JSON call, and counts the memory that it adds to the process.
func BenchmarkSecondRuntime(b *testing.B) {
	library := ordersPath(b)
	serveJSON(b, ilk.Config{}, library)
	serveJSON(b, ilk.Config{}, library)
	before := residentMiB()
	for b.Loop() {
		serveJSON(b, ilk.Config{}, library)
	}
	b.ReportMetric((residentMiB()-before)/float64(b.N), "MiB/op")
}

// BenchmarkTenants reports the memory of the whole process while it holds 200 runtimes that have each served JSON.
func BenchmarkTenants(b *testing.B) {
	library := ordersPath(b)
	for b.Loop() {
		tenants := make([]*ilk.Runtime, 200)
		for i := range tenants {
			tenants[i], _ = serveJSON(b, ilk.Config{Timeout: time.Minute, MaxMemory: 128 << 20}, library)
		}
		b.ReportMetric(residentMiB(), "MiB")
		for _, rt := range tenants {
			rt.Close()
		}
	}
}

// residentMiB counts a page that is mapped many times only once.
func residentMiB() float64 {
	debug.FreeOSMemory()
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/smaps_rollup"))), "\nPss:")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}
