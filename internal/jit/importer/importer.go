// Package importer turns CIL into IR, for both tiers, and inlines calls.
//
// It runs each reachable block of IL once, on a stack of IR values. Values are
// folded as they are made and branches decided where they can be, so code that
// is dead for an instantiation is never looked at. Variables stay in slots.
package importer

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/profile"
	"github.com/ilk/ilk/internal/types"
)

// Options say what the IR is for.
type Options struct {
	// Optimize asks for inline fast paths in place of counters and helpers.
	Optimize bool
	// Entry, if set, asks for code that takes over a running frame.
	Entry *Entry
	// Speculation applies to optimized code for methods that have a profile.
	Speculation Speculation
	// Assumptions, if set, lets optimized code rely on the classes loaded so far, and gathers what it relies on.
	Assumptions *types.Assumptions
	// Draft, if set, asks speculative code to inline little. If that leaves anything out, each call counts this down.
	Draft *codeinfo.Symbol
	// Device asks for code for a GPU, which has no polls, tail calls or vector
	// instructions, whose calls are costly, and whose accesses must be aligned.
	Device bool
	// Processor, if set, has the instruction sets that code may use.
	Processor Processor
	// Redirect, if set, gives the method to call in place of the one that an instruction names.
	Redirect func(CallSite) *types.Method
}

// An Importer imports one method at a time. Its zero value is ready for use.
// A Func borrows its storage, and so is good only until the next Import.
//
// It does instructions, calls and inlining, on the layers of layers.go.
type Importer struct {
	framer
	inliner
	callees   arena[ir.Callee]
	belowCall []operand
}

// prefixes apply to the next instruction.
type prefixes struct {
	constrained              *types.Type
	tail, volatile, readonly bool
	unaligned                uint8 // the alignment that is promised, or 0
}

// Import builds the IR of m in f, which must be empty. Invalid IL gives a
// *types.Error of kind InvalidProgram.
func (im *Importer) Import(f *ir.Func, rt Runtime, m *types.Method, opts Options) (err error) {
	defer types.Catch(&err)
	if rt != im.rt {
		im.symbols = make(map[*types.Type]*codeinfo.Symbol)
		im.liveness = nil
	}
	im.f, im.rt, im.loader, im.opts, im.helpers = f, rt, m.Owner.Loader(), opts, im
	im.widened, im.collectible = im.widened[:0], m.Unit.Collectible()
	for {
		im.valueLists.reset()
		im.stacks.reset()
		im.callees.reset()
		im.activations.reset()
		im.variableLists.reset()
		im.alignments = nil
		im.facts.reset()
		im.capturer.reset(f)
		hints := len(im.widened)
		im.importRoot(m)
		if len(im.widened) == hints {
			break
		}
		f.Reset()
	}
	if im.speculating {
		im.InlineCalls(f)
		im.speculating = false
		im.settleDraft()
	}
	return nil
}

func (im *Importer) importRoot(m *types.Method) {
	f := im.f
	f.Call, f.Optimized = m.Sig().Call(), im.opts.Optimize
	f.Scopes = append(f.Scopes[:0], codeinfo.Scope{Method: m, Parent: -1})
	im.informed = im.opts.Optimize && im.rt.Profile(m, false) != nil
	im.speculating = im.opts.Optimize && im.opts.Speculation != Cautious
	if entry := im.opts.Entry; entry != nil {
		im.resume(entry)
		return
	}
	im.begin(m, nil)
	im.enter(f.NewBlock(nil))
	params := im.valueLists.take(len(f.Call.Args))
	for i, at := range f.Call.Args {
		params[i] = im.param(i, at.Kind.Widened())
		im.notePreexisting(params[i])
	}
	if im.receive(params); !im.expandWhole() {
		im.readBody(0)
		im.prologue()
		im.importBlocks()
	}
}

// begin starts a unit, which is the method's own body or an inlined one, in the storage of the last.
func (im *Importer) begin(m *types.Method, site *site) {
	im.source = source{method: m, survey: survey{marks: im.marks[:0], uses: im.uses[:0]}}
	im.cursor = cursor{stack: im.stack[:0]}
	im.outline = outline{
		clauses: im.clauses[:0], zones: im.zones[:0], reached: im.reached[:0], blocks: im.blocks[:0], edges: im.edges[:0],
		layout: layout{first: len(im.f.Blocks), firstID: int32(im.f.NumBlocks()), keys: im.layout.keys[:0]},
	}
	im.frame, im.belowCall = frame{site: site, vars: im.vars[:0]}, nil
	im.sig = m.Sig()
	im.numArgs = numParams(im.sig)
	im.requireFixedArity(im.sig)
}

// readBody prepares to import the unit from an IL offset on.
func (im *Importer) readBody(start int) {
	if im.body = im.rt.Body(im.method); im.body == nil {
		im.fail("the method has no IL")
	}
	im.code = im.body.Code
	im.surveyCode()
	im.tooLarge = !im.opts.Optimize && TooLarge(im.body)
	if start != 0 {
		im.marks[start].leads = true
		im.marks[start].preds++
	}
	im.readClauses()
	im.makeBlocks()
	im.profile, im.perCount = im.rt.Profile(im.method, im.hasLoop && im.counting()), 1
	im.f.Scopes[len(im.f.Scopes)-1].Profiled = im.opts.Optimize && im.profile != nil
	if im.site != nil {
		im.perCount = im.site.weight
	}
	im.perCount /= float32(max(im.profile.Site(profile.Entry).Total(), 1))
}

// importBlock runs the instructions of b.
func (im *Importer) importBlock(b *ilBlock) {
	im.current, im.next, im.initialized = b, b.start, nil
	im.pos.ILOffset = int32(b.start)
	im.layout.position = b.position
	im.enter(b.block)
	if im.opts.Optimize {
		im.weigh(b)
	}
	im.mergeEdges(b)
	if b.loopHead {
		im.loopHead()
	}
	limit := max(im.body.MaxStack, leastMaxStack)
	for im.block != nil {
		if im.next >= b.end {
			im.jump(im.next)
			return
		}
		im.pos.ILOffset = int32(im.next)
		in := im.decode(im.next)
		for im.prefix = (prefixes{}); in.Op.Flow() == cil.FlowPrefix; in = im.decode(in.Next) {
			im.readPrefix(in)
		}
		if im.prefix != (prefixes{}) {
			im.checkPrefixes(in)
		}
		im.next = in.Next
		im.instruction(in)
		if len(im.stack) > limit {
			im.fail("the stack grows beyond .maxstack %d", im.body.MaxStack)
		}
	}
}

// leastMaxStack is the depth that .NET allows whatever a method declares.
const leastMaxStack = 16

func (im *reader) decode(offset int) cil.Inst {
	in, err := cil.Decode(im.code, offset)
	if err != nil {
		panic(&types.Error{Kind: types.InvalidProgram, Message: fmt.Sprintf("Invalid IL in %v at %v.", im.method, err)})
	}
	return in.Canonical()
}

// peek returns the instruction at offset, if only the one before leads to it.
// Otherwise it returns a nop.
func (im *grapher) peek(offset int) cil.Inst {
	if im.current == nil || offset >= im.current.end {
		return cil.Inst{Next: offset}
	}
	return im.decode(offset)
}

func (im *Importer) readPrefix(in cil.Inst) {
	switch in.Op {
	case cil.Constrained:
		im.prefix.constrained = im.typeAt(in)
	case cil.Tail:
		im.prefix.tail = true
	case cil.Volatile:
		im.prefix.volatile = true
	case cil.Readonly:
		im.prefix.readonly = true
	case cil.Unaligned:
		if in.Arg != 1 && in.Arg != 2 && in.Arg != 4 {
			im.fail("unaligned. takes 1, 2 or 4")
		}
		im.prefix.unaligned = uint8(in.Arg)
	}
}

func (im *Importer) checkPrefixes(in cil.Inst) {
	op, p := in.Op, im.prefix
	isCall := op == cil.Call || op == cil.Callvirt
	switch {
	case p.tail && !isCall && op != cil.Calli:
		im.fail("tail. cannot precede %v", op)
	case p.tail && (in.Next == len(im.code) || cil.Opcode(im.code[in.Next]) != cil.Ret):
		im.fail("a tail call must be followed by ret")
	case p.constrained != nil && !isCall && op != cil.Ldftn:
		im.fail("constrained. cannot precede %v", op)
	case p.readonly && !isCall && op != cil.Ldelema:
		im.fail("readonly. cannot precede %v", op)
	case p.volatile && !accessesMemory(op):
		im.fail("volatile. cannot precede %v", op)
	case p.unaligned != 0 && !accessesMemory(op):
		im.fail("unaligned. cannot precede %v", op)
	}
}

func accessesMemory(op cil.Opcode) bool {
	switch op {
	case cil.StindI, cil.Ldfld, cil.Stfld, cil.Ldsfld, cil.Stsfld, cil.Ldobj, cil.Stobj, cil.Initblk, cil.Cpblk:
		return true
	}
	return op >= cil.LdindI1 && op <= cil.StindR8
}

// fail rejects the method for a fault at the current instruction.
func (im *reader) fail(format string, args ...any) {
	im.failAs(types.InvalidProgram, format, args...)
}

func (im *reader) failAs(kind types.ErrorKind, format string, args ...any) {
	panic(&types.Error{
		Kind:    kind,
		Message: fmt.Sprintf("Invalid IL in %v at IL_%04x: %s.", im.method, im.pos.ILOffset, fmt.Sprintf(format, args...)),
	})
}

func (im *reader) requireFixedArity(sig *types.Signature) {
	if sig.VarArg {
		im.fail("the vararg calling convention is not supported")
	}
}

// shapeOf returns the shape of t, which must be a type that has values.
func (im *reader) shapeOf(t *types.Type) *abi.Shape {
	shape := t.Shape()
	if shape == nil {
		im.fail("there are no values of type %v", t)
	}
	return shape
}

// An arena hands out slices that stay valid until it is reset.
type arena[T any] struct{ slab []T }

func (a *arena[T]) take(n int) []T {
	used := len(a.slab)
	if used+n > cap(a.slab) || a.slab == nil {
		a.slab, used = make([]T, 0, max(2*cap(a.slab), n, 64)), 0
	}
	a.slab = a.slab[:used+n]
	return a.slab[used : used+n : used+n]
}

func (a *arena[T]) clone(s []T) []T {
	c := a.take(len(s))
	copy(c, s)
	return c
}

func (a *arena[T]) reset() { a.slab = a.slab[:0] }
