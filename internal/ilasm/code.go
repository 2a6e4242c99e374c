package ilasm

import (
	"math"
	"slices"

	"github.com/ilk/ilk/internal/cil"
)

// A codeBuilder holds the method being read, and is reused for the next. Until
// finish, all offsets are those of the code as written, before any branch is widened.
type codeBuilder struct {
	bytes    []byte
	labels   map[string]int
	branches []branch
	tokens   []tokenUse
	handlers []handler

	// widened lists, in order, where the operands of widened branches end.
	widened []int

	names      []localName    // of the open scopes, outermost first
	visible    map[string]int // indexes names
	scopeStart int            // the first of names in the innermost scope
}

// A target is a place in the code, given by a label or by an offset.
type target struct {
	ident
	labelled bool
	offset   int
}

// A branch is an operand that holds the distance from base to a target.
type branch struct {
	at, base int
	short    bool
	target   target
}

type handler struct {
	kind             cil.ClauseKind
	tryStart, tryEnd target
	start, end       target
	filter           target
	catchType        *typeExpr
	continued        bool // whether an earlier handler shares its .try
}

type localName struct {
	name   string
	slot   int
	hidden int // the entry with this name in an outer scope, or -1
}

// wideningBytes is what a short branch gains in its long form.
const wideningBytes = 3

func (c *codeBuilder) reset() {
	// Clearing a map takes as long as the most it ever held.
	if c.labels == nil || len(c.labels) > 256 {
		c.labels, c.visible = map[string]int{}, map[string]int{}
	}
	clear(c.labels)
	c.bytes, c.branches, c.tokens = c.bytes[:0], c.branches[:0], c.tokens[:0]
	c.handlers, c.widened = c.handlers[:0], c.widened[:0]
}

func (c *codeBuilder) here(pos position) target {
	return target{ident: ident{pos: pos}, offset: len(c.bytes)}
}

func (c *codeBuilder) defineLabel(id ident) {
	known := len(c.labels)
	if c.labels[id.name] = len(c.bytes); len(c.labels) == known {
		fail(id.pos, "duplicate label %s", id.name)
	}
}

func (c *codeBuilder) openScope() (outerStart int) {
	outerStart, c.scopeStart = c.scopeStart, len(c.names)
	return outerStart
}

func (c *codeBuilder) closeScope(outerStart int) {
	for _, n := range c.names[c.scopeStart:] {
		if n.hidden < 0 {
			delete(c.visible, n.name)
		} else {
			c.visible[n.name] = n.hidden
		}
	}
	c.names, c.scopeStart = c.names[:c.scopeStart], outerStart
}

// nameLocal names a slot. Compilers repeat names within a scope; the first one stands.
func (c *codeBuilder) nameLocal(name string, slot int) {
	hidden, ok := c.visible[name]
	if !ok {
		hidden = -1
	}
	if hidden < c.scopeStart {
		c.visible[name] = len(c.names)
		c.names = append(c.names, localName{name, slot, hidden})
	}
}

func (c *codeBuilder) localNumber(id ident) int {
	i, ok := c.visible[id.name]
	if !ok {
		fail(id.pos, "undefined local %s", id.name)
	}
	return c.names[i].slot
}

func (c *codeBuilder) resolve(t target) int {
	if !t.labelled {
		return t.offset
	}
	offset, ok := c.labels[t.name]
	if !ok {
		fail(t.pos, "undefined label %s", t.name)
	}
	return offset
}

// final converts an offset in the code as written to one in the finished code.
func (c *codeBuilder) final(offset int) int {
	before, _ := slices.BinarySearch(c.widened, offset+1)
	return offset + wideningBytes*before
}

func (c *codeBuilder) distance(b *branch) int { return c.final(b.target.offset) - c.final(b.base) }

// finish resolves labels, widens the branches that need it, and stores the result in b.
func (c *codeBuilder) finish(b *body) {
	for i := range c.branches {
		t := &c.branches[i].target
		t.offset = c.resolve(*t)
	}
	for c.widenBranches() {
	}

	code, copied := make([]byte, 0, c.final(len(c.bytes))), 0
	for _, end := range c.widened {
		long := longBranch(cil.Opcode(c.bytes[end-2]))
		code = le.AppendUint32(long.Append(append(code, c.bytes[copied:end-2]...)), 0)
		copied = end
	}
	b.Code = append(code, c.bytes[copied:]...)
	for i := range c.branches {
		if br := &c.branches[i]; br.short {
			b.Code[c.final(br.at)] = byte(c.distance(br))
		} else {
			le.PutUint32(b.Code[c.final(br.at):], uint32(c.distance(br)))
		}
	}
	b.tokens = slices.Clone(c.tokens)
	for i := range b.tokens {
		b.tokens[i].at = c.final(b.tokens[i].at)
	}
	var order clauseOrder
	for i := range c.handlers {
		order.add(c.clause(&c.handlers[i]), c.handlers[i].continued)
	}
	b.clauses = order.clauses()
}

// widenBranches makes one pass over the short branches, and reports whether any did not reach.
func (c *codeBuilder) widenBranches() bool {
	var found []int
	for i := range c.branches {
		if b := &c.branches[i]; b.short {
			if d := c.distance(b); d < math.MinInt8 || d > math.MaxInt8 {
				b.short, found = false, append(found, b.base)
			}
		}
	}
	c.widened = append(c.widened, found...)
	slices.Sort(c.widened)
	return found != nil
}

func longBranch(short cil.Opcode) cil.Opcode {
	if short == cil.LeaveS {
		return cil.Leave
	}
	return short - cil.BrS + cil.Br
}

func (c *codeBuilder) clause(h *handler) clause {
	place := func(t target) int {
		offset := c.resolve(t)
		if offset < 0 || offset > len(c.bytes) {
			fail(t.pos, "offset %d is outside the method", offset)
		}
		return c.final(offset)
	}
	span := func(start, end target) (int, int) {
		from, to := place(start), place(end)
		if to < from {
			fail(end.pos, "the range ends before it starts")
		}
		return from, to
	}
	placed := cil.Clause{Kind: h.kind, FilterStart: place(h.filter)}
	placed.TryStart, placed.TryEnd = span(h.tryStart, h.tryEnd)
	placed.HandlerStart, placed.HandlerEnd = span(h.start, h.end)
	return clause{placed, h.catchType}
}
