package interop

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/types"
)

// An encoding names the library's methods for one kind of pointer to text.
type encoding struct {
	class, write, read, free string
}

var (
	utf8Text  = encoding{marshalClass, "StringToCoTaskMemUTF8", "PtrToStringUTF8", "FreeCoTaskMem"}
	utf16Text = encoding{marshalClass, "StringToCoTaskMemUni", "PtrToStringUni", "FreeCoTaskMem"}
	bstrText  = encoding{marshalClass, "StringToBSTR", "PtrToStringBSTR", "FreeBSTR"}
	ansiBSTR  = encoding{stubHelpers + "AnsiBSTRMarshaler", "ConvertToNative", "ConvertToManaged", "ClearNative"}
)

// maxUTF8Bytes is the most that one UTF-16 unit takes.
const maxUTF8Bytes = 3

func encodingOf(as marshalAs, wide bool, rule string) encoding {
	as.require(rule, asLPStr, asLPUTF8Str, asLPWStr, asLPTStr, asBSTR, asTBStr, asAnsiBStr)
	switch {
	case as.kind == asBSTR || as.kind == asTBStr:
		return bstrText
	case as.kind == asAnsiBStr:
		return ansiBSTR
	case as.kind == asLPWStr || as.kind == asLPTStr || as.kind == asDefault && wide:
		return utf16Text
	}
	return utf8Text
}

// withFlags returns what a method that writes text takes before the string. Only Windows heeds that.
func withFlags(write *types.Method) string {
	if write.Sig().Params[0].IsReference() {
		return ""
	}
	return "ldc.i4.0; "
}

func (l layouter) textPointer(e encoding) form {
	write := l.CoreMethod(e.class, e.write, -1)
	operands := ilgen.Named{"write": write, "read": l.CoreMethod(e.class, e.read, 1), "free": l.CoreMethod(e.class, e.free, 1)}
	return pointer(steps{
		toNative:  il("{raw}; "+withFlags(write)+"{managed}; ldind.ref; call $write; stind.i", operands),
		toManaged: il("{managed}; ldnull; stind.ref; {raw}; ldind.i; brfalse null@; {managed}; {raw}; ldind.i; call $read; stind.ref; null@:", operands),
		release:   il("{raw}; ldind.i; call $free; {raw}; ldc.i4.0; conv.i; stind.i", operands),
	})
}

// inlineText is a buffer of count characters, of which the last is always NUL.
func (l layouter) inlineText(count int, wide bool) form {
	unit, class, write, read := l.Loader.Known.Byte, stubHelpers+"CSTRMarshaler", "ConvertFixedToNative", "ConvertFixedToManaged"
	if wide {
		unit, class, write, read = l.Loader.Known.Char, stubHelpers+"FixedWSTRMarshaler", "ConvertToNative", "ConvertToManaged"
	}
	f, writeMethod := repeated(number(unit), int(unit.Shape().Size), count), l.CoreMethod(class, write, -1)
	operands := ilgen.Named{"write": writeMethod, "read": l.CoreMethod(class, read, 2), "count": count, "size": f.size}
	f.blittable, f.steps = false, steps{
		toNative: il("{raw}; ldc.i4.0; ldc.i4 $size; initblk; "+
			withFlags(writeMethod)+"{managed}; ldind.ref; {raw}; conv.u; ldc.i4 $count; call $write", operands),
		toManaged: il("{managed}; {raw}; conv.u; ldc.i4 $count; call $read; stind.ref", operands),
	}
	return f
}

// narrowChars is the form of the characters of an array that C holds as UTF-8, in so many bytes for each.
func (l layouter) narrowChars(bytes int) form {
	known, class := &l.Loader.Known, l.CoreType("System.Text.Encoding")
	f := repeated(number(known.Byte), 1, bytes)
	f.blittable = false
	f.many = func(op operation, count string) step {
		if op == release {
			return nil
		}
		chars, text := "ldloc $pin; conv.u; "+count+"; conv.i4; ", "{raw}; conv.u; "+count+"; conv.i4; "
		call := chars + text + "ldc.i4 $bytes; mul; callvirt $encode"
		if op == toManaged {
			call = text + chars + "callvirt $decode"
		}
		return func(w *writer, at site) {
			w.emit(at, "{managed}; stloc $pin; call $utf8; "+call+"; pop", ilgen.Named{
				"pin": w.Pinned(known.Char.ByRef()), "bytes": bytes, "utf8": class.Method("get_UTF8", 0),
				"encode": class.FindMethod("GetBytes", known.Char.Pointer(), known.Int32, known.Byte.Pointer(), known.Int32),
				"decode": class.FindMethod("GetChars", known.Byte.Pointer(), known.Int32, known.Char.Pointer(), known.Int32),
			})
		}
	}
	return f
}

// text is the form of a string parameter.
func (s *stub) text(p *parameter) form {
	e := encodingOf(p.marshalAs, s.wide, "String parameters and return types must be paired with LPStr, LPWStr, or LPTStr")
	switch {
	case e == utf16Text && p.isLent() && p.out:
		panic(refusal("Cannot marshal a string by-value with the [Out] attribute."))
	case e == utf16Text && p.isLent():
		return s.pinned(abi.CharsOffset)
	case e == utf8Text && p.isLent():
		return s.shortTextOnStack(s.textPointer(e))
	}
	return s.textPointer(e)
}

// shortTextOnStack leaves to long only the UTF-8 that might not fit in a local.
func (s *stub) shortTextOnStack(long form) form {
	const bufferWords, mostChars = 32, 32*wordBytes/maxUTF8Bytes - 2
	operands := ilgen.Named{
		"buffer": s.Local(s.block(bufferWords)), "most": mostChars,
		"length": s.Loader.Known.String.Method("get_Length", 0), "write": s.CoreMethod(stubHelpers+"CSTRMarshaler", "ConvertToNative", 3),
	}
	write := il(`{managed}; ldind.ref; brfalse done@; {managed}; ldind.ref; call $length; ldc.i4 $most; bgt done@
		{raw}; ldc.i4.0; {managed}; ldind.ref; ldloca $buffer; conv.u; call $write; stind.i; done@:`, operands)
	forget := il("{raw}; ldind.i; ldloca $buffer; conv.u; bne.un done@; {raw}; ldc.i4.0; conv.i; stind.i; done@:", operands)
	return pointer(steps{
		toNative: inOrder(write, func(w *writer, at site) {
			w.ifSet(at, "{raw}; ldind.i; ldc.i4.0; conv.i; ceq", func() { long.steps[toNative](w, at) })
		}),
		release: inOrder(forget, long.steps[release]),
	})
}

func isStringBuilder(t *types.Type) bool { return t.IsCore("System.Text", "StringBuilder") }

// builderBuffer has room for a StringBuilder's whole capacity, and for a NUL even if C fills that.
func (l layouter) builderBuffer(class *types.Type, wide bool) form {
	const utf8Class = stubHelpers + "UTF8BufferMarshaler"
	operands := ilgen.Named{
		"capacity": class.Method("get_Capacity", 0), "length": class.Method("get_Length", 0), "construct": class.DefaultConstructor(),
		"copy": class.Method("InternalCopy", 2), "replace": class.Method("ReplaceBufferInternal", 2), "measure": l.CoreMethod("System.String", "wcslen", 1),
		"encode": l.CoreMethod(utf8Class, "ConvertToNative", 3), "decode": l.CoreMethod(utf8Class, "ConvertToManaged", 2),
	}
	const builder = "{managed}; ldind.ref; "
	b := buffer{
		stride:  maxUTF8Bytes,
		measure: il(builder+"call $capacity; ldc.i4.2; add; conv.i", operands),
		create:  il("{managed}; newobj $construct; stind.ref", operands),
		write:   il(builder+"{raw}; ldind.i; ldc.i4.0; call $encode; pop", operands),
		read:    il(builder+"{raw}; ldind.i; call $decode", operands),
	}
	if wide {
		b.stride = 2
		b.write = il(builder+"{raw}; ldind.i; "+builder+"call $length; call $copy; "+
			"{raw}; ldind.i; "+builder+"call $length; ldc.i4.2; mul; add; ldc.i4.0; stind.i2", operands)
		b.read = il(builder+"{raw}; ldind.i; dup; call $measure; call $replace", operands)
	}
	return l.bufferPointer(b)
}
