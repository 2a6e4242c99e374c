package codecache

import "encoding/binary"

// A reader takes apart bytes whose checksum has been verified, so it does not expect them to end early.
type reader []byte

func (r *reader) take(n int) []byte {
	taken := (*r)[:n:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) byte() byte     { return r.take(1)[0] }
func (r *reader) uint16() uint16 { return binary.LittleEndian.Uint16(r.take(2)) }
func (r *reader) uint32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *reader) uint64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

func (r *reader) number() int {
	if first := (*r)[0]; first < 0x80 {
		*r = (*r)[1:]
		return int(first)
	}
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return int(n)
}

// counted returns bytes that follow their length.
func (r *reader) counted() []byte { return r.take(r.number()) }

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendCounted[T string | []byte](b []byte, data T) []byte {
	return append(appendNumber(b, len(data)), data...)
}
