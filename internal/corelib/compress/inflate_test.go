package compress

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// mixture draws text, runs, skewed noise and copies of earlier parts, so that every kind of block and code occurs.
func mixture(t *rapid.T, most int) (data []byte) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for range rapid.IntRange(0, 6).Draw(t, "parts") {
		n := 1 + random.IntN(most)
		switch random.IntN(5) {
		case 0:
			data = append(data, sample(n/16)...)
		case 1:
			data = append(data, bytes.Repeat([]byte("abcdefghij")[:1+random.IntN(10)], n/8)...)
		case 2:
			data = append(data, noise(random.Uint64(), n)...)
		case 3:
			for range n {
				data = append(data, byte(3*random.ExpFloat64()))
			}
		case 4:
			data = append(data, data[random.IntN(len(data)+1):]...)
		}
	}
	return data
}

func noise(seed uint64, n int) []byte {
	random, data := rand.New(rand.NewPCG(seed, 0)), make([]byte, n)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

// deflatedByGo is a raw stream from a compressor that ilk does not use.
func deflatedByGo(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	_, _ = w.Write(data)
	w.Close()
	return packed.Bytes()
}

func drawStream(t *rapid.T, most int) (packed, data []byte) {
	data = mixture(t, most)
	return deflatedByGo(data, rapid.IntRange(flate.HuffmanOnly, 9).Draw(t, "level")), data
}

func TestAnyChunkingGivesTheSameBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		packed, data := drawStream(t, 40_000)
		size := rapid.IntRange(1, 100_000)
		got, rest, result := pump(newInflater(formatRaw), append(packed, "after the end"...), size.Draw(t, "in"), size.Draw(t, "out"), noFlush)
		if result != streamEnd || !bytes.Equal(got, data) || string(rest) != "after the end" {
			t.Fatalf("status %d, %d of %d bytes, and %q left", result, len(got), len(data), rest)
		}
	})
}

// Go's decompressor also gives what it has decoded once its input has ended, but may want a few bits more than a code has.
func TestEveryCutGivesAllThatHasArrived(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		packed, data := drawStream(t, 200)
		live := newInflater(formatRaw)
		var heard []byte
		for cut := 1; cut < len(packed); cut++ {
			more, _, _ := pump(live, packed[cut-1:cut], 1, 7, noFlush)
			heard = append(heard, more...)
			got, result := inflate(formatRaw, packed[:cut])
			least, _ := io.ReadAll(flate.NewReader(bytes.NewReader(packed[:cut])))
			if result != noProgress || !bytes.Equal(got, heard) || !bytes.HasPrefix(data, got) || len(got) < len(least) {
				t.Fatalf("cut at %d: status %d and %d bytes; %d when live, and %d by Go", cut, result, len(got), len(heard), len(least))
			}
		}
	})
}

func TestDamagedStreamsAreJudgedAsGoJudgesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		intact, _ := drawStream(t, 2000)
		for range 20 {
			packed := slices.Clone(intact)
			packed[rapid.IntRange(0, len(packed)-1).Draw(t, "at")] ^= rapid.Byte().Draw(t, "flips")
			got, result := inflate(formatRaw, packed)
			slowly, _, slowResult := pump(newInflater(formatRaw), packed, 1, 100, noFlush)
			want, err := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
			if result != slowResult || !bytes.Equal(got, slowly) || (result == streamEnd) != (err == nil) || err == nil && !bytes.Equal(got, want) {
				t.Fatalf("status %d and %d bytes; byte by byte %d and %d; by Go %v and %d", result, len(got), slowResult, len(slowly), err, len(want))
			}
		}
	})
}

func TestInputIsLeftWhileOutputWaits(t *testing.T) {
	packed := deflatedByGo(sample(200), 6)
	b := buffers{packed, make([]byte, 100)}
	if result := step(newInflater(formatRaw), &b, noFlush); result != ok || len(b.in) < len(packed)-200 {
		t.Errorf("status %d, with %d of %d bytes left", result, len(b.in), len(packed))
	}
}

func BenchmarkInflate(b *testing.B) {
	data := sample(50_000)
	packed, room := deflatedByGo(data, 6), make([]byte, len(data))
	b.Run("ilk", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			z := newInflater(formatRaw)
			z.run(&buffers{packed, room}, noFlush)
			z.Release()
		}
	})
	b.Run("go", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(packed)), room); err != nil {
				b.Fatal(err)
			}
		}
	})
}
