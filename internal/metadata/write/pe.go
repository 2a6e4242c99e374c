package write

import (
	"hash/fnv"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

// The image is a PE32 file for any processor (ECMA-335 II.25). Its sections are
// .text, .sdata if there is data, and .reloc.
const (
	imageBase        = 0x400000
	fileAlignment    = 0x200
	sectionAlignment = 0x2000
	headersSize      = fileAlignment
	maxImageSize     = 1 << 30
)

// What precedes the method bodies in .text. The import and the stub that jumps
// to it serve only Windows loaders that know nothing of the CLI.
const (
	textRVA = sectionAlignment

	addressTableRVA  = textRVA
	addressTableSize = 8
	cliHeaderRVA     = addressTableRVA + addressTableSize
	cliHeaderSize    = 72
	importsRVA       = cliHeaderRVA + cliHeaderSize
	lookupTableRVA   = importsRVA + 40
	importNameRVA    = lookupTableRVA + 8
	libraryNameRVA   = importNameRVA + 14
	stubRVA          = libraryNameRVA + 12
	importsSize      = stubRVA - importsRVA
	stubTargetRVA    = stubRVA + 2
	bodiesRVA        = stubTargetRVA + 4
)

// Characteristics of sections.
const (
	sectionCode        = 0x00000020
	sectionData        = 0x00000040
	sectionDiscardable = 0x02000000
	sectionExecute     = 0x20000000
	sectionRead        = 0x40000000
	sectionWrite       = 0x80000000
)

type section struct {
	name  string
	flags uint32
	rva   uint32
	data  []byte
}

func (s section) size() uint32     { return uint32(len(s.data)) }
func (s section) fileSize() uint32 { return align(s.size(), fileAlignment) }
func (s section) nextRVA() uint32  { return align(s.rva+s.size(), sectionAlignment) }

// Image returns the finished PE file, or the first misuse or exceeded limit.
func (b *Builder) Image() ([]byte, error) {
	text := section{".text", sectionCode | sectionExecute | sectionRead, textRVA, b.text(0)}
	if len(text.data)+len(b.Data) > maxImageSize {
		b.failf("the image is larger than 1 GiB")
	}
	if b.err != nil {
		return nil, b.err
	}
	dataRVA := text.nextRVA()
	if b.Rows(metadata.TableFieldRVA) > 0 {
		text.data = b.text(dataRVA) // the rows had to wait for the size of .text
	}
	sections := []section{text}
	addresses := []uint32{stubTargetRVA}
	if len(b.Data) > 0 {
		data := slices.Clone(b.Data)
		for _, at := range b.DataPointers {
			le.PutUint32(data[at:], imageBase+dataRVA+le.Uint32(data[at:]))
			addresses = append(addresses, dataRVA+at)
		}
		sections = append(sections, section{".sdata", sectionData | sectionRead | sectionWrite, dataRVA, data})
	}
	sections = append(sections, section{
		".reloc", sectionData | sectionDiscardable | sectionRead, sections[len(sections)-1].nextRVA(), relocations(addresses),
	})

	out := b.appendHeaders(make([]byte, 0, len(text.data)+len(b.Data)+4*fileAlignment), sections)
	for _, s := range sections {
		out = pad(append(out, s.data...), fileAlignment)
	}
	hash := fnv.New128a()
	hash.Write(out)
	copy(out[headersSize+len(text.data)-guidSize:], hash.Sum(nil))
	return out, nil
}

func (b *Builder) text(dataRVA uint32) []byte {
	const metadataSizeAt = cliHeaderRVA + 12 - textRVA
	resourcesAt := align(bodiesRVA-textRVA+len(b.bodies), 8)
	metadataAt := resourcesAt + len(b.resources)
	importName := "\x00\x00_CorExeMain\x00"
	if b.EntryPoint == 0 {
		importName = "\x00\x00_CorDllMain\x00"
	}

	out := append32(make([]byte, 0, metadataAt), importNameRVA, 0)
	out = append16(append32(out, cliHeaderSize), 2, 5)
	out = append32(out, textRVA+uint32(metadataAt), 0, uint32(metadata.CLIILOnly), uint32(b.EntryPoint))
	if len(b.resources) > 0 {
		out = append32(out, textRVA+uint32(resourcesAt), uint32(len(b.resources)))
	}
	out = extend(out, importsRVA-textRVA)
	out = append32(out, lookupTableRVA, 0, 0, libraryNameRVA, addressTableRVA)
	out = append32(extend(out, lookupTableRVA-textRVA), importNameRVA, 0)
	out = append(append(out, importName...), "mscoree.dll\x00"...)
	out = append32(append(out, 0xFF, 0x25), imageBase+addressTableRVA) // jmp [address]
	out = append(pad(append(out, b.bodies...), 8), b.resources...)
	out = b.appendMetadata(out, dataRVA)
	le.PutUint32(out[metadataSizeAt:], uint32(len(out)-metadataAt))
	return out
}

// extend appends zeros to b until it has the given length.
func extend(b []byte, length int) []byte { return append(b, make([]byte, length-len(b))...) }

// relocations encodes the ascending RVAs of 32-bit addresses, in a block for each page.
func relocations(rvas []uint32) []byte {
	const pageMask, highLow = 0xFFF, 0x3000
	var out []byte
	for len(rvas) > 0 {
		page, start := rvas[0]&^pageMask, len(out)
		out = append32(out, page, 0)
		for ; len(rvas) > 0 && rvas[0]&^pageMask == page; rvas = rvas[1:] {
			out = append16(out, highLow|uint16(rvas[0]&pageMask))
		}
		out = pad(out, 4)
		le.PutUint32(out[start+4:], uint32(len(out)-start))
	}
	return out
}

func (b *Builder) appendHeaders(out []byte, sections []section) []byte {
	const (
		signatureAt, signaturePointerAt = 0x80, 0x3C
		machineI386, optionalHeaderSize = 0x14C, 224
		executable, largeAddresses, dll = 0x0002, 0x0020, 0x2000
	)
	out = append16(append(out, "MZ"...), 0x90, 3, 0, 4, 0, 0xFFFF, 0, 0xB8, 0, 0, 0, 0x40)
	out = append32(extend(out, signaturePointerAt), signatureAt)
	out = append(extend(out, signatureAt), "PE\x00\x00"...)

	characteristics := uint16(executable | largeAddresses)
	if b.EntryPoint == 0 {
		characteristics |= dll
	}
	out = append32(append16(out, machineI386, uint16(len(sections))), 0, 0, 0)
	out = appendOptionalHeader(append16(out, optionalHeaderSize, characteristics), sections)

	offset := uint32(headersSize)
	for _, s := range sections {
		out = extend(append(out, s.name...), len(out)+8)
		out = append32(out, s.size(), s.rva, s.fileSize(), offset, 0, 0, 0, s.flags)
		offset += s.fileSize()
	}
	return extend(out, headersSize)
}

func appendOptionalHeader(out []byte, sections []section) []byte {
	const (
		magicPE32, linkerVersion, console           = 0x10B, 11, 3
		dynamicBase, noExecute, noSEH, serverAware  = 0x0040, 0x0100, 0x0400, 0x8000
		reserve, commit                             = 0x100000, 0x1000
		imports, baseRelocations, addressTable, cli = 1, 5, 12, 14
	)
	reloc := sections[len(sections)-1]
	var dataSize uint32
	for _, s := range sections[1:] {
		dataSize += s.fileSize()
	}
	out = append16(out, magicPE32, linkerVersion)
	out = append32(out, sections[0].fileSize(), dataSize, 0, stubRVA, textRVA, sections[1].rva)
	out = append32(out, imageBase, sectionAlignment, fileAlignment)
	out = append16(out, 4, 0, 0, 0, 4, 0) // versions of the system, the image and the subsystem
	out = append32(out, 0, reloc.nextRVA(), headersSize, 0)
	out = append16(out, console, dynamicBase|noExecute|noSEH|serverAware)

	directories := [16][2]uint32{
		imports:         {importsRVA, importsSize},
		baseRelocations: {reloc.rva, reloc.size()},
		addressTable:    {addressTableRVA, addressTableSize},
		cli:             {cliHeaderRVA, cliHeaderSize},
	}
	out = append32(out, reserve, commit, reserve, commit, 0, uint32(len(directories)))
	for _, d := range directories {
		out = append32(out, d[:]...)
	}
	return out
}
