package host

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/native"
)

// A packed program is a zip archive, after any other bytes. Its assemblies and PDBs lie at its
// top, its satellites in a folder for each culture, and its comment is packMark and then the
// main assembly's file name. Files are stored as they are, and aligned, so they are used in place.
const (
	packMark  = "ilk-pack 1 "
	packAlign = 64
	// packedCode is the folder of the code cache's files, if there are any.
	packedCode = ".code/"
)

// A Pack is an open packed program.
type Pack struct {
	*zip.Reader
	data       []byte
	executable string
	dir        string // the executable's, where the program sees its files
}

// Unpack opens the program at the end of an executable, which then stays mapped.
func Unpack(executable string) (main File, opts Options, err error) {
	data, err := native.MapFile(executable)
	if err != nil {
		return main, opts, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil || !strings.HasPrefix(archive.Comment, packMark) {
		return main, opts, fmt.Errorf("the program is missing from the end of %s: was the file cut or stripped?", executable)
	}
	self := File{Path: executable}.target()
	pack := &Pack{archive, data, self.location(), self.dir().location()}
	opts.Framework = Builtin
	if (File{pack, coreFile}).exists() {
		opts.FrameworkFS = pack
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, packedCode) }) {
		opts.Cache.Stores = []codecache.Store{codecache.Fixed(func(name string) ([]byte, error) { return pack.inPlace(packedCode + name) })}
	}
	return File{pack, archive.Comment[len(packMark):]}, opts, nil
}

func (p *Pack) inPlace(name string) ([]byte, error) {
	i := slices.IndexFunc(p.File, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return nil, fs.ErrNotExist
	}
	start, err := p.File[i].DataOffset()
	size := p.File[i].CompressedSize64
	if err != nil || size > uint64(int64(len(p.data))-start) {
		return nil, fmt.Errorf("the packed file %s is damaged", name)
	}
	return p.data[start:][:size:size], nil
}

// Pack appends to an executable the program and every assembly that it can reach, or that include names.
// The files of a code cache may go with them.
func (p *Program) Pack(executable []byte, include []string, code map[string][]byte) ([]byte, error) {
	if _, err := p.EntryPoint(); err != nil {
		return nil, err
	}
	files, err := p.filesToPack(include)
	if err != nil {
		return nil, err
	}
	for name, data := range code {
		files[packedCode+name] = data
	}
	var config runtimeConfig
	config.RuntimeOptions.ConfigProperties = p.config.RuntimeOptions.ConfigProperties
	if files[p.Module.Name+".runtimeconfig.json"], err = json.Marshal(config); err != nil {
		return nil, err
	}

	out := bytes.NewBuffer(slices.Clip(executable))
	archive := zip.NewWriter(out)
	archive.SetOffset(int64(len(executable)))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := storeAligned(archive, out, name, files[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.SetComment(packMark+p.Module.Name+".dll"), archive.Close())
	return out.Bytes(), err
}

// NativeLibraries lists the native files that the program brings. They cannot be packed.
func (p *Program) NativeLibraries() (paths []string) {
	for _, library := range p.assets(nativeAsset) {
		paths = append(paths, filepath.Clean(library.Path))
	}
	return paths
}

// storeAligned pads the file's header with an extra field, of the kind that Android's zipalign uses.
func storeAligned(archive *zip.Writer, out *bytes.Buffer, name string, data []byte) error {
	const headerBytes, fieldHeaderBytes, paddingField = 30, 4, 0xD935
	if err := archive.Flush(); err != nil {
		return err
	}
	padding := -(out.Len() + headerBytes + len(name) + fieldHeaderBytes) & (packAlign - 1)
	extra := binary.LittleEndian.AppendUint32(nil, paddingField|uint32(padding)<<16)
	w, err := archive.CreateRaw(&zip.FileHeader{
		Name: name, Extra: append(extra, make([]byte, padding)...),
		CRC32: crc32.ChecksumIEEE(data), CompressedSize64: uint64(len(data)), UncompressedSize64: uint64(len(data)),
	})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
