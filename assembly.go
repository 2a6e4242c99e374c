package ilk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/ilk/ilk/internal/engine"
)

// Assembly is an assembly in a runtime.
type Assembly struct {
	rt     *Runtime
	number int
}

// Load loads the assembly at a path, with its deps.json, runtimeconfig.json and PDB. Its
// references are looked for in the framework, among the assemblies already loaded, and
// beside it. A path with no folder may be the name of one of the framework's assemblies.
//
// The assembly and those that it refers to are copied, so their files may then change.
// Loading the same contents again gives the same Assembly.
func (rt *Runtime) Load(path string) (*Assembly, error) { return rt.loadFile(nil, path) }

// LoadFS is like Load for a file of fsys, such as an embed.FS.
func (rt *Runtime) LoadFS(fsys fs.FS, name string) (*Assembly, error) {
	if fsys == nil {
		return nil, fmt.Errorf("cannot load %s from a nil file system", name)
	}
	return rt.loadFile(fsys, name)
}

// LoadBytes is like Load for a copy of data.
func (rt *Runtime) LoadBytes(data []byte) (*Assembly, error) {
	return rt.load(engine.Source{Data: data})
}

func (rt *Runtime) loadFile(fsys fs.FS, path string) (*Assembly, error) {
	if path == "" {
		return nil, errors.New("cannot load an assembly from an empty path")
	}
	return rt.load(engine.Source{FS: fsys, Path: path})
}

func (rt *Runtime) load(source engine.Source) (*Assembly, error) {
	number, err := rt.engine.Load(source)
	if err != nil {
		return nil, rt.publicError(err)
	}
	a, _ := rt.assemblies.LoadOrStore(number, &Assembly{rt, number})
	return a.(*Assembly), nil
}

// Main runs the assembly as a program and returns its exit code. As with a
// process, the runtime ends with it, also if it is cancelled.
func (a *Assembly) Main(ctx context.Context, args ...string) (int, error) {
	code, err := a.rt.engine.Main(ctx, a.number, args)
	return code, a.rt.publicError(err)
}
