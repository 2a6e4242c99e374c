package collate

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
)

const (
	levelSeparator = 1
	// keyBatch is how many units' elements are held at once.
	keyBatch = 256
)

// Key returns the length of text's sort key, and copies as much of it as fits into out. Keys compare as their texts do.
func (c *Collator) Key(out []byte, text []uint16) int {
	s := newScratch()
	var key []byte
	if len(text) <= keyBatch && c.readLatin(s, text) {
		key, _ = c.appendPrimaries(s.key[:0], 0, s.elements[0])
	} else {
		key = c.readAny(s, text)
	}
	for _, level := range c.levels {
		key = c.appendLevel(append(key, levelSeparator), level, c.inOrder(level, s.weights[level]))
	}
	s.key = append(key, 0)
	copy(out, s.key)
	s.release()
	return len(key) + 1
}

// readAny returns the primary part of a key, and leaves in s the weights of the other levels.
func (c *Collator) readAny(s *scratch, text []uint16) []byte {
	r, key, run := reader{text: text, elements: s.elements[0]}, s.key[:0], byte(0)
	for _, level := range c.levels {
		s.weights[level] = s.weights[level][:0]
	}
	for r.position < len(text) {
		r.elements = r.elements[:0]
		c.read(&r, keyBatch)
		key, run = c.appendPrimaries(key, run, r.elements)
		for _, level := range c.levels {
			s.weights[level] = c.appendWeights(s.weights[level], level, r.elements)
		}
	}
	s.elements[0] = r.elements
	return key
}

// appendPrimaries writes the first byte of a run of compressible weights once, and returns that of a run that is still
// open. A byte that no weight has in second place ends a run, and says whether what follows is less or greater.
func (c *Collator) appendPrimaries(key []byte, run byte, elements []placed) ([]byte, byte) {
	const lessFollows, greaterFollows = 3, 0xFF
	for _, e := range elements {
		if e.Primary() == 0 {
			continue
		}
		primary, compressible := c.reorder(e.Primary()), isCompressible(e.Primary())
		first := byte(primary >> 24)
		if !compressible || first != run {
			switch {
			case run == 0 || primary == separatorPrimary:
			case first < run:
				key = append(key, lessFollows)
			default:
				key = append(key, greaterFollows)
			}
			key, run = append(key, first), 0
			if compressible {
				run = first
			}
		}
		rest := primary << 8
		key = binary.BigEndian.AppendUint32(key, rest)[:len(key)+4-bits.TrailingZeros32(rest)/8]
	}
	return key, run
}

// A runCode writes runs of the common weight of a level as one byte. That counts up from low if a lesser weight or
// the end follows, and else down from high.
type runCode struct {
	common            uint16
	low, middle, high byte
	longest           int // the run that middle stands for
}

func (c *Collator) appendLevel(key []byte, level level, weights []uint16) []byte {
	code := runCode{layout.Common, 0x05, 0x25, 0x45, 0x21}
	switch {
	case level == cases:
		return c.appendCases(key, weights)
	case level == accents:
	case !c.caseLeadsVariants():
		code = runCode{layout.Common, 0x05, 0x65, 0xC5, 0x61}
	case c.has(upperFirst):
		code = runCode{0x8500, 0x85, 0xA5, 0xC5, 0x21}
	}
	return code.append(key, weights)
}

func (code runCode) append(key []byte, weights []uint16) []byte {
	run := 0
	for _, weight := range weights {
		if weight == code.common {
			run++
			continue
		}
		key, run = append(code.appendRun(key, run, weight), byte(weight>>8)), 0
		if byte(weight) != 0 {
			key = append(key, byte(weight))
		}
	}
	return code.appendRun(key, run, 0)
}

func (code runCode) appendRun(key []byte, run int, next uint16) []byte {
	for ; run > code.longest; run -= code.longest {
		key = append(key, code.middle)
	}
	switch {
	case run == 0:
		return key
	case next < code.common:
		return append(key, code.low+byte(run-1))
	}
	return append(key, code.high-byte(run-1))
}

// appendCases writes two weights to a byte.
func (c *Collator) appendCases(key []byte, weights []uint16) []byte {
	start := len(key)
	switch {
	case c.has(upperFirst):
		key = runCode{lowerCaseLast, 3, 3, 15, 13}.append(key, weights)
	case slices.ContainsFunc(weights, func(w uint16) bool { return w != lowerCaseFirst }):
		key = runCode{lowerCaseFirst, 1, 7, 13, 7}.append(key, weights)
	}
	halves := append(key[start:], 0)
	for i := range len(halves) / 2 {
		key[start+i] = halves[2*i]<<4 | halves[2*i+1]
	}
	return key[:start+len(halves)/2]
}
