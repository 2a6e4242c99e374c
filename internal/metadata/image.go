// Package metadata reads CLI images (ECMA-335 partition II) in place.
//
// Parse checks the headers and the extent of every stream and table, and decodes no rows.
// Accessors decode on demand and do not allocate: their strings and slices alias the image, which
// must not change while they are in use. An accessor that meets damage, or is given a row that does
// not exist, panics with a *FormatError; callers recover it at their boundary by deferring Catch.
// An Image is safe for concurrent use, even one that a Dynamic is building.
//
// Accessors that serve one table take a row number (rid), counted from 1; those that serve
// several take a Token.
package metadata

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
)

// An Image is a parsed assembly or module.
type Image struct {
	Name           string // as given to Parse
	Data           []byte // the whole file
	Machine        uint16 // the COFF machine field
	PE32Plus       bool
	IsDLL          bool
	Subsystem      uint16
	CLIFlags       CLIFlags
	ReadyToRun     bool   // whether the file also carries native code, which is ignored
	EntryPoint     Token  // a MethodDef or File, or 0
	RuntimeVersion string // such as "v4.0.30319"
	Sections       []Section
	Metadata       []byte // the metadata root and its streams

	debugDirectory                     []byte // its entry in the PE header
	pdbStream                          []byte // only a PDB has one
	resources                          []byte
	strings, userStrings, blobs, guids []byte
	tables                             [NumTables]table
	rowCounts                          [NumTables]atomic.Uint32
	typeIndex                          typeIndex
	dynamic                            *Dynamic // nil for a file
}

// A Section is a section of the PE file.
type Section struct {
	Name     string
	RVA      uint32
	Size     uint32 // in memory; bytes past len(Data) are zero
	Data     []byte
	Writable bool
}

const (
	magicPE32         = 0x10B
	magicPE32Plus     = 0x20B
	coffHeaderSize    = 20
	coffDLL           = 0x2000
	sectionHeaderSize = 40
	sectionWritable   = 0x80000000
	debugDirectory    = 6
	cliDirectory      = 14
	cliHeaderSize     = 72
)

func u16(b []byte) uint16 { return binary.LittleEndian.Uint16(b) }
func u32(b []byte) uint32 { return binary.LittleEndian.Uint32(b) }

// MaxImageBytes is the size of the largest file that Parse accepts.
const MaxImageBytes = 1<<31 - 1

// Parse opens the image in data, which it keeps. The name appears in errors.
func Parse(name string, data []byte) (_ *Image, err error) {
	defer Catch(&err)
	img := &Image{Name: name, Data: data}
	if len(data) > MaxImageBytes {
		img.Failf("the file is 2 GiB or larger")
	}
	img.parseCLIHeader(img.parsePE())
	img.parseTables(img.parseStreams())
	return img, nil
}

// slice returns size bytes of b from offset; what names them if b is too short.
func (img *Image) slice(b []byte, offset, size uint64, what string) []byte {
	end := offset + size
	if end > uint64(len(b)) {
		img.Failf("%s is truncated", what)
	}
	return b[offset:end:end]
}

// parsePE reads the PE headers and returns the CLI header.
func (img *Image) parsePE() []byte {
	if !bytes.HasPrefix(img.Data, []byte("MZ")) {
		img.Failf("not a PE file")
	}
	offset := uint64(u32(img.slice(img.Data, 0x3C, 4, "the DOS header")))
	if string(img.slice(img.Data, offset, 4, "the PE signature")) != "PE\x00\x00" {
		img.Failf("the PE signature is missing")
	}
	offset += 4
	coff := img.slice(img.Data, offset, coffHeaderSize, "the COFF header")
	img.Machine = u16(coff)
	img.IsDLL = u16(coff[18:])&coffDLL != 0
	offset += coffHeaderSize
	optional := img.slice(img.Data, offset, uint64(u16(coff[16:])), "the optional header")
	offset += uint64(len(optional))
	img.parseSections(img.slice(img.Data, offset, uint64(u16(coff[2:]))*sectionHeaderSize, "the section table"))

	directories := uint64(96)
	switch magic := u16(img.slice(optional, 0, 2, "the optional header")); magic {
	case magicPE32:
	case magicPE32Plus:
		img.PE32Plus, directories = true, 112
	default:
		img.Failf("unknown PE format 0x%X", magic)
	}
	var rva uint32
	if u32(img.slice(optional, directories-4, 4, "the optional header")) > cliDirectory {
		rva = u32(img.slice(optional, directories+8*cliDirectory, 8, "the optional header"))
	}
	if rva == 0 {
		img.Failf("a native PE file, with no .NET metadata")
	}
	img.Subsystem, img.debugDirectory = u16(optional[68:]), optional[directories+8*debugDirectory:]
	return img.slice(img.DataAt(rva), 0, cliHeaderSize, "the CLI header")
}

func (img *Image) parseSections(headers []byte) {
	img.Sections = make([]Section, len(headers)/sectionHeaderSize)
	for i := range img.Sections {
		h := headers[i*sectionHeaderSize:]
		size, stored := u32(h[8:]), u32(h[16:])
		if size == 0 {
			size = stored
		}
		s := Section{
			Name:     aliasString(bytes.TrimRight(h[:8], "\x00")),
			RVA:      u32(h[12:]),
			Size:     size,
			Writable: u32(h[36:])&sectionWritable != 0,
		}
		if stored != 0 {
			s.Data = img.slice(img.Data, uint64(u32(h[20:])), uint64(min(size, stored)), "the file")
		}
		img.Sections[i] = s
	}
}

func (img *Image) parseCLIHeader(h []byte) {
	img.Metadata = img.slice(img.DataAt(u32(h[8:])), 0, uint64(u32(h[12:])), "the metadata")
	img.CLIFlags = CLIFlags(u32(h[16:]))
	if img.CLIFlags&CLINativeEntryPoint == 0 {
		img.EntryPoint = Token(u32(h[20:]))
	}
	if size := u32(h[28:]); size != 0 {
		img.resources = img.slice(img.DataAt(u32(h[24:])), 0, uint64(size), "the resource directory")
	}
	img.ReadyToRun = u32(h[64:]) != 0
}

// parseStreams finds the heaps and returns the table stream.
func (img *Image) parseStreams() (tables []byte) {
	const what = "the metadata root"
	root := img.slice(img.Metadata, 0, 16, what)
	if string(root[:4]) != "BSJB" {
		img.Failf("the metadata signature is missing")
	}
	version := img.slice(img.Metadata, 16, uint64(u32(root[12:])), what)
	offset := 16 + uint64(len(version))
	version, _, _ = bytes.Cut(version, []byte{0})
	img.RuntimeVersion = aliasString(version)
	count := u16(img.slice(img.Metadata, offset+2, 2, what))
	offset += 4
	for range count {
		h := img.slice(img.Metadata, offset, 8, what)
		name, _, _ := bytes.Cut(img.Metadata[offset+8:], []byte{0})
		offset += 8 + uint64(len(name)+4)&^3
		stream := img.slice(img.Metadata, uint64(u32(h)), uint64(u32(h[4:])), "a metadata stream")
		switch string(name) {
		case "#~", "#-":
			tables = stream
		case "#Strings":
			img.strings = stream
		case "#US":
			img.userStrings = stream
		case "#Blob":
			img.blobs = stream
		case "#GUID":
			img.guids = stream
		case "#Pdb":
			img.pdbStream = stream
		}
	}
	if tables == nil {
		img.Failf("the metadata has no tables")
	}
	if len(img.strings) == 0 {
		img.Failf("the metadata has no strings")
	}
	return tables
}

// SectionAt returns the section that holds rva.
func (img *Image) SectionAt(rva uint32) *Section {
	for i := range img.Sections {
		if s := &img.Sections[i]; rva >= s.RVA && rva-s.RVA < s.Size {
			return s
		}
	}
	img.Failf("address 0x%X is in no section", rva)
	return nil
}

// DataAt returns the file's bytes from rva to the end of its section.
// The section may go on past them, with zeros that the file does not store.
func (img *Image) DataAt(rva uint32) []byte {
	if img.dynamic != nil {
		return img.dynamic.entry(rva)
	}
	s := img.SectionAt(rva)
	return s.Data[min(uint64(rva-s.RVA), uint64(len(s.Data))):]
}

// ResourceData returns the embedded resource at a ManifestResource's Offset.
func (img *Image) ResourceData(offset uint32) []byte {
	size := u32(img.slice(img.resources, uint64(offset), 4, "a resource"))
	return img.slice(img.resources, uint64(offset)+4, uint64(size), "a resource")
}
