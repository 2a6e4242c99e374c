package metadata

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// A PDB is the portable debugging symbols of an image. Its accessors fail as an Image's do.
type PDB struct {
	heaps  *Image
	tables [pdbTableCount]table
}

// The tables of a PDB, which are numbered from firstPDBTable.
const (
	pdbDocument = iota
	pdbMethod
	pdbLocalScope
	pdbLocalVariable
	pdbLocalConstant
	pdbImportScope
	pdbStateMachine
	pdbCustom
	pdbTableCount

	firstPDBTable = 0x30
)

const pdbIDBytes = 20

// ParsePDB opens the PDB in data, which it keeps. The name appears in errors.
func (img *Image) ParsePDB(name string, data []byte) (_ *PDB, err error) {
	defer Catch(&err)
	if bytes.HasPrefix(data, []byte("Microsoft C/C++ MSF")) {
		return nil, errors.New(name + " is a Windows PDB, not a portable one")
	}
	p := &PDB{heaps: &Image{Name: name, Metadata: data}}
	tables := p.heaps.parseStreams()
	if !bytes.Equal(p.heaps.slice(p.heaps.pdbStream, 0, pdbIDBytes, "the PDB's header"), img.pdbID()) {
		return nil, errors.New(name + " is from another build of the assembly")
	}
	p.parseTables(img, tables)
	return p, nil
}

func (p *PDB) parseTables(of *Image, stream []byte) {
	const what = "the table stream"
	h := p.heaps.slice(stream, 0, 24, what)
	present, offset := binary.LittleEndian.Uint64(h[8:]), uint64(len(h))
	if present&^((1<<pdbTableCount-1)<<firstPDBTable) != 0 {
		p.heaps.Failf("the PDB has unknown tables")
	}
	for t := range p.tables {
		if present>>(firstPDBTable+t)&1 != 0 {
			p.tables[t].rows = u32(p.heaps.slice(stream, offset, 4, what))
			offset += 4
		}
	}
	for t, columns := range p.wideColumns(of, h[6]) {
		tab := &p.tables[t]
		for i, wide := range columns {
			tab.addColumn(i, wide)
		}
		tab.data = p.heaps.slice(stream, offset, uint64(tab.rows)*uint64(tab.rowSize), what)
		offset += uint64(len(tab.data))
	}
}

// customTagBits is how many bits of a custom record's parent name its table.
const customTagBits = 5

// wideColumns says which columns of each table take four bytes, and not two.
func (p *PDB) wideColumns(of *Image, heaps byte) [pdbTableCount][]bool {
	text, guid, blob := heaps&heapWideString != 0, heaps&heapWideGUID != 0, heaps&heapWideBlob != 0
	row := func(t int) bool { return p.tables[t].rows >= 1<<16 }
	method, mostParents := of.Rows(TableMethodDef) >= 1<<16, uint32(0)
	for _, t := range codings[HasCustomAttribute].tables {
		mostParents = max(mostParents, of.Rows(t))
	}
	for _, t := range [...]int{pdbDocument, pdbLocalScope, pdbLocalVariable, pdbLocalConstant, pdbImportScope} {
		mostParents = max(mostParents, p.tables[t].rows)
	}
	return [...][]bool{
		pdbDocument:      {blob, guid, blob, guid},
		pdbMethod:        {row(pdbDocument), blob},
		pdbLocalScope:    {method, row(pdbImportScope), row(pdbLocalVariable), row(pdbLocalConstant), true, true},
		pdbLocalVariable: {false, false, text},
		pdbLocalConstant: {text, blob},
		pdbImportScope:   {row(pdbImportScope), blob},
		pdbStateMachine:  {method, method},
		pdbCustom:        {mostParents >= 1<<(16-customTagBits), guid, blob},
	}
}

func (p *PDB) row(t int, rid uint32) row {
	if rid-1 >= p.tables[t].rows {
		p.heaps.failRow(Table(firstPDBTable+t), rid)
	}
	return row{p.heaps, &p.tables[t], rid}
}

// A SequencePoint says where the statement that starts at an IL offset is. Lines and columns count from 1.
type SequencePoint struct {
	ILOffset              int
	Document              uint32
	Line, Column, EndLine int
}

// SequencePoints returns those of a MethodDef row that are not hidden, by rising offset.
func (p *PDB) SequencePoints(method uint32) (points []SequencePoint) {
	if p.tables[pdbMethod].rows == 0 {
		return nil
	}
	info := p.row(pdbMethod, method)
	r, at := p.heaps.Sig(info.blob(1)), SequencePoint{Document: info.uint(0)}
	if r.Len() == 0 {
		return nil
	}
	r.Uint() // the signature of the locals
	if at.Document == 0 {
		at.Document = r.Uint()
	}
	delta := func(signed bool) int {
		if signed {
			return int(r.Int())
		}
		return int(r.Uint())
	}
	for first := true; r.Len() > 0; first = false {
		advance := delta(false)
		if advance == 0 && !first {
			at.Document = r.Uint()
			continue
		}
		at.ILOffset += advance
		lines := delta(false)
		if columns := delta(lines != 0); lines == 0 && columns == 0 {
			continue
		}
		at.Line += delta(points != nil)
		at.Column += delta(points != nil)
		at.EndLine = at.Line + lines
		points = append(points, at)
	}
	return points
}

// A Document is a source file.
type Document struct {
	Path string // as the compiler saw it
	// Hash is the digest of its bytes, if there is one. Its length tells the algorithm.
	Hash []byte
}

// Document returns a source file by its row.
func (p *PDB) Document(rid uint32) Document {
	doc := p.row(pdbDocument, rid)
	name := p.heaps.Sig(doc.blob(0))
	separator := bytes.TrimRight(name.Bytes(1), "\x00")
	var parts []string
	for name.Len() > 0 {
		parts = append(parts, string(p.heaps.BlobAt(name.Uint())))
	}
	return Document{strings.Join(parts, string(separator)), slices.Clone(doc.blob(2))}
}

// embeddedSource is the kind of custom record that holds a document: 0E8A571B-6926-466E-B4AD-8AB04611F5FE.
var embeddedSource = [16]byte{0x1B, 0x57, 0x8A, 0x0E, 0x26, 0x69, 0x6E, 0x46, 0xB4, 0xAD, 0x8A, 0xB0, 0x46, 0x11, 0xF5, 0xFE}

// EmbeddedSource returns the bytes of a document, or nil if the PDB does not hold them.
func (p *PDB) EmbeddedSource(document uint32) []byte {
	const what, documentTag = "an embedded source file", 22
	records, parent := &p.tables[pdbCustom], document<<customTagBits|documentTag
	for rid := records.firstAtLeast(0, parent); rid <= records.rows && records.cell(rid, 0) == parent; rid++ {
		if p.heaps.GUIDAt(records.cell(rid, 1)) != embeddedSource {
			continue
		}
		data := p.heaps.BlobAt(records.cell(rid, 2))
		if size := u32(p.heaps.slice(data, 0, 4, what)); size != 0 {
			return p.heaps.inflate(data[4:], size, what)
		}
		return data[4:]
	}
	return nil
}
