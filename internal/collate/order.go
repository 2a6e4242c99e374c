package collate

import (
	"cmp"
	"slices"

	"github.com/ilk/ilk/internal/collate/layout"
)

// An order has the weights that rules have made, and those of the root that they mention, as trees. Each primary
// weight of the root starts a list. A node's children are the weights of the next level that occur with it.
type order struct {
	primaries map[uint32]*node
	numbered  []*node // those that have placeholders
}

type node struct {
	parent, previous, next *node
	// common is the child with the weight that an element has by default. It is nil until a child is needed.
	common   *node
	level    layout.Level
	tailored bool
	weight   uint32 // if tailored, 0 until weights are assigned
}

// A placeholder has a first byte that no primary weight has, over the number of its node. Its secondary weight is the
// strongest level at which the element has a weight.
const placeholderPrimary = 0x01000000

func isPlaceholder(e layout.Element) bool { return e.Primary()&0xFF000000 == placeholderPrimary }

func (o *order) placeholder(n *node, strength layout.Level) layout.Element {
	o.numbered = append(o.numbered, n)
	return layout.Element(placeholderPrimary+len(o.numbered)-1)<<32 | layout.Element(strength)<<16
}

func strengthOf(e layout.Element) layout.Level {
	switch {
	case isPlaceholder(e):
		return layout.Level(e.Secondary())
	case e.Primary() != 0:
		return layout.Primary
	case e.Secondary() != 0:
		return layout.Secondary
	case e != 0:
		return layout.Tertiary
	}
	return layout.Identical
}

// find returns the node of an element's weight at a level.
func (o *order) find(e layout.Element, level layout.Level) *node {
	if isPlaceholder(e) {
		return o.numbered[e.Primary()-placeholderPrimary].at(level)
	}
	if level == layout.Primary {
		if o.primaries[e.Primary()] == nil {
			o.primaries[e.Primary()] = &node{level: level, weight: e.Primary()}
		}
		return o.primaries[e.Primary()]
	}
	return o.find(e, level-1).rootChild(weightAt(e&^layout.CaseBits, level))
}

// at returns n's ancestor, or its default descendant, at a level.
func (n *node) at(level layout.Level) *node {
	switch {
	case n.level == level:
		return n
	case n.level > level:
		return n.parent.at(level)
	case n.common == nil:
		n.common = &node{parent: n, level: n.level + 1, weight: n.defaultWeight()}
	}
	return n.common.at(level)
}

func (n *node) defaultWeight() uint32 {
	if n.weight == 0 && !n.tailored {
		return 0
	}
	return layout.Common
}

func (n *node) first() *node {
	for n.previous != nil {
		n = n.previous
	}
	return n
}

func (n *node) insertAfter(added *node) *node {
	added.parent, added.level, added.previous, added.next = n.parent, n.level, n, n.next
	if n.next != nil {
		n.next.previous = added
	}
	n.next = added
	return added
}

// rootChild returns the child with one of the root's weights. A new one goes after all that is tailored to a lesser one.
func (n *node) rootChild(weight uint32) *node {
	child := n.at(n.level + 1).first()
	if weight < child.weight {
		child.previous = &node{parent: n, next: child, level: child.level, weight: weight}
		return child.previous
	}
	for ; child.tailored || child.weight != weight; child = child.next {
		if child.next == nil || !child.next.tailored && child.next.weight > weight {
			return child.insertAfter(&node{weight: weight})
		}
	}
	return child
}

// before returns the node after which to insert one that is to be just before n.
func (o *order) before(n *node) *node {
	switch {
	case n.tailored:
	case n.level == layout.Primary:
		last := o.find(layout.Plain(neighbourPrimary(n.weight, -1)), layout.Primary)
		for last.next != nil {
			last = last.next
		}
		return last
	default:
		n.parent.rootChild(n.neighbourWeight(-1))
	}
	return n.previous
}

// element returns n's weight with those of its ancestors, and 0 at weaker levels.
func (n *node) element() layout.Element {
	if n.parent == nil {
		return layout.Element(n.weight) << 32
	}
	return n.parent.element() | layout.Element(n.weight)<<shiftOf(n.level)
}

func shiftOf(level layout.Level) int { return 16 * int(layout.Tertiary-level) }

func weightAt(e layout.Element, level layout.Level) uint32 {
	return uint32(uint16(e >> shiftOf(level)))
}

// neighbourWeight returns the root's secondary or tertiary weight just before (-1) or after (1) that of n, among the
// elements that agree with n at stronger levels. If there is none it returns the bound of such weights.
func (n *node) neighbourWeight(direction int) uint32 {
	const leastWeight = 0x0100
	all, shift, own := listOf[layout.Element](variantsFile), shiftOf(n.level), n.element()
	i, _ := slices.BinarySearch(all, own+layout.Element(max(direction, 0))<<shift)
	i += min(direction, 0)
	switch {
	case !n.parent.tailored && (n.parent.parent == nil || !n.parent.parent.tailored) &&
		i >= 0 && i < len(all) && all[i]>>shift>>16 == own>>shift>>16:
		return weightAt(all[i], n.level)
	case direction < 0:
		return min(leastWeight, n.parent.defaultWeight())
	case n.weight < layout.Common && n.parent.defaultWeight() != 0:
		return layout.Common
	}
	return [...][2]uint32{
		layout.Secondary: {firstAccentSecondary, 0x10000},
		layout.Tertiary:  {firstLoneTertiary, 0x4000},
	}[n.level][1-n.parent.defaultWeight()/layout.Common]
}

// neighbourPrimary returns the root's primary weight just before (-1) or after (1) one of them.
func neighbourPrimary(primary uint32, direction int) uint32 {
	const stepBits = 0x7F
	all := listOf[uint32](primariesFile)
	// The gap in question ends at i.
	i, _ := slices.BinarySearch(all, primary+uint32(max(direction, 0))*(stepBits+1))
	if step := int(all[i] & stepBits); step != 0 {
		return layout.PrimarySpace(isCompressible(primary)).Add(primary, lengthOf(primary|0x10000), direction*step)
	}
	return all[i+min(direction, 0)] &^ stepBits
}

func (o *order) assignWeights() {
	for _, n := range o.primaries {
		n.assignFrom()
	}
}

// assignFrom gives weights to the tailored nodes among n, which is not one, its later siblings, and their descendants.
func (n *node) assignFrom() {
	for ; n != nil; n = n.next {
		if !n.tailored {
			n.assignFollowers()
		}
		if n.common != nil {
			n.common.first().assignFrom()
		}
	}
}

// assignFollowers spreads the tailored nodes after n over the gap up to the root's next weight.
func (n *node) assignFollowers() {
	count := 0
	for f := n.next; f != nil && f.tailored; f = f.next {
		count++
	}
	if count == 0 {
		return
	}
	var weights []uint32
	lower := n.weight
	switch n.level {
	case layout.Primary:
		weights = weightsBetween(layout.PrimarySpace(isCompressible(lower)), lower, neighbourPrimary(lower, 1), count)
	case layout.Secondary:
		if lower == layout.Common {
			lower = lastCommonSecondary
		}
		weights = weightsBetween(shortSpace(0xFF), cmp.Or(lower, firstAccentSecondary-0x100), n.neighbourWeight(1), count)
	default:
		weights = weightsBetween(shortSpace(0x3F), cmp.Or(lower, firstLoneTertiary-0x100), n.neighbourWeight(1), count)
	}
	for _, weight := range weights {
		n = n.next
		n.weight = weight
	}
}

// resolve replaces a placeholder, once weights are assigned.
func (o *order) resolve(e layout.Element) layout.Element {
	if !isPlaceholder(e) {
		return e
	}
	n := o.numbered[e.Primary()-placeholderPrimary]
	resolved := n.element() | e&layout.CaseBits
	for level := n.level + 1; level <= layout.Tertiary; level++ {
		resolved |= layout.Element(n.defaultWeight()) << shiftOf(level)
	}
	return resolved
}
