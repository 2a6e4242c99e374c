package compress

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
)

// A flushMode says how much of the input a deflater must make decodable.
type flushMode int

const (
	noFlush    flushMode = 0
	syncFlush  flushMode = 2
	finish     flushMode = 4
	blockFlush flushMode = 5
)

const (
	strategyHuffmanOnly = 2
	gzipUnix            = 3
	// chunkBytes bounds the input taken at once, and so the output held back.
	chunkBytes = 64 << 10
)

type deflater struct {
	writer interface {
		io.WriteCloser
		Flush() error
	}
	pending bytes.Buffer // writing to it cannot fail
	flushed flushMode    // since the last input
}

func newDeflater(level, windowBits, strategy int) (d *deflater, valid bool) {
	f, bits, valid := parseWindowBits(windowBits)
	if !valid || level < flate.DefaultCompression {
		return nil, false
	}
	// Go's matches reach back a whole window, so a smaller one must go without.
	if level != flate.NoCompression && (strategy == strategyHuffmanOnly || bits < maxWindowBits) {
		level = flate.HuffmanOnly
	}
	d = new(deflater)
	var err error
	switch f {
	case formatRaw:
		d.writer, err = flate.NewWriter(&d.pending, level)
	case formatZlib:
		d.writer, err = zlib.NewWriterLevel(&d.pending, level)
	case formatGzip:
		var w *gzip.Writer
		if w, err = gzip.NewWriterLevel(&d.pending, level); err == nil {
			w.OS, d.writer = gzipUnix, w
		}
	}
	return d, err == nil
}

func (d *deflater) run(b *buffers, flush flushMode) status {
	known := flush == noFlush || flush == syncFlush || flush == blockFlush || flush == finish
	if !known || d.flushed == finish && (flush != finish || len(b.in) > 0) {
		return streamError
	}
	for {
		b.out = b.out[copy(b.out, d.pending.Next(len(b.out))):]
		switch {
		case d.pending.Len() > 0:
			return ok
		case len(b.in) > 0:
			n, _ := d.writer.Write(b.in[:min(len(b.in), chunkBytes)])
			b.in, d.flushed = b.in[n:], noFlush
		case d.flushed == finish:
			return streamEnd
		case flush == noFlush || flush == d.flushed:
			return ok
		case flush == finish:
			d.writer.Close()
			d.flushed = flush
		default:
			d.writer.Flush()
			d.flushed = flush
		}
	}
}
