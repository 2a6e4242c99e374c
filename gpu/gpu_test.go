package gpu_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ilk/ilk/gpu"
	"github.com/ilk/ilk/internal/gpulib/kerneltest"
	"github.com/ilk/ilk/internal/native"
)

// A rig is an open device in a test, which ends at any error that it does not expect.
type rig struct {
	testing.TB
	ctx    context.Context
	device *gpu.Device
}

func open(t testing.TB, config gpu.Config) rig {
	t.Helper()
	device, err := gpu.Open(config)
	r := rig{t, t.Context(), device}
	r.must(err)
	t.Cleanup(func() { r.must(device.Close()) })
	return r
}

func onCPU(t testing.TB) rig {
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	return open(t, gpu.Config{CPU: true})
}

// everywhere runs a test on the CPU, on the mock driver, and on the first card if there is one.
func everywhere(t *testing.T, test func(rig)) {
	t.Run("cpu", func(t *testing.T) { test(onCPU(t)) })
	t.Run("mock", func(t *testing.T) { test(onMock(t)) })
	if device, err := gpu.Open(gpu.Config{}); err == nil {
		defer device.Close()
		t.Run("card", func(t *testing.T) { test(open(t, gpu.Config{})) })
	}
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func refused(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func (r rig) tryKernel(name string) (*gpu.Kernel, error) {
	return r.device.Load(r.ctx, kerneltest.Compile(r, "testdata/Tests.cs"), "Tests."+name)
}

func (r rig) kernel(name string) *gpu.Kernel {
	r.Helper()
	k, err := r.tryKernel(name)
	r.must(err)
	return k
}

func x(n int) gpu.Dim { return gpu.Dim{X: n} }

func zeros[T any](r rig, n int) *gpu.Buffer[T] {
	r.Helper()
	b, err := gpu.Alloc[T](r.ctx, r.device, n)
	r.must(err)
	return b
}

func upload[T any](r rig, values ...T) *gpu.Buffer[T] {
	r.Helper()
	b := zeros[T](r, len(values))
	r.must(b.Write(r.ctx, 0, values))
	return b
}

func download[T any](r rig, b *gpu.Buffer[T]) []T {
	r.Helper()
	values := make([]T, b.Len())
	r.must(b.Read(r.ctx, 0, values))
	return values
}

func holds[T comparable](r rig, b *gpu.Buffer[T], want ...T) {
	r.Helper()
	if got := download(r, b); !slices.Equal(got, want) {
		r.Errorf("got  %v\nwant %v", got, want)
	}
}

func sequence[T any](n int, item func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = item(i)
	}
	return values
}

func TestBuffers(t *testing.T) {
	everywhere(t, func(r rig) {
		b, other := zeros[int16](r, 5), zeros[int16](r, 5)
		r.must(b.Write(r.ctx, 2, []int16{7, 8}))
		r.must(other.CopyFrom(r.ctx, b))
		r.must(other.CopyFrom(r.ctx, other))
		holds(r, other, 0, 0, 7, 8, 0)
		tail := make([]int16, 2)
		if r.must(b.Read(r.ctx, 3, tail)); tail[0] != 8 {
			r.Errorf("read %v", tail)
		}
		r.must(b.Read(r.ctx, 5, nil))
		holds(r, upload[int16](r))

		refused(r, b.Read(r.ctx, 4, tail), "a buffer of 5 elements has no 2 from index 4 on")
		refused(r, b.Write(r.ctx, -1, tail), "from index -1")
		refused(r, b.CopyFrom(r.ctx, zeros[int16](r, 4)), "of 4 elements to one of 5")
		refused(r, b.CopyFrom(r.ctx, nil), "does not come from Alloc")
		_, err := gpu.Alloc[int16](r.ctx, r.device, -1)
		refused(r, err, "cannot have -1 elements")
		_, err = gpu.Alloc[struct{ Name string }](r.ctx, r.device, 1)
		refused(r, err, "the field Name", "cannot hold a string")
		_, err = gpu.Alloc[int16](r.ctx, r.device, 1<<58)
		refused(r, err, "576460752303423488 bytes")

		r.must(b.Close())
		r.must(b.Close())
		is(r, b.Read(r.ctx, 0, tail), gpu.ErrClosed)
		is(r, other.CopyFrom(r.ctx, b), gpu.ErrClosed)
		r.must(r.device.Close())
		is(r, other.Read(r.ctx, 0, tail), gpu.ErrClosed)
		r.must(other.Close())
	})
}

func TestLoadRefuses(t *testing.T) {
	everywhere(t, func(r rig) {
		for name, want := range map[string][]string{
			"Allocate":  {"Tests:Make(int)", "Tests:Allocate", "IL_"},
			"Missing":   {"has no method Tests.Missing"},
			"No.Method": {"has no type Tests.No"},
			"Returns":   {"must be static and return void"},
			"Generic":   {"is generic"},
			"Twice":     {"is overloaded"},
			"Points":    {"parameter 1", "the field Address"},
		} {
			_, err := r.tryKernel(name)
			refused(r, err, want...)
		}
		_, err := r.device.Load(r.ctx, "testdata/none.dll", "A.B")
		is(r, err, os.ErrNotExist)
		_, err = r.device.LoadFS(r.ctx, os.DirFS("testdata"), "Tests.cs", "A.B")
		refused(r, err, "Tests.cs")
	})
}
