package codecache

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A record is one compilation, with no address in it. In order, it has:
//
//	its key
//	the assemblies that were loaded while it was compiled
//	those that its imports mention
//	its imports
//	the lengths of the next two
//	its instructions, with zeros where the imports go
//	its packed tables
//	its relocations, and the classes of its clauses, which refer to the imports by number
type record []byte

func (r record) key() []byte { return (*reader)(&r).counted() }

// loaded returns the IDs of the assemblies that were loaded while it was compiled, four bytes each.
func (r record) loaded() reader {
	rest := reader(r)
	rest.counted()
	return rest.counted()
}

func (r record) loads(a *assembly) bool {
	for ids := r.loaded(); len(ids) > 0; {
		if ids.uint32() == a.id {
			return true
		}
	}
	return false
}

// body returns what follows the lists of assemblies.
func (r record) body() reader {
	rest := reader(r)
	_, _, _ = rest.counted(), rest.counted(), rest.counted()
	return rest
}

// An encoder holds the storage that the making of records reuses.
type encoder struct {
	imports, uses []byte
	imported      []*codeinfo.Symbol
	numbers       map[native.Addr]int // the last import at an address, once there are many
	symbol        name
	slab          []byte // records are cut from its spare room
}

// fewImports are quicker to search than to hash.
const fewImports = 48

// numberOf returns the number of an import that stands for the same as s.
func (e *encoder) numberOf(s *codeinfo.Symbol) (number int, known bool) {
	same := func(other *codeinfo.Symbol) bool {
		return other.Addr == s.Addr && other.Kind == s.Kind && other.Of == s.Of
	}
	number = slices.IndexFunc(e.imported[:min(len(e.imported), fewImports)], same)
	if number >= 0 {
		return number, true
	}
	number, known = e.numbers[s.Addr]
	if known && !same(e.imported[number]) { // fields can share an address
		number = slices.IndexFunc(e.imported, same)
	}
	return number, known && number >= 0
}

// add imports s by the name in e.symbol, and returns its number.
func (e *encoder) add(s *codeinfo.Symbol) (number int) {
	number = len(e.imported)
	if number == fewImports {
		e.numbers = map[native.Addr]int{}
	}
	if number >= fewImports {
		e.numbers[s.Addr] = number
	}
	e.imported, e.imports = append(e.imported, s), appendCounted(e.imports, e.symbol.text)
	return number
}

// room returns an empty record that can grow to a size.
func (e *encoder) room(size int) []byte {
	const slabBytes = 32 << 10
	if size > len(e.slab) {
		e.slab = make([]byte, max(size, slabBytes))
	}
	r := e.slab[:0:size]
	e.slab = e.slab[size:]
	return r
}

func (e *encoder) reset() {
	e.imports, e.uses, e.imported, e.numbers = e.imports[:0], e.uses[:0], e.imported[:0], nil
}

// encode returns nil if the code holds something that has no name.
func (c *Cache) encode(k *key, code *codeinfo.Code, packed codeinfo.Packed, loaded []*types.Module) record {
	e := &c.encoder
	e.reset()
	e.symbol.modules = e.symbol.modules[:0]
	use := func(s *codeinfo.Symbol) bool {
		number, known := e.numberOf(s)
		if !known {
			e.symbol.text = e.symbol.text[:0]
			if !c.addImport(&e.symbol, s, k.operands) {
				return false
			}
			number = e.add(s)
		}
		e.uses = appendNumber(e.uses, number)
		return true
	}

	e.uses = appendNumber(e.uses, len(code.Relocations))
	for _, r := range code.Relocations {
		e.uses = appendNumber(append(appendNumber(e.uses, int(r.PC)), formOf(r)), int(uint32(r.Addend)))
		if !use(r.Target) {
			return nil
		}
	}
	e.uses = appendNumber(e.uses, len(code.Clauses))
	for _, clause := range code.Clauses {
		e.uses = append(e.uses, flag(clause.Class != 0))
		if clause.Class != 0 && !use(&codeinfo.Symbol{Kind: codeinfo.SymbolType, Addr: clause.Class, Of: c.loader.TypeOf(clause.Class)}) {
			return nil
		}
	}
	tables := []byte(packed[:len(packed)-len(code.Clauses)*codeinfo.ClassBytes])

	const lengths = 16
	r := e.room(len(k.text) + 4*(len(loaded)+len(e.symbol.modules)) + len(e.imports) + len(e.uses) + len(code.Bytes) + len(tables) + lengths)
	r = c.appendIDs(c.appendIDs(appendCounted(r, k.text), loaded), e.symbol.modules)
	r = append(appendNumber(r, len(e.imported)), e.imports...)
	r = append(appendNumber(appendNumber(r, len(code.Bytes)), len(tables)), code.Bytes...)
	for _, relocation := range code.Relocations {
		clear(r[len(r)-len(code.Bytes)+int(relocation.PC):][:relocation.Bytes])
	}
	return append(append(r, tables...), e.uses...)
}

// A relocation's form is the size of its field, or this.
const relativeForm = 0

func formOf(r codeinfo.Relocation) byte {
	if r.Relative {
		return relativeForm
	}
	return byte(r.Bytes)
}

func (c *Cache) appendIDs(b []byte, modules []*types.Module) []byte {
	b = appendNumber(b, 4*len(modules))
	for _, m := range modules {
		b = binary.LittleEndian.AppendUint32(b, c.assemblies.of(m).id)
	}
	return b
}

// Linked is code that is ready to be placed: its instructions, and then its packed tables.
type Linked struct {
	Bytes     []byte
	CodeBytes int
	// Instance is set for a copy of a template's code, and Fresh if this runtime has compiled that.
	Instance, Fresh bool
	Distances       []int32 // as codeinfo.Code's
}

// link turns a record into code for m. It fails if an import cannot be had here, or does not fit its instruction.
func (c *Cache) link(rec record, m *types.Method, operands []any) (code Linked, ok bool) {
	r := reader(rec)
	_, _ = r.counted(), r.counted()
	for ids := reader(r.counted()); len(ids) > 0; {
		c.assemblies.load(c.assemblies.byID[ids.uint32()])
	}
	c.values = c.values[:0]
	for range r.number() {
		value := c.resolve(r.counted(), m, operands)
		if value == 0 {
			return code, false
		}
		c.values = append(c.values, value)
	}

	code.CodeBytes = r.number()
	code.Bytes = r.take(code.CodeBytes + r.number())
	code.Distances = c.distances[:0]
	for range r.number() {
		pc, form := r.number(), r.byte()
		switch value := int64(int32(r.number())) + int64(c.values[r.number()]); {
		case form == 8:
			binary.LittleEndian.PutUint64(code.Bytes[pc:], uint64(value))
		case form == 4 && uint64(value) <= math.MaxInt32:
			binary.LittleEndian.PutUint32(code.Bytes[pc:], uint32(value))
		case form == relativeForm && native.NearCode(native.Addr(value)):
			binary.LittleEndian.PutUint32(code.Bytes[pc:], uint32(value)-uint32(pc+4))
			code.Distances = append(code.Distances, int32(pc))
		default:
			return code, false
		}
	}
	c.distances = code.Distances
	clauses := r.number()
	if clauses > 0 {
		c.extended = append(slices.Grow(c.extended[:0], len(code.Bytes)+clauses*codeinfo.ClassBytes), code.Bytes...)
		code.Bytes = c.extended
	}
	for range clauses {
		var class native.Addr
		if r.byte() != 0 {
			class = c.values[r.number()]
		}
		code.Bytes = binary.LittleEndian.AppendUint64(code.Bytes, uint64(class))
	}
	return code, true
}
