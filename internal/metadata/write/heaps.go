package write

import (
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// A heap stores each distinct entry once. Offset 0 is the empty entry.
type heap struct {
	data    []byte
	offsets map[string]uint32
}

func newHeap() heap { return heap{data: []byte{0}, offsets: map[string]uint32{}} }

// reserve records that the entry for key starts at the end of the heap.
func (h *heap) reserve(key string) uint32 {
	offset := uint32(len(h.data))
	h.offsets[key] = offset
	return offset
}

// String returns the offset of s in #Strings.
func (b *Builder) String(s string) uint32 {
	h := &b.strings
	offset, ok := h.offsets[s]
	if ok || s == "" {
		return offset
	}
	if strings.IndexByte(s, 0) >= 0 {
		b.failf("the name %q holds a zero byte", s)
	}
	offset = h.reserve(s)
	h.data = append(append(h.data, s...), 0)
	return offset
}

// Blob returns the offset of a copy of data in #Blob.
func (b *Builder) Blob(data []byte) uint32 {
	h := &b.blobs
	offset, ok := h.offsets[string(data)]
	if ok || len(data) == 0 {
		return offset
	}
	if len(data) > MaxUint {
		b.failf("a blob of %d bytes is too long", len(data))
	}
	offset = h.reserve(string(data))
	h.data = append(AppendUint(h.data, uint32(len(data))), data...)
	return offset
}

// UserString returns the token of a string literal, given in little-endian UTF-16.
func (b *Builder) UserString(utf16 []byte) metadata.Token {
	h := &b.userStrings
	offset, ok := h.offsets[string(utf16)]
	if !ok {
		offset = h.reserve(string(utf16))
		h.data = append(AppendUint(h.data, uint32(len(utf16)+1)), utf16...)
		h.data = append(h.data, specialCharacterMark(utf16))
	}
	if offset > metadata.MaxRID || len(utf16) >= MaxUint {
		b.failf("the string literals take more than 16 MiB")
	}
	return metadata.MakeToken(metadata.TableUserString, offset&metadata.MaxRID)
}

// specialCharacterMark is the byte that ends a user string (ECMA-335 II.24.2.4).
func specialCharacterMark(utf16 []byte) byte {
	for ; len(utf16) >= 2; utf16 = utf16[2:] {
		c := le.Uint16(utf16)
		if c >= 0x7F || c == '\'' || c == '-' || 0x01 <= c && c <= 0x08 || 0x0E <= c && c <= 0x1F {
			return 1
		}
	}
	return 0
}

// The ranges of compressed integers (ECMA-335 II.23.2).
const (
	MaxUint = 1<<29 - 1
	MinInt  = -1 << 28
	MaxInt  = 1<<28 - 1
)

// AppendUint appends v, which is at most MaxUint, in compressed form.
func AppendUint(b []byte, v uint32) []byte {
	switch {
	case v < 1<<7:
		return append(b, byte(v))
	case v < 1<<14:
		return append2(b, v)
	}
	return append4(b, v)
}

// AppendInt appends v, which is from MinInt to MaxInt, in compressed form.
func AppendInt(b []byte, v int32) []byte {
	rotated := uint32(v)<<1 | uint32(v)>>31
	switch {
	case -1<<6 <= v && v < 1<<6:
		return append(b, byte(rotated)&0x7F)
	case -1<<13 <= v && v < 1<<13:
		return append2(b, rotated)
	}
	return append4(b, rotated)
}

func append2(b []byte, v uint32) []byte { return append(b, 0x80|byte(v>>8)&0x3F, byte(v)) }

func append4(b []byte, v uint32) []byte {
	return append(b, 0xC0|byte(v>>24)&0x1F, byte(v>>16), byte(v>>8), byte(v))
}

// AppendToken appends a TypeDef, TypeRef or TypeSpec as a signature holds it.
func AppendToken(b []byte, tok metadata.Token) []byte {
	coded, _ := metadata.TypeDefOrRef.Encode(tok)
	return AppendUint(b, coded)
}
