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
)

// Body stores a method body and returns its RVA.
func (b *Builder) Body(body *cil.Body) uint32 {
	if len(body.Code) <= tinyMaxCode && body.MaxStack == tinyMaxStack &&
		body.LocalSig == 0 && !body.InitLocals && len(body.Clauses) == 0 {
		rva := bodiesRVA + uint32(len(b.bodies))
		b.bodies = append(append(b.bodies, byte(len(body.Code))<<2|tinyHeader), body.Code...)
		return rva
	}
	flags := uint16(fatHeader)
	if body.InitLocals {
		flags |= initLocals
	}
	if len(body.Clauses) > 0 {
		flags |= moreSections
	}
	b.bodies = pad(b.bodies, 4)
	rva := bodiesRVA + uint32(len(b.bodies))
	b.bodies = append16(b.bodies, flags, uint16(body.MaxStack))
	b.bodies = append32(b.bodies, uint32(len(body.Code)), uint32(body.LocalSig))
	b.bodies = append(b.bodies, body.Code...)
	if len(body.Clauses) > 0 {
		b.appendClauses(body.Clauses)
	}
	return rva
}

func (b *Builder) appendClauses(clauses []cil.Clause) {
	size := 4 + fatClauseSize*len(clauses)
	if size >= 1<<24 {
		b.failf("a method has too many exception clauses")
	}
	b.bodies = append32(pad(b.bodies, 4), uint32(size)<<8|fatClauses)
	for _, c := range clauses {
		extra := uint32(c.Class)
		if c.Kind == cil.ClauseFilter {
			extra = uint32(c.FilterStart)
		}
		b.bodies = append32(b.bodies, uint32(c.Kind),
			uint32(c.TryStart), uint32(c.TryEnd-c.TryStart),
			uint32(c.HandlerStart), uint32(c.HandlerEnd-c.HandlerStart), extra)
	}
}
