package codecache

import (
	"bytes"
	"encoding/binary"
	"iter"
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
//	the entries, each a checksum, a length and a record
//
// The header's checksum starts from what the file is for, and the entries' from that. So bytes of another
// build, file or block never pass. The index has none, for a fault in it can only hide a record.
type block struct {
	data  []byte
	sum   uint64
	index []byte
	facts facts
}

const (
	headerBytes = 20
	slotBytes   = 8
	entryBytes  = 12
)

func checksum(seed uint64, data []byte) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(seed)
	_, _ = d.Write(data) // it cannot fail
	return d.Sum64()
}

func encodeBlock(seed uint64, facts []byte, records []record) []byte {
	slots := 1 << bits.Len(uint(len(records)*3/2))
	index := headerBytes + len(facts)
	size := index + slots*slotBytes
	for _, r := range records {
		size += entryBytes + len(r)
	}
	b := make([]byte, 8, size)
	for _, n := range [...]int{size, len(facts), slots} {
		b = binary.LittleEndian.AppendUint32(b, uint32(n))
	}
	b = append(b, facts...)
	sum := checksum(seed, b[8:])
	binary.LittleEndian.PutUint64(b, sum)

	b = b[:index+slots*slotBytes]
	for _, r := range records {
		hash := xxhash.Sum64(r.key())
		slot := int(hash) & (slots - 1)
		for binary.LittleEndian.Uint64(b[index+slot*slotBytes:]) != 0 {
			slot = (slot + 1) & (slots - 1)
		}
		binary.LittleEndian.PutUint64(b[index+slot*slotBytes:], hash>>32<<32|uint64(len(b)))
		b = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(b, checksum(sum, r)), uint32(len(r)))
		b = append(b, r...)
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

// find copies the record with a key into buffer. It returns nil if there is none that is intact.
func (b *block) find(key []byte, hash uint64, buffer []byte) record {
	for i := range b.slots() {
		slot := b.slot((int(hash) + i) & (b.slots() - 1))
		if slot == 0 {
			break
		}
		if slot>>32 != hash>>32 {
			continue
		}
		if r := b.recordAt(int(uint32(slot)), buffer); r != nil && bytes.Equal(r.key(), key) {
			return r
		}
	}
	return nil
}

// recordAt checks its own copy, since the file can change at any time.
func (b *block) recordAt(offset int, buffer []byte) record {
	if offset > len(b.data)-entryBytes {
		return nil
	}
	entry := reader(b.data[offset:])
	sum, length := entry.uint64(), int(entry.uint32())
	if length > len(entry) {
		return nil
	}
	buffer = append(buffer[:0], entry[:length]...)
	if checksum(b.sum, buffer) != sum {
		return nil
	}
	return buffer
}

// records yields copies of the intact records, in the order in which they were compiled.
func (b *block) records() iter.Seq[record] {
	return func(yield func(record) bool) {
		var offsets []int
		for i := range b.slots() {
			if slot := b.slot(i); slot != 0 {
				offsets = append(offsets, int(uint32(slot)))
			}
		}
		slices.Sort(offsets)
		for _, offset := range offsets {
			if r := b.recordAt(offset, nil); r != nil && !yield(r) {
				return
			}
		}
	}
}
