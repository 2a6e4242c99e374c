package compress

import (
	"github.com/ilk/ilk/internal/corelib/opaque"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// brotliOperations maps C's BrotliEncoderOperation.
var brotliOperations = [...]flushMode{noFlush, syncFlush, finish}

func bindBrotliEncoder(b *vm.Bindings) {
	encoderOf := func(c *vm.Call) *brotliEncoder { return opaque.Get[*brotliEncoder](c.Thread, c.Addr(0)) }
	b.Import("BrotliEncoderCreateInstance", func(c *vm.Call) { c.Return(opaque.New(c.Thread, newBrotliEncoder())) })
	b.Import("BrotliEncoderDestroyInstance", func(c *vm.Call) { opaque.Free[*brotliEncoder](c.Thread, c.Addr(0)) })
	b.Import("BrotliEncoderSetParameter", func(c *vm.Call) { c.ReturnBool(encoderOf(c).set(c.Int(1), c.Int(2))) })
	b.Import("BrotliEncoderHasMoreOutput", func(c *vm.Call) { c.ReturnBool(encoderOf(c).pending.Len() > 0) })
	b.Import("BrotliEncoderMaxCompressedSize", func(c *vm.Call) { c.ReturnInt(maxBrotliBytes(int(c.Int64(0)))) })
	b.Import("BrotliEncoderCompressStream", func(c *vm.Call) {
		e, flush := encoderOf(c), brotliOperations[c.Int(1)]
		var result status
		transfer(c, cursorAt(c, 2), cursorAt(c, 4), func(b *buffers) { result = e.run(b, flush) })
		c.ReturnBool(result != streamError)
	})
	b.Import("BrotliEncoderCompress", func(c *vm.Call) {
		quality, window, in := c.Int(0), c.Int(1), c.Addr(4).Bytes(int(c.Int64(3)))
		size := native.At[int](c.Addr(5))
		out := c.Addr(6).Bytes(*size)
		c.Blocking(func() { *size = compressBrotli(quality, window, in, out) })
		c.ReturnBool(*size > 0)
	})
}

func bindBrotliDecoder(b *vm.Bindings) {
	decoderOf := func(c *vm.Call) *brotliDecoder { return opaque.Get[*brotliDecoder](c.Thread, c.Addr(0)) }
	b.Import("BrotliDecoderCreateInstance", func(c *vm.Call) { c.Return(opaque.New(c.Thread, newBrotliDecoder())) })
	b.Import("BrotliDecoderDestroyInstance", func(c *vm.Call) { opaque.Free[*brotliDecoder](c.Thread, c.Addr(0)) })
	b.Import("BrotliDecoderIsFinished", func(c *vm.Call) { c.ReturnBool(decoderOf(c).done) })
	b.Import("BrotliDecoderDecompressStream", func(c *vm.Call) {
		d := decoderOf(c)
		var result brotliResult
		transfer(c, cursorAt(c, 1), cursorAt(c, 3), func(b *buffers) { result = d.run(b) })
		c.ReturnInt(int(result))
	})
	b.Import("BrotliDecoderDecompress", func(c *vm.Call) {
		d, size := newBrotliDecoder(), native.At[int](c.Addr(2))
		defer d.Release()
		left := buffers{c.Addr(1).Bytes(int(c.Int64(0))), c.Addr(3).Bytes(*size)}
		c.Blocking(func() { d.run(&left) })
		*size -= len(left.out)
		c.ReturnBool(d.done)
	})
}

// A cursor is a pair of the caller's variables: how much of a buffer is left, and where that starts.
type cursor struct {
	left *int
	next *native.Addr
}

func cursorAt(c *vm.Call, arg int) cursor {
	return cursor{native.At[int](c.Addr(arg)), native.At[native.Addr](c.Addr(arg + 1))}
}

func (c cursor) bytes() []byte { return c.next.Bytes(*c.left) }

func (c cursor) advanceTo(rest []byte) { *c.next, *c.left = c.next.Add(*c.left-len(rest)), len(rest) }

// transfer runs a codec between two cursors, and lets collections happen meanwhile.
func transfer(c *vm.Call, in, out cursor, run func(*buffers)) {
	b := buffers{in.bytes(), out.bytes()}
	c.Blocking(func() { run(&b) })
	in.advanceTo(b.in)
	out.advanceTo(b.out)
}
