// Package hashindex finds numbered things by their hashes. It holds no pointers, so Go's collector
// never reads it, and growing it touches none of the things.
package hashindex

// An Index maps hashes to numbers above zero. Its zero value is empty. It is not for concurrent use.
type Index struct {
	slots []slot // at most three quarters full
	count int
}

type slot struct{ hash, number uint32 }

// Find returns a number with that hash which matches, or 0.
func (x *Index) Find(hash uint32, matches func(number int) bool) int {
	if x.count == 0 {
		return 0
	}
	for i := x.home(hash); x.slots[i].number != 0; i = x.after(i) {
		if s := x.slots[i]; s.hash == hash && matches(int(s.number)) {
			return int(s.number)
		}
	}
	return 0
}

// Add enters a number.
func (x *Index) Add(hash uint32, number int) {
	const leastSlots = 256
	if 4*x.count >= 3*len(x.slots) {
		old := x.slots
		x.slots = make([]slot, max(2*len(old), leastSlots))
		for _, s := range old {
			if s.number != 0 {
				x.place(s)
			}
		}
	}
	x.count++
	x.place(slot{hash, uint32(number)})
}

// Remove undoes an Add.
func (x *Index) Remove(hash uint32, number int) {
	i := x.home(hash)
	for x.slots[i].number != uint32(number) {
		i = x.after(i)
	}
	x.count--
	x.slots[i] = slot{}
	// Those that follow may have been passed over that slot.
	for i = x.after(i); x.slots[i].number != 0; i = x.after(i) {
		s := x.slots[i]
		x.slots[i] = slot{}
		x.place(s)
	}
}

func (x *Index) place(s slot) {
	i := x.home(s.hash)
	for x.slots[i].number != 0 {
		i = x.after(i)
	}
	x.slots[i] = s
}

func (x *Index) home(hash uint32) int { return int(hash) & (len(x.slots) - 1) }
func (x *Index) after(i int) int      { return (i + 1) & (len(x.slots) - 1) }
