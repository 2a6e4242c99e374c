package capacity

import "cmp"

// Settings are those of .NET's collector that bear on ilk's. Zero is the default of each.
type Settings struct {
	Limits
	TotalPhysicalMemory int
	HighMemoryPercent   int
	ConserveMemory      int // from 1 to 9
	NotConcurrent       bool
}

// Limits are the ways to bound the heap, laid out as the class library's GCHeapHardLimitInfo.
type Limits struct {
	Bytes, Percent int
	// ilk has one heap for all Kinds, and takes the sum.
	KindBytes, KindPercent [len(Kinds)]int
}

// Kinds are .NET's names for the heaps of small, large and pinned objects.
var Kinds = [...]string{"SOH", "LOH", "POH"}

// leastHeapBytes is what a heap may always have, unless its settings say less.
const leastHeapBytes = 20 << 20

// hardLimit follows .NET's order of precedence. It returns 0 for no limit.
func (l Limits) hardLimit(total int, contained bool) int {
	part := func(percent int) int {
		if percent >= 100 {
			return 0
		}
		return total * percent / 100
	}
	var kindBytes, kindPercent, usual int
	for kind := range l.KindBytes {
		kindBytes, kindPercent = kindBytes+l.KindBytes[kind], kindPercent+l.KindPercent[kind]
	}
	if contained {
		usual = max(part(75), leastHeapBytes)
	}
	return cmp.Or(kindBytes, part(kindPercent), l.Bytes, part(l.Percent), usual)
}

// with returns l but for those of changes that are not negative.
func (l Limits) with(changes Limits) Limits {
	change := func(limit *int, to int) {
		if to >= 0 {
			*limit = to
		}
	}
	change(&l.Bytes, changes.Bytes)
	change(&l.Percent, changes.Percent)
	for kind := range Kinds {
		change(&l.KindBytes[kind], changes.KindBytes[kind])
		change(&l.KindPercent[kind], changes.KindPercent[kind])
	}
	return l
}
