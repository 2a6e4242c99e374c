package compress

import (
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"math/bits"
)

// A format is what surrounds the deflated data.
type format int

const (
	formatRaw  format = iota
	formatZlib        // RFC 1950
	formatGzip        // RFC 1952
)

const (
	methodDeflate    = 8
	presetDictionary = 0x20
	gzipMagic        = 0x8B1F
	gzipUnix         = 3
)

// The flags of a gzip header.
const (
	hasCRC = 2 << iota
	hasExtra
	hasName
	hasComment
	reservedFlags = 0xE0
)

// newSum returns the format's checksum, or nil.
func (f format) newSum() hash.Hash32 {
	switch f {
	case formatZlib:
		return adler32.New()
	case formatGzip:
		return crc32.NewIEEE()
	}
	return nil
}

// header says of the level what zlib's would.
func (f format) header(level, windowBits int) []byte {
	switch f {
	case formatZlib:
		effort := [...]int{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}[level]
		header := (windowBits-minWindowBits)<<12 | methodDeflate<<8 | effort<<6
		return binary.BigEndian.AppendUint16(nil, uint16(header+31-header%31))
	case formatGzip:
		effort := [...]byte{0: 4, 1: 4, 9: 2}[level]
		return []byte{gzipMagic & 0xFF, gzipMagic >> 8, methodDeflate, 0, 0, 0, 0, 0, effort, gzipUnix}
	}
	return nil
}

func (f format) trailer(sum hash.Hash32, size uint32) []byte {
	switch f {
	case formatZlib:
		return sum.Sum(nil)
	case formatGzip:
		return binary.LittleEndian.AppendUint64(nil, uint64(size)<<32|uint64(sum.Sum32()))
	}
	return nil
}

func (f format) firstStage() stage {
	switch f {
	case formatZlib:
		return (*inflater).zlibHeader
	case formatGzip:
		return (*inflater).gzipSignature
	}
	return (*inflater).blockHeader
}

func (z *inflater) zlibHeader() status {
	if !z.need(16) {
		return noProgress
	}
	method, flags := z.take(8), z.take(8)
	valid := (method<<8|flags)%31 == 0 && method&0xF == methodDeflate && method>>4+minWindowBits <= maxWindowBits
	if flags&presetDictionary != 0 {
		return z.require(valid, (*inflater).dictionaryID)
	}
	return z.require(valid, (*inflater).blockHeader)
}

func (z *inflater) dictionaryID() status {
	if !z.need(32) {
		return noProgress
	}
	return needsDict
}

// field takes n bytes of a gzip header that need has granted, and adds them to its checksum.
func (z *inflater) field(n uint) int {
	scratch := binary.LittleEndian.AppendUint64(z.window[:0], z.bits) // there is no output yet
	z.sum.Write(scratch[:n])
	return z.take(8 * n)
}

func (z *inflater) gzipSignature() status {
	if !z.need(16) {
		return noProgress
	}
	return z.require(z.field(2) == gzipMagic, (*inflater).gzipMethod)
}

func (z *inflater) gzipMethod() status {
	if !z.need(16) {
		return noProgress
	}
	method := z.field(1)
	z.gzipFlags, z.remaining = z.field(1), 6 // the time, the level and the system
	return z.require(method == methodDeflate && z.gzipFlags&reservedFlags == 0, (*inflater).gzipFields)
}

// gzipFields skips the rest of the header, and clears each field's flag as it goes.
func (z *inflater) gzipFields() status {
	texts := z.gzipFlags & (hasName | hasComment)
	switch {
	case z.remaining > 0:
		if !z.need(8) {
			return noProgress
		}
		z.field(1)
		z.remaining--
	case z.gzipFlags&hasExtra != 0:
		if !z.need(16) {
			return noProgress
		}
		z.remaining = z.field(2)
		z.gzipFlags &^= hasExtra
	case texts != 0:
		if !z.need(8) {
			return noProgress
		}
		if z.field(1) == 0 {
			z.gzipFlags &^= texts & -texts
		}
	case z.gzipFlags&hasCRC != 0:
		if !z.need(16) {
			return noProgress
		}
		z.gzipFlags &^= hasCRC
		return z.require(uint16(z.take(16)) == uint16(z.sum.Sum32()), z.next)
	default:
		z.sum.Reset()
		return z.then((*inflater).blockHeader)
	}
	return ok
}

func (z *inflater) trailer() status {
	switch {
	case z.format == formatRaw:
		return streamEnd
	case !z.need(32):
		return noProgress
	case z.format == formatGzip:
		return z.require(uint32(z.take(32)) == z.sum.Sum32(), (*inflater).gzipSize)
	}
	return endIf(bits.ReverseBytes32(uint32(z.take(32))) == z.sum.Sum32())
}

func (z *inflater) gzipSize() status {
	if !z.need(32) {
		return noProgress
	}
	return endIf(uint32(z.take(32)) == z.size)
}

func endIf(intact bool) status {
	if !intact {
		return dataError
	}
	return streamEnd
}
