package ilasm

import (
	"github.com/ilk/ilk/internal/ilasm/keyword"
	md "github.com/ilk/ilk/internal/metadata"
)

// acceptKeyword reads one of the keywords, if one is next, and applies it to flags.
func acceptKeyword[T keyword.Bits](p *parser, keywords []keyword.Word[T], flags *T) bool {
	for i := range keywords {
		if k := &keywords[i]; p.accept(k.Text) {
			*flags = *flags&^k.Mask | k.Value
			return true
		}
	}
	return false
}

// acceptFlags reads any run of the keywords and of flags(number).
func acceptFlags[T keyword.Bits](p *parser, keywords []keyword.Word[T], flags *T) {
	for {
		if p.acceptCall("flags") {
			*flags |= T(p.integerIn(0, int64(^T(0))))
			p.expect(")")
		} else if !acceptKeyword(p, keywords, flags) {
			return
		}
	}
}

// primitiveNames gives the class that stands for each type with an element type of its own.
var primitiveNames = [...]string{
	md.ElemVoid: "System.Void", md.ElemBoolean: "System.Boolean", md.ElemChar: "System.Char",
	md.ElemI1: "System.SByte", md.ElemU1: "System.Byte", md.ElemI2: "System.Int16", md.ElemU2: "System.UInt16",
	md.ElemI4: "System.Int32", md.ElemU4: "System.UInt32", md.ElemI8: "System.Int64", md.ElemU8: "System.UInt64",
	md.ElemR4: "System.Single", md.ElemR8: "System.Double", md.ElemI: "System.IntPtr", md.ElemU: "System.UIntPtr",
	md.ElemString: "System.String", md.ElemObject: "System.Object", md.ElemTypedByRef: "System.TypedReference",
}

// primitiveWord returns the type that one word names, or 0.
func primitiveWord(word string) md.ElementType {
	switch word {
	case "void":
		return md.ElemVoid
	case "bool":
		return md.ElemBoolean
	case "char", "wchar":
		return md.ElemChar
	case "int8":
		return md.ElemI1
	case "uint8":
		return md.ElemU1
	case "int16":
		return md.ElemI2
	case "uint16":
		return md.ElemU2
	case "int32":
		return md.ElemI4
	case "uint32":
		return md.ElemU4
	case "int64":
		return md.ElemI8
	case "uint64":
		return md.ElemU8
	case "float32":
		return md.ElemR4
	case "float64":
		return md.ElemR8
	case "string":
		return md.ElemString
	case "object":
		return md.ElemObject
	case "typedref", "refany":
		return md.ElemTypedByRef
	}
	return 0
}
