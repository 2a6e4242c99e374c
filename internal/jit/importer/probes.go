package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// WorthProbing reports whether a profile could tell anything about body.
func WorthProbing(body *types.Body) bool {
	for in := range instructions(body.Code) {
		if in.Op.Flow() == cil.FlowCondBranch || in.Op == cil.Callvirt || in.Op == cil.Isinst || in.Op == cil.Castclass {
			return true
		}
	}
	return false
}

// probing reports whether the code being made fills in the unit's profile.
func (im *framer) probing() bool { return im.profile != nil && !im.opts.Optimize }

// counting reports whether the code being made counts its way toward the optimizer.
func (im *framer) counting() bool { return !im.opts.Optimize && !im.tooLarge }

func (im *framer) countCalls() {
	if im.speculating && im.opts.Draft != nil {
		im.countdown(im.opts.Draft)
	}
	if !im.counting() {
		return
	}
	if im.probing() {
		im.countEdge(im.profile.Edges(profile.Entry, 1), im.int32(0))
	}
	if counter := im.rt.Counter(im.method, false); counter != nil {
		im.countdown(counter)
	}
}

// settleDraft makes a draft that has left nothing out into code like any other.
func (im *framer) settleDraft() {
	for _, b := range im.f.Blocks {
		if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Call && v.Callee().Note == leftForLater }) {
			return
		}
	}
	entry := im.f.Entry()
	entry.Values, im.opts.Draft = slices.DeleteFunc(entry.Values, func(v *ir.Value) bool { return v.Op == ir.Countdown }), nil
}

func (im *framer) countdown(counter *codeinfo.Symbol, state ...*ir.Value) {
	v := im.newValue(ir.Countdown, abi.Void, state...)
	v.Aux = counter
	im.block.Append(v)
}

// countEdge adds one to the count of the edge whose number is the I32 given.
func (im *framer) countEdge(s *profile.Site, edge *ir.Value) {
	count := im.element(im.f.SymbolAddr(&s.Symbol), im.widen(edge, true), 0, profile.CountBytes)
	im.storeScalar(count, abi.I32, im.binary(ir.Add, im.loadScalar(count, abi.I32), im.int32(1)))
}

// countValue enters a word, which is not zero, in the current instruction's histogram.
func (im *Importer) countValue(v *ir.Value) {
	im.callHelper(CountValue, v, im.f.SymbolAddr(&im.profile.Values(im.next).Symbol))
}

// countClass notes the class of what is cast to t, if that cast has no quick test.
func (im *Importer) countClass(object *ir.Value, t *types.Type) {
	if im.probing() && !hasQuickTest(t) {
		k := im.fork(abi.Void)
		im.countValue(im.tableOfNonNull(im.skipIfNull(k, object)))
		im.join(k, nil)
	}
}

// loopCounting is what the loops of one baseline method share.
type loopCounting struct {
	asked   bool
	counter *codeinfo.Symbol
	state   *ir.Value // of the first loop
}

// loopHead starts a block that is the target of a backward branch.
func (im *framer) loopHead() {
	im.poll()
	if !im.counting() || len(im.stack) != 0 || !im.resumable() && !im.hasLocalloc {
		return
	}
	loops := &im.loops
	if !loops.asked {
		loops.asked, loops.counter = true, im.rt.Counter(im.f.Scopes[0].Method.(*types.Method), true)
	}
	if loops.counter == nil {
		return
	}
	if !im.resumable() { // this frame stays as it is, but the next call can have better code
		im.countdown(loops.counter)
		return
	}
	if loops.state == nil {
		loops.state = im.capture(im.current.start)
	}
	state := im.newValue(ir.State, abi.Void)
	state.Aux, state.Int, state.Args = loops.state.Aux, int64(im.current.start), loops.state.Args
	im.countdown(loops.counter, im.block.Append(state))
}
