package compress

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

// asCodec gives a Brotli decoder zlib's statuses.
type asCodec struct{ *brotliDecoder }

func (d asCodec) run(b *buffers, _ flushMode) status {
	return [...]status{brotliDamaged: dataError, brotliDone: streamEnd, brotliNeedsInput: ok, brotliNeedsRoom: ok}[d.brotliDecoder.run(b)]
}

func unbrotli(packed []byte, inSize, outSize int) (data, rest []byte, result status) {
	d := newBrotliDecoder()
	defer d.Release()
	return pump(asCodec{d}, packed, inSize, outSize, noFlush)
}

func drawBrotliEncoder(t *rapid.T) *brotliEncoder {
	e := newBrotliEncoder()
	e.set(brotliQuality, rapid.IntRange(0, 11).Draw(t, "quality"))
	e.set(brotliWindow, rapid.SampledFrom([]int{10, 16, 18}).Draw(t, "window"))
	return e
}

func TestBrotliFlushesAndLeavesWhatFollows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, size := drawBrotliEncoder(t), rapid.IntRange(1, 10_000)
		defer e.Release()
		first, second := mixture(t, 2000), mixture(t, 2000)
		head, _, _ := pump(e, first, size.Draw(t, "in"), size.Draw(t, "out"), syncFlush)
		if got, _, result := unbrotli(head, size.Draw(t, "in"), size.Draw(t, "out")); result != noProgress || !bytes.Equal(got, first) {
			t.Fatalf("after a flush: status %d and %d of %d bytes", result, len(got), len(first))
		}
		tail, _, _ := pump(e, second, size.Draw(t, "in"), size.Draw(t, "out"), finish)
		got, rest, result := unbrotli(append(append(head, tail...), "after the end"...), size.Draw(t, "in"), size.Draw(t, "out"))
		if result != streamEnd || !bytes.Equal(got, append(first, second...)) || string(rest) != "after the end" {
			t.Fatalf("status %d, %d of %d bytes, and %q left", result, len(got), len(first)+len(second), rest)
		}
	})
}

func TestReusedBrotliStateLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, quality := mixture(t, 2000), rapid.IntRange(0, 11).Draw(t, "quality")
		pack := func(data []byte) []byte {
			packed := make([]byte, maxBrotliBytes(len(data)))
			return packed[:compressBrotli(quality, 16, data, packed)]
		}
		want, other := pack(data), pack(mixture(t, 2000))
		at := rapid.IntRange(0, len(other)-1)
		other[at.Draw(t, "damage")] ^= rapid.Byte().Draw(t, "flips")
		unbrotli(other[:len(other)-at.Draw(t, "cut")], 100, 100)

		packed := pack(data)
		if got, _, result := unbrotli(packed, 8192, 8192); result != streamEnd || !bytes.Equal(got, data) || !bytes.Equal(packed, want) {
			t.Fatalf("status %d and %d of %d bytes, from %d where there were %d", result, len(got), len(data), len(packed), len(want))
		}
	})
}

func TestNoiseFitsTheBrotliBound(t *testing.T) {
	for _, n := range []int{0, 1, 5000, 1 << 16, 1<<16 + 1, 1<<20 + 1, 1<<24 + 1} {
		data, packed := noise(1, n), make([]byte, maxBrotliBytes(n))
		size := compressBrotli(0, minBrotliWindow, data, packed)
		if got, _, result := unbrotli(packed[:size], size, 1<<20); result != streamEnd || !bytes.Equal(got, data) {
			t.Errorf("status %d and %d of %d bytes", result, len(got), n)
		}
		if size := compressBrotli(0, minBrotliWindow, data, packed[:n]); size != 0 {
			t.Errorf("%d bytes of noise fit in %d", n, size)
		}
	}
}
