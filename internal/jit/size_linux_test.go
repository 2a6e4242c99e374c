package jit_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/ilasm"
	"github.com/ilk/ilk/internal/jit"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A shape is a method made by repeating each of some pieces of IL, in which # is the
// number of the repetition and ~ counts down. A piece that has neither stands once.
type shape struct {
	name   string
	most   int // repetitions that the assembler and the importer allow
	pieces []string
}

const (
	tryBody  = "ldloc s call int32 F(int32) stloc s "
	eachElem = "ldloc s ldarg a ldloc i ldelem.i4 add stloc s "
)

var shapes = []shape{
	{"straight", 10000, []string{"ldloc s ldarg n mul ldc.i4 # xor stloc s ldarg a ldc.i4 # ldloc s stelem.i4"}},
	{"calls", 10000, []string{"ldloc s ldc.i4 # add call int32 Small(int32) stloc s"}},
	{"objects", 10000, []string{"ldc.i4.2 newarr int32 dup ldc.i4.0 ldc.i4 # stelem.i4 ldc.i4.0 ldelem.i4 ldloc s xor stloc s"}},
	{"branches", 10000, []string{"ldloc s ldc.i4 # bne.un L# " + tryBody + "L#:"}},
	{"exits", 10000, []string{"ldloc s ldc.i4 # add stloc s ldarg n ldc.i4 # beq End"}},
	{"switch", 10000, []string{"ldarg n switch (", "L#,", "End) br End", "L#: ldc.i4 # stloc s br End"}},
	{"interpreter", 10000, []string{"Top: ldarg a ldloc i dup ldc.i4.1 add stloc i ldelem.i4 switch (", "L#,", "End) br End", "L#: ldloc s ldc.i4 # xor stloc s br Top"}},
	{"loops", 10000, []string{"ldc.i4.0 stloc i br T# L#: " + eachElem + "ldloc i ldc.i4.1 add stloc i T#: ldloc i ldarg n blt L#"}},
	{"nest", 10000, []string{"L#: ldloc s ldc.i4 # xor stloc s", "ldloc i ldc.i4.1 add dup stloc i ldarg n blt L~"}},
	{"ifs", 10000, []string{"ldloc s ldc.i4 # beq L# " + tryBody, "L~: ldloc s ldc.i4.1 add stloc s"}},
	{"locals", 10000, []string{".locals init (int32 v#) ldc.i4 # call int32 F(int32) stloc v#", "ldloc s ldloc v# add stloc s"}},
	{"references", 10000, []string{".locals init (int32[] v#) ldarg n newarr int32 stloc v#", "ldloc s ldloc v# ldc.i4.0 ldelem.i4 add stloc s"}},
	{"locals-in-loops", 10000, []string{".locals init (int32 v#) L#: ldloc v# ldc.i4.1 add dup stloc v# ldarg n blt L#", "ldloc s ldloc v# add stloc s"}},
	{"catches", 1000, []string{".try { " + tryBody + "leave L# } catch [mscorlib]System.Exception { pop leave L# } L#:"}},
	{"finallies", 1000, []string{".try { " + tryBody + "leave L# } finally { " + tryBody + "endfinally } L#:"}},
	{"nested-tries", 100, []string{".try { ldc.i4 # call int32 F(int32) pop", "leave L# } finally { " + tryBody + "endfinally } L#:"}},
}

func (s shape) text(n int) string {
	var b strings.Builder
	b.WriteString(`.assembly extern mscorlib {}
		.assembly shape {}
		.method static int32 F(int32 x) noinlining { ldarg x ret }
		.method static int32 Small(int32 x) { ldarg x ldc.i4.0 blt Z ldarg x ret Z: ldc.i4.0 ret }
		.method static int32 Large(int32[] a, int32 n) { .locals init (int32 s, int32 i) ldarg n stloc s
	`)
	for _, piece := range s.pieces {
		for i := range n {
			fmt.Fprintln(&b, strings.NewReplacer("#", fmt.Sprint(i), "~", fmt.Sprint(n-1-i)).Replace(piece))
			if !strings.ContainsAny(piece, "#~") {
				break
			}
		}
	}
	return b.String() + "End: ldloc s ret }"
}

// load returns the shape's method, at n repetitions.
func (s shape) load(t testing.TB, n int, config vm.JITConfig) (*vm.Runtime, *types.Method) {
	image, err := ilasm.Assemble("shape.il", []byte(s.text(n)))
	if err != nil {
		t.Fatal(err)
	}
	file := host.File{FS: fstest.MapFS{"shape.dll": {Data: image}}, Path: "shape.dll"}
	p, err := host.Open(file, host.Options{Framework: host.Builtin, JIT: config})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p.Runtime, p.Module.Method(metadata.MakeToken(metadata.TableMethodDef, 3), types.Context{})
}

func compile(t testing.TB, rt *vm.Runtime, m *types.Method, tier jit.Tier) *codeinfo.Code {
	code, err := rt.Compile(m, tier)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestLargeMethodsPassTheVerifiers(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			rt, m := s.load(t, 100, vm.JITConfig{Verify: true})
			compile(t, rt, m, jit.Baseline)
			compile(t, rt, m, jit.Optimized)
		})
	}
}

// Only code that counts the turns of its loops has frame states.
func TestTooLargeMethodsDoNotCount(t *testing.T) {
	for name, sizes := range map[string][2]int{"loops": {1000, 4000}, "nest": {900, 1100}, "locals-in-loops": {900, 1100}} {
		s := shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })]
		for i, n := range sizes {
			rt, m := s.load(t, n, vm.JITConfig{})
			if counts := len(compile(t, rt, m, jit.Baseline).States) > 0; counts != (i == 0) {
				t.Errorf("%d %s: counts is %v", n, name, counts)
			}
		}
	}
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}

// BenchmarkGrowth gives the least processor time that each shape takes to compile, and
// as "times" its ratio to that at a tenth of the size. What stays in the baseline tier is not optimized.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		for tier, name := range []string{jit.Baseline: "baseline", jit.Optimized: "opt"} {
			var smaller time.Duration
			for n := 8; n <= s.most; n *= 10 {
				b.Run(fmt.Sprint(s.name, "/", name, "/", n), func(b *testing.B) {
					rt, m := s.load(b, n, vm.JITConfig{})
					if jit.Tier(tier) == jit.Optimized && importer.TooLarge(rt.Body(m)) {
						b.Skip("stays in the baseline tier")
					}
					runtime.LockOSThread()
					defer runtime.UnlockOSThread()
					least := time.Hour
					for b.Loop() {
						start := threadTime()
						compile(b, rt, m, jit.Tier(tier))
						least = min(least, threadTime()-start)
					}
					if b.ReportMetric(float64(least), "ns/op"); smaller != 0 {
						b.ReportMetric(float64(least)/float64(smaller), "times")
					}
					smaller = least
				})
			}
		}
	}
}
