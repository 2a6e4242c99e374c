package metadata

import (
	"bytes"
	"compress/flate"
	"io"
)

// The types of entry in a PE file's debug directory.
const (
	debugCodeView    = 2
	debugEmbeddedPDB = 17
)

// debugEntry returns the time stamp and the data of the first entry of a type, or nil.
func (img *Image) debugEntry(kind uint32) (stamp, data []byte) {
	const entrySize = 28
	if img.dynamic != nil || u32(img.debugDirectory) == 0 {
		return nil, nil
	}
	rva, size := u32(img.debugDirectory), u32(img.debugDirectory[4:])
	for entries := img.slice(img.DataAt(rva), 0, uint64(size), "the debug directory"); len(entries) >= entrySize; entries = entries[entrySize:] {
		if u32(entries[12:]) == kind {
			return entries[4:8], img.slice(img.Data, uint64(u32(entries[24:])), uint64(u32(entries[16:])), "an entry of the debug directory")
		}
	}
	return nil, nil
}

// HasEmbeddedPDB reports whether the file carries its own debugging symbols.
func (img *Image) HasEmbeddedPDB() bool {
	_, data := img.debugEntry(debugEmbeddedPDB)
	return data != nil
}

// EmbeddedPDB returns the debugging symbols that the file carries, or nil.
func (img *Image) EmbeddedPDB() []byte {
	const what = "the embedded PDB"
	_, data := img.debugEntry(debugEmbeddedPDB)
	if data == nil {
		return nil
	}
	header := img.slice(data, 0, 8, what)
	return img.inflate(data[len(header):], u32(header[4:]), what)
}

// pdbID returns what the image's own PDB begins with, or nil if it was built without one.
func (img *Image) pdbID() []byte {
	stamp, data := img.debugEntry(debugCodeView)
	if data == nil {
		return nil
	}
	return append(img.slice(data, 4, 16, "the name of the PDB"), stamp...)
}

// maxInflatedBytes bounds an embedded PDB, and a source file within one.
const maxInflatedBytes = 256 << 20

func (img *Image) inflate(deflated []byte, size uint32, what string) []byte {
	if size > maxInflatedBytes {
		img.Failf("%s is larger than 256 MiB", what)
	}
	data, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(deflated)), int64(size)))
	if err != nil || len(data) != int(size) {
		img.Failf("%s is damaged", what)
	}
	return data
}
