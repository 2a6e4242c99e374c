package ilgen

import (
	"encoding/binary"
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// Divert makes the whole method a copy of body, in which what called one method calls another.
// The body must have no handlers, and no operands that are strings or signatures.
func (b *Builder) Divert(body *types.Body, from, to *types.Method) {
	b.code, b.locals = slices.Clone(body.Code), body.Locals
	for offset := 0; offset < len(body.Code); {
		in, err := cil.Decode(body.Code, offset)
		if err != nil {
			panic(err)
		}
		if kind := in.Op.Operand(); kind.IsToken() {
			member := body.Tokens.Member(in.Token())
			if member == from {
				member = to
			}
			binary.LittleEndian.PutUint32(b.code[in.Next-4:], b.token(kind, member))
		}
		offset = in.Next
	}
}
