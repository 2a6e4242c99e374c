package builtin

import (
	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/vm"
)

// The functions here keep to UTF-16, since half of a surrogate pair would not survive Go's strings.

func newString(t *vm.Thread, chars ...uint16) abi.Object {
	s := t.AllocString(len(chars))
	copy(abi.Chars(s), chars)
	return s
}

// stringOf calls o's ToString. Null gives null.
func stringOf(t *vm.Thread, o abi.Object) abi.Object {
	if o == 0 {
		return 0
	}
	return t.InvokeVirtual(t.CoreMethod("System.Object", "ToString", 0), o)
}

func concat(c *vm.Call) {
	var chars []uint16
	for i := range abi.Length(required(c, 0)) {
		if s := stringOf(c.Thread, abi.References(c.Object(0))[i]); s != 0 {
			chars = append(chars, abi.Chars(s)...)
		}
	}
	c.Return(newString(c.Thread, chars...))
}

// primitiveString is ToString(format) for a boxed primitive or enum.
func primitiveString(c *vm.Call) {
	if box := c.Object(0); c.TypeOf(box) == c.Loader.Known.Char {
		c.Return(newString(c.Thread, *native.At[uint16](box + abi.FieldsOffset)))
	} else {
		c.Return(c.NewString(formatValue(c.Thread, box, vm.GoString(c.Object(1)))))
	}
}

func substring(c *vm.Call) {
	start, length := c.Int(1), c.Int(2)
	if start < 0 || length < 0 || start+length > abi.Length(c.Object(0)) {
		c.Throw("System.ArgumentOutOfRangeException", "")
	}
	s := c.AllocString(length)
	copy(abi.Chars(s), abi.Chars(c.Object(0))[start:])
	c.Return(s)
}
