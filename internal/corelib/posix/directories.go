package posix

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

const (
	listingBatch   = 128
	maxLinks       = 40
	usualNameBytes = 256
)

// A listing is the state of reading a directory, whose handle is its descriptor plus one.
type listing struct {
	pending []fs.DirEntry
	name    native.Addr // of the last entry
	room    int         // at name
}

// directoryEntry mirrors Interop.Sys.DirectoryEntry.
type directoryEntry struct {
	name         native.Addr
	length, kind int32
}

func bindDirectories(l library) {
	l.onPathOr("OpenDir", 0, func(c *vm.Call, files FileSystem, name string) (int, error) {
		f, err := files.OpenFile(name, os.O_RDONLY|openDirectory, 0)
		if err != nil {
			return 0, err
		}
		return processOf(c).add(&description{file: f, listing: new(listing)}) + 1, nil
	})
	l.call("CloseDir", func(c *vm.Call, p *process) (int, error) { return 0, p.close(c.Int(0) - 1) })
	l.call("ReadDir", func(c *vm.Call, p *process) (int, error) {
		switch err := p.readEntry(p.lookUp(c.Int(0)-1), native.At[directoryEntry](c.Addr(1))); {
		case errors.Is(err, io.EOF):
			return -1, nil
		case err != nil:
			return int(errnoOf(err)), nil
		}
		return 0, nil
	})
}

func (p *process) readEntry(d *description, out *directoryEntry) (err error) {
	if d == nil || d.listing == nil {
		return syscall.EBADF
	}
	l := d.listing
	if len(l.pending) == 0 {
		if l.pending, err = d.file.ReadDir(listingBatch); len(l.pending) == 0 {
			return err
		}
	}
	entry := l.pending[0]
	name := entry.Name()
	if len(name) >= l.room {
		room := max(len(name)+1, usualNameBytes)
		larger := p.memory.allocate(native.Addr(room), minAlign)
		if larger == 0 {
			return syscall.ENOMEM
		}
		p.memory.deallocate(l.name)
		l.name, l.room = larger, room
	}
	l.pending = l.pending[1:]
	copy(l.name.Bytes(l.room), name+"\x00")
	*out = directoryEntry{l.name, int32(len(name)), nodeType(entry.Type())}
	return nil
}

// nodeType returns a DT_ constant. The library asks for itself about an unknown one.
func nodeType(mode fs.FileMode) int32 {
	const unknown, directory, regular, link = 0, 4, 8, 10
	switch mode {
	case fs.ModeDir:
		return directory
	case 0:
		return regular
	case fs.ModeSymlink:
		return link
	}
	return unknown
}

// ResolveLinks is realpath for a name that is known to exist.
func ResolveLinks(files FileSystem, name string) string {
	resolved := "/"
	for links := 0; name != ""; {
		var part string
		part, name, _ = strings.Cut(name, "/")
		next := path.Join(resolved, part)
		target, err := files.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links, name = links+1, target+"/"+name
		if path.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}
