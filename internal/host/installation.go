package host

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// A Framework is where the class library is, for a runtime that is to read it from a file system.
type Framework struct {
	// FS is nil for the built-in core. It holds the whole installation, if the library is part of one.
	FS  fs.FS
	Dir string
}

// FindFramework returns the one that New would choose.
func FindFramework(opts Options) (Framework, error) {
	h := new(Host)
	switch err := h.chooseFramework(&application{}, opts); {
	case err != nil, h.missing == nil && h.usesBuiltin():
		return Framework{}, err
	case h.missing != nil:
		return Framework{}, fmt.Errorf("ilk needs .NET %d, but %w: %s", frameworkMajor, h.missing, installAdvice)
	case opts.FrameworkFS != nil:
		return Framework{opts.FrameworkFS, h.framework.Path}, nil
	}
	root, version := h.framework.dir().dir().dir(), filepath.Base(h.framework.Path)
	dir := path.Join("shared", coreFramework, version)
	if root.join(dir) == h.framework && isVersion(version) {
		return Framework{os.DirFS(root.Path), dir}, nil
	}
	return Framework{os.DirFS(h.framework.Path), "."}, nil
}

// Core describes the file of the core library.
func (f Framework) Core() (fs.FileInfo, error) { return File{f.FS, f.Dir}.join(coreFile).stat() }
