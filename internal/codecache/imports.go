package codecache

import (
	"slices"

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
		if s.Kind == codeinfo.SymbolCell {
			return c.addCallee(n, of, operands)
		}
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
		c.chars = slices.Grow(c.chars[:0], len(r)/2)[:len(r)/2]
		copy(native.BytesOfSlice(c.chars), r)
		if s := rt.StringLiteral(c.chars); s.Kind == codeinfo.SymbolObject {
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
		return rt.Countdown(m, r.byte() != 0)
	case importSite:
		return rt.Profile(m, true).Counts(r.number(), r.number())
	}
	return 0
}
