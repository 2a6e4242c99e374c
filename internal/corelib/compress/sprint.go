package compress

import "encoding/binary"

const (
	// sprintLiterals is how many literals sprint may write between two looks at the limit.
	sprintLiterals = 3
	// matchChunk is how many bytes of a match it copies at once.
	matchChunk = 16
	// overshoot is the most that it writes past the end of a match.
	overshoot = 2 * matchChunk
)

type chunk = [matchChunk]byte

// sprint does most of the work. It reads input a word at a time, which holds any match, or
// some literals. It stops before anything but a literal or a valid match that has room.
// An index in the window is made a uint16 where that saves checking it.
func (z *inflater) sprint() {
	if z.count >= 8 {
		return // those bytes could not be given back
	}
	bits, count, read := z.bits, z.count, uint(0)
	window, end, literals := &z.window, z.end, z.literals
	s := symbol(0) // the next, if that is known already
	for read+8 <= uint(len(z.in)) && end+sprintLiterals <= z.limit {
		bits |= binary.LittleEndian.Uint64(z.in[read:read+8]) << (count % 64)
		read += 7 - count/8%8
		count |= 56
		if s == 0 {
			s = literals.lookup(bits)
		}
		if s&isLiteral != 0 {
			for range sprintLiterals {
				window[uint16(end)] = byte(s.base())
				end++
				bits, count = bits>>s.allBits(), count-s.allBits()
				s = literals.short[bits%(1<<tableBits)]
				if s&isLiteral == 0 {
					break
				}
			}
			continue
		}
		length, rest := s.value(bits), bits>>s.allBits()
		d := z.distances.lookup(rest)
		distance := d.value(rest)
		if (s|d)&(isEndOfBlock|isInvalid) != 0 || distance > end || end+length > z.limit {
			break
		}
		bits, count = rest>>d.allBits(), count-s.allBits()-d.allBits()
		s = literals.short[bits%(1<<tableBits)]
		at := end
		end += length
		switch {
		case distance >= min(length, matchChunk):
			for ; at < end; at += overshoot {
				from, to := window[uint16(at-distance):], window[uint16(at):]
				*(*chunk)(to) = chunk(from)
				*(*chunk)(to[matchChunk:]) = chunk(from[matchChunk:])
			}
		case length > overshoot:
			repeat(window[at-distance:end], distance)
		default:
			for ; at < end; at++ {
				window[uint16(at)] = window[uint16(at-distance)]
			}
		}
	}
	z.in, z.count, z.end = z.in[read-count/8:], count%8, end
	z.bits = bits & (1<<z.count - 1)
}

// value decodes the symbol whose code starts bits.
func (s symbol) value(bits uint64) int {
	return s.base() + int(bits&(1<<s.allBits()-1)>>s.codeBits())
}
