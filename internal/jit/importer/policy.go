package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// The inlining policy. The size of a callee's IL says whether it is worth a
// try. What decides is the cost of what is left once it has been imported with
// the call's arguments, since constants and type tests remove much.
const (
	maxInlineDepth = 20
	// A callee this small is no larger than the call.
	tinyBytes = 16
	// Other limits are multiplied by one more than the site's merit.
	plainBytes = 100
	plainCost  = 20
	callCost   = 3
	loopMerit  = 2
	maxTelling = 3
	// With a profile, a site's weight is how often it runs for each call of the method.
	commonWeight = 0.3
	commonMerit  = 2
	rareWeight   = 0.01
	// Without one, only a site in a loop, and not deep in other callees, is taken
	// to be hot. Elsewhere a callee may cost little more than the call.
	maxGuessedDepth = 2
	guessedCost     = 8

	// Budgets count the values made so far. Past the first, only tiny callees
	// and those that ask for it are inlined; past the second, none.
	plainBudget = 8000
	totalBudget = 60000
	// draftBudget takes the first one's place in a draft. That counts only calls, so it saves nothing in a busy loop.
	draftBudget = 200
	busyWeight  = 8
)

const leftForLater = "left for when the optimizer has time"

// tellingArguments counts the arguments that a callee could make something of:
// constants, objects of a known class, and structs that a call would pin to memory.
func (im *framer) tellingArguments(call *ir.Value) int {
	n := 0
	for _, arg := range call.Args {
		if arg.Op.Is(ir.Floats) || arg.Op == ir.New {
			n++
		}
	}
	return min(n, maxTelling)
}

func (im *framer) merit() int {
	s := im.site
	merit := (s.telling + 1) / 2
	if im.informed && s.weight >= commonWeight {
		merit += commonMerit
	}
	if s.inLoop && (!im.informed || s.weight >= 1) {
		merit += loopMerit
	}
	return merit
}

// limits returns the most IL that is worth a try at the site, and the most that it may come to.
func (im *framer) limits() (bytes, cost int) {
	if im.opts.Device {
		return deviceBytes, deviceCost
	}
	s, depth := im.site, 0
	for scope := s.call.Pos.Scope; scope > 0; scope = im.f.Scopes[scope].Parent {
		depth++
	}
	if !im.informed && (!s.inLoop || depth >= maxGuessedDepth) {
		return plainBytes, guessedCost + s.telling
	}
	return plainBytes * (1 + im.merit()), plainCost * (1 + im.merit())
}

func (im *framer) rarelyCalled() bool {
	return im.site.call.Block.Cold || im.informed && im.site.weight < rareWeight && !im.method.AggressiveInlining()
}

// refuseMethod says why the unit's method is not to be inlined, whatever its body.
func (im *framer) refuseMethod() string {
	m := im.method
	depth, recursions := 0, 0
	for scope := im.site.call.Pos.Scope; scope >= 0; scope = im.f.Scopes[scope].Parent {
		if depth++; im.f.Scopes[scope].Method == m {
			recursions++
		}
	}
	switch {
	case m.NoInlining() || m.ImplFlags&metadata.ImplNoOptimization != 0:
		return "marked NoInlining"
	case m.IsSynchronized():
		return "synchronized"
	case m.Flags&metadata.MethodRequireSecObject != 0:
		return "looks at its caller"
	case recursions > 1:
		return "recursive"
	case depth > maxInlineDepth:
		return "too deep"
	case im.f.NumValues() > totalBudget:
		return "over budget"
	}
	return ""
}

func (im *framer) alwaysInlined(body *types.Body) bool {
	return len(body.Code) <= tinyBytes && len(body.Clauses) == 0 || im.method.AggressiveInlining()
}

func (im *framer) refuseBody(body *types.Body) string {
	switch limit, _ := im.limits(); {
	case body == nil:
		return "has no IL"
	case len(body.Clauses) != 0 && (im.site.inFilter || slices.ContainsFunc(body.Clauses, func(c cil.Clause) bool { return rejoins(body, c) })):
		return "has exception handlers"
	case im.rarelyCalled() && len(body.Code) > tinyBytes:
		return "rarely called"
	case im.alwaysInlined(body):
	case im.f.NumValues() > plainBudget:
		return "over budget"
	case len(body.Code) > limit:
		return "too large"
	case im.opts.Draft != nil && im.f.NumValues() > draftBudget && im.site.weight < busyWeight:
		return leftForLater
	}
	return ""
}

// rejoins reports whether a handler leads back to the normal path, where the
// caller's values would not have survived: a catch does, and so does a finally
// that gets no copy because it holds another clause.
func rejoins(body *types.Body, c cil.Clause) bool {
	handler := span{c.HandlerStart, c.HandlerEnd}
	return c.Kind == cil.ClauseCatch || c.Kind == cil.ClauseFilter ||
		slices.ContainsFunc(body.Clauses, func(d cil.Clause) bool { return handler.has(d.TryStart) })
}

// refuseResult judges the blocks that importing the callee has made.
func (im *framer) refuseResult() string {
	if len(im.site.returns) == 0 && !im.site.jumps {
		return "always throws here"
	}
	if im.body == nil || im.alwaysInlined(im.body) {
		return ""
	}
	cost := 0
	for _, b := range im.f.Blocks[im.layout.first:] {
		if !b.Cold {
			for _, v := range b.Values {
				cost += costOf(v)
			}
		}
	}
	if _, limit := im.limits(); cost > limit {
		return "too costly"
	}
	return ""
}

// whyInlined explains the unit's acceptance.
func (im *framer) whyInlined() string {
	switch s := im.site; {
	case im.body == nil:
		return "intrinsic"
	case im.method.AggressiveInlining():
		return "marked AggressiveInlining"
	case im.alwaysInlined(im.body):
		return "no larger than the call"
	case im.informed && s.weight >= commonWeight:
		return "often called"
	case s.inLoop:
		return "called in a loop"
	}
	return "cheap"
}

// costOf guesses how many instructions will be left of v.
func costOf(v *ir.Value) int {
	switch v.Op {
	case ir.Jump, ir.Phi, ir.Result, ir.ExtendU, ir.Truncate, ir.Cast:
		return 0
	case ir.Load, ir.Store:
		if v.Args[0].Op == ir.SlotAddr {
			return 0
		}
	case ir.Call, ir.TailCall, ir.New, ir.NewArray, ir.Poll:
		return callCost
	case ir.Switch:
		return len(v.Block.Succs)
	}
	return 1
}

// onlyThrows reports whether m is one of those helpers whose IL has no way to return.
func (im *framer) onlyThrows(m *types.Method) bool {
	var body *types.Body
	if im.intrinsic(m) != nil || attempt(func() { body = im.rt.Body(m) }) != nil || body == nil {
		return false
	}
	code := body.Code
	if len(code) == 0 || cil.Opcode(code[len(code)-1]) != cil.Throw {
		return false
	}
	for in := range instructions(code) {
		if in.Op == cil.Ret || in.Op == cil.Jmp {
			return false
		}
	}
	return true
}
