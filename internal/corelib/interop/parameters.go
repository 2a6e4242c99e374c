package interop

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
)

// A parameter is an argument or the result, as it crosses.
type parameter struct {
	directive
	form
	number       int         // from 1; the result's is 0, and that of one that the stub adds is -1
	typ          *types.Type // without its byref
	byRef, fromC bool

	// source is the argument that holds it or, in a call from C, a local: the pointer for a byref, or else its home.
	source int
	// The value is in the local managed on one side, and in the local home on the other.
	managed, home int
	homeType      *types.Type
}

func (p *parameter) isResult() bool { return p.number == 0 }

// isLent reports whether C gets the value only for the length of a call, and cannot replace it.
func (p *parameter) isLent() bool { return !p.fromC && !p.byRef && !p.isResult() }

// isShared reports whether both sides work on the same variable.
func (p *parameter) isShared() bool { return p.byRef && p.blittable }

// isNumber reports whether the value is the same scalar on both sides.
func (p *parameter) isNumber() bool { return !p.byRef && p.blittable && p.typ.Scalar() != abi.Void }

func (p *parameter) site() site {
	return site{fmt.Sprint("ldloca ", p.managed), fmt.Sprint("ldloca ", p.home)}
}

// opening returns the step that starts the value on the other side: whole if it goes in, or else bare.
func (p *parameter) opening(whole, bare operation) step {
	switch {
	case !p.in && (p.byRef || p.isResult()):
		return nil
	case !p.in && p.steps[bare] != nil:
		return p.steps[bare]
	}
	return p.steps[whole]
}

const badCombination refusal = "Invalid managed/unmanaged type combination."

func (s *stub) formOf(p *parameter) form {
	switch t := p.typ; {
	case s.verbatim && p.byRef:
		panic(managedType)
	case s.verbatim:
		return passable(p, s.verbatimForm(t))
	case p.byRef && p.isResult():
		panic(badCombination)
	case p.kind == asCustom:
		return s.custom(p)
	case t.IsArray():
		return s.array(p)
	case t.IsReference():
		return s.object(p)
	case t.IsCore(interopServices, "HandleRef"):
		return s.handleRef(p)
	case t.IsCore(interopServices, "ArrayWithOffset"):
		return s.arrayWithOffset(p)
	case t.IsCore("System", "RuntimeTypeHandle"), t.IsCore("System", "RuntimeMethodHandle"), t.IsCore("System", "RuntimeFieldHandle"):
		return converted(t.Method("ToIntPtr", 1), t.Method("FromIntPtr", 1))
	case p.kind == asLPStruct && (t.IsCore("System", "Guid") || t.IsCore("System", "Decimal")):
		return s.valuePointer(t)
	case t.IsSpan(), len(t.Args) > 0 && !t.IsEnum() && !hasLayout(t):
		panic(genericType)
	}
	return passable(p, s.valueForm(p.typ, p.marshalAs, s.wide))
}

// passable refuses the structs that .NET lets be fields but not parameters.
func passable(p *parameter, f form) form {
	const maxStructBytes = 0xFFF0
	switch t := p.typ; {
	case len(t.Args) > 0 && !t.IsEnum() && (!f.blittable || t.NullableOf() != nil || isHardwareVector(t)):
		panic(genericType)
	case f.hasInt128 && !p.byRef:
		panic(refusal("System.Int128 and System.UInt128 cannot be passed by value to unmanaged."))
	case f.size > maxStructBytes && (!p.byRef || !f.blittable):
		panic(refusal("Internal limitation: structure is too complex or too large."))
	}
	return f
}

// object is the form of any class but an array.
func (s *stub) object(p *parameter) form {
	switch t := p.typ; {
	case len(t.Args) > 0:
		panic(genericType)
	case t == s.Loader.Known.String:
		return s.text(p)
	case isStringBuilder(t):
		const rule = "StringBuilders must be paired with LPStr, LPWStr, or LPTStr"
		p.require(rule, asLPStr, asLPUTF8Str, asLPWStr, asLPTStr)
		return s.builderBuffer(t, encodingOf(p.marshalAs, s.wide, rule) == utf16Text)
	case isSafeHandle(t):
		return s.handle(p, "SafeHandle", safeHandleRule)
	case isCriticalHandle(t):
		return s.handle(p, "CriticalHandle", criticalHandleRule)
	case t == s.Loader.Known.Object && p.kind == asAny:
		if !p.isLent() {
			panic(refusal("AsAny cannot be used on return types, ByRef parameters, ArrayWithOffset, or parameters passed from unmanaged to managed."))
		}
		return s.anyBuffer()
	case hasLayout(t):
		p.require("this type must be paired with LPStruct or Interface", asLPStruct)
		return s.layoutClass(p)
	}
	return s.valueForm(p.typ, p.marshalAs, s.wide)
}

func (s *stub) layoutClass(p *parameter) form {
	switch blittable := s.structure(p.typ).blittable; {
	case p.isLent() && !p.typ.IsSealed():
		p.out = p.out || blittable // as if a subclass were pinned too
		return s.anyBuffer()
	case p.isLent() && blittable:
		return s.pinned(abi.FieldsOffset)
	}
	return s.fieldsBuffer(p.typ)
}

func (s *stub) array(p *parameter) form {
	t := p.typ
	p.require("Arrays can only be marshaled as LPArray or ByValArray", asLPArray)
	if p.isResult() {
		panic(badCombination)
	}
	element := s.element(t.Elem, p.element, s.wide, maxUTF8Bytes)
	if len(t.Elem.Args) > 0 && !element.blittable {
		panic(genericType)
	}
	if element.blittable && t.Elem.Scalar() != abi.Void && p.isLent() { // .NET copies even blittable structs
		return s.pinned(dataOffset(t))
	}
	f := s.arrayBuffer(t, element)
	if !p.isLent() {
		count := s.countFromC(p)
		f.steps[toManaged], f.steps[reserveManaged] = inOrder(count, f.steps[toManaged]), inOrder(count, f.steps[reserveManaged])
	}
	return f
}

// countFromC sets the length of an array that comes from C, by its SizeConst and SizeParamIndex.
func (s *stub) countFromC(array *parameter) step {
	if array.countParam < 0 {
		return il(bufferCount+"; ldc.i4 $count; conv.i; stind.i", ilgen.Named{"count": array.count})
	}
	if array.countParam >= len(s.parameters) {
		panic(refusal("Array size control parameter index is out of range."))
	}
	p := s.parameters[array.countParam]
	if !p.typ.Underlying().IsPrimitive() || p.typ.Scalar().IsFloat() {
		panic(refusal("Array size control parameter type not supported."))
	}
	load := "ldarg $source"
	if s.fromC {
		load = "ldloc $source"
	}
	if p.byRef {
		load += "; ldobj $type"
	}
	return func(w *writer, at site) {
		w.emit(at, bufferCount+"; "+load+"; conv.ovf.i4; ldc.i4 $count; add.ovf; conv.ovf.u; stind.i",
			ilgen.Named{"source": p.source, "type": p.typ, "count": array.count})
	}
}

func (s *stub) arrayWithOffset(p *parameter) form {
	if !p.isLent() || !p.in || !p.out {
		panic(refusal("ArrayWithOffsets can only be marshaled as inout, non-ByRef, managed-to-unmanaged parameters."))
	}
	pin := s.pinned(abi.ElementsOffset).steps[toNative]
	return pointer(steps{toNative: func(w *writer, at site) {
		pin(w, at.plus(int(p.typ.Field("m_array").Offset()), 0))
		w.emit(at, "{raw}; {raw}; ldind.i; {managed}; ldfld $start; add; stind.i", ilgen.Named{"start": p.typ.Field("m_offset")})
	}})
}
