package collate

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
)

// shortSpace returns the space of secondary or tertiary weights.
func shortSpace(maxByte int) layout.Space {
	return layout.Space{Shortest: 3, Min: [4]int{2: 2, 3: 2}, Max: [4]int{2: maxByte, 3: maxByte}}
}

// A run is a number of consecutive weights of one length.
type run struct {
	first         uint32
	length, count int
}

func lengthOf(weight uint32) int { return 4 - bits.TrailingZeros32(weight)/8 }

func truncate(weight uint32, length int) uint32 { return weight &^ (1<<(32-8*length) - 1) }

func lastByte(weight uint32, length int) int { return int(weight >> (32 - 8*length) & 0xFF) }

// weightsBetween returns n ascending weights between two others, of which none starts with another. They are as short
// as can be, and are the ones that ICU picks.
func weightsBetween(space layout.Space, lower, upper uint32, n int) []uint32 {
	runs := freeRuns(space, lower, upper)
	var chosen []run
	for {
		shortest, count := 0, 0 // how many runs have the least length, and how many weights
		for ; shortest < len(runs) && runs[shortest].length == runs[0].length; shortest++ {
			count += runs[shortest].count
		}
		chosen = takeAsTheyAre(runs, n)
		if chosen == nil && n <= count*space.Radix(runs[0].length+1) {
			chosen = lengthenSome(space, run{slices.MinFunc(runs[:shortest], byFirst).first, runs[0].length, count}, n)
		}
		if chosen != nil {
			break
		}
		for i := range shortest {
			runs[i] = runs[i].lengthened(space)
		}
	}
	weights := make([]uint32, 0, n)
	for _, r := range chosen {
		for i := 0; i < r.count && len(weights) < n; i++ {
			weights = append(weights, space.Add(r.first, r.length, i))
		}
	}
	return weights
}

func byFirst(a, b run) int { return cmp.Compare(a.first, b.first) }

// freeRuns lists the weights between two others, the shortest first.
func freeRuns(space layout.Space, lower, upper uint32) (runs []run) {
	for length := space.Shortest; length <= 4; length++ {
		one, low, high := uint32(1)<<(32-8*length), truncate(lower, length), truncate(upper, length)
		above := run{low + one, length, space.Max[length-1] - lastByte(low, length)}
		below := run{truncate(high, length-1) + uint32(space.Min[length-1])*one, length, lastByte(high, length) - space.Min[length-1]}
		switch {
		case length == space.Shortest || truncate(lower, length-1) == truncate(upper, length-1):
			above.count, below.count = int(high/one)-int(low/one)-1, 0
		case length > lengthOf(lower):
			above.count = 0
		case len(runs) == 0 && above.count > 0 && below.count > 0 && space.Add(above.first, length, above.count) == below.first:
			above.count, below.count = above.count+below.count, 0
		}
		runs = slices.DeleteFunc(append(runs, below, above), func(r run) bool { return r.count <= 0 })
	}
	return runs
}

// takeAsTheyAre returns n weights from the runs of the two least lengths, or nil if those have too few.
func takeAsTheyAre(runs []run, n int) []run {
	for i := 0; i < len(runs) && runs[i].length <= runs[0].length+1; i++ {
		if n <= runs[i].count {
			if runs[i].length > runs[0].length {
				runs[i].count = n
			}
			slices.SortFunc(runs[:i+1], byFirst)
			return runs[:i+1]
		}
		n -= runs[i].count
	}
	return nil
}

// lengthenSome adds a byte to as few of r's last weights as makes n in all.
func lengthenSome(space layout.Space, r run, n int) []run {
	gain := space.Radix(r.length+1) - 1
	longer := max((n-r.count+gain-1)/gain, 1)
	r.count -= longer
	return []run{r, run{space.Add(r.first, r.length, r.count), r.length, longer}.lengthened(space)}
}

func (r run) lengthened(space layout.Space) run {
	return run{r.first | uint32(space.Min[r.length])<<(24-8*r.length), r.length + 1, r.count * space.Radix(r.length+1)}
}
