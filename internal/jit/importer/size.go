package importer

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/types"
)

// The largest method that moves up from the baseline tier.
const (
	maxTieredBytes  = 100_000
	maxTieredLocals = 2000
	// maxTieredExtent bounds its locals and its depth of loops, times its branches and calls.
	// Liveness, stack maps, frame states and dominance frontiers can each grow with that product.
	maxTieredExtent = 1_000_000
)

// TooLarge reports whether optimizing body could take time out of proportion to its size.
func TooLarge(body *types.Body) bool {
	code, locals := body.Code, len(body.Locals)
	if len(code) > maxTieredBytes || locals > maxTieredLocals {
		return true
	}
	if (locals+len(code)/2)*len(code)/2 <= maxTieredExtent {
		return false
	}
	places, loopEnds := 0, make([]int32, len(code))
	for in := range instructions(code) {
		switch {
		case in.Op == cil.Switch:
			places += int(in.Arg)
		case in.Op.Operand().IsBranch():
			if places++; in.Target() <= in.Offset && in.Target() >= 0 {
				loopEnds[in.Target()] = int32(in.Offset)
			}
		case in.Op.Flow() == cil.FlowCall || in.Op == cil.Newarr || in.Op == cil.Box:
			places++
		}
	}
	return (locals+deepestLoop(loopEnds))*places > maxTieredExtent
}

// deepestLoop returns the most loops that any offset lies in, given where the one that starts at each ends, or 0.
func deepestLoop(loopEnds []int32) (deepest int) {
	depth, ending := 0, make([]int32, len(loopEnds))
	for offset, end := range loopEnds {
		if end != 0 {
			depth++
			ending[end]++
		}
		deepest, depth = max(deepest, depth), depth-int(ending[offset])
	}
	return deepest
}
