package corelib

import "testing"

func TestPressureCallsForCollections(t *testing.T) {
	const mib, steps = 1 << 20, 1000
	for name, test := range map[string]struct {
		added, live         int64
		disposed, finalized bool
		least, most         int
	}{
		"small blocks that are disposed of": {added: 8 * mib, live: 32 * mib, disposed: true},
		"large blocks that are disposed of": {added: 500 * mib, disposed: true, least: 1, most: 1},
		"blocks that only finalizers free":  {added: mib, live: 20 * mib, finalized: true, least: steps / 12, most: steps / 10},
		"blocks that are all kept":          {added: mib, least: 10, most: 30},
	} {
		p, fulls := &pressure{gauge: new(gauge)}, 0
		for range steps {
			p.bytes.Add(test.added)
			due := p.isDue(test.added, test.live, fulls)
			if due {
				fulls++
			}
			if test.disposed || test.finalized && due {
				p.bytes.Store(0)
				p.floor.Store(0)
			}
		}
		if fulls < test.least || fulls > test.most {
			t.Errorf("%s: %d collections, want %d to %d", name, fulls, test.least, test.most)
		}
	}
}
