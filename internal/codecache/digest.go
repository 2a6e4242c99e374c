package codecache

import (
	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
)

// digestOf hashes an image's metadata and IL. That leaves out most of a precompiled one.
// A file that has been cut since it was mapped gets another digest than it had.
func digestOf(img *metadata.Image) uint64 {
	const worthAThread = 1 << 20
	if !img.ReadyToRun {
		return hashMapped(func() []byte { return img.Data })
	}
	code := make(chan uint64, 1)
	hashCode := func() { code <- hashMapped(func() []byte { return methodBodies(img) }) }
	if len(img.Metadata) > worthAThread {
		go hashCode()
	} else {
		hashCode()
	}
	return hashMapped(func() []byte { return img.Metadata }) ^ <-code
}

func hashMapped(part func() []byte) (sum uint64) {
	surviveTruncation(func() { sum = xxhash.Sum64(part()) })
	return sum
}

// methodBodies returns the part of a precompiled image that holds the IL, or in doubt the whole.
func methodBodies(img *metadata.Image) (bodies []byte) {
	const headerBytes, clauseBytes = 12 + 8, 24 // at most, with the padding and the header of the clauses
	bodies = img.Data
	var damaged error
	defer metadata.Catch(&damaged)
	first, last := img.BodyRange()
	if last == 0 {
		return nil
	}
	body, err := cil.ParseBody(img.DataAt(last))
	if all := img.DataAt(first); err == nil && int(last-first) < len(all) {
		return all[:min(int(last-first)+headerBytes+len(body.Code)+clauseBytes*len(body.Clauses), len(all))]
	}
	return bodies
}
