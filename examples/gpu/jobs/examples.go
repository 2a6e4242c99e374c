package jobs

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ilk/ilk/gpu"
)

// Products are converted to float32 so that Go does not fuse them with a sum, as .NET never does.

const (
	blockThreads = 256
	// maxBlocks fills the largest card several times over. A grid-stride loop does the rest.
	maxBlocks = 8192
	tile      = 16
)

func blocksFor(items, perBlock int) int { return (items + perBlock - 1) / perBlock }

// strided sizes the launch of a grid-stride loop over n items.
func (j *Job) strided(n, perThread int) {
	j.Size = fmt.Sprint(n)
	j.grid, j.block = gpu.Dim{X: min(blocksFor(n, blockThreads*perThread), maxBlocks)}, gpu.Dim{X: blockThreads}
}

// tiled sizes a launch with a thread for each cell.
func (j *Job) tiled(columns, rows int) {
	j.grid, j.block = gpu.Dim{X: blocksFor(columns, tile), Y: blocksFor(rows, tile)}, gpu.Dim{X: tile, Y: tile}
}

func random[T any](n int, seed uint64, next func(*rand.Rand) T) []T {
	values, source := make([]T, n), rand.New(rand.NewPCG(seed, 0))
	for i := range values {
		values[i] = next(source)
	}
	return values
}

func saxpy(j *Job, n int) {
	const a = float32(1.7)
	x, y := random(n, 1, (*rand.Rand).Float32), random(n, 2, (*rand.Rand).Float32)
	result := upload(j, y)
	j.strided(n, 8)
	j.args, j.Bytes = []any{a, upload(j, x), result}, 3*4*n
	expect(j, result, func(i int) float32 { return float32(a*x[i]) + y[i] })
}

func sum(j *Job, n int) {
	values, total := random(n, 1, func(r *rand.Rand) int32 { return int32(r.Uint32()) }), zeros[int64](j, 1)
	j.strided(n, 16)
	j.args, j.Bytes = []any{upload(j, values), total}, 4*n
	var want int64
	for _, v := range values {
		want += int64(v)
	}
	expect(j, total, func(int) int64 { return want })
}

func multiply(j *Job, n int) {
	side := int(math.Cbrt(4 * float64(n)))
	rows, inner, columns := side+1, side+3, side+2
	a, b := random(rows*inner, 1, (*rand.Rand).Float32), random(inner*columns, 2, (*rand.Rand).Float32)
	c := zeros[float32](j, rows*columns)
	j.tiled(columns, rows)
	j.Size, j.args = fmt.Sprintf("%dx%dx%d", rows, inner, columns), []any{upload(j, a), upload(j, b), c, rows, inner, columns}
	expect(j, c, func(i int) (sum float32) {
		row, column := i/columns, i%columns
		for k := range inner {
			sum += float32(a[row*inner+k] * b[k*columns+column])
		}
		return sum
	})
}

func histogram(j *Job, n int) {
	data, counts := random(n, 1, func(r *rand.Rand) byte { return byte(r.Uint32() & r.Uint32()) }), zeros[int32](j, 256)
	j.strided(n, 16)
	j.args = []any{upload(j, data), counts}
	var want [256]int32
	for _, b := range data {
		want[b]++
	}
	expect(j, counts, func(i int) int32 { return want[i] })
}

type view struct {
	Left, Top, Step      float32
	Width, Height, Limit int32
}

func mandelbrot(j *Job, n int) {
	height := int(math.Sqrt(float64(n)/96)) + 1
	width := height*3/2 + 1
	v := view{Left: -2, Top: -1, Step: 2 / float32(height), Width: int32(width), Height: int32(height), Limit: 256}
	turns := zeros[int32](j, width*height)
	j.tiled(width, height)
	j.Size, j.args = fmt.Sprintf("%dx%d", width, height), []any{v, turns}
	expect(j, turns, func(i int) (n int32) {
		re, im := v.Left+float32(float32(i%width)*v.Step), v.Top+float32(float32(i/width)*v.Step)
		for x, y := float32(0), float32(0); n < v.Limit && float32(x*x)+float32(y*y) <= 4; n++ {
			x, y = float32(x*x)-float32(y*y)+re, float32(2*x*y)+im
		}
		return n
	})
}
