package importer

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
)

// Speculation says how far optimized code may trust the profiles.
type Speculation uint8

// The degrees of speculation.
const (
	// Cautious code has every path, the unseen ones out of line.
	Cautious Speculation = iota
	// Bold code has a Trap in place of each path that was never seen.
	Bold
	// Reckless code also has Traps on paths that were seen. It tests deoptimization.
	Reckless
)

const (
	// enoughRuns is how often an instruction must have run before what it has
	// not done counts as something that it does not do.
	enoughRuns = 100
	// enoughCalls is likewise for a method, to trust that one of its loops has no other way out.
	enoughCalls = 50
	// maxTrapValues bounds what the runtime must put below the frame at a trap.
	maxTrapValues = 100
	// loopTurns is how often a loop is taken to run, for want of counts.
	loopTurns = 8
	// sequelWeight is the share of calls given to what follows a loop that is
	// still running: too much to be rare, too little to be common.
	sequelWeight = 0.25
)

// The reasons for traps.
const (
	ReasonBranch = "branch never taken"
	ReasonLoop   = "loop not reached yet"
	ReasonSwitch = "case never taken"
	ReasonClass  = "class never seen"
	ReasonTarget = "delegate target never seen"
)

// counts returns what the current instruction has been seen to do, or nil.
func (im *framer) counts() *profile.Site {
	if !im.opts.Optimize || im.current == nil {
		return nil
	}
	return im.profile.Site(im.next)
}

// weigh settles how often b runs for each call of the method being compiled.
func (im *framer) weigh(b *ilBlock) {
	switch runs := im.profile.Site(b.end).Total(); {
	case runs != 0:
		b.weight = im.perCount * float32(runs)
	case b.loopHead:
		b.weight *= loopTurns
	}
	b.block.Weight = b.weight
}

// isUnseen reports whether an outcome with the given count, of total, can be left out.
func (im *framer) isUnseen(s *profile.Site, count, total int) bool {
	if im.speculating && im.opts.Speculation == Reckless && s != nil && !s.Refuted() {
		return count == 0 || (im.method.ID+im.next+count)%3 == 0
	}
	return count == 0 && total >= enoughRuns && !s.Refuted()
}

// trap makes a block that leaves the code and goes on at an IL offset with the
// present stack. It returns nil where that cannot be done.
func (im *framer) trap(from *ir.Block, next int, s *profile.Site, reason string) *ir.Block {
	if !im.speculating || !im.resumable() {
		return nil
	}
	state := im.capture(next)
	if len(state.Args) > maxTrapValues {
		return nil
	}
	point := state.Frame().Resume.(*Point)
	point.Reason, point.bet = reason, s
	resume, b := im.block, im.f.NewBlock(from.Region)
	b.Cold, b.Weight = true, 0
	im.enter(b)
	b.Append(state)
	b.Append(im.newValue(ir.Trap, abi.Void, state))
	im.block = resume
	return b
}

// setOdds tells the layout how likely a Branch is to hold.
func setOdds(branch *ir.Value, count, total int) {
	if total > 0 {
		branch.Int = min(max(int64(count)*ir.Certain/int64(total), 1), ir.Certain-1)
	}
}

// linkBranch gives a block that ends in a Branch its two edges.
func (im *framer) linkBranch(from *ir.Block, taken, other int) {
	s := im.counts()
	counts := [...]int{s.Count(1), s.Count(0)}
	total := counts[0] + counts[1]
	setOdds(from.Last(), counts[0], total)
	for i, index := range [...]int{taken, other} {
		to := &im.blocks[index]
		running := counts[i] == 0 && total != 0 && im.mayEndFirstLoop(to.start)
		unseen := !running && im.isUnseen(s, counts[i], total)
		var trap *ir.Block
		if unseen {
			trap = im.trap(from, to.start, s, ReasonBranch)
		} else if s != nil && !s.Refuted() && counts[i] == 0 && (to.loopHead && !running || total == 0 && im.current.inLoop) {
			// Without counts the loop would be compiled badly, and for good.
			trap = im.trap(from, to.start, s, ReasonLoop)
		}
		if trap != nil {
			from.Link(trap)
		} else if running {
			im.linkWeighted(from, index, sequelWeight*im.perCount*float32(im.profile.Site(profile.Entry).Total()), false)
		} else {
			im.linkCounted(from, index, counts[i], total, 2, unseen)
		}
	}
}

// Expected reports whether the point is a trap that a program's ordinary progress reaches.
func (p *Point) Expected() bool { return p.Reason == ReasonLoop }

// mayEndFirstLoop reports whether an edge leaves a loop of a method that has
// had few calls. The counts may then just come from a loop that is still running.
func (im *framer) mayEndFirstLoop(target int) bool {
	if !im.current.inLoop || im.profile.Site(profile.Entry).Total() >= enoughCalls {
		return false
	}
	for head, at := range im.marks[:im.current.start+1] {
		if loop := (span{head, int(at.loopEnd)}); loop.has(im.current.start) && !loop.has(target) {
			return true
		}
	}
	return false
}

// linkSwitch gives a block that ends in a Switch its edges. The unseen ones
// share a trap, which runs the switch again on its operand.
func (im *framer) linkSwitch(from *ir.Block, operand *ir.Value, targets []int) {
	s := im.counts()
	total := s.Total()
	var trap *ir.Block
	for i, index := range targets {
		count := s.Count(i)
		unseen := im.isUnseen(s, count, total) && !im.mayEndFirstLoop(im.blocks[index].start)
		if unseen && trap == nil {
			im.pushValue(operand)
			trap = im.trap(from, int(im.pos.ILOffset), s, ReasonSwitch)
			im.pop()
		}
		if unseen && trap != nil {
			from.Link(trap)
		} else {
			im.linkCounted(from, index, count, total, len(targets), unseen)
		}
	}
}

// linkCounted is link for one of n edges.
func (im *framer) linkCounted(from *ir.Block, index, count, total, n int, unseen bool) {
	weight := from.Weight / float32(n)
	if total != 0 {
		weight = im.perCount * float32(count)
	}
	im.linkWeighted(from, index, weight, unseen && count == 0)
}
