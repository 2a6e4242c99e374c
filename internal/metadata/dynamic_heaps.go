package metadata

// String returns the heap offset of a name.
func (d *Dynamic) String(s string) uint32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	offset, ok := d.shared[s]
	if !ok {
		offset = d.store(s, len(s))
		d.shared[aliasString(d.entries[offset])] = offset
	}
	return offset
}

// Blob returns the heap offset of a copy of data.
func (d *Dynamic) Blob(data []byte) uint32 { return d.String(aliasString(data)) }

// UserString returns the token of a string literal.
func (d *Dynamic) UserString(text UTF16) Token {
	offset := d.Blob(append(text[:len(text):len(text)], 0)) // with the flag, which also keeps "" from offset 0
	if offset > MaxRID {
		d.Image.Failf("a dynamic module has more than %d strings, signatures and bodies", MaxRID)
	}
	return MakeToken(TableUserString, offset)
}

// Data returns the RVA of size new bytes that start with a copy of data: a method's body, or a field's value.
func (d *Dynamic) Data(data []byte, size int) uint32 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.store(aliasString(data), size)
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
