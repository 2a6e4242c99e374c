package interop

import (
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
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

func (e encoding) pointer() form {
	return referent{
		write: func(c converter, o abi.Object, raw native.Addr) {
			args := []native.Addr{o}
			if e == ansiBSTR {
				args = []native.Addr{0, o} // after flags that only Windows heeds
			}
			raw.Store(c.Invoke(c.CoreMethod(e.class, e.write, len(args)), args...))
		},
		read: func(c converter, raw native.Addr) abi.Object {
			if raw.Load() == 0 {
				return 0
			}
			return c.Invoke(c.CoreMethod(e.class, e.read, 1), raw.Load())
		},
		free: func(c converter, raw native.Addr) {
			c.Invoke(c.CoreMethod(e.class, e.free, 1), raw.Load())
			raw.Store(0)
		},
	}.pointer()
}

// inlineText is a buffer of count characters, of which the last is always NUL.
func inlineText(count int, wide bool) form {
	if count == 0 {
		panic(refusal("Fields of type ByValTStr must have a SizeConst greater than zero."))
	}
	unit, class, write := abi.U8, stubHelpers+"CSTRMarshaler", "ConvertFixedToNative"
	read, flags := "ConvertFixedToManaged", []native.Addr{0}
	if wide {
		unit, class, write, read, flags = abi.U16, stubHelpers+"FixedWSTRMarshaler", "ConvertToNative", "ConvertToManaged", nil
	}
	return referent{
		write: func(c converter, o abi.Object, raw native.Addr) {
			args := slices.Concat(flags, []native.Addr{o, raw, native.Addr(count)})
			c.Invoke(c.CoreMethod(class, write, len(args)), args...)
		},
		read: func(c converter, raw native.Addr) abi.Object {
			return c.Invoke(c.CoreMethod(class, read, 2), raw, native.Addr(count))
		},
	}.inline(repeated(number(unit), int(unit.Size()), count))
}

// text is the marshaler of a string parameter.
func (s *stub) text(p *parameter) marshaler {
	e := encodingOf(p.marshalAs, s.wide, "String parameters and return types must be paired with LPStr, LPWStr, or LPTStr")
	if e == utf16Text && p.isLent() && p.out {
		panic(refusal("Cannot marshal a string by-value with the [Out] attribute."))
	}
	switch {
	case e == utf16Text && p.isLent():
		return s.pinned(abi.CharsOffset)
	case e != utf8Text && e != utf16Text:
		return s.inGo(e.pointer())
	}
	m := s.word(ilgen.Named{
		"write": s.CoreMethod(e.class, e.write, 1), "read": s.CoreMethod(e.class, e.read, 1), "free": s.CoreMethod(e.class, e.free, 1),
	})
	m.toNative = "ldloc $managed; call $write; stloc $raw"
	m.toManaged = "ldloc $raw; call $read; stloc $managed"
	m.release = "ldloc $raw; call $free"
	if p.isLent() {
		s.bufferShortText(&m)
	}
	return m
}

// bufferShortText has m put UTF-8 on the stack if it is sure to fit.
func (s *stub) bufferShortText(m *marshaler) {
	const bufferWords, mostChars = 32, 32*wordBytes/maxUTF8Bytes - 2
	m.operands["buffer"], m.operands["most"] = s.Local(s.block(bufferWords)), mostChars
	m.operands["length"] = s.Loader.Known.String.Method("get_Length", 0)
	m.operands["writeInto"] = s.CoreMethod(stubHelpers+"CSTRMarshaler", "ConvertToNative", 3)
	m.toNative = `ldloc $managed; brfalse done@
		ldloc $managed; call $length; ldc.i4 $most; bgt long@
		ldc.i4.0; ldloc $managed; ldloca $buffer; conv.u; call $writeInto; stloc $raw; br done@
		long@: ` + m.toNative + "; done@:"
	m.release = "ldloc $raw; ldloca $buffer; conv.u; beq done@; " + m.release + "; done@:"
}

// maxUTF8Bytes is the most that one UTF-16 unit takes.
const maxUTF8Bytes = 3

// textBuffer is the buffer for a string's or StringBuilder's characters, with room for as many as measure says.
func textBuffer(class *types.Type, measure string, wide bool) *buffer {
	unit, replace := maxUTF8Bytes, "ReplaceBufferAnsiInternal"
	if wide {
		unit, replace = 2, "ReplaceBufferInternal"
	}
	return &buffer{
		stride: unit,
		count:  func(c converter, o abi.Object) int { return int(c.Invoke(class.Method(measure, 0), o)) + 2 },
		create: func(c converter, _ int) abi.Object { return c.Construct(class.DefaultConstructor()) },
		convert: func(c converter, op operation, o abi.Object, at native.Addr, _ int) {
			switch {
			case op == toNative && wide:
				chars := append(slices.Clone(abi.Chars(c.Invoke(class.Method("ToString", 0), o))), 0)
				copy(native.Slice[uint16](at, len(chars)), chars)
			case op == toNative:
				text := vm.GoString(c.Invoke(class.Method("ToString", 0), o)) + "\x00"
				copy(at.Bytes(len(text)), text)
			case op == toManaged && class != c.Loader.Known.String && wide:
				c.Invoke(class.Method(replace, 2), o, at, native.Addr(len(native.Terminated[uint16](at))))
			case op == toManaged && class != c.Loader.Known.String:
				c.Invoke(class.Method(replace, 2), o, at, native.Addr(len(native.Terminated[byte](at))))
			}
		},
	}
}
