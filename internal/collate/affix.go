package collate

// HasPrefix reports whether text starts with pattern, and how long that is in text.
func (c *Collator) HasPrefix(text, pattern []uint16) (length int, found bool) {
	if c.options <= IgnoreCase {
		return c.matchAffix(text, pattern, false)
	}
	start, length := c.find(text, pattern, false)
	return start + length, start >= 0 && c.isWeightless(text[:start])
}

// HasSuffix is HasPrefix for the end of text.
func (c *Collator) HasSuffix(text, pattern []uint16) (length int, found bool) {
	if c.options <= IgnoreCase {
		start, found := c.matchAffix(text, pattern, true)
		return len(text) - start, found
	}
	start, length := c.find(text, pattern, true)
	return len(text) - start, start >= 0 && c.isWeightless(text[start+length:])
}

// matchAffix compares the pieces at one end of text with the pattern's, and returns the position that it reaches.
// Unlike a search it knows nothing of clusters or ignored symbols, but a prefix must not be followed by an accent.
func (c *Collator) matchAffix(text, pattern []uint16, backward bool) (position int, found bool) {
	s := newScratch()
	defer s.release()
	source, wanted := c.newCursor(s, 0, text, backward), c.newCursor(s, 1, pattern, backward)
	have, hasMore := source.next()
	advance := func() {
		position = int(have.end)
		if backward {
			position = int(have.start)
		}
		have, hasMore = source.next()
	}
	for want, ok := wanted.next(); ok; want, ok = wanted.next() {
		if want.weights == 0 {
			continue
		}
		for hasMore && have.weights == 0 {
			advance()
		}
		if !hasMore || (have.weights^want.weights)&c.pieceMask() != 0 {
			return 0, false
		}
		advance()
	}
	return position, backward || have.hasPrimary() || have.weights&0xFF00 == 0
}

// isWeightless reports whether text has no weight at any level, whatever the options.
func (c *Collator) isWeightless(text []uint16) bool {
	s := newScratch()
	defer s.release()
	r := c.newCursor(s, 0, text, false)
	for p, ok := r.next(); ok; p, ok = r.next() {
		if p.weights != 0 {
			return false
		}
	}
	return true
}
