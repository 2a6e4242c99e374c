package compress

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds the properties. Pass -rapid.seed=0 to try other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var windowBitsOf = map[format]int{formatRaw: -15, formatZlib: 15, formatGzip: 31}

func sample(lines int) []byte {
	var text []byte
	for i := range lines {
		text = fmt.Appendf(text, "line %d is %d\n", i, i*i%1009)
	}
	return text
}

// pump feeds input to state in pieces until it ends, fails or stalls. It returns the output and what was not consumed.
func pump(state codec, input []byte, inSize, outSize int, last flushMode) (output, rest []byte, result status) {
	room := make([]byte, outSize)
	for result == ok {
		piece, flush := input[:min(inSize, len(input))], noFlush
		if len(piece) == len(input) {
			flush = last
		}
		b := buffers{piece, room}
		result = step(state, &b, flush)
		input, output = input[len(piece)-len(b.in):], append(output, room[:outSize-len(b.out)]...)
	}
	return output, input, result
}

func deflate(f format, data []byte) []byte {
	d, _ := newDeflater(6, windowBitsOf[f], 0)
	packed, _, _ := pump(d, data, len(data), 8192, finish)
	return packed
}

func inflate(f format, packed []byte) ([]byte, status) {
	z := newInflater(f)
	defer z.Release()
	data, _, result := pump(z, packed, len(packed), 8192, noFlush)
	return data, result
}

func TestAnyBufferSizesRoundTripAndLeaveWhatFollows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := format(rapid.IntRange(0, 2).Draw(t, "format"))
		data := sample(rapid.IntRange(0, 5000).Draw(t, "lines"))
		after := rapid.SliceOf(rapid.Byte()).Draw(t, "after")
		size := rapid.IntRange(1, 100_000)

		d, _ := newDeflater(rapid.IntRange(-1, 9).Draw(t, "level"), windowBitsOf[f], 0)
		defer d.Release()
		packed, rest, result := pump(d, data, size.Draw(t, "in"), size.Draw(t, "out"), finish)
		if result != streamEnd || len(rest) != 0 {
			t.Fatalf("deflating gave status %d and left %d bytes", result, len(rest))
		}
		got, rest, result := pump(newInflater(f), append(packed, after...), size.Draw(t, "in"), size.Draw(t, "out"), noFlush)
		if result != streamEnd || !bytes.Equal(got, data) || !bytes.Equal(rest, after) {
			t.Fatalf("status %d, %d of %d bytes, %d of %d left", result, len(got), len(data), len(rest), len(after))
		}
	})
}

func TestFlushMakesAllInputReadableOnce(t *testing.T) {
	for f, bits := range windowBitsOf {
		d, _ := newDeflater(6, bits, 0)
		z := newInflater(f)
		for _, message := range []string{"first", "second", "first again"} {
			packed, _, _ := pump(d, []byte(message), 100, 3, syncFlush)
			if again, _, result := pump(d, nil, 100, 100, syncFlush); len(again) != 0 || result != noProgress {
				t.Errorf("a repeated flush gave % X and status %d", again, result)
			}
			if got, _, result := pump(z, packed, 100, 100, noFlush); string(got) != message || result != noProgress {
				t.Errorf("format %d: got %q and status %d, want %q", f, got, result, message)
			}
		}
		z.Release()
	}
}

func TestOptionalGzipFieldsAreSkipped(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Name, w.Comment, w.Extra = "name.txt", "comment", []byte{1, 0, 2}
	fmt.Fprint(w, "text")
	w.Close()
	if got, result := inflate(formatGzip, packed.Bytes()); string(got) != "text" || result != streamEnd {
		t.Errorf("got %q and status %d", got, result)
	}
}

func TestDamage(t *testing.T) {
	data := sample(100)
	flip := func(packed []byte, at int) []byte {
		packed[(at+len(packed))%len(packed)] ^= 1
		return packed
	}
	cut := func(packed []byte, n int) []byte { return packed[:len(packed)-n] }
	for _, tt := range []struct {
		name   string
		format format
		packed []byte
		data   []byte
		status status
	}{
		{"short text", formatGzip, []byte("no"), nil, dataError},
		{"gzip checksum", formatGzip, flip(deflate(formatGzip, data), -8), data, dataError},
		{"gzip length", formatGzip, flip(deflate(formatGzip, data), -1), data, dataError},
		{"no gzip trailer", formatGzip, cut(deflate(formatGzip, data), 8), data, noProgress},
		{"zlib header", formatZlib, flip(deflate(formatZlib, data), 1), nil, dataError},
		{"zlib checksum", formatZlib, flip(deflate(formatZlib, data), -1), data, dataError},
		{"no zlib trailer", formatZlib, cut(deflate(formatZlib, data), 4), data, noProgress},
		{"dictionary", formatZlib, []byte{0x78, 0xBB, 0, 0, 0, 0}, nil, needsDict},
		{"reserved block type", formatRaw, []byte{0x07}, nil, dataError},
	} {
		if got, result := inflate(tt.format, tt.packed); result != tt.status || !bytes.Equal(got, tt.data) {
			t.Errorf("%s: %d bytes and status %d, want %d and %d", tt.name, len(got), result, len(tt.data), tt.status)
		}
	}
}

func TestBadParametersAreRefused(t *testing.T) {
	for _, p := range [][2]int{{10, 15}, {-2, 15}, {6, 7}, {6, -16}, {6, 32}} {
		if _, valid := newDeflater(p[0], p[1], 0); valid {
			t.Errorf("level %d with window bits %d was accepted", p[0], p[1])
		}
	}
}
