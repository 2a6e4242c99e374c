package codecache

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A file is a run of blocks, each of which one write appended. A block has:
//
//	a checksum of the rest of the header and of the facts
//	its length, that of its facts, and the number of slots in its index
//	the facts
//	the index: a hash table, whose slots have half of a key's hash and the offset of its entry
//	the entries, each a checksum, two lengths, the set of facts that a record needs, and the record
//
// The header's checksum starts from what the file is for, and the entries' from that. So bytes of another
// build, file or block never pass. The index has none, for a fault in it can only hide a record.
type block struct {
	data  []byte
	sum   uint64
	index []byte
	facts facts
}

// An entry is a record in a block.
type entry struct {
	record
	needs factSet
}

const (
	headerBytes = 20
	slotBytes   = 8
	entryBytes  = 14
)

func checksum(seed uint64, data []byte) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(seed)
	_, _ = d.Write(data) // it cannot fail
	return d.Sum64()
}

func encodeBlock(seed uint64, assumed *facts, entries []entry) []byte {
	facts, slots := assumed.encode(), 1<<bits.Len(uint(len(entries)*3/2))
	index := headerBytes + len(facts)
	size := index + slots*slotBytes
	for _, e := range entries {
		size += entryBytes + len(e.needs) + len(e.record)
	}
	b := make([]byte, 8, size)
	for _, n := range [...]int{size, len(facts), slots} {
		b = binary.LittleEndian.AppendUint32(b, uint32(n))
	}
	b = append(b, facts...)
	sum := checksum(seed, b[8:])
	binary.LittleEndian.PutUint64(b, sum)

	b = b[:index+slots*slotBytes]
	for _, e := range entries {
		hash := xxhash.Sum64(e.key())
		slot := int(hash) & (slots - 1)
		for binary.LittleEndian.Uint64(b[index+slot*slotBytes:]) != 0 {
			slot = (slot + 1) & (slots - 1)
		}
		binary.LittleEndian.PutUint64(b[index+slot*slotBytes:], hash>>32<<32|uint64(len(b)))
		start := len(b)
		b = binary.LittleEndian.AppendUint32(b[:start+8], uint32(len(e.record)))
		b = append(append(binary.LittleEndian.AppendUint16(b, uint16(len(e.needs))), e.needs...), e.record...)
		binary.LittleEndian.PutUint64(b[start:], checksum(sum, b[start+8:]))
	}
	return b
}

// readBlocks returns the blocks of a file, as far as the first that is cut or damaged.
func readBlocks(seed uint64, file []byte, here *assemblies) (blocks []*block, whole bool) {
	for len(file) >= headerBytes {
		header := reader(slices.Clone(file[:headerBytes]))
		sum, size, factBytes, slots := header.uint64(), int(header.uint32()), int(header.uint32()), int(header.uint32())
		if size > len(file) || headerBytes+factBytes+slots*slotBytes > size {
			break
		}
		checked := slices.Clone(file[8 : headerBytes+factBytes])
		if checksum(seed, checked) != sum {
			break
		}
		blocks = append(blocks, &block{file[:size], sum, file[headerBytes+factBytes:][:slots*slotBytes], readFacts(checked[headerBytes-8:], here)})
		file = file[size:]
	}
	return blocks, len(file) == 0
}

func (b *block) slots() int { return len(b.index) / slotBytes }

func (b *block) slot(i int) uint64 { return binary.LittleEndian.Uint64(b.index[i*slotBytes:]) }

// find copies the entry with a key into buffer. Its record is nil if there is none that is intact.
func (b *block) find(key []byte, hash uint64, buffer *[]byte) entry {
	for i := range b.slots() {
		slot := b.slot((int(hash) + i) & (b.slots() - 1))
		if slot == 0 {
			break
		}
		if slot>>32 != hash>>32 {
			continue
		}
		if e := b.entryAt(int(uint32(slot)), buffer); e.record != nil && bytes.Equal(e.key(), key) {
			return e
		}
	}
	return entry{}
}

// entryAt checks its own copy, since the file can change at any time.
func (b *block) entryAt(offset int, buffer *[]byte) entry {
	if offset > len(b.data)-entryBytes {
		return entry{}
	}
	r := reader(b.data[offset:])
	sum, recordBytes, needBytes := r.uint64(), int(r.uint32()), int(r.uint16())
	if recordBytes+needBytes > len(r) {
		return entry{}
	}
	*buffer = append((*buffer)[:0], b.data[offset+8:offset+entryBytes+needBytes+recordBytes]...)
	if checksum(b.sum, *buffer) != sum {
		return entry{}
	}
	r = (*buffer)[entryBytes-8:]
	return entry{record(r[needBytes:]), factSet(r[:needBytes])}
}

// entries returns copies of those that are intact, in the order in which they were compiled.
func (b *block) entries() (entries []entry) {
	var offsets []int
	for i := range b.slots() {
		if slot := b.slot(i); slot != 0 {
			offsets = append(offsets, int(uint32(slot)))
		}
	}
	slices.Sort(offsets)
	for _, offset := range offsets {
		if e := b.entryAt(offset, new([]byte)); e.record != nil {
			entries = append(entries, e)
		}
	}
	return entries
}
