package sim

import (
	"slices"
	"strconv"
	"strings"
)

// A source gives the bits of an operand, with zeros above its type's. A sink takes them.
type (
	source func(*thread) uint64
	sink   func(*thread, uint64)
)

func (t typ) mask() uint64 { return 1<<t.bits - 1 }

// extend gives the bits of a t their meaning as a 64-bit integer.
func (t typ) extend(bits uint64) uint64 {
	if t.kind == 's' {
		return uint64(int64(bits<<(64-t.bits)) >> (64 - t.bits))
	}
	return bits & t.mask()
}

// holds reports whether a register of type r may be an operand of type t. For
// loads, stores and conversions, which are lenient, an integer's may be wider.
func (r typ) holds(t typ, lenient bool) bool {
	sameKind := r.kind == 'b' || t.kind == 'b' || (r.kind == 'f') == (t.kind == 'f')
	return sameKind && (r.bits == t.bits || lenient && r.bits > t.bits && r.kind != 'f' && t.kind != 'f')
}

func (d *decoder) register(t typ) register {
	name := d.next()
	r, ok := d.registers[name]
	if !ok || !r.holds(t, d.lenient) {
		failf("%s is no register for a %c%d", name, t.kind, t.bits)
	}
	return r
}

// comma precedes every operand but the first.
func (d *decoder) comma() {
	if d.operands++; d.operands > 1 {
		d.expect(",")
	}
}

func (d *decoder) sink(t typ) sink {
	d.comma()
	r := d.register(t)
	return func(th *thread, bits uint64) { th.regs[r.index], th.written[r.index] = t.extend(bits)&r.mask(), true }
}

func (d *decoder) source(t typ) source {
	d.comma()
	if name := d.peek(); strings.HasPrefix(name, "%") {
		r := d.register(t)
		return func(th *thread) uint64 {
			if !th.written[r.index] {
				failf("%s has not been written", name)
			}
			return th.regs[r.index] & t.mask()
		}
	}
	bits := parseConstant(d.next(), t)
	return func(*thread) uint64 { return bits }
}

func parseConstant(text string, t typ) uint64 {
	if t.kind == 'f' {
		digits, ok := strings.CutPrefix(text, map[int]string{32: "0f", 64: "0d"}[t.bits])
		if bits, err := strconv.ParseUint(digits, 16, 64); ok && err == nil && len(digits) == t.bits/4 {
			return bits
		}
	} else if n, err := strconv.ParseInt(text, 0, t.bits); err == nil {
		return uint64(n) & t.mask()
	} else if n, err := strconv.ParseUint(text, 0, t.bits); err == nil {
		return n
	}
	failf("%s is no constant of type %c%d", text, t.kind, t.bits)
	return 0
}

// lanes reads one operand, or n of them in braces.
func lanes[T any](d *decoder, n int, t typ, operand func(typ) T) (all []T) {
	if n == 1 {
		return []T{operand(t)}
	}
	d.comma()
	d.expect("{")
	outer := d.operands
	for d.operands = 0; len(all) < n; {
		all = append(all, operand(t))
	}
	d.operands = outer
	d.expect("}")
	return all
}

// addressOf returns a variable's address within its own space.
func addressOf(v *variable) source {
	switch v.space {
	case param:
		failf("the address of a parameter is taken")
	case local:
		return func(t *thread) uint64 { return t.locals[v.index] }
	}
	return func(*thread) uint64 { return v.address }
}

// A location gives the bytes that an access touches, and the space that they are in.
type location func(*thread) ([]byte, space)

func (d *decoder) location(in space, size int, writes bool) location {
	d.comma()
	d.expect("[")
	var base source
	v := d.lookUp(d.peek())
	if v == nil {
		outer := d.operands
		d.operands = 0
		base, d.operands = d.source(typ{'u', 64}), outer
	} else if name := d.next(); v.space != in {
		failf("%s is in %s memory", name, v.space)
	}
	offset := 0
	if d.accept("+") {
		offset = d.integer()
	}
	d.expect("]")
	if in == param {
		if v == nil || offset < 0 || offset+size > v.size || offset%size != 0 || v.align < size || writes && v.input {
			failf("the access to a parameter is out of bounds, not aligned, or not allowed")
		}
		return func(t *thread) ([]byte, space) { return t.params[v.index][offset:][:size], param }
	}
	if v != nil {
		base = addressOf(v)
	}
	return func(t *thread) ([]byte, space) { return t.resolve(in, base(t)+uint64(offset), size) }
}

// special returns a register such as %tid.x, or nil.
func special(name string) source {
	if name == "%laneid" {
		return func(t *thread) uint64 { return uint64(t.lane) }
	}
	which, axisName, _ := strings.Cut(name, ".")
	index := slices.Index([]string{"%tid", "%ntid", "%ctaid", "%nctaid"}, which)
	axis := slices.Index([]string{"x", "y", "z"}, axisName)
	if index < 0 || axis < 0 {
		return nil
	}
	return func(t *thread) uint64 { return uint64([...][3]int{t.tid, t.ntid, t.ctaid, t.nctaid}[index][axis]) }
}
