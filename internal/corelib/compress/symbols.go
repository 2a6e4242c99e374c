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

// sprint does most of the work. It reads input a word at a time, which holds any
// match, and stops before anything but a literal or a valid match that has room.
func (z *inflater) sprint() {
	if z.count >= 8 {
		return // those bytes could not be given back
	}
	in, bits, count, read := z.in, z.bits, z.count, 0
	window, end, limit := &z.window, z.end, z.limit
	for read+8 <= len(in) && end < limit {
		bits |= binary.LittleEndian.Uint64(in[read:]) << (count % 64)
		read += int(63-count) / 8
		count |= 56

		s := z.literals.lookup(bits)
		if s&isLiteral != 0 {
			window[end] = byte(s.base())
			end++
			bits, count = bits>>s.codeBits(), count-s.codeBits()
			continue
		}
		length, rest := s.value(bits)
		d := z.distances.lookup(rest)
		distance, rest := d.value(rest)
		if (s|d)&(isEndOfBlock|isInvalid) != 0 || distance > end || end+length > limit {
			break
		}
		bits, count = rest, count-s.codeBits()-s.extraBits()-d.codeBits()-d.extraBits()
		if distance < 8 {
			repeat(window[end-distance:end+length], distance)
		} else {
			for at := end; at < end+length; at += 8 {
				*(*[8]byte)(window[at:]) = [8]byte(window[at-distance:])
			}
		}
		end += length
	}
	z.in, z.count, z.end = in[read-int(count/8):], count%8, end
	z.bits = bits & (1<<z.count - 1)
}

// value decodes the symbol whose code starts bits, and returns the bits after it.
func (s symbol) value(bits uint64) (value int, rest uint64) {
	bits >>= s.codeBits()
	return s.base() + int(bits&(1<<s.extraBits()-1)), bits >> s.extraBits()
}
