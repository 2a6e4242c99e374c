// Package icudata reads the resource bundles in ICU's data library, which hold Unicode's CLDR. Only generators use it.
package icudata

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// Debian is where Debian's libicu72 has the library.
const Debian = "/usr/lib/x86_64-linux-gnu/libicudata.so.72"

// A Resource is a string, an Alias, an int, a []byte, a []Resource or a Table.
type Resource = any

// A Table holds resources by key.
type Table = map[string]Resource

// An Alias is the path of another resource.
type Alias string

// Library holds the files of the library by name, such as "zone/de.res", each without its header.
type Library map[string][]byte

var order = binary.LittleEndian

// Open reads a libicudata.so of ICU 72.
func Open(path string) (Library, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "icudt72_dat" })
	if at < 0 {
		return nil, fmt.Errorf("%s does not hold the data of ICU 72", path)
	}
	section := file.Sections[symbols[at].Section]
	data, err := section.Data()
	if err != nil {
		return nil, err
	}
	contents, library := afterHeader(data[symbols[at].Value-section.Addr:]), Library{}
	for i := range word(contents, 0) {
		_, name, _ := strings.Cut(cString(contents[word(contents, 1+2*i):]), "/")
		library[name] = afterHeader(contents[word(contents, 2+2*i):])
	}
	return library, nil
}

func afterHeader(file []byte) []byte { return file[unit(file, 0):] }
func unit(data []byte, i int) int    { return int(order.Uint16(data[2*i:])) }
func word(data []byte, i int) int    { return int(order.Uint32(data[4*i:])) }
func cString(data []byte) string     { return string(data[:bytes.IndexByte(data, 0)]) }

// The words at the start of a bundle.
const (
	rootWord       = 0
	lengthWord     = 1 // of this header, and above that byte the number of strings that are the pool's
	keysEndWord    = 2
	attributesWord = 6
)

// A bundle keeps keys and strings that its folder has in common in that folder's pool.
type bundle struct{ data, pool []byte }

// Bundle decodes the bundle of a folder, which is "" or like "zone/".
func (l Library) Bundle(folder, name string) Table {
	b := bundle{l[folder+name+".res"], l[folder+"pool.res"]}
	return b.resource(word(b.data, rootWord)).(Table)
}

func units(data []byte) []byte  { return data[4*word(data, keysEndWord):] }
func keysStart(data []byte) int { return 4 * (1 + word(data, lengthWord)&0xff) }

func (b bundle) pooledStrings() int {
	return word(b.data, lengthWord)>>8 | word(b.data, attributesWord)&0xf000<<12
}

// The kinds of resource, which are the top four bits of its word. The rest is its offset.
const (
	kindOldString = iota
	kindBinary
	kindTable
	kindAlias
	kindWideTable
	kindShortTable
	kindString
	kindInt
	kindArray
	kindShortArray
	kindInts = 14
)

func (b bundle) resource(handle int) Resource {
	kind, offset := handle>>28, handle&(1<<28-1)
	switch kind {
	case kindString:
		return b.text(offset)
	case kindInt:
		return int(int32(handle<<4) >> 4)
	case kindShortTable:
		at := units(b.data)[2*offset:]
		n := unit(at, 0)
		return table(n, func(i int) (string, Resource) { return b.key(unit(at, 1+i)), b.shortText(unit(at, 1+n+i)) })
	case kindShortArray:
		at := units(b.data)[2*offset:]
		return array(unit(at, 0), func(i int) Resource { return b.shortText(unit(at, 1+i)) })
	}
	at := b.data[4*offset:]
	if offset == 0 { // an empty one
		at = make([]byte, 4)
	}
	n := word(at, 0)
	switch kind {
	case kindOldString:
		return decode(at[4:], n)
	case kindAlias:
		return Alias(decode(at[4:], n))
	case kindBinary:
		return at[4:][:n]
	case kindTable:
		n = unit(at, 0)
		return table(n, func(i int) (string, Resource) { return b.key(unit(at, 1+i)), b.resource(word(at, n/2+1+i)) })
	case kindWideTable:
		return table(n, func(i int) (string, Resource) { return b.wideKey(word(at, 1+i)), b.resource(word(at, 1+n+i)) })
	case kindArray:
		return array(n, func(i int) Resource { return b.resource(word(at, 1+i)) })
	case kindInts:
		return array(n, func(i int) Resource { return int(int32(word(at, 1+i))) })
	}
	panic(fmt.Sprint("icudata: a resource of unknown kind ", kind))
}

func table(n int, entry func(int) (string, Resource)) Table {
	t := Table{}
	for i := range n {
		key, value := entry(i)
		t[key] = value
	}
	return t
}

func array(n int, element func(int) Resource) []Resource {
	a := make([]Resource, n)
	for i := range a {
		a[i] = element(i)
	}
	return a
}

func (b bundle) key(offset int) string {
	end := 4 * word(b.data, keysEndWord)
	if end == keysStart(b.data) { // it has none of its own
		end = 0
	}
	if offset < end {
		return cString(b.data[offset:])
	}
	return b.pooledKey(offset - end)
}

func (b bundle) wideKey(offset int) string {
	if offset < 1<<31 {
		return cString(b.data[offset:])
	}
	return b.pooledKey(offset - 1<<31)
}

func (b bundle) pooledKey(offset int) string { return cString(b.pool[keysStart(b.pool)+offset:]) }

func (b bundle) shortText(offset int) string {
	pooled := word(b.data, attributesWord) >> 16
	if offset >= pooled {
		offset += b.pooledStrings() - pooled
	}
	return b.text(offset)
}

// text reads a string that ends with a NUL. A long one starts with its length as well, in units that look like trail surrogates.
func (b bundle) text(offset int) string {
	var at []byte
	if offset < b.pooledStrings() {
		at = units(b.pool)[2*offset:]
	} else {
		at = units(b.data)[2*(offset-b.pooledStrings()):]
	}
	switch first := unit(at, 0); {
	case first&0xfc00 != 0xdc00:
		n := 0
		for unit(at, n) != 0 {
			n++
		}
		return decode(at, n)
	case first < 0xdfef:
		return decode(at[2:], first&0x3ff)
	case first < 0xdfff:
		return decode(at[4:], (first-0xdfef)<<16|unit(at, 1))
	}
	return decode(at[6:], unit(at, 1)<<16|unit(at, 2))
}

func decode(data []byte, n int) string {
	text := make([]uint16, n)
	for i := range text {
		text[i] = uint16(unit(data, i))
	}
	return string(utf16.Decode(text))
}
