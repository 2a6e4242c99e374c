package builtin

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// placeholder matches {index,width:format}, a doubled brace, or else a stray one.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{|\}\}|\{(\d{1,6}) *(?:, *(-?\d{1,6}) *)?(?::([^{}]*))?\}|[{}]`)
})

// formatComposite is String.Format.
func formatComposite(c *vm.Call) string {
	return placeholder().ReplaceAllStringFunc(vm.GoString(required(c, 0)), func(match string) string {
		if match == "{{" || match == "}}" {
			return match[:1]
		}
		parts, args := placeholder().FindStringSubmatch(match), abi.References(required(c, 1))
		index, err := strconv.Atoi(parts[1])
		if err != nil {
			c.Throw("System.FormatException", "Input string was not in a correct format.")
		}
		if index >= len(args) {
			c.Throw("System.FormatException", "Index (zero based) must be greater than or equal to zero and less than the size of the argument list.")
		}
		var text string
		if arg := args[index]; arg != 0 && c.TypeOf(arg).Underlying().IsPrimitive() {
			text = formatValue(c.Thread, arg, parts[3])
		} else {
			text = vm.GoString(stringOf(c.Thread, arg))
		}
		width, _ := strconv.Atoi(parts[2])
		return fmt.Sprintf("%*s", width, text)
	})
}

// formatValue formats a boxed primitive or enum. It knows the formats D, X and F.
func formatValue(t *vm.Thread, box abi.Object, format string) string {
	class, at := t.TypeOf(box), box+abi.FieldsOffset
	letter, digits := "", -1
	if format != "" {
		letter = format[:1]
		if n, err := strconv.ParseUint(format[1:], 10, 8); err == nil {
			digits = int(n)
		} else if len(format) > 1 {
			letter = format
		}
	}
	var text string
	switch element := class.Underlying().Element(); element {
	case metadata.ElemBoolean:
		return map[bool]string{false: "False", true: "True"}[*native.At[byte](at) != 0]
	case metadata.ElemChar:
		return string(rune(*native.At[uint16](at)))
	case metadata.ElemR4:
		text = formatFloat(float64(*native.At[float32](at)), 32, letter, digits)
	case metadata.ElemR8:
		text = formatFloat(*native.At[float64](at), 64, letter, digits)
	default:
		if text = enumName(class, at); text == "" || format != "" {
			text = formatInteger(element, at.Load(), 8*int(class.Shape().Size), letter, digits)
		}
	}
	if text == "" {
		t.Throw("System.NotSupportedException", "The format '%s' is not supported for %s. %s", format, class.FullName(), Hint)
	}
	return text
}

func enumName(class *types.Type, at native.Addr) string {
	for _, f := range class.Fields() {
		if constant, ok := class.Module.Image.ConstantOf(f.Token); ok && bytes.Equal(constant.Value, at.Bytes(int(class.Shape().Size))) {
			return f.Name
		}
	}
	return ""
}

func formatInteger(element metadata.ElementType, word native.Addr, bits int, letter string, digits int) string {
	unsigned := uint64(word) << (64 - bits) >> (64 - bits)
	switch letter {
	case "X", "x":
		return fmt.Sprintf("%.*"+letter, max(digits, 1), unsigned)
	case "", "D", "d":
		switch element {
		case metadata.ElemI1, metadata.ElemI2, metadata.ElemI4, metadata.ElemI8, metadata.ElemI:
			return fmt.Sprintf("%.*d", max(digits, 1), int64(word)<<(64-bits)>>(64-bits))
		}
		return fmt.Sprintf("%.*d", max(digits, 1), unsigned)
	}
	return ""
}

func formatFloat(f float64, bits int, letter string, digits int) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'f', 0, 64), "+") + "inity"
	case strings.EqualFold(letter, "F"):
		if digits < 0 {
			digits = 2
		}
		return strconv.FormatFloat(f, 'f', digits, 64)
	case letter != "" && !strings.EqualFold(letter, "R"):
		return ""
	}
	// .NET writes the shortest digits, with an exponent from 1E+15 (for a float,
	// 1E+07) unless the digits reach that far, and from 1E-05 down.
	scientific := strconv.FormatFloat(f, 'E', -1, bits)
	mantissa, power, _ := strings.Cut(scientific, "E")
	exponent, _ := strconv.Atoi(power)
	significant := len(strings.NewReplacer("-", "", ".", "").Replace(mantissa))
	if exponent <= -5 || exponent >= max(significant, map[int]int{32: 7, 64: 15}[bits]) {
		return scientific
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}
