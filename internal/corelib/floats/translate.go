package floats

import (
	"math"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// A translator writes the IL of a formula.
type translator struct {
	rt        *vm.Runtime
	code      *ilgen.Builder
	source    scanner.Scanner
	token     rune
	variables map[string]int
	// integers says that the last operand was an integer, and so a number that follows is too.
	integers bool
}

// translate leaves code at the point to which declined arguments go.
func translate(rt *vm.Runtime, code *ilgen.Builder, params int, formula string) {
	t := &translator{rt: rt, code: code, variables: map[string]int{}}
	for i, name := range []string{"x", "y"}[:params] {
		code.Emit("ldarg $", i)
		t.assign(name)
	}
	t.source.Init(strings.NewReader(formula))
	for t.next(); t.token != scanner.EOF; {
		t.integers = false
		switch word := t.next(); word {
		case "need":
			t.expression(0)
			t.next()
			t.expression(0)
			code.Emit("bge.un declined")
		case "return":
			t.expression(0)
			code.Emit("ret")
		default:
			t.next()
			t.expression(0)
			t.assign(word)
		}
	}
	code.Emit("declined:")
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
		if known := &t.rt.Loader.Known; name[0] == 'i' {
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
	double := t.rt.Loader.Known.Double
	switch name {
	case "abs":
		t.code.Emit("call $", t.rt.CoreType("System.Math").FindMethod("Abs", double))
	case "round":
		t.code.Emit("call $", t.rt.CoreType("System.Math").FindMethod("Round", double))
	case "sqrt":
		t.code.Emit("call $", t.rt.CoreMethod("System.Math", "Sqrt", 1))
	case "fma":
		t.code.Emit("call $", t.rt.CoreMethod("System.Math", "FusedMultiplyAdd", 3))
	case "bits":
		t.code.Emit("call $", t.rt.CoreMethod("System.BitConverter", "DoubleToInt64Bits", 1))
	case "frombits":
		t.code.Emit("call $", t.rt.CoreMethod("System.BitConverter", "Int64BitsToDouble", 1))
	case "integer":
		t.code.Emit("conv.i8")
	case "real":
		t.code.Emit("conv.r8")
	default:
		name, low := strings.CutSuffix(name, "Low")
		t.code.Emit("ldc.i4.4; shl; ldc.i8 $; add; conv.i; ldind.r8", tableAddress(t.rt, name).Add(8*int(vm.Bool(low))))
	}
}

// tableAddress returns the runtime's copy of a table.
func tableAddress(rt *vm.Runtime, name string) native.Addr {
	copies := vm.State[tableCopies](rt)
	address, ok := copies.Load(name)
	if !ok {
		entries := tables[name]()
		at := rt.Data(16*len(entries), 16)
		copy(native.Slice[pair](at, len(entries)), entries)
		address, _ = copies.LoadOrStore(name, at)
	}
	return address.(native.Addr)
}
