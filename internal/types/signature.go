package types

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
)

// A Signature is the types that a method takes and returns.
type Signature struct {
	HasThis   bool
	VarArg    bool
	Unmanaged bool
	This      *Type // a byref for a value type; nil without HasThis
	Params    []*Type
	Result    *Type // Known.Void for none

	call atomic.Pointer[abi.Call]
}

// Arguments lists the types of all that a call passes, `this` first.
func (s *Signature) Arguments() []*Type {
	if s.HasThis {
		return append([]*Type{s.This}, s.Params...)
	}
	return s.Params
}

// NewSignature makes a signature. This is nil for a static method, and result may be nil for void.
func (l *Loader) NewSignature(this, result *Type, params ...*Type) *Signature {
	if result == nil {
		result = l.Known.Void
	}
	return &Signature{HasThis: this != nil, This: this, Params: params, Result: result}
}

// Call returns where the arguments, `this` first, and the result travel.
func (s *Signature) Call() *abi.Call {
	if call := s.call.Load(); call != nil {
		return call
	}
	shapes := make([]*abi.Shape, 0, 8)
	if s.HasThis {
		shapes = append(shapes, s.This.Shape())
	}
	for _, param := range s.Params {
		shape := param.Shape()
		if shape == nil {
			panic(errorf(BadImage, "A parameter cannot have the type System.Void."))
		}
		shapes = append(shapes, shape)
	}
	return publish(&s.call, target.NewCall(shapes, s.Result.Shape()))
}

// A parser turns signature blobs into types.
type parser struct {
	metadata.SigReader
	module  *Module
	context Context
	depth   int
	// comparing makes every method type parameter read as the same placeholder.
	comparing   bool
	usedContext bool
	// dynamic admits type handles, which the signatures of dynamic methods hold in place of tokens.
	dynamic bool
	// strict requires the words class and valuetype to be true of their types.
	strict bool
}

// The element types that are followed by a type handle.
const (
	elemHandle         metadata.ElementType = 0x21
	elemModifierHandle metadata.ElementType = 0x22 // after a byte that says whether it is required
)

// DynamicSignature is ParseSignature for a blob that System.Reflection.Emit made.
func (m *Module) DynamicSignature(blob []byte) *Signature {
	p := parser{SigReader: m.Image.Sig(blob), module: m, dynamic: true}
	return p.signature()
}

// DynamicLocals reads the locals of a dynamic method.
func (m *Module) DynamicLocals(blob []byte) []Local {
	p := parser{SigReader: m.Image.Sig(blob), module: m, dynamic: true}
	return p.locals()
}

func (m *Module) parser(blob []byte, context Context) parser {
	return parser{SigReader: m.Image.Sig(blob), module: m, context: context}
}

// ParseType reads one type from a signature, and leaves sig just after it.
func (m *Module) ParseType(sig *metadata.SigReader, context Context) *Type {
	p := parser{SigReader: *sig, module: m, context: context}
	t := p.parse()
	*sig = p.SigReader
	return t
}

// ParseSignature reads a method or property signature. Its This, if any, is
// System.Object unless the signature states it.
func (m *Module) ParseSignature(blob []byte, context Context) *Signature {
	p := m.parser(blob, context)
	return p.signature()
}

// Signature returns the signature that a StandAloneSig token names.
func (m *Module) Signature(tok metadata.Token, context Context) *Signature {
	if tok.Table() != metadata.TableStandAloneSig {
		m.Image.Failf("token %v does not name a signature", tok)
	}
	return m.ParseSignature(m.Image.StandAloneSig(tok.RID()), context)
}

func (p *parser) signature() *Signature {
	header := p.MethodHeader()
	kind := header.Conv.Kind()
	s := &Signature{
		HasThis: header.Conv.HasThis(), VarArg: kind == metadata.CallVarArg,
		Unmanaged: kind != metadata.CallDefault && kind != metadata.CallVarArg && kind != metadata.CallProperty,
		Result:    p.parse(), Params: make([]*Type, header.Params),
	}
	for i := range s.Params {
		p.Accept(metadata.ElemSentinel)
		s.Params[i] = p.parse()
	}
	if s.HasThis {
		s.This = p.module.Loader.Known.Object
		if header.Conv&metadata.CallExplicitThis != 0 && len(s.Params) > 0 {
			s.This, s.Params = s.Params[0], s.Params[1:]
		}
	}
	return s
}

func (p *parser) token(tok metadata.Token) *Type {
	m := p.module
	if tok.Table() != metadata.TableTypeSpec {
		return m.named(tok)
	}
	slot := cached(m, &m.typeSpecs, tok)
	if t := slot.Load(); t != nil {
		return t
	}
	inner := m.parser(m.Image.TypeSpec(tok.RID()), p.context)
	inner.depth, inner.comparing, inner.strict = p.depth, p.comparing, !m.trusted
	t := inner.parse()
	if inner.usedContext {
		p.usedContext = true
	} else {
		slot.Store(t)
	}
	return t
}

func (p *parser) parse() *Type {
	if p.depth++; p.depth > metadata.MaxSigDepth {
		p.Image().Failf("a signature is nested more than %d deep", metadata.MaxSigDepth)
	}
	p.SkipCustomMods()
	t := p.element(p.Elem())
	p.depth--
	return t
}

func (p *parser) element(e metadata.ElementType) *Type {
	l := p.module.Loader
	switch e {
	case metadata.ElemClass, metadata.ElemValueType:
		t := p.token(p.Token())
		if p.strict && t.IsValueType() != (e == metadata.ElemValueType) {
			panic(t.Module.typeError(t.FullName(), "Could not load type '%s' from assembly '%s' due to value type mismatch."))
		}
		return t
	case metadata.ElemVar:
		return p.variable(p.context.TypeArgs, "!")
	case metadata.ElemMVar:
		if p.comparing {
			p.Uint()
			p.usedContext = true
			return l.anyMethodVar
		}
		return p.variable(p.context.MethodArgs, "!!")
	case metadata.ElemGenericInst:
		def := p.parse()
		args := make([]*Type, 0, 4)
		for range p.Count() {
			args = append(args, p.parse())
		}
		return def.Instantiate(args...)
	case metadata.ElemSZArray:
		return p.parse().Vector()
	case metadata.ElemArray:
		elem := p.parse()
		return elem.Array(p.ArrayRank())
	case metadata.ElemPtr:
		return p.parse().Pointer()
	case metadata.ElemByRef:
		return p.parse().ByRef()
	case metadata.ElemPinned: // which means something only before a local
		return p.parse()
	case metadata.ElemFnPtr:
		return l.FunctionPointer(p.signature())
	case elemHandle:
		if p.dynamic {
			return l.TypeOf(native.Addr(binary.LittleEndian.Uint64(p.Bytes(wordBytes))))
		}
	case elemModifierHandle:
		if p.dynamic {
			p.Bytes(1 + wordBytes)
			return p.parse()
		}
	}
	t := l.Primitive(e)
	if t == nil {
		p.Image().Failf("a signature has the unexpected element type 0x%02X", uint8(e))
	}
	return t
}

func (p *parser) variable(args []*Type, sigil string) *Type {
	n := int(p.Uint())
	if n >= len(args) {
		p.Image().Failf("a signature uses the type parameter %s%d, which is not in scope", sigil, n)
	}
	p.usedContext = true
	return args[n]
}
