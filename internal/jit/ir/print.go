package ir

import (
	"fmt"
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/native"
)

// The words of the text form, by the value or the bit that each stands for.
var (
	flagNames     = []string{"faults", "volatile", "invariant", "nonnull", "nonnegative", "text", "exact", "convergent", "aligned1", "aligned2", "aligned4", "aligned8", "inrange"}
	roleNames     = []string{"temporary", "this", "argument", "local"}
	clauseNames   = []string{"catch", "filtered", "finally"}
	dispatchNames = []string{"direct", "indirect", "virtual", "selector"}
)

type printer struct {
	strings.Builder
	regions map[*Region]int
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// when prints only if there is something to say.
func (p *printer) when(worthSaying bool, format string, args ...any) {
	if worthSaying {
		p.printf(format, args...)
	}
}

// String returns f in the form that Parse reads.
func (f *Func) String() string {
	p := printer{regions: map[*Region]int{}}
	for i, r := range f.Regions {
		p.regions[r] = i
	}
	p.printf("func %s", signatureText(f.Call))
	p.when(f.Optimized, " optimized")
	p.when(f.Inherited != 0, " inherited %d", f.Inherited)
	p.printf("\n")
	for i, s := range f.Scopes {
		p.printf("scope %d %q", i, nameOf(s.Method))
		p.when(s.Parent >= 0, " @%d:%d", s.Parent, s.ILOffset)
		p.printf("\n")
	}
	for _, s := range f.Slots {
		p.slot(s)
	}
	for _, r := range f.Regions {
		p.region(r)
	}
	for _, b := range f.Blocks {
		p.block(b)
	}
	return p.String()
}

func (p *printer) slot(s *Slot) {
	p.printf("slot s%d %s", s.ID, shapeText(s.Shape))
	p.when(s.Role != Temporary, " %s %d", roleNames[s.Role], s.Index)
	p.when(s.Home != 0, " home %d", s.Home)
	p.when(s.Exposed, " exposed")
	p.when(s.Pinned, " pinned")
	p.when(s.Declared != nil, " declared %q", nameOf(s.Declared))
	p.when(s.Note != "", " note %q", s.Note)
	for _, promoted := range s.Promoted {
		var present []*Value
		for _, v := range promoted.Values {
			if v = v.Resolved(); v.Block != nil || v.Op.Is(Floats) {
				present = append(present, v)
			}
		}
		p.printf(" promoted %s (%s)", partText(promoted.Part), join(present, (*Value).Name))
	}
	p.printf("\n")
}

func (p *printer) region(r *Region) {
	p.printf("region r%d %s", p.regions[r], clauseNames[r.Kind])
	if r.Class != nil {
		p.printf(" class %s", symbolText(r.Class))
	}
	p.when(r.Filter != nil, " filter %v", r.Filter)
	p.printf(" handler %v", r.Handler)
	p.when(r.Outer != nil, " outer r%d", p.regions[r.Outer])
	p.printf("\n")
}

func (p *printer) block(b *Block) {
	p.printf("%v:", b)
	p.when(len(b.Preds) > 1, " from %s", join(b.Preds, (*Block).String))
	p.when(b.Region != nil, " in r%d", p.regions[b.Region])
	p.when(b.Weight != 1, " weight %g", b.Weight)
	p.when(b.Cold, " cold")
	for _, v := range b.Values {
		p.printf("\n  %v", v)
	}
	p.when(len(b.Succs) > 0, " -> %s", join(b.Succs, (*Block).String))
	p.printf("\n")
}

func (b *Block) String() string {
	if b == nil {
		return "nil"
	}
	return "b" + strconv.Itoa(int(b.ID))
}

// String returns v's line of the text form.
func (v *Value) String() string {
	if v.Op.Is(Floats) {
		return v.Name()
	}
	var p printer
	p.when(v.Type != abi.Void || v.Op == Call || v.Op == State, "%s = ", v.Name())
	p.printf("%v", v.Op)
	p.when(v.Mem != abi.Void, ".%v", v.Mem)
	p.when(v.Op.HasCond() || v.Op == VecCompare, ".%v", v.Cond)
	p.when(v.Type != abi.Void, " %v", v.Type)
	p.when(v.Aux != nil, " %s", auxText(v.Aux))
	p.when(len(v.Args) > 0, " %s", join(v.Args, (*Value).Name))
	if v.Op == Check && v.Int >= 0 && v.Int < int64(abi.FailureCount) {
		p.printf(" #%v", abi.Failure(v.Int))
	} else {
		p.when(v.Int != 0 || v.Op == Param || v.Op == Result, " #%d", v.Int)
	}
	for i, name := range flagNames {
		p.when(v.Flags&(1<<i) != 0, " %s", name)
	}
	p.when(v.Pos != Pos{}, " @%d:%d", v.Pos.Scope, v.Pos.ILOffset)
	return p.String()
}

// HasCond reports whether op begins by comparing its first two arguments.
func (op Op) HasCond() bool { return op == Compare || op == Select || op == Check || op == Branch }

// Name returns how v is written where it is used.
func (v *Value) Name() string {
	if v == nil {
		return "nil"
	}
	switch v.Op {
	case Const:
		return constText(v)
	case Symbol:
		return symbolText(v.Symbol()) + offsetText(v.Int)
	case SlotAddr:
		return fmt.Sprintf("&s%d%s", v.Slot().ID, offsetText(v.Int))
	}
	return "v" + strconv.Itoa(int(v.ID))
}

func offsetText(offset int64) string {
	if offset == 0 {
		return ""
	}
	return fmt.Sprintf("%+d", offset)
}

func constText(v *Value) string {
	switch {
	case v.Type == abi.I32:
		return strconv.FormatInt(v.Int, 10)
	case v.Type == abi.I64:
		return strconv.FormatInt(v.Int, 10) + "L"
	case v.Type == abi.Ref && v.Int == 0:
		return "null"
	case !v.Type.IsFloat() || math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return fmt.Sprintf("%v(%#x)", v.Type, v.Int)
	}
	text := strconv.FormatFloat(v.Float(), 'g', -1, int(width(v.Type)))
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if v.Type == abi.F32 {
		text += "f"
	}
	return text
}

func auxText(aux any) string {
	switch aux := aux.(type) {
	case *codeinfo.Symbol:
		return symbolText(aux)
	case *abi.Shape:
		return shapeText(aux)
	case *Callee:
		return calleeText(aux)
	case *Frame:
		return "{" + join(aux.Pieces, pieceText) + "}"
	}
	return fmt.Sprintf("%T", aux)
}

func pieceText(piece Piece) string {
	if piece.Part.Kind == abi.Void {
		return strconv.Itoa(int(piece.Variable))
	}
	return fmt.Sprintf("%d %s", piece.Variable, partText(piece.Part))
}

func calleeText(c *Callee) string {
	var p printer
	p.when(c.Dispatch != Direct, "%s ", dispatchNames[c.Dispatch])
	p.when(c.Native, "native ")
	p.when(c.Dispatch == Virtual, "%d ", c.Slot)
	p.when(c.Dispatch == Selector, "%d ", c.Selector)
	p.when(c.Method != nil, "%q ", nameOf(c.Method))
	if c.Cell != nil && (c.Dispatch != Direct || c.Cell.Addr != madeUpAddress(codeinfo.SymbolCell, nameOf(c.Method))) {
		p.printf("via %s ", symbolText(c.Cell))
	}
	p.when(c.Note != "", "note %q ", c.Note)
	p.printf("%s", signatureText(c.Call))
	return p.String()
}

func nameOf(x fmt.Stringer) string {
	if x == nil {
		return ""
	}
	return x.String()
}

// madeUpAddress is where a symbol lies if the text does not say.
func madeUpAddress(kind codeinfo.SymbolKind, name string) native.Addr {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return native.Addr(uint64(kind+1)<<40 | uint64(hash.Sum32())<<8)
}

func symbolText(s *codeinfo.Symbol) string {
	name := nameOf(s.Of)
	if s.Addr == madeUpAddress(s.Kind, name) {
		return fmt.Sprintf("%v(%q)", s.Kind, name)
	}
	return fmt.Sprintf("%v(%q, %#x)", s.Kind, name, uint64(s.Addr))
}

func partText(part abi.Part) string { return fmt.Sprintf("%v@%d", part.Kind, part.Offset) }

func shapeText(s *abi.Shape) string {
	switch {
	case s.InMemory():
		return fmt.Sprintf("memory(%d, %d){%s}", s.Size, s.Align, join(s.Traced, partText))
	case len(s.Parts) == 1 && s.Size == s.Parts[0].Kind.Size() && s.Align == s.Size:
		return s.Parts[0].Kind.String()
	}
	return fmt.Sprintf("struct(%d, %d){%s}", s.Size, s.Align, join(s.Parts, partText))
}

// signatureText writes the parameters and result from which target.NewCall makes c.
func signatureText(c *abi.Call) string {
	if c == nil {
		return "()"
	}
	args := c.Args
	if c.Buffer != nil {
		args = args[:len(args)-1]
	}
	params := make([]string, len(c.First))
	for i := len(params) - 1; i >= 0; i-- {
		args, params[i] = args[:c.First[i]], locationsText(args[c.First[i]:])
	}
	text := "(" + strings.Join(params, ", ")
	if c.Buffer != nil {
		text += " -> " + shapeText(c.Buffer)
	} else if len(c.Results) > 0 {
		text += " -> " + locationsText(c.Results)
	}
	return strings.Replace(text, "( ", "(", 1) + ")"
}

func locationsText(locations []abi.Location) string {
	text := join(locations, func(l abi.Location) string {
		if l.Memory != nil {
			return shapeText(l.Memory)
		}
		return l.Kind.String()
	})
	if len(locations) == 1 {
		return text
	}
	return "[" + text + "]"
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
