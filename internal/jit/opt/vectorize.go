package opt

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt/lanes"
)

const (
	// maxVectorCost is the largest loop that is looked at.
	maxVectorCost = 400
	// vectorBudget bounds the loops that a method has vectorized times its values, since each takes a walk over all.
	vectorBudget = 400_000
	// A loop that was seen to take fewer turns than these does not repay the tests before it.
	minVectorTurns = 12
)

// vectorizeLoops puts before an innermost loop one that does several of its turns at once.
// The loop itself stays, and goes on from wherever that one stops. So it takes the turns
// that are left over, all of them if a test at the start fails, and any that would throw or leave early.
func (o *Optimizer) vectorizeLoops() (changed bool) {
	if o.opts.Lower == nil {
		return false
	}
	headers, changed := o.innermostLoops()
	separated := false
	for _, header := range headers[:min(len(headers), vectorBudget/o.f.NumValues())] {
		separated = o.separateDetours(header) || separated
	}
	if separated {
		o.fold()
		o.sweep()
		headers, _ = o.innermostLoops()
	}
	changed = changed || separated
	budget := vectorBudget
	var refused []*vectorPlan
	for _, header := range headers {
		p := planVectors(o.view(o.loopNest().Of(header)), nil)
		if budget < o.f.NumValues() {
			p.refuse("its method is too large")
		}
		if p.refusal != "" {
			refused = append(refused, p)
			continue
		}
		budget -= o.f.NumValues()
		o.f.VectorLoops = append(o.f.VectorLoops, ir.VectorLoop{Pos: p.pos, Turns: p.layout.Turns})
		o.buildVectorLoop(p)
		o.sweep() // the next plan must meet no Alias
		changed = true
	}
	o.explainRefusals(refused)
	return changed
}

// explainRefusals speaks once of each loop in the source. Code that takes over a frame may have
// a second, smaller one with the same test: the turns of an outer loop on which the inner takes none.
func (o *Optimizer) explainRefusals(refused []*vectorPlan) {
	largest := map[ir.Pos]*vectorPlan{}
	for _, p := range refused {
		if other := largest[p.pos]; other == nil || p.cost > other.cost {
			largest[p.pos] = p
		}
	}
	for _, l := range o.f.VectorLoops {
		delete(largest, l.Pos)
	}
	for _, p := range refused {
		if largest[p.pos] == p {
			o.f.Remark(codeinfo.NotVectorized, p.pos, p.refusal)
		}
	}
}

// innermostLoops returns the headers of those that are hot, and leaves each one way in.
func (o *Optimizer) innermostLoops() (headers []*ir.Block, changed bool) {
	for _, loop := range o.loopNest().All {
		if loop.Height == 0 && isHot(loop.Header) {
			headers = append(headers, loop.Header)
		}
	}
	g := o.dominators()
	for _, header := range headers {
		if entries := entriesOf(g, header); len(entries) > 1 {
			o.addPreheader(header, entries)
			changed = true
		}
	}
	if changed {
		o.graphChanged()
	}
	return headers, changed
}

// position returns that of the loop's own test.
func (l *loopView) position() ir.Pos {
	for _, b := range slices.Backward(l.Blocks) {
		if l.runsEveryTurn(b) && slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return isHot(succ) && !l.nest.Contains(l.Loop, succ) }) {
			return b.Last().Pos
		}
	}
	return l.last.Last().Pos
}

// A vectorPlan is what is known of a loop that may be vectorized. Making one changes nothing.
type vectorPlan struct {
	motions
	pos     ir.Pos // of its test
	cost    int
	refusal string // why it will not be, as a clause

	// blocks has those that the vector loop stands for, in order. Any other is a way out.
	blocks []*ir.Block
	// preamble has what is done once before the vector loop, in order.
	preamble []premise
	// kept has the linear values that the preamble keeps from wrapping.
	kept []*ir.Value
	// decisions has the conditions that may differ between turns, or that choose between two paths.
	decisions []decision
	streams   []*stream
	cells     []cell
	// scattered has the loads that are no part of a stream: those from one place, and gathers.
	scattered []*ir.Value
	// stops has, in order, the masks of the turns that must be left to the loop itself, and the gathers between them.
	stops      []*lanes.Node
	reductions []reduction
	// previous has the variables that only keep something of one turn for the next.
	previous []*lanes.Node

	turn     turnGraph
	layout   lanes.Emitter
	overlaps []overlap
}

// A premise is an operation that is done once, or else a condition that must hold on every turn.
type premise struct {
	v *ir.Value
	condition
}

// A condition is x cond y.
type condition struct {
	cond ir.Cond
	x, y *ir.Value
}

// A decision is a Check or a Branch.
type decision struct {
	*ir.Value
	leaves bool
}

type reduction struct {
	*lanes.Reduction
	variable *ir.Value // a phi, or the load of a cell
}

func (p *vectorPlan) refuse(reason string) {
	if p.refusal == "" {
		p.refusal = reason
	}
}

// planVectors may be given detours. The plan then only tells what would come of the loop without them.
func planVectors(l loopView, detours []*ir.Block) *vectorPlan {
	p := &vectorPlan{motions: motions{simpleLoop: newSimpleLoop(l), detours: detours}, pos: l.position()}
	p.turn = turnGraph{vectorPlan: p, made: map[*ir.Value]*lanes.Node{}, fresh: map[*ir.Value]bool{}}
	for _, step := range []func(){p.findBlocks, p.findCells, p.scan, p.findReductions, p.checkAccesses, p.chooseLanes, p.checkOrder, p.checkGain} {
		step()
		if p.refusal != "" {
			break
		}
	}
	return p
}

// findBlocks leaves out the blocks that rarely run.
func (p *vectorPlan) findBlocks() {
	for _, b := range p.Blocks {
		if b == p.Header || isHot(b) && !slices.Contains(p.detours, b) && slices.ContainsFunc(b.Preds, p.covers) {
			p.blocks = append(p.blocks, b)
			p.cost += copyCost(b)
			if p.cost > maxVectorCost {
				p.refuse("it is too large")
				return
			}
		}
	}
	for _, b := range p.blocks {
		for _, v := range b.Values {
			p.refuse(obstacle(v))
		}
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool {
			return succ != p.Header && p.covers(succ) && p.graph.Index(succ) <= p.graph.Index(b)
		}) {
			p.refuse("it holds another loop, which has several ways in")
		}
	}
	if len(p.Header.Preds) != 2 || !p.covers(p.last) {
		p.refuse("its turns end in several places")
	}
}

func (p *vectorPlan) covers(b *ir.Block) bool { return slices.Contains(p.blocks, b) }

// obstacle says why no loop that holds v can be vectorized, or is empty.
func obstacle(v *ir.Value) string {
	switch {
	case v.Op == ir.Call:
		return "it calls a method"
	case v.Op == ir.New || v.Op == ir.NewArray || v.Op == ir.StackAlloc:
		return "it allocates"
	case v.Op == ir.InitType:
		return "it may run a static constructor"
	case v.Op == ir.Switch:
		return "it has a switch"
	case v.Op == ir.Move || v.Op == ir.Zero:
		return "it copies a large struct"
	case v.Op == ir.Barrier || v.Op == ir.Store && v.Mem.IsTraced():
		return "it stores references"
	case v.Type.IsVector() || v.Mem.IsVector() || v.Op == ir.Machine || v.Op == ir.Access || v.Op == ir.Hint:
		return "it already uses vectors or hardware intrinsics"
	case invalidatesAll(v):
		return "it has a volatile or interlocked operation"
	}
	return ""
}

// scan sorts the loop's effects.
func (p *vectorPlan) scan() {
	for _, b := range p.blocks {
		for _, v := range b.Values {
			switch plain, _ := v.Op.Unchecked(); {
			case p.refusal != "":
				return
			case v.Op == ir.Load || v.Op == ir.Store:
				p.noteAccess(v)
			case v.Op == ir.Check:
				p.noteTest(v, v.Cond)
			case v.Op == ir.Branch:
				p.noteBranch(v)
			case v.Op == ir.NullCheck && (p.isUniform(v.Args[0]) || p.isLinear(v.Args[0]) && isElement(v)):
				p.preamble = append(p.preamble, premise{v: v})
			case plain != v.Op:
				p.stopAt(b, p.turn.overflows(v))
			case v.Op.Is(ir.Guarded) && p.isUniform(v) && v.Args[1].Op != ir.Const && p.isSpeculative(v):
				p.refuse("it divides under a condition")
			case v.Op == ir.KeepAlive && p.isUniform(v.Args[0]), v.Op == ir.Poll, v.Op == ir.Jump:
			case v.HasEffect():
				p.refuse("it works on references")
			}
		}
	}
	if !slices.ContainsFunc(p.preamble, func(s premise) bool { return s.v != nil && s.x != nil && !p.isUniform(s.x) }) {
		p.refuse("its turns cannot be counted before it starts")
	}
}

func (p *vectorPlan) noteBranch(v *ir.Value) {
	switch succs := v.Block.Succs; {
	case p.covers(succs[0]) && p.covers(succs[1]):
		p.decisions = append(p.decisions, decision{v, false})
	case p.covers(succs[0]):
		p.noteTest(v, v.Cond)
	case p.covers(succs[1]):
		p.noteTest(v, v.Cond.Negated(v.Args[0].Type))
	default:
		p.refuse("it has rare paths that cannot be told from the usual ones")
	}
}

// noteTest takes a Check or a Branch after which the loop goes on only if stays holds.
func (p *vectorPlan) noteTest(v *ir.Value, stays ir.Cond) {
	c := condition{stays, v.Args[0], v.Args[1]}
	if p.isUniform(c.x) {
		c = condition{stays.Swapped(), c.y, c.x}
	}
	switch {
	case p.isUniform(c.x) || p.isUniform(c.y) && p.bounds(c):
		p.keepFromWrapping(c.x)
		p.preamble = append(p.preamble, premise{v, c})
	case v.Op == ir.Branch && (p.isLinear(c.x) || p.isLinear(c.y)):
		p.refuse("its turns cannot be counted before it starts")
	default:
		p.decisions = append(p.decisions, decision{v, true})
		p.stopAt(v.Block, p.turn.Not(p.turn.Compare(c.cond, p.turn.node(c.x), p.turn.node(c.y))))
	}
}

// bounds reports whether the turns for which a condition holds can be worked out from the first.
func (p *vectorPlan) bounds(c condition) bool {
	step, ok := p.step(c.x)
	order := c.cond &^ ir.Unsigned
	return ok && isNumber(c.x) && isNumber(c.y) && step != 0 &&
		(order&^ir.Equal == ir.Less || order&^ir.Equal == ir.Greater || order == ir.NotEqual && (step == 1 || step == -1))
}

// keepFromWrapping lets the linear value v be linear in 64 bits, by requiring that what it extends is not negative.
func (p *vectorPlan) keepFromWrapping(v *ir.Value) {
	if v.Op == ir.Phi || p.isUniform(v) || slices.Contains(p.kept, v) {
		return
	}
	p.kept = append(p.kept, v)
	for _, a := range v.Args {
		p.keepFromWrapping(a)
	}
	if v.Op != ir.Extend && v.Op != ir.ExtendU || keepsValue(v) && p.runsEveryTurn(v.Block) {
		return
	}
	isChecked := func(s premise) bool {
		return s.x == v.Args[0] && (s.v == nil || s.v.Op == ir.Check && s.cond == ir.Below && abi.Failure(s.v.Int) == abi.FailIndex)
	}
	if !slices.ContainsFunc(p.preamble, isChecked) {
		p.preamble = append(p.preamble, premise{condition: condition{cond: ir.GreaterEqual, x: v.Args[0]}})
	}
}

// stopAt leaves to the loop itself any turn that reaches b where a mask is set.
func (p *vectorPlan) stopAt(b *ir.Block, mask *lanes.Node) {
	if mask = p.turn.reaching([]*ir.Block{b}, mask); !mask.IsConst(0) {
		p.stops = append(p.stops, mask)
	}
}

func (p *vectorPlan) findReductions() {
	for _, phi := range p.Header.Phis() {
		switch {
		case p.isUniform(phi) || p.gainOf(phi) != nil:
		case p.turn.isFresh(phi):
			p.previous = append(p.previous, p.turn.node(phi))
		default:
			p.reduce(phi, p.turn.node(phi.Args[p.back]))
		}
	}
	for _, c := range p.cells {
		if c.load != nil {
			p.reduce(c.load, p.nextOf(c))
		}
	}
}

func (p *vectorPlan) reduce(variable *ir.Value, next *lanes.Node) {
	switch r := p.turn.Reduce(p.turn.node(variable), next); {
	case r != nil:
		p.reductions = append(p.reductions, reduction{r, variable})
		p.stopAt(p.Header, r.Ambiguous)
	case variable.Type.IsFloat() && (next.Op == ir.Add || next.Op == ir.Mul):
		p.refuse("its floating-point result would change if the turns were reordered")
	default:
		p.refuse(carried)
	}
}

const carried = "each turn needs a value that the one before computed"

// likelyTurns is how often the loop goes round by the profile of all its ways out. With none, that is taken to be often.
func (p *vectorPlan) likelyTurns() int {
	leaving := float32(1) / ir.Certain
	for _, b := range p.blocks {
		odds := oddsOf(b)
		switch {
		case odds == 0 || !p.runsEveryTurn(b):
		case !p.covers(b.Succs[0]):
			leaving = max(leaving, odds)
		case !p.covers(b.Succs[1]):
			leaving = max(leaving, 1-odds)
		}
	}
	return int(1/leaving + 0.5)
}

func (p *vectorPlan) chooseLanes() {
	needs := lanes.Needs{Nodes: slices.Concat(p.stops, p.previous)}
	for _, s := range p.streams {
		for _, w := range s.writes {
			needs.Nodes, needs.Stored = append(needs.Nodes, w.value, w.mask), max(needs.Stored, w.Kind.Size())
		}
	}
	for _, r := range p.reductions {
		needs.Reductions = append(needs.Reductions, r.Reduction)
	}
	p.layout.Backward = p.goesBackward()
	p.layout.Plan = slices.MinFunc(needs.Plans(p.likelyTurns()), func(a, b lanes.Plan) int {
		_, costOfA := p.costs(a)
		_, costOfB := p.costs(b)
		return costOfA*b.Turns - costOfB*a.Turns
	})
	// A gather could come before the check that the turn before made of its index.
	if slices.ContainsFunc(p.layout.Nodes, func(n *lanes.Node) bool {
		return n.Op == ir.Phi && p.gainOf(n.Source) == nil || n.Op == lanes.Gather && len(p.previous) > 0
	}) {
		p.refuse(carried)
	}
}

// costs counts the instructions of one turn of the loop itself, and of one round under a plan.
func (p *vectorPlan) costs(plan lanes.Plan) (scalar, vector int) {
	layout := &lanes.Emitter{Plan: plan, Backward: p.layout.Backward}
	for _, n := range plan.Nodes {
		s, v := plan.Cost(n)
		if n.Op == ir.Load {
			of, field := p.streamOf(n.Source)
			v += layout.LoadCost(of.stride, field)
		}
		scalar, vector = scalar+s, vector+v
	}
	for _, s := range p.streams {
		for _, r := range s.runs(layout) {
			scalar, vector = scalar+len(r.Fields), vector+layout.StoreCost(s.stride, r)
		}
	}
	return scalar + len(p.reductions), vector + len(p.reductions)
}

func (p *vectorPlan) checkGain() {
	switch scalar, vector := p.costs(p.layout.Plan); {
	case p.likelyTurns() < minVectorTurns:
		p.refuse("it takes only a few turns at a time")
	case scalar == 0 || 3*vector > 2*scalar*p.layout.Turns:
		p.refuse("vectors would not make it faster")
	}
}
