package ilfuzz

import (
	"slices"
	"strings"
)

// intrinsics is the assembly whose mention tells a judge that a program needs the real class library.
const intrinsics = "[System.Runtime.Intrinsics]"

const vectorClass = intrinsics + "System.Runtime.Intrinsics.Vector128"

var laneTypes = []*typ{i1, u1, i2, u2, i4, i8, r4, r8}

func (g *generator) vectorOf(lane *typ) *typ {
	name := vectorName(lane.name)
	if g.derivedTypes[name] == nil {
		g.derivedTypes[name] = &typ{kind: vector, name: name, elem: lane}
	}
	return g.derivedTypes[name]
}

func vectorName(lane string) string { return "valuetype " + vectorClass + "`1<" + lane + ">" }

func (t *typ) lanes() int { return 16 / t.elem.size }

// vectorCall returns a call of a method of Vector128. In sig, such as "V Add(V, V)", V is a vector and T its lane.
// The method is generic unless it has an overload for each type of lane.
func vectorCall(lane *typ, generic bool, sig string) string {
	result, rest, _ := strings.Cut(sig, " ")
	name, params, _ := strings.Cut(rest, "(")
	t := lane.name
	if generic {
		t, name = "!!0", name+"<"+lane.name+">"
	}
	types := strings.NewReplacer("V", vectorName(t), "T", t)
	return "call " + types.Replace(result) + " " + vectorClass + "::" + name + "(" + types.Replace(params)
}

func reinterpret(from, to *typ) string {
	return "call " + vectorName("!!1") + " " + vectorClass + "::As<" + from.name + ", " + to.name + ">(" + vectorName("!!0") + ")"
}

// freshVector has one value in every lane, or a different one in each.
func (m *method) freshVector(t *typ, depth int) *node {
	switch lane := t.elem; {
	case depth < -1:
		return seq(t.least())
	case m.chance(40):
		return seq(m.expr(lane, depth-1), vectorCall(lane, true, m.oneOf("V Create(T)", "V Create(T)", "V CreateScalar(T)")))
	case lane.kind == integer:
		return seq(m.exprs([]*typ{i8, i8}, depth-1), vectorCall(i8, false, "V Create(T, T)"), reinterpret(i8, lane))
	case lane == r4 && m.chance(60): // as a Vector3 has it
		return seq(m.exprs([]*typ{r4, r4, r4}, depth-1), "ldc.r4 0", vectorCall(lane, false, "V Create(T, T, T, T)"))
	default:
		return seq(m.exprs(slices.Repeat([]*typ{lane}, t.lanes()), depth-1), vectorCall(lane, false, "V Create(T"+strings.Repeat(", T", t.lanes()-1)+")"))
	}
}

// vectorArithmetic never shows the bits of a float lane, because which NaN an operation yields is not defined.
func (m *method) vectorArithmetic(t *typ, depth int) *node {
	lane := t.elem
	operand := func() *node { return m.expr(t, depth-1) }
	switch form := m.IntN(16); {
	case form == 0:
		return seq(operand(), vectorCall(lane, true, "V "+m.oneOf("Negate", "Abs")+"(V)"))
	case form == 1:
		return seq(operand(), m.laneIndex(t), m.expr(lane, depth-1), vectorCall(lane, true, "V WithElement(V, int32, T)"))
	case form == 2:
		return seq(m.comparedLanes(t, depth), operand(), operand(), vectorCall(lane, true, "V ConditionalSelect(V, V, V)"))
	case form < 8:
		return seq(operand(), operand(), vectorCall(lane, true, "V "+m.oneOf("Add", "Subtract", "Multiply", "Min", "Max")+"(V, V)"))
	case lane.kind == float && form < 12:
		return seq(operand(), operand(), vectorCall(lane, true, "V Divide(V, V)"))
	case lane.kind == float:
		return seq(operand(), m.oneOf(vectorCall(lane, true, "V Sqrt(V)"), vectorCall(lane, false, "V Floor(V)"), vectorCall(lane, false, "V Ceiling(V)")))
	case form < 10:
		return seq(operand(), operand(), vectorCall(lane, true, "V "+m.oneOf("BitwiseAnd", "BitwiseOr", "Xor", "AndNot", "AddSaturate", "SubtractSaturate")+"(V, V)"))
	case form < 12:
		return seq(operand(), m.expr(i4, 0), vectorCall(lane, false, "V "+m.oneOf("ShiftLeft", "ShiftRightLogical")+"(V, int32)"))
	case form == 12:
		return seq(operand(), operand(), vectorCall(lane, false, "V Shuffle(V, V)"))
	case form == 13:
		from := pick(m, m.vectors)
		return seq(m.comparedLanes(from, depth), reinterpret(from.elem, lane))
	}
	from := pick(m, integers)
	return seq(m.expr(m.vectorOf(from), depth-1), reinterpret(from, lane))
}

func (m *method) comparedLanes(t *typ, depth int) *node {
	name := m.oneOf("Equals", "LessThan", "LessThanOrEqual", "GreaterThan", "GreaterThanOrEqual")
	return seq(m.exprs([]*typ{t, t}, depth-1), vectorCall(t.elem, true, "V "+name+"(V, V)"))
}

func (m *method) laneIndex(t *typ) *node {
	if m.chance(70) {
		return seq("ldc.i4", m.IntN(t.lanes()))
	}
	return seq(m.expr(i4, 0), "ldc.i4", t.lanes()-1, "and")
}

// fromVector computes a number of type t from vectors.
func (m *method) fromVector(t *typ, depth int) *node {
	v := pick(m, m.vectors)
	var n *node
	switch form := m.IntN(4); {
	case form == 0:
		n = seq(m.comparedLanes(v, depth), vectorCall(v.elem, true, "uint32 ExtractMostSignificantBits(V)"))
	case form == 1:
		n = seq(m.exprs([]*typ{v, v}, depth-1), vectorCall(v.elem, true, "bool "+m.oneOf("EqualsAll", "EqualsAny", "LessThanAll", "GreaterThanAny")+"(V, V)"))
	case form == 2 && v.elem.kind == integer:
		n = seq(m.expr(v, depth-1), vectorCall(v.elem, true, "T Sum(V)"))
	default:
		n = seq(m.expr(v, depth-1), m.laneIndex(v), vectorCall(v.elem, true, "T GetElement(V, int32)"))
	}
	return seq(n, "conv."+t.load)
}

// digestLanes returns code that adds each lane of the argument to the int64 on the stack.
func (g *generator) digestLanes(t *typ) *node {
	n, read := seq(), t
	if t.elem.kind == integer {
		read = g.vectorOf(i8)
	}
	for i := range read.lanes() {
		n.add(optional("ldc.i8 31 mul ldarg.0", reinterpret(t.elem, read.elem), "ldc.i4", i, vectorCall(read.elem, true, "T GetElement(V, int32)"), g.digest(read.elem, 0), "add"))
	}
	return n
}
