package codeinfo

import (
	"encoding/binary"
	"sync/atomic"
)

// PackedSpans holds spans in about a fifth of their size, until they are first read.
type PackedSpans struct {
	Data     []byte // from AppendSpans
	unpacked atomic.Pointer[[]Span]
}

// AppendSpans packs spans of the first scope, each as its difference from the one before.
func AppendSpans(b []byte, spans []Span) []byte {
	var last Span
	for _, s := range spans {
		for _, step := range [...]int32{s.PC - last.PC, s.ILOffset - last.ILOffset, s.Clause - last.Clause} {
			b = binary.AppendVarint(b, int64(step))
		}
		last = s
	}
	return b
}

func (p *PackedSpans) unpack() []Span {
	if spans := p.unpacked.Load(); spans != nil {
		return *spans
	}
	var spans []Span
	var s Span
	for rest := p.Data; len(rest) > 0; spans = append(spans, s) {
		for _, field := range [...]*int32{&s.PC, &s.ILOffset, &s.Clause} {
			step, size := binary.Varint(rest)
			*field, rest = *field+int32(step), rest[size:]
		}
	}
	p.unpacked.Store(&spans)
	return spans
}
