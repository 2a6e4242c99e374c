package compress

import "encoding/binary"

// The literals and matches of a compressed block.

func (z *inflater) symbols() status {
	z.sprint()
	s, value, arrived := z.symbol(z.literals)
	switch {
	case !arrived:
		return noProgress
	case s&isLiteral != 0:
		z.literal = byte(value)
		return z.then((*inflater).writeLiteral)
	case s&isEndOfBlock != 0:
		return z.then((*inflater).blockHeader)
	}
	z.remaining = value
	return z.require(s&isInvalid == 0, (*inflater).matchDistance)
}

func (z *inflater) writeLiteral() status {
	if z.end == z.limit {
		return noProgress
	}
	z.window[z.end] = z.literal
	z.end++
	return z.then((*inflater).symbols)
}

func (z *inflater) matchDistance() status {
	s, value, arrived := z.symbol(z.distances)
	if !arrived {
		return noProgress
	}
	z.distance = value
	return z.require(s&isInvalid == 0, (*inflater).writeMatch)
}

func (z *inflater) writeMatch() status {
	n := min(z.remaining, z.limit-z.end)
	switch {
	case n == 0:
		return noProgress
	case z.distance > z.end:
		return dataError
	}
	repeat(z.window[z.end-z.distance:z.end+n], z.distance)
	z.end, z.remaining = z.end+n, z.remaining-n
	if z.remaining > 0 {
		return ok
	}
	return z.then((*inflater).symbols)
}

// repeat fills b with copies of its first n bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}

const (
	// sprintLiterals is how many literals sprint may write between two looks at the limit.
	sprintLiterals = 3
	// matchChunk is how many bytes of a match it copies at once.
	matchChunk = 16
)

// sprint does most of the work. It reads input a word at a time, which holds any match, or
// some literals. It stops before anything but a literal or a valid match that has room.
// An index in the window is made a uint16 where that saves checking it.
func (z *inflater) sprint() {
	if z.count >= 8 {
		return // those bytes could not be given back
	}
	in, bits, count, read := z.in, z.bits, z.count, uint(0)
	window, end, limit, literals := &z.window, z.end, z.limit, z.literals
	for read+8 <= uint(len(in)) && end+sprintLiterals <= limit {
		bits |= binary.LittleEndian.Uint64(in[read:read+8]) << (count % 64)
		read += (63 - count) / 8
		count |= 56

		s := literals.lookup(bits)
		if s&isLiteral != 0 {
			for range sprintLiterals {
				window[uint16(end)] = byte(s.base())
				end++
				bits, count = bits>>s.codeBits(), count-s.codeBits()
				if s = literals.short[bits%(1<<tableBits)]; s&isLiteral == 0 {
					break
				}
			}
			continue
		}
		length, rest := s.value(bits)
		d := z.distances.lookup(rest)
		distance, rest := d.value(rest)
		if (s|d)&(isEndOfBlock|isInvalid) != 0 || distance > end || end+length > limit {
			break
		}
		bits, count = rest, count-s.codeBits()-s.extraBits()-d.codeBits()-d.extraBits()
		if distance < min(length, matchChunk) {
			repeat(window[end-distance:end+length], distance)
		} else {
			for at := end; at < end+length; at += matchChunk {
				chunk := [matchChunk]byte(window[uint16(at-distance):])
				*(*[matchChunk]byte)(window[uint16(at):]) = chunk
			}
		}
		end += length
	}
	z.in, z.count, z.end = in[read-count/8:], count%8, end
	z.bits = bits & (1<<z.count - 1)
}

// value decodes the symbol whose code starts bits, and returns the bits after it.
func (s symbol) value(bits uint64) (value int, rest uint64) {
	bits >>= s.codeBits()
	return s.base() + int(bits&(1<<s.extraBits()-1)), bits >> s.extraBits()
}
