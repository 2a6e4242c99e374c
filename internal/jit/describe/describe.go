// Package describe fills in the parts of a listing that come from the IR: the
// header and the local variable table.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/codeinfo"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/listing"
)

// Machine is what the back end made of a method.
type Machine struct {
	Name         string // such as "X64 with AVX2 - Unix"
	FramePointer string
	// Slot returns the frame offset of a slot, or 0 if it has no room.
	Slot func(*ir.Slot) int32
	// Value returns the register or frame address where a value is defined, or
	// "" if it was folded into its users.
	Value func(*ir.Value) string
}

// Method sets the header and the variables of m, whose Tier is already set.
func Method(m *listing.Method, f *ir.Func, machine Machine) {
	m.Header = header(m.Tier, f, machine)
	t := table{machine: machine, ofValue: make([]count, f.NumValues()), ofSlot: make([]count, len(f.Slots))}
	t.countReferences(f)
	t.adoptPhis(f)
	slots := slices.Clone(f.Slots)
	slices.SortStableFunc(slots, func(a, b *ir.Slot) int { return cmp.Compare(rank[a.Role], rank[b.Role]) })
	for _, s := range slots {
		t.addSlot(s)
	}
	for number, s := range slots {
		t.addParts(s, number)
	}
	slices.SortStableFunc(t.tracked, func(a, b int) int { return cmp.Compare(t.rows[b].WeightedRefs, t.rows[a].WeightedRefs) })
	for place, row := range t.tracked {
		t.rows[row].Tracked = place + 1
	}
	m.Variables = t.rows
}

func header(tier string, f *ir.Func, machine Machine) []string {
	lines := []string{"Emitting code for " + machine.Name, tier + " code"}
	if f.Inherited != 0 {
		lines = append(lines, fmt.Sprintf("takes over a running frame of %d bytes", f.Inherited))
	}
	if f.Optimized {
		lines = append(lines, "optimized code")
	}
	lines = append(lines, machine.FramePointer+" based frame", "partially interruptible", "No PGO data")
	if len(f.Scopes) > 0 && f.Scopes[0].Profiled {
		lines[len(lines)-1] = "with Dynamic PGO"
	}
	var inlinees []string
	profiled := 0
	for i := 1; i < len(f.Scopes); i++ {
		s := f.Scopes[i]
		if s.Profiled {
			profiled++
		}
		inlinees = append(inlinees, fmt.Sprintf("INL%02d %s at %s: %s", i, s.Method, place(s.Parent, s.ILOffset), cmp.Or(s.Why, "as in the frame taken over")))
	}
	if len(inlinees) > 0 {
		lines = append(lines, fmt.Sprintf("%d inlinees with PGO data; %d inlinees without PGO data", profiled, len(inlinees)-profiled))
	}
	lines = append(lines, inlinees...)
	for _, l := range f.VectorLoops {
		lines = append(lines, fmt.Sprintf("loop at %s vectorized: %d turns at a time", place(l.Scope, l.ILOffset), l.Turns))
	}
	for _, r := range f.Remarks {
		if r.Kind == codeinfo.NotVectorized {
			lines = append(lines, fmt.Sprintf("loop at %s not vectorized: %s", place(r.Scope, r.ILOffset), r.Reason))
		}
	}
	return lines
}

// place names an IL instruction of the method, or of one that was inlined.
func place(scope, ilOffset int32) string {
	if scope > 0 {
		return fmt.Sprintf("INL%02d IL_%04x", scope, ilOffset)
	}
	return fmt.Sprintf("IL_%04x", ilOffset)
}

// rank orders the table.
var rank = [...]int{ir.This: 0, ir.Argument: 1, ir.Local: 2, ir.Temporary: 3}

var typeNames = [abi.KindCount]string{
	abi.I8: "byte", abi.U8: "ubyte", abi.I16: "short", abi.U16: "ushort", abi.I32: "int", abi.I64: "long",
	abi.F32: "float", abi.F64: "double", abi.Ref: "ref", abi.ByRef: "byref", abi.V128: "simd16", abi.V256: "simd32",
}

type count struct {
	refs     int
	weighted float64
}

func (c *count) add(b *ir.Block) {
	c.refs++
	if !b.Cold {
		c.weighted += float64(b.Weight)
	}
}

func (c count) addTo(v *listing.Variable) {
	v.Refs += c.refs
	v.WeightedRefs += c.weighted
}

type table struct {
	machine         Machine
	ofValue, ofSlot []count                   // by ID
	heirs           map[*ir.Value][]*ir.Value // the phis that go with a value
	rows            []listing.Variable
	tracked         []int // the rows that values make up
	temporaries     int
}

// countReferences counts definitions and uses. A phi is neither: it only joins
// the assignments of a variable.
func (t *table) countReferences(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.Phi || v.Op == ir.Alias {
				continue
			}
			t.ofValue[v.ID].add(b)
			for _, arg := range v.Args {
				if arg = arg.Resolved(); arg.Op == ir.SlotAddr {
					t.ofSlot[arg.Slot().ID].add(b)
				} else if !arg.Op.Is(ir.Floats) {
					t.ofValue[arg.ID].add(b)
				}
			}
		}
	}
}

// adoptPhis finds variables for the phis that passes made after promotion: each
// goes with the argument that is computed most often.
func (t *table) adoptPhis(f *ir.Func) {
	named := map[*ir.Value]bool{}
	for _, s := range f.Slots {
		for _, p := range s.Promoted {
			for _, v := range p.Values {
				named[v.Resolved()] = true
			}
		}
	}
	weight := func(v *ir.Value) float32 {
		if b := v.Resolved().Block; b != nil {
			return b.Weight
		}
		return 0
	}
	t.heirs = map[*ir.Value][]*ir.Value{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.Phi && !named[v] {
				main := slices.MaxFunc(v.Args, func(x, y *ir.Value) int { return cmp.Compare(weight(x), weight(y)) }).Resolved()
				t.heirs[main] = append(t.heirs[main], v)
			}
		}
	}
}

func isScalar(s *abi.Shape) bool { return len(s.Parts) == 1 && s.Parts[0].Kind.Size() == s.Size }

// isWhole reports whether values took the place of s in one piece.
func isWhole(s *ir.Slot) bool { return isScalar(s.Shape) && len(s.Promoted) == 1 }

func (t *table) name(s *ir.Slot) string {
	switch s.Role {
	case ir.This:
		return "this"
	case ir.Argument:
		return fmt.Sprintf("arg%d", s.Index)
	case ir.Local:
		return fmt.Sprintf("loc%d", s.Index)
	}
	return t.temporary()
}

func (t *table) temporary() string {
	t.temporaries++
	return fmt.Sprintf("tmp%d", t.temporaries)
}

func (t *table) addSlot(s *ir.Slot) {
	row := listing.Variable{Name: t.name(s), Type: "struct", StructBytes: int(s.Shape.Size), Notes: notes(s)}
	if isScalar(s.Shape) {
		row.Type, row.StructBytes = typeNames[s.Shape.Parts[0].Kind], 0
	}
	t.ofSlot[s.ID].addTo(&row)
	if offset := t.machine.Slot(s); offset != 0 {
		row.Home = listing.FrameAddress(t.machine.FramePointer, offset)
	}
	var values []*ir.Value
	if isWhole(s) {
		values = s.Promoted[0].Values
	}
	t.add(row, values)
}

func notes(s *ir.Slot) (list []string) {
	if s.Exposed {
		list = append(list, "do-not-enreg[X]", "addr-exposed")
	}
	if s.Role == ir.This {
		list = append(list, "this")
	}
	if s.Pinned {
		list = append(list, "pinned")
	}
	if s.Note != "" {
		list = append(list, strconv.Quote(s.Note))
	}
	if s.Declared != nil && (!isScalar(s.Shape) || s.Shape.Parts[0].Kind == abi.Ref) {
		list = append(list, "<"+s.Declared.String()+">")
	}
	return list
}

func (t *table) addParts(s *ir.Slot, number int) {
	if isWhole(s) {
		return
	}
	for _, p := range s.Promoted {
		note := fmt.Sprintf(`"field V%02d (fldOffset=%#x)"`, number, p.Part.Offset)
		t.add(listing.Variable{Name: t.temporary(), Type: typeNames[p.Part.Kind], Notes: []string{note, "P-INDEP"}}, p.Values)
	}
}

// add appends a row, with the references and homes of what is left of its values.
func (t *table) add(row listing.Variable, values []*ir.Value) {
	home, seen := "", map[*ir.Value]bool{}
	for values = slices.Clone(values); len(values) > 0; values = values[1:] {
		v := values[0].Resolved()
		if seen[v] {
			continue
		}
		seen[v], values = true, append(values, t.heirs[v]...)
		if t.ofValue[v.ID].refs == 0 {
			continue
		}
		where := t.machine.Value(v)
		switch {
		case where == "":
			continue
		case home == "":
			home = where
		case home != where:
			home = "registers"
		}
		t.ofValue[v.ID].addTo(&row)
	}
	if home != "" {
		row.Home = home
		t.tracked = append(t.tracked, len(t.rows))
	}
	t.rows = append(t.rows, row)
}
