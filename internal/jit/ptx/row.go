package ptx

import (
	"fmt"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/jit/isa"
)

// A class is a type of register. There are as many of each as are wanted: the driver allocates them.
type class uint8

const (
	pred class = iota
	b32
	b64
	f32
	f64
	classCount
)

var classes = [classCount]struct {
	name, prefix string
	file         isa.Class
	bits         uint16
}{
	pred: {"pred", "%p", isa.Int, 1},
	b32:  {"b32", "%r", isa.Int, 32},
	b64:  {"b64", "%rd", isa.Int, 64},
	f32:  {"f32", "%f", isa.Vector, 32},
	f64:  {"f64", "%fd", isa.Vector, 64},
}

func (c class) String() string { return classes[c].name }

// A row describes an instruction.
type row struct {
	isa.Desc
	opcode  isa.Opcode
	classes []class // of the operands that are registers
	// syntax is the instruction's text, in which #n stands for operand n.
	syntax string
}

type table struct {
	rows   []*row
	byName map[string]*row
}

var instructions = sync.OnceValue(func() *table {
	t := &table{byName: map[string]*row{}}
	t.addArithmetic()
	t.addConversions()
	t.addMemory()
	t.addThreads()
	t.addControl()
	return t
})

func rowNamed(name string) *row {
	r := instructions().byName[name]
	if r == nil {
		panic("no instruction " + name)
	}
	return r
}

// add adds an instruction that is written as its name and then its operands.
// Those are separated by spaces: "=C" is a result of class C, "C" a register,
// "C?" a register or a constant, and the others are "mem", "imm" and "label".
func (t *table) add(name, operands string, effects isa.Effects) *row {
	r := &row{Desc: isa.Desc{Name: name, Effects: effects}, opcode: isa.Opcode(len(t.rows))}
	var places []string
	for i, spec := range strings.Fields(operands) {
		o, c := parseOperand(spec)
		r.Operands, r.classes = append(r.Operands, o), append(r.classes, c)
		places = append(places, fmt.Sprint("#", i))
	}
	r.syntax = strings.TrimSpace(name+" "+strings.Join(places, ", ")) + ";"
	t.rows, t.byName[name] = append(t.rows, r), r
	return r
}

func parseOperand(spec string) (o isa.Operand, c class) {
	if form, ok := map[string]isa.Form{"mem": isa.Memory, "imm": isa.Immediate, "label": isa.Label}[spec]; ok {
		return isa.Operand{Form: form}, 0
	}
	for c.String() != strings.Trim(spec, "=?") {
		c++
	}
	o = isa.Operand{Class: classes[c].file, Bits: classes[c].bits}
	if spec[0] == '=' {
		o.Mode = isa.Def
	} else if strings.HasSuffix(spec, "?") {
		o.Policy = isa.Anywhere
	}
	return o, c
}

// Target returns the instruction rows.
func Target() *isa.Target {
	target := &isa.Target{Name: "ptx"}
	for _, r := range instructions().rows {
		target.Descs = append(target.Descs, r.Desc)
	}
	return target
}

// Encoding returns the text of an instruction, quoted. In it #n stands for operand n.
func Encoding(op isa.Opcode) string { return fmt.Sprintf("%q", instructions().rows[op].syntax) }
