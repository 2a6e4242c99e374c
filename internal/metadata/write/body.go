package write

import "github.com/ilk/ilk/internal/cil"

// Method headers and exception sections (ECMA-335 II.25.4).
const (
	tinyHeader   = 0x02
	tinyMaxCode  = 63
	tinyMaxStack = 8

	fatHeader    = 0x3003 // the format, and a size of three words
	moreSections = 0x08
	initLocals   = 0x10

	fatClauses    = 0x41
	fatClauseSize = 24

	// MaxClauses is how many exception clauses fit in a method's section.
	MaxClauses = (1<<24 - 1 - 4) / fatClauseSize
)

// Body stores a method body and returns its RVA.
func (b *Builder) Body(body *cil.Body) uint32 {
	if len(body.Clauses) > MaxClauses {
		b.failf("a method has too many exception clauses")
	}
	if !isTiny(body) {
		b.bodies = pad(b.bodies, 4)
	}
	rva := bodiesRVA + uint32(len(b.bodies))
	b.bodies = AppendBody(b.bodies, body)
	return rva
}

func isTiny(body *cil.Body) bool {
	return len(body.Code) <= tinyMaxCode && body.MaxStack == tinyMaxStack &&
		body.LocalSig == 0 && !body.InitLocals && len(body.Clauses) == 0
}

// AppendBody appends a method body with at most MaxClauses clauses. Unless that is
// tiny, the length of b must be a multiple of 4.
func AppendBody(b []byte, body *cil.Body) []byte {
	if isTiny(body) {
		return append(append(b, byte(len(body.Code))<<2|tinyHeader), body.Code...)
	}
	flags := uint16(fatHeader)
	if body.InitLocals {
		flags |= initLocals
	}
	if len(body.Clauses) > 0 {
		flags |= moreSections
	}
	b = append16(b, flags, uint16(body.MaxStack))
	b = append32(b, uint32(len(body.Code)), uint32(body.LocalSig))
	b = append(b, body.Code...)
	if len(body.Clauses) > 0 {
		b = appendClauses(b, body.Clauses)
	}
	return b
}

func appendClauses(b []byte, clauses []cil.Clause) []byte {
	size := 4 + fatClauseSize*len(clauses)
	b = append32(pad(b, 4), uint32(size)<<8|fatClauses)
	for _, c := range clauses {
		extra := uint32(c.Class)
		if c.Kind == cil.ClauseFilter {
			extra = uint32(c.FilterStart)
		}
		b = append32(b, uint32(c.Kind),
			uint32(c.TryStart), uint32(c.TryEnd-c.TryStart),
			uint32(c.HandlerStart), uint32(c.HandlerEnd-c.HandlerStart), extra)
	}
	return b
}
