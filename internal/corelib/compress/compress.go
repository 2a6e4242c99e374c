// Package compress stands in for the class library's zlib and Brotli. It inflates
// by itself, and has libraries do the rest.
package compress

import (
	"hash/crc32"

	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A status is a zlib return code.
type status int

const (
	ok          status = 0
	streamEnd   status = 1
	needsDict   status = 2
	streamError status = -2 // the stream was misused
	dataError   status = -3
	noProgress  status = -5 // more input, or more room for output, is needed
)

const (
	minWindowBits = 8
	maxWindowBits = 15
)

// parseWindowBits takes apart the number in which zlib passes a format and a window size.
func parseWindowBits(n int) (f format, bits int, valid bool) {
	switch {
	case n < 0:
		f, bits = formatRaw, -n
	case n > maxWindowBits:
		f, bits = formatGzip, n-16
	default:
		f, bits = formatZlib, n
	}
	return f, bits, minWindowBits <= bits && bits <= maxWindowBits
}

// buffers is what is left of one call's input and output. Both are pinned only for that call.
type buffers struct{ in, out []byte }

// A codec is a *encoder or an *inflater.
type codec interface {
	// run advances b as far as it can. It need not report noProgress.
	run(b *buffers, flush flushMode) status
}

// zStream is the class library's ZLibNative.ZStream.
type zStream struct {
	nextIn, nextOut   native.Addr
	_                 native.Addr // the error message, which stays null
	state             native.Addr
	availIn, availOut uint32
}

// Bind adds the entry points of System.IO.Compression.Native.
func Bind(b *vm.Bindings) {
	bindBrotliEncoder(b)
	bindBrotliDecoder(b)
	b.Import("CompressionNative_DeflateInit2_", func(c *vm.Call) {
		d, valid := newDeflater(c.Int(1), c.Int(3), c.Int(5))
		start(c, d, valid)
	})
	b.Import("CompressionNative_InflateInit2_", startInflater)
	b.Import("CompressionNative_InflateReset2_", func(c *vm.Call) {
		end(c)
		startInflater(c)
	})
	b.Import("CompressionNative_Deflate", advance)
	b.Import("CompressionNative_Inflate", advance)
	b.Import("CompressionNative_DeflateEnd", end)
	b.Import("CompressionNative_InflateEnd", end)
	b.Import("CompressionNative_Crc32", func(c *vm.Call) {
		c.ReturnInt(int(crc32.Update(uint32(c.Int(0)), crc32.IEEETable, c.Addr(1).Bytes(c.Int(2)))))
	})
}

func streamOf(c *vm.Call) *zStream { return native.At[zStream](c.Addr(0)) }

func startInflater(c *vm.Call) {
	f, _, valid := parseWindowBits(c.Int(1))
	start(c, newInflater(f), valid)
}

func start(c *vm.Call, state codec, valid bool) {
	if !valid {
		c.ReturnInt(int(streamError))
		return
	}
	streamOf(c).state = opaque.New(c.Thread, state)
}

func end(c *vm.Call) {
	z := streamOf(c)
	opaque.Free[codec](c.Thread, z.state)
	z.state = 0
}

func advance(c *vm.Call) {
	z, flush := streamOf(c), flushMode(c.Int(1))
	state := opaque.Get[codec](c.Thread, z.state)
	b := buffers{z.nextIn.Bytes(int(z.availIn)), z.nextOut.Bytes(int(z.availOut))}
	var result status
	c.Blocking(func() { result = step(state, &b, flush) })
	z.nextIn, z.availIn = z.nextIn.Add(int(z.availIn)-len(b.in)), uint32(len(b.in))
	z.nextOut, z.availOut = z.nextOut.Add(int(z.availOut)-len(b.out)), uint32(len(b.out))
	c.ReturnInt(int(result))
}

// step is zlib's deflate or inflate.
func step(state codec, b *buffers, flush flushMode) status {
	before := len(b.in) + len(b.out)
	result := state.run(b, flush)
	if result == ok && len(b.in)+len(b.out) == before {
		return noProgress
	}
	return result
}
