package compress

import (
	"bytes"
	"io"
	"sync"
)

// A flushMode says how much of the input an encoder must make decodable.
type flushMode int

const (
	noFlush    flushMode = 0
	syncFlush  flushMode = 2
	finish     flushMode = 4
	blockFlush flushMode = 5
)

// chunkBytes bounds the input taken at once, and so the output held back. Brotli
// picks other tables for writes of about a megabyte, which a reused writer would keep.
const chunkBytes = 256 << 10

// A compressor writes to a bytes.Buffer here, and so cannot fail.
type compressor interface {
	io.WriteCloser
	Flush() error
}

type reusableCompressor interface {
	compressor
	Reset(io.Writer)
}

// An encoder lets a compressor's output be taken in pieces of any size.
type encoder struct {
	writer  compressor
	pending bytes.Buffer
	flushed flushMode // since the last input
	release func()
}

// borrow takes a compressor from pool, or else makes one, since each has a megabyte or more of tables.
func (e *encoder) borrow(pool *sync.Pool, create func() reusableCompressor) {
	w, found := pool.Get().(reusableCompressor)
	if !found {
		w = create()
	}
	w.Reset(&e.pending)
	e.writer, e.release = w, func() { pool.Put(w) }
}

// Release lets another stream have the compressor.
func (e *encoder) Release() {
	if e.writer != nil {
		e.writer = nil
		e.release()
	}
}

func (e *encoder) run(b *buffers, flush flushMode) status {
	known := flush == noFlush || flush == syncFlush || flush == blockFlush || flush == finish
	if !known || e.flushed == finish && (flush != finish || len(b.in) > 0) {
		return streamError
	}
	for {
		b.out = b.out[copy(b.out, e.pending.Next(len(b.out))):]
		switch {
		case e.pending.Len() > 0:
			return ok
		case len(b.in) > 0:
			n, _ := e.writer.Write(b.in[:min(len(b.in), chunkBytes)])
			b.in, e.flushed = b.in[n:], noFlush
		case e.flushed == finish:
			return streamEnd
		case flush == noFlush || flush == e.flushed:
			return ok
		case flush == finish:
			e.writer.Close()
			e.flushed = flush
		default:
			e.writer.Flush()
			e.flushed = flush
		}
	}
}
