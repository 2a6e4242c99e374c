package compress

import (
	"io"
	"math/bits"
	"sort"

	"github.com/andybalholm/brotli/matchfinder"
)

// A fixedWriter deflates with the fixed codes alone, for the strategy that promises
// a reader no others. It writes one block up to each flush.
type fixedWriter struct {
	to      io.Writer
	finder  matchfinder.M4
	input   []byte
	inBlock bool
	output  []byte
	bits    uint64
	count   uint
}

func newFixedWriter(window int) *fixedWriter {
	return &fixedWriter{finder: matchfinder.M4{MaxDistance: window, ChainLength: 8, HashLen: 4}}
}

func (w *fixedWriter) Reset(to io.Writer) {
	w.finder.Reset()
	*w = fixedWriter{to: to, finder: w.finder}
}

func (w *fixedWriter) Write(p []byte) (int, error) {
	w.input = append(w.input, p...)
	if len(w.input) >= windowBytes {
		w.encodeInput()
	}
	return len(p), w.send()
}

func (w *fixedWriter) Flush() error { return w.endWithEmptyBlock(0) }
func (w *fixedWriter) Close() error { return w.endWithEmptyBlock(1) }

func (w *fixedWriter) endWithEmptyBlock(last int) error {
	w.encodeInput()
	if w.inBlock {
		w.putSymbol(endOfBlock)
		w.inBlock = false
	}
	w.put(storedBlock<<1|last, 3)
	w.put(0, -w.count%8)
	w.output = append(w.output, 0, 0, 0xFF, 0xFF)
	return w.send()
}

func (w *fixedWriter) send() error {
	_, err := w.to.Write(w.output)
	w.output = w.output[:0]
	return err
}

func (w *fixedWriter) encodeInput() {
	input := w.input
	if len(input) == 0 {
		return
	}
	if !w.inBlock {
		w.put(fixedBlock<<1, 3)
		w.inBlock = true
	}
	for _, m := range w.finder.FindMatches(nil, input) {
		for _, b := range input[:m.Unmatched] {
			w.putSymbol(int(b))
		}
		input = input[m.Unmatched+m.Length:]
		for ; m.Length >= maxMatch+minMatch; m.Length -= maxMatch {
			w.putMatch(maxMatch, m.Distance)
		}
		if m.Length > maxMatch {
			w.putMatch(minMatch, m.Distance)
			m.Length -= minMatch
		}
		if m.Length > 0 {
			w.putMatch(m.Length, m.Distance)
		}
	}
	w.input = w.input[:0]
}

func (w *fixedWriter) putMatch(length, distance int) {
	i, s := findRange(rfc1951().literals[endOfBlock+1:maxLiterals], length)
	w.putSymbol(endOfBlock + 1 + i)
	w.put(length-s.base(), s.extraBits())
	i, s = findRange(rfc1951().distances[:maxDistances], distance)
	w.putCode(i, 5)
	w.put(distance-s.base(), s.extraBits())
}

func findRange(ranges []symbol, value int) (int, symbol) {
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].base() > value }) - 1
	return i, ranges[i]
}

// putSymbol follows the table in section 3.2.6 of RFC 1951.
func (w *fixedWriter) putSymbol(s int) {
	switch {
	case s < 144:
		w.putCode(0b00110000+s, 8)
	case s < 256:
		w.putCode(0b110010000+s-144, 9)
	case s < 280:
		w.putCode(s-256, 7)
	default:
		w.putCode(0b11000000+s-280, 8)
	}
}

func (w *fixedWriter) putCode(code int, n uint) { w.put(int(bits.Reverse16(uint16(code))>>(16-n)), n) }

func (w *fixedWriter) put(value int, n uint) {
	w.bits |= uint64(value) << w.count
	for w.count += n; w.count >= 8; w.count -= 8 {
		w.output = append(w.output, byte(w.bits))
		w.bits >>= 8
	}
}
