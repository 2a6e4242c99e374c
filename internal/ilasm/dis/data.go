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

// dataAlignment is what assemblers pad a block to.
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
	if len(p.blocks) > 0 {
		p.gap()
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
	if block.size > room {
		p.img.Failf("the field data at 0x%X runs past the end of its section", block.rva)
	}
	stored, size = p.img.DataAt(block.rva), block.size
	if size == 0 || section.Writable {
		// Hand-written IL may reach past a field into the rest of its data, so take all up to the next
		// block, less any padding. Compilers put read-only blocks among unrelated bytes.
		if i+1 < len(p.blocks) {
			room = min(room, uint64(p.blocks[i+1].rva-block.rva))
		}
		used := len(bytes.TrimRight(stored[:min(room, uint64(len(stored)))], "\x00"))
		if size = max(size, uint64(used), 1); room > size {
			size += (room - size) / dataAlignment * dataAlignment
		}
	}
	return stored[:min(size, uint64(len(stored)))], size
}
