package heap

import (
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
)

const (
	// forwarded tags an object's new address, stored over its method table.
	forwarded = 1
	// minOldGapBytes is the least space among old objects that is worth promoting into.
	minOldGapBytes = 128
	// A worker looks up from its stack after so many objects.
	objectsPerLook = 256

	// Short objects are all copied as if they had the same size, which saves a
	// branch on it. The excess lands in free space.
	shortObjectBytes = 64
)

type shortObject [shortObjectBytes / 16][16]byte

// A copier is one worker of a young collection. It copies depth first, which
// keeps an object near the ones it refers to.
type copier struct {
	*scavenge
	stack   []native.Addr
	to      [2]cursor      // for objects that become old, and for fresh ones
	from    [2]native.Addr // where the run that ends at each began
	gaps    gapList
	filled  []cursor // the runs of copies
	objects int      // copied
	scanned int      // bytes, in dirty cards
	root    abi.Object
	touched native.Addr
	_       [64]byte // keeps workers off each other's cache lines
}

// work returns what the copier has done, as a number of small objects.
func (c *copier) work() int { return c.objects + c.scanned/bytesPerWork }

func (c *copier) keep(objects []abi.Object) {
	for _, o := range objects {
		c.root = o
		c.drain(append(c.stack, native.AddrOf(&c.root)))
	}
}

// trace drains some slots that other workers may have too.
func (c *copier) trace(slots []native.Addr) { c.drain(append(c.stack, slots...)) }

// scanCards traces from the old slots that may refer to young objects.
func (c *copier) scanCards(runs []cursor) {
	stack := c.stack
	for _, run := range runs {
		c.scanned += run.bytes()
		stack = c.pushRange(stack, condemned, run)
		if len(stack) > objectsPerLook {
			c.drain(c.touch(stack))
			stack = c.stack
		}
	}
	c.drain(c.touch(c.share(stack)))
}

// touch starts the loads of objects that lie far apart, so that their cache misses overlap.
func (c *copier) touch(stack []native.Addr) []native.Addr {
	sum := c.touched
	for _, slot := range stack[max(len(stack)-2*objectsPerLook, 0):] {
		sum += slot.Load().Load()
	}
	c.touched = sum
	return stack
}

// drain copies all that the stacked slots reach, and updates the slots.
func (c *copier) drain(stack []native.Addr) {
	for len(stack) > 0 {
		slot := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		o := slot.Load()
		traits := *traitsOf(o)
		if traits&condemned == 0 {
			continue
		}
		word := o.Load()
		moved := word - forwarded
		if word&forwarded == 0 {
			table := native.At[abi.MethodTable](word)
			size, to := native.Addr(table.BaseSize), &c.to[traits/fresh]
			moved = to.next
			short := size <= shortObjectBytes && hasSimpleRefs(table) &&
				moved+shortObjectBytes <= to.limit && o%regionBytes <= regionBytes-shortObjectBytes
			if short {
				to.next += size
				dst, src := native.At[shortObject](moved-abi.HeaderBytes), native.At[shortObject](o-abi.HeaderBytes)
				dst[0] = src[0]
				dst[1] = src[1]
				dst[2] = src[2]
				dst[3] = src[3]
			} else {
				moved = c.copyAny(o, table, int(traits/fresh))
			}
			if !c.shared {
				o.Store(moved | forwarded)
				c.starts.set(moved)
			} else if !atomic.CompareAndSwapUintptr(native.At[uintptr](o), uintptr(word), uintptr(moved|forwarded)) {
				to.next, stack = moved, append(stack, slot)
				continue
			}
			if short {
				// This is pushWords, which the compiler will not inline.
				field := moved + native.Addr(table.RefWords)*wordBytes
				for refs := table.RefBits << (-table.RefWords % 64); refs != 0; refs <<= 1 {
					if field -= wordBytes; int64(refs) < 0 && isCondemned(field.Load()) {
						stack = append(stack, field)
					}
				}
			} else if table.Flags&abi.FlagHasRefs != 0 {
				stack = pushSlots(stack, condemned, moved, table, everywhere)
			}
			if c.objects++; c.objects%objectsPerLook == 0 {
				stack = c.share(stack)
			}
		}
		slot.Store(moved)
		if !hasTrait(moved, native.Old) && hasTrait(slot, native.Carded) {
			c.youngCards.mark(slot)
		}
	}
	c.stack = stack
}

// share gives work to the others, having first recruited them if it is time.
func (c *copier) share(stack []native.Addr) []native.Addr {
	if !c.recruited && c.work()-c.workBefore >= c.workToShare() {
		c.recruit()
	}
	if c.crew.hungry.Load() && len(stack) > 1 {
		kept, given := spare(stack)
		c.crew.add(func(other *copier) { other.trace(given) })
		return kept
	}
	return stack
}

func (c *copier) copyAny(o abi.Object, table *abi.MethodTable, which int) abi.Object {
	size, to := sizeWith(o, table), &c.to[which]
	if !to.fits(size) {
		c.endRun(which)
		*to = c.room(which, size)
		c.from[which] = to.next
	}
	moved := to.next
	to.next = moved.Add(size)
	moveObject(moved, o, size)
	return moved
}

func (c *copier) endRun(which int) {
	to := c.to[which]
	if to.next > c.from[which] {
		c.filled = append(c.filled, cursor{c.from[which], to.next})
	}
	if to.next != 0 && hasTrait(to.limit-1, native.Old) {
		c.gaps.add(to, minOldGapBytes)
	}
	c.to[which], c.from[which] = cursor{}, 0
}

// room returns space for a copy. needsBlocking has made sure that there is some.
func (c *copier) room(which, size int) cursor {
	if which == 1 && c.survivorRoom.Load() > 0 && c.survivorRoom.Add(-1) >= 0 {
		c.spaceLock.Lock()
		defer c.spaceLock.Unlock()
		base := c.takeRegions(1, SurvivorSpace)
		c.young = append(c.young, base)
		return wholeRegion(base)
	}
	if gap, ok := c.gaps.take(size); ok {
		return gap
	}
	c.spaceLock.Lock()
	defer c.spaceLock.Unlock()
	for c.oldGaps.lend(&c.gaps, size) {
		if gap, ok := c.gaps.take(size); ok {
			return gap
		}
	}
	return wholeRegion(c.takeRegions(1, OldSpace))
}

// recordCopies fills in the table of starts, which workers leave alone while others scan cards.
func (c *copier) recordCopies() {
	for _, run := range c.filled {
		var set uint64
		card := run.next &^ (cardBytes - 1)
		for o := run.next; o < run.limit; o = o.Add(abi.SizeOf(o)) {
			if o-card >= cardBytes {
				c.starts.add(card, set, card < run.next)
				card, set = o&^(cardBytes-1), 0
			}
			set |= 1 << wordInCard(o)
		}
		c.starts.add(card, set, true)
	}
}
