package floats

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/vm"
)

// A translator writes the IL of a formula.
type translator struct {
	guest     *vm.Guest
	code      *ilgen.Builder
	source    scanner.Scanner
	token     rune
	variables map[string]int
	// integers says that the last operand was an integer, and so a number that follows is too.
	integers bool
}

// declined is the label to which a formula sends the arguments that it declines.
const declined = "declined"

func translate(g *vm.Guest, code *ilgen.Builder, params int, formula string) *translator {
	t := &translator{guest: g, code: code, variables: map[string]int{}}
	for i, name := range []string{"x", "y"}[:params] {
		code.Emit("ldarg $", i)
		t.assign(name)
	}
	t.source.Init(strings.NewReader(formula))
	for t.next(); t.token != scanner.EOF; {
		t.statement()
	}
	return t
}

func (t *translator) statement() {
	t.integers = false
	switch word := t.next(); word {
	case "need":
		t.test(false, declined)
	case "when", "unless":
		skip := "skip" + strconv.Itoa(t.source.Offset)
		t.test(word == "unless", skip)
		t.statement()
		t.code.Emit(skip + ":")
	case "return":
		t.expression(0)
		t.code.Emit("ret")
	default:
		t.next()
		t.integers = word[0] == 'i'
		t.expression(0)
		t.assign(word)
	}
}

// test branches to label if a comparison has the given outcome.
func (t *translator) test(outcome bool, label string) {
	t.expression(0)
	ifFalse, ifTrue := "bge.un ", "blt "
	if t.next() == "=" {
		t.next()
		ifFalse, ifTrue = "bne.un ", "beq "
	}
	if t.expression(0); outcome {
		t.code.Emit(ifTrue + label)
	} else {
		t.code.Emit(ifFalse + label)
	}
}

// next returns the current token's text and moves on.
func (t *translator) next() string {
	text := t.source.TokenText()
	t.token = t.source.Scan()
	return text
}

func (t *translator) assign(name string) {
	if _, ok := t.variables[name]; !ok {
		t.variables[name] = len(t.variables)
		if known := &t.guest.Loader.Known; name[0] == 'i' {
			t.code.Locals(known.Int64)
		} else {
			t.code.Locals(known.Double)
		}
	}
	t.code.Emit("stloc $", t.variables[name])
}

// expression translates operators that bind tighter than the given level.
func (t *translator) expression(level int) {
	for t.operand(); ; {
		precedence, instruction := t.operator()
		if precedence <= level {
			return
		}
		if t.next(); t.token == '<' || t.token == '>' {
			t.next()
		}
		t.expression(precedence)
		t.code.Emit(instruction)
	}
}

func (t *translator) operator() (precedence int, instruction string) {
	switch t.token {
	case '+':
		return 1, "add"
	case '-':
		return 1, "sub"
	case '*':
		return 2, "mul"
	case '/':
		return 2, "div"
	case '&':
		return 2, "and"
	case '>':
		return 2, "conv.i4; shr"
	case '<':
		if t.source.Peek() == '<' {
			return 2, "conv.i4; shl"
		}
	}
	return 0, ""
}

func (t *translator) operand() {
	token := t.token
	text := t.next()
	variable, isVariable := t.variables[text]
	switch {
	case token == '-':
		t.operand()
		t.code.Emit("neg")
	case token == '(':
		t.expression(0)
		t.next()
	case token == scanner.Int && t.integers:
		t.code.Emit("ldc.i8 " + text)
	case token != scanner.Ident:
		number, _ := strconv.ParseFloat(text, 64)
		t.code.Emit("ldc.r8 $", int64(math.Float64bits(number)))
	case isVariable:
		t.code.Emit("ldloc $", variable)
		t.integers = text[0] == 'i'
	default:
		for t.next() != ")" {
			t.expression(0)
		}
		t.call(text)
		t.integers = text == "bits" || text == "integer"
	}
}

func (t *translator) call(name string) {
	double := t.guest.Loader.Known.Double
	switch name {
	case "abs":
		t.code.Emit("call $", t.guest.CoreType("System.Math").FindMethod("Abs", double))
	case "round":
		t.code.Emit("call $", t.guest.CoreType("System.Math").FindMethod("Round", double))
	case "sqrt":
		t.code.Emit("call $", t.guest.CoreMethod("System.Math", "Sqrt", 1))
	case "fma":
		t.code.Emit("call $", t.guest.CoreMethod("System.Math", "FusedMultiplyAdd", 3))
	case "bits":
		t.code.Emit("call $", t.guest.CoreMethod("System.BitConverter", "DoubleToInt64Bits", 1))
	case "frombits":
		t.code.Emit("call $", t.guest.CoreMethod("System.BitConverter", "Int64BitsToDouble", 1))
	case "copysign":
		// The sign bit of the second, and the others of the first.
		bits := t.guest.CoreMethod("System.BitConverter", "DoubleToInt64Bits", 1)
		t.code.Emit("call $; ldc.i8 $; and", bits, int64(math.MinInt64))
		t.assign("isign")
		t.code.Emit("call $bits; ldc.i8 $magnitude; and; ldloc $sign; or", ilgen.Named{
			"bits": bits, "magnitude": int64(math.MaxInt64), "sign": t.variables["isign"],
		})
		t.call("frombits")
	case "integer":
		t.code.Emit("conv.i8")
	case "real":
		t.code.Emit("conv.r8")
	default:
		name, low := strings.CutSuffix(name, "Low")
		t.code.Emit("ldc.i4.4; shl; call $; add; conv.i; ldc.i4 $; add; ldind.r8", t.guest.Table(name, func() []byte {
			data, _ := binary.Append(nil, binary.LittleEndian, tables[name]())
			return data
		}), 8*int(vm.Bool(low)))
	}
}
