package marshal

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Most accessors, and the constructors of most records, only load or store fields.
// Doing that from Go has the same effect as calling them, and saves a crossing.

const (
	opNop, opThis, opLoadArg3, opLoadArg = 0x00, 0x02, 0x05, 0x0E
	opCall, opReturn                     = 0x28, 0x2A
	opLoadField, opStoreField            = 0x7B, 0x7D
	tokenBytes                           = 4
)

// soleBody returns the IL that every call of m runs, or nil.
func soleBody(m *types.Method) *types.Body {
	if m.IsVirtual() && !m.IsFinal() && !m.Owner.IsSealed() || m.IsSynchronized() || m.Owner.Initializer() != nil && !m.Owner.BeforeFieldInit() {
		return nil
	}
	return m.Body()
}

func tokenAt(code []byte) metadata.Token { return metadata.Token(binary.LittleEndian.Uint32(code)) }

func isOwnField(m *types.Method, f *types.Field, t *types.Type) bool {
	return !f.IsStatic() && f.Type() == t && m.Owner.CanCastTo(f.Owner)
}

// loadedField returns the field that a getter does nothing but return, or nil.
func loadedField(m *types.Method) *types.Field {
	body := soleBody(m)
	if body == nil {
		return nil
	}
	return returnedField(m, body)
}

func returnedField(m *types.Method, body *types.Body) *types.Field {
	operand, ok := bytes.CutPrefix(body.Code, []byte{opThis, opLoadField})
	if !ok || len(operand) != tokenBytes+1 || operand[tokenBytes] != opReturn {
		return nil
	}
	if f := body.Tokens.Field(tokenAt(operand)); isOwnField(m, f, m.Sig().Result) {
		return f
	}
	return nil
}

// storedFields returns the field for each parameter of a method that does nothing but store them.
func storedFields(m *types.Method) (fields []*types.Field, trivial bool) {
	body, params := soleBody(m), m.Sig().Params
	if body == nil {
		return nil, false
	}
	fields = make([]*types.Field, len(params))
	for code := body.Code; ; code = code[tokenBytes:] {
		code = bytes.TrimLeft(code, string(rune(opNop)))
		if len(code) < 3+tokenBytes || code[0] != opThis {
			return fields, bytes.Equal(code, []byte{opReturn}) && !slices.Contains(fields, nil)
		}
		param := int(code[1]) - opThis - 1
		switch {
		case code[1] == opCall:
			code = code[2:]
			if body.Tokens.Method(tokenAt(code)) != m.Owner.Loader().Known.Object.DefaultConstructor() {
				return nil, false
			}
			continue
		case code[1] == opLoadArg:
			param, code = int(code[2])-1, code[3:]
		case code[1] <= opLoadArg3:
			code = code[2:]
		}
		if len(code) < 1+tokenBytes || code[0] != opStoreField || uint(param) >= uint(len(params)) || fields[param] != nil {
			return nil, false
		}
		code = code[1:]
		f := body.Tokens.Field(tokenAt(code))
		if !isOwnField(m, f, params[param]) || slices.Contains(fields, f) {
			return nil, false
		}
		fields[param] = f
	}
}
