package sim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A typ is a fundamental type, such as .u32. Its kind is b, u, s, f, or p for a predicate.
type typ struct {
	kind byte
	bits int
}

func parseType(name string) (t typ, ok bool) {
	if name == "pred" {
		return typ{'p', 1}, true
	}
	if !slices.Contains(strings.Fields("b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"), name) {
		return t, false
	}
	bits, _ := strconv.Atoi(name[1:])
	return typ{name[0], bits}, true
}

type variable struct {
	space       space
	element     typ
	size, align int
	visible     bool
	address     uint64 // of one in the module
	index       int    // among a function's locals, or its parameters
	// input marks a parameter that the function was given.
	input bool
}

type register struct {
	typ
	index int
}

type function struct {
	name                     string
	kernel, visible, defined bool
	result                   *variable
	params, locals           []*variable
	numParams, regs          int
	body                     []instruction
}

type instruction struct {
	line int
	run  func(*thread)
}

type token struct {
	text string
	line int
}

type parser struct {
	*Machine
	tokens []token
	line   int

	fn        *function
	registers map[string]register
	scopes    []map[string]*variable
	// labels has the index of each label's instruction, or -1 for one that is only used so far.
	labels map[string]*int
}

var tokenPattern = regexp.MustCompile(`//.*|[-\w$%.]+|\S`)

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

func (p *parser) next() string {
	if len(p.tokens) == 0 {
		failf("the text ends too soon")
	}
	t := p.tokens[0]
	p.tokens, p.line = p.tokens[1:], t.line
	return t.text
}

func (p *parser) accept(text string) bool {
	if p.peek() != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if found := p.next(); found != text {
		failf("found %q where %q belongs", found, text)
	}
}

func (p *parser) integer() int {
	n, err := strconv.Atoi(p.next())
	if err != nil {
		failf("%v", err)
	}
	return n
}

// list reads items that are separated by commas, and then the closing token.
func (p *parser) list(closing string, item func()) {
	for first := true; !p.accept(closing); first = false {
		if !first {
			p.expect(",")
		}
		item()
	}
}

func (p *parser) parseModule(text string) {
	for line := range strings.Lines(text) {
		if p.line++; strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII }) {
			failf("the text is not ASCII")
		}
		for _, word := range tokenPattern.FindAllString(line, -1) {
			if !strings.HasPrefix(word, "//") {
				p.tokens = append(p.tokens, token{word, p.line})
			}
		}
	}
	// What barriers and shuffles do here is what they do from sm_70 on.
	for word := range strings.FieldsSeq(".version 6.3 .target sm_70 .address_size 64") {
		p.expect(word)
	}
	for p.peek() != "" {
		visible := p.accept(".visible")
		switch word := p.next(); word {
		case ".global", ".shared":
			p.parseModuleVariable(space(word[1:]), visible)
		case ".entry", ".func":
			p.parseFunction(word == ".entry", visible)
		default:
			failf("unknown directive %q", word)
		}
	}
}

func (p *parser) parseDotType() typ {
	word := p.next()
	t, ok := parseType(strings.TrimPrefix(word, "."))
	if !ok {
		failf("%q is no type", word)
	}
	return t
}

// parseVariable reads what follows the state space, and declares it in scope.
func (p *parser) parseVariable(in space, scope map[string]*variable) *variable {
	v := &variable{space: in}
	if p.accept(".align") {
		v.align = p.integer()
	}
	v.element = p.parseDotType()
	v.size = v.element.bits / 8
	v.align = max(v.align, v.size)
	name := p.next()
	if p.accept("[") {
		v.size *= p.integer()
		p.expect("]")
	}
	if scope[name] != nil || p.functions[name] != nil || v.size <= 0 {
		failf("%s is declared twice, or is empty", name)
	}
	switch scope[name] = v; in {
	case param:
		v.index = p.fn.numParams
		p.fn.numParams++
	case local:
		v.index, p.fn.locals = len(p.fn.locals), append(p.fn.locals, v)
	}
	return v
}

func (p *parser) parseModuleVariable(in space, visible bool) {
	v := p.parseVariable(in, p.variables)
	if v.visible = visible; in == shared {
		v.address = p.shared.add(in, v.size, v.align)
		p.expect(";")
		return
	}
	v.address = p.global.add(in, v.size, v.align)
	data, size := p.global.bytes(in, v.address, v.size), v.element.bits/8
	if clear(data); p.accept("=") {
		p.expect("{")
		p.list("}", func() {
			if len(data) == 0 {
				failf("there are too many initial values")
			}
			write(data[:size], uint64(p.integer()))
			data = data[size:]
		})
	}
	p.expect(";")
}

func (p *parser) parseFunction(kernel, visible bool) {
	fn, scope := &function{kernel: kernel, visible: visible}, map[string]*variable{}
	p.fn, p.scopes, p.registers, p.labels = fn, []map[string]*variable{p.variables, scope}, map[string]register{}, map[string]*int{}
	parameter := func() *variable {
		p.expect(".param")
		return p.parseVariable(param, scope)
	}
	if !kernel && p.accept("(") {
		fn.result = parameter()
		p.expect(")")
	}
	fn.name = p.next()
	p.expect("(")
	p.list(")", func() {
		v := parameter()
		v.input, fn.params = true, append(fn.params, v)
	})
	if declared := p.functions[fn.name]; declared == nil {
		p.functions[fn.name] = fn
	} else if declared.defined || !declared.suits(fn.result, fn.params) {
		failf("%s does not match its declaration", fn.name)
	} else {
		*declared, p.fn = *fn, declared
	}
	if p.accept(";") {
		return
	}
	p.expect("{")
	p.parseScope()
	for name, target := range p.labels {
		if *target < 0 {
			failf("there is no label %s", name)
		}
	}
	p.fn.defined = true
}

func (fn *function) suits(result *variable, params []*variable) bool {
	same := func(a, b *variable) bool {
		return a == b || a != nil && b != nil && a.element == b.element && a.size == b.size && a.align == b.align
	}
	return same(fn.result, result) && slices.EqualFunc(fn.params, params, same)
}

func (p *parser) parseScope() {
	scope := map[string]*variable{}
	p.scopes = append(p.scopes, scope)
	for !p.accept("}") {
		switch word := p.next(); {
		case word == "{":
			p.parseScope()
		case word == ".reg":
			p.parseRegisters()
		case word == ".local":
			p.parseVariable(local, scope)
			p.expect(";")
		case word == ".param":
			v := p.parseVariable(param, scope)
			p.expect(";")
			p.add(func(t *thread) { t.params[v.index] = undefined(v.size) })
		case p.accept(":"):
			if *p.label(word) >= 0 {
				failf("there are two labels %s", word)
			}
			*p.label(word) = len(p.fn.body)
		default:
			p.parseInstruction(word)
		}
	}
	p.scopes = p.scopes[:len(p.scopes)-1]
}

func (p *parser) add(run func(*thread)) { p.fn.body = append(p.fn.body, instruction{p.line, run}) }

func (p *parser) label(name string) *int {
	if p.labels[name] == nil {
		p.labels[name] = new(-1)
	}
	return p.labels[name]
}

func (p *parser) lookUp(name string) *variable {
	for _, scope := range slices.Backward(p.scopes) {
		if scope[name] != nil {
			return scope[name]
		}
	}
	return nil
}

func (p *parser) parseRegisters() {
	t, prefix := p.parseDotType(), p.next()
	p.expect("<")
	for i := range p.integer() {
		p.registers[prefix+strconv.Itoa(i)] = register{t, p.fn.regs}
		p.fn.regs++
	}
	p.expect(">")
	p.expect(";")
}
