package link

import "github.com/ilk/ilk/internal/native"

// rootIndex lists roots by the region that they lie in, which is how the write barrier watches them.
type rootIndex struct {
	byRegion [][]native.Addr
	place    map[native.Addr]int
}

func (x *rootIndex) add(slots ...native.Addr) {
	if x.place == nil {
		x.place = map[native.Addr]int{}
	}
	for _, slot := range slots {
		region := slot &^ (native.ChunkBytes - 1)
		i, known := x.place[region]
		if !known {
			i, x.byRegion = len(x.byRegion), append(x.byRegion, nil)
			x.place[region] = i
		}
		x.byRegion[i] = append(x.byRegion[i], slot)
	}
}

// NewRoot returns a slot that holds a reference for as long as u lives. A store to it needs the write barrier.
func (u *Unit) NewRoot() native.Addr {
	slot := u.Alloc(8, 8)
	u.AddRoot(slot)
	return slot
}

// AddRoot makes a root of a word of u's data.
func (u *Unit) AddRoot(slot native.Addr) {
	s := u.set
	s.mu.Lock()
	defer s.mu.Unlock()
	if !u.Collectible() {
		s.lastingRoots.add(slot)
		return
	}
	if u.roots = append(u.roots, slot); !u.Dead() {
		s.liveRoots.add(slot)
	}
}
