package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
)

const maxTextBytes = 16 << 20

// Parse reads the text form of a Func. It does not verify it.
//
//	func (ref, [byref, i32] -> i32) optimized   // [..] is one parameter in several parts
//	scope 0 "Sum"
//	scope 1 "Inlined" @0:12                     // called from scope 0 at IL offset 12
//	slot pair struct(16, 8){ref@0, i32@8} local 0 home -16 exposed
//	slot big memory(40, 8){ref@0}               // only its traced words are listed
//	region try catch class type("E") handler caught
//	entry: in try weight 2 cold
//	  a = param ref #0                          // # gives Int
//	  n = load.i32 i32 a #8 faults invariant @1:4
//	  check.ult 3, n #index
//	  store.i32 &pair+8, n
//	  c = call "F" (i32 -> f64) n               // or: call virtual 3 "F" (..), call indirect (..)
//	  x = result f64 c #0
//	  branch.lt x, 1.5 -> yes, no
//	join: from yes, no                          // without from, the order of the edges in the text
//	  r = phi i32 n, 0
//
// A line is: name = op.kind.cond type aux arguments #int flags @position. Floating
// values are written where they are used: 5, 5L, 1.5, 1.5f, null, byref(0),
// f64(0x7ff8000000000000), &slot+8, static("name")+8, type("name", 0x1000).
// Values named like v7 and blocks named like b7 get that ID.
func Parse(text string) (f *Func, err error) {
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("the text is larger than %d MiB", maxTextBytes>>20)
	}
	defer func() {
		if problem := recover(); problem != nil {
			syntax, ok := problem.(syntaxError)
			if !ok {
				panic(problem)
			}
			f, err = nil, syntax.error
		}
	}()
	p := parser{
		f: new(Func), values: map[string]*Value{}, blocks: map[string]*Block{}, slots: map[string]*Slot{},
		regions: map[string]*Region{}, symbols: map[codeinfo.Symbol]*codeinfo.Symbol{}, from: map[*Block]predList{},
	}
	p.scan(text)
	p.declare()
	for p.accept("\n") {
	}
	p.header()
	for p.peek(0).kind != scanner.EOF {
		if p.expect("\n"); p.peek(0).kind == scanner.Ident {
			p.line()
		}
	}
	p.orderPreds()
	return p.f, nil
}

type parser struct {
	tokens
	f       *Func
	block   *Block
	values  map[string]*Value
	blocks  map[string]*Block
	slots   map[string]*Slot
	regions map[string]*Region
	symbols map[codeinfo.Symbol]*codeinfo.Symbol
	from    map[*Block]predList
}

type predList struct {
	at    token
	preds []*Block
}

// maxParsedID keeps a short text from asking for huge tables.
const maxParsedID = 1 << 22

// givenID returns the number in a name like v7.
func givenID(name, prefix string) (int32, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	id, err := strconv.Atoi(digits)
	return int32(id), ok && err == nil && id < maxParsedID && strconv.Itoa(id) == digits
}

// declare makes everything that has a name, so that any line can refer to any other.
func (p *parser) declare() {
	f := p.f
	for _, t := range p.list {
		if id, ok := givenID(t.text, "v"); ok {
			f.numValues = max(f.numValues, id+1)
		} else if id, ok := givenID(t.text, "b"); ok {
			f.numBlocks = max(f.numBlocks, id+1)
		}
	}
	for p.at = range p.list {
		if p.at > 0 && p.peek(-1).kind != '\n' {
			continue
		}
		switch first, second := p.peek(0), p.peek(1); {
		case second.text == "=":
			v := define(p.values, first, f.NewValue(Invalid, abi.Void))
			if id, ok := givenID(first.text, "v"); ok {
				v.ID, f.numValues = id, f.numValues-1
			}
		case second.text == ":":
			b := define(p.blocks, first, f.NewBlock(nil))
			if id, ok := givenID(first.text, "b"); ok {
				b.ID, f.numBlocks = id, f.numBlocks-1
			}
		case first.text == "slot":
			define(p.slots, second, f.NewSlot(nil))
		case first.text == "region":
			f.Regions = append(f.Regions, define(p.regions, second, new(Region)))
		}
	}
	p.at = 0
}

func define[T any](known map[string]*T, name token, x *T) *T {
	if known[name.text] != nil {
		failAt(name, "%s is defined twice", name.text)
	}
	known[name.text] = x
	return x
}

func lookup[T any](p *parser, known map[string]*T, what string) *T {
	name := p.name()
	if known[name.text] == nil {
		failAt(name, "there is no %s %s", what, name.text)
	}
	return known[name.text]
}

func (p *parser) blockName() *Block { return lookup(p, p.blocks, "block") }

func (p *parser) header() {
	p.expect("func")
	p.f.Call = p.signature()
	p.f.Optimized = p.accept("optimized")
	if p.accept("inherited") {
		p.f.Inherited = p.int32()
	}
}

func (p *parser) line() {
	switch second := p.peek(1).text; {
	case second == ":":
		p.blockLine()
	case second == "=":
		v := lookup(p, p.values, "value")
		p.expect("=")
		p.valueLine(v)
	case p.accept("scope"):
		p.scopeLine()
	case p.accept("slot"):
		p.slotLine(lookup(p, p.slots, "slot"))
	case p.accept("region"):
		p.regionLine(lookup(p, p.regions, "region"))
	default:
		p.valueLine(p.f.NewValue(Invalid, abi.Void))
	}
}

func (p *parser) scopeLine() {
	p.expect(strconv.Itoa(len(p.f.Scopes)))
	scope := codeinfo.Scope{Method: codeinfo.Name(p.quoted()), Parent: -1}
	if p.accept("@") {
		pos := p.position()
		scope.Parent, scope.ILOffset = pos.Scope, pos.ILOffset
	}
	p.f.Scopes = append(p.f.Scopes, scope)
}

func (p *parser) position() Pos {
	scope := p.int32()
	p.expect(":")
	return Pos{scope, p.int32()}
}

func (p *parser) slotLine(s *Slot) {
	for s.Shape = p.shape(); ; {
		switch role := p.oneOf(roleNames); {
		case role >= 0:
			s.Role, s.Index = Role(role), p.int32()
		case p.accept("home"):
			s.Home = p.int32()
		case p.accept("exposed"):
			s.Exposed = true
		case p.accept("pinned"):
			s.Pinned, s.Exposed = true, true
		case p.accept("declared"):
			s.Declared = codeinfo.Name(p.quoted())
		case p.accept("note"):
			s.Note = p.quoted()
		case p.accept("promoted"):
			promoted := Promoted{Part: p.part()}
			p.enclosed("(", ")", func() { promoted.Values = append(promoted.Values, p.operand()) })
			s.Promoted = append(s.Promoted, promoted)
		default:
			return
		}
	}
}

func (p *parser) regionLine(r *Region) {
	kind := p.oneOf(clauseNames)
	if kind < 0 {
		p.expected("catch, filtered or finally")
	}
	r.Kind = codeinfo.ClauseKind(kind)
	if p.accept("class") {
		r.Class = p.symbol()
	}
	if p.accept("filter") {
		r.Filter = p.blockName()
	}
	p.expect("handler")
	r.Handler = p.blockName()
	if p.accept("outer") {
		r.Outer = lookup(p, p.regions, "region")
	}
}

func (p *parser) blockLine() {
	p.block = p.blockName()
	for p.expect(":"); ; {
		switch at := p.peek(0); {
		case p.accept("from"):
			list := predList{at: at}
			p.each(func() { list.preds = append(list.preds, p.blockName()) })
			p.from[p.block] = list
		case p.accept("in"):
			p.block.Region = lookup(p, p.regions, "region")
		case p.accept("weight"):
			p.block.Weight = float32(p.float(32))
		case p.accept("cold"):
			p.block.Cold = true
		default:
			return
		}
	}
}

func (p *parser) orderPreds() {
	byID := func(a, b *Block) int { return int(a.ID - b.ID) }
	for _, b := range p.f.Blocks {
		if list, ok := p.from[b]; ok {
			if slices.SortFunc(b.Preds, byID); !slices.Equal(b.Preds, slices.SortedFunc(slices.Values(list.preds), byID)) {
				failAt(list.at, "these are not the edges that lead here")
			}
			b.Preds = list.preds
		}
	}
}

func (p *parser) valueLine(v *Value) {
	start, named := p.peek(0), p.peek(-1).text == "="
	op, ok := enumerated(&p.tokens, OpCount)
	if !ok || op == Invalid || op.Is(Floats) {
		failAt(start, "%q is not an operation", start.text)
	}
	if p.block == nil {
		failAt(start, "a value needs a block")
	}
	v.Op = op
	p.block.Append(v)
	if !op.HasCond() && p.accept(".") {
		v.Mem = p.kind()
	}
	if op.HasCond() || op == VecCompare {
		p.expect(".")
		if v.Cond, ok = enumerated(&p.tokens, 2*Unsigned); !ok {
			p.expected("a condition")
		}
	}
	p.f.NeedsLowering = p.f.NeedsLowering || op.NeedsLowering()
	if named && op != Call && op != State {
		v.Type = p.kind()
	}
	v.Aux = p.aux(op)
	if next := p.peek(0).text; !slices.Contains([]string{"\n", "#", "@", "->"}, next) && !slices.Contains(flagNames, next) {
		var args []*Value
		p.each(func() { args = append(args, p.operand()) })
		v.SetArgs(args...)
	}
	p.qualifiers(v)
	if p.accept("->") {
		p.each(func() { p.block.Link(p.blockName()) })
	}
}

func (p *parser) qualifiers(v *Value) {
	if p.accept("#") {
		failure, named := enumerated(&p.tokens, abi.FailureCount)
		if v.Int = int64(failure); !named {
			v.Int = p.int64()
		}
	}
	for bit := p.oneOf(flagNames); bit >= 0; bit = p.oneOf(flagNames) {
		v.Flags |= 1 << bit
	}
	if p.accept("@") {
		v.Pos = p.position()
	}
}
