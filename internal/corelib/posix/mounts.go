package posix

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Mounts is a FileSystem made of directories that nothing can lead out of, not even a link.
type Mounts []mount

type mount struct {
	path     string
	root     *os.Root
	readOnly bool
	// holdsReadOnly is set if a read-only mount's directory lies in its own, where a link or a rename could give that another name.
	holdsReadOnly bool
}

// An intent is what is to be done with a name.
type intent uint8

const (
	reading        intent = iota
	changingEntry         // of its directory
	changingTarget        // what it leads to, if it is a link
)

func changingIf(changes bool) intent {
	if changes {
		return changingTarget
	}
	return reading
}

// Add shows root at an absolute path.
func (ms *Mounts) Add(at string, root *os.Root, readOnly bool) error {
	if !path.IsAbs(at) || root == nil {
		return fmt.Errorf("the directory %q needs an absolute path and a root", at)
	}
	prefix := strings.TrimSuffix(path.Clean(at), "/") + "/"
	if slices.ContainsFunc(*ms, func(m mount) bool { return m.path == prefix }) {
		return fmt.Errorf("the directory %q is granted twice", at)
	}
	*ms = append(*ms, mount{path: prefix, root: root, readOnly: readOnly})
	slices.SortStableFunc(*ms, func(a, b mount) int { return len(b.path) - len(a.path) })
	for i, outer := range *ms {
		(*ms)[i].holdsReadOnly = !outer.readOnly && slices.ContainsFunc(*ms, func(inner mount) bool {
			return inner.readOnly && isWithin(RealName(inner.root), RealName(outer.root))
		})
	}
	return nil
}

// Writable yields the path and the root of each mount that is.
func (ms Mounts) Writable() iter.Seq2[string, *os.Root] { return ms.roots(false) }

// ReadOnly yields the others.
func (ms Mounts) ReadOnly() iter.Seq2[string, *os.Root] { return ms.roots(true) }

func (ms Mounts) roots(readOnly bool) iter.Seq2[string, *os.Root] {
	return func(yield func(string, *os.Root) bool) {
		for _, m := range ms {
			if m.readOnly == readOnly && !yield(path.Clean(m.path), m.root) {
				return
			}
		}
	}
}

// MaxPath is Linux's limit, which a root would not meet, since it takes a name apart.
const MaxPath = 4096

// find returns the innermost mount that holds name, and the name within it.
func (ms Mounts) find(name string, to intent) (*os.Root, string, error) {
	if len(name) >= MaxPath {
		return nil, "", syscall.ENAMETOOLONG
	}
	for _, m := range ms {
		if rest, ok := strings.CutPrefix(strings.TrimSuffix(path.Clean(name), "/")+"/", m.path); ok {
			if to != reading && (m.readOnly || m.holdsReadOnly && ms.leadsToReadOnly(m, rest, to)) {
				return nil, "", syscall.EROFS
			}
			return m.root, path.Clean(rest), nil
		}
	}
	return nil, "", syscall.EACCES
}

func query[T any](ms Mounts, name string, to intent, f func(*os.Root, string) (T, error)) (result T, err error) {
	root, name, err := ms.find(name, to)
	if err != nil {
		return result, err
	}
	// A path that escapes its root has no error number of its own.
	if result, err = f(root, name); err != nil && !errors.As(err, new(syscall.Errno)) {
		err = syscall.EACCES
	}
	return result, err
}

func (ms Mounts) change(name string, to intent, f func(*os.Root, string) error) error {
	_, err := query(ms, name, to, func(root *os.Root, name string) (struct{}, error) { return struct{}{}, f(root, name) })
	return err
}

func (ms Mounts) changeBoth(from, to string, f func(root *os.Root, from, to string) error) error {
	return ms.change(from, changingEntry, func(root *os.Root, from string) error {
		return ms.change(to, changingEntry, func(other *os.Root, to string) error {
			if other != root {
				return syscall.EXDEV
			}
			return f(root, from, to)
		})
	})
}

func (ms Mounts) remove(name string, dir bool) error {
	return ms.change(name, changingEntry, func(root *os.Root, name string) error {
		switch info, err := root.Lstat(name); {
		case err != nil:
			return err
		case dir && !info.IsDir():
			return syscall.ENOTDIR
		case !dir && info.IsDir():
			return syscall.EISDIR
		}
		return root.Remove(name)
	})
}

// OpenFile implements FileSystem, as do the methods that follow.
func (ms Mounts) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	write := flag&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC) != 0
	return query(ms, name, changingIf(write), func(root *os.Root, name string) (*os.File, error) { return root.OpenFile(name, flag, perm.Perm()) })
}

func (ms Mounts) Stat(name string) (fs.FileInfo, error) {
	return query(ms, name, reading, (*os.Root).Stat)
}
func (ms Mounts) Lstat(name string) (fs.FileInfo, error) {
	return query(ms, name, reading, (*os.Root).Lstat)
}
func (ms Mounts) Readlink(name string) (string, error) {
	return query(ms, name, reading, (*os.Root).Readlink)
}
func (ms Mounts) Rmdir(name string) error        { return ms.remove(name, true) }
func (ms Mounts) Unlink(name string) error       { return ms.remove(name, false) }
func (ms Mounts) Rename(from, to string) error   { return ms.changeBoth(from, to, (*os.Root).Rename) }
func (ms Mounts) Link(target, name string) error { return ms.changeBoth(target, name, (*os.Root).Link) }

func (ms Mounts) Access(name string, mode uint32) error {
	const writable = 2
	_, err := query(ms, name, changingIf(mode&writable != 0), (*os.Root).Stat)
	return err
}

func (ms Mounts) Mkdir(name string, perm fs.FileMode) error {
	if _, err := ms.Lstat(name); err == nil {
		return syscall.EEXIST // even where it is read-only
	}
	return ms.change(name, changingEntry, func(root *os.Root, name string) error { return root.Mkdir(name, perm.Perm()) })
}

func (ms Mounts) Symlink(target, name string) error {
	return ms.change(name, changingEntry, func(root *os.Root, name string) error { return root.Symlink(target, name) })
}

func (ms Mounts) Chmod(name string, mode fs.FileMode) error {
	return ms.change(name, changingTarget, func(root *os.Root, name string) error { return root.Chmod(name, mode.Perm()) })
}

func (ms Mounts) Chtimes(name string, accessed, modified time.Time) error {
	return ms.change(name, changingTarget, func(root *os.Root, name string) error { return root.Chtimes(name, accessed, modified) })
}

// isReadOnly reports whether files keeps name from being changed, even through a descriptor.
func isReadOnly(files FileSystem, name string) bool {
	ms, _ := files.(Mounts)
	_, _, err := ms.find(name, changingTarget)
	return errors.Is(err, syscall.EROFS)
}
