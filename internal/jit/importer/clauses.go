package importer

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
)

// clause is an exception clause of the body being imported.
//
// A finally's body serves exceptions and leaves alike, and a selector says
// where to go at its end. Optimized code has a second copy for the leaves,
// which keeps the normal path apart from the handler.
type clause struct {
	cil.Clause
	index                int
	try, handler, filter span
	within               *zone      // the innermost around the whole clause, or nil
	placed               bool       // whether within is known yet
	holdsClause          bool       // in its handler
	outer                *clause    // the next to be tried
	region               *ir.Region // nil until the try is reached

	exception, token, selector *ir.Slot
	shift                      int32          // from a finally's blocks to their copies, or 0
	exits                      [2]finallyExit // of the body and of its copy
}

// finallyExit is where the endfinally instructions of one body meet.
type finallyExit struct {
	block   *ir.Block // nil until one is reached
	targets []int     // the offsets that leaves are bound for, or unwinding
}

// unwinding is the target of a finally that an exception entered.
const unwinding = -1

func (c *clause) unwinds() bool { return c.Kind == cil.ClauseFinally || c.Kind == cil.ClauseFault }

func (im *grapher) readClauses() {
	if len(im.body.Clauses) > maxClauses {
		im.fail("the method has more than %d exception clauses", maxClauses)
	}
	for i, raw := range im.body.Clauses {
		c := clause{Clause: raw, index: i, try: span{raw.TryStart, raw.TryEnd}, handler: span{raw.HandlerStart, raw.HandlerEnd}}
		im.markClauseSpan(i, c.try)
		im.markClauseSpan(i, c.handler)
		if raw.Kind == cil.ClauseFilter {
			c.filter = span{raw.FilterStart, raw.HandlerStart}
			im.markClauseSpan(i, c.filter)
			im.marks[c.filter.start].preds++
		}
		im.marks[c.handler.start].preds++
		im.clauses = append(im.clauses, c)
	}
	im.nestClauses()
}

func (im *grapher) markClauseSpan(index int, s span) {
	if s.start < 0 || s.start >= s.end || s.end > len(im.code) || !im.marks[s.start].starts || !im.marks[s.end].starts {
		im.pos.ILOffset = int32(s.start)
		im.fail("exception clause %d does not cover whole instructions", index)
	}
	im.marks[s.start].leads, im.marks[s.end].leads = true, true
}

// copyFinallyBlocks gives each finally a copy for the normal path. One that
// holds another clause gets none, so the code at most doubles.
func (im *grapher) copyFinallyBlocks() {
	if !im.opts.Optimize {
		return
	}
	for i := range im.clauses {
		c := &im.clauses[i]
		if c.Kind != cil.ClauseFinally || c.holdsClause {
			continue
		}
		first := im.marks[c.handler.start].block
		c.shift = int32(len(im.blocks)) - first
		for j, end := first, 0; end < c.handler.end; j++ {
			b := im.blocks[j]
			b.shift, b.position, end = c.shift, im.blocks[first].position-1, b.end
			im.blocks = append(im.blocks, b)
		}
	}
}

// runsForExceptions reports whether only an exception leads to b.
func (im *grapher) runsForExceptions(b *ilBlock) bool {
	c := b.handler
	return c != nil && (c.Kind != cil.ClauseFinally || c.shift != b.shift)
}

// requireOutsideClauses rejects an instruction that would leave the method from within a clause.
func (im *grapher) requireOutsideClauses(what string) {
	if b := im.current; b != nil && (b.try != nil || b.handler != nil) {
		im.fail("%s is inside a try block or handler", what)
	}
}

func (im *grapher) regionOf(b *ilBlock) *ir.Region {
	if b.inFilter {
		// An exception in a filter goes no further than the filter.
		return nil
	}
	return im.region(b.try)
}

// region returns the region of c. The first request makes its handler reachable.
func (im *grapher) region(c *clause) *ir.Region {
	if c == nil {
		return im.outer
	}
	if c.region != nil {
		return c.region
	}
	r := &ir.Region{Kind: codeinfo.Finally}
	c.region = r
	im.f.Regions = append(im.f.Regions, r)
	r.Outer = im.region(c.outer)

	block, stack, pos, position := im.block, im.stack, im.pos, im.layout.position
	switch c.Kind {
	case cil.ClauseCatch:
		im.pos.ILOffset = int32(c.handler.start)
		r.Kind, r.Class = codeinfo.Catch, im.typeSymbol(im.typeAt(cil.Inst{Arg: int64(c.Class)}))
	case cil.ClauseFilter:
		r.Kind, r.Filter = codeinfo.Filter, im.landingPad(c, c.filter.start)
	}
	r.Handler = im.landingPad(c, c.handler.start)
	im.block, im.stack, im.pos, im.layout.position = block, stack, pos, position
	return r
}

// landingPad makes the block by which an exception enters c's handler or filter.
func (im *grapher) landingPad(c *clause, offset int) *ir.Block {
	index := int(im.marks[offset].block)
	pad := im.f.NewBlock(im.regionAround(c, offset))
	pad.Cold, pad.Weight = true, 0
	im.pos.ILOffset, im.layout.position = int32(offset), im.blocks[index].position
	im.enter(pad)
	im.stack = im.stacks.take(1)[:0]
	exception := im.param(0, abi.Ref)
	exception.Flags |= ir.NonNull
	switch {
	case c.unwinds():
		token := im.param(1, abi.I64)
		c.exception = im.save(exception, "exception in flight")
		c.token = im.save(token, "unwinding token")
		im.selectTarget(c, &c.exits[0], unwinding)
	case im.hasRethrow && offset == c.handler.start:
		c.exception = im.save(exception, "caught exception")
		fallthrough
	default:
		im.pushValue(exception)
	}
	im.link(im.end(ir.Jump), index)
	return pad
}

// regionAround returns the region that protects c's handler or filter as a whole.
func (im *grapher) regionAround(c *clause, offset int) *ir.Region {
	switch {
	case c.filter.has(offset):
		return nil
	case c.within == nil:
		return im.outer
	}
	return im.region(c.within.try)
}

// selectTarget records where control goes after the finally that it now enters.
func (im *grapher) selectTarget(c *clause, exit *finallyExit, target int) {
	choice := slices.Index(exit.targets, target)
	if choice < 0 {
		choice, exit.targets = len(exit.targets), append(exit.targets, target)
		im.leaving = append(im.leaving, c)
	}
	if c.Kind == cil.ClauseFault || c.shift != 0 && target == unwinding {
		return
	}
	if c.selector == nil {
		c.selector = im.f.NewSlot(abi.I32.Shape())
		c.selector.Note = "where a finally goes on"
	}
	im.storeScalar(im.slotAddress(c.selector), abi.I32, im.int32(int64(choice)))
}

func (im *grapher) leave(offset int) {
	im.stack = im.stack[:0]
	index := im.target(offset, true)
	if c := im.current.handler; c != nil && !c.handler.has(offset) && !im.opts.Device {
		// An abort that the handler caught or put off is thrown here, as from outside it.
		im.pos.ILOffset = int32(offset)
		poll := im.newValue(ir.Poll, abi.Void)
		poll.Int = ir.AbortOnly
		im.emit(poll)
	}
	im.leaveThrough(im.current.try, offset, index)
}

// leaveThrough goes toward offset by way of the first finally, from c outward, that lies between.
func (im *grapher) leaveThrough(c *clause, offset, index int) {
	for ; c != nil && !c.try.has(offset); c = c.outer {
		if c.Kind == cil.ClauseFinally {
			im.selectTarget(c, c.exit(c.shift), offset)
			index = int(im.marks[c.handler.start].block + c.shift)
			break
		}
	}
	im.link(im.end(ir.Jump), index)
}

func (c *clause) exit(shift int32) *finallyExit {
	if shift != 0 {
		return &c.exits[1]
	}
	return &c.exits[0]
}

func (im *grapher) endFinally() {
	c := im.current.handler
	if c == nil || !c.unwinds() || im.current.try != nil && c.handler.covers(im.current.try.try) {
		im.fail("endfinally is not directly inside a finally or fault handler")
	}
	im.stack = im.stack[:0]
	exit := c.exit(im.current.shift)
	if exit.block == nil {
		exit.block, im.leaving = im.newBlock(), append(im.leaving, c)
	}
	im.end(ir.Jump).Link(exit.block)
	im.enter(exit.block)
	im.block = nil
}

// continueLeaves links each finally that ends to the targets that it has gained,
// and reports whether there were any.
func (im *Importer) continueLeaves() (found bool) {
	for ; len(im.leaving) > 0; im.leaving = im.leaving[1:] {
		c := im.leaving[0]
		for j := range c.exits {
			exit := &c.exits[j]
			for exit.block != nil && len(exit.block.Succs) < len(exit.targets) {
				found = true
				im.continueLeave(c, exit.block, exit.targets[len(exit.block.Succs)])
			}
		}
	}
	return found
}

func (im *Importer) continueLeave(c *clause, exit *ir.Block, target int) {
	step := im.f.NewBlock(exit.Region)
	step.Weight = exit.Weight
	exit.Link(step)
	im.stack = im.stack[:0]
	im.pos.ILOffset, im.layout.position = int32(c.handler.end-1), 2*int32(c.handler.end)
	im.enter(step)
	if target == unwinding {
		im.throwBy(ResumeUnwind, im.restore(c.exception), im.restore(c.token))
		return
	}
	im.leaveThrough(c.outer, target, int(im.marks[target].block))
}

func (im *grapher) endFinallyExits() {
	im.stack = im.stack[:0]
	for i := range im.clauses {
		c := &im.clauses[i]
		im.pos.ILOffset = int32(c.handler.end - 1)
		for _, exit := range c.exits {
			if im.block = exit.block; exit.block == nil {
				continue
			}
			switch len(exit.targets) {
			case 1:
				im.end(ir.Jump)
			case 2:
				im.end(ir.Branch, im.restore(c.selector), im.int32(0)).Last().Cond = ir.Equal
			default:
				im.end(ir.Switch, im.restore(c.selector))
			}
		}
	}
}

func (im *Importer) endFilter() {
	if !im.current.inFilter {
		im.fail("endfilter is outside a filter")
	}
	verdict := im.popAs(abi.I32)
	if len(im.stack) != 0 {
		im.fail("endfilter leaves values on the stack")
	}
	im.throwBy(EndFilter, verdict)
}

func (im *Importer) rethrow() {
	catch := im.handlerAround(im.current.start, func(c *clause) bool { return !c.unwinds() })
	if catch == nil {
		im.fail("rethrow is outside a catch handler")
	}
	im.throwBy(Rethrow, im.restore(catch.exception))
}

// lockMonitor takes a synchronized method's lock, and protects what follows
// with a handler that releases it.
func (im *Importer) lockMonitor() {
	var object *ir.Value
	if im.sig.HasThis {
		object = im.convert(im.readVariable(0), abi.Ref)
	} else {
		object = im.typeObject(im.method.Owner)
	}
	im.monitor = im.save(object, "monitor")
	im.callHelper(EnterMonitor, object)

	entry, handler := im.block, im.f.NewBlock(nil)
	handler.Cold = true
	im.outer = &ir.Region{Kind: codeinfo.Finally, Handler: handler}
	im.f.Regions = append(im.f.Regions, im.outer)
	im.layout.position = 2 * int32(len(im.code)+1)
	im.enter(handler)
	exception, token := im.param(0, abi.Ref), im.param(1, abi.I64)
	im.callHelper(ExitMonitor, im.restore(im.monitor))
	im.throwBy(ResumeUnwind, exception, token)
	im.block, im.layout.position = entry, 0
}

func (im *Importer) unlockMonitor() {
	unprotected := im.f.NewBlock(nil)
	im.end(ir.Jump).Link(unprotected)
	im.enter(unprotected)
	im.callHelper(ExitMonitor, im.restore(im.monitor))
}
