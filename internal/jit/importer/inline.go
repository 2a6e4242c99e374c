package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/types"
)

// inliner is the storage of InlineCalls.
type inliner struct {
	worklist []*ir.Value
	tried    site
	scratch  []*ir.Block
}

// A place is the surroundings of a call.
type place struct {
	caller *activation // what goes on after the call; nil if the callee cannot trap
	weight float32
	inLoop bool
	// inFilter rules out handlers, for the runtime does not look for any in a filter's frame.
	inFilter bool
}

// A site is a call whose callee is being imported in its place.
type site struct {
	call *ir.Value
	place
	telling int // how many arguments tell the callee something
	// tail is set for a tail call. The callee's own stay jumps, and jumps says that it has one.
	tail, jumps bool
	// refusal, once set, says why the call stays a call.
	refusal string
	returns []siteReturn
}

// A siteReturn is a block that ends in a Jump yet to be linked, with the results that it gives.
type siteReturn struct {
	block   *ir.Block
	results []*ir.Value
}

// InlineCalls devirtualizes and inlines the calls in f, which must be the Func
// last imported, and reports whether it changed anything. Results of inlined
// calls become aliases. A call that stays has the reason in its Callee's Note.
func (im *Importer) InlineCalls(f *ir.Func) bool {
	changed := false
	im.worklist = im.worklist[:0]
	im.queueCalls(f.Blocks)
	for len(im.worklist) > 0 {
		call := im.worklist[len(im.worklist)-1]
		im.worklist = im.worklist[:len(im.worklist)-1]
		for i, arg := range call.Args {
			call.Args[i] = arg.Resolved()
		}
		switch call.Callee().Dispatch {
		case ir.Virtual, ir.Selector:
			changed = im.devirtualize(call) || changed
		case ir.Indirect:
			changed = im.makeDirect(call) || changed
		}
		if callee := call.Callee(); callee.Dispatch == ir.Direct && (call.Op == ir.Call || callee.Call.Buffer == nil) {
			changed = im.inline(call) || changed
		}
	}
	return changed
}

// queueCalls adds calls so that they come off the list in order: what one
// returns is often what the next needs to know.
func (im *Importer) queueCalls(blocks []*ir.Block) {
	for _, b := range slices.Backward(blocks) {
		for _, v := range slices.Backward(b.Values) {
			if v.Op == ir.Call || v.Op == ir.TailCall {
				im.worklist = append(im.worklist, v)
			}
		}
	}
}

// attempt runs do and returns the failure to load or import that stopped it, if any.
func attempt(do func()) (err error) {
	defer types.Catch(&err)
	do()
	return nil
}

// inline replaces a direct call by its callee's code, if that is possible and worthwhile.
func (im *Importer) inline(call *ir.Value) bool {
	f := im.f
	m, _ := call.Callee().Method.(*types.Method)
	telling := im.tellingArguments(call)
	if m == nil || im.fact(call).declined > uint8(telling) || call.Callee().Note == neverReturns {
		return false
	}
	s := &im.tried
	blocks, slots, scopes, regions := len(f.Blocks), len(f.Slots), len(f.Scopes), len(f.Regions)
	undo := func() {
		f.Blocks, f.Slots, f.Scopes, f.Regions = f.Blocks[:blocks], f.Slots[:slots], f.Scopes[:scopes], f.Regions[:regions]
	}
	im.widened = im.widened[:0]
	for {
		*s = site{call: call, place: im.fact(call).place, telling: telling, tail: call.Op == ir.TailCall, returns: s.returns[:0]}
		hints := len(im.widened)
		if err := attempt(func() { im.importCallee(m, s) }); err != nil {
			s.refusal = "cannot be imported"
		}
		if s.refusal != "" || len(im.widened) == hints {
			break
		}
		undo()
	}
	if s.refusal != "" {
		undo()
		call.Callee().Note, im.fact(call).declined = s.refusal, uint8(telling+1)
		return false
	}
	f.Scopes[scopes].Why = im.whyInlined()
	im.queueCalls(f.Blocks[blocks:])
	im.splice(s, blocks)
	return true
}

// importCallee imports m into new blocks, which nothing leads to yet.
func (im *Importer) importCallee(m *types.Method, s *site) {
	f, call := im.f, s.call
	im.begin(m, s)
	im.outer = call.Block.Region
	im.pos = ir.Pos{Scope: int32(len(f.Scopes))}
	f.Scopes = append(f.Scopes, codeinfo.Scope{Method: m, Parent: call.Pos.Scope, ILOffset: call.Pos.ILOffset, Tail: s.tail})
	if s.refusal = im.refuseMethod(); s.refusal != "" {
		return
	}
	im.enter(f.NewBlock(im.outer))
	im.block.Weight = s.weight
	if im.receive(im.valueLists.clone(call.Args)); !im.expandWhole() && !im.expandCast() {
		if s.refusal = im.refuseBody(im.rt.Body(m)); s.refusal != "" {
			return
		}
		if im.readBody(0); im.hasLocalloc || s.tail && im.hasFixedHomes() {
			s.refusal = "needs a frame of its own"
			return
		}
		im.prologue()
		im.importBlocks()
	}
	if s.refusal == "" {
		s.refusal = im.refuseResult()
	}
}

func (im *Importer) returnToSite(results []*ir.Value) {
	for _, v := range im.vars {
		if v.slot != nil && v.slot.Pinned {
			im.clear(im.slotAddress(v.slot), v.slot.Shape)
		}
	}
	im.site.returns = append(im.site.returns, siteReturn{im.end(ir.Jump), results})
}

// splice puts the blocks from index first on in the place of the site's call.
func (im *Importer) splice(s *site, first int) {
	f, call := im.f, s.call
	before := call.Block
	entry := f.Blocks[first]
	for _, b := range f.Blocks[first:] {
		b.Cold = b.Cold || before.Cold
	}
	at := slices.Index(before.Values, call)
	if s.tail {
		for _, r := range s.returns {
			end := r.block.Last()
			end.Op, end.Args = ir.Return, r.results
		}
	} else {
		im.continueAfter(s, at)
	}
	im.pos = call.Pos
	before.Values, before.Succs = before.Values[:at], before.Succs[:0]
	before.Append(im.newValue(ir.Jump, abi.Void))
	before.Link(entry)

	im.scratch = append(im.scratch[:0], f.Blocks[first:]...)
	f.Blocks = slices.Insert(f.Blocks[:first], slices.Index(f.Blocks, before)+1, im.scratch...)
}

// continueAfter moves what follows the site's call, which is at an index, to a block that the callee's returns lead to.
func (im *Importer) continueAfter(s *site, at int) {
	f, call, before := im.f, s.call, s.call.Block
	after := f.NewBlock(before.Region)
	after.Cold, after.Weight = before.Cold, before.Weight
	for _, r := range s.returns {
		r.block.Link(after)
	}

	for _, v := range before.Values[at+1:] {
		if v.Op == ir.Result && v.Args[0] == call {
			im.replaceResult(v, s.returns, after)
		}
	}
	for _, v := range before.Values[at+1:] {
		after.Append(v)
	}
	after.Succs = append(after.Succs, before.Succs...)
	for _, succ := range after.Succs {
		for i, pred := range succ.Preds {
			if pred == before {
				succ.Preds[i] = after
			}
		}
	}
}

// replaceResult makes a Result an alias of what the callee returns.
func (im *Importer) replaceResult(result *ir.Value, returns []siteReturn, after *ir.Block) {
	v := returns[0].results[result.Int]
	if len(returns) > 1 {
		v = after.Append(im.f.NewValue(ir.Phi, result.Type))
		v.Pos = result.Pos
		// Only a new value can take the declared class: an argument that is handed
		// back after a cast need not have it on other paths.
		class, _ := im.classOf(result)
		im.declare(v, class)
		for _, r := range returns {
			v.Args = append(v.Args, r.results[result.Int])
		}
	}
	result.Replace(v)
}
