// Package write builds ECMA-335 metadata and the PE image around it.
// The same calls always give the same bytes.
package write

import (
	"encoding/binary"
	"fmt"

	"github.com/ilk/ilk/internal/metadata"
)

var le = binary.LittleEndian

// A Builder collects the rows, heaps, code and data of one module.
// Its methods report no errors: Image returns the first.
type Builder struct {
	// EntryPoint is the method that starts the program, or 0 in a library.
	EntryPoint metadata.Token

	// Data is the writable section. The RVA column of a FieldRVA row is given as an offset into it.
	Data []byte

	// DataPointers are the ascending offsets of 32-bit words in Data that hold
	// an offset into Data. The image has them as addresses, with base relocations.
	DataPointers []uint32

	cells                       [metadata.NumTables][]uint32
	interned                    map[rowKey]metadata.Token
	strings, blobs, userStrings heap
	bodies, resources           []byte
	err                         error
}

type rowKey struct {
	table uint32
	cells [3]uint32
}

// New returns a Builder that holds only the Module row.
func New(moduleName string) *Builder {
	b := &Builder{interned: map[rowKey]metadata.Token{}, strings: newHeap(), blobs: newHeap(), userStrings: newHeap()}
	const mvid = 1
	b.Add(metadata.TableModule, 0, b.String(moduleName), mvid, 0, 0)
	return b
}

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

// Rows returns the number of rows in t.
func (b *Builder) Rows(t metadata.Table) uint32 {
	return uint32(len(b.cells[t]) / len(metadata.Schema[t].Columns))
}

// Add appends a row, given as one cell for each column of metadata.Schema[t].
// The cell of a coded index is a plain token.
//
// Image sorts the tables that must be sorted, which renumbers their rows. Those
// whose rows can be referred to, such as GenericParam, must be added in order.
func (b *Builder) Add(t metadata.Table, cells ...uint32) metadata.Token {
	schema := &metadata.Schema[t]
	if len(cells) != len(schema.Columns) {
		b.failf("a row of table %v has %d columns, not %d", t, len(schema.Columns), len(cells))
		return 0
	}
	start := len(b.cells[t])
	b.cells[t] = append(b.cells[t], cells...)
	for i, cell := range cells {
		switch column := &schema.Columns[i]; column.Kind {
		case metadata.ColumnCoded:
			coded, ok := column.Coded.Encode(metadata.Token(cell))
			if !ok {
				b.failf("%v.%s cannot refer to %v", t, column.Name, metadata.Token(cell))
			}
			b.cells[t][start+i] = coded
		case metadata.ColumnUint16:
			if cell > 0xFFFF {
				b.failf("%v.%s cannot hold %d", t, column.Name, cell)
			}
		}
	}
	rid := b.Rows(t)
	if rid > metadata.MaxRID {
		b.failf("table %v has too many rows", t)
	}
	return metadata.MakeToken(t, rid&metadata.MaxRID)
}

// Intern is Add for the tables of references, which have at most three columns:
// it returns an equal row that it added earlier, if there is one.
func (b *Builder) Intern(t metadata.Table, cells ...uint32) metadata.Token {
	key := rowKey{table: uint32(t)}
	if copy(key.cells[:], cells) < len(cells) {
		b.failf("rows of table %v cannot be interned", t)
	}
	tok, ok := b.interned[key]
	if !ok {
		tok = b.Add(t, cells...)
		b.interned[key] = tok
	}
	return tok
}

// Resource embeds data and returns the offset for its ManifestResource row.
func (b *Builder) Resource(data []byte) uint32 {
	offset := uint32(len(b.resources))
	b.resources = pad(append(append32(b.resources, uint32(len(data))), data...), 8)
	return offset
}

func align[T int | uint32](n, to T) T { return (n + to - 1) &^ (to - 1) }

// pad extends b with zeros to a multiple of a power of two.
func pad(b []byte, to int) []byte {
	return append(b, make([]byte, align(len(b), to)-len(b))...)
}

func append16(b []byte, values ...uint16) []byte {
	for _, v := range values {
		b = le.AppendUint16(b, v)
	}
	return b
}

func append32(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = le.AppendUint32(b, v)
	}
	return b
}
