package marshal

import (
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// readString guesses that the text is ASCII.
func readString(c *conversion) (cell, error) {
	text := c.Text()
	o := c.t.AllocString(len(text))
	chars, seen := abi.Chars(o)[:len(text)], byte(0)
	for i, b := range text {
		chars[i], seen = uint16(b), seen|b
	}
	if seen < utf8.RuneSelf {
		return o, nil
	}
	if !utf8.Valid(text) {
		return 0, fmt.Errorf("the string %.40q is not UTF-8", text)
	}
	length := 0
	for _, b := range text {
		// A character of four bytes is the one that takes two units.
		length += oneIf(utf8.RuneStart(b)) + oneIf(b >= 0xF0)
	}
	o = c.t.AllocString(length)
	chars = abi.Chars(o)[:0]
	for _, r := range string(text) {
		chars = utf16.AppendRune(chars, r)
	}
	return o, nil
}

func writeString(c *conversion, o cell) error { return c.appendChars(abi.Chars(o)) }

func (c *conversion) appendChars(chars []uint16) error {
	if err := c.makeRoom(len(chars), startOf(chars)); err != nil {
		return err
	}
	start := len(c.out.Data)
	text := slices.Grow(c.out.Data, 4+len(chars))[:start+4]
	for i := 0; i < len(chars); i++ {
		r := rune(chars[i])
		if r < utf8.RuneSelf {
			text = append(text, byte(r))
			continue
		}
		if utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, rune(chars[min(i+1, len(chars)-1)]))
			if r == utf8.RuneError {
				return fmt.Errorf("the string has half a surrogate pair at index %d, which UTF-8 cannot hold", i)
			}
			i++
		}
		text = utf8.AppendRune(text, r)
	}
	c.out.Data = text
	c.out.SetCount(start, len(text)-start-4)
	return nil
}

func (b *Binder) isCharSpan(t *types.Type) bool {
	return t.IsCore("System", "ReadOnlySpan`1") && t.Args[0] == b.known.Char
}

func (b *Binder) textIn(p *inbound, s *plain.Shape, to *types.Type) error {
	p.cost = textFit
	switch {
	case isDecimal(to):
		decimalIn(p, s, to)
	case s.Kind == plain.Decimal:
		return cannotUse(s, to)
	case to == b.known.String:
		p.cost, p.leaf, p.read = exactFit, true, readString
	case b.isCharSpan(to):
		p.cost, p.leaf, p.read = arrayFit, true, readString
	case to == b.known.Char:
		parsedIn(p, parseChar)
	case to.IsEnum():
		parsedIn(p, enumParser(to))
	default:
		return b.parsableIn(p, s, to)
	}
	return nil
}

// parsedIn makes a primitive of text.
func parsedIn(p *inbound, parse func(text string) (cell, error)) {
	p.leaf = true
	p.judge = func(_ *conversion, r plain.Reader) int {
		_, err := parse(string(r.Text()))
		return p.cost + noFit*oneIf(err != nil)
	}
	p.read = func(c *conversion) (cell, error) { return parse(string(c.Text())) }
}

func enumParser(t *types.Type) func(string) (cell, error) {
	enum := csharp.EnumOf(t)
	return func(text string) (cell, error) {
		bits, ok := enum.Parse(text)
		if !ok {
			return 0, fmt.Errorf("the enum %s has no value %.40q", csharp.Name(t), text)
		}
		return cell(bits), nil
	}
}

func parseChar(text string) (cell, error) {
	r, size := utf8.DecodeRuneInString(text)
	if size != len(text) || text != string(r) || utf16.RuneLen(r) != 1 {
		return 0, fmt.Errorf("cannot use the string %.40q as char", text)
	}
	return cell(r), nil
}

// isTextual reports whether a type has a text form that it can read back, and no better form in Go.
func isTextual(t *types.Type) bool {
	if t.Def == nil || t.IsInterface() || t.IsPrimitive() || t.IsCore("System", "DateTime") || t.IsCore("System", "DateTimeOffset") {
		return false
	}
	parsable := csharp.Implemented(t, "System", "IParsable`1")
	return parsable != nil && parsable.Args[0] == t || isURI(t)
}

func isURI(t *types.Type) bool { return t.Namespace == "System" && t.Name == "Uri" }

func (b *Binder) invariantCulture() *invoker {
	return b.invoker(b.rt.CoreMethod("System.Globalization.CultureInfo", "get_InvariantCulture", 0))
}

func (b *Binder) parsableIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if !isTextual(to) {
		return cannotUse(s, to)
	}
	parse := b.parser(to)
	p.read = func(c *conversion) (value cell, err error) {
		shown := c.Reader
		text, err := readString(c)
		if err != nil {
			return 0, err
		}
		if thrown := c.t.Try(func() { value = parse(c, text) }); thrown != nil {
			message := c.t.InvokeVirtual(c.t.CoreMethod("System.Exception", "get_Message", 0), thrown.Object)
			return 0, fmt.Errorf("cannot use the string %.60q as %s: %s", shown.Text(), csharp.Name(to), vm.GoString(message))
		}
		return value, nil
	}
	return nil
}

func (b *Binder) parser(to *types.Type) func(*conversion, cell) cell {
	if isURI(to) {
		const relativeOrAbsolute = 0
		constructors := csharp.Constructors(to)
		withKind := b.invoker(constructors[slices.IndexFunc(constructors, func(m *types.Method) bool { return csharp.HasParamList(m, "(string, UriKind)") })])
		return func(c *conversion, text cell) cell {
			args := c.cells(3)
			c.hold(&args[1], withKind.params[1], text)
			args[2] = relativeOrAbsolute
			return withKind.construct(c, to, args)
		}
	}
	culture, parse := b.invariantCulture(), b.invoker(to.Resolve(csharp.Implemented(to, "System", "IParsable`1").Method("Parse", 2)))
	return func(c *conversion, text cell) cell {
		kept := c.keep(text)
		provider := culture.call(c)
		return parse.call(c, *kept, provider)
	}
}

func (b *Binder) textOut(s *plain.Shape, from *types.Type) (writer, error) {
	switch kind := scalarKind(from); {
	case isDecimal(from):
		return decimalAsText, nil
	case s.Kind == plain.Decimal && from.IsPrimitive() && (kind.IsSigned() || kind.IsUnsigned()):
		return func(c *conversion, value cell) error {
			c.out.AppendString(number{kind, kind.Extend(uint64(value))}.String())
			return nil
		}, nil
	case s.Kind == plain.Decimal:
	case from == b.known.String:
		return writeString, nil
	case from == b.known.Char:
		return func(c *conversion, value cell) error { return c.appendChars([]uint16{uint16(value)}) }, nil
	case from == b.known.Char.Vector():
		return func(c *conversion, array cell) error { return c.appendChars(elementsOf[uint16](array)) }, nil
	case from.IsEnum():
		enum := csharp.EnumOf(from)
		return func(c *conversion, value cell) error {
			c.out.AppendString(enum.Format(kind.Extend(uint64(value))))
			return nil
		}, nil
	case isTextual(from):
		return b.formattedOut(s, from), nil
	}
	return nil, cannotStore(from, s)
}

func (b *Binder) formattedOut(s *plain.Shape, from *types.Type) writer {
	write := orNull(s, writeString)
	formattable := csharp.Implemented(from, "System", "IFormattable")
	if formattable == nil || isURI(from) {
		toString := b.known.Object.Method("ToString", 0)
		if isURI(from) {
			toString = from.Method("get_OriginalString", 0)
		}
		in := b.invoker(toString)
		return func(c *conversion, o cell) error { return write(c, in.call(c, o)) }
	}
	var format abi.Object
	if from.IsCore("System", "DateOnly") || from.IsCore("System", "TimeOnly") {
		format = b.rt.FrozenString("O")
	}
	culture, toString := b.invariantCulture(), b.invoker(formattable.Method("ToString", 2))
	return func(c *conversion, o cell) error {
		kept := c.keep(o)
		provider := culture.call(c)
		return write(c, toString.call(c, *kept, format, provider))
	}
}

func isGuid(t *types.Type) bool { return t.IsCore("System", "Guid") }

// isUUID reports whether s is a [16]byte, as Go's packages for UUIDs have them.
func isUUID(s *plain.Shape) bool { return s.Length == 16 && s.Elem.Kind == plain.Uint8 }

// swapGuid converts between the order of RFC 9562 and that of a Guid's fields.
func swapGuid(id [16]byte) [16]byte {
	slices.Reverse(id[:4])
	slices.Reverse(id[4:6])
	slices.Reverse(id[6:8])
	return id
}

func guidIn(p *inbound, to *types.Type) {
	p.cost, p.leaf = arrayFit+2, true
	p.read = func(c *conversion) (cell, error) {
		box := c.t.New(to)
		*firstField[[16]byte](box) = swapGuid([16]byte(c.Text()))
		return box, nil
	}
}

func guidOut(c *conversion, box cell) error {
	id := swapGuid(*firstField[[16]byte](box))
	c.out.AppendString(string(id[:]))
	return nil
}
