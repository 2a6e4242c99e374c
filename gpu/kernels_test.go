package gpu_test

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/ilk/ilk/examples/gpu/jobs"
	"github.com/ilk/ilk/gpu"
	"github.com/ilk/ilk/internal/gpulib/kerneltest"
)

func TestExamples(t *testing.T) {
	assembly := kerneltest.Compile(t, "../examples/gpu/Kernels.cs")
	everywhere(t, func(r rig) {
		for _, example := range jobs.All {
			kernel, err := r.device.Load(r.ctx, assembly, "Kernels."+example.Name)
			r.must(err)
			for _, n := range []int{0, 1, 255, 4096, 10_007} {
				job, err := example.Prepare(r.ctx, r.device, kernel, n)
				r.must(err)
				if err := job.Check(); err != nil {
					r.Errorf("%s at size %s: %v", example.Name, job.Size, err)
				}
				r.must(job.Close())
			}
		}
	})
}

func TestFSharp(t *testing.T) {
	assembly := kerneltest.Compile(t, "testdata/Reverse.fs")
	everywhere(t, func(r rig) {
		kernel, err := r.device.Load(r.ctx, assembly, "Reverse.blocks")
		r.must(err)
		values, total := upload[float64](r, 1, 2, 3, 4, 5, 6), zeros[float64](r, 1)
		r.must(kernel.Launch(r.ctx, x(2), x(3), values, total))
		holds(r, values, 3, 2, 1, 6, 5, 4)
		holds(r, total, 21)
	})
}

func TestIndices(t *testing.T) {
	everywhere(t, func(r rig) {
		const threads, blocks = 5 * 3 * 4, 37 * 2 * 3
		places := zeros[[8]int32](r, threads*blocks)
		r.must(r.kernel("Places").Launch(r.ctx, gpu.Dim{X: 37, Y: 2, Z: 3}, gpu.Dim{X: 5, Y: 3, Z: 4}, places))
		for i, got := range download(r, places) {
			thread, block := int32(i%threads), int32(i/threads)
			if want := [8]int32{thread % 5, thread / 5 % 3, thread / 15, block % 37, block / 37 % 2, block / 74, thread % 32, 12}; got != want {
				r.Fatalf("thread %d is at %v, want %v", i, got, want)
			}
		}
	})
}

func TestBigGrid(t *testing.T) {
	r := onCPU(t)
	count, kernel := zeros[int64](r, 1), r.kernel("Count")
	r.must(kernel.Launch(r.ctx, x(3_000_001), x(1), count))
	r.must(kernel.Launch(r.ctx, gpu.Dim{X: 1, Y: 65535, Z: 2}, x(3), count))
	holds(r, count, 3_000_001+65535*6)
}

func TestBarriers(t *testing.T) {
	everywhere(t, func(r rig) {
		const blocks, turns = 3, 3
		kernel := r.kernel("Rotations")
		for _, size := range [][2]int{{1, 1}, {70, 70}, {1024, 1024}, {100, 37}} {
			threads, live := size[0], size[1]
			values := upload(r, sequence(blocks*threads, func(i int) int32 { return int32(i) })...)
			r.must(kernel.Launch(r.ctx, x(blocks), x(threads), values, live, turns))
			holds(r, values, sequence(blocks*threads, func(i int) int32 {
				if own := i % threads; own < live {
					i += (own+turns)%live - own
				}
				return int32(i)
			})...)
		}
	})
}

func TestEachSiteHasItsOwnSharedMemory(t *testing.T) {
	everywhere(t, func(r rig) {
		results := zeros[int32](r, 5)
		r.must(r.kernel("Areas").Launch(r.ctx, x(1), x(1), results))
		holds(r, results, 1, 2, 3, 4, 4)
	})
}

func TestShuffles(t *testing.T) {
	type shuffled struct {
		Up   int64
		Down float64
		Lane int32
		Xor  float32
	}
	everywhere(t, func(r rig) {
		kernel, results := r.kernel("Shuffles"), zeros[shuffled](r, 128)
		for _, by := range []int{0, 5, 31, 35} {
			r.must(kernel.Launch(r.ctx, x(2), x(64), results, by))
			holds(r, results, sequence(128, func(i int) shuffled {
				from := func(other int) int {
					if other>>5 != i>>5 {
						return i
					}
					return other
				}
				up := int64(from(i - by%32))
				return shuffled{up<<32 - up, float64(from(i+by%32)) / 3, int32(i&^31 + by%32), float32(i^(by%32)) + 0.5}
			})...)
		}
	})
}

func TestAtomics(t *testing.T) {
	everywhere(t, func(r rig) {
		const n = 27 * 37 // 0 to n-1 have the exclusive or n
		before := []int32{0, 0, 0, -1, 0, 0, 0, 0, 0, 0}
		after := []int32{n, 6 - n, n - 6, -256, 255, n, 1, n - 1, 1, n - 1}
		widen := func(values []int32) []int64 {
			return sequence(len(values), func(i int) int64 { return int64(values[i]) << 32 })
		}
		ints, longs := upload(r, before...), upload(r, widen(before)...)
		floats, doubles, tickets := zeros[float32](r, 7), zeros[float64](r, 7), zeros[int32](r, n)
		r.must(r.kernel("Atomics").Launch(r.ctx, x(27), x(37), ints, longs, floats, doubles, tickets))
		holds(r, ints, after...)
		holds(r, longs, widen(after)...)
		holds(r, tickets, slices.Repeat([]int32{1}, n)...)
		singles := download(r, floats)
		for _, got := range [][]float64{download(r, doubles), sequence(7, func(i int) float64 { return float64(singles[i]) })} {
			if want := []float64{n, n * (n - 1) / 2, 1, n - 1, 1, n - 1}; !slices.Equal(got[:6], want) || !math.IsNaN(got[6]) {
				r.Errorf("got %v, want %v and NaN", got, want)
			}
		}
	})
}

func TestRecursion(t *testing.T) {
	everywhere(t, func(r rig) {
		n := upload[int32](r, 10)
		r.must(r.kernel("Recurse").Launch(r.ctx, x(1), x(1), n))
		holds(r, n, 55)
	})
}

func TestManyGoroutines(t *testing.T) {
	everywhere(t, func(r rig) {
		count, kernel := zeros[int64](r, 1), r.kernel("Count")
		var group sync.WaitGroup
		for _, launch := range []func(context.Context, gpu.Dim, gpu.Dim, ...any) error{kernel.Start, kernel.Start, kernel.Launch} {
			group.Go(func() {
				for range 300 {
					if err := launch(r.ctx, x(2), x(2), count); err != nil {
						r.Error(err)
					}
				}
			})
		}
		group.Wait()
		holds(r, count, 3*300*4)
	})
}

// BenchmarkCPU gives the cost of one thread that does nothing, and of one thread's wait at a barrier.
func BenchmarkCPU(b *testing.B) {
	const threads, barriers = 256, 100
	for name, args := range map[string][]any{"Nothing": nil, "Barriers": {barriers}} {
		b.Run(name, func(b *testing.B) {
			r := onCPU(b)
			kernel, perBlock := r.kernel(name), threads
			if args != nil {
				perBlock *= barriers
			}
			r.must(kernel.Launch(r.ctx, x(1), x(threads), args...))
			b.ResetTimer()
			r.must(kernel.Launch(r.ctx, x(b.N/perBlock), x(threads), args...))
		})
	}
}
