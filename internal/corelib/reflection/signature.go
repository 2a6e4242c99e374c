package reflection

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// The library's CallingConventions.
const (
	conventionStandard = 0x01
	conventionVarArgs  = 0x02
	conventionHasThis  = 0x20
)

func bindSignatures(b binder) {
	// The internal calls behind these are not told the module.
	b.replace("System.Signature", funcs{
		"GetParameterOffset":                              parameterOffset,
		"GetTypeParameterOffset":                          typeParameterOffset,
		"GetCallingConventionFromFunctionPointerAtOffset": functionPointerConvention,
	})
	b.imports("Signature_", funcs{
		"Init":                       initSignature,
		"GetCustomModifiersAtOffset": customModifiers,
		"AreEqual": func(c call) {
			c.ReturnBool(types.SameSignature(c.QCallType(2), c.Addr(0).Bytes(c.Int(1)), c.QCallType(5), c.Addr(3).Bytes(c.Int(4))))
		},
	})
}

func initSignature(c call) {
	const self, givenBlob, givenLength, field, method = 0, 1, 2, 3, 4
	set := func(name string, value abi.Object) { c.setField(c.get(self), name, value) }
	owner, blob := c.typeIn(c.FieldOf(c.get(self), "_declaringType").Load()), c.Addr(givenBlob).Bytes(c.Int(givenLength))
	var sig *types.Signature
	switch {
	case c.Addr(method) != 0:
		m := seenFrom(c.method(method), owner)
		blob, sig = m.SignatureBlob(), m.Sig()
		c.FieldOf(c.get(self), "_pMethod").Store(native.Addr(m.ID))
	case c.Addr(field) != 0:
		blob = c.field(field).SignatureBlob()
	}
	c.FieldOf(c.get(self), "_sig").Store(native.AddrOfBytes(blob))
	setAt(c.FieldOf(c.get(self), "_csig"), len(blob))
	if c.FieldOf(c.get(self), "_returnTypeORfieldType").Load() != 0 {
		return // a dynamic method's, which the library fills in
	}
	if reader := owner.Module.Image.Sig(blob); sig == nil && reader.Accept(metadata.ElementType(metadata.CallField)) {
		set("_returnTypeORfieldType", c.typeObject(owner.Module.ParseType(&reader, owner.Context())))
		return
	} else if sig == nil {
		sig = owner.Module.ParseSignature(blob, owner.Context())
	}
	set("_arguments", c.newTypes(sig.Params, true))
	set("_returnTypeORfieldType", c.typeObject(sig.Result)) // last, since a failure to load starts all this again
	convention := conventionStandard
	if sig.VarArg {
		convention = conventionVarArgs
	}
	if sig.HasThis {
		convention |= conventionHasThis
	}
	setAt(c.FieldOf(c.get(self), "_managedCallingConventionAndArgIteratorFlags"), convention)
}

// A cursor is a place in a Signature's blob.
type cursor struct {
	metadata.SigReader
	owner  *types.Type
	length int
}

// cursorAt starts reading a Signature at an offset. A negative one leaves nothing to read.
func (c call) cursorAt(signature abi.Object, offset int) *cursor {
	owner := c.typeIn(c.FieldOf(signature, "_declaringType").Load())
	blob := c.FieldOf(signature, "_sig").Load().Bytes(intAt(c.FieldOf(signature, "_csig")))
	if offset < 0 {
		offset = len(blob)
	}
	r := &cursor{owner.Module.Image.Sig(blob), owner, len(blob)}
	r.Bytes(offset)
	return r
}

// offsetAfter returns the offset beyond some more types.
func (r *cursor) offsetAfter(types int) int {
	for range types {
		r.SkipType()
	}
	return r.length - r.Len()
}

// parameterOffset counts the result as parameter 0.
func parameterOffset(c call) {
	r := c.cursorAt(c.Object(0), 0)
	if r.Len() == 0 {
		return
	}
	if !r.Accept(metadata.ElementType(metadata.CallField)) {
		r.MethodHeader()
	}
	c.ReturnInt(r.offsetAfter(c.Int(1)))
}

// typeParameterOffset finds a part of the type at an offset, or gives -1.
func typeParameterOffset(c call) {
	r := c.cursorAt(c.Object(0), c.Int(1))
	c.ReturnInt(-1)
	if r.SkipCustomMods(); r.Len() == 0 {
		return
	}
	switch r.Elem() {
	case metadata.ElemFnPtr:
		r.MethodHeader()
	case metadata.ElemGenericInst:
		r.SkipType()
		r.Count()
	case metadata.ElemArray, metadata.ElemSZArray, metadata.ElemByRef, metadata.ElemPtr:
	default:
		return
	}
	c.ReturnInt(r.offsetAfter(c.Int(2)))
}

func functionPointerConvention(c call) {
	r := c.cursorAt(c.Object(0), c.Int(1))
	if r.SkipCustomMods(); r.Accept(metadata.ElemFnPtr) {
		c.ReturnInt(int(r.MethodHeader().Conv.Kind()))
	}
}

func customModifiers(c call) {
	r := c.cursorAt(c.get(0), c.Int(1))
	var list []*types.Type
	for tok, required, ok := r.CustomMod(); ok; tok, required, ok = r.CustomMod() {
		if required == c.Bool(2) {
			list = append(list, r.owner.Module.Type(tok, r.owner.Context()))
		}
	}
	slices.Reverse(list)
	c.set(3, c.newTypes(list, false))
}
