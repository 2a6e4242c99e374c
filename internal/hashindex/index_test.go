package hashindex_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ilk/ilk/internal/hashindex"
)

func TestFindsWhatWasAddedAndNotRemoved(t *testing.T) {
	const numbers = 1000
	random := rand.New(rand.NewPCG(1, 2))
	hash := func(number int) uint32 { return -uint32(number % 300) } // they collide, and wrap around
	var index hashindex.Index
	var present [numbers + 1]bool
	for range 20 * numbers {
		number := 1 + random.IntN(numbers)
		found := index.Find(hash(number), func(other int) bool { return other == number })
		if (found == number) != present[number] {
			t.Fatalf("looking for %d, which is present: %v, gave %d", number, present[number], found)
		}
		if present[number] {
			index.Remove(hash(number), number)
		} else {
			index.Add(hash(number), number)
		}
		present[number] = !present[number]
	}
}
