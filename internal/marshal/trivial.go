package marshal

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// Most accessors, and the constructors of most records, only load or store fields.
// Doing that from Go has the same effect as calling them, and saves a crossing.

const (
	opNop, opThis, opLoadArg3, opLoadArg  = 0x00, 0x02, 0x05, 0x0E
	opCall, opReturn                      = 0x28, 0x2A
	opLoadField, opStoreField             = 0x7B, 0x7D
	opLoadLocal0, opStoreLocal0, opBranch = 0x06, 0x0A, 0x2B
	tokenBytes                            = 4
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

// returns lists how a method returns what it has loaded. A debug build goes by way of a local.
var returns = []string{string(rune(opReturn)), string([]byte{opStoreLocal0, opBranch, 0, opLoadLocal0, opReturn})}

// returnedField returns the field that a getter does nothing but return, or nil. It may be of a more derived type.
func returnedField(body *types.Body) *types.Field {
	operand, ok := bytes.CutPrefix(bytes.TrimLeft(body.Code, string(rune(opNop))), []byte{opThis, opLoadField})
	if !ok || len(operand) < tokenBytes || !slices.Contains(returns, string(operand[tokenBytes:])) {
		return nil
	}
	return body.Tokens.Field(tokenAt(operand))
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

// A move copies one of the commonest scalars between a message and a field, with no plan.
type move uint8

const (
	noMove move = iota
	moveBool
	move4
	move8
	moveInt // eight bytes in the message, and four in the guest
)

func moveFor(host, guest plain.Kind) move {
	switch {
	case host == plain.Bool && guest == plain.Bool:
		return moveBool
	case sameBits(host, guest) && host.Size() == 4:
		return move4
	case sameBits(host, guest) && host.Size() == 8:
		return move8
	case sameBits(host, plain.Int64) && guest == plain.Int32:
		return moveInt
	}
	return noMove
}

// in reports whether it could move the value.
func (m move) in(r *plain.Reader, field native.Addr) bool {
	switch m {
	case noMove:
		return false
	case moveBool:
		*native.At[bool](field) = r.Bool()
	case move4:
		*native.At[uint32](field) = uint32(r.Uint32())
	case move8:
		*native.At[uint64](field) = r.Uint64()
	case moveInt:
		n := int64(binary.LittleEndian.Uint64(r.Data))
		if n != int64(int32(n)) {
			return false
		}
		*native.At[int32](field), r.Data = int32(n), r.Data[8:]
	}
	return true
}

func (m move) out(to *plain.Message, field native.Addr) bool {
	switch m {
	case noMove:
		return false
	case moveBool:
		to.AppendByte(*native.At[byte](field))
	case move4:
		to.AppendUint32(int(*native.At[uint32](field)))
	case move8:
		to.AppendScalar(plain.Uint64, *native.At[uint64](field))
	case moveInt:
		to.AppendScalar(plain.Uint64, uint64(*native.At[int32](field)))
	}
	return true
}
