package interop

import (
	"cmp"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A marshaler is the IL that takes a parameter or result between two locals,
// $managed and $raw. Any step may be empty. An @ makes a label unique.
type marshaler struct {
	form
	// home is the type of $raw. If that is no scalar, it is whole words, of which the form is the first.
	home     *types.Type
	operands ilgen.Named

	prepare             string // comes first, whichever way the value goes
	toNative, toManaged string
	// These four serve an object that is passed by value with [Out]. The first
	// two make the other side's without its contents, and the others copy those.
	reserveNative, reserveManaged string
	updateNative, updateManaged   string
	afterCall                     string
	release, releaseManaged       string // what toNative and toManaged made
}

func (s *stub) marshalerFor(p *parameter) marshaler {
	switch t := p.typ; {
	case s.verbatim && p.byRef:
		panic(managedType)
	case s.verbatim:
		return s.value(p, s.verbatimForm(t))
	case p.byRef && p.isResult():
		panic(refusal("Invalid managed/unmanaged type combination."))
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
		return s.inGo(converted(abi.I64, t.Method("ToIntPtr", 1), t.Method("FromIntPtr", 1)))
	case p.kind == asLPStruct && (t.IsCore("System", "Guid") || t.IsCore("System", "Decimal")):
		return s.inGo(valuePointer(s.structure(t).form))
	case t.IsSpan():
		panic(genericType)
	}
	return s.value(p, s.valueForm(p.typ, p.marshalAs, s.wide))
}

// maxStructBytes is the largest struct that .NET passes.
const maxStructBytes = 0xFFF0

// value is the marshaler of a scalar or struct.
func (s *stub) value(p *parameter, f form) marshaler {
	t, known := p.typ, &s.Loader.Known
	switch {
	case len(t.Args) > 0 && !t.IsEnum() && (!f.blittable || t.NullableOf() != nil || isHardwareVector(t)):
		panic(genericType)
	case f.hasInt128 && !p.byRef:
		panic(refusal("System.Int128 and System.UInt128 cannot be passed by value to unmanaged."))
	case f.size > maxStructBytes && (!p.byRef || !f.blittable):
		panic(refusal("Internal limitation: structure is too complex or too large."))
	case f.blittable && p.byRef:
		return marshaler{form: f}
	case f.blittable && t.Scalar() != abi.Void:
		return marshaler{form: f, home: t, toNative: "ldloc $managed; stloc $raw", toManaged: "ldloc $raw; stloc $managed"}
	case f.blittable:
		return marshaler{
			form: f, home: s.block(f.words()),
			toNative: "ldloca $raw; ldloc $managed; stobj $type", toManaged: "ldloca $raw; ldobj $type; stloc $managed",
		}
	case t.Underlying() == known.Boolean:
		m := marshaler{form: f, home: known.Int32}
		if f.size == 1 {
			m.home = known.Byte
		}
		m.toNative, m.toManaged = "ldloc $managed; ldc.i4.0; cgt.un; stloc $raw", "ldloc $raw; ldc.i4.0; cgt.un; stloc $managed"
		return m
	}
	return s.inGo(f)
}

// object is the marshaler of any class but an array.
func (s *stub) object(p *parameter) marshaler {
	switch t := p.typ; {
	case len(t.Args) > 0:
		panic(genericType)
	case t == s.Loader.Known.String:
		return s.text(p)
	case isStringBuilder(t):
		const rule = "StringBuilders must be paired with LPStr, LPWStr, or LPTStr"
		p.require(rule, asLPStr, asLPUTF8Str, asLPWStr, asLPTStr)
		return s.buffered(t, always(textBuffer(t, "get_Capacity", encodingOf(p.marshalAs, s.wide, rule) == utf16Text)))
	case isSafeHandle(t):
		return s.handle(p, "SafeHandle", safeHandleRule)
	case isCriticalHandle(t):
		return s.handle(p, "CriticalHandle", criticalHandleRule)
	case t == s.Loader.Known.Object && p.kind == asAny:
		if !p.isLent() {
			panic(refusal("AsAny cannot be used on return types, ByRef parameters, ArrayWithOffset, or parameters passed from unmanaged to managed."))
		}
		return s.buffered(t, anyBuffer(s.wide))
	case hasLayout(t):
		p.require("this type must be paired with LPStruct or Interface", asLPStruct)
		if s.structure(t).blittable && p.isLent() {
			return s.pinned(abi.FieldsOffset)
		}
		return s.buffered(t, fieldsBuffer)
	}
	return s.inGo(s.valueForm(p.typ, p.marshalAs, s.wide))
}

func (s *stub) array(p *parameter) marshaler {
	t := p.typ
	p.require("Arrays can only be marshaled as LPArray or ByValArray", asLPArray)
	if p.isResult() {
		panic(refusal("Invalid managed/unmanaged type combination."))
	}
	element := s.element(t.Elem, p.element, s.wide)
	if len(t.Elem.Args) > 0 && !element.blittable {
		panic(genericType)
	}
	if element.blittable && t.Elem.Scalar() != abi.Void && p.isLent() { // .NET copies even blittable structs
		return s.pinned(t.InstanceSize() - abi.HeaderBytes)
	}
	m := s.buffered(t, always(arrayBuffer(t, element)))
	if p.isLent() {
		return m
	}
	m.operands["count"], m.operands["countAt"] = p.count, bufferCountOffset
	count := "ldloca $raw; ldc.i4 $countAt; add; ldc.i4 $count; " + s.addCountParam(p, m.operands) + "conv.i; stind.i; "
	m.toManaged, m.reserveManaged = count+m.toManaged, count+m.reserveManaged
	return m
}

// addCountParam returns the IL that adds the value of an array's SizeParamIndex, if it has one.
func (s *stub) addCountParam(array *parameter, operands ilgen.Named) string {
	if array.countParam < 0 {
		return ""
	}
	if array.countParam >= len(s.parameters) {
		panic(refusal("Array size control parameter index is out of range."))
	}
	p := s.parameters[array.countParam]
	if kind := p.typ.Scalar(); !p.typ.Underlying().IsPrimitive() || kind.IsFloat() {
		panic(refusal("Array size control parameter type not supported."))
	}
	operands["counter"], operands["counterType"] = p.source, p.typ
	load := "ldarg $counter; "
	if s.fromC {
		load = "ldloc $counter; "
	}
	if p.byRef {
		load += "ldobj $counterType; "
	}
	return load + "conv.ovf.i4; add.ovf; "
}

func (s *stub) arrayWithOffset(p *parameter) marshaler {
	if !p.isLent() || !p.in || !p.out {
		panic(refusal("ArrayWithOffsets can only be marshaled as inout, non-ByRef, managed-to-unmanaged parameters."))
	}
	m := s.pinned(abi.ElementsOffset)
	m.operands["array"], m.operands["start"] = p.typ.Field("m_array"), p.typ.Field("m_offset")
	m.toNative = `ldloca $managed; ldfld $array; brfalse null@
		ldloca $managed; ldfld $array; ldflda $data; stloc $pin
		ldloc $pin; conv.u; ldc.i4 $offset; add; ldloca $managed; ldfld $start; add; stloc $raw; null@:`
	return m
}

// word starts a marshaler for something that C sees as an address.
func (s *stub) word(operands ilgen.Named) marshaler {
	m := marshaler{form: number(abi.I64), home: s.Loader.Known.IntPtr, operands: operands}
	m.blittable = false
	return m
}

// pinned lends C the object itself, from an offset on.
func (s *stub) pinned(offset int) marshaler {
	m := s.word(ilgen.Named{"pin": s.Pinned(s.Loader.Known.Byte.ByRef()), "data": s.BoxedData(), "offset": offset - abi.FieldsOffset})
	m.toNative = `ldloc $managed; brfalse null@
		ldloc $managed; ldflda $data; stloc $pin; ldloc $pin; conv.u; ldc.i4 $offset; add; stloc $raw; null@:`
	m.reserveNative = m.toNative
	return m
}

// inGo has the form do the converting.
func (s *stub) inGo(f form) marshaler {
	s.usesCleanup = true
	return marshaler{
		form: f, home: s.block(f.words()), operands: ilgen.Named{"convert": converterMethod(s.Runtime, f)},
		toNative: callConverter(toNative), toManaged: callConverter(toManaged), release: callConverter(release),
	}
}

func (s *stub) buffered(declared *types.Type, bufferOf func(converter, *types.Type) *buffer) marshaler {
	m := s.inGo(bufferPointer(declared, bufferOf))
	m.home = s.block(bufferHomeWords)
	m.reserveNative, m.reserveManaged = callConverter(reserveNative), callConverter(reserveManaged)
	m.updateNative, m.updateManaged = callConverter(updateNative), callConverter(updateManaged)
	return m
}

func callConverter(op operation) string {
	return "ldloca $managed; ldloca $raw; conv.u; ldc.i4 " + string(rune('0'+op)) + "; ldloca $cleanup; call $convert"
}

// converterMethod has the signature that the library expects of a structure's stub.
func converterMethod(rt *vm.Runtime, f form) *types.Method {
	known := &rt.Loader.Known
	sig := rt.Loader.NewSignature(nil, nil, known.Byte.ByRef(), known.IntPtr, known.Int32, known.Object.ByRef())
	return rt.NewFunc(rt.CoreType(marshalClass), "<Convert>", sig, func(c *vm.Call) {
		f.convert(converter{c.Thread, c.Addr(3)}, operation(c.Int(2)), c.Addr(0), c.Addr(1))
	})
}

// reserve returns the step that starts a value on the other side: whole if it goes in, else bare.
func (p *parameter) reserve(whole, bare string) string {
	switch {
	case p.in:
		return whole
	case p.byRef || p.isResult():
		return ""
	}
	return cmp.Or(bare, whole)
}
