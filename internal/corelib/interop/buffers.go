package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// A stub keeps three words for a buffer: the address, which is all that C sees;
// how many elements it has; and the converter, if the object's class chooses that.
const (
	bufferWords     = 3
	bufferCount     = "{raw}; ldc.i4.8; add"
	bufferConverter = "{raw}; ldc.i4 16; add"
)

// A buffer is an object's contents in memory from malloc. Its steps are given the
// reference and the three words, neither null.
type buffer struct {
	stride            int
	measure           step // pushes the number of elements
	create            step // makes the object
	write, read, free step // the contents
}

func (l layouter) bufferPointer(b buffer) form {
	operands := ilgen.Named{
		"stride":   b.stride,
		"allocate": l.CoreMethod(interopServices+".NativeMemory", "AllocZeroed", 2), "free": l.CoreMethod(marshalClass, "FreeCoTaskMem", 1),
	}
	ifSet := func(condition string, s step) step {
		return func(w *writer, at site) { w.ifSet(at, condition, func() { w.run(s, at) }) }
	}
	const object, address = "{managed}; ldind.ref", "{raw}; ldind.i"
	allocate := inOrder(inOrder(il(bufferCount, nil), b.measure), il("stind.i; {raw}; "+bufferCount+"; ldind.i; ldc.i4 $stride; conv.u; call $allocate; stind.i", operands))
	s := steps{
		reserveNative:  inOrder(il("{raw}; ldc.i4.0; conv.i; stind.i", nil), ifSet(object, allocate)),
		reserveManaged: inOrder(il("{managed}; ldnull; stind.ref", nil), ifSet(address, b.create)),
		updateNative:   ifSet(address, b.write),
		updateManaged:  ifSet(address, b.read),
		release:        ifSet(address, inOrder(b.free, il(address+"; call $free", operands))),
	}
	s[toNative], s[toManaged] = inOrder(s[reserveNative], s[updateNative]), inOrder(s[reserveManaged], s[updateManaged])
	f := pointer(s)
	f.homeWords = bufferWords
	return f
}

// objectBuffer holds an object's elements or fields, for which contents gives the steps. Count is IL.
func (l layouter) objectBuffer(class *types.Type, stride int, measure step, contents func(op operation, count string) step) form {
	within := func(op operation) step {
		return func(w *writer, at site) {
			data := site{"", at.raw + "; ldind.i"}
			if op != release {
				data.managed = w.inside(at, dataOffset(class))
			}
			w.run(contents(op, offsetBy(at.raw, wordBytes)+"; ldind.i"), data)
		}
	}
	return l.bufferPointer(buffer{
		stride: stride, measure: measure,
		create: func(w *writer, at site) { w.newObject(at, class, bufferCount+"; ldind.i") },
		write:  within(toNative), read: within(toManaged), free: within(release),
	})
}

func (l layouter) arrayBuffer(class *types.Type, element form) form {
	return l.objectBuffer(class, element.size, il("{managed}; ldind.ref; ldlen", nil), func(op operation, count string) step {
		return forElements(op, element, int(class.Elem.Shape().Size), count)
	})
}

// fieldsBuffer is for a box, or for an object whose class has a layout.
func (l layouter) fieldsBuffer(class *types.Type) form {
	fields := l.structure(class)
	return l.objectBuffer(class, fields.size, il("ldc.i4.1; conv.i", nil), func(op operation, _ string) step { return fields.steps[op] })
}

type bufferKey struct {
	class *types.Type
	wide  bool
}

// anyBuffer lends C an object in the way that its own class asks for. One that needs no converter is pinned.
func (s *stub) anyBuffer() form {
	known, wide := &s.Loader.Known, s.wide
	choose := s.NewPure(s.owner, "<ConverterOf>", s.Loader.NewSignature(nil, known.IntPtr, known.Object), func(c *vm.Call) {
		class := c.TypeOf(c.Object(0))
		if class.IsValueType() || !hasLayout(class) || !structureOf(c.Guest, class).blittable {
			c.Return(cached(&vm.State[state](c.Guest).converters, class.Unit, bufferKey{class, wide}, func() native.Addr {
				return converter(c.Guest, class, bufferFor(c, class, wide))
			}))
		}
	})
	f := pointer(steps{})
	f.homeWords = bufferWords
	for _, op := range [...]operation{toNative, reserveNative, updateManaged, release} {
		f.steps[op] = il(bufferConverter+"; ldind.i; brfalse null@; {managed}; {raw}; conv.u; ldc.i4 $op; {cleanup}; "+bufferConverter+"; ldind.i; calli $sig; null@:",
			ilgen.Named{"op": int(op), "sig": converterSignature(s.Loader)})
	}
	first := func(w *writer, at site) {
		w.emit(at, "{managed}; ldind.ref; brfalse null@; "+bufferConverter+"; {managed}; ldind.ref; call $choose; stind.i; null@:", ilgen.Named{"choose": choose})
		w.ifSet(at, bufferConverter+"; ldind.i; ldc.i4.0; conv.i; ceq", func() { s.pinned(abi.FieldsOffset).steps[toNative](w, at) })
	}
	f.steps[toNative], f.steps[reserveNative] = inOrder(first, f.steps[toNative]), inOrder(first, f.steps[reserveNative])
	return f
}

func bufferFor(c *vm.Call, class *types.Type, wide bool) form {
	l := layouter{Guest: c.Guest}
	switch {
	case class == c.Loader.Known.String:
		f := l.textPointer(encodingOf(marshalAs{}, wide, ""))
		f.steps[reserveNative] = f.steps[toNative]
		return f
	case isStringBuilder(class):
		return l.builderBuffer(class, wide)
	case class.IsArray() && class.Elem.IsPrimitive():
		return l.arrayBuffer(class, l.element(class.Elem, asDefault, wide, maxUTF8Bytes))
	case !hasLayout(class):
		c.Throw("System.ArgumentException", "No PInvoke conversion exists for value passed to Object-typed parameter.")
	}
	return l.fieldsBuffer(class)
}

// valuePointer is the address of a blittable struct, as UnmanagedType.LPStruct asks. No side frees it.
func (s *stub) valuePointer(class *types.Type) form {
	operands := ilgen.Named{"class": class, "allocate": s.CoreMethod(marshalClass, "AllocCoTaskMem", 1)}
	write := "{raw}; {managed}; conv.u; stind.i"
	if s.fromC {
		write = "{raw}; sizeof $class; call $allocate; stind.i; {raw}; ldind.i; {managed}; ldobj $class; stobj $class"
	}
	return pointer(steps{toNative: il(write, operands), toManaged: il("{managed}; {raw}; ldind.i; ldobj $class; stobj $class", operands)})
}

// pinned lends C an object itself, from an offset on.
func (s *stub) pinned(offset int) form {
	lend := func(w *writer, at site) {
		w.ifSet(at, "{managed}; ldind.ref", func() {
			w.emit(at, "{managed}; ldind.ref; ldflda $data; stloc $pin; {raw}; ldloc $pin; conv.u; ldc.i4 $offset; add; stind.i",
				ilgen.Named{"pin": w.Pinned(s.Loader.Known.Byte.ByRef()), "data": s.BoxedData(), "offset": offset - abi.FieldsOffset})
		})
	}
	return pointer(steps{toNative: lend})
}
