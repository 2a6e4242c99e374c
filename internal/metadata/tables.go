package metadata

import (
	"cmp"
	"slices"
)

// A table is the stored rows of one metadata table.
type table struct {
	data    []byte
	rows    uint32
	rowSize uint32
	offset  [maxColumns]uint8
	wide    [maxColumns]bool
}

// Bits of the table stream's HeapSizes byte.
const (
	heapWideString = 0x01
	heapWideGUID   = 0x02
	heapWideBlob   = 0x04
	heapExtraData  = 0x40
)

func (img *Image) parseTables(stream []byte) {
	const what = "the table stream"
	h := img.slice(stream, 0, 24, what)
	heaps := h[6]
	present := uint64(u32(h[8:])) | uint64(u32(h[12:]))<<32
	sorted := uint64(u32(h[16:])) | uint64(u32(h[20:]))<<32
	if present>>NumTables != 0 {
		img.Failf("the metadata has unknown tables")
	}
	sizes := Sizes{WideString: heaps&heapWideString != 0, WideGUID: heaps&heapWideGUID != 0, WideBlob: heaps&heapWideBlob != 0}
	offset := uint64(len(h))
	for t := range Table(NumTables) {
		if present>>t&1 != 0 {
			sizes.Rows[t] = u32(img.slice(stream, offset, 4, what))
			offset += 4
		}
		if sizes.Rows[t] > MaxRID {
			img.Failf("table %v has too many rows", t)
		}
	}
	if heaps&heapExtraData != 0 {
		offset += 4
	}
	for t := range Table(NumTables) {
		tab := &img.tables[t]
		tab.rows = sizes.Rows[t]
		img.rowCounts[t].Store(tab.rows)
		for i, c := range Schema[t].Columns {
			tab.addColumn(i, sizes.Width(c) == 4)
		}
		tab.data = img.slice(stream, offset, uint64(tab.rows)*uint64(tab.rowSize), what)
		offset += uint64(len(tab.data))
		if Schema[t].Sorted && sorted>>t&1 == 0 {
			img.sortTable(t)
		}
	}
	if img.Rows(TableModule) == 0 {
		img.Failf("the metadata has no module")
	}
	img.checkIndirection()
}

func (t *table) addColumn(i int, wide bool) {
	t.offset[i], t.wide[i] = uint8(t.rowSize), wide
	t.rowSize += 2
	if wide {
		t.rowSize += 2
	}
}

// checkIndirection rejects pointer tables that reorder members, since a Range could not describe them.
func (img *Image) checkIndirection() {
	for _, t := range [...]Table{TableFieldPtr, TableMethodPtr, TableParamPtr, TableEventPtr, TablePropertyPtr} {
		for rid := range img.AllRows(t).All() {
			if img.Cell(t, rid, 0) != rid {
				img.Failf("edit-and-continue metadata (table %v) is not supported", t)
			}
		}
	}
}

// sortTable makes a table searchable, in a private copy if its rows are out of order.
func (img *Image) sortTable(t Table) {
	tab, key := &img.tables[t], Schema[t].Key
	order := slices.Collect(img.AllRows(t).All())
	byKey := func(a, b uint32) int { return cmp.Compare(tab.cell(a, key), tab.cell(b, key)) }
	if slices.IsSortedFunc(order, byKey) {
		return
	}
	switch t {
	case TableInterfaceImpl, TableDeclSecurity, TableGenericParam, TableGenericParamConstraint:
		img.Failf("table %v is not sorted", t) // other rows refer to these by number
	}
	slices.SortStableFunc(order, byKey)
	data := make([]byte, 0, len(tab.data))
	for _, rid := range order {
		data = append(data, tab.data[(rid-1)*tab.rowSize:rid*tab.rowSize]...)
	}
	tab.data = data
}

// cell returns a column of a row that is known to exist.
func (t *table) cell(rid uint32, column int) uint32 {
	b := t.data[(rid-1)*t.rowSize+uint32(t.offset[column]):]
	if t.wide[column] {
		return u32(b)
	}
	return uint32(u16(b))
}

// firstAtLeast returns the first row whose value in an ascending column is at least v, or rows+1.
func (t *table) firstAtLeast(column int, v uint32) uint32 {
	low, high := uint32(1), t.rows+1
	for low < high {
		if mid := (low + high) / 2; t.cell(mid, column) < v {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// Rows returns the number of rows in t.
func (img *Image) Rows(t Table) uint32 {
	if t >= NumTables {
		return 0
	}
	return img.rowCounts[t].Load()
}

// AllRows returns every row of t.
func (img *Image) AllRows(t Table) Range { return Range{First: 1, End: img.Rows(t) + 1} }

// Valid reports whether tok names a row that exists.
func (img *Image) Valid(tok Token) bool { return tok.RID()-1 < img.Rows(tok.Table()) }

// Cell returns the stored value in a column of Schema[t].
func (img *Image) Cell(t Table, rid uint32, column int) uint32 { return img.row(t, rid).uint(column) }

// A row decodes the columns of one existing row.
type row struct {
	img *Image
	tab *table
	rid uint32
}

func (img *Image) row(t Table, rid uint32) row {
	tab := &img.tables[t]
	if rid-1 >= tab.rows {
		tab = img.unstoredRow(t, rid)
	}
	return row{img, tab, rid}
}

func (img *Image) unstoredRow(t Table, rid uint32) *table {
	if img.dynamic == nil {
		img.failRow(t, rid)
	}
	return img.dynamic.row(t, rid).cells
}

func (img *Image) failRow(t Table, rid uint32) { img.Failf("table %v has no row %d", t, rid) }

func (r row) uint(column int) uint32   { return r.tab.cell(r.rid, column) }
func (r row) string(column int) string { return r.img.StringAt(r.uint(column)) }
func (r row) blob(column int) []byte   { return r.img.BlobAt(r.uint(column)) }

// index returns a column that names an existing row of t.
func (r row) index(column int, t Table) uint32 { return r.img.row(t, r.uint(column)).rid }

// token returns a coded column: 0, or a row that exists.
func (r row) token(column int, c CodedIndex) Token { return r.img.decode(c, r.uint(column)) }

func (r row) version(column int) Version {
	return Version{uint16(r.uint(column)), uint16(r.uint(column + 1)), uint16(r.uint(column + 2)), uint16(r.uint(column + 3))}
}

// list returns the run of rows of t that starts at this row's column and ends at the next row's.
func (r row) list(column int, t Table) Range {
	if r.img.dynamic != nil {
		return r.img.dynamic.list(t, r.rid)
	}
	limit := r.img.tables[t].rows + 1
	list := Range{First: r.uint(column), End: limit}
	if r.rid < r.tab.rows {
		list.End = r.tab.cell(r.rid+1, column)
	}
	// A table of exactly 65535 rows has 2-byte indexes, in which its end wraps to 0.
	if list.First == 0 {
		list.First = limit
	}
	if list.End == 0 {
		list.End = limit
	}
	if list.First > list.End || list.End > limit {
		r.img.Failf("rows %d to %d of table %v are not a valid list", list.First, list.End, t)
	}
	return list
}

func (img *Image) decode(c CodedIndex, v uint32) Token {
	tok, ok := c.Decode(v)
	if !ok {
		img.Failf("coded index 0x%X is malformed", v)
	}
	if tok != 0 && !img.Valid(tok) {
		img.failRow(tok.Table(), tok.RID())
	}
	return tok
}
