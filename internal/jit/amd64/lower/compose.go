package lower

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
)

// The quickest shuffles move words of four bytes.
const wordBytes, wordsPerHalf = 4, 4

func (x vector) compose(v *ir.Value) *ir.Value {
	origins, sources := ir.OriginsOf(v)
	words, inPlace := wordsOf(origins), true
	for i, w := range words {
		inPlace = inPlace && w.index == i%wordsPerHalf
	}
	switch {
	case words == nil:
	case inPlace:
		return x.blendWords(words, sources)
	case slices.Equal(words[:wordsPerHalf], words[len(words)-wordsPerHalf:]):
		return x.shuffleWords(words)
	}
	bytes := x.as(abi.U8)
	var all *ir.Value
	for _, source := range sources {
		part := x.op("vpshufb", source, bytes.Constant(func(i int) int64 {
			if origins[i].Vector != source {
				return cleared
			}
			return origins[i].Byte
		}))
		if all != nil {
			part = bytes.or(all, part)
		}
		all = part
	}
	return all
}

// A word is one of the four in a half of a vector.
type word struct {
	vector *ir.Value
	index  int
}

// wordsOf returns nil unless the origins are those of whole words.
func wordsOf(origins []ir.Origin) (words []word) {
	for i, o := range origins {
		first := origins[i-i%wordBytes]
		if o.Vector == nil || o != (ir.Origin{Vector: first.Vector, Byte: first.Byte&^(wordBytes-1) + int64(i%wordBytes)}) {
			return nil
		}
		if i%wordBytes == 0 {
			words = append(words, word{o.Vector, int(o.Byte / wordBytes)})
		}
	}
	return words
}

func (x vector) blendWords(words []word, sources []*ir.Value) *ir.Value {
	v := sources[0]
	for _, source := range sources[1:] {
		chosen := 0
		for i, w := range words {
			if w.vector == source {
				chosen |= 1 << i
			}
		}
		v = x.op("vpblendd", v, source, x.imm(chosen))
	}
	return v
}

// shuffleWords does the same in both halves. vshufps takes two words from one vector and then two from another.
func (x vector) shuffleWords(w []word) *ir.Value {
	for first, name := range []string{0: "vunpcklps", 2: "vunpckhps"} {
		a, b := w[0].vector, w[1].vector
		if name != "" && slices.Equal(w[:wordsPerHalf], []word{{a, first}, {b, first}, {a, first + 1}, {b, first + 1}}) {
			return x.op(name, a, b)
		}
	}
	shuffle := func(a, b, c, d word) *ir.Value {
		return x.op("vshufps", a.vector, c.vector, x.imm(a.index|b.index<<2|c.index<<4|d.index<<6))
	}
	together := func(a, b word) (word, word) {
		if a.vector == b.vector {
			return a, b
		}
		both := shuffle(a, a, b, b)
		return word{both, 0}, word{both, 2}
	}
	a, b := together(w[0], w[1])
	c, d := together(w[2], w[3])
	return shuffle(a, b, c, d)
}
