package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/ilk/ilk/internal/native"
)

// Buffer is an array in a device's memory. It is the argument for a Span<T>,
// ReadOnlySpan<T>, T* or ref T whose T has the same layout.
type Buffer[T any] struct{ raw buffer }

type buffer struct {
	memory
	device  *Device
	element reflect.Type
	length  int
}

// anyBuffer is a *Buffer of any type.
type anyBuffer interface{ untyped() *buffer }

func (b *Buffer[T]) untyped() *buffer {
	if b == nil {
		return nil
	}
	return &b.raw
}

// Alloc makes a buffer of n zeros. T is a number or a bool, or an array or struct of such.
func Alloc[T any](ctx context.Context, d *Device, n int) (*Buffer[T], error) {
	element := reflect.TypeFor[T]()
	if _, err := layoutOfGo(element); err != nil {
		return nil, err
	}
	size := int(element.Size())
	if n < 0 || n > math.MaxInt/2/max(size, 1) {
		return nil, fmt.Errorf("a buffer cannot have %d elements", n)
	}
	b := &Buffer[T]{buffer{device: d, element: element, length: n}}
	err := d.do(ctx, func() (err error) {
		if err = d.drain(ctx); err == nil && n*size > 0 {
			b.raw.memory, err = d.backend.alloc(n * size)
		}
		if err == nil {
			d.buffers[&b.raw] = struct{}{}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.raw.length }

// Write copies values to the elements from start on. It first does what [Device.Wait] does.
func (b *Buffer[T]) Write(ctx context.Context, start int, values []T) error {
	return b.raw.transfer(ctx, start, len(values), func(address uint64) error {
		return b.raw.device.backend.write(address, native.BytesOfSlice(values))
	})
}

// Read fills values with the elements from start on. It first does what [Device.Wait] does.
func (b *Buffer[T]) Read(ctx context.Context, start int, values []T) error {
	return b.raw.transfer(ctx, start, len(values), func(address uint64) error {
		return b.raw.device.backend.read(native.BytesOfSlice(values), address)
	})
}

func (b *buffer) transfer(ctx context.Context, start, count int, move func(address uint64) error) error {
	if start < 0 || start > b.length-count {
		return fmt.Errorf("a buffer of %d elements has no %d from index %d on", b.length, count, start)
	}
	d := b.device
	return d.do(ctx, func() error {
		if err := b.usableOn(d); err != nil {
			return err
		}
		if err := d.finish(ctx); err != nil || count == 0 || b.bytes == 0 {
			return err
		}
		return move(b.address + uint64(start)*uint64(b.element.Size()))
	})
}

// CopyFrom copies a buffer of the same length and device. Like [Kernel.Start], it does not wait.
func (b *Buffer[T]) CopyFrom(ctx context.Context, source *Buffer[T]) error {
	d, to, from := b.raw.device, &b.raw, source.untyped()
	return d.do(ctx, func() error {
		if err := cmp.Or(to.usableOn(d), from.usableOn(d)); err != nil {
			return err
		}
		if to.length != from.length {
			return fmt.Errorf("cannot copy a buffer of %d elements to one of %d", from.length, to.length)
		}
		if to == from || to.bytes == 0 {
			return nil
		}
		return d.enqueue(ctx, nil, func() error { return d.backend.copy(to.memory, from.memory) })
	})
}

// Close waits for the kernels that have been started, and releases the buffer.
func (b *Buffer[T]) Close() error {
	d := b.raw.device
	return d.dispose(func() error {
		if _, open := d.buffers[&b.raw]; !open {
			return nil
		}
		delete(d.buffers, &b.raw)
		return b.raw.free()
	})
}

func (b *buffer) free() error {
	if b.bytes == 0 {
		return nil
	}
	return b.device.backend.free(b.memory)
}

func (b *buffer) usableOn(d *Device) error {
	switch _, open := d.buffers[b]; {
	case b == nil || b.device == nil:
		return errors.New("the buffer does not come from Alloc")
	case b.device != d:
		return errors.New("the buffer is on another device")
	case !open:
		return fmt.Errorf("the buffer is closed: %w", ErrClosed)
	}
	return nil
}
