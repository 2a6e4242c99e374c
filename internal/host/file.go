package host

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// File names a file or folder in FS or, if that is nil, in the operating system.
type File struct {
	FS   fs.FS
	Path string
}

func (f File) join(name string) File {
	if f.FS == nil {
		return File{Path: filepath.Join(f.Path, filepath.FromSlash(name))}
	}
	return File{f.FS, path.Join(f.Path, name)}
}

func (f File) dir() File { return f.join("..") }

// withSuffix replaces the extension.
func (f File) withSuffix(suffix string) File {
	return File{f.FS, strings.TrimSuffix(f.Path, filepath.Ext(f.Path)) + suffix}
}

// location is the path by which guest code knows the file.
func (f File) location() string {
	if packed, ok := f.FS.(*Pack); ok {
		return filepath.Join(packed.dir, f.Path)
	} else if f.FS != nil {
		return path.Join("/", f.Path)
	}
	absolute, _ := filepath.Abs(f.Path) // fails only if the working directory is gone
	return absolute
}

// anchored returns a name for the file that holds when the working directory changes.
func (f File) anchored() File {
	if f.FS != nil || f.Path == "" {
		return f
	}
	return File{Path: f.location()}
}

// target returns the file that a symbolic link leads to, beside which its companions are.
func (f File) target() File {
	if f.FS != nil {
		return f
	}
	resolved, err := filepath.EvalSymlinks(f.location())
	if err != nil || resolved == f.location() { // an error comes again when the file is read
		return f
	}
	return File{Path: resolved}
}

func (f File) read() ([]byte, error) {
	if f.FS == nil {
		return os.ReadFile(f.Path)
	}
	return fs.ReadFile(f.FS, f.Path)
}

func (f File) stat() (fs.FileInfo, error) {
	if f.FS == nil {
		return os.Stat(f.Path)
	}
	return fs.Stat(f.FS, f.Path)
}

func (f File) exists() bool {
	_, err := f.stat()
	return err == nil
}

// entries lists a folder. One that cannot be read holds nothing that could be loaded.
func (f File) entries() (list []fs.DirEntry) {
	if f.FS == nil {
		list, _ = os.ReadDir(f.Path)
	} else {
		list, _ = fs.ReadDir(f.FS, f.Path)
	}
	return list
}
