package gpu_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/ilk/ilk/gpu"
)

func TestUnavailable(t *testing.T) {
	for want, arrange := range map[string]func(*testing.T, *mock){
		"cannot load NVIDIA's driver: libnone.so.1":     func(t *testing.T, _ *mock) { gpu.UseDriver(t, "libnone.so.1") },
		"driver is too old":                             func(t *testing.T, _ *mock) { gpu.UseDriver(t, "libc.so.6") },
		"NVIDIA's driver finds no card":                 func(_ *testing.T, m *mock) { m.cards = 0 },
		"there is no card 1: NVIDIA's driver finds 1":   func(_ *testing.T, m *mock) { m.cards = 1 },
		"Mock 1 has compute capability 6.1":             func(_ *testing.T, m *mock) { m.major = 6 },
		"starting NVIDIA's driver: CUDA error 803":      func(_ *testing.T, m *mock) { m.fail("cuInit", 803) },
		"opening Mock 1: it went wrong (CUDA_ERROR_OUT": func(_ *testing.T, m *mock) { m.fail("cuDevicePrimaryCtxRetain", 2) },
	} {
		t.Run("", func(t *testing.T) {
			arrange(t, installMock(t))
			_, err := gpu.Open(gpu.Config{Card: 1})
			is(t, err, gpu.ErrUnavailable)
			refused(t, err, want)
		})
	}
}

func TestDriverErrorsLeaveTheDeviceUsable(t *testing.T) {
	m := installMock(t)
	r := open(t, gpu.Config{Card: 1})
	if r.device.Name() != "Mock 1" {
		t.Errorf("the name is %q", r.device.Name())
	}
	m.fail("cuModuleLoadDataEx", 218)
	_, err := r.tryKernel("Count")
	refused(t, err, "loading Tests.Count: it went wrong (CUDA_ERROR_INVALID_PTX)\nline 7; error : the log")
	m.fail("cuModuleGetFunction", 500)
	_, err = r.tryKernel("Count")
	refused(t, err, "loading Tests.Count: CUDA error 500")
	m.fail("cuMemsetD8_v2", 2)
	_, err = gpu.Alloc[int64](r.ctx, r.device, 1)
	refused(t, err, "allocating 8 bytes")
	if m.allocations() != 0 {
		t.Errorf("the failures left %d allocations", m.allocations())
	}

	m.fail("cuLaunchKernel", 701)
	m.maxThreads = 512
	kernel, count := r.kernel("Count"), zeros[int64](r, 1)
	refused(t, kernel.Launch(r.ctx, x(1), x(1), count), "launching a kernel: CUDA error 701")
	m.fail("", 0)
	refused(t, kernel.Launch(r.ctx, x(1), x(513), count), "has registers for 512 threads")
	r.must(kernel.Launch(r.ctx, x(1), x(512), count))
	holds(r, count, 512)
}

func TestStartDoesNotWait(t *testing.T) {
	m := installMock(t)
	r := open(t, gpu.Config{})
	kernel, count := r.kernel("Count"), zeros[int64](r, 1)
	for range 20 {
		r.must(kernel.Start(r.ctx, x(1), x(1), count))
	}
	if holds(r, count, 20); m.waits != 1 {
		t.Errorf("waited %d times", m.waits)
	}
}

func TestStackOfARecursiveKernel(t *testing.T) {
	m := installMock(t)
	r := open(t, gpu.Config{})
	if r.kernel("Count"); m.stackBytes != 1024 {
		t.Errorf("the stack became %d bytes", m.stackBytes)
	}
	r.kernel("Recurse")
	if r.kernel("Recurse"); m.stackBytes <= 1024 {
		t.Error("the stack did not grow")
	}
}

func TestCancelledLaunchKeepsItsMemoryUntilItEnds(t *testing.T) {
	m := installMock(t)
	r := open(t, gpu.Config{})
	kernel, count := r.kernel("Count"), zeros[int64](r, 1)
	ctx, cancel := context.WithCancel(r.ctx)
	m.held = 1
	go func() {
		for atomic.LoadInt64(&m.waits) == 0 {
			runtime.Gosched()
		}
		cancel()
	}()
	is(t, kernel.Launch(ctx, x(1), x(1), count), context.Canceled)
	is(t, r.device.Wait(r.ctx), context.Canceled)
	r.must(count.Close())
	r.must(r.device.Close())
	if m.allocations() != 2 {
		t.Errorf("a running kernel has %d allocations left", m.allocations())
	}
	atomic.StoreInt64(&m.held, 0)
	r.device.AwaitRelease()
}
