package metadata

// String returns the heap offset of a name.
func (d *Dynamic) String(s string) uint32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.share(s)
}

// Blob returns the heap offset of a copy of data.
func (d *Dynamic) Blob(data []byte) uint32 { return d.String(aliasString(data)) }

// UserString returns the token of a string literal. It reports false if tokens have run out.
func (d *Dynamic) UserString(text UTF16) (Token, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	entry := d.share(aliasString(text))
	if tok, ok := d.literalFor[entry]; ok {
		return tok, true
	}
	if d.literalEnd > MaxRID {
		return 0, false
	}
	tok := MakeToken(TableUserString, d.literalEnd)
	d.literals[tok], d.literalFor[entry] = entry, tok
	size := uint32(len(text)) + 1 // with the last byte, which is a flag
	d.literalEnd += uintWidth(size) + size
	return tok, true
}

// uintWidth returns the bytes that a compressed integer takes.
func uintWidth(v uint32) uint32 {
	switch {
	case v < 1<<7:
		return 1
	case v < 1<<14:
		return 2
	}
	return 4
}

// Data returns the RVA of size new bytes that start with a copy of data: a method's body, or a field's value.
func (d *Dynamic) Data(data []byte, size int) uint32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.store(aliasString(data), size)
}

func (d *Dynamic) share(content string) uint32 {
	offset, ok := d.shared[content]
	if !ok {
		offset = d.store(content, len(content))
		d.shared[aliasString(d.entries[offset])] = offset
	}
	return offset
}

// store puts a NUL after every entry, since any may be a name.
func (d *Dynamic) store(content string, size int) uint32 {
	entry := d.allocate(size + 1)[:size:size]
	copy(entry, content)
	d.entries = append(d.entries, entry)
	return uint32(len(d.entries) - 1)
}

func (d *Dynamic) entry(offset uint32) []byte {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if int(offset) >= len(d.entries) {
		d.Image.Failf("offset 0x%X is outside the heaps", offset)
	}
	return d.entries[offset]
}

func (d *Dynamic) literal(tok Token) UTF16 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	entry, ok := d.literals[tok]
	if !ok {
		d.Image.Failf("token %v names no string", tok)
	}
	return d.entries[entry]
}
