package ilasm

import (
	"math"
	"slices"

	"github.com/ilk/ilk/internal/cil"
	md "github.com/ilk/ilk/internal/metadata"
)

const (
	defaultMaxStack = 8
	maxLocals       = math.MaxUint16
)

// methodBody reads the block of p.method.
func (p *parser) methodBody() {
	m := p.method
	m.body.MaxStack = defaultMaxStack
	p.code.reset()
	p.scope()

	bodiless := m.flags&(md.MethodAbstract|md.MethodPInvokeImpl) != 0 ||
		m.implFlags&(md.ImplCodeTypeMask|md.ImplInternalCall|md.ImplUnmanaged) != 0
	switch {
	case len(p.code.bytes) > 0 && bodiless:
		fail(m.pos, "method %s is abstract or implemented elsewhere, so it cannot have instructions", m.name)
	case len(p.code.bytes) > 0:
	case bodiless, m.implFlags&md.ImplForwardRef != 0, p.class.flags&md.TypeImport != 0,
		hasAttribute(m.attributes, unsafeAccessor):
		return
	case m.sig.result.elem == md.ElemVoid:
		p.code.bytes = cil.Ret.Append(p.code.bytes)
	default:
		p.code.bytes = cil.Throw.Append(cil.Ldnull.Append(p.code.bytes))
	}
	p.code.finish(&m.body)
}

// Attributes that change what is assembled.
const (
	unsafeAccessor   = "System.Runtime.CompilerServices.UnsafeAccessorAttribute" // the runtime supplies the body
	suppressSecurity = "System.Security.SuppressUnmanagedCodeSecurityAttribute"  // implies HasSecurity
)

func hasAttribute(attributes []attribute, name string) bool {
	return slices.ContainsFunc(attributes, func(a attribute) bool {
		class := a.constructor.owner
		return class != nil && class.name != nil && class.name.name == name
	})
}

// scope reads a block of statements, to whose end the locals declared in it are known.
func (p *parser) scope() (start, end target) {
	start = p.code.here(p.tok.pos)
	outer := p.code.openScope()
	p.block(p.statement)
	p.code.closeScope(outer)
	return start, p.code.here(start.pos)
}

func (p *parser) statement() {
	switch {
	case p.atName() && p.alias().attribute == nil:
		word := p.tok
		if id := p.simpleName(); p.accept(":") {
			p.code.defineLabel(id)
		} else if op, ok := cil.ByName(word.text); ok {
			p.instruction(op)
		} else {
			fail(word.pos, "unknown instruction %v", word)
		}
	case p.at("{"):
		p.scope()
	case !p.methodDirective() && !p.commonDirective():
		p.expected("an instruction, a label or a directive such as .locals")
	}
}

func (p *parser) methodDirective() bool {
	switch pos, m := p.tok.pos, p.method; {
	case p.accept(".maxstack"):
		m.body.MaxStack = int(p.integerIn(0, math.MaxUint16))
	case p.accept(".locals"):
		p.locals()
	case p.accept(".try"):
		p.try()
	case p.accept(".override"):
		p.override()
	case p.accept(".param"):
		p.paramTarget()
	case p.accept(".zeroinit"):
		m.body.InitLocals = true
	case p.accept(".emitbyte"):
		p.code.bytes = append(p.code.bytes, byte(p.integerIn(math.MinInt8, math.MaxUint8)))
	case p.accept(".vtentry"): // has no effect without a .vtfixup
		p.integer()
		p.expect(":")
		p.integer()
	case p.accept(".entrypoint"):
		if p.entryPoint != nil && p.entryPoint != m {
			fail(pos, "duplicate .entrypoint: method %s already has one", p.entryPoint.name)
		} else if m.flags&md.MethodStatic == 0 {
			fail(pos, "the entry point must be static")
		}
		p.entryPoint = m
	default:
		return false
	}
	return true
}

// locals reads what follows .locals.
func (p *parser) locals() {
	b := &p.method.body
	if p.accept("init") {
		b.InitLocals = true
	}
	p.expect("(")
	p.list(")", func() {
		v := local{pos: p.tok.pos, slot: b.slots}
		if p.at("[") && p.peek().kind == tokInt {
			v.slot = int(p.bracketed(maxLocals - 1))
		} else if v.slot == maxLocals {
			fail(v.pos, "a method has more than %d locals", maxLocals)
		}
		if v.typ = p.typ(); p.atName() {
			p.code.nameLocal(p.dottedName().name, v.slot)
		}
		b.locals = append(b.locals, v)
		b.slots = max(b.slots, v.slot+1)
	})
}

// instruction reads the operand of op and encodes both.
func (p *parser) instruction(op cil.Opcode) {
	c, kind := &p.code, op.Operand()
	c.bytes = op.Append(c.bytes)
	var bits uint64
	switch kind {
	case cil.OperandNone:
		return
	case cil.OperandInt8, cil.OperandUint8:
		bits = uint64(p.integerIn(math.MinInt8, math.MaxUint8))
	case cil.OperandInt32:
		bits = uint64(p.word32())
	case cil.OperandInt64:
		bits = uint64(p.integer())
	case cil.OperandFloat32, cil.OperandFloat64:
		bits = p.floatOperand(kind.Size())
	case cil.OperandArg8, cil.OperandArg16, cil.OperandLocal8, cil.OperandLocal16:
		bits = uint64(p.variable(op))
	case cil.OperandBranch8, cil.OperandBranch32:
		end := len(c.bytes) + kind.Size()
		c.branches = append(c.branches, branch{len(c.bytes), end, kind == cil.OperandBranch8, p.branchTarget(end)})
	case cil.OperandSwitch:
		p.switchTargets()
		return
	default:
		c.tokens = append(c.tokens, tokenUse{len(c.bytes), p.tokenOperand(op)})
	}
	c.bytes = appendSized(c.bytes, bits, kind.Size())
}

func (p *parser) floatOperand(size int) uint64 {
	if p.accept("bytearray"); !p.at("(") {
		return p.floatBits(8 * size)
	}
	pos := p.tok.pos
	raw := p.hexBytes()
	if len(raw) != size {
		fail(pos, "expected %d bytes, found %d", size, len(raw))
	}
	return le.Uint64(append(raw, 0, 0, 0, 0))
}

// variable reads the number or name of an argument or local.
func (p *parser) variable(op cil.Opcode) int {
	kind := op.Operand()
	limit := 1<<(8*kind.Size()) - 1
	if p.tok.kind == tokInt {
		return int(p.integerIn(0, int64(limit)))
	}
	id, number := p.dottedName(), 0
	if kind == cil.OperandArg8 || kind == cil.OperandArg16 {
		number = p.method.argumentNumber(id)
	} else {
		number = p.code.localNumber(id)
	}
	if number > limit {
		fail(id.pos, "%s is number %d, which is out of range for %v", id.name, number, op)
	}
	return number
}

func (m *method) argumentNumber(id ident) int {
	number := slices.IndexFunc(m.params[1:], func(p param) bool { return p.name == id.name })
	if number < 0 {
		fail(id.pos, "undefined argument %s", id.name)
	}
	if m.sig.conv&(md.CallHasThis|md.CallExplicitThis) == md.CallHasThis {
		number++
	}
	return number
}

// branchTarget reads a label, or a number that counts from base.
func (p *parser) branchTarget(base int) target {
	if pos := p.tok.pos; p.tok.kind == tokInt {
		return target{ident: ident{pos: pos}, offset: base + int(int32(p.word32()))}
	} else if !p.atName() {
		p.expected("a label")
	}
	return target{ident: p.simpleName(), labelled: true}
}

func (p *parser) switchTargets() {
	c := &p.code
	first, countAt := len(c.branches), len(c.bytes)
	c.bytes = le.AppendUint32(c.bytes, 0)
	p.expect("(")
	p.list(")", func() {
		if p.at(")") {
			return // a trailing comma
		}
		c.branches = append(c.branches, branch{at: len(c.bytes), target: p.branchTarget(0)})
		c.bytes = le.AppendUint32(c.bytes, 0)
	})
	le.PutUint32(c.bytes[countAt:], uint32(len(c.branches)-first))
	for i := first; i < len(c.branches); i++ {
		c.branches[i].base = len(c.bytes)
		c.branches[i].target.offset += len(c.bytes)
	}
}

func (p *parser) tokenOperand(op cil.Opcode) operand {
	switch op.Operand() {
	case cil.OperandMethod:
		ref := p.methodRef()
		if op == cil.Newobj || op == cil.Callvirt {
			ref.sig.conv |= md.CallHasThis
		}
		return operand{member: ref}
	case cil.OperandField:
		return operand{member: p.fieldRef()}
	case cil.OperandType:
		return operand{typ: p.typeSpec()}
	case cil.OperandString:
		return operand{text: p.stringLiteral()}
	case cil.OperandSignature:
		return operand{sig: &signature{conv: p.callConv(), result: p.typ(), params: p.parameters(nil)}}
	}
	return p.typeOrMember()
}

// try reads what follows .try: a protected range, then its handlers.
func (p *parser) try() {
	tryStart, tryEnd := p.codeRange()
	for first := true; ; first = false {
		h := handler{tryStart: tryStart, tryEnd: tryEnd, continued: !first}
		switch {
		case !first && p.atName() && p.peek().text == ":":
			return // a label, whatever it is called
		case p.accept("catch"):
			h.kind, h.catchType = cil.ClauseCatch, p.typeSpec()
		case p.accept("finally"):
			h.kind = cil.ClauseFinally
		case p.accept("fault"):
			h.kind = cil.ClauseFault
		case p.accept("filter"):
			if h.kind = cil.ClauseFilter; p.at("{") {
				h.filter, _ = p.scope()
			} else {
				h.filter = p.branchTarget(0)
			}
		case first:
			p.expected("catch, filter, finally or fault")
		default:
			return
		}
		if !p.at("{") && !p.accept("handler") {
			p.expected(`"{" or "handler"`)
		}
		h.start, h.end = p.codeRange()
		p.code.handlers = append(p.code.handlers, h)
	}
}

// codeRange reads a scope, or "start to end".
func (p *parser) codeRange() (start, end target) {
	if p.at("{") {
		return p.scope()
	}
	start = p.branchTarget(0)
	p.expect("to")
	return start, p.branchTarget(0)
}
