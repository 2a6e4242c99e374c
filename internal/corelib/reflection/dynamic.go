package reflection

import (
	"encoding/binary"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/link"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A dynamicMethod is the runtime's side of a System.Reflection.Emit.DynamicMethod.
// Compilers cannot run guest code, so all its tokens are resolved before its
// first use. That cannot be when it is made, for it may name itself.
// It is a unit by itself, which keeps the managed objects and is kept by their handle to it.
type dynamicMethod struct {
	resolver native.Addr // a root that holds the DynamicResolver
	body     types.Body
	finished bool
}

func bindDynamic(b binder) {
	b.facts("System.RuntimeMethodHandle", funcs{"IsDynamicMethod": func(c call) { c.ReturnBool(c.dynamicOf(c.method(0)) != nil) }})
	b.methods("System.RuntimeMethodHandle", funcs{
		"GetResolver": func(c call) {
			if d := c.dynamicOf(c.method(0)); d != nil {
				c.Return(d.resolver.Load())
			}
		},
	})
	b.imports("ModuleHandle_", funcs{"GetDynamicMethod": newDynamicMethod})
}

func (c call) dynamicOf(m *types.Method) (d *dynamicMethod) {
	if m.Token == 0 {
		c.locked(func(s *state) { d = s.dynamic[m] })
	}
	return d
}

func newDynamicMethod(c call) {
	const name, signature, resolver, result = 1, 2, 4, 5
	unit, module := c.NewUnit(), c.module(0)
	d := &dynamicMethod{resolver: unit.NewRoot()}
	c.Heap.WriteRef(d.resolver, c.get(resolver))
	c.Heap.SuppressFinalizer(c.get(resolver)) // which only tells CoreCLR that the method can go
	sig := module.DynamicSignature(c.Addr(signature).Bytes(c.Int(signature + 1)))
	m := c.Loader.NewMethodIn(unit, module.GlobalType(), c.Addr(name).CString(), sig, &d.body)
	c.locked(func(s *state) { rememberIn(s, unit, &s.dynamic, m, func() *dynamicMethod { return d }) })
	c.setMethod(result, m)
}

// finishDynamic gives m its body, if it is a dynamic method, and likewise those that it names.
func (c call) finishDynamic(m *types.Method) {
	bodies := map[*dynamicMethod]types.Body{}
	for queue := []*types.Method{m}; len(queue) > 0; queue = queue[1:] {
		d := c.dynamicOf(queue[0])
		_, done := bodies[d]
		if d != nil {
			c.locked(func(*state) { done = done || d.finished })
		}
		if d == nil || done {
			continue
		}
		r := dynamicReader{call: c, resolver: d.resolver, unit: queue[0].Unit, module: queue[0].Owner.Module, tokens: dynamicTokens{}}
		bodies[d] = r.body()
		queue = append(queue, r.callees...)
	}
	for d, body := range bodies {
		c.locked(func(*state) {
			if !d.finished {
				d.body, d.finished = body, true
			}
		})
	}
}

// A dynamicReader gets a method's body from its DynamicResolver.
type dynamicReader struct {
	call
	resolver native.Addr
	unit     *link.Unit
	module   *types.Module
	tokens   dynamicTokens
	callees  []*types.Method
	scratch  abi.Object // a pinned array for results
}

func (r *dynamicReader) ask(name string, args ...native.Addr) native.Addr {
	return r.InvokeVirtual(r.CoreMethod("System.Resolver", name, len(args)), append([]native.Addr{r.resolver.Load()}, args...)...)
}

// out returns the place for a result.
func (r *dynamicReader) out(i int) native.Addr { return abi.Elements(r.scratch).Add(8 * i) }

func (r *dynamicReader) body() types.Body {
	r.scratch = r.NewArray(r.Loader.Known.Int64.Vector(), 3, 0)
	r.Pin(r.scratch)
	body := types.Body{Tokens: r.tokens}
	body.Code = slices.Clone(vm.BytesIn(r.ask("GetCodeInfo", r.out(0), r.out(1), r.out(2))))
	body.MaxStack, body.InitLocals = intAt(r.out(0)), intAt(r.out(1)) != 0
	body.Clauses = r.clauses(body.Code, intAt(r.out(2)))
	body.Locals = r.module.DynamicLocals(vm.BytesIn(r.ask("GetLocalsSignature")))
	for _, clause := range body.Clauses {
		if clause.Kind == cil.ClauseCatch {
			r.resolve(clause.Class, cil.OperandType)
		}
	}
	for offset := 0; offset < len(body.Code); {
		in, err := cil.Decode(body.Code, offset)
		if err != nil {
			r.Throw("System.InvalidProgramException", "")
		}
		if kind := in.Op.Operand(); kind.IsToken() {
			r.resolve(in.Token(), kind)
		}
		offset = in.Next
	}
	for _, local := range body.Locals {
		r.unit.Keep(local.Type.Unit)
	}
	r.unit.Charge(body.OwnBytes() + len(body.Code) + len(r.tokens)*tokenBytes)
	return body
}

// clauses lays the method out as an image would, so that its clauses are read and checked like any.
func (r *dynamicReader) clauses(code []byte, count int) []cil.Clause {
	if count == 0 {
		return nil
	}
	const fatHeaderWithSections, fatClauseSection, clauseBytes = 0x300B, 0x41, 24
	image := make([]byte, native.AlignUp(12+len(code), 4))
	binary.LittleEndian.PutUint16(image, fatHeaderWithSections)
	binary.LittleEndian.PutUint32(image[4:], uint32(len(code)))
	if raw := vm.BytesIn(r.ask("GetRawEHInfo")); len(raw) > 0 {
		image = append(image, raw...)
	} else {
		image = binary.LittleEndian.AppendUint32(image, uint32(fatClauseSection|(4+count*clauseBytes)<<8))
		for i := range count {
			r.ask("GetEHInfo", native.Addr(i), r.out(0))
			image = slices.Concat(image, r.out(0).Bytes(clauseBytes)) // Go 1.26's compiler crashes on append here
		}
	}
	body, err := cil.ParseBody(image)
	if err != nil {
		r.Throw("System.InvalidProgramException", "")
	}
	return body.Clauses
}

func (r *dynamicReader) resolve(tok metadata.Token, kind cil.OperandKind) {
	if r.tokens[tok] != nil {
		return
	}
	switch kind {
	case cil.OperandString:
		if text := r.ask("GetStringLiteral", native.Addr(tok)); text != 0 {
			r.tokens[tok] = slices.Clone(abi.Chars(text))
			r.unit.Charge(2 * abi.Length(text))
		}
		return
	case cil.OperandSignature:
		sig := r.module.DynamicSignature(vm.BytesIn(r.ask("ResolveSignature", native.Addr(tok), 0)))
		r.tokens[tok] = sig
		r.unit.Keep(r.Loader.FunctionPointer(sig).Unit)
		return
	}
	r.ask("ResolveToken", native.Addr(tok), r.out(0), r.out(1), r.out(2))
	var t *types.Type
	if handle := r.out(0).Load(); handle != 0 {
		t = r.Loader.TypeOf(handle)
		r.unit.Keep(t.Unit)
	}
	switch method, field := int(r.out(1).Load()), int(r.out(2).Load()); {
	case method != 0:
		m := seenFrom(r.Loader.MethodByID(method), t)
		r.tokens[tok], r.callees = m, append(r.callees, m)
		r.unit.Keep(m.Unit)
	case field != 0:
		f := r.Loader.FieldByID(field)
		r.tokens[tok] = f
		r.unit.Keep(f.Owner.Unit)
	case t != nil:
		r.tokens[tok] = t
	}
}

// tokenBytes is about what an entry of dynamicTokens takes.
const tokenBytes = 48

// dynamicTokens is a types.Resolver whose answers are all known.
type dynamicTokens map[metadata.Token]any

func lookUp[T any](tokens dynamicTokens, tok metadata.Token) T {
	found, ok := tokens[tok].(T)
	if !ok {
		panic(&types.Error{Kind: types.InvalidProgram, Message: "A dynamic method misuses the token " + tok.String() + "."})
	}
	return found
}

func (d dynamicTokens) Type(tok metadata.Token) *types.Type     { return lookUp[*types.Type](d, tok) }
func (d dynamicTokens) Method(tok metadata.Token) *types.Method { return lookUp[*types.Method](d, tok) }
func (d dynamicTokens) Field(tok metadata.Token) *types.Field   { return lookUp[*types.Field](d, tok) }
func (d dynamicTokens) Member(tok metadata.Token) any           { return lookUp[any](d, tok) }
func (d dynamicTokens) String(tok metadata.Token) []uint16      { return lookUp[[]uint16](d, tok) }
func (d dynamicTokens) Signature(tok metadata.Token) *types.Signature {
	return lookUp[*types.Signature](d, tok)
}
