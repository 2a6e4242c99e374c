package interop

import (
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// An operation starts with the values of the library's MarshalOperation.
type operation int

const (
	toNative operation = iota
	toManaged
	release // what toNative allocated; there is no managed value

	// These serve an object that is passed by value with [Out]. The first two
	// make the other side's without its contents, and the others copy those.
	reserveNative
	reserveManaged
	updateNative
	updateManaged

	// Only parameters have these.
	prepare // comes first, whichever way the value goes
	afterCall
	releaseManaged

	operationCount
)

// A site is IL that pushes the address of a value, on each side.
type site struct{ managed, raw string }

func (at site) plus(managed, raw int) site {
	return site{offsetBy(at.managed, managed), offsetBy(at.raw, raw)}
}

func offsetBy(address string, offset int) string {
	if offset == 0 {
		return address
	}
	return fmt.Sprintf("%s; ldc.i4 %d; add", address, offset)
}

// A step emits one operation on the value at a site. It finds the stack empty, and leaves it so.
type step func(w *writer, at site)

// steps has nil for an operation with nothing to do.
type steps [operationCount]step

// il is the step that writer.emit makes of text.
func il(text string, operands ilgen.Named) step {
	return func(w *writer, at site) { w.emit(at, text, operands) }
}

// inOrder joins steps, of which any may be nil.
func inOrder(first, second step) step {
	if first == nil {
		return second
	}
	return func(w *writer, at site) {
		first(w, at)
		w.run(second, at)
	}
}

// A writer builds IL that converts values.
type writer struct {
	ilgen.Builder
	guest *vm.Guest
	// cleanup pushes the address of a stub's CleanupWorkListElement, or null outside a stub.
	cleanup string
}

func (w *writer) run(s step, at site) {
	if s != nil {
		s(w, at)
	}
}

// emit appends IL in which {managed}, {raw} and {cleanup} push those addresses, and an @ makes a label unique.
func (w *writer) emit(at site, text string, operands ilgen.Named) {
	if strings.Contains(text, "@") {
		text = strings.ReplaceAll(text, "@", w.Label())
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{managed}", at.managed), "{raw}", at.raw)
	w.Emit(strings.ReplaceAll(text, "{cleanup}", w.cleanup), operands)
}

// ifSet has body emit what runs unless condition, which is IL, pushes zero or null.
func (w *writer) ifSet(at site, condition string, body func()) {
	skip := w.Label()
	w.emit(at, condition+"; brfalse "+skip, nil)
	body()
	w.Emit(skip + ":")
}

// each runs a step on the elements of two arrays. Count is IL that pushes how many there are.
func (w *writer) each(s step, first site, managedStride, rawStride int, count string) {
	index, top, test := w.Local(w.guest.Loader.Known.IntPtr), w.Label(), w.Label()
	nth := func(address string, stride int) string {
		return fmt.Sprintf("%s; ldloc %d; ldc.i4 %d; mul; add", address, index, stride)
	}
	w.Emit("ldc.i4.0; conv.i; stloc $; br "+test+"; "+top+":", index)
	s(w, site{nth(first.managed, managedStride), nth(first.raw, rawStride)})
	w.Emit("ldloc $; ldc.i4.1; add; stloc $; "+test+": ldloc $; "+count+"; conv.i; blt "+top, index, index, index)
}

// inside returns IL that pushes the address at an offset in the object that the site refers to.
func (w *writer) inside(at site, offset int) string {
	data := w.Local(w.guest.Loader.Known.Byte.ByRef())
	w.emit(at, "{managed}; ldind.ref; ldflda $data; stloc $local", ilgen.Named{"data": w.guest.BoxedData(), "local": data})
	return offsetBy(fmt.Sprint("ldloc ", data), offset-abi.FieldsOffset)
}

// newObject makes the site refer to a new instance of class, with no constructor run. Length is IL, for an array.
func (w *writer) newObject(at site, class *types.Type, length string) {
	operands, create := ilgen.Named{"class": class, "element": class.Elem}, length+"; newarr $element"
	if class.Kind == types.Array {
		operands["construct"] = class.Method(".ctor", class.Rank)
		create = length + "; conv.i4" + strings.Repeat("; ldc.i4.1", class.Rank-1) + "; newobj $construct"
	} else if class.Kind != types.Vector {
		operands["typeOf"] = w.guest.CoreMethod("System.Type", "GetTypeFromHandle", 1)
		operands["allocate"] = w.guest.CoreMethod(compilerServices+".RuntimeHelpers", "GetUninitializedObject", 1)
		create = "ldtoken $class; call $typeOf; call $allocate"
	}
	w.emit(at, "{managed}; "+create+"; stind.ref", operands)
}

func (w *writer) throw(class, message string) {
	w.Emit("ldstr $; newobj $; throw", message, w.guest.CoreType(class).FindMethod(".ctor", w.guest.Loader.Known.String))
}

// converterSignature is what the library expects of a structure's stub: the two addresses, an operation and the cleanup list.
func converterSignature(l *types.Loader) *types.Signature {
	return l.NewSignature(nil, nil, l.Known.Byte.ByRef(), l.Known.IntPtr, l.Known.Int32, l.Known.Object.ByRef())
}

// converter makes a function of f's steps.
func converter(g *vm.Guest, owner *types.Type, f form) native.Addr {
	return g.Entry(g.NewDeferredStub(owner, "<Convert>", converterSignature(g.Loader), func() *types.Body {
		w, at := &writer{guest: g, cleanup: "ldarg.3"}, site{"ldarg.0", "ldarg.1"}
		for op, s := range f.steps {
			if s != nil {
				w.ifSet(at, fmt.Sprintf("ldarg.2; ldc.i4 %d; ceq", op), func() { s(w, at) })
			}
		}
		w.Emit("ret")
		return w.Body()
	})).Addr
}
