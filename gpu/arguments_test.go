package gpu_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ilk/ilk/gpu"
)

type mixed struct {
	Small  uint8
	Wide   float64
	Colour int16
}

type arrays struct {
	items [3]int16
	_     [2]byte
	three [3]float32
}

func TestArguments(t *testing.T) {
	everywhere(t, func(r rig) {
		echo, results, copied := r.kernel("Echo"), zeros[float64](r, 12), zeros[mixed](r, 1)
		args := []any{true, -128, 'é', uint64(math.MaxUint32), uint64(1 << 63), 0.1, 3, uint8(1), mixed{200, 2.5, -3},
			arrays{items: [3]int16{1, 2, -7}, three: [3]float32{4, 5, 6}}, float32(1), results, upload[byte](r, 1, 2, 0, 0), copied}
		r.must(echo.Launch(r.ctx, x(1), x(1), args...))
		holds(r, results, 1, -128, 'é', math.MaxUint32, 1<<63, float64(float32(0.1)), 3, 1, -7, 6, 0x3F800000, 0x201)
		holds(r, copied, mixed{200, 2.5, -3})

		closed := zeros[float64](r, 12)
		r.must(closed.Close())
		for _, bad := range []struct {
			index int
			value any
			want  string
		}{
			{0, 1, "need a value of bool, not int"},
			{1, 128, "128 does not fit"},
			{1, -129, "-129 does not fit"},
			{1, uint64(1 << 63), "does not fit"},
			{3, -1, "-1 does not fit in uint"},
			{3, 1 << 32, "does not fit"},
			{3, 1.0, "not float64"},
			{5, "1", "not string"},
			{5, nil, "not <nil>"},
			{5, results, "not *gpu.Buffer[float64]"},
			{8, &mixed{}, "cannot hold a *gpu_test.mixed"},
			{8, [3]int64{}, "(24 bytes: int64 in 0-23) is not laid out as Tests+Mixed (24 bytes: uint8 in 0-0, float64 in 8-15, int16 in 16-17)"},
			{11, []float64{1}, "need a buffer of double, not []float64"},
			{11, zeros[int64](r, 12), "is not laid out as double"},
			{11, (*gpu.Buffer[float64])(nil), "does not come from Alloc"},
			{11, closed, "the buffer is closed"},
			{11, zeros[float64](onCPU(r), 12), "on another device"},
			{13, zeros[mixed](r, 0), "not empty"},
		} {
			changed := slices.Clone(args)
			changed[bad.index] = bad.value
			refused(r, echo.Launch(r.ctx, x(1), x(1), changed...), fmt.Sprintf("argument %d of Tests:Echo(", bad.index+1), bad.want)
		}
		refused(r, echo.Launch(r.ctx, x(1), x(1), args[1:]...), "takes 14 arguments, not 13")
	})
}

func TestSizes(t *testing.T) {
	everywhere(t, func(r rig) {
		k := r.kernel("Nothing")
		r.must(k.Launch(r.ctx, x(0), x(1)))
		r.must(k.Launch(r.ctx, x(1), gpu.Dim{X: 4, Y: 4, Z: 64}))
		for _, grid := range []gpu.Dim{x(-1), x(1 << 31), {X: 1, Y: 65536}, {X: 1, Z: -1}} {
			refused(r, k.Launch(r.ctx, grid, x(1)), "the grid is")
		}
		for _, block := range []gpu.Dim{x(0), x(1025), {X: 33, Y: 32}, {X: 1, Z: 65}, {X: -1, Y: -1}} {
			refused(r, k.Launch(r.ctx, x(1), block), "the block is")
		}
		r.must(k.Close())
		r.must(k.Close())
		is(r, k.Launch(r.ctx, x(1), x(1)), gpu.ErrClosed)
	})
}
