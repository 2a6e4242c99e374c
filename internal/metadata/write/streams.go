package write

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
)

const (
	rootSignature  = 0x424A5342
	runtimeVersion = "v4.0.30319\x00\x00"
	guidSize       = 16
)

// appendMetadata appends the metadata root and its streams (ECMA-335 II.24.2).
// They end with the module's GUID, left zero. The size does not depend on dataRVA.
func (b *Builder) appendMetadata(out []byte, dataRVA uint32) []byte {
	streams := [...]struct {
		name string // with its terminator and padding
		data []byte
	}{
		{"#~\x00\x00", b.tableStream(dataRVA)},
		{"#Strings\x00\x00\x00\x00", b.strings.data},
		{"#US\x00", b.userStrings.data},
		{"#Blob\x00\x00\x00", b.blobs.data},
		{"#GUID\x00\x00\x00", make([]byte, guidSize)},
	}
	start := len(out)
	out = append16(append32(out, rootSignature), 1, 1)
	out = append(append32(out, 0, uint32(len(runtimeVersion))), runtimeVersion...)
	out = append16(out, 0, uint16(len(streams)))
	offset := len(out) - start
	for _, s := range streams {
		offset += 8 + len(s.name)
	}
	for _, s := range streams {
		size := align(len(s.data), 4)
		out = append(append32(out, uint32(offset), uint32(size)), s.name...)
		offset += size
	}
	for _, s := range streams {
		out = pad(append(out, s.data...), 4)
	}
	return out
}

func (b *Builder) tableStream(dataRVA uint32) []byte {
	const wideString, wideBlob = 0x01, 0x04
	sizes := metadata.Sizes{WideString: len(b.strings.data) > 0xFFFF, WideBlob: len(b.blobs.data) > 0xFFFF}
	var heapSizes byte
	if sizes.WideString {
		heapSizes |= wideString
	}
	if sizes.WideBlob {
		heapSizes |= wideBlob
	}
	var present, sorted uint64
	cells := 0
	for t := range metadata.Table(metadata.NumTables) {
		cells += len(b.cells[t])
		if sizes.Rows[t] = b.Rows(t); sizes.Rows[t] > 0 {
			present |= 1 << t
		}
		if metadata.Schema[t].Sorted {
			sorted |= 1 << t
		}
	}
	out := append(make([]byte, 0, 256+3*cells), 0, 0, 0, 0, 2, 0, heapSizes, 1)
	out = le.AppendUint64(le.AppendUint64(out, present), sorted)
	for _, rows := range sizes.Rows {
		if rows > 0 {
			out = append32(out, rows)
		}
	}
	for t := range metadata.Table(metadata.NumTables) {
		out = b.appendTable(out, t, &sizes, dataRVA)
	}
	return append32(out, 0) // some readers look past the last row
}

func (b *Builder) appendTable(out []byte, t metadata.Table, sizes *metadata.Sizes, dataRVA uint32) []byte {
	if len(b.cells[t]) == 0 {
		return out
	}
	columns := metadata.Schema[t].Columns
	wide := make([]bool, len(columns))
	for i, column := range columns {
		wide[i] = sizes.Width(column) == 4
	}
	for row := range slices.Chunk(b.sortedCells(t), len(columns)) {
		for i, cell := range row {
			if t == metadata.TableFieldRVA && i == 0 {
				cell += dataRVA
			}
			if wide[i] {
				out = le.AppendUint32(out, cell)
			} else {
				out = le.AppendUint16(out, uint16(cell))
			}
		}
	}
	return out
}

// sortedCells returns the cells of t with its rows in the order they are stored.
func (b *Builder) sortedCells(t metadata.Table) []uint32 {
	schema := &metadata.Schema[t]
	if !schema.Sorted {
		return b.cells[t]
	}
	rows := slices.Collect(slices.Chunk(b.cells[t], len(schema.Columns)))
	byKey := func(x, y []uint32) int { return cmp.Compare(x[schema.Key], y[schema.Key]) }
	if slices.IsSortedFunc(rows, byKey) {
		return b.cells[t]
	}
	if _, referable := metadata.HasCustomAttribute.Encode(metadata.MakeToken(t, 1)); referable {
		b.failf("the rows of table %v were not added in order", t)
	}
	slices.SortStableFunc(rows, byKey)
	return slices.Concat(rows...)
}
