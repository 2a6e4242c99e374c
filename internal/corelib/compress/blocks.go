package compress

// The headers of RFC 1951's blocks.

const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

func (z *inflater) blockHeader() status {
	if z.lastBlock {
		z.align()
		return z.then((*inflater).trailer)
	}
	if !z.need(3) {
		return noProgress
	}
	z.lastBlock = z.take(1) == 1
	switch z.take(2) {
	case storedBlock:
		z.align()
		return z.then((*inflater).storedLength)
	case fixedBlock:
		z.literals, z.distances = &rfc1951().fixedLiterals, &rfc1951().fixedDistances
		return z.then((*inflater).symbols)
	case dynamicBlock:
		return z.then((*inflater).codeCounts)
	}
	return dataError
}

func (z *inflater) storedLength() status {
	if !z.need(32) {
		return noProgress
	}
	z.remaining = z.take(16)
	return z.require(z.remaining^z.take(16) == 0xFFFF, (*inflater).storedBytes)
}

func (z *inflater) storedBytes() status {
	if z.remaining == 0 {
		return z.then((*inflater).blockHeader)
	}
	n := copy(z.window[z.end:z.limit], z.in[:min(z.remaining, len(z.in))])
	if n == 0 {
		return noProgress
	}
	z.in, z.end, z.remaining = z.in[n:], z.end+n, z.remaining-n
	return ok
}

// dynamicCodes is a block's own two codes, and the progress in reading them.
type dynamicCodes struct {
	literals, distances, header              prefixCode
	literalCount, distanceCount, headerCount int
	lengths                                  [maxLiterals + maxDistances]byte
	read                                     int
}

var headerOrder = [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

func (z *inflater) codeCounts() status {
	if !z.need(14) {
		return noProgress
	}
	c := &z.codes
	c.literalCount, c.distanceCount, c.headerCount = 257+z.take(5), 1+z.take(5), 4+z.take(4)
	c.read = 0
	clear(c.lengths[:len(headerOrder)])
	return z.require(c.literalCount <= maxLiterals && c.distanceCount <= maxDistances, (*inflater).headerCode)
}

// headerCode reads the code in which the other two codes' lengths are written.
func (z *inflater) headerCode() status {
	c := &z.codes
	for ; c.read < c.headerCount; c.read++ {
		if !z.need(3) {
			return noProgress
		}
		c.lengths[headerOrder[c.read]] = byte(z.take(3))
	}
	c.read = 0
	// zlib lets an empty code by, reads each bit as a length of 0, and fails after those.
	unused := c.header.build(c.lengths[:len(headerOrder)], rfc1951().codeLengths)
	return z.require(unused == 0 || unused == 1<<maxCodeBits, (*inflater).codeLengths)
}

func (z *inflater) codeLengths() status {
	c := &z.codes
	lengths := c.lengths[:c.literalCount+c.distanceCount]
	for c.read < len(lengths) {
		s, value, arrived := z.symbol(&c.header)
		if !arrived {
			return noProgress
		}
		length, times := byte(value), 1
		switch {
		case s&repeatsLast != 0 && c.read == 0:
			return dataError
		case s&repeatsLast != 0:
			length, times = lengths[c.read-1], value
		case s&repeatsZero != 0:
			length, times = 0, value
		}
		if c.read+times > len(lengths) {
			return dataError
		}
		for range times {
			lengths[c.read] = length
			c.read++
		}
	}
	z.literals, z.distances = &c.literals, &c.distances
	valid := lengths[endOfBlock] != 0 &&
		buildUsable(z.literals, lengths[:c.literalCount], rfc1951().literals) &&
		buildUsable(z.distances, lengths[c.literalCount:], rfc1951().distances)
	return z.require(valid, (*inflater).symbols)
}

// buildUsable builds a code, which must be complete unless it is empty or a single bit.
func buildUsable(c *prefixCode, lengths []byte, alphabet []symbol) bool {
	unused := c.build(lengths, alphabet)
	return unused == 0 || unused > 0 && c.place[maxCodeBits] == c.place[1]
}
