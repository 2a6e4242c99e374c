package ir

import (
	"math"
	"text/scanner"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
)

// maxParsedSize bounds the sizes and offsets in a shape.
const maxParsedSize = 1 << 30

func (p *parser) operand() *Value {
	switch {
	case p.accept("null"):
		return p.f.Const(abi.Ref, 0)
	case p.accept("&"):
		return p.f.SlotAddr(lookup(p, p.slots, "slot"), p.offset())
	case p.peek(0).kind != scanner.Ident:
		return p.number()
	case p.peek(1).text != "(":
		return lookup(p, p.values, "value")
	}
	if kind, ok := enumerated(&p.tokens, abi.KindCount); ok {
		p.expect("(")
		bits := p.int64()
		p.expect(")")
		return p.f.Const(kind, bits)
	}
	v := p.f.SymbolAddr(p.symbol())
	if v.Int = p.offset(); v.Int != 0 {
		v.Type = abi.I64
	}
	return v
}

func (p *parser) offset() int64 {
	if sign := p.peek(0).text; sign != "+" && sign != "-" {
		return 0
	}
	return int64(p.int32())
}

func (p *parser) number() *Value {
	digits := 0
	if p.peek(0).text == "-" {
		digits++
	}
	switch {
	case p.peek(digits).kind == scanner.Float:
		x := p.float(64)
		if p.accept("f") {
			return p.f.FloatConst(abi.F32, x)
		}
		return p.f.FloatConst(abi.F64, x)
	case p.peek(digits+1).text == "L":
		n := p.int64()
		p.next()
		return p.f.Const(abi.I64, n)
	}
	return p.f.Const(abi.I32, p.integer(math.MinInt32, math.MaxUint32))
}

func (p *parser) aux(op Op) any {
	switch op {
	case New, NewArray, InitType, Countdown:
		return p.symbol()
	case Move, Zero:
		return p.shape()
	case Call, TailCall:
		return p.callee()
	case State:
		frame := new(Frame)
		p.enclosed("{", "}", func() {
			piece := Piece{Variable: p.int32()}
			if p.peek(0).kind == scanner.Ident {
				piece.Part = p.part()
			}
			frame.Pieces = append(frame.Pieces, piece)
		})
		return frame
	}
	return nil
}

func (p *parser) symbol() *codeinfo.Symbol {
	kind, ok := enumerated(&p.tokens, codeinfo.SymbolKindCount)
	if !ok {
		p.expected("a kind of symbol")
	}
	p.expect("(")
	name := p.quoted()
	address := madeUpAddress(kind, name)
	if p.accept(",") {
		address = native.Addr(p.integer(0, math.MaxInt64))
	}
	p.expect(")")
	return p.intern(codeinfo.Symbol{Kind: kind, Addr: address, Of: codeinfo.Name(name)})
}

func (p *parser) intern(s codeinfo.Symbol) *codeinfo.Symbol {
	if p.symbols[s] == nil {
		p.symbols[s] = &s
	}
	return p.symbols[s]
}

func (p *parser) callee() *Callee {
	c := &Callee{Dispatch: Dispatch(max(p.oneOf(dispatchNames), 0))}
	c.Native = p.accept("native")
	switch c.Dispatch {
	case Virtual:
		c.Slot = p.int32()
	case Selector:
		c.Selector = abi.Request(p.integer(0, math.MaxUint32))
	}
	if p.peek(0).kind == scanner.String {
		c.Method = codeinfo.Name(p.quoted())
	}
	if name := nameOf(c.Method); p.accept("via") {
		c.Cell = p.symbol()
	} else if c.Dispatch == Direct {
		c.Cell = p.intern(codeinfo.Symbol{Kind: codeinfo.SymbolCell, Addr: madeUpAddress(codeinfo.SymbolCell, name), Of: codeinfo.Name(name)})
	}
	if p.accept("note") {
		c.Note = p.quoted()
	}
	c.Call = p.signature()
	return c
}

func (p *parser) kind() abi.Kind {
	start := p.peek(0)
	kind, _ := enumerated(&p.tokens, abi.KindCount)
	if kind == abi.Void {
		failAt(start, "%q is not a kind", start.text)
	}
	return kind
}

func (p *parser) part() abi.Part {
	kind := p.kind()
	p.expect("@")
	return abi.Part{Kind: kind, Offset: int32(p.integer(0, maxParsedSize))}
}

func (p *parser) shape() *abi.Shape {
	start := p.peek(0)
	inMemory := p.accept("memory")
	if !inMemory && !p.accept("struct") {
		return p.kind().Shape()
	}
	s := new(abi.Shape)
	p.expect("(")
	s.Size = int32(p.integer(0, maxParsedSize))
	p.expect(",")
	s.Align = int32(p.integer(0, maxParsedSize))
	p.expect(")")
	parts := []abi.Part{}
	p.enclosed("{", "}", func() { parts = append(parts, p.part()) })
	for _, part := range parts {
		if part.Offset+part.Kind.Size() > s.Size {
			failAt(start, "%s lies outside its shape", partText(part))
		}
		if part.Kind.IsTraced() {
			s.Traced = append(s.Traced, part)
		}
	}
	if !inMemory {
		s.Parts = p.fewParts(start, parts)
	}
	return s
}

func (p *parser) fewParts(at token, parts []abi.Part) []abi.Part {
	if len(parts) > abi.MaxParts {
		failAt(at, "a value has at most %d parts", abi.MaxParts)
	}
	return parts
}

// passed reads a parameter or result. A Call keeps no more of one than its kinds.
func (p *parser) passed() *abi.Shape {
	start := p.peek(0)
	if start.text != "[" {
		return p.shape()
	}
	parts := []abi.Part{}
	p.enclosed("[", "]", func() { parts = append(parts, abi.Part{Kind: p.kind()}) })
	return &abi.Shape{Parts: p.fewParts(start, parts)}
}

func (p *parser) signature() *abi.Call {
	var params []*abi.Shape
	var result *abi.Shape
	p.expect("(")
	if next := p.peek(0).text; next != ")" && next != "->" {
		p.each(func() { params = append(params, p.passed()) })
	}
	if p.accept("->") {
		result = p.passed()
	}
	p.expect(")")
	return target.NewCall(params, result)
}
