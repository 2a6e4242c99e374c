// Package jobs has the Go half of each example in Kernels.cs: its data, its
// launch, and the same computation in plain Go.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ilk/ilk/gpu"
)

// An Example is a kernel of the class Kernels.
type Example struct {
	Name    string
	prepare func(j *Job, n int)
}

// All lists the examples.
var All = []Example{{"Saxpy", saxpy}, {"Sum", sum}, {"Multiply", multiply}, {"Histogram", histogram}, {"Mandelbrot", mandelbrot}}

// A Job is an example with its data on a device. It must be closed.
type Job struct {
	// Size describes the data.
	Size string
	// Bytes is the traffic to memory of one launch, if that is what limits it.
	Bytes int

	ctx    context.Context
	device *gpu.Device
	err    error // the first in preparing
	owned  []io.Closer

	kernel      *gpu.Kernel
	grid, block gpu.Dim
	args        []any
	compare     func() error
}

// Prepare makes data whose work is in proportion to n, for the example's kernel.
func (e Example) Prepare(ctx context.Context, device *gpu.Device, kernel *gpu.Kernel, n int) (*Job, error) {
	j := &Job{ctx: ctx, device: device, kernel: kernel}
	if e.prepare(j, n); j.err != nil {
		return nil, errors.Join(j.err, j.Close())
	}
	return j, nil
}

// Start queues a launch.
func (j *Job) Start() error { return j.kernel.Start(j.ctx, j.grid, j.block, j.args...) }

// Check makes the job's first launch, and fails unless every result is exactly Go's.
func (j *Job) Check() error {
	if err := j.Start(); err != nil {
		return err
	}
	return j.compare()
}

// Close releases the data.
func (j *Job) Close() (err error) {
	for _, buffer := range j.owned {
		err = errors.Join(err, buffer.Close())
	}
	return err
}

// zeros and upload do nothing once the job has an error.
func zeros[T any](j *Job, n int) (buffer *gpu.Buffer[T]) {
	if j.err == nil {
		if buffer, j.err = gpu.Alloc[T](j.ctx, j.device, n); j.err == nil {
			j.owned = append(j.owned, buffer)
		}
	}
	return buffer
}

func upload[T any](j *Job, values []T) *gpu.Buffer[T] {
	buffer := zeros[T](j, len(values))
	if j.err == nil {
		j.err = buffer.Write(j.ctx, 0, values)
	}
	return buffer
}

// expect says what the first launch must leave in a buffer.
func expect[T comparable](j *Job, buffer *gpu.Buffer[T], want func(i int) T) {
	j.compare = func() error {
		got := make([]T, buffer.Len())
		if err := buffer.Read(j.ctx, 0, got); err != nil {
			return err
		}
		for i := range got {
			if got[i] != want(i) {
				return fmt.Errorf("result %d is %v, and Go's is %v", i, got[i], want(i))
			}
		}
		return nil
	}
}
