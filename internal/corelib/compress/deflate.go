package compress

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"sync"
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

type compressor interface {
	io.WriteCloser
	Flush() error
	Reset(io.Writer)
}

// idle holds compressors by format and level, since each takes about a megabyte.
var idle [formatGzip + 1][flate.BestCompression - flate.HuffmanOnly + 1]sync.Pool

type deflater struct {
	writer  compressor
	home    *sync.Pool
	pending bytes.Buffer // writing to it cannot fail
	flushed flushMode    // since the last input
}

func newDeflater(level, windowBits, strategy int) (d *deflater, valid bool) {
	f, bits, valid := parseWindowBits(windowBits)
	if !valid || level < flate.DefaultCompression || level > flate.BestCompression {
		return nil, false
	}
	// Go's matches reach back a whole window, so a smaller one must go without.
	if level != flate.NoCompression && (strategy == strategyHuffmanOnly || bits < maxWindowBits) {
		level = flate.HuffmanOnly
	}
	d = &deflater{home: &idle[f][level-flate.HuffmanOnly]}
	if d.writer, _ = d.home.Get().(compressor); d.writer == nil {
		d.writer = newCompressor(f, level)
	}
	d.writer.Reset(&d.pending)
	if w, isGzip := d.writer.(*gzip.Writer); isGzip {
		w.OS = gzipUnix
	}
	return d, true
}

// newCompressor takes a valid level, and so cannot fail.
func newCompressor(f format, level int) (w compressor) {
	switch f {
	case formatRaw:
		w, _ = flate.NewWriter(nil, level)
	case formatZlib:
		w, _ = zlib.NewWriterLevel(nil, level)
	case formatGzip:
		w, _ = gzip.NewWriterLevel(nil, level)
	}
	return w
}

// Release lets another stream have the compressor.
func (d *deflater) Release() { d.home.Put(d.writer) }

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
