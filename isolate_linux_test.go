package ilk_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk"
	"github.com/ilk/ilk/internal/testenv"
)

// compare runs two functions by turns, and reports the time of each and their ratio.
func compare(b *testing.B, batch int, isolated func(), peerName string, peer func()) {
	var totals [2]time.Duration
	for b.Loop() {
		for i, f := range [...]func(){isolated, peer} {
			start := time.Now()
			for range batch {
				f()
			}
			totals[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(totals[0])/float64(b.N*batch), "ns/op")
	b.ReportMetric(float64(totals[1])/float64(b.N*batch), "ns/"+peerName)
	b.ReportMetric(float64(totals[0])/float64(totals[1]), "x-"+peerName)
}

// BenchmarkIsolatedStart runs hello world from New to Close.
func BenchmarkIsolatedStart(b *testing.B) {
	hello, cache := testenv.Compile(b, "testdata/Hello.cs"), b.TempDir()
	check := func(output string) {
		if output != "Hello, World!\n" {
			b.Fatalf("got %q", output)
		}
	}
	start := func() {
		var output strings.Builder
		rt := must(ilk.New(ilk.Config{Isolate: true, CacheDir: cache, Stdout: &output}))
		defer rt.Close()
		must(must(rt.Load(hello)).Main(context.Background()))
		check(output.String())
	}
	start()
	dotnet := testenv.DotnetRoot(b) + "/dotnet"
	compare(b, 1, start, "dotnet", func() { check(string(must(exec.Command(dotnet, hello).Output()))) })
}

// BenchmarkIsolatedCall holds a call against a byte that goes to cat and back, over a pair of sockets that block.
func BenchmarkIsolatedCall(b *testing.B) {
	pair := must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	echo, far := exec.Command("cat"), os.NewFile(uintptr(pair[1]), "")
	echo.Stdin, echo.Stdout = far, far
	if err := echo.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { _, _, _ = far.Close(), unix.Close(pair[0]), echo.Wait() }()
	message := []byte{1}
	roundTrip := func() {
		must(unix.Write(pair[0], message))
		must(unix.Read(pair[0], message))
	}

	_, a := open(b, ilk.Config{Isolate: true})
	add, sum := must(ilk.Func[addArgs, int32](a, "Guest.Values.Add")), 0
	for name, call := range map[string]func(){
		"typed":       func() { must(add(context.Background(), addArgs{1, 2})) },
		"cancellable": func() { must(add(b.Context(), addArgs{1, 2})) },
		"by name":     func() { must(0, a.Call(context.Background(), "Guest.Values.Add", &sum, 1, 2)) },
	} {
		b.Run(name, func(b *testing.B) { compare(b, 1000, call, "bare", roundTrip) })
	}
}

// BenchmarkIsolatedCompute runs a loop that allocates, hashes and sorts.
func BenchmarkIsolatedCompute(b *testing.B) {
	work := func(isolate bool) func() {
		compute := must(ilk.Func[int32, int64](openGranted(b, ilk.Config{Isolate: isolate}), "Granted.Compute"))
		run := func() { must(compute(context.Background(), 1_000_000)) }
		for range 10 {
			run()
		}
		return run
	}
	compare(b, 1, work(true), "in-process", work(false))
}
