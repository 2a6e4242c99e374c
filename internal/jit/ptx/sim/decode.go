package sim

import (
	"slices"
	"strings"
)

// A decoder turns one instruction into a function.
type decoder struct {
	*parser
	name      string
	modifiers []string // those not yet taken
	operands  int      // how many have been read
	lenient   bool
}

var (
	predicate = typ{'p', 1}
	u32       = typ{'u', 32}
	u64       = typ{'u', 64}
)

func (p *parser) parseInstruction(word string) {
	d := &decoder{parser: p}
	var guard source
	wanted := uint64(1)
	if word == "@" {
		if p.accept("!") {
			wanted = 0
		}
		guard, d.operands = d.source(predicate), 0
		word = p.next()
	}
	parts := strings.Split(word, ".")
	d.name, d.modifiers = parts[0], parts[1:]
	run := d.decode()
	if len(d.modifiers) != 0 {
		failf("%s has the unknown modifier .%s", word, d.modifiers[0])
	}
	if p.expect(";"); guard == nil {
		p.add(run)
		return
	}
	p.add(func(t *thread) {
		if guard(t) == wanted {
			run(t)
		}
	})
}

// optional takes the next modifier if it is one of the choices, which are separated by spaces.
func (d *decoder) optional(choices string) (taken string) {
	if len(d.modifiers) > 0 && slices.Contains(strings.Fields(choices), d.modifiers[0]) {
		taken, d.modifiers = d.modifiers[0], d.modifiers[1:]
	}
	return taken
}

func (d *decoder) required(choices string) string {
	taken := d.optional(choices)
	if taken == "" {
		failf("%s needs one of these: %s", d.name, choices)
	}
	return taken
}

func (d *decoder) typ(choices string) typ {
	t, _ := parseType(d.required(choices))
	return t
}

const (
	integers = "u32 s32 u64 s64"
	floats   = "f32 f64"
	untyped  = "b32 b64"
	small    = "u8 s8 u16 s16"
	scalars  = integers + " " + floats + " " + untyped
)

func (d *decoder) decode() func(*thread) {
	switch d.name {
	case "bra":
		target := d.label(d.next())
		return func(t *thread) { t.pc = *target }
	case "ret":
		return (*thread).leave
	case "exit":
		return func(t *thread) { t.frame = nil }
	case "call":
		return d.call()
	case "fence":
		// Threads take turns on one memory, so everything is in order already.
		d.required("sc acq_rel")
		d.required("cta gpu sys")
		return func(*thread) {}
	case "barrier":
		d.required("sync")
		d.expect("0")
		at := new(meeting)
		return func(t *thread) { t.waiting = at }
	case "shfl":
		return d.shuffle()
	case "ld", "st":
		return d.access()
	case "atom":
		return d.atomic()
	case "mov":
		return d.move()
	case "cvta", "isspacep":
		return d.convertAddress()
	}
	return d.arithmetic()
}

func (d *decoder) call() func(*thread) {
	parameter := func() *variable {
		v := d.lookUp(d.next())
		if v == nil || v.space != param || v.input {
			failf("a call takes the parameters that were declared for it")
		}
		return v
	}
	var result *variable
	var params []*variable
	if d.accept("(") {
		result = parameter()
		d.expect(")")
		d.expect(",")
	}
	name := d.next()
	d.expect(",")
	d.expect("(")
	d.list(")", func() { params = append(params, parameter()) })
	callee := d.functions[name]
	if callee == nil || callee.kernel || !callee.suits(result, params) {
		failf("no function %s has been declared with those parameters", name)
	}
	return func(t *thread) {
		var args [][]byte
		var buffer []byte
		for _, v := range params {
			args = append(args, t.params[v.index])
		}
		if result != nil {
			buffer = t.params[result.index]
		}
		t.enter(callee, args, buffer)
	}
}

func (d *decoder) shuffle() func(*thread) {
	d.required("sync")
	mode, t := d.required("up down bfly idx"), d.typ("b32")
	at := &meeting{d.sink(t)}
	value, b, c, members := d.source(t), d.source(t), d.source(t), d.source(t)
	return func(t *thread) {
		if members(t) != u32.mask() {
			failf("only whole warps shuffle here")
		}
		by, clamp, segment := int(b(t)&31), int(c(t)&31), int(c(t)>>8&31)
		first := t.lane & segment
		limit := first | clamp&^segment
		source := map[string]int{"up": t.lane - by, "down": t.lane + by, "bfly": t.lane ^ by, "idx": first | by&^segment}[mode]
		if mode == "up" && source < limit || mode != "up" && source > limit {
			source = t.lane
		}
		t.waiting, t.offered, t.source = at, value(t), source
	}
}

func (d *decoder) access() func(*thread) {
	spaces := "global shared local param"
	if d.optional("volatile") != "" {
		spaces = "global shared"
	}
	in := space(d.optional(spaces))
	n := map[string]int{"": 1, "v2": 2, "v4": 4}[d.optional("v2 v4")]
	t := d.typ(scalars + " " + small)
	size := t.bits / 8
	if d.lenient = true; n*size > 16 {
		failf("no access is wider than 16 bytes")
	}
	if d.name == "ld" {
		to := lanes(d, n, t, d.sink)
		from := d.location(in, n*size, false)
		return func(t *thread) {
			data, _ := from(t)
			for i, lane := range to {
				lane(t, read(data[i*size:][:size]))
			}
		}
	}
	to := d.location(in, n*size, true)
	from := lanes(d, n, t, d.source)
	return func(t *thread) {
		data, _ := to(t)
		for i, lane := range from {
			write(data[i*size:][:size], lane(t))
		}
	}
}

func (d *decoder) atomic() func(*thread) {
	in, name := space(d.optional("global shared")), d.required("add min max and or xor exch cas")
	choices := untyped
	switch name {
	case "add":
		choices = "u32 s32 u64 " + floats
	case "min", "max":
		choices = integers
	}
	t := d.typ(choices)
	result, at, b := d.sink(t), d.location(in, t.bits/8, true), d.source(t)
	c := b
	if name == "cas" {
		c = d.source(t)
	}
	return func(th *thread) {
		data, in := at(th)
		old, next := read(data), c(th)
		switch {
		case in == local:
			failf("local memory has no atomics")
		case name == "cas" && old != b(th):
			next = old
		case name == "cas" || name == "exch":
		case t == typ{'f', 32} && in == global:
			next = flushed(binary(name, t)(flushed(old), flushed(next)))
		default:
			next = binary(name, t)(old, next)
		}
		write(data, next)
		result(th, old)
	}
}

func (d *decoder) move() func(*thread) {
	t := d.typ(scalars)
	to := d.sink(t)
	d.expect(",")
	from := special(d.peek())
	switch v := d.lookUp(d.peek()); {
	case from != nil && t == u32:
		d.next()
	case v != nil && t == u64:
		d.next()
		from = addressOf(v)
	default:
		d.operands = 0
		from = d.source(t)
	}
	return func(t *thread) { to(t, from(t)) }
}

func (d *decoder) convertAddress() func(*thread) {
	toSpecific := d.optional("to") != ""
	in := space(d.required("global shared local"))
	if d.name == "isspacep" {
		return d.unary(predicate, u64, func(a uint64) uint64 { return bit(spaceOf(a) == in) })
	}
	return d.unary(d.typ("u64"), u64, func(a uint64) uint64 {
		switch {
		case !toSpecific:
			return a + windows[in]
		case spaceOf(a) == in:
			return a - windows[in]
		}
		return read(undefined(8))
	})
}
