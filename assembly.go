package ilk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/host"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// Assembly is an assembly in a runtime.
type Assembly struct {
	rt      *Runtime
	program *host.Program
}

// Load loads the assembly at a path. Its references are looked for in the
// framework, among the assemblies already loaded, and beside it. A path with no
// folder may be the name of one of the framework's assemblies.
func (rt *Runtime) Load(path string) (*Assembly, error) {
	return rt.load(func() (*host.Program, error) { return rt.host.Load(host.File{Path: path}) })
}

// LoadFS is like Load for a file of fsys, such as an embed.FS.
func (rt *Runtime) LoadFS(fsys fs.FS, name string) (*Assembly, error) {
	if fsys == nil {
		return nil, fmt.Errorf("cannot load %s from a nil file system", name)
	}
	return rt.load(func() (*host.Program, error) { return rt.host.Load(host.File{FS: fsys, Path: name}) })
}

// LoadBytes is like Load for a copy of data.
func (rt *Runtime) LoadBytes(data []byte) (*Assembly, error) {
	return rt.load(func() (*host.Program, error) { return rt.host.LoadBytes(data) })
}

func (rt *Runtime) load(open func() (*host.Program, error)) (*Assembly, error) {
	a := &Assembly{rt: rt}
	err := rt.inspect(func() (err error) {
		a.program, err = open()
		return err
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// inspect runs f, which may load types but runs no guest code.
func (rt *Runtime) inspect(f func() error) (err error) {
	ended := rt.vm.WhileAlive(func() {
		defer types.Catch(&err)
		err = f()
	})
	if ended != nil {
		return publicError(ended)
	}
	return err
}

// Main runs the assembly as a program and returns its exit code. As with a
// process, the runtime ends with it.
func (a *Assembly) Main(ctx context.Context, args ...string) (int, error) {
	ran := false
	err := a.rt.call(ctx, func(t *vm.Thread) error {
		main, err := a.program.EntryPoint()
		if ran = err == nil; ran {
			t.Abort(a.program.RunMain(t, main, args))
		}
		return err
	})
	if exit, ok := errors.AsType[*ExitError](err); ok && ran {
		return exit.Code, nil
	}
	return 0, err
}

// Call calls the public static method with a name like "Namespace.Type.Method",
// and stores what it returns in the value that result points to. A nil result
// drops it. A Task is awaited first.
//
// Numbers, bools and strings cross as themselves, slices as arrays or lists,
// structs as structs or classes by field name, functions as delegates, and
// anything of the guest's as an [*Object]. All but the last two are copied.
// The overload is the one that fits the arguments best.
func (a *Assembly) Call(ctx context.Context, name string, result any, args ...any) error {
	return a.rt.call(ctx, func(t *vm.Thread) error {
		class, method, err := a.program.FindMember(name)
		if err != nil {
			return err
		}
		return a.rt.callBest(t, class, method, 0, result, args)
	})
}

// New makes an object of the type with a name like "Namespace.Type" or "Namespace.Outer+Inner".
func (a *Assembly) New(ctx context.Context, typeName string, args ...any) (*Object, error) {
	var o *Object
	err := a.rt.call(ctx, func(t *vm.Thread) error {
		class, err := a.program.FindType(typeName)
		if err != nil {
			return err
		}
		if !isRecord(class) {
			return fmt.Errorf("cannot make an object of the type %s", class)
		}
		var constructor *types.Method
		var cells []abi.Object
		if len(args) > 0 || !class.IsValueType() || class.DefaultConstructor() != nil {
			if constructor, cells, err = (converter{rt: a.rt, Thread: t}).resolve(class, ".ctor", false, args); err != nil {
				return err
			}
		}
		made := t.New(class) // only now, or its finalizer would run although the arguments were refused
		if t.Keep(&made); constructor != nil {
			apply(t, constructor, made, cells...)
		}
		o = a.rt.newObject(t, made)
		return nil
	})
	return o, err
}
