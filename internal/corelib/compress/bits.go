package compress

// A bitReader takes a byte of input only when it needs some of its bits, so
// whatever follows a stream is left alone. Its bits outlast one call's input.
type bitReader struct {
	in    []byte
	bits  uint64 // the next is the lowest
	count uint
}

// need reports whether n bits could be had.
func (r *bitReader) need(n uint) bool {
	for r.count < n {
		if len(r.in) == 0 {
			return false
		}
		r.bits |= uint64(r.in[0]) << r.count
		r.in, r.count = r.in[1:], r.count+8
	}
	return true
}

// take removes n bits that need has granted.
func (r *bitReader) take(n uint) int {
	value := r.bits & (1<<n - 1)
	r.bits, r.count = r.bits>>n, r.count-n
	return int(value)
}

// align skips the rest of the current byte.
func (r *bitReader) align() { r.take(r.count % 8) }

// symbol reads a code and its extra bits. If they have not all arrived, it reads nothing.
func (r *bitReader) symbol(code *prefixCode) (s symbol, value int, arrived bool) {
	for s = code.lookup(r.bits); s.codeBits() > r.count; s = code.lookup(r.bits) {
		if !r.need(r.count + 1) {
			return 0, 0, false
		}
	}
	if !r.need(s.allBits()) {
		return 0, 0, false
	}
	return s, s.value(uint64(r.take(s.allBits()))), true
}
