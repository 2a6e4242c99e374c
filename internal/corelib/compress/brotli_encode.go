package compress

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
)

// C's BrotliEncoderParameter.
const (
	brotliQuality = 1
	brotliWindow  = 2
)

const (
	minBrotliWindow     = 10
	defaultBrotliWindow = 22
	maxBrotliWindow     = 24
)

var idleWriters [brotli.BestCompression + 1][maxBrotliWindow + 1]sync.Pool

// A brotliEncoder takes parameters until it first runs.
type brotliEncoder struct {
	encoder
	options brotli.WriterOptions
}

func newBrotliEncoder() *brotliEncoder {
	return &brotliEncoder{options: brotli.WriterOptions{Quality: brotli.BestCompression, LGWin: defaultBrotliWindow}}
}

func (e *brotliEncoder) set(parameter, value int) (accepted bool) {
	switch {
	case e.writer != nil:
		return false
	case parameter == brotliQuality:
		e.options.Quality = min(max(value, brotli.BestSpeed), brotli.BestCompression)
	case parameter == brotliWindow:
		e.options.LGWin = min(max(value, minBrotliWindow), maxBrotliWindow)
	default:
		return false
	}
	return true
}

func (e *brotliEncoder) run(b *buffers, flush flushMode) status {
	if e.writer == nil {
		e.borrow(&idleWriters[e.options.Quality][e.options.LGWin], func() reusableCompressor { return brotli.NewWriterOptions(nil, e.options) })
	}
	// Brotli, unlike zlib, takes no input until a flush has been collected, and any operation collects.
	if e.flushed == finish || e.flushed == syncFlush && e.pending.Len() > 0 {
		if len(b.in) > 0 {
			return streamError
		}
		flush = max(flush, e.flushed)
	}
	return e.encoder.run(b, flush)
}

// maxBrotliBytes is the most that compressBrotli makes of n bytes.
func maxBrotliBytes(n int) int {
	if n == 0 {
		return 2
	}
	return n + 4*(n>>14) + 6
}

// compressBrotli writes a whole stream to out, and returns its size, or 0 if it does not fit.
func compressBrotli(quality, window int, in, out []byte) int {
	const emptyStream = "\x06"
	if len(in) == 0 {
		return copy(out, emptyStream)
	}
	e := newBrotliEncoder()
	defer e.Release()
	e.set(brotliQuality, quality)
	e.set(brotliWindow, window)
	limit := maxBrotliBytes(len(in))
	room := out[:min(len(out), limit)]
	b := buffers{in, room}
	switch {
	case e.run(&b, finish) == streamEnd:
		return len(room) - len(b.out)
	case len(room) == limit:
		return len(appendStoredBrotli(out[:0], in))
	}
	return 0
}

// appendStoredBrotli wraps data in uncompressed meta-blocks (RFC 7932, section 9).
func appendStoredBrotli(stream, data []byte) []byte {
	const smallestWindowThenPadding, emptyLastBlock = "\x21\x03", 0b11
	stream = append(stream, smallestWindowThenPadding...)
	for block := range slices.Chunk(data, 1<<24) {
		length := uint32(len(block) - 1)
		nibbles := max(4, (bits.Len32(length)+3)/4)
		uncompressed := uint32(1) << (3 + 4*nibbles)
		header := binary.LittleEndian.AppendUint32(nil, uncompressed|length<<3|uint32(nibbles-4)<<1)
		stream = append(append(stream, header[:(bits.Len32(uncompressed)+7)/8]...), block...)
	}
	return append(stream, emptyLastBlock)
}
