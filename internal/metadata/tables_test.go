package metadata

import (
	"encoding/binary"
	"strings"
	"testing"
)

// parseRows parses a table stream that holds rows and a module, and claims nothing about their order.
func parseRows(heapSizes byte, rows map[Table][][]uint32) (*Image, error) {
	rows[TableModule] = [][]uint32{make([]uint32, 5)}
	stream := make([]byte, 24)
	stream[6] = heapSizes
	var sizes Sizes
	for t := range Table(NumTables) {
		if sizes.Rows[t] = uint32(len(rows[t])); sizes.Rows[t] > 0 {
			stream[8+t/8] |= 1 << (t % 8)
			stream = binary.LittleEndian.AppendUint32(stream, sizes.Rows[t])
		}
	}
	if heapSizes&heapExtraData != 0 {
		stream = append(stream, 1, 2, 3, 4)
	}
	for t := range Table(NumTables) {
		for _, row := range rows[t] {
			for i, c := range Schema[t].Columns {
				stream = binary.LittleEndian.AppendUint32(stream, row[i])[:len(stream)+sizes.Width(c)]
			}
		}
	}
	img := &Image{strings: []byte{0}}
	return img, catch(func() { img.parseTables(stream) })
}

func TestUnsortedRowsAreFound(t *testing.T) {
	img, err := parseRows(heapExtraData, map[Table][][]uint32{
		TableFieldLayout: {{30, 3}, {10, 1}, {20, 2}},
		TableFieldPtr:    {{1}, {2}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for field := range uint32(4) {
		if offset, ok := img.FieldOffset(field); offset != 10*field || ok != (field != 0) {
			t.Errorf("field %d is at %d, %v", field, offset, ok)
		}
	}
}

func TestUnsupportedOrder(t *testing.T) {
	for want, rows := range map[string]map[Table][][]uint32{
		"table InterfaceImpl is not sorted": {TableInterfaceImpl: {{2, 0}, {1, 0}}},
		"edit-and-continue":                 {TableMethodPtr: {{2}, {1}}},
	} {
		if _, err := parseRows(0, rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOwners(t *testing.T) {
	typeWithFields := func(first uint32) []uint32 { return []uint32{0, 0, 0, 0, first, 1} }
	// With 65535 fields, the last type's list starts at a row that two bytes cannot hold.
	fields := make([][]uint32, 1<<16-1)
	for i := range fields {
		fields[i] = make([]uint32, 3)
	}
	img, err := parseRows(0, map[Table][][]uint32{
		TableTypeDef: {typeWithFields(1), typeWithFields(1), typeWithFields(3), typeWithFields(3), typeWithFields(1 << 16)},
		TableField:   fields,
	})
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[uint32]uint32{1: 2, 2: 2, 3: 4, 65535: 4} {
		if got := img.FieldOwner(field); got != want {
			t.Errorf("field %d belongs to type %d, want %d", field, got, want)
		}
	}
	if got := img.Fields(5); got.Len() != 0 {
		t.Errorf("the last type has the fields %v", got)
	}
	for _, field := range []uint32{0, 65536} {
		if catch(func() { img.FieldOwner(field) }) == nil {
			t.Errorf("field %d has an owner", field)
		}
	}
}
