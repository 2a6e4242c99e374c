package compress

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"testing"

	"pgregory.net/rapid"
)

func readByGo(f format, packed []byte) ([]byte, error) {
	var r io.Reader = bytes.NewReader(packed)
	var err error
	switch f {
	case formatRaw:
		r = flate.NewReader(r)
	case formatZlib:
		r, err = zlib.NewReader(r)
	case formatGzip:
		r, err = gzip.NewReader(r)
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

func TestGoReadsEveryLevelWindowAndStrategy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, bits := format(rapid.IntRange(0, 2).Draw(t, "format")), 15-rapid.IntRange(0, 7).Draw(t, "smaller by")
		d, _ := newDeflater(rapid.IntRange(-1, 9).Draw(t, "level"), [...]int{-bits, bits, bits + 16}[f], rapid.IntRange(0, 4).Draw(t, "strategy"))
		defer d.Release()
		first, second := mixture(t, 20_000), mixture(t, 20_000)
		head, _, _ := pump(d, first, 5000, 8192, syncFlush)
		tail, _, _ := pump(d, second, 50_000, 8192, finish)
		got, err := readByGo(f, append(head, tail...))
		if err != nil || !bytes.Equal(got, append(first, second...)) {
			t.Fatalf("%d of %d bytes: %v", len(got), len(first)+len(second), err)
		}
	})
}

func TestMatchesStayInASmallWindow(t *testing.T) {
	for _, strategy := range []int{0, strategyFixed} {
		size := func(period int) int {
			d, _ := newDeflater(6, -10, strategy)
			packed, _, _ := pump(d, bytes.Repeat(noise(1, period), 20), 8192, 8192, finish)
			return len(packed)
		}
		if near, far := size(1000), size(1025); near > 3000 || far < 19_000 {
			t.Errorf("strategy %d: %d bytes for repeats within the window, and %d for those beyond it", strategy, near, far)
		}
	}
}

func TestTheFixedStrategyBuildsNoCodes(t *testing.T) {
	data := sample(10_000)
	d, _ := newDeflater(6, -15, strategyFixed)
	packed, _, _ := pump(d, data, 8192, 8192, finish)
	z := newInflater(formatRaw)
	z.codes.literalCount = 0
	got, _, _ := pump(z, packed, 8192, 8192, noFlush)
	if !bytes.Equal(got, data) || z.codes.literalCount != 0 || len(packed) > len(data)/2 {
		t.Errorf("%d of %d bytes from %d, with a code of %d literals", len(got), len(data), len(packed), z.codes.literalCount)
	}
}
