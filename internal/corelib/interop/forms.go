package interop

import (
	"fmt"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// A form is how C holds a managed value, and how it gets there and back.
type form struct {
	size, align int
	blittable   bool // the bytes are the same on both sides
	steps       steps
	// many, if set, is an operation on a whole array of such values. Count is IL.
	many      func(op operation, count string) step
	homeWords int // that a stub sets aside, if more than C sees

	passing   target.CValue
	hasInt128 bool
}

// scalar is the form of a single integer or float.
func scalar(kind abi.Kind, s steps) form {
	size := int(kind.Size())
	return form{size: size, align: size, steps: s, passing: target.CScalar(size, kind.IsFloat())}
}

func pointer(s steps) form { return scalar(abi.I64, s) }

func copyValue(class *types.Type) steps {
	operands := ilgen.Named{"class": class}
	return steps{
		toNative:  il("{raw}; {managed}; ldobj $class; stobj $class", operands),
		toManaged: il("{managed}; {raw}; ldobj $class; stobj $class", operands),
	}
}

func number(class *types.Type) form {
	f := scalar(class.Scalar(), copyValue(class))
	f.blittable = true
	return f
}

// boolean is a flag of the size of an integer type.
func boolean(integer *types.Type) form {
	operands := ilgen.Named{"integer": integer}
	return scalar(integer.Scalar(), steps{
		toNative:  il("{raw}; {managed}; ldind.u1; ldc.i4.0; cgt.un; stobj $integer", operands),
		toManaged: il("{managed}; {raw}; ldobj $integer; ldc.i4.0; cgt.un; stind.i1", operands),
	})
}

// narrowChar keeps the first byte of a character's UTF-8.
func (l layouter) narrowChar() form {
	const class = stubHelpers + "AnsiCharMarshaler"
	operands := ilgen.Named{"narrow": l.CoreMethod(class, "ConvertToNative", 3), "widen": l.CoreMethod(class, "ConvertToManaged", 1)}
	return scalar(abi.U8, steps{
		toNative:  il("{raw}; {managed}; ldind.u2; dup; ldc.i4 128; blt ascii@; ldc.i4.0; dup; call $narrow; ascii@: stind.i1", operands),
		toManaged: il("{managed}; {raw}; ldind.u1; dup; ldc.i4 128; blt ascii@; call $widen; ascii@: stind.i2", operands),
	})
}

// converted is a struct that two of its own methods turn into a number and back.
func converted(to, from *types.Method) form {
	operands, this := ilgen.Named{"to": to, "from": from, "class": from.Owner, "number": to.Sig().Result}, "{managed}"
	if to.IsStatic() {
		this += "; ldobj $class"
	}
	return scalar(to.Sig().Result.Scalar(), steps{
		toNative:  il("{raw}; "+this+"; call $to; stobj $number", operands),
		toManaged: il("{managed}; {raw}; ldobj $number; call $from; stobj $class", operands),
	})
}

// forElements is an operation on arrays of a form, whose managed values are stride bytes apart. Count is IL.
func forElements(op operation, element form, stride int, count string) step {
	bytes := fmt.Sprintf("%s; ldc.i4 %d; mul; cpblk", count, stride)
	switch whole := element.blittable && stride == element.size; {
	case element.many != nil:
		return element.many(op, count)
	case element.steps[op] == nil:
		return nil
	case whole && op == toNative:
		return il("{raw}; {managed}; "+bytes, nil)
	case whole:
		return il("{managed}; {raw}; "+bytes, nil)
	}
	return func(w *writer, at site) { w.each(element.steps[op], at, stride, element.size, count) }
}

// repeated is the form of count values that are stride bytes apart.
func repeated(element form, stride, count int) form {
	f := form{size: count * element.size, align: element.align, blittable: element.blittable && stride == element.size}
	for i := 0; i < count && !f.passing.InMemory(); i++ {
		f.include(element, i*element.size)
	}
	for op := range release + 1 {
		f.steps[op] = forElements(op, element, stride, fmt.Sprint("ldc.i4 ", count))
	}
	return f
}

// dataOffset is where the elements or fields of an object begin.
func dataOffset(class *types.Type) int {
	if class.IsArray() {
		return class.InstanceSize() - abi.HeaderBytes
	}
	return abi.FieldsOffset
}

// inlineObject is the form of a reference whose object's contents stand in its place. Null is written as zeros.
// Length is that of an array.
func inlineObject(class *types.Type, contents form, length int) form {
	f, count := contents, fmt.Sprint("ldc.i4 ", length)
	f.blittable = false
	f.steps[toNative] = func(w *writer, at site) {
		w.emit(at, "{raw}; ldc.i4.0; ldc.i4 $size; initblk", ilgen.Named{"size": f.size})
		w.ifSet(at, "{managed}; ldind.ref", func() {
			if class.IsArray() {
				w.ifSet(at, "{managed}; ldind.ref; ldlen; conv.i4; "+count+"; clt", func() {
					w.throw("System.ArgumentException",
						"Type could not be marshaled because the length of an embedded array instance does not match the declared length in the layout.")
				})
			}
			w.run(contents.steps[toNative], site{w.inside(at, dataOffset(class)), at.raw})
		})
	}
	f.steps[toManaged] = func(w *writer, at site) {
		w.newObject(at, class, count)
		w.run(contents.steps[toManaged], site{w.inside(at, dataOffset(class)), at.raw})
	}
	return f
}

// keptAlive makes the object in a field of the form f last until a stub ends.
func (l layouter) keptAlive(f form) form {
	keep := il("{cleanup}; brfalse done@; {cleanup}; {managed}; ldind.ref; call $keep; done@:",
		ilgen.Named{"keep": l.CoreMethod(stubHelpersClass, "KeepAliveViaCleanupList", 2)})
	f.steps[toNative], f.steps[release] = inOrder(keep, f.steps[toNative]), l.runCleanups()
	return f
}

func (l layouter) runCleanups() step {
	return il("{cleanup}; brfalse done@; {cleanup}; call $destroy; done@:", ilgen.Named{"destroy": l.CoreMethod(stubHelpersClass, "DestroyCleanupList", 1)})
}
