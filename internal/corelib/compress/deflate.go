package compress

import (
	"bytes"
	"hash"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	defaultLevel        = 6
	strategyHuffmanOnly = 2
	strategyFixed       = 4
)

// Idle compressors, by what they were made for.
var (
	idleByLevel  [flate.BestCompression + 1]sync.Pool
	idleByWindow [maxWindowBits]sync.Pool
	idleFixed    [maxWindowBits + 1]sync.Pool
	idleHuffman  sync.Pool
)

func newDeflater(level, windowBits, strategy int) (e *encoder, valid bool) {
	f, bits, valid := parseWindowBits(windowBits)
	if !valid || level < flate.DefaultCompression || level > flate.BestCompression {
		return nil, false
	}
	if level == flate.DefaultCompression {
		level = defaultLevel
	}
	e = new(encoder)
	e.borrow(chooseCompressor(level, bits, strategy))
	if strategy >= strategyHuffmanOnly {
		level = flate.BestSpeed // as the header has it
	}
	if f != formatRaw {
		e.pending.Write(f.header(level, bits))
		e.writer = &framed{compressor: e.writer, format: f, sum: f.newSum(), output: &e.pending}
	}
	return e, true
}

// chooseCompressor takes valid arguments, so its constructors cannot fail.
func chooseCompressor(level, windowBits, strategy int) (*sync.Pool, func() reusableCompressor) {
	pool := &idleByLevel[level]
	switch {
	case level == flate.NoCompression:
	case strategy == strategyHuffmanOnly:
		pool, level = &idleHuffman, flate.HuffmanOnly
	case strategy == strategyFixed:
		return &idleFixed[windowBits], func() reusableCompressor { return newFixedWriter(1 << windowBits) }
	case windowBits < maxWindowBits:
		return &idleByWindow[windowBits], func() reusableCompressor {
			w, _ := flate.NewWriterWindow(nil, 1<<windowBits)
			return w
		}
	}
	return pool, func() reusableCompressor {
		w, _ := flate.NewWriter(nil, level)
		return w
	}
}

// framed ends a compressor's output with its format's trailer.
type framed struct {
	compressor
	format format
	sum    hash.Hash32
	size   uint32
	output *bytes.Buffer
}

func (w *framed) Write(p []byte) (int, error) {
	w.sum.Write(p)
	w.size += uint32(len(p))
	return w.compressor.Write(p)
}

func (w *framed) Close() error {
	err := w.compressor.Close()
	w.output.Write(w.format.trailer(w.sum, w.size))
	return err
}
