package opt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A generator writes a random function that always ends, as the importer would:
// with its variables in slots. It takes two arrays of i32, either of which may be
// null, and two numbers.
type generator struct {
	*rand.Rand
	head, body strings.Builder
	names      int
	region     string
	counters   []string // the slots of the loops under way
	exits      []string
}

const generatedHead = `func (ref, ref, i32, i32 -> i32)
slot a0 ref
slot a1 ref
slot n0 i32
slot n1 i32
slot n2 i32
slot flag u8
slot wide i64
slot m0 memory(24, 8){}
slot m1 memory(24, 8){}
slot lent i32
slot o0 ref
slot o1 ref
`

func generate(seed uint64) string {
	if seed%2 == 1 {
		return generateLoops(seed)
	}
	return generateWith(seed, func(g *generator) { g.statements(3) })
}

func generateWith(seed uint64, body func(*generator)) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.block("entry")
	var params []string
	for i, t := range []string{"ref", "ref", "i32", "i32"} {
		params = append(params, g.value("param %s #%d", t, i))
	}
	for i, store := range []string{"ref &a0", "ref &a1", "i32 &n0", "i32 &n1"} {
		g.line("store.%s, %s", store, params[i])
	}
	g.allocate(0)
	g.allocate(1)
	body(g)
	g.line(`call "Show" (i32, i32, i64) %s, %s, %s`, g.value("load.i32 i32 &n0"), g.value("load.i32 i32 &n1"), g.value("load.i64 i64 &wide"))
	g.line("return %s", g.int32(2))
	return generatedHead + g.head.String() + g.body.String()
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("x", g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.body, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	name := g.name()
	g.line(name+" = "+format, args...)
	return name
}

func (g *generator) block(name string) { fmt.Fprintf(&g.body, "%s:%s\n", name, g.region) }

func (g *generator) jumpThen(target, next string) {
	g.line("jump -> %s", target)
	g.block(next)
}

func (g *generator) cond() string {
	return pick(g, "lt", "le", "gt", "ge", "eq", "ne", "ult", "ule", "ugt", "uge")
}

func (g *generator) constant(t string) string {
	n := pick[int64](g, 0, 0, 1, 1, -1, 2, 3, 4, 5, 7, 8, 10, 31, 32, 255, -8, math.MaxInt32, math.MinInt32, math.MaxInt32-1)
	if t == "i64" {
		return fmt.Sprint(pick[int64](g, n, n, n, math.MaxInt64, math.MinInt64, math.MaxUint32, 63), "L")
	}
	return fmt.Sprint(n)
}

func (g *generator) array() string { return g.value("load.ref ref &a%d", pick(g, 0, 0, 1)) }

// allocate makes an object that has two numbers and a reference to another.
func (g *generator) allocate(slot int) {
	object := g.value(`new ref type("T") #32`)
	if slot == 1 {
		g.line(`call "Show" (i32) 1`)
		g.line("store.ref %s, %s #16", object, g.value("load.ref ref &o0"))
		g.line("barrier %s #16", object)
	}
	g.line("store.ref &o%d, %s", slot, object)
}

func (g *generator) object() string {
	object := g.value("load.ref ref &o%d", g.IntN(2))
	if g.IntN(4) == 0 {
		return g.value("load.ref ref %s #16", g.value("load.ref ref &o1"))
	}
	return object
}

func (g *generator) length(array string) string {
	return g.value("load.i32 i32 %s #8 faults invariant nonnegative", array)
}

func (g *generator) counter() string {
	if len(g.counters) == 0 {
		return g.value("load.i32 i32 &n%d", g.IntN(3))
	}
	return g.value("load.i32 i32 &%s", pick(g, g.counters...))
}

func (g *generator) element() string {
	array, index := g.array(), g.counter()
	switch g.IntN(6) {
	case 0:
		index = g.value("add i32 %s, %d", index, g.IntN(3)-1)
	case 1:
		index = g.int32(1)
	case 2:
		index = fmt.Sprint(g.IntN(2))
	}
	g.line("check.ult %s, %s #index", index, g.length(array))
	return g.value("add byref %s, %s nonnull", array, g.value("mul i64 %s, 4L", g.value("extendu i64 %s", index)))
}

// place returns the kind, address and qualifiers of somewhere that holds an i32 or less.
func (g *generator) place() (kind, address, qualifiers string) {
	switch g.IntN(12) {
	case 6, 7:
		return "i32", g.object(), pick(g, "#8", "#12")
	case 0:
		return pick(g, "u8", "i8"), "&flag", ""
	case 1:
		return pick(g, "i32", "u16", "i16", "u8"), pick(g, "&wide", "&m0", "&m1", "&m1+8"), pick(g, "#0", "#4")
	case 2:
		return "i32", pick(g, "&lent", "&m0+16", "&m1+20"), ""
	case 3, 4:
		return "i32", g.element(), "#16"
	case 5:
		return "i32", g.array(), "#16 faults"
	}
	return "i32", fmt.Sprint("&n", g.IntN(3)), ""
}

func (g *generator) int32(depth int) string {
	switch choice := g.IntN(5 + 7*min(depth, 1)); choice {
	case 0:
		return g.constant("i32")
	case 1:
		return g.counter()
	case 2:
		return g.length(g.array())
	case 3, 4:
		kind, address, qualifiers := g.place()
		return g.value("load.%s i32 %s %s", kind, address, qualifiers)
	case 5:
		return g.value("narrow.%s i32 %s", pick(g, "i8", "u8", "i16", "u16"), g.int32(depth-1))
	case 6:
		return g.value("truncate i32 %s", g.int64(depth))
	case 7:
		return g.value("compare.%s i32 %s", g.cond(), g.operands(depth-1))
	}
	return g.arithmetic("i32", g.int32, depth-1)
}

func (g *generator) int64(depth int) string {
	switch g.IntN(4 + 3*min(depth, 1)) {
	case 0:
		return g.constant("i64")
	case 1:
		return g.value("load.i64 i64 %s", pick(g, "&wide", "&m0+8"))
	case 2, 3:
		return g.value("%s i64 %s", pick(g, "extend", "extendu"), g.int32(max(depth-1, 0)))
	}
	return g.arithmetic("i64", g.int64, depth-1)
}

func (g *generator) arithmetic(t string, operand func(int) string, depth int) string {
	a, b := operand(depth), g.constant(t)
	if g.IntN(2) == 0 {
		b = operand(depth)
	}
	switch suffix := map[string]string{"i64": "L"}[t]; g.IntN(12) {
	case 0:
		return g.value("%s %s %s", pick(g, "neg", "not"), t, a)
	case 1, 2:
		return g.value("%s %s %s, %s", pick(g, "shl", "shr", "shru", "rotateleft"), t, a, pick(g, g.constant("i32"), g.int32(0)))
	case 3:
		return g.value("%schecked%s %s %s, %s", pick(g, "add", "sub", "mul"), pick(g, "", "u"), t, a, b)
	case 4, 5:
		g.line("check.ne %s, 0%s #divide", b, suffix)
		g.line("check.ne %s, -1%s #overflow", b, suffix)
		return g.value("%s %s %s, %s", pick(g, "div", "divu", "rem", "remu"), t, a, b)
	}
	return g.value("%s %s %s, %s", pick(g, "add", "add", "add", "sub", "sub", "mul", "and", "and", "or", "xor", "mulhigh", "mulhighu"), t, a, b)
}

func (g *generator) operands(depth int) string {
	switch g.IntN(8) {
	case 0:
		return g.int64(depth) + ", " + g.int64(0)
	case 1, 2:
		return g.value("load.u8 i32 &flag") + ", 0"
	}
	return g.int32(depth) + ", " + g.int32(0)
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(4) {
		if depth > 0 && g.IntN(2) == 0 {
			pick(g, g.choice, g.choice, g.loop, g.loop, g.countedLoop, g.selection, g.try)(depth - 1)
		} else {
			g.simpleStatement()
		}
	}
}

func (g *generator) simpleStatement() {
	switch g.IntN(20) {
	case 8:
		g.allocate(g.IntN(2))
	case 9:
		g.line(`call "Show" (ref) %s`, g.object())
	case 10:
		field := g.value("add byref %s, 8L", g.object())
		g.line(pick(g, `call "Show" (byref) %s`, "move memory(8, 1){} %s, &m0", "move memory(8, 1){} &m1, %s"), field)
	case 0:
		g.line(`call "Show" (i32, byref) %s, &lent`, g.int32(2))
	case 1:
		g.line("move memory(%d, 1){} %s", pick(g, 4, 8, 16), pick(g, "&m0, &m1", "&m1, &m0+8", "&m1+8, &m0"))
	case 2:
		g.line("zero memory(%d, 1){} %s", pick(g, 2, 8, 16), pick(g, "&m0", "&m1+8"))
	case 3:
		g.line("store.i64 %s, %s", pick(g, "&wide", "&m0+8"), g.int64(2))
	case 4:
		g.line("store.u8 &flag, %d", g.IntN(2))
	case 5:
		g.line("store.ref &a1, %s", pick(g, g.array(), g.array(), "null"))
	case 6:
		g.line("nullcheck %s", g.array())
	case 7:
		if len(g.exits) > 0 {
			next := g.name()
			g.line("branch.%s %s -> %s, %s", g.cond(), g.operands(1), pick(g, g.exits...), next)
			g.block(next)
		}
	default:
		x := g.int32(g.IntN(3))
		kind, address, qualifiers := g.place()
		g.line("store.%s %s, %s %s", kind, address, x, qualifiers)
	}
}

func (g *generator) choice(depth int) {
	yes, no, join := g.name(), g.name(), g.name()
	g.line("branch.%s %s -> %s, %s", g.cond(), g.operands(1), yes, no)
	g.block(yes)
	g.statements(depth)
	if g.jumpThen(join, no); g.IntN(2) == 0 {
		g.statements(depth)
	}
	g.jumpThen(join, join)
}

func (g *generator) selection(depth int) {
	first, second, join := g.name(), g.name(), g.name()
	g.line("switch %s -> %s, %s, %s, %s", g.int32(1), first, second, first, pick(g, join, second))
	g.block(first)
	g.statements(depth)
	g.jumpThen(pick(g, join, second), second)
	g.statements(depth)
	g.jumpThen(join, join)
}

// loop counts up or down, perhaps around the ends of its type, with its test first or last.
func (g *generator) loop(depth int) {
	counter, fuel, test, body, next, exit := g.name(), g.name(), g.name(), g.name(), g.name(), g.name()
	fmt.Fprintf(&g.head, "slot %s i32\nslot %s i32 exposed\n", counter, fuel)
	start, cond, step := "0", "lt", 1
	limit := func() string { return g.length(g.array()) }
	switch g.IntN(5) {
	case 0:
		start, cond, step = g.value("add i32 %s, -1", limit()), "ge", -1
		limit = func() string { return "0" }
	case 1:
		start, cond, step = g.int32(0), g.cond(), pick(g, 1, 1, 2, -1, -3)
		limit = func() string { return g.int32(0) }
	case 2:
		turns := fmt.Sprint(g.IntN(5))
		limit = func() string { return turns }
	}
	g.line("store.i32 &%s, %s", counter, start)
	g.line("store.i32 &%s, 0", fuel)
	g.jumpThen(pick(g, test, test, body), body)
	g.line("poll")
	g.counters, g.exits = append(g.counters, counter), append(g.exits, exit, next)
	g.statements(depth)
	g.counters, g.exits = g.counters[:len(g.counters)-1], g.exits[:len(g.exits)-2]
	g.jumpThen(next, next)
	spent, more := g.value("add i32 %s, 1", g.value("load.i32 i32 &%s", fuel)), g.name()
	g.line("store.i32 &%s, %s", fuel, spent)
	g.line("branch.gt %s, 6 -> %s, %s", spent, exit, more)
	g.block(more)
	g.line("store.i32 &%s, %s", counter, g.value("add i32 %s, %d", g.value("load.i32 i32 &%s", counter), step))
	g.jumpThen(test, test)
	g.line("branch.%s %s, %s -> %s, %s", cond, g.value("load.i32 i32 &%s", counter), limit(), body, exit)
	g.block(exit)
}

func (g *generator) try(depth int) {
	region, body, handler, join, outer := g.name(), g.name(), g.name(), g.name(), g.region
	fmt.Fprintf(&g.head, "region %s catch class type(\"E\") handler %s%s\n", region, handler, strings.Replace(outer, " in ", " outer ", 1))
	g.region = " in " + region
	g.jumpThen(body, body)
	g.statements(depth)
	g.region = outer
	g.jumpThen(join, handler)
	g.statements(0)
	g.jumpThen(join, join)
}
