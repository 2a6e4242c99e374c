package ilasm

import (
	"os"
	"testing"
)

func BenchmarkLexer(b *testing.B) {
	data, err := os.ReadFile("testdata/tour.il")
	if err != nil {
		b.Fatal(err)
	}
	src := string(data)
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		l := lexer{src: src}
		for l.scan(); l.tok.kind != tokEOF; {
			l.scan()
		}
	}
}
