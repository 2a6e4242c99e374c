package vm

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/target"
	"github.com/ilk/ilk/internal/types"
)

// A pureForm is what the types of a pure function's parameters make of them. An answer
// has the words of the question, then the result, then the outputs.
type pureForm struct {
	asked   []askedWord
	outputs []output
	result  *types.Type // nil if there is none
	bytes   int         // of an answer
}

// An askedWord is one word of a question.
type askedWord struct {
	source    wordSource
	arg, item int
}

type wordSource uint8

const (
	wholeArgument  wordSource = iota
	narrowArgument            // of 32 bits or fewer
	classOfObject             // which stands for any object but a type
	handleOfQCall             // the second word of a QCallTypeHandle, QCallModule or QCallAssembly
	itemOfList                // of an IntPtr*, whose length is the next argument; 0 past the end
)

// listedItems is the length of the longest list that is part of a question.
const listedItems = 2

// An output is a byref, a pointer to a number or an ObjectHandleOnStack. The function must not read it.
type output struct {
	arg, offset, bytes int
	load               string // IL that pushes its address, given arg
}

func pureFormOf(sig *types.Signature) *pureForm {
	form := new(pureForm)
	for i, t := range sig.Arguments() {
		ask := func(source wordSource, item int) { form.asked = append(form.asked, askedWord{source, i, item}) }
		switch {
		case t.Kind == types.Pointer && t.Elem.IsCore("System", "IntPtr"):
			for item := range listedItems {
				ask(itemOfList, item)
			}
		case t.Kind == types.ByRef, t.Kind == types.Pointer && (t.Elem.Kind == types.FuncPtr || t.Elem.IsPrimitive() && t.Elem.Shape() != nil):
			form.outputs = append(form.outputs, output{arg: i, bytes: int(t.Elem.Shape().Size), load: "ldarg $"})
		case t.IsCore(compilerServices, "ObjectHandleOnStack"):
			form.outputs = append(form.outputs, output{arg: i, bytes: 8, load: "ldarga $; ldind.i"})
		case t.IsCore(compilerServices, "QCallTypeHandle"), t.IsCore(compilerServices, "QCallModule"), t.IsCore(compilerServices, "QCallAssembly"):
			ask(handleOfQCall, 0)
		case t.IsReference() && !t.IsCore("System", "RuntimeType"):
			ask(classOfObject, 0)
		case t.Shape().Size < 8:
			ask(narrowArgument, 0)
		default:
			ask(wholeArgument, 0)
		}
	}
	form.bytes = form.resultOffset() + 8
	for i := range form.outputs {
		form.outputs[i].offset = form.bytes
		form.bytes += native.AlignUp(form.outputs[i].bytes, 8)
	}
	if sig.Result.Shape() != nil {
		form.result = sig.Result
	}
	return form
}

const compilerServices = "System.Runtime.CompilerServices"

func (form *pureForm) resultOffset() int { return 8 * len(form.asked) }

// writeQuestion puts the words in the first locals.
func (form *pureForm) writeQuestion(b *ilgen.Builder) {
	for i, w := range form.asked {
		switch w.source {
		case wholeArgument:
			b.Emit("ldarga $; ldind.i; stloc $", w.arg, i)
		case narrowArgument:
			b.Emit("ldarg $; conv.u; stloc $", w.arg, i)
		case classOfObject:
			b.Emit("ldarg $; ldind.i; stloc $", w.arg, i)
		case handleOfQCall:
			b.Emit("ldarga $; ldc.i4.8; add; ldind.i; stloc $", w.arg, i)
		case itemOfList:
			past := b.Label()
			b.Emit("ldarg $; ldc.i4 $; ble "+past, w.arg+1, w.item)
			b.Emit("ldarg $; ldc.i4 $; add; ldind.i; stloc $; "+past+":", w.arg, 8*w.item, i)
		}
	}
}

// question appends to words what writeQuestion's code finds, and reports whether that says all that c asks.
func (form *pureForm) question(c *Call, words []native.Addr) (_ []native.Addr, whole bool) {
	whole = true
	for _, w := range form.asked {
		word := c.Addr(w.arg)
		switch w.source {
		case narrowArgument:
			word = target.Narrow(abi.I32, word)
		case classOfObject:
			word = word.Load()
		case handleOfQCall:
			word = c.Part(w.arg, 1)
		case itemOfList:
			word, whole = 0, whole && c.Int(w.arg+1) <= listedItems
			if w.item < c.Int(w.arg+1) {
				word = c.Addr(w.arg).Add(8 * w.item).Load()
			}
		}
		words = append(words, word)
	}
	return words, whole
}

func (form *pureForm) record(c *Call, question []native.Addr, answer native.Addr) {
	copy(native.Slice[native.Addr](answer, len(question)), question)
	answer.Add(form.resultOffset()).Store(c.results[0])
	for _, o := range form.outputs {
		copy(answer.Add(o.offset).Bytes(o.bytes), c.Addr(o.arg).Bytes(o.bytes))
	}
}

func (form *pureForm) deliver(c *Call, answer native.Addr) {
	c.Return(answer.Add(form.resultOffset()).Load())
	for _, o := range form.outputs {
		copy(c.Addr(o.arg).Bytes(o.bytes), answer.Add(o.offset).Bytes(o.bytes))
	}
}

// writeDelivery is deliver in IL, for the answer in a local. An output that is an object lies on the stack, and needs no barrier.
func (form *pureForm) writeDelivery(b *ilgen.Builder, answer int) {
	for _, o := range form.outputs {
		for done := 0; done < o.bytes; done += 8 {
			width := [...]string{1: "i1", 2: "i2", 4: "i4", 8: "i8"}[min(o.bytes-done, 8)]
			b.Emit(o.load+"; ldc.i4 $; add; ldloc $; ldc.i4 $; add; ldind."+width+"; stind."+width, o.arg, done, answer, o.offset+done)
		}
	}
	if form.result != nil {
		b.Emit("ldloc $; ldc.i4 $; add; ldobj $", answer, form.resultOffset(), form.result)
	}
	b.Emit("ret")
}
