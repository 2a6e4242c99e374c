package codecache

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// A Request asks for a method's baseline code.
type Request struct {
	Method *types.Method
	// Generated is the method's IL if the runtime wrote that. Such code goes by the IL itself, not by the method's name.
	Generated *types.Body
	// Probes asks for the code that replaces the first, to fill in a profile.
	Probes bool
}

// A key finds a record.
type key struct {
	name
	// operands are the methods and fields that the runtime made for generated IL. They have no names of their own.
	operands []any
}

// keyFor returns a key that is good until the next call, and whether the code can be kept at all.
func (c *Cache) keyFor(r Request) (*key, bool) {
	k := &c.key
	k.text, k.modules, k.operands = append(k.text[:0], flag(r.Probes)), k.modules[:0], k.operands[:0]
	if r.Generated == nil {
		return k, r.Method.Token != 0 && c.addMethod(&k.name, r.Method)
	}
	if !c.describeHeader(&k.name, r.Method) || !c.describeBody(k, r.Generated) {
		return nil, false
	}
	sum, length := xxhash.Sum64(k.text), len(k.text)
	k.text = appendNumber(binary.LittleEndian.AppendUint64(append(k.text[:1], tagIL), sum), length)
	return k, true
}

// describeHeader adds all that the compiler can learn of a method without its IL.
func (c *Cache) describeHeader(n *name, m *types.Method) bool {
	n.text = appendNumber(appendNumber(appendCounted(n.text, m.Name), int(m.Flags)), int(m.ImplFlags))
	n.text = appendNumber(append(n.text, flag(m.Hidden)), int(m.Token))
	return c.addType(n, m.Owner) && c.addTypes(n, m.Args...) && c.describeSignature(n, m.Sig())
}

func (c *Cache) describeSignature(n *name, sig *types.Signature) bool {
	n.text = append(n.text, flag(sig.HasThis), flag(sig.VarArg))
	return !sig.Unmanaged && (sig.This == nil || c.addType(n, sig.This)) && c.addType(n, sig.Result) && c.addTypes(n, sig.Params...)
}

func (c *Cache) describeBody(k *key, body *types.Body) bool {
	if len(body.Clauses) > 0 {
		return false // only the stubs that call C have any
	}
	k.text = appendNumber(appendCounted(k.text, body.Code), len(body.Locals))
	for _, local := range body.Locals {
		k.text = append(k.text, flag(local.Pinned))
		if !c.addType(&k.name, local.Type) {
			return false
		}
	}
	for offset := 0; offset < len(body.Code); {
		in, err := cil.Decode(body.Code, offset)
		if err != nil || in.Op.Operand().IsToken() && !c.describeOperand(k, in, body.Tokens) {
			return false
		}
		offset = in.Next
	}
	return true
}

func (c *Cache) describeOperand(k *key, in cil.Inst, tokens types.Resolver) bool {
	switch in.Op.Operand() {
	case cil.OperandString:
		k.text = appendCounted(k.text, native.BytesOfSlice(tokens.String(in.Token())))
		return true
	case cil.OperandSignature:
		return c.describeSignature(&k.name, tokens.Signature(in.Token()))
	}
	switch member := tokens.Member(in.Token()).(type) {
	case *types.Type:
		k.text = append(k.text, 't')
		return c.addType(&k.name, member)
	case *types.Field:
		k.text = append(k.text, 'f')
		if member.Token != 0 {
			return c.addField(&k.name, member)
		}
		k.addOperand(member)
		k.text = appendNumber(append(k.text, flag(member.IsThreadStatic())), int(member.Flags))
		return c.addTypes(&k.name, member.Owner, member.Type())
	case *types.Method:
		k.text = append(k.text, 'm')
		if inMetadata(member) {
			return c.addMethod(&k.name, member)
		}
		k.addOperand(member)
		return c.describeHeader(&k.name, member)
	}
	return false
}

func (k *key) addOperand(member any) {
	if !slices.Contains(k.operands, member) {
		k.operands = append(k.operands, member)
	}
	k.addIfOperand(member, k.operands)
}

// addIfOperand names a member by its number, if it has one.
func (n *name) addIfOperand(member any, operands []any) bool {
	i := slices.Index(operands, member)
	if i >= 0 {
		n.text = appendNumber(append(n.text, tagOperand), i)
	}
	return i >= 0
}
