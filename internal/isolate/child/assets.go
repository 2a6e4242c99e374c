package child

import (
	"bytes"
	"io/fs"
	"os"

	"github.com/ilk/ilk/internal/channel"
	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/isolate/protocol"
)

// assets is one of the parent's sources of assemblies, as an [fs.FS].
type assets struct {
	conn   *channel.Conn
	source int
}

// Steady lets the host map the framework's files.
func (a assets) Steady() bool { return a.source == protocol.Framework }

func (a assets) Open(name string) (fs.File, error) {
	data, fd, err := askForFile(a.conn, protocol.OpenAsset, protocol.Asset{Source: a.source, Name: name})
	switch {
	case err != nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	case fd == channel.NoFile:
		return sentFile{bytes.NewReader(data)}, nil
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (a assets) Stat(name string) (fs.FileInfo, error) {
	info, err := ask(a.conn, protocol.StatAsset, protocol.Asset{Source: a.source, Name: name})
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return fileInfo{info}, nil
}

func (a assets) ReadDir(name string) (entries []fs.DirEntry, _ error) {
	listed, err := ask(a.conn, protocol.ListAssets, protocol.Asset{Source: a.source, Name: name})
	for _, entry := range listed {
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo{protocol.FileInfo{Entry: entry}}))
	}
	return entries, err
}

type sentFile struct{ *bytes.Reader }

func (f sentFile) Stat() (fs.FileInfo, error) {
	return fileInfo{protocol.FileInfo{Size: f.Size()}}, nil
}
func (sentFile) Close() error { return nil }

// code is the parent's cache, as a [codecache.Store] that keeps nothing.
type code struct{ conn *channel.Conn }

func (c code) Read(name string) codecache.File {
	data, fd, _ := protocol.OpenCode.CallForFile(c.conn, name) // a missing file is an empty one
	if fd < 0 {
		return codecache.File{Data: data}
	}
	return codecache.Map(fd)
}

func (code) Append(string, []byte)  {}
func (code) Replace(string, []byte) {}
