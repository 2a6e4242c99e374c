package ilasm

import (
	md "github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/metadata/write"
)

// popBlob moves what was encoded since mark to the heap, and returns its offset there.
func (e *emitter) popBlob(mark int) uint32 {
	offset := e.out.Blob(e.blob[mark:])
	e.blob = e.blob[:mark]
	return offset
}

func (e *emitter) putUint(v int) { e.blob = write.AppendUint(e.blob, uint32(v)) }

func (e *emitter) putToken(tok md.Token) { e.blob = write.AppendToken(e.blob, tok) }

func (e *emitter) typeBlob(t *typeExpr) uint32 {
	mark := len(e.blob)
	e.putType(t)
	return e.popBlob(mark)
}

func (e *emitter) signatureBlob(sig *signature) uint32 {
	mark := len(e.blob)
	e.putSignature(sig)
	return e.popBlob(mark)
}

func (e *emitter) instantiationBlob(args []*typeExpr) uint32 {
	mark := len(e.blob)
	e.blob = append(e.blob, byte(md.CallGenericInst))
	e.putTypes(args)
	return e.popBlob(mark)
}

func (e *emitter) localsBlob(m *method) uint32 {
	types := make([]*typeExpr, m.body.slots)
	for _, v := range m.body.locals {
		if earlier := types[v.slot]; earlier != nil && e.typeBlob(earlier) != e.typeBlob(v.typ) {
			fail(v.pos, "local [%d] was declared with another type", v.slot)
		}
		types[v.slot] = v.typ
	}
	for slot, t := range types {
		if t == nil {
			fail(m.pos, "method %s does not declare local [%d]", m.name, slot)
		}
	}
	mark := len(e.blob)
	e.blob = append(e.blob, byte(md.CallLocals))
	e.putTypes(types)
	return e.popBlob(mark)
}

func (e *emitter) putSignature(sig *signature) {
	conv := sig.conv | flagIf(sig.arity > 0, md.CallGeneric)
	if e.blob = append(e.blob, byte(conv)); conv&md.CallGeneric != 0 {
		e.putUint(int(sig.arity))
	}
	if conv != md.CallField {
		count := 0
		for _, t := range sig.params {
			if t != sentinel {
				count++
			}
		}
		e.putUint(count)
	}
	e.putType(sig.result)
	for _, t := range sig.params {
		e.putType(t)
	}
}

func (e *emitter) putTypes(types []*typeExpr) {
	e.putUint(len(types))
	for _, t := range types {
		e.putType(t)
	}
}

func (e *emitter) putType(t *typeExpr) {
	if t.name != nil {
		if elem := e.primitiveFor(t); elem != 0 {
			t = &leaves[elem]
		}
	}
	e.blob = append(e.blob, byte(t.elem))
	switch t.elem {
	case md.ElemClass, md.ElemValueType:
		e.putToken(e.nameToken(t.name))
	case md.ElemVar, md.ElemMVar:
		if v := t.variable; v.params != nil {
			e.putUint(findGenericParam(*v.params, v.ident))
		} else {
			e.putUint(int(v.number))
		}
	case md.ElemPtr, md.ElemByRef, md.ElemPinned, md.ElemSZArray, md.ElemArray:
		e.putType(t.inner)
		e.blob = append(e.blob, t.shape...)
	case md.ElemCModReqd, md.ElemCModOpt:
		e.putToken(e.typeToken(t.args[0]))
		e.putType(t.inner)
	case md.ElemGenericInst:
		e.putType(t.inner)
		e.putTypes(t.args)
	case md.ElemFnPtr:
		e.putSignature(t.sig)
	}
}
