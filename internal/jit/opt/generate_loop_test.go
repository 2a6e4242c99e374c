package opt

import (
	"fmt"
	"math"
)

// countedLoop writes a small loop whose bounds and indexes are made of values from before it.
// If it goes on for long, it throws.
func (g *generator) countedLoop(int) {
	counter, second, fuel, test, body, exit := g.name(), g.name(), g.name(), g.name(), g.name(), g.name()
	fmt.Fprintf(&g.head, "slot %s i32\nslot %s i32\nslot %s i32 exposed\n", counter, second, fuel)
	c := &sweep{generator: g, counter: counter, second: second, arrays: [2]string{g.array(), g.array()}}
	for i := range c.fixed {
		c.fixed[i] = pick(g, g.counter, g.counter, func() string { return fmt.Sprint(g.IntN(5) - 1) })()
	}
	start, limit := pick(g, "0", "0", "1", c.fixed[0]), pick(g, c.fixed[1], g.length(c.arrays[0]), fmt.Sprint(g.IntN(14)))
	cond, step := pick(g, "lt", "lt", "le", "ne"), pick(g, "1", "1", "1", "2", "3", c.fixed[2])
	if c.shift = pick(g, 0, 0, 0, math.MaxInt32-12, math.MaxInt32-7, math.MinInt32, -5); c.shift != 0 {
		start, limit = g.value("add i32 %s, %d", start, c.shift), g.value("add i32 %s, %d", limit, c.shift)
	}
	if g.IntN(3) == 0 {
		start, limit = g.value("add i32 %s, -1", limit), start
		cond, step = pick(g, "ge", "ge", "gt", "ne"), pick(g, "-1", "-1", "-2", "-3")
	}
	g.line("store.i32 &%s, %s", counter, start)
	g.line("store.i32 &%s, %s", second, pick(g, "0", c.fixed[0]))
	g.line("store.i32 &%s, 0", fuel)
	g.jumpThen(pick(g, test, test, test, body), body)
	g.line("poll")
	for range 1 + g.IntN(2) {
		c.statement(exit)
	}
	spent := g.value("add i32 %s, 1", c.load(fuel))
	g.line("store.i32 &%s, %s", fuel, spent)
	g.line("check.lt %s, 30 #overflow", spent)
	g.line("store.i32 &%s, %s", second, g.value("add i32 %s, %s", c.load(second), pick(g, "1", "-1", c.fixed[2])))
	g.line("store.i32 &%s, %s", counter, g.value("add i32 %s, %s", c.load(counter), step))
	g.jumpThen(test, test)
	g.line("branch.%s %s, %s -> %s, %s", cond, c.load(counter), limit, body, exit)
	g.block(exit)
	g.line(`call "Show" (i32, i32) %s, %s`, c.load(counter), c.load(pick(g, second, fuel)))
}

// A sweep writes the body of a counted loop.
type sweep struct {
	*generator
	counter, second string // slots
	arrays          [2]string
	fixed           [3]string
	shift           int // of the counter's bounds, toward where it wraps
}

func (c *sweep) load(slot string) string { return c.value("load.i32 i32 &%s", slot) }

func (c *sweep) index() string {
	i, fixed := c.value("sub i32 %s, %d", c.load(c.counter), c.shift), pick(c.generator, c.fixed[:]...)
	switch c.IntN(9) {
	case 0:
		return c.load(c.second)
	case 1:
		return c.value("add i32 %s, %s", i, pick(c.generator, "1", "-1", fixed))
	case 2:
		return c.value("sub i32 %s, %s", pick(c.generator, "9", fixed), i)
	case 3, 4:
		return c.value("add i32 %s, %s", c.value("mul i32 %s, %s", i, pick(c.generator, fixed, fixed, "2", "3", "1073741824")), c.fixed[0])
	}
	return i
}

// element tests an index as an array does or, leaving by exit, as a list does.
func (c *sweep) element(exit string) string {
	array, index, size := pick(c.generator, c.arrays[:]...), c.index(), pick(c.generator, 4, 4, 4, 12)
	length := c.value("divu i32 %s, %d", c.length(array), size/4)
	if c.IntN(5) == 0 {
		next, cold := c.name(), c.name()
		c.line("branch.uge %s, %s -> %s, %s", index, length, cold, next)
		fmt.Fprintf(&c.body, "%s:%s cold\n", cold, c.region)
		c.line(`call "Show" (i32) %s`, index)
		c.jumpThen(exit, next)
	} else {
		c.line("check.ult %s, %s #index", index, length)
	}
	return c.value("add byref %s, %s nonnull", array, c.value("mul i64 %s, %dL", c.value("extendu i64 %s", index), size))
}

func (c *sweep) statement(exit string) {
	switch c.IntN(6) {
	case 0:
		wide := c.value("%s i64 %s", pick(c.generator, "extend", "extend", "extendu"), pick(c.generator, c.load(c.counter), c.index()))
		sum := c.value("add i64 %s, %s", c.value("load.i64 i64 &wide"), c.value("mul i64 %s, %s", wide, c.constant("i64")))
		c.line("store.i64 &wide, %s", sum)
	case 1:
		yes, join := c.name(), c.name()
		c.line("branch.%s %s, %s -> %s, %s", c.cond(), c.load(c.second), c.fixed[2], yes, pick(c.generator, join, join, exit))
		c.block(yes)
		c.line("store.i32 %s, 7 #16", c.element(exit))
		c.jumpThen(join, join)
	case 2, 3:
		c.line("store.i32 %s, %s #16", c.element(exit), c.load(c.counter))
	default:
		c.line("store.i32 &n1, %s", c.value("sub i32 %s, %s", c.value("load.i32 i32 %s #16", c.element(exit)), c.load("n1")))
	}
}

// generateLoops writes a function of counted loops alone, so that few inputs throw before reaching them.
func generateLoops(seed uint64) string {
	return generateWith(seed, func(g *generator) {
		for range 1 + g.IntN(3) {
			g.countedLoop(0)
		}
	})
}
