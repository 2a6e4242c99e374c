package codecache

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// An import is a symbol by name: one of these kinds, and then what it is of.
const (
	importType = iota
	importTypeObject
	importMethodObject
	importFieldObject
	importLiteral
	importCell
	importEntry
	importSelector
	importStatic
	importThreadStatic
	importCountdown
	importSite
)

// addImport reports whether another process could find what s stands for.
func (c *Cache) addImport(n *name, s *codeinfo.Symbol, operands []any) bool {
	kind := func(k byte) { n.text = append(n.text, k) }
	switch of := s.Of.(type) {
	case *types.Type:
		kind(pick(s.Kind == codeinfo.SymbolType, importType, importTypeObject))
		return c.addType(n, of)
	case *types.Field:
		kind([...]byte{codeinfo.SymbolObject: importFieldObject, codeinfo.SymbolStatic: importStatic, codeinfo.SymbolThreadStatic: importThreadStatic}[s.Kind])
		return n.addIfOperand(of, operands) || c.addField(n, of)
	case *types.Method:
		kind([...]byte{
			codeinfo.SymbolObject: importMethodObject, codeinfo.SymbolCell: importCell,
			codeinfo.SymbolEntry: importEntry, codeinfo.SymbolSelector: importSelector,
		}[s.Kind])
		return n.addIfOperand(of, operands) || c.addMethod(n, of)
	case codeinfo.Countdown:
		n.text = append(n.text, importCountdown, flag(of.Loops))
		return true
	case *profile.Site:
		n.text = appendNumber(appendNumber(append(n.text, importSite), of.Key), of.Edges)
		return true
	}
	if s.Kind != codeinfo.SymbolObject || c.rt.FrozenClass(s.Addr) != c.loader.Known.String {
		return false
	}
	n.text = append(append(n.text, importLiteral), native.BytesOfSlice(abi.Chars(s.Addr))...)
	return true
}

func pick(condition bool, then, otherwise byte) byte {
	if condition {
		return then
	}
	return otherwise
}

// resolve returns an import's value for the code of m, or 0 if it has none that this code can use.
func (c *Cache) resolve(r reader, m *types.Method, operands []any) native.Addr {
	switch rt := c.rt; r.byte() {
	case importType:
		return c.readType(&r).Handle()
	case importTypeObject:
		return rt.TypeObject(c.readType(&r)).Addr
	case importMethodObject:
		return rt.MethodObject(c.readMethod(&r, operands)).Addr
	case importFieldObject:
		return rt.FieldObject(c.readField(&r, operands)).Addr
	case importLiteral:
		text := make([]uint16, len(r)/2)
		copy(native.BytesOfSlice(text), r)
		if s := rt.StringLiteral(text); s.Kind == codeinfo.SymbolObject {
			return s.Addr
		}
	case importCell:
		return c.cellFor(r, operands)
	case importEntry:
		return rt.Entry(c.readMethod(&r, operands)).Addr
	case importSelector:
		return native.Addr(rt.Selector(c.readMethod(&r, operands)))
	case importStatic:
		return rt.Static(c.readField(&r, operands)).Addr
	case importThreadStatic:
		return native.Addr(rt.ThreadStatic(c.readField(&r, operands)))
	case importCountdown:
		return rt.Counter(m, r.byte() != 0).Addr
	case importSite:
		return rt.Profile(m, true).Edges(r.number(), r.number()).Symbol.Addr
	}
	return 0
}

// cellFor leaves the callee unloaded. Most calls in a method are never made.
func (c *Cache) cellFor(callee reader, operands []any) native.Addr {
	if callee[0] == tagOperand {
		return c.rt.Cell(c.readMethod(&callee, operands)).Addr
	}
	hash := xxhash.Sum64(callee)
	number, ok := c.cells.byHash[hash]
	if !ok || !bytes.Equal(c.cells.name(int(number)), callee) {
		number = int32(len(c.cells.list))
		c.cells.byHash[hash] = number
		c.cells.names = append(c.cells.names, callee...)
		c.cells.list = append(c.cells.list, unboundCell{c.rt.UnboundCell(int(number)), len(c.cells.names)})
	}
	return c.cells.list[number].at
}

// unboundCells has a cell for each callee that linked code names. There are many, so it holds no pointers for Go's collector to follow.
type unboundCells struct {
	byHash map[uint64]int32 // of the name
	list   []unboundCell
	names  []byte // end to end
}

type unboundCell struct {
	at      native.Addr
	nameEnd int
}

func (u *unboundCells) name(number int) reader {
	if number == 0 {
		return u.names[:u.list[0].nameEnd]
	}
	return u.names[u.list[number-1].nameEnd:u.list[number].nameEnd]
}

// Callee returns the method for which an UnboundCell was made, and that cell.
func (c *Cache) Callee(number int) (*types.Method, native.Addr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := c.cells.name(number)
	return c.readMethod(&name, nil), c.cells.list[number].at
}
