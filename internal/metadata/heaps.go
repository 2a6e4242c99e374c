package metadata

import (
	"bytes"
	"iter"
	"unsafe"
)

// aliasString returns b as a string without copying it.
func aliasString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// StringAt returns the string at an offset of #Strings. In the image a NUL follows it.
func (img *Image) StringAt(offset uint32) string {
	if uint64(offset) < uint64(len(img.strings)) {
		b := img.strings[offset:]
		if n := bytes.IndexByte(b, 0); n >= 0 {
			return aliasString(b[:n])
		}
	}
	if img.dynamic == nil {
		img.Failf("string 0x%X is outside the string heap", offset)
	}
	return aliasString(img.dynamic.entry(offset))
}

// BlobAt returns the blob at an offset of #Blob.
func (img *Image) BlobAt(offset uint32) []byte {
	if offset == 0 {
		return nil
	}
	return img.counted(img.blobs, offset, "blob")
}

// counted returns the length-prefixed entry at an offset of heap.
func (img *Image) counted(heap []byte, offset uint32, what string) []byte {
	if uint64(offset) < uint64(len(heap)) {
		b := heap[offset:]
		size, width := decodeUint(b)
		if end := width + int(size); width != 0 && end <= len(b) {
			return b[width:end:end]
		}
	}
	if img.dynamic == nil {
		img.Failf("%s 0x%X is outside its heap", what, offset)
	}
	return img.dynamic.entry(offset)
}

// GUIDAt returns an entry of #GUID, counted from 1. Entry 0 is all zeros.
func (img *Image) GUIDAt(index uint32) [16]byte {
	if index == 0 {
		return [16]byte{}
	}
	return [16]byte(img.slice(img.guids, uint64(index-1)*16, 16, "the GUID heap"))
}

// UTF16 is little-endian UTF-16 text at any alignment. It may hold lone surrogates.
type UTF16 []byte

// Len returns the number of code units.
func (s UTF16) Len() int { return len(s) / 2 }

// At returns code unit i.
func (s UTF16) At(i int) uint16 { return u16(s[2*i:]) }

// Units returns a copy of the code units.
func (s UTF16) Units() []uint16 {
	units := make([]uint16, s.Len())
	for i := range units {
		units[i] = s.At(i)
	}
	return units
}

// UserString returns the literal that an ldstr token names.
func (img *Image) UserString(tok Token) UTF16 {
	if tok.Table() != TableUserString {
		img.Failf("token %v is not a string", tok)
	}
	b := img.counted(img.userStrings, tok.RID(), "string literal")
	return b[:len(b)&^1] // an odd last byte is a flag
}

// UserStrings yields the literals of an image that was read from a file, up to any damage.
func (img *Image) UserStrings() iter.Seq[UTF16] {
	return func(yield func(UTF16) bool) {
		for heap := img.userStrings; len(heap) > 0; {
			size, width := decodeUint(heap)
			end := width + int(size)
			if width == 0 || end > len(heap) || !yield(heap[width:][:size&^1]) {
				return
			}
			heap = heap[end:]
		}
	}
}
