package compress

import (
	"sync"
	_ "unsafe" // for linkname

	"github.com/andybalholm/brotli"
)

// A brotliResult is C's BrotliDecoderResult.
type brotliResult int

const (
	brotliDamaged brotliResult = iota
	brotliDone
	brotliNeedsInput
	brotliNeedsRoom
)

// decompressStream is the package's port of the very function that the class library calls.
// Reader.Read wraps it, but tells neither that a stream has ended nor where, and .NET reports both.
//
//go:linkname decompressStream github.com/andybalholm/brotli.decoderDecompressStream
func decompressStream(r *brotli.Reader, inLeft *uint, in *[]byte, outLeft *uint, out *[]byte) brotliResult

var idleReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}

type brotliDecoder struct {
	state *brotli.Reader
	done  bool
}

func newBrotliDecoder() *brotliDecoder {
	state := idleReaders.Get().(*brotli.Reader)
	_ = state.Reset(nil) // it never fails
	return &brotliDecoder{state: state}
}

// Release lets another stream have the tables and the window.
func (d *brotliDecoder) Release() {
	idleReaders.Put(d.state)
	d.state = nil
}

func (d *brotliDecoder) run(b *buffers) brotliResult {
	in, out := b.in, b.out
	inLeft, outLeft := uint(len(in)), uint(len(out))
	result := decompressStream(d.state, &inLeft, &in, &outLeft, &out)
	b.in, b.out = b.in[len(b.in)-int(inLeft):], b.out[len(b.out)-int(outLeft):]
	d.done = result == brotliDone
	return result
}
