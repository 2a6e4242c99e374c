package compress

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
