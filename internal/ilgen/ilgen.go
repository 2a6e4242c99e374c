// Package ilgen writes the bodies of the methods that the runtime supplies in
// IL, so that they are compiled, inlined and tail-called like any other.
package ilgen

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Builder accumulates one body. The zero value is ready.
type Builder struct {
	code     []byte
	locals   []types.Local
	operands operands
	labels   map[string]int
	branches []branch
	clauses  []cil.Clause
}

// Named holds the operands that IL text names as $name.
type Named map[string]any

type branch struct {
	end   int // of the instruction
	label string
}

// Locals declares the next local variables. They start as zero.
func (b *Builder) Locals(list ...*types.Type) {
	for _, t := range list {
		b.locals = append(b.locals, types.Local{Type: t})
	}
}

// Local declares the next local variable, and returns its number.
func (b *Builder) Local(t *types.Type) int {
	b.Locals(t)
	return len(b.locals) - 1
}

// Pinned is Local for a variable that keeps what it refers to from moving.
func (b *Builder) Pinned(t *types.Type) int {
	b.locals = append(b.locals, types.Local{Type: t, Pinned: true})
	return len(b.locals) - 1
}

// Label returns a label that no other call gives.
func (b *Builder) Label() string {
	label := "#" + strconv.Itoa(len(b.labels))
	b.define(label)
	return label
}

// TryFinally has try and finally emit the two parts of a clause, and supplies the instructions that end them.
func (b *Builder) TryFinally(try, finally func()) {
	clause, done := cil.Clause{Kind: cil.ClauseFinally, TryStart: len(b.code)}, b.Label()
	try()
	b.instruction("leave", done)
	clause.TryEnd, clause.HandlerStart = len(b.code), len(b.code)
	finally()
	b.instruction("endfinally", nil)
	clause.HandlerEnd = len(b.code)
	b.clauses = append(b.clauses, clause)
	b.define(done)
}

// Emit appends instructions, which are separated by semicolons or newlines and
// may follow a "label:". An operand is a number, a label, or a $ for the next
// of args: an integer (for ldc.r8, the bits), a string, or a type, method, field or signature.
// Or args is one Named, and the operand is $name. Branches take their long form.
// An address is no operand: IL names a static that holds it, so that its code can be cached.
func (b *Builder) Emit(text string, args ...any) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if label, rest, ok := strings.Cut(line, ":"); ok {
			b.define(strings.TrimSpace(label))
			line = rest
		}
		name, operand, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case name == "":
		case operand == "$":
			b.instruction(name, args[0])
			args = args[1:]
		case strings.HasPrefix(operand, "$"):
			b.instruction(name, args[0].(Named)[operand[1:]])
		default:
			b.instruction(name, operand)
		}
	}
}

// LoadArgs pushes the arguments from first up to end.
func (b *Builder) LoadArgs(first, end int) {
	for i := first; i < end; i++ {
		b.instruction("ldarg", i)
	}
}

// Body finishes the method.
func (b *Builder) Body() *types.Body {
	for _, br := range b.branches {
		target, ok := b.labels[br.label]
		if !ok {
			panic("ilgen: no label " + br.label)
		}
		binary.LittleEndian.PutUint32(b.code[br.end-4:], uint32(target-br.end))
	}
	// No instruction pushes more than one value.
	body := cil.Body{Code: b.code, MaxStack: len(b.code), InitLocals: true, Clauses: b.clauses}
	return &types.Body{Body: body, Locals: b.locals, Tokens: b.operands}
}

func (b *Builder) define(label string) {
	if b.labels == nil {
		b.labels = map[string]int{}
	}
	b.labels[label] = len(b.code)
}

func (b *Builder) instruction(name string, operand any) {
	op, ok := cil.ByName(name)
	if !ok {
		panic("ilgen: no opcode " + name)
	}
	b.code = op.Append(b.code)
	switch kind := op.Operand(); {
	case kind == cil.OperandNone:
	case kind == cil.OperandBranch32:
		b.code = append(b.code, 0, 0, 0, 0)
		b.branches = append(b.branches, branch{len(b.code), operand.(string)})
	case kind.IsToken():
		b.code = binary.LittleEndian.AppendUint32(b.code, b.token(kind, operand))
	default:
		b.code = append(b.code, binary.LittleEndian.AppendUint64(nil, uint64(integer(operand)))[:operandBytes[kind]]...)
	}
}

func (b *Builder) token(kind cil.OperandKind, operand any) uint32 {
	b.operands = append(b.operands, operand)
	return uint32(metadata.MakeToken(tableOf(kind), uint32(len(b.operands))))
}

var operandBytes = [...]int{
	cil.OperandInt8: 1, cil.OperandUint8: 1, cil.OperandArg8: 1, cil.OperandLocal8: 1,
	cil.OperandArg16: 2, cil.OperandLocal16: 2, cil.OperandInt32: 4, cil.OperandInt64: 8, cil.OperandFloat64: 8,
}

func tableOf(kind cil.OperandKind) metadata.Table {
	switch kind {
	case cil.OperandMethod:
		return metadata.TableMethodDef
	case cil.OperandField:
		return metadata.TableField
	case cil.OperandSignature:
		return metadata.TableStandAloneSig
	case cil.OperandString:
		return metadata.TableUserString
	}
	return metadata.TableTypeDef
}

func integer(operand any) int64 {
	switch n := operand.(type) {
	case int:
		return int64(n)
	case int32:
		return int64(n)
	case int64:
		return n
	case string:
		if v, err := strconv.ParseInt(n, 0, 64); err == nil {
			return v
		}
	}
	panic(fmt.Sprintf("ilgen: %v is no integer operand", operand))
}

// operands resolves a token by its row number.
type operands []any

func (o operands) Member(tok metadata.Token) any           { return o[tok.RID()-1] }
func (o operands) Type(tok metadata.Token) *types.Type     { return o.Member(tok).(*types.Type) }
func (o operands) Method(tok metadata.Token) *types.Method { return o.Member(tok).(*types.Method) }
func (o operands) Field(tok metadata.Token) *types.Field   { return o.Member(tok).(*types.Field) }

func (o operands) Signature(tok metadata.Token) *types.Signature {
	return o.Member(tok).(*types.Signature)
}

func (o operands) String(tok metadata.Token) []uint16 {
	return utf16.Encode([]rune(o.Member(tok).(string)))
}
