package metadata

import (
	"encoding/binary"
	"slices"
	"sync"
)

// A Dynamic builds an image while other goroutines read it. Rows come in any
// order and keep their numbers, and what a reader has been given never changes.
//
// The image itself has no stored rows and empty heaps. So its accessors come here
// only where those of a file would fail, and files pay nothing for it.
type Dynamic struct {
	Image *Image

	allocate func(size int) []byte

	mu       sync.RWMutex
	rows     [NumTables][]dynamicRow
	lists    map[listKey]*[]uint32
	interned map[rowKey]Token
	types    map[typeKey]Token

	// A heap offset or an RVA is an index into entries.
	entries [][]byte
	shared  map[string]uint32 // the entries that never change, by content
}

type dynamicRow struct {
	cells    *table // this row alone; an edit replaces it
	owner    uint32
	finished bool // of a TypeDef
}

// A listKey names the members of an owner, or the rows of a sorted table that share a key.
type listKey struct {
	table Table
	key   uint32
}

type rowKey struct {
	table Table
	cells [3]uint32
}

type typeKey struct {
	enclosing       Token
	namespace, name string
}

// NewDynamic starts an image that has a module and its global type. Names, blobs
// and data go into memory from allocate, which must be zeroed and aligned to 8.
func NewDynamic(moduleName string, mvid [16]byte, allocate func(size int) []byte) *Dynamic {
	d := &Dynamic{
		allocate: allocate, lists: map[listKey]*[]uint32{}, interned: map[rowKey]Token{},
		types: map[typeKey]Token{}, shared: map[string]uint32{},
	}
	d.Image = &Image{guids: mvid[:], dynamic: d}
	d.String("") // offset 0
	d.Add(TableModule, 0, d.String(moduleName), 1, 0, 0)
	d.AddType(0, 0, "", "<Module>", 0)
	return d
}

// IsDynamic reports whether img is that of a Dynamic, and so may still grow.
func (img *Image) IsDynamic() bool { return img.dynamic != nil }

// Unfinished reports whether a TypeDef row of a dynamic image may yet change.
func (img *Image) Unfinished(typeDef uint32) bool {
	return img.dynamic != nil && !img.dynamic.row(TableTypeDef, typeDef).finished
}

// Finish says that a type has all its members.
func (d *Dynamic) Finish(typeDef uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.at(TableTypeDef, typeDef).finished = true
}

// Add appends a row, given as one cell for each column of Schema[t]. The cell of
// a coded index is a plain token, and that of a list is ignored.
func (d *Dynamic) Add(t Table, cells ...uint32) Token { return d.AddMember(0, t, cells...) }

// AddMember is Add for a field, method, property or event of a TypeDef row, or a parameter of a MethodDef row.
func (d *Dynamic) AddMember(owner uint32, t Table, cells ...uint32) Token {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.add(owner, t, d.pack(t, cells))
}

// AddType adds an unfinished TypeDef. Enclosing is 0 unless it is nested.
func (d *Dynamic) AddType(enclosing Token, flags TypeFlags, namespace, name string, extends Token) Token {
	cells := d.pack(TableTypeDef, []uint32{uint32(flags), d.String(name), d.String(namespace), uint32(extends), 0, 0})
	d.mu.Lock()
	defer d.mu.Unlock()
	tok := d.add(enclosing.RID(), TableTypeDef, cells)
	if enclosing != 0 {
		d.add(0, TableNestedClass, d.pack(TableNestedClass, []uint32{tok.RID(), enclosing.RID()}))
	}
	d.types[typeKey{enclosing, namespace, name}] = tok
	return tok
}

// Intern is Add for the tables of references, which have at most three columns.
// It returns an equal row if there is one.
func (d *Dynamic) Intern(t Table, cells ...uint32) Token {
	key := rowKey{table: t}
	copy(key.cells[:], cells)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.interned[key] == 0 {
		d.interned[key] = d.add(0, t, d.pack(t, cells))
	}
	return d.interned[key]
}

// Put is Add for a sorted table, but replaces the row that has the same key.
func (d *Dynamic) Put(t Table, cells ...uint32) {
	packed := d.pack(t, cells)
	d.mu.Lock()
	defer d.mu.Unlock()
	if list := d.lists[listKey{t, packed.cell(1, Schema[t].Key)}]; list != nil {
		d.at(t, (*list)[0]).cells = packed
	} else {
		d.add(0, t, packed)
	}
}

// Set changes a cell that is not its table's key.
func (d *Dynamic) Set(tok Token, column string, cell uint32) {
	d.SetBits(tok, column, ^uint32(0), cell)
}

// SetBits is Set for the bits of a cell that mask selects.
func (d *Dynamic) SetBits(tok Token, column string, mask, cell uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	row, columns := d.at(tok.Table(), tok.RID()), Schema[tok.Table()].Columns
	i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == column })
	if i < 0 {
		d.Image.Failf("token %v has no %s", tok, column)
	}
	edited := *row.cells
	edited.data = slices.Clone(edited.data)
	binary.LittleEndian.PutUint32(edited.data[edited.offset[i]:], edited.cell(1, i)&^mask|d.encode(columns[i], cell)&mask)
	row.cells = &edited
}

// pack makes a table of one row. Its rowSize is 0, so any row number reads that row.
func (d *Dynamic) pack(t Table, cells []uint32) *table {
	packed := &table{data: make([]byte, 0, 4*len(cells))}
	for i, column := range Schema[t].Columns {
		packed.offset[i], packed.wide[i] = uint8(len(packed.data)), true
		packed.data = binary.LittleEndian.AppendUint32(packed.data, d.encode(column, cells[i]))
	}
	return packed
}

func (d *Dynamic) encode(column Column, cell uint32) uint32 {
	if column.Kind != ColumnCoded {
		return cell
	}
	coded, ok := column.Coded.Encode(Token(cell))
	if !ok {
		d.Image.Failf("token %v cannot be the %s of a row", Token(cell), column.Name)
	}
	return coded
}

func (d *Dynamic) add(owner uint32, t Table, cells *table) Token {
	if len(d.rows[t]) == MaxRID {
		d.Image.Failf("table %v has too many rows", t)
	}
	d.rows[t] = append(d.rows[t], dynamicRow{cells: cells, owner: owner})
	rid, key := d.Image.rowCounts[t].Add(1), listKey{t, owner}
	if Schema[t].Sorted {
		key.key = cells.cell(1, Schema[t].Key)
	}
	if key.key != 0 {
		var list []uint32
		if old := d.lists[key]; old != nil {
			list = *old
		}
		list = append(list, rid) // past the end of every Range that shares the array
		d.lists[key] = &list
	}
	return MakeToken(t, rid)
}

// at needs the lock.
func (d *Dynamic) at(t Table, rid uint32) *dynamicRow {
	if rid-1 >= d.Image.Rows(t) {
		d.Image.failRow(t, rid)
	}
	return &d.rows[t][rid-1]
}

func (d *Dynamic) row(t Table, rid uint32) dynamicRow {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return *d.at(t, rid)
}

func (d *Dynamic) list(t Table, key uint32) Range {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if list := d.lists[listKey{t, key}]; list != nil {
		return Range{End: uint32(len(*list)), list: list}
	}
	return Range{}
}

func (d *Dynamic) findType(key typeKey) Token {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.types[key]
}
