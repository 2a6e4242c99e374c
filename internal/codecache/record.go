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
//	the assemblies that the key mentions, on whose references it depends
//	the assemblies that compiling it would load
//	its imports
//	its relocations and clauses, which refer to the imports by number
//	its instructions, with zeros where the imports go
//	the tables that the runtime keeps for as long as the code
type record []byte

func (r record) key() []byte { return (*reader)(&r).counted() }

// roots returns the IDs of the assemblies that the key mentions, four bytes each.
func (r record) roots() reader {
	rest := reader(r)
	rest.counted()
	return rest.counted()
}

// body returns what follows the lists of assemblies.
func (r record) body() reader {
	rest := reader(r)
	_, _, _ = rest.counted(), rest.counted(), rest.counted()
	return rest
}

// An encoder holds the storage that the making of records reuses.
type encoder struct {
	imports, uses, tables []byte
	numbers               map[importKey]int
	symbol                name
}

type importKey struct {
	kind codeinfo.SymbolKind
	addr native.Addr
	of   any // fields can share an address
}

// encode returns nil if the code holds something that has no name.
func (c *Cache) encode(k *key, code *codeinfo.Code, loaded []*types.Module) record {
	e := &c.encoder
	e.imports, e.uses, e.symbol.modules = e.imports[:0], e.uses[:0], append(e.symbol.modules[:0], loaded...)
	clear(e.numbers)
	use := func(s *codeinfo.Symbol) bool {
		number, known := e.numbers[importKey{s.Kind, s.Addr, s.Of}]
		if !known {
			number, e.symbol.text = len(e.numbers), e.symbol.text[:0]
			if !c.addImport(&e.symbol, s, k.operands) {
				return false
			}
			e.numbers[importKey{s.Kind, s.Addr, s.Of}], e.imports = number, appendCounted(e.imports, e.symbol.text)
		}
		e.uses = appendNumber(e.uses, number)
		return true
	}

	e.uses = appendNumber(e.uses, len(code.Relocations))
	for _, r := range code.Relocations {
		e.uses = appendNumber(append(appendNumber(e.uses, int(r.PC)), byte(r.Bytes)), int(uint32(r.Addend)))
		if !use(r.Target) {
			return nil
		}
	}
	e.uses = appendNumber(e.uses, len(code.Clauses))
	for _, clause := range code.Clauses {
		e.uses = append(e.uses, byte(clause.Kind), flag(clause.Class != 0))
		e.uses = appendNumber(appendNumber(appendNumber(e.uses, int(clause.Outer+1)), int(clause.Handler)), int(clause.Filter))
		if clause.Class != 0 && !use(&codeinfo.Symbol{Kind: codeinfo.SymbolType, Addr: clause.Class, Of: c.loader.TypeOf(clause.Class)}) {
			return nil
		}
	}
	e.tables = appendTables(e.tables[:0], code)

	const lengths = 32
	r := make([]byte, 0, len(k.text)+4*(len(k.modules)+len(e.symbol.modules))+len(e.imports)+len(e.uses)+len(code.Bytes)+len(e.tables)+lengths)
	r = c.appendIDs(c.appendIDs(appendCounted(r, k.text), k.modules), e.symbol.modules)
	r = append(append(appendNumber(r, len(e.numbers)), e.imports...), e.uses...)
	r = appendCounted(r, code.Bytes)
	for _, relocation := range code.Relocations {
		clear(r[len(r)-len(code.Bytes)+int(relocation.PC):][:relocation.Bytes])
	}
	return append(r, e.tables...)
}

func (c *Cache) appendIDs(b []byte, modules []*types.Module) []byte {
	b = appendNumber(b, 4*len(modules))
	for _, m := range modules {
		b = binary.LittleEndian.AppendUint32(b, c.assemblies.of(m).id)
	}
	return b
}

func appendTables(b []byte, code *codeinfo.Code) []byte {
	b = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, uint32(code.FrameBytes)), uint32(code.SavedStack))
	return codeinfo.AppendSpans(appendRoots(appendRows(appendRoots(b, code.Roots), code.Safepoints), code.Live), code.Spans)
}

// appendRoots clears the padding of each, so that the same code always gives the same bytes.
func appendRoots(b []byte, roots []codeinfo.Root) []byte {
	const used, size = 6, 8
	b = appendRows(b, roots)
	for rest := b[len(b)-size*len(roots):]; len(rest) > 0; rest = rest[size:] {
		clear(rest[used:size])
	}
	return b
}

// link turns a record into code for m. The code's Bytes are part of the record. It has no States.
// The result is nil if an import cannot be had here, or does not fit its instruction.
func (c *Cache) link(rec record, m *types.Method, operands []any) *codeinfo.Code {
	r := reader(rec)
	r.counted()
	r.counted()
	for loads := reader(r.counted()); len(loads) > 0; {
		c.assemblies.load(loads.uint32())
	}
	values := c.values[:0]
	for range r.number() {
		value := c.resolve(r.counted(), m, operands)
		if value == 0 {
			return nil
		}
		values = append(values, value)
	}
	c.values = values

	relocations := r
	for range r.number() {
		_, _, _, _ = r.number(), r.byte(), r.number(), r.number()
	}
	parts := &struct { // in one allocation
		code   codeinfo.Code
		scopes [1]codeinfo.Scope
		spans  codeinfo.PackedSpans
	}{scopes: [1]codeinfo.Scope{{Method: m, Parent: -1}}}
	code := &parts.code
	code.Clauses, code.Bytes, code.Scopes, code.PackedSpans = readClauses(&r, values), r.counted(), parts.scopes[:], &parts.spans
	for range relocations.number() {
		field := code.Bytes[relocations.number():][:relocations.byte()]
		value := int64(int32(relocations.number())) + int64(values[relocations.number()])
		if len(field) == 8 {
			binary.LittleEndian.PutUint64(field, uint64(value))
		} else if uint64(value) <= math.MaxInt32 {
			binary.LittleEndian.PutUint32(field, uint32(value))
		} else {
			return nil
		}
	}
	readTables(slices.Clone(r), code)
	return code
}

func readClauses(r *reader, imports []native.Addr) (clauses []codeinfo.Clause) {
	for range r.number() {
		kind, hasClass := codeinfo.ClauseKind(r.byte()), r.byte() != 0
		clause := codeinfo.Clause{Kind: kind, Outer: int32(r.number() - 1), Handler: int32(r.number()), Filter: int32(r.number())}
		if hasClass {
			clause.Class = imports[r.number()]
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

func readTables(r reader, code *codeinfo.Code) {
	code.FrameBytes, code.SavedStack = int32(r.uint32()), int32(r.uint32())
	code.Roots, code.Safepoints = takeRows[codeinfo.Root](&r), takeRows[codeinfo.Safepoint](&r)
	code.Live = takeRows[codeinfo.Root](&r)
	code.PackedSpans.Data = r
}
