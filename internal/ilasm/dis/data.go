package dis

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/ilk/ilk/internal/metadata"
)

// A dataBlock is the initial data of the fields at one address.
type dataBlock struct {
	rva  uint32
	size uint64 // of the largest field, or 0 if the image does not say
}

// dataAlignment is enough for any primitive. Assemblers put blocks end to end, and the runtime
// refuses to make a span of misaligned data.
const dataAlignment = 8

func (p *printer) findData() {
	sizes := map[uint32]uint64{}
	for rid := range p.img.AllRows(metadata.TableField).All() {
		if rva, ok := p.img.FieldRVA(rid); ok {
			sizes[rva] = max(sizes[rva], p.fieldSize(rid))
		}
	}
	for _, rva := range slices.Sorted(maps.Keys(sizes)) {
		p.blocks = append(p.blocks, dataBlock{rva, sizes[rva]})
	}
}

// fieldSize returns the size of a field whose type is a primitive or declares its size, or else 0.
func (p *printer) fieldSize(rid uint32) uint64 {
	sig := p.img.Sig(p.img.Field(rid).Signature)
	sig.FieldHeader()
	sig.SkipCustomMods()
	e := sig.Elem()
	if e == metadata.ElemValueType {
		if tok := sig.Token(); tok.Table() == metadata.TableTypeDef {
			layout, _ := p.img.ClassLayout(tok.RID())
			return uint64(layout.ClassSize)
		}
	}
	return uint64(e.FixedSize())
}

func (p *printer) dataLabel(rva uint32) string {
	return fmt.Sprint("D_", sort.Search(len(p.blocks), func(i int) bool { return p.blocks[i].rva >= rva }))
}

func (p *printer) data() {
	if len(p.blocks) == 0 {
		return
	}
	p.gap()
	if first := p.blocks[0].rva; first%dataAlignment != 0 && p.img.SectionAt(first).Writable {
		p.linef(".data int8[%d]", first%dataAlignment) // keeps the alignment of all that follows
	}
	for i, block := range p.blocks {
		stored, size := p.blockContents(i)
		head := ".data " + p.dataLabel(block.rva) + " = "
		switch zeros := size - uint64(len(stored)); {
		case zeros == 0:
			p.bytes(head+"bytearray ", stored)
		case len(stored) == 0:
			p.linef("%sint8[%d]", head, zeros)
		default:
			p.bytes(head+"{ bytearray ", stored)
			p.linef(", int8[%d] }", zeros)
		}
	}
}

// blockContents returns the size of block i and the bytes it starts with. The rest are zeros.
func (p *printer) blockContents(i int) (stored []byte, size uint64) {
	block := p.blocks[i]
	section := p.img.SectionAt(block.rva)
	room := uint64(section.Size - (block.rva - section.RVA))
	stored, size = p.img.DataAt(block.rva), min(block.size, room)
	// Hand-written IL may reach past a field, so writable data keeps its whole layout.
	// Read-only blocks come from compilers, and lie among unrelated bytes.
	if size == 0 || section.Writable {
		if size = room; i+1 < len(p.blocks) {
			size = min(room, uint64(p.blocks[i+1].rva-block.rva))
		}
	}
	stored = stored[:min(size, uint64(len(stored)))]
	if !section.Writable {
		size = (size + dataAlignment - 1) &^ (dataAlignment - 1)
	} else if i == len(p.blocks)-1 && size == uint64(len(stored)) && size >= block.size+dataAlignment {
		// The assembler ends the data with a word of zeros, which would grow with each round trip.
		stored = bytes.TrimSuffix(stored, make([]byte, dataAlignment))
		size = uint64(len(stored))
	}
	if zeros := size - uint64(len(stored)); zeros < dataAlignment {
		stored = slices.Concat(stored, make([]byte, zeros))
	}
	return stored, size
}
