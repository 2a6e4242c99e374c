package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/native"
)

// serveLongBlock does a copy or fill that is too long to keep the other threads waiting for.
func (t *Thread) serveLongBlock(a *activation, fills bool) {
	helper, run := importer.MoveBytes, moveLongBlock
	if fills {
		helper, run = importer.FillBytes, fillLongBlock
	}
	m := t.Helper(helper)
	t.callBinding(a, &boundMethod{method: m, layout: m.Sig().Call(), run: run})
}

func moveLongBlock(c *Call) {
	backward := c.Addr(0)-c.Addr(1) < c.Addr(2) // blocks that overlap are in one object, and so move together
	inPieces(c, backward, func(piece func(arg int) []byte) { copy(piece(0), piece(1)) })
}

func fillLongBlock(c *Call) {
	inPieces(c, false, func(piece func(arg int) []byte) {
		to := piece(0)
		to[0] = byte(c.Int(1))
		if to[0] == 0 {
			clear(to)
			return
		}
		for done := 1; done < len(to); done *= 2 {
			copy(to[done:], to[:done])
		}
	})
}

// inPieces lets collections in between the pieces of the blocks that arguments point to. The last argument is their size.
func inPieces(c *Call, backward bool, do func(piece func(arg int) []byte)) {
	for done, size := native.Addr(0), c.Addr(2); done < size; done += native.LongBlockBytes {
		offset, length := done, min(native.LongBlockBytes, size-done)
		if backward {
			offset = size - done - length
		}
		do(func(arg int) []byte {
			if c.Addr(arg) < 2*abi.NullPageBytes {
				c.Throw(abi.FailNull.Exception(), "")
			}
			return (c.Addr(arg) + offset).Bytes(int(length))
		})
		c.Blocking(func() {})
	}
}
