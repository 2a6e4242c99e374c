package layout

import "unicode/utf16"

// A UnitSet is a set of UTF-16 units.
type UnitSet [1 << 16 / 8]byte

// Add adds the first unit of r.
func (s *UnitSet) Add(r rune) {
	if r > 0xFFFF {
		r, _ = utf16.EncodeRune(r)
	}
	s[r/8] |= 1 << (r % 8)
}

// Has reports whether unit is in the set.
func (s *UnitSet) Has(unit uint16) bool { return s[unit/8]&(1<<(unit%8)) != 0 }

// A Space gives the values that each byte of a weight may have. The others are separators in sort keys.
type Space struct {
	Shortest int // the length of the shortest weight, counting the unused upper bytes of one of 16 bits
	Min, Max [4]int
}

// PrimarySpace returns the space of primary weights. Sort keys leave out the first byte of a compressible weight if it
// repeats, and need two values of the second byte to end such a run.
func PrimarySpace(compressible bool) Space {
	if compressible {
		return Space{1, [4]int{3, 4, 2, 2}, [4]int{0xFF, 0xFE, 0xFF, 0xFF}}
	}
	return Space{1, [4]int{3, 2, 2, 2}, [4]int{0xFF, 0xFF, 0xFF, 0xFF}}
}

// Radix returns how many values the last byte of a weight of that length may have.
func (s Space) Radix(length int) int { return s.Max[length-1] - s.Min[length-1] + 1 }

// Add returns the weight of the given length that is n places after weight.
func (s Space) Add(weight uint32, length, n int) uint32 {
	shift := 32 - 8*length
	if length == s.Shortest {
		return weight + uint32(n)<<shift
	}
	radix := s.Radix(length)
	n += int(weight>>shift&0xFF) - s.Min[length-1]
	digit := (n%radix + radix) % radix
	return s.Add(weight>>shift&^0xFF<<shift, length-1, (n-digit)/radix) | uint32(s.Min[length-1]+digit)<<shift
}
