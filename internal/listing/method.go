// Package listing models the assembly listing of a method, and prints it in the
// layout of a checked RyuJIT, which existing tools read.
package listing

import (
	"fmt"
	"hash/fnv"
	"strings"
)

// Method is the listing of one compilation.
type Method struct {
	Name string // Namespace.Type:Name[type arguments](parameters):result:this
	Tier string
	// Header has the comment lines between the name and the variables.
	Header     []string
	Variables  []Variable
	FrameBytes int
	Blocks     []Block
	Data       []Data
	// PrologBytes is how much of the code sets up the frame.
	PrologBytes int
	// AllocatedBytes is the size of the code with its padding and data.
	AllocatedBytes int
	// IR, if it was asked for, is printed before the listing.
	IR []Stage
}

// SourceMark opens a line that quotes the source.
const SourceMark = ";>"

// Stage is the IR as a pass left it.
type Stage struct{ After, Text string }

// Variable is a row of the local variable table. Its number is its index.
type Variable struct {
	Name string // this, arg1, loc0, tmp3
	Type string // int, ref, struct, ...
	// StructBytes is the size, if Type is "struct".
	StructBytes int
	// Tracked is one more than its rank among the variables that the register
	// allocator placed, most used first; or 0.
	Tracked      int
	Refs         int
	WeightedRefs float64
	// Home is a register, a frame address, "registers" if there are several, or
	// empty if nothing is left of the variable.
	Home  string
	Notes []string
}

// Block is a run of instructions under one label.
type Block struct {
	Label        string
	Weight       float64
	Instructions []Instruction
}

// Instruction is one machine instruction.
type Instruction struct {
	Mnemonic string
	Operands string
	Comment  string
	Bytes    []byte
	Cost     float64 // in cycles, for the PerfScore
	// Origin is set if the comment ends with an IL offset, as it does when that changes.
	Origin *Origin
	// Source, if set, is a line that is quoted before the instruction.
	Source string
}

// Origin is an instruction of IL, and the call that its method was inlined at, if it was.
type Origin struct {
	Method   fmt.Stringer
	ILOffset int
	Caller   *Origin
}

// Data is a constant or a jump table that follows the code.
type Data struct {
	Label     string
	Directive string   // dd, dq
	Rows      []string // each is printed after the directive
	Comment   string
}

// Hash identifies the method by its name.
func (m *Method) Hash() uint32 {
	h := fnv.New32a()
	h.Write([]byte(m.Name))
	return h.Sum32()
}

// Label names the block with the given index.
func (m *Method) Label(block int) string {
	return fmt.Sprintf("G_M%03d_IG%02d", uint16(^m.Hash()), block+1)
}

// ShortLabel drops the method's part of a label, which leaves a name like IG03.
func ShortLabel(label string) string { return label[strings.LastIndexByte(label, '_')+1:] }

// DataLabel names the data at an offset from the first.
func DataLabel(offset int) string { return fmt.Sprintf("RWD%02d", offset) }

// FrameAddress writes an offset from a register, such as [rbp-0x08].
func FrameAddress(base string, offset int32) string {
	if offset < 0 {
		return fmt.Sprintf("[%s-0x%02X]", base, -offset)
	}
	return fmt.Sprintf("[%s+0x%02X]", base, offset)
}

// Totals measures some code.
type Totals struct {
	Bytes, Instructions int
	// PerfScore is the cost of each instruction times the weight of its block.
	PerfScore float64
}

// Totals measures b.
func (b *Block) Totals() Totals {
	t := Totals{Instructions: len(b.Instructions)}
	for _, in := range b.Instructions {
		t.Bytes += len(in.Bytes)
		t.PerfScore += in.Cost * b.Weight
	}
	return t
}

// Totals measures all of m's blocks.
func (m *Method) Totals() Totals {
	var sum Totals
	for i := range m.Blocks {
		t := m.Blocks[i].Totals()
		sum = Totals{sum.Bytes + t.Bytes, sum.Instructions + t.Instructions, sum.PerfScore + t.PerfScore}
	}
	return sum
}
