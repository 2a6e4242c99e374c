package types

import "github.com/ilk/ilk/internal/metadata"

const compilerServices = "System.Runtime.CompilerServices"

// traits are the facts about a definition that take a pass over its rows.
type traits struct {
	initializer, defaultConstructor uint32 // MethodDef rows, or 0
	// mayFinalize is set if a method looks like an override of Object.Finalize.
	mayFinalize  bool
	byRefLike    bool
	inlineArray  bool
	inlineLength int32
	underlying   *Type // of an enum
}

func (t *Type) traitsOf() *traits {
	if known := t.traits.Load(); known != nil {
		return known
	}
	tr := new(traits)
	if t.Def != nil {
		t.Def.scanMethods(tr)
		if t.enum {
			tr.underlying = t.Def.findUnderlying(0)
		} else if t.Kind == Struct {
			t.scanAttributes(tr)
		}
	}
	return publish(&t.traits, tr)
}

func (t *Type) scanMethods(tr *traits) {
	img := t.Module.Image
	for rid := range t.methodRows.All() {
		switch flags := img.MethodFlags(rid); {
		case flags&metadata.MethodRTSpecialName != 0:
			row := img.MethodDef(rid)
			sig := img.Sig(row.Signature)
			if sig.MethodHeader().Params > 0 {
				continue
			}
			if static := flags&metadata.MethodStatic != 0; static && row.Name == ".cctor" {
				tr.initializer = rid
			} else if !static && row.Name == ".ctor" {
				tr.defaultConstructor = rid
			}
		case flags&(metadata.MethodVirtual|metadata.MethodNewSlot) == metadata.MethodVirtual:
			tr.mayFinalize = tr.mayFinalize || img.MethodHasName(rid, "Finalize")
		}
	}
	if t.Kind == Class && !t.Module.trusted {
		for rid := range img.MethodImpls(t.Token.RID()).All() {
			tr.mayFinalize = tr.mayFinalize || t.Module.methodName(img.MethodImpl(rid).Declaration) == "Finalize"
		}
	}
}

func (t *Type) scanAttributes(tr *traits) {
	img := t.Module.Image
	tr.byRefLike = t.element == metadata.ElemTypedByRef
	for rid := range img.CustomAttributes(t.Token).All() {
		switch namespace, name := img.AttributeName(rid); {
		case namespace != compilerServices:
		case name == "IsByRefLikeAttribute":
			tr.byRefLike = true
		case name == "InlineArrayAttribute":
			tr.inlineArray, tr.inlineLength = true, int32(img.Arguments(img.CustomAttribute(rid)).Uint32())
		}
	}
}

// findUnderlying looks through an enum that stands where a primitive should.
func (t *Type) findUnderlying(hops int) *Type {
	var found *Type
	for rid := range t.fieldRows.All() {
		row := t.Module.Image.Field(rid)
		if row.Flags&metadata.FieldStatic != 0 {
			continue
		}
		if found != nil {
			panic(t.loadError("it is an enum with more than one instance field"))
		}
		p := t.Module.parser(row.Signature, t.Context())
		p.FieldHeader()
		if p.Accept(metadata.ElemGenericInst) {
			break
		}
		found = p.parse()
	}
	if found != nil && found.enum && hops < maxIndirections {
		return found.findUnderlying(hops + 1)
	}
	if found == nil || !found.IsPrimitive() {
		panic(t.loadError("it is an enum without an instance field of a primitive type"))
	}
	return found
}

// Initializer returns t's type initializer, or nil.
func (t *Type) Initializer() *Method { return t.methodOrNil(t.traitsOf().initializer) }

// DefaultConstructor returns the constructor without parameters, of any access, or nil.
func (t *Type) DefaultConstructor() *Method { return t.methodOrNil(t.traitsOf().defaultConstructor) }

func (t *Type) methodOrNil(rid uint32) *Method {
	if rid == 0 {
		return nil
	}
	return t.method(rid)
}

// IsInlineArray reports whether t is a struct whose one field repeats.
func (t *Type) IsInlineArray() bool { return t.traitsOf().inlineArray }

// HasFinalizer reports whether t overrides Object.Finalize.
func (t *Type) HasFinalizer() bool {
	if t.Kind != Class {
		return false
	}
	for c := t; c.Base() != nil; c = c.Base() {
		if c.traitsOf().mayFinalize {
			finalize := t.Loader().Known.Object.Method("Finalize", 0)
			return finalize != nil && c.Def.vtableOf().slots[finalize.Slot()].impl.depth != 0
		}
	}
	return false
}
