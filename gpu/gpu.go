// Package gpu runs kernels that are written in C# or F# on an NVIDIA card, or on
// the CPU, with no CUDA toolkit and no cgo.
//
// A kernel is a static method that returns void and finds its place in the grid
// through the assembly Ilk.Gpu, which "ilk ptx --library" writes. [Open] a
// [Device], load a [Kernel], [Alloc] its buffers and launch it. The CPU refuses
// the kernels that a card refuses, and reports the same faults.
//
// A device does its work in the order of the calls. If a context is done while its
// call waits for that work, the device ends, since a card cannot stop a kernel:
// that call and all later ones return the reason.
//
// Everything here is safe for use by many goroutines.
package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ilk/ilk/internal/host"
)

// Config says which device to open. The zero value is the first card.
type Config struct {
	// CPU runs kernels on the processor, in place of a card.
	CPU bool
	// Card is the card's number, from 0, as CUDA counts them.
	Card int
	// Framework holds the assemblies of Microsoft.NETCore.App 10, or a whole
	// installation. If it is nil they are looked for as the ilk command does.
	Framework fs.FS
}

// A backend is a card or the CPU. It gets one call at a time, except that stop
// can come at any. Work that it has queued precedes whatever it is asked next.
type backend interface {
	name() string
	load(file host.File, opts host.Options, method string) (loaded, *signature, error)
	// alloc gives zeroed memory.
	alloc(bytes int) (memory, error)
	// copy is queued.
	copy(to, from memory) error
	// wait returns when the queue is empty. Nothing can run after an error.
	wait() error
	// stop ends the queued work early, if that can be done.
	stop(reason error)

	// These need an empty queue.
	write(to uint64, from []byte) error
	read(to []byte, from uint64) error
	free(memory) error
	close() error
}

type memory struct {
	address uint64
	bytes   int
}

// loaded is a kernel on a backend. All but start need an empty queue.
type loaded interface {
	start(grid, block [3]int, params []byte) error
	// takeFailure returns, and forgets, the first failure of the launches so far.
	takeFailure() (failure, err error)
	unload() error
}

// Device is a card or the CPU, with the kernels and buffers that are on it.
type Device struct {
	backend   backend
	framework fs.FS
	// life is cancelled, with the reason as its cause, when the device ends.
	life   context.Context
	cancel context.CancelCauseFunc
	// released is closed once Close has done all its work.
	released chan struct{}

	// turn is a lock, held while it is full, on the backend and all that follows.
	turn    chan struct{}
	closed  bool
	kernels map[*Kernel]struct{}
	buffers map[*buffer]struct{}
	queued  int       // launches and copies since the last wait
	started []*Kernel // in that time
	failure error     // that no call has returned yet
	// waiting gets the result of a wait that is under way.
	waiting chan error
}

// maxQueued keeps the driver's queue from filling, which would block a call beyond its context's reach.
const maxQueued = 256

// Open opens a device, which must be closed. With no driver or no such card, the error is [ErrUnavailable].
func Open(config Config) (*Device, error) {
	d := &Device{
		framework: config.Framework, released: make(chan struct{}), turn: make(chan struct{}, 1),
		kernels: map[*Kernel]struct{}{}, buffers: map[*buffer]struct{}{},
	}
	var err error
	if config.CPU {
		d.backend, err = openProcessor()
	} else {
		d.backend, err = openCard(config.Card)
	}
	if err != nil {
		return nil, err
	}
	d.life, d.cancel = context.WithCancelCause(context.Background())
	return d, nil
}

// Name returns the name of the card's model, or "CPU".
func (d *Device) Name() string { return d.backend.name() }

// Wait waits for the kernels that have been started. If any failed, it returns the
// failure of one, such as a [*Fault], and the device goes on.
func (d *Device) Wait(ctx context.Context) error {
	return d.do(ctx, func() error { return d.finish(ctx) })
}

// Close ends the device, stops the calls that wait, and releases its kernels and
// buffers. On a card, a kernel that is still running holds them until it ends.
func (d *Device) Close() error {
	_ = d.end(ErrClosed)
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	if d.closed {
		return nil
	}
	if d.closed = true; d.queued == 0 {
		return d.release()
	}
	waiting := d.beginWait()
	go func() {
		_, _ = <-waiting, d.release() // nobody is left to tell
	}()
	return nil
}

func (d *Device) release() (err error) {
	defer close(d.released)
	for k := range d.kernels {
		err = errors.Join(err, k.loaded.unload())
	}
	for b := range d.buffers {
		err = errors.Join(err, b.free())
	}
	err = errors.Join(err, d.backend.close())
	// After a crash the driver repeats its error, which has been reported.
	if !errors.Is(context.Cause(d.life), ErrClosed) {
		return nil
	}
	return err
}

// end ends the device, unless it has ended, and returns the reason.
func (d *Device) end(reason error) error {
	d.cancel(reason)
	d.backend.stop(reason)
	return context.Cause(d.life)
}

// do runs f in its turn.
func (d *Device) do(ctx context.Context, f func() error) error {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := cmp.Or(context.Cause(d.life), ctx.Err()); err != nil {
		return err
	}
	return f()
}

// enqueue adds to the queue a launch of k or, if that is nil, a copy.
func (d *Device) enqueue(ctx context.Context, k *Kernel, add func() error) error {
	if d.queued >= maxQueued {
		if err := d.drain(ctx); err != nil {
			return err
		}
	}
	if err := add(); err != nil {
		return err
	}
	if d.queued++; k != nil && !slices.Contains(d.started, k) {
		d.started = append(d.started, k)
	}
	return nil
}

func (d *Device) beginWait() chan error {
	if d.waiting == nil {
		result := make(chan error, 1)
		go func() { result <- d.backend.wait() }()
		d.waiting = result
	}
	return d.waiting
}

// drain empties the queue, and keeps a kernel's failure for finish.
func (d *Device) drain(ctx context.Context) (err error) {
	if d.queued == 0 {
		return nil
	}
	select {
	case err = <-d.beginWait():
	case <-ctx.Done():
		return d.end(fmt.Errorf("the device was stopped: %w", ctx.Err()))
	case <-d.life.Done():
		return context.Cause(d.life)
	}
	for i := 0; i < len(d.started) && err == nil; i++ {
		var failure error
		failure, err = d.started[i].loaded.takeFailure()
		d.failure = cmp.Or(d.failure, failure)
	}
	if d.waiting, d.queued, d.started = nil, 0, nil; err != nil {
		return d.end(err)
	}
	return nil
}

// finish is drain for a call that reports failures.
func (d *Device) finish(ctx context.Context) error {
	err := d.drain(ctx)
	if err == nil {
		err, d.failure = d.failure, nil
	}
	return err
}

// dispose runs f with an empty queue, unless the device has ended: then its own Close does the work.
func (d *Device) dispose(f func() error) error {
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	if d.life.Err() != nil {
		return nil
	}
	if err := d.drain(context.Background()); err != nil {
		return err
	}
	return f()
}
