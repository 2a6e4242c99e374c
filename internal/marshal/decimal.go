package marshal

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

func isDecimal(t *types.Type) bool { return t.IsCore("System", "Decimal") }

// A decimal has the layout of System.Decimal, which is that of COM's DECIMAL.
type decimal struct {
	_           uint16
	scale, sign uint8
	high        uint32
	low         uint64
}

const (
	maxScale, maxDigits = 28, 29
	minus               = 0x80
)

func decimalAt(box abi.Object) *decimal { return native.At[decimal](box + abi.FieldsOffset) }

// parseDecimal reads a number such as -1.50 or 2e3, and reports whether a decimal holds it exactly.
// It keeps trailing zeros as far as it can.
func parseDecimal(text []byte) (d decimal, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		d.sign, text = minus*uint8(oneIf(text[0] == '-')), text[1:]
	}
	exponent := 0
	if e := bytes.IndexAny(text, "eE"); e >= 0 {
		written, err := strconv.ParseInt(string(text[e+1:]), 10, 16)
		if err != nil {
			return d, false
		}
		exponent, text = int(written), text[:e]
	}
	var buffer [2 * maxDigits]byte
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	digits, scale := append(append(buffer[:0], whole...), fraction...), len(fraction)-exponent
	if len(digits) == 0 || slices.ContainsFunc(digits, func(c byte) bool { return c < '0' || c > '9' }) {
		return d, false
	}
	for ; scale < 0; scale++ {
		digits = append(digits, '0')
	}
	for digits = bytes.TrimLeft(digits, "0"); scale > maxScale || !d.setDigits(digits); scale-- {
		var spare bool
		digits, spare = bytes.CutSuffix(digits, []byte("0"))
		if scale == 0 || !spare && len(digits) > 0 {
			return d, false
		}
	}
	d.scale = uint8(scale)
	return d, true
}

func (d *decimal) setDigits(digits []byte) (fits bool) {
	if len(digits) > maxDigits {
		return false
	}
	var high, low uint64
	for _, digit := range digits {
		over, product := bits.Mul64(low, 10)
		sum, carry := bits.Add64(product, uint64(digit-'0'), 0)
		high, low = 10*high+over+carry, sum
	}
	d.high, d.low = uint32(high), low
	return high == uint64(d.high)
}

// append writes d as its ToString does in the invariant culture.
func (d decimal) append(text []byte) []byte {
	const lowDigits, lowLimit = 19, 1e19
	if d.sign != 0 && d.high|uint32(min(d.low, 1)) != 0 {
		text = append(text, '-')
	}
	start := len(text)
	if d.high == 0 {
		text = strconv.AppendUint(text, d.low, 10)
	} else {
		upper, lower := bits.Div64(uint64(d.high), d.low, lowLimit)
		text = fmt.Appendf(text, "%d%0*d", upper, lowDigits, lower)
	}
	if d.scale == 0 {
		return text
	}
	for len(text)-start <= int(d.scale) {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-int(d.scale), '.')
}

// shortest returns d with no zeros at the end of a fraction.
func (d decimal) shortest() string {
	text := d.append(nil)
	if d.scale > 0 {
		text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
	}
	return string(text)
}

// decimalIn takes text, or a number. A float counts as the shortest decimal that prints it.
func decimalIn(p *inbound, s *plain.Shape, to *types.Type) {
	parse := func(r *plain.Reader) (d decimal, text []byte, fits bool) {
		if s.Kind.IsScalar() {
			text = []byte(number{s.Kind, r.Scalar(s.Kind)}.String())
		} else {
			text = r.Text()
		}
		d, fits = parseDecimal(text)
		return d, text, fits || s.Kind == plain.Decimal && len(text) == 0
	}
	p.cost, p.leaf = decimalFit, true
	switch s.Kind {
	case plain.Decimal:
		p.cost = exactFit
	case plain.String:
		p.cost = textFit
	}
	p.judge = func(_ *conversion, r plain.Reader) int {
		_, _, fits := parse(&r)
		return p.cost + noFit*oneIf(!fits)
	}
	p.read = func(c *conversion) (cell, error) {
		d, text, fits := parse(&c.Reader)
		if !fits {
			return 0, fmt.Errorf("cannot use the %s %.60q as decimal", s.Name, text)
		}
		box := c.t.New(to)
		*decimalAt(box) = d
		return box, nil
	}
}

func decimalAsText(c *conversion, box cell) error {
	start := len(c.out.Data)
	c.out.AppendNil()
	c.out.Data = decimalAt(box).append(c.out.Data)
	c.out.SetCount(start, len(c.out.Data)-start-4)
	return nil
}

// decimalAsNumber refuses a number that would not print as the decimal does.
func decimalAsNumber(s *plain.Shape) writer {
	return func(c *conversion, box cell) error {
		text, n := decimalAt(box).shortest(), number{kind: s.Kind}
		var err error
		switch size := 8 * s.Kind.Size(); {
		case s.Kind.IsFloat():
			f, _ := strconv.ParseFloat(text, size) // every decimal is in range
			n = floatOf(s.Kind, f)
			if strconv.FormatFloat(f, 'f', -1, size) != text {
				err = strconv.ErrRange
			}
		case s.Kind.IsSigned():
			var signed int64
			signed, err = strconv.ParseInt(text, 10, size)
			n.bits = uint64(signed)
		default:
			n.bits, err = strconv.ParseUint(text, 10, size)
		}
		if err != nil {
			return fmt.Errorf("cannot store the decimal %s in %s", text, withArticle(s.Name))
		}
		c.out.AppendScalar(s.Kind, n.bits)
		return nil
	}
}
