package types

import (
	"unsafe"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
)

// A Body is a method's IL with what its tokens mean.
type Body struct {
	cil.Body
	Locals []Local
	Tokens Resolver
}

// OwnBytes returns about how much of Go's heap b takes, apart from its code.
func (b *Body) OwnBytes() int {
	return int(unsafe.Sizeof(*b)) + len(b.Locals)*int(unsafe.Sizeof(Local{})) + len(b.Clauses)*int(unsafe.Sizeof(cil.Clause{}))
}

// A Local is a local variable.
type Local struct {
	Type   *Type
	Pinned bool
}

// A Resolver gives meaning to the tokens in a Body.
type Resolver interface {
	Type(tok metadata.Token) *Type
	Method(tok metadata.Token) *Method
	Field(tok metadata.Token) *Field
	// Member returns the *Type, *Method or *Field of an ldtoken.
	Member(tok metadata.Token) any
	String(tok metadata.Token) []uint16
	// Signature returns the signature of a calli.
	Signature(tok metadata.Token) *Signature
}

// Body returns m's IL, or nil if it has none.
func (m *Method) Body() *Body {
	if body := m.body.Load(); body != nil || m.Token == 0 {
		return body
	}
	module := m.Owner.Module
	rva := module.Image.MethodDef(m.Token.RID()).RVA
	if rva == 0 || m.ImplFlags&metadata.ImplCodeTypeMask != metadata.ImplIL || m.IsInternalCall() || m.IsPInvoke() {
		return nil
	}
	code, err := cil.ParseBody(module.Image.DataAt(rva))
	if err != nil {
		module.Image.Failf("%s.%s: %v", m.Owner.FullName(), m.Name, err)
	}
	body := &Body{Body: code, Tokens: methodTokens{m}}
	if code.LocalSig != 0 {
		p := module.parser(module.Image.StandAloneSig(code.LocalSig.RID()), m.Context())
		p.strict = !module.trusted
		body.Locals = p.locals()
	}
	m.Unit.Charge(body.OwnBytes())
	return publish(&m.body, body)
}

func (p *parser) locals() []Local {
	locals := make([]Local, p.LocalsHeader())
	for i := range locals {
		p.SkipCustomMods()
		locals[i].Pinned = p.Accept(metadata.ElemPinned)
		locals[i].Type = p.parse()
		if p.strict {
			locals[i].Type.Validate()
		}
	}
	return locals
}

// methodTokens resolves tokens in a method's module and context.
type methodTokens struct{ m *Method }

// validate checks the types that untrusted code names, even if it needs no handle of theirs.
func (r methodTokens) validate(named ...*Type) {
	if !r.m.Owner.Module.trusted {
		for _, t := range named {
			t.Validate()
		}
	}
}

func (r methodTokens) Type(tok metadata.Token) *Type {
	t := r.m.Owner.Module.Type(tok, r.m.Context())
	r.validate(t)
	return t
}

func (r methodTokens) Method(tok metadata.Token) *Method {
	m := r.m.Owner.Module.Method(tok, r.m.Context())
	r.validate(m.Owner)
	r.validate(m.Args...)
	return m
}

func (r methodTokens) Field(tok metadata.Token) *Field {
	f := r.m.Owner.Module.Field(tok, r.m.Context())
	r.validate(f.Owner)
	// Within a generic type, a bare definition means the field of the same instance.
	if tok.Table() == metadata.TableField && f.Owner == r.m.Owner.Def {
		return f.On(r.m.Owner)
	}
	return f
}

func (r methodTokens) Member(tok metadata.Token) any {
	return r.m.Owner.Module.Member(tok, r.m.Context())
}

func (r methodTokens) String(tok metadata.Token) []uint16 {
	return r.m.Owner.Module.Image.UserString(tok).Units()
}

func (r methodTokens) Signature(tok metadata.Token) *Signature {
	return r.m.Owner.Module.Signature(tok, r.m.Context())
}
