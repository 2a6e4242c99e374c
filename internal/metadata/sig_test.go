package metadata

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func catch(f func()) (err error) {
	defer Catch(&err)
	f()
	return nil
}

// sigOf returns a cursor in an image that has two TypeRefs.
func sigOf(b ...byte) *SigReader {
	img := &Image{Name: "test.dll"}
	img.rowCounts[TableTypeRef].Store(2)
	r := img.Sig(b)
	return &r
}

func TestCompressedIntegers(t *testing.T) {
	for want, b := range map[uint32][]byte{
		0x7F: {0x7F}, 0x80: {0x80, 0x80}, 0x3FFF: {0xBF, 0xFF},
		0x4000: {0xC0, 0, 0x40, 0}, 0x1FFFFFFF: {0xDF, 0xFF, 0xFF, 0xFF},
	} {
		if r := sigOf(b...); r.Uint() != want || r.Len() != 0 {
			t.Errorf("% X is not read as %#x", b, want)
		}
	}
	for want, b := range map[int32][]byte{
		3: {0x06}, -3: {0x7B}, 64: {0x80, 0x80}, -64: {0x01}, 8192: {0xC0, 0, 0x40, 0}, -8192: {0x80, 0x01},
		1<<28 - 1: {0xDF, 0xFF, 0xFF, 0xFE}, -1 << 28: {0xC0, 0, 0, 1},
	} {
		if got := sigOf(b...).Int(); got != want {
			t.Errorf("% X is read as %d, want %d", b, got, want)
		}
	}
}

var sampleTypes = [][]byte{
	{0x08},
	{0x1F, 0x05, 0x10, 0x11, 0x09},
	{0x14, 0x08, 2, 1, 5, 2, 0x7B, 0},
	{0x15, 0x12, 0x05, 2, 0x13, 0, 0x1D, 0x1E, 1},
	{0x1B, 0x05, 2, 0x01, 0x0E, 0x41, 0x0F, 0x01},
}

func TestSkipType(t *testing.T) {
	for _, b := range sampleTypes {
		if got := sigOf(append(bytes.Clone(b), 0x08)...).TypeBytes(); !bytes.Equal(got, b) {
			t.Errorf("read % X of % X", got, b)
		}
		for size := range b {
			if catch(sigOf(b[:size]...).SkipType) == nil {
				t.Errorf("% X is read as a type", b[:size])
			}
		}
	}
}

func TestMalformedTypes(t *testing.T) {
	for want, b := range map[string][]byte{
		"unknown element type 0x17":  {0x17},
		"table TypeRef has no row 3": {0x12, 0x0D},
		"coded index 0x7":            {0x12, 0x07},
		"truncated or malformed":     {0x15, 0x12, 0x05, 0xDF, 0xFF, 0xFF, 0xFF},
		"nested more than 512 deep":  bytes.Repeat([]byte{0x0F}, 1<<20),
		"expected a method":          {0x1B, 0x06, 0x08},
	} {
		err := catch(sigOf(b...).SkipType)
		if err == nil || !strings.HasPrefix(err.Error(), "test.dll: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSignatureLimits(t *testing.T) {
	count := func(header byte, n int) *SigReader {
		return sigOf(append([]byte{header, 0xC0, byte(n >> 16), byte(n >> 8), byte(n)}, bytes.Repeat([]byte{0x08}, n+1)...)...)
	}
	for want, test := range map[string]struct {
		most int
		read func(n int)
	}{
		"more than 512 deep":         {512, func(n int) { sigOf(append(bytes.Repeat([]byte{0x0F}, n-1), 0x08)...).SkipType() }},
		"more than 65535 locals":     {65535, func(n int) { count(0x07, n).LocalsHeader() }},
		"more than 65535 parameters": {65535, func(n int) { count(0x00, n).MethodHeader() }},
	} {
		if err := catch(func() { test.read(test.most) }); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := catch(func() { test.read(test.most + 1) }); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCatchPassesOtherPanics(t *testing.T) {
	other := errors.New("other")
	defer func() {
		if got, _ := recover().(error); !errors.Is(got, other) {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = catch(func() { panic(other) })
}

func TestCodedIndexes(t *testing.T) {
	for c, coding := range codings {
		for _, table := range coding.tables {
			tok := MakeToken(table, 0x1234)
			v, ok := CodedIndex(c).Encode(tok)
			if got, _ := CodedIndex(c).Decode(v); ok != (table != noTable) || ok && got != tok {
				t.Errorf("coded index %d: %v comes back as %v", c, tok, got)
			}
		}
	}
	var sizes Sizes
	for rows, want := range map[uint32]int{1<<14 - 1: 2, 1 << 14: 4} {
		sizes.Rows[TableTypeSpec] = rows
		if got := sizes.Width(Column{Kind: ColumnCoded, Coded: TypeDefOrRef}); got != want {
			t.Errorf("with %d rows the width is %d, want %d", rows, got, want)
		}
	}
}

// blobReaders read each kind of signature, and the parts of other blobs. Each takes at least one byte.
var blobReaders = []func(*SigReader){
	(*SigReader).SkipType,
	func(r *SigReader) { r.FieldHeader(); r.SkipCustomMods(); r.TypeBytes() },
	func(r *SigReader) { skipTypes(r, r.MethodHeader().Params+1) },
	func(r *SigReader) { skipTypes(r, r.LocalsHeader()) },
	func(r *SigReader) { skipTypes(r, r.InstantiationHeader()) },
	func(r *SigReader) { r.CustomMod(); r.Int() },
	func(r *SigReader) { r.SerString() },
}

func skipTypes(r *SigReader, count int) {
	for range count {
		r.SkipType()
	}
}

func FuzzSignature(f *testing.F) {
	for _, b := range sampleTypes {
		for _, header := range [][]byte{nil, {0x06}, {0x30, 1, 0}, {0x28, 0}, {0x07, 1, 0x45}, {0x0A, 1}} {
			f.Add(slices.Concat(header, b))
		}
	}
	f.Add([]byte("\x04name\xFF"))
	f.Fuzz(func(t *testing.T, b []byte) {
		for i, read := range blobReaders {
			for r := sigOf(b...); ; {
				before := r.Len()
				if catch(func() { read(r) }) != nil {
					break
				} else if r.Len() >= before {
					t.Fatalf("reader %d took no bytes", i)
				}
			}
		}
	})
}
