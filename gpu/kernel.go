package gpu

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"

	"github.com/ilk/ilk/internal/gpulib"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/jit/ptx"
	"github.com/ilk/ilk/internal/types"
)

// Kernel is a method that is ready to run on a device.
type Kernel struct {
	device    *Device
	loaded    loaded
	signature *signature
}

// Dim is the size of a grid in blocks or of a block in threads, or an index into
// one. As a size, a Y or Z of 0 stands for 1.
type Dim struct{ X, Y, Z int }

func dimOf(a [3]int) Dim    { return Dim{a[0], a[1], a[2]} }
func (d Dim) array() [3]int { return [3]int{d.X, d.Y, d.Z} }

// Load compiles the static method with a name like "Namespace.Type.Method", of the
// assembly at a path. Its references are looked for in the framework and beside it.
// What a card cannot do is refused here, on the CPU too.
func (d *Device) Load(ctx context.Context, path, method string) (*Kernel, error) {
	return d.load(ctx, host.File{Path: path}, method)
}

// LoadFS is like Load for a file of fsys, such as an embed.FS.
func (d *Device) LoadFS(ctx context.Context, fsys fs.FS, name, method string) (*Kernel, error) {
	if fsys == nil {
		return nil, fmt.Errorf("cannot load %s from a nil file system", name)
	}
	return d.load(ctx, host.File{FS: fsys, Path: name}, method)
}

func (d *Device) load(ctx context.Context, file host.File, method string) (*Kernel, error) {
	k := &Kernel{device: d}
	err := d.do(ctx, func() (err error) {
		if err = d.drain(ctx); err == nil {
			k.loaded, k.signature, err = d.backend.load(file, host.Options{FrameworkFS: d.framework}, method)
		}
		if err == nil {
			d.kernels[k] = struct{}{}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

// compile makes a module whose one entry is the named kernel.
func compile(program *host.Program, name string) (module *ptx.Module, sig *signature, err error) {
	defer func() { err = detach(err) }()
	defer types.Catch(&err)
	method, err := findKernel(program, name)
	if err != nil {
		return nil, nil, err
	}
	if module, err = ptx.Compile(program.Runtime, []*types.Method{method}, ptx.Options{}); err != nil {
		return nil, nil, err
	}
	sig, err = signatureOf(module.Entries[0])
	return module, sig, err
}

func findKernel(program *host.Program, name string) (found *types.Method, err error) {
	class, member, err := program.FindMember(name)
	if err != nil {
		return nil, err
	}
	for _, m := range class.Methods() {
		if m.Name == member && found != nil {
			return nil, fmt.Errorf("%s is overloaded: give the kernel a name of its own", name)
		} else if m.Name == member {
			found = m
		}
	}
	switch {
	case found == nil:
		return nil, fmt.Errorf("the assembly %s has no method %s", program.Module.Name, name)
	case found.IsOpen():
		return nil, fmt.Errorf("%s is generic: call it from a kernel that names its type arguments", name)
	case !found.IsStatic() || found.Sig().Result != class.Loader().Known.Void:
		return nil, fmt.Errorf("%s is not a kernel: it must be static and return void", found)
	}
	return found, nil
}

// Launch is [Kernel.Start] followed by [Device.Wait].
func (k *Kernel) Launch(ctx context.Context, grid, block Dim, args ...any) error {
	return k.device.do(ctx, func() error {
		if err := k.start(ctx, grid, block, args); err != nil {
			return err
		}
		return k.device.finish(ctx)
	})
}

// Start queues the kernel to run in each thread of a grid of blocks. A grid whose X is 0 runs nothing.
//
// A [*Buffer] stands for a span, pointer or reference. A number stands for any
// primitive or enum that can hold it, and only floats are rounded. A struct or
// array stands for a struct that has the same types at the same offsets.
func (k *Kernel) Start(ctx context.Context, grid, block Dim, args ...any) error {
	return k.device.do(ctx, func() error { return k.start(ctx, grid, block, args) })
}

func (k *Kernel) start(ctx context.Context, grid, block Dim, args []any) error {
	d := k.device
	if _, open := d.kernels[k]; !open {
		return fmt.Errorf("the kernel is closed: %w", ErrClosed)
	}
	blocks, threads, err := checkSizes(grid, block)
	if err != nil {
		return err
	}
	params, err := k.signature.encode(d, args)
	if err != nil || grid.X == 0 {
		return err
	}
	return d.enqueue(ctx, k, func() error { return k.loaded.start(blocks, threads, params) })
}

// checkSizes applies the limits that all cards have.
func checkSizes(grid, block Dim) (blocks, threads [3]int, err error) {
	const maxGridX, maxGridYZ, maxBlockZ, maxThreads = math.MaxInt32, math.MaxUint16, 64, gpulib.MaxBlockThreads
	within := func(size [3]int, x, y, z int) bool {
		return min(size[0], size[1], size[2]) >= 0 && size[0] <= x && size[1] <= y && size[2] <= z
	}
	blocks, threads = [3]int{grid.X, cmp.Or(grid.Y, 1), cmp.Or(grid.Z, 1)}, [3]int{block.X, cmp.Or(block.Y, 1), cmp.Or(block.Z, 1)}
	switch count := threads[0] * threads[1] * threads[2]; {
	case !within(blocks, maxGridX, maxGridYZ, maxGridYZ):
		err = fmt.Errorf("the grid is %v: it can have 0 to %d blocks along X, and 1 to %d along Y and Z", blocks, maxGridX, maxGridYZ)
	case !within(threads, maxThreads, maxThreads, maxBlockZ) || count < 1 || count > maxThreads:
		err = fmt.Errorf("the block is %v: it can have 1 to %d threads, and at most %d along Z", threads, maxThreads, maxBlockZ)
	}
	return blocks, threads, err
}

// Close waits for the kernels that have been started, and releases this one.
func (k *Kernel) Close() error {
	d := k.device
	return d.dispose(func() error {
		if _, open := d.kernels[k]; !open {
			return nil
		}
		delete(d.kernels, k)
		return k.loaded.unload()
	})
}
