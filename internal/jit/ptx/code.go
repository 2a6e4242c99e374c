package ptx

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/jit/isa"
)

// A reg is a virtual register. They are numbered from 1, all classes together.
type reg struct {
	class class
	n     int32
}

// An operand is a register, or else text: a constant or a name. An address has an offset too.
type operand struct {
	reg
	text   string
	offset int64
}

func named(name string) operand { return operand{text: name} }

func number(n int64) operand { return operand{text: strconv.FormatInt(n, 10)} }

// constant returns the operand of class c that has the given bits.
func constant(c class, bits int64) operand {
	switch c {
	case f32:
		return named(fmt.Sprintf("0f%08X", uint32(bits)))
	case f64:
		return named(fmt.Sprintf("0d%016X", uint64(bits)))
	case b32:
		return number(int64(int32(bits)))
	}
	if bits != int64(int32(bits)) {
		return named(fmt.Sprintf("0x%X", uint64(bits)))
	}
	return number(bits)
}

// classOf returns the registers that hold values of kind k. A vector takes several.
func classOf(k abi.Kind) class {
	switch k.Widened() {
	case abi.I32:
		return b32
	case abi.F32:
		return f32
	case abi.F64:
		return f64
	}
	return b64
}

// An inst is a row with its operands.
type inst struct {
	*row
	operands []operand
	// guard, if set, is the predicate on which the instruction runs, or with negated does not.
	guard   reg
	negated bool
	// align is what the address of an access is known to be a multiple of.
	align int64
}

// code is the body of a function.
type code struct {
	insts []*inst
	regs  int32
}

func (c *code) newReg(cl class) operand {
	c.regs++
	return operand{reg: reg{cl, c.regs}}
}

// emit appends an instruction. A constant that its row does not take goes through a register.
func (c *code) emit(name string, operands ...operand) *inst {
	in := &inst{row: rowNamed(name), operands: operands}
	if len(operands) != len(in.Operands) {
		panic(fmt.Sprintf("%s is given %d operands", name, len(operands)))
	}
	for i, o := range in.Operands {
		switch cl := in.classes[i]; {
		case o.Form != isa.Register:
		case operands[i].n == 0 && o.Policy != isa.Anywhere:
			operands[i] = c.compute("mov."+cl.String(), operands[i])
		case operands[i].n != 0 && operands[i].class != cl:
			panic(fmt.Sprintf("operand %d of %s is a %v", i, name, operands[i].class))
		}
	}
	c.insts = append(c.insts, in)
	return in
}

// emitIf appends an instruction that runs only where the predicate holds.
func (c *code) emitIf(p operand, name string, operands ...operand) *inst {
	in := c.emit(name, operands...)
	in.guard = p.reg
	return in
}

// compute emits an instruction whose result goes to a new register.
func (c *code) compute(name string, operands ...operand) operand {
	result := c.newReg(rowNamed(name).classes[0])
	c.emit(name, append([]operand{result}, operands...)...)
	return result
}

func (c *code) move(to, from operand) { c.emit("mov."+to.class.String(), to, from) }

func (c *code) label(name string) { c.emit("Label", named(name)) }

// print writes the declarations of the registers, which it numbers afresh, and then the instructions.
func (c *code) print(out *strings.Builder) {
	var counts [classCount]int
	names := make([]string, c.regs+1)
	name := func(r reg) string {
		if names[r.n] == "" {
			names[r.n] = classes[r.class].prefix + strconv.Itoa(counts[r.class])
			counts[r.class]++
		}
		return names[r.n]
	}
	var body strings.Builder
	for _, in := range c.insts {
		in.print(&body, name)
	}
	for cl, count := range counts {
		if count > 0 {
			fmt.Fprintf(out, "\t.reg .%s %s<%d>;\n", classes[cl].name, classes[cl].prefix, count)
		}
	}
	out.WriteString(body.String())
}

func (in *inst) print(out *strings.Builder, name func(reg) string) {
	if in.Name != "Label" {
		out.WriteByte('\t')
	}
	if in.negated {
		out.WriteString("@!" + name(in.guard) + " ")
	} else if in.guard.n != 0 {
		out.WriteString("@" + name(in.guard) + " ")
	}
	pieces := strings.Split(in.syntax, "#")
	out.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		i := piece[0] - '0'
		o, text := in.operands[i], in.operands[i].text
		if o.n != 0 {
			text = name(o.reg)
		}
		if o.offset != 0 {
			text += "+" + strconv.FormatInt(o.offset, 10)
		}
		if in.Operands[i].Form == isa.Memory {
			text = "[" + text + "]"
		}
		out.WriteString(text + piece[1:])
	}
	out.WriteByte('\n')
}
