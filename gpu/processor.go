package gpu

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ilk/ilk/internal/gpulib/cpu"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/native"
)

// processor is the CPU as a backend. Its queue is a chain of goroutines.
type processor struct {
	life   context.Context
	cancel context.CancelCauseFunc
	// last is closed when the work that was queued last has ended.
	last chan struct{}
}

// guardBytes follow each buffer, so that a pointer that runs off its end soon faults.
const guardBytes = 64 << 10

func openProcessor() (backend, error) {
	if err := native.Supported(); err != nil {
		return nil, err
	}
	p := &processor{last: make(chan struct{})}
	close(p.last)
	p.life, p.cancel = context.WithCancelCause(context.Background())
	return p, nil
}

func (p *processor) name() string      { return "CPU" }
func (p *processor) stop(reason error) { p.cancel(reason) }
func (p *processor) close() error      { return nil }

func (p *processor) enqueue(work func()) {
	previous, done := p.last, make(chan struct{})
	p.last = done
	go func() {
		defer close(done)
		if <-previous; p.life.Err() == nil {
			work()
		}
	}()
}

func (p *processor) wait() error {
	<-p.last
	return context.Cause(p.life)
}

func (p *processor) alloc(bytes int) (memory, error) {
	mapped := native.AlignUp(bytes, native.PageBytes)
	at, err := native.Map(mapped + guardBytes)
	if err == nil {
		if err = native.Guard(at.Add(mapped), guardBytes); err != nil {
			native.Unmap(at, mapped+guardBytes)
		}
	}
	if err != nil {
		return memory{}, fmt.Errorf("allocating %d bytes: %w", bytes, err)
	}
	return memory{uint64(at), bytes}, nil
}

func (p *processor) free(m memory) error {
	native.Unmap(native.Addr(m.address), native.AlignUp(m.bytes, native.PageBytes)+guardBytes)
	return nil
}

func (p *processor) write(to uint64, from []byte) error {
	copy(native.Addr(to).Bytes(len(from)), from)
	return nil
}

func (p *processor) read(to []byte, from uint64) error {
	copy(to, native.Addr(from).Bytes(len(to)))
	return nil
}

func (p *processor) copy(to, from memory) error {
	p.enqueue(func() { copy(native.Addr(to.address).Bytes(to.bytes), native.Addr(from.address).Bytes(from.bytes)) })
	return nil
}

type processorKernel struct {
	*processor
	kernel  *cpu.Kernel
	unwatch func() bool
	failure error
}

func (p *processor) load(file host.File, opts host.Options, method string) (loaded, *signature, error) {
	kernel, err := cpu.Open(file, opts)
	if err != nil {
		return nil, nil, err
	}
	module, sig, err := compile(kernel.Program, method)
	if err == nil {
		err = kernel.Bind(module.Entries[0])
	}
	if err != nil {
		kernel.Close()
		return nil, nil, err
	}
	unwatch := context.AfterFunc(p.life, func() { kernel.Stop(context.Cause(p.life)) })
	return &processorKernel{processor: p, kernel: kernel, unwatch: unwatch}, sig, nil
}

func (k *processorKernel) start(grid, block [3]int, params []byte) error {
	k.enqueue(func() {
		failure, err := k.kernel.Launch(grid, block, params)
		if k.failure = cmp.Or(k.failure, detach(failure)); err != nil {
			k.stop(fmt.Errorf("a kernel crashed: %w", err))
		}
	})
	return nil
}

func (k *processorKernel) takeFailure() (failure, err error) {
	failure, k.failure = k.failure, nil
	return failure, nil
}

func (k *processorKernel) unload() error {
	k.unwatch()
	k.kernel.Close()
	return nil
}
